//! The options of `crowdc run`, when a run ends, and wrong calls.

use crate::project::Project;

const IDLER: &str = "SMACHINE Idler; { INITIAL s; STATES { s; } }";

const GAMBLER: &str = "SMACHINE Gambler; { INITIAL s; FINAL s; STATES { s; {{ print(uniform(0, 1)); }} } }";

fn steps(scene: &str, options: &str) -> u64 {
    let project = Project::new(&[("a.vic", scene), ("idler.hpts", IDLER)]);
    project.run(&format!("a.vic idler.hpts {options}")).figures(["steps"])[0]
}

fn draws(scene: &str, options: &str) -> Vec<String> {
    let project = Project::new(&[("a.vic", scene), ("gambler.hpts", GAMBLER)]);
    let run = project.run(&format!("a.vic gambler.hpts --steps 1 {options}"));
    run.reply.stdout.lines().map(String::from).collect()
}

#[test]
fn the_call_beats_the_scene_which_beats_the_defaults() {
    assert_eq!(steps("", ""), 6000);
    let scene = "SIMULATION STEP 0.5 DURATION 10";
    assert_eq!(steps(scene, ""), 20);
    assert_eq!(steps(scene, "--dt 2"), 5);
    assert_eq!(steps(scene, "--duration 30"), 60);
    assert_eq!(steps(scene, "--steps 33"), 33);
}

#[test]
fn a_duration_runs_the_steps_before_that_time() {
    let durations = ["0", "0.01", "0.3", "0.31", "1.1"];
    assert_eq!(durations.map(|seconds| steps("", &format!("--duration {seconds}"))), [0, 1, 3, 4, 11]);
}

#[test]
fn a_run_lasts_while_anyone_is_left_or_still_to_come() {
    let ended = "SMACHINE Ended; { INITIAL s; FINAL s; STATES { s; } }";
    let leaver = "SMACHINE Leaver; { INITIAL s; STATES { s; {{ leave(); }} } }";
    let figures = |items: &str| {
        let scene = format!("yard REGION (0 0) (9 9)  {items}");
        let project = Project::new(&[("a.vic", &scene), ("ended.hpts", ended), ("leaver.hpts", leaver)]);
        project.run(". --steps 100").figures(["steps", "left", "alive"])
    };
    assert_eq!(figures("SCENARIO Ended"), [1, 0, 0]);
    assert_eq!(figures("GROUP g SIZE 2 IN yard RUNS Leaver"), [1, 2, 0]);
    assert_eq!(figures("GROUP g SIZE 2 IN yard RUNS Ended"), [100, 0, 2]);
    assert_eq!(figures("GROUP g SIZE 1 IN yard RATE 1 FROM 5 RUNS Leaver"), [52, 1, 0]);
}

#[test]
fn the_seed_is_one_unless_the_scene_or_the_call_gives_it() {
    let (unseeded, seeded) = ("SCENARIO Gambler", "SIMULATION SEED 7  SCENARIO Gambler");
    assert_eq!(draws(unseeded, ""), draws(seeded, "--seed 1"));
    assert_eq!(draws(unseeded, "--seed 7"), draws(seeded, ""));
    assert_ne!(draws(unseeded, ""), draws(seeded, ""));
}

#[test]
fn each_agent_and_scenario_has_a_stream_of_its_own() {
    let few = draws("SCENARIO Gambler  GROUP g AT (0 0) RUNS Gambler", "");
    let mut more = draws("SCENARIO Gambler  SCENARIO Gambler  GROUP g AT (5 5) (9 9) RUNS Gambler", "");
    assert_eq!([&few[0], &few[1]], [&more[0], &more[2]]);
    more.sort();
    more.dedup();
    assert_eq!(more.len(), 4);
}

#[test]
fn wrong_calls_say_what_is_wrong() {
    let project = Project::new(&[("a.hpts", IDLER), ("b.vic", "CONST people 3"), ("notes/read.txt", "")]);
    insta::assert_snapshot!(project.transcript(&[
        "run notes",
        "run notes/read.txt",
        "run a.hpts b.vic --set poeple=4",
        "run a.hpts --trace a.hpts",
        "run a.hpts --trace out --summary out",
    ]));
    assert_eq!(project.read("a.hpts"), IDLER);
}

/// These are worded by the system or the argument parser, so only the culprit is looked for.
#[test]
fn other_wrong_calls_exit_with_two_and_name_the_culprit() {
    let project = Project::new(&[("a.hpts", IDLER), ("b.vic", "CONST people 3")]);
    for (call, culprit) in [
        ("", "Usage"),
        ("walk a.hpts", "walk"),
        ("run", "FILES"),
        ("run missing.vic", "missing.vic"),
        ("check a.hpts missing.hpts", "missing.hpts"),
        ("ir missing.hpts", "missing.hpts"),
        ("run a.hpts --summary missing/summary.json", "missing/summary.json"),
        ("run a.hpts --dt 0", "--dt"),
        ("run a.hpts --duration NaN", "--duration"),
        ("run a.hpts --threads 0", "--threads"),
        ("run a.hpts --backend gpu", "gpu"),
        ("run a.hpts --steps 1 --duration 1", "--duration"),
        ("run a.hpts b.vic --set people", "NAME=VALUE"),
        ("run a.hpts b.vic --set people=many", "many"),
        ("new fresh --example zoo", "zoo"),
    ] {
        let reply = project.call(call);
        assert!(reply.status == 2 && reply.stdout.is_empty(), "{}", reply.shown(call));
        assert!(reply.stderr.contains(culprit), "{}", reply.shown(call));
    }
}
