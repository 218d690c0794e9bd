//! Cuts a model down to what its scene shows, at the size that the scene gives it.

use crowdc_models::{Bone, Bones, Character, Clip, Joint, Keys, Model, Track};

/// The model without its hidden meshes, its control bones and the tracks of clips that are not `played`. It comes with
/// its bones and its height.
pub fn pruned(character: &Character, played: &[usize]) -> (Model, Bones, f32) {
    let whole = &character.model;
    let meshes = whole.meshes.iter().filter(|mesh| !character.hidden.contains(&mesh.name)).cloned().collect();
    let mut model =
        Model { joints: whole.joints.clone(), meshes, materials: whole.materials.clone(), clips: Vec::new() };
    let top =
        model.meshes.iter().flat_map(|mesh| &mesh.vertices).map(|it| it.position.y).fold(1e-6, f32::max);
    let height = character.height.unwrap_or(top);
    let scale = height / top;

    let is_used = model.joints_in_use();
    let mut numbers: Vec<Option<usize>> = Vec::new();
    model.joints.clear();
    for (joint, is_used) in whole.joints.iter().zip(is_used) {
        numbers.push(is_used.then_some(model.joints.len()));
        if is_used {
            let parent = joint.parent.and_then(|parent| numbers[parent]);
            model.joints.push(Joint { name: joint.name.clone(), parent, offset: joint.offset * scale });
        }
    }
    for vertex in model.meshes.iter_mut().flat_map(|mesh| &mut mesh.vertices) {
        vertex.position *= scale;
        for (joint, weight) in vertex.joints.iter_mut().zip(vertex.weights) {
            *joint = numbers[*joint as usize].filter(|_| weight > 0.0).unwrap_or(0) as u32;
        }
    }
    for (index, clip) in whole.clips.iter().enumerate() {
        let number = |joint: usize| numbers[joint].filter(|_| played.contains(&index));
        model.clips.push(Clip {
            name: clip.name.clone(),
            seconds: clip.seconds,
            rotations: renumbered(&clip.rotations, number, |rotation| rotation),
            offsets: renumbered(&clip.offsets, number, |offset| offset * scale),
        });
    }
    let mut bones = Bones::default();
    for bone in Bone::all() {
        if let Some(joint) = character.bones.get(bone).and_then(|joint| numbers[joint]) {
            bones.set(bone, joint);
        }
    }
    (model, bones, height)
}

fn renumbered<T: Copy>(
    tracks: &[Track<T>],
    number: impl Fn(usize) -> Option<usize>,
    change: impl Fn(T) -> T,
) -> Vec<Track<T>> {
    let renumber = |Track { joint, keys }: &Track<T>| {
        let joint = number(*joint)?;
        let values = keys.values.iter().map(|&value| change(value)).collect();
        Some(Track { joint, keys: Keys { times: keys.times.clone(), values, is_stepped: keys.is_stepped } })
    };
    tracks.iter().filter_map(renumber).collect()
}
