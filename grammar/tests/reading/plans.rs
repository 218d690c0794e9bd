//! What the WKT reader accepts, and what it says of the rest.

use crowdc_grammar::plan::{self, Feature, Figure, Polygon};
use insta::assert_snapshot;

use crate::{read, show};

pub const SAMPLE: &str = "POLYGON ((0 0, 8 0, 8 5, 0 5, 0 0), (1 1, 1 2, 2 2, 1 1))";

const HEX: &str = "0101000020E6100000000000000000F03F000000000000F03F";

fn polygons(features: &[Feature]) -> Vec<Polygon> {
    let figures = features.iter().flat_map(|feature| feature.figures.clone());
    figures.map(|it| if let Figure::Area(polygon) = it { polygon } else { panic!("{it:?}") }).collect()
}

fn files(texts: &[&str]) -> String {
    let outline = |polygon: &Polygon| format!("{:?} less {:?}\n", polygon.outline, polygon.holes);
    show(plan::parse, |plan| polygons(plan).iter().map(outline).collect(), texts)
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
        format!(
            "POLYGON M {}",
            with_height.replace(" 3", " nan").replacen("nan", "-1.79769313486232e+308", 1)
        ),
        format!("{SAMPLE} POLYGON ((0 0, 5 0, 5 0, 0 0))"),
        format!("WKT,id,name\n\"{SAMPLE}\",1,\"Hall (east)\"\n"),
        format!("wkt_geom\tfid\tkind\n{SAMPLE}\t1\tmeeting point\n"),
        format!(" id | st_astext\n----+-------\n  1 | {SAMPLE}\n(1 row)\n"),
        format!("\"{SAMPLE}\",7"),
        format!("MULTIPOLYGON (EMPTY, {rings})"),
        format!("GEOMETRYCOLLECTION (POINT EMPTY, GEOMETRYCOLLECTION ({SAMPLE}))"),
        format!("GEOMETRYCOLLECTION ({SAMPLE}, LINESTRING (8 5, 9 5), POINT (1 1))"),
        format!("MULTISURFACE ({rings})"),
        format!("MULTISURFACE (CURVEPOLYGON {rings})"),
        format!("WKT,name,area (m2)\n\"{SAMPLE}\",Hall,\"39\"\n"),
        format!("use,WKT\nPoint (east),\"{SAMPLE}\"\nnone,\n"),
        format!("1|{SAMPLE}\n2|\\N\n"),
        format!("{SAMPLE}|1\n"),
        format!("1,{SAMPLE},hall\n"),
        format!("id;geom\n1;SRID=4326;{SAMPLE}\n"),
        format!(" outline\n---------\n {SAMPLE}\n(1 row)\n"),
        format!("| id | shape |\n|---|---|\n| 1 | {SAMPLE} |\n"),
        format!("Ground floor\n\nname;WKT\n\"The \"\"big\"\"\nhall\";\"{SAMPLE}\"\n;\nTotal;\n"),
        format!("name\tWKT\nCaf\u{FFFD} 5\" wide\t{SAMPLE}\n"),
        format!("centre,outline,geom\nPOINT (4 2),\"{SAMPLE}\",{HEX}\n"),
    ] {
        let (found, errors) = read(plan::parse, &text);
        assert_eq!((polygons(&found), errors), (polygons(&read(plan::parse, SAMPLE).0), vec![]), "{text}");
    }
}

#[test]
fn no_row_of_a_table_is_dropped_in_silence() {
    let rows = |rows: &str| rows.replace("HALL", "POLYGON ((0 0,8 0,8 5,0 0))").replace("HEX", HEX);
    assert_snapshot!(files(&[
        "outline,bbox\n\"HALL\",\"HALL\"",
        "WKT\n\"HALL\"\n\"TIN Z (((0 0 0,3 0 0,3 1 0,0 0 0)))\"",
        "id,WKT\n1,\"POLYGN ((0 0,8 0,8 5,0 0))\"\n2,\"HALL\"\n3,#VALUE!\n4,\"POLYGON ((0 0,8 0,8\"\n5,POINT (1 1)",
        "name\tWKT\nhall\tHALL\n\"wing\tHALL\nyard\tHALL",
        "id,geom\n1,HEX",
        "HEX",
    ].map(rows).each_ref().map(String::as_str)));
}

#[test]
fn heights_are_the_z_values() {
    let heights = |tag: &str, rest: &str| {
        read(plan::parse, &format!("POLYGON {tag} ((0 0 1{rest}, 8 0 3{rest}, 8 5 nan{rest}))")).0[0].heights
    };
    assert_eq!([heights("Z", ""), heights("", ""), heights("ZM", " 9")], [Some([1.0, 3.0]); 3]);
    assert_eq!(heights("M", ""), None);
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
