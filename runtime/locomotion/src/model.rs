//! What a model of movement must provide, and what it is given.
//!
//! A model maps arrays to arrays. It reads what all bodies showed before any of them moved, and moves one chunk of
//! them. It is chosen for a whole [`Stepper`](crate::Stepper), so no loop over bodies branches on the model.

use crate::body::Style;
use crate::crowd::lending::Walkers;
use crate::grid::keys::Key;
use crate::grid::neighbourhood::Neighbourhood;
use crate::grid::rows::Rows;
use crate::ground::{Ground, Stairway};
use crate::simd::Instructions;
use crate::view::{View, Want};
use crate::walker::{Mode, Walker};

/// No model may move a body further in one substep, in metres. It is under half of the least gap that a body sees
/// ahead, so two bodies that do not see each other cannot meet within one substep.
pub const LONGEST_STRIDE: f32 = 0.32;

pub trait Model: Sync {
    /// The working memory of one thread. No result may depend on what is left in it.
    type Scratch: Default + Send + Sync;

    /// Into how many substeps a step of `dt` seconds must be cut, if no body wishes to go faster than `top_speed`.
    fn substeps(&self, dt: f64, top_speed: f32) -> u32;

    /// The furthest that a body with this wished speed can move in a substep of this many seconds.
    fn longest_stride(&self, speed: f32, seconds: f32) -> f32;

    /// What a body shows to its neighbours, at `per_second` substeps a second.
    fn show(&self, walker: &Walker, per_second: f32) -> (View, Want);

    /// Adjusts what `show` gave, for a body that is on stairs.
    fn show_on_stairs(&self, walker: &Walker, stairway: Stairway, view: &mut View, want: &mut Want);

    /// Moves each body of the chunk by one substep, and calls [`Ends::record`] for it.
    fn advance(&self, surroundings: Surroundings, chunk: Chunk, scratch: &mut Self::Scratch);
}

/// One of the equal parts of a step.
#[derive(Copy, Clone)]
pub struct Substep {
    /// The length of the whole step, in seconds.
    pub dt: f64,
    /// How many substeps the step has.
    pub count: u32,
    /// How many of them came before this one.
    pub number: u32,
}

impl Substep {
    #[inline]
    pub fn seconds(self) -> f32 {
        (self.dt / f64::from(self.count)).min(1e6) as f32
    }
}

/// What a model reads. It is the same for all chunks.
#[derive(Copy, Clone)]
pub struct Surroundings<'a> {
    pub substep: Substep,
    pub(crate) keys: &'a [Key],
    pub(crate) rows: &'a Rows,
    pub neighbourhood: &'a Neighbourhood,
    /// By slot. A slot past the end has the usual style.
    pub styles: &'a [Style],
    /// `None` if there are no walls anywhere.
    pub ground: Option<&'a dyn Ground>,
    pub instructions: Instructions,
}

/// What a model writes: some bodies that are consecutive in grid order.
pub struct Chunk<'a> {
    pub walkers: Walkers<'a>,
    pub ends: Ends<'a>,
}

/// Where the bodies of a chunk end the substep.
pub struct Ends<'a> {
    /// The rank of the first.
    pub(crate) first: usize,
    pub(crate) new_keys: &'a mut [Key],
    /// Collects the indices of the walkers that may have arrived.
    pub(crate) due: &'a mut Vec<u32>,
}

impl Ends<'_> {
    /// `index` is where the walker is stored.
    #[inline(always)]
    pub fn record(&mut self, rank: usize, index: usize, walker: &Walker) {
        self.new_keys[rank - self.first] = Key::new(walker.floor, walker.position, index);
        if (walker.mode == Mode::Chase) | ((walker.mode == Mode::Walk) & (walker.slack <= 0.0)) {
            self.due.push(index as u32);
        }
    }
}
