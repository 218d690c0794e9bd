//! Plays and blends a character's clips.

use glam::{Quat, Vec3};

use super::{Clips, Gait};
use crate::animator::{Drive, Playing, SHUFFLING};
use crate::figure::Figure;
use crate::ik::{self, Pole};
use crate::input::Input;
use crate::maths::{fraction, mix, move_toward, scatter, smoothstep};
use crate::pose::Pose;

/// A change of clips takes this many seconds.
const TRANSITION_SECONDS: f32 = 0.35;
/// An action that is shorter than this many plays of its clip stretches the clip to fit.
const STRETCHED: f32 = 1.5;

/// The posture, and the action with how often it has begun again.
type Choice = (Option<usize>, Option<(Playing, u32)>);

#[derive(Clone)]
pub struct Player {
    /// People who stand side by side are this many seconds apart in their clip.
    head_start: f64,
    phase: f32,
    /// How much of its gait shows.
    walking: f32,
    choice: Choice,
    posture_since: f64,
    /// The last pose, before it was fitted to the ground.
    last: Pose,
    /// What the pose differed by when the choice last changed. It fades, as in Bollo's inertialisation (2018).
    jump: Vec<(Quat, Vec3)>,
    since_jump: f32,
}

impl Clips {
    /// The two gaits around a speed, with the share of the second.
    fn gaits_around(&self, speed: f32) -> (&Gait, &Gait, f32) {
        let next = self.gaits.partition_point(|gait| gait.speed < speed);
        let (slower, faster) =
            (&self.gaits[next.saturating_sub(1)], &self.gaits[next.min(self.gaits.len() - 1)]);
        let gap = faster.speed - slower.speed;
        (slower, faster, if gap > 0.0 { (speed - slower.speed) / gap } else { 0.0 })
    }

    /// How much of its gait shows at a speed. The rest is standing.
    fn gait_weight(&self, speed: f32) -> f32 {
        (speed / (0.5 * self.gaits[0].speed)).min(1.0)
    }
}

impl Player {
    pub fn new(manner: u64) -> Player {
        Player {
            head_start: f64::from(scatter(manner, 0)) * 60.0,
            phase: 0.0,
            walking: 0.0,
            choice: (None, None),
            posture_since: 0.0,
            last: Pose::default(),
            jump: Vec::new(),
            since_jump: TRANSITION_SECONDS,
        }
    }

    pub fn pose(&mut self, figure: &Figure, clips: &Clips, drive: &Drive, input: &Input, pose: &mut Pose) {
        let (sliding, speed) = (&figure.sliding[..], drive.velocity.length());
        let cycles = |seconds: f64, length: f32| (seconds / f64::from(length)).fract() as f32;
        clips.standing.blend_into(
            pose,
            sliding,
            cycles(input.time + self.head_start, clips.standing.seconds),
            |_| 1.0,
        );

        let posture = drive.posture.filter(|_| speed < SHUFFLING);
        if posture != self.choice.0 {
            self.posture_since = input.time;
        }
        self.walking =
            move_toward(self.walking, clips.gait_weight(speed), drive.seconds / TRANSITION_SECONDS);
        let walking = self.walking;
        if let Some(index) = posture {
            let (clip, held) = (&clips.actions[index].1, input.time - self.posture_since);
            let share = if clip.is_cycle() {
                cycles(held + self.head_start, clip.seconds)
            } else {
                held as f32 / clip.seconds
            };
            clip.blend_into(pose, sliding, share, |_| 1.0);
        } else if walking > 0.0 {
            self.walk(figure, clips, drive, input, pose);
        }

        let action = drive.action.map(|playing| {
            let clip = &clips.actions[playing.index].1;
            let length = playing.length.filter(|&it| it < STRETCHED * clip.seconds).unwrap_or(clip.seconds);
            let plays = ((input.time - playing.start) / f64::from(length)).max(0.0);
            let round = if Some(length) == playing.length { 0.0 } else { plays.floor() };
            let legs = if posture.is_some() { 0.0 } else { 1.0 - walking };
            clip.blend_into(pose, sliding, (plays - round) as f32, |joint| {
                if clips.is_upper[joint] { 1.0 } else { legs }
            });
            (playing, if clip.is_cycle() { 0 } else { round as u32 })
        });
        self.smooth((posture, action), drive.seconds, pose);
        if drive.slope.abs() > 1e-3 {
            fit_to_slope(figure, drive, pose);
        }
    }

    fn walk(&mut self, figure: &Figure, clips: &Clips, drive: &Drive, input: &Input, pose: &mut Pose) {
        let speed = drive.velocity.length();
        let (slower, faster, share) = clips.gaits_around(speed);
        let weight = self.walking;
        let stride = weight * mix(slower.stride(), faster.stride(), share);
        let forward = (pose.placement.rotation * Vec3::Z).dot(drive.velocity);
        let metres = if forward < -0.3 * speed { -speed } else { speed } * drive.seconds;
        self.phase =
            if drive.seconds.is_finite() { fraction(self.phase + metres / stride) } else { input.phase };
        let second = weight * share;
        let first = if second < 1.0 { (weight - second) / (1.0 - second) } else { 0.0 };
        for (gait, weight) in [(slower, first), (faster, second)].into_iter().filter(|it| it.1 > 0.0) {
            gait.clip.blend_into(pose, &figure.sliding, fraction(self.phase + gait.strike), |_| weight);
        }
    }

    fn smooth(&mut self, choice: Choice, seconds: f32, pose: &mut Pose) {
        self.since_jump += seconds;
        if std::mem::replace(&mut self.choice, choice) != choice && seconds.is_finite() {
            let turns =
                self.last.rotations.iter().zip(&pose.rotations).map(|(last, new)| *last * new.conjugate());
            let moves = self.last.offsets.iter().zip(&pose.offsets).map(|(last, new)| *last - *new);
            self.jump = turns.zip(moves).collect();
            self.since_jump = seconds;
        }
        let left = 1.0 - smoothstep(0.0, TRANSITION_SECONDS, self.since_jump);
        for (joint, &(turn, shift)) in self.jump.iter().enumerate().filter(|_| left > 0.0) {
            pose.rotations[joint] = (Quat::IDENTITY.lerp(turn, left) * pose.rotations[joint]).normalize();
            pose.offsets[joint] += shift * left;
        }
        self.last.rotations.clone_from(&pose.rotations);
        self.last.offsets.clone_from(&pose.offsets);
    }
}

/// Puts each foot as far above the slope as the clip has it above the level. The body sinks to the lower one.
fn fit_to_slope(figure: &Figure, drive: &Drive, pose: &mut Pose) {
    let (joints, [Some(left), Some(right)]) = (&figure.joints[..], figure.rig.legs) else { return };
    let gradient = pose.placement.rotation.conjugate() * drive.velocity.normalize_or_zero() * drive.slope;
    let feet = [left, right].map(|leg| pose.joint(joints, leg.end));
    // Short legs cannot follow a steep slope all the way.
    let most = 0.2 * (joints[left.lower].offset.length() + joints[left.end].offset.length());
    let rises = feet
        .map(|foot| gradient.dot(foot.translation))
        .map(|it| it * most / libm::hypotf(it, most).max(1e-6));
    for &root in figure.sliding.iter().filter(|&&joint| joints[joint].parent.is_none()) {
        pose.offsets[root].y += rises[0].min(rises[1]);
    }
    for ((leg, foot), rise) in [left, right].into_iter().zip(feet).zip(rises) {
        let pole = Pole { limb: Vec3::NEG_Y, direction: Vec3::Z, weight: (4.0 * drive.slope.abs()).min(1.0) };
        ik::solve(pose, joints, leg, Vec3::ZERO, foot.translation + Vec3::Y * rise, pole);
        pose.rotations[leg.end] = pose.parent_rotation(joints, leg.end).conjugate() * foot.rotation;
    }
}
