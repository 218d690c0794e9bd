//! Measures the clips in which a character walks and runs.

use glam::Vec3;

use crate::figure::Figure;
use crate::pose::Pose;
use crate::sampled::SampledClip;

/// The speed of a first clip whose feet tell nothing. Each further one counts as that much faster again.
const USUAL_SPEED: f32 = 1.34;
const SLOWEST: f32 = 0.05;

/// A clip that stays on the spot.
pub struct Gait {
    pub clip: SampledClip,
    pub speed: f32,
    /// The share of the clip at which the left foot is furthest forward.
    pub strike: f32,
}

impl Gait {
    /// The metres that the clip covers.
    pub fn stride(&self) -> f32 {
        self.speed * self.clip.seconds
    }
}

/// From the slowest to the fastest.
pub fn measured(figure: &Figure, walks: Vec<(SampledClip, Option<f32>)>) -> Vec<Gait> {
    let mut gaits = Vec::new();
    for (mut clip, given) in walks {
        let travelled = keep_on_the_spot(&mut clip) / clip.seconds;
        let paths = figure.rig.legs.map(|leg| leg.map_or(Vec::new(), |leg| path_of(figure, &clip, leg.end)));
        let underfoot = ground_speed(&paths, clip.seconds / (clip.frames - 1) as f32);
        let usual = USUAL_SPEED * (gaits.len() + 1) as f32;
        let speed = given.or([underfoot, travelled].into_iter().find(|&it| it > SLOWEST)).unwrap_or(usual);
        let foremost = (0..paths[0].len()).max_by(|&a, &b| paths[0][a].z.total_cmp(&paths[0][b].z));
        gaits.push(Gait { speed, strike: foremost.unwrap_or(0) as f32 / (clip.frames - 1) as f32, clip });
    }
    gaits.sort_by(|a, b| a.speed.total_cmp(&b.speed));
    gaits
}

/// Takes root motion out, and returns the metres of it.
fn keep_on_the_spot(clip: &mut SampledClip) -> f32 {
    let (sliding, last) = (clip.offsets.len() / clip.frames, clip.frames - 1);
    let mut furthest: f32 = 0.0;
    for slot in 0..sliding {
        let drift = clip.offsets[last * sliding + slot] - clip.offsets[slot];
        furthest = furthest.max(drift.length());
        for frame in 0..clip.frames {
            clip.offsets[frame * sliding + slot] -= drift * (frame as f32 / last as f32);
        }
    }
    furthest
}

fn path_of(figure: &Figure, clip: &SampledClip, joint: usize) -> Vec<Vec3> {
    let mut pose = Pose::at_rest(&figure.joints);
    let position = |frame: usize| {
        clip.blend_into(&mut pose, &figure.sliding, frame as f32 / (clip.frames - 1) as f32, |_| 1.0);
        pose.joint(&figure.joints, joint).translation
    };
    (0..clip.frames).map(position).collect()
}

/// The median speed at which the feet go backward, in the half of those frames in which they are lowest.
fn ground_speed(paths: &[Vec<Vec3>], interval: f32) -> f32 {
    let moves = paths.iter().flat_map(|path| path.windows(2));
    let mut backward: Vec<_> = moves.map(|it| (it[0].y + it[1].y, (it[0].z - it[1].z) / interval)).collect();
    backward.retain(|&(_, speed)| speed > 0.0);
    backward.sort_by(|a, b| a.0.total_cmp(&b.0));
    backward.truncate(backward.len().div_ceil(2));
    backward.sort_by(|a, b| a.1.total_cmp(&b.1));
    backward.get(backward.len() / 2).map_or(0.0, |&(_, speed)| speed)
}
