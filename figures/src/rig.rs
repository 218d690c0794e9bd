//! The parts of a skeleton that inverse kinematics moves. A skeleton may lack any of them.

use glam::{Quat, Vec3};

#[derive(Clone, Debug, Default)]
pub struct Rig {
    pub spine: Option<usize>,
    pub head: Option<Head>,
    /// The left, and then the right.
    pub arms: [Option<Arm>; 2],
    pub legs: [Option<Limb>; 2],
}

#[derive(Copy, Clone, Debug)]
pub struct Limb {
    pub upper: usize,
    pub lower: usize,
    pub end: usize,
}

#[derive(Copy, Clone, Debug)]
pub struct Head {
    pub joint: usize,
    /// The head's parent, if that takes half of each turn.
    pub neck: Option<usize>,
    /// In the head's space.
    pub eyes: Vec3,
    pub mouth: Vec3,
}

#[derive(Clone, Debug)]
pub struct Arm {
    pub limb: Limb,
    /// Where the hand carries things: from the shoulder, in the space of the arm's parent.
    pub ahead: Vec3,
    /// By [`Grip`].
    pub grips: [GripPose; Grip::COUNT],
}

#[derive(Copy, Clone, Debug, PartialEq, Eq)]
pub enum Grip {
    Grasp,
    Point,
    Pinch,
    Flat,
    Fist,
    /// A grasp that is turned toward the face.
    Eating,
}

impl Grip {
    pub const COUNT: usize = 6;
}

#[derive(Clone, Debug, Default)]
pub struct GripPose {
    /// What touches the target, in the hand's space: a fingertip, or the middle of what is grasped.
    pub contact: Vec3,
    /// The rotations of the wrist and the fingers.
    pub rotations: Vec<(usize, Quat)>,
}
