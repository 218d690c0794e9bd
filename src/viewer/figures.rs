//! Describes a figure, with its clips baked, as the JSON that `page/3d/types.js` calls `FigureData`.

use base64::prelude::{BASE64_STANDARD, Engine};
use crowdc_figures::{Arm, Baked, BakedGait, Figure, Material, Mesh, SampledClip};
use glam::Vec3;
use serde_json::{Value, json};

use super::scene::list;

/// Numbers as Base64 of their bytes.
pub fn packed<const N: usize>(numbers: impl IntoIterator<Item = [u8; N]>) -> Value {
    BASE64_STANDARD.encode(numbers.into_iter().flatten().collect::<Vec<u8>>()).into()
}

pub fn points(points: impl IntoIterator<Item = Vec3>) -> Value {
    packed(points.into_iter().flat_map(|point| point.to_array()).map(f32::to_le_bytes))
}

/// Each is three bytes of a direction, and one of the caller's.
pub fn normals(normals: impl IntoIterator<Item = (Vec3, u8)>) -> Value {
    let byte = |part: f32| (part * 127.0).round() as i8 as u8;
    packed(normals.into_iter().map(|(it, last)| [byte(it.x), byte(it.y), byte(it.z), last]))
}

/// They take two bytes each if that is enough for so many vertices.
pub fn indices(corners: impl IntoIterator<Item = u32>, vertices: usize) -> Value {
    match vertices < usize::from(u16::MAX) {
        true => packed(corners.into_iter().map(|corner| (corner as u16).to_le_bytes())),
        false => packed(corners.into_iter().map(u32::to_le_bytes)),
    }
}

pub fn describe(figure: &Figure) -> Value {
    let (baked, rig) = (Baked::of(figure), &figure.rig);
    let materials = &figure.outfits[0].materials;
    let mut images: Vec<_> = Vec::new();
    for image in materials.iter().filter_map(|material| material.texture.as_ref()) {
        images.extend((!images.contains(&image)).then_some(image));
    }
    // All meshes that have one texture are drawn at once.
    let look_of = |material: &Material| {
        (images.iter().position(|&it| Some(it) == material.texture.as_ref()), material.is_cut_out)
    };
    let batches = |meshes: &Vec<Mesh>| {
        let looks: std::collections::BTreeSet<_> =
            meshes.iter().map(|mesh| look_of(&materials[mesh.material])).collect();
        list(looks, |look| {
            batch(meshes.iter().filter(|mesh| look_of(&materials[mesh.material]) == look).collect(), look)
        })
    };
    let gait = |gait: &BakedGait| json!({ "speed": gait.speed, "clip": clip(&gait.clip) });
    json!({
        "isBuiltIn": figure.is_built_in(),
        "parents": list(&figure.joints, |joint| joint.parent.map_or(json!(-1), Value::from)),
        "offsets": points(figure.joints.iter().map(|joint| joint.offset)),
        "sliding": figure.sliding,
        "isUpper": figure.upper_body(),
        "spine": rig.spine,
        "head": rig.head.map(|it| json!({ "joint": it.joint, "neck": it.neck, "eyes": it.eyes, "mouth": it.mouth })),
        "arms": list(&rig.arms, |it| it.as_ref().map(arm).into()),
        "builds": list(&figure.builds, |levels| list(levels, batches)),
        "images": list(&images, |image| BASE64_STANDARD.encode(&image.bytes).into()),
        "outfits": list(&figure.outfits, |outfit| {
            let colours = points(outfit.materials.iter().map(|material| material.colour.into()));
            json!({ "build": outfit.build, "scale": outfit.scale, "colours": colours })
        }),
        "statures": figure.statures,
        "stances": list(&baked.stances, clip),
        "gaits": list(&baked.gaits, gait),
        "slopes": list(&baked.slopes, |(slope, it)| json!({ "slope": slope, "gait": gait(it) })),
        "actions": list(&baked.actions, |it| json!({ "clip": clip(&it.clip), "isOnce": it.is_once, "isPosture": it.is_posture })),
        "moods": baked.moods.as_ref().map(clip),
        "crouching": baked.crouching,
    })
}

fn arm(Arm { limb, ahead, grips }: &Arm) -> Value {
    let grips = list(grips, |grip| json!({ "contact": grip.contact, "rotations": grip.rotations }));
    json!({ "upper": limb.upper, "lower": limb.lower, "end": limb.end, "ahead": ahead, "grips": grips })
}

fn clip(clip: &SampledClip) -> Value {
    let parts = clip.rotations.iter().flat_map(|rotation| rotation.to_array());
    json!({
        "seconds": clip.seconds,
        "frames": clip.frames,
        "rotations": packed(parts.map(|part| ((part * f32::from(i16::MAX)) as i16).to_le_bytes())),
        "offsets": points(clip.offsets.iter().copied()),
    })
}

fn batch(meshes: Vec<&Mesh>, (image, is_cut_out): (Option<usize>, bool)) -> Value {
    let vertices = || meshes.iter().flat_map(|mesh| &mesh.vertices);
    let (mut corners, mut count) = (Vec::new(), 0);
    for mesh in &meshes {
        corners.extend(mesh.triangles.as_flattened().iter().map(|corner| corner + count as u32));
        count += mesh.vertices.len();
    }
    let with_materials = meshes
        .iter()
        .flat_map(|mesh| mesh.vertices.iter().map(|it| (it.normal, mesh.material.min(127) as u8)));
    json!({
        "image": image,
        "isCutOut": is_cut_out,
        "positions": points(vertices().map(|it| it.position)),
        "normals": normals(with_materials),
        "joints": packed(vertices().map(|it| it.joints.map(|joint| joint as u8))),
        "weights": packed(vertices().map(|it| it.weights.map(|weight| (weight * 255.0).round() as u8))),
        "uvs": image.map(|_| packed(vertices().flat_map(|it| it.uv.to_array()).map(f32::to_le_bytes))),
        "triangles": indices(corners, count),
    })
}
