//! The legs that are not plain walking to a goal: to a link, along stairs, and through an object.

use glam::DVec2;

use super::funnel::Berth;
use super::goal::{Goal, Traveller};
use super::route::{Leg, Route};
use crate::Location;
use crate::geometry::Segment;
use crate::plan::fence::Fence;
use crate::plan::links::{Kind, Link};
use crate::plan::stairs::Mouth;

/// The most that a body walks, in metres, before it looks again at a line that may have grown or a body that
/// may have changed floors.
const LONGEST_LEG: f64 = 1.5;
const SHORTEST_LEG: f64 = 0.2;
/// Until it is this near to where the tail of a line could be, a body follows the shared way to its head.
const LINE_IN_VIEW: f64 = 10.0;

impl Route {
    /// `distance` is the walk to the link, and `tail` the end of the line before it.
    pub fn leg_to_link(
        &mut self,
        traveller: Traveller,
        link: &Link,
        (distance, tail): (f64, Option<DVec2>),
        berth: Berth,
    ) -> Option<Leg> {
        if let Kind::Stairs { flight, end } = link.kind {
            let flight = &traveller.plan.flights[flight];
            let mouth = &flight.mouths[end];
            if traveller.floor == flight.floor {
                return Some(leg_off_stairs(traveller, &flight.mouths[1 - end]));
            }
            if mouth.is_on_threshold(traveller.position) {
                return Some(Leg { aim: traveller.position + mouth.inward, is_last: false, slack: 0.0 });
            }
            let leg = self.next_leg(traveller, Goal::Place(link.entry), berth)?;
            return Some(Leg { is_last: false, ..leg });
        }
        let tail = tail.filter(|tail| distance < tail.distance(link.from.position) + LINE_IN_VIEW);
        let to_tail =
            |tail| self.next_leg(traveller, Goal::Point(Location::new(link.from.floor, tail)), berth);
        let leg =
            tail.and_then(to_tail).or_else(|| self.next_leg(traveller, Goal::Place(link.entry), berth))?;
        let left = traveller.position.distance(tail.unwrap_or(link.from.position));
        Some(Leg { slack: leg.slack.min((left * 0.1).clamp(SHORTEST_LEG, LONGEST_LEG)), ..leg })
    }

    /// The way of one whom an object's footprints do not hold. No mesh leaves out just those, so it goes by the
    /// one with none, unless another stands in its way and it is not far to walk round them all.
    pub fn leg_through(
        &mut self,
        traveller: Traveller,
        fence: Fence,
        goal: Goal,
        berth: Berth,
    ) -> Option<Leg> {
        let unhindered = traveller.through_footprints();
        self.forget_path();
        let mut leg = self.next_leg(unhindered, goal, berth)?;
        self.forget_path();
        if fence.bars(Segment::new(traveller.position, leg.aim), traveller.radius / 2.0)
            && let Some(goal) = traveller.goal_round_footprints(goal)
        {
            leg = self.next_leg(traveller, goal, berth).unwrap_or(leg);
            self.forget_path();
        }
        Some(Leg { slack: leg.slack.min(LONGEST_LEG), ..leg })
    }
}

impl Traveller<'_> {
    /// The goal, or the free ground beside it if it lies in a footprint. Nothing, if that is a long way round.
    fn goal_round_footprints(&self, goal: Goal) -> Option<Goal> {
        self.terrain().mesh.locate(self.position)?;
        let beside = || {
            let (spot, _) = Traveller { position: self.centre(goal), ..*self }.way_off_footprint()?;
            Some(Goal::Point(Location::new(self.floor.into(), spot)))
        };
        let outside = if self.can_reach(goal) { goal } else { beside()? };
        let through = self.through_footprints().path_length(goal)?;
        (self.path_length(outside)? <= 1.5 * through + 2.0).then_some(outside)
    }
}

/// Straight on, or to the middle of the mouth if something stands before this side of it.
fn leg_off_stairs(traveller: Traveller, mouth: &Mouth) -> Leg {
    let (local, radius) = (mouth.local(traveller.position), traveller.clearance().radius());
    let spare = (mouth.half_width - traveller.radius - 0.1).max(0.0);
    let aside = local.y.clamp(-spare, spare);
    let ground = Traveller { floor: mouth.floor, ..traveller }.terrain();
    let is_clear = ground.fits(mouth.point(-0.05, aside), radius - 0.02);
    let aim = if is_clear { mouth.point(-1.0, aside) } else { mouth.point(-0.2, 0.0) };
    Leg { aim, is_last: false, slack: (local.x / 2.0).clamp(SHORTEST_LEG, LONGEST_LEG) }
}
