//! The exact segments that nobody may cross, and queries on them.

use crowdc_geometry::{Bounds, Segment, Span, TOLERANCE, edges};
use glam::DVec2;

use super::buckets::Buckets;
use super::cells::Cells;

const CELLS_PER_WALL: usize = 128;
/// The *verge* is the ground within this many metres of a wall. A walking person who is further away does not feel
/// one.
const VERGE: f64 = 1.5;
/// The verge is marked in cells of at least this side.
const VERGE_CELL: f64 = 0.5;
const MOST_VERGE_CELLS: usize = 1 << 22;

pub struct Walls {
    /// The walkable side of each is its left.
    pub segments: Vec<Segment>,
    pub bounds: Bounds,
    buckets: Buckets,
    verge_cells: Cells,
    /// One bit for each cell, which is set if the cell touches the verge.
    verge: Vec<u64>,
    /// For a town: each wall in every cell that touches its verge.
    by_verge: Option<Buckets>,
}

impl Walls {
    pub fn new(rings: &[Vec<DVec2>]) -> Walls {
        let segments: Vec<Segment> = rings.iter().flat_map(|ring| edges(ring)).collect();
        let bounds = Bounds::of(rings.iter().flatten());
        let shapes = segments.iter().map(|wall| [wall.from, wall.to]);
        let buckets = Buckets::new(bounds, segments.len() * CELLS_PER_WALL, shapes.clone());
        let by_verge = buckets
            .is_large()
            .then(|| Buckets::with_margin(bounds, segments.len() * CELLS_PER_WALL, (0..).zip(shapes), VERGE));
        let verge_cells = Cells::new(
            bounds.grown(2.0 * VERGE),
            (segments.len() * 8 * CELLS_PER_WALL).min(MOST_VERGE_CELLS),
            VERGE_CELL,
        );
        let mut verge = vec![0; verge_cells.count().div_ceil(64)];
        for cell in
            segments.iter().flat_map(|wall| verge_cells.touched([wall.from, wall.to], VERGE)).flatten()
        {
            verge[cell / 64] |= 1 << (cell % 64);
        }
        Walls { segments, bounds, buckets, verge_cells, verge, by_verge }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.segments.is_empty()
    }

    /// A quick test that spares most callers the search for walls. If it is true, no wall is within `range`. If it is
    /// false, there may still be none.
    #[inline]
    pub fn is_surely_clear(&self, point: DVec2, range: f64) -> bool {
        let cell = self.verge_cells.at(point);
        (range <= VERGE) & (self.verge[cell / 64] >> (cell % 64) & 1 == 0)
    }

    /// The index and closest point of each wall nearer than `range`. Some come more than once.
    #[inline]
    pub fn near(&self, point: DVec2, range: f64) -> impl Iterator<Item = (usize, DVec2)> + '_ {
        (self.buckets.near(point, range))
            .map(move |wall| (wall as usize, self.segments[wall as usize].closest(point)))
            .filter(move |(_, closest)| closest.distance_squared(point) < range * range)
    }

    /// Like `near`, for the step's inner loop.
    #[inline(always)]
    pub fn visit_near(&self, point: DVec2, range: f64, mut visit: impl FnMut(Segment, DVec2)) {
        let by_verge = self.by_verge.as_ref().filter(|_| range <= VERGE);
        let (buckets, reach) = by_verge.map_or((&self.buckets, range), |buckets| (buckets, 0.0));
        buckets.visit_near(point, reach, |wall| {
            let wall = self.segments[wall as usize];
            let closest = wall.closest(point);
            if closest.distance_squared(point) < range * range {
                visit(wall, closest);
            }
        });
    }

    /// Whether they are too many for the processor's cache.
    #[inline]
    pub fn is_large(&self) -> bool {
        self.by_verge.is_some()
    }

    /// For some calls of `visit_near`.
    #[inline]
    pub fn prefetch(&self, points: impl Iterator<Item = DVec2>) {
        if let Some(buckets) = &self.by_verge {
            buckets.prefetch(&self.segments, points);
        }
    }

    /// Like `near`, for a range that may span far more cells than there are walls.
    pub fn within(&self, point: DVec2, range: f64) -> impl Iterator<Item = (usize, DVec2)> + '_ {
        let is_wide = range > 4.0 * self.buckets.cell_size()
            && range / self.buckets.cell_size() > (self.segments.len() as f64).sqrt();
        let all = if is_wide { &self.segments[..] } else { &[] };
        (all.iter().map(move |wall| wall.closest(point)).enumerate())
            .filter(move |(_, closest)| closest.distance_squared(point) < range * range)
            .chain(self.near(point, if is_wide { 0.0 } else { range }))
    }

    pub fn any_near(&self, point: DVec2, range: f64) -> bool {
        range > 0.0 && !self.is_surely_clear(point, range) && self.near(point, range).next().is_some()
    }

    pub fn nearest_within(&self, point: DVec2, range: f64) -> Option<(usize, DVec2)> {
        self.within(point, range).min_by(|a, b| {
            a.1.distance_squared(point).total_cmp(&b.1.distance_squared(point)).then(a.0.cmp(&b.0))
        })
    }

    pub fn nearest(&self, point: DVec2) -> Option<DVec2> {
        if self.is_empty() {
            return None;
        }
        let first = self.bounds.distance(point) + self.buckets.cell_size();
        std::iter::successors(Some(first), |range| Some(range * 2.0))
            .take_while(|range| range.is_finite())
            .find_map(|range| self.nearest_within(point, range))
            .map(|(_, closest)| closest)
    }

    /// Whether a disc can slide along the path. A disc that already touches a wall may move away from it.
    pub fn let_pass(&self, path: Segment, radius: f64) -> bool {
        self.buckets.along(path, radius).all(|wall| {
            let wall = self.segments[wall as usize];
            let start = wall.side(path.from);
            let end = wall.side(path.to);
            let straddles = path.side(wall.from) * path.side(wall.to) <= 0.0;
            if straddles && start >= 0.0 && end < 0.0 || straddles && start < 0.0 && end > 0.0 {
                // A ray may end on a wall, whichever way that was rounded.
                return radius <= 0.0 && wall.distance_squared(path.to) < TOLERANCE * TOLERANCE;
            }
            let limit = radius.min(wall.distance_squared(path.from).sqrt()) - TOLERANCE;
            let nearest = wall.distance_squared(path.to).min(path.distance_squared(wall.from));
            limit <= 0.0 || nearest.min(path.distance_squared(wall.to)) >= limit * limit
        })
    }

    /// How many different walls a path crosses, counted up to two.
    pub fn crossings(&self, path: Segment) -> usize {
        let mut crossed =
            self.buckets.along(path, 0.0).filter(|&wall| self.segments[wall as usize].crosses(path));
        crossed.next().map_or(0, |first| 1 + usize::from(crossed.any(|wall| wall != first)))
    }

    /// The parts of a line that are at least `radius` from every wall, in order.
    pub fn clear_parts(&self, line: Segment, radius: f64) -> Vec<Segment> {
        let mut blocked: Vec<Span> = (self.buckets.along(line, radius))
            .filter_map(|wall| line.span_near(self.segments[wall as usize], radius))
            .collect();
        blocked.sort_by(|a, b| a.start.total_cmp(&b.start));
        blocked.push(Span { start: 1.0, end: 1.0 });
        let mut parts = Vec::new();
        let mut start = 0.0;
        for span in blocked {
            if span.start > start {
                parts.push(line.part(Span { start, end: span.start }));
            }
            start = span.end.max(start);
        }
        parts
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_town_gives_each_near_wall_once() {
        let square = |index: u32| {
            let corner = DVec2::new(f64::from(index % 70), f64::from(index / 70)) * 11.3;
            Bounds::of(&[corner, corner + 8.0]).corners().to_vec()
        };
        let walls = Walls::new(&Vec::from_iter((0..70 * 70).map(square)));
        assert!(walls.is_large());
        for step in 0..20_000 {
            let point = DVec2::new(f64::from(step) * 0.618 % 810.0, f64::from(step) * 0.0405) - 10.0;
            let mut expected: Vec<_> = walls.near(point, VERGE).map(|it| it.0).collect();
            expected.sort_unstable();
            expected.dedup();
            let mut found = Vec::new();
            walls.visit_near(point, VERGE, |wall, _| found.push([wall.from, wall.to]));
            let expected = expected.into_iter().map(|it| [walls.segments[it].from, walls.segments[it].to]);
            assert_eq!(found, Vec::from_iter(expected));
        }
    }
}
