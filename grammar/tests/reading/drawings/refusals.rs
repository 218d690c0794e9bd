//! Wrong, damaged and oversized files.

use fastrand::Rng;

use super::dxf::binary;
use super::{Dxf, drawing, ground, lines, outcome, rectangle};

#[test]
fn a_wrong_layer_lists_those_that_there_are() {
    let entities = &(rectangle("walls", [0, 0, 1, 1]) + &rectangle("floor", [0, 0, 9, 9]));
    let file = &Dxf { layers: "0 LAYER 2 empty", entities, ..Dxf::default() }.text();
    for clause in ["", "LAYER wals", "LAYER floor, doors", "LAYER empty", "WHERE use = floor"] {
        outcome(&format!("WALKABLE @ {clause}"), file).says("its layers are `floor`, `walls`");
    }
}

#[test]
fn another_format_is_named() {
    let files: [(&[u8], &str); 7] = [
        (b"AC1032\0\0", "a DWG drawing"),
        (b"%PDF-1.7", "a PDF document"),
        (b"ISO-10303-21;\nHEADER;", "an IFC or STEP model"),
        (b"\0\0\x27\x0A\0\0", "a shapefile"),
        (b"<?xml version=\"1.0\"?>\n<svg>", "an SVG picture"),
        (b"{ \"type\": \"Topology\" }", "a TopoJSON file"),
        (b"PK\x03\x04", "a zip archive"),
    ];
    for (bytes, name) in files {
        ground(bytes).says(&format!("bad-plan: `p` is {name}, and a plan is DXF, GeoJSON or WKT"));
    }
}

#[test]
fn a_damaged_number_is_never_taken_for_zero() {
    let circle = |x| format!("0 CIRCLE 8 a 10 {x} 20 0 40 1");
    for number in ["1,5", "nan", "1e999", "x"] {
        ground(drawing(&circle(number))).says(&format!("expected a number at line 34, found `{number}`"));
    }
    ground(binary(&circle("inf"), 2)).says("expected a number before byte");
    ground(drawing(&circle("1e12"))).says("has a coordinate that is too large");
    ground(drawing("0 CIRCLE 8 a 10 20 0 40 1 0 LINE"))
        .says("expected a group code at line 39, found `LINE`");
}

#[test]
fn a_file_that_is_cut_short_gives_no_plan() {
    let entities = rectangle("a", [0, 0, 1, 1]) + &rectangle("a", [2, 0, 3, 1]);
    for whole in [drawing(&entities).into_bytes(), binary(&entities, 2)] {
        let end = whole.windows(6).rposition(|it| it == b"ENDSEC").unwrap();
        for length in 30..end + 6 {
            ground(&whole[..length]).says("bad-plan: `p` ");
        }
    }
}

/// Blocks within blocks, each of which inserts the one before that often.
fn nested(depth: usize, inserts: usize) -> String {
    let block =
        |at| format!("0 BLOCK 2 b{at} {} 0 ENDBLK ", format!("0 INSERT 2 b{} ", at - 1).repeat(inserts));
    let first = format!("0 BLOCK 2 b1 {} 0 ENDBLK ", rectangle("0", [0, 0, 1, 1]));
    let blocks = &(first + &String::from_iter((2..=depth).map(block)));
    Dxf { blocks, entities: &format!("0 INSERT 8 a 2 b{depth}"), ..Dxf::default() }.text()
}

#[test]
fn nesting_and_size_have_limits() {
    ground(nested(64, 1)).is(1.0, [0.0, 0.0, 1.0, 1.0]);
    ground(nested(65, 1)).says("too-deep");
    ground(nested(60, 10)).says("too-large");
    let placed = |blocks, entities| ground(Dxf { blocks, entities, ..Dxf::default() }.text());
    placed("0 BLOCK 2 b 0 INSERT 2 b 0 ENDBLK", "0 INSERT 8 a 2 b").says("a block `b` that holds itself");
    placed("0 BLOCK 2 b 0 ENDBLK", "0 INSERT 8 a 2 b 70 30000 71 30000").says("too-large");
    placed("0 BLOCK 2 b 0 CIRCLE 40 1000 0 ENDBLK", "0 INSERT 8 a 2 b 70 100 71 100")
        .says("more than 2000000 corners");
    let collections = r#"{"type":"GeometryCollection","geometries":["#.repeat(10_000);
    outcome("WALKABLE @", collections).says("too-deep");
}

#[test]
fn a_tangle_of_lines_is_refused() {
    let fan = Vec::from_iter((0..1500).map(f64::from).map(|x| [x, 0.0, -x * x / 1000.0, 100.0]));
    ground(drawing(&lines(&fan))).says("too-large: `p` has lines that cross more than 1000000 times");
}

#[test]
fn any_change_of_numbers_gives_finite_polygons_or_a_message() {
    let file = Dxf {
        blocks: "0 BLOCK 2 b 10 1 20 1 0 CIRCLE 10 1 20 1 40 1 0 ARC 40 1 50 0 51 90 210 0 220 0 230 1 0 ENDBLK",
        entities: "0 INSERT 8 a 2 b 10 1 20 2 41 1 42 1 50 0 70 2 44 3
            0 LWPOLYLINE 8 a 70 1 43 0 10 0 20 0 42 0.5 10 4 20 0 40 0 10 4 20 4
            0 ELLIPSE 8 a 10 9 20 0 11 2 21 0 40 0.5 41 0 42 3
            0 SPLINE 8 a 71 2 40 0 40 0 40 0 40 1 40 1 40 1 41 1 41 2 41 1 10 4 20 0 10 4 20 4 10 0 20 4
            0 SPLINE 8 a 70 1 11 0 21 0 11 1 21 0 11 1 21 1
            0 HATCH 8 a 91 1 92 1 93 2 72 3 10 0 20 0 11 2 21 0 40 0.5 50 0 51 180 73 1 72 1 10 -2 20 0 11 2 21 0
            0 SOLID 8 a 10 0 20 0 11 3 21 0 12 0 22 2 0 MLINE 8 a 71 2 11 0 21 0 23 1 74 1 41 1 11 3 21 0",
        ..Dxf::default()
    };
    let numbers = ["0", "1", "-1", "2", "3", "4", "1e-300", "1e-9", "1e8", "1e300", "-1e308"];
    let mut rng = Rng::with_seed(20);
    let mut plans = 0;
    for round in 0..300 {
        let mut words = file.words();
        for _ in 0..8 {
            let value = &mut words[rng.usize(..file.words().len()) | 1];
            if value.parse::<f64>().is_ok() {
                *value = rng.choice(numbers).unwrap().into();
            }
        }
        let found = outcome(["WALKABLE @", "OBSTACLE @ THICKNESS 0.2"][round % 2], words.join("\n"));
        assert!(found.polygons.iter().flat_map(|it| &it.outline).flatten().all(|part| part.is_finite()));
        assert!(!found.polygons.is_empty() || !found.said.is_empty());
        plans += usize::from(!found.polygons.is_empty());
    }
    assert!(plans > 50, "only {plans} were read");
}
