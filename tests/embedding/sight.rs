//! What hides one person from another.

use crowdc::{Scripts, Settings, Value, World};
use fastrand::Rng;

use crate::{on_both, program, run};

const PROBE: &str = "GLOBAL agent other; GLOBAL boolean seen;
    SMACHINE Probe; { INITIAL s; STATES { s; {{ if (self != other) seen = can_see(other); }} } }";
const HALL: &str = "WALKABLE (0 0) (20 10)";
const STAIRS: &str =
    "WALKABLE (0 0) (10 6) WALKABLE HEIGHT 3 (16 0) (36 6) STAIRS up FROM (10 0 3) TO (16 3 3) WIDTH 2";

/// Adds the agents 1 and 2.
fn add_probes(world: &mut World) {
    for _ in 0..2 {
        world.spawn("Probe", &[], [1.0, 1.0, 0.0]).unwrap();
    }
}

/// Each probe looks at the other, and they must agree.
fn sees(world: &mut World, a: [f64; 3], b: [f64; 3]) -> bool {
    world.move_agent(1, a).unwrap();
    world.move_agent(2, b).unwrap();
    let [there, back] = [2, 1].map(|other| {
        world.set_global("other", Value::Agent(other)).unwrap();
        run(world, 1);
        world.global("seen").unwrap() == Value::Boolean(true)
    });
    assert_eq!(there, back, "{a:?} {b:?}");
    there
}

fn check(scene: &str, lines: &[([f64; 3], [f64; 3], bool)]) {
    on_both(&program(scene, PROBE), Settings::new(), |world| {
        add_probes(world);
        for &(a, b, expected) in lines {
            assert_eq!(sees(world, a, b), expected, "{a:?} {b:?} in {scene}");
        }
    });
}

#[test]
fn only_what_reaches_eye_level_hides() {
    let object = |name| format!("IMPORT \"std/{name}.sobj\" SOBJ it OF {name} POSITION (10 5)");
    let cases = [
        ("OBSTACLE (9 3) (11 7)".into(), false),
        ("OBSTACLE (9 3) (11 7) TALL 0".into(), true),
        ("CONST h 0.75 OBSTACLE (9 3) (11 7) tall (2 * h)".into(), true),
        ("OBSTACLE (9 3) (11 7) TALL 1.7".into(), false),
        ("OBSTACLE (9 3) (11 7) TALL 1 OBSTACLE (9.9 4) (10.1 6)".into(), false),
        ("OBSTACLE (9 3) (11 7)\ntall COST 2 REGION (0 0) (1 1)".into(), false),
        ("FOR i IN 1..2 OBSTACLE ((8 + i) 3) ((8.5 + i) 7) TALL (0.7 * i) END".into(), true),
        ("FOR i IN 1..3 OBSTACLE ((8 + i) 3) ((8.5 + i) 7) TALL (0.7 * i) END".into(), false),
        (object("bench"), true),
        (object("counter"), true),
        (object("turnstile"), true),
        (object("gate_line"), true),
        (object("traffic_light"), true),
        (object("ticket_machine"), false),
        (object("door"), false),
    ];
    for (thing, expected) in cases {
        check(&format!("{HALL} {thing}"), &[([4.0, 5.0, 0.0], [16.0, 5.0, 0.0], expected)]);
    }
}

#[test]
fn obstacles_from_a_file_can_be_low() {
    for (clauses, expected) in
        [("THICKNESS 0.2", false), ("THICKNESS 0.2 TALL 1", true), ("TALL 1 THICKNESS 0.2", true)]
    {
        let scripts = Scripts::new()
            .text("a.vic", format!("OBSTACLE FILE \"fence.wkt\" {clauses}"))
            .text("a.hpts", PROBE)
            .text("fence.wkt", "POLYGON ((9 3, 11 3, 11 7, 9 7, 9 3))");
        on_both(&scripts.compile().unwrap(), Settings::new(), |world| {
            add_probes(world);
            assert_eq!(sees(world, [4.0, 5.0, 0.0], [16.0, 5.0, 0.0]), expected, "{clauses}");
        });
    }
}

#[test]
fn a_door_hides_while_it_is_shut() {
    let scene = format!(
        "IMPORT \"std/door.sobj\" {HALL} OBSTACLE (9.9 0) (10.1 4) OBSTACLE (9.9 6) (10.1 10)
        SOBJ d OF door POSITION (10 5) WITH width = 2"
    );
    on_both(&program(&scene, PROBE), Settings::new(), |world| {
        add_probes(world);
        for is_shut in [true, false, true] {
            world.set_global("d.shut", is_shut).unwrap();
            run(world, 1);
            assert_eq!(sees(world, [4.0, 5.0, 0.0], [16.0, 5.5, 0.0]), !is_shut);
            assert!(!sees(world, [4.0, 5.0, 0.0], [16.0, 9.0, 0.0]));
            // Nobody peeps through the crack between the door and its frame.
            assert!(!is_shut || [4.0, 6.0].iter().all(|&y| !sees(world, [4.0, y, 0.0], [16.0, y, 0.0])));
        }
    });
}

#[test]
fn a_closed_place_hides_even_over_a_low_obstacle() {
    let closer = "SMACHINE Main; { INITIAL s; STATES { s; ENTRY {{ close(zone); }} } }";
    let scene = format!("{HALL} OBSTACLE (9 0) (11 10) TALL 1 zone REGION (9.5 4) (10.5 6)");
    on_both(&program(&scene, &format!("{PROBE} {closer}")), Settings::new(), |world| {
        add_probes(world);
        run(world, 1);
        assert!(!sees(world, [4.0, 5.0, 0.0], [16.0, 5.0, 0.0]));
        assert!(sees(world, [4.0, 8.0, 0.0], [16.0, 8.0, 0.0]));
    });
}

#[test]
fn sight_passes_through_the_mouths_of_stairs() {
    let (hall, climber) = ([5.0, 3.0, 0.0], [13.0, 3.0, 1.5]);
    check(
        STAIRS,
        &[
            (hall, climber, true),
            (hall, [10.3, 3.0, 0.0], true),
            (climber, [11.0, 3.9, 0.5], true),
            (climber, [17.0, 3.5, 3.0], true),
            (hall, [17.0, 3.0, 3.0], true),
            // The side walls are in the way.
            ([9.0, 0.5, 0.0], climber, false),
            (hall, [17.0, 5.5, 3.0], false),
            // The top step is.
            ([11.0, 3.0, 0.5], [30.0, 3.0, 3.0], false),
            (hall, [30.0, 3.0, 3.0], false),
        ],
    );
    // From the stairs, one sees over a screen that hides those who stand on the floor.
    check(
        &format!("{STAIRS} OBSTACLE (8 0) (8.2 6) TALL 1.9"),
        &[(hall, climber, true), (hall, [9.0, 3.0, 0.0], false)],
    );
    check(&format!("{STAIRS} OBSTACLE (8 0) (8.2 6) TALL 2.5"), &[(hall, climber, false)]);
}

#[test]
fn floors_hide_those_above_and_below() {
    let scene =
        "WALKABLE (0 0) (30 6) WALKABLE HEIGHT 4 (0 0) (30 6) STAIRS up FROM (10 0 3) TO (18 4 3) WIDTH 2";
    let high = [17.5, 3.0, 3.75];
    check(
        scene,
        &[
            ([5.0, 3.0, 0.0], [6.0, 3.0, 4.0], false),
            ([5.0, 3.0, 0.0], [25.0, 3.0, 0.0], false),
            ([5.0, 5.0, 0.0], [25.0, 5.0, 0.0], true),
            ([17.0, 3.0, 0.0], high, false),
            ([9.0, 3.0, 0.0], high, true),
            // From far back, the ceiling is in the way.
            ([0.5, 3.0, 0.0], high, false),
        ],
    );
}

#[test]
fn an_edit_of_tall_counts_at_once() {
    let with = |tall| {
        Scripts::new().text("a.vic", format!("{HALL} OBSTACLE (9 3) (11 7) {tall}")).text("a.hpts", PROBE)
    };
    on_both(&with("").compile().unwrap(), Settings::new(), |world| {
        add_probes(world);
        for (tall, expected) in
            [("", false), ("TALL 1", true), ("TALL 2", false), ("TALL 1.5", true), ("", false)]
        {
            world.edit(&with(tall).compile().unwrap()).unwrap();
            assert_eq!(sees(world, [4.0, 5.0, 0.0], [16.0, 5.0, 0.0]), expected, "{tall}");
        }
    });
}

/// Whether a line meets a box that has been grown by `margin`, by clipping it to the box's two slabs.
fn meets(a: [f64; 3], b: [f64; 3], centre: [f64; 2], margin: f64) -> bool {
    let (mut start, mut end) = (0f64, 1f64);
    for axis in 0..2 {
        let [p, q] =
            [-1.0, 1.0].map(|side| (centre[axis] + side * (0.5 + margin) - a[axis]) / (b[axis] - a[axis]));
        (start, end) = (start.max(p.min(q)), end.min(p.max(q)));
    }
    start <= end
}

#[test]
fn sight_among_random_boxes_is_what_clipping_gives() {
    let crate_type =
        "OBJECT box\nVAR h 1.0\nVAR solid true\nBLOCKS (-0.5 -0.5) (0.5 0.5) TALL h WHILE solid\nEND";
    let mut counts = [0; 2];
    for seed in 0..6 {
        let mut rng = Rng::with_seed(seed);
        let mut scene = String::from(if seed % 2 == 0 { "WALKABLE (-2 -2) (42 42)\n" } else { "" });
        let mut boxes = Vec::new();
        for index in 0..150 {
            let [x, y] = [(); 2].map(|()| f64::from(rng.u32(100..4000)) / 100.0);
            let (tall, is_object, is_solid) =
                (if rng.u32(..4) == 0 { 2.0 } else { 1.0 }, rng.u32(..3) > 0, rng.u32(..4) > 0);
            scene += &match is_object {
                true => {
                    format!("SOBJ o{index} OF box POSITION ({x} {y}) WITH h = {tall}, solid = {is_solid}\n")
                }
                false => {
                    format!("OBSTACLE ({} {}) ({} {}) TALL {tall}\n", x - 0.5, y - 0.5, x + 0.5, y + 0.5)
                }
            };
            boxes.push(([x, y], tall > 1.6 && (is_solid || !is_object)));
        }
        let scripts = Scripts::new().text("a.vic", scene).text("a.sobj", crate_type).text("a.hpts", PROBE);
        let mut world =
            World::new(&scripts.compile().unwrap(), &Settings::new().interpreted(seed < 3)).unwrap();
        add_probes(&mut world);
        for _ in 0..200 {
            let [a, b] = [(); 2].map(|()| [40.0 * rng.f64(), 40.0 * rng.f64(), 0.0]);
            let is_in_box = |[x, y, _]: [f64; 3]| {
                boxes.iter().any(|(it, _)| (it[0] - x).abs().max((it[1] - y).abs()) < 0.51)
            };
            let [surely, maybe] = [-0.001, 0.001]
                .map(|margin| boxes.iter().any(|&(it, hides)| hides && meets(a, b, it, margin)));
            if surely == maybe && !is_in_box(a) && !is_in_box(b) {
                assert_eq!(sees(&mut world, a, b), !surely, "seed {seed}: {a:?} {b:?}");
                counts[usize::from(surely)] += 1;
            }
        }
    }
    assert!(counts.iter().all(|&count| count > 200), "{counts:?}");
}
