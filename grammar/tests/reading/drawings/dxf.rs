//! Entities, blocks, units and encodings, as CAD programs save them.

use std::f64::consts::{PI, SQRT_2};

use super::{Dxf, drawing, ground, outcome, rectangle};

#[test]
fn curves_are_followed() {
    let shape = |entities: &str| ground(drawing(entities));
    shape("0 CIRCLE 8 a 10 1 20 2 40 3").is(9.0 * PI, [-2.0, -1.0, 4.0, 5.0]);
    shape("0 ELLIPSE 8 a 10 0 20 0 11 0 21 4 40 0.5 41 0 42 6.283186").is(8.0 * PI, [-2.0, -4.0, 2.0, 4.0]);
    shape("0 LWPOLYLINE 8 a 70 1 10 0 20 0 10 4 20 0 42 1 10 4 20 4 10 0 20 4")
        .is(16.0 + 2.0 * PI, [0.0, 0.0, 6.0, 4.0]);
    shape("0 POLYLINE 8 a 66 1 70 1 0 VERTEX 10 0 20 0 42 -1 0 VERTEX 10 4 20 0 0 SEQEND")
        .is(2.0 * PI, [0.0, 0.0, 4.0, 2.0]);
    shape("0 ARC 8 a 10 0 20 0 40 2 50 270 51 90 0 LINE 8 a 10 0 20 -2 11 0 21 2")
        .is(2.0 * PI, [0.0, -2.0, 2.0, 2.0]);
    let quarter = format!(
        "0 SPLINE 8 a 71 2 40 0 40 0 40 0 40 1 40 1 40 1 41 1 41 {} 41 1 10 4 20 0 10 4 20 4 10 0 20 4
         0 LWPOLYLINE 8 a 10 4 20 0 10 0 20 0 10 0 20 4",
        SQRT_2 / 2.0
    );
    shape(&quarter).is(4.0 * PI, [0.0, 0.0, 4.0, 4.0]);
    // From (0 0) up and down to (6 0), this is x = 6(3t² - 2t³), y = 6t(1 - t).
    shape("0 SPLINE 5 1F 8 a 71 3 12 0 22 1 13 0 23 -1 11 0 21 0 11 6 21 0 0 LINE 8 a 10 0 20 0 11 6 21 0")
        .is(7.2, [0.0, 0.0, 6.0, 1.5]);
}

#[test]
fn an_entity_that_faces_down_is_mirrored() {
    let bay = "0 LWPOLYLINE 8 a 70 1 10 1 20 0 10 4 20 0 42 1 10 4 20 4 10 1 20 4 210 0 220 0 230 -1";
    ground(drawing(bay)).is(12.0 + 2.0 * PI, [-6.0, 0.0, -1.0, 4.0]);
    let half = "0 ARC 8 a 10 5 20 0 40 2 50 270 51 90 210 0 220 0 230 -1 0 LINE 8 a 10 -5 20 -2 11 -5 21 2";
    ground(drawing(half)).is(2.0 * PI, [-7.0, -2.0, -5.0, 2.0]);
}

#[test]
fn a_hatch_has_edges_and_islands() {
    let square = |flags, from, to| {
        format!(
            "92 {flags} 72 0 73 1 93 4 10 {from} 20 {from} 10 {to} 20 {from} 10 {to} 20 {to} 10 {from} 20 {to} 97 0"
        )
    };
    let hatch = |island_flags, style| {
        let rings = [square(3, 0, 10), square(island_flags, 2, 8), square(2, 4, 6)].join(" ");
        format!("0 HATCH 5 2A 8 a 91 3 {rings} 75 {style} 98 1 10 1 20 1 ")
    };
    let bounds = [0.0, 0.0, 10.0, 10.0];
    for (style, area) in [(0, 68.0), (1, 64.0), (2, 100.0)] {
        ground(drawing(&hatch(2, style))).is(area, bounds);
    }
    // The box round a text is no island.
    ground(drawing(&hatch(10, 0))).is(96.0, bounds);
    // The outline that was hatched does not fill the islands.
    ground(drawing(&(hatch(2, 0) + &rectangle("a", [0, 0, 10, 10])))).is(68.0, bounds);
    let clockwise =
        "0 HATCH 8 a 91 1 92 1 93 2 72 2 10 0 20 0 40 2 50 180 51 360 73 0 72 1 10 2 20 0 11 -2 21 0 97 0";
    ground(drawing(clockwise)).is(2.0 * PI, [-2.0, 0.0, 2.0, 2.0]);
}

#[test]
fn solids_and_multilines_are_filled() {
    ground(drawing("0 SOLID 8 a 10 0 20 0 11 3 21 0 12 0 22 2 13 3 23 2")).is(6.0, [0.0, 0.0, 3.0, 2.0]);
    let vertex = |x| format!("11 {x} 21 0 12 1 22 0 13 0 23 1 74 2 41 0.1 41 0 75 0 74 2 41 -0.2 41 0 75 0");
    let wall = format!("0 MLINE 8 a 71 1 72 2 73 2 10 0 20 0 {} {}", vertex(0), vertex(10));
    ground(drawing(&wall)).is(3.0, [0.0, -0.2, 10.0, 0.1]);
}

#[test]
fn blocks_are_nested_scaled_mirrored_and_repeated() {
    let blocks = &format!(
        "0 BLOCK 2 Desk 10 1 20 1 {} {} 0 ENDBLK 0 BLOCK 2 turned 0 INSERT 2 DESK 50 90 0 ENDBLK",
        rectangle("0", [1, 1, 3, 2]),
        rectangle("lamps", [7, 7, 8, 8]),
    );
    let placed = |entities| ground(Dxf { blocks, entities, ..Dxf::default() }.text());
    placed("0 INSERT 8 a 2 desk 10 10 20 20").is(2.0, [10.0, 20.0, 12.0, 21.0]);
    placed("0 INSERT 8 a 2 desk 10 10 20 0 41 -2 42 3").is(12.0, [6.0, 0.0, 10.0, 3.0]);
    placed("0 INSERT 8 a 2 desk 10 10 20 0 210 0 220 0 230 -1").is(2.0, [-12.0, 0.0, -10.0, 1.0]);
    placed("0 INSERT 8 a 2 turned 41 3").is(6.0, [-3.0, 0.0, 0.0, 2.0]);
    placed("0 INSERT 8 a 2 desk 50 90 70 3 71 2 44 5 45 4").is(12.0, [-5.0, 0.0, 0.0, 12.0]);
}

#[test]
fn what_the_model_does_not_show_is_left_out() {
    let far = rectangle("a", [20, 20, 30, 30]);
    let file = Dxf {
        layers: "0 LAYER 2 old 70 1 0 LAYER 2 a 70 1",
        blocks: &format!("0 BLOCK 2 wing {far} 0 ENDBLK 0 BLOCK 2 *Paper_Space {far} 0 ENDBLK"),
        entities: &format!(
            "{} {far} 67 1 {far} 60 1 0 INSERT 8 old 2 wing 0 DIMENSION 8 a",
            rectangle("a", [0, 0, 2, 1])
        ),
        ..Dxf::default()
    };
    ground(file.text()).is(2.0, [0.0, 0.0, 2.0, 1.0]);
}

#[test]
fn what_is_not_read_is_noted() {
    let blocks = &format!(
        "0 BLOCK 2 seat {} 0 ENDBLK 0 BLOCK 2 site 70 4 0 ENDBLK",
        rectangle("chairs", [0, 0, 1, 1])
    );
    let entities = &(rectangle("a", [0, 0, 9, 9])
        + "0 REGION 8 a 0 3DSOLID 8 b 0 INSERT 8 a 2 site 0 INSERT 8 a 2 seat");
    let found = ground(Dxf { blocks, entities, ..Dxf::default() }.text());
    found.says("passed-over: `p` has entities here that are not read: 1 `REGION`, 1 `XREF` (");
    found.says("add to the `LAYER`: `chairs`");
    assert_eq!(found.polygons.len(), 1);
}

#[test]
fn a_drawing_has_its_own_unit_however_far_it_lies() {
    for (code, metres) in [(0, 1.0), (1, 0.0254), (2, 0.3048), (4, 0.001), (5, 0.01), (6, 1.0)] {
        let corners = [500_000_000, 900_000_000, 500_004_000, 900_003_000];
        let (header, entities) = (&format!("9 $INSUNITS 70 {code}"), &rectangle("a", corners));
        let found = ground(Dxf { header, entities, ..Dxf::default() }.text());
        found.is(12e6 * metres * metres, corners.map(|it| f64::from(it) * metres));
    }
}

#[test]
fn a_layer_is_found_in_any_encoding() {
    let cyrillic = encoding_rs::WINDOWS_1251;
    let old = "9 $ACADVER 1 AC1015 9 $DWGCODEPAGE 3 ANSI_1251";
    for (header, layer, encoding) in [
        (old, "Стена", cyrillic),
        (old, r"\U+0421\U+0442\U+0435\U+043D\U+0430", cyrillic),
        ("9 $ACADVER 1 AC1032 9 $DWGCODEPAGE 3 ANSI_1251", "Стена", encoding_rs::UTF_8),
        ("", "Стена", encoding_rs::UTF_8),
    ] {
        let text = Dxf { header, entities: &rectangle(layer, [0, 0, 2, 1]), ..Dxf::default() }.text();
        outcome("WALKABLE @ LAYER \"СТЕНА\"", encoding.encode(&text.replace('\n', "\r\n")).0)
            .is(2.0, [0.0, 0.0, 2.0, 1.0]);
    }
}

#[test]
fn spaces_at_the_ends_of_lines_change_nothing() {
    let blocks = format!("0 BLOCK 2 *Model_Space 10 0 20 0 {} 0 ENDBLK", rectangle("a", [0, 0, 2, 1]));
    let text = Dxf { blocks: &blocks, ..Dxf::default() }.text();
    for end in ["\n", " \n", "\t \r\n"] {
        outcome("WALKABLE @", text.replace('\n', end)).is(2.0, [0.0, 0.0, 2.0, 1.0]);
    }
}

/// A binary drawing, whose codes take that many bytes.
pub fn binary(entities: &str, code_bytes: usize) -> Vec<u8> {
    let mut bytes = b"AutoCAD Binary DXF\r\n\x1A\0".to_vec();
    for pair in (Dxf { entities, ..Dxf::default() }).words().chunks(2) {
        let code: u16 = pair[0].parse().unwrap();
        bytes.extend(&code.to_le_bytes()[..code_bytes]);
        match code {
            10..60 => bytes.extend(pair[1].parse::<f64>().unwrap().to_le_bytes()),
            60..80 => bytes.extend(pair[1].parse::<i16>().unwrap().to_le_bytes()),
            _ => bytes.extend(pair[1].bytes().chain([0])),
        }
    }
    bytes
}

#[test]
fn binary_files_are_read() {
    for code_bytes in [1, 2] {
        ground(binary(&rectangle("a", [0, 0, 2, 1]), code_bytes)).is(2.0, [0.0, 0.0, 2.0, 1.0]);
    }
}
