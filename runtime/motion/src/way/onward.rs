//! The best way on to one goal from each link, across all floors. It takes no account of queues.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use super::goal::{Goal, Traveller};
use super::network::{Network, Room, Stand};
use crate::plan::links::{Kind, Link};

/// The rest of a journey.
#[derive(Copy, Clone)]
pub struct Rest {
    /// The metres of level walking that take as long. It is infinite if there is no way.
    pub effort: f64,
    /// On the plan.
    pub length: f64,
    /// The next link to walk to.
    pub next: Option<u32>,
}

impl Rest {
    const NONE: Rest = Rest { effort: f64::INFINITY, length: 0.0, next: None };

    pub fn after(self, effort: f64, length: f64) -> Rest {
        Rest { effort: self.effort + effort, length: self.length + length, ..self }
    }
}

pub struct Onward {
    network: Arc<Network>,
    /// By link, from its beginning and from its end.
    pub from_entry: Vec<Rest>,
    pub from_exit: Vec<Rest>,
}

impl Onward {
    /// Where the traveller stands does not matter. It takes none of the passages in `shunned`.
    pub fn new(network: Arc<Network>, traveller: Traveller, goal: Goal, shunned: &[u32]) -> Onward {
        let links = &traveller.plan.links;
        let (mut from_entry, mut from_exit) = (vec![Rest::NONE; links.len()], vec![Rest::NONE; links.len()]);
        // The bits of a float that is not negative sort as it does.
        let ranked = |rest: Rest, index: u32| Reverse((rest.effort.to_bits(), index));
        let mut open = BinaryHeap::new();
        for (index, link) in (0..).zip(links).filter(|(index, _)| !shunned.contains(index)) {
            let at = index as usize;
            if let Some(length) = network.exits[at].and_then(|exit| last_walk(traveller, exit, link, goal)) {
                from_exit[at] = Rest { effort: length, length, next: None };
            }
            from_entry[at] =
                last_steps(traveller, link, goal).unwrap_or(from_exit[at].after(link.effort, link.length));
            if from_entry[at].effort.is_finite() {
                open.push(ranked(from_entry[at], index));
            }
        }
        while let Some(Reverse((bits, next))) = open.pop() {
            let (flight, rest) = (links[next as usize].flight(), from_entry[next as usize]);
            if bits != rest.effort.to_bits() {
                continue;
            }
            network.visit_before(traveller, next, |index, least, measure| {
                let (earlier, at) = (&links[index as usize], index as usize);
                let turns_back = flight.is_some() && earlier.flight() == flight && index != next;
                if least + rest.effort >= from_exit[at].effort || turns_back || shunned.contains(&index) {
                    return;
                }
                let walk = measure();
                if walk + rest.effort < from_exit[at].effort {
                    from_exit[at] = Rest { next: Some(next), ..rest.after(walk, walk) };
                    let whole = from_exit[at].after(earlier.effort, earlier.length);
                    if whole.effort < from_entry[at].effort {
                        from_entry[at] = whole;
                        open.push(ranked(whole, index));
                    }
                }
            });
        }
        Onward { network, from_entry, from_exit }
    }

    /// The links that begin in a room and lead to the goal.
    pub fn entries_in(&self, room: Room) -> impl Iterator<Item = u32> + '_ {
        self.network.entries_in(room).filter(|&link| self.from_entry[link as usize].effort.is_finite())
    }

    pub fn bytes(links: usize) -> usize {
        256 + 2 * links * size_of::<Rest>()
    }
}

/// From the end of a link to a goal on that floor.
fn last_walk(traveller: Traveller, exit: Stand, link: &Link, goal: Goal) -> Option<f64> {
    let traveller = exit.of(traveller);
    if !traveller.shares_floor(goal) || matches!(goal, Goal::Place(_)) {
        return traveller.path_length(goal);
    }
    // Walked backward, it is a shared way, so no point needs a search of its own.
    let (position, _) = traveller.landing(goal, exit.triangle)?;
    let back = Traveller { position, ..traveller }.path_length(Goal::Place(link.exit))?;
    Some(back + position.distance(traveller.centre(goal)))
}

/// From the mouth of stairs to a goal that is on them.
fn last_steps(traveller: Traveller, link: &Link, goal: Goal) -> Option<Rest> {
    let Kind::Stairs { flight, .. } = link.kind else { return None };
    let flight = &traveller.plan.flights[flight];
    let length =
        Traveller { floor: flight.floor, position: link.from.position, ..traveller }.path_length(goal)?;
    Some(Rest { effort: length * flight.slowness(), length, next: None })
}
