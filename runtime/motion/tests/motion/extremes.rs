//! Bad plans are refused with their cause, and no finite input panics, hangs or breaks a wall.

use crowdc_motion::{Floor, Layout, Motion, Order, Place, PlaceId, Target};
use fastrand::Rng;
use glam::DVec2;

use crate::plans::{at, boxes, direction, ground, polygon, region};
use crate::scene::Scene;

#[test]
fn a_plan_that_cannot_be_used_says_why() {
    let refusal = |floor| {
        Motion::new(&Layout { floors: vec![floor], places: Vec::new(), ..Layout::default() }, 0.1)
            .err()
            .unwrap()
    };
    let room = [0.0, 0.0, 5.0, 5.0];
    assert!(refusal(boxes(&[room], &[[-1e9, -1e9, 1e9, 1e9]])).to_string().contains("once the obstacles"));
    assert!(refusal(boxes(&[[0.0, 0.0, 5.0, 0.0]], &[])).to_string().contains("encloses nothing"));
    assert!(refusal(boxes(&[[0.0, 0.0, 1e8, 5.0]], &[])).to_string().contains("the limit is 2000000 m"));
    assert_eq!(refusal(boxes(&[room], &[[0.0, 0.0, 1e300, 1.0]])).point, Some(at(1e300, 0.0)));
}

#[test]
fn a_heap_on_one_spot_spreads_out_within_the_walls() {
    let mut scene = Scene::new(boxes(&[[0.0, 0.0, 8.0, 8.0]], &[]), &[], 0);
    (0..60).for_each(|_| _ = scene.person(0.3, 4.0));
    (0..600).for_each(|_| _ = scene.motion.step());
    scene.step();
}

#[test]
fn a_crush_with_some_who_cannot_walk_keeps_its_pace_and_its_walls_at_any_step() {
    for dt in [0.1, 1.0] {
        let floor = boxes(&[[0.0, 0.0, 5.0, 5.0], [4.0, 2.0, 9.0, 3.0]], &[]);
        let mut scene = Scene::with_step(floor, &[region([8.0, 2.0, 9.0, 3.0])], 0, dt);
        // Eight to the square metre, which is more than fit.
        for index in 0..196 {
            let position = at(f64::from(index % 14), f64::from(index / 14)) * 0.353 + 0.205;
            let slot = scene.add(position, 0.2, if index % 20 == 0 { 0.0 } else { 1.34 });
            scene.motion.order(slot, Order::GoTo(Target::Place(PlaceId(0))));
        }
        for _ in 0..(200.0 / dt) as u32 {
            let before: Vec<_> = scene.bodies.iter().map(|&slot| scene.motion.position(slot)).collect();
            let arrived = scene.motion.step().to_vec();
            for (&slot, before) in scene.bodies.iter().zip(before) {
                assert!(scene.motion.position(slot).distance(before) <= 1.11 * 1.34 * dt);
                assert!(scene.motion.fits(scene.motion.location(slot), 0.16));
            }
            for (slot, _) in arrived {
                scene.motion.remove(slot);
                scene.bodies.retain(|&other| other != slot);
            }
        }
        assert!(scene.bodies.iter().all(|&slot| scene.motion.speed(slot) == 0.0), "{}", scene.bodies.len());
    }
}

#[test]
fn one_who_is_put_in_a_wall_walks_out() {
    let mut scene = Scene {
        checks_walls: false,
        ..Scene::new(boxes(&[[0.0, 0.0, 9.0, 9.0]], &[[3.0, 3.0, 6.0, 6.0]]), &[], 0)
    };
    for (x, y) in [(4.0, 4.5), (-2.0, 1.0), (0.0, 8.0), (9.0, 9.0)] {
        let slot = scene.person(x, y);
        scene.send(slot, Target::Point(ground(at(8.0, 1.0))));
    }
    scene.all_arrive(20.0);
}

#[test]
fn fast_bodies_cross_no_thin_wall_and_nobody() {
    for dt in [0.001, 0.1, 1.0, 30.0] {
        let floor = boxes(&[[0.0, 0.0, 20.0, 10.0]], &[[10.0, 0.0, 10.000_01, 10.0]]);
        let mut scene = Scene::with_step(floor, &[region([0.0, 0.0, 9.0, 10.0])], 0, dt);
        for slot in scene.group(0, &[0.2; 40]) {
            let speed = libm::pow(10.0, 9.0 * scene.rng.f64());
            scene.motion.set_speed(slot, speed);
            scene.motion.order(slot, Order::Steer(direction(scene.rng.f64() - 0.5) * speed));
        }
        (0..10).for_each(|_| scene.step());
        assert!(scene.bodies.iter().all(|&slot| scene.motion.position(slot).x < 10.0));
    }
}

#[test]
fn a_fast_body_on_its_own_keeps_its_speed() {
    let mut scene = Scene::new(boxes(&[], &[]), &[], 0);
    let slot = scene.add(at(0.0, 0.0), 0.2, 30.0);
    scene.send(slot, Target::Point(ground(at(300.0, 0.0))));
    scene.run(5.0);
    assert!((scene.motion.velocity(slot).x - 30.0).abs() < 0.1);
    // Setting off and stopping take about two seconds more.
    assert!((5.0..7.5).contains(&scene.all_arrive(20.0)));
}

fn wild_number(rng: &mut Rng) -> f64 {
    match rng.u8(..20) {
        0 => [1e9, -1e9, 1e300, 1e-300, 65536.0, 0.0][rng.usize(..6)],
        1 => f64::from(rng.u8(..10)) + 1e-9 * rng.f64(),
        2..12 => f64::from(rng.u8(..10)),
        _ => 10.0 * rng.f64(),
    }
}

fn wild_point(rng: &mut Rng) -> DVec2 {
    at(wild_number(rng), wild_number(rng))
}

fn wild_layout(rng: &mut Rng) -> Layout {
    let limit = [10.0, 10.0, 7e4, 1e9][rng.usize(..4)];
    let point = |rng: &mut Rng| wild_point(rng).clamp(DVec2::splat(-limit), DVec2::splat(limit));
    let ring = |rng: &mut Rng| (0..rng.usize(..8)).map(|_| point(rng)).collect::<Vec<_>>();
    let polygons = |rng: &mut Rng| (0..rng.usize(..4)).map(|_| polygon(ring(rng))).collect();
    let floors = vec![Floor { walkable: polygons(rng), obstacles: polygons(rng), ..Floor::default() }];
    let place =
        |_| Place { position: Some(point(rng)), region: rng.bool().then(|| ring(rng)), ..Place::default() };
    Layout { floors, places: (0..3).map(place).collect(), ..Layout::default() }
}

#[test]
fn wild_calls_on_wild_plans_give_finite_answers() {
    for seed in crate::seeds(60) {
        let rng = &mut Rng::with_seed(seed);
        let (layout, dt) = (wild_layout(rng), [0.001, 0.1, 0.1, 1.0, 5.0][rng.usize(..5)]);
        let Ok(motion) = Motion::new(&layout, dt) else { continue };
        let mut scene = Scene { motion, ..Scene::new(Floor::default(), &[], seed) };
        for _ in 0..25 {
            let (place, point, radius) =
                (PlaceId(rng.u32(..3)), wild_point(rng), [0.05, 0.2, 0.33, 2.0][rng.usize(..4)]);
            let slot = scene.add(wild_point(rng), radius, wild_number(rng).abs());
            let other = scene.bodies[rng.usize(..scene.bodies.len())];
            let target =
                [Target::Place(place), Target::Point(ground(point)), Target::Body(other)][rng.usize(..3)];
            let motion = &mut scene.motion;
            motion.order(slot, if rng.u8(..4) == 0 { Order::Steer(point) } else { Order::GoTo(target) });
            motion.set_closed(place, rng.u8(..4) == 0);
            motion.face(other, point);
            _ = (motion.can_reach(slot, target), motion.is_clear(ground(point), wild_point(rng), radius));
            assert!(
                motion
                    .path_length(ground(wild_point(rng)), radius, target)
                    .is_none_or(|length| length >= 0.0 && length.is_finite())
            );
            let random = &mut || scene.rng.f64();
            let spots = [
                motion.nearest_wall(ground(point)),
                motion.free_spot_near(ground(point), radius),
                motion.free_spot_in(place, radius, random),
            ];
            let group = motion.scatter(rng.bool().then_some(place), &[radius; 5], random).unwrap_or_default();
            assert!(spots.into_iter().flatten().chain(group).all(DVec2::is_finite));
            assert!(motion.random_point(place, radius, random).is_finite());
            motion.step();
            for &slot in &scene.bodies {
                assert!(
                    motion.position(slot).is_finite()
                        && motion.velocity(slot).is_finite()
                        && motion.heading(slot).is_normalized()
                );
            }
        }
    }
}
