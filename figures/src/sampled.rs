//! A clip as evenly spaced frames, which are quick to blend.

use glam::{Quat, Vec3};

use crate::pose::Pose;

/// There are at least two frames. The first is at its start and the last at its end.
#[derive(Clone, Debug, Default)]
pub struct SampledClip {
    pub seconds: f32,
    pub frames: usize,
    /// Frame by frame: one for each joint, and one for each sliding joint.
    pub rotations: Vec<Quat>,
    pub offsets: Vec<Vec3>,
}

impl SampledClip {
    pub(crate) fn push(&mut self, pose: &Pose, sliding: &[usize]) {
        self.frames += 1;
        self.rotations.extend(&pose.rotations);
        self.offsets.extend(sliding.iter().map(|&joint| pose.offsets[joint]));
    }

    /// Makes it end exactly as it begins.
    pub(crate) fn close(&mut self) {
        let (joints, sliding) = (self.rotations.len() / self.frames, self.offsets.len() / self.frames);
        self.rotations.copy_within(..joints, (self.frames - 1) * joints);
        self.offsets.copy_within(..sliding, (self.frames - 1) * sliding);
    }

    /// Whether it ends as it begins.
    pub fn is_cycle(&self) -> bool {
        let last = &self.rotations[self.rotations.len() - self.rotations.len() / self.frames..];
        self.rotations.iter().zip(last).all(|(first, last)| first.dot(*last).abs() > 0.999)
    }

    /// Moves each joint of a pose by its `weight` toward the clip, `share` of the way through that.
    pub(crate) fn blend_into(
        &self,
        pose: &mut Pose,
        sliding: &[usize],
        share: f32,
        weight: impl Fn(usize) -> f32,
    ) {
        let at = share.clamp(0.0, 1.0) * (self.frames - 1) as f32;
        let frame = (at as usize).min(self.frames - 2);
        let between = at - frame as f32;
        let (from, to) = self.rotations[frame * pose.rotations.len()..].split_at(pose.rotations.len());
        for (joint, rotation) in pose.rotations.iter_mut().enumerate() {
            *rotation = rotation.lerp(from[joint].lerp(to[joint], between), weight(joint));
        }
        let (from, to) = self.offsets[frame * sliding.len()..].split_at(sliding.len());
        for (slot, &joint) in sliding.iter().enumerate() {
            pose.offsets[joint] = pose.offsets[joint].lerp(from[slot].lerp(to[slot], between), weight(joint));
        }
    }
}
