//! Scenes whose plans and places come from DXF and GeoJSON.

use serde_json::{Value, json};

use crate::project::Project;

fn feature([x0, y0, x1, y1]: [f64; 4], properties: Value) -> Value {
    let ring = [[x0, y0], [x1, y0], [x1, y1], [x0, y1], [x0, y0]];
    json!({ "type": "Feature", "properties": properties, "geometry": { "type": "Polygon", "coordinates": [ring] } })
}

fn map(features: &[Value]) -> String {
    json!({ "type": "FeatureCollection", "features": features }).to_string()
}

/// A hall of 20 m by 10 m, with a door in each metre of its west wall. Each door has one of these names.
fn hall(names: &[Value]) -> String {
    let door = |(at, name): (usize, &Value)| {
        feature([0.0, at as f64, 1.0, at as f64 + 0.8], json!({ "use": "door", "name": name }))
    };
    let floor = feature([0.0, 0.0, 20.0, 10.0], json!({ "use": "floor" }));
    map(&Vec::from_iter(names.iter().enumerate().map(door).chain([floor])))
}

/// Runs a scene whose scenario prints some values, and gives them.
fn printed(scene: &str, values: &str, plans: &[(&str, &str)]) -> String {
    let project = Project::new(plans);
    project.write("a.vic", format!("{scene}\nSCENARIO Main"));
    project.write(
        "a.hpts",
        format!("SMACHINE Main; {{ INITIAL s; FINAL s; STATES {{ s; ENTRY {{{{ print({values}); }}}} }} }}"),
    );
    let reply = project.call("run .");
    assert_eq!(reply.status, 0, "{}", reply.stderr);
    reply.stdout.trim_end().into()
}

fn problems(scene: &str, plan: &str) -> String {
    let reply = Project::new(&[("a.vic", scene), ("a.geojson", plan)]).call("check a.vic --format short");
    reply.stdout + &reply.stderr
}

#[test]
fn places_get_different_names() {
    let plan = hall(&[json!("Exit A"), json!(null), json!("side"), json!("Side"), json!(7), json!("")]);
    let scene =
        r#"WALKABLE FILE "a.geojson" WHERE use = floor PLACES FILE "a.geojson" WHERE use = door TAG exits"#;
    let names = printed(scene, "places(exits)", &[("a.geojson", &plan)]);
    assert_eq!(names, "[Exit_A exits_1 side_1 Side_2 exits_7 exits_2]");
}

#[test]
fn a_region_is_one_outline_on_any_floor() {
    let plan = hall(&[json!("a"), json!("b")]);
    let scene = r#"
        WALKABLE FILE "a.geojson" WHERE use = floor
        WALKABLE HEIGHT 4 FILE "a.geojson" WHERE use = floor
        below REGION FILE "a.geojson" WHERE name = b TAG ends
        above REGION HEIGHT 4 FILE "a.geojson" WHERE name = a
        GROUP g IN above  GROUP h IN below SIZE 2 SIMULATION DURATION 0.1
    "#;
    let counts = printed(scene, "count_in(above), count_in(below), places(ends)", &[("a.geojson", &plan)]);
    assert_eq!(counts, "1 2 [below]");
    let said = problems(r#"x REGION FILE "a.geojson" WHERE use = door GROUP g IN x"#, &plan);
    assert!(said.contains("has 2 outlines, and a `REGION` is one"), "{said}");
    assert_eq!(said.matches("error[").count(), 1, "{said}");
}

#[test]
fn a_wrong_value_is_one_error() {
    let scene = r#"PLACES FILE "a.geojson" WHERE use = dor TAG exits GROUP g IN a GOES TO ANY exits"#;
    let said = problems(scene, &hall(&[json!("a")]));
    assert!(said.contains("a.vic:1:37: error[unknown-layer]"), "{said}");
    assert_eq!(said.matches("error[").count(), 1, "{said}");
}

#[test]
fn all_files_in_degrees_share_one_origin() {
    let floor = map(&[feature([11.0, 48.0, 11.001, 48.001], json!({}))]);
    let stop = json!({ "type": "Feature", "properties": { "name": "stop" },
        "geometry": { "type": "Point", "coordinates": [11.0005, 48.0002] } });
    let scene = r#"PLACES FILE "stop.geojson" WALKABLE FILE "floor.geojson""#;
    let plans = [("floor.geojson", &*floor), ("stop.geojson", &stop.to_string())];
    assert_eq!(printed(scene, "distance(stop.position, vec(37.31, 22.24)) < 0.01", &plans), "true");
}

#[test]
fn units_override_those_of_a_drawing() {
    let drawing = "0 SECTION 2 HEADER 9 $INSUNITS 70 4 0 ENDSEC 0 SECTION 2 ENTITIES 0 POINT 8 spot 10 5000 20 0 0 ENDSEC 0 EOF";
    let plans = [("a.dxf", &*drawing.replace(' ', "\n"))];
    for (units, metres) in [("", 5), ("UNITS CM", 50), ("UNITS INCHES", 127), ("UNITS FEET", 1524)] {
        let scene = format!("PLACES FILE \"a.dxf\" LAYER spot {units}");
        assert_eq!(
            printed(&scene, &format!("distance(spot_1.position, vec({metres}, 0)) < 0.001"), &plans),
            "true"
        );
    }
}

#[test]
fn a_drawing_past_the_size_of_a_file_is_refused() {
    let project = Project::new(&[("a.vic", "WALKABLE FILE \"a.dxf\""), ("a.dxf", "0\nSECTION\n")]);
    std::fs::File::options().write(true).open(project.path("a.dxf")).unwrap().set_len(65 << 20).unwrap();
    let reply = project.call("check a.vic");
    assert!((reply.stdout + &reply.stderr).contains("the file is larger than 64 MB"));
}

#[test]
fn a_file_is_turned_and_then_moved() {
    let plan = hall(&[json!("a")]);
    let scene = r#"CONST east 100
        WALKABLE FILE "a.geojson" WHERE use = floor ROTATION 90 OFFSET (east 5)
        PLACES FILE "a.geojson" WHERE use = door OFFSET (east 5) ROTATION 90 TAG exits
        GROUP g AT (95 20) GOES TO a LEAVES"#;
    let is_there = "distance(a.position, vec(99.6, 5.5)) < 0.001";
    assert_eq!(printed(scene, is_there, &[("a.geojson", &plan)]), "true");
    assert!(!problems(scene, &plan).contains("warning["));
}

#[test]
fn files_that_miss_each_other_are_pointed_out() {
    let floor = r#"WALKABLE FILE "a.geojson" WHERE use = floor  GROUP g DOES NOTHING"#;
    for (more, wanted) in [
        (r#"OBSTACLE FILE "a.geojson" WHERE use = door OFFSET (40 0)"#, "these obstacles miss their floor"),
        (r#"WALKABLE FILE "a.geojson" OFFSET (691000 0)"#, "lies far from that of the first file"),
        (r#"OBSTACLE HEIGHT 3.5 FILE "a.geojson" WHERE use = door"#, "no floor at a height of 3.5 m"),
        ("UNITS CM WALKABLE HEIGHT 350 (0 0) (900 900)", "this floor lies at a height of 350 m"),
    ] {
        let said = problems(&format!("{floor}\n{more}"), &hall(&[json!("a")]));
        assert!(said.contains(wanted), "{said}");
    }
}

#[test]
fn a_room_with_no_way_to_any_exit_is_found_and_marked() {
    let scene = "WALKABLE (0 0) (20 10)  OBSTACLE (12 0) (12.2 9.7)
        store REGION (0 0) (12 10) TAG rooms  east REGION (19 0) (20 2) TAG exits  north REGION (19 8) (20 10) TAG exits
        GROUP g SIZE 5 IN store GOES TO ANY exits LEAVES";
    let said = problems(scene, "");
    assert!(
        said.contains("`g` cannot reach any of `exits`: the gap at") && said.contains("0.3 m wide"),
        "{said}"
    );
    let notes = Project::new(&[("a.vic", scene)]).call("plan a.vic -o a.svg").stderr;
    assert!(notes.contains("note: 120.0 m² are cut off"), "{notes}");
}
