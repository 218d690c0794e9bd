//! What drivers do, alone and among other vehicles.

use crowdc::{Light, Settings, World};

use super::{only_vehicle, run_safely, town};
use crate::{on_both, run};

const LANE: &str = "ROAD lane ALONG (0 0) (600 0) LIMIT 10  west POSITION (0 0)  east POSITION (600 0)";

#[test]
fn traffic_keeps_to_its_side_and_to_the_limit() {
    for (keep, side) in [("", -1.0), ("KEEP LEFT", 1.0)] {
        let program = town(&format!("{LANE} {keep} TRAFFIC one OF car IN west GOES TO east LEAVES"), "");
        on_both(&program, Settings::new(), |world| {
            run(world, 200);
            let car = only_vehicle(world);
            assert!((1.0..2.5).contains(&(car.position[1] * side)) && car.speed == 10.0, "{car:?}");
            run(world, 500);
            let fleet = world.fleets()["one"];
            assert!(
                world.is_over() && fleet.left == 1 && (570.0..600.0).contains(&fleet.distance),
                "{fleet:?}"
            );
        });
    }
}

#[test]
fn a_driver_chooses_its_speed_and_can_stop() {
    let driver = "SMACHINE Timid; { INITIAL a; STATES { a; DO {{
        set_limit_factor(0.5); print(speed_limit(), is_vehicle(self)); move_to(vec(200, -2)); wait(100); }} } }";
    on_both(
        &town(&format!("{LANE} TRAFFIC one OF lorry IN west RUNS Timid"), driver),
        Settings::new(),
        |world| {
            run(world, 250);
            assert_eq!((only_vehicle(world).speed, world.take_printed().as_str()), (5.0, "10 true\n"));
            run(world, 300);
            let lorry = only_vehicle(world);
            assert!(lorry.speed == 0.0 && (lorry.position[0] - 200.0).abs() < 0.5, "{lorry:?}");
        },
    );
}

#[test]
fn a_script_holds_a_signal_and_the_car_waits_at_its_line() {
    let scene = format!(
        "{LANE} ROAD cross ALONG (300 -100) (300 100) SIGNALS AT (300 0) lights POSITION (300 0)
         TRAFFIC one OF car IN west RUNS Driver(east) SCENARIO Plan"
    );
    let plan = "SMACHINE Plan; { INITIAL a; STATES { a; DO {{
        set_phase(lights, 1); wait(60); print(phases(lights), demand(lights, 0)); set_phase(lights, 0); }} } }";
    on_both(&town(&scene, plan), Settings::new(), |world| {
        run(world, 590);
        let car = only_vehicle(world);
        let lines = world.scene().streets().unwrap().stop_lines().zip(world.lights());
        let (line, light) = Vec::from_iter(lines.filter(|(line, _)| line.heading[0] > 0.9)).remove(0);
        let gap = line.position[0] - car.position[0] - car.length / 2.0;
        assert!(light == Light::Red && car.speed == 0.0 && (0.0..2.0).contains(&gap), "{light:?}, {gap} m");
        assert!(world.why(car.id).unwrap().contains("waits at a red light"));
        run(world, 160);
        assert!(only_vehicle(world).position[0] > 320.0);
        assert_eq!(world.take_printed(), "2 1\n");
    });
}

#[test]
fn a_signal_of_its_own_turns_green_for_a_lone_car() {
    let scene = format!(
        "{LANE} ROAD cross ALONG (300 -300) (300 300) SIGNALS AT (300 0)  south POSITION (300 -300)  north POSITION (300 300)
         TRAFFIC one OF car IN south GOES TO north LEAVES"
    );
    on_both(&town(&scene, ""), Settings::new(), |world| {
        run(world, 100);
        let before = Vec::from_iter(world.lights());
        run(world, 500);
        assert!(world.is_over() && world.fleets()["one"].waited == 0.0);
        assert!(world.lights().zip(before).all(|(now, before)| now != before));
    });
}

#[test]
fn the_minor_road_gives_way_and_still_gets_through() {
    let scene = format!(
        "{LANE} ROAD minor ALONG (300 -150) (300 150) PRIORITY 1  south POSITION (300 -150)  north POSITION (300 150)
         TRAFFIC main OF car RATE 0.2 POISSON IN west RUNS Driver(east)
         TRAFFIC side OF car RATE 0.08 IN south RUNS Driver(north)"
    );
    let mut world = World::new(&town(&scene, ""), &Settings::new()).unwrap();
    run_safely(&mut world, 400);
    let [main, side] = ["main", "side"].map(|name| world.fleets()[name]);
    assert!(main.waited < 0.2 * side.waited && side.left > 20, "{main:?} {side:?}");
}

#[test]
fn a_roundabout_keeps_flowing() {
    let scene = "ROAD a ALONG (-200 0) (200 0)  ROAD b ALONG (0 -200) (0 200)  ROUNDABOUT AT (0 0)
        w POSITION (-200 0)  e POSITION (200 0)  s POSITION (0 -200)  n POSITION (0 200)
        TRAFFIC we OF car RATE 0.08 IN w RUNS Driver(e)  TRAFFIC ew OF car RATE 0.08 IN e RUNS Driver(w)
        TRAFFIC sn OF car RATE 0.08 IN s RUNS Driver(n)  TRAFFIC ns OF car RATE 0.08 IN n RUNS Driver(s)";
    let mut world = World::new(&town(scene, ""), &Settings::new()).unwrap();
    run_safely(&mut world, 500);
    assert!(
        world.fleets().values().all(|it| it.spawned == 40 && it.left >= 32 && it.towed == 0),
        "{:?}",
        world.fleets()
    );
}

#[test]
fn an_obstacle_bars_its_lane() {
    let scene = "STREETS GRID 2 BY 2 BLOCK 90  OBSTACLE (130 89.4) (130.2 90.6)  TRAFFIC cars OF car SIZE 30 RUNS Cruiser";
    let mut world = World::new(&town(scene, ""), &Settings::new()).unwrap();
    for _ in 0..200 {
        run(&mut world, 10);
        assert!(world.vehicles().all(|it| super::clearance(&it, [130.0, 90.0].into()) > 2.0));
    }
    assert!(world.fleets()["cars"].mean_speed() > Some(4.0));
}

#[test]
fn an_obstacle_in_a_junction_bars_the_turns_through_it() {
    let scene =
        "STREETS GRID 2 BY 2 BLOCK 90  OBSTACLE (89 89) (91 91)  TRAFFIC cars OF car SIZE 30 RUNS Cruiser";
    let mut world = World::new(&town(scene, ""), &Settings::new()).unwrap();
    let mut nearest = f64::INFINITY;
    for _ in 0..1000 {
        run(&mut world, 3);
        nearest =
            world.vehicles().map(|it| super::clearance(&it, [90.0, 90.0].into())).fold(nearest, f64::min);
    }
    // Turns toward the kerb stay open.
    assert!((1.0..6.0).contains(&nearest) && world.fleets()["cars"].mean_speed() > Some(4.0), "{nearest}");
}

#[test]
fn those_who_cannot_come_onto_the_map_are_counted() {
    let scene = format!(
        "{LANE} OBSTACLE (300 -3) (301 3)  TRAFFIC cars OF car RATE 0.5 UNTIL 40 IN west RUNS Driver(east)"
    );
    on_both(&town(&scene, ""), Settings::new(), |world| {
        let counts = [95, 900].map(|steps| {
            run(world, steps);
            (world.fleets()["cars"].spawned, world.fleets()["cars"].held_off)
        });
        assert_eq!(counts, [(0, 5), (0, 20)]);
    });
}

#[test]
fn a_cruiser_does_not_stay_among_goals_that_are_all_one_spot() {
    let scene = "ROAD a ALONG (0 20) (200 20)  ROAD b ALONG (0 -20) (210 -20)  RAILS r ALONG (0 0) (170 0)
        TRAFFIC trams OF tram SIZE 1 RUNS Cruiser";
    let mut world = World::new(&town(scene, ""), &Settings::new()).unwrap();
    run(&mut world, 9000);
    assert!(world.fleets()["trams"].left >= 5, "{:?}", world.fleets());
}

#[test]
fn a_bridge_does_not_meet_the_road_below() {
    let scene = format!(
        "{LANE} ROAD bridge ALONG (300 -200) (300 200) LAYER 1  south POSITION (300 -200)  north POSITION (300 200)
         TRAFFIC below OF car RATE 0.3 IN west RUNS Driver(east)
         TRAFFIC above OF lorry RATE 0.2 IN south RUNS Driver(north)"
    );
    let mut world = World::new(&town(&scene, ""), &Settings::new()).unwrap();
    run_safely(&mut world, 120);
    assert!(
        world.fleets().values().all(|fleet| fleet.left > 5 && fleet.waited == 0.0),
        "{:?}",
        world.fleets()
    );
    assert!(world.vehicles().any(|it| it.position[2] > 4.0));
}

#[test]
fn cars_overtake_a_slow_lorry_on_a_second_lane() {
    let scene = "ROAD lane ALONG (0 0) (1500 0) LANES 2 ONE_WAY LIMIT 20  east POSITION (1500 0)
        TRAFFIC slow OF lorry SPEED 4 AT (100 -2) RUNS Driver(east)
        TRAFFIC fast OF car RATE 0.1 UNTIL 50 AT (10 -2) RUNS Driver(east)";
    let mut world = World::new(&town(scene, ""), &Settings::new()).unwrap();
    run_safely(&mut world, 170);
    assert_eq!(["fast", "slow"].map(|name| world.fleets()[name].left), [5, 0]);
}

#[test]
fn those_who_drive_off_the_map_are_replaced() {
    let scene = "ROAD a ALONG (-150 0) (150 0)  ROAD b ALONG (0 -150) (0 150)  ROUNDABOUT AT (0 0)
        TRAFFIC cars OF car SIZE 20 RUNS Cruiser";
    on_both(&town(scene, ""), Settings::new(), |world| {
        run_safely(world, 200);
        let fleet = world.fleets()["cars"];
        assert!(fleet.left > 40 && fleet.alive >= 18 && world.stuck().is_empty(), "{fleet:?}");
        assert_eq!((world.population(), world.summary().spawned), (0, 0));
    });
}

#[test]
fn cars_pull_out_round_a_van_that_never_had_a_goal() {
    let scene = "ROAD high ALONG (0 0) (600 0) LANES 2  west POSITION (0 0)  east POSITION (600 0)
        TRAFFIC van OF lorry AT (200 -4.8)
        TRAFFIC cars OF car RATE 0.3 POISSON SIZE 60 IN west RUNS Driver(east)";
    for seed in 1..=4 {
        let mut world = World::new(&town(scene, ""), &Settings::new().seed(seed)).unwrap();
        run_safely(&mut world, 400);
        assert_eq!((world.fleets()["cars"].left, world.fleets()["van"].waited), (60, 0.0), "seed {seed}");
    }
}

/// One car comes beside a queue at a signal, which alone leads to its goal. Gives how many have left, and the tows.
fn come_beside_a_queue(plan: &str) -> (u64, u64) {
    let scene = "ROAD a ALONG (0 0) (400 0) LANES 2 ONE_WAY  ROAD b ALONG (200 0) (200 200) ONE_WAY  SIGNALS AT (200 0)
        lights POSITION (200 0)  north POSITION (200 200)
        TRAFFIC queue OF car RATE 0.3 AT (20 0) RUNS Driver(north)
        TRAFFIC late OF car RATE 1 FROM 40 SIZE 1 AT (160 -1.6) RUNS Driver(north)
        SCENARIO Plan";
    let plan = format!("SMACHINE Plan; {{ INITIAL a; STATES {{ a; DO {{{{ {plan} }}}} }} }}");
    let mut world = World::new(&town(scene, &plan), &Settings::new()).unwrap();
    run_safely(&mut world, 400);
    let late = world.fleets()["late"];
    (late.left, late.towed)
}

#[test]
fn a_driver_is_let_into_a_slow_queue() {
    let brief = "while (true) { set_phase(lights, 1); wait(25); set_phase(lights, 0); wait(9); }";
    assert_eq!(come_beside_a_queue(brief), (1, 0));
}

#[test]
fn a_driver_who_cannot_get_into_the_only_lane_is_towed_and_not_lost() {
    assert_eq!(come_beside_a_queue("set_phase(lights, 1); wait(240); set_phase(lights, 0);"), (1, 1));
}

#[test]
fn a_small_loop_does_not_fill_up() {
    let scene = "ROAD a ALONG (0 0) (240 0) (240 40) (200 40) (200 -200) ONE_WAY  west POSITION (0 0)  corner REGION (215 35) (225 45)
        south POSITION (200 -200)  TRAFFIC cars OF car RATE 0.5 IN west GOES TO corner GOES TO south LEAVES";
    let mut world = World::new(&town(scene, ""), &Settings::new()).unwrap();
    run_safely(&mut world, 400);
    let cars = world.fleets()["cars"];
    assert!(cars.left > 60 && cars.towed == 0, "{cars:?}");
}

#[test]
fn vehicles_come_by_the_entry_that_is_named() {
    let scene = "ROAD a ALONG (0 0) (300 0) ONE_WAY  ROAD b ALONG (0 6) (300 6) ONE_WAY  RAILS r ALONG (0 20) (300 20)
        west POSITION (0 0)  TRAFFIC cars OF car RATE 0.3 IN west RUNS Cruiser  SCENARIO Count";
    let count =
        "SMACHINE Count; { INITIAL a; STATES { a; DO {{ print(places(map_entry), places(rail_end)); }} } }";
    let mut world = World::new(&town(scene, count), &Settings::new()).unwrap();
    for _ in 0..60 {
        run(&mut world, 10);
        assert!(world.vehicles().all(|it| it.position[1] == 0.0));
    }
    assert_eq!(world.take_printed(), "[map_edge_1 map_edge_3] [rail_end_1 rail_end_2]\n");
    assert_eq!(world.fleets()["cars"].spawned, 18);
}
