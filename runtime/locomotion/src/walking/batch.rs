//! The kernel's working memory: a vector of bodies and their neighbours, laid out lane by lane.

use crate::grid::sweep::{List, MOST_NEIGHBOURS};
use crate::simd::lanes::{Lanes, MOST_LANES, Vectors};

/// In any unit, further than any neighbour: where those lie that are not there.
pub const FAR: f32 = 1e18;

/// At most one body for each lane, with their neighbours.
pub struct Batch<'a, L> {
    pub length: usize,
    /// Their ranks. An idle lane has the rank of any body of the chunk.
    pub members: [u32; MOST_LANES],
    pub counts: [u32; MOST_LANES],
    pub lists: &'a mut [List; MOST_LANES],
    pub own: Columns<L>,
    /// Each member's first neighbour, then each one's second, and so on.
    pub ranks: Vec<Rank<L>>,
    /// The ranks in which somebody is near enough to limit a stride.
    pub close: [u16; MOST_NEIGHBOURS + 1],
    pub close_length: usize,
}

/// What the kernel reads of each member. Those that `Gait` and `Style` have mean the same here.
pub struct Columns<L> {
    /// The speed that the body wishes for, and the part of that which a belt gives it.
    pub speed: L,
    pub belt: L,
    /// The metres to a point that it must stop at, or `FAR`.
    pub remaining: L,
    /// It is 1 for a body that makes way, insists, escapes, or steps up to a mark or back to its spot, and else 0.
    pub is_urgent: L,
    pub headway: L,
    pub spacing: L,
    pub course: Vectors<L>,
    pub velocity: Vectors<L>,
    pub pace: L,
    pub company: L,
    pub rivalry: L,
    /// For walls too.
    pub swerve: L,
    pub density: L,
    /// Toward the nearest wall, as long as the body touches it.
    pub wall: Vectors<L>,
    /// The walker's own `pressure`.
    pub making_way: L,
}

#[derive(Copy, Clone)]
pub struct Rank<L> {
    pub normal: Vectors<L>,
    pub distance: L,
    /// Of the two together.
    pub radii: L,
    pub wish: Vectors<L>,
    pub urge: L,
    pub velocity: Vectors<L>,
    pub course: Vectors<L>,
    pub frustration: L,
    /// How much the neighbour is in the way for merely being ahead. It is negative for a follower, who never is.
    pub cone: L,
    /// How far the body may move toward this neighbour. Only close ranks have it.
    pub limit: L,
}

impl<'a, L: Lanes> Batch<'a, L> {
    #[inline(always)]
    pub fn new(first: usize, lists: &'a mut [List; MOST_LANES]) -> Self {
        let zero = L::splat(0.0);
        let own = Columns {
            speed: zero,
            belt: zero,
            remaining: zero,
            is_urgent: zero,
            headway: L::splat(1.0),
            spacing: zero,
            course: Vectors::zero(),
            velocity: Vectors::zero(),
            pace: zero,
            company: zero,
            rivalry: zero,
            swerve: zero,
            density: zero,
            wall: Vectors::zero(),
            making_way: zero,
        };
        Batch {
            length: 0,
            members: [first as u32; _],
            counts: [0; _],
            lists,
            own,
            ranks: Vec::new(),
            close: [0; _],
            close_length: 0,
        }
    }
}

impl<L: Lanes> Rank<L> {
    #[inline(always)]
    pub fn zero() -> Self {
        let zero = L::splat(0.0);
        Rank {
            normal: Vectors::zero(),
            distance: zero,
            radii: zero,
            wish: Vectors::zero(),
            urge: zero,
            velocity: Vectors::zero(),
            course: Vectors::zero(),
            frustration: zero,
            cone: zero,
            limit: zero,
        }
    }
}
