//! What an agent sees and touches.

use crate::builtins::costs::{GEOMETRY, ITEM};
use crate::builtins::lists::list;
use crate::builtins::types::{Among, Fallible, List, Object, Tag, Target};
use crate::engine::context::Context;
use crate::state::handle::{Destination, Handle};
use crate::state::senses::{Effort, Sense, Sensing, Watch};
use crate::state::sight::is_in_field;

builtins!(
    /// Whether it is in range, in a field of view that wide, and hidden by nothing.
    #[effect(Reads)]
    #[defaults(range = f64::INFINITY, degrees = 360.0)]
    fn can_see(context: &Context, to: Target, range: f64, degrees: f64) -> Fallible<bool> {
        Ok(distance_if_seen(context, context.destination(to)?, range, degrees)?.is_some())
    }

    /// The others that this agent can see, nearest first, ties by id.
    #[effect(Reads)]
    #[defaults(degrees = 360.0)]
    fn visible(context: &mut Context, among: Among, range: f64, degrees: f64) -> Fallible<List<Handle>> {
        let sensing = sensing(context, among, Sense::Sight { range, degrees })?;
        let shared = context.shared;
        let mut effort = Effort::default();
        let seen = list(context, sensing.all(shared, &mut effort));
        charge(context, &effort);
        Ok(seen)
    }

    /// The nearest other that this agent can see, or `none`. A machine that waits on it sleeps.
    #[effect(Senses)]
    #[defaults(degrees = 360.0)]
    fn nearest_visible(context: &mut Context, among: Among, range: f64, degrees: f64) -> Fallible<Handle> {
        watch(context, among, Sense::Sight { range, degrees })
    }

    /// The nearest other whose body is within `gap` metres of this agent's, or `none`. A machine that waits on it sleeps.
    #[effect(Senses)]
    #[defaults(gap = 0.1)]
    fn touching(context: &mut Context, among: Among, gap: f64) -> Fallible<Handle> {
        watch(context, among, Sense::Touch { gap })
    }

    /// The objects with the tag that this agent can see, nearest first.
    #[effect(Reads)]
    #[defaults(degrees = 360.0)]
    fn visible_objects(context: &mut Context, t: Tag, range: f64, degrees: f64) -> Fallible<List<Object>> {
        let from = context.location()?.position;
        let mut seen = Vec::new();
        if let Some(tag) = t.0 {
            context.charge(ITEM * context.shared.count_movable(tag) as u64);
            let objects = context.shared.objects_by_distance(tag, from, context.radius());
            for (_, object) in objects.take_while(|&(least, _)| least <= range) {
                let distance = distance_if_seen(context, context.approach(object), range, degrees)?;
                seen.extend(distance.map(|distance| (distance.to_bits(), object)));
            }
        }
        seen.sort_unstable();
        Ok(list(context, seen.into_iter().map(|(_, object)| Object(Some(object)))))
    }
);

fn distance_if_seen(context: &Context, to: Destination, range: f64, degrees: f64) -> Fallible<Option<f64>> {
    let shared = context.shared;
    let body = context.body()?;
    context.charge(GEOMETRY);
    let Some(target) = shared.target(to) else { return Ok(None) };
    let [own, other] = [shared.motion.eye_of(body), shared.eye_at(target)];
    let offset = other.location.position - own.location.position;
    let is_seen = offset.length() <= range
        && is_in_field(shared.motion.heading(body), offset, degrees)
        && shared.sees(own, other);
    Ok(is_seen.then(|| offset.length()))
}

fn sensing(context: &Context, among: Among, sense: Sense) -> Fallible<Sensing> {
    context.body()?;
    Ok(Sensing { agent: context.agent_state.agent, among: among.0, sense })
}

/// Gives the nearest other that is sensed, and asks for the agent to be woken when that is another.
fn watch(context: &mut Context, among: Among, sense: Sense) -> Fallible<Handle> {
    let sensing = sensing(context, among, sense)?;
    let mut effort = Effort::default();
    let watch = Watch { sensing, answer: sensing.nearest(context.shared, &mut effort) };
    charge(context, &effort);
    if context.scratch.watches.last() != Some(&watch) {
        context.scratch.watches.push(watch);
    }
    Ok(watch.answer)
}

fn charge(context: &Context, effort: &Effort) {
    context.charge(GEOMETRY * (1 + effort.lines_of_sight) + ITEM * effort.looks);
}
