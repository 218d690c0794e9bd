//! Skinned models, and reading glTF. This crate is internal, and has no stable API.
//!
//! A model has y up and faces +z, so its left is +x. At rest no joint is turned, so a skeleton is only its offsets.

mod bones;
mod character;
mod clip;
mod error;
mod formats;
#[cfg(feature = "gltf")]
mod gltf_file;
mod model;
#[cfg(feature = "gltf")]
mod reading;

pub use bones::{Bone, Bones, Side};
pub use character::Character;
pub use clip::{Clip, Keys, Track};
pub use error::FileError;
pub use formats::{Neighbours, is_gltf, other_format};
#[cfg(feature = "gltf")]
pub use gltf_file::GltfFile;
pub use model::{Image, Joint, MAX_JOINTS, Material, Mesh, Model, Vertex};
