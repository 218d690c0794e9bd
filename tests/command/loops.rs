//! Loops, numbered names and formulas in scenes.

use crate::project::Project;

const SAY: &str = "SMACHINE Say; { PARAMS string what, float number; INITIAL s; FINAL s; STATES { s; {{ print(what, number); }} } }
    SMACHINE Show; { PARAMS place where; INITIAL s; FINAL s; STATES { s; {{ print(where, where.position, where.floor); }} } }";

fn printed(scene: &str, script: &str, options: &str) -> String {
    let script = format!("{SAY}\n{script}");
    Project::new(&[("a.vic", scene), ("a.hpts", &script)]).run(&format!(". {options}")).reply.stdout
}

/// Each scene with what `check` says of it.
pub fn checked(scenes: &[&str], files: &[(&str, &str)]) -> String {
    let shown = |scene: &&str| {
        let project = Project::new(files);
        project.write("a.vic", scene);
        let reply = project.call("check a.vic");
        format!("{scene}\n---\n{}{}", reply.stdout, reply.stderr)
    };
    scenes.iter().map(shown).collect::<Vec<_>>().join("\n======\n")
}

#[test]
fn a_loop_gives_the_run_of_the_scene_written_out() {
    let run = |gates: &str, options: &str| {
        let scene = format!(
            "IMPORT \"std/turnstile.sobj\" CONST gates 2 WALKABLE (0 0) (20 gates) out REGION (19 0) (20 gates)\n{gates}"
        );
        Project::new(&[("a.vic", &scene)]).run(&format!("a.vic {options}"))
    };
    let looped = "FOR i IN 1..gates
          SOBJ gate[i] OF turnstile POSITION (10 (i - 0.5)) WITH seconds = (0.25 * i)
          GROUP g[i] AT (i (i - 0.5)) WAITS uniform(i, 2 * i) GOES TO out LEAVES
        END";
    let written_out = [1.0, 2.0, 3.0].map(|i: f64| {
        let (y, seconds, most) = (i - 0.5, 0.25 * i, 2.0 * i);
        format!(
            "SOBJ gate_{i} OF turnstile POSITION (10 {y}) WITH seconds = {seconds}
             GROUP g_{i} AT ({i} {y}) WAITS uniform({i}, {most}) GOES TO out LEAVES\n"
        )
    });
    let [looped, written_out] = [looped, &written_out.concat()].map(|gates| run(gates, "--set gates=3"));
    assert_eq!(looped.figures(["left"]), [3]);
    assert!(looped.trace == written_out.trace && looped.rows == written_out.rows);
}

#[test]
fn loops_nest_and_names_take_any_whole_number() {
    let scene = "FOR i IN 1..rows
          FOR j IN i..2  seat[i][j] POSITION (i (10 * j))  END
        END
        FOR i IN 0..-1  never[i] POSITION (0 0)  END
        FOR I IN 1..2  SCENARIO Show(seat[i][max(i, following[i - 1])])  END
        SCENARIO Show(seat[rows - 1][1.0])";
    let script = "CONST integer rows = 2; CONST integer following[2] = {2, 1};";
    assert_eq!(printed(scene, script, ""), "seat_1_2 (1 20) 0\nseat_2_2 (2 20) 0\nseat_1_1 (1 10) 0\n");
}

#[test]
fn a_name_before_a_space_and_a_bracket_is_a_call_only_of_a_function() {
    let scene = "CONST x 5 WALKABLE (0 0) (9 9) WALKABLE HEIGHT (x - 1) (0 0) (9 9)
        a POSITION (x (x - 1) 2)  b POSITION (sqrt (x - 1) 3)  c POSITION (twice (1) twice (2))  d POSITION (x (1))
        SCENARIO Show (a) SCENARIO Show(b) SCENARIO Show(c) SCENARIO Show(d)";
    let script = "FUNCTION float twice(float x) {{ return 2 * x; }}";
    let project = Project::new(&[
        ("a.vic", &scene.replace("twice (1) twice (2)", "abs (-2) abs (4)")),
        ("a.hpts", SAY),
    ]);
    assert_eq!(project.run(".").reply.stdout, "a (5 2) 1\nb (2 3) 0\nc (2 4) 0\nd (5 1) 0\n");
    let project = Project::new(&[("a.vic", scene), ("a.hpts", &format!("{SAY} {script}"))]);
    assert!(project.call("check .").stderr.contains("not-constant"), "`twice` is called");
}

#[test]
fn each_turn_has_its_own_constants_events_and_reactions() {
    let scene = "FOR i IN 1..3
          CONST due[i] (2 * i)
          GROUP g[i] AT ((3 * i) 0) DOES NOTHING
          event bell[i] WHO g[i] WHEN CONDITION (time() >= due[i]) AND EVERY i
          reaction bell[i] MOTION LEAVE
        END";
    let run = Project::new(&[("a.vic", scene)]).run("a.vic --set due_1=9");
    let last_frames = [1, 2, 3].map(|id| run.frames_of(id).last().unwrap() / 10);
    assert_eq!(last_frames, [9, 4, 6]);
}

#[test]
fn each_turn_has_its_own_agents_of_a_type() {
    let scene = "FOR i IN 1..2  GROUP g[i] AT (i 0) OF Guest WITH age = (10 * i) RUNS Tell(i)  END";
    let script = "AGENT Guest; { ATTRIBUTES { integer age; } }
        SMACHINE Tell FOR Guest; { PARAMS integer n; INITIAL s; STATES { s; ENTRY {{ print(n, age); leave(); }} } }";
    assert_eq!(printed(scene, script, ""), "1 10\n2 20\n");
}

#[test]
fn a_mistake_is_shown_once_with_its_turn() {
    insta::assert_snapshot!(checked(
        &[
            "FOR i IN 1..5000\n  FOR j IN 1..2\n    GROUP g[i][j] AT (i j) SPEED (3 - i)\n  END\nEND\nGROUP h IN hal",
            "FOR i IN 1..3\n  stop[i] POSITION (i 0)\n  GROUP g[i] IN stop[i] GOES TO stop[i + 1]\nEND",
            "FOR i IN 1..3\n  stop POSITION (i 0)\nEND",
            "FOR i IN 1..3\n  stop[2 - i] POSITION (i 0)\n  post[i / 2.0] POSITION (i 1)\n  pole[k] POSITION (i 2)\nEND",
            "CONST n 2.5\nFOR i IN 1..n\n  stop[i] POSITION (i 0)\nEND\nGROUP g IN stop[1]",
            "CONST n 2\nFOR i IN n\nEND\nFOR i IN 1..uniform(1, 2)\nEND\nFOR i IN 1..2\n  GROUP g[i] SIZE i.people\nEND",
            "WALKABLE (0 0) (9 9)\nFOR i IN 1..2000\n  stop[i] POSITION (i 1)\nEND\nGROUP g GOES TO stop[1]",
        ],
        &[],
    ));
}

#[test]
fn a_warning_about_a_walk_names_the_group_of_its_turn() {
    let scene = "FOR i IN 1..3
          WALKABLE ((10 * i) 0) ((10 * i + 5) 5)
          GROUP g[i] AT ((10 * i + 1) 1) GOES TO out
        END
        out POSITION (14 4)";
    let said = Project::new(&[("a.vic", scene)]).call("check a.vic --format short").stdout;
    assert!(said.lines().count() == 1 && said.contains("`g_2`") && said.contains("`i` is 2"), "{said}");
}

#[test]
fn a_fault_in_a_loop_names_its_turn() {
    let scene = "FOR i IN 1..3  GROUP g[i] AT (i 0) WAITS (10 / (random_int(2, 2) - i))  END";
    let reply = Project::new(&[("a.vic", scene)]).call("run a.vic");
    assert!(reply.status == 3 && reply.stderr.contains("in the turn where `i` is 2"), "{}", reply.stderr);
}

#[test]
fn loops_past_the_limits_are_refused() {
    for (scene, excess) in [
        ("FOR i IN -9223372036854775807..9223372036854775807 a[i] POSITION (0 0) END", "1000000 turns"),
        ("FOR i IN 1..100000 FOR j IN 1..100000 FOR k IN 1..100000 END END END", "1000000 turns"),
        ("FOR i IN 1..600000 a[i] POSITION (0 0) b[i] POSITION (0 0) END", "1000000 declarations"),
    ] {
        let said = Project::new(&[("a.vic", scene)]).call("check a.vic --format short").stdout;
        assert!(said.lines().count() == 1 && said.contains("too-large") && said.contains(excess), "{said}");
    }
}

#[test]
fn typed_text_replaces_what_one_turn_declares_and_changes_a_bound() {
    let scene = "CONST stops 2 FOR i IN 1..stops stop[i] POSITION (i 0) END GROUP g AT (0 0) DOES NOTHING";
    let input = "stop_2 POSITION (7 7)\n\nCONST stops 3\n\nprint(stop_1.position, stop_2.position, stop_3.position);\n";
    let reply = Project::new(&[("a.vic", scene)]).shell("a.vic", input);
    assert!(reply.stdout.ends_with("(1 0) (7 7) (3 0)\n"), "{reply:?}");
}

#[test]
fn a_loop_and_its_table_can_be_typed() {
    let project = Project::new(&[("a.vic", "GROUP g AT (0 0) DOES NOTHING"), ("stops.csv", "x\n4\n6\n")]);
    let input = "TABLE stops FILE \"stops.csv\"\nFOR row IN stops\nstop[row] POSITION (row.x 1)\n\nEND\n\nprint(stop[2].position);\n";
    let reply = project.shell("a.vic", input);
    assert!(reply.stdout.ends_with("(6 1)\n"), "{reply:?}");
}

#[test]
fn a_snapshot_keeps_the_goals_of_each_turn() {
    let scene = "IMPORT \"std/bench.sobj\"
        FOR i IN 1..3
          SOBJ seat[i] OF bench POSITION ((5 * i) 9)
          GROUP g[i] AT ((5 * i) 0) WAITS uniform(i, i + 1) INTERACTS seat[i] sit_for(i) WAITS uniform(i, i + 1) LEAVES
        END";
    let project = Project::new(&[("a.vic", scene)]);
    let whole = project.run("a.vic");
    project.call("run a.vic --steps 5 --save early.snap");
    assert_eq!(project.run("a.vic --restore early.snap").summary["hash"], whole.summary["hash"]);
}

#[test]
fn a_diagram_has_one_node_for_a_group_in_a_loop() {
    let scene = "IMPORT \"std/walking.hpts\"
        FOR i IN 1..50  stop[i] POSITION (i 0)  GROUP g[i] AT (i 5) RUNS Walker(stop[i])  END
        FOR i IN 1..2  event bell[i] WHEN TIME (10 * i)  reaction bell[i] MOTION LEAVE  END";
    let drawn = Project::new(&[("a.vic", scene)]).call("graph a.vic").stdout;
    assert_eq!(
        ["GROUP g[i]", "RUNS Walker(stop[i])", "where i is 2"].map(|it| drawn.matches(it).count()),
        [1, 1, 2]
    );
}
