//! The scenes of `validation/traffic` stay within 15% of what SUMO gives, as `docs/validation.md` records it.

use crowdc::{Measure, Recording, Scripts, Settings, World};

fn world_of(scene: &str) -> World {
    let scripts = Scripts::new().file(format!("{}/validation/traffic/{scene}", env!("CARGO_MANIFEST_DIR")));
    World::new(&scripts.compile().unwrap(), &Settings::new()).unwrap()
}

/// The cars that cross the lane at that x after so many seconds.
fn count(scene: &str, x: f64, after: usize) -> f64 {
    let (mut world, mut csv) = (world_of(scene), Vec::new());
    let mut recording = Recording::new(&world);
    recording
        .add(&world, Measure::new(&world, &format!("vehicles:({x} -5) ({x} 5)"), &mut csv).unwrap())
        .unwrap();
    recording.complete(&mut world).unwrap();
    let rows = std::str::from_utf8(&csv).unwrap().lines().skip(1 + after);
    rows.map(|row| row.split(',').nth(4).unwrap().parse::<f64>().unwrap()).sum()
}

fn assert_near(own: f64, sumo: f64) {
    assert!((own / sumo - 1.0).abs() <= 0.15, "{own} against {sumo}");
}

#[test]
fn a_lane_has_the_capacity_of_sumos() {
    assert_near(5.0 * count("capacity.vic", 800.0, 180), 1926.0);
}

#[test]
fn a_signal_discharges_as_many() {
    assert_near(count("discharge.vic", 40.0, 140) / 12.0, 18.3);
}

#[test]
fn a_journey_over_the_grid_takes_as_long() {
    let mut world = world_of("grid.vic");
    let summary = Recording::new(&world).complete(&mut world).unwrap();
    assert_eq!(summary.records["journey"].count, summary.traffic["cars"].spawned);
    assert_near(summary.records["journey"].mean, 99.1);
}
