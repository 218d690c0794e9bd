//! `--sweep` and `--table`.

use serde_json::Value;

use crate::project::Project;

const HALL: &str = "CONST width 1.0  CONST rate 3.0
    WALKABLE (0 0) (10 6)  WALKABLE (10 0) (12 width)
    room REGION (0 0) (4 6)  out REGION (11.5 0) (12 3)
    GROUP g IN room RATE rate POISSON UNTIL 10 SPEED normal(1.3, 0.2) GOES TO out LEAVES";

#[test]
fn every_mix_runs_for_each_seed_as_it_would_alone() {
    let project = Project::new(&[("a.vic", HALL)]);
    project.succeed("run a.vic --sweep width=0.8,2.0 --sweep rate=1.0,2.0 --seeds 4..5 --table t.csv");
    let table = project.sheet("t.csv");
    assert!(project.read("t.csv").starts_with("width,rate,seed,steps,time,"));
    assert_eq!(table.numbers("width"), [0.8, 0.8, 0.8, 0.8, 2.0, 2.0, 2.0, 2.0]);
    assert_eq!(table.numbers("rate"), [1.0, 1.0, 2.0, 2.0, 1.0, 1.0, 2.0, 2.0]);
    assert_eq!(table.numbers("seed"), [4.0, 5.0].repeat(4));

    project.succeed("run a.vic --set width=2.0 --set rate=1.0 --seed 5 --backend interp --table one.csv");
    assert_eq!(project.sheet("one.csv").texts("hash"), table.texts("hash")[5..6]);
    project.succeed(
        "run a.vic --sweep width=0.8,2.0 --sweep rate=1.0,2.0 --seeds 4..5 --threads 1 --table u.csv",
    );
    assert_eq!(project.read("u.csv"), project.read("t.csv"));
}

#[test]
fn a_seed_gives_the_same_people_even_if_a_source_is_jammed() {
    let scene = r#"CONST depth 1.0
        WALKABLE (0 0) (depth 2)  WALKABLE (0 0.6) (20 1.4)  WALKABLE (0 10) (20 14)
        porch REGION (0 0) (depth 2)  yard REGION (0 10) (3 14)  out REGION (19 0) (20 14)
        GROUP a IN porch RATE 6 POISSON UNTIL 5 RUNS Person("a")
        GROUP b IN yard RATE 2 POISSON UNTIL 5 RUNS Person("b")"#;
    let person = "SMACHINE Person; { PARAMS string name; INITIAL s;
        STATES { s; DO {{ record(name, uniform(0, 1)); move_to(out); leave(); }} } }";
    let project = Project::new(&[("a.vic", scene), ("a.hpts", person)]);
    project.succeed("run . --sweep depth=0.6,15.0 --table t.csv --people p{depth}.csv");
    let table = project.sheet("t.csv");
    for column in ["spawned", "a.count", "a.min", "a.p50", "a.max", "b.count", "b.min", "b.p50", "b.max"] {
        assert_eq!(table.texts(column)[0], table.texts(column)[1], "{column}");
    }
    let [jammed, free] = ["p0.6.csv", "p15.0.csv"].map(|name| project.sheet(name).max("entered"));
    assert!(free < 5.1 && jammed > 8.0, "{free} {jammed}");
}

#[test]
fn a_difference_is_paired_by_seed() {
    let script = r#"CONST float extra = 0; SMACHINE Main; { INITIAL s; FINAL s;
        STATES { s; {{ record("x", uniform(0, 100) + extra); }} } }"#;
    let project = Project::new(&[("a.hpts", script)]);
    let closing = project.succeed("run a.hpts --sweep extra=0,1 --seeds 1..10 --summary s.json");
    let summary: Value = serde_json::from_str(&project.read("s.json")).unwrap();
    let second = &summary["options"][1];
    assert_eq!(second["set"]["extra"], "1");
    assert!(second["records"]["x"]["ci95"].as_f64().unwrap() > 10.0);
    let difference = &second["difference"]["records"]["x"];
    assert!((difference["mean"].as_f64().unwrap() - 1.0).abs() < 1e-9, "{difference}");
    assert!(difference["ci95"].as_f64().unwrap() < 1e-9, "{difference}");
    assert!(closing.contains("+1.000 ± 0.000 against the first"), "{closing}");
}

#[test]
fn a_failed_run_is_named_and_the_finished_ones_are_kept() {
    let script = r#"CONST integer parts = 1; SMACHINE Main; { VARIABLES { integer n = parts; } INITIAL s; FINAL end;
        STATES { s; DO {{ wait(1); record("share", 12 / n); }} end; } TRANSITION s -> end: DONE; }"#;
    let project = Project::new(&[("a.hpts", script)]);
    let reply = project.call("run a.hpts --sweep parts=2,3,0 --seeds 1..2 --table t.csv");
    assert_eq!(reply.status, 3);
    assert!(reply.stderr.contains("`--set parts=0 --seed 1`"), "{}", reply.stderr);
    assert_eq!(project.sheet("t.csv").numbers("share.mean"), [6.0, 6.0, 4.0, 4.0]);
}

#[test]
fn no_name_becomes_a_formula() {
    let script = r#"CONST integer seed = 1; SMACHINE Main; { INITIAL s; FINAL s;
        STATES { s; {{ record("=SUM(A1)", -1); record("a;@b", 2); }} } }"#;
    let project = Project::new(&[("a.hpts", script)]);
    project.succeed("run a.hpts --sweep seed=-7,8 --table t.csv");
    let table = project.sheet("t.csv");
    assert_eq!(table.texts("'=SUM(A1).mean"), ["-1", "-1"]);
    assert_eq!(table.texts("a;'@b.max"), ["2", "2"]);
    assert_eq!((table.texts("set.seed"), table.texts("seed")), (vec!["-7", "8"], vec!["1", "1"]));
}

#[test]
fn wrong_sweeps() {
    let project = Project::new(&[("a.vic", HALL)]);
    insta::assert_snapshot!(project.transcript(&[
        "run a.vic --sweep width",
        "run a.vic --sweep wdth=1,2",
        "run a.vic --sweep width=1,,2",
        "run a.vic --sweep width=1,1",
        "run a.vic --sweep width=1,2 --sweep width=3",
        "run a.vic --sweep width=1,2 --set width=3",
        "run a.vic --sweep width=1,2 --seeds 1..2 --people p{seed}.csv",
        "run a.vic --sweep rate=1,-2 --table t.csv",
    ]));
    assert!(!project.path("t.csv").exists());
}
