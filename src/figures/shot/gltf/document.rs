//! The JSON of a glTF, with its meshes and materials, and the container that holds it.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::sync::Arc;

use base64::engine::general_purpose::STANDARD;
use base64::write::EncoderWriter;
use crowdc_figures::{Image, Material, Mesh};
use glam::Vec3;
use serde_json::{Value, json};

use crate::figures::set::{Solid, bounds_of};

pub const BYTE: u32 = 5121;
pub const SHORT: u32 = 5122;
pub const INTEGER: u32 = 5125;
pub const FLOAT: u32 = 5126;
const VERTICES: u32 = 34962;
const INDICES: u32 = 34963;

/// A JSON array that is kept as text, which takes a tenth of the memory.
#[derive(Default)]
pub struct List {
    text: Vec<u8>,
    pub length: usize,
}

impl List {
    pub fn push(&mut self, item: Value) -> usize {
        self.text.push(if self.length == 0 { b'[' } else { b',' });
        _ = serde_json::to_writer(&mut self.text, &item);
        self.length += 1;
        self.length - 1
    }

    /// glTF allows no empty list.
    fn write_field(&self, name: &str, json: &mut Vec<u8>) {
        if self.length > 0 {
            json.extend([b",\"", name.as_bytes(), b"\":", &self.text, b"]"].concat());
        }
    }
}

/// The buffer has the `fixed` bytes, and then the animation, which is too long to hold. That is the first view.
#[derive(Default)]
pub struct Document {
    lists: BTreeMap<&'static str, List>,
    pub channels: List,
    pub samplers: List,
    pub roots: Vec<usize>,
    fixed: Vec<u8>,
    views: Vec<Value>,
    pub animation_bytes: u64,
    materials: Vec<Material>,
    images: Vec<Arc<Image>>,
}

pub fn floats(values: impl IntoIterator<Item = f32>) -> Vec<u8> {
    values.into_iter().flat_map(f32::to_le_bytes).collect()
}

impl Document {
    pub fn add(&mut self, list: &'static str, item: Value) -> usize {
        self.lists.entry(list).or_default().push(item)
    }

    pub fn count(&self, list: &str) -> usize {
        self.lists.get(list).map_or(0, |list| list.length)
    }

    fn view(&mut self, bytes: &[u8], target: Option<u32>) -> usize {
        let mut view = json!({ "buffer": 0, "byteOffset": self.fixed.len(), "byteLength": bytes.len() });
        if let Some(target) = target {
            view["target"] = target.into();
        }
        self.fixed.extend(bytes);
        self.fixed.resize(self.fixed.len().next_multiple_of(4), 0);
        self.views.push(view);
        self.views.len()
    }

    /// An accessor of bytes that are added to the fixed ones.
    pub fn accessor(&mut self, bytes: &[u8], target: Option<u32>, mut accessor: Value) -> usize {
        accessor["bufferView"] = self.view(bytes, target).into();
        self.add("accessors", accessor)
    }

    /// An accessor of the next so many bytes of the animation.
    pub fn animated(&mut self, bytes: usize, mut accessor: Value) -> usize {
        (accessor["bufferView"], accessor["byteOffset"]) = (0.into(), self.animation_bytes.into());
        self.animation_bytes += bytes as u64;
        self.add("accessors", accessor)
    }

    fn attribute(&mut self, bytes: &[u8], component: u32, kind: &str, count: usize) -> usize {
        self.accessor(
            bytes,
            Some(VERTICES),
            json!({ "componentType": component, "type": kind, "count": count }),
        )
    }

    pub fn positions(&mut self, points: &[Vec3]) -> usize {
        let [min, max] = bounds_of(points);
        let accessor =
            json!({ "componentType": FLOAT, "type": "VEC3", "count": points.len(), "min": min, "max": max });
        self.accessor(&floats(points.iter().flat_map(Vec3::to_array)), Some(VERTICES), accessor)
    }

    /// A primitive that has no material yet.
    fn primitive(&mut self, positions: &[Vec3], normals: &[Vec3], triangles: &[[u32; 3]]) -> Value {
        let indices: Vec<u8> = triangles.as_flattened().iter().flat_map(|it| it.to_le_bytes()).collect();
        let accessor = json!({ "componentType": INTEGER, "type": "SCALAR", "count": 3 * triangles.len() });
        let indices = self.accessor(&indices, Some(INDICES), accessor);
        let mut primitive =
            json!({ "indices": indices, "attributes": { "POSITION": self.positions(positions) } });
        if !normals.is_empty() {
            let bytes = floats(normals.iter().flat_map(Vec3::to_array));
            primitive["attributes"]["NORMAL"] = self.attribute(&bytes, FLOAT, "VEC3", normals.len()).into();
        }
        primitive
    }

    pub fn solid(&mut self, solid: &Solid) -> Value {
        let mut primitive = self.primitive(&solid.positions, &solid.normals, &solid.triangles);
        primitive["material"] = self.material(&solid.material()).into();
        primitive
    }

    pub fn skinned(&mut self, mesh: &Mesh, has_texture: bool) -> Value {
        let (vertices, count) = (&mesh.vertices, mesh.vertices.len());
        let (positions, normals): (Vec<_>, Vec<_>) =
            vertices.iter().map(|it| (it.position, it.normal)).unzip();
        let mut primitive = self.primitive(&positions, &normals, &mesh.triangles);
        let attributes = &mut primitive["attributes"];
        let joints: Vec<u8> = vertices.iter().flat_map(|it| it.joints.map(|joint| joint as u8)).collect();
        attributes["JOINTS_0"] = self.attribute(&joints, BYTE, "VEC4", count).into();
        attributes["WEIGHTS_0"] =
            self.attribute(&floats(vertices.iter().flat_map(|it| it.weights)), FLOAT, "VEC4", count).into();
        if has_texture {
            let uvs = floats(vertices.iter().flat_map(|it| it.uv.to_array()));
            attributes["TEXCOORD_0"] = self.attribute(&uvs, FLOAT, "VEC2", count).into();
        }
        primitive
    }

    pub fn material(&mut self, material: &Material) -> usize {
        if let Some(index) = self.materials.iter().position(|known| known == material) {
            return index;
        }
        let [red, green, blue] = material.colour;
        let mut pbr = json!({ "baseColorFactor": [red, green, blue, 1.0], "metallicFactor": 0, "roughnessFactor": 0.8 });
        if let Some(image) = &material.texture {
            pbr["baseColorTexture"] = json!({ "index": self.texture(image) });
        }
        self.materials.push(material.clone());
        let alpha = if material.is_cut_out { "MASK" } else { "OPAQUE" };
        self.add("materials", json!({ "pbrMetallicRoughness": pbr, "alphaMode": alpha, "doubleSided": true }))
    }

    fn texture(&mut self, image: &Arc<Image>) -> usize {
        self.images.iter().position(|known| Arc::ptr_eq(known, image)).unwrap_or_else(|| {
            self.images.push(image.clone());
            let (view, mime) =
                (self.view(&image.bytes, None), if image.is_png { "image/png" } else { "image/jpeg" });
            let source = self.add("images", json!({ "bufferView": view, "mimeType": mime }));
            self.add("textures", json!({ "source": source }))
        })
    }

    /// All of the JSON but the end of its one buffer.
    fn json(&self, extras: Value) -> Vec<u8> {
        let generator = concat!("crowdc ", env!("CARGO_PKG_VERSION"));
        let asset = json!({ "version": "2.0", "generator": generator, "extras": extras });
        let mut json =
            format!(r#"{{"asset":{asset},"scene":0,"scenes":[{{"nodes":{:?}}}]"#, self.roots).into_bytes();
        for (name, list) in &self.lists {
            list.write_field(name, &mut json);
        }
        if self.channels.length > 0 {
            json.extend(br#","animations":[{"name":"crowd""#);
            self.channels.write_field("channels", &mut json);
            self.samplers.write_field("samplers", &mut json);
            json.extend(b"}]");
        }
        let animation =
            json!({ "buffer": 0, "byteOffset": self.fixed.len(), "byteLength": self.animation_bytes });
        let views = Value::from_iter(std::iter::once(animation).chain(self.views.iter().cloned()));
        json.extend(
            format!(r#","bufferViews":{views},"buffers":[{{"byteLength":{}"#, self.buffer_bytes()).bytes(),
        );
        json
    }

    fn buffer_bytes(&self) -> u64 {
        self.fixed.len() as u64 + self.animation_bytes
    }

    /// `animation` writes the bytes that the accessors from [`animated`](Document::animated) stand for.
    pub fn write(
        &self,
        extras: Value,
        is_binary: bool,
        writer: &mut dyn Write,
        animation: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<()> {
        let mut json = self.json(extras);
        if !is_binary {
            writer.write_all(&json)?;
            writer.write_all(br#","uri":"data:application/octet-stream;base64,"#)?;
            let mut encoder = EncoderWriter::new(writer, &STANDARD);
            encoder.write_all(&self.fixed)?;
            animation(&mut encoder)?;
            return encoder.finish()?.write_all(br#""}]}"#);
        }
        json.extend(b"}]}");
        json.resize(json.len().next_multiple_of(4), b' ');
        let too_large =
            |_| io::Error::other("a GLB holds at most 4 GB; take fewer frames a second, or a shorter span");
        let total = u32::try_from(28 + json.len() as u64 + self.buffer_bytes()).map_err(too_large)?;
        let [version, total, json_bytes, buffer_bytes] =
            [2, total, json.len() as u32, self.buffer_bytes() as u32].map(u32::to_le_bytes);
        for bytes in
            [b"glTF", &version[..], &total, &json_bytes, b"JSON", &json, &buffer_bytes, b"BIN\0", &self.fixed]
        {
            writer.write_all(bytes)?;
        }
        animation(writer)
    }
}
