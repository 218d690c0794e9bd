//! `--people`.

use crate::project::Project;
use crate::sheets::Sheet;

fn people_of(scene: &str, seconds: u32) -> Sheet {
    let project = Project::new(&[("a.vic", scene)]);
    project.succeed(&format!("run a.vic --duration {seconds} --people p.csv"));
    project.succeed(&format!("run a.vic --duration {seconds} --people q.csv --backend interp --threads 1"));
    assert_eq!(project.read("p.csv"), project.read("q.csv"));
    project.sheet("p.csv")
}

#[test]
fn one_who_walks_alone_loses_no_time_even_on_stairs_and_slow_ground() {
    let people = people_of(
        "WALKABLE (0 0) (10 4)  WALKABLE HEIGHT 3 (16 0) (26 4)  STAIRS up FROM (10 0 2) TO (16 3 2) WIDTH 2
        mud REGION (3 0) (6 4) SPEED_FACTOR 0.4  roof REGION (25 3 0) (26 3 4)
        GROUP climbers AT (1 2) GOES TO roof LEAVES",
        100,
    );
    assert_eq!((people.texts("group"), people.texts("exit")), (vec!["climbers"], vec!["roof"]));
    assert!((people.sum("distance") - 24.0).abs() < 0.5 && people.sum("delay") < 0.7, "{:?}", people.0);
    assert!(people.sum("left") > 24.0);
}

#[test]
fn the_delay_in_a_jam_is_the_journey_less_the_free_walk() {
    let people = people_of(
        "WALKABLE (0 0) (10 10)  WALKABLE (10 4.5) (12 5.5)  room REGION (0 2) (5 8)  out REGION (11.5 0) (12 10)
        GROUP g SIZE 50 IN room SPEED 1.25 GOES TO out LEAVES",
        100,
    );
    let [journey, delay] = ["left", "delay"].map(|column| people.sum(column) / 50.0);
    // The middle of the room is 9.2 m from the exit.
    assert!(delay > 5.0 && (journey - delay - 9.2 / 1.25).abs() < 1.5, "{journey} {delay}");
}

#[test]
fn those_who_stay_have_no_exit_and_the_trapped_lose_all_their_time() {
    let people = people_of(
        "WALKABLE (0 0) (4 4)  WALKABLE (6 0) (10 4)  out REGION (9 0) (10 4)
        GROUP shut_in AT (1 1) GOES TO out LEAVES
        GROUP late AT (7 1) RATE 1 SIZE 1 FROM 5 GOES TO out LEAVES",
        20,
    );
    assert_eq!((people.texts("exit"), people.texts("entered")), (vec!["", "out"], vec!["0", "5"]));
    assert_eq!(people.texts("left")[0], "");
    assert!(people.numbers("delay")[0] > 19.0);
}

#[test]
fn a_train_is_an_exit() {
    let people = people_of(
        r#"IMPORT "std/train.sobj"  WALKABLE (0 0) (70 8)  platform REGION (0 0) (70 8)
        SOBJ east OF train POSITION (35 0) WITH first = 10
        GROUP g SIZE 5 IN platform INTERACTS east LEAVES"#,
        60,
    );
    assert_eq!(people.texts("exit"), ["east"; 5]);
}

#[test]
fn all_the_time_in_a_line_is_delay_however_the_line_winds() {
    let project = Project::new(&[(
        "a.vic",
        r#"IMPORT "std/door.sobj"  WALKABLE (0 0) (12 8)  WALKABLE (4 -0.2) (5 0)  WALKABLE (0 -3) (12 -0.2)
        room REGION (0 0) (12 8)  out REGION (0 -3) (1 -0.2)
        SOBJ d OF door POSITION (4.5 -0.1) ORIENTATION (0 1) WITH width = 1
        GROUP g SIZE 50 IN room GOES TO out LEAVES"#,
    )]);
    project.succeed("run a.vic --people p.csv");
    let [journey, delay] = ["left", "delay"].map(|column| project.sheet("p.csv").sum(column) / 50.0);
    // The direct walk takes 7.5 s, and some go a long way round to the end of the line.
    assert!((6.0..12.0).contains(&(journey - delay)), "{journey} {delay}");
}
