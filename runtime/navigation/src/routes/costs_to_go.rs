//! The cost to go from the links to one goal, by Dijkstra's algorithm run backward over the link graph.
//!
//! It takes no account of queues.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use smallvec::SmallVec;

use super::links::{graph_key, least_walk, link_graph, walk_to};
use super::traveller::{Goal, Traveller};
use crate::cache::links::{CostsKey, GoalKey, SharedCosts};
use crate::dead_ends::Room;
use crate::link_graph::{CostsToGo, Foothold, LinkGraph, Remainder, Remainders};
use crate::plan::links::{Kind, Link};

/// In a room where more links end than this, it is worth a walk to learn whether a link can serve any of them.
const MANY_EXITS: usize = 32;
/// How many links a route is followed over, to see whether it comes back.
const LONGEST_LOOP: usize = 4;

/// The traveller's position does not matter. It takes none of the `refused` passages.
pub fn costs_to_go(traveller: Traveller, goal: Goal, refused: &[u32]) -> SharedCosts {
    let position = traveller.centre(goal).to_array().map(f64::to_bits);
    let goal_key = match goal {
        Goal::Place(place) => GoalKey::Place(place.0),
        Goal::Point(point) | Goal::Spot(point) => GoalKey::Point { floor: point.floor, position },
        Goal::Disc { floor, .. } => {
            GoalKey::Disc { floor, position, reach: traveller.widest_reach(goal).to_bits() }
        }
    };
    let key = CostsKey { goal: goal_key, graph: graph_key(traveller), refused: refused.to_vec() };
    traveller.cache.links.costs(key, traveller.plan.links.len(), || search(traveller, goal, refused))
}

/// Works out the costs from the doors that lead out of a dead end, which the search leaves out.
pub fn add_ways_out(traveller: Traveller, goal: Goal, refused: &[u32], costs: &CostsToGo, room: Room) {
    let graph = &costs.graph;
    let mut inner = room;
    let mut missing: SmallVec<[u32; 4]> = SmallVec::new();
    for dead_end in graph.dead_ends.outward_from(room) {
        let leads_out = |&link: &u32| graph.entries[link as usize].is_some_and(|entry| entry.room == inner);
        missing.extend(dead_end.links.iter().copied().filter(leads_out).filter(|&link| !costs.knows(link)));
        inner = dead_end.outer;
    }
    for index in missing.into_iter().rev() {
        let link = &traveller.plan.links[index as usize];
        let exit = graph.exits[index as usize].filter(|_| !refused.contains(&index));
        let from_exit = exit.map_or(Remainder::NONE, |exit| best_from(traveller, goal, costs, exit, link));
        costs.add_way_out(
            index,
            Remainders { from_entry: from_exit.after(link.effort, link.length), from_exit },
        );
    }
}

/// The best route from the exit of a link, given the costs from the links that begin in that room.
fn best_from(traveller: Traveller, goal: Goal, costs: &CostsToGo, exit: Foothold, link: &Link) -> Remainder {
    let links = &traveller.plan.links;
    let mut best = last_walk(traveller, exit, link, goal);
    let mut onward: Vec<_> = (costs.entries_in(exit.room))
        .map(|(next, rest)| (least_walk(exit.position, &links[next as usize]) + rest.effort, next, rest))
        .collect();
    onward.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    for (least, next, rest) in onward {
        if least >= best.effort {
            break;
        }
        let walk = walk_to(traveller.at(exit), &links[next as usize]).unwrap_or(f64::INFINITY);
        if walk + rest.effort < best.effort {
            best = Remainder { next: Some(next), ..rest.after(walk, walk) };
        }
    }
    best
}

fn search(traveller: Traveller, goal: Goal, refused: &[u32]) -> CostsToGo {
    let graph = link_graph(traveller);
    let links = &traveller.plan.links;
    let doors = doors_to(traveller, &graph, goal);
    let mut costs = CostsToGo::new(graph.clone(), doors.clone());
    // The bits of a float that is not negative sort as it does.
    let ranked = |rest: Remainder, index: u32| Reverse((rest.effort.to_bits(), index));
    let mut open = BinaryHeap::new();
    for &index in graph.through_links.iter().chain(&doors).filter(|index| !refused.contains(index)) {
        let link = &links[index as usize];
        let exit = graph.exits[index as usize];
        let from_exit = exit.map_or(Remainder::NONE, |exit| last_walk(traveller, exit, link, goal));
        let from_entry =
            last_steps(traveller, link, goal).unwrap_or(from_exit.after(link.effort, link.length));
        costs.set(index, Remainders { from_entry, from_exit });
        if from_entry.effort.is_finite() {
            open.push(ranked(from_entry, index));
        }
    }
    while let Some(Reverse((bits, next))) = open.pop() {
        let link = &links[next as usize];
        let rest = costs.of(next).from_entry;
        if bits != rest.effort.to_bits() || is_vain_loop(traveller, &costs, next) {
            continue;
        }
        graph.visit_before(next, &doors, |index, exit, walk| {
            let earlier = &links[index as usize];
            let mut own = costs.of(index);
            let turns_back = link.flight().is_some() && earlier.flight() == link.flight() && index != next;
            let least = least_walk(exit.position, link);
            if least + rest.effort >= own.from_exit.effort || turns_back || refused.contains(&index) {
                return;
            }
            let walk = walk.get_or_measure(|| walk_to(traveller.at(exit), link).unwrap_or(f64::INFINITY));
            if walk + rest.effort < own.from_exit.effort {
                own.from_exit = Remainder { next: Some(next), ..rest.after(walk, walk) };
                let whole = own.from_exit.after(earlier.effort, earlier.length);
                if whole.effort < own.from_entry.effort {
                    own.from_entry = whole;
                    open.push(ranked(whole, index));
                }
                costs.set(index, own);
            }
        });
    }
    costs
}

/// The links through the doors of the dead ends that the goal may lie in, in rising order.
fn doors_to(traveller: Traveller, graph: &LinkGraph, goal: Goal) -> Vec<u32> {
    let floor = traveller.plan.floor(traveller.floor_of(goal));
    let Some(floor) = floor.filter(|_| !graph.dead_ends.is_empty()) else { return Vec::new() };
    let terrain = Traveller { floor, ..traveller }.terrain();
    let rooms = terrain.rooms(traveller.clearance());
    let triangles = terrain.navmesh.touching(traveller.bounds_of(goal).corners());
    let mut labels: Vec<u32> = triangles.into_iter().map(|triangle| rooms.label(triangle)).collect();
    labels.sort_unstable();
    labels.dedup();
    let dead_ends = labels.into_iter().flat_map(|label| graph.dead_ends.outward_from((floor, label)));
    let mut doors: Vec<u32> = dead_ends.flat_map(|dead_end| &dead_end.links).copied().collect();
    doors.sort_unstable();
    doors.dedup();
    doors
}

/// Whether the route from a passage only comes back to its room, no sooner than a walk would get there. No other route
/// then gains by it. Without this test, each door of a corridor would be compared with every other.
fn is_vain_loop(traveller: Traveller, costs: &CostsToGo, first: u32) -> bool {
    let graph = &costs.graph;
    let link = &traveller.plan.links[first as usize];
    let entry = graph.entries[first as usize].filter(|entry| graph.count_exits_in(entry.room) > MANY_EXITS);
    let Some(entry) = entry.filter(|_| link.flight().is_none()) else { return false };
    let route = std::iter::successors(Some(first), |&index| costs.of(index).from_entry.next);
    let back = route
        .take(LONGEST_LOOP)
        .find_map(|index| Some((index, graph.exits[index as usize].filter(|exit| exit.room == entry.room)?)));
    back.is_some_and(|(last, exit)| {
        let round = costs.of(first).from_entry.effort - costs.of(last).from_exit.effort;
        traveller.plan.links[last as usize].flight().is_none()
            && walk_to(traveller.at(exit), link).is_some_and(|walk| walk <= round)
    })
}

/// The walk from the end of a link to a goal on that floor.
fn last_walk(traveller: Traveller, exit: Foothold, link: &Link, goal: Goal) -> Remainder {
    let length = length_of_last_walk(traveller.at(exit), exit.triangle, link, goal);
    length.map_or(Remainder::NONE, |length| Remainder { effort: length, length, next: None })
}

fn length_of_last_walk(traveller: Traveller, here: u32, link: &Link, goal: Goal) -> Option<f64> {
    if !traveller.shares_floor(goal) || matches!(goal, Goal::Place(_)) {
        return traveller.path_length(goal);
    }
    // The walk is measured backward, on the path map to the link's exit. So no point needs a search of its own.
    let (position, _) = traveller.arrival_spot(goal, here)?;
    let back = Traveller { position, ..traveller }.path_length(Goal::Place(link.exit))?;
    Some(back + position.distance(traveller.centre(goal)))
}

/// The remainder from the mouth of stairs to a goal that is on those stairs.
fn last_steps(traveller: Traveller, link: &Link, goal: Goal) -> Option<Remainder> {
    let Kind::Stairs { flight, end } = link.kind else { return None };
    let flight = &traveller.plan.flights[flight];
    let length =
        Traveller { floor: flight.floor, position: link.from.position, ..traveller }.path_length(goal)?;
    Some(Remainder { effort: length * flight.slowness(end), length, next: None })
}
