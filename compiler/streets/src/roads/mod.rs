//! Cuts a map's ways into roads, each of which runs from one node to the next with a single profile.

mod heights;
mod joining;
mod marks;
mod rails;
mod spreading;

use crowdc_geometry::BoxTree;
use glam::DVec2;

use crate::line::Line;
use crate::map::{Arrows, Map, Profile};
use crate::network::{Marking, height_along};

/// A cut this near to the end of a road, or to another cut, is made there instead. In metres.
const SNAP: f64 = 1.0;
/// A road that turns by more than this many radians at one vertex has a junction there.
const CORNER: f64 = 0.7;

#[derive(Clone)]
pub struct Road {
    /// Indices into `Roads::nodes`.
    pub ends: [usize; 2],
    pub line: Line,
    pub name: String,
    pub profile: Profile,
    /// The id of the way at each end.
    pub ways: [i64; 2],
    pub arrows: [Vec<Arrows>; 2],
    pub is_drawn: bool,
    /// Whether its traffic gives way at each end, whatever its rank.
    pub gives_way: [bool; 2],
    /// The stations of the crossings that the map shows.
    pub crossings: Vec<(f64, Marking)>,
    /// As in a track.
    pub heights: Vec<(f64, f64)>,
}

/// One end of a road.
#[derive(Copy, Clone, PartialEq, Eq)]
pub struct Arm {
    pub road: usize,
    pub end: usize,
}

#[derive(Copy, Clone)]
pub struct Node {
    pub point: DVec2,
    pub has_signal: bool,
}

pub struct Roads {
    /// The map's nodes keep their indices.
    pub nodes: Vec<Node>,
    pub all: Vec<Road>,
    /// The marks that have become one.
    pub roundabouts: Vec<DVec2>,
}

/// Where a road is to be cut, and the node that it will have there.
#[derive(Copy, Clone)]
struct Cut {
    road: usize,
    station: f64,
    node: usize,
}

impl Road {
    pub fn height(&self, station: f64) -> f64 {
        height_along(&self.heights, station)
    }

    /// Whether it is from a map, which would show any zebra on it.
    pub fn is_surveyed(&self) -> bool {
        self.ways[0] != 0
    }

    /// The station that is so many metres from an end.
    pub fn station_from(&self, end: usize, metres: f64) -> f64 {
        if end == 0 { metres } else { self.line.length() - metres }
    }

    fn reverse(&mut self) {
        self.ends.reverse();
        self.ways.reverse();
        self.arrows.reverse();
        self.line = self.line.reversed();
        self.profile = self.profile.reversed();
    }

    /// Arrows stay only at the ends that they lead up to.
    fn part(&self, [from, to]: [f64; 2], ends: [usize; 2]) -> Road {
        let mut part = Road { ends, line: self.line.part(from, to), ..self.clone() };
        for (direction, end) in [(0, 1), (1, 0)] {
            if ends[end] != self.ends[end] {
                part.arrows[direction].clear();
            }
        }
        part
    }
}

impl Roads {
    pub fn of(map: &Map) -> Roads {
        let mut roads = Roads::from_ways(map);
        rails::lay_in_streets(&mut roads);
        joining::join_drawn_roads(&mut roads);
        roads.merge_alike();
        roads.roundabouts = marks::add_roundabouts(&mut roads, map);
        roads.cut_at_corners();
        marks::add_signals(&mut roads, map);
        marks::add_signs_and_crossings(&mut roads, map);
        heights::raise_bridges(&mut roads);
        spreading::part_neighbours(&mut roads);
        for road in &mut roads.all {
            road.line = road.line.rounded();
        }
        roads
    }

    fn from_ways(map: &Map) -> Roads {
        let mut uses = vec![0; map.nodes.len()];
        for &node in map.ways.iter().flat_map(|way| &way.nodes) {
            uses[node] += 1;
        }
        let mut all = Vec::new();
        for way in &map.ways {
            let mut first = 0;
            for (last, &node) in way.nodes.iter().enumerate().skip(1) {
                if uses[node] == 1 && last + 1 < way.nodes.len() {
                    continue;
                }
                let arrows = [last + 1 == way.nodes.len(), first == 0];
                all.push(Road {
                    ends: [way.nodes[first], node],
                    line: Line::new(way.nodes[first..=last].iter().map(|&node| map.nodes[node])),
                    name: way.name.clone(),
                    profile: way.profile,
                    ways: [way.id; 2],
                    arrows: [0, 1].map(|it| if arrows[it] { way.arrows[it].clone() } else { Vec::new() }),
                    is_drawn: way.is_drawn,
                    gives_way: [false; 2],
                    crossings: Vec::new(),
                    heights: Vec::new(),
                });
                first = last;
            }
        }
        Roads {
            nodes: map.nodes.iter().map(|&point| Node { point, has_signal: false }).collect(),
            all,
            roundabouts: Vec::new(),
        }
    }

    /// By node.
    pub fn arms(&self) -> Vec<Vec<Arm>> {
        let mut arms = vec![Vec::new(); self.nodes.len()];
        for (road, it) in self.all.iter().enumerate() {
            for end in 0..2 {
                arms[it.ends[end]].push(Arm { road, end });
            }
        }
        arms
    }

    pub fn tree(&self) -> BoxTree {
        BoxTree::new((0..).zip(self.all.iter().map(|road| road.line.bounds())))
    }

    /// The nearest road that passes a test, and the station on it, if its middle is within `range`.
    pub fn nearest(
        &self,
        tree: &BoxTree,
        point: DVec2,
        range: f64,
        test: impl Fn(usize, f64, f64) -> bool,
    ) -> Option<(usize, f64)> {
        let mut best = (range, None);
        tree.search(point, range, |road| {
            let (station, distance) = self.all[road as usize].line.project(point);
            if distance < best.0 && test(road as usize, station, distance) {
                best = (distance, Some((road as usize, station)));
            }
            best.0
        });
        best.1
    }

    fn add_node(&mut self, point: DVec2) -> usize {
        self.nodes.push(Node { point, has_signal: false });
        self.nodes.len() - 1
    }

    fn cut_at(&mut self, road: usize, station: f64) -> Cut {
        Cut { road, station, node: self.add_node(self.all[road].line.at(station)) }
    }

    /// Nodes that come to lie at one place on a road become one.
    fn cut(&mut self, mut cuts: Vec<Cut>) {
        cuts.sort_by(|a, b| a.road.cmp(&b.road).then(a.station.total_cmp(&b.station)));
        let mut sets = Sets::new(self.nodes.len());
        for cuts in cuts.chunk_by(|a, b| a.road == b.road) {
            let whole = self.all[cuts[0].road].clone();
            let (mut station, mut node) = (0.0, whole.ends[0]);
            for cut in cuts {
                if cut.station > whole.line.length() - SNAP {
                    sets.join(whole.ends[1], cut.node);
                } else if cut.station < station + SNAP {
                    sets.join(node, cut.node);
                } else {
                    self.all.push(whole.part([station, cut.station], [node, cut.node]));
                    (station, node) = (cut.station, cut.node);
                }
            }
            self.all[cuts[0].road] = whole.part([station, whole.line.length()], [node, whole.ends[1]]);
        }
        for node in 0..self.nodes.len() {
            let root = sets.root(node);
            self.nodes[root].has_signal |= self.nodes[node].has_signal;
        }
        for road in &mut self.all {
            road.ends = road.ends.map(|node| sets.root(node));
        }
    }

    /// Makes one road of two that differ in nothing and meet no other.
    fn merge_alike(&mut self) {
        let mut arms = self.arms();
        let mut is_merged = vec![false; self.all.len()];
        for node in 0..arms.len() {
            let [kept, gone] = arms[node][..] else { continue };
            let [mut before, mut after] = [kept, gone].map(|arm| self.all[arm.road].clone());
            if kept.end == 0 {
                before.reverse();
            }
            if gone.end == 1 {
                after.reverse();
            }
            if kept.road == gone.road || before.profile != after.profile || before.name != after.name {
                continue;
            }
            for (far, arm, end) in [(before.ends[0], kept, 0), (after.ends[1], gone, 1)] {
                let old = Arm { road: arm.road, end: 1 - arm.end };
                if let Some(found) = arms[far].iter_mut().rev().find(|it| **it == old) {
                    // The mark keeps the second round from finding what the first has written.
                    *found = Arm { road: kept.road, end: end + 2 };
                }
            }
            for far in [before.ends[0], after.ends[1]] {
                arms[far].iter_mut().for_each(|arm| arm.end %= 2);
            }
            self.all[kept.road] = Road {
                ends: [before.ends[0], after.ends[1]],
                line: Line::new(before.line.points().chain(after.line.points())),
                ways: [before.ways[0], after.ways[1]],
                arrows: [after.arrows[0].clone(), before.arrows[1].clone()],
                ..before
            };
            is_merged[gone.road] = true;
        }
        let mut is_merged = is_merged.into_iter();
        self.all.retain(|_| is_merged.next() == Some(false));
        self.all.retain(|road| road.ends[0] != road.ends[1] || road.line.length() > 4.0 * SNAP);
    }

    /// A loop is also cut in its middle, so that no road ends where it begins.
    fn cut_at_corners(&mut self) {
        let mut cuts = Vec::new();
        for index in 0..self.all.len() {
            let road = &mut self.all[index];
            road.line = road.line.simplified(0.1);
            let is_corner = |&(_, angle): &(f64, f64)| angle.abs() > CORNER && !road.profile.is_roundabout;
            let mut stations: Vec<_> =
                road.line.kinks().filter(is_corner).map(|(station, _)| station).collect();
            if road.ends[0] == road.ends[1] && stations.is_empty() {
                stations.push(road.line.length() / 2.0);
            }
            cuts.extend(stations.into_iter().map(|station| self.cut_at(index, station)));
        }
        self.cut(cuts);
    }
}

/// Disjoint sets of numbers. Each is known by its least.
pub struct Sets(Vec<usize>);

impl Sets {
    pub fn new(count: usize) -> Sets {
        Sets((0..count).collect())
    }

    pub fn root(&mut self, mut item: usize) -> usize {
        while self.0[item] != item {
            self.0[item] = self.0[self.0[item]];
            item = self.0[item];
        }
        item
    }

    pub fn join(&mut self, a: usize, b: usize) {
        let [a, b] = [self.root(a), self.root(b)];
        self.0[a.max(b)] = a.min(b);
    }
}
