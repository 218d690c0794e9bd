//! Rooms that are too large for path maps, against the same rooms with maps.

use crowdc_motion::{Floor, Layout, Motion, Outcome, PlaceId, Target};
use fastrand::Rng;
use glam::DVec2;

use crate::plans::{at, boxes, clutter, ground, region, spot};
use crate::scene::{Scene, digest};

const SIDE: f64 = 150.0;
const PLACES: u32 = 600;

/// Blocks, or clutter with slits, and squares between them. Some plans lie on the open plane.
fn large_plan(seed: u64) -> Layout {
    let mut rng = Rng::with_seed(seed);
    let mut floor = if seed.is_multiple_of(2) {
        let mut block = |index: u8, other: u8| {
            let corner = at(index.into(), other.into()) * 5.0 + at(rng.f64(), rng.f64());
            [corner.x, corner.y, corner.x + 1.0 + 2.0 * rng.f64(), corner.y + 1.0 + 2.0 * rng.f64()]
        };
        let blocks: Vec<_> =
            (0..900_u16).map(|index| block((index / 30) as u8, (index % 30) as u8)).collect();
        boxes(&[[-2.0, -2.0, SIDE + 2.0, SIDE + 2.0]], &blocks)
    } else {
        clutter(&mut rng, DVec2::ZERO, SIDE, 1000)
    };
    for square in [(); 3].map(|()| at(rng.f64(), rng.f64()) * SIDE) {
        floor.obstacles.retain(|it| it.outline[0].distance(square) > 20.0);
    }
    if seed % 3 == 2 {
        floor = Floor { walkable: Vec::new(), ..floor };
    }
    let mut place = |index: u32| {
        let DVec2 { x, y } = at(rng.f64(), rng.f64()) * SIDE;
        if index.is_multiple_of(2) { spot(x, y) } else { region([x, y, x + 8.0 * rng.f64() + 0.5, y + 3.0]) }
    };
    Layout { floors: vec![floor], places: (0..PLACES).map(&mut place).collect(), ..Layout::default() }
}

/// The first uses the hierarchy, and the second path maps.
fn both(seed: u64) -> [Scene; 2] {
    let layout = large_plan(seed);
    let mut scenes = [(); 2].map(|()| Scene::of(&layout, seed, 0.1));
    scenes[1].motion.expect_people(1_000_000);
    scenes
}

fn free_points(motion: &Motion, rng: &mut Rng, count: usize) -> Vec<DVec2> {
    let mut points: Vec<DVec2> = Vec::new();
    while points.len() < count {
        let point = at(rng.f64(), rng.f64()) * SIDE;
        if motion.fits(ground(point), 0.25) && points.iter().all(|other| other.distance(point) > 0.5) {
            points.push(point);
        }
    }
    points
}

#[test]
fn lengths_are_nearly_those_of_maps_also_with_places_closed() {
    for seed in crate::seeds(3) {
        let mut rng = Rng::with_seed(seed);
        let mut motions = both(seed).map(|scene| scene.motion);
        for closed in [0, 6] {
            for (motion, place) in (0..closed).flat_map(|it| [(0, it), (1, it)]) {
                motions[motion].set_closed(PlaceId(101 + 2 * place), true);
            }
            let mut sums = [0.0; 2];
            for (from, place) in free_points(&motions[0], &mut rng, 300).into_iter().zip((0..10).cycle()) {
                let [found, exact] = motions
                    .each_ref()
                    .map(|it| it.path_length(ground(from), 0.2, Target::Place(PlaceId(place))));
                assert_eq!(found.is_some(), exact.is_some(), "from {from} to {place}");
                let Some((found, exact)) = found.zip(exact) else { continue };
                assert!(
                    (0.95 * exact - 5.0..1.05 * exact + 5.0).contains(&found),
                    "{found}, not {exact}, from {from}"
                );
                sums = [sums[0] + found, sums[1] + exact];
            }
            println!("on average {} times as long", sums[0] / sums[1]);
            assert!(sums[0] < 1.02 * sums[1], "{sums:?}");
            assert!(sums[0] != sums[1], "the room was not large");
        }
    }
}

#[test]
fn a_far_point_is_reached_by_a_path_as_short_as_that_to_a_place_there() {
    let mut layout = large_plan(0);
    layout.places[0] = spot(149.5, 149.5);
    let mut scene = Scene::of(&layout, 0, 0.1);
    scene.motion.expect_people(1_000_000);
    let targets = [Target::Point(ground(at(149.5, 149.5))), Target::Place(PlaceId(0))];
    let [found, exact] = targets.map(|it| scene.motion.path_length(ground(at(-1.0, -1.0)), 0.2, it).unwrap());
    assert!(exact < found && found < 1.02 * exact, "{found}, not {exact}");
    let [found, exact] = targets.map(|target| {
        let slot = scene.person(-1.0, -1.0);
        scene.send(slot, target);
        scene.all_arrive(400.0)
    });
    assert!(found < 1.02 * exact, "{found} s, not {exact} s");
}

#[test]
fn walks_take_as_long_as_by_maps_while_places_close_and_open() {
    for seed in crate::seeds(3) {
        let [found, exact] = both(seed).map(|mut scene| {
            scene.checks_walls = false;
            let mut rng = Rng::with_seed(seed);
            for (from, place) in free_points(&scene.motion, &mut rng, 60).into_iter().zip((0..10).cycle()) {
                let slot = scene.person(from.x, from.y);
                scene.send(slot, Target::Place(PlaceId(place)));
            }
            let mut steps_walked = 0;
            for step in 0..4000 {
                if step % 100 == 50 && step < 500 {
                    scene.motion.set_closed(PlaceId(101 + 2 * (step / 100 % 3)), step < 300);
                }
                scene.step();
                steps_walked += scene.walking;
            }
            assert_eq!(scene.walking, 0);
            (steps_walked as f64, scene.ended.iter().filter(|&&it| it == Outcome::Arrived).count())
        });
        println!("{} times as long", found.0 / exact.0);
        assert!(found.0 < 1.01 * exact.0 && found.1 == exact.1, "{found:?} and {exact:?}");
    }
}

#[test]
fn a_copy_with_an_empty_cache_goes_on_alike() {
    let layout = large_plan(0);
    let mut scene = Scene { checks_walls: false, ..Scene::of(&layout, 0, 0.1) };
    for (from, place) in free_points(&scene.motion, &mut Rng::with_seed(0), 100).into_iter().zip(0..) {
        let slot = scene.person(from.x, from.y);
        scene.send(slot, Target::Place(PlaceId(place)));
    }
    scene.motion.set_closed(PlaceId(101), true);
    scene.run(3.0);
    let mut copy = Motion::new(&layout, 0.1).unwrap();
    for motion in [&mut scene.motion, &mut copy] {
        motion.set_closed(PlaceId(101), false);
        motion.set_closed(PlaceId(103), true);
    }
    copy.load(scene.motion.save(), true);
    for _ in 0..300 {
        assert_eq!(scene.motion.step(), copy.step());
    }
    for &slot in &scene.bodies {
        assert_eq!(digest(scene.motion.state_of(slot)), digest(copy.state_of(slot)));
    }
}

#[test]
fn a_jam_in_a_large_room_is_gone_round() {
    let mut layout = large_plan(0);
    // A wall runs right across, with two doors 12 m apart.
    let near_wall = |it: &crowdc_motion::Polygon| (it.outline[0].x - 73.0).abs() < 14.0;
    layout.floors[0].obstacles.retain(|it| !near_wall(it));
    let walls = [[75.0, -5.0, 75.3, 70.0], [75.0, 70.9, 75.3, 82.0], [75.0, 82.9, 75.3, 160.0]];
    layout.floors[0].obstacles.extend(boxes(&[], &walls).obstacles);
    layout.places[0] = region([66.0, 62.0, 74.0, 72.0]);
    layout.places[1] = region([140.0, 50.0, 150.0, 70.0]);
    let mut scene = Scene::of(&layout, 0, 0.1);
    scene.stream(150, 0, 1);
    let mut by_far_door = std::collections::BTreeSet::new();
    while scene.walking > 0 && scene.ended.len() < 150 && by_far_door.len() < 30 {
        scene.step();
        scene.motion.within(ground(at(75.1, 82.45)), 0.5, |slot, _| _ = by_far_door.insert(slot.0));
        assert!(scene.bodies.iter().all(|&slot| !scene.motion.is_stuck(slot)));
    }
    assert!(by_far_door.len() >= 30, "{}", by_far_door.len());
    scene.all_arrive(300.0);
}

#[test]
fn a_region_is_reached_by_its_sharp_corner() {
    let mut layout = large_plan(0);
    layout.floors[0].obstacles.retain(|it| it.outline[0].distance(at(75.0, 75.0)) > 16.0);
    let strip = [at(75.0, 75.0), at(76.0, 75.0), at(82.0, 81.0), at(81.0, 81.0)];
    layout.places[0].region = Some(strip.to_vec());
    layout.places[0].position = None;
    let mut scene = Scene::of(&layout, 0, 0.1);
    for side in -6..=6 {
        let slot = scene.person(75.0 + f64::from(side) / 2.0, 67.0);
        scene.send(slot, Target::Place(PlaceId(0)));
        scene.all_arrive(10.0);
    }
}

#[test]
fn a_body_turns_as_soon_as_a_far_barrier_opens() {
    let mut layout = large_plan(0);
    // A wall runs across, with a gate in its middle and a way round its northern end.
    layout.floors[0].obstacles.retain(|it| (it.outline[0].x - 74.0).abs() > 5.0);
    layout.floors[0]
        .obstacles
        .extend(boxes(&[], &[[75.0, -5.0, 75.3, 20.0], [75.0, 24.0, 75.3, 140.0]]).obstacles);
    layout.places[0] = region([74.5, 19.5, 76.0, 24.5]);
    layout.places[1] = region([100.0, 18.0, 110.0, 28.0]);
    let [found, exact] = [0, 1_000_000].map(|people| {
        let mut scene = Scene::of(&layout, 0, 0.1);
        scene.motion.expect_people(people);
        scene.motion.set_closed(PlaceId(0), true);
        let slot = scene.person(29.5, 24.5);
        scene.send(slot, Target::Place(PlaceId(1)));
        scene.run(5.0);
        scene.motion.set_closed(PlaceId(0), false);
        scene.all_arrive(200.0)
    });
    assert!(found < exact + 2.0, "{found} s, not {exact} s");
}
