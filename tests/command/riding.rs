//! The library's lift and bus with several stops.

use crate::project::Project;
use crate::run::Run;

/// From each stop, four people go to each other stop. `corners` gives those of a stop's ground, and of its hall.
fn shuffle(object: &str, stops: usize, corners: impl Fn(usize) -> [String; 2]) -> Run {
    let mut scene = format!("{object} WITH stops = {stops} SCENARIO Main\n");
    for from in 0..stops {
        let [ground, hall] = corners(from);
        scene += &format!("WALKABLE {ground} hall_{from} REGION {hall}\n");
        for to in (0..stops).filter(|&to| to != from) {
            scene += &format!("GROUP g_{from}_{to} SIZE 4 IN hall_{from} GOES TO hall_{to} LEAVES\n");
        }
    }
    let script = "SMACHINE Main; { VARIABLES { integer most; } INITIAL s; STATES { s; {{ most = max(most, it.riders); }}
        DO {{ wait_until(population() == 0); print(it.carried, it.riders, most); finish(); }} } }";
    let run = Project::new(&[("a.vic", &scene), ("a.hpts", script)]).run(". --duration 1500");
    assert!(!run.reply.stderr.contains("warning"), "{}", run.reply.stderr);
    run
}

fn lift(stops: usize) -> Run {
    let object = "IMPORT \"std/tower_lift.sobj\" SOBJ it OF tower_lift POSITION (2 0 6) WITH capacity = 6";
    shuffle(object, stops, |stop| {
        let height = 4 * stop;
        [format!("HEIGHT {height} (0 0) (20 12)"), format!("(12 {height} 1) (19 {height} 11)")]
    })
}

#[test]
fn a_lift_takes_everyone_straight_to_their_floor() {
    assert_eq!(lift(2).reply.stdout, "8 0 4\n");
    assert_eq!(lift(4).reply.stdout, "48 0 6\n");
}

#[test]
fn a_bus_takes_everyone_straight_to_their_stop() {
    let object = "IMPORT \"std/line_bus.sobj\" SOBJ it OF line_bus POSITION (0 0) WITH capacity = 12";
    let run = shuffle(object, 4, |stop| {
        let x = 100 * stop as i32;
        [format!("({} -15) ({} 2)", x - 15, x + 15), format!("({} -14) ({} -8)", x - 10, x + 10)]
    });
    assert_eq!(run.reply.stdout, "48 0 12\n");
}

#[test]
fn a_machine_names_its_stop() {
    let scene = "IMPORT \"std/tower_lift.sobj\" SOBJ it OF tower_lift POSITION (2 0 6)
        WALKABLE (0 0) (9 9) WALKABLE HEIGHT 4 (0 0) (9 9) WALKABLE HEIGHT 8 (0 0) (9 9) WALKABLE HEIGHT 12 (0 0) (9 9)
        GROUP g AT (7 0 7) RUNS Rider";
    let script = "SMACHINE Rider; { INITIAL s; STATES { s; DO {{
        print(interact(it, ride, 0), interact(it, ride, 3), interact(it, ride, 2), self.floor, interact(it, ride, 1), self.floor);
        leave(); }} } }";
    assert_eq!(
        Project::new(&[("a.vic", scene), ("a.hpts", script)]).run(".").reply.stdout,
        "false false true 2 true 1\n"
    );
}

#[test]
fn the_condition_of_a_passage_must_be_a_constant_boolean() {
    for (condition, code) in [("3", "type-mismatch"), ("chance(0.5)", "not-constant")] {
        let object = format!(
            "OBJECT o\n POS a (0 0)\n POS b (2 0)\n PASSAGE a b BEHAVIOR go IF {condition}\n BEHAVIOR go\n END\nEND"
        );
        let reply = Project::new(&[("a.sobj", &object)]).call("check a.sobj --format short");
        assert!(reply.stdout.contains(&format!("error[{code}]")), "{}", reply.stdout);
    }
}
