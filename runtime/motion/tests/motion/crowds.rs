//! Crowds get through gates, past each other and out of cluttered plans.

use crowdc_motion::{Order, PlaceId, Target};
use fastrand::Rng;

use crate::plans::{at, boxes, clutter, direction, ground, region};
use crate::scene::Scene;

fn gate(width: f64, seed: u64, dt: f64) -> f64 {
    let floor =
        boxes(&[[-6.0, -3.0, 0.0, 3.0], [0.0, -width / 2.0, 1.0, width / 2.0], [1.0, -3.0, 4.0, 3.0]], &[]);
    let mut scene =
        Scene::with_step(floor, &[region([-6.0, -3.0, 0.0, 3.0]), region([3.0, -3.0, 4.0, 3.0])], seed, dt);
    scene.stream(40, 0, 1);
    scene.all_arrive(120.0)
}

#[test]
fn a_wider_gate_empties_a_room_sooner() {
    for seed in 0..3 {
        let seconds = [0.42, 0.8, 1.6].map(|width| gate(width, seed, 0.1));
        assert!(seconds[0] > 1.2 * seconds[1] && seconds[1] > 1.2 * seconds[2], "{seconds:?}");
    }
}

#[test]
fn the_length_of_the_step_hardly_matters() {
    let usual = gate(1.0, 1, 0.1);
    for dt in [1.0 / 60.0, 0.05, 0.25, 1.0] {
        assert!((gate(1.0, 1, dt) / usual - 1.0).abs() < 0.2, "at {dt}");
    }
}

#[test]
fn opposed_crowds_pass_in_a_corridor_a_door_and_a_tunnel_for_one() {
    for (width, length, people) in [(4.0, 8.0, 50), (1.1, 0.3, 25), (0.55, 4.0, 5)] {
        for seed in 0..4 {
            let east = 8.0 + length;
            let floor = boxes(
                &[[0.0, 0.0, 8.0, 8.0], [8.0, 2.0, east, 2.0 + width], [east, 0.0, east + 8.0, 8.0]],
                &[],
            );
            let places = [
                [2.0, 0.0, 7.0, 8.0],
                [east + 7.0, 0.0, east + 8.0, 8.0],
                [east + 1.0, 0.0, east + 6.0, 8.0],
                [0.0, 0.0, 1.0, 8.0],
            ];
            let mut scene = Scene::new(floor, &places.map(region), seed);
            scene.stream(people, 0, 1);
            scene.stream(people, 2, 3);
            scene.all_arrive(240.0);
        }
    }
}

#[test]
fn two_who_meet_exactly_head_on_pass() {
    let mut scene = Scene::new(boxes(&[], &[]), &[], 0);
    let (west, east) = (scene.person(0.0, 0.0), scene.person(10.0, 0.0));
    scene.send(west, Target::Point(ground(at(10.0, 0.0))));
    scene.send(east, Target::Point(ground(at(0.0, 0.0))));
    assert!(scene.all_arrive(20.0) < 8.5);
}

#[test]
fn a_crossing_crowd_gets_on() {
    let mut scene = Scene::new(boxes(&[], &[]), &[], 0);
    let mut goals = Vec::new();
    for i in 0..900 {
        let slot = scene.person(f64::from(i % 30), f64::from(i / 30));
        goals.push((slot, scene.motion.position(slot) + direction(2.399963 * f64::from(i)) * 100.0));
        scene.motion.order(slot, Order::GoTo(Target::Point(ground(goals[i as usize].1))));
    }
    scene.run(6.0);
    let made: f64 =
        goals.iter().map(|&(slot, goal)| 100.0 - scene.motion.position(slot).distance(goal)).sum();
    assert!(made / 900.0 / 6.0 > 0.7);
}

#[test]
fn bodies_of_many_sizes_cross_cluttered_plans() {
    for seed in crate::seeds(6) {
        let origin = [at(0.0, 0.0), at(4e5, 5.2e6), at(-1e9, 1e9)][seed as usize % 3];
        let floor = clutter(&mut Rng::with_seed(seed), origin, 24.0, 45);
        let corner = |size: f64| region([origin.x, origin.y, origin.x + size, origin.y + size]);
        let mut scene = Scene::new(floor, &[corner(24.0), corner(5.0)], seed);
        let radii: Vec<f64> = (0..60).map(|_| 0.12 + 0.2 * scene.rng.f64()).collect();
        for (i, slot) in scene.group(0, &radii).into_iter().enumerate() {
            let point = origin + at(scene.rng.f64(), scene.rng.f64()) * 24.0;
            let target = if i % 2 == 0 { Target::Place(PlaceId(1)) } else { Target::Point(ground(point)) };
            scene.motion.set_speed(slot, 0.8 + 1.6 * scene.rng.f64());
            if scene.motion.can_reach(slot, target) {
                scene.send(slot, target);
            }
        }
        scene.all_arrive(400.0);
    }
}

#[test]
fn a_few_wide_bodies_keep_clear_of_a_crowd_and_of_each_other() {
    let mut scene = Scene::new(boxes(&[], &[]), &[], 0);
    let wide =
        [(-6.0, 2.0), (26.0, 1.5), (32.0, 0.5)].map(|(x, radius)| (scene.add(at(x, 10.0), radius, 1.2), x));
    for (slot, x) in wide {
        scene.motion.order(slot, Order::Steer(at((10.0 - x).signum() * 1.2, 0.0)));
    }
    for index in 0..400 {
        let slot = scene.person(f64::from(index % 20), f64::from(index / 20));
        if index % 2 == 0 {
            scene.motion.order(slot, Order::Steer(direction(index.into()) * 0.4));
        }
    }
    // Each step checks the overlaps.
    let mut has_touched = [false; 2];
    for _ in 0..400 {
        scene.step();
        let motion = &scene.motion;
        for (&(slot, _), has_touched) in wide.iter().zip(&mut has_touched) {
            *has_touched |= motion.count_around(slot, motion.radius(slot) + 0.25) > 0;
        }
    }
    assert_eq!(has_touched, [true; 2], "the two widest must press on the crowd");
}
