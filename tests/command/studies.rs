//! `record`, `ON FINISH`, `--seeds` and `--measure`.

use serde_json::{Value, json};

use crate::project::Project;

const DICE: &str = "SMACHINE Main; { VARIABLES { float draw = uniform(0, 1); } INITIAL s; FINAL s;
    ON FINISH {{ print(draw); record(\"draw\", draw); }}
    STATES { s; {{ for (integer i = -10; i <= 10; i++) record(\"rank\", i); }} } }";

fn read(project: &Project, name: &str) -> Value {
    serde_json::from_str(&project.read(name)).unwrap()
}

#[test]
fn a_report_comes_after_the_hash_and_the_snapshot() {
    let project = Project::new(&[
        ("a.hpts", DICE),
        ("b.hpts", &DICE.replace("print(draw); record(\"draw\", draw);", "")),
    ]);
    let first = project.call("run a.hpts --summary a.json --save a.snap");
    assert_eq!(
        project.call("run a.hpts --backend interp --restore a.snap --summary c.json").stdout,
        first.stdout
    );
    assert_eq!(project.shell("a.hpts", ":step\n").stdout, first.stdout);
    project.call("run b.hpts --summary b.json");
    let [own, bare, restored] = ["a.json", "b.json", "c.json"].map(|name| read(&project, name));
    assert_eq!(
        own["records"]["rank"],
        json!({"count": 21, "mean": 0.0, "min": -10.0, "p50": 0.0, "p95": 9.0, "max": 10.0})
    );
    assert_eq!((&own["hash"], &own["records"]), (&bare["hash"], &restored["records"]));
    assert_eq!(own["records"]["draw"]["count"], 1);
}

#[test]
fn very_many_values_keep_their_percentiles() {
    let script = "SMACHINE Main; { INITIAL s; FINAL s; STATES { s; {{ for (integer i = 0; i <= 200000; i++) record(\"x\", i * 0.37); }} } }";
    let project = Project::new(&[("a.hpts", script)]);
    project.call("run a.hpts --summary a.json");
    let figures = &read(&project, "a.json")["records"]["x"];
    for (name, wanted) in [("count", 200_001.0), ("p50", 37_000.0), ("p95", 70_300.0), ("max", 74_000.0)] {
        assert!((figures[name].as_f64().unwrap() / wanted - 1.0).abs() < 1e-3, "{figures}");
    }
}

#[test]
fn each_seed_runs_as_it_would_alone_and_the_interval_is_students() {
    let project = Project::new(&[("a.hpts", DICE)]);
    for (last, t) in [(2, 12.706), (6, 2.571), (30, 2.045)] {
        let reply =
            project.call(&format!("run a.hpts --seeds 1..{last} --summary all.json --trace t{{seed}}"));
        let (study, count) = (read(&project, "all.json"), f64::from(last));
        let runs = study["runs"].as_array().unwrap();
        let draws: Vec<_> = runs.iter().map(|run| run["records"]["draw"]["mean"].as_f64().unwrap()).collect();
        let mean = draws.iter().sum::<f64>() / count;
        let error =
            (draws.iter().map(|it| (it - mean) * (it - mean)).sum::<f64>() / (count - 1.0) / count).sqrt();
        let estimate = &study["records"]["draw"];
        assert!((estimate["mean"].as_f64().unwrap() - mean).abs() < 1e-12);
        assert!((estimate["ci95"].as_f64().unwrap() / error - t).abs() < 2e-3, "{estimate}");
        let alone = project.call(&format!("run a.hpts --seed {last} --summary one.json"));
        assert!(reply.stdout.ends_with(&alone.stdout) && project.path(format!("t{last}")).exists());
        assert_eq!(runs[last as usize - 1]["hash"], read(&project, "one.json")["hash"]);
    }
}

#[test]
fn wrong_calls_and_faults() {
    let faulty = "SMACHINE Main; { INITIAL s; FINAL s; STATES { s; {{ print(1); record(\"x\", 1.0 / random_int(0, 2)); }} } }";
    let scene = "WALKABLE (0 0) (9 9) door REGION (1 1) (2 2) spot POSITION (5 5) GROUP g RUNS M";
    let agent = "SMACHINE M; { INITIAL s; ON FINISH {{ }} STATES { s; } }";
    let project =
        Project::new(&[("a.hpts", faulty), ("b.vic", "GROUP g"), ("c.vic", scene), ("c.hpts", agent)]);
    insta::assert_snapshot!(project.transcript(&[
        "run a.hpts --seeds 3..1",
        "run a.hpts --seeds 1..2 --trace t",
        "run a.hpts --seeds 1..20 --threads 1",
        "run c.vic c.hpts --measure dor",
        "run c.vic c.hpts --measure spot",
    ]));
}

#[test]
fn a_stream_is_measured() {
    let scene = "WALKABLE (0 0) (20 2) middle REGION (8 -5) (12 5) out REGION (19 0) (20 2)
        GROUP g RATE 1 AT (1 1) SPEED 1.25 GOES TO out LEAVES";
    let project = Project::new(&[("a.vic", scene)]);
    project.call("run a.vic --duration 60.5 --measure Middle --measure out=end.csv");
    let text = project.read("Middle.csv");
    assert!(
        text.starts_with("time,flow,density,speed,entered,queue,wait\n1,0.000,0.000,,0,0.000,\n")
            && text.contains("\n60.5,"),
        "{text}"
    );
    for (name, wanted) in [("Middle.csv", &[1.0, 0.4, 1.25][..]), ("end.csv", &[1.0])] {
        let text = project.read(name);
        for (column, wanted) in (1..).zip(wanted) {
            let values = text
                .lines()
                .skip(21)
                .take(40)
                .map(|row| row.split(',').nth(column).unwrap().parse::<f64>().unwrap());
            assert!((values.sum::<f64>() / 40.0 / wanted - 1.0).abs() < 0.04, "{name} {column}\n{text}");
        }
    }
}
