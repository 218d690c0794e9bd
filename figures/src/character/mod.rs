//! An author's character, which plays its own clips.

mod gaits;
mod player;
mod pruning;
mod simplifying;

use crowdc_models::{Bone, Bones, Character, Clip, Model, Side};
use glam::{Quat, Vec3};

pub use self::gaits::Gait;
pub use self::player::Player;
use crate::figure::{Figure, Motion, Outfit};
use crate::maths::arc;
use crate::pose::Pose;
use crate::rig::{Arm, Grip, GripPose, Head, Limb, Rig};
use crate::sampled::SampledClip;

const FRAMES_A_SECOND: f32 = 30.0;
/// The coarser levels of detail merge the vertices within cells of this share of the height.
const CELLS: [f32; 2] = [0.04, 0.12];

pub struct Clips {
    pub standing: SampledClip,
    /// From the slowest to the fastest. There is at least one.
    pub gaits: Vec<Gait>,
    /// By their names in lower case.
    pub actions: Vec<(String, SampledClip)>,
    pub is_upper: Vec<bool>,
}

pub fn figure(character: &Character, is_action: impl Fn(&str) -> bool) -> Figure {
    let named =
        character.model.clips.iter().enumerate().map(|(index, clip)| (clip.name.to_lowercase(), index));
    let actions: Vec<_> =
        character.clips.iter().cloned().chain(named.filter(|(name, _)| is_action(name))).collect();
    let mut played: Vec<_> =
        actions.iter().map(|it| it.1).chain(character.walks.iter().map(|it| it.0)).collect();
    played.push(character.standing);
    let (model, bones, height) = pruning::pruned(character, &played);

    let sliding = sliding_joints(&model, height);
    let sampled = |clip: usize| sample(&model, &model.clips[clip], &sliding);
    let standing = sampled(character.standing);
    let actions = actions.into_iter().map(|(name, clip)| (name, sampled(clip))).collect();
    let walks: Vec<_> = character.walks.iter().map(|&(clip, speed)| (sampled(clip), speed)).collect();

    let [middle, far] =
        CELLS.map(|cell| model.meshes.iter().map(|it| simplifying::simplified(it, cell * height)).collect());
    let mut figure = Figure {
        name: character.name.clone(),
        rig: rig_of(&model, &bones, height),
        joints: model.joints,
        sliding,
        builds: vec![[model.meshes, middle, far]],
        outfits: vec![Outfit { build: 0, materials: model.materials, scale: 1.0 }],
        statures: vec![1.0],
        motion: Motion::Human,
    };
    let gaits = gaits::measured(&figure, walks);
    figure.motion = Motion::Clips(Clips { standing, gaits, actions, is_upper: figure.upper_body() });
    figure
}

/// The roots, and the joints that any clip moves by a visible distance.
fn sliding_joints(model: &Model, height: f32) -> Vec<usize> {
    let mut slides: Vec<_> = model.joints.iter().map(|joint| joint.parent.is_none()).collect();
    for track in model.clips.iter().flat_map(|clip| &clip.offsets) {
        let rest = model.joints[track.joint].offset;
        slides[track.joint] |= track.keys.values.iter().any(|offset| offset.distance(rest) > 1e-4 * height);
    }
    (0..slides.len()).filter(|&joint| slides[joint]).collect()
}

fn sample(model: &Model, clip: &Clip, sliding: &[usize]) -> SampledClip {
    // Exporters often put the first key a frame after 0.
    let firsts = clip
        .rotations
        .iter()
        .map(|it| it.keys.times[0])
        .chain(clip.offsets.iter().map(|it| it.keys.times[0]));
    let start = firsts.reduce(f32::min).unwrap_or(0.0);
    let seconds = (clip.seconds - start).max(0.0);
    let intervals = (seconds * FRAMES_A_SECOND).round().max(1.0);
    let mut sampled = SampledClip { seconds: seconds.max(1.0 / FRAMES_A_SECOND), ..SampledClip::default() };
    let mut pose = Pose::at_rest(&model.joints);
    for frame in 0..=intervals as u32 {
        let time = start + seconds * frame as f32 / intervals;
        for track in &clip.rotations {
            pose.rotations[track.joint] = track.keys.at(time, Quat::lerp);
        }
        for track in &clip.offsets {
            pose.offsets[track.joint] = track.keys.at(time, Vec3::lerp);
        }
        sampled.push(&pose, sliding);
    }
    sampled
}

fn rig_of(model: &Model, bones: &Bones, height: f32) -> Rig {
    let rest = model.rest_positions();
    let limb = |[upper, lower, end]: [Bone; 3]| {
        let is_whole = bones.is_in_place(lower, model) && bones.is_in_place(end, model);
        is_whole.then(|| {
            Some(Limb { upper: bones.get(upper)?, lower: bones.get(lower)?, end: bones.get(end)? })
        })?
    };
    let arm = |side: Side| {
        let limb = limb([Bone::UpperArm(side), Bone::Forearm(side), Bone::Hand(side)])?;
        let [shoulder, elbow, wrist] = [limb.upper, limb.lower, limb.end].map(|joint| rest[joint]);
        let length = shoulder.distance(elbow) + elbow.distance(wrist);
        let along = (wrist - elbow).normalize_or(Vec3::X);
        // A hand that seems longer than its arm has a weapon in it.
        let [palm, tip] =
            hand_of(model, limb.end, wrist, along).filter(|it| it[1] < length).unwrap_or([0.045 * height; 2]);
        let contact = |grip| along * if grip == Grip::Point as usize { tip } else { palm };
        let grips = std::array::from_fn(|grip| GripPose { contact: contact(grip), rotations: Vec::new() });
        Some(Arm { limb, ahead: Vec3::new(0.0, -0.5, 0.7) * length, grips })
    };
    Rig {
        spine: bones.get(Bone::Spine),
        head: bones.get(Bone::Head).map(|joint| head_of(model, joint, rest[joint], height)),
        arms: Side::BOTH.map(arm),
        legs: Side::BOTH.map(|side| limb([Bone::Thigh(side), Bone::Shin(side), Bone::Foot(side)])),
    }
}

/// How far from its wrist a hand holds things, and how long it is. A slim hand holds them in its palm, and a fist at its
/// end, where they can be seen.
fn hand_of(model: &Model, joint: usize, wrist: Vec3, along: Vec3) -> Option<[f32; 2]> {
    let is_own = |other: u32| model.lineage(other as usize).any(|it| it == joint);
    let vertices = model.meshes.iter().flat_map(|mesh| &mesh.vertices);
    let own = vertices.filter(|it| (0..4).any(|slot| it.weights[slot] > 0.5 && is_own(it.joints[slot])));
    let to_hand = arc(along, Vec3::X);
    let points = own.map(|vertex| to_hand * (vertex.position - wrist)).map(|point| [point; 2]);
    let [least, most] = points.reduce(|[least, most], [point, _]| [least.min(point), most.max(point)])?;
    let thickness = (most.y - least.y).min(most.z - least.z);
    (most.x > 0.0).then(|| [most.x.min(0.4 * most.x + 0.6 * thickness), most.x])
}

/// Finds the face from the box round what the head moves.
fn head_of(model: &Model, joint: usize, position: Vec3, height: f32) -> Head {
    let vertices = model.meshes.iter().flat_map(|mesh| &mesh.vertices);
    let own =
        vertices.filter(|it| (0..4).any(|slot| it.joints[slot] as usize == joint && it.weights[slot] > 0.5));
    let most =
        own.map(|vertex| vertex.position - position).reduce(Vec3::max).unwrap_or(Vec3::splat(0.1 * height));
    Head {
        joint,
        neck: None,
        eyes: Vec3::new(0.0, 0.4 * most.y, most.z),
        mouth: Vec3::new(0.0, 0.1 * most.y, most.z + 0.01 * height),
    }
}
