//! Moves a crowd by one substep, in two passes: every body shows its wish, and every body moves.

use std::iter::zip;
use std::sync::{Mutex, PoisonError};

use crowdc_geometry::Bounds;
use glam::Vec2;

use crate::chunks::Chunks;
use crate::crowd::Crowd;
use crate::crowd::lending::Rest;
use crate::grid::keys::Key;
use crate::grid::neighbourhood::Neighbourhood;
use crate::grid::sorting;
use crate::grid::sweep::swept_y;
use crate::ground::{Ground, Stairway};
use crate::model::{Chunk, Ends, Model, Substep, Surroundings};
use crate::simd::Instructions;
use crate::view::{View, Want};
use crate::walker::{Flags, Walker};
use crowdc_jobs::{CacheLine, prefetch};

/// Walkers are fetched from memory so many ranks before their turn.
const AHEAD: usize = 12;

/// A body is wide above this radius. If at most one in so many is, only those near it look further for neighbours.
const WIDE: f32 = 0.45;
const RARE: usize = 64;

/// A model with its working memory. Nothing in it is state: a new stepper gives the same results.
pub struct Stepper<M: Model> {
    model: M,
    pub instructions: Instructions,
    neighbourhood: Neighbourhood,
    /// What `show` last returned.
    top_speed: f32,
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
    /// Copies of the walkers that need an aim, and their ranks. `advance` puts them in place of the originals.
    renewed: Vec<Walker>,
    renewed_ranks: Vec<usize>,
    /// The keys that have changed rows.
    movers: Vec<Key>,
    due: Vec<u32>,
    /// The ranks of the wide bodies, and the largest radius among the rest.
    wide: Vec<usize>,
    largest_radius: f32,
    top_speed: f32,
}

/// Has the bodies of one chunk show their wishes.
struct Showing<'a, M> {
    model: &'a M,
    ground: &'a dyn Ground,
    /// Whether any of the bodies may be on stairs or on slow ground.
    is_uneven: bool,
    per_second: f32,
    /// The chunk's parts of the neighbourhood.
    views: &'a mut [View],
    wants: &'a mut [Want],
    xs: &'a mut [u32],
    ys: &'a mut [u32],
    /// The rank of the chunk's first body.
    first: usize,
    wide: &'a mut Vec<usize>,
    largest_radius: f32,
    top_speed: f32,
}

impl<M: Model> Stepper<M> {
    pub fn new(model: M) -> Self {
        Stepper {
            model,
            instructions: Instructions::Widest,
            neighbourhood: Neighbourhood::default(),
            top_speed: 0.0,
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
        self.workers.resize_with(chunks.count(), Worker::default);
        self.neighbourhood.resize(chunks.bodies);
        let Stepper { model, neighbourhood, workers, .. } = self;
        let views = neighbourhood.views.chunks_mut(chunks.size);
        let wants = neighbourhood.wants.chunks_mut(chunks.size);
        let xs = neighbourhood.xs.chunks_mut(chunks.size);
        let ys = neighbourhood.ys.chunks_mut(chunks.size);
        let parts = zip(zip(workers.iter_mut(), outputs), zip(zip(views, wants), zip(xs, ys)));
        crowdc_jobs::for_each(parts, |chunk, ((worker, output), ((views, wants), (xs, ys)))| {
            let keys = &crowd.keys[chunks.range(chunk)];
            // In grid order, the walkers on stairs come last.
            let last = &crowd.walkers[keys[keys.len() - 1].index()];
            let is_uneven = ground.has_slow_ground() || ground.stairway(last.floor).is_some();
            let per_second = 1.0 / seconds;
            let first = chunks.range(chunk).start;
            worker.wide.clear();
            let mut showing = Showing {
                model,
                ground,
                is_uneven,
                per_second,
                views,
                wants,
                xs,
                ys,
                first,
                wide: &mut worker.wide,
                largest_radius: 0.0,
                top_speed: 0.0,
            };
            worker.renewed.clear();
            worker.renewed_ranks.clear();
            for (at, key) in keys.iter().enumerate() {
                if let Some(later) = keys.get(at + AHEAD) {
                    prefetch(crowd.walkers.as_ptr().wrapping_add(later.index()).cast::<[CacheLine; 2]>());
                }
                let walker = &crowd.walkers[key.index()];
                if walker.needs_aim() {
                    prefetch(walker);
                    worker.renewed_ranks.push(first + at);
                } else {
                    showing.show(at, walker);
                }
            }
            worker.renewed.extend(worker.renewed_ranks.iter().map(|&rank| *crowd.ranked(rank)));
            renew(crowd, &mut worker.renewed, output);
            for (walker, rank) in zip(&worker.renewed, &worker.renewed_ranks) {
                showing.show(rank - first, walker);
            }
            worker.largest_radius = showing.largest_radius;
            worker.top_speed = showing.top_speed;
        });

        let usual = workers.iter().map(|worker| worker.largest_radius).fold(0.0, f32::max);
        let wide = workers.iter().flat_map(|worker| &worker.wide);
        neighbourhood.largest_radius =
            wide.clone().map(|&rank| crowd.ranked(rank).radius).fold(usual, f32::max);
        let are_rare = wide.count() * RARE <= chunks.bodies;
        neighbourhood.swept_radius = if are_rare { usual } else { neighbourhood.largest_radius };
        crowd.largest_radius = f64::from(neighbourhood.largest_radius);
        self.top_speed = workers.iter().map(|worker| worker.top_speed).fold(0.0, f32::max);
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
        let Stepper { model, neighbourhood, new_keys, workers, scratch, .. } = self;
        neighbourhood.longest_stride = model.longest_stride(self.top_speed, substep.seconds());
        let mut near_wide = Vec::new();
        if neighbourhood.swept_radius < neighbourhood.largest_radius {
            for &rank in workers.iter().flat_map(|worker| &worker.wide) {
                list_pairs_round(crowd, rank, neighbourhood.reach(), &mut near_wide);
            }
        }
        neighbourhood.set_further(across.iter().flat_map(|&[a, b]| [[a, b], [b, a]]).chain(near_wide));
        new_keys.resize(chunks.bodies, Key::default());
        let (walkers, Rest { keys, rows, styles }) = crowd.lend(chunks);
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
        let spare_scratch = || scratch.lock().unwrap_or_else(PoisonError::into_inner);
        let parts = zip(workers, zip(walkers, new_keys.chunks_mut(chunks.size)));
        crowdc_jobs::for_each(parts, |_, (worker, (mut walkers, new_keys))| {
            for &rank in &worker.renewed_ranks {
                walkers.prefetch(rank);
            }
            for (&rank, walker) in zip(&worker.renewed_ranks, worker.renewed.drain(..)) {
                walkers[rank] = walker;
            }
            // In the first step all need an aim, which must not cost a second crowd's memory for good.
            worker.renewed.shrink_to(chunks.size / 4);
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

impl<M: Model> Showing<'_, M> {
    /// `at` counts from the chunk's first body.
    #[inline(always)]
    fn show(&mut self, at: usize, walker: &Walker) {
        let (mut view, mut want) = self.model.show(walker, self.per_second);
        let greater = |a: f32, b: f32| if a > b { a } else { b };
        let radius = if walker.flags.has(Flags::GHOST) { 0.0 } else { walker.radius };
        if radius > WIDE {
            self.wide.push(self.first + at);
        } else {
            self.largest_radius = greater(radius, self.largest_radius);
        }
        self.top_speed = greater(greater(want.speed, walker.gait.pace), self.top_speed);
        if self.is_uneven {
            (view, want) = on_uneven_ground(self.model, self.ground, walker, view, want);
            self.top_speed = greater(want.speed, self.top_speed);
        }
        self.views[at] = view;
        self.wants[at] = want;
        self.xs[at] = view.0[0];
        self.ys[at] = swept_y(walker, view);
    }
}

/// Pairs a body with each that is within `reach` of it, if both collide.
fn list_pairs_round(crowd: &Crowd, rank: usize, reach: f32, pairs: &mut Vec<[usize; 2]>) {
    let walker = crowd.ranked(rank);
    crowd.visit_ranks(walker.floor, Bounds::of(&[walker.position]).grown(reach.into()), |seer, other| {
        if seer != rank && walker.flags.collides() && other.flags.collides() {
            pairs.push([seer, rank]);
        }
    });
}

#[inline(never)]
fn on_uneven_ground(
    model: &impl Model,
    ground: &dyn Ground,
    walker: &Walker,
    mut view: View,
    mut want: Want,
) -> (View, Want) {
    let factor = if view.has_wish() && ground.has_slow_ground() { ground.speed_factor(walker) } else { 1.0 };
    // Slow ground acts like level stairs.
    let level = Stairway { direction: Vec2::X, speed_factors: [factor; 2], belt: None };
    if let Some(stairway) = ground.stairway(walker.floor).or((factor != 1.0).then_some(level)) {
        model.show_on_stairs(walker, stairway, &mut view, &mut want);
    }
    (view, want)
}
