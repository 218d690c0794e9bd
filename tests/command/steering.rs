//! The library's steering behaviours.

use crate::measures::{length, range};
use crate::project::Project;
use crate::run::{Row, Run};

/// In the scene, the machine `Steered` drives at that velocity. `other` is the nearest agent, and `Straight` walks north.
fn steered(velocity: &str, scene: &str, seconds: u32) -> Run {
    let script = [
        "IMPORT \"std/steering.hpts\";
         SMACHINE Straight; { INITIAL s; STATES { s; ENTRY {{ steer(vec(0, 0.8)); }} } }
         SMACHINE Steered; { INITIAL s; STATES { s; {{ agent other = nearest(100); drive(",
        velocity,
        "); }} } }",
    ];
    let scene = format!("IMPORT \"script.hpts\" {scene}");
    Project::new(&[("scene.vic", &scene), ("script.hpts", &script.concat())])
        .run(&format!(". --duration {seconds}"))
}

const ONE: &str = "GROUP one AT (0 0) RUNS Steered";
const TWO: &str = "GROUP one AT (0 0) RUNS Steered GROUP two AT (8 0) RUNS Straight";

fn gap(run: &Run, frame: u64) -> f64 {
    let both = run.frame(frame);
    both[0].distance_to(both[1])
}

fn track(run: &Run) -> impl Iterator<Item = &Row> {
    run.rows.iter().filter(|row| row.id == 1)
}

#[test]
fn seek_and_flee_go_straight_at_full_speed() {
    for (velocity, sign) in
        [("seek(vec(30, 40))", 1.0), ("flee(vec(30, 40))", -1.0), ("9 * seek(vec(30, 40))", 1.0)]
    {
        let run = steered(velocity, ONE, 10);
        let end = run.last_frame()[0];
        assert!(length(sign * end.x - 7.8, sign * end.y - 10.4) < 0.7, "{velocity}: {end:?}");
    }
}

#[test]
fn arrive_slows_down_and_does_not_overshoot() {
    let run = steered("arrive(vec(10, 0), 3)", ONE, 25);
    let near = track(&run).find(|row| row.x > 9.0).unwrap();
    assert!(run.frame(near.frame + 10)[0].x - near.x < 0.6);
    assert!(track(&run).all(|row| row.x < 10.01) && run.last_frame()[0].x > 9.8);
}

#[test]
fn wander_keeps_going_and_turns() {
    let run = steered("wander(1)", ONE, 120);
    let rows: Vec<_> = track(&run).collect();
    let walked: f64 = rows.windows(2).map(|pair| pair[0].distance_to(pair[1])).sum();
    assert!(walked > 110.0 && rows[0].distance_to(rows[1199]) < 0.8 * walked, "{walked}");
}

#[test]
fn pursue_catches_up_sooner_than_seek_and_evade_gets_away() {
    let [pursuing, seeking] = ["pursue(other)", "seek(other.position)"].map(|velocity| {
        let run = steered(velocity, TWO, 20);
        (0..200).find(|&frame| gap(&run, frame) < 1.5).unwrap()
    });
    assert!(pursuing < seeking, "{pursuing} and {seeking}");
    assert!(gap(&steered("evade(other)", TWO, 10), 99) > 20.0);
}

#[test]
fn separation_spreads_and_cohesion_gathers() {
    let scene = "GROUP five AT (0 0) (2 0) (0 2) (2 2) (4 1) RUNS Steered";
    let [spread, gathered] = ["separation(5)", "cohesion(8)"]
        .map(|velocity| range(steered(velocity, scene, 20).last_frame().iter().map(|row| row.x)));
    assert!(spread > 7.0 && gathered < 2.0, "{spread} and {gathered}");
}

#[test]
fn alignment_takes_on_the_velocity_of_others() {
    let run = steered("alignment(20)", TWO, 20);
    let end = run.last_frame()[0];
    assert!(end.x.abs() < 0.1 && end.y > 14.0, "{end:?}");
}

#[test]
fn a_wall_is_followed_on_either_hand_round_all_corners() {
    let scene = "WALKABLE (0 0) (20 12) OBSTACLE (8 0) (12 5) GROUP one AT (1.5 6) RUNS Steered";
    for (on_left, northward) in [(true, 1.0), (false, -1.0)] {
        let run = steered(&format!("follow_wall(1, {on_left})"), scene, 70);
        assert!((run.frame(20)[0].y - 6.0) * northward > 1.0);
        for (x, y) in [(1.0, 11.0), (19.0, 11.0), (19.0, 1.0), (10.0, 6.0), (7.0, 1.0), (1.0, 1.0)] {
            assert!(track(&run).any(|row| length(row.x - x, row.y - y) < 0.8), "{on_left}: not at ({x} {y})");
        }
    }
}

#[test]
fn a_path_is_joined_and_followed_to_its_end() {
    let path = "a POSITION (-5 3) TAG way b POSITION (10 3) TAG way c POSITION (10 -8) TAG way d POSITION (3 -8) TAG way";
    let run = steered("follow_path(way, 1.5)", &format!("{path} {ONE}"), 40);
    for (x, y) in [(6.0, 3.0), (10.0, -3.0), (6.0, -8.0)] {
        assert!(track(&run).any(|row| length(row.x - x, row.y - y) < 0.4), "not at ({x} {y})");
    }
    let end = run.last_frame()[0];
    assert!(length(end.x - 3.0, end.y + 8.0) < 0.3 && track(&run).all(|row| row.x > -1.0), "{end:?}");
}

#[test]
fn a_follower_makes_way_and_falls_in_behind() {
    let run = steered(
        "follow_leader(other, 2)",
        "GROUP one AT (0 3) RUNS Steered GROUP two AT (0 0) RUNS Straight",
        30,
    );
    let [follower, leader] = run.last_frame()[..] else { panic!("there are two") };
    assert!(length(follower.x - leader.x, follower.y + 2.0 - leader.y) < 0.5, "{follower:?} {leader:?}");
    assert!((0..300).all(|frame| gap(&run, frame) > 0.6));
}

#[test]
fn with_nothing_to_steer_by_an_agent_stands() {
    let all = "pursue(other) + evade(other) + follow_leader(other, 1) + separation(2) + alignment(2) + cohesion(2)
        + avoid_walls(2) + follow_wall(1, true) + follow_path(none, 1) + seek(self.position) + arrive(self.position, 0)";
    assert!(steered(all, ONE, 2).rows.iter().all(|row| (row.x, row.y) == (0.0, 0.0)));
}

#[test]
fn boids_fly_one_way_and_keep_together() {
    let run = steered("vec(0, 0)", "start REGION (0 0) (8 8) GROUP flock SIZE 20 IN start RUNS Boid(6)", 60);
    let (before, after) = (run.frame(550), run.frame(599));
    let (x, y) = before.iter().zip(&after).fold((0.0, 0.0), |(x, y), (a, b)| (x + b.x - a.x, y + b.y - a.y));
    assert!(length(x, y) / 20.0 > 5.0, "{x} {y}");
    assert!(range(after.iter().map(|row| row.x)) < 12.0 && range(after.iter().map(|row| row.y)) < 12.0);
}
