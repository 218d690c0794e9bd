//! `crowdc build`. `tests/embedding/precompiled.rs` runs the code.

use std::fs;

use crate::project::Project;

const SCRIPT: &str = "CONST integer n = 2;
    FUNCTION integer down(integer k) {{ return k <= 0 ? 0 : down(k - 1); }}
    SMACHINE Main; { INITIAL s; STATES { s; {{ print(down(n), floor(time()), sin(time())); }} } }";

#[test]
fn each_target_gets_its_format_and_the_same_bytes_each_time() {
    let project = Project::new(&[("a.hpts", SCRIPT), ("elsewhere/a.hpts", SCRIPT)]);
    // Where each format names the processor, and its code for it.
    let targets: [(&str, usize, &[u8]); 7] = [
        ("x86_64-unknown-linux-gnu", 18, &[0x3e, 0]),
        ("aarch64-unknown-linux-gnu", 18, &[0xb7, 0]),
        ("aarch64-linux-android", 18, &[0xb7, 0]),
        ("x86_64-apple-darwin", 0, &[0xcf, 0xfa, 0xed, 0xfe, 7, 0, 0, 1]),
        ("aarch64-apple-ios", 0, &[0xcf, 0xfa, 0xed, 0xfe, 12, 0, 0, 1]),
        ("x86_64-pc-windows-msvc", 0, &[0x64, 0x86]),
        ("aarch64-pc-windows-msvc", 0, &[0x64, 0xaa]),
    ];
    for (target, at, mark) in targets {
        let [first, second] = ["a.hpts", "elsewhere"].map(|scripts| {
            let reply = project.call(&format!("build {scripts} -o a.o --target {target} --symbol my_crowd"));
            assert_eq!((reply.status, &*reply.stdout, &*reply.stderr), (0, "", ""), "{target}");
            fs::read(project.path("a.o")).unwrap()
        });
        assert!(first == second && first[at..].starts_with(mark), "{target}");
        assert!(first.windows(8).any(|bytes| bytes == b"my_crowd"), "{target}");
    }
}

#[test]
fn a_wrong_call_says_why_and_writes_nothing() {
    let project = Project::new(&[("a.hpts", SCRIPT), ("bad.hpts", "SMACHINE Main; { INITIAL s; }")]);
    let calls = [
        ("bad.hpts -o a.o", 1, "bad.hpts:1:"),
        ("a.hpts -o a.o --target nonsense", 2, "cannot build for `nonsense`"),
        ("a.hpts -o a.o --target wasm32-unknown-unknown", 2, "x86_64 or aarch64"),
        ("a.hpts -o a.o --target x86_64-unknown-linux-gnux32", 2, "64-bit"),
        ("a.hpts -o a.o --target aarch64_be-unknown-linux-gnu", 2, "cannot build for"),
        ("a.hpts -o a.o --symbol 2nd", 2, "`2nd` cannot be a symbol"),
        ("a.hpts -o a.o --symbol=", 2, "cannot be a symbol"),
        ("a.hpts -o a.o --set m=1", 2, "`m`"),
        ("a.hpts -o a.hpts", 2, "cannot be an output"),
        ("a.hpts -o nowhere/a.o", 2, "cannot write nowhere/a.o"),
    ];
    for (arguments, status, why) in calls {
        let reply = project.call(&format!("build {arguments}"));
        assert!(reply.status == status && reply.stderr.contains(why), "{}", reply.shown(arguments));
        assert!(!project.path("a.o").exists() && project.read("a.hpts") == SCRIPT, "{arguments}");
    }
}
