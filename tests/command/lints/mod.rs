//! The warnings of `check`. In these scripts, `//~ code` marks each line that must have one, and no other may.

mod allowing;
mod attributes;
mod events;
mod machines;
mod scenes;
mod unused;

use std::fs;
use std::path::Path;

use crate::project::{Project, json_lines};

/// Checks the first file, and gives the messages with their helps. Unused names count only if some line is marked so.
#[track_caller]
fn marked(files: &[(&str, &str)]) -> String {
    let mut wanted = Vec::new();
    for (name, text) in files {
        for (number, line) in (1..).zip(text.lines()) {
            let codes = line.split_once("~ ").into_iter().flat_map(|(_, codes)| codes.split_whitespace());
            wanted.extend(codes.map(|code| format!("{name}:{number} {code}")));
        }
    }
    let reply = Project::new(files).call(&format!("check {} --format json", files[0].0));
    let mut lines = json_lines(&reply.stdout);
    lines.retain(|line| line["code"] != "unused-name" || wanted.iter().any(|it| it.ends_with("unused-name")));
    let text = |line: &serde_json::Value, field: &str| line[field].as_str().unwrap_or_default().to_string();
    let found =
        lines.iter().map(|line| format!("{}:{} {}", text(line, "file"), line["line"], text(line, "code")));
    let mut found: Vec<_> = found.collect();
    found.sort();
    wanted.sort();
    assert_eq!(found, wanted, "{}{}", reply.stdout, reply.stderr);
    lines.iter().map(|line| format!("{}\n  {}\n", text(line, "message"), text(line, "help"))).collect()
}

#[test]
fn the_examples_and_the_library_have_no_warnings() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    // A copy of the library is a script like any other, in which warnings show.
    let (examples, library) = (root.join("examples"), root.join("stdlib"));
    for folder in [examples, library] {
        let project = Project::copy_of(&folder);
        for entry in fs::read_dir(folder).unwrap() {
            let name = entry.unwrap().file_name().into_string().unwrap();
            let reply = project.call(&format!("check {name} --deny-warnings"));
            assert_eq!(reply.status, 0, "{name}: {}", reply.stderr);
        }
    }
}

#[test]
fn a_run_shows_all_but_unused_names_and_ends_well() {
    let scene = "WALKABLE (0 0) (5 5) WALKABLE (6 0) (9 5) CONST spare 1 isle POSITION (8 2)
        GROUP g AT (1 1) GOES TO isle LEAVES reaction flee ON alarm MOTION LEAVE";
    let project = Project::new(&[("a.vic", scene)]);
    let codes = |stderr: &str| -> Vec<String> {
        stderr.split("warning[").skip(1).map(|rest| rest.split(']').next().unwrap().into()).collect()
    };
    assert_eq!(
        codes(&project.call("check a.vic").stderr),
        ["unused-name", "never-raised", "unreachable-goal"]
    );
    let shown = ["never-raised", "unreachable-goal"];
    for (reply, shown) in [(project.call("run a.vic"), &shown[..]), (project.shell("a.vic", ""), &shown[1..])]
    {
        assert_eq!(codes(&reply.stderr), shown);
        assert_eq!((reply.status, reply.stdout.as_str()), (0, ""));
    }
}

#[test]
fn no_number_of_warnings_hides_an_error() {
    let switches = "switch (good) { case bread: break; }\n".repeat(1100);
    let script =
        format!("ENUM Good {{ bread, fish }} FUNCTION void _f(Good good) {{{{ {switches} good = 0.5; }}}}");
    let reply = Project::new(&[("a.hpts", &script)]).call("check a.hpts --format short");
    assert!(reply.status == 1 && reply.stdout.contains("error[type-mismatch]"), "{}", reply.stderr);
}
