//! Describes the set, as the JSON that `page/3d/types.js` calls `SetData`.

use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::figures::{indices, normals, points};
use super::scene::list;
use crate::figures::set::{Prop, PropKind, Solid, building, colours_of, props_of, vehicle_model};
use crate::figures::stage::Stage;
use crate::{VehicleKind, World};
use crowdc_compiler::streets::Kind;

/// Of a level's mesh with more triangles, the page gets only the ground.
const MOST_SCENERY: usize = 200_000;

pub fn describe(world: &World) -> Value {
    let stage = Stage::of(world);
    let pieces = list(
        building(world, stage, MOST_SCENERY),
        |piece| json!({ "solid": solid(&piece.solid), "storey": piece.storey, "isWall": piece.is_wall, "isTiled": piece.is_tiled }),
    );
    // Objects that look alike share a model.
    let (mut models, mut numbers) = (Vec::new(), FxHashMap::default());
    let model_of = list(world.objects(), |object| {
        let model = list(props_of(&object), prop);
        let number = numbers.entry(model.to_string()).or_insert_with(|| {
            models.push(model);
            models.len() - 1
        });
        (*number).into()
    });
    let vehicles = list(VehicleKind::ALL.into_iter().filter(|_| world.scene().streets().is_some()), vehicle);
    json!({ "origin": stage.origin, "pieces": pieces, "models": models, "modelOf": model_of, "vehicles": vehicles })
}

/// The page stretches it to each vehicle's length and width.
fn vehicle(kind: VehicleKind) -> Value {
    let usual = Kind::ALL[kind as usize].usual_measures();
    let (length, width) = (usual.length / f64::from(usual.sections()), usual.width);
    let [paint, trim] = vehicle_model(kind, length, width, colours_of(kind)[0]).map(|it| solid(&it));
    json!({ "name": kind.name(), "length": length, "width": width, "paint": paint, "trim": trim, "colours": colours_of(kind) })
}

fn solid(solid: &Solid) -> Value {
    json!({
        "colour": solid.material().colour,
        "positions": points(solid.positions.iter().copied()),
        "normals": normals(solid.normals.iter().map(|&normal| (normal, 0))),
        "triangles": indices(solid.triangles.as_flattened().iter().copied(), solid.positions.len()),
    })
}

fn prop(prop: Prop) -> Value {
    let (kind, index) = match prop.kind {
        PropKind::Footprint(index) => ("footprint", index),
        PropKind::Part(index) => ("part", index),
        PropKind::Shape(index) => ("shape", index),
    };
    let [least, most] = prop.solid.bounds();
    json!({
        "kind": kind,
        "index": index,
        "solid": solid(&prop.solid),
        "centre": least.midpoint(most),
        "isOnlyHeld": prop.is_only_held,
        "frames": list(prop.frames, points),
    })
}
