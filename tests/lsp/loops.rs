//! Loops, numbered names and tables in an editor.

use serde_json::json;

use crate::editor::{Editor, items};

const SCENE: &str = "IMPORT \"a.hpts\"
CONST stops 3
TABLE demand FILE \"demand.csv\"
hall REGION (0 5) (9 9)
FOR i IN 1..stops
  stop[i] POSITION (i 0)
  event bell[i] WHEN TIME (10 * i)
  reaction ring[i] MOTION GO TO stop[i]
END
FOR row IN demand
  GROUP flow[row] SIZE row.people IN row.origin GOES TO row.goal
END
SCENARIO Main
";
const SCRIPT: &str =
    "SMACHINE Main; { INITIAL s; STATES { s; DO {{ print(count_in(stop_2), happened(bell_3)); }} } }\n";
const TABLE: &str = "Origin,Goal,People (all)\nhall,stop_1,2\nhall,stop_3,1\n";
const FILES: [(&str, &str); 3] = [("a.vic", SCENE), ("a.hpts", SCRIPT), ("demand.csv", TABLE)];

fn editor() -> Editor {
    let mut editor = Editor::new(&FILES);
    editor.open("a.vic");
    editor
}

#[test]
fn a_rename_reaches_every_turn_and_the_cells() {
    for (marked, changes) in [
        ("|hall REGION", &[("hall", "new")][..]),
        ("TO |stop[i]", &[("stop[", "new["), ("stop_", "new_")]),
        ("event |bell", &[("bell", "new")]),
        ("..|stops", &[("stops", "new")]),
        ("(10 * |i)", &[("[i]", "[new]"), ("(i ", "(new "), (" i)", " new)"), (" i IN", " new IN")]),
        ("IN |row.origin", &[("row", "new")]),
        ("IN |demand", &[(" demand", " new")]),
    ] {
        let mut editor = editor();
        let mut params = editor.at("a.vic", marked);
        params["newName"] = json!("new");
        let edit = editor.ask("textDocument/rename", params);
        editor.apply_all(&edit);
        for (name, text) in FILES {
            let expected = changes.iter().fold(text.to_string(), |text, (old, new)| text.replace(old, new));
            assert_eq!(editor.text(name), expected, "{marked}");
        }
    }
}

#[test]
fn a_column_leads_to_its_heading() {
    let mut editor = editor();
    let found = editor.ask_at("definition", "a.vic", "row.|people");
    assert_eq!(editor.quote("demand.csv", &items(&found)[0]["range"]), "People");
}

#[test]
fn a_mistake_in_a_cell_is_published_for_the_table() {
    let mut editor =
        Editor::new(&[FILES[0], FILES[1], ("demand.csv", &TABLE.replace("hall,stop_3", "hal,stop_3"))]);
    editor.open("a.vic");
    assert_eq!(editor.problems(), ["demand.csv unknown-place hal"]);
}

#[test]
fn variables_tables_and_columns_are_offered() {
    let mut editor = editor();
    for (old, typed, expected) in [
        ("row.people", "row.|", "origin goal people"),
        ("IN demand", "IN |", "demand stops"),
        ("1..stops", "1..|", "stops"),
        ("TO stop[i]", "TO stop[|]", "stops i"),
        ("flow[row]", "flow[r|]", "stops row"),
    ] {
        editor.set("a.vic", &SCENE.replace(old, &typed.replace('|', "")));
        let offers =
            editor.ask_at("completion", "a.vic", &format!("{}{typed}", &SCENE[..SCENE.find(old).unwrap()]));
        let labels: Vec<_> = items(&offers).iter().map(|it| it["label"].as_str().unwrap()).collect();
        assert_eq!(labels.join(" "), expected, "{typed}");
    }
}
