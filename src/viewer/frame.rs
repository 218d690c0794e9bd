//! Packs the world at one step into a row of LEB128 numbers, which `page/frame.js` unpacks.
//!
//! In order: the step, whether it runs, the population, and five lists, each after its length: closed places,
//! the poses of objects that are not at rest, looks, agents, and gestures. A *look* is what many agents have in common.
//! With streets, the lists of `traffic.rs` follow.

use std::f64::consts::TAU;

use rustc_hash::FxHashMap;

use super::gestures::{Repertoire, push_gesture};
use super::numbers::{Numbers, hundredths, rounded, thousandths};
use super::traffic;
use crate::figures::cast::Cast;
use crate::{AgentView, Object, World};

/// Of a larger crowd, only every second, third, … id is shown.
const MAX_AGENTS: usize = 200_000;
/// A heading is one of this many directions, so that it fits a byte.
const DIRECTIONS: f64 = 128.0;
/// A speed is in sixteenths of a metre a second, and a phase in so many parts of a cycle.
const SPEEDS: f64 = 16.0;
const PHASES: f32 = 128.0;

pub fn pack(world: &World, cast: &Cast, is_running: bool) -> Vec<u8> {
    let mut frame = Numbers::default();
    frame.push(world.steps());
    frame.push(is_running);
    frame.push(world.population() as u64);
    frame.push(world.scene().closed_places().count() as u64);
    for place in world.scene().closed_places() {
        frame.push(place as u64);
    }

    let mut poses = Numbers::default();
    let mut count = 0;
    for (index, object) in (0..).zip(world.objects()) {
        count += usize::from(push_pose(&mut poses, index, &object));
    }
    frame.push_list(count, &poses);
    push_agents(&mut frame, world, cast);
    frame.0
}

/// Pushes nothing for an object that is at rest. Returns whether it has pushed a pose.
fn push_pose(poses: &mut Numbers, index: u32, object: &Object) -> bool {
    let start = poses.0.len();
    poses.push(index);
    let pose = poses.0.len();
    for metres in object.travelled {
        poses.push_signed(thousandths(metres));
    }
    for footprint in &object.footprints {
        poses.push(!footprint.is_solid);
    }
    for part in &object.parts {
        poses.push(!part.is_shown);
        for axis in 0..3 {
            poses.push_signed(thousandths(part.translation[axis] - part.place[axis]));
        }
        let [x, y, z, w] = part.rotation;
        for value in [x, y, z, w - 1.0] {
            poses.push_signed(thousandths(value));
        }
    }
    for shape in &object.shapes {
        poses.push_signed(thousandths(shape.value));
    }
    // Each reading that has changed follows its number, which counts from 1.
    for (number, reading) in (1_u32..).zip(&object.readings) {
        if reading.value != reading.initial_value {
            poses.push(number);
            poses.push_signed(hundredths(reading.value));
        }
    }
    poses.push(0_u8);
    let is_at_rest = poses.0[pose..].iter().all(|&byte| byte == 0);
    if is_at_rest {
        poses.0.truncate(start);
    }
    !is_at_rest
}

struct Row {
    id: u64,
    position: [i64; 3],
    look: u32,
    heading: u8,
    /// It is negative for one who walks backward.
    speed: i16,
    phase: u8,
}

fn push_agents(frame: &mut Numbers, world: &World, cast: &Cast) {
    let every = world.population().div_ceil(MAX_AGENTS).max(1) as u64;
    let floors = world.scene().floors().len();
    let is_agent_type: Vec<_> = world.scene().machines().map(|machine| machine.is_agent_type).collect();
    let mut looks = Numbers::default();
    let mut look = Numbers::default();
    let mut indices = FxHashMap::<Vec<u8>, u32>::default();
    let mut index_of = |look: &Numbers| {
        indices.get(&look.0).copied().unwrap_or_else(|| {
            looks.0.extend(&look.0);
            indices.insert(look.0.clone(), indices.len() as u32);
            indices.len() as u32 - 1
        })
    };
    let mut rows = Vec::with_capacity(world.population().min(MAX_AGENTS));
    let mut repertoire = Repertoire::new(cast);
    let (mut gestures, mut gesture_count) = (Numbers::default(), 0);
    for agent in world.agent_views() {
        let body = agent.body();
        if every > 1 && !body.id.is_multiple_of(every) {
            continue;
        }
        look.0.clear();
        push_look(&mut look, &agent, floors, &is_agent_type);
        let state = agent.body_state();
        let is_acting = repertoire.push_role(&mut look, cast.figure_of(world, &agent), &state);
        gesture_count += usize::from(push_gesture(&mut gestures, world, body.position, &state, is_acting));
        let index = index_of(&look);
        let [x, y] = body.heading;
        let turns = f64::from(libm::atan2f(y, x)) / TAU + 1.0;
        let heading = ((turns * DIRECTIONS + 0.5) as u32 % DIRECTIONS as u32) as u8;
        let velocity = glam::Vec2::from(state.gait_velocity);
        let is_backward = velocity.dot(body.heading.into()) < -0.3 * velocity.length();
        let speed =
            rounded(f64::from(velocity.length()).min(100.0) * if is_backward { -SPEEDS } else { SPEEDS })
                as i16;
        let phase = (state.gait_phase * PHASES) as u8;
        rows.push(Row {
            id: body.id,
            position: body.position.map(hundredths),
            look: index,
            heading,
            speed,
            phase,
        });
    }
    let traffic = world.scene().streets().map(|_| {
        traffic::pack(world, |driver| {
            look.0.clear();
            push_look(&mut look, driver, floors, &is_agent_type);
            repertoire.push_role(&mut look, 0, &driver.body_state());
            index_of(&look)
        })
    });
    frame.push_list(indices.len(), &looks);

    // The agents go in the order of their ids, so that the page can pair the agents of two frames in one pass.
    rows.sort_by_key(|row| row.id);
    frame.push(rows.len() as u64);
    frame.0.reserve(rows.len() * 12);
    let has_heights = rows.iter().any(|row| row.position[2] != 0);
    frame.push(has_heights);
    let mut id = 0;
    let mut position = [0; 3];
    for row in rows {
        frame.push(row.id - id);
        for (now, last) in row.position.into_iter().zip(position).take(2 + usize::from(has_heights)) {
            frame.push_signed(now - last);
        }
        frame.push(row.heading);
        frame.push_signed(row.speed.into());
        if row.speed != 0 {
            frame.push(row.phase);
        }
        frame.push(row.look);
        id = row.id;
        position = row.position;
    }
    frame.push_list(gesture_count, &gestures);
    frame.0.extend(traffic.iter().flat_map(|it| &it.0));
}

fn push_look(look: &mut Numbers, agent: &AgentView, floors: usize, is_agent_type: &[bool]) {
    // The page numbers the stairs after the floors.
    look.push(agent.stairs().map_or_else(|| agent.floor(), |stairs| floors + stairs) as u64);
    look.push_signed(hundredths(agent.body().radius.into()));
    let group = agent.group();
    look.push(group.is_some());
    if let Some(group) = group {
        look.push(group.declared.map_or(0, |index| index as u64 + 1));
        look.push(group.number);
        look.push(group.emotion as u64);
    }
    agent.visit_machines(|running| {
        look.push(running.depth as u64 + 1);
        look.push(running.child as u64);
        look.push(running.machine as u64);
        // The first state of an agent type is that of being idle.
        let idle = is_agent_type[running.machine].then_some(0);
        look.push(running.state.or(idle).map_or(0, |state| state as u64 + 1));
        look.push(running.is_suspended);
    });
    look.push(0_u8);
}
