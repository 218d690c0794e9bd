//! What changes evenly over time: commands, shapes, moving objects and their riders.

use std::collections::BTreeMap;

use glam::{DVec3, Vec2};
use serde::{Deserialize, Serialize};

use crate::state::handle::Handle;
use crate::state::objects::Serial;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Moving {
    /// By the object and the offset of the value. Only x counts.
    pub values: BTreeMap<(u32, u32), Glide>,
    /// The shifts of objects.
    pub travels: BTreeMap<u32, Glide>,
    /// By object, the process that waits for its travel to end.
    #[serde(default)]
    pub drivers: BTreeMap<u32, Serial>,
    /// Each rider with its object, and its offset from the object's position.
    pub riders: BTreeMap<Handle, (u32, Glide)>,
    /// The velocity at which each rider has walked on its object in the last step, unless it stood.
    #[serde(default)]
    pub strolls: BTreeMap<Handle, Vec2>,
}

#[derive(Copy, Clone, Serialize, Deserialize)]
pub struct Glide {
    pub from: DVec3,
    pub to: DVec3,
    pub began: u64,
    pub steps: u64,
}

impl Glide {
    pub fn is_over(&self, step: u64) -> bool {
        step.saturating_sub(self.began) >= self.steps
    }

    pub fn at(&self, step: u64) -> DVec3 {
        if self.is_over(step) {
            self.to
        } else {
            self.from.lerp(self.to, step.saturating_sub(self.began) as f64 / self.steps as f64)
        }
    }
}

impl Moving {
    pub fn ride_of(&self, agent: Handle) -> Option<u32> {
        self.riders.get(&agent).map(|&(object, _)| object)
    }

    pub fn is_travelling(&self, object: u32) -> bool {
        self.travels.contains_key(&object)
    }

    /// `is_kept` says whether an object's values still lie where they did. Returns the riders of those that are gone.
    pub fn renumber(
        &mut self,
        object: impl Fn(u32) -> Option<u32>,
        is_kept: impl Fn(u32) -> bool,
    ) -> Vec<Handle> {
        let values = std::mem::take(&mut self.values).into_iter().filter(|&((old, _), _)| is_kept(old));
        self.values =
            values.filter_map(|((old, offset), glide)| Some(((object(old)?, offset), glide))).collect();
        self.travels = std::mem::take(&mut self.travels)
            .into_iter()
            .filter_map(|(old, glide)| Some((object(old).filter(|_| is_kept(old))?, glide)))
            .collect();
        self.drivers = std::mem::take(&mut self.drivers)
            .into_iter()
            .filter_map(|(old, serial)| Some((object(old).filter(|_| is_kept(old))?, serial)))
            .collect();
        self.riders
            .extract_if(.., |_, (ride, _)| object(*ride).map(|new| *ride = new).is_none())
            .map(|(rider, _)| rider)
            .collect()
    }
}
