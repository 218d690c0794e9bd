//! `crowdc explain`: every code has a page, whose example gives that code.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use crowdc::explain::{page, pages};
use crowdc_compiler::lints::WARNINGS;

use crate::project::Project;

/// A block's first line names its file, or is the call. Without a call, the first file is checked.
fn output_of_example(text: &str) -> String {
    let (project, mut call) = (Project::new(&[]), None);
    for block in text.split("```").skip(1).step_by(2) {
        let [language, first, body] = block.splitn(3, '\n').collect::<Vec<_>>()[..] else {
            panic!("{block}")
        };
        if let Some(arguments) = first.strip_prefix("$ crowdc ") {
            call = Some(arguments.to_string());
            continue;
        }
        let name = first.split_once(' ').unwrap().1;
        let bytes = || body.split_whitespace().map(|byte| u8::from_str_radix(byte, 16).unwrap()).collect();
        project.write(name, if language == "bytes" { bytes() } else { body.as_bytes().to_vec() });
        call.get_or_insert(format!("check {name} --format short"));
    }
    let reply = project.call(&call.expect("it has an example"));
    reply.stdout + &reply.stderr
}

#[test]
fn each_example_gives_the_code_of_its_page_and_no_other() {
    for (code, text) in pages() {
        assert!(text.starts_with(&format!("# {code}: ")), "{code}");
        let kind = text.lines().nth(2).unwrap().split('.').next().unwrap();
        assert_eq!(kind.ends_with(" warning"), WARNINGS.contains(&code), "{code}");
        let output = output_of_example(text);
        let wanted = format!("{}[{code}]", if kind.starts_with("An error") { "error" } else { "warning" });
        assert!(output.contains(&wanted), "{code}: {output}");
        // These two are about other diagnostics.
        if !matches!(code, "too-many-errors" | "unknown-code") {
            let all = output.matches("error[").count() + output.matches("warning[").count();
            assert_eq!(output.matches(&wanted).count(), all, "{code}: {output}");
        }
    }
}

fn sources_in(folder: &Path) -> Vec<String> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let read = |path: std::path::PathBuf| match path.extension().and_then(|it| it.to_str()) {
        Some("rs" | "lalrpop") => vec![fs::read_to_string(path).unwrap()],
        _ if path.is_dir() => sources_in(&path),
        _ => Vec::new(),
    };
    paths.flat_map(read).collect()
}

/// The strings that follow `opening` in the sources under those folders, as far as they look like codes.
fn codes_after(opening: &str, folders: &[&str]) -> BTreeSet<String> {
    let sources = folders.iter().flat_map(|it| sources_in(&Path::new(env!("CARGO_MANIFEST_DIR")).join(it)));
    let mut codes = BTreeSet::new();
    for source in sources {
        let rests = source.match_indices(opening).map(|(at, _)| source[at + opening.len()..].trim_start());
        let strings = rests.filter_map(|rest| Some(rest.strip_prefix('"')?.split_once('"')?.0));
        let is_word = |word: &str| !word.is_empty() && word.bytes().all(|it| it.is_ascii_lowercase());
        codes.extend(strings.filter(|string| string.split('-').all(is_word)).map(String::from));
    }
    codes
}

#[test]
fn every_code_in_the_source_has_a_page() {
    let folders = ["grammar/src", "compiler/src", "runtime/src", "src"];
    let [errors, warnings] =
        ["Diagnostic::error(", "Diagnostic::warning("].map(|it| codes_after(it, &folders));
    assert_eq!(Vec::from_iter(&warnings), WARNINGS);
    // Some are handed on in a variable, so any string with a hyphen counts in the crates that have no other such.
    let handed_on = ["(", ",", "=>"].into_iter().flat_map(|opening| codes_after(opening, &folders[..3]));
    let all: BTreeSet<_> = handed_on.filter(|it| it.contains('-')).chain(errors).chain(warnings).collect();
    assert_eq!(all, pages().map(|(code, _)| code.to_string()).collect());
}

#[test]
fn explain_prints_a_page_lists_them_or_suggests_one() {
    let project = Project::new(&[]);
    for spelling in ["never-true", "warning[never-true]:", "NEVER_TRUE"] {
        let reply = project.call(&format!("explain {spelling}"));
        assert_eq!((reply.status, Some(reply.stdout.as_str())), (0, page("never-true")));
    }
    let list = project.call("explain").stdout;
    assert!(pages().all(|(code, _)| list.contains(&format!("\n  {code} "))), "{list}");
    insta::assert_snapshot!(project.transcript(&[
        "explain unknown-stat",
        "explain timegate",
        "explain ../mod"
    ]));
}
