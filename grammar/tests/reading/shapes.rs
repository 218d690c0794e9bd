//! What the reader of shape files accepts, and what it says of the rest.

use crowdc_grammar::sobj::shape::{self, Shape};
use crowdc_grammar::{Diagnostic, FileId};
use insta::assert_snapshot;

use crate::{read, show};

pub const SAMPLE: &str =
    "{\"name\": \"flag\",\n \"frames\": [[[0, 0, 0], [1, 0.5, -2e-1]],\n [[0, 0, 0], [1, 1, 1]]]}";

pub fn parse(file: FileId, text: &str, diagnostics: &mut Vec<Diagnostic>) -> Shape {
    shape::parse(file, text).map_err(|error| diagnostics.push(error)).unwrap_or_default()
}

#[test]
fn frames() {
    let frames = vec![vec![[0.0; 3], [1.0, 0.5, -0.2]], vec![[0.0; 3], [1.0; 3]]];
    assert_eq!(read(parse, SAMPLE), (Shape { frames, triangles: vec![] }, vec![]));
}

#[test]
fn mistakes() {
    let texts = [
        "",
        "{\"frames\": [\n  [[0, 0, 0]],\n  [[0, é, 0]]]}",
        r#"{"frames": [[[0, 0, 0]]"#,
        "[[[0, 0, 0]]]",
        r#"{"frames": []}"#,
        r#"{"frames": [[]]}"#,
        "{\"frames\": [\n  [[0, 0, 0]],\n  [[0, 0, 0], [1, 1, 1]]]}",
        r#"{"frames": [[0, 0, 0]]}"#,
        r#"{"frames": [[[0, 0, 0], [1, 2]]]}"#,
        r#"{"frames": [[[0, "1", 0]]]}"#,
        r#"{"frames": [[[0, 1e999, 0]]]}"#,
    ];
    assert_snapshot!(show(parse, |_| String::new(), &texts));
}

#[test]
fn deep_lists_are_one_error() {
    let text = format!("{{\"frames\": {}{}}}", "[".repeat(200_000), "]".repeat(200_000));
    assert_eq!(read(parse, &text).1.len(), 1);
}
