//! Bodies, what they can be told to do, and how that ends.

use glam::{DVec2, Vec2};
use serde::{Deserialize, Serialize};

use crate::{Location, PlaceId};

/// A body's handle: stable while it lives, dense, and reused afterwards.
#[derive(Copy, Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Slot(pub u32);

#[derive(Copy, Clone, Debug, PartialEq)]
pub struct Body {
    /// Unique and never reused. It breaks every tie.
    pub id: u64,
    pub position: DVec2,
    /// From 0.05 to 2 m.
    pub radius: f64,
    pub speed: f64,
}

/// The figures of the walking model that may differ from body to body, besides speed and radius.
#[derive(Copy, Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Style {
    /// The seconds that it keeps to the one ahead. It must be more than 0.
    pub headway: f32,
    /// How strongly it turns away from those near it, where 1 is usual.
    pub spacing: f32,
}

impl Style {
    pub const USUAL: Style = Style { headway: crate::crowd::model::HEADWAY, spacing: 1.0 };
}

/// What can be seen of a body.
#[derive(Copy, Clone, Debug, PartialEq)]
pub struct Pose {
    pub id: u64,
    pub slot: Slot,
    pub position: DVec2,
    pub height: f64,
    pub heading: Vec2,
    pub velocity: Vec2,
    /// The velocity that it would have taken, had it not been held.
    pub wish: Vec2,
    pub radius: f32,
}

#[derive(Copy, Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Target {
    Place(PlaceId),
    Point(Location),
    /// A point that the body comes to within 0.1 m, if it can.
    Spot(Location),
    Body(Slot),
}

impl Target {
    /// As state. A body goes by its id, which is `leader`, and not by its slot.
    pub(crate) fn words(self, leader: u64) -> [u64; 3] {
        let located = |kind: u64, Location { floor, position }| {
            [kind | u64::from(floor) << 32, position.x.to_bits(), position.y.to_bits()]
        };
        match self {
            Target::Place(place) => [2, place.0.into(), 0],
            Target::Point(point) => located(3, point),
            Target::Body(_) => [4, leader, 0],
            Target::Spot(spot) => located(5, spot),
        }
    }
}

#[derive(Copy, Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Order {
    Stand,
    /// A wished velocity, which neighbours and walls still bend.
    Steer(DVec2),
    GoTo(Target),
}

#[derive(Copy, Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    Arrived,
    Unreachable,
    /// Its way leads through this passage, and it has come up to it or to the line before it.
    AtPassage(u32),
}
