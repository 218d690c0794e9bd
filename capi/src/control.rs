//! What a host does to a world between two steps.

use std::ffi::c_char;

use crate::status::{Outcome, Status, items, non_null, text};
use crate::value::Value;
use crate::world::{World, with};

/// A point of level of detail.
#[repr(C)]
pub struct Focus {
    pub point: [f64; 2],
    pub range: f64,
}

/// Adds an agent at the nearest free spot. `name` is that of a machine, which gets the arguments, or of an agent type.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crowdc_spawn(
    world: *mut World,
    name: *const c_char,
    arguments: *const Value,
    count: usize,
    x: f64,
    y: f64,
    height: f64,
    id: *mut u64,
) -> Status {
    with(world, |world, _| {
        let read = |index| Value::read(non_null(arguments, "arguments")?.as_ptr().add(index));
        let out = non_null(id, "id")?;
        let arguments = (0..count).map(read).collect::<Outcome<Vec<_>>>()?;
        out.write(world.spawn(text(name, "name")?, &arguments, [x, y, height])?);
        Ok(())
    })
}

/// Adds an agent with no machine, held as by crowdc_move_agent. The others sense it, walk round it, and make way.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crowdc_spawn_player(
    world: *mut World,
    x: f64,
    y: f64,
    height: f64,
    id: *mut u64,
) -> Status {
    with(world, |world, _| {
        non_null(id, "id")?.write(world.spawn_player([x, y, height])?);
        Ok(())
    })
}

/// Takes an agent out, as its own `leave()` would.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crowdc_remove_agent(world: *mut World, id: u64) -> Status {
    with(world, |world, _| Ok(world.remove_agent(id)?))
}

/// Puts an agent at a position, as if it had walked there since the last step. It stays until it is moved again or
/// released. No wall stops the move, and one faster than 15 m/s is a jump. It is on the highest floor or stairs with
/// ground under the position. The agent still finds its path, and has a `wish` after each step. While it rides on an
/// object, or is a player that an object leads, this does nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crowdc_move_agent(
    world: *mut World,
    id: u64,
    x: f64,
    y: f64,
    height: f64,
) -> Status {
    with(world, |world, _| Ok(world.move_agent(id, [x, y, height])?))
}

/// Turns an agent. One that the host moves keeps that heading, until it is given another or (0, 0).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crowdc_turn_agent(world: *mut World, id: u64, x: f64, y: f64) -> Status {
    with(world, |world, _| Ok(world.turn_agent(id, [x, y])?))
}

/// Lets an agent that has been moved walk by itself again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crowdc_release_agent(world: *mut World, id: u64) -> Status {
    with(world, |world, _| Ok(world.release_agent(id)?))
}

/// Puts a smart object at a position, with its riders. Its passages stay where they were. An object that has a
/// footprint or a passage needs a type with a MoveTo.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crowdc_move_object(
    world: *mut World,
    name: *const c_char,
    x: f64,
    y: f64,
    height: f64,
) -> Status {
    with(world, |world, _| Ok(world.move_object(text(name, "name")?, [x, y, height])?))
}

/// Raises an event for all.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crowdc_send(world: *mut World, event: *const c_char) -> Status {
    with(world, |world, _| Ok(world.send(text(event, "event")?)?))
}

/// Raises an event for one agent.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crowdc_send_to(world: *mut World, id: u64, event: *const c_char) -> Status {
    with(world, |world, _| Ok(world.send_to(id, text(event, "event")?)?))
}

/// Raises an event with its values: for one agent, or with an id of 0 for all.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crowdc_send_with(
    world: *mut World,
    id: u64,
    event: *const c_char,
    values: *const Value,
    count: usize,
) -> Status {
    with(world, |world, _| {
        Ok(world.send_with(
            Some(id).filter(|&id| id != 0),
            text(event, "event")?,
            &Value::read_all(values, count, 0)?,
        )?)
    })
}

/// Gives a group an order that overrides all others, written as the lines of a reaction: "MOTION GO TO exit". Lines
/// that have not been given lately are compiled first, which costs as much as an edit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crowdc_guide(
    world: *mut World,
    group: *const c_char,
    lines: *const c_char,
) -> Status {
    with(world, |world, _| Ok(world.guide(text(group, "group")?, text(lines, "lines")?)?))
}

/// As crowdc_guide, for one agent.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crowdc_guide_agent(world: *mut World, id: u64, lines: *const c_char) -> Status {
    with(world, |world, _| Ok(world.guide_agent(id, text(lines, "lines")?)?))
}

/// The value of a GLOBAL, or with "door.locked" of an object's VAR or SENSOR. A part is named as in a script:
/// "orders[2].count". Its text and its items last until the next value is read from this world.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crowdc_global(world: *mut World, name: *const c_char, value: *mut Value) -> Status {
    with(world, |world, lent| {
        let out = non_null(value, "value")?;
        let found = world.global(text(name, "name")?)?;
        lent.value_contents.clear();
        out.write(Value::of(&found, &mut lent.value_contents));
        Ok(())
    })
}

/// Sets a GLOBAL or an object's VAR.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crowdc_set_global(
    world: *mut World,
    name: *const c_char,
    value: *const Value,
) -> Status {
    with(world, |world, _| {
        Ok(world.set_global(text(name, "name")?, Value::read(non_null(value, "value")?.as_ptr())?)?)
    })
}

/// The value of an agent's attribute, or of a variable of one of its machines. "Child.name" says whose is meant.
/// A machine has its variables from its first step on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crowdc_variable(
    world: *mut World,
    id: u64,
    name: *const c_char,
    value: *mut Value,
) -> Status {
    with(world, |world, lent| {
        let out = non_null(value, "value")?;
        let found = world.variable(id, text(name, "name")?)?;
        lent.value_contents.clear();
        out.write(Value::of(&found, &mut lent.value_contents));
        Ok(())
    })
}

/// Sets what crowdc_variable reads.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crowdc_set_variable(
    world: *mut World,
    id: u64,
    name: *const c_char,
    value: *const Value,
) -> Status {
    with(world, |world, _| {
        Ok(world.set_variable(id, text(name, "name")?, Value::read(non_null(value, "value")?.as_ptr())?)?)
    })
}

/// Sets the host's points of level of detail. Agents within a range of these or of the scripts' own decide in every
/// step, within twice that in every second one, and so on up to once a second.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crowdc_set_focus(world: *mut World, points: *const Focus, count: usize) -> Status {
    with(world, |world, _| {
        let points: Vec<_> = items(points, count, "points")?.iter().map(|it| (it.point, it.range)).collect();
        Ok(world.set_focus(&points)?)
    })
}
