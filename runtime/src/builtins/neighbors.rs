//! Counting and finding other agents.

use std::f64::consts::PI;

use crowdc_motion::Slot;

use crate::builtins::lists::{list, list_by_id};
use crate::builtins::types::{Among, Fallible, List, Place};
use crate::engine::context::Context;
use crate::state::handle::Handle;
use crate::state::senses::{FEW, SEARCH_RANGES};
use crate::state::shared::Shared;

builtins!(
    /// How many agents there are. Here and in the calls below, vehicles do not count.
    #[effect(Reads)]
    fn population(context: &Context, among: Among) -> i64 {
        let shared = context.shared;
        among.0.map_or(shared.population, |ty| shared.rosters_of(ty).map(|it| it.embodied).sum()) as i64
    }

    /// The agent with that id, or `none`. It looks through everyone.
    #[effect(Reads)]
    fn agent(context: &Context, id: i64) -> Handle {
        context.shared.by_id(id as u64).map_or(Handle::NONE, |resident| resident.agent)
    }

    /// How many others are within `r` metres.
    #[effect(Reads)]
    fn count(context: &Context, among: Among, r: f64) -> Fallible<i64> {
        let own = context.body()?;
        let mut count = 0;
        if among.0.is_none() {
            count = context.shared.motion.count_around(own, r).into();
            context.charge(count as u64);
        } else {
            others_within(context, among, r, |_, _| count += 1);
        }
        Ok(count)
    }

    /// The nearest other within `r` metres, or `none`.
    #[effect(Reads)]
    fn nearest(context: &Context, among: Among, r: f64) -> Fallible<Handle> {
        context.body()?;
        // Whoever is nearest within a short range is nearest within a long one, and is found sooner.
        let mut best = None;
        let is_rare = rare_type(context.shared, among).is_some();
        for &range in &SEARCH_RANGES[if is_rare { SEARCH_RANGES.len() - 1 } else { 0 }..] {
            others_within(context, among, if range < r { range } else { r }, |squared, other| {
                best = best.into_iter().chain([(squared, other)]).min_by(by_distance);
            });
            if best.is_some() || range >= r || r.is_nan() {
                break;
            }
        }
        Ok(best.map_or(Handle::NONE, |(_, agent)| agent))
    }

    /// The others within `r` metres, nearest first, ties by id.
    #[effect(Reads)]
    fn neighbors(context: &mut Context, among: Among, r: f64) -> Fallible<List<Handle>> {
        let own = context.body()?;
        let shared = context.shared;
        let mut found = std::mem::take(&mut context.scratch.neighbors);
        if among.0.is_none() {
            shared.motion.list_around(own, r, &mut found);
        } else {
            others_within(context, among, r, |squared, other| found.push((squared, other.slot())));
        }
        // Squares are ordered as their bits are.
        let by_id = |a: Slot, b: Slot| shared.agent_in(a).cmp(&shared.agent_in(b));
        found.sort_unstable_by(|a, b| a.0.to_bits().cmp(&b.0.to_bits()).then_with(|| by_id(a.1, b.1)));
        let neighbors = list(context, found.drain(..).map(|(_, slot)| shared.agent_in(slot)));
        context.scratch.neighbors = found;
        Ok(neighbors)
    }

    /// Others per square metre within `r` metres.
    #[effect(Reads)]
    fn density(context: &Context, among: Among, r: f64) -> Fallible<f64> {
        let count = count(context, among, r)?;
        Ok(if count == 0 { 0.0 } else { count as f64 / (PI * r * r) })
    }

    /// How many agents are in the place.
    #[effect(Reads)]
    fn count_in(context: &Context, among: Among, p: Place) -> i64 {
        let Some(place) = p else { return 0 };
        context.charge(2 * u64::from(context.shared.count_in(place, None)));
        context.shared.count_in(place, among.0).into()
    }

    /// The agents in the place, by id.
    #[effect(Reads)]
    fn agents_in(context: &mut Context, among: Among, p: Place) -> List<Handle> {
        let shared = context.shared;
        let mut found = Vec::new();
        visit_place(context, among, p, |body| found.push(shared.agent_in(body)));
        list_by_id(context, found)
    }
);

fn by_distance(a: &(f64, Handle), b: &(f64, Handle)) -> std::cmp::Ordering {
    a.0.total_cmp(&b.0).then(a.1.cmp(&b.1))
}

fn is_among(shared: &Shared, among: Among, body: Slot) -> bool {
    among.0.is_none_or(|ty| shared.is_of(&shared.resident_in(body), ty))
}

fn rare_type(shared: &Shared, among: Among) -> Option<u32> {
    among.0.filter(|&ty| shared.count_of(ty) <= FEW)
}

/// Visits the others in any order, with their squared distances.
fn others_within(context: &Context, among: Among, range: f64, mut visit: impl FnMut(f64, Handle)) {
    let shared = context.shared;
    let own = context.agent_state.agent;
    let Some(ty) = rare_type(shared, among) else {
        let mut looks = 0;
        shared.others_within(own, range, |squared, other| {
            looks += 1;
            if is_among(shared, among, other.slot()) {
                visit(squared, other)
            }
        });
        return context.charge(looks);
    };
    let from = shared.motion.location(own.slot());
    for &other in shared.rosters_of(ty).flat_map(|roster| &roster.agents) {
        if other == own || !shared.is_person(other) {
            continue;
        }
        let to = shared.motion.location(other.slot());
        let squared = to.position.distance_squared(from.position);
        if range >= 0.0 && squared <= range * range && to.floor == from.floor {
            visit(squared, other);
        }
    }
}

fn visit_place(context: &Context, among: Among, place: Place, mut visit: impl FnMut(Slot)) {
    let Some(place) = place else { return };
    context.shared.motion.in_place(place, |body| {
        context.charge(2);
        if is_among(context.shared, among, body) {
            visit(body);
        }
    });
}
