//! A fixed grid that lists the convex shapes in each cell. Its border cells reach to infinity.

use std::ops::Range;

use glam::DVec2;

use crate::geometry::{Bounds, Segment, Span, edges};

/// Bodies look about a metre around them, so smaller cells would only be more to visit.
const SMALLEST_CELL: f64 = 1.0;
const MOST_CELLS: usize = 1 << 20;
/// Covers the rounding of a shape's edges against the cells' borders.
const MARGIN: f64 = 1e-4;

pub struct Buckets {
    origin: DVec2,
    per_metre: f64,
    columns: usize,
    rows: usize,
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
        let (size, cells) = (bounds.size(), cells.clamp(1, MOST_CELLS) as f64);
        let cell = (size.x * size.y / cells).sqrt().max(size.max_element() / cells).max(SMALLEST_CELL);
        let mut buckets = Buckets {
            origin: if bounds.is_empty() { DVec2::ZERO } else { bounds.min },
            per_metre: 1.0 / cell,
            columns: (size.x / cell) as usize + 1,
            rows: (size.y / cell) as usize + 1,
            starts: Vec::new(),
            items: Vec::new(),
        };
        let mut runs = Vec::new();
        for (item, shape) in shapes.enumerate() {
            runs.extend(buckets.cells_of(shape, MARGIN).map(|cells| (item as u32, cells)));
        }
        let mut starts = vec![0u32; buckets.columns * buckets.rows + 1];
        runs.iter().flat_map(|(_, cells)| cells.clone()).for_each(|cell| starts[cell] += 1);
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        buckets.items = vec![0; total as usize];
        for (item, cells) in runs.into_iter().rev() {
            for cell in cells {
                starts[cell] -= 1;
                buckets.items[starts[cell] as usize] = item;
            }
        }
        buckets.starts = starts;
        buckets
    }

    pub fn cell_size(&self) -> f64 {
        1.0 / self.per_metre
    }

    /// In rising order.
    #[inline]
    pub fn at(&self, point: DVec2) -> &[u32] {
        let cell = self.row(point.y) * self.columns + self.column(point.x);
        self.items_in(cell..cell + 1)
    }

    /// Every shape within `range` of the point, among others, and some more than once.
    #[inline]
    pub fn near(&self, point: DVec2, range: f64) -> impl Iterator<Item = u32> + '_ {
        let (first, last) = (self.column(point.x - range), self.column(point.x + range));
        (self.row(point.y - range)..self.row(point.y + range) + 1)
            .flat_map(move |row| self.items_in(row * self.columns + first..row * self.columns + last + 1))
            .copied()
    }

    /// Every shape within `range` of the segment, among others, and some more than once.
    pub fn along(&self, segment: Segment, range: f64) -> impl Iterator<Item = u32> + '_ {
        self.touching([segment.from, segment.to], range)
    }

    pub fn touching<const N: usize>(&self, shape: [DVec2; N], range: f64) -> impl Iterator<Item = u32> + '_ {
        self.cells_of(shape, range + MARGIN).flat_map(|cells| self.items_in(cells)).copied()
    }

    #[inline]
    fn items_in(&self, cells: Range<usize>) -> &[u32] {
        &self.items[self.starts[cells.start] as usize..self.starts[cells.end] as usize]
    }

    #[inline]
    fn column(&self, x: f64) -> usize {
        (((x - self.origin.x) * self.per_metre) as i32).clamp(0, self.columns as i32 - 1) as usize
    }

    #[inline]
    fn row(&self, y: f64) -> usize {
        (((y - self.origin.y) * self.per_metre) as i32).clamp(0, self.rows as i32 - 1) as usize
    }

    /// One run of cells for each row that the shape, grown by `margin`, touches.
    fn cells_of<const N: usize>(
        &self,
        shape: [DVec2; N],
        margin: f64,
    ) -> impl Iterator<Item = Range<usize>> + '_ {
        let bounds = Bounds::of(&shape).grown(margin);
        (self.row(bounds.min.y)..=self.row(bounds.max.y)).filter_map(move |row| {
            let border = |row: usize| self.origin.y + row as f64 / self.per_metre;
            let low = if row == 0 { bounds.min.y } else { border(row) - margin };
            let high = if row + 1 == self.rows { bounds.max.y } else { border(row + 1) + margin };
            let mut inside = Bounds::EMPTY;
            for edge in edges(&shape) {
                let (a, b) = (edge.from.y, edge.to.y);
                let span = Span::WHOLE.keep(a - low, b - low).keep(high - a, high - b);
                if span.start <= span.end {
                    inside = inside.with(edge.at(span.start)).with(edge.at(span.end));
                }
            }
            let cell = |x: f64| row * self.columns + self.column(x);
            (!inside.is_empty()).then(|| cell(inside.min.x - margin)..cell(inside.max.x + margin) + 1)
        })
    }
}
