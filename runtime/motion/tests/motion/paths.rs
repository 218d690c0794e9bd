//! Paths are the shortest, and lead only through gaps that admit the body.

use crowdc_motion::{Floor, Layout, Motion, PlaceId, Polygon, Target};
use fastrand::Rng;
use glam::DVec2;

use crate::plans::{at, boxes, clutter, direction, ground, polygon, region, ring, spot};
use crate::scene::Scene;

/// The shortest distances from the first point to all, by straight lines between them.
fn by_lines_of_sight(motion: &Motion, points: &[DVec2]) -> Vec<f64> {
    let mut distances = vec![f64::INFINITY; points.len()];
    let mut open: Vec<usize> = (0..points.len()).collect();
    distances[0] = 0.0;
    while !open.is_empty() {
        open.sort_by(|&a, &b| distances[b].total_cmp(&distances[a]));
        let nearest = open.pop().unwrap();
        for &other in &open {
            let distance = distances[nearest] + points[nearest].distance(points[other]);
            if distance < distances[other] && motion.is_clear(ground(points[nearest]), points[other], 0.0) {
                distances[other] = distance;
            }
        }
    }
    distances
}

#[test]
fn lengths_among_blocks_match_a_search_of_all_lines_of_sight() {
    for seed in crate::seeds(10) {
        let mut rng = Rng::with_seed(seed);
        // Whole coordinates put many corners in line, which is the hard case.
        let mut block = || {
            let (x, y) = (f64::from(rng.u8(..28)), f64::from(rng.u8(..28)));
            [x, y, x + f64::from(rng.u8(1..6)), y + f64::from(rng.u8(1..6))]
        };
        let blocks: Vec<[f64; 4]> = (0..30).map(|_| block()).collect();
        let floor = boxes(if seed % 2 == 0 { &[[-2.0, -2.0, 35.0, 35.0]] } else { &[] }, &blocks);
        let goal = at(-1.0, f64::from(rng.u8(..30)));
        let motion = Motion::new(
            &Layout { floors: vec![floor], places: vec![spot(goal.x, goal.y)], ..Layout::default() },
            0.1,
        )
        .unwrap();
        let mut points = vec![goal];
        points.extend(
            (0..60)
                .map(|_| at(rng.u8(..66).into(), rng.u8(..66).into()) / 2.0)
                .filter(|&point| motion.fits(ground(point), 0.2)),
        );
        let starts = points.len();
        let corners =
            blocks.iter().flat_map(|[w, s, e, n]| ring([w - 1e-3, s - 1.1e-3, e + 1.2e-3, n + 1.3e-3]));
        points.extend(corners.filter(|&corner| motion.fits(ground(corner), 5e-4)));
        for (&start, expected) in points.iter().zip(by_lines_of_sight(&motion, &points)).take(starts) {
            for target in [Target::Point(ground(goal)), Target::Place(PlaceId(0))] {
                let length = motion.path_length(ground(start), 0.2, target).unwrap_or(f64::INFINITY);
                assert!(
                    length == expected || (length - expected).abs() < 0.03,
                    "from {start}: {length}, not {expected}"
                );
            }
        }
    }
}

#[test]
fn shared_ways_and_own_paths_agree_on_what_can_be_reached() {
    for seed in crate::seeds(10) {
        let mut rng = Rng::with_seed(seed);
        let floor = clutter(&mut rng, DVec2::ZERO, 30.0, 130);
        let goal = at(rng.f64(), rng.f64()) * 30.0;
        let motion = Motion::new(
            &Layout { floors: vec![floor], places: vec![spot(goal.x, goal.y)], ..Layout::default() },
            0.1,
        )
        .unwrap();
        for _ in 0..100 {
            let (start, radius) = (at(rng.f64(), rng.f64()) * 30.0, [0.05, 0.2, 0.5][rng.usize(..3)]);
            if motion.fits(ground(start), radius) && motion.fits(ground(goal), radius) {
                let [own, shared] = [Target::Point(ground(goal)), Target::Place(PlaceId(0))]
                    .map(|to| motion.path_length(ground(start), radius, to));
                assert_eq!(own.is_some(), shared.is_some(), "from {start}");
                assert!(
                    own.unwrap_or(0.0) <= shared.unwrap_or(0.0) + 1e-3,
                    "from {start}: {own:?} and {shared:?}"
                );
            }
        }
    }
}

#[test]
fn the_way_to_a_region_ends_at_its_nearest_edge() {
    for walkable in [&[[0.0, 0.0, 50.0, 50.0]][..], &[]] {
        let scene =
            Scene::new(boxes(walkable, &[[20.0, 20.0, 22.0, 30.0]]), &[region([40.0, 5.0, 45.0, 45.0])], 0);
        for (from, expected) in
            [(at(10.0, 10.0), 30.0), (at(16.0, 23.0), 25.0), (at(48.0, 49.0), 5.0), (at(41.0, 6.0), 0.0)]
        {
            let length = scene.motion.path_length(ground(from), 0.2, Target::Place(PlaceId(0))).unwrap();
            assert!((length - expected).abs() < 0.02, "{length} from {from}");
        }
    }
}

#[test]
fn the_gap_between_a_spike_and_a_long_wall_admits_only_what_fits() {
    let spike = polygon(vec![at(9.0, 10.0), at(10.0, 0.5), at(11.0, 10.0)]);
    let floor = Floor { obstacles: vec![spike], ..boxes(&[[0.0, 0.0, 20.0, 10.0]], &[]) };
    let mut scene = Scene::new(floor, &[], 0);
    let (slim, wide, target) = (
        scene.add(at(2.0, 5.0), 0.25, 1.34),
        scene.add(at(2.0, 8.0), 0.28, 1.34),
        Target::Point(ground(at(18.0, 5.0))),
    );
    assert!(scene.motion.can_reach(slim, target) && !scene.motion.can_reach(wide, target));
    scene.send(slim, target);
    scene.all_arrive(20.0);
}

#[test]
fn polygons_that_nearly_touch_are_one_floor() {
    let west = polygon(vec![at(0.0, 0.0), at(10.0, 0.0), at(13.0, 9.0), at(0.0, 9.0)]);
    let east = polygon(vec![at(11.000_002, 3.0), at(20.0, 3.0), at(20.0, 7.0), at(12.333_335, 7.0)]);
    let scene = Scene::new(Floor { walkable: vec![west, east], ..Floor::default() }, &[], 0);
    assert_eq!(
        scene.motion.path_length(ground(at(1.0, 5.0)), 0.2, Target::Point(ground(at(19.0, 5.0)))),
        Some(18.0)
    );
}

#[test]
fn a_finely_drawn_curve_is_followed_and_stays_a_wall_however_thin() {
    let circle = |radius: f64| {
        (0..1000).map(|k| direction(f64::from(k) * std::f64::consts::TAU / 1000.0) * radius).collect()
    };
    let annulus = |outer, inner| Polygon { outline: circle(outer), holes: vec![circle(inner)] };
    let floor = Floor {
        walkable: vec![annulus(12.0, 6.0)],
        obstacles: vec![annulus(9.0005, 9.0)],
        ..Floor::default()
    };
    let mut scene = Scene::new(floor, &[], 0);
    let (slot, target) = (scene.person(7.0, 0.0), Target::Point(ground(at(-7.0, 0.0))));
    assert!(!scene.motion.can_reach(slot, Target::Point(ground(at(11.0, 0.0)))));
    let length = scene.motion.path_length(ground(at(7.0, 0.0)), 0.2, target).unwrap();
    assert!((length - 19.567).abs() < 0.02, "{length}");
    scene.send(slot, target);
    scene.all_arrive(17.0);
}
