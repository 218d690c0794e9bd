//! What a scene says about its ground: floors, places, stairs, footprints and passages.

use std::sync::Arc;

use crowdc_geometry::{Area, Location, Relief, Seam, Solids};
use glam::DVec2;
use serde::{Deserialize, Serialize};

/// The longest side of a floor's plan, in metres. Beyond it, walls would be rounded by millimetres.
pub const PLAN_LIMIT: f64 = 2e6;

/// Rings are open, wind either way, and may repeat points.
#[derive(Clone, Debug, Default)]
pub struct Polygon {
    pub outline: Vec<DVec2>,
    pub holes: Vec<Vec<DVec2>>,
}

/// The union of `walkable`, less `obstacles`. A floor with no `walkable` is an open plane.
#[derive(Clone, Debug, Default)]
pub struct Floor {
    pub height: f64,
    pub walkable: Vec<Polygon>,
    pub obstacles: Vec<Polygon>,
    /// Its heights, where they are not `height`.
    pub relief: Option<Arc<Relief>>,
}

/// A place has a position, a region, or both.
#[derive(Clone, Debug, Default)]
pub struct Place {
    pub floor: u32,
    pub position: Option<DVec2>,
    pub region: Option<Vec<DVec2>>,
    pub orientation: Option<DVec2>,
}

/// Some of a region, on one floor. The first part of a place takes the stead of its own `region`.
#[derive(Clone, Debug)]
pub struct Part {
    pub area: Area,
    /// The share of its ground that no other part has.
    pub own_share: f64,
}

/// A straight strip between side walls. Its ends are the middles of its two mouths.
#[derive(Clone, Debug)]
pub struct Stairs {
    pub from: Location,
    pub to: Location,
    pub width: f64,
    /// The share of its own speed at which a person walks here, measured on the plan: toward `to`, and toward `from`.
    pub speed_factors: [f64; 2],
    /// Makes the stairs an escalator from `from` to `to`, which moves at this speed.
    pub belt: Option<f64>,
}

/// The ground that an object takes up.
#[derive(Clone, Debug)]
pub struct Footprint {
    pub area: Area,
    pub owner: u32,
    /// Whether it is solid at the start.
    pub is_solid: bool,
    pub may_change: bool,
}

/// A one-way link that routes may take, such as a door or a lift. The caller brings each traveller through it.
#[derive(Clone, Debug)]
pub struct Passage {
    pub from: Location,
    pub to: Location,
    pub owner: u32,
    /// The wait for each traveller that is ahead in the queue, in seconds.
    pub cost: f64,
    /// Whether travellers walk over the ground between its ends, rather than ride.
    pub is_walked: bool,
}

/// A one-way link by bus or tram.
#[derive(Clone, Debug)]
pub struct Ride {
    pub from: Location,
    pub to: Location,
    /// With the wait.
    pub seconds: f64,
}

/// A layout with no floors has one open plane.
#[derive(Clone, Debug, Default)]
pub struct Layout {
    pub floors: Vec<Floor>,
    pub places: Vec<Place>,
    /// The regions that are not simply what one floor has within their outlines, in the order of their places.
    pub parts: Vec<(PlaceId, Vec<Part>)>,
    /// The sets of places of which a traveller may be sent to any.
    pub place_sets: Vec<Vec<PlaceId>>,
    pub stairs: Vec<Stairs>,
    pub footprints: Vec<Footprint>,
    pub passages: Vec<Passage>,
    /// They count as passages, after those.
    pub rides: Vec<Ride>,
    /// The areas in which travellers are counted.
    pub zones: Vec<Area>,
    pub seams: Vec<Seam>,
    /// The outlines of the obstacles that may cover the end of a passage or of stairs, and so close that way.
    pub host_obstacles: Vec<Vec<DVec2>>,
    /// The mesh that the floors were found in. It hides things in place of their outlines.
    pub solids: Option<Arc<Solids>>,
}

/// An index in [`Layout::places`].
#[derive(Copy, Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PlaceId(pub u32);

/// An index in [`Layout::place_sets`].
#[derive(Copy, Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PlaceSetId(pub u32);

impl Floor {
    pub(crate) fn height_at(&self, point: DVec2) -> f64 {
        self.relief.as_ref().and_then(|relief| relief.height(point)).unwrap_or(self.height)
    }
}

impl Polygon {
    pub(crate) fn rings(&self) -> impl Iterator<Item = &Vec<DVec2>> {
        std::iter::once(&self.outline).chain(&self.holes)
    }
}
