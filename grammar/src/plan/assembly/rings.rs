//! Measures rings, and indexes their edges.

use glam::DVec2;
use i_overlay::core::fill_rule::FillRule;
use i_overlay::core::overlay_rule::OverlayRule;
use i_overlay::float::simplify::SimplifyShape;
use i_overlay::float::single::SingleFloatOverlay;
use rstar::primitives::Line;
use rstar::{AABB, RTree};

use crate::plan::sketch::TOLERANCE;
use crate::plan::{Fault, Point, Polygon};

/// The most crossings of a sketch's edges, and the most pairs of edges whose boxes overlap. Putting it together takes
/// time for each.
const MAX_CROSSINGS: usize = 1_000_000;
const MAX_OVERLAPS: usize = 50_000_000;

pub type Edge = Line<Point>;

pub fn edges(ring: &[Point]) -> impl Iterator<Item = Edge> {
    ring.iter().zip(ring.iter().cycle().skip(1)).map(|(&from, &to)| Line::new(from, to))
}

pub fn middle(edge: Edge) -> Point {
    DVec2::from(edge.from).midpoint(edge.to.into()).into()
}

/// It is positive if the ring runs counter-clockwise.
pub fn signed_area(ring: &[Point]) -> f64 {
    let offset = |point: Point| DVec2::from(point) - DVec2::from(ring[0]);
    edges(ring).map(|edge| offset(edge.from).perp_dot(offset(edge.to))).sum::<f64>() / 2.0
}

/// The area that both rings enclose.
pub fn shared_area(one: &[Point], other: &[Point]) -> f64 {
    let shapes = one.overlay(&other.to_vec(), OverlayRule::Intersect, FillRule::NonZero);
    shapes.iter().flatten().map(|ring| signed_area(ring)).sum::<f64>().abs()
}

pub fn perimeter(ring: &[Point]) -> f64 {
    edges(ring).map(|edge| DVec2::from(edge.from).distance(edge.to.into())).sum()
}

/// The width of a long strip, and the radius of a circle.
pub fn mean_width(ring: &[Point]) -> f64 {
    2.0 * signed_area(ring).abs() / perimeter(ring)
}

/// Whether a ring of three points or more only runs there and back.
pub fn is_flat(ring: &[Point]) -> bool {
    mean_width(ring) < 1e-5
}

/// Whether each edge has its ends on both sides of the other, and further than `margin` from it.
pub fn cross(one: Edge, other: Edge, margin: f64) -> bool {
    let straddles = |edge: Edge, line: Edge| {
        let along = (DVec2::from(line.to) - DVec2::from(line.from)).normalize_or_zero();
        let [from, to] =
            [edge.from, edge.to].map(|end| along.perp_dot(DVec2::from(end) - DVec2::from(line.from)));
        from.min(to) < -margin && from.max(to) > margin
    };
    straddles(one, other) && straddles(other, one)
}

/// What the rings enclose together, as polygons that do not overlap.
pub fn filled(rings: &[Vec<Point>], rule: FillRule) -> Vec<Polygon> {
    let polygon = |rings: Vec<Vec<Point>>| {
        let mut rings = rings.into_iter();
        Some(Polygon { outline: rings.next()?, holes: rings.collect() })
    };
    rings.simplify_shape(rule).into_iter().filter_map(polygon).collect()
}

/// Refuses lines that cross so often that putting them together would not end.
pub fn check_tangles<'a>(paths: impl Iterator<Item = &'a [Point]>) -> Result<(), Fault> {
    let tree =
        RTree::bulk_load(paths.flat_map(|path| edges(path).take(path.len().saturating_sub(1))).collect());
    let mut crossings = 0;
    // Each pair comes twice.
    for (overlaps, (&one, &other)) in tree.intersection_candidates_with_other_tree(&tree).enumerate() {
        crossings += usize::from(cross(one, other, 0.0));
        if crossings > 2 * MAX_CROSSINGS || overlaps > 2 * MAX_OVERLAPS {
            let message = format!(
                "has lines that cross more than {MAX_CROSSINGS} times, or lie over one another far more often"
            );
            return Err(Fault::new(
                "too-large",
                message,
                "leave out shading that is drawn as lines, and copies of lines",
            ));
        }
    }
    Ok(())
}

/// The edges of one ring or of several, for questions about points.
pub struct EdgeIndex(RTree<Edge>);

impl EdgeIndex {
    pub fn new(edges: impl Iterator<Item = Edge>) -> EdgeIndex {
        EdgeIndex(RTree::bulk_load(edges.filter(|edge| edge.from != edge.to).collect()))
    }

    pub fn touches(&self, point: Point) -> bool {
        self.0.locate_within_distance(point, TOLERANCE * TOLERANCE).next().is_some()
    }

    /// Whether the point lies inside the ring, or on it.
    pub fn holds(&self, point @ [x, y]: Point) -> bool {
        let ray = AABB::from_corners(point, [f64::MAX, y]);
        let met =
            self.0.locate_in_envelope_intersecting(ray).filter(|&&Line { from: [x0, y0], to: [x1, y1] }| {
                (y0 > y) != (y1 > y) && x0 + (y - y0) / (y1 - y0) * (x1 - x0) > x
            });
        met.count() % 2 == 1 || self.touches(point)
    }

    pub fn holds_ring(&self, ring: &[Point]) -> bool {
        edges(ring).all(|edge| {
            let mut near = self.0.locate_in_envelope_intersecting(AABB::from_corners(edge.from, edge.to));
            self.holds(edge.from) && self.holds(middle(edge)) && !near.any(|&own| cross(own, edge, TOLERANCE))
        })
    }
}
