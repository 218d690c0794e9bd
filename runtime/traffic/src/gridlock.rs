//! Finds rings of vehicles that all wait for each other, and a lane to tow one of them to.

use std::collections::BTreeSet;

use crowdc_streets::Network;

use crate::permits::Passage;
use crate::placing::{Origin, Spot};
use crate::routing::{Router, Start};
use crate::state::State;
use crate::vehicle::VehicleId;

/// A ring is locked once all in it have stood for so many seconds, which is long enough for every detour to be tried.
const LOCKED_AFTER: f64 = 180.0;
/// A vehicle is towed no further than so many metres.
const FURTHEST: f64 = 500.0;

/// For each ring, a vehicle that is first at its line.
pub fn locked(network: &Network, closed: &[bool], state: &State) -> Vec<VehicleId> {
    let has_stood = |id: VehicleId| state.now - state.vehicles[id].moved_at > LOCKED_AFTER;
    let awaited_by = |id: VehicleId| {
        let vehicle = &state.vehicles[id];
        let passage = Passage::plan(network, closed, vehicle).filter(|_| vehicle.waited > LOCKED_AFTER);
        let lanes = passage.into_iter().flat_map(|it| it.tracks.into_iter().step_by(2).skip(1));
        let tails = lanes.filter_map(|(lane, _)| Some(state.claims(lane).last()?.vehicle));
        let ahead =
            vehicle.legs.iter().filter_map(|leg| leg.leader).chain(vehicle.yields.iter().map(|it| it.other));
        Vec::from_iter(
            tails
                .chain(ahead)
                .filter(|&other| other != id && state.vehicles[other].is_present && has_stood(other)),
        )
    };
    let (mut found, mut relieved) = (Vec::new(), BTreeSet::new());
    for (first, _) in state.present().filter(|&(id, it)| it.waited > LOCKED_AFTER && has_stood(id)) {
        let (mut reached, mut open) = (BTreeSet::new(), vec![first]);
        while let Some(id) = open.pop().filter(|_| !relieved.contains(&first.0)) {
            open.extend(awaited_by(id).into_iter().filter(|other| reached.insert(other.0)));
        }
        if reached.contains(&first.0) {
            found.push(first);
            relieved.append(&mut reached);
        }
    }
    found
}

/// A spot on the nearest empty lane from which its goal can be reached.
pub fn refuge(network: &Network, router: &Router, state: &State, id: VehicleId) -> Option<Spot> {
    let vehicle = &state.vehicles[id];
    let mut lanes = Vec::new();
    network.lane_tree.search(vehicle.pose.centre, FURTHEST, |lane| {
        lanes.push((network.track(lane).line.project(vehicle.pose.centre).1, lane));
        FURTHEST
    });
    lanes.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    let leads_on = |lane| {
        let start = Start { lane, changes: 0 };
        vehicle.journey.halt.is_none_or(|halt| {
            network.are_side_by_side(lane, halt.lane) || router.leads_to(vehicle.measures.kind, start, &halt)
        })
    };
    let is_free = |lane| state.claims(lane).is_empty() && !router.closed[lane as usize];
    lanes.into_iter().filter(|&(_, lane)| is_free(lane) && leads_on(lane)).find_map(|(_, lane)| {
        let origin = Origin::at_halt(network, &vehicle.measures, lane, 0.0, false);
        origin.find(network, state, vehicle, true, |_| true, &mut || 1.0)
    })
}
