//! Three decks whose ramps lie over each other. Nothing may depend on where that ground is cut into floors.

use crowdc::World;

use super::shapes::{Level, agreeing_run, cross, printed, seeds};

/// Decks of 40 by 16 m at 0, 3 and 6 m. South of them, a ramp leads from x = 5 on each up to x = 30 on the next.
fn car_park() -> Level {
    let mut level = Level::default().slab([0.0, -10.0, 40.0, 16.0], 0.0);
    for height in [3.0, 6.0] {
        level =
            level.slab([0.0, 0.0, 40.0, 16.0], height).ramp([5.0, -5.0, 30.0, 0.0], [height - 3.0, height]);
        level = level.slab([30.0, -5.0, 35.0, 0.0], height);
    }
    level.slab([0.0, -5.0, 5.0, 0.0], 3.0)
}

/// The height of the upper ramp.
fn upper(x: f64) -> f64 {
    3.0 + (x - 5.0) * 0.12
}

const RAMP: &str = "ramp REGION (5 3 -5) (30 6 0)";

fn positions(world: &World) -> Vec<[f64; 3]> {
    world.agent_views().map(|it| it.body().position).collect()
}

#[test]
fn every_round_point_lies_at_its_own_height() {
    let mut wanted = Vec::new();
    for x in (1..40).map(f64::from) {
        wanted.extend([0.0, 3.0, 6.0].into_iter().flat_map(|height| [1.0, 2.0, 4.0].map(|y| [x, y, height])));
        wanted
            .extend([-4.0, -2.0].map(|y| [x, y, upper(x)]).into_iter().filter(|_| (5.0..=30.0).contains(&x)));
    }
    let world = car_park().world("", "");
    for point @ [x, y, height] in wanted {
        let found = world.scene().height_at(world.scene().floor_at(point), [x, y]);
        assert!((found - height).abs() < 0.01, "{point:?}: {found}");
    }
}

#[test]
fn random_regions_hold_those_on_their_own_ground_and_no_others() {
    for seed in seeds(5) {
        let mut random = fastrand::Rng::with_seed(seed);
        let [from, to] = [5.0 + 10.0 * random.f64(), 18.0 + 12.0 * random.f64()];
        let scene = format!(
            "stretch REGION ({from:.2} {:.2} -5) ({to:.2} {:.2} 0)  middle REGION (0 3 0) (40 3 16)  top REGION (0 6 0) (40 6 16)
             low REGION (0 0) (40 16)  GROUP up SIZE 30 IN low GOES TO top  GROUP down SIZE 30 IN top GOES TO low",
            upper(from),
            upper(to)
        );
        let machines = "SMACHINE Main; { INITIAL s; STATES { s; {{ print(count_in(stretch), count_in(middle), count_in(top)); }} } }";
        let mut world = car_park().world(&format!("{scene} SCENARIO Main"), machines);
        let mut on_the_ramp = 0;
        for _ in 0..900 {
            let before = positions(&world);
            world.step().unwrap();
            let said = world.take_printed();
            let counts: Vec<usize> = said.split_whitespace().map(|it| it.parse().unwrap()).collect();
            let wanted = |slack: f64| {
                let count = |test: &dyn Fn([f64; 3]) -> bool| before.iter().filter(|&&it| test(it)).count();
                let on_deck =
                    |level: f64| count(&|[_, y, height]| y > -slack && (height - level).abs() < 0.5);
                let is_on_ramp = |[x, y, height]: [f64; 3]| y < slack && (height - upper(x)).abs() < 0.5;
                [
                    count(&|it| is_on_ramp(it) && (from - slack..to + slack).contains(&it[0])),
                    on_deck(3.0),
                    on_deck(6.0),
                ]
            };
            let [least, greatest] = [-0.01, 0.01].map(wanted);
            assert!(
                (0..3).all(|at| (least[at]..=greatest[at]).contains(&counts[at])),
                "seed {seed}: {counts:?} {least:?}"
            );
            on_the_ramp += counts[0];
        }
        assert!(on_the_ramp > 1000, "seed {seed}: {on_the_ramp}");
    }
}

#[test]
fn a_region_on_a_ramp_is_a_start_a_goal_and_a_barrier_as_a_whole() {
    let mut world = car_park().world(
        &format!(
            "{RAMP}  GROUP g SIZE 150 IN ramp DOES NOTHING  GROUP h SIZE 40 RATE 50 IN ramp DOES NOTHING"
        ),
        "",
    );
    assert!((110.0..=125.0).contains(&world.scene().place("ramp").unwrap().area()));
    (0..30).for_each(|_| world.step().unwrap());
    let all = positions(&world);
    assert!(all.len() == 190 && all.iter().all(|&[x, _, height]| (height - upper(x)).abs() < 0.1));
    for third in [5.0, 13.3, 21.7] {
        assert!(
            (45..80).contains(&all.iter().filter(|it| (third..third + 8.3).contains(&it[0])).count()),
            "{third}"
        );
    }

    let walkers = "GROUP g AT (2 3 -2) (33 6 -2) GOES TO ramp LEAVES";
    assert!(cross(&mut car_park().world(&format!("{RAMP} {walkers}"), ""), 10.0).seconds < 4.0);

    let scene =
        format!("{RAMP}  top POSITION (20 6 8)  middle POSITION (20 3 8)  GROUP g AT (20 8) RUNS Asker");
    let code = "close(ramp); wait(0.2); print(path_length(top) < 1000, path_length(middle) < 1000); open(ramp); wait(0.2); print(path_length(top) < 1000);";
    assert_eq!(printed(&car_park(), &scene, code), "false true\ntrue");
}

#[test]
fn walks_to_regions_of_several_parts_agree_on_both_engines_and_in_a_restored_copy() {
    let scene = format!(
        "{RAMP} TAG spot  under REGION (22 -9) (38 3) TAG spot  top REGION (0 6 0) (40 6 16) TAG spot  GROUP g SIZE 30 IN ramp RUNS Rover"
    );
    let machines = "SMACHINE Rover; { INITIAL s; STATES { s; DO {{ while (true) {
        place goal = random_place(spot);
        if (self.id % 3 == 0) { move_to(random_point(goal)); } else if (self.id % 3 == 1) { move_to(goal); } else { move_to(spot); goal = nearest_place(spot); }
        print(path_length(goal) < 1); wait(1);
    } }} } }";
    let program = car_park().compile(&scene, machines).unwrap();
    let said = agreeing_run(&program, 12, 80).take_printed();
    assert!(said.lines().count() > 100 && !said.contains("false"));
}

#[test]
fn a_sloping_or_overhanging_obstacle_stands_on_its_own_ground_alone() {
    // Each goal is 3 m north of its asker: on the upper ramp, on the lower one, and on the ground.
    let people =
        "a POSITION (27 5.64 -1)  b POSITION (27 2.64 -1)  c POSITION (27 0 -1)  d POSITION (27 0 -7)
        GROUP g AT (27 5.64 -4) (27 2.64 -4) (27 0 -4) RUNS Asker";
    let code = "print(path_length(self.id == 1 ? a : self.id == 2 ? b : c) < 3.1 && (self.id < 3 || path_length(d) < 3.1));";
    for (obstacle, wanted) in [
        ("(5 3 -2.5) (30 6 -2.5) (30 6 -2.2) (5 3 -2.2)", "false true true"),
        ("(5 0 -2.5) (30 3 -2.2)", "true false true"),
        ("(5 0 -5.15) (30 3 -4.85)", "true true true"),
        ("(22 0 -2.5) (30 0 -2.2)", "true true false"),
    ] {
        let said = printed(&car_park(), &format!("OBSTACLE {obstacle} {people}"), code);
        assert_eq!(said.replace('\n', " "), wanted, "{obstacle}");
    }
    let car = "OBSTACLE (21 3 -0.8) (25 3 1) TALL 1.2  GROUP g AT (24 5.28 -0.5)";
    assert_eq!(positions(&car_park().world(car, ""))[0][..2], [24.0, -0.5]);
}

#[test]
fn flocks_and_walkers_on_costly_ground_find_their_way_between_random_points() {
    for seed in seeds(8) {
        let mut random = fastrand::Rng::with_seed(seed);
        let [from, to] = [5.0 + 20.0 * random.f64(), 3.0 + 8.0 * random.f64()];
        let surface = ["COST 5", "SPEED_FACTOR 0.3", "COST 30", "COST 0.5"][seed as usize % 4];
        let mut scene = format!(
            "mud REGION ({from:.2} {:.2} -4) ({:.2} {:.2} -1) {surface}",
            upper(from),
            from + to,
            upper(from + to)
        );
        for (index, manner) in ["", "", "", "FLOCKING", "FLOCKING LEADER 1"].into_iter().enumerate() {
            let [start, goal] = [(); 2].map(|()| {
                let (x, storey) = (6.0 + 23.0 * random.f64(), f64::from(random.u8(0..2)));
                let (y, height) =
                    if random.bool() { (-2.5, upper(x) - 3.0 * storey) } else { (8.0, 6.0 * storey) };
                format!("({:.2} {height:.2} {}) ({:.2} {height:.2} {})", x - 1.0, y - 2.0, x + 1.0, y + 2.0)
            });
            scene += &format!(
                " s{index} REGION {start}  p{index} REGION {goal}  GROUP g{index} SIZE 3 IN s{index} {manner} GOES TO p{index} LEAVES"
            );
        }
        println!("seed {seed}: {scene}");
        cross(&mut car_park().world(&scene, ""), 250.0);
    }
}

#[test]
fn on_a_ramp_of_points_people_start_and_draw_points_on_the_ramp_itself() {
    let scene = "WALKABLE (0 0) (30 10)  WALKABLE HEIGHT 3 (20 0) (30 10)  WALKABLE (4 0 4) (20 3 4) (20 3 6) (4 0 6)
        ramp REGION (4 0 4) (20 3 6)  GROUP g SIZE 40 IN ramp PARTIES OF 2 DOES NOTHING  GROUP h SIZE 10 RATE 50 IN ramp DOES NOTHING";
    let mut world = Level::default().slab([0.0, 0.0, 1.0, 1.0], 0.0).world(scene, "");
    for _ in 0..20 {
        assert!(
            positions(&world)
                .iter()
                .all(|&[x, _, height]| (height - (x - 4.0).clamp(0.0, 16.0) * 3.0 / 16.0).abs() < 0.01)
        );
        world.step().unwrap();
    }
}
