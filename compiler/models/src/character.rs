//! An author's model, with what its scene says of it.

use std::sync::Arc;

use crate::bones::Bones;
use crate::model::Model;

/// Clips are indices into the model's.
#[derive(Clone, Debug)]
pub struct Character {
    pub name: String,
    pub model: Arc<Model>,
    /// The metres that it is scaled to.
    pub height: Option<f32>,
    pub standing: usize,
    /// Each clip for walking or running, with its speed if that is given.
    pub walks: Vec<(usize, Option<f32>)>,
    /// The clips of actions and postures, by their names in lower case.
    pub clips: Vec<(String, usize)>,
    pub bones: Bones,
    /// The names of the meshes that are left out.
    pub hidden: Vec<String>,
    /// The declared groups whose members it plays. With none, it plays all that no other character does.
    pub groups: Vec<u32>,
}
