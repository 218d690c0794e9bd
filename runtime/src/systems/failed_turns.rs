//! Keeps a turn that fails, and is taken again, from having its effects twice.
//!
//! A frame is not copied before a turn, so a failed turn cannot be undone. Its effects are committed, and remembered by
//! digests that survive an edit. When it is taken again, the effects that it repeats are left out.

use std::collections::BTreeSet;
use std::ops::Range;

use crowdc_compiler::Program;
use crowdc_compiler::ir::GlobalWrite;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::engine::effects::{Author, Batch, Effect, Effects, Steering};
use crate::state::errors::{Committed, Culprit};
use crate::state::handle::Handle;
use crate::state::shared::Shared;

/// A turn with more effects than this is a loop that does not end, and the rest are not remembered.
const MOST_REMEMBERED: usize = 1 << 16;
/// How far a runaway after the first has come depends on the threads. So only this many of its effects count.
const RUNAWAYS_EFFECTS: usize = 64;

/// `None` for an effect that does no harm if it comes twice.
fn digest(program: &Program, effect: &Effect, effects: &Effects) -> Option<u64> {
    let (kind, name, number): (u64, &str, u64) = match *effect {
        Effect::Print(ref line) if !line.is_empty() => (1, &effects.text[line.clone()], 0),
        Effect::WriteGlobal { how, value, .. } if how != GlobalWrite::Set => (2, "", value),
        Effect::WriteAttribute { agent, how, value, .. } if how != GlobalWrite::Set => {
            (3, "", value ^ agent.0.rotate_left(32))
        }
        Effect::EditList { owner, .. } => (4, "", owner.map_or(0, |(agent, _)| agent.0)),
        Effect::Send { event, detail, .. } => {
            (5, program.events.get((event as usize).wrapping_sub(1)).map_or("", String::as_str), detail)
        }
        Effect::Spawn { machine, .. } => (6, &program.machine(machine).key, 0),
        Effect::Operate { object, .. } => (7, &program.objects.placed[object as usize].name, 0),
        Effect::Call { function, .. } => (8, &program.externs[function as usize].name, 0),
        Effect::Record { ref name, value, .. } => (9, &effects.text[name.clone()], value.to_bits()),
        _ => return None,
    };
    Some(xxh3_64_with_seed(name.as_bytes(), xxh3_64_with_seed(&number.to_le_bytes(), kind)))
}

impl Committed {
    pub fn remember(&mut self, program: &Program, effects: &Effects, turn: Range<usize>) {
        let digests = effects.list[turn].iter().filter_map(|effect| digest(program, effect, effects));
        for digest in digests.take(MOST_REMEMBERED) {
            let count = self.0.entry(digest).or_default();
            *count = count.saturating_add(1);
        }
    }

    /// Turns each effect that has been committed already into an empty print, so that all batches keep their ranges.
    pub fn blank_repeats(&self, program: &Program, effects: &mut Effects, turn: Range<usize>) {
        let mut left = self.0.clone();
        for index in turn {
            let count = digest(program, &effects.list[index], effects).and_then(|it| left.get_mut(&it));
            if let Some(count @ 1..) = count {
                *count -= 1;
                effects.list[index] = Effect::Print(0..0);
            }
        }
    }
}

fn culprit_of(batch: &Batch) -> Culprit {
    match batch.author {
        Author::Table(table) if batch.agent == Handle::NONE => Culprit::Scenario(table),
        Author::Rule(_) => Culprit::Rules,
        _ => Culprit::Agent(batch.agent),
    }
}

/// Leaves out what the turns that were taken again have repeated, and notes the turns that have failed now.
#[cold]
pub fn reconcile(shared: &mut Shared, all: &mut [Effects], batches: &mut [(Batch, usize)]) {
    let Shared { program, errors, .. } = shared;
    let earlier = errors.interruption.as_mut().map(|it| std::mem::take(&mut it.failed)).unwrap_or_default();
    let mut later_runaways: BTreeSet<_> = all.iter().flat_map(|effects| &effects.runaways).copied().collect();
    later_runaways.pop_first();
    let slots: BTreeSet<_> = later_runaways.iter().map(|agent| agent.slot().0).collect();
    for effects in all.iter_mut() {
        effects.steerings.retain(|(slot, it)| !matches!(it, Steering::Order) || !slots.contains(&slot.0));
    }
    for (batch, worker) in batches {
        let effects = &mut all[*worker];
        let has_failed = matches!(effects.list[batch.effects.clone()].last(), Some(Effect::Fault(..)));
        if later_runaways.contains(&batch.agent) {
            batch.effects.end = (batch.effects.end - 1).min(batch.effects.start + RUNAWAYS_EFFECTS);
        }
        let culprit = culprit_of(batch);
        let committed = earlier.get(&culprit);
        if let Some(committed) = committed {
            committed.blank_repeats(program, effects, batch.effects.clone());
        }
        if has_failed && !errors.stops(batch.agent) {
            let mut committed = committed.cloned().unwrap_or_default();
            committed.remember(program, effects, batch.effects.clone());
            errors.interrupt().failed.insert(culprit, committed);
        }
    }
}
