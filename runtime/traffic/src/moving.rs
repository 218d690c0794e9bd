//! Moves all vehicles by one substep, in parallel. A city does not fit in the processor's cache, so what a vehicle will
//! read is fetched while those before it have their turn.

use crowdc_jobs::prefetch;
use crowdc_streets::Network;

use crate::following::{Seen, Surroundings, advance};
use crate::state::State;
use crate::vehicle::{Vehicle, VehicleId};

/// Vehicles move in chunks of so many.
const CHUNK: usize = 2048;
/// Each stage of fetching is so many vehicles ahead of the next: as they move, and as their drivers look round.
const MOVING_LEAD: usize = 6;
const LOOKING_LEAD: usize = 2;

/// All that it holds follows from the state.
#[derive(Default)]
pub struct Mover {
    /// By id: as they were before a substep, and as they are after it.
    seen: [Vec<Seen>; 2],
}

impl Mover {
    /// Call this when a vehicle has changed other than by moving.
    #[inline]
    pub fn show(&mut self, id: VehicleId, vehicle: &Vehicle) {
        let seen = &mut self.seen[0];
        seen.resize(seen.len().max(id.0 as usize + 1), Seen::default());
        seen[id.0 as usize] = Seen::of(vehicle);
    }

    /// Gives those whose drivers must look round, in order.
    pub fn advance(&mut self, network: &Network, state: &mut State, dt: f64) -> Vec<VehicleId> {
        let State { now, ref mut vehicles, ref crossings, .. } = *state;
        let [before, after] = &mut self.seen;
        after.resize(before.len(), Seen::default());
        let mut due = vec![Vec::new(); vehicles.0.len().div_ceil(CHUNK)];
        let around = Surroundings { network, seen: before, crossings, now, dt };
        let chunks = vehicles.0.chunks_mut(CHUNK).zip(after.chunks_mut(CHUNK)).zip(&mut due);
        crowdc_jobs::for_each(chunks, |chunk, ((vehicles, after), due)| {
            for (at, seen) in after.iter_mut().enumerate() {
                prefetch_moves(&around, &vehicles[at..]);
                let vehicle = &mut vehicles[at];
                if !vehicle.legs.is_empty() && advance(vehicle, &around) {
                    vehicle.renew_pose(network);
                }
                if (now >= vehicle.looks_at || vehicle.odometer >= vehicle.event_at) && vehicle.is_present {
                    due.push(VehicleId((chunk * CHUNK + at) as u32));
                }
                *seen = Seen::of(vehicle);
            }
        });
        self.seen.swap(0, 1);
        due.concat()
    }
}

#[inline(always)]
fn prefetch_moves(around: &Surroundings, coming: &[Vehicle]) {
    let Some(furthest) = coming.get(3 * MOVING_LEAD) else { return };
    prefetch(std::ptr::from_ref(furthest).cast::<[u8; std::mem::offset_of!(Vehicle, in_bay_at)]>());
    let [far, near] = [2, 1].map(|stage| &coming[stage * MOVING_LEAD]);
    far.crossings.first().into_iter().for_each(|it| prefetch(it));
    far.yields.first().into_iter().for_each(|it| prefetch(it));
    for leg in &far.legs {
        leg.leader.into_iter().for_each(|leader| prefetch(&around.seen[leader.0 as usize]));
        if far.speed > 0.0 {
            prefetch(around.network.track(leg.track));
        }
    }
    near.crossings.iter().for_each(|it| around.crossings.prefetch(it.index));
    for track in near.legs.iter().filter(|_| near.speed > 0.0).map(|leg| around.network.track(leg.track)) {
        track.line.prefetch();
        track.bends.first().into_iter().for_each(|bend| prefetch(bend));
    }
}

/// For the drivers whose turns are coming.
#[inline(always)]
pub fn prefetch_looks(network: &Network, state: &State, coming: &[VehicleId]) {
    let Some(&furthest) = coming.get(3 * LOOKING_LEAD) else { return };
    prefetch(&state.vehicles[furthest]);
    let [far, near] = [2, 1].map(|stage| &state.vehicles[coming[stage * LOOKING_LEAD]]);
    if let Some(lane) = far.legs.last() {
        prefetch(network.track(lane.track));
        lane.leader.into_iter().for_each(|leader| prefetch(&state.vehicles[leader]));
        far.journey.route.last().into_iter().for_each(|turn| prefetch(turn));
    }
    if let Some(lane) = near.legs.last().map(|leg| network.track(leg.track)) {
        lane.line.prefetch();
        prefetch(lane.bays.as_ptr());
        prefetch(lane.next.as_ptr());
        near.journey.route.last().into_iter().for_each(|&turn| prefetch(network.track(turn)));
    }
}
