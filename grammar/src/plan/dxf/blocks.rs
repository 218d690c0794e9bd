//! Places each block where it is inserted, and gathers what lies on the picked layers.

use std::collections::{BTreeMap, BTreeSet};

use glam::{DAffine3, DVec3};

use super::entities::{Pen, too_many_corners};
use super::{Block, Content, Drawing, Entity, Insert, LAYER_ZERO, Layer};
use crate::parsing::wording::quoted;
use crate::plan::sketch::{Label, Piece};
use crate::plan::{Fault, Figure, MAX_CORNERS, MAX_NESTING, Sketch};

/// The most entities and vertices of a drawing in which each block is written out wherever it is inserted.
const MAX_WRITTEN_OUT: u64 = 50_000_000;

/// The most kinds of entities, or layers, that a note lists.
const MOST_NOTED: usize = 10;

/// What a block comes to when it is written out.
#[derive(Copy, Clone, Default)]
struct Extent {
    size: u64,
    depth: usize,
    /// Whether it has figures on layer 0.
    inherits: bool,
}

struct Survey<'a> {
    blocks: &'a [Block],
    layers: &'a mut [Layer],
    extents: Vec<Option<Extent>>,
}

impl Survey<'_> {
    fn measure(&mut self, entities: &[Entity], depth: usize) -> Result<Extent, Fault> {
        let mut whole = Extent::default();
        for entity in entities {
            let (size, has_figures) = match &entity.content {
                Content::Shape(shape) => (shape.size() as u64, true),
                Content::Text { .. } => (0, false),
                Content::Unread(_) => (0, true),
                Content::Insert(insert) => {
                    let inner = self.measure_block(insert.block, depth)?;
                    whole.depth = whole.depth.max(inner.depth + 1);
                    let [columns, rows] = insert.grid.map(u64::from);
                    ((columns * rows).saturating_mul(inner.size + 1), inner.inherits)
                }
            };
            if entity.layer == LAYER_ZERO && depth > 0 {
                whole.inherits |= has_figures;
            } else {
                self.layers[entity.layer].is_used |= has_figures;
            }
            whole.size = size.saturating_add(whole.size + 1);
            if whole.size > MAX_WRITTEN_OUT {
                let message = format!(
                    "has more than {MAX_WRITTEN_OUT} entities and vertices once its blocks are written out"
                );
                return Err(Fault::new("too-large", message, "export only the layers of the plan"));
            }
        }
        Ok(whole)
    }

    /// `depth` is how many blocks lie around the `INSERT`.
    fn measure_block(&mut self, number: usize, depth: usize) -> Result<Extent, Fault> {
        let block = &self.blocks[number];
        let extent = match self.extents[number] {
            None if depth < MAX_NESTING => self.measure(&block.entities, depth + 1)?,
            Some(known) if depth + known.depth < MAX_NESTING => known,
            _ => {
                let name = quoted(&block.name);
                let message = format!(
                    "has a block {name} that holds itself, or is nested more than {MAX_NESTING} deep"
                );
                return Err(Fault::new(
                    "too-deep",
                    message,
                    "explode the outer blocks, or audit the drawing",
                ));
            }
        };
        self.extents[number] = Some(extent);
        Ok(extent)
    }
}

impl Drawing {
    /// Finds the layers that are used, and refuses blocks that are too deep or too many before any is placed.
    pub(super) fn survey(&mut self) -> Result<(), Fault> {
        let extents = vec![None; self.blocks.len()];
        Survey { blocks: &self.blocks, layers: &mut self.layers, extents }.measure(&self.model, 0)?;
        if !self.layers.iter().any(|layer| layer.is_used) {
            let help = "export the model, and not a layout or a picture of it";
            return Err(Fault::new("bad-plan", "has no lines in its model space", help));
        }
        Ok(())
    }

    /// For each layer, how many words its name shares with the picked ones. `L1-text` goes with `L1-rooms`.
    fn kinships(&self, picked: &[bool]) -> Vec<usize> {
        let words = |layer: &Layer| -> BTreeSet<String> {
            let parts = layer.name.split(|letter: char| !letter.is_alphanumeric());
            parts.filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
        };
        let own = self.layers.iter().zip(picked).filter(|it| *it.1).flat_map(|it| words(it.0)).collect();
        self.layers.iter().map(|layer| words(layer).intersection(&own).count()).collect()
    }

    /// `units` is how many of the scene's `UNITS` make a metre. Without them or a unit of its own, it is in metres.
    pub fn sketch(&self, picked: &[bool], units: Option<f64>, wants_labels: bool) -> Result<Sketch, Fault> {
        let own_unit = self.unit.filter(|_| units.is_none());
        let per_metre = units.or(own_unit.map(|it| it.1)).unwrap_or(1.0);
        let mut placer = Placer {
            drawing: self,
            picked,
            wants_labels,
            kinships: self.kinships(picked),
            sketch: Sketch { per_metre, own_unit, is_drawing: true, ..Sketch::default() },
            corners: 0,
            unread: BTreeMap::new(),
            other_layers: BTreeSet::new(),
        };
        placer.place_all(&self.model, DAffine3::from_scale(DVec3::splat(1.0 / per_metre)), LAYER_ZERO)?;
        let unread = placer.unread.iter().map(|(kind, count)| format!("{count} {}", quoted(kind)));
        let other_layers = placer.other_layers.iter().map(|&layer| quoted(&self.layers[layer].name));
        Ok(Sketch {
            unread: unread.take(MOST_NOTED).collect(),
            other_layers: other_layers.take(MOST_NOTED).collect(),
            ..placer.sketch
        })
    }
}

struct Placer<'a> {
    drawing: &'a Drawing,
    picked: &'a [bool],
    wants_labels: bool,
    /// By layer.
    kinships: Vec<usize>,
    sketch: Sketch,
    corners: usize,
    /// How many entities of each kind have not been read.
    unread: BTreeMap<&'a str, usize>,
    /// The layers of blocks that are inserted on a picked layer, and draw nothing on any.
    other_layers: BTreeSet<usize>,
}

impl<'a> Placer<'a> {
    /// Entities on layer 0 take the `inherited` layer.
    fn place_all(
        &mut self,
        entities: &'a [Entity],
        placement: DAffine3,
        inherited: usize,
    ) -> Result<(), Fault> {
        for entity in entities {
            let number = if entity.layer == LAYER_ZERO { inherited } else { entity.layer };
            let (layer, is_picked) = (&self.drawing.layers[number], self.picked[number]);
            let mut pen = Pen::new(placement);
            match entity.content {
                _ if layer.is_frozen && !is_picked => {}
                Content::Insert(ref insert) => self.insert(insert, placement, number)?,
                Content::Text { ref text, point, height }
                    if self.wants_labels && (is_picked || !layer.is_off) =>
                {
                    if let Ok([point]) = pen.place(&[point]).as_deref() {
                        let label = Label {
                            text: text.clone(),
                            point: *point,
                            height: pen.scaled(height),
                            is_picked,
                            layer: number,
                            kinship: self.kinships[number],
                        };
                        self.sketch.labels.push(label);
                    }
                }
                Content::Shape(ref shape) if is_picked => {
                    let figures = pen.draw(shape)?;
                    // Where the boundaries of a hatch cross, it has more corners than were drawn.
                    pen.corners = pen.corners.max(figures.iter().map(Figure::corners).sum());
                    let figures = figures.into_iter().filter(|figure| figure.corners() > 0);
                    self.sketch.pieces.extend(figures.map(|figure| Piece { figure, name: None, span: None }));
                }
                Content::Unread(ref kind) if is_picked => *self.unread.entry(kind).or_default() += 1,
                _ => {}
            }
            self.corners += pen.corners;
            if self.corners > MAX_CORNERS {
                return Err(too_many_corners());
            }
        }
        Ok(())
    }

    fn insert(&mut self, insert: &Insert, placement: DAffine3, layer: usize) -> Result<(), Fault> {
        let block = &self.drawing.blocks[insert.block];
        let outer = placement * insert.frame;
        let inner = DAffine3::from_scale(insert.scale) * DAffine3::from_translation(-block.base);
        let [columns, rows] = insert.grid;
        let pieces = self.sketch.pieces.len();
        for (row, column) in (0..rows).flat_map(|row| (0..columns).map(move |column| (row, column))) {
            let offset =
                DAffine3::from_translation(insert.spacing * DVec3::new(column.into(), row.into(), 0.0));
            self.place_all(&block.entities, outer * offset * inner, layer)?;
        }
        if self.picked[layer] && self.sketch.pieces.len() == pieces {
            let drawn = block.entities.iter().filter(|it| !matches!(it.content, Content::Text { .. }));
            let is_missed = |&own: &usize| own != LAYER_ZERO && !self.picked[own];
            self.other_layers.extend(drawn.map(|it| it.layer).filter(is_missed));
        }
        Ok(())
    }
}
