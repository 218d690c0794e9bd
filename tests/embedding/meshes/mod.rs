//! Ground from meshes, baked navmeshes and ramps.

mod car_park;
mod files;
mod over_and_under;
mod seams;
mod shapes;

use crowdc::{Scripts, Settings, World};
use shapes::{Level, cross, printed, region, turn};

const WALK: &str = "goal REGION (28 0) (30 6)  GROUP g AT (2 3) SPEED 1 GOES TO goal LEAVES";

fn can_reach(level: &Level, clauses: &str, [from, to]: [[f64; 3]; 2]) -> bool {
    let [[x, y, height], [goal_x, goal_y, goal_height]] = [from, to];
    let scene = format!(
        "{clauses} goal POSITION ({goal_x} {goal_height} {goal_y})  GROUP g AT ({x} {height} {y}) GOES TO goal LEAVES"
    );
    let mut world = level.world(&scene, "");
    (0..600).for_each(|_| world.step().unwrap());
    world.population() == 0 && world.summary().skipped_goals == 0
}

#[test]
fn people_stand_on_a_slope_and_climb_it_slowly() {
    let seconds = |rise: f64| {
        let level = Level::default().ramp([0.0, 0.0, 30.0, 6.0], [0.0, 30.0 * rise]);
        let mut world = level.world(WALK, "");
        (0..100).for_each(|_| world.step().unwrap());
        let [x, _, height] = world.agent(1).unwrap().position;
        assert!((height - x * rise).abs() < 1e-6, "{x} {height}");
        cross(&mut world, 100.0).seconds
    };
    let level = seconds(0.0);
    for (rise, factor) in [(0.1, 0.85), (0.577, 0.5), (-0.1, 1.0), (-0.577, 0.6)] {
        assert!((level / seconds(rise) - factor).abs() < 0.02, "{rise}");
    }
}

#[test]
fn the_slope_the_climb_and_the_headroom_say_what_can_be_walked_on() {
    let ends = |height| [[2.0, 3.0, 0.0], [18.0, 3.0, height]];
    let low = Level::default().slab([0.0, 0.0, 10.0, 6.0], 0.0);
    let step = low.clone().wall([10.0, 0.0, 10.0, 6.0], [0.0, 0.35]).slab([10.0, 0.0, 20.0, 6.0], 0.35);
    assert!(can_reach(&step, "", ends(0.35)) && !can_reach(&step, "CLIMB 0.25", ends(0.35)));
    let hill = low.clone().ramp([10.0, 0.0, 14.0, 6.0], [0.0, 3.0]).slab([14.0, 0.0, 20.0, 6.0], 3.0);
    assert!(can_reach(&hill, "", ends(3.0)) && !can_reach(&hill, "SLOPE 30", ends(3.0)));
    let tunnel = low.slab([10.0, 0.0, 20.0, 6.0], 0.0).slab([9.0, 0.0, 11.0, 6.0], 1.6);
    assert!(!can_reach(&tunnel, "", ends(0.0)) && can_reach(&tunnel, "HEADROOM 1.5", ends(0.0)));
}

#[test]
fn at_any_angle_a_thin_wall_and_a_cliff_hold_and_a_door_lets_through() {
    let yard = Level::default().slab([0.0, 0.0, 20.0, 6.0], 0.0);
    let fence = |from, to| yard.clone().wall([10.0, from, 10.0, to], [0.0, 1.0]);
    let cliff = Level::default().slab([0.0, 0.0, 10.0, 6.0], 0.0).slab([10.0, 0.0, 20.0, 6.0], 0.7);
    let door = fence(0.0, 2.0).wall([10.0, 2.9, 10.0, 6.0], [0.0, 2.0]);
    for angle in (0..9).map(|step| f64::from(step) * std::f64::consts::PI / 16.0) {
        let ends = [[2.0, 3.0, 0.0], [18.0, 3.0, 0.0]]
            .map(|end| turn(end, angle).map(|it| (it * 100.0).round() / 100.0));
        let passes = |level: &Level| can_reach(&level.clone().turned(angle), "", ends);
        assert_eq!([&fence(0.0, 6.0), &cliff, &door].map(passes), [false, false, true], "{angle}");
    }
}

#[test]
fn cracks_and_doubled_or_flipped_faces_change_nothing_and_nor_does_a_roof() {
    let sound = Level::default().slab([0.0, 0.0, 30.0, 6.0], 0.0);
    let cracked = Level::default().slab([0.0, 0.0, 15.0, 6.0], 0.0).slab([15.03, 0.0, 30.0, 6.0], 0.0);
    let mut untidy = sound.clone().slab([30.0, 0.0, 0.0, 6.0], 0.0).slab([3.0, 3.0, 3.0, 3.0], 0.0);
    untidy.0[0].reverse();
    let roofed = sound.clone().slab([-2.0, -2.0, 32.0, 7.0], 3.0);
    let [sound, others @ ..] = [sound, cracked, untidy, roofed].map(|level| {
        let mut world = level.world(WALK, "");
        assert_eq!(world.agent(1).unwrap().position[2], 0.0);
        cross(&mut world, 100.0).seconds
    });
    assert_eq!(others, [sound; 3]);
}

#[test]
fn a_mesh_hides_what_lies_behind_a_crest_or_a_deck() {
    let ask = "for (agent other : members(others)) print(can_see(other));";
    let ridge = |top| {
        Level::default().ramp([0.0, 0.0, 10.0, 6.0], [0.0, top]).ramp([10.0, 0.0, 20.0, 6.0], [top, 0.0])
    };
    let scene = "GROUP g AT (1 3) RUNS Asker  GROUP others AT (19 3) DOES NOTHING";
    assert_eq!([1.0, 3.0].map(|top| printed(&ridge(top), scene, ask)), ["true", "false"]);
    let hidden = format!("{scene} OBSTACLE (9 0) (11 5)");
    assert_eq!(
        ["", "TALL 0.2"].map(|tall| printed(&ridge(1.0), &format!("{hidden} {tall}"), ask)),
        ["false", "true"]
    );
    // From the edge of the deck, one sees the field but not what is underfoot.
    let scene = "GROUP g AT (40 4 15.5) RUNS Asker  GROUP others AT (40 0 5) (40 0 20) DOES NOTHING";
    assert_eq!(printed(&Level::bridge(3.0), scene, ask), "true\nfalse");
}

#[test]
fn a_ramp_joins_two_floors_that_keep_their_numbers_and_their_outlines() {
    let scene = format!(
        "WALKABLE (0 0) (30 12)  WALKABLE HEIGHT 3 (16 0) (30 12)  WALKABLE (4 0 4) (16 3 4) (16 3 7) (4 0 7)
        below {}  above {}
        GROUP up SIZE 20 IN below GOES TO above LEAVES  GROUP down SIZE 20 IN above GOES TO below LEAVES",
        region([25.0, 6.0, 0.0]),
        region([25.0, 6.0, 3.0]),
    );
    let program = Scripts::new().text("a.vic", scene).compile().unwrap();
    let mut world = World::new(&program, &Settings::new()).unwrap();
    let scene = world.scene();
    let floor_of = |name| scene.floors().nth(scene.place(name).unwrap().floor()).unwrap();
    assert_eq!(["below", "above"].map(|name| floor_of(name).height), [0.0, 3.0]);
    assert!((scene.height_at(scene.floor_at([10.0, 5.0, 2.0]), [10.0, 5.0]) - 1.5).abs() < 1e-9);
    assert!(scene.ground(0).concat().iter().any(|&[x, y]| (x - 30.0).abs().max((y - 12.0).abs()) < 1e-4));
    let crossing = cross(&mut world, 150.0);
    assert!(crossing.jump < 0.45 && crossing.nearest > 0.3, "{crossing:?}");
}

#[test]
fn a_lift_and_stairs_lead_from_a_mesh_to_its_roof() {
    let level = Level::default().ramp([0.0, 0.0, 20.0, 12.0], [1.0, 1.4]).slab([14.0, 0.0, 30.0, 12.0], 5.0);
    for way in [
        "STAIRS up FROM (7 1 6) TO (14.2 5 6) WIDTH 1.5",
        r#"IMPORT "std/lift.sobj"  SOBJ car OF lift POSITION (17 1 6) WITH rise = 3.66"#,
    ] {
        let scene = format!(
            "{way}  a {}  b {}  GROUP g SIZE 6 IN a GOES TO b LEAVES",
            region([3.0, 6.0, 1.0]),
            region([26.0, 6.0, 5.0])
        );
        assert!(cross(&mut level.world(&scene, ""), 200.0).jump < 0.3, "{way}");
    }
}
