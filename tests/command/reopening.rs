//! Sources that open each time their event comes.

use crate::project::Project;
use crate::run::Run;

/// The second in which each of the first agents appears.
fn comings(run: &Run) -> Vec<u64> {
    (1..).map_while(|id| run.frames_of(id).first().map(|frame| frame / 10)).collect()
}

fn project(clauses: &str, events: &str) -> Project {
    let scene = format!("SIMULATION DURATION 35 door REGION (0 0) (9 9) GROUP g IN door {clauses}\n{events}");
    Project::new(&[("a.vic", &scene)])
}

#[test]
fn each_event_brings_the_size_again() {
    let run = |on: &str| {
        project(&format!("SIZE 3 RATE 1 {on} train LEAVES"), "event train WHEN EVERY 10").run("a.vic")
    };
    assert_eq!(comings(&run("ON EACH")), [10, 11, 12, 20, 21, 22, 30, 31, 32]);
    assert_eq!(comings(&run("ON")), [10, 11, 12]);
}

#[test]
fn an_event_that_comes_while_it_is_open_adds_as_many_once() {
    let events = "GROUP h AT (20 0) DOES NOTHING  GROUP k AT (22 0) DOES NOTHING
        event first WHO h WHEN TIME 5  event second WHO h OR k WHEN TIME 6
        reaction call ON first, second ACTIVATE train  event train WHO ALL_GROUPS";
    let run = project("SIZE 3 RATE 0.5 ON EACH train DOES NOTHING", events).run("a.vic");
    assert_eq!(comings(&run)[2..], [5, 7, 9, 11, 13, 15]);
}

#[test]
fn a_test_that_lasts_counts_once_although_it_matches_for_each_new_group() {
    let events = "event train WHEN CONDITION (int(time()) % 20 >= 10)";
    let run = project("SIZE 2 PARTIES OF 1 RATE 1 ON EACH train LEAVES", events).run("a.vic");
    assert_eq!(comings(&run), [10, 11, 30, 31]);
}

#[test]
fn until_ends_it_and_so_the_run() {
    let run =
        project("SIZE 2 RATE 1 UNTIL 25 ON EACH train LEAVES", "event train WHEN EVERY 10").run("a.vic");
    assert_eq!((comings(&run), run.summary["ended"].as_str()), (vec![10, 11, 20, 21], Some("empty")));
}

#[test]
fn no_party_is_split_between_two_openings() {
    let clauses = "SIZE 5 PARTIES OF 3 RATE 1 ON EACH train DOES NOTHING";
    let run = project(clauses, "event train WHEN EVERY 15").run("a.vic");
    assert_eq!(comings(&run), [15, 15, 15, 18, 18, 30, 30, 30, 33, 33]);
}

#[test]
fn a_snapshot_between_or_within_openings_goes_on_alike() {
    let project = project("SIZE 4 RATE 2 POISSON ON EACH train LEAVES", "event train WHEN EVERY 10");
    let whole = project.run("a.vic");
    for steps in [101, 150, 201, 205] {
        project.call(&format!("run a.vic --steps {steps} --save early.snap"));
        assert_eq!(
            project.run("a.vic --restore early.snap").summary["hash"],
            whole.summary["hash"],
            "{steps}"
        );
    }
}

#[test]
fn it_needs_a_size() {
    let said = project("RATE 1 ON EACH train", "event train WHEN EVERY 10")
        .call("check a.vic --format short")
        .stdout;
    assert!(said.contains("error[missing-part]: `g` has no SIZE"), "{said}");
}
