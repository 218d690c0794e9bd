//! Bends the legs so that the feet are where their steps have put them. The hips sink if a leg would be too short.

use crowdc_models::Side;
use glam::{Quat, Vec3, Vec4};

use super::footsteps::FootPose;
use super::skeleton::*;
use crate::ik::STRAIGHTEST;
use crate::maths::{halves, smooth_min, wrapped};
use crate::pose::Pose;

/// The thigh and the shin are equally long.
const LEG: f32 = position(THIGH).y - position(FOOT).y;
/// What a foot rolls on, and its ankle, from the ground under that ankle.
const HEEL: Vec3 = Vec3::new(0.0, 0.0, -0.055);
const BALL: Vec3 = Vec3::new(0.0, position(TOES).y, position(TOES).z);
const ANKLE: Vec3 = Vec3::new(0.0, position(FOOT).y, 0.0);
/// The hips sink no further than this for a foot's sake, and begin to this much early.
const DEEPEST: f32 = 0.3;
const SOFTNESS: f32 = 0.012;

/// In the figure's own space.
struct Target {
    ankle: Vec3,
    rotation: Quat,
    toes: Quat,
    /// The way that the knee points.
    knee: Quat,
    freedom: f32,
}

#[inline]
fn target_of(foot: FootPose, pose: &Pose, yaw: f32) -> Target {
    let turn = wrapped(foot.print.yaw - yaw);
    let (sine, cosine) =
        halves(Vec4::new(turn, foot.print.tilt, foot.pitch, foot.pitch.max(0.0) * foot.toes));
    let flat = Quat::from_xyzw(cosine.x * sine.y, sine.x * cosine.y, -sine.x * sine.y, cosine.x * cosine.y);
    let rotation = flat * Quat::from_xyzw(sine.z, 0.0, 0.0, cosine.z);
    let pivot = if foot.pitch > 0.0 { BALL } else { HEEL };
    Target {
        ankle: pose.to_own(foot.print.point)
            + flat * pivot
            + rotation * (ANKLE - pivot)
            + Vec3::Y * foot.lift,
        rotation,
        toes: Quat::from_xyzw(-sine.w, 0.0, 0.0, cosine.w),
        // Two thirds of the foot's turn, near enough.
        knee: Quat::from_xyzw(0.0, 0.67 * sine.x, 0.0, (1.0 - 0.4489 * sine.x * sine.x).sqrt()),
        freedom: foot.freedom,
    }
}

/// The pose must have the hips' rotation. `shift` is where the hips would be, from where they are at rest.
#[inline]
pub fn place(pose: &mut Pose, [left, right]: [FootPose; 2], yaw: f32, shift: Vec3) {
    let targets = [target_of(left, pose, yaw), target_of(right, pose, yaw)];
    let hips = pose.rotations[HIPS];
    let sockets = Side::BOTH.map(|side| position(HIPS) + shift + hips * pose.offsets[on(side, THIGH)]);
    let mut sink: f32 = 0.0;
    for (socket, target) in sockets.iter().zip(&targets) {
        let leg = *socket - target.ankle;
        let highest = (STRAIGHTEST * STRAIGHTEST * LEG * LEG - leg.x * leg.x - leg.z * leg.z).max(0.0).sqrt();
        // A foot in the air gives way instead.
        let slack = 0.35 * target.freedom * target.freedom;
        sink = smooth_min(sink, (highest - leg.y).max(-DEEPEST) + slack, SOFTNESS);
    }
    pose.offsets[HIPS] = position(HIPS) + shift + Vec3::Y * sink;

    for ((side, socket), target) in Side::BOTH.into_iter().zip(sockets).zip(targets) {
        let leg = socket + Vec3::Y * sink - target.ankle;
        let length = leg.length().max(1e-3);
        let upright =
            Quat::from_xyzw(leg.z, 0.0, -leg.x, (length + leg.y).max(1e-3)).normalize() * target.knee;
        // The cosine and the sine of the angle between the thigh and the whole leg, and those of its half.
        let cosine = smooth_min(length / LEG, STRAIGHTEST, 0.002 + 0.03 * target.freedom).max(0.2);
        let sine = (1.0 - cosine * cosine).sqrt();
        let half_cosine = (0.5 + 0.5 * cosine).sqrt();
        let half = Quat::from_xyzw(sine / (2.0 * half_cosine), 0.0, 0.0, half_cosine);
        pose.rotations[on(side, THIGH)] = hips.conjugate() * upright * half.conjugate();
        pose.rotations[on(side, SHIN)] = Quat::from_xyzw(sine, 0.0, 0.0, cosine);
        pose.rotations[on(side, FOOT)] = (upright * half).conjugate() * target.rotation;
        pose.rotations[on(side, TOES)] = target.toes;
    }
}
