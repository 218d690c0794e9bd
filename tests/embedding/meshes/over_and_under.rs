//! Obstacles, regions and goals where ground lies over ground.

use crowdc::LevelChange;
use glam::{DVec2, DVec3};

use super::shapes::{Level, cross, printed, region, seeds, turn};
use crate::run;

/// A field of 60 by 30 m. A deck from x = 25 to 35 spans it at 3 m, between y = 14 and 17, with a ramp at each end.
fn viaduct() -> Level {
    let field = Level::default().slab([0.0, 0.0, 60.0, 30.0], 0.0).slab([25.0, 14.0, 35.0, 17.0], 3.0);
    field.ramp([16.0, 14.0, 25.0, 17.0], [0.0, 3.0]).ramp([35.0, 14.0, 44.0, 17.0], [3.0, 0.0])
}

#[test]
fn a_barricade_anywhere_on_a_ramp_holds_whoever_has_put_it() {
    let scene = "top POSITION (30 3 15.5)  GROUP g AT (5 15) (55 15) GOES TO top LEAVES  OBSTACLE (33 3 13.5) (34 3 17.5)";
    for x in (0..16).map(|step| 17.0 + f64::from(step) / 2.0) {
        let height = (x - 15.5) / 3.0;
        let mut written = viaduct()
            .world(&format!("{scene} OBSTACLE ({x} {height:.2} 13.5) ({} {height:.2} 17.5)", x + 1.0), "");
        let mut changed = viaduct().world(scene, "");
        changed
            .schedule(LevelChange::new().obstacle("cart", &[[x, 13.5], [x + 1.0, 17.5]], height), 5)
            .unwrap();
        for world in [&mut written, &mut changed] {
            for _ in 0..300 {
                run(world, 1);
                assert!(world.agent_views().all(|it| it.body().position[2] < height.max(0.5)), "{x}");
            }
        }
    }
}

/// Posts and railings stand on the outer or the inner half of a ramp, so that a way stays open.
#[test]
fn crowds_pass_random_obstacles_on_a_spiral_and_nobody_walks_through_one() {
    for seed in seeds(4) {
        let mut random = fastrand::Rng::with_seed(seed);
        let (level, [low, high]) = Level::spiral(4.0, 9.0);
        let mut scene = format!(
            "low {}  high {}  GROUP up SIZE 20 IN low GOES TO high LEAVES  GROUP down SIZE 20 IN high GOES TO low LEAVES",
            region(low),
            region(high)
        );
        let mut boxes = Vec::new();
        for eighth in 1..15 {
            let share = (f64::from(eighth) + random.f64() / 2.0) / 8.0;
            let [length, width, radius] =
                [(0.5, 4.0), (0.1, 0.9), (5.0, 2.5)].map(|(least, span)| least + span * random.f64());
            let angle = share * std::f64::consts::TAU;
            let corners = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]]
                .map(|[x, y]| turn([x * length / 2.0, y * width / 2.0 - radius, 4.0 * share], angle));
            let points = corners.map(|[x, y, height]| format!("({x:.3} {height:.3} {y:.3})"));
            scene += &format!(" OBSTACLE {}", points.join(" "));
            boxes.push((angle, DVec3::new(0.0, -radius, 4.0 * share), DVec2::new(length, width) / 2.0));
        }
        let mut world = level.world(&scene, "");
        while world.population() > 0 {
            assert!(world.time() < 400.0, "seed {seed}: {:?}", world.troubles());
            run(&mut world, 1);
            for position in world.agent_views().map(|it| it.body().position) {
                for &(angle, centre, half) in &boxes {
                    let offset = (DVec3::from(turn(position, -angle)) - centre).abs();
                    let gap = (offset.truncate() - half).max(DVec2::ZERO).length();
                    assert!(offset.z > 1.5 || gap > 0.15, "seed {seed}: {position:?}");
                }
            }
        }
        assert_eq!(world.summary().skipped_goals, 0, "seed {seed}");
    }
}

#[test]
fn a_railing_along_a_whole_viaduct_parts_it_and_leaves_the_ground_beneath_open() {
    let scene = "OBSTACLE (17 3 15.4) (43 3 15.6)  south POSITION (30 3 14.6)  beneath POSITION (30 0 20)
        GROUP g AT (30 3 16.4) (30 0 10) RUNS Asker";
    let code = "print(round(path_length(self.id == 1 ? south : beneath)));";
    let said = printed(&viaduct(), scene, code);
    let [round, under] = said.lines().map(|it| it.parse().unwrap()).collect::<Vec<f64>>()[..] else {
        panic!("{said}")
    };
    assert!((26.0..30.0).contains(&round) && under == 10.0, "{said}");
    let scene = "OBSTACLE (17 3 15.4) (43 3 15.6)  south POSITION (30 3 14.6)  GROUP g AT (30 3 16.4) GOES TO south LEAVES";
    assert!(cross(&mut viaduct().world(scene, ""), 40.0).seconds > 18.0);
}

#[test]
fn a_region_round_a_whole_viaduct_lies_at_its_own_height() {
    let people = "GROUP g AT (30 0 15.5) (30 3 15.5) (30 0 5) RUNS Asker";
    let code = "print(inside(field), self.position.x, self.position.y);";
    let field = format!("field REGION (10 2) (50 28)  {people}");
    assert_eq!(printed(&viaduct(), &field, code), "true 30 15.5\nfalse 30 15.5\ntrue 30 5");
    assert!(viaduct().compile("field REGION (10 2) (50 28)", "").unwrap().warnings().is_empty());
    let deck = format!("field REGION (24 3 13.5) (36 3 17.5)  {people}");
    assert_eq!(printed(&viaduct(), &deck, code), "false 30 15.5\ntrue 30 15.5\nfalse 30 5");
}

#[test]
fn an_object_that_overhangs_a_deck_stands_on_the_deck() {
    let scene = r#"IMPORT "std/bench.sobj"  SOBJ seat OF bench POSITION (30 3 14.1)
        beneath POSITION (30 0 20)  GROUP g AT (30 0 10) RUNS Asker"#;
    assert_eq!(printed(&viaduct(), scene, "print(path_length(beneath));"), "10");
}

#[test]
fn a_walk_to_a_point_ends_on_its_own_ground_when_the_floors_get_new_numbers() {
    let machines =
        "SMACHINE Walker; { INITIAL s; STATES { s; DO {{ print(move_to(random_point(top))); }} } }";
    let scene = "top REGION (29 3 15) (31 3 16)  GROUP g AT (3 3) RUNS Walker";
    let mut world = viaduct().world(scene, machines);
    // A larger deck on a ramp of its own takes the number of the first.
    let wider =
        Level::default().slab([20.0, 20.0, 50.0, 29.0], 6.0).ramp([5.0, 22.0, 20.0, 26.0], [0.0, 6.0]);
    let change = LevelChange::new().piece("b", r#"WALKABLE MESH "b.obj""#).file("b", "b.obj", wider.file());
    let before = world.scene().place("top").unwrap().floor();
    world.schedule(change, 10).unwrap();
    run(&mut world, 500);
    assert_ne!(world.scene().place("top").unwrap().floor(), before);
    assert_eq!((world.take_printed().as_str(), world.agent(1).unwrap().position[2]), ("true\n", 3.0));
}

#[test]
fn a_room_in_centimetres_is_pointed_out() {
    let room =
        Level::default().slab([0.0, 0.0, 300.0, 200.0], 0.0).wall([0.0, 0.0, 300.0, 0.0], [0.0, 250.0]);
    let warnings = room.compile("", "").unwrap().warnings();
    assert!(warnings[0].message.starts_with("most walls of `a.obj` are 250 m tall"), "{warnings:?}");
}

#[test]
fn a_region_at_the_height_of_a_deck_has_the_open_ground_that_its_ramps_lead_to() {
    let scene =
        "r REGION (10 3 5) (50 3 26)  GROUP g AT (30 0 13) (30 0 8) (30 0 15.5) (30 3 15.5) RUNS Asker";
    assert_eq!(printed(&viaduct(), scene, "print(inside(r));"), "true\ntrue\nfalse\ntrue");
}

#[test]
fn a_bridge_is_a_way_round_costly_ground() {
    let highest = |cost: u32| {
        let scene = format!(
            "mud REGION (28 0) (32 30) COST {cost}  goal POSITION (55 10)  GROUP g AT (5 10) GOES TO goal LEAVES"
        );
        let mut world = viaduct().world(&scene, "");
        let heights =
            (0..600).map_while(|_| world.step().ok().and(world.agent(1).ok()).map(|it| it.position[2]));
        heights.fold(0.0, f64::max)
    };
    assert_eq!([1, 20].map(highest), [0.0, 3.0]);
}
