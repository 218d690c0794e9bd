//! All that the people who share a skeleton have in common.

use crowdc_models::{Character, Joint, Material, Mesh};

use crate::character::{self, Clips};
use crate::human;
use crate::rig::Rig;

/// The first level is the finest.
pub const LEVELS_OF_DETAIL: usize = 3;

pub struct Figure {
    pub name: String,
    /// Parents come before their children.
    pub joints: Vec<Joint>,
    /// The joints whose offsets a pose may change, in rising order.
    pub sliding: Vec<usize>,
    pub rig: Rig,
    /// Each build has meshes for each level of detail.
    pub builds: Vec<[Vec<Mesh>; LEVELS_OF_DETAIL]>,
    pub outfits: Vec<Outfit>,
    /// The scales that people are dealt in turn.
    pub statures: Vec<f32>,
    pub(crate) motion: Motion,
}

pub(crate) enum Motion {
    Human,
    Clips(Clips),
}

/// A build, with a material for each index that its meshes name.
pub struct Outfit {
    pub build: usize,
    pub materials: Vec<Material>,
    /// Its wearers' stature is multiplied by this.
    pub scale: f32,
}

/// What one person looks like.
#[derive(Copy, Clone, Debug, PartialEq)]
pub struct Appearance {
    pub outfit: usize,
    pub scale: f32,
    /// The seed of the person's own habits.
    pub manner: u64,
}

impl Figure {
    pub fn human() -> Figure {
        human::figure()
    }

    /// Of the clips that are not named in the scene, it keeps those for which `is_action` holds of their names.
    pub fn of(character: &Character, is_action: impl Fn(&str) -> bool) -> Figure {
        character::figure(character, is_action)
    }

    pub fn is_built_in(&self) -> bool {
        matches!(self.motion, Motion::Human)
    }

    /// The scale of a person with a body of that radius. A narrow one is a child.
    fn growth(&self, radius: f32) -> f32 {
        const GROWN_UP: f32 = 0.17;
        if self.is_built_in() { (radius / GROWN_UP).clamp(0.5, 1.0) } else { 1.0 }
    }

    pub fn appearance(&self, id: u64, radius: f32) -> Appearance {
        let outfit = (id % self.outfits.len() as u64) as usize;
        let stature = self.statures[(id % self.statures.len() as u64) as usize];
        Appearance { outfit, scale: stature * self.outfits[outfit].scale * self.growth(radius), manner: id }
    }

    /// The index of the action or the posture that a script's name stands for, if the figure has one.
    pub fn action(&self, name: &str) -> Option<usize> {
        let name = name.to_lowercase();
        match &self.motion {
            Motion::Human => human::action(&name),
            Motion::Clips(clips) => clips.actions.iter().position(|(known, _)| *known == name),
        }
    }

    /// By joint, whether it is above the waist.
    pub fn upper_body(&self) -> Vec<bool> {
        let mut is_upper = vec![false; self.joints.len()];
        for (index, joint) in self.joints.iter().enumerate() {
            is_upper[index] = Some(index) == self.rig.spine || joint.parent.is_some_and(|it| is_upper[it]);
        }
        is_upper
    }
}
