//! Drawings and their places in an editor.

use serde_json::json;

use crate::editor::{Editor, items};

const SCENE: &str = "WALKABLE (0 0) (9 9)
PLACES FILE \"a.geojson\" WHERE use = door TAG exits
porch REGION FILE \"a.geojson\"
GROUP g IN porch GOES TO west
";
const PLAN: &str = r#"{ "type": "Feature", "properties": { "use": "door", "name": "west" },
    "geometry": { "type": "Polygon", "coordinates": [[[0, 0], [2, 0], [2, 2], [0, 2], [0, 0]]] } }"#;

fn editor() -> Editor {
    let mut editor = Editor::new(&[("a.vic", SCENE), ("a.geojson", PLAN)]);
    editor.open("a.vic");
    editor
}

#[test]
fn a_wrong_value_is_marked() {
    let mut editor = editor();
    assert_eq!(editor.problems(), [""; 0]);
    editor.replace("a.vic", "= door", "= dor");
    assert_eq!(editor.problems(), ["a.vic unknown-layer dor"]);
}

#[test]
fn a_drawn_place_leads_to_its_file() {
    let mut editor = editor();
    let found = editor.ask_at("definition", "a.vic", "TO |west");
    assert_eq!(editor.quote("a.vic", &items(&found)[0]["range"]), "\"a.geojson\"");
}

#[test]
fn only_a_name_that_the_scene_gives_can_be_changed() {
    let mut editor = editor();
    let mut params = editor.at("a.vic", "TO |west");
    params["newName"] = json!("new");
    let refusal = editor.request("textDocument/rename", params).to_string();
    assert!(refusal.contains("has its name from a plan"), "{refusal}");
    let mut params = editor.at("a.vic", "IN |porch");
    params["newName"] = json!("new");
    let edit = editor.ask("textDocument/rename", params);
    editor.apply_all(&edit);
    assert_eq!(editor.text("a.vic"), SCENE.replace("porch", "new"));
}

#[test]
fn clauses_and_drawn_places_are_offered() {
    let mut editor = editor();
    for (marked, wanted) in [("door |TAG", "THICKNESS"), ("TO |west", "west")] {
        let offers = editor.ask_at("completion", "a.vic", marked);
        assert!(items(&offers).iter().any(|it| it["label"] == wanted), "{marked}: {offers}");
    }
}
