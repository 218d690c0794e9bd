//! The walls round the bodies of a batch. They turn a body long before it touches them, and then hold it.

use crowdc_geometry::Segment;
use glam::Vec2;

use super::batch::{Batch, Columns};
use super::parameters::*;
use crate::contacts::{Contacts, WALL_FEEL};
use crate::crowd::lending::Walkers;
use crate::ground::{Ground, WallQuery};
use crate::model::LONGEST_STRIDE;
use crate::simd::lanes::{Lanes, MOST_LANES, Vectors, set_lanes};
use crate::view::View;
use crate::walker::Walker;

/// The two feelers lie this far to each side.
const FEELER_SPREAD: f32 = 0.15;
/// A runner looks no further ahead than one at this pace.
const TOP_PACE: f32 = 2.5;
/// The feeling fades over this many metres.
const FADE: f32 = WALL_GAP + USUAL_RADIUS;

/// By lane.
#[derive(Default)]
pub struct Walls {
    contacts: [Contacts; MOST_LANES],
    /// How far from each centre a wall could stop the body in this substep.
    touching_ranges: [f64; MOST_LANES],
    /// The lanes that have contacts, as bits.
    in_touch: u32,
}

impl Walls {
    pub fn clear(&mut self) {
        for lane in set_lanes(std::mem::take(&mut self.in_touch)) {
            self.contacts[lane].clear();
        }
    }

    #[inline(always)]
    pub fn of(&self, lane: usize) -> &Contacts {
        &self.contacts[lane]
    }

    #[inline(always)]
    pub fn any_in_touch(&self) -> bool {
        self.in_touch != 0
    }

    /// Finds the walls that the members feel, or could touch.
    #[inline(always)]
    pub fn find<L: Lanes>(
        &mut self,
        ground: &dyn Ground,
        members: &[&Walker],
        own: &Columns<L>,
        radius: L,
        rates: Rates,
    ) {
        self.clear();
        let feeling = radius
            + L::splat(WALL_GAP)
            + L::splat(FEELER_SPREAD)
            + own.pace.min(L::splat(TOP_PACE)).scaled(WALL_LEAD);
        // A body feels further than its longest stride.
        const { assert!(WALL_GAP > LONGEST_STRIDE && WALL_GAP as f64 > WALL_FEEL) };
        for lane in set_lanes(ground.may_be_near_walls(members, feeling.lanes())) {
            let walker = members[lane];
            ground.find_walls(
                WallQuery { walker, range: feeling.lanes()[lane].into() },
                &mut self.contacts[lane],
            );
            let longest = longest_stride(own.speed.lanes()[lane].max(walker.gait.pace), rates.seconds);
            self.touching_ranges[lane] = walker.radius() + f64::from(longest).max(WALL_FEEL);
            self.in_touch |= u32::from(!self.contacts[lane].is_empty()) << lane;
        }
    }

    /// Has each body steer away from its walls, and then forget those that it cannot touch.
    #[inline(always)]
    pub fn feel<L: Lanes>(&mut self, walkers: &Walkers, batch: &mut Batch<L>, views: &[View]) {
        batch.own.wall = Vectors::zero();
        for lane in set_lanes(self.in_touch) {
            let body = batch.members[lane] as usize;
            let walker = &walkers[body];
            let contacts = &mut self.contacts[lane];
            if walker.pressure == 0 {
                batch.own.swerve.lanes_mut()[lane] += swerve_from_walls(walker, views[body].wish(), contacts);
            }
            contacts.keep_within(self.touching_ranges[lane]);
            self.in_touch ^= u32::from(contacts.is_empty()) << lane;
            batch.own.wall.set(lane, contacts.nearest(walker));
        }
    }

    #[inline(always)]
    pub fn keep_out<L: Lanes>(
        &self,
        walkers: &mut Walkers,
        members: &[u32],
        strides: &mut Vectors<L>,
        longest: &[f32],
    ) {
        for lane in set_lanes(self.in_touch) {
            let walker = &mut walkers[members[lane] as usize];
            let contacts = &self.contacts[lane];
            let stride = strides.get(lane);
            let allowed = contacts.keep_out(stride, walker, longest[lane].into());
            strides.set(lane, allowed);
            // One who has been pushed behind a corner needs a new aim.
            if allowed != stride && contacts.cross(Segment::new(walker.position, walker.aim)) {
                walker.slack = 0.0;
            }
        }
    }
}

/// How far the walls make a walker steer to the left.
#[inline(always)]
fn swerve_from_walls(walker: &Walker, wish: Vec2, contacts: &Contacts) -> f32 {
    let pace = walker.gait.pace.min(TOP_PACE);
    let ahead = wish * (WALL_LEAD * pace);
    let feel = |feeler: Vec2| {
        let gap = contacts.distance_from(walker.position + feeler.as_dvec2()) as f32 - walker.radius;
        let depth = ((WALL_GAP - gap) / FADE).clamp(0.0, 1.0);
        depth * depth
    };
    let side = wish.perp() * FEELER_SPREAD;
    WALL_REPULSION * pace * (feel(ahead - side) - feel(ahead + side))
}

/// The share of the ground before a walker that people can stand on, if the nearest wall is that far off.
#[inline(always)]
pub fn open_share(distance: f32) -> f32 {
    (0.55 + 0.6 * distance).min(1.0)
}
