//! Built-in constants, optional arguments, and attributes in objects.

use crate::editor::{Editor, items};

const SCENE: &str = "IMPORT \"a.hpts\" IMPORT \"a.sobj\" SOBJ s OF stall POSITION (0 0) GROUP g OF Shopper";
const SCRIPT: &str = "AGENT Shopper; { ATTRIBUTES { integer coins; float turn = 2 * PI; } }
    FUNCTION void f() {{ spawn(Shopper, s, g, 1.5); record(\"x\", 1, g, 2); print(lerp(vec(0, 0), vec(1, 1), 0.5).x); }}";
const OBJECT: &str = "OBJECT stall\n  BEHAVIOR buy\n    DecreaseVar self.coins pi\n  END\nEND";

fn editor() -> Editor {
    Editor::showing(&[("a.vic", SCENE), ("a.hpts", SCRIPT), ("a.sobj", OBJECT)])
}

#[test]
fn hover_knows_pi_and_the_attribute_that_an_object_changes() {
    let mut editor = editor();
    for (name, marked, expected) in [
        ("a.hpts", "2 * |PI", "float PI"),
        ("a.sobj", "coins |pi", "float PI"),
        ("a.sobj", "self.|coins", "integer coins"),
    ] {
        let hover = editor.ask_at("hover", name, marked);
        assert!(
            hover["contents"]["value"].as_str().is_some_and(|text| text.contains(expected)),
            "{marked}: {hover}"
        );
    }
}

#[test]
fn completion_offers_them() {
    let mut editor = editor();
    for (name, marked, expected) in [
        ("a.hpts", "2 * |PI", "PI"),
        ("a.hpts", "2 * |PI", "rotate"),
        ("a.hpts", "0.5).|x", "y"),
        ("a.sobj", "self.|coins", "turn"),
    ] {
        let offers = editor.ask_at("completion", name, marked);
        assert!(items(&offers).iter().any(|offer| offer["label"] == expected), "{marked}: no {expected}");
    }
}

#[test]
fn a_signature_follows_the_optional_arguments() {
    let mut editor = editor();
    for (marked, expected) in
        [("s, |g, 1.5", "group g = none"), ("g, |1.5", "float speed = 1.34"), ("g, |2)", "keys…")]
    {
        let help = editor.ask_at("signatureHelp", "a.hpts", marked);
        let signature = &help["signatures"][0];
        let range = &signature["parameters"][help["activeParameter"].as_u64().unwrap() as usize]["label"];
        let [start, end] = [0, 1].map(|at| range[at].as_u64().unwrap() as usize);
        let label = signature["label"].as_str().unwrap().chars();
        assert_eq!(label.take(end).skip(start).collect::<String>(), expected);
    }
}
