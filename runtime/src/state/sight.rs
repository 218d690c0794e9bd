//! Lines of sight in a program's plan.

use std::collections::BTreeMap;

use crowdc_compiler::Program;
use crowdc_compiler::scene::Floor;
use crowdc_motion::{Eye, Heights, Motion, Sight, Target};
use glam::DVec2;

use crate::layout::layout_of;
use crate::state::shared::Shared;

/// Every `TALL` of a program.
pub fn heights_of(program: &Program) -> Heights {
    // In a mesh no outline hides anything, so every obstacle must be listed.
    let is_mesh = program.scene.level.as_ref().is_some_and(|level| level.solids.is_some());
    let low = |floor: &Floor| {
        let mut all =
            BTreeMap::from_iter((0..floor.obstacles.len()).filter(|_| is_mesh).map(|at| (at, f64::INFINITY)));
        all.extend(floor.low_obstacles.iter().copied());
        all.into_iter().collect()
    };
    Heights {
        obstacles: program.scene.floors.iter().map(low).collect(),
        footprints: program
            .objects
            .placed
            .iter()
            .flat_map(|object| &object.footprint_heights)
            .copied()
            .collect(),
    }
}

pub fn sight_in(program: &Program, motion: &Motion) -> Sight {
    let heights = heights_of(program);
    let has_low = heights.obstacles.iter().any(|low| !low.is_empty());
    let floors = if has_low { layout_of(program).floors } else { Vec::new() };
    motion.sight(&floors, heights)
}

/// Whether something at that offset lies in a field of view that wide.
pub fn is_in_field(heading: DVec2, offset: DVec2, degrees: f64) -> bool {
    let off_axis = || libm::atan2(heading.perp_dot(offset).abs(), heading.dot(offset)).to_degrees();
    degrees >= 360.0 || offset == DVec2::ZERO || off_axis() <= degrees / 2.0
}

impl Shared {
    /// Whether nothing lies between two eyes.
    pub fn sees(&self, a: Eye, b: Eye) -> bool {
        let sight = self.sight.get_or_init(|| sight_in(&self.program, &self.motion));
        self.motion.sees(sight, a, b)
    }

    /// A body's eye, or that of somebody who would stand at the target.
    pub fn eye_at(&self, target: Target) -> Eye {
        match target {
            Target::Body(slot) => self.motion.eye_of(slot),
            _ => self.motion.eye_at(self.location_of(target)),
        }
    }
}
