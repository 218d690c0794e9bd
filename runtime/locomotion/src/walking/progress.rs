//! Applies a stride to a walker, and tracks whether it is getting anywhere.

use crowdc_geometry::WORLD_LIMIT;
use glam::{DVec2, Vec2};

use super::batch::Columns;
use super::parameters::*;
use crate::gait::{Gait, LEAST_CADENCE, STILL, STRIDE};
use crate::simd::lanes::{Lanes, MOST_LANES, Vectors};
use crate::walker::{Flags, Walker};

/// Slack runs down at this speed even while a body stands still, so that a body that is held up gets a new aim.
const IDLE_SPEED: f32 = 0.15;

/// For a body that has no wish, and that nobody presses on.
#[inline(always)]
pub fn rest(walker: &mut Walker, rates: Rates) {
    let Gait { facing, displacement, timer, .. } = walker.gait;
    walker.gait = Gait { facing, displacement, timer: (timer - rates.seconds).max(0.0), ..Gait::default() };
    walker.pressure = 0;
    pivot(walker, rates);
    if rates.is_first() {
        walker.velocity = Vec2::ZERO;
    }
    if walker.has_goal() && walker.speed > 0.0 {
        // The body stands on its aim, but has not arrived.
        walker.stalled += rates.seconds;
        walker.slack = 0.0;
    } else {
        walker.calm_down();
    }
}

/// Turns a body toward the way that it wants to face, as far as it can in one substep.
#[inline(always)]
pub fn pivot(walker: &mut Walker, rates: Rates) {
    let facing = walker.gait.facing;
    let [cosine, sine] = rates.pivot;
    if walker.heading.dot(facing) >= cosine {
        walker.heading = facing;
    } else if facing != Vec2::ZERO {
        let sine = if walker.heading.perp_dot(facing) < 0.0 { -sine } else { sine };
        walker.heading = Vec2::new(cosine, sine).rotate(walker.heading).normalize_or(facing);
    }
}

/// What the members of a batch keep track of as they go. The fields are those of `Walker` and `Gait`.
pub struct Tracks<L> {
    pub radius: L,
    pub speed: L,
    pub insisting: L,
    pub frustration: L,
    pub stalled: L,
    pub impatience: L,
    pub velocity: Vectors<L>,
    pub drift: Vectors<L>,
    pub facing: Vectors<L>,
    pub heading: Vectors<L>,
    /// A mask: the body has been moved off its spot.
    pub is_displaced: L,
}

impl<L: Lanes> Tracks<L> {
    /// Reads the members' walkers, and fills the columns that the kernel needs of them.
    ///
    /// Each row is eight numbers that lie side by side in a walker, so that one instruction can load them.
    #[inline(always)]
    pub fn read(walkers: &[&Walker; MOST_LANES], own: &mut Columns<L>) -> Tracks<L> {
        let [x, y, radius, speed, _, insisting, stalled, impatience] = L::gather(
            #[inline(always)]
            |lane| {
                let Walker { course, radius, speed, goal_digest, insisting, stalled, impatience, .. } =
                    *walkers[lane];
                [
                    course.x,
                    course.y,
                    radius,
                    speed,
                    f32::from_bits(goal_digest),
                    insisting,
                    stalled,
                    impatience,
                ]
            },
        );
        own.course = Vectors { x, y };
        let [x, y, off_x, off_y, pace, frustration, density, _] = L::gather(
            #[inline(always)]
            |lane| {
                let Gait { velocity, displacement, pace, frustration, density, timer, .. } =
                    walkers[lane].gait;
                [velocity.x, velocity.y, displacement.x, displacement.y, pace, frustration, density, timer]
            },
        );
        own.velocity = Vectors { x, y };
        own.pace = pace;
        own.density = density;
        let is_displaced = L::splat(0.0).below(off_x.abs() + off_y.abs());
        let [x, y, company, rivalry, swerve, _, velocity_x, velocity_y] = L::gather(
            #[inline(always)]
            |lane| {
                let Walker { gait, velocity, .. } = walkers[lane];
                [
                    gait.facing.x,
                    gait.facing.y,
                    gait.company,
                    gait.rivalry,
                    gait.swerve,
                    0.0,
                    velocity.x,
                    velocity.y,
                ]
            },
        );
        let facing = Vectors { x, y };
        let velocity = Vectors { x: velocity_x, y: velocity_y };
        own.company = company;
        own.rivalry = rivalry;
        own.swerve = swerve;
        let [heading_x, heading_y, x, y, ..] = L::gather(
            #[inline(always)]
            |lane| {
                let Walker { heading, drift, .. } = walkers[lane];
                [heading.x, heading.y, drift.x, drift.y, 0.0, 0.0, 0.0, 0.0]
            },
        );
        let heading = Vectors { x: heading_x, y: heading_y };
        let drift = Vectors { x, y };
        Tracks {
            radius,
            speed,
            insisting,
            frustration,
            stalled,
            impatience,
            velocity,
            drift,
            facing,
            heading,
            is_displaced,
        }
    }

    /// Turns the bodies that can face their way at once. Returns the others as bits, for `pivot`.
    #[inline(always)]
    pub fn turn(&mut self, rates: Rates) -> u32 {
        let is_far = self.heading.dot(self.facing).below(L::splat(rates.pivot[0]));
        self.heading = self.heading.or_where_not(is_far, self.facing);
        is_far.bits()
    }

    /// `progress` is the part of the stride that goes in the wished direction. Returns the slack that it uses up.
    #[inline(always)]
    pub fn add_stride(&mut self, stride: Vectors<L>, progress: L, rates: Rates) -> L {
        let before = if rates.is_first() { Vectors::zero() } else { self.velocity };
        self.velocity = before.plus(stride, L::splat(rates.per_step));

        let change = IMPATIENCE_RATE * rates.seconds;
        let is_crawling = progress.below(self.speed.min(L::splat(2.0)).scaled(CRAWL).scaled(rates.seconds));
        self.impatience =
            (self.impatience + is_crawling.select(L::splat(change), L::splat(-change))).clamped(0.0, 1.0);

        let drift = self.drift.plus(stride, L::splat(1.0));
        let enough = self.speed.scaled(2.0).min(L::splat(PROGRESS));
        let kept = L::splat(1.0) & drift.dot(drift).below(enough * enough);
        self.drift = drift.times(kept);
        self.stalled = (self.stalled + L::splat(rates.seconds)) * kept;
        stride.dot(stride).sqrt() + L::splat(IDLE_SPEED * rates.seconds)
    }

    #[inline(always)]
    pub fn write(&self, lane: usize, walker: &mut Walker) {
        walker.stalled = self.stalled.lanes()[lane];
        walker.impatience = self.impatience.lanes()[lane];
        walker.gait.facing = self.facing.get(lane);
        walker.velocity = self.velocity.get(lane);
        walker.heading = self.heading.get(lane);
        walker.drift = self.drift.get(lane);
    }
}

/// [`cadence`](crate::cadence), for each lane.
#[inline(always)]
pub fn cadences<L: Lanes>(pace: L) -> L {
    pace.sqrt().scaled(1.0 / STRIDE).max(L::splat(LEAST_CADENCE)) & L::splat(STILL).below(pace)
}

/// A held body stays where it is.
#[inline(always)]
pub fn take_stride(walker: &mut Walker, stride: Vec2, cycles: f32) {
    if !walker.flags.has(Flags::HELD) {
        walker.advance_phase(cycles);
        let position = walker.position + stride.as_dvec2();
        walker.position = position.max(DVec2::splat(-WORLD_LIMIT)).min(DVec2::splat(WORLD_LIMIT));
    }
}

/// For a body that has a spot to go back to.
#[inline(always)]
pub fn add_displacement(walker: &mut Walker, stride: Vec2) {
    if walker.gait.displacement != Vec2::ZERO {
        let has_given_up = walker.stalled >= RESIGNATION && walker.pressure == 0;
        walker.gait.displacement = if has_given_up { Vec2::ZERO } else { walker.gait.displacement + stride };
    }
}

/// `progress` is the part of the stride that went in the wished direction.
#[inline(always)]
pub fn fret(walker: &mut Walker, is_faced: bool, progress: f32, seconds: f32) {
    let temper = 0.5 + walker.id_hash() as f32 / u32::MAX as f32;
    let rise = if is_faced && progress < BLOCKED * seconds { FRUSTRATION * temper * seconds } else { 0.0 };
    let frustration = (walker.gait.frustration + rise - progress.max(0.0)).max(0.0);
    walker.gait.frustration = if frustration < TANTRUM { frustration } else { 0.0 };
}
