//! Inverse kinematics for a limb of two bones, by the law of cosines.

use crowdc_models::Joint;
use glam::Vec3;

use crate::maths::{arc, turned};
use crate::pose::Pose;
use crate::rig::Limb;

/// A limb never straightens further than this share of its length.
pub const STRAIGHTEST: f32 = 0.998;

/// Where the elbow or the knee should point.
pub struct Pole {
    pub direction: Vec3,
    /// At 0 the limb keeps the bend that it has.
    pub weight: f32,
}

/// Brings `contact`, a point of the limb's end, as near to `target` as it can come. The end turns with the lower bone.
pub fn solve(pose: &mut Pose, joints: &[Joint], limb: Limb, contact: Vec3, target: Vec3, pole: Pole) {
    let root = pose.joint(joints, limb.upper).translation;
    let middle = pose.joint(joints, limb.lower).translation - root;
    let tip = pose.joint(joints, limb.end).apply(contact) - root;
    let (upper, lower) = (middle.length(), tip.distance(middle));
    let (Some(along), Some(was_along)) = ((target - root).try_normalize(), tip.try_normalize()) else {
        return;
    };
    let longest = (STRAIGHTEST * (upper + lower)).max(tip.length());
    let distance = target.distance(root).max(1.01 * (upper - lower).abs()).min(longest);

    let bend = (middle + pole.direction * 1e-4).reject_from_normalized(was_along).normalize_or_zero();
    let bend = arc(was_along, along) * bend;
    let to_pole = libm::atan2f(along.dot(bend.cross(pole.direction)), bend.dot(pole.direction));
    let outward = turned(along, to_pole * pole.weight) * bend;
    let depth = (upper * upper - lower * lower + distance * distance) / (2.0 * distance);
    let new_middle = along * depth + outward * (upper * upper - depth * depth).max(0.0).sqrt();

    let turn = arc(middle, new_middle);
    pose.turn(joints, limb.upper, turn);
    pose.turn(joints, limb.lower, arc(turn * (tip - middle), along * distance - new_middle));
}
