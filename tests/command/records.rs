//! Records that are split by a key.

use serde_json::Value;

use crate::project::Project;

fn project(body: &str) -> Project {
    let script = format!(
        "ENUM Fare {{ full, half }} SMACHINE Main; {{ INITIAL s; FINAL s; STATES {{ s; ENTRY {{{{ {body} }}}} }} }}"
    );
    Project::new(&[
        ("a.vic", "IMPORT \"a.hpts\" north POSITION (0 9) south POSITION (0 0)"),
        ("a.hpts", &script),
    ])
}

const WAITS: &str = r#"record("wait", 1, north); record("wait", 3, north); record("wait", 8, south);
    record("wait", 4); record("paid", 5, Fare.half, 2);"#;

fn means(records: &Value) -> Vec<(&str, f64)> {
    let records = records.as_object().unwrap().iter();
    records.map(|(name, figures)| (name.as_str(), figures["mean"].as_f64().unwrap())).collect()
}

#[test]
fn a_key_has_a_series_beside_the_whole_in_runs_and_studies() {
    let expected =
        [("paid", 5.0), ("paid[half 2]", 5.0), ("wait", 4.0), ("wait[north]", 2.0), ("wait[south]", 8.0)];
    let project = project(WAITS);
    assert_eq!(means(&project.run("a.vic").summary["records"]), expected);
    assert!(project.call("run a.vic").stderr.contains("record  wait[north]: mean 2.000"));

    let study = project.call("run a.vic --seeds 1..3 --summary study.json");
    assert!(study.stderr.contains("wait[south]"), "{}", study.stderr);
    let summary: Value = serde_json::from_str(&project.read("study.json")).unwrap();
    assert_eq!(means(&summary["records"]), expected);
}

#[test]
fn keys_count_against_the_limit_on_names() {
    let run = project(r#"for (integer i = 0; i < 1000; i++) record("x", 1, i);"#).try_run("a.vic");
    assert!(run.reply.stderr.contains("more than 1000 names of records"), "{}", run.reply.stderr);
}
