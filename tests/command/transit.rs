//! The library's line of gates and its train.

use crate::project::Project;
use crate::run::Run;

#[test]
fn a_gate_line_lets_its_rate_through() {
    let scene = "IMPORT \"std/gate_line.sobj\" CONST rate 60
        WALKABLE (0 0) (30 12) OBSTACLE (14.5 0) (15.5 3) OBSTACLE (14.5 9) (15.5 12)
        SOBJ gates OF gate_line POSITION (15 6) WITH per_minute = rate
        hall REGION (1 1) (12 11) out REGION (29 0) (30 12)
        GROUP g SIZE 120 IN hall GOES TO out LEAVES";
    for rate in [60.0, 120.0] {
        let run = Project::new(&[("a.vic", scene)]).run(&format!("a.vic --set rate={rate}"));
        let passed = run.interactions("gates", "end");
        let per_minute = 100.0 * 600.0 / (passed[110].0 - passed[10].0) as f64;
        assert_eq!((passed.len(), run.figures(["left"])), (120, [120]));
        assert!((0.9 * rate..1.03 * rate).contains(&per_minute), "{per_minute} for {rate}");
    }
}

/// Forty wait for trains that come at 30 s and then each minute.
fn platform(settings: &str, more: &str) -> Run {
    let scene = format!(
        "IMPORT \"std/train.sobj\" WALKABLE (0 0) (30 8) platform REGION (1 1) (29 7)
         SOBJ line OF train POSITION (15 0) WITH length = 28, doors = 2, first = 30, every = 60, {settings}
         GROUP g SIZE 40 IN platform INTERACTS line LEAVES {more}"
    );
    Project::new(&[("a.vic", &scene)]).run("a.vic")
}

/// How many have got on each of the first four trains.
fn boarded(run: &Run) -> [usize; 4] {
    let steps = run.interactions("line", "end");
    assert!(steps.iter().all(|(step, _)| *step >= 300), "nobody boards before the first train");
    [0, 1, 2, 3].map(|train| steps.iter().filter(|(step, _)| (step - 300) / 600 == train).count())
}

#[test]
fn a_train_takes_as_many_as_it_has_room_for() {
    assert_eq!(boarded(&platform("capacity = 15", "")), [15, 15, 10, 0]);
}

#[test]
fn a_train_takes_as_many_as_its_doors_let_in() {
    assert_eq!(boarded(&platform("stays_open = 9.5, seconds = 2", ""))[..2], [10, 10]);
}

#[test]
fn people_get_off_each_train() {
    let alighting = "event doors WHEN CONDITION (line.is_open)
        GROUP off SIZE 7 IN platform RATE 2 UNTIL 200 ON EACH doors LEAVES";
    assert_eq!(platform("capacity = 200", alighting).figures(["left"]), [40 + 3 * 7]);
}
