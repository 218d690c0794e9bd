//! Scripts that pass a limit get a message, not a crash or a long wait.

use crate::project::Project;

fn repeated(count: usize, piece: impl Fn(usize) -> String) -> String {
    (0..count).map(piece).collect()
}

/// Their set no longer fits in one word.
#[test]
fn among_hundreds_of_events_one_that_no_guard_takes_is_forgotten() {
    let names: Vec<_> = (0..200).map(|number| format!("e{number}")).collect();
    let script = format!(
        "CONST event all[200] = {{{}}};
        SMACHINE Main; {{ INITIAL a; STATES {{ a; ENTRY {{{{ send(all[0]); send(all[199]); }}}} b; {{{{ send(e199); }}}} c; }}
          TRANSITION a -> b: step() == 3 && !EVENT e0 && !EVENT e199;
          TRANSITION b -> c: EVENT e199; {{{{ print(step()); finish(); }}}} }}",
        names.join(", ")
    );
    assert_eq!(Project::new(&[("a.hpts", &script)]).run("a.hpts --steps 9").reply.stdout, "4\n");
}

#[test]
fn each_limit_has_its_message() {
    let constants = repeated(100, |i| format!("CONST integer c{i} = c{} + 1;\n", i + 1));
    let machines =
        repeated(70, |i| format!("SMACHINE M{i}; {{ INITIAL s; STATES {{ s RUNS M{}; }} }}\n", i + 1));
    let locals = repeated(4100, |i| format!("float v{i} = time(); "));
    let states = repeated(400, |i| format!("s{i}; "));
    let guards = repeated(400, |i| format!("TRANSITION ANY -> s{i}: true;\n"));
    let files = [
        ("sum.hpts", format!("CONST integer sum = 1{};", " + 1".repeat(5000))),
        ("name.hpts", format!("CONST integer {} = 1;", "a".repeat(5000))),
        ("constants.hpts", constants + "CONST integer c100 = 0;"),
        ("machines.hpts", machines + "SMACHINE M70; { INITIAL s; STATES { s; } }"),
        ("values.hpts", ["FUNCTION void f() {{ print(1", &", 1".repeat(1000), "); }}"].concat()),
        ("locals.hpts", ["FUNCTION void f() {{ ", &locals, "}}"].concat()),
        ("arrays.hpts", "FUNCTION void f() {{ float items[100000]; f(); }}".into()),
        ("guards.hpts", format!("SMACHINE M; {{ INITIAL s0; STATES {{ {states} }} }}\n{guards}")),
    ];
    let project = Project::new(&[]);
    let check = |(name, text): &(&str, String)| {
        project.write(name, text);
        project.transcript(&[&format!("check {name} --format short")]) + "\n"
    };
    insta::assert_snapshot!(files.iter().map(check).collect::<String>());
}

#[test]
fn deep_nesting_is_refused() {
    for (open, close) in [("(", ")"), ("abs(", ")"), ("- ", "")] {
        let script = format!("CONST integer a = {}1{};", open.repeat(20_000), close.repeat(20_000));
        let reply = Project::new(&[("a.hpts", &script)]).call("check a.hpts --format short");
        assert!(reply.status == 1 && reply.stdout.contains("error[too-deep]"), "{reply:?}");
    }
}

#[test]
fn a_flood_of_mistakes_is_cut_short_for_people_and_whole_for_programs() {
    let script = repeated(60, |i| format!("CONST integer c{i} = true;\n"));
    let project = Project::new(&[("a.hpts", &script)]);
    assert_eq!(project.call("check a.hpts --format json").stdout.lines().count(), 60);
    let shown = project.call("check a.hpts").stderr;
    assert!(shown.matches("error[").count() < 60 && shown.ends_with("60 errors in 1 file\n"), "{shown}");
}
