//! What a body can be told to do, and how that ends.

use crowdc_geometry::Location;
use crowdc_locomotion::{Crowd, Slot};
use crowdc_navigation::plan::Plan;
use crowdc_navigation::{Goal, PlaceId, PlaceSetId};
use glam::DVec2;
use serde::{Deserialize, Serialize};

#[derive(Copy, Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Target {
    Place(PlaceId),
    Point(Location),
    /// A point that the body comes to within 0.1 m, if it can.
    Spot(Location),
    Body(Slot),
    /// The quickest of some places, which is chosen again on the way.
    AnyOf(PlaceSetId),
}

impl Target {
    /// See [`Plan::resolve`].
    #[inline]
    pub(crate) fn resolved(self, plan: &Plan) -> Target {
        match self {
            Target::Point(point) => Target::Point(plan.resolve(point)),
            Target::Spot(spot) => Target::Spot(plan.resolve(spot)),
            Target::Place(_) | Target::Body(_) | Target::AnyOf(_) => self,
        }
    }

    /// The places, or the parts of one, of which any will do.
    #[inline]
    pub(crate) fn choices(self, plan: &Plan) -> Option<PlaceSetId> {
        match self {
            Target::AnyOf(set) => Some(set),
            Target::Place(place) => plan.site(place).parts,
            _ => None,
        }
    }

    /// Where the target is now. Returns `None` if it is a body that has gone, or a set of places.
    #[inline]
    pub(crate) fn goal(self, crowd: &Crowd) -> Option<Goal> {
        Some(match self {
            Target::Place(place) => Goal::Place(place),
            Target::Point(point) => Goal::Point(point),
            Target::Spot(spot) => Goal::Spot(spot),
            Target::AnyOf(_) => return None,
            Target::Body(slot) => {
                let walker = crowd.living(slot)?;
                Goal::Disc { floor: walker.floor, position: walker.position, radius: walker.radius() }
            }
        })
    }

    /// A hash by which bodies tell that they head for the same target. `leader` is the id of a target body.
    pub(crate) fn digest(self, leader: u64) -> u32 {
        let bits = match self {
            Target::Place(place) => place.0.into(),
            Target::Point(Location { floor, position }) | Target::Spot(Location { floor, position }) => {
                position.x.to_bits() ^ position.y.to_bits().rotate_left(29) ^ u64::from(floor)
            }
            Target::Body(_) => !leader,
            Target::AnyOf(set) => 1 << 31 | u64::from(set.0),
        };
        ((bits ^ bits >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as u32
    }
}

#[derive(Copy, Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Order {
    Stand,
    /// A wished velocity, which neighbours and walls still bend.
    Steer(DVec2),
    GoTo(Target),
}

impl Order {
    /// See [`Target::choices`].
    #[inline]
    pub(crate) fn choices(self, plan: &Plan) -> Option<PlaceSetId> {
        if let Order::GoTo(target) = self { target.choices(plan) } else { None }
    }
}

#[derive(Copy, Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    Arrived,
    Unreachable,
    /// The body's route leads through this passage, and it has come up to the passage or to the line before it.
    AtPassage(u32),
    /// A vehicle has driven off the map. It says so in each step until it is removed.
    LeftTheMap,
}
