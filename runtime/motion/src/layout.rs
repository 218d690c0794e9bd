//! What a scene says about its ground: floors and places, and why they may be refused.

use std::fmt;

use glam::DVec2;

/// No coordinate may be larger, in metres. Bodies stop at this edge of the open plane.
pub const WORLD_LIMIT: f64 = 2e9;
/// The longest side of a floor's plan, in metres. Beyond it, walls would be rounded by millimetres.
pub const PLAN_LIMIT: f64 = 2e6;

/// Rings are open, wind either way, and may repeat points.
#[derive(Clone, Debug, Default)]
pub struct Polygon {
    pub outline: Vec<DVec2>,
    pub holes: Vec<Vec<DVec2>>,
}

/// The union of `walkable` less `obstacles`. With no `walkable` it is an open plane.
#[derive(Clone, Debug, Default)]
pub struct Floor {
    pub height: f64,
    pub walkable: Vec<Polygon>,
    pub obstacles: Vec<Polygon>,
}

/// A place has a position, a region, or both.
#[derive(Clone, Debug, Default)]
pub struct Place {
    pub floor: u32,
    pub position: Option<DVec2>,
    pub region: Option<Vec<DVec2>>,
    pub orientation: Option<DVec2>,
}

/// With no floors, there is one open plane.
#[derive(Clone, Debug, Default)]
pub struct Layout {
    pub floors: Vec<Floor>,
    pub places: Vec<Place>,
}

/// An index in [`Layout::places`].
#[derive(Copy, Clone, Debug, PartialEq, Eq)]
pub struct PlaceId(pub u32);

#[derive(Clone, Debug, PartialEq)]
pub struct PlanError {
    message: String,
    pub point: Option<DVec2>,
}

impl PlanError {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), point: None }
    }

    pub(crate) fn at(point: DVec2, cause: &str) -> Self {
        Self { message: format!("{cause} at ({} {})", point.x, point.y), point: Some(point) }
    }
}

impl fmt::Display for PlanError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for PlanError {}

impl Polygon {
    pub(crate) fn rings(&self) -> impl Iterator<Item = &Vec<DVec2>> {
        std::iter::once(&self.outline).chain(&self.holes)
    }
}

pub(crate) fn check_points<'a>(points: impl IntoIterator<Item = &'a DVec2>) -> Result<(), PlanError> {
    match points.into_iter().find(|point| !point.is_finite() || point.abs().max_element() > WORLD_LIMIT) {
        Some(&point) => Err(PlanError {
            message: format!(
                "the point ({:e} {:e}) is beyond the limit of {WORLD_LIMIT:e} m from the origin",
                point.x, point.y
            ),
            point: Some(point),
        }),
        None => Ok(()),
    }
}

/// The nearest point of the world.
pub(crate) fn confine(point: DVec2) -> DVec2 {
    let confine = |v: f64| if v.is_nan() { 0.0 } else { v.clamp(-WORLD_LIMIT, WORLD_LIMIT) };
    DVec2::new(confine(point.x), confine(point.y))
}
