//! Events, output, and the other calls that change the world by leaving an effect.

use std::ops::RangeInclusive;

use crowdc_compiler::ir::{Audience, GlobalWrite, Site};
use crowdc_compiler::program::MachineId;
use crowdc_compiler::{Type, limits};
use crowdc_motion::PlaceId;

use crate::builtins::caller::needed;
use crate::builtins::costs::{BYTE, GEOMETRY};
use crate::builtins::types::{Event, Fallible, Place, Target, Text, Values};
use crate::engine::context::Context;
use crate::engine::effects::Effect;
use crate::state::agent::Timing;
use crate::state::events::SentEvent;
use crate::state::handle::Handle;
use crate::state::log::Happening;
use crate::state::population::SpawnOptions;
use crate::text::{Decimal, write_value, write_values};

builtins!(
    /// Whether `e` has ever reached this agent or scenario, or was sent to all.
    #[effect(Steady)]
    fn happened(context: &Context, e: Event) -> bool {
        last_sent(context, e).is_some()
    }

    /// Who last sent `e` here; `none` for a scenario.
    #[effect(Reads)]
    fn sender(context: &Context, e: Event) -> Handle {
        last_sent(context, e).map_or(Handle::NONE, |sent| sent.sender)
    }

    /// Takes this agent out of the world when the step's effects land.
    #[effect(Acts)]
    fn leave(context: &mut Context) -> Fallible {
        context.body()?;
        context.effect(Effect::Leave);
        Ok(())
    }

    /// Its region becomes wall. Ways bend at once, and those inside walk out.
    #[effect(Acts)]
    fn close(context: &mut Context, p: Place) -> Fallible {
        set_closed(context, p, true)
    }

    /// Undoes `close`.
    #[effect(Acts)]
    fn open(context: &mut Context, p: Place) -> Fallible {
        set_closed(context, p, false)
    }

    /// People walk in its region at that share of their speed, as with `SPEED_FACTOR`.
    #[effect(Acts)]
    fn set_speed_factor(context: &mut Context, p: Place, factor: f64) -> Fallible {
        let place = with_region(context, p, "slow")?;
        context
            .effect(Effect::SetSpeedFactor(place, within("a speed factor", factor, limits::SPEED_FACTOR)?));
        Ok(())
    }

    /// In the choice of a route, a metre in its region counts as that many, as with `COST`.
    #[effect(Acts)]
    fn set_cost(context: &mut Context, p: Place, cost: f64) -> Fallible {
        let place = with_region(context, p, "give a cost")?;
        context.effect(Effect::SetCost(place, within("a cost", cost, limits::COST)?));
        Ok(())
    }

    /// Adds the value to the summary's `records` of that name. With keys, it adds it to `name[keys]` as well.
    #[effect(Acts)]
    fn record(context: &mut Context, name: Text, value: f64, keys: Values, site: Site) -> Fallible {
        if !value.is_finite() {
            return Err("only a finite number can be recorded".into());
        }
        let origin = context.origin(site);
        let effects = &mut context.scratch.effects;
        let start = effects.text.len();
        _ = write_value(&mut effects.text, context.shared, Type::Text, &[name.0]);
        effects.list.push(Effect::Record { name: start..effects.text.len(), value, origin });
        if !keys.words.is_empty() {
            effects.text.push('[');
            write_values(&mut effects.text, context.shared, keys.format, keys.words, " ");
            effects.text.push(']');
            effects.list.push(Effect::Record { name: start..effects.text.len(), value, origin });
        }
        let length = effects.text.len() - start;
        context.charge(BYTE * length as u64);
        Ok(())
    }

    /// Ends the run with this step.
    #[effect(Acts)]
    fn finish(context: &mut Context) {
        context.effect(Effect::Finish);
    }
);

fn last_sent<'c>(context: &'c Context, event: Event) -> Option<&'c SentEvent> {
    let inboxes = [&context.agent_state.inbox, &context.shared.state.broadcasts.to_all];
    inboxes.into_iter().filter_map(|inbox| inbox.last(event.0)).max_by_key(|sent| sent.number)
}

fn set_closed(context: &mut Context, place: Place, closed: bool) -> Fallible {
    let place = with_region(context, place, if closed { "close" } else { "open" })?;
    context.effect(Effect::SetClosed(place, closed));
    Ok(())
}

fn with_region(context: &Context, place: Place, verb: &str) -> Fallible<PlaceId> {
    let place = needed(place)?;
    let declared = &context.shared.program.scene.places[place.0 as usize];
    match declared.region {
        Some(_) => Ok(place),
        None => Err(format!("`{}` has no REGION to {verb}", declared.name)),
    }
}

fn within(what: &str, value: f64, range: RangeInclusive<f64>) -> Fallible<f64> {
    if range.contains(&value) {
        return Ok(value);
    }
    Err(format!("{what} must be from {} to {}, not {}", range.start(), range.end(), Decimal(value)))
}

pub fn spawn(
    context: &mut Context,
    machine: MachineId,
    at: Target,
    options: SpawnOptions,
    arguments: &[u64],
    site: Site,
) -> Fallible {
    let at = context.shared.target(context.destination(at)?).ok_or("an agent cannot be spawned at `none`")?;
    within("a speed", options.speed, limits::SPEED)?;
    within("a radius", options.radius, limits::RADIUS)?;
    let arguments = context.keep_words(arguments);
    context.effect(Effect::Spawn {
        machine,
        arguments,
        at,
        options: Box::new(options),
        origin: context.origin(site),
    });
    Ok(())
}

/// `detail` is the agent or the range that the audience needs.
pub fn send(
    context: &mut Context,
    event: Event,
    audience: Audience,
    detail: u64,
    values: &[u64],
) -> Fallible {
    if audience == Audience::Within {
        context.body()?;
    }
    context.charge(GEOMETRY);
    if event.0 != 0 {
        let values = context.keep_words(values);
        context.effect(Effect::Send { event: event.0, audience, detail, values });
    }
    Ok(())
}

/// Calls a function of the host. A call with no result is put off until effects are committed.
pub fn call_extern(context: &mut Context, function: u32, words: &[u64], site: Site) -> Fallible<[u64; 2]> {
    if context.shared.program.externs[function as usize].result != Type::Void {
        let result = context.shared.call_extern(function, words, &context.scratch.effects.text)?;
        // Only a compound value is read from there.
        context.scratch.results.0[..result.len()].copy_from_slice(&result);
        return Ok([result[0], result[result.len() - 1]]);
    }
    let arguments = context.keep_words(words);
    context.effect(Effect::Call { function, arguments, origin: context.origin(site) });
    Ok([0; 2])
}

/// A scenario's write is immediate, since nothing else runs then.
pub fn write_global(
    context: &mut Context,
    offset: u32,
    how: GlobalWrite,
    value: u64,
    site: Site,
) -> Fallible {
    if context.agent_state.agent == Handle::NONE {
        context.shared.write_global(offset as usize, how, value)?;
    } else {
        context.effect(Effect::WriteGlobal { offset, how, value, origin: context.origin(site) });
    }
    Ok(())
}

pub fn trace_transition(context: &mut Context, machine: MachineId, from: u32, to: u32) {
    context.effect(Effect::Trace(Happening::Transition { machine, from, to }));
}

pub fn note_action(context: &mut Context, name: Text, begins: bool, owner: u32, steps: u64) {
    let timing = Timing { began: context.shared.state.step, steps };
    let owner = context.base + owner;
    let happening = if name.range().is_some() {
        let name = begins.then(|| context.text(name).into());
        context
            .agent_state
            .note_joined_action(name, owner, timing)
            .map(|name| Happening::JoinedAction { name, begins })
    } else {
        context.agent_state.note_action(name.0 as u32, Some(owner), begins.then_some(timing));
        Some(Happening::Action { name: name.0 as u32, begins })
    };
    if let Some(happening) = happening.filter(|_| context.shared.tracing) {
        context.effect(Effect::Trace(happening));
    }
}
