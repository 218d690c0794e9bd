//! Reads GeoJSON, and tells whether it is in degrees.

use geojson::{GeoJson, Geometry, GeometryValue, JsonValue, Position};
use glam::DVec2;

use super::degrees::RADIUS;
use super::{Document, Fault, Feature, Figure, MAX_NESTING, Point, Polygon, widen};
use crate::source;

/// The codes of Web Mercator, whose metres are true only at the equator.
const WEB_MERCATOR: [&str; 3] = ["3857", "900913", "102100"];

/// Reads one object, or several one after another.
pub fn read(bytes: &[u8]) -> Result<Document, Fault> {
    let text = source::decode(bytes)
        .map_err(|why| Fault::new("not-text", format!("cannot be read: {why}"), "save the file as UTF-8"))?;
    let mut features = Vec::new();
    let mut is_mercator = false;
    for object in serde_json::Deserializer::from_str(&text).into_iter::<GeoJson>() {
        let (read, others) = match object.map_err(|error| fault(&error))? {
            GeoJson::FeatureCollection(all) => (all.features, all.foreign_members),
            GeoJson::Feature(mut one) => {
                let others = one.foreign_members.take();
                (vec![one], others)
            }
            GeoJson::Geometry(mut one) => {
                let others = one.foreign_members.take();
                (vec![one.into()], others)
            }
        };
        let system = others.as_ref().and_then(|it| it.get("crs")?["properties"]["name"].as_str());
        is_mercator |= system
            .and_then(|name| name.rsplit([':', '/']).next())
            .is_some_and(|code| WEB_MERCATOR.contains(&code));
        for feature in read {
            features.push(convert(feature)?);
        }
    }
    if features.iter().all(|it| it.figures.is_empty()) {
        return Err(Fault::new("bad-plan", "has no geometry", "export the floor and its walls as polygons"));
    }
    if is_mercator {
        for point in features.iter_mut().flat_map(|it| &mut it.figures).flat_map(Figure::points_mut) {
            *point = [point[0] / RADIUS, libm::atan(libm::sinh(point[1] / RADIUS))].map(f64::to_degrees);
        }
    }
    Ok(Document::Features { is_in_degrees: is_mercator || is_in_degrees(&features), features })
}

fn fault(error: &serde_json::Error) -> Fault {
    if error.to_string().starts_with("recursion limit") {
        let message = format!("is nested more than {} deep, at line {}", 2 * MAX_NESTING - 1, error.line());
        return Fault::new("too-deep", message, "list the features in one collection");
    }
    let help = if error.is_eof() {
        "it is cut short; export or copy it again"
    } else {
        "export it again as GeoJSON"
    };
    let why: String = error.to_string().chars().filter(|it| !it.is_control()).take(300).collect();
    Fault::new("bad-plan", format!("is not GeoJSON: {why}"), help)
}

fn convert(read: geojson::Feature) -> Result<Feature, Fault> {
    let mut feature = Feature::default();
    for (key, value) in read.properties.into_iter().flatten() {
        match value {
            JsonValue::Null => {}
            JsonValue::String(text) => feature.properties.push((key, text)),
            other => feature.properties.push((key, other.to_string())),
        }
    }
    if let Some(geometry) = &read.geometry {
        feature.add(geometry)?;
    }
    Ok(feature)
}

impl Feature {
    fn add(&mut self, geometry: &Geometry) -> Result<(), Fault> {
        match &geometry.value {
            GeometryValue::Point { coordinates } => self.add_points(std::slice::from_ref(coordinates)),
            GeometryValue::MultiPoint { coordinates } => self.add_points(coordinates),
            GeometryValue::LineString { coordinates } => self.add_line(coordinates),
            GeometryValue::MultiLineString { coordinates } => {
                coordinates.iter().try_for_each(|it| self.add_line(it))
            }
            GeometryValue::Polygon { coordinates } => self.add_polygon(coordinates),
            GeometryValue::MultiPolygon { coordinates } => {
                coordinates.iter().try_for_each(|it| self.add_polygon(it))
            }
            GeometryValue::GeometryCollection { geometries } => {
                geometries.iter().try_for_each(|it| self.add(it))
            }
        }
    }

    fn add_points(&mut self, positions: &[Position]) -> Result<(), Fault> {
        let points = self.points(positions)?;
        self.figures.extend(points.into_iter().map(Figure::Point));
        Ok(())
    }

    fn add_line(&mut self, positions: &[Position]) -> Result<(), Fault> {
        let points = self.points(positions)?;
        if !points.is_empty() {
            self.figures.push(Figure::Line { points, is_closed: false, width: 0.0 });
        }
        Ok(())
    }

    fn add_polygon(&mut self, written: &[Vec<Position>]) -> Result<(), Fault> {
        let mut rings = Vec::new();
        for positions in written {
            let mut ring = self.points(positions)?;
            if ring.len() > 1 && ring.first() == ring.last() {
                ring.pop();
            }
            rings.push(ring);
        }
        let mut rings = rings.into_iter();
        if let Some(outline) = rings.next().filter(|ring| !ring.is_empty()) {
            self.figures.push(match outline.len() {
                ..3 => Figure::Line { points: outline, is_closed: false, width: 0.0 },
                _ => Figure::Area(Polygon { outline, holes: rings.filter(|ring| ring.len() > 2).collect() }),
            });
        }
        Ok(())
    }

    /// Also notes their heights.
    fn points(&mut self, positions: &[Position]) -> Result<Vec<Point>, Fault> {
        let mut points = Vec::new();
        for position in positions {
            let [x, y, ref rest @ ..] = *position.as_slice() else {
                let message = format!("has the position {:?}, which lacks a coordinate", position.as_slice());
                return Err(Fault::new("bad-point", message, "write `[x, y]`"));
            };
            if let Some(&height) = rest.first() {
                widen(&mut self.heights, height);
            }
            points.push([x, y]);
        }
        points.dedup();
        Ok(points)
    }
}

/// The numbers decide, since many tools write metres with no `crs`, or with that of degrees. They are degrees if they
/// could be, and if the plan or its usual figure would be too small to stand on in metres.
fn is_in_degrees(features: &[Feature]) -> bool {
    fn side<'a>(points: impl Iterator<Item = &'a Point>) -> f64 {
        let bounds = points.map(|&it| [DVec2::from(it); 2]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
        bounds.map_or(0.0, |[least, most]| (most - least).max_element())
    }
    let figures = || features.iter().flat_map(|it| &it.figures);
    let points = || figures().flat_map(Figure::paths).flatten();
    let mut sides: Vec<_> =
        figures().map(|it| side(it.paths().flatten())).filter(|&side| side > 0.0).collect();
    sides.sort_by(f64::total_cmp);
    points().all(|[x, y]| x.abs() <= 360.0 && y.abs() <= 90.0)
        && (side(points()) < 0.2 || sides.get(sides.len() / 2).is_some_and(|&usual| usual < 0.02))
}
