//! The legs that are not plain walking to a goal: toward a link, along stairs, and through an object.

use crowdc_geometry::{Location, Segment};
use glam::DVec2;

use super::legs::{Leg, PathFollower};
use super::traveller::{Goal, Traveller};
use crate::paths::funnel::CornerClearance;
use crate::plan::links::{Kind, Link};
use crate::plan::local_walls::LocalWalls;
use crate::plan::stairs::Mouth;

/// These legs are short, in metres, because a line may grow or the goal may change floors.
const LONGEST_LEG: f64 = 1.5;
const SHORTEST_LEG: f64 = 0.2;
/// On stairs, a traveller moves over to its right within this many metres.
const CHANGING_SIDES: f64 = 1.2;
/// A traveller follows the shared path to the head of a line until it is within this many metres of where the tail
/// could be.
const LINE_IN_VIEW: f64 = 10.0;

/// What the others are doing at a link.
#[derive(Copy, Clone)]
pub struct Traffic {
    /// The end of the line that waits for a passage.
    pub tail: Option<DVec2>,
    /// Whether people take the stairs the other way too.
    pub is_two_way: bool,
}

impl PathFollower {
    /// `distance` is the length of the walk to the link.
    pub fn leg_to_link(
        &mut self,
        traveller: Traveller,
        link: &Link,
        distance: f64,
        Traffic { tail, is_two_way }: Traffic,
        corners: CornerClearance,
    ) -> Option<Leg> {
        if let Kind::Stairs { flight, end } = link.kind {
            let flight = &traveller.plan.flights[flight];
            let mouth = &flight.mouths[end];
            if traveller.floor == flight.floor {
                return Some(leg_off_stairs(traveller, &flight.mouths[1 - end], is_two_way));
            }
            if mouth.is_on_threshold(traveller.position) {
                return Some(Leg { aim: traveller.position + mouth.inward, is_last: false, slack: 0.0 });
            }
            let leg = self.next_leg(traveller, Goal::Place(link.entry), corners)?;
            let aim =
                if is_two_way && leg.is_last { on_the_right(traveller, mouth, leg.aim) } else { leg.aim };
            return Some(Leg { aim, is_last: false, ..leg });
        }
        if let Kind::Seam { .. } = link.kind {
            return Some(Leg {
                is_last: false,
                ..self.next_leg(traveller, Goal::Place(link.entry), corners)?
            });
        }
        let tail = tail.filter(|tail| distance < tail.distance(link.from.position) + LINE_IN_VIEW);
        let to_tail =
            |tail| self.next_leg(traveller, Goal::Point(Location::new(link.from.floor, tail)), corners);
        let leg =
            tail.and_then(to_tail).or_else(|| self.next_leg(traveller, Goal::Place(link.entry), corners))?;
        let left = traveller.position.distance(tail.unwrap_or(link.from.position));
        Some(Leg { slack: leg.slack.min((left * 0.1).clamp(SHORTEST_LEG, LONGEST_LEG)), ..leg })
    }

    /// The next leg of a traveller that may walk through one object's footprints.
    ///
    /// No navmesh leaves out just those footprints, so it uses the navmesh that has none. If another footprint is
    /// then in its way, it walks round all of them, unless that is a long detour.
    pub fn leg_through(
        &mut self,
        traveller: Traveller,
        local_walls: LocalWalls,
        goal: Goal,
        corners: CornerClearance,
    ) -> Option<Leg> {
        let unhindered = traveller.through_footprints();
        self.forget_path();
        let mut leg = self.next_leg(unhindered, goal, corners)?;
        self.forget_path();
        if local_walls.bars(Segment::new(traveller.position, leg.aim), traveller.radius / 2.0)
            && let Some(goal) = goal_round_footprints(traveller, goal)
        {
            leg = self.next_leg(traveller, goal, corners).unwrap_or(leg);
            self.forget_path();
        }
        Some(Leg { slack: leg.slack.min(LONGEST_LEG), ..leg })
    }
}

/// The goal, or the free ground beside it if it lies in a footprint. Returns `None` if the walk there is a long
/// detour.
fn goal_round_footprints(traveller: Traveller, goal: Goal) -> Option<Goal> {
    traveller.terrain().navmesh.locate(traveller.position)?;
    let beside = || {
        let (spot, _) = Traveller { position: traveller.centre(goal), ..traveller }.spot_off_footprint()?;
        Some(Goal::Point(Location::new(traveller.floor.into(), spot)))
    };
    let outside = if traveller.can_reach(goal) { goal } else { beside()? };
    let through = traveller.through_footprints().path_length(goal)?;
    (traveller.path_length(outside)? <= 1.5 * through + 2.0).then_some(outside)
}

/// How far to its right of the middle a traveller keeps on two-way stairs, at the least.
fn least_to_the_right(traveller: Traveller, mouth: &Mouth) -> f64 {
    (traveller.radius + 0.1).min(mouth.half_width - traveller.radius - 0.1).max(0.0)
}

/// Moves an aim at the mouth over to its right half, if the way there is clear.
fn on_the_right(traveller: Traveller, mouth: &Mouth, aim: DVec2) -> DVec2 {
    let local = mouth.local(aim);
    let moved = mouth.point(local.x, local.y.min(-least_to_the_right(traveller, mouth)));
    let terrain = traveller.terrain();
    let is_clear = terrain.sees(traveller.position, moved) && terrain.fits(moved, traveller.radius);
    if is_clear { moved } else { aim }
}

/// Aims straight on, or on two-way stairs into the right half. If something stands in front of this side of the
/// mouth, it aims at the middle instead.
fn leg_off_stairs(traveller: Traveller, mouth: &Mouth, is_two_way: bool) -> Leg {
    let local = mouth.local(traveller.position);
    let radius = traveller.clearance().radius();
    let spare = (mouth.half_width - traveller.radius - 0.1).max(0.0);
    let aside = local.y.clamp(-spare, spare);
    // It walks out of this mouth, so its right is the mouth's left.
    let least = least_to_the_right(traveller, mouth);
    if is_two_way && aside < least && local.x > CHANGING_SIDES {
        return Leg {
            aim: mouth.point(local.x - CHANGING_SIDES, least),
            is_last: false,
            slack: SHORTEST_LEG,
        };
    }
    let ground = Traveller { floor: mouth.floor, ..traveller }.terrain();
    let is_clear = ground.fits(mouth.point(-0.05, aside), radius - 0.02);
    let aim = if is_clear { mouth.point(-1.0, aside) } else { mouth.point(-0.2, 0.0) };
    Leg { aim, is_last: false, slack: (local.x / 2.0).clamp(SHORTEST_LEG, LONGEST_LEG) }
}
