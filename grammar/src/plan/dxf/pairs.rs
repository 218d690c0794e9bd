//! Cuts a DXF file into its pairs of a group code and a value.

use crate::parsing::wording::quoted;
use crate::plan::Fault;
use crate::plan::formats::BINARY_DXF;

const SAVE_AGAIN: &str = "open it in a CAD program, and save it again as DXF";

#[derive(Copy, Clone)]
pub enum Value<'a> {
    /// A string, or any value of a file that is text.
    Text(&'a [u8]),
    Number(f64),
}

impl<'a> Value<'a> {
    pub fn bytes(self) -> &'a [u8] {
        if let Value::Text(bytes) = self { bytes } else { &[] }
    }
}

enum Layout {
    /// Each code and each value has a line, which ends in that byte.
    Lines(u8),
    /// A code takes one byte up to R12, and two from R13 on.
    Binary { has_wide_codes: bool },
}

pub struct Pairs<'a> {
    rest: &'a [u8],
    layout: Layout,
    length: usize,
    /// How many lines have been read.
    lines: usize,
}

impl<'a> Pairs<'a> {
    pub fn new(bytes: &'a [u8]) -> Pairs<'a> {
        let (rest, layout) = match bytes.strip_prefix(BINARY_DXF) {
            Some(rest) => (rest, Layout::Binary { has_wide_codes: rest.get(1) == Some(&0) }),
            None => (bytes, Layout::Lines(if bytes.contains(&b'\n') { b'\n' } else { b'\r' })),
        };
        Pairs { rest, layout, length: bytes.len(), lines: 0 }
    }

    /// Gives `None` at the end of the file, even if that lies within a pair.
    pub fn next(&mut self) -> Result<Option<(u16, Value<'a>)>, Fault> {
        let Layout::Lines(end) = self.layout else { return Ok(self.binary_pair()) };
        let code = std::iter::from_fn(|| self.line(end)).map(<[u8]>::trim_ascii).find(|line| !line.is_empty());
        let Some(code) = code else { return Ok(None) };
        let Some(code) = str::from_utf8(code).ok().and_then(|code| code.parse().ok()) else {
            return Err(self.damaged("bad-plan", "a group code", code, SAVE_AGAIN));
        };
        Ok(self.line(end).map(|value| (code, Value::Text(value))))
    }

    /// The value that has just been read, as a number.
    pub fn number(&self, value: Value) -> Result<f64, Fault> {
        let bytes = match value {
            Value::Number(number) => return Ok(number),
            Value::Text(bytes) => bytes.trim_ascii(),
        };
        str::from_utf8(bytes).ok().and_then(|text| text.parse().ok()).ok_or_else(|| {
            let help = if bytes.contains(&b',') { "export it with decimal points, not commas" } else { SAVE_AGAIN };
            self.damaged("bad-number", "a number", bytes, help)
        })
    }

    fn damaged(&self, code: &'static str, expected: &str, found: &[u8], help: &str) -> Fault {
        let found = quoted(&String::from_utf8_lossy(&found[..found.len().min(200)]));
        let place = match self.layout {
            Layout::Lines(_) => format!("line {}", self.lines),
            Layout::Binary { .. } => format!("byte {}", self.length - self.rest.len()),
        };
        Fault::new(code, format!("is not sound DXF: expected {expected} at {place}, found {found}"), help)
    }

    fn line(&mut self, end: u8) -> Option<&'a [u8]> {
        let line = self.rest.split_inclusive(|&byte| byte == end).next()?;
        self.rest = &self.rest[line.len()..];
        self.lines += 1;
        Some(line.trim_ascii_end())
    }

    fn take<const N: usize>(&mut self) -> Option<[u8; N]> {
        let (taken, rest) = self.rest.split_first_chunk()?;
        self.rest = rest;
        Some(*taken)
    }

    fn binary_pair(&mut self) -> Option<(u16, Value<'a>)> {
        let code = match self.layout {
            Layout::Binary { has_wide_codes: true } => u16::from_le_bytes(self.take()?),
            _ => match self.take()? {
                [255] => u16::from_le_bytes(self.take()?),
                [code] => code.into(),
            },
        };
        let number = match code {
            10..=59 | 110..=149 | 210..=239 | 460..=469 | 1010..=1059 => f64::from_le_bytes(self.take()?),
            60..=79 | 170..=179 | 270..=289 | 370..=389 | 400..=409 | 1060..=1070 => i16::from_le_bytes(self.take()?).into(),
            90..=99 | 420..=429 | 440..=459 | 1071 => i32::from_le_bytes(self.take()?).into(),
            160..=169 => i64::from_le_bytes(self.take()?) as f64,
            290..=299 => u8::from_le_bytes(self.take()?).into(),
            310..=319 | 1004 => {
                let [length] = self.take()?;
                return Some((code, Value::Text(self.rest.split_off(..usize::from(length))?)));
            }
            _ => {
                let length = self.rest.iter().position(|&byte| byte == 0)?;
                return Some((code, Value::Text(&self.rest.split_off(..=length)?[..length])));
            }
        };
        Some((code, Value::Number(number)))
    }
}
