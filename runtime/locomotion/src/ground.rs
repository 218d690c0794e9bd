//! All that locomotion needs to know about the plan.

use glam::Vec2;

use crate::contacts::Contacts;
use crate::walker::Walker;

/// Asks for the walls that hold a walker, within `range` metres of its centre.
#[derive(Copy, Clone)]
pub struct WallQuery<'a> {
    pub walker: &'a Walker,
    pub range: f64,
}

/// How a flight of stairs changes the speed of the bodies on it.
#[derive(Copy, Clone)]
pub struct Stairway {
    /// Along the stairs, and of unit length.
    pub direction: Vec2,
    /// For those who walk in that direction, and for those who walk against it.
    pub speed_factors: [f64; 2],
    /// The speed of a belt that runs in that direction.
    pub belt: Option<f64>,
}

pub trait Ground: Sync {
    /// If this is false, nothing more is asked about walls.
    fn has_walls(&self) -> bool;

    /// A quick test of up to 32 walkers. It sets the bit of each that may have a wall within its range, in metres.
    fn may_be_near_walls(&self, walkers: &[&Walker], ranges: &[f32]) -> u32;

    /// Adds the walls to the contacts.
    fn find_walls(&self, query: WallQuery, contacts: &mut Contacts);

    /// If this is false, `speed_factor` is not called.
    fn has_slow_ground(&self) -> bool;

    /// The share of its speed at which a walker can go that way from where it is.
    fn speed_factor(&self, walker: &Walker, direction: Vec2) -> f64;

    /// The stairs that have this floor number. Stairs must be numbered after all the real floors.
    fn stairway(&self, floor: u16) -> Option<Stairway>;
}
