//! Structs, the values of events, and the names of a file that is imported `AS` a name.

use serde_json::json;

use crate::editor::{Editor, items};

const KIT: &str = "STRUCT Load { integer weight; vec at; } FUNCTION Load heavier(Load load) {{ load.weight++; return load; }}";
const SCRIPT: &str = "IMPORT \"kit.hpts\" AS kit;
EVENT haul(kit.Load load, float pace);
SMACHINE Main; { VARIABLES { kit.Load loads[..3]; } INITIAL s; STATES { s; DO {{ SEND haul(kit.Load(2), 1); }} }
  TRANSITION s -> s: EVENT haul && haul.pace > 0; {{ push(loads, kit.heavier(haul.load)); print(loads[0].weight); }} }";

fn editor() -> Editor {
    Editor::showing(&[("a.hpts", SCRIPT), ("kit.hpts", KIT)])
}

#[test]
fn hover_gives_the_declaration() {
    let mut editor = editor();
    for (marked, expected) in [
        ("loads[0].|weight", "integer weight"),
        ("haul.|pace", "float pace"),
        ("push(|loads", "loads[..3]"),
        ("kit.|heavier", "Load heavier(Load load)"),
        ("kit.|Load(2)", "STRUCT Load"),
    ] {
        let hover = editor.ask_at("hover", "a.hpts", marked);
        assert!(
            hover["contents"]["value"].as_str().is_some_and(|text| text.contains(expected)),
            "{marked}: {hover}"
        );
    }
}

#[test]
fn completion_offers_fields_values_and_imported_names() {
    let mut editor = editor();
    for (marked, expected) in
        [("loads[0].|weight", "at"), ("haul.|pace", "load"), ("kit.|heavier", "heavier")]
    {
        let offers = editor.ask_at("completion", "a.hpts", marked);
        assert!(items(&offers).iter().any(|offer| offer["label"] == expected), "{marked}: no {expected}");
    }
}

#[test]
fn a_rename_reaches_through_fields_and_aliases() {
    for (marked, old) in [("loads[0].|weight", "weight"), ("haul.|pace", "pace"), ("kit.|Load(2)", "Load")] {
        let mut editor = editor();
        let mut params = editor.at("a.hpts", marked);
        params["newName"] = json!("Other");
        let response = editor.request("textDocument/rename", params);
        editor.apply_all(&response["result"]);
        let renamed = ["a.hpts", "kit.hpts"].map(|name| editor.text(name));
        assert_eq!(renamed, [SCRIPT, KIT].map(|text| text.replace(old, "Other")), "{response}");
    }
}
