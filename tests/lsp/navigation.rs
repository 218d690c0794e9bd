//! From a name to its declaration and its uses, across the languages.

use serde_json::json;

use crate::editor::Editor;
use crate::town::{FILES, PEOPLE, SCENE, WELL};

fn definitions(editor: &mut Editor, name: &str, marked: &str) -> String {
    let found = editor.ask_at("definition", name, marked);
    editor.places(&found).join(", ")
}

fn references(editor: &mut Editor, name: &str, marked: &str, with_declaration: bool) -> String {
    let mut params = editor.at(name, marked);
    params["context"] = json!({"includeDeclaration": with_declaration});
    let found = editor.ask("textDocument/references", params);
    editor.places(&found).join(", ")
}

#[test]
fn each_name_leads_to_its_declaration() {
    let mut editor = Editor::showing(&FILES);
    for (name, marked, expected) in [
        (SCENE, "RUNS Err|and", "parts/people.hpts:18 Errand"),
        (SCENE, "OF |well", "parts/well.sobj:14 well"),
        (SCENE, "WITH buckets|", "parts/well.sobj:16 buckets"),
        (SCENE, "WITH |thirst", "parts/people.hpts:3 thirst"),
        (SCENE, "IN |Square", "town.vic:9 square"),
        (SCENE, "\"parts/we|ll.sobj", "parts/well.sobj:1"),
        (SCENE, "\"std/|walking", "std/walking.hpts:1"),
        (PEOPLE, "-> |fetching", "parts/people.hpts:26 fetching"),
        (PEOPLE, "é\", |clock", "parts/people.hpts:25 clock"),
        (PEOPLE, "é\", clock.|total", "parts/people.hpts:12 total"),
        (PEOPLE, "old_well, |draw", "parts/well.sobj:26 draw"),
        (PEOPLE, "EVENT |alarm", "town.vic:16 alarm"),
        (PEOPLE, "(|shade", "town.vic:9 shade"),
        (PEOPLE, "|print", ""),
        (WELL, "Print |main_turns", "parts/well.sobj:6 turns"),
        (WELL, "DoBehavior  |then", "parts/well.sobj:5 then"),
        (WELL, "crank, |report", "parts/well.sobj:21 report"),
    ] {
        assert_eq!(definitions(&mut editor, name, marked), expected, "{marked}");
    }
}

#[test]
fn the_library_opens_as_a_file_that_leads_further() {
    let mut editor = Editor::showing(&[("a.vic", "IMPORT \"std/door.sobj\" SOBJ d OF door POSITION (0 0)")]);
    let found = editor.ask_at("definition", "a.vic", "OF |door");
    let door = found[0]["uri"].as_str().unwrap();
    assert_eq!(editor.quote(door, &found[0]["range"]), "door");
    editor.open(door);
    assert_eq!(editor.problems(), [""; 0]);
    assert!(definitions(&mut editor, door, " |lockable").starts_with("std/lock.sobj:"));
    assert!(references(&mut editor, door, "OBJECT |door", false).contains("a.vic:1 door"));
}

#[test]
fn it_works_in_broken_text() {
    let mut editor = Editor::showing(&FILES);
    editor.replace(PEOPLE, "move_to(square);", "move_to(square, rest(rounds ]] ;");
    assert_eq!(definitions(&mut editor, PEOPLE, "rest(|rounds ]]"), "parts/people.hpts:20 rounds");
    assert_eq!(definitions(&mut editor, PEOPLE, "|rest(rounds ]]"), "parts/people.hpts:7 rest");
    assert_eq!(definitions(&mut editor, PEOPLE, "-> |home"), "parts/people.hpts:34 home");
}

#[test]
fn uses_are_found_in_all_languages_and_in_files_that_are_not_open() {
    let other = (
        "elsewhere/other.vic",
        "IMPORT \"../parts/well.sobj\"\nSOBJ w OF well POSITION (0 0) WITH Buckets = 1",
    );
    let mut editor = Editor::new(&[&FILES[..], &[other]].concat());
    editor.open(PEOPLE);
    assert_eq!(
        references(&mut editor, PEOPLE, "old_well.|buckets", true),
        "elsewhere/other.vic:2 Buckets, parts/people.hpts:29 buckets, parts/well.sobj:16 buckets, \
         parts/well.sobj:27 buckets, parts/well.sobj:29 buckets, town.vic:11 buckets"
    );
    assert_eq!(
        references(&mut editor, PEOPLE, "SEND |alarm", false),
        "parts/people.hpts:34 alarm, parts/people.hpts:37 alarm, town.vic:17 alarm"
    );
    let highlights = editor.ask_at("documentHighlight", PEOPLE, "INITIAL |resting");
    assert_eq!(highlights.as_array().unwrap().len(), 3);
}
