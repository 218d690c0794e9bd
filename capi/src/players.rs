//! Players: agents that the host moves, and that use objects when it asks.

use std::ffi::c_char;

use crate::status::{Status, non_null, text};
use crate::value::Value;
use crate::world::{World, with};

/// Who moves a player's body.
#[repr(C)]
pub enum Control {
    /// No object has it.
    Host = 0,
    /// An object walks it to a spot, or keeps it there or in a queue.
    Led = 1,
    /// It rides on an object, such as a lift.
    Carried = 2,
}

#[repr(C)]
pub struct Player {
    /// Unless this is the host, its moves are ignored, and it should read the position instead.
    pub control: Control,
    /// Whether the host's latest interaction or passage was refused, has failed or was cancelled.
    pub has_failed: bool,
}

/// As crowdc_spawn_player. `name` is that of a machine, which gets the arguments, or of an agent type.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crowdc_spawn_player_as(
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
        let out = non_null(id, "id")?;
        let arguments = Value::read_all(arguments, count, 0)?;
        out.write(world.spawn_player_as(text(name, "name")?, &arguments, [x, y, height])?);
        Ok(())
    })
}

/// Moves a player as crowdc_move_agent does, unless it would walk into an object with a passage, such as a door or a
/// lift. That object then leads it through. If it has no passage from that side, the player stays.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crowdc_walk_player(
    world: *mut World,
    id: u64,
    x: f64,
    y: f64,
    height: f64,
) -> Status {
    with(world, |world, _| Ok(world.walk_player(id, [x, y, height])?))
}

/// Has an object lead a player through a behaviour, from the next step on. If `behavior` is null, it is the first on
/// offer. If the object has only passages, as a door has, it is the one that the player stands before.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crowdc_interact(
    world: *mut World,
    id: u64,
    object: *const c_char,
    behavior: *const c_char,
    arguments: *const Value,
    count: usize,
) -> Status {
    with(world, |world, _| {
        let behavior = if behavior.is_null() { None } else { Some(text(behavior, "behavior")?) };
        Ok(world.interact(id, text(object, "object")?, behavior, &Value::read_all(arguments, count, 0)?)?)
    })
}

/// Ends a player's use of an object in the next step. A behaviour that is Uninterrupted, such as a ride, first goes on
/// to its end.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crowdc_cancel_interaction(world: *mut World, id: u64) -> Status {
    with(world, |world, _| Ok(world.cancel_interaction(id)?))
}

/// Who moves a player, and how its latest use of an object has ended.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crowdc_player(world: *mut World, id: u64, player: *mut Player) -> Status {
    with(world, |world, _| {
        let out = non_null(player, "player")?;
        let found = world.player(id)?;
        let control = match found.control {
            crowdc::Control::Host => Control::Host,
            crowdc::Control::Carried => Control::Carried,
            _ => Control::Led,
        };
        out.write(Player { control, has_failed: found.has_failed });
        Ok(())
    })
}
