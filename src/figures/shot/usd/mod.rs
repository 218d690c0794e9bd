//! Writes a take as USD text. Each person is an instance of an outfit, bound to an animation of its own.

mod meshes;
mod text;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write as _;
use std::io::{self, Write};

use crowdc_figures::Figure;
use glam::Vec3;

use self::meshes::{
    joint_paths, material_of, open_solid, path_of, write_build, write_material, write_outfit,
};
use self::text::{Names, Text, quoted};
use super::take::Take;
use super::tracks::{PersonTrack, PropTrack, Records, as_packed, as_point, keys_in};
use crate::figures::set::{Prop, Stance};

/// The text goes to the file whenever it is this long.
const BUFFER: usize = 1 << 18;

/// About how many bytes the file would have, but for the meshes.
pub fn size_of(take: &Take) -> u64 {
    let frame_bytes =
        |figure: &Figure| if slides_whole(figure) { 330 } else { 100 + 50 * figure.joints.len() as u64 };
    let people = take
        .people
        .iter()
        .map(|it| u64::from(it.frames) * frame_bytes(&take.poser.cast.figures[it.figure]) + 3000);
    let props = take.props.iter().map(|it| {
        let points = take.prop(it).frames.first().map_or(0, Vec::len);
        (it.keys * (100 + 25 * points)) as u64
    });
    18 * take.rotations + people.chain(props).sum::<u64>()
}

pub fn textures(take: &Take) -> Vec<(String, &[u8])> {
    let used: BTreeSet<_> = take.people.iter().map(|person| person.figure).collect();
    let outfits = used.into_iter().flat_map(|figure| &take.poser.cast.figures[figure].outfits);
    let images =
        outfits.flat_map(|outfit| &outfit.materials).filter_map(|material| material.texture.as_ref());
    images.map(|image| (path_of(image), &image.bytes[..])).collect::<BTreeMap<_, _>>().into_iter().collect()
}

pub fn write(take: &mut Take, fps: f64, has_instances: bool, mut writer: impl Write) -> io::Result<()> {
    let mut text = Text::new();
    let (origin, last) = (take.poser.stage.origin, take.frames - 1);
    _ = writeln!(
        text,
        r#"#usda 1.0
(
customLayerData = {{ string creator = "crowdc {}"; double2 origin = ({}, {}) }}
defaultPrim = "Shot"
upAxis = "Y"
metersPerUnit = 1
startTimeCode = 0
endTimeCode = {last}
timeCodesPerSecond = {fps}
framesPerSecond = {fps}
)
def Xform "Shot" {{"#,
        env!("CARGO_PKG_VERSION"),
        origin.x,
        origin.y
    );
    write_set(&mut text, take);
    write_figures(&mut text, take);
    let mut drain = |text: &mut Text, least: usize| match text.bytes.len() >= least {
        true => writer.write_all(&text.bytes).map(|()| text.bytes.clear()),
        false => Ok(()),
    };

    let (mut bytes, mut names) = (Vec::new(), Names::default());
    text.push("def Scope \"Objects\" {\n");
    for track in take.props.iter().filter(|track| track.is_ever_shown()) {
        take.spool.read(&track.stream, &mut bytes)?;
        write_prop(&mut text, &mut names, track, take.prop(track), &bytes);
        drain(&mut text, BUFFER)?;
    }
    text.push("}\ndef Scope \"Crowd\" {\n");
    let paths: Vec<_> = take.poser.cast.figures.iter().map(|figure| joint_paths(figure)).collect();
    for person in &take.people {
        take.spool.read(&person.stream, &mut bytes)?;
        let figure = &take.poser.cast.figures[person.figure];
        write_person(
            &mut text,
            person,
            figure,
            &paths[person.figure],
            Records::new(&bytes, figure),
            take.frames,
            has_instances,
        );
        drain(&mut text, BUFFER)?;
    }
    text.push("}\n}\n");
    drain(&mut text, 0)?;
    writer.flush()
}

fn write_set(text: &mut Text, take: &Take) {
    let props = take.props.iter().filter(|it| it.is_ever_shown()).map(|track| &take.prop(track).solid);
    let solids = take.building.iter().map(|piece| &piece.solid).chain(props);
    text.push("def Scope \"Materials\" {\n");
    for (path, solid) in solids.map(|solid| (material_of(solid), solid)).collect::<BTreeMap<_, _>>() {
        write_material(text, &path, &solid.material());
    }
    text.push("}\ndef Scope \"Set\" {\n");
    let mut names = Names::default();
    for piece in &take.building {
        open_solid(text, &mut names, &piece.name, &piece.solid);
        text.push("}\n");
    }
    text.push("}\n");
}

/// They are in a class, so only their instances are drawn.
fn write_figures(text: &mut Text, take: &Take) {
    text.push("class Scope \"Figures\" {\n");
    let mut builds = BTreeSet::new();
    for (index, number) in
        take.people.iter().map(|it| (it.figure, it.appearance.outfit)).collect::<BTreeSet<_>>()
    {
        let figure = &take.poser.cast.figures[index];
        let outfit = &figure.outfits[number];
        let build = format!("/Shot/Figures/build_{index}_{}", outfit.build);
        if builds.insert((index, outfit.build)) {
            write_build(text, &build, figure, outfit);
        }
        write_outfit(text, &format!("outfit_{index}_{number}"), &build, outfit);
    }
    text.push("}\n");
}

/// What is hidden has no size either, since Blender reads no changes of visibility.
fn write_presence(text: &mut Text, scale: f32, keys: impl IntoIterator<Item = (u32, bool)>) {
    let mut keys = Vec::from_iter(keys);
    keys.dedup_by_key(|key| key.1);
    if keys.iter().all(|key| key.1) {
        _ = writeln!(text, "float3 xformOp:scale = ({scale}, {scale}, {scale})");
        return;
    }
    text.samples("token visibility", keys.iter().copied(), |text, is_shown| {
        text.push(if is_shown { "\"inherited\"" } else { "\"invisible\"" })
    });
    let changes = keys[1..].iter().flat_map(|&(frame, is_shown)| [(frame - 1, !is_shown), (frame, is_shown)]);
    let sizes: BTreeMap<_, _> = keys[..1].iter().copied().chain(changes).collect();
    text.samples("float3 xformOp:scale", sizes, |text, is_shown| {
        text.point(Vec3::splat(if is_shown { scale } else { 0.0 }))
    });
}

fn write_prop(text: &mut Text, names: &mut Names, track: &PropTrack, prop: &Prop, bytes: &[u8]) {
    open_solid(text, names, &track.name, &prop.solid);
    let keys = keys_in(bytes).chain((track.keys == 0).then_some((0, track.first)));
    text.push(
        "uniform token[] xformOpOrder = [\"xformOp:translate\", \"xformOp:orient\", \"xformOp:scale\"]\n",
    );
    text.samples("float3 xformOp:translate", keys.clone(), |text, it| text.point(it.transform.translation));
    text.samples("quatf xformOp:orient", keys.clone(), |text, Stance { transform, .. }| {
        let [x, y, z, w] = transform.rotation.to_array();
        _ = write!(text, "({w},{x},{y},{z})");
    });
    write_presence(text, 1.0, keys.clone().map(|(frame, stance)| (frame, stance.is_shown)));
    if let Some(last) = prop.frames.len().checked_sub(1) {
        text.samples("point3f[] points", keys, |text, stance| {
            let at = stance.value * last as f32;
            let pairs = prop.frames[at as usize].iter().zip(&prop.frames[at.ceil() as usize]);
            text.list(pairs, |text, (from, to)| text.point(from.lerp(*to, at.fract())));
        });
    }
    text.push("}\n");
}

/// Whether only its one root slides. That can then move the whole person, and no joint needs its offset in each frame.
fn slides_whole(figure: &Figure) -> bool {
    figure.sliding == [0]
}

fn write_person(
    text: &mut Text,
    person: &PersonTrack,
    figure: &Figure,
    paths: &[String],
    records: Records,
    frames: u32,
    is_instance: bool,
) {
    let (id, scale) = (person.id, person.appearance.scale);
    let keys = || (person.first_frame..).zip(records.iter());
    _ = writeln!(
        text,
        "def Xform \"person_{id}\" (kind = \"component\"; displayName = {}) {{",
        quoted(&person.name)
    );
    let sway = if slides_whole(figure) { ", \"xformOp:translate:sway\"" } else { "" };
    _ = writeln!(
        text,
        "uniform token[] xformOpOrder = [\"xformOp:translate\", \"xformOp:orient\", \"xformOp:scale\"{sway}]"
    );
    text.samples("float3 xformOp:translate", keys(), |text, record| text.point(as_point(record.position())));
    text.samples("quatf xformOp:orient", keys(), |text, record| text.rotation(as_packed(record.facing())));
    if slides_whole(figure) {
        let rest = figure.joints[0].offset;
        text.samples("float3 xformOp:translate:sway", keys(), |text, record| {
            text.point(as_point(record.offset(0)) - rest)
        });
    }
    let before = (person.first_frame > 0).then_some((0, false));
    let after = (person.end_frame() < frames).then_some((person.end_frame(), false));
    write_presence(text, scale, before.into_iter().chain([(person.first_frame, true)]).chain(after));

    text.push("def SkelAnimation \"Motion\" {\n");
    let joints = 0..figure.joints.len();
    text.array("uniform token[] joints", paths, |text, path| text.push(&quoted(path)), "");
    text.array("half3[] scales", joints.clone().map(|_| Vec3::ONE), Text::point, "");
    text.samples("quatf[] rotations", keys(), |text, record| {
        text.list(joints.clone(), |text, joint| text.rotation(as_packed(record.rotation(joint))));
    });
    if slides_whole(figure) {
        text.array("float3[] translations", figure.joints.iter().map(|joint| joint.offset), Text::point, "");
    } else {
        text.samples("float3[] translations", keys(), |text, record| {
            let slot = |joint: usize| figure.sliding.binary_search(&joint);
            let offset =
                |joint| slot(joint).map_or(figure.joints[joint].offset, |slot| as_point(record.offset(slot)));
            text.list(joints.clone().map(offset), Text::point);
        });
    }
    _ = writeln!(
        text,
        r#"}}
def SkelRoot "Body" (instanceable = {is_instance}; prepend apiSchemas = ["SkelBindingAPI"]; prepend references = </Shot/Figures/outfit_{}_{}>) {{
rel skel:animationSource = </Shot/Crowd/person_{id}/Motion>
}}
}}"#,
        person.figure, person.appearance.outfit
    );
}
