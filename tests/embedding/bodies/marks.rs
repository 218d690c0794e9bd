//! `move_to_mark`.

use crowdc::{Settings, World};

use super::{distance, scripts, staged};
use crate::{on_both, run};

/// The second from which the first agent stands on the mark for good.
fn arrival(world: &mut World, mark: [f64; 3], seconds: f64) -> f64 {
    let mut last_away = 0.0;
    while world.time() < seconds {
        run(world, 1);
        let body = world.agent(1).unwrap();
        assert!(body.velocity.iter().all(|speed| speed.abs() < 5.5), "{body:?}");
        if distance(body.position, mark) > 1e-4 {
            last_away = world.time();
        }
    }
    last_away + world.dt()
}

#[test]
fn a_walk_ends_on_its_mark_on_time_round_walls_and_through_a_crowd() {
    let mut random = fastrand::Rng::with_seed(22);
    for _ in 0..12 {
        let dt = [0.1, 0.04, 1.0 / 24.0][random.usize(..3)];
        let (y, second) = (1.0 + 8.0 * random.f64(), f64::from(random.u32(9..30)));
        let scene = format!(
            "WALKABLE (0 0) (20 10)  OBSTACLE (9 0) (10 {})  west REGION (0 0) (1 10)  east REGION (12 0) (16 10)
             GROUP star AT (2 {}) RUNS Main  GROUP extras SIZE {} IN east GOES TO west LEAVES",
            random.u32(2..8),
            random.u32(1..9),
            random.u32(0..25)
        );
        let walk = format!("print(move_to_mark(vec(17, {y}), {second}));");
        on_both(&scripts(&scene, "", &walk).dt(dt).compile().unwrap(), Settings::new(), |world| {
            let arrived = arrival(world, [17.0, y, 0.0], second + 1.0);
            assert!((arrived - second).abs() < 1e-6, "{arrived} for {second} in {scene}");
            assert_eq!(world.take_printed(), "true\n");
        });
    }
}

#[test]
fn one_turns_on_a_mark_and_is_not_pushed_off_it_until_the_next_walk() {
    let scene =
        "WALKABLE (0 0) (20 3)  mark POSITION (10 1.5) ORIENTATION (0 -1)  GROUP star AT (6 1.5) RUNS Main
        west REGION (0 0) (1 3)  east REGION (15 0) (20 3)  GROUP extras SIZE 30 IN east GOES TO west LEAVES";
    let scenes = "move_to_mark(mark, 3); wait(3); face(vec(0, 1.5)); wait(12); move_to(vec(14, 1.5));";
    on_both(&staged(scene, "", scenes), Settings::new(), |world| {
        assert!((arrival(world, [10.0, 1.5, 0.0], 5.0) - 3.0).abs() < 1e-6);
        assert_eq!(world.agent(1).unwrap().heading, [0.0, -1.0]);
        assert!(arrival(world, [10.0, 1.5, 0.0], 17.0) < 1.0 && world.agent(1).unwrap().heading[0] < -0.99);
        run(world, 200);
        assert!(world.population() == 1 && world.agent(1).unwrap().position[0] > 13.0);
    });
}

#[test]
fn a_mark_can_be_upstairs() {
    let scene =
        "WALKABLE (0 0) (20 10)  WALKABLE HEIGHT 3 (14 0) (20 10)  STAIRS s FROM (8 0 5) TO (14 3 5) WIDTH 2
        mark POSITION (16 3 7)  GROUP g AT (2 2) RUNS Main";
    on_both(&staged(scene, "", "move_to_mark(mark, 20);"), Settings::new(), |world| {
        assert!((arrival(world, [16.0, 7.0, 3.0], 22.0) - 20.0).abs() < 1e-6);
    });
}

#[test]
fn a_mark_that_is_too_far_or_cut_off_gives_false() {
    let scene = "WALKABLE (0 0) (60 10)  WALKABLE (0 20) (9 29)  GROUP g AT (2 2) RUNS Main";
    let walks = "print(move_to_mark(vec(5, 25), 50)); print(move_to_mark(vec(50, 2), 2));";
    on_both(&staged(scene, "", walks), Settings::new(), |world| {
        assert!((9.0..15.0).contains(&arrival(world, [50.0, 2.0, 0.0], 20.0)));
        assert_eq!(world.take_printed(), "false\nfalse\n");
    });
}
