//! A world: making it, stepping it, editing it and saving it.

use std::ffi::c_char;
use std::sync::{Mutex, TryLockError};

use crate::making::{Program, Settings};
use crate::reading::Lent;
use crate::status::{Failure, Outcome, Said, Status, c_text, call, free, given, items};

/// A running crowd. What is done to it between two steps is seen by the scripts in the next.
pub struct World(Mutex<(crowdc::World, Lent)>);

unsafe fn enter<T: Into<Said>>(
    world: *mut World,
    even_if_broken: bool,
    work: impl FnOnce(&mut crowdc::World, &mut Lent) -> Outcome<T>,
) -> Status {
    call(|| {
        let mut guard = match given(world, "world")?.as_ref().0.try_lock() {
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

pub(crate) unsafe fn with<T: Into<Said>>(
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
        let (out, usual) = (given(world, "world")?, crowdc::Settings::new());
        let (made, notes) =
            start(&given(program, "program")?.as_ref().0, settings.as_ref().map_or(&usual, |it| &it.0))?;
        let said = Said { message: notes.join("\n"), diagnostics: made.warnings() };
        out.write(Box::into_raw(Box::new(World(Mutex::new((made, Lent::default()))))));
        Ok(said)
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

/// Takes one step: the scripts decide, their effects land, and everybody moves.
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
        given(steps, "").into_iter().for_each(|out| out.write(world.steps()));
        given(dt, "").into_iter().for_each(|out| out.write(world.dt()));
        given(is_over, "").into_iter().for_each(|out| out.write(world.is_over()));
        Ok(())
    })
}

/// Stands for the whole state. Within one release, it is equal for equal runs on any machine.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crowdc_hash(world: *mut World, hash: *mut u64) -> Status {
    with(world, |world, _| given(hash, "hash").map(|out| out.write(world.hash())))
}

/// Goes on with other scripts, wholly or not at all. Everyone keeps their place, and each state and variable that has
/// kept its name. crowdc_message then says what had to be reset.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crowdc_edit(world: *mut World, program: *const Program) -> Status {
    with(world, |world, _| {
        let notes = world.edit(&given(program, "program")?.as_ref().0)?;
        Ok(Said { message: notes.join("\n"), ..Said::default() })
    })
}

/// The whole state, without the scripts. The bytes last until the world is saved again or freed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crowdc_save(world: *mut World, bytes: *mut *const u8, length: *mut usize) -> Status {
    enter(world, true, |world, lent| {
        let (bytes, length) = (given(bytes, "bytes")?, given(length, "length")?);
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
        let out = given(printed, "printed")?;
        lent.printed = c_text(&world.take_printed());
        out.write(lent.printed.as_ptr());
        Ok(())
    })
}
