//! Players with a type or a machine, who use objects.

use crowdc::{Control, ErrorKind, LevelChange, Settings, Value, World};
use fastrand::Rng;

use crate::{on_both, program, run};

const HOUSE: &str = r#"IMPORT "std/door.sobj" IMPORT "std/turnstile.sobj" IMPORT "std/lift.sobj" IMPORT "std/bench.sobj"
    WALKABLE (0 0) (20 10)  WALKABLE HEIGHT 4 (0 0) (14 10)
    OBSTACLE (9.9 0) (10.1 1.5)  OBSTACLE (9.9 2.5) (10.1 4.4)  OBSTACLE (9.9 5.6) (10.1 10)
    SOBJ front OF door POSITION (10 5)  SOBJ gate OF turnstile POSITION (10 2)
    SOBJ car OF lift POSITION (2 5)  SOBJ rest OF bench POSITION (15 8)"#;
const HERO: &str = "AGENT Hero; { ATTRIBUTES { integer coins = 3; } }";

fn control(world: &World, id: u64) -> Control {
    world.player(id).unwrap().control
}

fn position(world: &World, id: u64) -> [f64; 3] {
    world.agent(id).unwrap().position
}

/// Walks along x for up to so many steps, until an object takes over.
fn walk(world: &mut World, id: u64, stride: f64, steps: usize) {
    for _ in 0..steps {
        let [x, y, height] = position(world, id);
        world.walk_player(id, [x + stride, y, height]).unwrap();
        if control(world, id) != Control::Host {
            return;
        }
        world.step().unwrap();
    }
}

/// Steps until the host has the body again, trying to move it meanwhile. Gives whether it was carried.
fn wait(world: &mut World, id: u64) -> bool {
    let mut was_carried = false;
    for _ in 0..1500 {
        if control(world, id) == Control::Host {
            return was_carried;
        }
        was_carried |= control(world, id) == Control::Carried;
        world.move_agent(id, [19.0, 1.0, 0.0]).unwrap();
        world.step().unwrap();
    }
    panic!("{}", world.why(id).unwrap());
}

#[test]
fn a_player_has_a_type_and_a_machine() {
    let machines = format!(
        "{HERO} SMACHINE Diary; {{ PARAMS string name; INITIAL s; STATES {{ s; DO {{{{
           wait_until(touching(Hero) != none); print(name, touching(Hero).coins); move_to(vec(1, 1)); }}}} }} }}"
    );
    on_both(&program(HOUSE, &machines), Settings::new(), |world| {
        let hero = world.spawn_player_as("Hero", &[], [5.0, 8.0, 0.0]).unwrap();
        let writer = world.spawn_player_as("Diary", &["Ann".into()], [8.0, 8.0, 0.0]).unwrap();
        walk(world, hero, 0.1, 26);
        run(world, 20);
        assert_eq!(world.take_printed(), "Ann 3\n");
        assert_eq!(position(world, writer), [8.0, 8.0, 0.0]);
        world.release_agent(writer).unwrap();
        run(world, 150);
        assert!(position(world, writer)[0] < 2.0);
    });
}

#[test]
fn a_player_walks_up_to_a_door_and_is_led_through_unless_it_is_locked() {
    on_both(&program(HOUSE, HERO), Settings::new(), |world| {
        let hero = world.spawn_player([7.0, 5.0, 0.0]).unwrap();
        for is_locked in [true, false] {
            world.set_global("front.locked", is_locked).unwrap();
            walk(world, hero, 0.14, 40);
            assert_eq!(control(world, hero), Control::Led);
            assert!(!wait(world, hero));
            assert_eq!(world.player(hero).unwrap().has_failed, is_locked);
            assert_eq!(position(world, hero)[0] > 10.2, !is_locked);
        }
        assert_eq!(world.global("front.passed").unwrap(), Value::Integer(1));
        let there = position(world, hero);
        run(world, 30);
        assert_eq!(position(world, hero), there);

        world.interact(hero, "front", None, &[]).unwrap();
        wait(world, hero);
        assert!(position(world, hero)[0] < 9.8);
    });
}

#[test]
fn only_a_walk_into_the_front_of_a_passage_takes_it() {
    on_both(&program(HOUSE, HERO), Settings::new(), |world| {
        let hero = world.spawn_player([12.0, 2.0, 0.0]).unwrap();
        walk(world, hero, -0.14, 40);
        assert!(control(world, hero) == Control::Host && position(world, hero)[0] > 10.7);
        assert_eq!(world.interact(hero, "gate", None, &[]).unwrap_err().kind(), ErrorKind::Refused);

        world.move_agent(hero, [9.7, 3.5, 0.0]).unwrap();
        for step in 0..30 {
            world.walk_player(hero, [9.7, 3.5 + 0.1 * f64::from(step), 0.0]).unwrap();
            assert_eq!(control(world, hero), Control::Host);
        }
        for step in 0..20 {
            let spot = [9.0 + 0.1 * f64::from(step), 5.0, 0.0];
            world.move_agent(hero, spot).unwrap();
            run(world, 1);
            assert_eq!(position(world, hero), spot);
        }
    });
}

#[test]
fn a_lift_carries_a_player_to_the_end_of_the_ride() {
    on_both(&program(HOUSE, HERO), Settings::new(), |world| {
        let hero = world.spawn_player_as("Hero", &[], [6.0, 5.0, 0.0]).unwrap();
        walk(world, hero, -0.14, 40);
        assert!(wait(world, hero));
        assert_eq!((position(world, hero)[2], world.player(hero).unwrap().has_failed), (4.0, false));

        world.interact(hero, "car", None, &[]).unwrap();
        while position(world, hero)[2] > 3.0 && world.steps() < 1000 {
            run(world, 1);
        }
        world.cancel_interaction(hero).unwrap();
        assert!(wait(world, hero));
        assert_eq!(position(world, hero)[2], 0.0);
    });
}

#[test]
fn a_player_names_a_stop() {
    let scene = r#"IMPORT "std/tower_lift.sobj" FOR i IN 0..2 WALKABLE HEIGHT (4 * i) (0 0) (9 9) END SOBJ car OF tower_lift POSITION (2 5)"#;
    on_both(&program(scene, ""), Settings::new(), |world| {
        let hero = world.spawn_player([6.0, 5.0, 0.0]).unwrap();
        world.interact(hero, "car", Some("Ride"), &[Value::Integer(2)]).unwrap();
        assert!(wait(world, hero));
        assert_eq!(position(world, hero)[2], 8.0);
    });
}

#[test]
fn the_host_cancels_its_own_interaction_or_that_of_a_machine() {
    let sitter = "SMACHINE Sitter; { INITIAL s; STATES { s; DO {{ print(interact(rest)); }} } }";
    on_both(&program(HOUSE, sitter), Settings::new(), |world| {
        let asked = world.spawn_player([7.0, 5.0, 0.0]).unwrap();
        let scripted = world.spawn_player_as("Sitter", &[], [18.0, 5.0, 0.0]).unwrap();
        world.interact(asked, "rest", Some("sit_for"), &[Value::Integer(100)]).unwrap();
        run(world, 250);
        assert_eq!(world.global("rest.taken").unwrap(), Value::Integer(2));
        for id in [asked, scripted] {
            assert!(control(world, id) == Control::Carried && position(world, id)[1] > 7.0);
            world.cancel_interaction(id).unwrap();
            run(world, 1);
            assert!(control(world, id) == Control::Host && world.player(id).unwrap().has_failed);
        }
        assert_eq!(world.global("rest.taken").unwrap(), Value::Integer(0));
        assert_eq!(world.take_printed(), "false\n");
    });
}

#[test]
fn a_wrong_request_is_refused_and_changes_nothing() {
    let mut world =
        World::new(&program(&format!("{HOUSE} GROUP g AT (5 2)"), HERO), &Settings::new()).unwrap();
    let hero = world.spawn_player([3.0, 9.0, 0.0]).unwrap();
    let before = world.hash();
    let cases: [(_, _, _, &[Value], _); 9] = [
        (9, "rest", None, &[], "no agent #9"),
        (1, "rest", None, &[], "#1 is no player"),
        (hero, "sofa", None, &[], "sofa"),
        (hero, "rest", Some("lie"), &[], "it has sit, sit_for"),
        (hero, "front", Some("go_through"), &[Value::Integer(0)], "no behaviour `go_through`"),
        (hero, "rest", Some("sit_for"), &[], "must be 1, not 0"),
        (hero, "rest", Some("sit_for"), &[Value::Boolean(true)], "`sit_for`"),
        (hero, "rest", None, &[Value::Integer(1)], "name the behaviour"),
        (hero, "front", None, &[], "stands before no open passage"),
    ];
    for (id, object, behavior, arguments, expected) in cases {
        let message = world.interact(id, object, behavior, arguments).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
    assert_eq!(world.walk_player(hero, [f64::NAN, 0.0, 0.0]).unwrap_err().kind(), ErrorKind::Argument);
    assert_eq!(world.spawn_player_as("Villain", &[], [0.0; 3]).unwrap_err().kind(), ErrorKind::NoName);
    assert_eq!(world.hash(), before);
}

#[test]
fn a_body_is_on_the_floor_under_it() {
    let scene = "WALKABLE (0 0) (20 10) WALKABLE HEIGHT 4 (0 0) (8 10) OBSTACLE HEIGHT 4 (1 1) (2 2)
        WALKABLE HEIGHT 8 (30 0) (40 10) STAIRS up FROM (16 0 5) TO (8 4 5) WIDTH 2";
    let mut world = World::new(&program(scene, ""), &Settings::new()).unwrap();
    let hero = world.spawn_player([18.0, 1.0, 7.0]).unwrap();
    assert_eq!(position(&world, hero)[2], 0.0);
    for (spot, height) in [
        ([5.0, 8.0, 3.0], 0.0),
        ([5.0, 8.0, 3.7], 4.0),
        ([5.0, 8.0, 9.0], 4.0),
        ([1.5, 1.5, 4.8], 4.0),
        ([25.0, 8.0, 8.0], 4.0),
        ([12.0, 8.0, 4.0], 0.0),
        ([12.0, 5.0, 3.5], 2.0),
        ([9.0, 5.0, 0.0], 0.0),
        ([35.0, 5.0, 0.0], 8.0),
    ] {
        world.move_agent(hero, spot).unwrap();
        run(&mut world, 1);
        assert_eq!(position(&world, hero), [spot[0], spot[1], height], "{spot:?}");
    }
}

fn meddle(world: &mut World, hero: u64, rng: &mut Rng) {
    let [x, y, height] = position(world, hero);
    match rng.u32(..150) {
        0 => world.cancel_interaction(hero).unwrap(),
        1 | 2 => _ = world.interact(hero, ["front", "gate", "car"][rng.usize(..3)], None, &[]),
        3 => world.interact(hero, "rest", Some("sit_for"), &[Value::Float(1.0)]).unwrap(),
        4..10 => world
            .move_agent(
                hero,
                [[9.3, 5.0, 0.0], [10.7, 5.0, 0.0], [3.4, 5.0, 0.0], [9.1, 2.0, 0.0]][rng.usize(..4)],
            )
            .unwrap(),
        _ => world.walk_player(hero, [x + 0.4 * (rng.f64() - 0.5), y, height]).unwrap(),
    }
    world.step().unwrap();
}

#[test]
fn whatever_the_host_does_in_a_crowd_a_restored_copy_agrees_and_the_body_comes_back() {
    let scene = format!(
        r#"IMPORT "std/walking.hpts" {HOUSE} a REGION (5 6) (8 9) TAG spot b REGION (15 1) (19 4) TAG spot
        c REGION (6 4 1) (12 4 9) TAG spot GROUP g SIZE 8 IN a RUNS Wanderer(spot, 3)"#
    );
    let program = program(&scene, HERO);
    for seed in 0..12 {
        let settings = Settings::new().seed(seed).threads(2);
        let mut world = World::new(&program, &settings).unwrap();
        let hero = world.spawn_player_as("Hero", &[], [8.0, 5.0, 0.0]).unwrap();
        let mut rng = Rng::with_seed(seed);
        for round in 0..6 {
            let other = settings.clone().threads(1).interpreted(true);
            let mut copy = World::restore(&program, &other, &world.save()).unwrap().0;
            if round == 3 {
                copy.edit(&program).unwrap();
            }
            let mut same = rng.clone();
            for _ in 0..100 {
                meddle(&mut world, hero, &mut rng);
                meddle(&mut copy, hero, &mut same);
            }
            assert_eq!(world.hash(), copy.hash(), "seed {seed}, round {round}");
        }
        world.cancel_interaction(hero).unwrap();
        wait(&mut world, hero);
        world.move_agent(hero, [19.0, 9.0, 0.0]).unwrap();
        run(&mut world, 20);
        assert_eq!(position(&world, hero), [19.0, 9.0, 0.0], "seed {seed}");
        assert_eq!(world.global("rest.taken").unwrap(), Value::Integer(0), "seed {seed}");
    }
}

#[test]
fn a_player_comes_back_to_the_host_when_its_object_goes() {
    on_both(&program(HOUSE, HERO), Settings::new(), |world| {
        world.schedule(LevelChange::new().object("sofa", "bench", [5.0, 8.0, 0.0], [1.0, 0.0]), 0).unwrap();
        world.schedule(LevelChange::new().piece("box", "OBSTACLE (18 1) (19 2)"), 60).unwrap();
        world.schedule(LevelChange::new().remove("sofa"), 100).unwrap();
        let hero = world.spawn_player([7.0, 8.0, 0.0]).unwrap();
        run(world, 1);
        world.interact(hero, "sofa", None, &[]).unwrap();
        run(world, 98);
        assert_eq!(control(world, hero), Control::Carried);
        run(world, 3);
        assert!(control(world, hero) == Control::Host && world.player(hero).unwrap().has_failed);
    });
}
