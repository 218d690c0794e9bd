//! The agents that run-time errors have stopped.

use crate::builders::{Settings, change_settings};
use crate::queries::{Lent, lend};
use crate::status::{Diagnostic, Status};
use crate::world::{World, with};

/// An agent that a run-time error has stopped.
#[repr(C)]
pub struct Stopped {
    pub agent: u64,
    pub step: u64,
    pub diagnostic: Diagnostic,
}

/// Whether a run-time error in an agent's code stops only that agent, while the world goes on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crowdc_settings_set_isolate_errors(settings: *mut Settings, is_on: bool) -> Status {
    change_settings(settings, |it| Ok(it.isolate_errors(is_on)))
}

/// Takes the agents that errors have stopped, which pile up until then. The array lasts until this is called again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crowdc_take_stopped(
    world: *mut World,
    first: *mut *const Stopped,
    count: *mut usize,
) -> Status {
    with(world, |world, Lent { stopped, stopped_texts, .. }| {
        lend(first, count, stopped, |all| {
            stopped_texts.clear();
            all.extend(world.take_stopped().iter().map(|it| Stopped {
                agent: it.agent,
                step: it.step,
                diagnostic: Diagnostic::of(&it.diagnostic, stopped_texts),
            }));
        })
    })
}
