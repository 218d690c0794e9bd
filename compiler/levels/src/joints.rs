//! Finds where patches meet. The rest of their edges are walls.

use crowdc_geometry::{Bounds, BoxTree, Segment, Span, edges};
use glam::DVec2;

use crate::patch::Patch;

/// Edges meet if they lie this near on the plan, in metres.
pub const CRACK: f64 = 0.002;
/// What is left of an edge between its joints is no wall if it is shorter than this.
const SHORTEST_WALL: f64 = 0.02;

#[derive(Copy, Clone)]
pub struct Joint {
    /// The patch that lies to the right of the edge.
    pub other: u32,
    pub edge: Segment,
    /// Whether both patches have exactly this line, so that rounding cannot open a crack between them.
    pub is_tight: bool,
}

/// What lies round one patch.
#[derive(Default)]
pub struct Border {
    pub joints: Vec<Joint>,
    pub walls: Vec<Segment>,
}

/// Edges meet where their heights differ by no more than `step`. Two level floors never do.
pub fn borders(patches: &[Patch], step: f64) -> Vec<Border> {
    let sides: Vec<_> =
        (0..).zip(patches).flat_map(|(at, it)| edges(&it.ring).map(move |edge| (at, edge))).collect();
    let tree =
        BoxTree::new((0..).zip(&sides).map(|(index, (_, edge))| (index, Bounds::of(&[edge.from, edge.to]))));
    let mut borders: Vec<Border> = patches.iter().map(|_| Border::default()).collect();
    for &(at, edge) in &sides {
        let (own, length) = (&patches[at as usize], edge.along().length());
        let mut met = Vec::new();
        tree.search(edge.at(0.5), length / 2.0 + CRACK, |index| {
            let (other, theirs): (u32, _) = sides[index as usize];
            let patch = &patches[other as usize];
            let rise = |point| own.plane.height(point) - patch.plane.height(point);
            if other != at
                && own.flat.zip(patch.flat).is_none_or(|(a, b)| a == b)
                && let Some(span) = span_along(edge, theirs)
                && !is_walled(own, patch, edge.at(span.start.midpoint(span.end)))
            {
                let [from, to] = [span.start, span.end].map(|share| rise(edge.at(share)));
                let level = Span::WHOLE.keep(step - from, step - to).keep(step + from, step + to);
                let [start, end] =
                    [level.start, level.end].map(|it| span.start + it * (span.end - span.start));
                met.extend((!level.is_empty()).then_some((
                    Span { start, end },
                    other,
                    is_tight(edge, theirs),
                )));
            }
            length / 2.0 + CRACK
        });
        met.sort_by(|a, b| a.0.start.total_cmp(&b.0.start).then(a.1.cmp(&b.1)));
        let border = &mut borders[at as usize];
        let shortest = if met.is_empty() { 0.0 } else { SHORTEST_WALL / length };
        let mut start = 0.0;
        let mut wall = |start: f64, end: f64| {
            border.walls.extend((end - start > shortest).then(|| edge.part(Span { start, end })));
        };
        for &(span, other, is_tight) in &met {
            wall(start, span.start);
            start = span.end.max(start);
            border.joints.push(Joint { other, edge: edge.part(span), is_tight });
        }
        wall(start, 1.0);
    }
    borders
}

fn is_walled(one: &Patch, other: &Patch, point: DVec2) -> bool {
    one.walls.iter().chain(&other.walls).any(|wall| wall.distance_squared(point) < 1e-10)
}

/// The part of an edge along which another runs the opposite way.
fn span_along(edge: Segment, other: Segment) -> Option<Span> {
    let share = |point| edge.along().dot(point - edge.from) / edge.along().length_squared();
    let span = Span { start: share(other.to).max(0.0), end: share(other.from).min(1.0) };
    let is_near = |share: f64| other.distance_squared(edge.at(share)) <= CRACK * CRACK;
    let is_long = (span.end - span.start) * edge.along().length() > 1e-5;
    (is_long && is_near(span.start) && is_near(span.end)).then_some(span)
}

fn is_tight(edge: Segment, other: Segment) -> bool {
    let share_a_line =
        |axis: usize| [edge.to, other.from, other.to].iter().all(|it| it[axis] == edge.from[axis]);
    (edge.from, edge.to) == (other.to, other.from) || share_a_line(0) || share_a_line(1)
}
