//! Exact shortest paths on a navmesh, by window propagation ("continuous Dijkstra") outward from the goal.
//!
//! Paths run straight through windows, and turn only at corners. Each window is trimmed to the part where no other
//! window on its portal is shorter, which leaves only a few in each triangle. This is the scheme of the MMP algorithm
//! (Mitchell, Mount and Papadimitriou, 1987). A search toward one point is an A* over windows, much like Polyanya.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crowdc_geometry::{Clearance, Segment, Span};
use glam::DVec2;

use super::triangle_set::TriangleSet;
use super::trimming::trim;
use super::window::Window;
use crate::costs::squeeze_penalty;
use crate::navmesh::mesh::Navmesh;
use crate::navmesh::triangle::{Portal, next};

/// Lengths that differ by less, in metres, are equal.
const EPSILON: f64 = 1e-5;
/// Once there are this many windows for each triangle, paths enter only triangles that have none yet. This bounds the
/// work on a degenerate plan.
const WINDOWS_PER_TRIANGLE: usize = 64;

/// What the current search knows of one portal.
#[derive(Copy, Clone)]
struct Marks {
    search: u64,
    /// The best known cost at the corner where this side starts, for paths that reach the side.
    at_start: f64,
    /// The cost with which paths that came in here have turned round the left and the right end.
    turned: [f64; 2],
    /// The last window that came in here.
    last: u32,
}

/// What the search alone needs to know of a window.
#[derive(Copy, Clone)]
struct PortalEntry {
    /// The window's part of the portal, from right to left.
    span: Span,
    /// The window that came through the same portal before this one.
    earlier: u32,
}

/// A search is reused, so that a steady step allocates nothing.
#[derive(Default)]
pub struct Search {
    pub windows: Vec<Window>,
    portal_entries: Vec<PortalEntry>,
    open: BinaryHeap<Reverse<(u64, u32)>>,
    marks: Vec<Marks>,
    /// By triangle, the last search that entered it.
    entered: Vec<u64>,
    number: u64,
    clearance: Clearance,
    width: f32,
    /// Whether to find the shortest paths, however tight their gaps.
    ignores_penalties: bool,
    toward: Option<DVec2>,
    /// No path may leave a triangle by one of these.
    bypassed: Vec<Portal>,
    /// If there is one, no window is opened outside it.
    confines: Option<TriangleSet>,
}

impl Search {
    /// Lends this thread's search.
    pub fn with<T>(work: impl FnOnce(&mut Search) -> T) -> T {
        thread_local!(static SEARCH: RefCell<Search> = RefCell::default());
        SEARCH.with_borrow_mut(work)
    }

    /// With `toward`, the search is an A* toward that point. Without it, the search spreads evenly.
    pub fn start(
        &mut self,
        navmesh: &Navmesh,
        clearance: Clearance,
        toward: Option<DVec2>,
        ignores_penalties: bool,
    ) {
        self.number += 1;
        self.ignores_penalties = ignores_penalties;
        self.windows.clear();
        self.portal_entries.clear();
        self.open.clear();
        if self.entered.len() < navmesh.triangles.len() {
            self.entered.resize(navmesh.triangles.len(), 0);
            self.marks.resize(
                4 * navmesh.triangles.len(),
                Marks { search: 0, at_start: 0.0, turned: [0.0; 2], last: 0 },
            );
        }
        self.clearance = clearance;
        self.width = clearance.width();
        self.toward = toward;
        self.bypassed.clear();
        self.confines = None;
    }

    /// Call this before the search advances.
    pub fn bypass(&mut self, portals: &[Portal]) {
        self.bypassed.extend(portals);
    }

    /// Lets paths enter only these triangles. Call this before the search advances.
    pub(super) fn confine(&mut self, triangles: &TriangleSet) {
        self.confines = Some(triangles.clone());
    }

    /// Goes on from windows of an earlier search, which become the first of this one. They need no trimming.
    pub(super) fn resume(&mut self, navmesh: &Navmesh, windows: impl Iterator<Item = Window>) {
        self.windows.extend(windows);
        self.portal_entries.resize(self.windows.len(), PortalEntry { span: Span::WHOLE, earlier: u32::MAX });
        for index in 0..self.windows.len() as u32 {
            let window = &self.windows[index as usize];
            let is_first =
                std::mem::replace(&mut self.entered[window.entry.triangle() as usize], self.number)
                    != self.number;
            if window.is_seed() {
                self.radiate(navmesh, index);
            } else {
                self.cross(navmesh, index, is_first);
            }
        }
    }

    pub fn seed(&mut self, seed: Window) {
        self.push(seed, Span::WHOLE);
    }

    fn push(&mut self, window: Window, span: Span) {
        let index = self.windows.len() as u32;
        let earlier = std::mem::replace(&mut self.marks(window.entry).last, index);
        self.portal_entries.push(PortalEntry { span, earlier });
        let key = match self.toward {
            Some(point) => window.cost_bound(point),
            None => window.cost_at(window.opening().closest(window.root)),
        };
        // The bits of a float that is not negative sort as it does.
        self.open.push(Reverse(((key.max(0.0) + 0.0).to_bits(), index)));
        self.windows.push(window);
    }

    /// Carries the next window across its triangle, and returns it.
    pub fn advance(&mut self, navmesh: &Navmesh) -> Option<u32> {
        loop {
            let Reverse((_, index)) = self.open.pop()?;
            let window = self.windows[index as usize];
            let entered = &mut self.entered[window.entry.triangle() as usize];
            let is_first = std::mem::replace(entered, self.number) != self.number;
            if window.is_seed() {
                self.radiate(navmesh, index);
            } else if self.narrow(navmesh, index) || is_first {
                self.cross(navmesh, index, is_first);
            } else {
                continue;
            }
            return Some(index);
        }
    }

    /// Advances until a window enters the triangle, and returns that window. It gives up at `most_windows`.
    pub fn advance_to(&mut self, navmesh: &Navmesh, triangle: u32, most_windows: usize) -> Option<u32> {
        while self.windows.len() < most_windows {
            let index = self.advance(navmesh)?;
            if self.windows[index as usize].entry.triangle() == triangle {
                return Some(index);
            }
        }
        None
    }

    fn radiate(&mut self, navmesh: &Navmesh, index: u32) {
        let seed = self.windows[index as usize];
        let triangle = navmesh.triangle(seed.entry.triangle());
        for side in 0..3 {
            let edge = triangle.side(side);
            let line = seed.opening();
            let span = in_view(&seed, edge).keep(-line.side(edge.from), -line.side(edge.to));
            // A line that lies along a side leaves through all of its length, whichever way it was rounded.
            let lies_along =
                line.along().dot(edge.along()) > 0.0 && edge.distance_squared(line.at(0.5)) < 1e-12;
            self.offer(
                navmesh,
                index,
                side,
                seed.root,
                seed.cost,
                if lies_along { in_view(&seed, edge) } else { span },
            );
        }
    }

    fn cross(&mut self, navmesh: &Navmesh, index: u32, is_first: bool) {
        let window = self.windows[index as usize];
        let triangle = navmesh.triangle(window.entry.triangle());
        let entry = triangle.side(window.entry.side());
        let right_side = next(window.entry.side());
        let left_side = next(right_side);

        let width = f64::from(triangle.widths[window.entry.side()]);
        if entry.side(window.root) > -EPSILON * width.min(1e6) {
            // The root lies in line with the portal, so the whole triangle is seen from the window's nearest
            // point.
            let root = window.opening().closest(window.root);
            for side in [right_side, left_side] {
                self.offer(navmesh, index, side, root, window.cost_at(root), Span::WHOLE);
            }
            return;
        }

        let spans = [in_view(&window, triangle.side(left_side)), in_view(&window, triangle.side(right_side))];
        self.offer(navmesh, index, left_side, window.root, window.cost, spans[0]);
        self.offer(navmesh, index, right_side, window.root, window.cost, spans[1]);

        let apex = triangle.corners[left_side];
        let ends = [
            (window.left, entry.from, 1.0, left_side, right_side),
            (window.right, entry.to, -1.0, right_side, left_side),
        ];
        for (end, (bound, corner, outward, near_side, far_side)) in ends.into_iter().enumerate() {
            let ray = Segment::new(window.root, bound);
            let length = ray.along().length();
            let shadow = |point: DVec2| outward * ray.side(point);
            let detour = bound.distance(corner);
            let touches = detour < EPSILON;
            // The first window into a triangle turns even if it need not, so that no rounding can leave a
            // side unreached.
            let must_turn = is_first && (spans[end].is_empty() || touches);
            if !(touches || must_turn) || shadow(apex) < -EPSILON * length {
                continue;
            }
            let cost = window.cost + length + detour;
            let across = triangle.across[window.entry.side()];
            let best = self.marks(if end == 0 { window.entry } else { across }).at_start;
            let turned = &mut self.marks(window.entry).turned[end];
            if cost > *turned - EPSILON || (cost > best + EPSILON && !must_turn) {
                continue;
            }
            *turned = cost;
            self.offer(navmesh, index, near_side, corner, cost, Span::WHOLE);
            if touches {
                let far = triangle.side(far_side);
                self.offer(
                    navmesh,
                    index,
                    far_side,
                    corner,
                    cost,
                    Span::WHOLE.keep(shadow(far.from), shadow(far.to)),
                );
            }
        }
    }

    /// Opens a window on a side of the parent's triangle, unless it is too narrow or a shorter path is known.
    fn offer(&mut self, navmesh: &Navmesh, parent: u32, side: usize, root: DVec2, cost: f64, span: Span) {
        let from = self.windows[parent as usize].entry.triangle();
        let triangle = navmesh.triangle(from);
        if triangle.widths[side] < self.width
            || span.is_empty()
            || self.bypassed.contains(&triangle.across[side])
            || self.confines.as_ref().is_some_and(|it| !it.contains(triangle.across[side].triangle()))
        {
            return;
        }
        let edge = triangle.side(side);
        let entry = triangle.across[side];
        let is_new = self.entered[entry.triangle() as usize] != self.number;
        let length = edge.along().length();
        let is_sliver = (span.end - span.start) * length < EPSILON / 10.0;
        if !is_new
            && (is_sliver || self.windows.len() > WINDOWS_PER_TRIANGLE * navmesh.triangles.len() + 1024)
        {
            return;
        }
        let opening = edge.part(span);
        let penalty =
            if self.ignores_penalties { 0.0 } else { squeeze_penalty(self.clearance, triangle.widths[side]) };
        let cost = cost + f64::from(penalty);
        let penalty = self.windows[parent as usize].penalty + penalty;
        let window = Window { root, cost, left: opening.to, right: opening.from, entry, parent, penalty };
        let at_right = window.cost_at(window.right);
        let at_left = window.cost_at(window.left);
        let exit = Portal::new(from, side);
        let right_end = self.marks(exit).at_start;
        let left_end = self.marks(entry).at_start;
        if right_end + span.end * length < at_left - EPSILON
            || left_end + (1.0 - span.start) * length < at_right - EPSILON
        {
            return;
        }
        self.marks(exit).at_start = right_end.min(at_right + span.start * length);
        self.marks(entry).at_start = left_end.min(at_left + (1.0 - span.end) * length);
        self.push(window, span);
    }

    /// Trims a window against the others on its portal, and returns whether anything is left of it.
    fn narrow(&mut self, navmesh: &Navmesh, index: u32) -> bool {
        let window = self.windows[index as usize];
        let mut span = self.portal_entries[index as usize].span;
        let side = navmesh.triangle(window.entry.triangle()).side(window.entry.side());
        let edge = Segment::new(side.to, side.from);
        let mut rival = self.marks(window.entry).last;
        while let Some(&PortalEntry { span: rival_span, earlier }) = self.portal_entries.get(rival as usize) {
            if rival != index {
                span = trim(edge, &window, span, &self.windows[rival as usize], rival_span);
                if span.is_empty() {
                    return false;
                }
            }
            rival = earlier;
        }
        let opening = edge.part(span);
        self.windows[index as usize] = Window { right: opening.from, left: opening.to, ..window };
        true
    }

    fn marks(&mut self, portal: Portal) -> &mut Marks {
        let marks = &mut self.marks[portal.index()];
        if marks.search != self.number {
            *marks = Marks {
                search: self.number,
                at_start: f64::INFINITY,
                turned: [f64::INFINITY; 2],
                last: u32::MAX,
            };
        }
        marks
    }
}

/// The part of an edge that the root sees through the window.
fn in_view(window: &Window, edge: Segment) -> Span {
    let left = Segment::new(window.root, window.left);
    let right = Segment::new(window.root, window.right);
    Span::WHOLE
        .keep(-left.side(edge.from), -left.side(edge.to))
        .keep(right.side(edge.from), right.side(edge.to))
}
