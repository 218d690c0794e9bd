//! Turns the head toward a point, as far as a neck allows.

use crowdc_models::Joint;
use glam::{Quat, Vec2, Vec3, Vec4};

use crate::maths::{easing, euler, move_toward, smoothstep, yaw_of};
use crate::pose::Pose;
use crate::rig::Head;

/// How far the head turns aside, up and down, and how far from the chest in all, in radians.
const ASIDE: f32 = 1.25;
const UP: f32 = 0.7;
const DOWN: f32 = 0.9;
const FURTHEST: f32 = 1.35;
/// The head gives up on a point that is further round than this.
const BEHIND: f32 = 2.2;
/// The eyes do the rest of the turning.
const HEADS_SHARE: f32 = 0.85;
/// In radians a second.
const FASTEST: f32 = 4.5;
const LAG: f32 = 0.1;
const FADE_SECONDS: f32 = 0.4;

#[derive(Clone, Default)]
pub struct Looking {
    /// The pitch and the yaw, in the figure's own space.
    angles: Vec2,
    weight: f32,
}

impl Looking {
    /// `seconds` have passed since the last call, or infinity before the first.
    pub fn turn_head(
        &mut self,
        pose: &mut Pose,
        joints: &[Joint],
        head: Head,
        gaze: Option<Vec3>,
        seconds: f32,
    ) {
        let wanted = gaze.and_then(|point| {
            let direction = pose.to_own(point) - pose.joint(joints, head.joint).apply(head.eyes);
            // The eyes swing round with the head, so a near point would be chased from there.
            let yaw = yaw_of(pose.to_own(point));
            let pitch = libm::atan2f(-direction.y, direction.with_y(0.0).length());
            let angles = HEADS_SHARE * Vec2::new(pitch, yaw);
            (yaw.abs() < BEHIND).then(|| angles.clamp(Vec2::new(-UP, -ASIDE), Vec2::new(DOWN, ASIDE)))
        });
        match wanted {
            Some(wanted) if self.weight == 0.0 => self.angles = wanted,
            Some(wanted) => {
                self.angles +=
                    ((wanted - self.angles) * easing(seconds, LAG)).clamp_length_max(FASTEST * seconds)
            }
            None if self.weight == 0.0 => return,
            None => {}
        }
        self.weight = move_toward(self.weight, f32::from(wanted.is_some()), seconds / FADE_SECONDS);

        let chest = pose.parent_rotation(joints, head.neck.unwrap_or(head.joint));
        let turn = chest.conjugate() * euler(Vec4::new(self.angles.x, self.angles.y, 0.0, 0.0));
        let angle = 2.0 * libm::acosf(turn.w.abs().min(1.0));
        let share = (FURTHEST / angle).min(1.0) / if head.neck.is_some() { 2.0 } else { 1.0 };
        for joint in head.neck.into_iter().chain([head.joint]) {
            let weight = smoothstep(0.0, 1.0, self.weight);
            pose.rotations[joint] = pose.rotations[joint].lerp(Quat::IDENTITY.lerp(turn, share), weight);
        }
    }
}
