//! Places each block where it is inserted, and gathers what lies on the picked layers.

use std::collections::{BTreeMap, HashMap};

use glam::{DAffine2, DMat2, DVec2};

use super::curves::direction;
use super::entities::{plane_of, too_many_corners};
use super::{Block, Drawing, Entity, Layer};
use crate::parsing::wording::quoted;
use crate::plan::sketch::Piece;
use crate::plan::{Fault, Figure, MAX_CORNERS, MAX_NESTING, Sketch};

/// The most entities and numbers of a drawing in which each block is written out wherever it is inserted.
const MAX_VALUES: u64 = 100_000_000;

/// The flag of a block that is another file.
const EXTERNAL: u32 = 4;

impl Entity {
    /// The columns and rows of an `INSERT`.
    fn grid(&self) -> [u32; 2] {
        [70, 71].map(|code| (self.fields().number(code) as u32).max(1))
    }
}

/// What a block comes to when it is written out.
#[derive(Copy, Clone, Default)]
struct Extent {
    values: u64,
    depth: usize,
    /// Whether it has figures on layer 0, which take the layer of the `INSERT`.
    inherits: bool,
}

struct Survey<'a> {
    blocks: &'a HashMap<String, Block>,
    layers: &'a mut [Layer],
    extents: HashMap<&'a str, Extent>,
}

impl<'a> Survey<'a> {
    fn measure(&mut self, entities: &'a [Entity], depth: usize) -> Result<Extent, Fault> {
        let mut whole = Extent::default();
        for entity in entities {
            let mut values = 1 + entity.numbers.len() as u64;
            let mut shows = !entity.is_annotation();
            if let Some(block) = self.blocks.get(&entity.block).filter(|_| entity.kind == "INSERT") {
                let inner = match self.extents.get(&*entity.block) {
                    None if depth < MAX_NESTING => self.measure(&block.entities, depth + 1)?,
                    Some(&known) if depth + known.depth < MAX_NESTING => known,
                    _ => {
                        let name = quoted(&entity.block);
                        let message = format!("has a block {name} that holds itself, or is nested more than {MAX_NESTING} deep");
                        return Err(Fault::new("too-deep", message, "explode the outer blocks, or audit the drawing"));
                    }
                };
                self.extents.insert(&entity.block, inner);
                let [columns, rows] = entity.grid().map(u64::from);
                values = values.saturating_add((columns * rows).saturating_mul(inner.values + 1));
                whole.depth = whole.depth.max(inner.depth + 1);
                shows = inner.inherits;
            }
            if entity.layer == 0 && depth > 0 {
                whole.inherits |= shows;
            } else {
                self.layers[entity.layer].is_used |= shows;
            }
            whole.values = whole.values.saturating_add(values);
            if whole.values > MAX_VALUES {
                let message = format!("has more than {MAX_VALUES} values once its blocks are written out");
                return Err(Fault::new("too-large", message, "export only the layers of the plan"));
            }
        }
        Ok(whole)
    }
}

impl Drawing {
    /// Finds the layers that are used, and refuses blocks that are too deep or too many before any is placed.
    pub(super) fn survey(&mut self) -> Result<(), Fault> {
        Survey { blocks: &self.blocks, layers: &mut self.layers, extents: HashMap::new() }.measure(&self.model, 0)?;
        if !self.layers.iter().any(|layer| layer.is_used) {
            let help = "export the model, and not a layout or a picture of it";
            return Err(Fault::new("bad-plan", "has no lines in its model space", help));
        }
        Ok(())
    }

    /// `units` is how many of the scene's `UNITS` make a metre. Without them or a unit of its own, it is in metres.
    pub fn sketch(&self, picked: &[bool], units: Option<f64>, wants_labels: bool) -> Result<Sketch, Fault> {
        let own_unit = self.unit.filter(|_| units.is_none());
        let per_metre = units.or(own_unit.map(|it| it.1)).unwrap_or(1.0);
        let sketch = Sketch { per_metre, own_unit, is_drawing: true, ..Sketch::default() };
        let mut placer = Placer { drawing: self, picked, wants_labels, sketch, corners: 0, unread: BTreeMap::new() };
        placer.place_all(&self.model, DAffine2::from_scale(DVec2::splat(1.0 / per_metre)), 0)?;
        let unread = placer.unread.iter().take(10).map(|(kind, count)| format!("{count} {}", quoted(kind)));
        Ok(Sketch { unread: unread.collect(), ..placer.sketch })
    }
}

struct Placer<'a> {
    drawing: &'a Drawing,
    picked: &'a [bool],
    wants_labels: bool,
    sketch: Sketch,
    corners: usize,
    /// How many entities of each kind have not been read.
    unread: BTreeMap<&'a str, usize>,
}

impl<'a> Placer<'a> {
    /// Entities on layer 0 take the `inherited` layer.
    fn place_all(&mut self, entities: &'a [Entity], placement: DAffine2, inherited: usize) -> Result<(), Fault> {
        for entity in entities {
            let layer = if entity.layer == 0 { inherited } else { entity.layer };
            if entity.kind == "INSERT" {
                self.insert(entity, placement, layer)?;
            } else if self.wants_labels && let Some(label) = entity.label(placement, self.picked[layer]) {
                self.sketch.labels.push(label);
                self.corners += 1;
            } else if self.picked[layer] && !entity.is_annotation() {
                match entity.figures(placement)? {
                    Some(figures) => self.add(figures),
                    None => *self.unread.entry(&entity.kind).or_default() += 1,
                }
            }
            if self.corners > MAX_CORNERS {
                return Err(too_many_corners());
            }
        }
        Ok(())
    }

    fn add(&mut self, figures: Vec<Figure>) {
        self.corners += figures.iter().map(Figure::corners).sum::<usize>().max(1);
        let figures = figures.into_iter().filter(|figure| figure.corners() > 0);
        self.sketch.pieces.extend(figures.map(|figure| Piece { figure, name: None, span: None }));
    }

    fn insert(&mut self, insert: &'a Entity, placement: DAffine2, layer: usize) -> Result<(), Fault> {
        let block = self.drawing.blocks.get(&insert.block);
        if block.is_none_or(|it| it.entities.is_empty() && it.head.fields().has_flag(70, EXTERNAL)) && self.picked[layer] {
            *self.unread.entry("XREF").or_default() += 1;
        }
        let Some(block) = block.filter(|it| !it.entities.is_empty()) else { return Ok(()) };
        let fields = insert.fields();
        let along = direction(fields.number(50).to_radians());
        let turned = DAffine2::from_mat2_translation(DMat2::from_cols(along, along.perp()), fields.point(10));
        let outer = placement * plane_of(fields) * turned;
        let scale = DVec2::from([41, 42].map(|code| fields.get(code).filter(|&it| it != 0.0).unwrap_or(1.0)));
        let inner = DAffine2::from_scale(scale) * DAffine2::from_translation(-block.head.fields().point(10));
        let spacing = DVec2::new(fields.number(44), fields.number(45));
        let [columns, rows] = insert.grid();
        for (row, column) in (0..rows).flat_map(|row| (0..columns).map(move |column| (row, column))) {
            let offset = DAffine2::from_translation(spacing * DVec2::new(column.into(), row.into()));
            self.place_all(&block.entities, outer * offset * inner, layer)?;
        }
        Ok(())
    }
}
