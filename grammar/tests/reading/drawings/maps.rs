//! GeoJSON: its properties, and its degrees.

use super::outcome;

fn feature(properties: &str, [x0, y0, x1, y1]: [f64; 4]) -> String {
    let ring = format!("[[{x0},{y0}],[{x1},{y0}],[{x1},{y1}],[{x0},{y1}],[{x0},{y0}]]");
    format!(
        r#"{{"type":"Feature","properties":{{{properties}}},"geometry":{{"type":"Polygon","coordinates":[{ring}]}}}}"#
    )
}

fn collection(members: &str, features: &[String]) -> String {
    format!(r#"{{"type":"FeatureCollection",{members}"features":[{}]}}"#, features.join(","))
}

#[test]
fn where_picks_by_properties() {
    let file = &collection(
        "",
        &[
            feature(r#""use":"floor","level":0,"layer":"hall""#, [0.0, 0.0, 4.0, 4.0]),
            feature(r#""use":"Ramp","level":"0""#, [4.0, 0.0, 6.0, 1.0]),
            feature(r#""use":"floor","level":-1.0"#, [0.0, 0.0, 9.0, 9.0]),
            r#"{"type":"Feature","properties":null,"geometry":null}"#.into(),
        ],
    );
    outcome(r#"WALKABLE @ WHERE use = "floor", ramp AND level = 0"#, file).is(18.0, [0.0, 0.0, 6.0, 4.0]);
    outcome("WALKABLE @ WHERE level = -1", file).is(81.0, [0.0, 0.0, 9.0, 9.0]);
    outcome("WALKABLE @ LAYER hall", file).is(16.0, [0.0, 0.0, 4.0, 4.0]);
    outcome("WALKABLE @ WHERE use = flor", file).says("did you mean `floor`? its values are `Ramp`, `floor`");
    outcome("WALKABLE @ WHERE kind = floor", file).says("its properties are `layer`, `level`, `use`");
}

/// At 48° north, a degree is 74,625 m to the east and 111,190 m to the north.
#[test]
fn degrees_and_web_mercator_become_metres() {
    let (area, bounds) = (74.625 * 111.19, [0.0, 0.0, 74.625, 111.19]);
    outcome("WALKABLE @", feature("", [11.0, 48.0, 11.001, 48.001])).is(area, bounds);
    outcome("WALKABLE @", feature("", [-70.001, -48.001, -70.0, -48.0])).is(area, bounds);
    let crs = r#""crs":{"type":"name","properties":{"name":"urn:ogc:def:crs:EPSG::3857"}},"#;
    let corners = [1_224_514.399, 6_106_854.835, 1_224_625.718, 6_107_021.201];
    outcome("WALKABLE @", collection(crs, &[feature("", corners)])).is(area, bounds);
}

#[test]
fn metres_stay_metres() {
    for corners in [[11.0, 48.0, 13.0, 49.0], [395_000.0, 5_268_000.0, 395_002.0, 5_268_001.0]] {
        outcome("WALKABLE @", feature("", corners)).is(2.0, corners);
    }
}

#[test]
fn a_feature_far_from_the_rest_is_refused() {
    let features = [feature("", [11.0, 48.0, 11.001, 48.001]), feature("", [0.0, 0.0, 0.001, 0.001])];
    outcome("WALKABLE @", collection("", &features)).says("more than 200 km from the scene's origin");
}
