//! Reads the sections of a DXF file: its unit and code page, its layers, its blocks and its entities.

use std::collections::HashMap;

use encoding_rs::{Encoding, WINDOWS_1252};

use super::pairs::{Pairs, Value};
use super::{Block, Drawing, Entity, Layer, text};
use crate::plan::Fault;
use crate::plan::selection::folded;

/// The values of `$INSUNITS` that a plan can have: the unit's name, and how many make a metre.
const UNITS: [(u8, &str, f64); 12] = [
    (1, "inches", 1.0 / 0.0254),
    (2, "feet", 1.0 / 0.3048),
    (3, "miles", 1.0 / 1609.344),
    (4, "millimetres", 1000.0),
    (5, "centimetres", 100.0),
    (6, "metres", 1.0),
    (7, "kilometres", 0.001),
    (10, "yards", 1.0 / 0.9144),
    (13, "microns", 1e6),
    (14, "decimetres", 10.0),
    (15, "decametres", 0.1),
    (21, "US survey feet", 3937.0 / 1200.0),
];

struct Reader<'a> {
    pairs: Pairs<'a>,
    drawing: Drawing,
    code_page: &'static Encoding,
    /// The numbers of the layers, by their bytes in the file.
    known_layers: HashMap<&'a [u8], usize>,
}

pub fn read(bytes: &[u8]) -> Result<Drawing, Fault> {
    let decoded = Encoding::for_bom(bytes).map(|(encoding, _)| encoding.decode(bytes).0);
    let drawing = Drawing {
        layers: Vec::new(),
        layer_numbers: HashMap::new(),
        unit: None,
        model: Vec::new(),
        blocks: HashMap::new(),
    };
    let pairs = Pairs::new(decoded.as_deref().map_or(bytes, str::as_bytes));
    let mut reader = Reader { pairs, drawing, code_page: WINDOWS_1252, known_layers: HashMap::new() };
    reader.layer(b"0");
    reader.read_sections()?;
    reader.drawing.survey()?;
    Ok(reader.drawing)
}

impl<'a> Reader<'a> {
    fn pair(&mut self) -> Result<(u16, Value<'a>), Fault> {
        let help = "it may be cut short; copy or export it again";
        self.pairs.next()?.ok_or_else(|| Fault::new("bad-plan", "ends before its entities do", help))
    }

    /// What follows the entities says nothing of the plan, and is not read.
    fn read_sections(&mut self) -> Result<(), Fault> {
        let mut has_blocks = false;
        let mut has_entities = false;
        while !(has_blocks && has_entities) {
            let pair = if has_entities { self.pairs.next().ok().flatten() } else { Some(self.pair()?) };
            let Some((code, value)) = pair else { break };
            match (code, value.bytes().trim_ascii()) {
                (0, b"EOF") => break,
                (0, b"SECTION") => match self.pair()?.1.bytes().trim_ascii() {
                    b"HEADER" => self.read_header()?,
                    b"TABLES" => self.read_layers()?,
                    b"BLOCKS" => (_, has_blocks) = (self.read_entities()?, true),
                    b"ENTITIES" => (self.drawing.model, has_entities) = (self.read_entities()?, true),
                    _ => {}
                },
                _ => {}
            }
        }
        Ok(())
    }

    fn read_header(&mut self) -> Result<(), Fault> {
        let mut variable: &[u8] = b"";
        loop {
            match (self.pair()?, variable) {
                ((0, _), _) => return Ok(()),
                ((9, name), _) => variable = name.bytes().trim_ascii(),
                ((70, value), b"$INSUNITS") => {
                    let code = self.pairs.number(value)?;
                    self.drawing.unit = UNITS.iter().find(|it| f64::from(it.0) == code).map(|it| (it.1, it.2));
                }
                ((3, name), b"$DWGCODEPAGE") => self.code_page = text::code_page(name.bytes()),
                _ => {}
            }
        }
    }

    fn read_layers(&mut self) -> Result<(), Fault> {
        let mut kind: &[u8] = b"";
        while kind != b"ENDSEC" {
            match self.pair()? {
                (0, name) => kind = name.bytes().trim_ascii(),
                (2, name) if kind == b"LAYER" => _ = self.layer(name.bytes()),
                _ => {}
            }
        }
        Ok(())
    }

    /// The number of a layer, which need not have been declared.
    fn layer(&mut self, bytes: &'a [u8]) -> usize {
        *self.known_layers.entry(bytes).or_insert_with(|| {
            let name = text::decode(bytes.trim_ascii(), self.code_page);
            *self.drawing.layer_numbers.entry(folded(&name)).or_insert_with(|| {
                self.drawing.layers.push(Layer { name, is_used: false });
                self.drawing.layers.len() - 1
            })
        })
    }

    /// Reads to the end of the section. Files the blocks, and gives the visible entities outside them.
    fn read_entities(&mut self) -> Result<Vec<Entity>, Fault> {
        let mut entities: Vec<Entity> = Vec::new();
        let mut head = None;
        let mut kind = self.read_fields(&mut Entity::default())?;
        while kind != b"ENDSEC" {
            let mut entity = Entity { kind: String::from_utf8_lossy(kind).into(), ..Entity::default() };
            kind = self.read_fields(&mut entity)?;
            match &*entity.kind {
                "BLOCK" => head = Some(entity),
                "ENDBLK" => {
                    let entities = visible(std::mem::take(&mut entities));
                    self.drawing.blocks.extend(head.take().map(|head| (head.block.clone(), Block { head, entities })));
                }
                "VERTEX" => {
                    if let Some(polyline) = entities.last_mut().filter(|it| it.kind == "POLYLINE") {
                        polyline.numbers.push((0, 0.0));
                        polyline.numbers.append(&mut entity.numbers);
                    }
                }
                "SEQEND" => {}
                _ => entities.push(entity),
            }
        }
        Ok(visible(entities))
    }

    /// Gives the kind of the next entity.
    fn read_fields(&mut self, entity: &mut Entity) -> Result<&'a [u8], Fault> {
        let mut written = Vec::new();
        // An embedded object uses the same codes again.
        let mut is_embedded = false;
        loop {
            let (code, value) = self.pair()?;
            match code {
                0 => {
                    entity.text = text::first_line(&text::decode(&written, self.code_page), entity.kind == "MTEXT");
                    return Ok(value.bytes().trim_ascii());
                }
                _ if is_embedded => {}
                101 => is_embedded = true,
                1 | 3 if matches!(&*entity.kind, "TEXT" | "MTEXT" | "ATTRIB") => written.extend(value.bytes()),
                2 => entity.block = folded(&text::decode(value.bytes(), self.code_page)),
                8 => entity.layer = self.layer(value.bytes()),
                10..=61 | 67 | 70..=99 | 210..=239 => entity.numbers.push((code, self.pairs.number(value)?)),
                _ => {}
            }
        }
    }
}

/// Leaves out what is in paper space, and what is invisible, as the other states of a dynamic block are.
fn visible(mut entities: Vec<Entity>) -> Vec<Entity> {
    entities.retain(|it| [60, 67].iter().all(|&code| it.fields().before(0).number(code) == 0.0));
    entities
}
