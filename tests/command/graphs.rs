//! `crowdc graph`: what its diagrams hold.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::project::Project;

const MACHINES: &str = r#"
IMPORT "std/scenario.hpts";
RESOURCES eyes;
CONST event bells[2] = {first_bell, last_bell};
FUNCTION event bell(integer number) {{ return bells[number]; }}
ACTION Ring(event which) {{ broadcast(which); }}

SMACHINE Usher;
{
  INITIAL idle;
  FINAL gone;
  STATES { idle [1, 2] RANDOM; ringing USES eyes RUNS Look AS left, Look AS right; DO {{ Ring(bell(0)); }} gone; }
  TRANSITION idle -> ringing WEIGHT 2 DELAY 0.5: TIMEOUT /* why */ &&
      chance(0.5) / START Announce(doors) AS call, SEND ready;
  TRANSITION idle, ringing -> idle: EVENT ready / KILL ALL TIMEGATE;
  TRANSITION ANY -> gone URGENT: EVENT Over;
}
TRANSITION rest; { ORIGIN ringing; EXTREMITY idle; }

SMACHINE Look; { INITIAL ahead; STATES { ahead; aside; } TRANSITION ahead -> aside: chance(0.1); }
SMACHINE Stare EXTENDS Look; { STATES { aside [3]; } TRANSITION aside -> ahead: TIMEOUT; }
"#;

const TYPES: &str = "
ABSTRACT AGENT Shy; { SITUATION Crowded; { WHEN count(1) > 3; SCORE 2; REACT Shout SCORE 0.5; QUEUE Shout; } }
AGENT Guest EXTENDS Shy * 2; { }
PATTERN Party; { DEFAULT Guest; MEMBER 1 AS host Guest; }
ACTION Shout {{ SEND noise TO ALL; }}
";

const OBJECTS: &str = "
TEMPLATE chime:
  \"what it sends\"
  signal
  BEHAVIOR sound
    Send signal
  END
END
OBJECT gong
  USE chime(noise)
END
";

const SCENE: &str = r#"
IMPORT "usher.hpts"  IMPORT "guests.hpts"  IMPORT "gong.sobj"
hall REGION (0 0) (9 9)
SOBJ big OF gong POSITION (5 5)
GROUP staff SIZE 1 IN hall RUNS Usher
GROUP guests SIZE 4 IN hall RATE 1 ON doors OF Party
event last_bell WHO guests NOT (EMOTION SAD OR NEAR hall WITHIN 2)
reaction sit POSTURE seated ACTIVATE hush
event over WHEN REACTION sit MATCHED AND EVENT hush MATCHED AND CONDITION (population() > 2)
reaction wince ON noise, first_bell CHANGE_EMOTION SAD
"#;

fn theatre() -> Project {
    Project::new(&[
        ("usher.hpts", MACHINES),
        ("guests.hpts", TYPES),
        ("gong.sobj", OBJECTS),
        ("hall.vic", SCENE),
    ])
}

/// The edges of some DOT, with each node as the first line of its label.
fn edges(dot: &str) -> Vec<String> {
    let labelled = dot.lines().filter_map(|line| line.trim().split_once(" [label=\""));
    let labels: Vec<_> = labelled.map(|(name, rest)| (name, rest.split_once("\", ").unwrap().0)).collect();
    let names: BTreeMap<_, _> =
        labels.iter().map(|&(name, label)| (name, label.split("\\n").next().unwrap())).collect();
    let edge = |(ends, _): &(&str, _)| {
        ends.split_once(" -> ").map(|(from, to)| format!("{} -> {}", names[from], names[to]))
    };
    labels.iter().filter_map(edge).collect()
}

#[test]
fn both_formats_show_machines_types_and_chains() {
    insta::assert_snapshot!(theatre().transcript(&["graph hall.vic", "graph hall.vic --format mermaid"]));
}

#[test]
fn an_event_is_followed_through_arrays_results_arguments_and_templates() {
    let edges = edges(&theatre().call("graph .").stdout);
    for wanted in [
        "ringing -> first_bell",
        "ringing -> last_bell",
        "last_bell -> sit",
        "sit -> hush",
        "hush -> over",
        "over -> gone",
        "over -> doors",
        "doors -> GROUP guests",
        "Shout -> noise",
        "OBJECT gong -> noise",
        "noise -> wince",
    ] {
        assert!(edges.iter().any(|edge| edge == wanted), "{wanted} is not among {edges:#?}");
    }
    assert!(!edges.iter().any(|edge| edge.contains("ready")), "{edges:#?}");
}

#[test]
fn a_lone_file_is_drawn_without_the_rest_of_its_scene() {
    let dot = theatre().call("graph usher.hpts").stdout;
    for (word, is_drawn) in
        [("Usher", true), ("Announce", true), ("Sequence", false), ("Shy", false), ("wince", false)]
    {
        assert_eq!(dot.contains(word), is_drawn, "{word} in {dot}");
    }
}

#[test]
fn errors_give_no_diagram() {
    let project = Project::new(&[
        ("typo.hpts", "SMACHINE M; { INITIAL a; STATES { a; } TRANSITION a -> b; }"),
        ("torn.hpts", "SMACHINE M; { INITIAL a; STATES { b c; } TRANSITION a -> ; }"),
        ("empty.vic", "WALKABLE (0 0) (1 1)"),
    ]);
    for file in ["typo.hpts", "torn.hpts"] {
        let reply = project.call(&format!("graph {file}"));
        assert!(
            reply.status == 1 && reply.stdout.is_empty() && reply.stderr.contains(&format!("{file}:1:")),
            "{reply:?}"
        );
    }
    let reply = project.call("graph empty.vic --format mermaid");
    assert_eq!((reply.status, reply.stdout.as_str()), (0, "flowchart TB\n"));
    assert!(reply.stderr.contains("no machine"));
}

const ODD_WORDS: &str = include_str!("../diagrams/odd.hpts");

fn odd_words() -> Project {
    Project::new(&[("odd.hpts", ODD_WORDS)])
}

#[test]
fn names_and_guards_are_escaped() {
    insta::assert_snapshot!(odd_words().transcript(&["graph odd.hpts", "graph odd.hpts --format mermaid"]));
}

/// The lines of text that Graphviz draws, which must have no complaint.
fn drawn(project: &Project) -> Vec<String> {
    let reply = project.call("graph .");
    assert_eq!(reply.status, 0, "{}", reply.stderr);
    project.write("graph.dot", reply.stdout);
    let output = Command::new("dot").arg("-Tjson").arg(project.path("graph.dot")).output().unwrap();
    assert!(
        output.status.success() && output.stderr.is_empty(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    let picture: Value = serde_json::from_slice(&output.stdout).unwrap();
    let parts = ["objects", "edges"].iter().filter_map(|key| picture[key].as_array()).flatten();
    let strokes = parts.filter_map(|part| part["_ldraw_"].as_array()).flatten();
    strokes.filter_map(|stroke| stroke["text"].as_str().map(|text| text.trim().into())).collect()
}

#[test]
#[ignore = "needs Graphviz"]
fn graphviz_draws_names_and_guards_as_written() {
    let lines = drawn(&odd_words());
    let transitions = ODD_WORDS.lines().filter_map(|line| line.strip_prefix("TRANSITION end -> "));
    let words: Vec<_> = transitions.flat_map(|rest| rest.trim_end_matches(';').splitn(2, ": ")).collect();
    assert_eq!(words.len(), 20);
    for wanted in words {
        assert!(lines.contains(&wanted.into()), "{wanted} is not among {lines:#?}");
    }
}

#[test]
#[ignore = "needs Graphviz"]
fn graphviz_draws_every_example() {
    let examples = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("examples")).unwrap();
    let counts: Vec<_> =
        examples.map(|entry| drawn(&Project::copy_of(&entry.unwrap().path())).len()).collect();
    assert!(counts.iter().filter(|&&lines| lines > 5).count() >= 10, "{counts:?}");
}
