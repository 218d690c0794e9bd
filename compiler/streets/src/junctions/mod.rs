//! Finds the junctions, and how far short of each its roads end. Nodes that lie too close together make one junction.

pub mod clusters;
pub mod signals;
pub mod turns;

use crowdc_geometry::Bounds;
use glam::DVec2;

use crate::line::Line;
use crate::roads::{Arm, Roads, Sets};

/// The radius of the kerb at a corner, and at the mouth of a roundabout.
const KERB: f64 = 5.0;
const KERB_AT_A_ROUNDABOUT: f64 = 3.0;
/// A road ends no further than this from its node, plus the kerb.
const LONGEST_OVERLAP: f64 = 30.0;
/// Two junctions become one if no more than this is left of the road between them, or of that between two signals.
const SHORTEST_ROAD: f64 = 5.0;
const SHORTEST_BETWEEN_SIGNALS: f64 = 16.0;
/// The nodes of one junction lie within a box of this diagonal.
const WIDEST: f64 = 55.0;

pub struct Junction {
    pub centre: DVec2,
    /// The roads that lead to it. A dead end has one.
    pub arms: Vec<Arm>,
    /// The roads that lie wholly within it. They only say which turns there are.
    pub inner: Vec<usize>,
    pub has_signal: bool,
}

pub struct Junctions {
    pub all: Vec<Junction>,
    /// By road, the metres that each end loses to its junction. It is `None` for an inner road.
    pub trims: Vec<Option<[f64; 2]>>,
    /// By road, the index of the junction at each end.
    pub at_ends: Vec<[usize; 2]>,
}

impl Junctions {
    pub fn of(roads: &Roads) -> Junctions {
        let mut sets = Sets::new(roads.nodes.len());
        let mut bounds: Vec<_> = roads.nodes.iter().map(|node| Bounds::of(&[node.point])).collect();
        let mut by_length = Vec::from_iter(0..roads.all.len());
        by_length.sort_by(|&a, &b| roads.all[a].line.length().total_cmp(&roads.all[b].line.length()));
        loop {
            let mut junctions = Junctions::grouped(roads, &mut sets);
            let mut has_grown = false;
            for &index in &by_length {
                let [a, b] = roads.all[index].ends.map(|node| sets.root(node));
                let both = bounds[a].with(bounds[b].min).with(bounds[b].max);
                if a != b && junctions.is_too_short(roads, index) && both.size().length() <= WIDEST {
                    sets.join(a, b);
                    bounds[a.min(b)] = both;
                    has_grown = true;
                }
            }
            if !has_grown {
                junctions.leave_some_of_each_road(roads);
                return junctions;
            }
        }
    }

    fn grouped(roads: &Roads, sets: &mut Sets) -> Junctions {
        let mut numbers = vec![usize::MAX; roads.nodes.len()];
        let mut all: Vec<Junction> = Vec::new();
        let mut bounds = Vec::new();
        let mut at_ends = Vec::new();
        for (index, road) in roads.all.iter().enumerate() {
            let ends = road.ends.map(|node| {
                let number = &mut numbers[sets.root(node)];
                if *number == usize::MAX {
                    *number = all.len();
                    all.push(Junction {
                        centre: DVec2::ZERO,
                        arms: Vec::new(),
                        inner: Vec::new(),
                        has_signal: false,
                    });
                    bounds.push(Bounds::EMPTY);
                }
                all[*number].has_signal |= roads.nodes[node].has_signal;
                bounds[*number] = bounds[*number].with(roads.nodes[node].point);
                *number
            });
            if ends[0] == ends[1] && road.line.length() < 1.3 * WIDEST {
                all[ends[0]].inner.push(index);
            } else {
                (0..2).for_each(|end| all[ends[end]].arms.push(Arm { road: index, end }));
            }
            at_ends.push(ends);
        }
        let mut trims = vec![None; roads.all.len()];
        for (junction, bounds) in all.iter_mut().zip(bounds) {
            junction.centre = bounds.centre();
            let lines: Vec<_> = junction.arms.iter().map(|&arm| outward(roads, arm)).collect();
            for (at, arm) in junction.arms.iter().enumerate() {
                trims[arm.road].get_or_insert([0.0; 2])[arm.end] = trim(roads, junction, &lines, at);
            }
        }
        Junctions { all, trims, at_ends }
    }

    fn is_too_short(&self, roads: &Roads, index: usize) -> bool {
        let road = &roads.all[index];
        let ends = self.at_ends[index].map(|it| &self.all[it]);
        let is_by_a_roundabout =
            |junction: &&Junction| junction.arms.iter().any(|arm| roads.all[arm.road].profile.is_roundabout);
        let shortest =
            if ends.iter().all(|it| it.has_signal) { SHORTEST_BETWEEN_SIGNALS } else { SHORTEST_ROAD };
        let is_short = self.trims[index].is_some_and(|[a, b]| road.line.length() - a - b < shortest);
        let may_merge = !ends.iter().any(is_by_a_roundabout) || road.line.length() < SHORTEST_ROAD;
        is_short && may_merge && ends.iter().all(|it| it.arms.len() > 1)
    }

    fn leave_some_of_each_road(&mut self, roads: &Roads) {
        for (trims, road) in self.trims.iter_mut().zip(&roads.all) {
            let Some(trims) = trims else { continue };
            let spare = (road.line.length() - 0.5).max(0.0);
            if trims[0] + trims[1] > spare {
                let share = spare / (trims[0] + trims[1]);
                *trims = trims.map(|trim| trim * share);
            }
        }
    }

    /// The roads that are not inner ones, each with its index and what is left of its line.
    pub fn open_roads<'a>(&'a self, roads: &'a Roads) -> impl Iterator<Item = (usize, Line)> + 'a {
        self.trims.iter().zip(&roads.all).enumerate().filter_map(|(index, (trims, road))| {
            trims.map(|[first, last]| (index, road.line.part(first, road.line.length() - last)))
        })
    }

    /// The station at which an arm meets its junction.
    pub fn mouth(&self, roads: &Roads, arm: Arm) -> f64 {
        roads.all[arm.road].station_from(arm.end, self.trims[arm.road].map_or(0.0, |trims| trims[arm.end]))
    }

    /// The middle of an arm's mouth, and the direction out of the junction there.
    pub fn mouth_pose(&self, roads: &Roads, arm: Arm) -> (DVec2, DVec2) {
        let (line, station) = (&roads.all[arm.road].line, self.mouth(roads, arm));
        (line.at(station), line.direction(station) * if arm.end == 0 { 1.0 } else { -1.0 })
    }
}

/// The first stretch of an arm, from its node on.
fn outward(roads: &Roads, arm: Arm) -> Line {
    let line = &roads.all[arm.road].line;
    let reach = line.length().min(2.0 * LONGEST_OVERLAP);
    if arm.end == 0 {
        line.part(0.0, reach)
    } else {
        line.part(line.length() - reach, line.length()).reversed()
    }
}

/// How far an arm must end from its node to be clear of the others, with room to turn into them.
fn trim(roads: &Roads, junction: &Junction, lines: &[Line], at: usize) -> f64 {
    let profile = |at: usize| &roads.all[junction.arms[at].road].profile;
    let (own, half) = (&lines[at], profile(at).half_width());
    let mut longest = 0.0_f64;
    for other in (0..lines.len()).filter(|&other| other != at) {
        let (line, other_half) = (&lines[other], profile(other).half_width());
        let cosine = own.direction(0.0).dot(line.direction(0.0));
        let apart = line.start() - own.start();
        if cosine < -0.85 {
            // They go straight on, and lanes may have to swing over.
            let swing = (half - other_half).abs() + own.direction(0.0).perp_dot(apart).abs();
            longest = longest.max((2.0 + 2.0 * swing - apart.length() / 2.0).clamp(2.0, 12.0));
            longest = longest.max(2.0 + half * own.direction(0.0).perp_dot(line.direction(0.0)).abs());
            continue;
        }
        let is_clear = |station: f64| {
            let side = own.direction(station).perp() * half;
            [-1.0, 0.0, 1.0]
                .iter()
                .all(|&it| line.project(own.at(station) + side * it).1 >= other_half - 0.01)
        };
        let stations = (0..=2 * LONGEST_OVERLAP as u32).map(|it| f64::from(it) / 2.0);
        let clear = stations.into_iter().find(|&station| is_clear(station)).unwrap_or(LONGEST_OVERLAP);
        let is_at_a_roundabout = profile(at).is_roundabout || profile(other).is_roundabout;
        // Nobody turns from one branch of a fork into the other.
        let kerb = match cosine {
            0.8.. => 1.0,
            _ if is_at_a_roundabout => KERB_AT_A_ROUNDABOUT,
            _ => KERB,
        };
        longest = longest.max(clear + kerb);
    }
    longest
}
