//! Moves one chunk of bodies by one substep, in batches of one body for each lane.

use crowdc_geometry::Segment;
use glam::{DVec2, Vec2};

use super::anticipation::{Looker, look_ahead, look_radius};
use super::batch::{Batch, FAR};
use super::kernel::{Proposal, faded};
use super::parameters::*;
use super::progress::{pivot, rest, take_stride};
use super::walls::{feeling_range, open_share, swerve_from_walls};
use super::yielding::{Encounter, RETURNING, contend, go_on_passing, is_contending, is_disturbed};
use crate::body::Style;
use crate::contacts::{Contacts, WALL_FEEL};
use crate::gait::Passing;
use crate::grid::neighbourhood::Neighbourhood;
use crate::grid::scouting::Scout;
use crate::grid::sweep::{List, Sweep};
use crate::ground::{Ground, WallQuery};
use crate::model::{Chunk, Surroundings};
use crate::simd::lanes::{Kernel, Lanes, MOST_LANES, Vectors};
use crate::view::View;
use crate::walker::{Flags, Walker};

/// Only so many of the nearest walls hide others from a look ahead.
const HIDING_WALLS: usize = 2;
/// A look ahead mostly reaches fewer rows of the grid than this.
const ROWS_SEEN: usize = 5;

pub struct Scratch {
    /// For each lane, its neighbours and those whom it sees ahead.
    lists: Box<[[List; MOST_LANES]; 2]>,
    contacts: [Contacts; MOST_LANES],
}

impl Default for Scratch {
    fn default() -> Scratch {
        Scratch { lists: Box::new([[[0; _]; _]; _]), contacts: Default::default() }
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
    contacts: &'a mut [Contacts; MOST_LANES],
    seen: &'a mut [List; MOST_LANES],
    /// The lanes whose bodies look ahead in this substep, as bits.
    lookers: u32,
}

impl Kernel for Job<'_> {
    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Job { surroundings, chunk, scratch } = self;
        let Surroundings { substep, keys, rows, neighbourhood, styles, ground, .. } = surroundings;
        let [neighbours, seen] = &mut *scratch.lists;
        for contacts in &mut scratch.contacts {
            contacts.clear();
        }
        let ranks = chunk.walkers.ranks();
        let mut mover = Mover::<L> {
            neighbourhood,
            styles,
            ground,
            rates: Rates::new(substep),
            chunk,
            scout: Scout::new(keys, rows, neighbourhood),
            batch: Batch::new(neighbours),
            contacts: &mut scratch.contacts,
            seen,
            lookers: 0,
        };
        let mut sweep = Sweep::new(keys, neighbourhood, ranks.start);
        let mut stretch_end = ranks.start;
        let mut rows_ahead = 0;
        for body in ranks.clone() {
            if body == stretch_end {
                stretch_end = sweep.begin(body, ranks.end);
                rows_ahead = sweep.bodies_in_rows(ROWS_SEEN);
            }
            mover.chunk.walkers.prefetch(body + MOST_LANES);
            mover.scout.prefetch(body + rows_ahead);
            mover.enlist(&mut sweep, body);
            if mover.batch.length == L::WIDTH || (body + 1 == ranks.end && mover.batch.length > 0) {
                mover.move_batch();
                mover.batch.length = 0;
            }
        }
    }
}

impl<L: Lanes> Mover<'_, L> {
    /// Puts a body in the batch, unless it stands undisturbed.
    #[inline(always)]
    fn enlist(&mut self, sweep: &mut Sweep, body: usize) {
        let view = &self.neighbourhood.views[body];
        let batch = &mut self.batch;
        let walker = &mut self.chunk.walkers[body];
        let lane = batch.length % L::WIDTH;
        let mut count = sweep.list::<L>(body, &mut batch.lists[lane]);
        if !view.has_wish() {
            let is_still = walker.gait.velocity == Vec2::ZERO
                && !is_disturbed(*view, &batch.lists[lane][..count], &self.neighbourhood.views);
            if is_still || walker.flags.has(Flags::FIRM) || walker.flags.has(Flags::CARRIED) {
                rest(walker, self.rates);
                return self.chunk.finish(body);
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
        own.course.set(lane, walker.course);
        let gait = &mut walker.gait;
        own.velocity.set(lane, gait.velocity);
        own.pace.lanes_mut()[lane] = gait.pace;
        own.company.lanes_mut()[lane] = gait.company;
        own.rivalry.lanes_mut()[lane] = gait.rivalry;
        gait.timer -= self.rates.seconds;
        if (view.urge() <= RETURNING) | (walker.pressure > 0) | !walker.flags.collides() {
            gait.swerve = 0.0;
            gait.density = 0.0;
            gait.timer = gait.timer.max(0.0);
        } else {
            self.lookers |= u32::from(gait.timer < 1e-4) << lane;
        }
        own.swerve.lanes_mut()[lane] = gait.swerve;
        own.density.lanes_mut()[lane] = gait.density;
        batch.members[lane] = body as u32;
        batch.counts[lane] = count as u32;
        batch.length += 1;
    }

    #[inline(always)]
    fn move_batch(&mut self) {
        if let Some(ground) = self.ground {
            self.find_walls(ground);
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
            self.feel_walls();
        }
        let proposal = self.batch.propose(&self.neighbourhood.views, self.rates);
        let mut stride = proposal.stride;
        if self.ground.is_some() {
            self.keep_out_of_walls(&mut stride, &proposal.longest);
        }
        self.take_strides(self.batch.restrain(stride), &proposal);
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
        let walls = self.contacts[lane].nearest_walls(walker.position, &mut walls);
        let range = self.batch.own.remaining.lanes()[lane] + 2.0 * walker.radius;
        let looker = Looker { view, pace: walker.gait.pace, range, walls };
        let outlook = look_ahead::<L>(looker, &self.seen[lane], count, &self.neighbourhood.views);

        let gait = &mut walker.gait;
        gait.swerve = outlook.swerve;
        gait.density = outlook.density / open_share(self.contacts[lane].least_distance() as f32);
        // A body's first period is cut short by an amount of its own, so that a crowd's looks are spread out.
        let is_first = gait.timer <= -0.999 * self.rates.seconds;
        let phase = ((walker.id % 4) + 1) as f32 / 4.0;
        let period = (LOOK_DISTANCE / gait.pace).clamp(LOOK_PERIOD, LONGEST_LOOK_PERIOD);
        gait.timer = if is_first { LOOK_PERIOD * phase } else { gait.timer + period };
        self.batch.own.swerve.lanes_mut()[lane] = gait.swerve;
        self.batch.own.density.lanes_mut()[lane] = gait.density;
    }

    #[inline(always)]
    fn take_strides(&mut self, stride: Vectors<L>, proposal: &Proposal<L>) {
        // Locals, so that the compiler knows that the loop changes neither.
        let rates = self.rates;
        let batch = &self.batch;
        let velocity = stride.times(L::splat(rates.per_second));
        let velocities = Vectors { x: faded(velocity.x), y: faded(velocity.y) };
        let strides = stride;
        let lengths = stride.dot(stride).sqrt();
        let progress = stride.dot(proposal.wish);
        // One who is held back does not keep its pace in store.
        let achieved = velocity.dot(proposal.direction).max(L::splat(0.0));
        let paces = batch.own.pace.min(achieved + L::splat(BLOCKED));
        let faces_forward = L::splat(0.3).below(proposal.direction.dot(proposal.wish)).bits();
        let directions = proposal.direction;
        let senses = &proposal.senses;
        let pressures = senses.pressure;
        let opposed = senses.is_opposed.bits();
        let faced = senses.is_faced.bits();
        let among_others = senses.is_among_others.bits();

        for lane in 0..batch.length.min(L::WIDTH) {
            let body = batch.members[lane] as usize;
            let walker = &mut self.chunk.walkers[body];
            let has = |bits: u32| bits >> lane & 1 != 0;
            walker.course = pick(&batch.own.course, lane);
            let gait = &mut walker.gait;
            gait.velocity = pick(&velocities, lane);
            gait.pace = paces.lanes()[lane] + 0.0;
            gait.company = batch.own.company.lanes()[lane];
            gait.rivalry = batch.own.rivalry.lanes()[lane];
            gait.is_among_others = has(among_others);
            let is_walking = self.neighbourhood.views[body].urge() > RETURNING && walker.pressure == 0;
            if has(faces_forward) & is_walking {
                gait.facing = pick(&directions, lane);
            }
            pivot(walker, rates);
            if has(faced) | (walker.gait.frustration > 0.0) {
                fret(walker, has(faced), progress.lanes()[lane], rates.seconds);
            }
            if is_contending(walker, pressures.lanes()[lane], has(opposed)) && !walker.flags.has(Flags::FIRM)
            {
                let views: &[View] = &self.neighbourhood.views;
                let encounter = Encounter {
                    own: views[body],
                    neighbours: &batch.lists[lane][..batch.counts[lane] as usize],
                    views,
                    wants: &self.neighbourhood.wants,
                    pressure: pressures.lanes()[lane] as u16,
                    is_opposed: has(opposed),
                };
                contend(walker, &encounter, rates.seconds);
            }
            let before = walker.position;
            take_stride(walker, pick(&strides, lane), lengths.lanes()[lane], progress.lanes()[lane], rates);
            if walker.flags.has(Flags::HELD) {
                walker.position = before;
            }
            self.chunk.finish(body);
        }
    }

    #[inline(never)]
    fn find_walls(&mut self, ground: &dyn Ground) {
        let lanes = self.batch.length.min(L::WIDTH);
        let mut queries =
            [WallQuery { walker: &self.chunk.walkers[self.batch.members[0] as usize], range: 0.0 };
                MOST_LANES];
        for (lane, query) in queries[..lanes].iter_mut().enumerate() {
            let walker = &self.chunk.walkers[self.batch.members[lane] as usize];
            let range = self.touching_range(walker, lane).max(feeling_range(walker).into());
            *query = WallQuery { walker, range };
            self.contacts[lane].clear();
        }
        ground.find_walls(&queries[..lanes], self.contacts);
    }

    /// How far from its centre a wall could stop the body in this substep.
    #[inline(always)]
    fn touching_range(&self, walker: &Walker, lane: usize) -> f64 {
        let longest =
            longest_stride(self.batch.own.speed.lanes()[lane].max(walker.gait.pace), self.rates.seconds);
        walker.radius() + f64::from(longest).max(WALL_FEEL)
    }

    /// Has each body steer away from its walls, and then forget those that it cannot touch.
    #[inline(never)]
    fn feel_walls(&mut self) {
        for lane in 0..self.batch.length.min(L::WIDTH) {
            let mut nearest = Vec2::ZERO;
            if !self.contacts[lane].is_empty() {
                let body = self.batch.members[lane] as usize;
                let walker = &self.chunk.walkers[body];
                let range = self.touching_range(walker, lane);
                let contacts = &mut self.contacts[lane];
                if walker.pressure == 0 {
                    let wish = self.neighbourhood.views[body].wish();
                    self.batch.own.swerve.lanes_mut()[lane] += swerve_from_walls(walker, wish, contacts);
                }
                contacts.keep_within(range);
                nearest = contacts.nearest(walker);
            }
            self.batch.own.wall.set(lane, nearest);
        }
    }

    #[inline(never)]
    fn keep_out_of_walls(&mut self, strides: &mut Vectors<L>, longest: &L) {
        for (lane, contacts) in self.contacts.iter().enumerate().take(self.batch.length) {
            if !contacts.is_empty() {
                let walker = &mut self.chunk.walkers[self.batch.members[lane] as usize];
                let stride = strides.get(lane);
                let allowed = contacts.keep_out(stride, walker, longest.lanes()[lane].into());
                strides.set(lane, allowed);
                // One who has been pushed behind a corner needs a new aim.
                if allowed != stride && contacts.cross(Segment::new(walker.position, walker.aim)) {
                    walker.slack = 0.0;
                }
            }
        }
    }
}

#[inline(always)]
fn set_lanes(mut bits: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (bits != 0).then_some(bits.trailing_zeros() as usize % MOST_LANES);
        bits &= bits.wrapping_sub(1);
        lane
    })
}

/// Adding zero turns -0 into 0. Its sign could otherwise tell who shared the batch.
#[inline(always)]
fn pick<L: Lanes>(vectors: &Vectors<L>, lane: usize) -> Vec2 {
    vectors.get(lane) + 0.0
}

/// The metres to a point that the body must stop at.
#[inline(always)]
fn remaining(walker: &Walker) -> f32 {
    let must_stop = walker.stops_at_aim & (walker.pressure == 0);
    if must_stop { (walker.aim - walker.position).as_vec2().length() } else { FAR }
}

/// `progress` is the part of the stride that went in the wished direction.
#[inline(always)]
fn fret(walker: &mut Walker, is_faced: bool, progress: f32, seconds: f32) {
    let temper = 0.5 + walker.id_hash() as f32 / u32::MAX as f32;
    let rise = if is_faced && progress < BLOCKED * seconds { FRUSTRATION * temper * seconds } else { 0.0 };
    let frustration = (walker.gait.frustration + rise - progress.max(0.0)).max(0.0);
    walker.gait.frustration = if frustration < TANTRUM { frustration } else { 0.0 };
}
