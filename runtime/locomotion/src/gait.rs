//! What a body remembers from one substep to the next, so that it has inertia and does not dither.

use glam::Vec2;
use serde::{Deserialize, Serialize};

/// A cycle of two steps covers this many metres at 1 m/s, and grows with the root of the speed.
pub(crate) const STRIDE: f32 = 1.22;
/// The fewest cycles a second, and the speed under which the legs are still.
pub(crate) const LEAST_CADENCE: f32 = 0.7;
pub(crate) const STILL: f32 = 0.05;

/// The cycles a second that legs make at that speed.
pub fn cadence(speed: f32) -> f32 {
    if speed > STILL { (speed.sqrt() / STRIDE).max(LEAST_CADENCE) } else { 0.0 }
}

/// Its first half is what `Model::show` reads. The serialised names are part of the snapshot format.
#[derive(Copy, Clone, Default, Serialize, Deserialize)]
#[repr(C)]
pub struct Gait {
    /// In the last substep.
    pub velocity: Vec2,
    /// How far others have moved a standing body from its spot.
    pub displacement: Vec2,
    /// The speed of its own steps, without what others push it by.
    pub pace: f32,
    /// It grows while somebody blocks the body face to face. Of two who do, the less frustrated gives way.
    pub frustration: f32,
    /// The people per square metre in front of it, at that look.
    pub density: f32,
    /// The seconds until its next look ahead. For a standing body, those until it goes back to its spot.
    pub timer: f32,
    /// The direction that the body is turning to face, or zero.
    pub facing: Vec2,
    /// From 0 to 1: how much it walks beside others. People in company follow more closely.
    pub company: f32,
    /// From −1 to 1: how much its neighbours' headings close in on its own. Rivals for a door pack tighter.
    pub rivalry: f32,
    /// How far it steers to the left for those whom it saw at its last look ahead.
    pub swerve: f32,
    /// Whether anybody was within a metre in the last substep.
    pub is_among_others: bool,
    pub passing: Passing,
}

/// How far a body has got with passing people who cannot make way, such as a row of sitters.
#[derive(Copy, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Passing {
    #[default]
    Nobody,
    OnTheOtherSide,
    /// There is no room on either side, so it brushes past them.
    Edging,
}
