//! A uniform grid that lists the convex shapes in each of its cells. It cannot change once it is built.

use std::ops::Range;

use crowdc_geometry::{Bounds, Segment};
use crowdc_jobs::prefetch;
use glam::DVec2;
use smallvec::SmallVec;

use super::cells::Cells;

/// Most queries reach about a metre, so smaller cells would only be more to visit.
const SMALLEST_CELL: f64 = 1.0;
const MOST_CELLS: usize = 1 << 20;
const MANY_ENTRIES: usize = 100_000;

pub struct Buckets {
    cells: Cells,
    starts: Vec<u32>,
    items: Vec<u32>,
}

impl Buckets {
    /// The number of cells follows the number of shapes, not the size of the plan.
    pub fn new<const N: usize>(
        bounds: Bounds,
        cells: usize,
        shapes: impl Iterator<Item = [DVec2; N]>,
    ) -> Buckets {
        Buckets::numbered(bounds, cells, (0..).zip(shapes))
    }

    /// Like `new`, for shapes that come with their numbers, in rising order.
    pub fn numbered<const N: usize>(
        bounds: Bounds,
        cells: usize,
        shapes: impl Iterator<Item = (u32, [DVec2; N])>,
    ) -> Buckets {
        Buckets::with_margin(bounds, cells, shapes, 0.0)
    }

    /// Lists each shape in every cell that is within `margin` of it. So one cell has all that is so near to a point, once.
    pub fn with_margin<const N: usize>(
        bounds: Bounds,
        cells: usize,
        shapes: impl Iterator<Item = (u32, [DVec2; N])>,
        margin: f64,
    ) -> Buckets {
        let cells = Cells::new(bounds, cells.min(MOST_CELLS), SMALLEST_CELL);
        let mut runs = Vec::new();
        for (item, shape) in shapes {
            runs.extend(cells.touched(shape, margin).map(|run| (item, run)));
        }
        let mut starts = vec![0u32; cells.count() + 1];
        for cell in runs.iter().flat_map(|(_, run)| run.clone()) {
            starts[cell] += 1;
        }
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        let mut items = vec![0; total as usize];
        for (item, run) in runs.into_iter().rev() {
            for cell in run {
                starts[cell] -= 1;
                items[starts[cell] as usize] = item;
            }
        }
        Buckets { cells, starts, items }
    }

    pub fn cell_size(&self) -> f64 {
        self.cells.side()
    }

    /// The shapes in the cell of a point, in rising order.
    #[inline]
    pub fn at(&self, point: DVec2) -> &[u32] {
        let cell = self.cells.at(point);
        self.items_in(cell..cell + 1)
    }

    /// Every shape within `range` of the point. It also gives some that are further away, and some more than once.
    #[inline]
    pub fn near(&self, point: DVec2, range: f64) -> impl Iterator<Item = u32> + '_ {
        self.cells.around(point, range).flat_map(|run| self.items_in(run)).copied()
    }

    /// Like `near`, as plain loops that are sure to be inlined.
    #[inline(always)]
    pub fn visit_near(&self, point: DVec2, range: f64, mut visit: impl FnMut(u32)) {
        for run in self.cells.around(point, range) {
            for &item in self.items_in(run) {
                visit(item);
            }
        }
    }

    /// Whether it and its shapes are too large for the processor's cache.
    #[inline]
    pub fn is_large(&self) -> bool {
        self.items.len() >= MANY_ENTRIES
    }

    /// Has the processor fetch the shapes in the cells of some points. It waits for all of them at once, where
    /// searching would wait for each in turn.
    #[inline]
    pub fn prefetch<T>(&self, shapes: &[T], points: impl Iterator<Item = DVec2>) {
        let cells: SmallVec<[usize; 32]> = points.map(|point| self.cells.at(point)).collect();
        cells.iter().for_each(|&cell| prefetch(&self.starts[cell]));
        cells.iter().for_each(|&cell| prefetch(self.items.as_ptr().wrapping_add(self.starts[cell] as usize)));
        for &cell in &cells {
            self.items_in(cell..cell + 1)
                .iter()
                .for_each(|&item| prefetch(shapes.as_ptr().wrapping_add(item as usize)));
        }
    }

    /// Like `near`, for the shapes within `range` of a segment.
    pub fn along(&self, segment: Segment, range: f64) -> impl Iterator<Item = u32> + '_ {
        self.touching([segment.from, segment.to], range)
    }

    pub fn touching<const N: usize>(&self, shape: [DVec2; N], range: f64) -> impl Iterator<Item = u32> + '_ {
        self.cells.touched(shape, range).flat_map(|run| self.items_in(run)).copied()
    }

    #[inline]
    fn items_in(&self, run: Range<usize>) -> &[u32] {
        &self.items[self.starts[run.start] as usize..self.starts[run.end] as usize]
    }
}
