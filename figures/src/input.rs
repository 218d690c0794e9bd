//! What an animator is told of a body at each frame.

use glam::Vec3;

use crate::rig::Grip;

#[derive(Copy, Clone, Default)]
pub struct Input<'a> {
    /// In seconds. It must not go back.
    pub time: f64,
    /// On the ground, under the body.
    pub position: Vec3,
    pub yaw: f32,
    /// What the body's own legs make, along the level.
    pub velocity: Vec3,
    /// How far the body has been carried since any one time, by lifts and escalators. A jump counts too.
    pub carried: Vec3,
    /// The phase of the gait, from which a new animator starts.
    pub phase: f32,
    /// From −1 for the saddest to 1 for the gladdest.
    pub mood: f32,
    pub action: Option<Action<'a>>,
    pub posture: Option<&'a str>,
    pub gaze: Option<Vec3>,
    pub hands: [HandInput; 2],
    /// With none, the ground is level at the body's position.
    pub ground: Option<&'a dyn Ground>,
}

#[derive(Copy, Clone)]
pub struct Action<'a> {
    pub name: &'a str,
    pub start: f64,
    pub length: Option<f32>,
}

#[derive(Copy, Clone, Default)]
pub struct HandInput {
    pub reach: Option<Reach>,
    pub is_holding: bool,
}

#[derive(Copy, Clone)]
pub struct Reach {
    pub target: Target,
    pub grip: Grip,
    pub start: f64,
    pub length: f32,
}

#[derive(Copy, Clone, PartialEq)]
pub enum Target {
    Point(Vec3),
    Mouth,
    Ahead,
}

pub trait Ground {
    /// Where a foot comes down that aims at a point near the ground. On stairs, that is the middle of a tread.
    fn foothold(&self, point: Vec3) -> Foothold;
}

#[derive(Copy, Clone)]
pub struct Foothold {
    pub point: Vec3,
    /// The rise for each metre along x and along z. Its y is 0.
    pub gradient: Vec3,
    /// The depth of a tread, on stairs.
    pub tread: Option<f32>,
}
