//! Spreads exact shortest paths outward from a goal, one window at a time.
//!
//! Paths run straight through windows and turn only at corners. A window is cut back to where no other
//! on its portal beats it, which leaves only a few in each triangle.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::DVec2;

use super::rivals::trim;
use super::window::Window;
use crate::geometry::{Segment, Span};
use crate::plan::clearance::Clearance;
use crate::plan::mesh::{Mesh, Portal, next};

/// Lengths that differ by less, in metres, are equal.
const EPSILON: f64 = 1e-5;
/// Past this, paths only enter triangles that have none yet. It bounds the work on a degenerate plan.
const WINDOWS_PER_TRIANGLE: usize = 64;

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
struct Rivalry {
    /// Its part of the portal, from right to left.
    span: Span,
    /// The window that came through the portal before it.
    earlier: u32,
}

/// Reusable, so that a steady step allocates nothing.
#[derive(Default)]
pub struct Search {
    pub windows: Vec<Window>,
    rivalries: Vec<Rivalry>,
    open: BinaryHeap<Reverse<(u64, u32)>>,
    marks: Vec<Marks>,
    /// By triangle, the last search that entered it.
    entered: Vec<u64>,
    number: u64,
    clearance: Clearance,
    width: f32,
    /// Whether to find the shortest paths, however tight their gaps.
    is_toll_free: bool,
    toward: Option<DVec2>,
}

impl Search {
    /// Lends this thread's search.
    pub fn with<T>(work: impl FnOnce(&mut Search) -> T) -> T {
        thread_local!(static SEARCH: RefCell<Search> = RefCell::default());
        SEARCH.with_borrow_mut(work)
    }

    /// With `toward`, the windows on the way to that point come first.
    pub fn start(&mut self, mesh: &Mesh, clearance: Clearance, toward: Option<DVec2>, is_toll_free: bool) {
        self.number += 1;
        self.is_toll_free = is_toll_free;
        self.windows.clear();
        self.rivalries.clear();
        self.open.clear();
        if self.entered.len() < mesh.triangles.len() {
            self.entered.resize(mesh.triangles.len(), 0);
            self.marks.resize(
                4 * mesh.triangles.len(),
                Marks { search: 0, at_start: 0.0, turned: [0.0; 2], last: 0 },
            );
        }
        (self.clearance, self.width, self.toward) = (clearance, clearance.width(), toward);
    }

    pub fn seed(&mut self, seed: Window) {
        self.push(seed, Span::WHOLE);
    }

    fn push(&mut self, window: Window, span: Span) {
        let index = self.windows.len() as u32;
        let earlier = std::mem::replace(&mut self.marks(window.entry).last, index);
        self.rivalries.push(Rivalry { span, earlier });
        let key = match self.toward {
            Some(point) => window.cost_bound(point),
            None => window.cost_at(window.opening().closest(window.root)),
        };
        // The bits of a float that is not negative sort as it does.
        self.open.push(Reverse(((key.max(0.0) + 0.0).to_bits(), index)));
        self.windows.push(window);
    }

    /// Carries the next window across its triangle, and returns it.
    pub fn advance(&mut self, mesh: &Mesh) -> Option<u32> {
        loop {
            let Reverse((_, index)) = self.open.pop()?;
            let window = self.windows[index as usize];
            let entered = &mut self.entered[window.entry.triangle() as usize];
            let is_first = std::mem::replace(entered, self.number) != self.number;
            if window.is_seed() {
                self.radiate(mesh, index);
            } else if self.narrow(mesh, index) || is_first {
                self.cross(mesh, index, is_first);
            } else {
                continue;
            }
            return Some(index);
        }
    }

    fn radiate(&mut self, mesh: &Mesh, index: u32) {
        let seed = self.windows[index as usize];
        let triangle = mesh.triangle(seed.entry.triangle());
        for side in 0..3 {
            let (edge, line) = (triangle.side(side), seed.opening());
            let span = in_view(&seed, edge).keep(-line.side(edge.from), -line.side(edge.to));
            // A line that lies along a side leaves through all of its length, whichever way it was rounded.
            let lies_along =
                line.along().dot(edge.along()) > 0.0 && edge.distance_squared(line.at(0.5)) < 1e-12;
            self.offer(
                mesh,
                index,
                side,
                seed.root,
                seed.cost,
                if lies_along { in_view(&seed, edge) } else { span },
            );
        }
    }

    fn cross(&mut self, mesh: &Mesh, index: u32, is_first: bool) {
        let window = self.windows[index as usize];
        let triangle = mesh.triangle(window.entry.triangle());
        let entry = triangle.side(window.entry.side());
        let right_side = next(window.entry.side());
        let left_side = next(right_side);

        let width = f64::from(triangle.widths[window.entry.side()]);
        if entry.side(window.root) > -EPSILON * width.min(1e6) {
            // The root lies in line with the portal, so the whole triangle is seen from the window's nearest
            // point.
            let root = window.opening().closest(window.root);
            for side in [right_side, left_side] {
                self.offer(mesh, index, side, root, window.cost_at(root), Span::WHOLE);
            }
            return;
        }

        let spans = [in_view(&window, triangle.side(left_side)), in_view(&window, triangle.side(right_side))];
        self.offer(mesh, index, left_side, window.root, window.cost, spans[0]);
        self.offer(mesh, index, right_side, window.root, window.cost, spans[1]);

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
            self.offer(mesh, index, near_side, corner, cost, Span::WHOLE);
            if touches {
                let far = triangle.side(far_side);
                self.offer(
                    mesh,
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
    fn offer(&mut self, mesh: &Mesh, parent: u32, side: usize, root: DVec2, cost: f64, span: Span) {
        let from = self.windows[parent as usize].entry.triangle();
        let triangle = mesh.triangle(from);
        if triangle.widths[side] < self.width || span.is_empty() {
            return;
        }
        let (edge, entry) = (triangle.side(side), triangle.across[side]);
        let is_new = self.entered[entry.triangle() as usize] != self.number;
        let length = edge.along().length();
        let is_sliver = (span.end - span.start) * length < EPSILON / 10.0;
        if !is_new && (is_sliver || self.windows.len() > WINDOWS_PER_TRIANGLE * mesh.triangles.len() + 1024) {
            return;
        }
        let opening = edge.part(span);
        let toll = if self.is_toll_free { 0.0 } else { self.clearance.toll(triangle.widths[side]) };
        let (cost, toll) = (cost + f64::from(toll), self.windows[parent as usize].toll + toll);
        let window = Window { root, cost, left: opening.to, right: opening.from, entry, parent, toll };
        let (at_right, at_left) = (window.cost_at(window.right), window.cost_at(window.left));
        let exit = Portal::new(from, side);
        let (right_end, left_end) = (self.marks(exit).at_start, self.marks(entry).at_start);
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
    fn narrow(&mut self, mesh: &Mesh, index: u32) -> bool {
        let (window, mut span) = (self.windows[index as usize], self.rivalries[index as usize].span);
        let side = mesh.triangle(window.entry.triangle()).side(window.entry.side());
        let edge = Segment::new(side.to, side.from);
        let mut rival = self.marks(window.entry).last;
        while let Some(&Rivalry { span: rival_span, earlier }) = self.rivalries.get(rival as usize) {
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
    let (left, right) = (Segment::new(window.root, window.left), Segment::new(window.root, window.right));
    Span::WHOLE
        .keep(-left.side(edge.from), -left.side(edge.to))
        .keep(right.side(edge.from), right.side(edge.to))
}
