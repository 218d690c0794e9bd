//! What a game reads in each frame: activities, and bodies between two steps.

use std::collections::{BTreeMap, BTreeSet};

use crowdc::{Agent, ErrorKind, Interpolator, Scripts, Settings, World};

use crate::{gap, on_both, program, run};

#[test]
fn the_activities_of_all_are_those_of_each() {
    for name in ["mob", "herd", "park", "theatre", "lift", "market"] {
        let path = format!("{}/examples/{name}", env!("CARGO_MANIFEST_DIR"));
        let mut world = World::new(&Scripts::new().file(path).compile().unwrap(), &Settings::new()).unwrap();
        for _ in 0..12 {
            assert!(world.activities().eq(world.agent_views().map(|it| it.activity())), "{name}");
            run(&mut world, 15);
        }
    }
}

#[test]
fn frames_of_any_length_show_smooth_walks_and_tell_who_comes_and_goes() {
    let scene = "WALKABLE (0 0) (12 10)  west REGION (0 0) (2 10)  east REGION (11 0) (12 10)
        GROUP g SIZE 30 RATE 4 IN west GOES TO east GOES TO west GOES TO east LEAVES";
    on_both(&program(scene, ""), Settings::new(), |world| {
        let mut random = fastrand::Rng::with_seed(7);
        let mut interpolator = Interpolator::new(world);
        let mut drawn = BTreeMap::<u64, Agent>::new();
        let (mut clock, mut departures) = (0.0, 0);
        while !world.is_over() {
            let seconds = if random.u8(..20) == 0 { 0.25 } else { random.f64() / 30.0 };
            clock += seconds;
            for _ in 0..interpolator.advance(seconds).unwrap() {
                world.step().unwrap();
                interpolator.record(world);
            }
            assert!((world.time() - (1.0 - interpolator.share()) * world.dt() - clock).abs() < 1e-6);
            let mut ids: BTreeSet<_> = drawn.keys().copied().collect();
            assert!(interpolator.departed().iter().all(|id| ids.remove(id)));
            assert!(interpolator.appeared().iter().all(|&id| ids.insert(id)));
            departures += interpolator.departed().len();
            let frame: BTreeMap<_, _> = interpolator.agents().map(|it| (it.id, it)).collect();
            assert!(frame.keys().eq(&ids));
            for (now, before) in frame.values().filter_map(|it| Some((it, drawn.get(&it.id)?))) {
                assert!(gap(*now, *before) <= 2.5 * seconds + 1e-9);
                let [x, y] = now.heading;
                assert!((x * x + y * y - 1.0).abs() < 1e-3);
            }
            drawn = frame;
        }
        assert_eq!(departures, 30);
    });
}

#[test]
fn a_jump_is_not_drawn_as_a_flight_and_a_turn_goes_round() {
    on_both(&program("WALKABLE (0 0) (90 10)", ""), Settings::new(), |world| {
        let [jumper, turner] = [1.0, 5.0].map(|y| world.spawn_player([1.0, y, 0.0]).unwrap());
        world.turn_agent(turner, [1.0, 0.0]).unwrap();
        let mut interpolator = Interpolator::new(world);
        assert_eq!(interpolator.advance(0.05).unwrap(), 1);
        world.move_agent(jumper, [80.0, 1.0, 0.0]).unwrap();
        world.turn_agent(turner, [-1.0, 0.0]).unwrap();
        world.step().unwrap();
        interpolator.record(world);
        let drawn = |id| interpolator.agents().find(|it| it.id == id).unwrap();
        assert_eq!(drawn(jumper).position, [80.0, 1.0, 0.0]);
        assert!(drawn(turner).heading[1].abs() > 0.99);
        assert_eq!(interpolator.advance(3600.0).unwrap(), 2);
        for bad in [-0.1, f64::NAN, f64::INFINITY] {
            assert_eq!(interpolator.advance(bad).unwrap_err().kind(), ErrorKind::Argument);
        }
    });
}
