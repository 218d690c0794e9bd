//! Bodies appear clear of the walls and of each other.

use crowdc_motion::{PlaceId, Target};

use crate::plans::{at, boxes, ground, region, spot};
use crate::scene::Scene;

fn assert_apart(scene: &mut Scene) {
    scene.motion.settle();
    for &slot in &scene.bodies {
        let (position, radius) = (scene.motion.position(slot), scene.motion.radius(slot));
        assert!(scene.motion.fits(ground(position), radius));
        scene.motion.within(ground(position), 2.0, |other, squared| {
            assert!(other == slot || squared.sqrt() > radius + scene.motion.radius(other) - 1e-5);
        });
    }
}

#[test]
fn groups_pack_densely_or_say_how_many_fit() {
    for people in [50, 300, 400, 600] {
        let mut scene =
            Scene::new(boxes(&[[0.0, 0.0, 10.0, 10.0]], &[]), &[region([-5.0, -5.0, 20.0, 20.0])], 0);
        let fit = scene.motion.scatter(None, &[0.2; 5000], &mut || scene.rng.f64()).unwrap_err();
        assert!((650..730).contains(&fit), "{fit}");
        scene.group(0, &vec![0.2; people]);
        assert_apart(&mut scene);
    }
}

#[test]
fn groups_of_mixed_sizes_keep_clear_of_earlier_groups() {
    let places = [region([0.0, 0.0, 10.0, 10.0]), spot(5.0, 5.0), region([0.0, 0.0, 1e6, 1e6])];
    let mut scene = Scene::new(boxes(&[], &[[3.0, 3.0, 4.0, 9.0]]), &places, 0);
    let radii: Vec<f64> =
        (0..60).map(|i| if i % 20 == 0 { 0.9 } else { 0.1 + 0.15 * scene.rng.f64() }).collect();
    [0, 0, 1, 2].into_iter().for_each(|place| _ = scene.group(place, &radii));
    assert_apart(&mut scene);
}

#[test]
fn nobody_is_put_in_a_pocket_but_a_separate_room_is_used() {
    let floor = boxes(
        &[[0.0, 0.0, 20.0, 10.0], [20.0, 5.0, 21.0, 5.3], [21.0, 4.0, 24.0, 7.0], [0.0, 11.0, 4.0, 15.0]],
        &[],
    );
    let mut scene = Scene::new(floor, &[region([0.0, 0.0, 24.0, 15.0]), region([21.0, 4.0, 24.0, 7.0])], 0);
    let slots = scene.group(0, &[0.2; 300]);
    assert!(slots.iter().all(|&slot| scene.motion.position(slot).x < 20.0));
    assert!(slots.iter().any(|&slot| !scene.motion.can_reach(slot, Target::Point(ground(at(1.0, 1.0))))));
    scene.group(1, &[0.2; 5]);
}

#[test]
fn thousands_appear_at_one_point_until_its_room_is_full() {
    let mut scene = Scene::new(boxes(&[[0.0, 0.0, 20.0, 20.0], [20.1, 0.0, 30.0, 20.0]], &[]), &[], 0);
    assert_eq!(scene.motion.free_spot_near(ground(at(19.0, 3.0)), 0.2), Some(at(19.0, 3.0)));
    assert!(scene.motion.free_spot_near(ground(at(19.95, 3.0)), 0.2).unwrap().distance(at(19.8, 3.0)) < 1e-5);
    while let Some(spot) = scene.motion.free_spot_near(ground(at(19.0, 3.0)), 0.2) {
        assert!(spot.x < 20.0 && (scene.bodies.len() > 6 || spot.distance(at(19.0, 3.0)) < 0.41));
        scene.person(spot.x, spot.y);
    }
    assert!(scene.bodies.len() > 2700);
    assert_apart(&mut scene);
    let freed = scene.motion.position(scene.bodies[100]);
    scene.motion.remove(scene.bodies[100]);
    assert_eq!(scene.motion.free_spot_near(ground(at(19.0, 3.0)), 0.2), Some(freed));
}

#[test]
fn a_source_waits_for_room() {
    for place in [region([0.0, 0.0, 2.0, 2.0]), spot(0.0, 5.0)] {
        let mut scene = Scene::new(boxes(&[[0.0, 0.0, 9.0, 9.0]], &[]), &[place], 0);
        while let Some(spot) = scene.motion.free_spot_in(PlaceId(0), 0.2, &mut || scene.rng.f64()) {
            scene.person(spot.x, spot.y);
        }
        assert!((4..25).contains(&scene.bodies.len()));
        assert_apart(&mut scene);
    }
}

#[test]
fn random_points_cover_the_walkable_part_of_a_region_evenly() {
    let mut scene = Scene::new(
        boxes(&[[0.0, 0.0, 10.0, 10.0]], &[[0.0, 5.0, 5.0, 10.0]]),
        &[region([0.0, 0.0, 50.0, 50.0])],
        0,
    );
    let points: Vec<_> =
        (0..3000).map(|_| scene.motion.random_point(PlaceId(0), 0.2, &mut || scene.rng.f64())).collect();
    assert!(points.iter().all(|&point| scene.motion.fits(ground(point), 0.2)));
    assert!((880..1080).contains(&points.iter().filter(|point| point.y > 5.0).count()));
}
