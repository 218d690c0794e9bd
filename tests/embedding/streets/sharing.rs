//! People among the vehicles: at crossings, and as passengers.

use crowdc::{Light, Settings, World};

use super::{city, run_safely, town};
use crate::{on_both, run};

#[test]
fn crowds_cross_both_ways_at_a_zebra_and_the_cars_still_get_through() {
    let scene = "ROAD lane ALONG (0 0) (300 0) PAVEMENT 4  ZEBRA AT (150 0)
        west POSITION (0 0)  east POSITION (300 0)  south REGION (130 -7) (170 -5)  north REGION (130 5) (170 7)
        TRAFFIC out OF car RATE 0.1 IN west RUNS Driver(east)  TRAFFIC back OF bus RATE 0.05 IN east RUNS Driver(west)
        GROUP up RATE 0.7 UNTIL 200 IN south GOES TO north LEAVES
        GROUP down RATE 0.7 UNTIL 200 IN north GOES TO south LEAVES";
    on_both(&town(scene, ""), Settings::new(), |world| {
        run_safely(world, 200);
        let fleets = world.fleets();
        assert!(fleets["out"].left >= 10 && fleets["out"].waited > 50.0, "{fleets:?}");
        run_safely(world, 60);
        assert_eq!((world.summary().left, world.population()), (280, 0));
    });
}

#[test]
fn nobody_steps_off_the_kerb_while_the_cars_have_green() {
    let scene =
        "ROAD lane ALONG (0 0) (300 0)  SIGNALS AT (150 0)  west POSITION (0 0)  east POSITION (300 0)
        TRAFFIC cars OF car RATE 0.5 IN west RUNS Driver(east)
        south REGION (140 -6) (160 -4.5)  north REGION (140 4.5) (160 6)
        GROUP up SIZE 10 RATE 5 FROM 12 IN south GOES TO north LEAVES";
    let mut world = World::new(&town(scene, ""), &Settings::new()).unwrap();
    run(&mut world, 300);
    assert!(world.lights().all(|light| light == Light::Green));
    assert!(world.agents().all(|it| it.position[1] < -3.0) && world.population() == 10);
    let first = world.agents().map(|it| it.id).min().unwrap();
    assert!(world.why(first).unwrap().contains("waits at the kerb"));
    run(&mut world, 300);
    assert_eq!(world.population(), 0);
}

#[test]
fn people_ride_only_where_that_is_quicker() {
    let scene = "ROAD lane ALONG (0 0) (1200 0)  a POSITION (100 -5)  b POSITION (1100 -5)
        home REGION (70 -6) (95 -4.5)  shop REGION (180 -6) (190 -4.5)  work REGION (1120 -6) (1140 -4.5)
        TRAFFIC line OF bus RATE 0.02 CAPACITY 8 AT (20 -2) SERVES a, b RUNS LineDriver
        GROUP far SIZE 12 IN home GOES TO work LEAVES  GROUP near SIZE 3 IN home GOES TO shop LEAVES";
    on_both(&town(scene, ""), Settings::new(), |world| {
        let (mut riders, mut most) = (std::collections::BTreeSet::new(), 0);
        for _ in 0..300 {
            run_safely(world, 1);
            riders.extend(
                world
                    .agent_views()
                    .filter(|it| it.is_riding())
                    .map(|it| (it.body().id, it.group_name().unwrap())),
            );
            most = world.vehicle_views().map(|it| it.passengers()).fold(most, usize::max);
        }
        assert_eq!((riders.len(), most, world.population()), (12, 8, 0));
        assert!(riders.iter().all(|it| it.1 == "far"));
    });
}

#[test]
fn passengers_do_not_walk_across_the_other_lane() {
    let scene = "ROAD lane ALONG (0 0) (900 0)  a POSITION (800 -5)  b POSITION (100 -5)  west POSITION (0 0)
        TRAFFIC line OF bus RATE 0.02 AT (880 2) SERVES a, b RUNS LineDriver  TRAFFIC cars OF car RATE 0.4 IN west RUNS Cruiser
        GROUP g RATE 0.3 UNTIL 100 AT (790 -5) GOES TO b LEAVES";
    let mut world = World::new(&town(scene, ""), &Settings::new()).unwrap();
    for _ in 0..3000 {
        run(&mut world, 1);
        assert!(world.agents().all(|it| !(-3.0..0.0).contains(&it.position[1])));
    }
    assert_eq!(world.summary().left, 30);
}

#[test]
fn a_bus_leaves_no_stop_before_its_time() {
    let scene = "ROAD lane ALONG (0 0) (500 0)  a POSITION (100 -5)  b POSITION (300 -5)
        TRAFFIC line OF bus RATE 0.001 AT (20 -2) SERVES a AFTER 40, b AFTER 120 RUNS LineDriver";
    on_both(&town(scene, ""), Settings::new(), |world| {
        run(world, 1190);
        assert!((super::only_vehicle(world).position[0] - 300.0).abs() < 1.0);
        run(world, 40);
        let lateness = world.records()["lateness"];
        assert!(lateness.count == 2 && lateness.min >= 0.0 && lateness.max < 0.6, "{lateness:?}");
    });
}

#[test]
fn people_walk_from_a_hall_into_the_streets() {
    let scene = "STREETS GRID 2 BY 1 BLOCK 80  WALKABLE (5 20) (60 60)  hall REGION (40 30) (55 50)
        WALKABLE HEIGHT 4 (30 30) (60 60)  gallery REGION (45 4 45) (58 4 58)
        STAIRS flight FROM (15 0 40) TO (30 4 40) WIDTH 2
        TRAFFIC cars OF car SIZE 12 RUNS Cruiser  GROUP g SIZE 30 IN gallery GOES TO column_2_1 LEAVES";
    let mut world = World::new(&town(scene, ""), &Settings::new()).unwrap();
    run_safely(&mut world, 330);
    assert_eq!(world.summary().left, 30);
}

#[test]
fn in_the_city_nobody_is_hit_and_shoppers_take_the_tram() {
    let mut world = World::new(&city(), &Settings::new()).unwrap();
    run_safely(&mut world, 330);
    assert!(
        world.vehicle_views().any(|it| it.body().kind == crowdc::VehicleKind::Tram && it.passengers() > 5)
    );
    assert!(world.records()["to the market"].count > 10 && world.troubles().is_empty());
}

#[test]
fn a_car_parked_beyond_a_zebra_holds_up_neither_people_nor_traffic() {
    for x in [210, 218, 226, 234, 250] {
        let scene = format!(
            "ROAD a ALONG (0 0) (400 0) LANES 2  ZEBRA AT (200 0)  north POSITION (200 8)  kerb POSITION ({x} -8)  east POSITION (400 0)
             TRAFFIC parked OF car AT (100 -5) GOES TO kerb WAITS 1000
             TRAFFIC cars OF car RATE 0.15 AT (10 -5) RUNS Driver(east)
             GROUP people RATE 0.05 FROM 60 AT (190 -8) GOES TO north LEAVES"
        );
        let mut world = World::new(&town(&scene, ""), &Settings::new()).unwrap();
        run_safely(&mut world, 400);
        let (cars, people) = (world.fleets()["cars"].left, world.summary().left);
        assert!(cars >= 48 && people >= 15, "{x}: {cars} cars and {people} people");
    }
}
