//! A shortest path map: the paths to one goal from everywhere on a navmesh. All travellers of one clearance share it.

use std::ops::Range;

use crowdc_geometry::{Clearance, Segment};
use glam::{DVec2, Vec2};

use super::channel::Channel;
use super::search::Search;
use super::window::Window;
use crate::navmesh::mesh::Navmesh;
use crate::navmesh::triangle::Portal;

/// A channel is read for this many portals. The traveller reads it again long before it has passed them.
const LOOKAHEAD: u8 = 12;
/// A channel is read on until its end is this many metres ahead, so that the traveller never walks up to that end.
const FAR_AHEAD: f64 = 2.0;

/// The windows of a finished search, sorted by triangle. They are packed so that many maps stay in the processor's
/// cache.
pub struct PathMap {
    /// The lowest triangle that has a window. A map of one small room keeps nothing for the rest of the floor.
    first: u32,
    /// By triangle from `first` on, its first window.
    starts: Vec<u32>,
    cones: Vec<Cone>,
    parents: Vec<Parent>,
    roots: Vec<Root>,
    /// The rooms in which a traveller can touch the goal's region, but cannot stand in it.
    pub cramped_rooms: Vec<u32>,
}

/// The rays from a root through the ends of a window.
#[derive(Copy, Clone, Default)]
struct Cone {
    left: Vec2,
    right: Vec2,
    root: u32,
}

/// Packs three things, from the top bit down: the next window toward the goal, whether the path bends before that
/// window, and the side that leads to it.
#[derive(Copy, Clone, Default)]
struct Parent(u32);

#[derive(Copy, Clone)]
struct Root {
    point: DVec2,
    cost: f64,
    penalty: f32,
    /// The piece of the goal at which the paths through this root end.
    end: Segment,
}

impl Parent {
    fn new(window: &Window, next: u32, bends: bool) -> Parent {
        Parent(next << 3 | u32::from(bends) << 2 | window.entry.side() as u32)
    }

    /// Returns `None` in the triangle of the goal.
    fn exit(self) -> Option<usize> {
        Some(self.0 as usize & 3).filter(|&side| side < 3)
    }

    fn bends(self) -> bool {
        self.0 & 4 != 0
    }

    fn next(self) -> usize {
        self.0 as usize >> 3
    }
}

impl PathMap {
    pub fn new(navmesh: &Navmesh, clearance: Clearance, seeds: Vec<Window>) -> PathMap {
        PathMap::bypassing(&[], navmesh, clearance, seeds)
    }

    /// A map whose paths go through none of these portals.
    pub fn bypassing(
        portals: &[Portal],
        navmesh: &Navmesh,
        clearance: Clearance,
        seeds: Vec<Window>,
    ) -> PathMap {
        Search::with(|search| {
            search.start(navmesh, clearance, None, false);
            search.bypass(portals);
            for seed in seeds {
                search.seed(seed);
            }
            let kept: Vec<u32> = std::iter::from_fn(|| search.advance(navmesh)).collect();
            PathMap::pack(&search.windows, &kept)
        })
    }

    /// `kept` lists parents before their children.
    fn pack(windows: &[Window], kept: &[u32]) -> PathMap {
        let reached = || kept.iter().map(|&index| windows[index as usize].entry.triangle());
        let first = reached().min().unwrap_or(0);
        let triangles = reached().max().map_or(0, |last| (last - first) as usize + 1);
        let mut starts = vec![0; triangles + 1];
        for triangle in reached() {
            starts[(triangle - first) as usize + 1] += 1;
        }
        for triangle in 0..triangles {
            starts[triangle + 1] += starts[triangle];
        }
        let mut free = starts.clone();
        let mut numbers = vec![0; windows.len()];
        let cones = vec![Cone::default(); kept.len()];
        let parents = vec![Parent::default(); kept.len()];
        let mut map = PathMap { first, starts, cones, parents, roots: Vec::new(), cramped_rooms: Vec::new() };
        for &index in kept {
            let window = &windows[index as usize];
            let free = &mut free[(window.entry.triangle() - first) as usize];
            let number = std::mem::replace(free, *free + 1);
            numbers[index as usize] = number;

            let mut root = Root {
                point: window.root,
                cost: window.cost,
                penalty: window.penalty,
                end: window.opening(),
            };
            let mut to_parent = Parent::new(window, 0, false);
            let mut inherited = None;
            if let Some(parent) = windows.get(window.parent as usize) {
                let next = numbers[window.parent as usize];
                let bends = parent.root != window.root;
                let before = map.cones[next as usize].root;
                let end = map.roots[before as usize].end;
                root.end = if bends { Segment::point(end.closest(window.root)) } else { end };
                to_parent = Parent::new(window, next, bends);
                inherited = (!bends && parent.cost == window.cost).then_some(before);
            }
            let root = inherited.unwrap_or_else(|| {
                map.roots.push(root);
                map.roots.len() as u32 - 1
            });
            let left = (window.left - window.root).as_vec2();
            let right = (window.right - window.root).as_vec2();
            map.cones[number as usize] = Cone { left, right, root };
            map.parents[number as usize] = to_parent;
        }
        map.roots.shrink_to_fit();
        map
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.starts[..])
            + size_of_val(&self.cones[..])
            + size_of_val(&self.parents[..])
            + size_of_val(&self.roots[..])
    }

    pub fn reaches(&self, triangle: u32) -> bool {
        !self.windows_in(triangle).is_empty()
    }

    #[inline]
    fn windows_in(&self, triangle: u32) -> Range<usize> {
        match self.starts.get(triangle.wrapping_sub(self.first) as usize..) {
            Some(&[start, end, ..]) => start as usize..end as usize,
            _ => 0..0,
        }
    }

    pub fn length(&self, triangle: u32, from: DVec2) -> Option<f64> {
        self.best(triangle, from).map(|(window, cost)| cost - f64::from(self.root(window).penalty))
    }

    /// The spot at which the path from a point ends.
    pub fn end(&self, triangle: u32, from: DVec2) -> Option<DVec2> {
        self.best(triangle, from).map(|(window, _)| self.root(window).end.closest(from))
    }

    /// The chain of triangles to just past the path's first bend.
    pub fn channel(&self, triangle: u32, from: DVec2) -> Option<Channel> {
        self.read_channel::<false>(triangle, from)
    }

    /// As much of the chain as a channel holds.
    pub fn long_channel(&self, triangle: u32, from: DVec2) -> Option<Channel> {
        self.read_channel::<true>(triangle, from)
    }

    fn read_channel<const IS_LONG: bool>(&self, triangle: u32, from: DVec2) -> Option<Channel> {
        let (mut window, _) = self.best(triangle, from)?;
        let mut channel = Channel::starting(triangle, self.root(window).end.closest(from));
        let first_root = self.root(window).point;
        let mut has_bent = false;
        for portal in 1..=Channel::CAPACITY {
            let to_parent = self.parents[window];
            let Some(exit) = to_parent.exit() else { return Some(channel) };
            channel.push(exit);
            let is_far =
                |origin: DVec2| self.root(window).point.distance_squared(origin) > FAR_AHEAD * FAR_AHEAD;
            if !IS_LONG
                && (has_bent || portal >= LOOKAHEAD)
                && is_far(if has_bent { first_root } else { from })
            {
                break;
            }
            window = to_parent.next();
            has_bent = has_bent || to_parent.bends();
        }
        let root = self.root(window);
        // The root of a seed lies behind the goal.
        Some(if root.cost <= f64::from(root.penalty) + 1e-3 {
            channel
        } else {
            channel.cut_short(root.point)
        })
    }

    fn root(&self, window: usize) -> &Root {
        &self.roots[self.cones[window].root as usize]
    }

    fn best(&self, triangle: u32, from: DVec2) -> Option<(usize, f64)> {
        let windows = self.windows_in(triangle);
        let mut best = (windows.clone().next()?, f64::INFINITY);
        for window in windows {
            let cone = self.cones[window];
            let root = self.root(window);
            let ray = from - root.point;
            let left = cone.left.as_dvec2();
            let right = cone.right.as_dvec2();
            let mut cost = root.cost + ray.length();
            if cost >= best.1 {
                continue;
            }
            if self.parents[window].exit().is_none() {
                cost = root.end.distance_squared(from).sqrt();
            } else if left.perp_dot(ray) > 0.0 {
                cost = root.cost + left.length() + left.distance(ray);
            } else if right.perp_dot(ray) < 0.0 {
                cost = root.cost + right.length() + right.distance(ray);
            }
            if cost < best.1 {
                best = (window, cost);
            }
        }
        Some(best)
    }
}
