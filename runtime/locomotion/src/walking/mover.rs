//! Moves one chunk of bodies by one substep, in batches of one body for each lane.

use crowdc_geometry::Segment;
use glam::{DVec2, Vec2};

use super::anticipation::{Looker, look_ahead, look_radius};
use super::batch::{Batch, FAR};
use super::kernel::{Proposal, faded};
use super::parameters::*;
use super::progress::{Tracks, add_displacement, cadences, fret, pivot, rest, take_stride};
use super::walls::{Walls, open_share};
use super::yielding::{Encounter, RETURNING, contend, go_on_passing, is_disturbed, may_contend};
use crate::body::Style;
use crate::gait::Passing;
use crate::grid::neighbourhood::Neighbourhood;
use crate::grid::scouting::Scout;
use crate::grid::sweep::{List, Sweep, first_lanes};
use crate::ground::Ground;
use crate::model::{Chunk, Surroundings};
use crate::simd::lanes::{Kernel, Lanes, MOST_LANES, Vectors, set_lanes};
use crate::walker::{Flags, Walker};

/// Only so many of the nearest walls hide others from a look ahead.
const HIDING_WALLS: usize = 2;
/// A look ahead mostly reaches fewer rows of the grid than this.
const ROWS_SEEN: usize = 5;

pub struct Scratch {
    /// For each lane, its neighbours and those whom it sees ahead.
    lists: Box<[[List; MOST_LANES]; 2]>,
    walls: Walls,
}

impl Default for Scratch {
    fn default() -> Scratch {
        Scratch { lists: Box::new([[[0; _]; _]; _]), walls: Walls::default() }
    }
}

/// The work of moving one chunk, on whichever lanes the processor has.
pub struct Job<'a> {
    pub surroundings: Surroundings<'a>,
    pub chunk: Chunk<'a>,
    pub scratch: &'a mut Scratch,
}

struct Mover<'a, L> {
    neighbourhood: &'a Neighbourhood,
    styles: &'a [Style],
    ground: Option<&'a dyn Ground>,
    rates: Rates,
    chunk: Chunk<'a>,
    scout: Scout<'a>,
    batch: Batch<'a, L>,
    walls: &'a mut Walls,
    seen: &'a mut [List; MOST_LANES],
    /// The lanes whose bodies look ahead in this substep, as bits.
    lookers: u32,
    /// Those whose bodies have precedence.
    with_precedence: u32,
}

impl Kernel for Job<'_> {
    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Job { surroundings, chunk, scratch } = self;
        let Surroundings { substep, keys, rows, neighbourhood, styles, ground, .. } = surroundings;
        let [neighbours, seen] = &mut *scratch.lists;
        scratch.walls.clear();
        let ranks = chunk.walkers.ranks();
        let mut mover = Mover::<L> {
            neighbourhood,
            styles,
            ground,
            rates: Rates::new(substep),
            chunk,
            scout: Scout::new(keys, rows, neighbourhood),
            batch: Batch::new(ranks.start, neighbours),
            walls: &mut scratch.walls,
            seen,
            lookers: 0,
            with_precedence: 0,
        };
        let mut sweep = Sweep::new(keys, rows, neighbourhood, ranks.start);
        let mut rows_ahead = 0;
        for body in ranks.clone() {
            mover.chunk.walkers.prefetch(body + MOST_LANES);
            mover.scout.prefetch(body + rows_ahead);
            mover.enlist(&mut sweep, body);
            if mover.batch.length == L::WIDTH || (body + 1 == ranks.end && mover.batch.length > 0) {
                mover.move_batch();
                mover.batch.length = 0;
                rows_ahead = ROWS_SEEN * sweep.row_length();
            }
        }
    }
}

impl<L: Lanes> Mover<'_, L> {
    /// Puts a body in the batch, unless it stands undisturbed.
    #[inline(always)]
    fn enlist(&mut self, sweep: &mut Sweep<L>, body: usize) {
        let view = &self.neighbourhood.views[body];
        let batch = &mut self.batch;
        let index = self.chunk.walkers.index_of(body);
        let walker = &mut self.chunk.walkers[body];
        let lane = batch.length % L::WIDTH;
        let mut count = sweep.list(body, &mut batch.lists[lane]);
        if !view.has_wish() {
            let is_still = walker.gait.velocity == Vec2::ZERO
                && !is_disturbed(*view, &batch.lists[lane][..count], &self.neighbourhood.views);
            if is_still || walker.flags.has(Flags::FIRM) || walker.flags.has(Flags::CARRIED) {
                rest(walker, self.rates);
                return self.chunk.ends.record(body, index, walker);
            }
        }
        let mut want = self.neighbourhood.wants[body];
        if walker.gait.passing != Passing::Nobody {
            let Neighbourhood { views, wants, .. } = self.neighbourhood;
            count = go_on_passing(walker, *view, &mut batch.lists[lane][..count], views, wants);
            if walker.is_edging() {
                want.speed = want.speed.min(EDGING);
            }
        }
        let style = self.styles.get(walker.slot.0 as usize).unwrap_or(&Style::USUAL);
        let is_urgent = (walker.pressure > 0)
            | (walker.insisting > 0.0)
            | walker.has_mark
            | walker.is_escaping
            | (view.urge() == RETURNING);
        let own = &mut batch.own;
        own.speed.lanes_mut()[lane] = want.speed;
        own.belt.lanes_mut()[lane] = want.belt;
        own.remaining.lanes_mut()[lane] = remaining(walker);
        own.is_urgent.lanes_mut()[lane] = f32::from(u8::from(is_urgent));
        own.headway.lanes_mut()[lane] = style.headway * (1.0 / Style::USUAL.headway);
        own.spacing.lanes_mut()[lane] = style.spacing;
        own.making_way.lanes_mut()[lane] = walker.pressure.into();
        self.with_precedence |= u32::from(walker.flags.has(Flags::PRECEDENCE)) << lane;
        let gait = &mut walker.gait;
        gait.timer -= self.rates.seconds;
        if (view.urge() <= RETURNING) | (walker.pressure > 0) | !walker.flags.collides() {
            gait.swerve = 0.0;
            gait.density = 0.0;
            gait.timer = gait.timer.max(0.0);
        } else {
            self.lookers |= u32::from(gait.timer < 1e-4) << lane;
        }
        batch.members[lane] = body as u32;
        batch.counts[lane] = count as u32;
        batch.length += 1;
    }

    #[inline(always)]
    fn move_batch(&mut self) {
        let mut walkers = [&self.chunk.walkers[self.batch.members[0] as usize]; MOST_LANES];
        for (walker, &body) in walkers.iter_mut().zip(&self.batch.members).take(L::WIDTH) {
            *walker = &self.chunk.walkers[body as usize];
        }
        let tracks = Tracks::read(&walkers, &mut self.batch.own);
        if let Some(ground) = self.ground {
            let members = &walkers[..self.batch.length];
            self.walls.find(ground, members, &self.batch.own, tracks.radius, self.rates);
        }
        // All are listed before any is judged, so that the processor need not wait for a list that it has just written.
        let lookers = std::mem::take(&mut self.lookers);
        let mut counts = [0; MOST_LANES];
        for lane in set_lanes(lookers) {
            counts[lane] = self.list_ahead(lane);
        }
        for lane in set_lanes(lookers) {
            self.look(lane, counts[lane]);
        }
        if self.ground.is_some() {
            self.walls.feel(&self.chunk.walkers, &mut self.batch, &self.neighbourhood.views);
        }
        let proposal = self.batch.propose(&self.neighbourhood.views, self.rates);
        let mut stride = proposal.stride;
        if self.walls.any_in_touch() {
            let mut strides = stride;
            self.walls.keep_out(
                &mut self.chunk.walkers,
                &self.batch.members,
                &mut strides,
                proposal.longest.lanes(),
            );
            stride = strides;
        }
        self.take_strides(self.batch.restrain(stride), &proposal, tracks);
    }

    #[inline(always)]
    fn list_ahead(&mut self, lane: usize) -> usize {
        let body = self.batch.members[lane] as usize;
        let walker = &self.chunk.walkers[body];
        let radius = look_radius(self.batch.own.speed.lanes()[lane]);
        let lead = LOOK_LEAD * radius + (walker.radius - USUAL_RADIUS);
        let centre = walker.position + (self.neighbourhood.views[body].wish() * lead).as_dvec2();
        self.scout.list::<L>(walker.floor, centre, radius, &mut self.seen[lane])
    }

    #[inline(always)]
    fn look(&mut self, lane: usize, count: usize) {
        let body = self.batch.members[lane] as usize;
        let view = self.neighbourhood.views[body];
        let walker = &mut self.chunk.walkers[body];
        let mut walls = [Segment::point(DVec2::ZERO); HIDING_WALLS];
        let walls = self.walls.of(lane).nearest_walls(walker.position, &mut walls);
        let range = self.batch.own.remaining.lanes()[lane] + 2.0 * walker.radius;
        let looker = Looker { view, pace: walker.gait.pace, range, walls };
        let outlook = look_ahead::<L>(looker, &self.seen[lane], count, &self.neighbourhood.views);

        let gait = &mut walker.gait;
        gait.swerve = outlook.swerve;
        gait.density = outlook.density / open_share(self.walls.of(lane).least_distance() as f32);
        // A body's first period is cut short by an amount of its own, so that a crowd's looks are spread out.
        let is_first = gait.timer <= -0.999 * self.rates.seconds;
        let phase = ((walker.id % 4) + 1) as f32 / 4.0;
        let period = (LOOK_DISTANCE / gait.pace).clamp(LOOK_PERIOD, LONGEST_LOOK_PERIOD);
        gait.timer = if is_first { LOOK_PERIOD * phase } else { gait.timer + period };
        self.batch.own.swerve.lanes_mut()[lane] = gait.swerve;
        self.batch.own.density.lanes_mut()[lane] = gait.density;
    }

    #[inline(always)]
    fn take_strides(&mut self, stride: Vectors<L>, proposal: &Proposal<L>, mut tracks: Tracks<L>) {
        let zero = L::splat(0.0);
        let own = &self.batch.own;
        let members = first_lanes::<L>(self.batch.length as u32);
        let stride = stride.unsigned_zeros();
        let velocity = stride.times(L::splat(self.rates.per_second));
        // One who is held back does not keep its pace in store.
        let achieved = velocity.dot(proposal.direction).max(zero);
        let pace = own.pace.min(achieved + L::splat(BLOCKED)) + zero;
        let velocity = Vectors { x: faded(velocity.x), y: faded(velocity.y) };
        let course = own.course.unsigned_zeros();
        let progress = stride.dot(proposal.wish);

        let is_walking = L::splat(RETURNING.into()).below(proposal.urge).unless(zero.below(own.making_way));
        let faces_forward = L::splat(0.3).below(proposal.direction.dot(proposal.wish));
        tracks.facing =
            proposal.direction.unsigned_zeros().or_where_not(is_walking & faces_forward, tracks.facing);
        let turning = tracks.turn(self.rates);

        let senses = &proposal.senses;
        let contending =
            may_contend(own.making_way, &tracks, senses).bits() | std::mem::take(&mut self.with_precedence);
        let fretting = (senses.is_faced | zero.below(tracks.frustration)).bits();
        for lane in set_lanes(fretting & members) {
            let walker = &mut self.chunk.walkers[self.batch.members[lane] as usize];
            fret(walker, senses.is_faced.bits() >> lane & 1 != 0, progress.lanes()[lane], self.rates.seconds);
        }
        for lane in set_lanes((contending | tracks.is_displaced.bits()) & members) {
            let body = self.batch.members[lane] as usize;
            let walker = &mut self.chunk.walkers[body];
            if contending >> lane & 1 != 0 && !walker.flags.has(Flags::FIRM) {
                walker.gait.pace = pace.lanes()[lane];
                let Neighbourhood { views, wants, .. } = self.neighbourhood;
                let encounter = Encounter {
                    own: views[body],
                    neighbours: &self.batch.lists[lane][..self.batch.counts[lane] as usize],
                    views,
                    wants,
                    pressure: senses.pressure.lanes()[lane] as u16,
                    is_opposed: senses.is_opposed.bits() >> lane & 1 != 0,
                };
                contend(walker, &encounter, self.rates.seconds);
            }
            add_displacement(walker, stride.get(lane));
        }

        let used_slack = tracks.add_stride(stride, progress, self.rates);
        let cycles = cadences(pace).scaled(self.rates.seconds);
        let among_others = senses.is_among_others.bits();
        for lane in 0..self.batch.length.min(L::WIDTH) {
            let body = self.batch.members[lane] as usize;
            let index = self.chunk.walkers.index_of(body);
            let walker = &mut self.chunk.walkers[body];
            walker.course = course.get(lane);
            walker.slack -= used_slack.lanes()[lane];
            walker.gait.velocity = velocity.get(lane);
            walker.gait.pace = pace.lanes()[lane];
            walker.gait.company = own.company.lanes()[lane];
            walker.gait.rivalry = own.rivalry.lanes()[lane];
            walker.gait.is_among_others = among_others >> lane & 1 != 0;
            tracks.write(lane, walker);
            take_stride(walker, stride.get(lane), cycles.lanes()[lane]);
            self.chunk.ends.record(body, index, walker);
        }
        for lane in set_lanes(turning & members) {
            pivot(&mut self.chunk.walkers[self.batch.members[lane] as usize], self.rates);
        }
    }
}

/// The metres to a point that the body must stop at.
#[inline(always)]
fn remaining(walker: &Walker) -> f32 {
    let must_stop = walker.stops_at_aim & (walker.pressure == 0);
    if must_stop { (walker.aim - walker.position).as_vec2().length() } else { FAR }
}
