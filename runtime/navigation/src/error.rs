//! Why a layout is refused.

use std::fmt;

use crowdc_geometry::WORLD_LIMIT;
use glam::DVec2;

/// A part of a layout, by its index there.
#[derive(Copy, Clone, Debug, PartialEq, Eq)]
pub enum Subject {
    Floor(u32),
    Stairs(u32),
    Footprint(u32),
    Passage(u32),
    /// Of buses or trams.
    Line(u32),
}

#[derive(Clone, Debug, PartialEq)]
pub struct PlanError {
    message: String,
    pub point: Option<DVec2>,
    pub subject: Option<Subject>,
}

impl PlanError {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), point: None, subject: None }
    }

    pub fn at(point: DVec2, cause: &str) -> Self {
        Self { message: format!("{cause} at ({} {})", point.x, point.y), point: Some(point), subject: None }
    }

    pub fn about(self, subject: Subject) -> Self {
        Self { subject: Some(subject), ..self }
    }
}

impl fmt::Display for PlanError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for PlanError {}

pub(crate) fn check_points<'a>(points: impl IntoIterator<Item = &'a DVec2>) -> Result<(), PlanError> {
    match points.into_iter().find(|point| !point.is_finite() || point.abs().max_element() > WORLD_LIMIT) {
        Some(&point) => Err(PlanError {
            message: format!(
                "the point ({:e} {:e}) is beyond the limit of {WORLD_LIMIT:e} m from the origin",
                point.x, point.y
            ),
            point: Some(point),
            subject: None,
        }),
        None => Ok(()),
    }
}

/// `what` begins the message, as in "a place lies".
pub(crate) fn check_floor(what: &str, floor: u32, floors: usize) -> Result<(), PlanError> {
    if floor as usize >= floors {
        return Err(PlanError::new(format!("{what} on floor {floor}, and there are {floors}")));
    }
    Ok(())
}
