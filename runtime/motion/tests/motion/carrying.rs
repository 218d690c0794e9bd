//! Bodies that are placed exactly, carried, or ghosts.

use crowdc_motion::{Layout, Order, PlaceId, Target};
use glam::DVec2;

use crate::plans::{area, at, boxes, ground, on, region, two_halls};
use crate::scene::Scene;

#[test]
fn a_spot_is_reached_closely_or_as_near_as_a_body_can_stand() {
    for (spot, nearest) in
        [(at(6.0, 5.0), 0.0), (at(2.3, 2.0), 0.0), (at(9.98, 5.0), 0.18), (at(10.0, 10.0), 0.283)]
    {
        let mut scene = Scene::new(boxes(&[[0.0, 0.0, 10.0, 10.0]], &[[4.0, 1.0, 5.0, 6.0]]), &[], 0);
        let (slot, target) = (scene.person(2.0, 2.0), Target::Spot(ground(spot)));
        scene.person(6.1, 5.0);
        scene.keeps_arrivals = true;
        assert!(!scene.motion.is_at(slot, target));
        scene.send(slot, target);
        scene.all_arrive(15.0);
        let distance = scene.motion.position(slot).distance(spot);
        assert!(distance <= f64::max(0.1, nearest + 0.051) && scene.motion.is_at(slot, target), "{distance}");
    }
}

#[test]
fn a_carried_body_stays_where_it_is_put_and_then_walks_on() {
    let mut scene = Scene::of(&two_halls(2.0), 0, 0.1);
    let (slot, other) = (scene.person(5.0, 5.0), scene.person(7.0, 5.0));
    scene.send(slot, Target::Place(PlaceId(1)));
    scene.motion.set_carried(slot, true);
    for (to, height) in
        [(on(0, 7.1, 5.0), 0.5), (on(0, -9.0, 5.0), 2.0), (on(2, 40.0, 5.0), 3.0), (on(1, 30.0, 5.0), 9.0)]
    {
        scene.motion.carry(slot, to, height);
        (0..10).for_each(|_| assert!(scene.motion.step().is_empty()));
        assert_eq!((scene.motion.location(slot), scene.motion.height(slot)), (to, height));
    }
    assert_eq!(scene.motion.position(other), at(7.0, 5.0));
    scene.motion.set_carried(slot, false);
    assert_eq!(scene.motion.height(slot), 4.0);
    scene.all_arrive(8.0);
}

/// Returns where a stream is, and what is seen of it, once a wide ghost has walked against it.
fn haunted(has_ghost: bool) -> (Vec<DVec2>, u32) {
    let (hall, places) = ([-30.0, 0.0, 30.0, 3.0], [[4.0, 0.0, 14.0, 3.0], [-30.0, 0.0, -28.0, 3.0]]);
    let floors = vec![boxes(&[hall], &[[2.0, 1.4, 3.0, 3.0]])];
    let layout =
        Layout { floors, places: places.map(region).to_vec(), zones: vec![area(hall)], ..Layout::default() };
    let mut scene = Scene::of(&layout, 3, 0.1);
    scene.stream(60, 0, 1);
    let others = scene.bodies.clone();
    let ghost = has_ghost.then(|| scene.add(at(0.0, 2.0), 0.5, 1.34));
    if let Some(ghost) = ghost {
        scene.motion.set_ghost(ghost, true);
        scene.motion.order(ghost, Order::GoTo(Target::Point(on(0, 13.0, 2.0))));
    }
    (0..120).for_each(|_| _ = scene.motion.step());
    let motion = &scene.motion;
    assert!(ghost.is_none_or(|ghost| motion.position(ghost).x > 12.4));
    assert_eq!(motion.free_spot_near(on(0, 13.0, 2.0), 0.2), Some(at(13.0, 2.0)));
    let mut seen = motion.zone_count(0);
    motion.within(on(0, 0.0, 0.0), 100.0, |_, _| seen += 1);
    motion.in_place(PlaceId(0), |_| seen += 1);
    (others.into_iter().map(|slot| motion.position(slot)).collect(), seen)
}

#[test]
fn a_ghost_finds_its_way_and_changes_nothing_for_others() {
    assert_eq!(haunted(true), haunted(false));
}
