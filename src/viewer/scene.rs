//! Describes what only an edit changes, as the JSON that `page/types.js` calls `Scene`.

use serde_json::{Value, json};

use super::{figures, set, traffic};
use crate::figures::cast::Cast;
use crate::{Floor, HeightMap, Machine, Object, Place, Polygon, Revision, Stairs, World};

/// What the frames of one revision of a scene refer to.
#[derive(Debug)]
pub struct Staging {
    revision: Revision,
    pub cast: Cast,
}

impl Staging {
    pub fn of(world: &World) -> Staging {
        Staging { revision: world.scene().revision(), cast: Cast::of(world) }
    }

    pub fn is_of(&self, world: &World) -> bool {
        self.revision == world.scene().revision()
    }

    pub fn describe(&self, world: &World, title: &str) -> String {
        let scene = world.scene();
        json!({
            "title": title,
            "dt": world.dt(),
            "floors": list(scene.floors().enumerate(), |(index, it)| floor(it, scene.height_map(index))),
            "stairs": list(scene.stairs(), stairs),
            "places": list(scene.places(), |it| place(it, scene.streets().is_some_and(|streets| streets.has_made(it)))),
            "streets": scene.streets().map(traffic::describe),
            "objects": list(world.objects(), object),
            "machines": list(scene.machines(), machine),
            "groups": list(scene.groups(), Value::from),
            "emotions": list(scene.emotions(), Value::from),
            "set": set::describe(world),
            "characters": list(&self.cast.figures[1..], |figure| figures::describe(figure)),
        })
        .to_string()
    }
}

pub fn list<T>(items: impl IntoIterator<Item = T>, describe: impl FnMut(T) -> Value) -> Value {
    items.into_iter().map(describe).collect()
}

pub fn rings(polygon: &Polygon) -> Value {
    let holes = polygon.holes.iter().map(Vec::as_slice);
    list(std::iter::once(polygon.outline).chain(holes), |ring| json!(ring))
}

fn floor(floor: Floor, map: Option<HeightMap>) -> Value {
    json!({
        "number": floor.number,
        "height": floor.height,
        "isApart": floor.is_apart,
        "relief": map.map(|HeightMap { origin, side, columns, heights }| {
            let centimetres = list(heights, |height| json!(height.map(|it| (100.0 * it).round() as i64)));
            json!({ "origin": origin, "side": side, "columns": columns, "centimetres": centimetres })
        }),
        "walkable": list(&floor.walkable, rings),
        "obstacles": list(&floor.obstacles, rings),
    })
}

fn stairs(stairs: Stairs) -> Value {
    json!({
        "name": stairs.name,
        "floors": stairs.floors,
        "ends": stairs.ends,
        "width": stairs.width,
        "isEscalator": stairs.is_escalator,
    })
}

fn place(place: Place, is_landmark: bool) -> Value {
    json!({
        "isLandmark": is_landmark,
        "name": place.name(),
        "floor": place.floor(),
        "position": place.position(),
        "region": place.region(),
    })
}

fn object(object: Object) -> Value {
    json!({
        "name": object.name,
        "type": object.type_name,
        "readings": list(&object.readings, |reading| {
            json!({ "name": reading.name, "isBoolean": reading.is_boolean, "value": reading.initial_value })
        }),
        "origin": ([0, 1, 2].map(|axis| object.position[axis] - object.travelled[axis])),
        "axis": object.axis,
        "footprints": list(&object.footprints, |footprint| {
            json!({ "points": footprint.outline, "height": footprint.height, "isFixed": footprint.is_fixed })
        }),
        "parts": list(&object.parts, |part| {
            json!({ "name": part.name, "outline": part.outline, "base": part.base, "place": part.place, "isFixed": part.is_fixed })
        }),
        "shapes": object.shapes.len(),
    })
}

fn machine(machine: Machine) -> Value {
    let mut states = machine.states.to_vec();
    if machine.is_agent_type {
        states[0] = "(idle)".into();
    }
    json!({
        "name": machine.name,
        "states": states,
        "children": list(&machine.children, |(name, machine)| json!({ "name": name, "machine": machine })),
    })
}
