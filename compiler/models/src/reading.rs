//! Reads a skinned model from glTF.
//!
//! Every node becomes a joint. Vertices are skinned to the rest pose once, and each joint's axes become the model's.
//! That folds the scales and turned roots of exporters away, and makes a rigid attachment a skin of one joint.

use std::sync::Arc;

use glam::{Mat3, Mat4, Quat, Vec2, Vec3};
use gltf::accessor::{DataType, Dimensions};
use gltf::animation::util::ReadOutputs;
use gltf::animation::{Animation, Channel, Interpolation};
use gltf::json::validation::Checked;
use gltf::mesh::{Primitive, Semantic};

use crate::clip::{Clip, Keys, Track};
use crate::error::FileError;
use crate::formats::Neighbours;
use crate::gltf_file::{GltfFile, PlacedNode};
use crate::model::{Image, Joint, MAX_JOINTS, Material, Mesh, Model, Vertex};

/// The most positions and indices of all meshes, and the most keys of all clips.
const MAX_CORNERS: f64 = 3e6;
const MAX_KEYS: usize = 10_000_000;
/// No coordinate of a model is larger, and no clip is longer in seconds.
const MAX_COORDINATE: f32 = 1e6;
const MAX_SECONDS: f32 = 600.0;

const FRACTIONS: [DataType; 3] = [DataType::F32, DataType::U8, DataType::U16];

struct Reader<'f> {
    file: &'f GltfFile,
    nodes: Vec<PlacedNode<'f>>,
    /// By the file's index of a node, its joint.
    joints: Vec<Option<usize>>,
}

pub fn read(bytes: &[u8], neighbours: Neighbours) -> Result<Model, FileError> {
    let file = GltfFile::open(bytes, neighbours, "bad-model")?;
    let nodes = file.placed_nodes()?;
    check_size(&file, &nodes)?;
    let mut joints = vec![None; file.document.nodes().len()];
    for (joint, placed) in nodes.iter().enumerate() {
        joints[placed.node.index()] = Some(joint);
    }
    let reader = Reader { file: &file, nodes, joints };
    let model = Model {
        joints: (0..reader.nodes.len()).map(|joint| reader.joint(joint)).collect(),
        meshes: reader.meshes()?,
        materials: reader.materials(neighbours)?,
        clips: file.document.animations().map(|it| reader.clip(&it)).collect::<Result<_, _>>()?,
    };
    let positions = model.meshes.iter().flat_map(|mesh| &mesh.vertices).map(|vertex| vertex.position);
    if !positions.chain(model.joints.iter().map(|joint| joint.offset)).all(is_in_range) {
        return Err(file.unsound("a vertex or a bone is no number, or lies beyond ±1e6"));
    }
    let used = model.joints_in_use().into_iter().filter(|&is_used| is_used).count();
    if used > MAX_JOINTS {
        let message = format!("has {used} bones that move its meshes, and the limit is {MAX_JOINTS}");
        return Err(FileError::new(
            "too-large",
            message,
            "export it without the bones of its face, hair or cloth",
        ));
    }
    Ok(model)
}

fn is_in_range(point: Vec3) -> bool {
    point.abs().cmple(Vec3::splat(MAX_COORDINATE)).all()
}

fn name_of(node: &gltf::Node) -> String {
    node.name().map_or_else(|| format!("node {}", node.index()), String::from)
}

fn check_size(file: &GltfFile, nodes: &[PlacedNode]) -> Result<(), FileError> {
    let with_meshes = || nodes.iter().map(|it| &it.node).filter(|node| node.mesh().is_some());
    if with_meshes().all(|node| node.skin().is_none()) {
        let names: Vec<_> = with_meshes().take(40).map(|node| format!("`{}`", name_of(node))).collect();
        let meshes =
            if names.is_empty() { "no mesh".into() } else { format!("only the rigid {}", names.join(", ")) };
        let help = format!("it has {meshes}; bind a mesh to an armature, and export both with skinning on");
        return Err(FileError::new("bad-model", "has no skin", help));
    }
    // The crate follows a channel's target without testing it.
    let root = file.document.as_json();
    let mut targets = root.animations.iter().flat_map(|it| &it.channels).map(|channel| &channel.target);
    if targets.any(|it| it.node.value() >= root.nodes.len() || it.path == Checked::Invalid) {
        return Err(file.unsound("a clip moves something that is not a node"));
    }
    let channels = file.document.animations().flat_map(|it| it.channels());
    let keys = channels.fold(0_usize, |sum, channel| sum.saturating_add(channel.sampler().output().count()));
    if GltfFile::count_corners(nodes) > MAX_CORNERS || keys > MAX_KEYS {
        let help = "a character may have about 500,000 triangles and 10 million keys; export a lighter one";
        return Err(FileError::new("too-large", "is too detailed for a crowd", help));
    }
    Ok(())
}

impl Reader<'_> {
    fn rest(&self, joint: Option<usize>) -> Mat4 {
        joint.map_or(Mat4::IDENTITY, |joint| self.nodes[joint].transform.as_mat4())
    }

    fn joint(&self, joint: usize) -> Joint {
        let PlacedNode { ref node, parent, .. } = self.nodes[joint];
        let offset = (self.rest(Some(joint)).w_axis - self.rest(parent).w_axis).truncate();
        Joint { name: name_of(node), parent, offset }
    }

    fn meshes(&self) -> Result<Vec<Mesh>, FileError> {
        let mut meshes = Vec::new();
        for (joint, PlacedNode { node, .. }) in self.nodes.iter().enumerate() {
            let Some(mesh) = node.mesh() else { continue };
            let bindings = match node.skin() {
                Some(skin) => self.bindings(&skin)?,
                None => vec![(joint, self.rest(Some(joint)))],
            };
            for primitive in mesh.primitives() {
                let vertices = self.vertices(&primitive, &bindings, node.skin().is_some())?;
                let mut mesh = Mesh {
                    name: name_of(node),
                    material: primitive.material().index().map_or(0, |index| index + 1),
                    triangles: self.file.triangles(&primitive, vertices.len())?,
                    vertices,
                };
                if mesh.vertices.iter().any(|vertex| vertex.normal == Vec3::ZERO) {
                    mesh.smooth_normals();
                }
                meshes.extend((!mesh.triangles.is_empty()).then_some(mesh));
            }
        }
        Ok(meshes)
    }

    /// Each joint of a skin, with the matrix that takes its vertices to the rest pose.
    fn bindings(&self, skin: &gltf::Skin) -> Result<Vec<(usize, Mat4)>, FileError> {
        let damaged = || self.file.unsound("a skin is damaged, or has a bone that is not in the scene");
        let accessor = skin.inverse_bind_matrices();
        if accessor.is_some_and(|it| !self.file.is_sound(&it, Dimensions::Mat4, &[DataType::F32])) {
            return Err(damaged());
        }
        let mut inverses = skin.reader(|buffer| self.file.buffer(buffer)).read_inverse_bind_matrices();
        let bindings = skin.joints().map(|node| {
            let joint = self.joints[node.index()]?;
            let inverse = match &mut inverses {
                Some(inverses) => Mat4::from_cols_array_2d(&inverses.next()?),
                None => Mat4::IDENTITY,
            };
            Some((joint, self.rest(Some(joint)) * inverse))
        });
        bindings.collect::<Option<Vec<_>>>().filter(|all| !all.is_empty()).ok_or_else(damaged)
    }

    fn vertices(
        &self,
        primitive: &Primitive,
        bindings: &[(usize, Mat4)],
        is_skinned: bool,
    ) -> Result<Vec<Vertex>, FileError> {
        let positions = self.file.positions(primitive)?;
        let texture = primitive.material().pbr_metallic_roughness().base_color_texture();
        let uv_set = texture.map_or(0, |texture| texture.tex_coord());
        let attributes: [(_, _, &[DataType]); 4] = [
            (Semantic::Normals, Dimensions::Vec3, &[DataType::F32]),
            (Semantic::TexCoords(uv_set), Dimensions::Vec2, &FRACTIONS),
            (Semantic::Joints(0), Dimensions::Vec4, &[DataType::U8, DataType::U16]),
            (Semantic::Weights(0), Dimensions::Vec4, &FRACTIONS),
        ];
        for (semantic, dimensions, types) in attributes {
            let is_sound = |it| self.file.is_sound(&it, dimensions, types) && it.count() == positions.len();
            if !primitive.get(&semantic).is_none_or(is_sound) {
                return Err(self.file.damaged_vertices());
            }
        }
        let reader = primitive.reader(|buffer| self.file.buffer(buffer));
        let mut normals = reader.read_normals().into_iter().flatten();
        let mut uvs = reader.read_tex_coords(uv_set).into_iter().flat_map(|it| it.into_f32());
        let joints = reader.read_joints(0).into_iter().flat_map(|it| it.into_u16());
        let weights = reader.read_weights(0).into_iter().flat_map(|it| it.into_f32());
        let mut influences = joints.zip(weights).filter(|_| is_skinned);
        let vertex = |position: [f32; 3]| {
            let influence = influences.next().filter(|(_, weights)| are_weights(weights));
            let (joints, weights) = influence.unwrap_or(([0; 4], [1.0, 0.0, 0.0, 0.0]));
            let sum: f32 = weights.iter().sum();
            let mut vertex = Vertex { weights: weights.map(|weight| weight / sum), ..Vertex::default() };
            let mut matrix = Mat4::ZERO;
            for slot in (0..4).filter(|&slot| weights[slot] > 0.0) {
                let (joint, binding) = *bindings.get(usize::from(joints[slot]))?;
                vertex.joints[slot] = joint as u32;
                matrix += binding * vertex.weights[slot];
            }
            vertex.position = (matrix * Vec3::from(position).extend(1.0)).truncate();
            vertex.normal = (Mat3::from_mat4(matrix) * Vec3::from(normals.next().unwrap_or_default()))
                .normalize_or_zero();
            vertex.uv = uvs.next().map(Vec2::from).filter(|uv| uv.is_finite()).unwrap_or_default();
            Some(vertex)
        };
        positions.into_iter().map(vertex).collect::<Option<_>>().ok_or_else(|| self.file.damaged_vertices())
    }

    /// The first is for primitives that name none.
    fn materials(&self, neighbours: Neighbours) -> Result<Vec<Material>, FileError> {
        let mut images: Vec<Option<Arc<Image>>> = vec![None; self.file.document.images().len()];
        let mut materials = vec![Material { colour: [0.8; 3], texture: None, is_cut_out: false }];
        for material in self.file.document.materials() {
            let pbr = material.pbr_metallic_roughness();
            let index = pbr.base_color_texture().map(|info| info.texture().source().index());
            if let Some(index) = index.filter(|&index| images[index].is_none()) {
                images[index] = Some(Arc::new(self.image(index, neighbours)?));
            }
            let [red, green, blue, _] = pbr.base_color_factor().map(|part| part.clamp(0.0, 1.0));
            materials.push(Material {
                colour: [red, green, blue],
                texture: index.and_then(|index| images[index].clone()),
                is_cut_out: material.alpha_mode() != gltf::material::AlphaMode::Opaque,
            });
        }
        Ok(materials)
    }

    fn image(&self, index: usize, neighbours: Neighbours) -> Result<Image, FileError> {
        let image = &self.file.document.as_json().images[index];
        let view = image.buffer_view.and_then(|view| self.file.document.views().nth(view.value()));
        let bytes = match (view, &image.uri) {
            (Some(view), _) => self.file.bytes_of(&view).unwrap_or_default().to_vec(),
            (None, Some(uri)) => self.file.fetch(uri, "a texture", neighbours)?,
            (None, None) => Vec::new(),
        };
        let is_png = bytes.starts_with(b"\x89PNG");
        if !is_png && !bytes.starts_with(b"\xFF\xD8\xFF") {
            let help = "export it with its images as PNG or JPEG";
            return Err(FileError::new("bad-model", "has a texture that is neither PNG nor JPEG", help));
        }
        Ok(Image { bytes, is_png })
    }

    fn clip(&self, animation: &Animation) -> Result<Clip, FileError> {
        let name = animation.name().map_or_else(|| format!("clip {}", animation.index()), String::from);
        let mut clip = Clip { name, ..Clip::default() };
        for channel in animation.channels() {
            if self.add_channel(&mut clip, &channel).is_none() {
                let cause = format!("the keys of `{}` are damaged, or run past {MAX_SECONDS} s", clip.name);
                return Err(self.file.unsound(cause));
            }
        }
        Ok(clip)
    }

    /// Scales and morph targets are not animated. Gives `None` if the channel is damaged.
    fn add_channel(&self, clip: &mut Clip, channel: &Channel) -> Option<()> {
        use gltf::animation::Property;
        let Some(joint) = self.joints[channel.target().node().index()] else { return Some(()) };
        let (dimensions, types): (_, &[DataType]) = match channel.target().property() {
            Property::Translation => (Dimensions::Vec3, &[DataType::F32]),
            Property::Rotation => (Dimensions::Vec4, &[DataType::F32, DataType::I8, DataType::I16]),
            Property::Scale | Property::MorphTargetWeights => return Some(()),
        };
        let sampler = channel.sampler();
        let is_sound = self.file.is_sound(&sampler.input(), Dimensions::Scalar, &[DataType::F32])
            && self.file.is_sound(&sampler.output(), dimensions, types);
        let reader = is_sound.then(|| channel.reader(|buffer| self.file.buffer(buffer)))?;
        let times: Vec<f32> = reader.read_inputs()?.collect();
        if !times.is_sorted() || !times.iter().all(|time| time.abs() <= MAX_SECONDS) {
            return None;
        }
        clip.seconds = clip.seconds.max(*times.last()?);
        let above = Mat3::from_mat4(self.rest(self.nodes[joint].parent));
        match reader.read_outputs()? {
            ReadOutputs::Translations(values) => {
                let values =
                    values.map(|value| Some(above * Vec3::from(value)).filter(|&it| is_in_range(it)));
                clip.offsets.push(Track { joint, keys: keys(times, values, sampler.interpolation())? });
            }
            ReadOutputs::Rotations(values) => {
                let rest = Quat::from_array(self.nodes[joint].node.transform().decomposed().1);
                let values = values.into_f32().map(|value| {
                    let turn = Quat::from_array(value) * rest.conjugate();
                    // A mirrored parent reverses the sense of a turn.
                    let axis = (above * turn.xyz()).normalize_or_zero() * above.determinant().signum();
                    (axis * turn.xyz().length()).extend(turn.w).try_normalize().map(Quat::from_vec4)
                });
                clip.rotations.push(Track { joint, keys: keys(times, values, sampler.interpolation())? });
            }
            ReadOutputs::Scales(_) | ReadOutputs::MorphTargetWeights(_) => {}
        }
        Some(())
    }
}

fn are_weights(weights: &[f32; 4]) -> bool {
    weights.iter().all(|weight| (0.0..=1e6).contains(weight)) && weights.iter().sum::<f32>() > 1e-6
}

/// A spline has a tangent before and after each value. Only the values are kept.
fn keys<T>(times: Vec<f32>, values: impl Iterator<Item = Option<T>>, how: Interpolation) -> Option<Keys<T>> {
    let (first, stride) = if how == Interpolation::CubicSpline { (1, 3) } else { (0, 1) };
    let values: Vec<T> = values.skip(first).step_by(stride).collect::<Option<_>>()?;
    (values.len() == times.len()).then_some(Keys { times, values, is_stepped: how == Interpolation::Step })
}
