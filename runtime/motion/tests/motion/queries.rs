//! Questions about neighbours and walls, against plain searches.

use crowdc_motion::{Body, Instructions, Layout, Motion, Order, Place, PlaceId, Target};

use crate::plans::{at, boxes, direction, ground, region, spot};
use crate::scene::Scene;

#[test]
fn neighbours_are_found_while_bodies_come_go_and_move() {
    let mut scene = Scene::new(boxes(&[], &[]), &[region([-3.0, -2.0, 4.0, 5.0])], 3);
    for _ in 0..60 {
        for _ in 0..scene.rng.usize(..12) {
            let position = at(scene.rng.i8(-9..9).into(), scene.rng.i8(-9..9).into())
                * [1.0, 1.0, 65536.0][scene.rng.usize(..3)];
            let slot = scene.person(position.x, position.y);
            scene.motion.order(slot, Order::Steer(direction(7.0 * scene.rng.f64())));
        }
        for _ in 0..scene.rng.usize(..6).min(scene.bodies.len()) {
            scene.motion.remove(scene.bodies.swap_remove(scene.rng.usize(..scene.bodies.len())));
        }
        if scene.rng.bool() {
            scene.motion.settle()
        } else {
            _ = scene.motion.step()
        }

        let motion = &scene.motion;
        scene.bodies.sort_by_key(|slot| slot.0);
        let those = |test: &dyn Fn(glam::DVec2) -> bool| {
            scene.bodies.iter().copied().filter(|&slot| test(motion.position(slot))).collect::<Vec<_>>()
        };
        for range in [0.0, 1.0, 5.0, 1e5, f64::INFINITY] {
            let (centre, mut found) = (at(scene.rng.i8(-9..9).into(), 0.0), Vec::new());
            motion.within(ground(centre), range, |slot, _| found.push(slot));
            found.sort_by_key(|slot| slot.0);
            assert_eq!(found, those(&|position| position.distance(centre) <= range));
        }
        let mut found = Vec::new();
        motion.in_place(PlaceId(0), |slot| found.push(slot));
        found.sort_by_key(|slot| slot.0);
        assert_eq!(found, those(&|position| motion.contains(PlaceId(0), ground(position))));
    }
}

#[test]
fn counts_are_exact_when_everybody_asks() {
    for (seed, instructions) in (0..).zip([Instructions::Widest, Instructions::Avx2, Instructions::Portable])
    {
        let mut scene = Scene::new(boxes(&[], &[]), &[], seed);
        scene.motion.set_instructions(instructions);
        for index in 0..1200 {
            // A lattice puts many at exactly the range, and 65,536 m is where the grid's coordinates wrap.
            let x = f64::from(index % 40) * 0.75 + [0.0, 0.0, 65536.0][index as usize / 40 % 3];
            let slot = scene.person(x, f64::from(index / 80) * 0.75 + f64::from(index / 40 % 2) * 40.0);
            if index % 3 == 0 {
                scene.motion.order(slot, Order::Steer(direction(7.0 * scene.rng.f64())));
            }
        }
        let mut ghosts = Vec::new();
        for step in 0..10 {
            if step == 5 {
                ghosts = scene.bodies.iter().copied().step_by(17).collect();
                ghosts.iter().for_each(|&slot| scene.motion.set_ghost(slot, true));
            }
            scene.motion.expect_queries();
            if step == 8 {
                scene.motion.remove(scene.bodies.swap_remove(1));
            }
            let motion = &scene.motion;
            let seen = scene.bodies.iter().filter(|slot| !ghosts.contains(slot));
            let seen: Vec<_> = seen.map(|&slot| (slot, motion.position(slot))).collect();
            for range in [0.0, 1.5, 4.2] {
                for &slot in &scene.bodies {
                    let own = motion.position(slot);
                    let near =
                        seen.iter().filter(|it| it.0 != slot && it.1.distance_squared(own) <= range * range);
                    assert_eq!(
                        motion.count_around(slot, range) as usize,
                        near.count(),
                        "{step} {range} {own}"
                    );
                }
            }
            scene.motion.step();
        }
    }
}

#[test]
fn walls_block_rays_and_bodies() {
    let motion = Scene::new(boxes(&[[0.0, 0.0, 20.0, 10.0]], &[[8.0, 4.0, 10.0, 6.0]]), &[], 0).motion;
    assert_eq!(motion.nearest_wall(ground(at(7.0, 5.0))), Some(at(8.0, 5.0)));
    assert_eq!(motion.nearest_wall(ground(at(500.0, 5.0))), Some(at(20.0, 5.0)));
    assert!(
        !motion.is_clear(ground(at(1.0, 5.0)), at(19.0, 5.0), 0.0)
            && !motion.is_clear(ground(at(7.0, 3.0)), at(11.0, 7.0), 0.0)
    );
    assert!(
        motion.is_clear(ground(at(1.0, 6.1)), at(19.0, 6.1), 0.0)
            && !motion.is_clear(ground(at(1.0, 6.1)), at(19.0, 6.1), 0.2)
    );
    assert!(
        motion.is_clear(ground(at(1.0, 5.0)), at(8.0, 5.0), 0.0)
            && !motion.is_clear(ground(at(8.5, 5.0)), at(9.5, 5.0), 0.0)
    );
    assert!(
        motion.fits(ground(at(0.2, 0.2)), 0.2)
            && !motion.fits(ground(at(0.19, 5.0)), 0.2)
            && !motion.fits(ground(at(9.0, 5.0)), 0.2)
    );
    assert_eq!(Scene::new(boxes(&[], &[]), &[], 0).motion.nearest_wall(ground(at(1.0, 1.0))), None);
}

#[test]
fn a_place_without_a_position_has_one_inside_its_region() {
    let hook =
        [(0.0, 0.0), (9.0, 0.0), (9.0, 1.0), (1.0, 1.0), (1.0, 9.0), (0.0, 9.0)].map(|(x, y)| at(x, y));
    let places = [region([0.1, 0.0, 4.1, 2.0]), Place { region: Some(hook.to_vec()), ..Place::default() }];
    let motion = Scene::new(boxes(&[], &[]), &places, 0).motion;
    assert!(motion.place_position(PlaceId(0)).distance(at(2.1, 1.0)) < 1e-12);
    assert!(
        motion.contains(PlaceId(1), ground(motion.place_position(PlaceId(1))))
            && !motion.contains(PlaceId(1), ground(at(3.0, 3.0)))
    );
}

#[test]
fn bodies_on_different_floors_do_not_meet() {
    let floors = vec![boxes(&[[0.0, 0.0, 9.0, 9.0]], &[]); 2];
    let mut motion = Motion::new(
        &Layout { floors, places: vec![Place { floor: 1, ..spot(8.0, 4.0) }], ..Layout::default() },
        0.1,
    )
    .unwrap();
    let body = |id, x| Body { id, position: at(x, 4.0), radius: 0.2, speed: 1.34 };
    let (below, above, goal) =
        (motion.add(0, body(1, 4.0)), motion.add(1, body(2, 1.0)), Target::Place(PlaceId(0)));
    motion.order(above, Order::GoTo(goal));
    (0..60).for_each(|_| _ = motion.step());
    assert!(motion.is_at(above, goal) && !motion.can_reach(below, goal));
    assert_eq!((motion.position(above).y, motion.position(below)), (4.0, at(4.0, 4.0)));
}

#[test]
fn the_places_of_a_set_come_in_the_order_of_their_distance() {
    let mut rng = fastrand::Rng::with_seed(0);
    // Whole coordinates make many ties.
    let points: Vec<_> = (0..300).map(|_| at(rng.u8(..40).into(), rng.u8(..40).into())).collect();
    let layout = crowdc_motion::Layout {
        places: points.iter().map(|point| crate::plans::spot(point.x, point.y)).collect(),
        place_sets: vec![(0..300).step_by(2).map(PlaceId).collect()],
        ..Default::default()
    };
    let motion = crowdc_motion::Motion::new(&layout, 0.1).unwrap();
    for &from in &points[..20] {
        let mut expected = layout.place_sets[0].clone();
        expected.sort_by_key(|place| points[place.0 as usize].distance_squared(from) as u32);
        let found = motion.places_by_distance(from, 0.2, crowdc_motion::PlaceSetId(0));
        assert_eq!(found.map(|(_, place)| place).collect::<Vec<_>>(), expected);
    }
}
