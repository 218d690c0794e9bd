//! A driver who has waited long takes any free way.

use crowdc_streets::{Network, TrackId};

use crate::routing::Router;
use crate::state::State;
use crate::vehicle::{Hold, VehicleId};

/// So many ways are looked at.
const MOST_WAYS: usize = 100;

/// Gives a vehicle the route to the free bay that lies nearest to its goal, if there is one. From there it is routed anew.
/// One that `is_locked_in`, and gives up, even takes a way from which it cannot get back to its goal.
/// Returns whether it has one.
pub fn take_detour(
    network: &Network,
    router: &Router,
    state: &mut State,
    id: VehicleId,
    is_locked_in: bool,
) -> bool {
    let vehicle = &state.vehicles[id];
    let Some(halt) = vehicle.journey.halt else { return false };
    let (kind, length) = (vehicle.measures.kind, vehicle.measures.length);
    let goal = network.track(halt.lane).line.at(halt.station);
    let is_crossed = |track: TrackId| {
        network.track(track).crossings.iter().any(|it| !state.crossings.admits_vehicles(it.0))
    };
    let mut best: Option<(f64, Vec<TrackId>)> = None;
    // Each lane with the turns to it, the first last.
    let mut open = std::collections::VecDeque::from([(vehicle.lane().track, Vec::new())]);
    for _ in 0..MOST_WAYS {
        let Some((lane, turns)) = open.pop_front() else { break };
        for &turn in network.track(lane).next.iter().filter(|&&turn| network.track(turn).kinds.has(kind)) {
            let next = network.track(turn).next[0];
            let bay = network.track(next).bays_for(length).next();
            let is_barred = router.closed[turn as usize]
                || turns.contains(&turn)
                || state.rank(next, id).is_some()
                || vehicle.hold == Hold::People && (is_crossed(turn) || is_crossed(next));
            if is_barred || !state.admits(network, next, bay, vehicle) {
                continue;
            }
            let turns = [&[turn], &turns[..]].concat();
            if bay.is_none() && !network.is_exit_for(next, kind) {
                open.push_back((next, turns));
                continue;
            }
            let leads_on = router.leads_on(kind, next, &halt);
            let metres = network.track(next).line.end().distance(goal) + if leads_on { 0.0 } else { 1e6 };
            if (leads_on || is_locked_in && vehicle.manner.gives_up)
                && best.as_ref().is_none_or(|best| metres < best.0)
            {
                best = Some((metres, turns));
            }
        }
    }
    // One who would only leave its halt behind stays.
    let Some((_, turns)) = best.filter(|_| vehicle.journey.halt_at.is_none()) else { return false };
    let journey = &mut state.vehicles[id].journey;
    (journey.route, journey.keeps_lane) = (turns, true);
    true
}
