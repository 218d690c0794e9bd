//! The same bits, whatever the threads, the instructions, the slots or the caches.

use crowdc_motion::{Body, Instructions, Order, PlaceId, Surface, Target};
use fastrand::Rng;
use glam::DVec2;

use crate::plans::{at, boxes, clutter, direction, ground, region};
use crate::scene::Scene;

fn outcome(threads: usize, instructions: Instructions, is_shuffled: bool) -> Vec<u64> {
    let floor = clutter(&mut Rng::with_seed(1), DVec2::ZERO, 40.0, 40);
    let places = [
        [0.0, 0.0, 40.0, 40.0],
        [0.0, 0.0, 5.0, 5.0],
        [15.0, 15.0, 18.0, 22.0],
        [17.0, 8.0, 24.0, 16.0],
        [28.0, 28.0, 33.0, 33.0],
    ];
    let mut scene = Scene::new(floor, &places.map(region), 1);
    scene.motion.set_instructions(instructions);
    let radii: Vec<f64> =
        (0..2200).map(|i| if i % 500 == 0 { 0.7 } else { 0.15 + 0.1 * scene.rng.f64() }).collect();
    let spots = scene.motion.scatter(None, &radii, &mut || scene.rng.f64()).unwrap();
    let body = |i: usize| Body {
        id: i as u64,
        position: spots[if i % 100 < 3 { i - i % 100 } else { i }],
        radius: radii[i],
        speed: 1.34,
    };
    let mut order: Vec<usize> = (0..spots.len()).collect();
    if is_shuffled {
        Rng::with_seed(2).shuffle(&mut order);
        scene.motion.prepare(&[PlaceId(1)], &[], 0.2);
    }
    let first =
        scene.motion.add(0, Body { radius: if is_shuffled { 2.0 } else { 0.2 }, id: 9999, ..body(0) });
    scene.motion.set_avoided(first, if is_shuffled { &[PlaceId(4)] } else { &[] });
    scene.motion.step();
    scene.motion.remove(first);
    scene.motion.set_surfaces([(PlaceId(3), Surface { speed_factor: 0.5, cost: 2.0 })].into_iter());
    let mut slots: Vec<_> = order.into_iter().map(|i| (i, scene.motion.add(0, body(i)))).collect();
    slots.sort_by_key(|&(i, _)| i);
    scene.bodies = slots.iter().map(|&(_, slot)| slot).collect();
    for (i, slot) in slots {
        let order = match i % 5 {
            0 => Order::Stand,
            1 => Order::Steer(direction(i as f64)),
            2 => Order::GoTo(Target::Point(ground(at(scene.rng.f64(), scene.rng.f64()) * 40.0))),
            3 => Order::GoTo(Target::Body(scene.bodies[i / 2])),
            _ => Order::GoTo(Target::Place(PlaceId(1))),
        };
        scene.motion.order(slot, order);
        let both = if is_shuffled { [4, 3] } else { [3, 4] }.map(PlaceId);
        scene.motion.set_avoided(slot, [&both[..], &[PlaceId(4)], &[], &[]][i % 4]);
        scene.motion.set_non_colliding(slot, i % 7 == 0);
    }
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
        for step in 0..40 {
            scene.motion.set_closed(PlaceId(2), (10..25).contains(&step));
            scene.motion.step();
        }
    });
    scene.words()
}

#[test]
fn nothing_but_the_calls_decides_a_run() {
    let expected = outcome(1, Instructions::Widest, false);
    assert!(outcome(3, Instructions::Avx2, false) == expected, "threads, and AVX2");
    assert!(outcome(1, Instructions::Portable, false) == expected, "instructions");
    assert!(outcome(2, Instructions::Widest, true) == expected, "slots and caches");
}

#[test]
fn repeating_an_order_changes_nothing() {
    let [once, always] = [false, true].map(|repeats| {
        let floor = clutter(&mut Rng::with_seed(4), DVec2::ZERO, 20.0, 20);
        let mut scene = Scene::new(floor, &[region([10.0, 10.0, 20.0, 20.0])], 0);
        let slots = scene.group(0, &[0.2; 30]);
        for step in 0..40 {
            for &slot in slots.iter().filter(|_| repeats || step == 0) {
                scene.motion.order(slot, Order::GoTo(Target::Point(ground(at(0.5, 0.5)))));
            }
            scene.motion.step();
        }
        scene.words()
    });
    assert!(once == always);
}

#[test]
fn a_crowd_takes_no_notice_of_bodies_that_are_far_off() {
    let positions = |stranger: Option<(DVec2, f64)>| {
        let mut scene = Scene::new(boxes(&[], &[]), &[], 0);
        for index in 0..100 {
            let slot = scene.person(f64::from(index % 10), f64::from(index / 10));
            scene.motion.order(slot, Order::Steer(direction(index.into())));
        }
        let crowd = scene.bodies.clone();
        stranger.map(|(position, radius)| scene.add(position, radius, 1.0));
        for _ in 0..50 {
            scene.step();
        }
        crowd.into_iter().map(|slot| scene.motion.position(slot)).collect::<Vec<_>>()
    };
    assert!(positions(Some((at(100.0, 5.0), 2.0))) == positions(None), "a wide one");
    // That is where the grid's coordinates wrap round.
    assert!(positions(Some((at(65536.0 + 8.5, 5.2), 0.2))) == positions(None), "one to the east");
    assert!(positions(Some((at(1.5 - 65536.0, 5.2), 0.2))) == positions(None), "one to the west");
}
