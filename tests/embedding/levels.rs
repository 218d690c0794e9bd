//! A host changes the level while the world runs.

use crowdc::{ErrorKind, LevelChange, LossKind, Program, Scripts, Settings, Value, World};

use crate::{on_both, program, run};

const HALL: &str = "IMPORT \"std/bench.sobj\"  IMPORT \"std/door.sobj\"  IMPORT \"std/lift.sobj\"
    WALKABLE (0 0) (20 10)  west REGION (0 0) (2 10) TAG spot  east REGION (18 0) (20 10) TAG spot";
const MACHINES: &str = "GLOBAL place favourite; GLOBAL place seen[..4]; GLOBAL object prize;
    SMACHINE Walker; { PARAMS place goal; INITIAL s; STATES { s; DO {{ print(self.id, move_to(goal)); }} } }
    SMACHINE Sitter; { PARAMS object chair; INITIAL s; STATES { s; DO {{ print(self.id, interact(chair)); }} } }
    SMACHINE Rover; { VARIABLES { place goal; } INITIAL s; STATES { s; DO {{
      while (true) {
        goal = random_place(spot);
        if (self.id % 3 == 0) { move_to(random_point(goal)); } else if (self.id % 3 == 1) { move_to(goal); } else { move_to(spot); }
        wait(0.5);
      } }} } }";

/// A floor at that height, with stairs up to it from the hall at that x.
fn terrace(name: &str, height: u32, x: u32) -> String {
    format!(
        "WALKABLE HEIGHT {height} (0 16) (20 22)  {name} REGION (8 {height} 18) (12 {height} 22) TAG spot
         STAIRS to_{name} FROM ({x} 0 10) TO ({x} {height} 16) WIDTH 2"
    )
}

fn change_now(world: &mut World, change: LevelChange) {
    world.schedule(change, world.steps()).unwrap();
    run(world, 1);
}

fn losses_of(world: &mut World) -> Vec<String> {
    let losses = world.take_losses().into_iter().map(|it| {
        let names = [it.variable, it.name].into_iter().flatten().collect::<Vec<_>>().join(" ");
        format!("{} {:?} {names}", it.agent.unwrap_or(0), it.kind).trim_end().into()
    });
    losses.collect()
}

#[test]
fn an_obstacle_comes_moves_and_goes_at_the_steps_that_are_named() {
    on_both(&program(HALL, MACHINES), Settings::new(), |world| {
        let is_interpreted = world.is_interpreted();
        let walker = world.spawn("Walker", &["east".into()], [1.0, 1.0, 0.0]).unwrap();
        let wall = |from: f64| LevelChange::new().obstacle("wall", &[[9.0, from], [10.0, from + 8.0]], 0.0);
        world.schedule(wall(0.0), 10).unwrap();
        world.schedule(LevelChange::new().remove("wall"), 400).unwrap();
        world.schedule(wall(2.0), 200).unwrap();
        let crossing = |world: &mut World, id, steps| {
            let mut at_the_wall = None;
            for _ in 0..steps {
                run(world, 1);
                let [x, y, _] = world.agent(id).unwrap().position;
                at_the_wall = at_the_wall.or((9.0..10.0).contains(&x).then_some(y));
            }
            at_the_wall.unwrap()
        };
        run(world, 10);
        assert_eq!(world.pieces().count(), 0);
        run(world, 1);
        assert!(world.pieces().eq(["wall"]) && world.is_interpreted() == is_interpreted);
        assert!(crossing(world, walker, 189) > 8.0);
        let second = world.spawn("Walker", &["east".into()], [1.0, 9.0, 0.0]).unwrap();
        assert!(crossing(world, second, 200) < 2.0);
        let third = world.spawn("Walker", &["east".into()], [1.0, 5.0, 0.0]).unwrap();
        assert!((4.0..6.0).contains(&crossing(world, third, 200)));
        assert_eq!(
            (world.take_printed().as_str(), world.take_losses()),
            ("1 true\n2 true\n3 true\n", Vec::new())
        );
    });
}

#[test]
fn each_agent_and_variable_that_loses_its_ground_or_place_is_told_once() {
    let yard = "WALKABLE (20 0) (40 10)  well POSITION (38 5)  SOBJ stool OF bench POSITION (30 8)";
    let expected = [
        "0 Variable favourite well",
        "0 Variable seen well",
        "0 Variable prize stool",
        "1 Variable Walker.goal well",
        "1 Variable Walker.s.DO well",
        "1 Goal well",
        "2 Variable Sitter.chair stool",
        "2 Variable Sitter.s.DO stool",
        "2 Goal stool",
        "3 Ground",
    ];
    for is_edit in [false, true] {
        let start = program(&format!("{HALL} {}", if is_edit { yard } else { "" }), MACHINES);
        on_both(&start, Settings::new(), |world| {
            if !is_edit {
                change_now(world, LevelChange::new().piece("yard", yard));
            }
            world.spawn("Walker", &["well".into()], [1.0, 1.0, 0.0]).unwrap();
            world.spawn("Sitter", &["stool".into()], [1.0, 8.0, 0.0]).unwrap();
            world.spawn("Walker", &["west".into()], [35.0, 2.0, 0.0]).unwrap();
            world.set_global("favourite", "well").unwrap();
            world.set_global("seen", Value::List(vec!["west".into(), "well".into()])).unwrap();
            world.set_global("prize", "stool").unwrap();
            run(world, 5);
            if is_edit {
                world.edit(&program(HALL, MACHINES)).unwrap();
                run(world, 1);
            } else {
                change_now(world, LevelChange::new().remove("yard"));
            }
            assert_eq!(losses_of(world), expected);
            assert_eq!(world.global("favourite").unwrap(), Value::None);
            change_now(world, LevelChange::new().obstacle("rock", &[[9.0, 4.0], [10.0, 5.0]], 0.0));
            assert_eq!(world.take_losses(), []);
            assert_eq!(world.take_printed(), "1 false\n2 false\n");
        });
    }
}

#[test]
fn bodies_keep_their_height_when_floors_and_stairs_get_other_numbers() {
    on_both(&program(HALL, MACHINES), Settings::new(), |world| {
        change_now(world, LevelChange::new().piece("high", &terrace("high", 6, 15)));
        let above = world.spawn("Walker", &["west".into()], [1.0, 20.0, 6.0]).unwrap();
        let climber = world.spawn("Walker", &["high".into()], [15.0, 9.0, 0.0]).unwrap();
        run(world, 50);
        let heights = |world: &World| [above, climber].map(|id| world.agent(id).unwrap().position[2]);
        for change in
            [LevelChange::new().piece("low", &terrace("low", 3, 4)), LevelChange::new().remove("low")]
        {
            let before = heights(world);
            assert!(before[0] == 6.0 && (1.0..5.0).contains(&before[1]), "{before:?}");
            change_now(world, change);
            assert!(heights(world).iter().zip(before).all(|(now, before)| (now - before).abs() < 0.2));
            assert!(world.agent_view(climber).unwrap().stairs().is_some());
        }
        // The same ground under other names, and a little higher.
        let again = terrace("high", 6, 15).replace("to_high", "steps").replace(" 6 ", " 6.2 ");
        change_now(world, LevelChange::new().remove("high").piece("again", &again));
        assert_eq!((heights(world)[0], world.take_losses()), (6.2, Vec::new()));
        run(world, 500);
        assert_eq!(world.take_printed(), "2 true\n1 true\n");
        change_now(world, LevelChange::new().remove("again"));
        assert_eq!(losses_of(world), ["2 Variable Walker.goal high", "2 Ground"]);
    });
}

#[test]
fn whoever_loses_a_floor_makes_for_the_nearest_ground() {
    let scene = "WALKABLE (0 0) (60 10)  WALKABLE HEIGHT 3 (0 0) (5 10)";
    let machines: String = MACHINES.lines().take(2).collect();
    on_both(&program(scene, &machines), Settings::new(), |world| {
        let isle = "WALKABLE HEIGHT 2.5 (64 0) (70 10)  isle POSITION (66 2.5 5)";
        change_now(world, LevelChange::new().piece("isle", isle));
        let islander = world.spawn("Walker", &["isle".into()], [66.0, 5.0, 2.5]).unwrap();
        change_now(world, LevelChange::new().remove("isle"));
        run(world, 100);
        let [x, _, height] = world.agent(islander).unwrap().position;
        assert!((58.0..60.0).contains(&x) && height == 0.0, "{x} {height}");
    });
}

/// An OBJ file of a slope that is 10 m wide, from one x and height to another.
fn slope([west, low]: [f64; 2], [east, high]: [f64; 2]) -> String {
    format!(
        "v {west} {low} 0\nv {east} {high} 0\nv {east} {high} -10\nv {west} {low} -10\nf 1 2 3\nf 1 3 4\n"
    )
}

#[test]
fn meshes_stream_in_beside_and_under_those_who_walk() {
    let mesh = |name: &str, places: &str, west, east| {
        let change = LevelChange::new().piece(name, &format!("WALKABLE MESH \"piece.obj\" {places}"));
        change.file(name, "piece.obj", slope(west, east))
    };
    let scripts = Scripts::new()
        .text("a.vic", "WALKABLE MESH \"hill.obj\"  foot POSITION (1 5 5) TAG spot")
        .text("hill.obj", slope([0.0, 5.0], [20.0, 7.0]))
        .text("a.hpts", MACHINES.lines().take(2).collect::<String>());
    let scripts = scripts.compile().unwrap();
    on_both(&scripts, Settings::new(), |world| {
        change_now(world, mesh("top", "peak POSITION (38 9 5)", [20.0, 7.0], [40.0, 9.0]));
        let climber = world.spawn("Walker", &["peak".into()], [10.0, 5.0, 6.0]).unwrap();
        run(world, 30);
        let before = world.agent(climber).unwrap().position[2];
        change_now(world, mesh("cave", "", [0.0, 0.0], [40.0, 1.0]));
        assert!((world.agent(climber).unwrap().position[2] - before).abs() < 0.1);
        run(world, 250);
        assert_eq!((world.take_printed().as_str(), world.take_losses()), ("1 true\n", Vec::new()));
        assert!(world.agent(climber).unwrap().position[2] > 8.5);
        let (copy, _) = World::restore(&scripts, &Settings::new().interpreted(true), &world.save()).unwrap();
        assert_eq!(copy.hash(), world.hash());
        change_now(world, LevelChange::new().remove("top"));
        assert_eq!(losses_of(world), ["1 Variable Walker.goal peak", "1 Ground"]);
    });
}

#[test]
fn a_change_that_fails_is_located_and_changes_nothing() {
    on_both(&program(&format!("{HALL} GROUP g SIZE 9 RUNS Rover"), MACHINES), Settings::new(), |world| {
        change_now(world, LevelChange::new().piece("yard", "WALKABLE (20 0) (30 10)"));
        let broken = "OBJECT broken\n VAR x (1 / floor(uniform(0, 1)))\nEND";
        for (change, kind, words) in [
            (LevelChange::new().piece("p", "\nGROUP h IN mars"), ErrorKind::Scripts, "piece.vic:2:12"),
            (
                LevelChange::new().piece("p", "WALKABLE FILE \"../Cargo.toml\""),
                ErrorKind::Scripts,
                "no such file",
            ),
            (
                LevelChange::new().piece("p", "STAIRS s FROM (1 1) TO (1 1.01) WIDTH 1"),
                ErrorKind::Scripts,
                "<p>",
            ),
            (LevelChange::new().piece("p", "GROUP h SIZE 900 IN west"), ErrorKind::Scripts, "no-room"),
            (LevelChange::new().piece("p", "SIMULATION STEP 0.5"), ErrorKind::Refused, "step"),
            (LevelChange::new().object("o", "dragon", [1.0; 3], [1.0, 0.0]), ErrorKind::Scripts, "dragon"),
            (LevelChange::new().obstacle("o", &[[1e300, 0.0], [0.0, 1.0]], 0.0), ErrorKind::Scripts, "<o>"),
            (
                LevelChange::new()
                    .piece("p", "IMPORT \"b.sobj\" SOBJ b OF broken POSITION (3 3)")
                    .file("p", "b.sobj", broken),
                ErrorKind::RunTime,
                "b.sobj:2",
            ),
        ] {
            let before = (world.hash(), world.steps());
            world.schedule(change.remove("yard"), world.steps()).unwrap();
            let error = world.step().unwrap_err();
            assert!(error.kind() == kind && error.to_string().contains(words), "{words}: {error:?}");
            assert_eq!((world.hash(), world.steps()), before, "{words}");
            assert!(world.pieces().eq(["yard"]) && world.take_losses().is_empty());
            run(world, 3);
        }
        for (change, kind) in [
            (LevelChange::new().remove("west"), ErrorKind::NoName),
            (LevelChange::new().piece("a/b", ""), ErrorKind::Argument),
            (LevelChange::new().file("p", "a.wkt", ""), ErrorKind::Argument),
            (LevelChange::new().obstacle("o", &[[f64::NAN, 0.0], [1.0, 1.0]], 0.0), ErrorKind::Argument),
            (LevelChange::new().object("o GROUP", "bench", [1.0; 3], [1.0, 0.0]), ErrorKind::Argument),
        ] {
            assert_eq!(world.schedule(change, 999).unwrap_err().kind(), kind);
        }
        assert_eq!(world.schedule(LevelChange::new(), 0).unwrap_err().kind(), ErrorKind::Argument);
    });
}

#[test]
fn an_edit_keeps_the_pieces_and_a_change_that_was_prepared_before_it_keeps_the_edit() {
    on_both(&program(HALL, MACHINES), Settings::new(), |world| {
        change_now(world, LevelChange::new().piece("one", "first POSITION (5 5)"));
        world.schedule(LevelChange::new().piece("two", "second POSITION (6 6)"), 3).unwrap().run().unwrap();
        world.edit(&program(&format!("{HALL} third POSITION (7 7)"), MACHINES)).unwrap();
        run(world, 3);
        assert!(["first", "second", "third"].iter().all(|name| world.scene().place(name).is_ok()));
    });
}

fn random_change(random: &mut fastrand::Rng, present: &[String]) -> LevelChange {
    let [x, y] = [4.0 + 11.0 * random.f64(), 1.0 + 7.0 * random.f64()];
    let change = LevelChange::new();
    match random.u8(..10) {
        0..3 if !present.is_empty() => change.remove(random.choice(present).unwrap()),
        0..4 => change.obstacle(["rock", "cart"][random.usize(..2)], &[[x, y], [x + 1.5, y + 1.0]], 0.0),
        4 => change.object("seat", "bench", [x, y, 0.0], [0.0, 1.0]),
        5 => change.piece("high", &terrace("high", 6, 15)),
        6 => change.piece("low", &terrace("low", 3, 4)),
        7 => change.piece(
            "room",
            "WALKABLE (20 4.4) (20.2 5.6)  WALKABLE (20.2 0) (26 10)  room REGION (23 0) (26 10) TAG spot
             SOBJ entry OF door POSITION (20.1 5)",
        ),
        8 => change.piece(
            "loft",
            "WALKABLE HEIGHT 4 (0 0) (8 10)  loft REGION (6 4 0) (8 4 10) TAG spot  SOBJ car OF lift POSITION (3 5)",
        ),
        _ => change.piece("guests", "GROUP guests SIZE 6 PARTIES OF 2 IN east GOES TO west GOES TO ANY spot"),
    }
}

/// Whoever has lost its ground is removed, so everyone else must stand on some.
fn step_and_tidy(world: &mut World) {
    run(world, 1);
    for loss in world.take_losses().into_iter().filter(|it| it.kind == LossKind::Ground) {
        world.remove_agent(loss.agent.unwrap()).unwrap();
    }
}

fn play_at_random(scripts: &Program, seed: u64) {
    let settings = |is_interpreted, threads| {
        Settings::new().interpreted(is_interpreted).threads(threads).isolate_errors(true)
    };
    let mut random = fastrand::Rng::with_seed(seed);
    let mut worlds = [settings(false, 2), settings(true, 1)].map(|it| World::new(scripts, &it).unwrap());
    for turn in 0..14 {
        let present: Vec<_> = worlds[0].pieces().map(String::from).collect();
        let (change, step) = (random_change(&mut random, &present), worlds[0].steps() + random.u64(..5));
        let about = format!("seed {seed}, turn {turn}: {change:?} on {present:?}");
        // One is prepared on a thread while it steps, and the other by the step itself.
        let [preparation, _] = worlds.each_mut().map(|world| world.schedule(change.clone(), step).unwrap());
        let loader = std::thread::spawn(move || preparation.run());
        for _ in 0..random.usize(6..90) {
            worlds.iter_mut().for_each(step_and_tidy);
        }
        loader.join().unwrap().expect(&about);
        assert_eq!(worlds[0].hash(), worlds[1].hash(), "{about}");
        for agent in worlds[0].agent_views().filter(|it| !it.is_riding() && it.attendance().is_none()) {
            assert!(agent.is_on_floor() || agent.stairs().is_some(), "{about}: {:?}", agent.body());
        }
        if turn % 3 == 1 {
            worlds[1] = World::restore(scripts, &settings(true, 1), &worlds[0].save()).unwrap().0;
        }
    }
}

/// `CROWDC_SEEDS` sets how many.
#[test]
fn whatever_comes_and_goes_both_engines_and_a_restored_copy_agree() {
    let scripts = program(&format!("{HALL} GROUP g SIZE 45 RUNS Rover"), MACHINES);
    for seed in 0..std::env::var("CROWDC_SEEDS").map_or(3, |count| count.parse().unwrap()) {
        play_at_random(&scripts, seed);
    }
}

#[test]
fn an_obstacle_in_a_doorway_or_before_stairs_closes_that_way_until_it_goes() {
    let door = "OBSTACLE (9.9 0) (10.1 4.5)  OBSTACLE (9.9 5.5) (10.1 10)  SOBJ gate OF door POSITION (10 5)";
    let ways = [
        (door.into(), "east", [[8.0, 3.0], [9.8, 7.0]]),
        (terrace("top", 3, 10), "top", [[8.0, 8.0], [12.0, 10.0]]),
    ];
    for (way, goal, corners) in ways {
        on_both(&program(&format!("{HALL} {way}"), MACHINES), Settings::new(), |world| {
            change_now(world, LevelChange::new().obstacle("cart", &corners, 0.0));
            world.spawn("Walker", &[goal.into()], [1.0, 5.0, 0.0]).unwrap();
            run(world, 400);
            assert_eq!(world.take_printed(), "1 false\n");
            change_now(world, LevelChange::new().remove("cart"));
            world.spawn("Walker", &[goal.into()], [1.0, 2.0, 0.0]).unwrap();
            run(world, 400);
            assert_eq!(world.take_printed(), "2 true\n");
        });
    }
}
