//! Where vehicles can appear.

use crowdc_streets::{Kind, Kinds, Measures, Network, Stretch, TrackId};
use glam::DVec2;

use crate::goal::{Goal, stretches_in};
use crate::state::State;
use crate::vehicle::Vehicle;

/// So many random spots are tried before all are.
const TRIES: usize = 30;
/// A point within this many metres of where a lane comes onto the map stands for that entry.
const AT_THE_EDGE: f64 = 12.0;

/// Some stretches of bays in which the front of a vehicle may be put. They suit about one length.
#[derive(Default)]
pub struct Origin {
    sites: Vec<Site>,
    /// Whether vehicles come at speed, from off the map.
    is_entry: bool,
}

#[derive(Copy, Clone)]
struct Site {
    lane: TrackId,
    bay: Stretch,
    fronts: Stretch,
    /// The weight of this one and all before it.
    weight: f64,
}

#[derive(Copy, Clone)]
pub struct Spot {
    pub(crate) lane: TrackId,
    pub(crate) bay: Stretch,
    pub(crate) front: f64,
    pub(crate) rank: usize,
    pub(crate) speed: f64,
}

impl Origin {
    /// Adds what the bays of a lane have of some fronts.
    fn add(&mut self, network: &Network, measures: &Measures, lane: TrackId, fronts: Stretch) {
        for &bay in network.track(lane).bays.iter().filter(|_| network.track(lane).kinds.has(measures.kind)) {
            let fronts =
                Stretch { from: fronts.from.max(bay.from + measures.length), to: fronts.to.min(bay.to) };
            if fronts.length() >= 0.0 {
                let before = self.sites.last().map_or(0.0, |it| it.weight);
                let weight = before + (fronts.length() + measures.room()) * network.link_of(lane).weight;
                self.sites.push(Site { lane, bay, fronts, weight });
            }
        }
    }

    pub fn anywhere(network: &Network, measures: &Measures) -> Origin {
        let mut origin = Origin::default();
        network.lanes().for_each(|(lane, _)| {
            origin.add(network, measures, lane, Stretch { from: 0.0, to: f64::INFINITY })
        });
        origin
    }

    /// The lanes that come onto the map, and pass a test.
    pub fn entries(network: &Network, measures: &Measures, test: impl Fn(TrackId) -> bool) -> Origin {
        let mut origin = Origin { is_entry: true, ..Origin::default() };
        for (lane, track) in network.lanes().filter(|&(lane, track)| track.is_entry() && test(lane)) {
            if let Some(bay) = track.bays_for(measures.length).next() {
                let front = bay.from + measures.length;
                origin.add(network, measures, lane, Stretch { from: front, to: front });
            }
        }
        origin
    }

    pub fn in_region(network: &Network, measures: &Measures, ring: &[DVec2]) -> Origin {
        let mut origin = Origin::default();
        for (lane, Stretch { from, to }) in stretches_in(network, measures.kind, ring) {
            let half = measures.length / 2.0;
            origin.add(network, measures, lane, Stretch { from: from + half, to: to + half });
        }
        origin
    }

    /// On the nearest lanes, as near to the point as a bay allows. With `spreads`, anywhere before that will do too.
    pub fn at_point(network: &Network, measures: &Measures, point: DVec2, spreads: bool) -> Origin {
        let mut origin = Origin::default();
        if let Some(entry) = entry_at(network, measures.kind, point) {
            let is_beside = |lane| {
                network.link_of(lane).road == network.link_of(entry).road
                    && network.track(lane).line.direction(0.0).dot(network.track(entry).line.direction(0.0))
                        > 0.0
                    && network.track(lane).line.start().distance(point) < 3.0 * AT_THE_EDGE
            };
            let entries = Origin::entries(network, measures, is_beside);
            if !spreads {
                return entries;
            }
            entries.sites.iter().for_each(|it| origin.add(network, measures, it.lane, it.bay));
            return origin;
        }
        let mut halts = Goal::at_point(network, measures.kind, point).halts;
        halts.sort_by_key(|halt| halt.is_second_best);
        for halt in halts {
            if origin.sites.is_empty() {
                origin = Origin::at_halt(network, measures, halt.lane, halt.station, spreads);
            }
        }
        origin
    }

    pub fn at_halt(
        network: &Network,
        measures: &Measures,
        lane: TrackId,
        station: f64,
        spreads: bool,
    ) -> Origin {
        let mut origin = Origin::default();
        if let Some(front) =
            network.track(lane).front_in_bay(station + measures.length / 2.0, measures.length)
        {
            origin.add(
                network,
                measures,
                lane,
                Stretch { from: if spreads { 0.0 } else { front }, to: front },
            );
        }
        origin
    }

    pub fn is_empty(&self) -> bool {
        self.sites.is_empty()
    }

    /// Unless it `insists`, it gives up after a few tries.
    pub(crate) fn find(
        &self,
        network: &Network,
        state: &State,
        vehicle: &Vehicle,
        insists: bool,
        is_open: impl Fn(TrackId) -> bool,
        random: &mut dyn FnMut() -> f64,
    ) -> Option<Spot> {
        let total = self.sites.last()?.weight;
        let try_at = |site: &Site, front: f64| {
            let least =
                Some(site.bay.from + vehicle.measures.length).filter(|&least| least <= site.bay.to)?;
            let front = front.max(least);
            let gap = state.gap_at(site.lane, site.bay, front, vehicle).filter(|_| is_open(site.lane))?;
            let stopping = (2.0 * vehicle.measures.braking * (site.bay.to - front)).sqrt();
            let wished = if self.is_entry {
                vehicle.speed_under(network.track(site.lane).limit).min(stopping)
            } else {
                0.0
            };
            // It waits until it can keep up, since a slow start would hold up all who follow.
            let keeps_up = gap.safe_speed >= wished.min(gap.leader_speed) - 0.05;
            keeps_up.then_some(Spot {
                lane: site.lane,
                bay: site.bay,
                front,
                rank: gap.index,
                speed: wished.min(gap.safe_speed),
            })
        };
        let drawn = (0..TRIES.min(3 * self.sites.len())).find_map(|_| {
            let weight = random() * total;
            let site =
                &self.sites[self.sites.partition_point(|it| it.weight < weight).min(self.sites.len() - 1)];
            try_at(site, site.fronts.from + random() * site.fronts.length())
        });
        drawn.or_else(|| {
            let mut fronts = self.sites.iter().filter(|_| insists).flat_map(|site| {
                (0..=site.fronts.length() as u32).map(move |back| (site, site.fronts.to - f64::from(back)))
            });
            fronts.find_map(|(site, front)| try_at(site, front))
        })
    }
}

/// The nearest lane that comes onto the map at a point: one with rails for a tram, and else one of a road.
fn entry_at(network: &Network, kind: Kind, point: DVec2) -> Option<TrackId> {
    let kinds = if kind == Kind::Tram { Kinds::TRAMS } else { Kinds::ROAD };
    let entries = network.lanes().filter(|(_, track)| track.is_entry() && track.kinds.meets(kinds));
    let gaps = entries.map(|(lane, track)| (track.line.start().distance(point), lane));
    gaps.filter(|it| it.0 < AT_THE_EDGE).min_by(|a, b| a.0.total_cmp(&b.0)).map(|it| it.1)
}
