//! Which lanes a region or an obstacle bars.

use crowdc_geometry::edges;
use crowdc_streets::{Kind, Network, TrackId};
use glam::DVec2;

use crate::goal::stretches_in;

/// An obstacle bars a lane if it comes within so many metres of its middle, and the lane is no higher or lower than that.
const IN_THE_WAY: f64 = 0.9;
const ONE_LEVEL: f64 = 2.5;

/// In order.
pub fn lanes_in(network: &Network, ring: &[DVec2]) -> Vec<TrackId> {
    let stretches = Kind::ALL.into_iter().flat_map(|kind| stretches_in(network, kind, ring));
    let mut lanes: Vec<_> = stretches.map(|it| it.0).collect();
    lanes.sort_unstable();
    lanes.dedup();
    lanes
}

/// A lane may come more than once.
pub fn lanes_barred_by(network: &Network, outline: &[DVec2]) -> Vec<TrackId> {
    let mut lanes = Vec::new();
    for edge in edges(outline) {
        let (length, reach) = (edge.along().length(), edge.along().length() / 2.0 + IN_THE_WAY);
        let count = (length / IN_THE_WAY).ceil().clamp(1.0, 1e4);
        network.lane_tree.search(edge.at(0.5), reach, |lane| {
            let track = network.track(lane);
            let mut nearest = (0..=count as u32).map(|it| track.line.project(edge.at(f64::from(it) / count)));
            lanes.extend(
                nearest
                    .any(|(station, gap)| gap < IN_THE_WAY && track.height(station).abs() < ONE_LEVEL)
                    .then_some(lane),
            );
            reach
        });
    }
    lanes
}
