//! A strict pass over a DXF file. The reader takes a damaged number for 0 and reads as much of a file as there is,
//! either of which would give a wrong plan. The pass also keeps two details that the reader drops.

use std::collections::{HashMap, HashSet};

use cadkit_dxf::native::{CodeType, Pair, Tokenizer, Value, code_type};
use glam::DVec3;

use crate::parsing::wording::quoted;
use crate::plan::Fault;

/// The most group codes of a file.
const MAX_PAIRS: usize = 10_000_000;

/// The flag of a hatch's boundary that only keeps the pattern off a text.
const TEXT_BOX: i64 = 8;

pub const SAVE_AGAIN: &str = "open it in a CAD program, and save it again as DXF";

/// Its keys are the handles of entities.
#[derive(Default)]
pub struct Details {
    /// With the number of the boundary in its hatch.
    pub text_boxes: HashSet<(u64, usize)>,
    /// The directions in which a spline starts and ends, or zero.
    pub tangents: HashMap<u64, [DVec3; 2]>,
}

/// The section, the entity or whatever else the last code 0 began.
#[derive(Default)]
struct Record {
    kind: String,
    handle: Option<u64>,
    boundaries: usize,
}

pub fn audit(bytes: &[u8]) -> Result<Details, Fault> {
    let mut pairs = Tokenizer::new(bytes);
    let mut details = Details::default();
    let mut record = Record::default();
    let mut section = String::new();
    let mut has_entities = false;
    for _ in 0..MAX_PAIRS {
        let start = pairs.offset() as usize;
        let next = pairs.next_pair();
        let last = LastRead { bytes: &bytes[..pairs.offset() as usize], is_binary: pairs.is_binary() };
        let has_geometry = matches!(&*section, "BLOCKS" | "ENTITIES");
        let pair = match next {
            Ok(Some(pair)) => pair,
            // What follows the entities says nothing of the plan.
            _ if has_entities && !has_geometry => return Ok(details),
            Err(cadkit_core::Error::Invalid { .. }) if last.bytes.len() > start => {
                return Err(last.is_not("a group code"));
            }
            _ => break,
        };
        match (pair.code, pair.value.as_str()) {
            (0, Some(kind)) => {
                record = Record { kind: kind.to_ascii_uppercase(), ..Record::default() };
                if record.kind == "ENDSEC" {
                    has_entities |= std::mem::take(&mut section) == "ENTITIES";
                }
            }
            (2, Some(name)) if record.kind == "SECTION" && section.is_empty() => {
                section = name.trim().to_ascii_uppercase();
            }
            _ if has_geometry && !last.is_sound(&pair) => return Err(last.is_not("a number")),
            _ => details.note(&mut record, &pair),
        }
    }
    if pairs.next().is_some() {
        let message = format!("has more than {MAX_PAIRS} group codes");
        return Err(Fault::new("too-large", message, "export only the layers of the plan"));
    }
    Err(Fault::new("bad-plan", "ends before its entities do", "it may be cut short; copy or export it again"))
}

impl Details {
    fn note(&mut self, record: &mut Record, Pair { code, value, .. }: &Pair) {
        match (&*record.kind, *code, record.handle) {
            (_, 5, _) => record.handle = value.as_str().and_then(|hex| u64::from_str_radix(hex, 16).ok()),
            ("HATCH", 92, Some(handle)) => {
                if value.as_i64().is_some_and(|flags| flags & TEXT_BOX != 0) {
                    self.text_boxes.insert((handle, record.boundaries));
                }
                record.boundaries += 1;
            }
            ("SPLINE", 12 | 13 | 22 | 23 | 32 | 33, Some(handle)) => {
                let [end, axis] = [code % 10 - 2, code / 10 - 1].map(|it| it as usize);
                self.tangents.entry(handle).or_default()[end][axis] = value.as_f64().unwrap_or(0.0);
            }
            _ => {}
        }
    }
}

/// The file up to the end of what has just been read.
struct LastRead<'a> {
    bytes: &'a [u8],
    is_binary: bool,
}

impl LastRead<'_> {
    fn line(&self) -> std::borrow::Cow<'_, str> {
        let bytes = self.bytes.strip_suffix(b"\n").unwrap_or(self.bytes);
        String::from_utf8_lossy(bytes.rsplit(|&byte| byte == b'\n').next().unwrap_or_default().trim_ascii())
    }

    /// Whether the pair has a finite number, if its code is one of geometry.
    fn is_sound(&self, pair: &Pair) -> bool {
        match pair.value {
            _ if !matches!(pair.code, 10..=79 | 90..=99 | 210..=239) => true,
            // An infinite number is also read as 0.
            Value::Float(0.0) if self.is_binary => {
                self.bytes.last_chunk().is_some_and(|&bytes| f64::from_le_bytes(bytes).is_finite())
            }
            Value::Float(0.0) => self.line().parse().is_ok_and(f64::is_finite),
            _ => {
                pair.value.as_f64().is_some()
                    || code_type(pair.code) != CodeType::Double && self.line().is_empty()
            }
        }
    }

    fn is_not(&self, expected: &str) -> Fault {
        if self.is_binary {
            let message = format!("is not sound DXF: expected {expected} before byte {}", self.bytes.len());
            return Fault::new("bad-plan", message, SAVE_AGAIN);
        }
        let line = self.bytes.split_inclusive(|&byte| byte == b'\n').count();
        let found: String = self.line().chars().take(200).collect();
        let help = match found.replace(',', ".").parse::<f64>() {
            Ok(_) if found.contains(',') => "export it with decimal points, not commas",
            _ => SAVE_AGAIN,
        };
        let message =
            format!("is not sound DXF: expected {expected} at line {line}, found {}", quoted(&found));
        Fault::new("bad-plan", message, help)
    }
}
