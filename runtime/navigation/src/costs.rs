//! The fixed costs of a route. The unit is *effort*: the metres of level walking that take as long.
//!
//! Queues are not counted here, because these costs are cached until the walls change. Whoever chooses between
//! route options adds the queues.

use crowdc_geometry::Clearance;

/// A gap that is this much wider than a traveller has no penalty, in metres.
const EASY_GAP: f32 = 0.25;
const PENALTY_PER_METRE: f32 = 10.0;
/// Every link costs this much extra, so that plain walking wins a tie.
const LINK_PENALTY: f64 = 0.01;
/// A belt is compared with walking at this speed, so that travellers of all speeds can share their routes.
const USUAL_SPEED: f64 = 1.34;
/// The people who pass each metre of a level passage in a second, when there is a queue.
const LEVEL_FLOW: f64 = 1.9;
/// Riders stand so close that a belt of this speed passes as many.
const FULL_BELT: f64 = 0.58;

/// The extra cost of passing a gap of this width. People walk a little further rather than squeeze through.
#[inline]
pub fn squeeze_penalty(clearance: Clearance, width: f32) -> f32 {
    ((2.0 * clearance.radius() as f32 + EASY_GAP - width) * PENALTY_PER_METRE).max(0.0)
}

/// The effort of one metre of stairs, measured on the plan.
#[inline]
pub fn stairs_slowness(speed_factor: f64, belt: Option<f64>) -> f64 {
    (1.0 / (speed_factor + belt.unwrap_or(0.0) / USUAL_SPEED)).min(1e9)
}

/// About how many people a second the walking model lets through a gap.
pub fn level_capacity(width: f64) -> f64 {
    LEVEL_FLOW * width
}

/// The same for stairs.
pub fn stairs_capacity(width: f64, speed_factor: f64, belt: Option<f64>) -> f64 {
    let speed_factor = speed_factor + belt.unwrap_or(0.0) / FULL_BELT;
    (level_capacity(width) * speed_factor.min(1.0)).max(1e-9)
}

pub fn stairs_effort(length: f64, slowness: f64) -> f64 {
    length * slowness + LINK_PENALTY
}

pub fn ride_effort(seconds: f64) -> f64 {
    (seconds * USUAL_SPEED).min(1e9) + LINK_PENALTY
}

/// A passage counts as a walk from end to end, or as its rise if that is more.
pub fn passage_effort(length: f64, rise: f64) -> f64 {
    length.max(rise.min(1e9)) + LINK_PENALTY
}

/// The share of its speed at which a person walks, measured on the plan, where the ground rises by that much for each
/// metre. At 30° it is as on stairs, and a gentle descent slows nobody.
#[inline]
pub fn slope_factor(rise: f32) -> f32 {
    1.0 / (1.0 + (1.73 * rise).max(1.4 * (-rise - 0.1)).max(0.0))
}
