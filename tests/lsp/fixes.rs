//! Quick fixes and formatting.

use serde_json::{Value, json};

use crate::editor::{Editor, items};
use crate::town::{FILES, PEOPLE, SCENE, WELL};

/// The fixes for the first problem of a file.
fn offered(editor: &mut Editor, name: &str) -> Value {
    editor.problems();
    let (mut params, problem) = (editor.document(name), &editor.published[name]["diagnostics"][0]);
    params["range"] = problem["range"].clone();
    params["context"] = json!({"diagnostics": [problem]});
    editor.ask("textDocument/codeAction", params)
}

#[test]
fn a_fix_undoes_a_slip() {
    let mut editor = Editor::showing(&FILES);
    for (name, right, wrong, title) in [
        (PEOPLE, "clock.total, thirst", "clock.total, thrist", "Change to `thirst`"),
        (PEOPLE, "INITIAL resting", "initial resting", "Change to `INITIAL`"),
        (PEOPLE, ": DONE", ": done", "Change to `DONE`"),
        (PEOPLE, "nearest(3);", "nearest(3)", "Add `;`"),
        (PEOPLE, "move_to(square);", "move_to(square;", "Add `)`"),
        (SCENE, "GO TO gate", "GO TO gaet", "Change to `gate`"),
        (WELL, "GotoPos", "GotoPs", "Change to `GotoPos`"),
    ] {
        let text = editor.text(name);
        editor.replace(name, right, wrong);
        let fixes = offered(&mut editor, name);
        assert_eq!(items(&fixes).iter().map(|fix| &fix["title"]).collect::<Vec<_>>(), [title]);
        editor.apply_all(&fixes[0]["edit"]);
        assert_eq!(editor.text(name), text);
    }
}

#[test]
fn a_warning_can_be_allowed_on_the_line_above() {
    let machine = "SMACHINE Main; {\r\n  INITIAL a;\r\n  STATES { a; b; }\r\n}\r\n";
    let scene = "GROUP g\n\treaction r ON nothing_at_all MOTION LEAVE\n";
    for (name, text, line, comment) in [
        ("a.hpts", machine, "  STATES", "  // allow(unreachable-state)\r\n"),
        ("a.vic", scene, "\treaction", "\t# allow(never-raised)\n"),
    ] {
        let mut editor = Editor::showing(&[(name, text)]);
        let fixes = offered(&mut editor, name);
        editor.apply_all(&items(&fixes).last().unwrap()["edit"]);
        assert_eq!(editor.text(name), text.replace(line, &format!("{comment}{line}")));
        assert_eq!(editor.problems(), [""; 0]);
    }
}

#[test]
fn formatting_keeps_the_line_ends_and_leaves_broken_text_alone() {
    let mut editor = Editor::showing(&[("a.hpts", "// 😀\r\nCONST   integer é=1 ;\r\n// end\r\n")]);
    let mut params = editor.document("a.hpts");
    params["options"] = json!({"tabSize": 8, "insertSpaces": false});
    let edits = editor.ask("textDocument/formatting", params.clone());
    editor.apply("a.hpts", &edits);
    assert_eq!(editor.text("a.hpts"), "// 😀\r\nCONST integer é = 1;\r\n// end\r\n");
    assert_eq!(editor.ask("textDocument/formatting", params.clone()), json!([]));
    editor.replace("a.hpts", "1;", "  (");
    assert_eq!(editor.ask("textDocument/formatting", params), Value::Null);
}
