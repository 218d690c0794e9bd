//! Plans that are large enough for their path maps to be repaired after a change.

use crowdc_motion::{Layout, Motion, Outcome, PlaceId, Target};
use fastrand::Rng;

use crate::plans::{at, boxes, ground, polygon, region, ring, spot};
use crate::scene::Scene;

const GOALS: u32 = 4;

/// A grid of equal blocks, where every street has four corners on a circle, or blocks at random.
fn town(rng: &mut Rng, is_regular: bool) -> Layout {
    let mut block = |index: u8| {
        let [x, y] = if is_regular {
            [index / 10, index % 10].map(|it| 6 * it + 2)
        } else {
            [rng.u8(..58), rng.u8(..58)]
        };
        let [wide, deep] = if is_regular { [4; 2] } else { [rng.u8(1..5), rng.u8(1..5)] };
        [x, y, x + wide, y + deep].map(f64::from)
    };
    let blocks: Vec<_> = (0..100).map(&mut block).collect();
    let mut goal = |index: u32| {
        let [x, y] = [(); 2].map(|()| f64::from(6 * rng.u8(..10)) + 0.5);
        if index.is_multiple_of(2) { spot(x, y) } else { region([x, y, x + 1.0, y + 5.0]) }
    };
    let places = (0..GOALS).map(&mut goal).collect();
    Layout { floors: vec![boxes(&[[0.0, 0.0, 62.0, 62.0]], &blocks)], places, ..Layout::default() }
}

#[test]
fn closed_places_give_the_lengths_of_obstacles_whatever_was_closed_before() {
    for seed in crate::seeds(20) {
        let mut rng = Rng::with_seed(seed);
        let mut layout = town(&mut rng, seed % 2 == 0);
        let barriers = [(); 4].map(|()| {
            let (x, y) = (rng.u8(..55), rng.u8(..55));
            [x, y, x + rng.u8(1..9), y + rng.u8(1..9)].map(f64::from)
        });
        layout.places.extend(barriers.map(region));
        let mut used = Motion::new(&layout, 0.1).unwrap();
        let mut is_closed = [false; 4];
        for _ in 0..6 {
            let index = rng.usize(..4);
            is_closed[index] ^= true;
            used.set_closed(PlaceId(GOALS + index as u32), is_closed[index]);
            let (mut fresh, mut drawn) = (Motion::new(&layout, 0.1).unwrap(), layout.clone());
            for index in (0..4).filter(|&index| is_closed[index]) {
                fresh.set_closed(PlaceId(GOALS + index as u32), true);
                drawn.floors[0].obstacles.push(polygon(ring(barriers[index])));
            }
            let drawn = Motion::new(&drawn, 0.1).unwrap();
            for goal in (0..GOALS).cycle().take(200) {
                let from = ground(at(rng.f64(), rng.f64()) * 62.0);
                if !drawn.fits(from, 0.2) {
                    continue;
                }
                let length = |motion: &Motion| motion.path_length(from, 0.2, Target::Place(PlaceId(goal)));
                assert_eq!(length(&used), length(&fresh));
                let [found, expected] = [&used, &drawn].map(|it| length(it).unwrap_or(-1.0));
                assert!((found - expected).abs() < 0.01, "{found}, not {expected}, from {from:?} to {goal}");
            }
        }
    }
}

#[test]
fn far_from_a_closed_door_a_walk_ends_at_once_or_turns_within_a_few_metres() {
    let mut layout = town(&mut Rng::with_seed(0), true);
    let [west, east] = [[0.0, 62.0, 2.0, 66.0], [60.0, 62.0, 62.0, 66.0]];
    layout.floors[0].walkable.extend([west, east, [0.0, 66.0, 62.0, 70.0]].map(ring).map(polygon));
    layout.places = [west, east, [20.0, 67.0, 22.0, 69.0]].map(region).to_vec();
    let mut scene = Scene::of(&layout, 0, 0.1);
    let slot = scene.person(31.0, 1.0);
    scene.send(slot, Target::Place(PlaceId(2)));
    scene.run(1.0);
    scene.motion.set_closed(PlaceId(0), true);
    let left =
        |scene: &Scene| scene.motion.path_length(scene.motion.location(slot), 0.2, Target::Place(PlaceId(2)));
    let before = left(&scene).unwrap();
    scene.run(15.0);
    assert!(left(&scene).unwrap() < before - 10.0);
    scene.motion.set_closed(PlaceId(1), true);
    scene.step();
    assert_eq!(scene.ended, [Outcome::Unreachable]);
}
