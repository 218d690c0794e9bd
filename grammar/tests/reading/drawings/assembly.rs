//! How lines and outlines become ground, walls and places.

use super::{area_of, drawing, ground, lines, outcome, pick, rectangle};
use crowdc_grammar::plan::region_of;

/// Its ends miss each other by a few millimetres, and its lines run either way.
const ROOM: [[f64; 4]; 4] =
    [[0.0, 0.0, 10.0, 0.0], [0.002, 5.0, 10.0, 5.003], [10.0, 5.0, 10.003, 0.004], [0.0, 0.005, 0.0, 5.0]];

#[test]
fn loose_lines_enclose_what_lies_between_them() {
    let bounds = [0.0, 0.0, 10.0, 5.0];
    ground(drawing(&lines(&ROOM))).is(50.0, bounds);
    ground(drawing(&lines(&ROOM).repeat(2))).is(50.0, bounds);
    ground(drawing(&(lines(&ROOM) + &rectangle("a", [1, 1, 3, 3])))).is(46.0, bounds);
    let crossed =
        [[-1.0, 0.0, 11.0, 0.0], [10.0, -1.0, 10.0, 6.0], [11.0, 5.0, -1.0, 5.0], [0.0, 6.0, 0.0, -1.0]];
    ground(drawing(&lines(&crossed))).is(50.0, bounds);
}

#[test]
fn what_encloses_nothing_is_a_note_unless_no_ground_is_left() {
    let stray = ground(drawing(&(lines(&ROOM) + &lines(&[[20.0, 1.0, 21.0, 1.0]]))));
    stray.says("passed-over: a line or a point of `p` encloses nothing, at (20 1)");
    assert_eq!(stray.polygons.len(), 1);
    ground(drawing(&lines(&ROOM[..3]))).says("bad-plan: 3 lines or points of `p` enclose nothing");
    outcome("OBSTACLE @", drawing(&lines(&ROOM[..3]))).says("if these are walls, add `THICKNESS 0.2`");
}

#[test]
fn a_thickness_makes_walls_with_square_corners_and_true_gaps() {
    let walls = |entities: &str| outcome("OBSTACLE @ THICKNESS 0.2", drawing(entities));
    walls(&lines(&ROOM)).is(6.0, [-0.1, -0.1, 10.1, 5.1]);
    walls(&rectangle("a", [0, 0, 10, 5])).is(6.0, [-0.1, -0.1, 10.1, 5.1]);
    walls(&lines(&[[0.0, 0.0, 4.0, 0.0], [5.0, 0.0, 9.0, 0.0]])).is(1.6, [0.0, -0.1, 9.0, 0.1]);
    walls("0 LWPOLYLINE 8 a 43 0.5 10 0 20 0 10 4 20 0").is(2.0, [0.0, -0.25, 4.0, 0.25]);
    // Nobody may appear within a column.
    walls("0 LWPOLYLINE 8 a 70 1 10 0 20 0 10 0.8 20 0 10 0.8 20 0.8 10 0 20 0.8")
        .is(1.0, [-0.1, -0.1, 0.9, 0.9]);
}

#[test]
fn a_tiny_loop_is_harmless_and_a_large_one_is_an_error() {
    let looped = |size: f64| {
        let (x, y) = (10.0 + size, 5.0 + size);
        ground(drawing(&format!(
            "0 LWPOLYLINE 8 a 70 1 10 0 20 0 10 10 20 0 10 10 20 {y} 10 {x} 20 5 10 0 20 5"
        )))
    };
    looped(0.2).is(50.0, [0.0, 0.0, 10.2, 5.2]);
    looped(2.0).says("bad-plan: this outline crosses itself at (10 5)");
}

#[test]
fn a_place_is_named_by_the_text_within_it() {
    let rooms: String = (0..4).map(|at| rectangle("a", [5 * at, 0, 5 * at + 4, at + 2])).collect();
    let texts = r"0 TEXT 8 t 10 1 20 1 40 0.5 1 12~m² 0 TEXT 8 t 10 1 20 1 40 0.2 1 Exit~A~(west)
        0 MTEXT 8 t 10 6 20 1 40 0.2 1 {\fArial|b1;Küche}\P20~m²
        0 INSERT 8 t 66 1 2 tag 0 ATTRIB 8 t 10 11 20 1 40 0.2 2 NUMBER 1 101 0 SEQEND
        0 TEXT 8 a 10 16 20 1 40 0.2 1 speed=1.2";
    let twice = rectangle("a", [0, 0, 4, 2]);
    let (sketch, file, _) = pick("PLACES @ LAYER a", drawing(&(rooms + &twice + texts)).as_bytes()).unwrap();
    let places = sketch.places(false, &file.path);
    let found =
        places.parts.iter().map(|it| (it.name.as_str(), area_of(&region_of(&it.figure, 0.0).unwrap())));
    assert_eq!(Vec::from_iter(found), [("Exit_A_west", 8.0), ("Küche", 12.0), ("101", 16.0), ("", 20.0)]);
    assert_eq!(places.diagnostics, []);
}

#[test]
fn a_partition_that_runs_into_the_outer_wall_stays_a_wall() {
    let faces = rectangle("a", [0, 0, 40, 20]) + &rectangle("a", [2, 2, 38, 18]);
    // The second and third have 2 m² and 4 m² within the outer wall.
    for (partition, area) in [([10, 2, 12, 18], 32.0), ([10, 1, 12, 18], 34.0), ([10, 1, 12, 19], 36.0)] {
        let walls = outcome("OBSTACLE @", drawing(&(faces.clone() + &rectangle("a", partition))));
        walls.is(224.0 + area, [0.0, 0.0, 40.0, 20.0]);
    }
    // Two rooms that overlap a little are both rooms.
    let rooms =
        rectangle("a", [0, 0, 40, 20]) + &rectangle("a", [2, 2, 21, 18]) + &rectangle("a", [20, 2, 38, 18]);
    assert_eq!(outcome("OBSTACLE @", drawing(&rooms)).polygons[0].holes.len(), 2);
}

#[test]
fn a_storey_takes_its_own_texts_or_says_that_it_cannot_tell() {
    let named = |layers: [&str; 2]| {
        let texts = format!(
            "0 TEXT 8 {} 10 1 20 1 40 0.2 1 Kitchen 0 TEXT 8 {} 10 1 20 1 40 0.2 1 Library",
            layers[0], layers[1]
        );
        let plan = drawing(&(rectangle("L2-rooms", [0, 0, 4, 4]) + &texts));
        let (sketch, file, _) = pick("PLACES @ LAYER \"L2-rooms\"", plan.as_bytes()).unwrap();
        let places = sketch.places(false, &file.path);
        (places.parts[0].name.clone(), places.diagnostics.len())
    };
    assert_eq!(named(["L1-text", "L2-text"]), ("Library".into(), 0));
    assert_eq!(named(["lower", "upper"]), ("Kitchen".into(), 1));
}
