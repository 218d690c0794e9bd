//! Writes a take as glTF. Each person has a skin and its own joints, and people in one outfit share a mesh.
//!
//! glTF cannot hide a node, so whatever is absent has a scale of 0.

mod document;

use std::io::{self, BufWriter, Write};

use crowdc_figures::{Figure, Pose};
use glam::{Mat4, Vec3};
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use self::document::{Document, FLOAT, SHORT, floats};
use super::take::Take;
use super::tracks::{PersonTrack, PropTrack, Records, keys_in, unpack};
use crate::figures::set::{Prop, Stance};

/// About how many bytes the file would have, but for the meshes.
pub fn size_of(take: &Take) -> u64 {
    let figures = &take.poser.cast.figures;
    let people = take
        .people
        .iter()
        .map(|it| u64::from(it.frames) * (20 + 12 * figures[it.figure].sliding.len() as u64) + 9000);
    let props = take.props.iter().map(|it| (it.keys * (44 + 4 * take.prop(it).frames.len())) as u64);
    8 * take.rotations + people.chain(props).sum::<u64>()
}

struct Writer<'t> {
    take: &'t Take,
    fps: f64,
    document: Document,
    /// The primitives of each build and the mesh of each outfit, by the figure and that index.
    builds: FxHashMap<(usize, usize), Vec<Value>>,
    outfits: FxHashMap<(usize, usize), usize>,
    /// By figure, the accessor of its inverse bind matrices.
    bindings: FxHashMap<usize, usize>,
    /// By the source of a prop, its mesh.
    meshes: FxHashMap<(usize, usize), usize>,
}

fn time_of(frame: u32, fps: f64) -> f32 {
    (f64::from(frame) / fps) as f32
}

/// The animation begins with the time of every frame. Then come the people's channels, and then the props'.
pub fn write(take: &mut Take, fps: f64, is_binary: bool, writer: impl Write) -> io::Result<()> {
    let (builds, outfits, bindings, meshes) = Default::default();
    let mut scene = Writer { take, fps, document: Document::default(), builds, outfits, bindings, meshes };
    scene.document.animation_bytes = 4 * u64::from(take.frames);
    for piece in &take.building {
        let primitive = scene.document.solid(&piece.solid);
        let mesh = scene.document.add("meshes", json!({ "name": piece.name, "primitives": [primitive] }));
        scene.add_root(json!({ "name": piece.name, "mesh": mesh }));
    }
    scene.gather(0, "Set");
    take.people.iter().for_each(|person| scene.add_person(person));
    let first_prop = scene.document.roots.len();
    take.props.iter().filter(|it| it.is_ever_shown()).for_each(|track| scene.add_prop(track));
    scene.gather(first_prop, "Objects");
    let document = scene.document;

    let mut writer = BufWriter::with_capacity(1 << 20, writer);
    let extras = json!({ "fps": fps, "origin": take.poser.stage.origin });
    document.write(extras, is_binary, &mut writer, |writer| write_animation(take, fps, writer))?;
    writer.flush()
}

fn write_animation(take: &mut Take, fps: f64, writer: &mut dyn Write) -> io::Result<()> {
    writer.write_all(&floats((0..take.frames).map(|frame| time_of(frame, fps))))?;
    let (mut bytes, mut column) = (Vec::new(), Vec::new());
    for person in &take.people {
        let figure = &take.poser.cast.figures[person.figure];
        take.spool.read(&person.stream, &mut bytes)?;
        let records = Records::new(&bytes, figure);
        column.clear();
        records.iter().for_each(|record| column.extend_from_slice(&record.position()));
        records.iter().for_each(|record| column.extend_from_slice(&record.facing()));
        for slot in 0..figure.sliding.len() {
            records.iter().for_each(|record| column.extend_from_slice(&record.offset(slot)));
        }
        for joint in (0..figure.joints.len()).filter(|&joint| person.has_moved[joint]) {
            records.iter().for_each(|record| column.extend_from_slice(&record.rotation(joint)));
        }
        writer.write_all(&column)?;
    }
    for track in take.props.iter().filter(|track| track.keys > 0 && track.is_ever_shown()) {
        take.spool.read(&track.stream, &mut bytes)?;
        let (keys, prop) = (keys_in(&bytes), take.prop(track));
        writer.write_all(&floats(keys.clone().map(|(frame, _)| time_of(frame, fps))))?;
        writer.write_all(&floats(keys.clone().flat_map(|(_, it)| it.transform.translation.to_array())))?;
        writer.write_all(&floats(keys.clone().flat_map(|(_, it)| it.transform.rotation.to_array())))?;
        writer.write_all(&floats(keys.clone().flat_map(|(_, it)| [f32::from(it.is_shown); 3])))?;
        writer.write_all(&floats(keys.flat_map(|(_, it)| weights_of(prop, it))))?;
    }
    Ok(())
}

/// Each frame of a shape but the first is a morph target.
fn weights_of(prop: &Prop, stance: Stance) -> impl Iterator<Item = f32> {
    let last = prop.frames.len().saturating_sub(1);
    (1..=last).map(move |frame| (1.0 - (stance.value * last as f32 - frame as f32).abs()).max(0.0))
}

fn times(count: usize, [first, last]: [f32; 2]) -> Value {
    json!({ "componentType": FLOAT, "type": "SCALAR", "count": count, "min": [first], "max": [last] })
}

fn values(kind: &str, count: usize) -> Value {
    json!({ "componentType": FLOAT, "type": kind, "count": count })
}

impl Writer<'_> {
    fn add_root(&mut self, node: Value) -> usize {
        let node = self.document.add("nodes", node);
        self.document.roots.push(node);
        node
    }

    /// Puts the roots from that index on under one node. People stay roots, as skinned meshes should.
    fn gather(&mut self, first: usize, name: &str) {
        let children = self.document.roots.split_off(first);
        if !children.is_empty() {
            self.add_root(json!({ "name": name, "children": children }));
        }
    }

    fn add_channel(&mut self, node: usize, path: &str, input: usize, output: usize) {
        let interpolation = if path == "scale" { "STEP" } else { "LINEAR" };
        let sampler = self
            .document
            .samplers
            .push(json!({ "input": input, "output": output, "interpolation": interpolation }));
        self.document.channels.push(json!({ "sampler": sampler, "target": { "node": node, "path": path } }));
    }

    fn add_person(&mut self, person: &PersonTrack) {
        let figure = &*self.take.poser.cast.figures[person.figure];
        let (name, root) = (&person.name, self.document.count("nodes"));
        let node_of = |joint: usize| root + 1 + joint;
        let children = |parent| {
            Vec::from_iter(
                (0..figure.joints.len()).filter(|&it| figure.joints[it].parent == parent).map(node_of),
            )
        };
        self.add_root(json!({ "name": name, "children": children(None), "scale": Vec3::splat(person.appearance.scale) }));
        for (index, joint) in figure.joints.iter().enumerate() {
            let mut node = json!({ "name": joint.name, "translation": joint.offset });
            if !person.has_moved[index] {
                node["rotation"] = json!(unpack(person.firsts[index]));
            }
            if let below @ [_, ..] = &children(Some(index))[..] {
                node["children"] = below.into();
            }
            self.document.add("nodes", node);
        }
        let joints = Vec::from_iter((0..figure.joints.len()).map(node_of));
        let skin = json!({ "name": name, "joints": joints, "inverseBindMatrices": self.bindings_of(person.figure, figure) });
        let (skin, mesh) = (self.document.add("skins", skin), self.outfit_of(person, figure));
        self.add_root(json!({ "name": format!("{name} body"), "mesh": mesh, "skin": skin }));

        let count = person.frames as usize;
        let mut input =
            times(count, [person.first_frame, person.end_frame() - 1].map(|frame| time_of(frame, self.fps)));
        (input["bufferView"], input["byteOffset"]) = (0.into(), (4 * person.first_frame).into());
        let input = self.document.add("accessors", input);
        let sliding = figure.sliding.iter().map(|&joint| (node_of(joint), "translation"));
        let turning =
            (0..figure.joints.len()).filter(|&it| person.has_moved[it]).map(|it| (node_of(it), "rotation"));
        for (node, path) in
            [(root, "translation"), (root, "rotation")].into_iter().chain(sliding).chain(turning)
        {
            let packed =
                || json!({ "componentType": SHORT, "normalized": true, "type": "VEC4", "count": count });
            let (size, output) = if path == "rotation" { (8, packed()) } else { (12, values("VEC3", count)) };
            let output = self.document.animated(size * count, output);
            self.add_channel(node, path, input, output);
        }
        self.add_presence(root, person);
    }

    fn add_presence(&mut self, root: usize, person: &PersonTrack) {
        let mut keys = vec![(person.first_frame, person.appearance.scale)];
        keys.splice(..0, (person.first_frame > 0).then_some((0, 0.0)));
        keys.extend((person.end_frame() < self.take.frames).then_some((person.end_frame(), 0.0)));
        if let [(first, _), .., (last, _)] = keys[..] {
            // Half a frame early, so that no rounding of a time shows anybody in the wrong frame.
            let time = |frame: u32| ((f64::from(frame) - 0.5).max(0.0) / self.fps) as f32;
            let input = times(keys.len(), [first, last].map(time));
            let input = self.document.accessor(&floats(keys.iter().map(|key| time(key.0))), None, input);
            let scales = floats(keys.iter().flat_map(|key| [key.1; 3]));
            let output = self.document.accessor(&scales, None, values("VEC3", keys.len()));
            self.add_channel(root, "scale", input, output);
        }
    }

    fn bindings_of(&mut self, index: usize, figure: &Figure) -> usize {
        *self.bindings.entry(index).or_insert_with(|| {
            let (joints, rest) = (&figure.joints, Pose::at_rest(&figure.joints));
            let inverses =
                (0..joints.len()).map(|joint| Mat4::from_translation(-rest.joint(joints, joint).translation));
            self.document.accessor(
                &floats(inverses.flat_map(|it| it.to_cols_array())),
                None,
                values("MAT4", joints.len()),
            )
        })
    }

    fn outfit_of(&mut self, person: &PersonTrack, figure: &Figure) -> usize {
        let (document, number) = (&mut self.document, person.appearance.outfit);
        *self.outfits.entry((person.figure, number)).or_insert_with(|| {
            let outfit = &figure.outfits[number];
            let meshes = &figure.builds[outfit.build][0];
            let primitives = self.builds.entry((person.figure, outfit.build)).or_insert_with(|| {
                meshes
                    .iter()
                    .map(|it| document.skinned(it, outfit.materials[it.material].texture.is_some()))
                    .collect()
            });
            for (primitive, mesh) in primitives.iter_mut().zip(meshes) {
                primitive["material"] = document.material(&outfit.materials[mesh.material]).into();
            }
            document.add(
                "meshes",
                json!({ "name": format!("{} {number}", figure.name), "primitives": primitives }),
            )
        })
    }

    fn add_prop(&mut self, track: &PropTrack) {
        let (prop, document) = (self.take.prop(track), &mut self.document);
        let mesh = *self.meshes.entry(track.source).or_insert_with(|| {
            let mut primitive = document.solid(&prop.solid);
            if let [first, others @ ..] = &prop.frames[..]
                && !others.is_empty()
            {
                let moves = others
                    .iter()
                    .map(|frame| Vec::from_iter(frame.iter().zip(first).map(|(to, from)| to - from)));
                primitive["targets"] =
                    moves.map(|moves| json!({ "POSITION": document.positions(&moves) })).collect();
            }
            document.add("meshes", json!({ "name": prop.name, "primitives": [primitive] }))
        });
        let Stance { transform, is_shown, .. } = track.first;
        let (translation, rotation, scale) =
            (transform.translation, transform.rotation, Vec3::splat(is_shown.into()));
        let mut node = json!({ "name": track.name, "mesh": mesh, "translation": translation, "rotation": rotation, "scale": scale });
        let targets = weights_of(prop, track.first).count();
        if targets > 0 {
            node["weights"] = weights_of(prop, track.first).collect();
        }
        let (node, count) = (self.add_root(node), track.keys);
        if count == 0 {
            return;
        }
        let input =
            self.document.animated(4 * count, times(count, [0.0, time_of(track.last_frame(), self.fps)]));
        for (path, kind, numbers) in
            [("translation", "VEC3", 3), ("rotation", "VEC4", 4), ("scale", "VEC3", 3)]
        {
            let output = self.document.animated(4 * numbers * count, values(kind, count));
            self.add_channel(node, path, input, output);
        }
        if targets > 0 {
            let output = self.document.animated(4 * targets * count, values("SCALAR", targets * count));
            self.add_channel(node, "weights", input, output);
        }
    }
}
