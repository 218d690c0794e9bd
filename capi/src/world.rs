//! A world: making it, stepping it, editing it and saving it.

use std::ffi::c_char;
use std::sync::{Mutex, TryLockError};

use crate::builders::{Program, Settings};
use crate::queries::Lent;
use crate::status::{Failure, Outcome, Reply, Status, c_text, call, free, items, non_null};

/// A running crowd. The scripts see in the next step whatever the host has changed since the last one.
pub struct World(Mutex<(crowdc::World, Lent)>);

unsafe fn enter<T: Into<Reply>>(
    world: *mut World,
    even_if_broken: bool,
    work: impl FnOnce(&mut crowdc::World, &mut Lent) -> Outcome<T>,
) -> Status {
    call(|| {
        let mut guard = match non_null(world, "world")?.as_ref().0.try_lock() {
            Ok(guard) => guard,
            Err(TryLockError::Poisoned(broken)) if even_if_broken => broken.into_inner(),
            Err(TryLockError::Poisoned(_)) => {
                return Err(Failure::new(
                    Status::Internal,
                    "after a fault of crowdc's own, the world can only be saved and freed",
                ));
            }
            Err(TryLockError::WouldBlock) => {
                return Err(Failure::new(Status::Busy, "the world is in another call"));
            }
        };
        let (world, lent) = &mut *guard;
        work(world, lent)
    })
}

pub(crate) unsafe fn with<T: Into<Reply>>(
    world: *mut World,
    work: impl FnOnce(&mut crowdc::World, &mut Lent) -> Outcome<T>,
) -> Status {
    enter(world, false, work)
}

unsafe fn make(
    program: *const Program,
    settings: *const Settings,
    world: *mut *mut World,
    start: impl FnOnce(&crowdc::Program, &crowdc::Settings) -> Outcome<(crowdc::World, Vec<String>)>,
) -> Status {
    call(|| {
        let out = non_null(world, "world")?;
        let usual = crowdc::Settings::new();
        let (made, notes) =
            start(&non_null(program, "program")?.as_ref().0, settings.as_ref().map_or(&usual, |it| &it.0))?;
        let reply = Reply { message: notes.join("\n"), diagnostics: made.warnings() };
        out.write(Box::into_raw(Box::new(World(Mutex::new((made, Lent::default()))))));
        Ok(reply)
    })
}

/// Meshes the plan, places the groups and makes native code. `settings` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crowdc_world_new(
    program: *const Program,
    settings: *const Settings,
    world: *mut *mut World,
) -> Status {
    make(program, settings, world, |program, settings| {
        Ok((crowdc::World::new(program, settings)?, Vec::new()))
    })
}

/// Goes on from a snapshot of this release or an earlier one. With other scripts it is as after an edit. `settings`
/// may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crowdc_world_restore(
    program: *const Program,
    settings: *const Settings,
    bytes: *const u8,
    length: usize,
    world: *mut *mut World,
) -> Status {
    make(program, settings, world, |program, settings| {
        Ok(crowdc::World::restore(program, settings, items(bytes, length, "bytes")?)?)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn crowdc_world_free(world: *mut World) {
    free(world);
}

/// Takes one step: the scripts decide, their effects are committed, and everybody moves.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crowdc_step(world: *mut World) -> Status {
    with(world, |world, _| Ok(world.step()?))
}

/// Runs the ON FINISH of each scenario that has taken a step. It does so each time that it is called.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crowdc_report(world: *mut World) -> Status {
    with(world, |world, _| Ok(world.report()?))
}

/// How many steps have been taken, the seconds of one, and whether a script has called `finish()` or no agent, source
/// or scenario is left. Each output may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crowdc_clock(
    world: *mut World,
    steps: *mut u64,
    dt: *mut f64,
    is_over: *mut bool,
) -> Status {
    with(world, |world, _| {
        if !steps.is_null() {
            steps.write(world.steps());
        }
        if !dt.is_null() {
            dt.write(world.dt());
        }
        if !is_over.is_null() {
            is_over.write(world.is_over());
        }
        Ok(())
    })
}

/// Whether the interpreter runs any machine just now: by the settings, after an edit, or for want of native code.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crowdc_is_interpreted(world: *mut World, is_interpreted: *mut bool) -> Status {
    with(world, |world, _| {
        non_null(is_interpreted, "is_interpreted").map(|out| out.write(world.is_interpreted()))
    })
}

/// A hash of the whole state. Within one release, equal runs give equal hashes on any machine.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crowdc_hash(world: *mut World, hash: *mut u64) -> Status {
    with(world, |world, _| non_null(hash, "hash").map(|out| out.write(world.hash())))
}

/// Switches to other scripts, or else changes nothing. Every agent keeps its position, and each state and variable
/// that has kept its name. crowdc_message then says what had to be reset.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crowdc_edit(world: *mut World, program: *const Program) -> Status {
    with(world, |world, _| {
        let notes = world.edit(&non_null(program, "program")?.as_ref().0)?;
        Ok(Reply { message: notes.join("\n"), ..Reply::default() })
    })
}

/// The whole state, without the scripts. The bytes last until the world is saved again or freed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crowdc_save(world: *mut World, bytes: *mut *const u8, length: *mut usize) -> Status {
    enter(world, true, |world, lent| {
        let bytes = non_null(bytes, "bytes")?;
        let length = non_null(length, "length")?;
        lent.snapshot = world.save();
        bytes.write(lent.snapshot.as_ptr());
        length.write(lent.snapshot.len());
        Ok(())
    })
}

/// Takes what the scripts have printed, which piles up until then. It lasts until this is called again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crowdc_take_printed(world: *mut World, printed: *mut *const c_char) -> Status {
    with(world, |world, lent| {
        let out = non_null(printed, "printed")?;
        lent.printed = c_text(&world.take_printed());
        out.write(lent.printed.as_ptr());
        Ok(())
    })
}
