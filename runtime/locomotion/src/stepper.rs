//! Moves a crowd by one substep, in two passes: every body shows its wish, and every body moves.

use std::iter::zip;
use std::sync::{Mutex, PoisonError};

use crate::chunks::Chunks;
use crate::crowd::Crowd;
use crate::crowd::lending::Rest;
use crate::grid::keys::Key;
use crate::grid::neighbourhood::Neighbourhood;
use crate::grid::sorting;
use crate::ground::Ground;
use crate::model::{Chunk, Ends, Model, Substep, Surroundings};
use crate::showing::{Setting, Showing};
use crate::simd::Instructions;
use crate::walker::Walker;

/// A model with its working memory. Nothing in it is state: a new stepper gives the same results.
pub struct Stepper<M: Model> {
    model: M,
    pub instructions: Instructions,
    neighbourhood: Neighbourhood,
    showing: Showing,
    /// The keys after the substep, sorted chunk by chunk.
    new_keys: Vec<Key>,
    workers: Vec<Worker>,
    /// That which no thread is using.
    scratch: Mutex<Vec<M::Scratch>>,
}

/// The working memory of one chunk, on cache lines of its own.
#[derive(Default)]
#[repr(align(128))]
struct Worker {
    /// The keys that have changed rows.
    movers: Vec<Key>,
    due: Vec<u32>,
}

impl<M: Model> Stepper<M> {
    pub fn new(model: M) -> Self {
        Stepper {
            model,
            instructions: Instructions::Widest,
            neighbourhood: Neighbourhood::default(),
            showing: Showing::default(),
            new_keys: Vec::new(),
            workers: Vec::new(),
            scratch: Mutex::default(),
        }
    }

    /// See [`Model::substeps`].
    pub fn substeps(&self, dt: f64, top_speed: f32) -> u32 {
        self.model.substeps(dt, top_speed)
    }

    /// Has each walker show its wish. Returns the highest speed that is wished for.
    ///
    /// `renew` is first called, chunk by chunk, on copies of the walkers that [need an aim](Walker::needs_aim). So it
    /// can read every body as it was. It must not move them. It is also given its chunk's item of `outputs`.
    ///
    /// The crowd must be settled and not empty, and must not change until `advance` has run.
    pub fn show<T: Send>(
        &mut self,
        crowd: &mut Crowd,
        chunks: Chunks,
        ground: &dyn Ground,
        seconds: f32,
        outputs: &mut [T],
        renew: impl Fn(&Crowd, &mut [Walker], &mut T) + Sync,
    ) -> f32 {
        let setting = Setting { model: &self.model, ground, per_second: 1.0 / seconds };
        self.showing.run(setting, crowd, chunks, &mut self.neighbourhood, outputs, renew);
        self.showing.top_speed
    }

    /// After `show`, the furthest that any body sees, in metres.
    pub fn reach(&self) -> f64 {
        self.neighbourhood.reach().into()
    }

    /// Moves every body by one substep, and sorts the grid again.
    ///
    /// `across` lists, by rank, the pairs of bodies that can meet although they are on different floors.
    pub fn advance(
        &mut self,
        crowd: &mut Crowd,
        chunks: Chunks,
        ground: &dyn Ground,
        across: &[[usize; 2]],
        substep: Substep,
    ) {
        let Stepper { model, neighbourhood, showing, new_keys, workers, .. } = self;
        workers.resize_with(chunks.count(), Worker::default);
        neighbourhood.longest_stride = model.longest_stride(showing.top_speed, substep.seconds());
        let near_wide = showing.pairs_round_wide(crowd, neighbourhood);
        neighbourhood.set_further(across.iter().flat_map(|&[a, b]| [[a, b], [b, a]]).chain(near_wide));
        new_keys.resize(chunks.bodies, Key::default());
        let (walkers, Rest { keys, rows, styles }) = crowd.lend(chunks, 0);
        let ground = ground.has_walls().then_some(ground);
        let surroundings = Surroundings {
            substep,
            keys,
            rows,
            neighbourhood,
            styles,
            ground,
            instructions: self.instructions,
        };
        let spare_scratch = || self.scratch.lock().unwrap_or_else(PoisonError::into_inner);
        let parts = zip(workers, zip(walkers, new_keys.chunks_mut(chunks.size)));
        crowdc_jobs::for_each(parts, |_, (worker, (walkers, new_keys))| {
            worker.due.clear();
            let ranks = walkers.ranks();
            let spare = spare_scratch().pop();
            let mut scratch = spare.unwrap_or_default();
            let ends = Ends { first: ranks.start, new_keys, due: &mut worker.due };
            model.advance(surroundings, Chunk { walkers, ends }, &mut scratch);
            spare_scratch().push(scratch);
            sorting::sort_chunk(new_keys, &keys[ranks], &mut worker.movers);
        });
        sorting::merge_chunks(new_keys, chunks, &mut crowd.keys, &crowd.walkers);
        crowd.rows.index(&crowd.keys);
    }

    /// After `advance`, the walkers of a chunk that may have arrived: they chase a body, or their slack is used up.
    pub fn due<'a>(&'a self, crowd: &'a Crowd, chunk: usize) -> impl Iterator<Item = &'a Walker> {
        self.workers[chunk].due.iter().map(|&index| &crowd.walkers[index as usize])
    }
}
