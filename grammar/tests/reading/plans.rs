//! What the WKT reader accepts, and what it says of the rest.

use crowdc_grammar::plan::{self, Polygon};
use insta::assert_snapshot;

use crate::{read, show};

pub const SAMPLE: &str = "POLYGON ((0 0, 8 0, 8 5, 0 5, 0 0), (1 1, 1 2, 2 2, 1 1))";

fn files(texts: &[&str]) -> String {
    let outline = |polygon: &Polygon| format!("{:?} less {:?}\n", polygon.outline, polygon.holes);
    show(plan::parse, |polygons| polygons.iter().map(outline).collect(), texts)
}

#[test]
fn the_same_plan_written_another_way() {
    let rings = SAMPLE.trim_start_matches("POLYGON ");
    let with_height = rings.replace(", ", " 3, ").replace(')', " 3)").replace(" 3) 3", " 3)");
    for text in [
        SAMPLE.to_lowercase(),
        SAMPLE.replace(' ', "\u{A0}"),
        SAMPLE.replace("8 0,", "8 0, 8 0,").replace(", 0 0)", ")"),
        format!("SRID=25832;{SAMPLE}"),
        format!("POLYGON Z {with_height}"),
        format!("POLYGONM{with_height}"),
        format!("POLYGON {with_height}"),
        format!("MULTIPOLYGON (EMPTY, {rings})"),
        format!("GEOMETRYCOLLECTION (POINT EMPTY, GEOMETRYCOLLECTION ({SAMPLE}))"),
    ] {
        assert_eq!(read(plan::parse, &text), (read(plan::parse, SAMPLE).0, vec![]), "{text}");
    }
}

#[test]
fn several_geometries() {
    assert_snapshot!(files(&[
        "POLYGON ((0 0, 4 0, 4 4, 0 0), (2 1, 3 2, 3 1))\nMULTIPOLYGON (((5 0, 6 0, 6 1)), ((7 0, 7 1, 8 0)))",
    ]));
}

#[test]
fn mistakes() {
    assert_snapshot!(files(&[
        "POLYGON ((0 0, 1,5 0, 1 1))",
        "POLYGON ((0 0,1 0 1 1,0 0))",
        "POLYGON ((0 0, 1 0, 1 1)",
        "POLYGON ((0 0, 1 0, 1 1) (0 0, 1 0, 1 1))",
        "POLYGON ((0 0, 1 0, nan 1))\nPOLYGON ((0 0, 1e10 0, 1 1))\nLINESTRING (0 0, 1 1)\nPOLYGN ((0 0))",
        "POLYGON ((0 0, 1 0, 0 0))",
        "POLYGON EMPTY",
        r#"{"type": "Polygon"}"#,
    ]));
}
