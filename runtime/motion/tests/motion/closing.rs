//! Places that close and open.

use crowdc_motion::{Outcome, PlaceId, Target};

use crate::plans::{at, boxes, ground, region};
use crate::scene::Scene;

fn two_doors() -> Scene {
    let places =
        [[1.0, 1.0, 6.0, 6.0], [18.0, 0.0, 20.0, 4.0], [9.0, 0.0, 11.0, 2.0], [9.0, 12.0, 11.0, 14.0]];
    Scene::new(boxes(&[[0.0, 0.0, 20.0, 14.0]], &[[9.0, 2.0, 11.0, 12.0]]), &places.map(region), 0)
}

#[test]
fn ways_bend_round_a_closed_door_and_back() {
    let mut scene = two_doors();
    let length =
        |scene: &Scene| scene.motion.path_length(ground(at(1.0, 1.0)), 0.2, Target::Place(PlaceId(1)));
    let direct = length(&scene).unwrap();
    scene.stream(20, 0, 1);
    scene.run(1.0);
    scene.motion.set_closed(PlaceId(2), true);
    assert!(length(&scene).unwrap() > direct + 8.0);
    assert!(scene.all_arrive(60.0) > 18.0);
    scene.motion.set_closed(PlaceId(3), true);
    assert_eq!(length(&scene), None);
    scene.motion.set_closed(PlaceId(2), false);
    assert!((length(&scene).unwrap() - direct).abs() < 1e-5);
}

#[test]
fn a_walk_that_becomes_impossible_ends_at_once() {
    let mut scene = two_doors();
    let slots = [scene.person(1.0, 1.0), scene.person(1.0, 3.0)];
    scene.send(slots[0], Target::Place(PlaceId(1)));
    scene.send(slots[1], Target::Point(ground(at(19.0, 9.0))));
    scene.run(1.0);
    [2, 3].into_iter().for_each(|door| scene.motion.set_closed(PlaceId(door), true));
    scene.step();
    assert_eq!(scene.ended, [Outcome::Unreachable; 2]);
}

#[test]
fn those_inside_a_closed_room_walk_out_by_its_door() {
    let floor = boxes(&[[0.0, 0.0, 6.0, 6.0], [6.0, 4.0, 6.3, 5.0], [6.3, 0.0, 16.0, 6.0]], &[]);
    let mut scene = Scene { checks_walls: false, ..Scene::new(floor, &[region([0.0, 0.0, 6.2, 6.0])], 0) };
    let slots = scene.group(0, &[0.2; 25]);
    scene.motion.set_closed(PlaceId(0), true);
    scene.run(60.0);
    for slot in slots {
        assert!(
            scene.motion.fits(ground(scene.motion.position(slot)), 0.18),
            "{}",
            scene.motion.position(slot)
        );
    }
}

#[test]
fn a_closed_place_on_the_open_plane_is_walked_round() {
    let mut scene = Scene::new(boxes(&[], &[]), &[region([4.0, -5.0, 6.0, 5.0])], 0);
    scene.motion.set_closed(PlaceId(0), true);
    let slot = scene.person(-3000.0, 0.0);
    assert!(
        scene.motion.can_reach(slot, Target::Point(ground(at(1e9, 0.0))))
            && !scene.motion.can_reach(slot, Target::Place(PlaceId(0)))
    );
    let slot = scene.person(0.0, 0.0);
    scene.send(slot, Target::Point(ground(at(10.0, 0.0))));
    assert!(scene.all_arrive(20.0) > 10.0);
}
