//! The cheapest way to follow a course among cost areas: round them, through them, or along them.
//!
//! It is lazy A* on a small visibility graph, whose nodes are the course's bends and the areas' corners.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::f64::consts::SQRT_2;

use crowdc_geometry::{Segment, edges};
use glam::DVec2;
use smallvec::SmallVec;

use super::course::Course;
use super::traveller::Traveller;
use crate::cost_areas::{CostArea, Surcharge};
use crate::navmesh::triangle::Portal;

/// Nobody leaves the course to gain fewer metres than this.
pub const LEAST_GAIN: f64 = 0.5;
const MOST_NODES: usize = 48;

pub type Waypoints = SmallVec<[DVec2; 2]>;

#[derive(Default)]
pub struct Skirted {
    /// There are none if it is best to keep to the course.
    pub waypoints: Waypoints,
    /// It includes the extra length.
    pub surcharge: Surcharge,
}

#[derive(Copy, Clone)]
struct Node {
    point: DVec2,
    is_bend: bool,
    /// Of the best walk to it that is known, and the node before it on that.
    effort: f64,
    delay: f64,
    parent: usize,
    is_done: bool,
}

impl Node {
    fn new(point: DVec2, is_bend: bool) -> Node {
        Node { point, is_bend, effort: f64::INFINITY, delay: 0.0, parent: 0, is_done: false }
    }
}

/// A line from a node that is yet to be priced. With no `to`, it is the node itself, which is yet to be expanded.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Step {
    /// The bits of the least effort of a whole walk by it. Efforts are not negative, so they are ordered as their bits are.
    bound: Reverse<u64>,
    from: usize,
    to: Option<usize>,
}

impl Step {
    fn new(bound: f64, from: usize, to: Option<usize>) -> Step {
        Step { bound: Reverse(bound.to_bits()), from, to }
    }

    fn bound(&self) -> f64 {
        f64::from_bits(self.bound.0)
    }
}

/// `direct` is the surcharge on the course itself. The traveller would like to pass corners at `berth` metres.
pub fn skirt(
    traveller: Traveller,
    course: &Course,
    areas: &[&CostArea],
    direct: Surcharge,
    berth: f64,
) -> Skirted {
    let end = course.end();
    let least_rate = areas.iter().map(|area| area.surface.rate()).fold(1.0, f64::min);
    let to_beat = end.distance + direct.effort - LEAST_GAIN;
    let mut nodes = bends(traveller, course);
    let last = nodes.len() - 1;
    let mut corners = corners(traveller, course, areas, berth);
    let least_through =
        |point: DVec2| least_rate * (traveller.position.distance(point) + point.distance(end.point));
    corners.retain(|&corner| least_through(corner) < to_beat);
    corners.sort_by(|&a, &b| least_through(a).total_cmp(&least_through(b)));
    // Of too many, it takes the nearest, and a sample of the rest.
    let (nearest, rest) = corners.split_at(corners.len().min(MOST_NODES / 2));
    let sample = rest.iter().rev().step_by(rest.len().div_ceil(MOST_NODES / 2).max(1));
    nodes.extend(nearest.iter().chain(sample).map(|&point| Node::new(point, false)));

    let terrain = traveller.terrain();
    // The traveller will not cross a portal that it bypasses, so no short cut may either.
    let is_open = |line: Segment| {
        // A portal may be left over from a larger navmesh.
        let edge = |portal: &Portal| {
            Some(terrain.navmesh.triangles.get(portal.triangle() as usize)?.side(portal.side()))
        };
        terrain.walls.let_pass(line, 0.8 * traveller.radius)
            && !traveller.bypassed.iter().filter_map(edge).any(|edge| edge.crosses(line))
    };
    let least_from = |point: DVec2| least_rate * point.distance(end.point);
    nodes[0].effort = 0.0;
    nodes[last].effort = to_beat;
    // Pricing a line is costly, so each waits in the queue under a lower bound until that is the least.
    let mut queue = BinaryHeap::from([Step::new(0.0, 0, None)]);
    while let Some(Step { from, to, .. }) = queue.pop().filter(|step| step.bound() <= nodes[last].effort) {
        let start = nodes[from];
        let limit = |node: &Node, end: &Node| node.effort.min(end.effort - least_from(node.point));
        let Some(to) = to else {
            if std::mem::replace(&mut nodes[from].is_done, true) {
                continue;
            }
            for (to, node) in nodes.iter().enumerate().filter(|(_, node)| !node.is_done) {
                let least = start.effort + least_rate * start.point.distance(node.point);
                if least < limit(node, &nodes[last]) {
                    queue.push(Step::new(least + least_from(node.point), from, Some(to)));
                }
            }
            continue;
        };
        let line = Segment::new(start.point, nodes[to].point);
        let length = line.along().length();
        let limit = limit(&nodes[to], &nodes[last]);
        if nodes[to].is_done || start.effort + least_rate * length >= limit {
            continue;
        }
        let step = Surcharge::along(line, areas) + Surcharge::of_length(length);
        let is_on_course = to == from + 1 && to <= last;
        if start.effort + step.effort < limit && (is_on_course || is_open(line)) {
            nodes[to].effort = start.effort + step.effort;
            nodes[to].delay = start.delay + step.delay;
            nodes[to].parent = from;
            if to != last {
                queue.push(Step::new(nodes[to].effort + least_from(line.to), to, None));
            }
        }
    }

    let Node { effort, delay, parent, .. } = nodes[last];
    if effort >= to_beat {
        return Skirted { waypoints: Waypoints::new(), surcharge: direct };
    }
    let chain = std::iter::successors(Some(parent), |&index| (index > 0).then(|| nodes[index].parent));
    let mut waypoints: Waypoints = chain.filter(|&it| !nodes[it].is_bend).map(|it| nodes[it].point).collect();
    waypoints.reverse();
    Skirted { waypoints, surcharge: Surcharge { effort, delay } + Surcharge::of_length(-end.distance) }
}

/// The points of the course, each moved off the corner that it bends round.
fn bends(traveller: Traveller, course: &Course) -> SmallVec<[Node; 32]> {
    let mut nodes: SmallVec<[Node; 32]> =
        course.bends.iter().map(|bend| Node::new(bend.point, true)).collect();
    let walls = &traveller.terrain().walls;
    let last = nodes.len() - 1;
    for node in &mut nodes[1..last] {
        let mut meeting: SmallVec<[usize; 8]> = walls.near(node.point, 0.01).map(|(wall, _)| wall).collect();
        meeting.sort_unstable();
        meeting.dedup();
        let normals = meeting.into_iter().map(|wall| walls.segments[wall].left_normal());
        node.point += normals.sum::<DVec2>().normalize_or_zero() * (SQRT_2 * traveller.radius);
    }
    nodes
}

/// Spots beside the areas' corners, and beside their points that are nearest to the course's ends: outside a costly
/// area, and inside a cheap one.
fn corners(traveller: Traveller, course: &Course, areas: &[&CostArea], berth: f64) -> Vec<DVec2> {
    let terrain = traveller.terrain();
    let mut found = Vec::new();
    for &area in areas {
        let is_cheap = area.surface.rate() < 1.0;
        let mut add = |point: DVec2, inward: DVec2| {
            let offset = if is_cheap { inward } else { -inward };
            let spots = [berth, traveller.radius].map(|distance| point + offset * distance);
            let is_usable =
                |&spot: &DVec2| area.contains(spot) == is_cheap && terrain.fits(spot, traveller.radius);
            found.extend(spots.into_iter().find(is_usable));
        };
        for &[corner, inward] in &area.corners {
            add(corner, inward);
        }
        for end in [traveller.position, course.end().point] {
            if area.contains(end) != is_cheap
                && let Some(edge) = edges(&area.ring)
                    .min_by(|a, b| a.distance_squared(end).total_cmp(&b.distance_squared(end)))
            {
                add(edge.closest(end), edge.left_normal());
            }
        }
    }
    found
}
