//! Adds what the streets bring to a scene: their places, and their ground.

use crowdc_grammar::plan::words;
use crowdc_grammar::{Diagnostic, Name, Span};
use crowdc_streets::{LandmarkKind, Streets};
use rustc_hash::FxHashMap;

use super::floor_plan::FloorPlan;
use crate::lower::context::unit::Unit;
use crate::scene::{Place, Polygon};

/// Each is numbered, as in `high_street_2`. A number is left out if the scene has a place of that name.
pub fn declare_landmarks(unit: &mut Unit, streets: &Streets, span: Span) {
    let mut numbers = FxHashMap::<String, usize>::default();
    for landmark in &streets.landmarks {
        let (own, kind) = (words(&landmark.name).to_lowercase(), landmark.kinds[0]);
        let stem = match kind {
            _ if own.is_empty() => kind.tag().into(),
            LandmarkKind::BusStop | LandmarkKind::TramStop => format!("{}_{own}", kind.tag()),
            _ if own.starts_with(char::is_alphabetic) => own,
            _ => format!("{}_{own}", kind.tag()),
        };
        let number = numbers.entry(stem.clone()).or_default();
        let text = loop {
            *number += 1;
            if unit.symbols.places.get(&format!("{stem}_{number}")).is_none() {
                break format!("{stem}_{number}");
            }
        };
        let scene = &mut unit.program.scene;
        let index = scene.places.len();
        for tag in landmark.kinds.iter().filter_map(|kind| unit.symbols.tags.get(kind.tag())) {
            scene.tags[tag].places.push(index as u32);
        }
        let region = landmark.region.as_ref().map(|ring| ring.iter().copied().map(Into::into).collect());
        scene.places.push(Place {
            position: landmark.position.map(Into::into),
            region,
            ..Place::named(text.clone())
        });
        unit.symbols.places.declare(&Name { text, span }, index);
    }
}

impl FloorPlan {
    /// The roadway is an obstacle that people see across, so it also cuts any ground that the scene lays over it.
    pub fn add_streets(&mut self, unit: &mut Unit) {
        let Some(plan) = &mut unit.program.scene.streets else { return };
        if self.is_level {
            let error = Diagnostic::error(
                "misplaced",
                plan.span,
                "streets are level, so they cannot go with a mesh or a ramp",
            );
            return unit
                .reporter
                .report(error.help("give the scene's own floors a `HEIGHT`, and join them by STAIRS"));
        }
        let floor = &mut self.floors[0];
        if floor.walkable.is_empty() {
            floor.span = plan.span;
        }
        plan.own_ground =
            floor.walkable.iter().map(|it| crowdc_streets::oriented(&it.outline, &it.holes)).collect();
        let polygon = |rings: &crowdc_streets::Polygon| Polygon {
            outline: rings[0].clone(),
            holes: rings[1..].to_vec(),
        };
        let ground = &plan.streets.ground;
        floor.walkable.extend(ground.pavements.iter().chain(&ground.roadway).map(polygon));
        plan.obstacles = floor.obstacles.len()..floor.obstacles.len() + ground.roadway.len();
        floor.low_obstacles.extend(plan.obstacles.clone().map(|index| (index, 0.0)));
        floor.obstacles.extend(ground.roadway.iter().map(polygon));
    }
}
