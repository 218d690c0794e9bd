//! What helps to read a script: hover, the outline and colours.

use std::collections::BTreeSet;
use std::fmt::Write;

use serde_json::{Value, json};

use crate::editor::{Editor, files_in, is_script, items, offset};
use crate::town::{FILES, PEOPLE, SCENE, WELL};

#[test]
fn hover() {
    let mut editor = Editor::showing(&FILES);
    let mut shown = String::new();
    for (name, marked) in [
        (PEOPLE, "[|rest("),
        (PEOPLE, "? |laps"),
        (PEOPLE, "INITIAL |resting"),
        (PEOPLE, "é\", clock.|total"),
        (PEOPLE, "old_well.|buckets"),
        (PEOPLE, "move_to(|square"),
        (PEOPLE, "|move_to"),
        (PEOPLE, "(|shade"),
        (PEOPLE, "EVENT |alarm"),
        (SCENE, "SIZE |villagers"),
        (SCENE, "RUNS |Errand"),
        (WELL, "|winch("),
        (WELL, "|turning Both"),
        (WELL, "buckets |taken"),
        (WELL, "|GotoPos"),
    ] {
        let hover = editor.ask_at("hover", name, marked);
        writeln!(
            shown,
            "== {}\n{}",
            editor.quote(name, &hover["range"]),
            hover["contents"]["value"].as_str().unwrap()
        )
        .unwrap();
    }
    insta::assert_snapshot!(shown);
    assert_eq!(editor.ask_at("hover", PEOPLE, "How |long"), Value::Null);
}

fn list(shown: &mut String, symbols: &Value, depth: usize) {
    for symbol in items(symbols) {
        let [first, last] = ["start", "end"].map(|end| symbol["range"][end]["line"].as_u64().unwrap() + 1);
        writeln!(shown, "{}{} {first}-{last}", "  ".repeat(depth), symbol["name"].as_str().unwrap()).unwrap();
        list(shown, &symbol["children"], depth + 1);
    }
}

#[test]
fn outline() {
    let (mut editor, mut shown) = (Editor::showing(&FILES), String::new());
    for (name, _) in FILES {
        writeln!(shown, "{name}").unwrap();
        list(&mut shown, &editor.ask("textDocument/documentSymbol", editor.document(name)), 1);
    }
    insta::assert_snapshot!(shown);
    let found = editor.ask("workspace/symbol", json!({"query": "OWEL"}));
    assert_eq!(
        editor.places(&items(&found).iter().map(|it| it["location"].clone()).collect()),
        ["town.vic:11 old_well"]
    );
}

/// The bytes of each token, and its type.
fn colours(editor: &mut Editor, name: &str) -> Vec<(std::ops::Range<usize>, usize)> {
    let data = editor.ask("textDocument/semanticTokens/full", editor.document(name));
    let data: Vec<_> = items(&data["data"]).iter().map(|number| number.as_u64().unwrap()).collect();
    let (text, mut line, mut column) = (editor.text(name), 0, 0);
    let token = |token: &[u64]| {
        (line, column) = (line + token[0], token[1] + if token[0] == 0 { column } else { 0 });
        let [start, end] =
            [column, column + token[2]].map(|at| offset(&text, &json!({"line": line, "character": at})));
        (start..end, token[3] as usize)
    };
    data.chunks(5).map(token).collect()
}

#[test]
fn a_word_has_the_colour_of_what_it_means() {
    let text = "/* 😀\r\n */ size REGION (0 0) (9 9.5)\r\nGROUP g IN size SPEED normal(1, 0) # é";
    let mut editor = Editor::started(&[("a.vic", text)]);
    let server = editor.ask("initialize", json!({"capabilities": {}}));
    let legend = &server["capabilities"]["semanticTokensProvider"]["legend"]["tokenTypes"];
    editor.open("a.vic");
    let shown = colours(&mut editor, "a.vic")
        .into_iter()
        .map(|(at, ty)| format!("{}:{}", &text[at], legend[ty].as_str().unwrap()));
    assert_eq!(
        shown.collect::<Vec<_>>().join(" "),
        "/* 😀:comment  */:comment size:namespace REGION:keyword 0:number 0:number 9:number 9.5:number GROUP:keyword \
         g:namespace IN:keyword size:namespace SPEED:keyword normal:function 1:number 0:number # é:comment"
    );
}

/// A word with no colour is one that the server does not understand, and would miss in a rename.
#[test]
fn every_name_in_a_sound_script_is_understood() {
    let mut files = [files_in("examples"), files_in("stdlib"), files_in("tests/scripts")].concat();
    files.retain(|(name, _)| !name.contains("mistakes"));
    let (mut editor, mut strangers) = (Editor::new(&files), BTreeSet::new());
    for (name, text) in files.iter().filter(|(name, _)| is_script(name)) {
        editor.open(name);
        let mut rest = text.clone();
        for (at, _) in colours(&mut editor, name) {
            // The names of actions in the trace are free text.
            let is_free = ["KEYFRAME", "POSTURE"].contains(&text[at.clone()].to_uppercase().as_str());
            let word = text[at.end..].split_inclusive(char::is_whitespace).take(if is_free { 2 } else { 0 });
            let end = at.end + word.map(str::len).sum::<usize>();
            rest.replace_range(at.start..end, &" ".repeat(end - at.start));
        }
        let words =
            rest.split(|letter: char| !letter.is_alphanumeric() && letter != '_').filter(|it| !it.is_empty());
        strangers.extend(words.map(|word| format!("{name} {word}")));
        editor.close(name);
    }
    assert_eq!(strangers, BTreeSet::new());
}
