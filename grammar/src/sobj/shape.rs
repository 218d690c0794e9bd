//! Shape files: a recorded deformation, as `{"frames": [[[x, y, z], …], …]}`.
#![expect(clippy::result_large_err, reason = "a file gives one error at most")]

use std::collections::BTreeMap;

use serde_json::value::RawValue;

use crate::{Diagnostic, FileId, Span};

/// The frames of a shape file. There is at least one, and all have the same number of vertices: one or more, all
/// finite.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Shape {
    pub frames: Vec<Vec<[f64; 3]>>,
    /// The surface between the vertices, if the file has one.
    pub triangles: Vec<[u32; 3]>,
}

/// Reads a shape file, up to its first mistake. Keys other than `frames` and `triangles` are ignored.
pub fn parse(file: FileId, text: &str) -> Result<Shape, Diagnostic> {
    // Two spaces are as long as a no-break space, so places stay as they are.
    let text = &text.replace('\u{A0}', "  ");
    let json = Json { file, text };
    let root: &RawValue = serde_json::from_str(text).map_err(|error| json.malformed(&error))?;
    let keys: BTreeMap<String, &RawValue> = serde_json::from_str(root.get()).unwrap_or_default();
    let frames = keys.get("frames").ok_or_else(|| json.error(root, "this shape has no `frames`"))?;
    let frames = json.list(frames, "`frames` must be a list of one frame or more")?;
    let mut shape = Shape::default();
    for (index, frame) in frames.iter().enumerate() {
        let vertices = json.list(frame, "a frame must be a list of one vertex or more")?;
        if let Some(first) = shape.frames.first().filter(|first| first.len() != vertices.len()) {
            let number = index + 1;
            let count = vertices.len();
            let expected = first.len();
            let message = format!("the count of vertices in frame {number} is {count}, not {expected}");
            let error = json.error(frame, &message).related(json.span(frames[0]), "the first frame");
            return Err(error.help("list the same vertices in every frame"));
        }
        shape.frames.push(vertices.into_iter().map(|vertex| json.vertex(vertex)).collect::<Result<_, _>>()?);
    }
    if let Some(triangles) = keys.get("triangles") {
        let count = shape.frames[0].len();
        for triangle in json.list(triangles, "`triangles` must be a list of one triangle or more")? {
            shape.triangles.push(json.triangle(triangle, count)?);
        }
    }
    Ok(shape)
}

/// Raw values are slices of `text`, which is how a mistake is located.
struct Json<'a> {
    file: FileId,
    text: &'a str,
}

impl<'a> Json<'a> {
    fn list(&self, value: &'a RawValue, message: &str) -> Result<Vec<&'a RawValue>, Diagnostic> {
        let members: Vec<&RawValue> = serde_json::from_str(value.get()).unwrap_or_default();
        if members.is_empty() { Err(self.error(value, message)) } else { Ok(members) }
    }

    fn vertex(&self, value: &RawValue) -> Result<[f64; 3], Diagnostic> {
        // The standard library rounds exactly, which `serde_json` does only with one of its features.
        let number = |raw: &RawValue| raw.get().parse().ok().filter(|number: &f64| number.is_finite());
        match serde_json::from_str::<[&RawValue; 3]>(value.get()).map(|all| all.map(number)) {
            Ok([Some(x), Some(y), Some(z)]) => Ok([x, y, z]),
            _ => Err(self.error(value, "a vertex must be three finite numbers")),
        }
    }

    fn triangle(&self, value: &RawValue, vertices: usize) -> Result<[u32; 3], Diagnostic> {
        let corners = serde_json::from_str::<[u32; 3]>(value.get()).ok();
        corners.filter(|all| all.iter().all(|&corner| (corner as usize) < vertices)).ok_or_else(|| {
            let error = self.error(value, "a triangle must be the numbers of three vertices");
            error.help(format!("they count from 0 to {}", vertices - 1))
        })
    }

    /// No more than its first line, since a value may fill the file.
    fn span(&self, value: &RawValue) -> Span {
        let start = value.get().as_ptr().addr() - self.text.as_ptr().addr();
        let line = value.get().lines().next().unwrap_or_default();
        Span::new(self.file, start as u32, (start + line.floor_char_boundary(80)) as u32)
    }

    fn error(&self, value: &RawValue, message: &str) -> Diagnostic {
        Diagnostic::error("bad-shape", self.span(value), message).help(FORM)
    }

    fn malformed(&self, error: &serde_json::Error) -> Diagnostic {
        let line: usize =
            self.text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
        let start = self.text.floor_char_boundary((line + error.column()).saturating_sub(1));
        let span = Span::new(self.file, start as u32, self.text.ceil_char_boundary(start + 1) as u32);
        let cause = error.to_string();
        let cause = cause.split(" at line ").next().unwrap_or_default().replace("EOF", "the file ends");
        let is_curly = self.text[start..].starts_with(['“', '”', '„']);
        let cause = if is_curly { "this quote is curly" } else { &cause };
        Diagnostic::error("bad-shape", span, format!("this is not JSON: {cause}")).help(FORM)
    }
}

const FORM: &str = r#"write `{"frames": [[[x, y, z], …], …]}`"#;
