//! What a host draws, in arrays that the world lends.

use std::ffi::{CString, c_char};
use std::ptr;

use crowdc::Happening;

use crate::bodies::{BodyState, Rotation};
use crate::level::Loss;
use crate::names::{Names, RecentNames};
use crate::status::{Outcome, Status, lend_text, non_null, text};
use crate::stopped::Stopped;
use crate::value::{Contents, Value};
use crate::vehicles::{StopLine, Vehicle};
use crate::world::{World, with};

/// An agent's body.
#[repr(C)]
#[derive(Copy, Clone)]
pub struct Agent {
    pub id: u64,
    pub position: [f64; 3],
    /// The direction in which it faces, of unit length.
    pub heading: [f32; 2],
    /// Its velocity over the last step.
    pub velocity: [f32; 2],
    /// The velocity that it chose in the last step. It differs from `velocity` only for an agent that the host moves.
    pub wish: [f32; 2],
    pub radius: f32,
}

/// What an agent is doing. Each name may be null. Names last as long as the world, and equal ones have one address.
#[repr(C)]
pub struct Activity {
    pub id: u64,
    /// The outermost of its machines that is in a state and not suspended.
    pub machine: *const c_char,
    pub state: *const c_char,
    /// The latest action that is underway: an ACTION, a `play`, a keyframe, a posture or a gesture.
    pub action: *const c_char,
}

/// One of an agent's machines, and its state. The names are those of CrowdcActivity.
#[repr(C)]
pub struct State {
    pub machine: *const c_char,
    pub state: *const c_char,
}

/// One PART of an object, or one item of an array of them, and what the commands have done to it.
#[repr(C)]
pub struct Part {
    pub name: *const c_char,
    pub item: u32,
    pub is_shown: bool,
    /// How far it has been moved, in the object's own coordinates. crowdc_part_rotations has its turns about any axis.
    pub translation: [f64; 3],
    pub degrees: f64,
}

/// A smart object as it stands.
#[repr(C)]
pub struct Object {
    pub name: *const c_char,
    pub position: [f64; 3],
    /// Where its own x axis points.
    pub axis: [f64; 2],
    pub parts: *const Part,
    pub part_count: usize,
}

/// One line of the trace, with the fields that the manual gives for its kind. The others are null or 0.
#[repr(C)]
pub struct Event {
    pub step: u64,
    /// "spawn", "leave", "transition", "arrive", "action", "event", "reaction", "control" or "interaction".
    pub kind: *const c_char,
    pub agent: u64,
    pub group: *const c_char,
    pub name: *const c_char,
    pub machine: *const c_char,
    pub from: *const c_char,
    pub to: *const c_char,
    pub place: *const c_char,
    pub object: *const c_char,
    pub behavior: *const c_char,
    pub phase: *const c_char,
    pub mode: *const c_char,
}

/// All that a world has given pointers to.
#[derive(Default)]
pub(crate) struct Lent {
    pub names: Names,
    agents: Vec<Agent>,
    activities: Vec<Activity>,
    states: Vec<State>,
    column: Vec<Value>,
    column_contents: Contents,
    objects: Vec<Object>,
    parts: Vec<Vec<Part>>,
    vertices: Vec<f64>,
    events: Vec<Event>,
    /// Groups come and go, so the names in events are not kept for good.
    event_texts: Vec<CString>,
    pub body_states: Vec<BodyState>,
    pub rotations: Vec<Rotation>,
    pub vehicles: Vec<Vehicle>,
    pub stop_lines: Vec<StopLine>,
    pub value_contents: Contents,
    pub snapshot: Vec<u8>,
    pub printed: CString,
    pub losses: Vec<Loss>,
    pub loss_texts: Vec<CString>,
    pub stopped: Vec<Stopped>,
    pub stopped_texts: Vec<CString>,
}

impl Agent {
    #[inline]
    pub(crate) fn of(
        crowdc::Agent { id, position, heading, velocity, wish, radius, .. }: crowdc::Agent,
    ) -> Agent {
        Agent { id, position, heading, velocity, wish, radius }
    }
}

impl Event {
    fn of(event: &crowdc::Event, texts: &mut Vec<CString>) -> Option<Event> {
        let mut keep = |text: &str| lend_text(texts, text);
        let [group, name, machine, from, to, place, object, behavior, phase, mode] = [ptr::null(); 10];
        let bare = |kind: &std::ffi::CStr, agent: &u64| Event {
            step: event.step,
            kind: kind.as_ptr(),
            agent: *agent,
            group,
            name,
            machine,
            from,
            to,
            place,
            object,
            behavior,
            phase,
            mode,
        };
        Some(match &event.happening {
            Happening::Spawn { agent, group, .. } => {
                Event { group: group.as_deref().map_or(ptr::null(), keep), ..bare(c"spawn", agent) }
            }
            Happening::Leave { agent, group, .. } => {
                Event { group: group.as_deref().map_or(ptr::null(), keep), ..bare(c"leave", agent) }
            }
            Happening::Transition { agent, machine, from, to, .. } => {
                Event { machine: keep(machine), from: keep(from), to: keep(to), ..bare(c"transition", agent) }
            }
            Happening::Arrive { agent, place, .. } => Event { place: keep(place), ..bare(c"arrive", agent) },
            Happening::Action { agent, name, phase, .. } => {
                Event { name: keep(name), phase: keep(phase), ..bare(c"action", agent) }
            }
            Happening::Event { name, group, .. } => {
                Event { name: keep(name), group: keep(group), ..bare(c"event", &0) }
            }
            Happening::Reaction { name, group, .. } => {
                Event { name: keep(name), group: keep(group), ..bare(c"reaction", &0) }
            }
            Happening::Control { group, mode, .. } => {
                Event { group: keep(group), mode: keep(mode), ..bare(c"control", &0) }
            }
            Happening::Interaction { agent, object, behavior, phase, .. } => Event {
                object: keep(object),
                behavior: keep(behavior),
                phase: keep(phase),
                ..bare(c"interaction", agent)
            },
            _ => return None,
        })
    }
}

/// Fills an array anew, once both outputs are known to be there.
pub(crate) unsafe fn lend<T>(
    first: *mut *const T,
    count: *mut usize,
    array: &mut Vec<T>,
    fill: impl FnOnce(&mut Vec<T>),
) -> Outcome {
    let first = non_null(first, "first")?;
    let count = non_null(count, "count")?;
    array.clear();
    fill(array);
    first.write(array.as_ptr());
    count.write(array.len());
    Ok(())
}

/// Everyone's body. The order may change with each step and each change to the world. Like each array below, it lasts
/// until the same function is called again on this world, or the world is freed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crowdc_agents(
    world: *mut World,
    first: *mut *const Agent,
    count: *mut usize,
) -> Status {
    with(world, |world, lent| {
        lend(first, count, &mut lent.agents, |all| all.extend(world.agents().map(Agent::of)))
    })
}

/// One agent's body.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crowdc_agent(world: *mut World, id: u64, agent: *mut Agent) -> Status {
    with(world, |world, _| {
        non_null(agent, "agent")?.write(Agent::of(world.agent(id)?));
        Ok(())
    })
}

/// What everyone is doing, in the order of crowdc_agents.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crowdc_activities(
    world: *mut World,
    first: *mut *const Activity,
    count: *mut usize,
) -> Status {
    with(world, |world, Lent { names, activities, .. }| {
        let mut recent = RecentNames::new(names);
        let all = world.activities().map(|it| Activity {
            id: it.id,
            machine: recent.of(it.machine),
            state: recent.of(it.state),
            action: recent.of(it.action),
        });
        lend(first, count, activities, |array| array.extend(all))
    })
}

/// One variable of everyone, named as for crowdc_variable, in the order of crowdc_agents. It is CROWDC_KIND_NONE for an
/// agent that lacks the variable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crowdc_column(
    world: *mut World,
    name: *const c_char,
    first: *mut *const Value,
    count: *mut usize,
) -> Status {
    with(world, |world, Lent { column, column_contents, .. }| {
        let all = world.column(text(name, "name")?)?;
        lend(first, count, column, |array| {
            column_contents.clear();
            array.extend(all.map(|value| Value::of(&value, column_contents)));
        })
    })
}

/// Each of an agent's machines that is not suspended. A parent comes before its children.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crowdc_states(
    world: *mut World,
    id: u64,
    first: *mut *const State,
    count: *mut usize,
) -> Status {
    with(world, |world, Lent { names, states, .. }| {
        let all = world
            .states(id)?
            .into_iter()
            .map(|(machine, state)| State { machine: names.of(machine), state: names.of(state) });
        lend(first, count, states, |array| array.extend(all))
    })
}

/// The vertices of an object's SHAPE at its present value: three numbers for each, and `count` is that of the numbers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crowdc_shape(
    world: *mut World,
    object: *const c_char,
    name: *const c_char,
    first: *mut *const f64,
    count: *mut usize,
) -> Status {
    with(world, |world, Lent { vertices, .. }| {
        let all = world.shape(text(object, "object")?, text(name, "name")?)?;
        lend(first, count, vertices, |array| array.extend(all.as_flattened()))
    })
}

/// The smart objects with their parts, in the order of the scene.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crowdc_objects(
    world: *mut World,
    first: *mut *const Object,
    count: *mut usize,
) -> Status {
    with(world, |world, Lent { names, objects, parts, .. }| {
        lend(first, count, objects, |objects| {
            parts.clear();
            for crowdc::Object { name, position, axis, parts: own, .. } in world.objects() {
                let own =
                    own.iter().map(|&crowdc::Part { name, item, is_shown, translation, degrees, .. }| Part {
                        name: names.of(name),
                        item,
                        is_shown,
                        translation,
                        degrees,
                    });
                let own: Vec<_> = own.collect();
                objects.push(Object {
                    name: names.of(name),
                    position,
                    axis,
                    parts: own.as_ptr(),
                    part_count: own.len(),
                });
                parts.push(own);
            }
        })
    })
}

/// Takes what has happened, in order, if tracing is on. It piles up until it is taken.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crowdc_take_events(
    world: *mut World,
    first: *mut *const Event,
    count: *mut usize,
) -> Status {
    with(world, |world, Lent { events, event_texts, .. }| {
        lend(first, count, events, |events| {
            event_texts.clear();
            events.extend(world.take_events().iter().filter_map(|event| Event::of(event, event_texts)));
        })
    })
}
