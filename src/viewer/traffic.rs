//! Streets and vehicles for the page: what `page/types.js` calls `Streets`, and the end of a frame.

use std::f64::consts::TAU;

use serde_json::{Value, json};

use super::numbers::{Numbers, hundredths, rounded};
use super::scene::{list, rings};
use crate::{AgentView, Streets, World};

/// A heading is one of this many directions.
const DIRECTIONS: f64 = 4096.0;

pub fn describe(streets: Streets) -> Value {
    let to_centimetre = |metres: f64| hundredths(metres) as f64 / 100.0;
    json!({
        "roadway": list(streets.roadway(), |polygon| rings(&polygon)),
        "stripes": list(streets.stripes(), |it| json!({
            "paint": format!("{:?}", it.paint).to_lowercase(),
            "width": it.width,
            "points": list(it.points, |point| json!(point.map(to_centimetre))),
            "dashes": it.dashes,
        })),
        "buildings": list(streets.buildings(), |it| list(it.outline, |corner| json!(corner.map(to_centimetre)))),
        "stopLines": list(streets.stop_lines(), |it| json!({ "position": it.position, "heading": it.heading, "width": it.width })),
    })
}

/// Two lists, each after its length: the light at each stop line, and the vehicles' rigid sections in the order of
/// their ids. `look_of` gives the index of a driver's look.
pub fn pack<'w>(world: &'w World, mut look_of: impl FnMut(&AgentView<'w>) -> u32) -> Numbers {
    let mut numbers = Numbers::default();
    numbers.push(world.lights().count() as u64);
    world.lights().for_each(|light| numbers.push(light as u8));

    let mut sections = Vec::new();
    for view in world.vehicle_views() {
        let look = look_of(&view.driver());
        sections.extend(view.sections().map(|body| (body, look)));
    }
    sections.sort_by_key(|(body, _)| body.id);
    numbers.push(sections.len() as u64);
    let mut id = 0;
    for (body, look) in sections {
        numbers.push(body.id - std::mem::replace(&mut id, body.id));
        numbers.push(body.kind as u8);
        numbers.push(look);
        let turns = libm::atan2(body.heading[1], body.heading[0]) / TAU;
        numbers.push_signed(rounded(turns * DIRECTIONS));
        for value in body.position.into_iter().chain([body.slope, body.speed, body.length, body.width]) {
            numbers.push_signed(hundredths(value));
        }
    }
    numbers
}
