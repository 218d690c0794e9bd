//! The figures that play a scene's people.

use std::fmt;
use std::sync::{Arc, LazyLock};

use crowdc_figures::{Figure, Grip};
use rustc_hash::FxHashSet;

use crate::{AgentView, HandShape, World};

pub static HUMAN: LazyLock<Arc<Figure>> = LazyLock::new(|| Arc::new(Figure::human()));

/// The built-in figure, and then one for each `CHARACTER`.
#[derive(Clone)]
pub struct Cast {
    pub figures: Vec<Arc<Figure>>,
}

impl Cast {
    pub fn of(world: &World) -> Cast {
        let program = world.scene().program();
        let mut figures = vec![HUMAN.clone()];
        if !program.scene.characters.is_empty() {
            let strings: FxHashSet<_> = program.strings.iter().map(|text| text.to_lowercase()).collect();
            let characters = program.scene.characters.iter();
            figures.extend(characters.map(|it| Arc::new(Figure::of(it, |name| strings.contains(name)))));
        }
        Cast { figures }
    }

    /// An index into `figures`. The built-in figure stands in for a character that an edit has added since.
    pub fn figure_of(&self, world: &World, agent: &AgentView) -> usize {
        let Some(name) = agent.character().and_then(|index| world.scene().characters().nth(index)) else {
            return 0;
        };
        self.figures.iter().skip(1).position(|figure| figure.name == name).map_or(0, |index| index + 1)
    }
}

impl fmt::Debug for Cast {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_list().entries(self.figures.iter().map(|figure| &figure.name)).finish()
    }
}

pub fn grip_of(shape: HandShape) -> Grip {
    match shape {
        HandShape::Grasp => Grip::Grasp,
        HandShape::Point => Grip::Point,
        HandShape::Pinch => Grip::Pinch,
        HandShape::Flat => Grip::Flat,
        HandShape::Fist => Grip::Fist,
    }
}
