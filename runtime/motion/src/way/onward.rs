//! The best way on to one goal from each link, across all floors. It takes no account of queues.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::DVec2;

use super::goal::{Goal, Traveller};
use crate::Location;
use crate::plan::links::{Kind, Link};
use crate::plan::stairs::ENTRY_DEPTH;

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

/// A floor, and the label of a room on it.
pub type Room = (u16, u32);

pub struct Onward {
    /// By link, from its beginning and from its end.
    pub from_entry: Vec<Rest>,
    pub from_exit: Vec<Rest>,
    /// The links that lead to the goal, sorted by the room in which they begin.
    entries: Vec<(Room, u32)>,
}

/// Somebody who stands at one end of a link.
#[derive(Copy, Clone)]
struct Stand<'a> {
    traveller: Traveller<'a>,
    triangle: u32,
    room: Room,
}

impl Onward {
    /// Where the traveller stands does not matter. It takes none of the passages in `shunned`.
    pub fn new(traveller: Traveller, goal: Goal, shunned: &[u32]) -> Onward {
        let (plan, links) = (traveller.plan, &traveller.plan.links);
        let is_usable = |index: u32, link: &Link| match link.flight() {
            Some(flight) => plan.flights[flight].admits(traveller.clearance()),
            None => !shunned.contains(&index),
        };
        let stands = |end: fn(&Link) -> Location| -> Vec<Option<Stand>> {
            let usable = (0..).zip(links).map(|(index, link)| is_usable(index, link).then_some(link));
            usable.map(|link| stand(traveller, end(link?), link?.flight().is_some())).collect()
        };
        let (entries, exits) = (stands(|link| link.from), stands(|link| link.to));
        let by_room = |stands: &[Option<Stand>]| {
            let mut rooms: Vec<_> = (0..).zip(stands).filter_map(|(i, &at)| Some((at?.room, i))).collect();
            rooms.sort_unstable();
            rooms
        };
        let exits_by_room = by_room(&exits);

        let mut from_exit: Vec<Rest> = (links.iter().zip(&exits))
            .map(|(link, &exit)| last_walk(exit?, link, goal))
            .map(|length| length.map_or(Rest::NONE, |length| Rest { effort: length, length, next: None }))
            .collect();
        let mut from_entry: Vec<Rest> = (0..)
            .zip(links)
            .zip(&from_exit)
            .map(|((index, link), rest)| {
                let on_it = last_steps(traveller, link, goal).filter(|_| is_usable(index, link));
                on_it.unwrap_or(rest.after(link.effort, link.length))
            })
            .collect();
        // The bits of a float that is not negative sort as it does.
        let ranked = |rest: Rest, index: u32| Reverse((rest.effort.to_bits(), index));
        let known = (0..).zip(&from_entry).filter(|(_, rest)| rest.effort.is_finite());
        let mut open: BinaryHeap<_> = known.map(|(index, &rest)| ranked(rest, index)).collect();
        while let Some(Reverse((bits, next))) = open.pop() {
            let (link, rest) = (&links[next as usize], from_entry[next as usize]);
            let Some(entry) = entries[next as usize].filter(|_| bits == rest.effort.to_bits()) else {
                continue;
            };
            for index in in_room(&exits_by_room, entry.room) {
                let (earlier, at) = (&links[index as usize], index as usize);
                let turns_back =
                    earlier.flight().is_some() && earlier.flight() == link.flight() && index != next;
                let Some(exit) = exits[at].filter(|_| !turns_back) else { continue };
                if least_walk(exit.traveller.position, link) + rest.effort >= from_exit[at].effort {
                    continue;
                }
                let Some(walk) = walk_to(exit.traveller, link) else { continue };
                if walk + rest.effort < from_exit[at].effort {
                    from_exit[at] = Rest { next: Some(next), ..rest.after(walk, walk) };
                    let whole = from_exit[at].after(earlier.effort, earlier.length);
                    if whole.effort < from_entry[at].effort {
                        from_entry[at] = whole;
                        open.push(ranked(whole, index));
                    }
                }
            }
        }
        let mut entries = by_room(&entries);
        entries.retain(|&(_, index)| from_entry[index as usize].effort.is_finite());
        Onward { from_entry, from_exit, entries }
    }

    /// The links that begin in a room and lead to the goal.
    pub fn entries_in(&self, room: Room) -> impl Iterator<Item = u32> + '_ {
        in_room(&self.entries, room)
    }

    pub fn bytes(links: usize) -> usize {
        256 + links * (2 * size_of::<Rest>() + size_of::<(Room, u32)>())
    }
}

/// No more than the walk from a point to a link.
pub fn least_walk(from: DVec2, link: &Link) -> f64 {
    (from.distance(link.from.position) - link.spread).max(0.0)
}

pub fn walk_to(traveller: Traveller, link: &Link) -> Option<f64> {
    let walk = traveller.path_length(Goal::Place(link.entry))?;
    Some(if link.flight().is_some() { (walk - ENTRY_DEPTH).max(0.0) } else { walk })
}

fn in_room(sorted: &[(Room, u32)], room: Room) -> impl Iterator<Item = u32> + '_ {
    let first = sorted.partition_point(|&(other, _)| other < room);
    sorted[first..].iter().take_while(move |&&(other, _)| other == room).map(|&(_, index)| index)
}

/// Nothing, if that end is closed or too tight. A passage's end may lie just inside a wall, but not a mouth.
fn stand(traveller: Traveller<'_>, end: Location, is_mouth: bool) -> Option<Stand<'_>> {
    let traveller = Traveller { floor: end.floor as u16, position: end.position, ..traveller };
    let terrain = traveller.terrain();
    let under = terrain.mesh.locate(end.position);
    if is_mouth && under.is_none() {
        return None;
    }
    let (position, triangle) = traveller.landing_where(Goal::Point(end), |_| true)?;
    let room = (traveller.floor, terrain.rooms(traveller.clearance()).label(triangle));
    Some(Stand { traveller: Traveller { position, ..traveller }, triangle, room })
}

/// From the end of a link to a goal on that floor.
fn last_walk(exit: Stand, link: &Link, goal: Goal) -> Option<f64> {
    let traveller = exit.traveller;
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
