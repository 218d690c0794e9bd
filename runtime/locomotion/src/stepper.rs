//! Moves a crowd by one substep, in two passes: every body shows its wish, and every body moves.

use std::iter::zip;

use glam::Vec2;

use crate::chunks::Chunks;
use crate::crowd::Crowd;
use crate::grid::keys::Key;
use crate::grid::neighbourhood::Neighbourhood;
use crate::grid::sorting;
use crate::grid::sweep::hide_non_colliding;
use crate::ground::{Ground, Stairway};
use crate::model::{Chunk, Model, Substep, Surroundings};
use crate::simd::Instructions;
use crate::view::{View, Want};
use crate::walker::{Flags, Walker};

/// A model with its working memory. Nothing in it is state: a new stepper gives the same results.
pub struct Stepper<M: Model> {
    model: M,
    pub instructions: Instructions,
    neighbourhood: Neighbourhood,
    /// What `show` last returned.
    top_speed: f32,
    /// The walkers of the coming substep, in grid order. `show` swaps them with the crowd's.
    spare_walkers: Vec<Walker>,
    spare_keys: Vec<Key>,
    overlap: Vec<Key>,
    workers: Vec<Worker<M::Scratch>>,
}

/// The working memory of one chunk, on cache lines of its own.
#[derive(Default)]
#[repr(align(128))]
struct Worker<S> {
    scratch: S,
    /// The keys that have changed rows.
    movers: Vec<Key>,
    due: Vec<u32>,
    largest_radius: f32,
    top_speed: f32,
    has_ties: bool,
}

/// One chunk's part of the arrays that `show` fills.
struct Shown<'a> {
    walkers: &'a mut [Walker],
    views: &'a mut [View],
    wants: &'a mut [Want],
    xs: &'a mut [u32],
    ys: &'a mut [u32],
}

impl<M: Model> Stepper<M> {
    pub fn new(model: M) -> Self {
        Stepper {
            model,
            instructions: Instructions::Widest,
            neighbourhood: Neighbourhood::default(),
            top_speed: 0.0,
            spare_walkers: Vec::new(),
            spare_keys: Vec::new(),
            overlap: Vec::new(),
            workers: Vec::new(),
        }
    }

    /// See [`Model::substeps`].
    pub fn substeps(&self, dt: f64, top_speed: f32) -> u32 {
        self.model.substeps(dt, top_speed)
    }

    /// Puts the walkers in grid order, and has each show its wish. Returns the highest speed that is wished for.
    ///
    /// `renew` is first called on a copy of each walker that [needs an aim](Walker::needs_aim), so it can read every
    /// body as it was. It must not move the walker. It is also given its chunk's item of `outputs`.
    ///
    /// The crowd must be settled and not empty. Until `advance` has run, its walkers can be found only by rank.
    pub fn show<T: Send>(
        &mut self,
        crowd: &mut Crowd,
        chunks: Chunks,
        ground: &dyn Ground,
        seconds: f32,
        outputs: &mut [T],
        renew: impl Fn(&Crowd, &mut Walker, &mut T) + Sync,
    ) -> f32 {
        self.make_room(crowd, chunks);
        let Stepper { model, neighbourhood, spare_walkers, workers, .. } = self;
        let workers = &mut workers[..chunks.count()];
        let views = neighbourhood.views.chunks_mut(chunks.size);
        let wants = neighbourhood.wants.chunks_mut(chunks.size);
        let xs = neighbourhood.xs[..chunks.bodies].chunks_mut(chunks.size);
        let ys = neighbourhood.ys[..chunks.bodies].chunks_mut(chunks.size);
        let parts = spare_walkers.chunks_mut(chunks.size).zip(zip(views, wants)).zip(zip(xs, ys));
        let parts =
            parts.map(|((walkers, (views, wants)), (xs, ys))| Shown { walkers, views, wants, xs, ys });
        crowdc_jobs::for_each(
            workers.iter_mut().zip(parts).zip(outputs),
            |chunk, ((worker, mut shown), output)| {
                let renew = |walker: &mut Walker| renew(crowd, walker, output);
                worker.show(model, crowd, &crowd.keys[chunks.range(chunk)], 1.0 / seconds, &mut shown, renew);
                if ground.has_slow_ground() {
                    worker.show_on_slow_ground(model, ground, shown);
                }
            },
        );
        std::mem::swap(&mut crowd.walkers, spare_walkers);

        neighbourhood.largest_radius = workers.iter().map(|worker| worker.largest_radius).fold(0.0, f32::max);
        neighbourhood.may_have_non_colliding = crowd.may_have_non_colliding;
        crowd.largest_radius = f64::from(neighbourhood.largest_radius);
        let top_speed_on_stairs = show_on_stairs(model, &crowd.walkers, ground, neighbourhood);
        self.top_speed = workers.iter().map(|worker| worker.top_speed).fold(top_speed_on_stairs, f32::max);
        self.top_speed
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
        let Stepper { model, neighbourhood, spare_keys, workers, .. } = self;
        let workers = &mut workers[..chunks.count()];
        neighbourhood.longest_stride = model.longest_stride(self.top_speed, substep.seconds());
        neighbourhood.set_across(across);
        let surroundings = Surroundings {
            substep,
            keys: &crowd.keys,
            rows: &crowd.rows,
            neighbourhood,
            styles: &crowd.styles,
            ground: ground.has_walls().then_some(ground),
            instructions: self.instructions,
        };
        let indices = &crowd.indices[..];
        let parts = zip(crowd.walkers.chunks_mut(chunks.size), spare_keys.chunks_mut(chunks.size));
        crowdc_jobs::for_each(workers.iter_mut().zip(parts), |number, (worker, (walkers, new_keys))| {
            let first = chunks.range(number).start;
            worker.due.clear();
            let chunk = Chunk { first, walkers, new_keys, indices, due: &mut worker.due };
            model.advance(surroundings, chunk, &mut worker.scratch);
            sorting::sort_chunk(new_keys, &surroundings.keys[first..], &mut worker.movers);
            worker.has_ties = sorting::has_ties(new_keys);
        });
        std::mem::swap(&mut crowd.keys, spare_keys);
        let has_ties_between_chunks = sorting::join_chunks(&mut crowd.keys, chunks.size, &mut self.overlap);
        if has_ties_between_chunks || workers.iter().any(|worker| worker.has_ties) {
            sorting::break_ties(&mut crowd.keys, &crowd.walkers);
        }
        crowd.rows.index(&crowd.keys);
    }

    /// After `advance`, the walkers of a chunk that may have arrived: they chase a body, or their slack is used up.
    pub fn due<'a>(&'a self, crowd: &'a Crowd, chunk: usize) -> impl Iterator<Item = &'a Walker> {
        self.workers[chunk].due.iter().map(|&index| &crowd.walkers[index as usize])
    }

    fn make_room(&mut self, crowd: &Crowd, chunks: Chunks) {
        if self.workers.len() < chunks.count() {
            self.workers.resize_with(chunks.count(), Worker::default);
        }
        self.spare_walkers.resize(chunks.bodies, crowd.walkers[0]);
        self.spare_keys.resize(chunks.bodies, Key::default());
        self.neighbourhood.resize(chunks.bodies);
    }
}

impl<S> Worker<S> {
    fn show(
        &mut self,
        model: &impl Model,
        crowd: &Crowd,
        keys: &[Key],
        per_second: f32,
        shown: &mut Shown,
        mut renew: impl FnMut(&mut Walker),
    ) {
        let Shown { walkers, views, wants, xs, ys } = shown;
        let mut largest_radius = 0.0;
        let mut top_speed = 0.0;
        let outputs = views.iter_mut().zip(wants.iter_mut()).zip(xs.iter_mut().zip(ys.iter_mut()));
        for ((copy, key), ((view, want), (x, y))) in walkers.iter_mut().zip(keys).zip(outputs) {
            // Going on with the original rather than the copy spares the processor a wait for its own stores.
            let mut walker = &crowd.walkers[key.index()];
            *copy = *walker;
            if walker.needs_aim() {
                renew(copy);
                walker = copy;
            }
            let (seen, wanted) = model.show(walker, per_second);
            largest_radius = if walker.radius > largest_radius { walker.radius } else { largest_radius };
            let speed = if wanted.speed > walker.gait.pace { wanted.speed } else { walker.gait.pace };
            top_speed = if speed > top_speed { speed } else { top_speed };
            *view = seen;
            *want = wanted;
            *x = seen.0[0];
            *y = seen.0[1];
        }
        if crowd.may_have_non_colliding {
            hide_non_colliding(walkers, ys);
        }
        if crowd.may_have_ghosts {
            let seen = walkers.iter().filter(|walker| !walker.flags.has(Flags::GHOST));
            largest_radius = seen.map(|walker| walker.radius).fold(0.0, f32::max);
        }
        self.largest_radius = largest_radius;
        self.top_speed = top_speed;
    }

    /// Slow ground acts like level stairs.
    #[inline(never)]
    fn show_on_slow_ground(&mut self, model: &impl Model, ground: &dyn Ground, shown: Shown) {
        for ((walker, view), want) in shown.walkers.iter().zip(shown.views).zip(shown.wants) {
            let factor = if view.has_wish() { ground.speed_factor(walker) } else { 1.0 };
            if factor != 1.0 {
                let level = Stairway { direction: Vec2::X, speed_factors: [factor; 2], belt: None };
                model.show_on_stairs(walker, level, view, want);
                self.top_speed = self.top_speed.max(want.speed);
            }
        }
    }
}

/// Returns the highest speed on any stairs. In grid order, the walkers on stairs come last.
fn show_on_stairs(
    model: &impl Model,
    walkers: &[Walker],
    ground: &dyn Ground,
    neighbourhood: &mut Neighbourhood,
) -> f32 {
    let mut top_speed = 0.0f32;
    for ((walker, view), want) in
        walkers.iter().zip(&mut neighbourhood.views).zip(&mut neighbourhood.wants).rev()
    {
        let Some(stairway) = ground.stairway(walker.floor) else { break };
        model.show_on_stairs(walker, stairway, view, want);
        top_speed = top_speed.max(want.speed);
    }
    top_speed
}
