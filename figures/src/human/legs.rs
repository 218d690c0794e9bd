//! Bends the legs so that the feet are where their steps have put them. The hips sink if a leg would be too short.

use crowdc_models::Side;
use glam::{Quat, Vec3, Vec4};

use super::footsteps::FootPose;
use super::skeleton::*;
use crate::animator::Drive;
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

/// A knee bends as its heel rises, by this share of the leg for each radian.
const PUSHING_OFF: f32 = 0.035;
/// The hips come back up with at most this acceleration in m/s², and with this lag in seconds.
const RISING: f32 = 9.0;
const RISING_LAG: f32 = 0.09;

/// How far the hips have sunk. They sink as soon as a leg needs that, and rise smoothly once its foot has lifted.
#[derive(Copy, Clone, Default)]
pub struct Sag {
    height: f32,
    speed: f32,
}

impl Sag {
    #[inline]
    fn follow(&mut self, highest: f32, seconds: f32) -> f32 {
        if seconds.is_infinite() {
            *self = Sag { height: highest, speed: 0.0 };
        } else if seconds > 0.0 {
            let speed = (self.speed + RISING * seconds).min((highest - self.height) / (RISING_LAG + seconds));
            let height = (self.height + speed.max(0.0) * seconds).min(highest);
            *self = Sag { height: if height < -1e-6 { height } else { 0.0 }, speed: speed.max(0.0) };
        }
        self.height
    }
}

/// In the figure's own space.
struct Target {
    ankle: Vec3,
    rotation: Quat,
    toes: Quat,
    /// The way that the knee points.
    knee: Quat,
    /// The share of its length to which the leg may straighten.
    straightest: f32,
    freedom: f32,
    slack: f32,
}

#[inline]
fn target_of(foot: FootPose, pose: &Pose, yaw: f32) -> Target {
    let turn = wrapped(foot.print.yaw - yaw);
    let (sine, cosine) =
        halves(Vec4::new(turn, foot.print.tilt, foot.pitch, foot.pitch.max(0.0) * foot.toes));
    let flat = Quat::from_xyzw(cosine.x * sine.y, sine.x * cosine.y, -sine.x * sine.y, cosine.x * cosine.y);
    let rotation = flat * Quat::from_xyzw(sine.z, 0.0, 0.0, cosine.z);
    let pivot = if foot.pitch > 0.0 { BALL } else { HEEL };
    // Two thirds of the foot's turn, and less again for a foot that points backward.
    let knee = 0.67 * sine.x * cosine.x;
    Target {
        ankle: pose.to_own(foot.print.point)
            + flat * pivot
            + rotation * (ANKLE - pivot)
            + Vec3::Y * foot.lift,
        rotation,
        toes: Quat::from_xyzw(-sine.w, 0.0, 0.0, cosine.w),
        knee: Quat::from_xyzw(0.0, knee, 0.0, (1.0 - knee * knee).sqrt()),
        straightest: STRAIGHTEST - PUSHING_OFF * foot.pitch.clamp(0.0, 1.0),
        freedom: foot.freedom,
        slack: foot.slack,
    }
}

/// The pose must have the hips' rotation. `shift` is where the hips would be, from where they are at rest.
#[inline]
pub fn place(pose: &mut Pose, [left, right]: [FootPose; 2], drive: &Drive, shift: Vec3, sag: &mut Sag) {
    let dip = left.dip.min(right.dip);
    let targets = [target_of(left, pose, drive.yaw), target_of(right, pose, drive.yaw)];
    let hips = pose.rotations[HIPS];
    let sockets = Side::BOTH.map(|side| position(HIPS) + shift + hips * pose.offsets[on(side, THIGH)]);
    let mut sink = dip;
    for (socket, target) in sockets.iter().zip(&targets) {
        let (leg, longest) = (*socket - target.ankle, target.straightest * LEG);
        let highest = (longest * longest - leg.x * leg.x - leg.z * leg.z).max(0.0).sqrt();
        sink = smooth_min(sink, (highest - leg.y).max(-DEEPEST) + target.slack, SOFTNESS);
    }
    let sink = sag.follow(sink, drive.seconds);
    pose.offsets[HIPS] = position(HIPS) + shift + Vec3::Y * sink;

    for ((side, socket), target) in Side::BOTH.into_iter().zip(sockets).zip(targets) {
        let leg = socket + Vec3::Y * sink - target.ankle;
        let length = leg.length().max(1e-3);
        let upright =
            Quat::from_xyzw(leg.z, 0.0, -leg.x, (length + leg.y).max(1e-3)).normalize() * target.knee;
        // The cosine and the sine of the angle between the thigh and the whole leg, and those of its half.
        let cosine = smooth_min(length / LEG, target.straightest, 0.002 + 0.03 * target.freedom).max(0.2);
        let sine = (1.0 - cosine * cosine).sqrt();
        let half_cosine = (0.5 + 0.5 * cosine).sqrt();
        let half = Quat::from_xyzw(sine / (2.0 * half_cosine), 0.0, 0.0, half_cosine);
        pose.rotations[on(side, THIGH)] = hips.conjugate() * upright * half.conjugate();
        pose.rotations[on(side, SHIN)] = Quat::from_xyzw(sine, 0.0, 0.0, cosine);
        pose.rotations[on(side, FOOT)] = (upright * half).conjugate() * target.rotation;
        pose.rotations[on(side, TOES)] = target.toes;
    }
}
