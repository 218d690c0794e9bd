//! How a skeleton stands at one moment.

use std::ops::Mul;

use crowdc_models::Joint;
use glam::{Quat, Vec3};

/// A turn about the origin, and then a move.
#[derive(Copy, Clone, Debug, PartialEq)]
pub struct Transform {
    pub rotation: Quat,
    pub translation: Vec3,
}

impl Transform {
    pub const IDENTITY: Transform = Transform { rotation: Quat::IDENTITY, translation: Vec3::ZERO };

    #[inline]
    pub fn apply(self, point: Vec3) -> Vec3 {
        self.rotation * point + self.translation
    }
}

impl Mul for Transform {
    type Output = Transform;

    #[inline]
    fn mul(self, inner: Transform) -> Transform {
        Transform { rotation: self.rotation * inner.rotation, translation: self.apply(inner.translation) }
    }
}

#[derive(Clone, Debug)]
pub struct Pose {
    /// Where the figure's own space lies, once it has been scaled.
    pub placement: Transform,
    pub scale: f32,
    /// By joint, each in its parent's space.
    pub rotations: Vec<Quat>,
    pub offsets: Vec<Vec3>,
}

impl Default for Pose {
    fn default() -> Pose {
        Pose { placement: Transform::IDENTITY, scale: 1.0, rotations: Vec::new(), offsets: Vec::new() }
    }
}

impl Pose {
    pub fn at_rest(joints: &[Joint]) -> Pose {
        let mut pose = Pose::default();
        pose.rest(joints);
        pose
    }

    #[inline]
    pub(crate) fn rest(&mut self, joints: &[Joint]) {
        self.rotations.clear();
        self.rotations.resize(joints.len(), Quat::IDENTITY);
        self.offsets.clear();
        self.offsets.extend(joints.iter().map(|joint| joint.offset));
    }

    /// A joint's transform in the figure's own space.
    pub fn joint(&self, joints: &[Joint], joint: usize) -> Transform {
        let own = Transform { rotation: self.rotations[joint], translation: self.offsets[joint] };
        joints[joint].parent.map_or(own, |parent| self.joint(joints, parent) * own)
    }

    pub(crate) fn parent_rotation(&self, joints: &[Joint], joint: usize) -> Quat {
        joints[joint].parent.map_or(Quat::IDENTITY, |parent| self.joint(joints, parent).rotation)
    }

    /// Turns a joint by a turn that is given in the figure's own space.
    pub(crate) fn turn(&mut self, joints: &[Joint], joint: usize, turn: Quat) {
        let above = self.parent_rotation(joints, joint);
        self.rotations[joint] = (above.conjugate() * turn * above * self.rotations[joint]).normalize();
    }

    #[inline]
    pub fn to_world(&self, own: Vec3) -> Vec3 {
        self.placement.apply(own * self.scale)
    }

    #[inline]
    pub fn to_own(&self, world: Vec3) -> Vec3 {
        self.placement.rotation.conjugate() * (world - self.placement.translation) / self.scale
    }
}
