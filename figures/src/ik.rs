//! Inverse kinematics for a limb of two bones, by the law of cosines.

use crowdc_models::Joint;
use glam::Vec3;

use crate::maths::{arc, turned};
use crate::pose::Pose;
use crate::rig::Limb;

/// A limb never straightens further than this share of its length.
pub const STRAIGHTEST: f32 = 0.998;

/// Where the elbow or the knee should point, while the limb points along `limb`. It swings with the limb from there.
/// The two are at right angles, and of unit length.
pub struct Pole {
    pub limb: Vec3,
    pub direction: Vec3,
    /// At 0 the limb keeps the bend that it has.
    pub weight: f32,
}

/// `from` must be at right angles to the axis.
fn angle_about(axis: Vec3, from: Vec3, to: Vec3) -> f32 {
    libm::atan2f(axis.dot(from.cross(to)), from.dot(to))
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

    let [was_usual, usual] = [was_along, along].map(|it| arc(pole.limb, it) * pole.direction);
    let bend = middle + was_usual * 1e-4;
    let twist = angle_about(was_along, was_usual, bend);
    let outward = turned(along, twist * (1.0 - pole.weight)) * usual;
    let depth = (upper * upper - lower * lower + distance * distance) / (2.0 * distance);
    let new_middle = along * depth + outward * (upper * upper - depth * depth).max(0.0).sqrt();

    // The upper bone rolls, so that the joint bends about its own hinge.
    let swing = arc(middle, new_middle);
    let (axis, hinge, new_hinge) =
        (new_middle / upper.max(1e-6), swing * was_along.cross(bend), along.cross(outward));
    let turn = turned(axis, angle_about(axis, hinge, new_hinge)) * swing;
    pose.turn(joints, limb.upper, turn);
    pose.turn(joints, limb.lower, arc(turn * (tip - middle), along * distance - new_middle));
}
