//! What holds for a whole crowd on a plan, whatever the motion model.

use crate::project::Project;
use crate::run::{Row, Run};

/// Two rooms with a door at each end of the wall between them. The plan is wound both ways.
const PLAN: &str = "GEOMETRYCOLLECTION (
    MULTIPOLYGON (((0 0, 10 0, 10 12, 0 12, 0 0)), ((11 0, 11 12, 21 12, 21 0, 11 0))),
    POLYGON ((10 0, 11 0, 11 2, 10 2, 10 0)), POLYGON ((10 10, 10 12, 11 12, 11 10, 10 10)))";

const SCENE: &str = r#"
    IMPORT "std/walking.hpts"
    CONST people 40
    WALKABLE FILE "plan.wkt"
    room REGION (0 0) (6 4)
    near_door REGION (10 0) (11 2)
    exit REGION (20 0) (21 3)
    GROUP crowd SIZE people IN room SPEED uniform(1, 1.6) RUNS Walker(exit)
"#;

const PORTER: &str = "SMACHINE Porter; { INITIAL s; FINAL s; STATES { s; {{ close(near_door); }} } }";

fn rooms(more: &str) -> Project {
    Project::new(&[("rooms.vic", &format!("{SCENE}{more}")), ("plan.wkt", PLAN), ("porter.hpts", PORTER)])
}

fn in_a_doorway(run: &Run) -> impl Iterator<Item = &Row> {
    run.rows.iter().filter(|row| (10.0..=11.0).contains(&row.x))
}

#[test]
fn everyone_gets_out_and_enters_no_wall_or_neighbour() {
    let run = rooms("").run(". --duration 200");
    assert_eq!(run.figures(["spawned", "left"]), [40, 40]);
    assert_eq!(run.traced("arrive").filter(|line| line["place"] == "exit").count(), 40);
    assert!(run.rows.iter().all(|row| (0.15..20.85).contains(&row.x) && (0.15..11.85).contains(&row.y)));
    assert!(in_a_doorway(&run).all(|row| row.y < 1.85 || row.y > 10.15));
    for frame in run.rows.chunk_by(|a, b| a.frame == b.frame) {
        for (at, one) in frame.iter().enumerate() {
            let overlapped = frame[..at].iter().find(|other| one.distance_to(other) < 0.32);
            assert_eq!(overlapped, None, "{one:?}");
        }
    }
}

#[test]
fn a_closed_door_sends_everyone_round_by_the_other() {
    let run = rooms("SCENARIO Porter").run(". --duration 200");
    assert_eq!(run.figures(["left"]), [40]);
    assert!(in_a_doorway(&run).all(|row| row.y > 10.0));
}

#[test]
fn a_group_that_does_not_fit_is_told_a_size_that_does() {
    let project = rooms("");
    let refusal = project.call("check . --set people=5000 --format short").stdout;
    let fitting = refusal.split_once("only ").and_then(|(_, rest)| rest.split(' ').next());
    let fitting: u64 = fitting.unwrap_or_else(|| panic!("{refusal}")).parse().unwrap();
    assert!(fitting >= 40, "{refusal}");
    assert_eq!(project.run(&format!(". --set people={fitting} --steps 1")).figures(["spawned"]), [fitting]);
}

#[test]
fn no_result_depends_on_the_number_of_threads() {
    let scene = "WALKABLE (0 0) (60 60)  OBSTACLE (20 20) (40 40)  square REGION (0 0) (60 60)
        GROUP gossips SIZE 1500 IN square RUNS Gossip";
    let gossip = "GLOBAL float total; GLOBAL agent latest;
        SMACHINE Gossip; {
          INITIAL roaming;
          STATES {
            roaming; {{ total += density(2); if (chance(0.01)) { SEND rumour WITHIN 2; } }}
              DO {{ move_to(random_point(square)); }}
            shocked; ENTRY {{ print(self, sender(rumour), latest, total); latest = self; }}
              DO {{ wait(uniform(0, 1)); if (chance(0.2)) { spawn(Gossip, self.position); } leave(); }}
          }
          TRANSITION roaming -> shocked: EVENT rumour;
        }";
    let project = Project::new(&[("a.vic", scene), ("gossip.hpts", gossip)]);
    let [one, five] = [1, 5].map(|threads| project.run(&format!(". --steps 25 --threads {threads}")));
    one.assert_same_as(&five);
    let [spawned, left] = one.figures(["spawned", "left"]);
    assert!(spawned > 1500 && left > 0);
}
