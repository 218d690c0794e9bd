//! All that changes in the traffic, as plain data. The serialised names are part of the snapshot format.

use std::ops::{Index, IndexMut};

use crowdc_streets::{Network, TrackId};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::crossings::Crossings;
use crate::signals::SignalState;
use crate::vehicle::{Vehicle, VehicleId};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct State {
    /// That of the network which the numbers refer to.
    pub(crate) fingerprint: u64,
    /// In seconds.
    pub(crate) now: f64,
    pub(crate) vehicles: Vehicles,
    pub(crate) vacant: Vec<VehicleId>,
    /// Those that need a route.
    pub(crate) unrouted: Vec<VehicleId>,
    /// The metres of lane that all vehicles would take up in a queue.
    pub(crate) taken: f64,
    pub(crate) tracks: Vec<TrackState>,
    pub(crate) crossings: Crossings,
    pub(crate) signals: Vec<SignalState>,
}

/// By id, with those that have gone.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Vehicles(pub Vec<Vehicle>);

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct TrackState {
    /// The vehicles that are on it or have a permit for it, from the front.
    pub claims: SmallVec<[Claim; 2]>,
    /// On a turn: when a vehicle that has no permit yet expects to be there, and until when that holds.
    pub expected: Option<(f64, f64)>,
    /// On a lane: how long a vehicle has waited for room there, and when it said so. Others must leave that to it.
    pub call: Option<(f64, f64)>,
}

#[derive(Copy, Clone, Serialize, Deserialize)]
pub struct Claim {
    pub vehicle: VehicleId,
    /// Whether the vehicle is changing to another lane.
    pub is_leaving: bool,
    /// That of its leg.
    pub start: f64,
}

impl Index<VehicleId> for Vehicles {
    type Output = Vehicle;

    #[inline]
    fn index(&self, id: VehicleId) -> &Vehicle {
        &self.0[id.0 as usize]
    }
}

impl IndexMut<VehicleId> for Vehicles {
    #[inline]
    fn index_mut(&mut self, id: VehicleId) -> &mut Vehicle {
        &mut self.0[id.0 as usize]
    }
}

impl State {
    pub(crate) fn empty(network: &Network, now: f64) -> State {
        State {
            fingerprint: network.fingerprint,
            now,
            tracks: vec![TrackState::default(); network.tracks.len()],
            crossings: Crossings::new(network),
            signals: vec![SignalState::new(now); network.signals.len()],
            ..State::default()
        }
    }

    #[inline]
    pub(crate) fn claims(&self, track: TrackId) -> &[Claim] {
        &self.tracks[track as usize].claims
    }

    /// By id, with those that have gone.
    pub fn all(&self) -> &[Vehicle] {
        &self.vehicles.0
    }

    pub fn present(&self) -> impl Iterator<Item = (VehicleId, &Vehicle)> {
        (0..).map(VehicleId).zip(&self.vehicles.0).filter(|(_, vehicle)| vehicle.is_present)
    }

    /// Whether it can go on as it is on that network.
    pub(crate) fn fits(&self, network: &Network) -> bool {
        let has_track = |track: TrackId| (track as usize) < network.tracks.len();
        let has_vehicle = |id: VehicleId| (id.0 as usize) < self.vehicles.0.len();
        self.fingerprint == network.fingerprint
            && (self.tracks.len(), self.signals.len()) == (network.tracks.len(), network.signals.len())
            && self.crossings.count() == network.crossings.len()
            && self.tracks.iter().flat_map(|track| &track.claims).all(|claim| has_vehicle(claim.vehicle))
            && self.vacant.iter().chain(&self.unrouted).all(|&id| has_vehicle(id))
            && self.present().all(|(_, it)| {
                it.legs.iter().map(|leg| &leg.track).chain(&it.journey.route).all(|&it| has_track(it))
            })
    }
}
