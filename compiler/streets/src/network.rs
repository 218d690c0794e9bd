//! The network that vehicles drive on. It is plain data, and never changes.

use std::hash::Hasher;
use std::ops::Range;

use crowdc_geometry::{Bounds, BoxTree};
use glam::DVec2;

use crate::line::{Line, Stretch};
use crate::vehicles::{Kind, Kinds, Size};

/// An index into `Network::tracks`.
pub type TrackId = u32;

pub struct Network {
    /// The lanes, and then the turns.
    pub tracks: Vec<Track>,
    pub lane_count: usize,
    pub links: Vec<Link>,
    pub crossings: Vec<Crossing>,
    pub signals: Vec<Signal>,
    pub lane_tree: BoxTree,
    signal_tree: BoxTree,
    /// Whether any track is off the ground.
    pub has_heights: bool,
    /// It changes if any number or length of a track, a crossing or a signal does.
    pub fingerprint: u64,
}

/// A path that vehicles follow: a lane between two junctions, or a turn from one lane to another.
#[derive(Clone)]
pub struct Track {
    pub line: Line,
    /// In metres a second.
    pub limit: f64,
    pub bends: Vec<Bend>,
    /// A vehicle of these kinds can always drive on from here, or off the map.
    pub kinds: Kinds,
    pub role: Role,
    pub next: Vec<TrackId>,
    /// The stretches of a lane where a vehicle is in nobody's way but its followers', in order.
    pub bays: Vec<Stretch>,
    /// In the order of their `start`.
    pub conflicts: Vec<Conflict>,
    /// Each crossing that lies over it, as an index into `Network::crossings`.
    pub crossings: Vec<(u32, Stretch)>,
    /// Pairs of a station and the height there. It is empty on the ground.
    pub heights: Vec<(f64, f64)>,
}

#[derive(Copy, Clone, PartialEq)]
pub enum Role {
    Lane {
        /// An index into `Network::links`.
        link: u32,
        /// Whether vehicles come onto the map at its start, and whether they leave it at its end.
        is_entry: bool,
        is_exit: bool,
    },
    Turn {
        from: TrackId,
        /// An index into `Network::signals`, and the phase in which it has green.
        signal: Option<(u32, u8)>,
    },
}

/// Lanes that run side by side in one direction, so that vehicles can change between them.
#[derive(Clone)]
pub struct Link {
    /// From the kerb inward.
    pub lanes: Range<TrackId>,
    /// A number that the links of one road share.
    pub road: u32,
    /// Its share of the traffic that comes onto the map.
    pub weight: f64,
    /// 1 if the kerb is on its left, and -1 if on its right.
    pub kerb_side: f64,
}

/// A stretch that is too curved for the speed limit.
#[derive(Copy, Clone)]
pub struct Bend {
    pub stretch: Stretch,
    pub speed: f64,
}

/// Where a vehicle on a track could touch one on another.
#[derive(Clone)]
pub struct Conflict {
    pub other: TrackId,
    /// Where it begins on this track, and on the other, for the largest vehicles.
    pub start: f32,
    pub other_start: f32,
    pub gives_way: bool,
    /// By the size of the vehicle here, and of that on the other track.
    pub overlaps: [[Option<Overlap>; 2]; 2],
}

/// A vehicle keeps clear of one that goes first if its front stays short of `start`, or of the other's rear plus
/// `shift`, until that rear has passed `other_end`. All are stations.
#[derive(Copy, Clone)]
pub struct Overlap {
    pub start: f32,
    pub shift: f32,
    pub other_end: f32,
}

#[derive(Copy, Clone, Debug, PartialEq)]
pub enum Marking {
    Zebra,
    /// People wait for a gap.
    Unmarked,
}

#[derive(Clone)]
pub struct Crossing {
    /// Anticlockwise. The first two are on one kerb, and the others on the other.
    pub corners: [DVec2; 4],
    pub marking: Marking,
    /// An index into `Network::signals`, and a bit for each phase in which people may cross.
    pub signal: Option<(u32, u32)>,
}

#[derive(Clone)]
pub struct Signal {
    /// The middle of each junction that it works. The first is its place.
    pub junctions: Vec<DVec2>,
    pub phases: Vec<Phase>,
    /// Indices into `Network::crossings`.
    pub crossings: Vec<u32>,
    /// In seconds.
    pub amber: f64,
}

#[derive(Clone)]
pub struct Phase {
    /// The most seconds of green in the signal's own plan, while another phase is wanted.
    pub green: f64,
    /// The lanes that it lets go.
    pub lanes: Vec<TrackId>,
}

impl Track {
    pub(crate) fn new(line: Line, limit: f64, kinds: Kinds, role: Role) -> Track {
        Track {
            bends: bends_of(&line, limit),
            line,
            limit,
            kinds,
            role,
            next: Vec::new(),
            bays: Vec::new(),
            conflicts: Vec::new(),
            crossings: Vec::new(),
            heights: Vec::new(),
        }
    }

    #[inline]
    pub fn length(&self) -> f64 {
        self.line.length()
    }

    #[inline]
    pub fn is_exit(&self) -> bool {
        matches!(self.role, Role::Lane { is_exit: true, .. })
    }

    pub fn is_entry(&self) -> bool {
        matches!(self.role, Role::Lane { is_entry: true, .. })
    }

    pub fn height(&self, station: f64) -> f64 {
        height_along(&self.heights, station)
    }

    /// Those that are long enough for a vehicle of that length.
    #[inline]
    pub fn bays_for(&self, length: f64) -> impl DoubleEndedIterator<Item = Stretch> {
        self.bays.iter().copied().filter(move |bay| bay.length() >= length)
    }

    /// The station nearest to `wanted` at which a vehicle of that length stands wholly in a bay.
    pub fn front_in_bay(&self, wanted: f64, length: f64) -> Option<f64> {
        let fronts = self.bays_for(length).map(|bay| wanted.max(bay.from + length).min(bay.to));
        fronts.min_by(|a, b| (a - wanted).abs().total_cmp(&(b - wanted).abs()))
    }

    /// The seconds that it takes at the highest speed that is allowed.
    pub fn free_time(&self, top_speed: f64) -> f64 {
        let speed = self.limit.min(top_speed);
        let slower = |bend: &Bend| bend.stretch.length() * (1.0 / bend.speed.min(speed) - 1.0 / speed);
        self.length() / speed + self.bends.iter().map(slower).sum::<f64>()
    }
}

impl Conflict {
    #[inline]
    pub fn between(&self, own: Size, other: Size) -> Option<Overlap> {
        self.overlaps[own as usize][other as usize]
    }
}

impl Crossing {
    pub fn centre(&self) -> DVec2 {
        self.corners.iter().sum::<DVec2>() / 4.0
    }
}

impl Network {
    pub(crate) fn new(
        tracks: Vec<Track>,
        links: Vec<Link>,
        crossings: Vec<Crossing>,
        signals: Vec<Signal>,
    ) -> Network {
        let lane_count = tracks.partition_point(|track| matches!(track.role, Role::Lane { .. }));
        let mut hasher = rustc_hash::FxHasher::with_seed(0);
        let mut add = |value: f64| hasher.write_u64(value.to_bits());
        for track in &tracks {
            track.line.points().flat_map(|point| point.to_array()).for_each(&mut add);
            track.bays.iter().flat_map(|bay| [bay.from, bay.to]).for_each(&mut add);
            Kind::ALL.into_iter().for_each(|kind| add(track.kinds.has(kind).into()));
        }
        crossings.iter().flat_map(|crossing| crossing.centre().to_array()).for_each(&mut add);
        signals
            .iter()
            .flat_map(|it| [it.junctions[0].x, it.junctions[0].y, it.phases.len() as f64])
            .for_each(&mut add);
        Network {
            lane_tree: BoxTree::new((0..).zip(tracks[..lane_count].iter().map(|lane| lane.line.bounds()))),
            signal_tree: BoxTree::new((0..).zip(signals.iter().map(|it| Bounds::of(&it.junctions)))),
            has_heights: tracks.iter().any(|track| !track.heights.is_empty()),
            fingerprint: hasher.finish(),
            tracks,
            lane_count,
            links,
            crossings,
            signals,
        }
    }

    #[inline]
    pub fn track(&self, id: TrackId) -> &Track {
        &self.tracks[id as usize]
    }

    /// The link of a lane, or that which a turn leads to.
    #[inline]
    pub fn link_of(&self, id: TrackId) -> &Link {
        match self.track(id).role {
            Role::Lane { link, .. } => &self.links[link as usize],
            Role::Turn { .. } => self.link_of(self.track(id).next[0]),
        }
    }

    /// Whether two tracks are lanes of one link, or the same lane.
    #[inline]
    pub fn are_side_by_side(&self, a: TrackId, b: TrackId) -> bool {
        matches!(self.track(a).role, Role::Lane { link, .. } if self.links[link as usize].lanes.contains(&b))
    }

    /// Whether a vehicle of a kind that takes a lane leaves the map at its end.
    #[inline]
    pub fn is_exit_for(&self, lane: TrackId, kind: Kind) -> bool {
        !self.track(lane).next.iter().any(|&turn| self.track(turn).kinds.has(kind))
    }

    /// Among those within `range`.
    pub fn nearest_signal(&self, point: DVec2, range: f64) -> Option<u32> {
        let mut best = (range, None);
        self.signal_tree.search(point, range, |index| {
            for metres in self.signals[index as usize].junctions.iter().map(|it| it.distance(point)) {
                if metres <= best.0 {
                    best = (metres, Some(index));
                }
            }
            best.0
        });
        best.1
    }

    pub fn lanes(&self) -> impl Iterator<Item = (TrackId, &Track)> + Clone {
        (0..).zip(&self.tracks[..self.lane_count])
    }
}

pub(crate) fn height_along(heights: &[(f64, f64)], station: f64) -> f64 {
    let after = heights.partition_point(|&(at, _)| at <= station);
    match (after.checked_sub(1).map(|before| heights[before]), heights.get(after)) {
        (Some((from, low)), Some(&(to, high))) => low + (high - low) * (station - from) / (to - from),
        (Some((_, only)), None) | (None, Some(&(_, only))) => only,
        (None, None) => 0.0,
    }
}

fn bends_of(line: &Line, limit: f64) -> Vec<Bend> {
    /// The sideways acceleration that drivers accept, in m/s².
    const CORNERING: f64 = 4.0;
    /// Curvature is measured over twice this many metres.
    const REACH: f64 = 2.5;
    const SLOWEST: f64 = 3.0;
    let mut bends: Vec<Bend> = Vec::new();
    for (station, _) in line.kinks() {
        let stretch = Stretch { from: (station - REACH).max(0.0), to: (station + REACH).min(line.length()) };
        let turn = crate::line::angle_between(line.direction(stretch.from), line.direction(stretch.to));
        let speed = (CORNERING * stretch.length() / turn.abs()).sqrt().max(SLOWEST);
        // A lone kink of a few degrees is no bend, however fast the road.
        if speed >= limit || turn.abs() < 0.2 {
            continue;
        }
        match bends.last_mut().filter(|last| last.stretch.gap(stretch) < 2.0 * REACH) {
            Some(last) => *last = Bend { stretch: last.stretch.with(stretch), speed: last.speed.min(speed) },
            None => bends.push(Bend { stretch, speed }),
        }
    }
    bends
}
