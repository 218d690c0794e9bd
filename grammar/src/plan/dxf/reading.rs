//! Keeps what a plan needs of all that a DXF file holds: its unit, its layers, and what its model space shows.

use std::collections::HashMap;

use cadkit_core::{Attribute, EntityKind, LengthUnit, Limits, ModelKind, Props, ReadOptions, Value};
use cadkit_dxf::native::Tokenizer;
use glam::{DAffine3, DVec3};

use super::audit::{Details, SAVE_AGAIN, audit};
use super::curves::{Spline, direction};
use super::hatches::Hatch;
use super::{Block, Content, Drawing, Entity, Insert, Layer, Shape, axes_of, point_of, vector_of};
use crate::MAX_NAME_LENGTH;
use crate::plan::selection::folded;
use crate::plan::{Fault, MAX_CORNERS};

/// The most entities of a file.
const MAX_ENTITIES: u64 = 1_000_000;

/// The units that a plan can have, with their names and how many make a metre.
const UNITS: [(LengthUnit, &str, f64); 12] = [
    (LengthUnit::Inch, "inches", 1.0 / 0.0254),
    (LengthUnit::Foot, "feet", 1.0 / 0.3048),
    (LengthUnit::UsSurveyFoot, "US survey feet", 3937.0 / 1200.0),
    (LengthUnit::Yard, "yards", 1.0 / 0.9144),
    (LengthUnit::Mile, "miles", 1.0 / 1609.344),
    (LengthUnit::Micrometer, "microns", 1e6),
    (LengthUnit::Millimeter, "millimetres", 1000.0),
    (LengthUnit::Centimeter, "centimetres", 100.0),
    (LengthUnit::Decimeter, "decimetres", 10.0),
    (LengthUnit::Meter, "metres", 1.0),
    (LengthUnit::Decameter, "decametres", 0.1),
    (LengthUnit::Kilometer, "kilometres", 0.001),
];

/// What is no part of a building, and so is left out without a note.
const ANNOTATIONS: [&str; 13] = [
    "ATTDEF",
    "ARC_DIMENSION",
    "LARGE_RADIAL_DIMENSION",
    "MULTILEADER",
    "MLEADER",
    "TOLERANCE",
    "ACAD_TABLE",
    "PDFUNDERLAY",
    "OLE2FRAME",
    "WIPEOUT",
    "XLINE",
    "RAY",
    "LIGHT",
];

/// The reader would take spaces at the end of a line for part of a name.
fn trimmed(bytes: &[u8]) -> Vec<u8> {
    let lines = bytes.split_inclusive(|&byte| byte == b'\n');
    lines
        .flat_map(|line| line.trim_ascii_end().iter().chain(line.last().filter(|&&end| end == b'\n')))
        .copied()
        .collect()
}

pub fn read(bytes: &[u8]) -> Result<Drawing, Fault> {
    let bytes = if Tokenizer::new(bytes).is_binary() { bytes } else { &trimmed(bytes) };
    let details = audit(bytes)?;
    let limits = Limits::new().with_max_objects(MAX_ENTITIES).with_max_vertices(MAX_CORNERS as u32);
    let options = ReadOptions::new().with_limits(limits).with_fallback_codepage("utf-8");
    let file = cadkit_dxf::read(bytes, &options).map_err(|error| match error {
        cadkit_core::Error::LimitExceeded { message, .. } => {
            Fault::new("too-large", format!("is too large: {message}"), "export only the layers of the plan")
        }
        other => Fault::new("bad-plan", format!("is not sound DXF: {other}"), SAVE_AGAIN),
    })?;

    let blocks: Vec<_> =
        file.blocks.into_iter().filter(|it| !it.is_xref || !it.entities.is_empty()).collect();
    let block_numbers =
        blocks.iter().enumerate().map(|(number, block)| (folded(&block.name), number)).collect();
    let unit = UNITS.iter().find(|it| it.0 == file.units.unit).map(|it| (it.1, it.2));
    let drawing = Drawing { unit, ..Drawing::default() };
    let mut reader = Reader { drawing, details, block_numbers, spelt_layers: HashMap::new() };
    reader.layer("0");
    for layer in &file.layers {
        let number = reader.layer(&layer.name);
        let own = &mut reader.drawing.layers[number];
        (own.is_frozen, own.is_off) = (layer.frozen, !layer.visible);
    }
    for block in blocks {
        let entities = reader.entities(block.entities);
        reader.drawing.blocks.push(Block { name: block.name, base: point_of(block.base_point), entities });
    }
    let model = file.models.into_iter().find(|model| model.kind == ModelKind::Model);
    reader.drawing.model = reader.entities(model.map(|model| model.entities).unwrap_or_default());
    reader.drawing.survey()?;
    Ok(reader.drawing)
}

struct Reader {
    drawing: Drawing,
    details: Details,
    /// By their folded names. A block that is another file has none.
    block_numbers: HashMap<String, usize>,
    /// The numbers of the layers, by their names as they are spelt.
    spelt_layers: HashMap<String, usize>,
}

impl Reader {
    /// The number of a layer, which need not have been declared.
    fn layer(&mut self, name: &str) -> usize {
        if let Some(&number) = self.spelt_layers.get(name) {
            return number;
        }
        let Drawing { layers, layer_numbers, .. } = &mut self.drawing;
        let number = *layer_numbers.entry(folded(name)).or_insert_with(|| {
            layers.push(Layer { name: name.trim().into(), ..Layer::default() });
            layers.len() - 1
        });
        self.spelt_layers.insert(name.into(), number);
        number
    }

    /// Leaves out what is invisible, as the other states of a dynamic block are.
    fn entities(&mut self, read: Vec<cadkit_core::Entity>) -> Vec<Entity> {
        let mut entities = Vec::new();
        for entity in read.into_iter().filter(|entity| entity.visible) {
            let layer = self.layer(entity.layer.as_deref().unwrap_or("0"));
            for attribute in entity.attributes.iter().filter(|attribute| !attribute.invisible) {
                let layer = attribute.layer.as_ref().map_or(layer, |own| self.layer(own));
                entities.extend(text_of(attribute).map(|content| Entity { layer, content }));
            }
            entities.extend(self.content(entity).map(|content| Entity { layer, content }));
        }
        entities
    }

    /// Gives `None` for an annotation that has no text to name a place.
    fn content(&self, entity: cadkit_core::Entity) -> Option<Content> {
        let shape = match entity.kind {
            EntityKind::Text { position, end_point, height, value, .. } => {
                let point = point_of(position.midpoint(end_point.unwrap_or(position)));
                return text(&cadkit_core::text::plain_text(&value), point, height);
            }
            EntityKind::MText { position, height, plain, .. } => {
                return text(&plain, point_of(position), height);
            }
            EntityKind::Insert {
                block,
                position,
                scale,
                rotation,
                normal,
                columns,
                rows,
                column_spacing,
                row_spacing,
            } => {
                let Some(&block) = self.block_numbers.get(&folded(&block)) else {
                    return Some(Content::Unread("XREF".into()));
                };
                let ([x, y, z], along) = (axes_of(normal), direction(rotation));
                let along = x * along.x + y * along.y;
                return Some(Content::Insert(Box::new(Insert {
                    block,
                    frame: DAffine3::from_cols(along, z.cross(along), z, point_of(position)),
                    scale: vector_of(scale).map(|factor| if factor == 0.0 { 1.0 } else { factor }),
                    grid: [columns, rows],
                    spacing: DVec3::new(column_spacing, row_spacing, 0.0),
                })));
            }
            EntityKind::Spline { degree, knots, control_points, weights, fit_points, closed } => {
                let tangents =
                    entity.id.and_then(|id| self.details.tangents.get(&id)).copied().unwrap_or_default();
                let spline = match control_points.is_empty() {
                    true => Some(Spline::fitted(&fit_points, tangents, closed)),
                    false => Spline::controlled(degree, knots, control_points, weights),
                };
                spline.map(Shape::Spline).ok_or("SPLINE")
            }
            EntityKind::Hatch { loops, normal, .. } => {
                let is_text_box =
                    |at| entity.id.is_some_and(|id| self.details.text_boxes.contains(&(id, at)));
                let loops = loops.into_iter().enumerate().filter(|&(at, _)| !is_text_box(at));
                let style = entity.props.get("dxf.hatch.style").and_then(number).unwrap_or(0.0);
                Hatch::new(loops.map(|(_, it)| it.edges), normal, style as u8)
                    .map(Shape::Hatch)
                    .ok_or("HATCH")
            }
            EntityKind::Unknown { ref type_name } => match type_name.trim_start_matches("dxf.") {
                "MLINE" => Ok(Shape::Wall(faces_of_multiline(&entity.props))),
                kind if ANNOTATIONS.contains(&kind) => return None,
                kind => Err(kind),
            },
            EntityKind::Mesh { .. } => Err("MESH"),
            EntityKind::Dimension { .. }
            | EntityKind::Leader { .. }
            | EntityKind::Image { .. }
            | EntityKind::Viewport { .. } => return None,
            plain => Ok(Shape::Plain(plain)),
        };
        Some(shape.map_or_else(|kind| Content::Unread(kind.into()), |shape| Content::Shape(Box::new(shape))))
    }
}

fn number(value: &Value) -> Option<f64> {
    match *value {
        Value::Int(number) => Some(number as f64),
        Value::Float(number) => Some(number),
        _ => None,
    }
}

fn text(plain: &str, point: DVec3, height: f64) -> Option<Content> {
    let line = plain.lines().map(str::trim).find(|line| !line.is_empty())?;
    Some(Content::Text { text: line.chars().take(MAX_NAME_LENGTH).collect(), point, height })
}

fn text_of(attribute: &Attribute) -> Option<Content> {
    let plain = cadkit_core::text::plain_text(attribute.value.as_str()?);
    text(&plain, point_of(attribute.position?), attribute.display.as_ref().map_or(0.0, |it| it.height))
}

/// The reader hands on an `MLINE` as its group codes. Each vertex has its point at 11 and its mitre at 13. Each line
/// then begins at a 74, and its first 41 says how far along the mitre it lies.
fn faces_of_multiline(props: &Props) -> Vec<[DVec3; 2]> {
    const CLOSED: u32 = 2;
    let pair = |pair: &Value| match pair.as_list()? {
        [code, value] => Some((number(code)? as u16, number(value)?)),
        _ => None,
    };
    let codes = props.get("dxf.codes").and_then(Value::as_list).unwrap_or_default();
    let pairs: Vec<_> = codes.iter().filter_map(pair).collect();
    let get = |run: &[(u16, f64)], code| run.iter().find(|it| it.0 == code).map(|it| it.1);
    let mut joints = Vec::new();
    for vertex in pairs.chunk_by(|_, next| next.0 != 11).filter(|run| run[0].0 == 11) {
        let point = |x| DVec3::from([x, x + 10, x + 20].map(|code| get(vertex, code).unwrap_or(0.0)));
        let offsets = || vertex.chunk_by(|_, next| next.0 != 74).filter_map(|line| get(line, 41));
        joints.push(
            [f64::min, f64::max].map(|pick| point(11) + point(13) * offsets().reduce(pick).unwrap_or(0.0)),
        );
    }
    let is_closed = get(&pairs, 71).is_some_and(|flags| flags as u32 & CLOSED != 0);
    joints.extend(joints.first().copied().filter(|_| is_closed));
    joints
}
