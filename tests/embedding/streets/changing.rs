//! Traffic through snapshots, edits, closures and a host's calls.

use crowdc::{Scripts, Settings, World};

use super::{city, run_safely, town};
use crate::{on_both, run};

const GRID: &str = "STREETS GRID 3 BY 2 BLOCK 90";
const CROWD: &str = "TRAFFIC cars OF car SIZE 40 RUNS Cruiser  GROUP people SIZE 100 RUNS Stroller";

#[test]
fn the_city_is_the_same_on_both_engines_and_after_a_restore() {
    let program = city();
    on_both(&program, Settings::new(), |world| {
        run(world, 1300);
        assert!(world.vehicle_views().any(|it| it.passengers() > 0));
        let (mut copy, notes) = World::restore(&program, &Settings::new().threads(3), &world.save()).unwrap();
        assert_eq!(notes, [""; 0]);
        [&mut *world, &mut copy].into_iter().for_each(|it| run(it, 700));
        assert_eq!(copy.hash(), world.hash());
        assert_eq!(copy.fleets(), world.fleets());
    });
}

/// So many vehicles move on another thread than the people.
#[test]
fn a_large_town_is_the_same_on_any_number_of_threads() {
    let scene = "STREETS GRID 7 BY 7 BLOCK 90  TRAFFIC cars OF car SIZE 600 RUNS Cruiser  GROUP people SIZE 1200 RUNS Stroller";
    let program = town(scene, "");
    let [one, three] = [1, 3].map(|threads| {
        let mut world = World::new(&program, &Settings::new().threads(threads)).unwrap();
        run(&mut world, 400);
        run_safely(&mut world, 3);
        world.hash()
    });
    assert_eq!(one, three);
}

#[test]
fn an_edit_of_a_driver_leaves_the_vehicles_where_they_are() {
    let driver = |factor| {
        format!(
            "SMACHINE Own; {{ INITIAL a; STATES {{ a; DO {{{{
        while (true) {{ set_limit_factor({factor}); move_to(random_destination(100)); }} }}}} }} }}"
        )
    };
    let scene = format!("{GRID} TRAFFIC cars OF car SIZE 20 RUNS Own");
    on_both(&town(&scene, &driver(1.0)), Settings::new(), |world| {
        run(world, 300);
        let sorted =
            |world: &World| std::collections::BTreeMap::from_iter(world.vehicles().map(|it| (it.id, it)));
        let before = sorted(world);
        world.edit(&town(&scene, &driver(0.25))).unwrap();
        assert_eq!(sorted(world), before);
        run_safely(world, 90);
        let fastest = world.vehicles().map(|it| it.speed).fold(0.0, f64::max);
        assert!((3.0..3.6).contains(&fastest), "{fastest}");
    });
}

#[test]
fn the_traffic_goes_on_through_edits_of_the_streets_and_of_the_fleets() {
    let edits = [
        (format!("{GRID} ROAD spur ALONG (270 90) (400 90) {CROWD}"), 40, 100),
        (format!("{GRID} LANES 2 KEEP LEFT {CROWD}"), 40, 100),
        (format!("STREETS GRID 3 BY 3 BLOCK 90 {CROWD} TRAFFIC more OF lorry SIZE 5 RUNS Cruiser"), 45, 100),
        (format!("{GRID} GROUP cars SIZE 7 RUNS Stroller  GROUP people SIZE 100 RUNS Stroller"), 0, 107),
        ("WALKABLE (-20 -20) (300 200) GROUP people SIZE 100".into(), 0, 100),
    ];
    for (scene, vehicles, people) in edits {
        on_both(&town(&format!("{GRID} {CROWD}"), ""), Settings::new(), |world| {
            run(world, 300);
            world.edit(&town(&scene, "")).unwrap();
            run_safely(world, 60);
            let alive: u64 = world.fleets().values().map(|it| it.alive).sum();
            let present = world.vehicles().count();
            assert!(
                present.abs_diff(vehicles) <= vehicles / 20 && present as u64 == alive,
                "{present} and {alive} in {scene}"
            );
            assert_eq!(world.population(), people, "{scene}");
            assert!(vehicles == 0 || world.vehicles().filter(|it| it.speed > 1.0).count() > 10, "{scene}");
        });
    }
}

#[test]
fn a_closed_street_empties_and_fills_again() {
    let works = "SMACHINE Works; { INITIAL a; STATES { a; DO {{
        close(row_1_2); wait(90);
        integer seen = 0;
        while (time() < 200) { for (agent it : vehicles_in(row_1_2)) { seen++; } wait(1); }
        print(seen);
        open(row_1_2);
        while (time() < 300) { for (agent it : vehicles_in(row_1_2)) { seen++; } wait(1); }
        print(seen > 50); }} } }";
    let program = town(&format!("{GRID} TRAFFIC cars OF car SIZE 40 RUNS Cruiser SCENARIO Works"), works);
    on_both(&program, Settings::new(), |world| {
        run_safely(world, 302);
        assert_eq!(world.take_printed(), "0\ntrue\n");
        assert!(world.troubles().is_empty());
    });
}

#[test]
fn a_host_may_remove_a_vehicle_but_not_move_it() {
    on_both(&town(&format!("{GRID} {CROWD}"), ""), Settings::new(), |world| {
        run(world, 100);
        assert!(world.move_agent(1, [0.0; 3]).unwrap_err().to_string().contains("vehicle"));
        assert_eq!(world.states(1).unwrap(), [("Cruiser", "cruising")]);
        (1..=20).for_each(|id| world.remove_agent(id).unwrap());
        run_safely(world, 30);
        assert_eq!((world.vehicles().count(), world.fleets()["cars"].left), (20, 20));
    });
}

#[test]
fn a_snapshot_of_format_2_opens_with_its_vehicles_and_riders() {
    let scene = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/formats/2/streets/town.vic");
    let program = Scripts::new().file(scene).compile().unwrap();
    let snapshot = include_bytes!("../../formats/2/streets/town.snap");
    let (mut world, _) = World::restore(&program, &Settings::new(), snapshot).unwrap();
    let riders: usize = world.vehicle_views().map(|it| it.passengers()).sum();
    assert_eq!((world.population(), world.vehicles().count(), riders), (23, 16, 3));
    run_safely(&mut world, 150);
    assert_eq!((world.summary().left, world.stuck().len()), (3, 0));
}
