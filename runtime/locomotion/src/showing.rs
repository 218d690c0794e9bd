//! The first pass of a substep: the bodies that need an aim get one, and every body shows its wish.

use std::iter::zip;

use crowdc_geometry::Bounds;
use crowdc_jobs::{CacheLine, prefetch};
use glam::Vec2;

use crate::chunks::Chunks;
use crate::crowd::Crowd;
use crate::grid::neighbourhood::Neighbourhood;
use crate::grid::sweep::swept_y;
use crate::ground::{Ground, Stairway};
use crate::model::Model;
use crate::view::{View, Want};
use crate::walker::{Flags, Walker};

/// Walkers are fetched from memory so many ranks before their turn.
const AHEAD: usize = 12;
/// A body is wide above this radius. If at most one in so many is, only those near it look further for neighbours.
const WIDE: f32 = 0.45;
const RARE: usize = 64;
/// So many chunks for each thread make a *wave*. It bounds the memory for copies when everybody needs an aim.
const CHUNKS_PER_WAVE: usize = 32;

/// The working memory of the pass, and what it has found.
#[derive(Default)]
pub struct Showing {
    /// For each chunk of a wave.
    workers: Vec<Worker>,
    /// The ranks of the wide bodies.
    wide: Vec<usize>,
    /// The highest speed that is wished for.
    pub top_speed: f32,
}

/// It lies on cache lines of its own.
#[derive(Default)]
#[repr(align(128))]
struct Worker {
    /// Copies of the walkers that need an aim, and their ranks. They replace the originals after the wave.
    renewed: Vec<Walker>,
    renewed_ranks: Vec<usize>,
    wide: Vec<usize>,
    /// Among the bodies that are not wide.
    largest_radius: f32,
    top_speed: f32,
}

/// What the pass reads.
pub struct Setting<'a, M> {
    pub model: &'a M,
    pub ground: &'a dyn Ground,
    /// Substeps a second.
    pub per_second: f32,
}

/// One chunk's part of the neighbourhood.
struct Part<'a> {
    /// The rank of its first body.
    first: usize,
    views: &'a mut [View],
    wants: &'a mut [Want],
    xs: &'a mut [u32],
    ys: &'a mut [u32],
}

impl Showing {
    /// See [`Stepper::show`](crate::Stepper::show).
    pub fn run<T: Send>(
        &mut self,
        setting: Setting<impl Model>,
        crowd: &mut Crowd,
        chunks: Chunks,
        neighbourhood: &mut Neighbourhood,
        outputs: &mut [T],
        renew: impl Fn(&Crowd, &mut [Walker], &mut T) + Sync,
    ) {
        let threads = crowdc_jobs::threads();
        let wave = if threads == 1 { 1 } else { chunks.count().min(threads * CHUNKS_PER_WAVE) };
        self.workers.resize_with(wave, Worker::default);
        self.wide.clear();
        self.top_speed = 0.0;
        let mut usual_radius = 0.0f32;

        neighbourhood.resize(chunks.bodies);
        let Neighbourhood { views, wants, xs, ys, .. } = neighbourhood;
        let shown = zip(views.chunks_mut(chunks.size), wants.chunks_mut(chunks.size));
        let spots = zip(xs.chunks_mut(chunks.size), ys.chunks_mut(chunks.size));
        let parts = zip(shown, spots).zip((0..).step_by(chunks.size));
        let mut parts = zip(
            outputs,
            parts.map(|(((views, wants), (xs, ys)), first)| Part { first, views, wants, xs, ys }),
        );
        for first_chunk in (0..chunks.count()).step_by(wave) {
            let workers = &mut self.workers[..wave.min(chunks.count() - first_chunk)];
            crowdc_jobs::for_each(zip(workers.iter_mut(), &mut parts), |_, (worker, (output, part))| {
                worker.show(&setting, crowd, part, |walkers| renew(crowd, walkers, output));
            });
            let (lent, _) = crowd.lend(chunks, first_chunk);
            crowdc_jobs::for_each(zip(workers.iter_mut(), lent), |_, (worker, mut walkers)| {
                for (&rank, walker) in zip(&worker.renewed_ranks, &worker.renewed) {
                    walkers[rank] = *walker;
                }
            });
            for worker in workers {
                self.wide.append(&mut worker.wide);
                self.top_speed = self.top_speed.max(worker.top_speed);
                usual_radius = usual_radius.max(worker.largest_radius);
            }
        }

        let largest = self.wide.iter().map(|&rank| crowd.ranked(rank).radius).fold(usual_radius, f32::max);
        neighbourhood.largest_radius = largest;
        neighbourhood.swept_radius =
            if self.wide.len() * RARE <= chunks.bodies { usual_radius } else { largest };
        crowd.largest_radius = largest.into();
    }

    /// Pairs each wide body that the sweep may miss with the bodies that might see it.
    pub fn pairs_round_wide(&self, crowd: &Crowd, neighbourhood: &Neighbourhood) -> Vec<[usize; 2]> {
        let mut pairs = Vec::new();
        for &rank in self.wide.iter().filter(|_| neighbourhood.swept_radius < neighbourhood.largest_radius) {
            let walker = crowd.ranked(rank);
            let around = Bounds::of(&[walker.position]).grown(neighbourhood.reach().into());
            crowd.visit_ranks(walker.floor, around, |seer, other| {
                if seer != rank && walker.flags.collides() && other.flags.collides() {
                    pairs.push([seer, rank]);
                }
            });
        }
        pairs
    }
}

impl Worker {
    fn show(
        &mut self,
        setting: &Setting<impl Model>,
        crowd: &Crowd,
        mut part: Part,
        renew: impl FnOnce(&mut [Walker]),
    ) {
        let Setting { model, ground, per_second } = *setting;
        let first = part.first;
        let keys = &crowd.keys[first..][..part.wants.len()];
        // In grid order, the walkers on stairs come last.
        let last = crowd.ranked(first + keys.len() - 1);
        let is_uneven = ground.has_slow_ground() || ground.stairway(last.floor).is_some();
        let greater = |a: f32, b: f32| if a > b { a } else { b };
        let [mut largest_radius, mut top_speed] = [0.0; 2];
        let mut show = inlined(
            #[inline(always)]
            |rank: usize, walker: &Walker| {
                let (mut view, mut want) = model.show(walker, per_second);
                let radius = if walker.flags.has(Flags::GHOST) { 0.0 } else { walker.radius };
                if radius > WIDE {
                    self.wide.push(rank);
                } else {
                    largest_radius = greater(radius, largest_radius);
                }
                top_speed = greater(greater(want.speed, walker.gait.pace), top_speed);
                if is_uneven {
                    (view, want) = on_uneven_ground(model, ground, walker, view, want);
                    top_speed = greater(want.speed, top_speed);
                }
                part.set(rank, walker, view, want);
            },
        );

        self.renewed_ranks.clear();
        for (at, key) in keys.iter().enumerate() {
            if let Some(later) = keys.get(at + AHEAD) {
                prefetch(crowd.walkers.as_ptr().wrapping_add(later.index()).cast::<[CacheLine; 2]>());
            }
            let walker = &crowd.walkers[key.index()];
            if walker.needs_aim() {
                prefetch(walker);
                self.renewed_ranks.push(first + at);
            } else {
                show(first + at, walker);
            }
        }
        self.renewed.clear();
        self.renewed.extend(self.renewed_ranks.iter().map(|&rank| *crowd.ranked(rank)));
        renew(&mut self.renewed);
        for (&rank, walker) in zip(&self.renewed_ranks, &self.renewed) {
            show(rank, walker);
        }
        self.largest_radius = largest_radius;
        self.top_speed = top_speed;
    }
}

/// Rust allows `#[inline]` on a closure only where that is an argument.
#[inline(always)]
fn inlined<F: FnMut(usize, &Walker)>(closure: F) -> F {
    closure
}

impl Part<'_> {
    #[inline(always)]
    fn set(&mut self, rank: usize, walker: &Walker, view: View, want: Want) {
        let at = rank - self.first;
        self.views[at] = view;
        self.wants[at] = want;
        self.xs[at] = view.0[0];
        self.ys[at] = swept_y(walker, view);
    }
}

#[inline(never)]
fn on_uneven_ground(
    model: &impl Model,
    ground: &dyn Ground,
    walker: &Walker,
    mut view: View,
    mut want: Want,
) -> (View, Want) {
    let factor = if view.has_wish() && ground.has_slow_ground() {
        ground.speed_factor(walker, view.wish())
    } else {
        1.0
    };
    // Slow ground acts like level stairs.
    let level = Stairway { direction: Vec2::X, speed_factors: [factor; 2], belt: None };
    if let Some(stairway) = ground.stairway(walker.floor).or((factor != 1.0).then_some(level)) {
        model.show_on_stairs(walker, stairway, &mut view, &mut want);
    }
    (view, want)
}
