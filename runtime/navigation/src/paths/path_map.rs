//! A shortest path map: the paths to one goal from everywhere on a navmesh. All travellers of one clearance share it.

use std::ops::Range;
use std::sync::Arc;

use crowdc_geometry::{Clearance, Segment};
use glam::{DVec2, Vec2};

use super::channel::Channel;
use super::packing::pack;
use super::search::Search;
use super::triangle_set::TriangleSet;
use super::window::Window;
use crate::navmesh::mesh::Navmesh;
use crate::navmesh::triangle::Portal;

/// A channel is read for this many portals. The traveller reads it again long before it has passed them.
pub(super) const LOOKAHEAD: u8 = 12;
/// A channel is read on until its end is this many metres ahead, so that the traveller never walks up to that end.
const FAR_AHEAD: f64 = 2.0;

/// The windows of a finished search, sorted by triangle. They are packed so that many maps stay in the processor's
/// cache.
#[derive(Default)]
pub struct PathMap {
    /// The lowest triangle that has a window. A map of one small room keeps nothing for the rest of the floor.
    pub(super) first: u32,
    /// By triangle from `first` on, its first window.
    pub(super) starts: Vec<u32>,
    pub(super) cones: Vec<Cone>,
    pub(super) parents: Vec<Parent>,
    pub(super) roots: Vec<Root>,
    pub(super) base: Option<Base>,
    /// What a repair needs besides: the seeds, and where each window's ends lie on its portal.
    pub(super) seeds: Vec<Window>,
    pub(super) insets: Vec<[f32; 2]>,
    /// The rooms in which a traveller can touch the goal's region, but cannot stand in it.
    pub cramped_rooms: Vec<u32>,
}

/// A repaired map has windows only in the `shadow`, and shares all others with the map that it was made from.
pub(super) struct Base {
    pub map: Arc<PathMap>,
    pub shadow: TriangleSet,
}

/// The rays from a root through the ends of a window.
#[derive(Copy, Clone, Default)]
pub(super) struct Cone {
    pub left: Vec2,
    pub right: Vec2,
    pub root: u32,
}

/// Packs four things, from the top bit down: the next window toward the goal, whether that is one of the base map,
/// whether the path bends before it, and the side that leads to it.
#[derive(Copy, Clone, Default)]
pub(super) struct Parent(u32);

#[derive(Copy, Clone)]
pub(super) struct Root {
    pub point: DVec2,
    pub cost: f64,
    pub penalty: f32,
    /// The piece of the goal at which the paths through this root end.
    pub end: Segment,
}

impl Parent {
    pub fn new(window: &Window, next: u32, is_in_base: bool, bends: bool) -> Parent {
        Parent(next << 4 | u32::from(is_in_base) << 3 | u32::from(bends) << 2 | window.entry.side() as u32)
    }

    /// Returns `None` in the triangle of the goal.
    pub fn exit(self) -> Option<usize> {
        Some(self.0 as usize & 3).filter(|&side| side < 3)
    }

    pub fn bends(self) -> bool {
        self.0 & 4 != 0
    }

    pub fn next(self) -> usize {
        self.0 as usize >> 4
    }

    pub fn is_in_base(self) -> bool {
        self.0 & 8 != 0
    }

    pub fn leads_to(self, window: usize) -> bool {
        self.next() == window && self.exit().is_some()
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
            for &seed in &seeds {
                search.seed(seed);
            }
            let kept: Vec<u32> = std::iter::from_fn(|| search.advance(navmesh)).collect();
            PathMap { seeds, ..pack(search, &kept, None, navmesh) }
        })
    }

    pub fn seeds(&self) -> &[Window] {
        self.base.as_ref().map_or(&self.seeds, |base| &base.map.seeds)
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.starts[..])
            + size_of_val(&self.cones[..])
            + size_of_val(&self.parents[..])
            + size_of_val(&self.roots[..])
            + size_of_val(&self.seeds[..])
            + size_of_val(&self.insets[..])
    }

    pub fn reaches(&self, triangle: u32) -> bool {
        !self.layer(triangle).windows_in(triangle).is_empty()
    }

    /// The map that has the windows of a triangle.
    #[inline]
    pub(super) fn layer(&self, triangle: u32) -> &PathMap {
        match &self.base {
            Some(base) if !base.shadow.contains(triangle) => &base.map,
            _ => self,
        }
    }

    #[inline]
    pub(super) fn windows_in(&self, triangle: u32) -> Range<usize> {
        match self.starts.get(triangle.wrapping_sub(self.first) as usize..) {
            Some(&[start, end, ..]) => start as usize..end as usize,
            _ => 0..0,
        }
    }

    pub fn length(&self, triangle: u32, from: DVec2) -> Option<f64> {
        let map = self.layer(triangle);
        map.best(triangle, from).map(|(window, cost)| cost - f64::from(map.root(window).penalty))
    }

    /// The length with the penalties.
    #[cfg(test)]
    pub fn cost(&self, triangle: u32, from: DVec2) -> Option<f64> {
        Some(self.layer(triangle).best(triangle, from)?.1)
    }

    /// The spot at which the path from a point ends.
    pub fn end(&self, triangle: u32, from: DVec2) -> Option<DVec2> {
        let map = self.layer(triangle);
        map.best(triangle, from).map(|(window, _)| map.root(window).end.closest(from))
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
        let map = self.layer(triangle);
        map.channel_from::<IS_LONG>(map.best(triangle, from)?.0, triangle, from)
    }

    /// The window must be the best in a triangle of this very layer.
    pub(super) fn channel_from<const IS_LONG: bool>(
        &self,
        mut window: usize,
        triangle: u32,
        from: DVec2,
    ) -> Option<Channel> {
        let mut map = self;
        let mut channel = Channel::starting(triangle, map.root(window).end.closest(from));
        let first_root = map.root(window).point;
        let mut has_bent = false;
        for portal in 1..=Channel::CAPACITY {
            let to_parent = map.parents[window];
            let Some(exit) = to_parent.exit() else { return Some(channel) };
            channel.push(exit);
            let is_far =
                |origin: DVec2| map.root(window).point.distance_squared(origin) > FAR_AHEAD * FAR_AHEAD;
            if !IS_LONG
                && (has_bent || portal >= LOOKAHEAD)
                && is_far(if has_bent { first_root } else { from })
            {
                break;
            }
            window = to_parent.next();
            if to_parent.is_in_base() {
                map = &map.base.as_ref()?.map;
            }
            has_bent = has_bent || to_parent.bends();
        }
        let root = map.root(window);
        // The root of a seed lies behind the goal.
        Some(if root.cost <= f64::from(root.penalty) + 1e-3 {
            channel
        } else {
            channel.cut_short(root.point)
        })
    }

    pub(super) fn root(&self, window: usize) -> &Root {
        &self.roots[self.cones[window].root as usize]
    }

    pub(super) fn best(&self, triangle: u32, from: DVec2) -> Option<(usize, f64)> {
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
