//! A scene's geometry as plain data, to be drawn after its world has gone.

use glam::DVec2;
use serde::{Deserialize, Serialize};

use crate::{Place, Streets, World};

pub type Point = [f64; 2];

/// Around what stands on an open plane, this many metres of it are shown.
const MARGIN: f64 = 5.0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    /// In the order of the scene.
    pub floors: Vec<FloorPlan>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FloorPlan {
    pub number: i64,
    pub height: f64,
    /// The lowest and the highest corner of the box around all that is drawn.
    pub bounds: [Point; 2],
    pub ground: Vec<Vec<Point>>,
    pub is_apart: bool,
    /// The rings of all ground that is cut off.
    pub islands: Vec<Vec<Point>>,
    pub features: Vec<Feature>,
    /// The rings of the carriageway.
    #[serde(default)]
    pub roadway: Vec<Vec<Point>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Feature {
    pub name: String,
    pub kind: Kind,
    /// One point, or the corners of an area. Those of stairs begin with the side that runs from their first end.
    pub outline: Vec<Point>,
}

#[derive(Copy, Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Kind {
    Place,
    Object,
    /// With its index in the scene.
    Stairs(usize),
}

impl Plan {
    pub fn of(world: &World) -> Plan {
        let scene = world.scene();
        let mut floors = Vec::new();
        for (index, floor) in scene.floors().enumerate() {
            let ground = scene.ground(index);
            floors.push(FloorPlan {
                number: floor.number,
                height: floor.height,
                is_apart: floor.is_apart,
                ground,
                ..Default::default()
            });
        }
        for island in scene.islands() {
            floors[island.floor].islands.extend(island.rings);
        }
        for polygon in scene.streets().into_iter().flat_map(Streets::roadway) {
            floors[0].roadway.push(polygon.outline.into());
            floors[0].roadway.extend_from_slice(polygon.holes);
        }
        // A town has thousands of doorways and crossings, which would hide all else.
        let is_shown = |&place: &Place| {
            !scene.streets().is_some_and(|it| it.has_made(place))
                || place.tags().any(|tag| tag.ends_with("_stop"))
        };
        for place in scene.places().filter(is_shown) {
            let outline = place.region().map_or_else(|| Vec::from_iter(place.position()), Vec::from);
            floors[place.floor()].features.push(Feature {
                name: place.name().into(),
                kind: Kind::Place,
                outline,
            });
        }
        for (index, stairs) in scene.stairs().enumerate() {
            let [from, to] = stairs.ends.map(DVec2::from);
            let half = (to - from).normalize_or_zero().perp() * stairs.width / 2.0;
            let outline = [from - half, to - half, to + half, from + half].map(Point::from).to_vec();
            let feature = Feature { name: stairs.name.into(), kind: Kind::Stairs(index), outline };
            for (_, floor) in floors.iter_mut().enumerate().filter(|(at, _)| stairs.floors.contains(at)) {
                floor.features.push(feature.clone());
            }
        }
        for object in world.objects() {
            let [x, y, height] = object.position;
            let mut outlines: Vec<_> =
                object.footprints.iter().map(|it| (it.height, it.outline.to_vec())).collect();
            if outlines.is_empty() {
                outlines.push((height, vec![[x, y]]));
            }
            for (height, outline) in outlines {
                let [x, y] = outline.first().copied().unwrap_or([x, y]);
                let feature = Feature { name: object.name.into(), kind: Kind::Object, outline };
                floors[scene.floor_at([x, y, height])].features.push(feature);
            }
        }
        for (index, floor) in floors.iter_mut().enumerate() {
            floor.bounds = bounds_of(world, index, floor);
        }
        Plan { floors }
    }
}

impl Feature {
    pub fn bounds(&self) -> [DVec2; 2] {
        box_around(self.outline.iter().copied())
    }
}

pub fn box_around(points: impl IntoIterator<Item = Point>) -> [DVec2; 2] {
    let empty = [DVec2::INFINITY, DVec2::NEG_INFINITY];
    points
        .into_iter()
        .map(DVec2::from)
        .fold(empty, |[least, most], point| [least.min(point), most.max(point)])
}

fn bounds_of(world: &World, index: usize, drawn: &FloorPlan) -> [Point; 2] {
    let open = world.scene().floors().nth(index).filter(|floor| floor.walkable.is_empty());
    let features = drawn.features.iter().filter(|feature| open.is_some() || feature.kind != Kind::Place);
    let mut points: Vec<Point> = features.flat_map(|feature| &feature.outline).copied().collect();
    let margin = if open.is_some() { MARGIN } else { 0.0 };
    if let Some(floor) = open {
        points.extend(floor.obstacles.iter().flat_map(|obstacle| obstacle.outline));
        let people = world.agent_views().filter(|agent| agent.floor() == index);
        points.extend(people.map(|agent| [agent.body().position[0], agent.body().position[1]]));
    } else {
        points.extend(drawn.ground.iter().chain(&drawn.roadway).flatten());
        // A place that lies off the plan is a mistake that the picture must show.
        let [least, most] = box_around(drawn.ground.iter().flatten().copied());
        let is_off = |it: &&Feature| (least - it.bounds()[1]).max(it.bounds()[0] - most).max_element() > 0.0;
        points.extend(drawn.features.iter().filter(is_off).flat_map(|feature| &feature.outline));
    }
    if points.is_empty() {
        points.push([0.0; 2]);
    }
    let [least, most] = box_around(points);
    [least - margin, (most + margin).max(least + 1.0)].map(Into::into)
}
