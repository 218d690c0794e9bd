//! The library's plain data as JSON, with the fields that `crowdc/_data.py` and `crowdc/_scene.py` declare. A floor
//! goes by its number, as in a script.

use crowdc::report::plan_svg;
use crowdc::{
    AgentView, Diagnostic, Hand, HandTarget, Island, Object, Polygon, Report, Scene, Summary, Trouble, Venue,
    World,
};
use serde_json::{Value, json};

use crate::agents::by_id;

pub fn diagnostics(all: &[Diagnostic]) -> Value {
    let describe = |found: &Diagnostic| {
        let labels = found.labels().into_iter().map(|label| {
            let before = label.source.get(..label.bytes.start).unwrap_or_default();
            json!({
                "file": label.file, "line": before.split('\n').count(), "text": label.source.get(label.bytes),
                "note": label.note,
            })
        });
        json!({
            "file": found.file, "line": found.line, "column": found.column, "is_error": found.is_error,
            "code": found.code, "message": found.message, "help": found.help, "labels": Value::from_iter(labels),
        })
    };
    all.iter().map(describe).collect()
}

pub fn report(report: &Report) -> Value {
    json!({ "notes": report.notes, "warnings": diagnostics(&report.warnings) })
}

pub fn troubles(all: &[Trouble]) -> Value {
    let describe = |Trouble { count, is_trapped, place, cause, .. }: &Trouble| json!({ "count": count, "is_trapped": is_trapped, "place": place, "cause": cause });
    all.iter().map(describe).collect()
}

pub fn summary(summary: &Summary) -> Value {
    let mut fields = json!(summary);
    fields["troubles"] = troubles(&summary.troubles);
    fields
}

pub fn floor_numbers(scene: Scene) -> Vec<i64> {
    scene.floors().map(|floor| floor.number).collect()
}

pub fn scene(scene: Scene) -> Value {
    let numbers = floor_numbers(scene);
    let closed = Vec::from_iter(scene.closed_places());
    let polygons = |all: &[Polygon]| {
        Value::from_iter(all.iter().map(|area| json!({ "outline": area.outline, "holes": area.holes })))
    };
    let floors = scene.floors().map(|floor| {
        json!({
            "number": floor.number, "height": floor.height, "walkable": polygons(&floor.walkable),
            "obstacles": polygons(&floor.obstacles),
        })
    });
    let stairs = scene.stairs().map(|stairs| {
        json!({
            "name": stairs.name, "ends": stairs.ends, "floors": stairs.floors.map(|floor| numbers[floor]),
            "width": stairs.width, "is_escalator": stairs.is_escalator,
        })
    });
    let places = scene.places().enumerate().map(|(index, place)| {
        json!({
            "name": place.name(), "floor": numbers[place.floor()], "position": place.position(),
            "region": place.region(), "bounds": place.bounds(), "area": place.area(),
            "is_closed": closed.contains(&index),
        })
    });
    let declared = Vec::from_iter(scene.machines());
    let machines = declared.iter().map(|machine| {
        let children = machine.children.iter().map(|&(name, index)| (name, declared[index].name));
        json!({
            "name": machine.name, "states": machine.states, "children": Value::from_iter(children),
            "is_agent_type": machine.is_agent_type,
        })
    });
    json!({
        "duration": scene.duration(), "floors": Value::from_iter(floors), "stairs": Value::from_iter(stairs),
        "places": Value::from_iter(places), "machines": Value::from_iter(machines),
        "groups": Value::from_iter(scene.groups()), "emotions": Value::from_iter(scene.emotions()),
        "globals": Value::from_iter(scene.globals()),
    })
}

pub fn plan(world: &World) -> Value {
    let numbers = floor_numbers(world.scene());
    let describe =
        |Island { floor, rings, area, .. }| json!({ "floor": numbers[floor], "rings": rings, "area": area });
    let islands = world.scene().islands().into_iter().map(describe);
    json!({ "svg": plan_svg(world), "islands": Value::from_iter(islands) })
}

pub fn served(world: &World) -> Value {
    let objects = Vec::from_iter(world.scene().objects());
    world.served().map(|(id, object)| json!([id, objects[object]])).collect()
}

pub fn agent(scene: Scene, agent: AgentView) -> Value {
    let (body, activity) = (agent.body(), agent.activity());
    let declared = Vec::from_iter(scene.machines());
    let mut machines = Vec::new();
    agent.visit_machines(|running| {
        let machine = &declared[running.machine];
        machines.push(json!({
            "name": machine.name, "state": running.state.map(|state| &machine.states[state]),
            "depth": running.depth, "is_suspended": running.is_suspended,
        }));
    });
    let stairs = agent.stairs().and_then(|index| scene.stairs().nth(index));
    let attendance = agent.attendance();
    let venue = attendance.and_then(|attendance| match attendance.venue {
        Venue::Object(index) => scene.objects().nth(index),
        Venue::ActionPoint(index) => scene.places().nth(index).map(|place| place.name()),
        _ => None,
    });
    json!({
        "id": body.id, "position": body.position, "heading": body.heading.map(f64::from),
        "velocity": body.velocity.map(f64::from), "wish": body.wish.map(f64::from), "radius": f64::from(body.radius),
        "floor": floor_numbers(scene)[agent.floor()], "stairs": stairs.map(|stairs| stairs.name),
        "group": agent.group_name(), "machine": activity.machine, "state": activity.state, "action": activity.action,
        "machines": machines, "direction": agent.direction().map(|direction| direction.map(f64::from)),
        "delay": agent.delay(), "is_riding": agent.is_riding(), "venue": venue,
        "is_waiting": attendance.is_some_and(|attendance| attendance.is_waiting),
    })
}

pub fn vehicles(world: &World) -> Value {
    let rows = world.vehicle_views().map(|view| {
        let (body, driver) = (view.body(), view.driver());
        let ([x, y, z], activity) = (body.position, driver.activity());
        let heading = libm::atan2(body.heading[1], body.heading[0]);
        let row = json!([
            body.id,
            body.kind.name(),
            x,
            y,
            z,
            heading,
            body.speed,
            body.length,
            body.width,
            view.passengers(),
            driver.group_name(),
            activity.machine,
            activity.state,
        ]);
        (body.id, row)
    });
    by_id(rows).into()
}

pub fn body_states(world: &World) -> Value {
    let scene = world.scene();
    let (objects, characters) = (Vec::from_iter(scene.objects()), Vec::from_iter(scene.characters()));
    let rows = world.agent_views().map(|view| {
        let state = view.body_state();
        let [left, right] = state.hands.map(|it| hand(it, &objects));
        let fields = json!({
            "id": state.id, "character": view.character().map(|index| characters[index]),
            "clip": state.clip.map(|it| it.name), "clip_start": state.clip.map(|it| it.start),
            "clip_length": state.clip.and_then(|it| it.length), "posture": state.posture, "mood": f64::from(state.mood),
            "gait_phase": f64::from(state.gait_phase), "gait_velocity": state.gait_velocity.map(f64::from),
            "gaze": state.gaze, "left_hand": left, "right_hand": right,
        });
        (state.id, fields)
    });
    by_id(rows).into()
}

fn hand(Hand { reach, holds, .. }: Hand, objects: &[&str]) -> Value {
    let target = reach.map(|reach| match reach.target {
        HandTarget::Point(point) => json!(point),
        HandTarget::Mouth => json!("mouth"),
        HandTarget::Ahead => json!("ahead"),
    });
    json!({
        "target": target, "shape": reach.map(|it| format!("{:?}", it.shape).to_lowercase()),
        "start": reach.map(|it| it.start), "length": reach.map(|it| it.length), "holds": holds.map(|it| it.part),
        "object": holds.and_then(|it| Some(objects[it.object?])), "item": holds.map(|it| it.item),
    })
}

pub fn object(object: Object) -> Value {
    let parts = object.parts.iter().map(|part| {
        json!({
            "name": part.name, "item": part.item, "is_shown": part.is_shown, "translation": part.translation,
            "degrees": part.degrees, "rotation": part.rotation, "outline": part.outline,
        })
    });
    let footprints = object.footprints.iter().map(|footprint| {
        json!({
            "outline": footprint.outline, "height": footprint.height, "is_fixed": footprint.is_fixed,
            "is_solid": footprint.is_solid,
        })
    });
    let readings = object.readings.iter().map(|reading| {
        (reading.name, if reading.is_boolean { json!(reading.value != 0.0) } else { json!(reading.value) })
    });
    json!({
        "name": object.name, "type": object.type_name, "position": object.position, "axis": object.axis,
        "travelled": object.travelled, "parts": Value::from_iter(parts), "footprints": Value::from_iter(footprints),
        "readings": Value::from_iter(readings),
    })
}
