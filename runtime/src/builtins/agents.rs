//! Reaching into other agents: their types and attributes, `direct`, and how often they decide.

use crowdc_compiler::ir::{GlobalWrite, Site};
use crowdc_compiler::program::MachineId;

use crate::builtins::caller::usable;
use crate::builtins::fields::body_of;
use crate::builtins::types::{Fallible, Target};
use crate::engine::context::Context;
use crate::engine::effects::Effect;
use crate::state::focus::Focus;
use crate::state::handle::Handle;
use crate::state::shared::written;
use crate::text::Decimal;

builtins!(
    /// Whether the actor has a machine from `direct` that has not ended.
    #[effect(Reads)]
    fn directed(context: &Context, actor: Handle) -> bool {
        // The caller's own `direct` counts at once.
        let mut own = context.scratch.effects.list[context.first_effect..].iter().rev();
        let is_directed = context.shared.state.directed.contains(&actor)
            || own.any(|effect| matches!(effect, Effect::Direct { agent, .. } if *agent == actor));
        is_directed && context.shared.resident(actor).is_some()
    }

    /// Makes it a point of interest. Agents beyond the range of all of them decide less often.
    #[effect(Acts)]
    fn focus(context: &mut Context, on: Target, range: f64, site: Site) -> Fallible {
        if range.is_nan() || range < 0.0 {
            let range = Decimal(range);
            return Err(format!("the range of a point of interest must be at least 0, not {range}"));
        }
        set_focus(context, on, Some(range), site)
    }

    /// Undoes `focus`.
    #[effect(Acts)]
    fn unfocus(context: &mut Context, on: Target, site: Site) -> Fallible {
        set_focus(context, on, None, site)
    }
);

fn set_focus(context: &mut Context, on: Target, range: Option<f64>, site: Site) -> Fallible {
    let focus = match on {
        Target::Point(point) => Some(Focus::Point(usable(point)?)),
        Target::Place(place) => place.map(Focus::Place),
        Target::Object(object) => object.0.map(Focus::Object),
        Target::Agent(agent) => context.shared.resident(agent).map(|_| Focus::Agent(agent)),
        Target::Group(_) | Target::Tag(_) => None,
    };
    if let Some(focus) = focus {
        context.effect(Effect::Focus(focus, range, context.origin(site)));
    }
    Ok(())
}

pub fn is_of_type(context: &Context, agent: Handle, ty: u32) -> bool {
    context.shared.resident(agent).is_some_and(|resident| context.shared.is_of(resident, ty))
}

/// The member in that role of the pattern whose line runs.
pub fn role(context: &Context, role: usize) -> Handle {
    context.scratch.roles[role]
}

/// The agent's published words, from the attribute's first on.
pub fn published<'a>(context: &Context<'a>, agent: Handle, attribute: u32) -> Fallible<&'a [u64]> {
    let shared = context.shared;
    let resident = shared.resident_in(body_of(context, agent)?);
    let Some(first) = shared.published_at(&resident, attribute) else {
        let name = &shared.program.agents.attributes[attribute as usize].0;
        return Err(format!("#{} has no attribute `{name}`", agent.id()));
    };
    Ok(&shared.rosters[resident.table as usize].words[first..])
}

/// That word of the attribute, and the next. A process sees its own writes at once, since nothing runs beside it.
pub fn attribute(context: &Context, agent: Handle, attribute: u32, word: u32) -> Fallible<[u64; 2]> {
    let words = &published(context, agent, attribute)?[word as usize..];
    let pair = [words[0], words.get(1).copied().unwrap_or(0)];
    if context.object.is_none() {
        return Ok(pair);
    }
    let own = |at: u32| context.scratch.written_attributes.get(&(agent, attribute, word + at)).copied();
    Ok([own(0).unwrap_or(pair[0]), own(1).unwrap_or(pair[1])])
}

pub fn write_attribute(
    context: &mut Context,
    agent: Handle,
    attribute: u32,
    word: u32,
    how: GlobalWrite,
    value: u64,
    site: Site,
) -> Fallible {
    let committed = published(context, agent, attribute)?[word as usize];
    if context.object.is_some() {
        let own = context.scratch.written_attributes.entry((agent, attribute, word)).or_insert(committed);
        *own = written(*own, how, value)?;
    }
    let origin = context.origin(site);
    context.effect(Effect::WriteAttribute { agent, attribute, word, how, value, origin });
    Ok(())
}

pub fn direct(context: &mut Context, agent: Handle, machine: MachineId, arguments: &[u64]) {
    let arguments = context.keep_words(arguments);
    context.effect(Effect::Direct { agent, machine, arguments });
}
