//! Any text and any position. A panic would show as an error, or in the server's log.

use serde_json::{Value, json};

use crate::editor::{Editor, files_in, is_script, items, position};
use crate::town::{FILES, PEOPLE};

const REQUESTS: [&str; 12] = [
    "definition",
    "references",
    "documentHighlight",
    "prepareRename",
    "rename",
    "hover",
    "completion",
    "signatureHelp",
    "documentSymbol",
    "semanticTokens/full",
    "codeAction",
    "formatting",
];

/// Gives the results. Only a rename may be refused.
fn ask_everything(editor: &mut Editor, name: &str, at: &Value) -> Vec<Value> {
    let params = json!({
        "textDocument": {"uri": editor.uri(name)},
        "position": at,
        "range": {"start": {"line": 0, "character": 0}, "end": at},
        "context": {"includeDeclaration": true, "diagnostics": []},
        "options": {"tabSize": 2, "insertSpaces": true},
        "newName": "other",
    });
    let ask = |what: &str| {
        let response = editor.request(&format!("textDocument/{what}"), params.clone());
        let is_refusal = what.ends_with("ename") && response["error"]["code"] == -32803;
        assert!(
            response["error"].is_null() || is_refusal,
            "{what} at {at} of {name}: {response}\n{}",
            editor.log()
        );
        if what == "documentSymbol" {
            check_nesting(&response["result"]);
        }
        response["result"].clone()
    };
    REQUESTS.map(ask).into()
}

/// VS Code rejects an outline in which a name lies outside its declaration.
fn check_nesting(symbols: &Value) {
    for symbol in items(symbols) {
        let ends =
            [("range", "start"), ("selectionRange", "start"), ("selectionRange", "end"), ("range", "end")];
        let ends =
            ends.map(|(range, end)| ["line", "character"].map(|part| symbol[range][end][part].as_u64()));
        assert!(ends.is_sorted() && symbol["name"] != "", "{symbol}");
        check_nesting(&symbol["children"]);
    }
}

fn boundaries(text: &str) -> Vec<usize> {
    (0..=text.len()).filter(|&at| text.is_char_boundary(at)).collect()
}

/// `CROWDC_EVERY_PREFIX=1` tries all, which takes minutes.
#[test]
fn prefixes_of_the_examples() {
    let (files, mut random) = (files_in("examples"), fastrand::Rng::with_seed(1));
    let mut editor = Editor::new(&files);
    for (name, text) in files.iter().filter(|(name, _)| is_script(name)) {
        let mut ends = boundaries(text);
        if std::env::var_os("CROWDC_EVERY_PREFIX").is_none() {
            ends = random.choose_multiple(ends, 8);
        }
        editor.open(name);
        for end in ends {
            editor.set(name, &text[..end]);
            editor.problems();
            ask_everything(&mut editor, name, &position(&text[..end]));
        }
        editor.close(name);
    }
}

/// `CROWDC_SEEDS` sets how many.
#[test]
fn random_edits_leave_the_server_where_a_fresh_one_is() {
    let scraps = [
        "😀", "é", "\r\n", "\n", "\"", "/*", "{{", "}", "(", ")", ".", ",", ";", "\0", "END", "IMPORT ",
        "\u{FEFF}",
    ];
    let seeds = std::env::var("CROWDC_SEEDS").map_or(6, |count| count.parse().unwrap());
    for seed in 0..seeds {
        let (mut editor, mut random) = (Editor::showing(&FILES), fastrand::Rng::with_seed(seed));
        for _ in 0..20 {
            let [(name, _), (_, other)] = [(); 2].map(|()| FILES[random.usize(..FILES.len())]);
            let text = editor.text(name);
            let mut places = boundaries(&text);
            places.retain(|&at| !text[..at].ends_with('\r'));
            let first = random.usize(..places.len());
            let (start, end) = (places[first], places[(first + random.usize(..12)).min(places.len() - 1)]);
            let words: Vec<_> = other.split_inclusive(' ').collect();
            let choices = if random.bool() { &scraps[..] } else { &words };
            let new = *random.choice(choices).unwrap();
            let message = editor.change(name, start..end, new);
            editor.send_bytes(&message);
            let cursor = position(&editor.text(name)[..start + new.len()]);
            ask_everything(&mut editor, name, &cursor);
        }
        let mut fresh = Editor::showing(&FILES.map(|(name, _)| (name.to_string(), editor.text(name))));
        assert_eq!(editor.problems(), fresh.problems(), "seed {seed}");
    }
}

#[test]
fn extreme_texts() {
    let endless =
        "TEMPLATE a:\n USE a AS x\n USE a AS y\n VAR v 0\nEND\nOBJECT o\n USE a\n BEHAVIOR b\n Print ";
    let texts = [
        String::new(),
        "\0\u{1}\u{2}".repeat(100),
        "(".repeat(5_000),
        format!("CONST float x = a{}.", ".a".repeat(5_000)),
        format!("FUNCTION void f() {{{{ {}", "if (true) { ".repeat(2_000)),
        "é".repeat(50_000),
        "IMPORT \"\" IMPORT \".\" IMPORT \"/dev/stdin\" WALKABLE FILE \"/dev/stdin\" IMPORT \"std/../x"
            .into(),
        "SMACHINE A EXTENDS A; { } AGENT B EXTENDS B; { } SMACHINE C FOR B EXTENDS C; { INITIAL ".into(),
        endless.into(),
    ];
    let mut editor = Editor::new(&FILES);
    for (text, language) in texts.iter().flat_map(|text| ["hpts", "vic", "sobj"].map(|it| (text, it))) {
        let name = format!("odd.{language}");
        editor.write(&name, text);
        editor.open(&name);
        ask_everything(&mut editor, &name, &position(text));
        editor.close(&name);
    }
}

#[test]
fn positions_out_of_range_mean_the_nearest_end() {
    let mut editor = Editor::showing(&[("a.vic", "/*😀*/ GROUP g IN hall\nhall POSITION (0 0)")]);
    let at = |line: u32, character: u32| json!({"line": line, "character": character});
    assert_eq!(ask_everything(&mut editor, "a.vic", &at(0, u32::MAX))[0][0]["range"]["start"], at(1, 0));
    for place in [at(0, 3), at(2, 0), at(u32::MAX, u32::MAX)] {
        assert_eq!(ask_everything(&mut editor, "a.vic", &place)[0], Value::Null);
    }
    let backward = json!({"range": {"start": at(99, 0), "end": at(0, 99)}, "text": ""});
    let document = json!({"uri": editor.uri("a.vic"), "version": 2});
    editor.tell("textDocument/didChange", json!({"textDocument": document, "contentChanges": [backward]}));
    let published =
        std::iter::repeat_with(|| editor.receive()).find(|it| it["params"]["version"] == 2).unwrap();
    assert_eq!(published["params"]["diagnostics"][0]["code"], "unknown-place");
}

#[test]
fn documents_that_are_unknown_or_closed_get_null() {
    let mut editor = Editor::showing(&FILES);
    let at = editor.at(PEOPLE, "[|rest(")["position"].clone();
    let late = editor.change(PEOPLE, 0..0, "x");
    editor.close(PEOPLE);
    editor.close(PEOPLE);
    editor.send_bytes(&late);
    editor.open_as("untitled:notes", "plaintext", "no script");
    for name in [PEOPLE, "missing.vic", "untitled:notes", "file:", "mailto:x"] {
        assert!(ask_everything(&mut editor, name, &at).iter().all(Value::is_null), "{name}");
    }
}
