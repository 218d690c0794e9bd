//! Finds where an outline crosses itself, so that it is unclear which side is inside.

use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{RTree, RTreeObject};

use crate::{Diagnostic, Span};

/// A loop with less than this share of the outline's box is a slip of the exporter, and does no harm.
const SLIVER: f64 = 1e-6;

/// So is a slip of the hand: a loop of less than this many square metres, and of less than that share of the rest.
const TINY_AREA: f64 = 0.1;
const TINY_SHARE: f64 = 0.1;

type Point = [f64; 2];

/// The ring is open, in metres, and its numbers are finite. The message gives the point times `scale`, as the file
/// has it.
pub fn check(ring: &[Point], scale: f64, span: Span) -> Result<(), Box<Diagnostic>> {
    find(ring).map_or(Ok(()), |point| Err(error(&shown(point.map(|part| part * scale), 1e3), span).into()))
}

pub(crate) fn error(point: &str, span: Span) -> Diagnostic {
    Diagnostic::error("bad-plan", span, format!("this outline crosses itself at {point}"))
        .help("list its corners in their order round it, or make it two")
}

/// A point, rounded to one part in `parts`.
pub(crate) fn shown(point: Point, parts: f64) -> String {
    let [x, y] = point.map(|part| (part * parts).round() / parts + 0.0);
    format!("({x} {y})")
}

/// A crossing that makes more than a tiny loop. The navmesh counts a tiny loop as inside, whichever way it winds.
pub(crate) fn find(ring: &[Point]) -> Option<Point> {
    let origin = *ring.first().filter(|_| ring.len() > 3)?;
    let corner = |index: usize| [0, 1].map(|axis| ring[index % ring.len()][axis] - origin[axis]);
    let bounds = |edge: usize| Rectangle::from_corners(corner(edge), corner(edge + 1));
    let edges = RTree::bulk_load((0..ring.len()).map(|edge| GeomWithData::new(bounds(edge), edge)).collect());
    // Twice the area that the outline has swept, as seen from the origin, up to each corner.
    let mut swept = vec![0.0];
    for edge in 0..ring.len() {
        swept.push(swept[edge] + turn([0.0; 2], corner(edge), corner(edge + 1)));
    }
    let whole = edges.root().envelope();
    let [width, depth] = [0, 1].map(|axis| whole.upper()[axis] - whole.lower()[axis]);
    (0..ring.len()).find_map(|first| {
        let later =
            edges.locate_in_envelope_intersecting(bounds(first).envelope()).filter(|it| it.data > first + 1);
        later.map(|it| it.data).find_map(|second| {
            let [a, b, c, d] = [first, first + 1, second, second + 1].map(corner);
            let from = turn(c, d, a);
            let to = turn(c, d, b);
            if from * to >= 0.0 || turn(a, b, c) * turn(a, b, d) >= 0.0 {
                return None;
            }
            let point = [0, 1].map(|axis| a[axis] + (b[axis] - a[axis]) * from / (from - to));
            let inner =
                swept[second] - swept[first + 1] + turn([0.0; 2], c, point) + turn([0.0; 2], point, b);
            let [one, other] = [inner, swept[ring.len()] - inner].map(|twice| twice.abs() / 2.0);
            let tiny = TINY_AREA.min(TINY_SHARE * one.max(other)).max(SLIVER * width * depth);
            (one.min(other) > tiny).then(|| [0, 1].map(|axis| point[axis] + origin[axis]))
        })
    })
}

/// Twice the triangle's area, which is positive if it runs counter-clockwise.
fn turn(a: Point, b: Point, c: Point) -> f64 {
    (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
}
