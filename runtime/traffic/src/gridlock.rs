//! Rings of vehicles that all wait for each other: keeps small ones from forming, finds the others, and breaks them.

use std::collections::{BTreeSet, VecDeque};

use crowdc_streets::{Network, TrackId};

use crate::detours::take_detour;
use crate::permits::Passage;
use crate::placing::{Origin, Spot};
use crate::routing::Router;
use crate::state::State;
use crate::vehicle::{Hold, Vehicle, VehicleId};

/// When all in a ring have stood for so many seconds, one of them takes a way out. After so many, one is towed.
const ESCAPE_AFTER: f64 = 12.0;
const TOW_AFTER: f64 = 120.0;
/// A ring is looked for among so many vehicles for each second that they have stood.
const SEARCHED: f64 = 8.0;
/// A small ring has at most so many lanes.
const SMALL_RING: usize = 8;
/// A vehicle is towed no further than so many metres.
const FURTHEST: f64 = 500.0;

/// Whether a vehicle would take the last room in a small ring of bays, each of whose first vehicles needs the next.
pub fn would_close_a_ring(network: &Network, state: &State, vehicle: &Vehicle, passage: &Passage) -> bool {
    let (Some(bay), [(own, _), .., (target, _)]) = (passage.bay, &passage.tracks[..]) else { return false };
    let measures = &vehicle.measures;
    if state.end_of_queue(state.claims(*target), bay, None) - measures.room() - measures.length >= bay.from {
        return false;
    }
    let first_on = |lane: TrackId| {
        let mut vehicles = state.claims(lane).iter().map(|claim| &state.vehicles[claim.vehicle]);
        vehicles.find(|it| it.lane().track == lane).map(|it| (it, &it.journey.route[..]))
    };
    let onward = &vehicle.journey.route[..vehicle.journey.route.len() - passage.turns_taken];
    let (mut first, mut route) = first_on(*target).unwrap_or((vehicle, onward));
    for _ in 0..SMALL_RING {
        let mut lanes = route.iter().rev().map(|&turn| network.track(turn).next[0]);
        let with_bay = |lane| Some((lane, network.track(lane).bays_for(first.measures.length).next()?));
        let Some((lane, bay)) = lanes.find_map(with_bay) else { return false };
        if lane == *target {
            return true;
        }
        let is_full = lane != *own && !state.has_room(state.claims(lane), bay, &first.measures);
        let Some(next) = first_on(lane).filter(|_| is_full) else { return false };
        (first, route) = next;
    }
    false
}

/// Sends one vehicle of each ring out of it. Gives those that must be towed instead, each with its ring.
pub fn relieve_gridlocks(
    network: &Network,
    router: &Router,
    state: &mut State,
) -> Vec<(VehicleId, BTreeSet<u32>)> {
    let now = state.now;
    let is_held = |it: &Vehicle| {
        it.has_goal() && it.hold != Hold::Queue && (it.waited > ESCAPE_AFTER || now - it.moved_at > TOW_AFTER)
    };
    let (mut relieved, mut towed) = (BTreeSet::new(), Vec::new());
    for id in Vec::from_iter(state.present().filter(|it| is_held(it.1)).map(|it| it.0)) {
        if relieved.contains(&id.0) {
            continue;
        }
        let ring = |state: &State, seconds| ring_of(network, &router.closed, state, id, seconds);
        if let Some(ring) =
            ring(state, TOW_AFTER).filter(|ring| refuge(network, router, state, id, ring).is_some())
        {
            relieved.extend(&ring);
            towed.push((id, ring));
        } else if state.vehicles[id].waited > ESCAPE_AFTER
            && let Some(ring) = ring(state, ESCAPE_AFTER)
            && take_detour(network, router, state, id, true)
        {
            relieved.extend(ring);
        }
    }
    towed
}

/// The ids of those that a vehicle waits for, if it is one of them, and all have stood for so many seconds.
fn ring_of(
    network: &Network,
    closed: &[bool],
    state: &State,
    first: VehicleId,
    seconds: f64,
) -> Option<BTreeSet<u32>> {
    let has_stood =
        |id: VehicleId| state.vehicles[id].is_present && state.now - state.vehicles[id].moved_at > seconds;
    let (mut reached, mut open) = (BTreeSet::new(), VecDeque::from_iter(has_stood(first).then_some(first)));
    while let Some(id) = open.pop_front().filter(|_| (reached.len() as f64) < SEARCHED * seconds) {
        let vehicle = &state.vehicles[id];
        let is_at_its_line = vehicle.waited > 0.0 && matches!(vehicle.hold, Hold::NoRoom | Hold::Signal);
        let passage = is_at_its_line.then(|| Passage::plan(network, closed, vehicle)).flatten();
        let lanes = passage.into_iter().flat_map(|it| it.tracks.into_iter().step_by(2).skip(1));
        let tails = lanes.filter_map(|(lane, _)| Some(state.claims(lane).last()?.vehicle));
        let ahead =
            vehicle.legs.iter().filter_map(|leg| leg.leader).chain(vehicle.yields.iter().map(|it| it.other));
        open.extend(
            tails.chain(ahead).filter(|&other| other != id && has_stood(other) && reached.insert(other.0)),
        );
    }
    reached.contains(&first.0).then_some(reached)
}

/// A spot on the nearest lane outside its ring from which its goal can be reached.
pub fn refuge(
    network: &Network,
    router: &Router,
    state: &State,
    id: VehicleId,
    ring: &BTreeSet<u32>,
) -> Option<Spot> {
    let vehicle = &state.vehicles[id];
    let mut lanes = Vec::new();
    network.lane_tree.search(vehicle.pose.centre, FURTHEST, |lane| {
        lanes.push((network.track(lane).line.project(vehicle.pose.centre).1, lane));
        FURTHEST
    });
    lanes.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    let leads_on =
        |lane| vehicle.journey.halt.is_none_or(|halt| router.leads_on(vehicle.measures.kind, lane, &halt));
    let is_free = |lane| {
        state.claims(lane).iter().all(|it| it.vehicle != id && !ring.contains(&it.vehicle.0))
            && !router.closed[lane as usize]
    };
    lanes.into_iter().filter(|&(_, lane)| is_free(lane) && leads_on(lane)).find_map(|(_, lane)| {
        let origin = Origin::at_halt(network, &vehicle.measures, lane, 0.0, false);
        origin.find(network, state, vehicle, true, |_| true, &mut || 1.0)
    })
}
