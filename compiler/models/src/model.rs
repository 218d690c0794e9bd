//! A skeleton with its meshes and clips.

use std::fmt;
use std::sync::Arc;

use glam::{Vec2, Vec3};

use crate::clip::Clip;
use crate::error::FileError;
use crate::formats::{Neighbours, is_gltf, other_format};

/// The most joints that may move a model's vertices, with their ancestors. An index then fits a byte.
pub const MAX_JOINTS: usize = 255;

#[derive(Clone, Default)]
pub struct Model {
    /// Parents come before their children.
    pub joints: Vec<Joint>,
    pub meshes: Vec<Mesh>,
    pub materials: Vec<Material>,
    pub clips: Vec<Clip>,
}

#[derive(Clone, Debug)]
pub struct Joint {
    pub name: String,
    pub parent: Option<usize>,
    /// From its parent, at rest.
    pub offset: Vec3,
}

/// Triangles of one material.
#[derive(Clone, Debug, Default)]
pub struct Mesh {
    pub name: String,
    pub material: usize,
    pub vertices: Vec<Vertex>,
    pub triangles: Vec<[u32; 3]>,
}

#[derive(Copy, Clone, Debug, Default)]
pub struct Vertex {
    pub position: Vec3,
    pub normal: Vec3,
    pub uv: Vec2,
    pub joints: [u32; 4],
    /// They add up to 1.
    pub weights: [f32; 4],
}

#[derive(Clone, Debug, PartialEq)]
pub struct Material {
    /// Linear red, green and blue. It tints the texture.
    pub colour: [f32; 3],
    pub texture: Option<Arc<Image>>,
    /// Whether the texture's clear parts are left out, as for hair.
    pub is_cut_out: bool,
}

/// A PNG or a JPEG, as it is stored.
#[derive(Debug, PartialEq)]
pub struct Image {
    pub bytes: Vec<u8>,
    pub is_png: bool,
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Model").field("joints", &self.joints.len()).finish_non_exhaustive()
    }
}

impl Model {
    /// Reads glTF or GLB.
    #[cfg_attr(not(feature = "gltf"), expect(unused_variables, reason = "nothing can be read"))]
    pub fn read(bytes: &[u8], neighbours: Neighbours) -> Result<Model, FileError> {
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        if !is_gltf(bytes) {
            let what = other_format(bytes).unwrap_or("of another format");
            let message = format!("is {what}, and a character is glTF or GLB");
            return Err(FileError::new("bad-model", message, "export it as one of those, with y up"));
        }
        #[cfg(feature = "gltf")]
        return crate::reading::read(bytes, neighbours);
        #[cfg(not(feature = "gltf"))]
        Err(FileError::needs_feature("bad-model", "must be read as glTF"))
    }

    /// Where each joint is at rest.
    pub fn rest_positions(&self) -> Vec<Vec3> {
        let mut positions: Vec<Vec3> = Vec::with_capacity(self.joints.len());
        for joint in &self.joints {
            positions.push(joint.parent.map_or(Vec3::ZERO, |parent| positions[parent]) + joint.offset);
        }
        positions
    }

    /// A joint, its parent, and so on up to a root.
    pub fn lineage(&self, joint: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(joint), |&joint| self.joints[joint].parent)
    }

    /// By joint, whether it or one below it moves any vertex. Control bones do not.
    pub fn joints_in_use(&self) -> Vec<bool> {
        let mut is_used = vec![false; self.joints.len()];
        for vertex in self.meshes.iter().flat_map(|mesh| &mesh.vertices) {
            for (joint, weight) in vertex.joints.into_iter().zip(vertex.weights) {
                is_used[joint as usize] |= weight > 0.0;
            }
        }
        for (index, joint) in self.joints.iter().enumerate().rev() {
            if let Some(parent) = joint.parent {
                is_used[parent] |= is_used[index];
            }
        }
        is_used
    }
}

impl Material {
    /// The linear parts of a colour in sRGB.
    pub fn linear(srgb: [u8; 3]) -> [f32; 3] {
        srgb.map(|part| match f32::from(part) / 255.0 {
            dark @ ..=0.04045 => dark / 12.92,
            part => libm::powf((part + 0.055) / 1.055, 2.4),
        })
    }
}

impl Mesh {
    /// Gives each vertex the mean normal of its triangles.
    pub fn smooth_normals(&mut self) {
        let mut sums = vec![Vec3::ZERO; self.vertices.len()];
        for triangle in &self.triangles {
            let [a, b, c] = triangle.map(|corner| self.vertices[corner as usize].position);
            for &corner in triangle {
                sums[corner as usize] += (b - a).cross(c - a);
            }
        }
        for (vertex, sum) in self.vertices.iter_mut().zip(sums) {
            vertex.normal = sum.normalize_or(Vec3::Y);
        }
    }
}
