//! Gives machines the sendings of events with values. `machine` is where one lies in its root's frame.

use crowdc_compiler::limits;

use crate::builtins::costs::ITEM;
use crate::builtins::types::{Event, Fallible};
use crate::engine::context::Context;
use crate::state::handle::Handle;
use crate::state::sendings::Sending;

/// Makes those that have arrived pending. If the event was not pending, the machine has passed over all earlier ones.
pub fn post(context: &mut Context, machine: u32, event: Event, was_pending: bool) -> Fallible {
    let machine = context.base + machine;
    let unread_from = context.agent_state.unread_from;
    let own = context.agent_state.sendings.get_or_insert_default();
    let last = own.backlog(machine, event.0).map_or(0, |backlog| backlog.last);
    let arrived = own.arrived.iter().chain(&context.shared.state.broadcasts.sendings);
    let is_new =
        |it: &&Sending| it.sent.event == event.0 && it.sent.step >= unread_from && it.sent.number > last;
    let mut new: Vec<_> = arrived.filter(is_new).cloned().collect();
    new.sort_by_key(|it| it.sent.number);

    let backlog = own.backlog_mut(machine, event.0);
    if !was_pending {
        backlog.pending.clear();
    }
    backlog.last = new.last().map_or(last, |it| it.sent.number);
    let count = new.len();
    backlog.pending.extend(new);
    if backlog.pending.len() > limits::PENDING_VALUES {
        let name = &context.shared.program.events[event.0 as usize - 1];
        return Err(format!(
            "more than {} sendings of `{name}` are pending for this machine",
            limits::PENDING_VALUES
        ));
    }
    context.charge(ITEM * count as u64);
    Ok(())
}

/// Gives how many are pending, and the sender of the one at `index`.
pub fn read(context: &mut Context, machine: u32, event: Event, index: usize) -> [u64; 2] {
    let backlog =
        context.agent_state.sendings.as_ref().and_then(|it| it.backlog(context.base + machine, event.0));
    let sending = backlog.and_then(|backlog| backlog.pending.get(index));
    let results = &mut context.scratch.results.0;
    match sending {
        Some(sending) => results[..sending.values.len()].copy_from_slice(&sending.values),
        // A rule has sent it, or it became pending before an edit gave it values.
        None => {
            let program = &context.shared.program;
            let values =
                program.values_of(event.0).map(|ty| program.compounds.default_words(ty)).unwrap_or_default();
            results[..values.len()].copy_from_slice(&values);
        }
    }
    [backlog.map_or(0, |it| it.pending.len() as u64), sending.map_or(Handle::NONE, |it| it.sent.sender).0]
}

/// As `read`, but that one is pending no longer.
pub fn take(context: &mut Context, machine: u32, event: Event, index: usize) -> [u64; 2] {
    let [_, sender] = read(context, machine, event, index);
    let backlog =
        context.agent_state.sendings.get_or_insert_default().backlog_mut(context.base + machine, event.0);
    backlog.pending.remove(index);
    [backlog.pending.len() as u64, sender]
}
