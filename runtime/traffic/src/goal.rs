//! Where on the lanes a point or a region of the plan is.

use crowdc_geometry::{Bounds, ring_contains};
use crowdc_streets::{Kind, Network, Stretch, TrackId};
use glam::DVec2;
use serde::{Deserialize, Serialize};

/// A vehicle can serve a point that is within this many metres of a lane.
const REACH: f64 = 60.0;
/// Lanes that are up to this much further than the nearest are as good, and up to that much they will do.
const AS_GOOD: f64 = 2.0;
const WILL_DO: f64 = 25.0;
/// A goal that is this near to where a lane leaves the map is to drive off there.
const AT_THE_EDGE: f64 = 12.0;
/// A vehicle arrives this many metres before it is gone.
const BEFORE_THE_EDGE: f64 = 3.0;

#[derive(Copy, Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Arrival {
    /// It stops with its middle there.
    Stop,
    /// It has arrived when its front is there, and need not slow down for that.
    Pass,
    /// The same, and then it leaves the map.
    Leave,
}

/// Any lane of the same link will do.
#[derive(Copy, Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Halt {
    pub lane: TrackId,
    pub station: f64,
    pub arrival: Arrival,
    /// It is taken only if no other can be reached, as it is on the wrong side of the road.
    pub is_second_best: bool,
}

/// Any of some halts.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Goal {
    pub halts: Vec<Halt>,
}

impl Goal {
    pub fn at_point(network: &Network, kind: Kind, point: DVec2) -> Goal {
        let mut found: Vec<(f64, TrackId, f64)> = Vec::new();
        let mut range = REACH;
        network.lane_tree.search(point, range, |lane| {
            let track = network.track(lane);
            let (station, distance) = track.line.project(point);
            if track.kinds.has(kind) && distance <= range {
                found.push((distance + track.height(station).abs(), lane, station));
                range = range.min(distance + WILL_DO);
            }
            range
        });
        found.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        let nearest = found.first().map_or(0.0, |it| it.0);
        let mut goal = Goal::default();
        for (distance, lane, station) in found.into_iter().filter(|it| it.0 <= nearest + WILL_DO) {
            let track = network.track(lane);
            let is_at_the_edge =
                network.is_exit_for(lane, kind) && track.line.end().distance(point) < AT_THE_EDGE;
            if goal.halts.iter().all(|halt| !network.are_side_by_side(halt.lane, lane)) {
                let at_the_kerb = network.link_of(lane).lanes.start;
                let stop = || {
                    let lane = if network.track(at_the_kerb).kinds.has(kind) { at_the_kerb } else { lane };
                    let station =
                        if lane == at_the_kerb { network.track(lane).line.project(point).0 } else { station };
                    Halt {
                        lane,
                        station,
                        arrival: Arrival::Stop,
                        is_second_best: distance > nearest + AS_GOOD,
                    }
                };
                goal.halts.push(if is_at_the_edge { leaving(network, lane) } else { stop() });
            }
        }
        if goal.halts.iter().any(|halt| halt.arrival == Arrival::Leave) {
            goal.halts.retain(|halt| halt.arrival == Arrival::Leave);
        }
        goal
    }

    /// A region that has no lane counts as the point given.
    pub fn in_region(network: &Network, kind: Kind, ring: &[DVec2], otherwise: DVec2) -> Goal {
        let mut goal = Goal::default();
        for (lane, inside) in stretches_in(network, kind, ring) {
            let length = network.track(lane).length();
            if network.is_exit_for(lane, kind) && inside.from > length - AT_THE_EDGE && inside.from > 0.0 {
                goal.halts.push(leaving(network, lane));
            } else if goal.halts.iter().all(|halt| !network.are_side_by_side(halt.lane, lane)) {
                let station =
                    inside.to.min(inside.from + kind.usual_measures().length / 2.0 + 0.5).min(length - 0.1);
                goal.halts.push(Halt { lane, station, arrival: Arrival::Pass, is_second_best: false });
            }
        }
        if goal.halts.is_empty() { Goal::at_point(network, kind, otherwise) } else { goal }
    }

    /// Wherever a lane leaves the map.
    pub fn off_the_map(network: &Network, kind: Kind) -> Goal {
        let exits =
            network.lanes().filter(|&(lane, track)| track.kinds.has(kind) && network.is_exit_for(lane, kind));
        Goal { halts: exits.map(|(lane, _)| leaving(network, lane)).collect() }
    }
}

fn leaving(network: &Network, lane: TrackId) -> Halt {
    let station = (network.track(lane).length() - BEFORE_THE_EDGE).max(0.0);
    Halt { lane, station, arrival: Arrival::Leave, is_second_best: false }
}

/// The lanes of a kind that enter a ring, in order, each from where it first does to where it leaves again.
pub fn stretches_in(network: &Network, kind: Kind, ring: &[DVec2]) -> Vec<(TrackId, Stretch)> {
    let bounds = Bounds::of(ring);
    let reach = bounds.size().length() / 2.0;
    let mut found = Vec::new();
    network.lane_tree.search(bounds.centre(), reach, |lane| {
        let track = network.track(lane);
        let count = track.length().ceil();
        let stations = (0..=count as u32).map(|it| track.length() * f64::from(it) / count);
        let is_inside = |station: &f64| {
            bounds.contains(track.line.at(*station)) && ring_contains(ring, track.line.at(*station))
        };
        let mut inside =
            stations.filter(|_| track.kinds.has(kind)).skip_while(|it| !is_inside(it)).take_while(is_inside);
        if let Some(from) = inside.next() {
            found.push((lane, Stretch { from, to: inside.last().unwrap_or(from) }));
        }
        reach
    });
    found.sort_by_key(|it| it.0);
    found
}
