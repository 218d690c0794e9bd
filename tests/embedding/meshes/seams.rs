//! Ground over ground: nobody may notice where it has been cut into floors.

use crowdc::{Settings, World};

use super::shapes::{Level, agreeing_run, cross, printed, region, seeds, turn};

fn both_ways(ends: [[f64; 3]; 2]) -> String {
    format!(
        "low {}  high {}  GROUP up SIZE 25 IN low GOES TO high LEAVES  GROUP down SIZE 25 IN high GOES TO low LEAVES",
        region(ends[0]),
        region(ends[1])
    )
}

const UNDER_AND_ON: [[f64; 3]; 2] = [[37.0, 20.0, 0.0], [38.0, 20.0, 4.0]];

#[test]
fn two_crowds_cross_random_spirals_and_bridges() {
    for seed in seeds(6) {
        let mut random = fastrand::Rng::with_seed(seed);
        let [angle, width, inner] =
            [(0.0, 6.3), (1.6, 4.0), (1.2, 4.0)].map(|(least, span)| least + span * random.f64());
        let (level, ends) = if seed % 3 == 0 {
            (Level::bridge(width), UNDER_AND_ON)
        } else {
            Level::spiral(inner, inner + width)
        };
        let kind = if seed % 3 == 2 { "NAVMESH" } else { "MESH" };
        let scene = format!("WALKABLE {kind} \"a.obj\" {}", both_ways(ends.map(|end| turn(end, angle))));
        println!("seed {seed}");
        let mut world = level.turned(angle).world(&scene, "");
        assert!(world.scene().floors().len() > 1);
        let crossing = cross(&mut world, 300.0);
        assert!(crossing.jump < 0.55 && crossing.nearest > 0.3, "{crossing:?}");
        assert_eq!(world.summary().skipped_goals, 0);
    }
}

#[test]
fn any_engine_any_threads_and_a_restored_copy_agree() {
    let (level, ends) = Level::spiral(2.0, 5.0);
    let program = level.compile(&both_ways(ends), "").unwrap();
    agreeing_run(&program, 6, 100);
}

#[test]
fn those_on_a_deck_and_those_under_it_do_not_meet() {
    let scene = "GROUP g AT (37 4 20) RUNS Asker  GROUP under AT (37 0 20) DOES NOTHING  GROUP beside AT (39 4 20) DOES NOTHING";
    let code =
        "print(count(5), size(neighbors(5)), nearest(5).id, distance(agent(2).position, self.position));";
    assert_eq!(printed(&Level::bridge(3.0), scene, code), "1 1 3 0");
}

#[test]
fn a_file_of_people_up_a_spiral_each_sense_and_see_the_two_beside_them() {
    let (level, _) = Level::spiral(3.0, 6.0);
    let spot = |step: u32| {
        let [x, y, _] = turn([0.0, -4.5, 0.0], f64::from(step) * std::f64::consts::TAU / 16.0);
        format!("({x:.2} {} {y:.2})", f64::from(step) / 4.0)
    };
    let scene = format!("GROUP g AT {} RUNS Asker", Vec::from_iter((0..32).map(spot)).join(" "));
    let said = printed(&level, &scene, "print(count(2.5), can_see(nearest(2.5)));");
    assert_eq!(said, format!("1 true\n{}1 true", "2 true\n".repeat(30)));
}

#[test]
fn a_follower_keeps_up_over_every_seam() {
    let (level, [low, high]) = Level::spiral(2.0, 5.0);
    let machines = "SMACHINE Follower; { INITIAL s; STATES { s; {{ go_to(agent(1)); }} } }
        SMACHINE Tracker; { INITIAL s; STATES { s; {{ go_to(agent(1).position); }} } }";
    let scene = format!(
        "low {}  high {}  GROUP g IN low SPEED 1 GOES TO high  GROUP h IN low RUNS Follower  GROUP i IN low RUNS Tracker",
        region(low),
        region(high)
    );
    let mut world = level.world(&scene, machines);
    (0..900).for_each(|_| world.step().unwrap());
    assert!(world.agent_views().all(|agent| agent.body().position[2] > 7.9), "{:?}", world.troubles());
}

#[test]
fn a_place_or_a_door_anywhere_on_a_ramp_lies_on_one_floor() {
    for x in [7, 9, 11, 13, 15, 19] {
        let height = f64::from(x - 5).min(12.0) / 3.0;
        let scene = format!(
            "{}  gate REGION ({x} {height} 18) ({} {height} 21)  SCENARIO Keeper",
            both_ways(UNDER_AND_ON),
            x + 1
        );
        let keeper =
            "SMACHINE Keeper; { INITIAL s; STATES { s; DO {{ close(gate); wait(60); open(gate); }} } }";
        let program = Level::bridge(3.0).compile(&scene, keeper).unwrap();
        assert!(program.warnings().is_empty(), "{:?}", program.warnings());
        let mut world = World::new(&program, &Settings::new()).unwrap();
        (0..590).for_each(|_| world.step().unwrap());
        assert_eq!(world.trapped().len(), 50, "{x}");
        cross(&mut world, 200.0);
    }
}

#[test]
fn a_region_over_several_turns_has_the_one_that_is_nearest_to_its_height() {
    let (level, _) = Level::spiral(2.0, 5.0);
    let spots = [1, 3, 5, 7, 9, 11, 13, 15].map(|eighth| {
        let [x, y, _] = turn([0.0, -3.5, 0.0], f64::from(eighth) * std::f64::consts::TAU / 8.0);
        format!("({x:.2} {} {y:.2})", f64::from(eighth) / 2.0)
    });
    let scene = format!("well REGION (-5 4 -5) (5 4 5)  GROUP g AT {} RUNS Asker", spots.join(" "));
    let said = printed(&level, &scene, "print(inside(well));").replace('\n', " ");
    assert_eq!(said, "false false true true true true false false");
}
