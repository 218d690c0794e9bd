//! Packs the windows of a finished search into a path map, and unpacks one of them again.

use crowdc_geometry::{Segment, Span};
use glam::DVec2;

use super::path_map::{Cone, Parent, PathMap, Root};
use super::search::Search;
use super::window::Window;
use crate::navmesh::mesh::Navmesh;
use crate::navmesh::triangle::Portal;

/// `kept` lists parents before their children. If the search has resumed some windows of a `base` map, that comes
/// with their numbers.
pub fn pack(search: &Search, kept: &[u32], base: Option<(&PathMap, &[u32])>, navmesh: &Navmesh) -> PathMap {
    let windows = &search.windows;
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
    let mut map = PathMap {
        first,
        starts,
        cones: vec![Cone::default(); kept.len()],
        parents: vec![Parent::default(); kept.len()],
        // A repaired map is never repaired in its turn.
        insets: vec![[0.0; 2]; if base.is_some() { 0 } else { kept.len() }],
        ..PathMap::default()
    };
    for &index in kept {
        let window = &windows[index as usize];
        let free = &mut free[(window.entry.triangle() - first) as usize];
        let number = std::mem::replace(free, *free + 1) as usize;
        numbers[index as usize] = number as u32;

        let mut root =
            Root { point: window.root, cost: window.cost, penalty: window.penalty, end: window.opening() };
        let mut to_parent = Parent::new(window, 0, false, false);
        let mut inherited = None;
        if let Some(parent) = windows.get(window.parent as usize) {
            let bends = parent.root != window.root;
            let import = base.and_then(|(base, numbers)| Some((base, *numbers.get(window.parent as usize)?)));
            let (next, end) = match import {
                Some((base, number)) => (number, base.root(number as usize).end),
                None => {
                    let next = numbers[window.parent as usize];
                    let before = map.cones[next as usize].root;
                    inherited = (!bends && parent.cost == window.cost).then_some(before);
                    (next, map.roots[before as usize].end)
                }
            };
            root.end = if bends { Segment::point(end.closest(window.root)) } else { end };
            to_parent = Parent::new(window, next, import.is_some(), bends);
            if let Some(insets) = map.insets.get_mut(number) {
                let edge = edge_of(navmesh, window.entry);
                *insets = [window.right, window.left].map(|point| inset_of(edge, point));
            }
        }
        let root = inherited.unwrap_or_else(|| {
            map.roots.push(root);
            map.roots.len() as u32 - 1
        });
        let left = (window.left - window.root).as_vec2();
        let right = (window.right - window.root).as_vec2();
        map.cones[number] = Cone { left, right, root };
        map.parents[number] = to_parent;
    }
    map.roots.shrink_to_fit();
    map
}

impl PathMap {
    /// A window in a triangle as the search had it, but with no parent.
    pub(super) fn window(&self, navmesh: &Navmesh, triangle: u32, number: usize) -> Window {
        let root = self.root(number);
        let exit = self.parents[number].exit();
        let entry = Portal::new(triangle, exit.unwrap_or(3));
        let opening = match exit {
            None => root.end,
            Some(_) => {
                let edge = edge_of(navmesh, entry);
                let [start, end] = self.insets[number].map(share_at);
                edge.part(Span { start, end })
            }
        };
        let Root { point, cost, penalty, .. } = *root;
        let (right, left) = (opening.from, opening.to);
        Window { root: point, cost, left, right, entry, parent: u32::MAX, penalty }
    }
}

/// From the right end of a window on this portal to its left.
fn edge_of(navmesh: &Navmesh, entry: Portal) -> Segment {
    let side = navmesh.triangle(entry.triangle()).side(entry.side());
    Segment::new(side.to, side.from)
}

/// A point of an edge as its share of the way from the nearer end, so that an `f32` is exact at both ends. The sign
/// is negative for the far end.
fn inset_of(edge: Segment, point: DVec2) -> f32 {
    let share = |offset: DVec2| (offset.dot(edge.along()) / edge.along().length_squared()).abs() as f32;
    let from_start = share(point - edge.from);
    if from_start <= 0.5 { from_start } else { -share(point - edge.to) }
}

fn share_at(inset: f32) -> f64 {
    f64::from(inset) + if inset.is_sign_negative() { 1.0 } else { 0.0 }
}
