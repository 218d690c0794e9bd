//! Changes of the level, and what they take away.

use std::ffi::c_char;
use std::ptr;

use crate::queries::{Lent, lend};
use crate::status::{Outcome, Status, call, free, items, lend_text, non_null, text};
use crate::world::{World, with};

/// Pieces, obstacles and objects that come, move or go together. Whatever is put under a name replaces what had that
/// name. crowdc_schedule reports a name or a number that will not do.
pub struct LevelChange(crowdc::LevelChange);

/// The slow work of a change.
pub struct Preparation(crowdc::Preparation);

/// What sort of loss it is.
#[repr(C)]
pub enum LossKind {
    /// The agent stood on ground, and now has none under it.
    Ground = 0,
    /// The agent was on its way to a place, an object or a floor that is gone.
    Goal = 1,
    /// A variable held a place or an object that is gone, and now holds `none`.
    Variable = 2,
}

/// One thing that an edit or a change of the level has taken away.
#[repr(C)]
pub struct Loss {
    pub step: u64,
    pub kind: LossKind,
    /// It is 0 for a global, and for a variable of a scenario or an object.
    pub agent: u64,
    /// The place, tag or object that is gone, or null.
    pub name: *const c_char,
    /// The variable, as crowdc_variable or crowdc_global takes it, or null.
    pub variable: *const c_char,
}

unsafe fn extend(
    change: *mut LevelChange,
    add: impl FnOnce(crowdc::LevelChange) -> crowdc::LevelChange,
) -> Outcome {
    let own = &mut non_null(change, "change")?.as_mut().0;
    *own = add(std::mem::take(own));
    Ok(())
}

/// Makes a change of nothing. It never gives null.
#[unsafe(no_mangle)]
pub extern "C" fn crowdc_level_change_new() -> *mut LevelChange {
    Box::into_raw(Box::new(LevelChange(crowdc::LevelChange::new())))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn crowdc_level_change_free(change: *mut LevelChange) {
    free(change);
}

/// Puts a piece of the level, written as a .vic file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crowdc_level_change_piece(
    change: *mut LevelChange,
    name: *const c_char,
    source: *const c_char,
) -> Status {
    call(|| {
        let (name, source) = (text(name, "name")?, text(source, "source")?);
        extend(change, |it| it.piece(name, source))
    })
}

/// Gives a file to a piece that this change has put. A piece reads nothing else but the library.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crowdc_level_change_file(
    change: *mut LevelChange,
    piece: *const c_char,
    name: *const c_char,
    bytes: *const u8,
    length: usize,
) -> Status {
    call(|| {
        let (piece, name, bytes) =
            (text(piece, "piece")?, text(name, "name")?, items(bytes, length, "bytes")?);
        extend(change, |it| it.file(piece, name, bytes))
    })
}

/// Puts an obstacle on the floor nearest to that height. `corners` has an x and a y for each of `count`: those of a
/// polygon, or two of a box.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crowdc_level_change_obstacle(
    change: *mut LevelChange,
    name: *const c_char,
    corners: *const f64,
    count: usize,
    height: f64,
) -> Status {
    call(|| {
        let (name, outline) = (text(name, "name")?, items(corners.cast::<[f64; 2]>(), count, "corners")?);
        extend(change, |it| it.obstacle(name, outline, height))
    })
}

/// Puts a smart object of a type that the scripts or a piece import, with its x axis along that direction.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crowdc_level_change_object(
    change: *mut LevelChange,
    name: *const c_char,
    object_type: *const c_char,
    x: f64,
    y: f64,
    height: f64,
    axis_x: f64,
    axis_y: f64,
) -> Status {
    call(|| {
        let (name, ty) = (text(name, "name")?, text(object_type, "object_type")?);
        extend(change, |it| it.object(name, ty, [x, y, height], [axis_x, axis_y]))
    })
}

/// Takes out a piece, an obstacle or an object that a change has put.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crowdc_level_change_remove(change: *mut LevelChange, name: *const c_char) -> Status {
    call(|| text(name, "name").and_then(|name| extend(change, |it| it.remove(name))))
}

/// Has the level change right before the step with that number. That step waits for the preparation, and does it
/// itself if nobody has. If the change fails, that crowdc_step drops it, and takes no step. `preparation` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crowdc_schedule(
    world: *mut World,
    change: *const LevelChange,
    step: u64,
    preparation: *mut *mut Preparation,
) -> Status {
    with(world, |world, _| {
        let made = world.schedule(non_null(change, "change")?.as_ref().0.clone(), step)?;
        if !preparation.is_null() {
            preparation.write(Box::into_raw(Box::new(Preparation(made))));
        }
        Ok(())
    })
}

/// Compiles, meshes, builds routes and makes native code, on the calling thread. That may be any thread, while the world
/// steps. It fails if the level would have errors.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crowdc_preparation_run(preparation: *const Preparation) -> Status {
    call(|| Ok(non_null(preparation, "preparation")?.as_ref().0.run()?))
}

/// The change stays scheduled.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crowdc_preparation_free(preparation: *mut Preparation) {
    free(preparation);
}

/// Takes what edits and changes have taken away, which piles up until then. The array lasts until this is called again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crowdc_take_losses(
    world: *mut World,
    first: *mut *const Loss,
    count: *mut usize,
) -> Status {
    with(world, |world, Lent { losses, loss_texts, .. }| {
        lend(first, count, losses, |all| {
            loss_texts.clear();
            for crowdc::Loss { step, kind, agent, name, variable, .. } in world.take_losses() {
                let kind = match kind {
                    crowdc::LossKind::Ground => LossKind::Ground,
                    crowdc::LossKind::Goal => LossKind::Goal,
                    _ => LossKind::Variable,
                };
                let [name, variable] =
                    [name, variable].map(|it| it.map_or(ptr::null(), |it| lend_text(loss_texts, &it)));
                all.push(Loss { step, kind, agent: agent.unwrap_or(0), name, variable });
            }
        })
    })
}
