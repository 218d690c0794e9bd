//! Lays the lanes of each road.

use crate::junctions::Junctions;
use crate::line::Line;
use crate::map::{CYCLE_LANE_WIDTH, LANE_WIDTH, Side};
use crate::network::{Link, Role, Track, TrackId};
use crate::roads::{Arm, Road, Roads};
use crate::sweep::{kinds_that_fit, tightest};
use crate::vehicles::Kinds;

/// The lanes of one direction of a road.
#[derive(Clone, Default)]
pub struct Direction {
    /// From the kerb inward. Trams keep to the first, and so do bicycles if they have no lane of their own.
    pub lanes: Vec<TrackId>,
    pub cycle_lane: Option<TrackId>,
}

pub struct Lanes {
    pub tracks: Vec<Track>,
    pub links: Vec<Link>,
    /// By road, forward and backward.
    directions: Vec<[Direction; 2]>,
}

impl Direction {
    pub fn all(&self) -> impl Iterator<Item = TrackId> {
        self.lanes.iter().copied().chain(self.cycle_lane)
    }
}

impl Lanes {
    pub fn of(roads: &Roads, junctions: &Junctions, side: Side) -> Lanes {
        let mut lanes = Lanes {
            tracks: Vec::new(),
            links: Vec::new(),
            directions: vec![<_>::default(); roads.all.len()],
        };
        for (index, line) in junctions.open_roads(roads) {
            let road = &roads.all[index];
            for (direction, line) in [line.clone(), line.reversed()].into_iter().enumerate() {
                lanes.directions[index][direction] = lanes.add_direction(index, road, direction, &line, side);
            }
        }
        lanes
    }

    /// Vehicles that stood between the arms of a roundabout would soon fill its ring, and wait for each other.
    pub fn keep_roundabouts_clear(&mut self, roads: &Roads) {
        const SHORTEST_BAY: f64 = 25.0;
        let rings = roads.all.iter().zip(&self.directions).filter(|(road, _)| road.profile.is_roundabout);
        for lane in rings.flat_map(|(_, directions)| directions).flat_map(Direction::all) {
            self.tracks[lane as usize].bays.retain(|bay| bay.length() >= SHORTEST_BAY);
        }
    }

    fn add_direction(
        &mut self,
        index: usize,
        road: &Road,
        direction: usize,
        middle: &Line,
        side: Side,
    ) -> Direction {
        let profile = &road.profile;
        let mut edge = profile.half_of_lanes();
        let mut added = Direction::default();
        let count = profile.lanes[direction];
        let mut add_link = |width: f64, all_kinds: &[Kinds]| {
            let first = self.tracks.len() as TrackId;
            for &kinds in all_kinds {
                let line = middle.offset(side.sign() * (edge - width / 2.0));
                edge -= width;
                let kinds = kinds & kinds_that_fit(|size| tightest(|it| line.at(it), line.length(), size));
                let role = Role::Lane { link: self.links.len() as u32, is_entry: false, is_exit: false };
                let heights = heights_of(road, &line);
                self.tracks.push(Track { heights, ..Track::new(line, profile.limit, kinds, role) });
            }
            let lanes = first..self.tracks.len() as TrackId;
            let weight = f64::from(profile.rank.max(1)) * f64::from(profile.rank.max(1));
            self.links.push(Link {
                lanes: lanes.clone(),
                road: index as u32,
                weight,
                kerb_side: side.sign(),
            });
            lanes
        };
        let mut at_the_kerb = profile.kinds;
        if profile.cycle_lanes[direction] {
            added.cycle_lane = add_link(CYCLE_LANE_WIDTH, &[Kinds::BICYCLES]).next();
            at_the_kerb = at_the_kerb.without(Kinds::BICYCLES);
        }
        if count > 0 {
            let mut kinds = vec![profile.kinds & Kinds::MOTOR; count.into()];
            kinds[0] = at_the_kerb;
            added.lanes = add_link(LANE_WIDTH, &kinds).collect();
        }
        added
    }

    /// Those that lead into the junction of an arm.
    pub fn incoming(&self, arm: Arm) -> &Direction {
        &self.directions[arm.road][1 - arm.end]
    }

    pub fn outgoing(&self, arm: Arm) -> &Direction {
        &self.directions[arm.road][arm.end]
    }

    pub fn of_road(&self, road: usize) -> impl Iterator<Item = TrackId> {
        self.directions[road].iter().flat_map(Direction::all)
    }
}

fn heights_of(road: &Road, lane: &Line) -> Vec<(f64, f64)> {
    if road.heights.is_empty() {
        return Vec::new();
    }
    let kinks = road.heights.iter().map(|&(station, _)| lane.project(road.line.at(station)).0);
    let mut stations: Vec<_> = kinks.chain([0.0, lane.length()]).collect();
    stations.sort_by(f64::total_cmp);
    stations.dedup_by(|a, b| *a - *b < 1e-3);
    stations
        .into_iter()
        .map(|station| (station, road.height(road.line.project(lane.at(station)).0)))
        .collect()
}
