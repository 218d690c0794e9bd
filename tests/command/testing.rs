//! `crowdc test`, and the library's own tests.

use std::fs;
use std::path::Path;

use crate::project::Project;

#[test]
fn each_test_has_a_fresh_world_and_says_why_it_fails() {
    let scene = "IMPORT \"a.hpts\" hall REGION (0 0) (4 4) out POSITION (20 2) GROUP g SIZE 5 IN hall GOES TO out LEAVES";
    let tests = "GLOBAL integer runs;
CONST float patience = 60;
TEST \"all are out\" {{ runs++; wait(patience); assert(population() == 0 && runs == 1); }}
TEST \"all are out at once\" {{ runs++; print(\"runs:\", runs); wait(1); assert(population() == 0, \"still\", population()); }}
TEST \"a finish ends nothing\" {{ finish(); wait(1); assert(false); }}
TEST \"it never ends\" {{ wait_until(population() > 5); }}
";
    let project = Project::new(&[
        ("a.vic", scene),
        ("a.hpts", tests),
        ("b.hpts", "CONST integer a = 1;"),
        ("c.hpts", "TEST \"x\" {{ wiat(1); }}"),
    ]);
    let calls = [
        "test a.vic --duration 100",
        "test a.vic --only out --set patience=1",
        "test a.vic --only nothing",
        "test b.hpts",
        "test c.hpts",
    ];
    insta::assert_snapshot!(project.transcript(&calls));
    assert_eq!(project.run("a.vic").figures(["left"]), [5]);
}

#[test]
fn the_library_passes_its_own() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("stdlib/tests");
    let project = Project::copy_of(&folder);
    let files = fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path());
    // A file of machines that has a scene is tested through that.
    let entries: Vec<_> = files
        .filter(|file| file.extension().unwrap() == "vic" || !file.with_extension("vic").exists())
        .collect();
    assert!(entries.len() >= 3);
    for entry in entries {
        let reply = project.call(&format!("test {}", entry.file_name().unwrap().display()));
        assert!(reply.status == 0 && reply.stderr.is_empty(), "{}{}", reply.stdout, reply.stderr);
    }
}
