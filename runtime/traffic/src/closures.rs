//! Which tracks the closed regions and the obstacles bar.

use crowdc_geometry::{Bounds, edges, ring_contains};
use crowdc_streets::{Kinds, Network, Track, TrackId};
use glam::DVec2;

/// An obstacle bars a track if it comes within so many metres of its middle, or of that of a cycle lane.
const IN_THE_WAY: f64 = 1.4;
const IN_A_BICYCLES_WAY: f64 = 0.5;
/// It bars none that is so many metres higher or lower.
const ONE_LEVEL: f64 = 2.5;
/// No turn is further than so many metres from the lane that it leaves.
pub const LONGEST_TURN: f64 = 90.0;

/// By track, how many things bar it.
pub struct Closures(Vec<u32>);

impl Closures {
    pub fn new(network: &Network) -> Closures {
        Closures(vec![0; network.tracks.len()])
    }

    pub fn count(&mut self, tracks: &[TrackId], is_closed: bool) {
        for &track in tracks {
            let count = &mut self.0[track as usize];
            *count = count.saturating_add_signed(if is_closed { 1 } else { -1 });
        }
    }

    /// By track, whether it is barred, or is a turn into a lane that is.
    pub fn closed(&self, network: &Network) -> Vec<bool> {
        let is_closed = |(id, track): (usize, &Track)| {
            self.0[id] > 0 || id >= network.lane_count && self.0[track.next[0] as usize] > 0
        };
        network.tracks.iter().enumerate().map(is_closed).collect()
    }
}

pub fn barred_by_region(network: &Network, ring: &[DVec2]) -> Vec<TrackId> {
    let bounds = Bounds::of(ring);
    barred(network, bounds, |track, station| {
        let point = track.line.at(station);
        bounds.contains(point) && ring_contains(ring, point)
    })
}

pub fn barred_by_obstacle(network: &Network, outline: &[DVec2]) -> Vec<TrackId> {
    let bounds = Bounds::of(outline).grown(IN_THE_WAY);
    barred(network, bounds, |track, station| {
        let (point, gap) = (
            track.line.at(station),
            if track.kinds == Kinds::BICYCLES { IN_A_BICYCLES_WAY } else { IN_THE_WAY },
        );
        let is_by = || edges(outline).any(|edge| edge.distance_squared(point) < gap * gap);
        bounds.contains(point)
            && track.height(station).abs() < ONE_LEVEL
            && (is_by() || ring_contains(outline, point))
    })
}

/// The tracks that have a station in a box which passes a test. The ways out of a barred lane stay open.
fn barred(network: &Network, bounds: Bounds, is_in_the_way: impl Fn(&Track, f64) -> bool) -> Vec<TrackId> {
    /// The metres between two points that are tested.
    const SPACING: f64 = 0.5;
    let is_barred = |&id: &TrackId| {
        let track = network.track(id);
        let count = (track.length() / SPACING).ceil();
        let mut stations = (0..=count as u32).map(|it| track.length() * f64::from(it) / count);
        track.line.bounds().touches(bounds) && stations.any(|it| is_in_the_way(track, it))
    };
    let reach = bounds.size().length() / 2.0 + LONGEST_TURN;
    let mut tracks = Vec::new();
    network.lane_tree.search(bounds.centre(), reach, |lane| {
        if is_barred(&lane) {
            tracks.push(lane);
        } else {
            tracks.extend(network.track(lane).next.iter().copied().filter(is_barred));
        }
        reach
    });
    tracks
}
