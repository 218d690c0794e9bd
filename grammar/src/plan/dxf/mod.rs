//! Reads the model space of a DXF drawing, as text or binary, of any release.
//!
//! The file is kept as entities and blocks. Only those on the layers that a scene picks are turned into figures, since
//! how finely a curve is cut depends on the unit, which the scene may give.

mod blocks;
mod curves;
mod entities;
mod hatches;
mod pairs;
mod sections;
mod text;

use std::collections::HashMap;

pub use sections::read;

use super::selection::folded;

pub struct Drawing {
    /// The first is layer `0`.
    pub layers: Vec<Layer>,
    /// Indices into `layers`, by their folded names.
    layer_numbers: HashMap<String, usize>,
    /// The name of its unit, and how many make a metre.
    unit: Option<(&'static str, f64)>,
    model: Vec<Entity>,
    /// By their folded names.
    blocks: HashMap<String, Block>,
}

pub struct Layer {
    pub name: String,
    /// Whether the model space shows anything on it.
    pub is_used: bool,
}

#[derive(Default)]
struct Block {
    /// The `BLOCK` itself, with the base point and the flags.
    head: Entity,
    entities: Vec<Entity>,
}

#[derive(Default)]
struct Entity {
    /// Such as `LINE`.
    kind: String,
    layer: usize,
    /// The folded name of a block, or of the block that an `INSERT` places.
    block: String,
    /// The first line of its text.
    text: String,
    /// The numbers with their group codes. A `POLYLINE` also has those of its vertices, each after a code 0.
    numbers: Vec<(u16, f64)>,
}

impl Drawing {
    pub fn layer_named(&self, name: &str) -> Option<usize> {
        self.layer_numbers.get(&folded(name)).copied()
    }
}

impl Entity {
    fn fields(&self) -> Fields<'_> {
        Fields(&self.numbers)
    }
}

/// Some numbers of an entity, to be looked up by their group codes. One that is left out is 0.
#[derive(Copy, Clone)]
struct Fields<'a>(&'a [(u16, f64)]);

impl<'a> Fields<'a> {
    fn all(self, code: u16) -> impl Iterator<Item = f64> {
        self.0.iter().filter(move |it| it.0 == code).map(|it| it.1)
    }

    fn get(self, code: u16) -> Option<f64> {
        self.all(code).next()
    }

    fn number(self, code: u16) -> f64 {
        self.get(code).unwrap_or(0.0)
    }

    fn has_flag(self, code: u16, flags: u32) -> bool {
        self.number(code) as u32 & flags != 0
    }

    /// The point whose x has that code.
    fn point(self, code: u16) -> glam::DVec2 {
        glam::DVec2::new(self.number(code), self.number(code + 10))
    }

    fn points(self, code: u16) -> Vec<glam::DVec2> {
        self.all(code).zip(self.all(code + 10)).map(Into::into).collect()
    }

    /// What comes before the first of that code.
    fn before(self, code: u16) -> Fields<'a> {
        Fields(&self.0[..self.0.iter().take_while(|it| it.0 != code).count()])
    }

    /// The runs that each begin with that code.
    fn runs(self, code: u16) -> impl Iterator<Item = Fields<'a>> {
        self.0[self.before(code).0.len()..].chunk_by(move |_, next| next.0 != code).map(Fields)
    }
}
