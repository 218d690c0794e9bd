//! Floors, and which of them a point lies on.

use std::sync::Arc;

use crowdc_geometry::{Bounds, Relief, Sample, ring_contains};
use crowdc_grammar::plan::Polygon;
use glam::DVec2;

use super::scene::Point;
use crate::Span;

/// A point beside all ground goes with ground within this many metres.
const BESIDE: f64 = 2.0;

#[derive(Clone, Debug, Default)]
pub struct Floor {
    /// The mean, if it has no level ground.
    pub height: f64,
    /// In a scene with a mesh or a ramp, every floor has one.
    pub relief: Option<Arc<Relief>>,
    /// Whether it has only roofs and the like, which are apart from the main piece of ground.
    pub is_apart: bool,
    /// As scripts see it: 0 is the ground, and those below it are negative.
    pub number: i64,
    pub walkable: Vec<Polygon>,
    pub obstacles: Vec<Polygon>,
    /// The index of each obstacle that has a `TALL`, in rising order, with that height.
    pub low_obstacles: Vec<(usize, f64)>,
    /// Where to report a problem with its plan as a whole.
    pub span: Span,
}

impl Floor {
    pub fn height_at(&self, point: Point) -> f64 {
        self.relief.as_ref().and_then(|relief| relief.height(point.into())).unwrap_or(self.height)
    }

    /// Whether none of it is level ground at its `height`.
    pub fn is_uneven(&self) -> bool {
        self.relief.as_ref().is_some_and(|relief| !relief.has_level_ground)
    }

    /// Whether it has ground at a point, of its own or in a margin.
    pub(crate) fn has_ground_at(&self, point: Point) -> bool {
        self.sample(0, point.into(), 0.0).is_some()
    }

    /// Its ground within `range` of a point. `own` is its index.
    fn sample(&self, own: u32, point: DVec2, range: f64) -> Option<Sample> {
        let relief = self.relief.as_ref()?;
        let holds =
            |ring: &Vec<Point>| ring_contains(&Vec::from_iter(ring.iter().copied().map(DVec2::from)), point);
        let is_level = || {
            let mut polygons = self.walkable.iter();
            relief.has_level_ground && polygons.any(|it| holds(&it.outline) && !it.holes.iter().any(holds))
        };
        let level = || is_level().then_some(Sample { height: self.height, owner: own });
        relief.sample(point).or_else(level).or_else(|| relief.sample_near(point, range))
    }
}

/// The floor of some points that belong together: the one whose ground is nearest to their height. With no height, it is
/// the nearest to 0, and one that is apart must be much nearer.
pub(crate) fn floor_at(floors: &[Floor], points: &[Point], height: Option<f64>) -> u32 {
    let ranges = [0.0, BESIDE].into_iter().filter(|_| floors.len() > 1 && floors[0].relief.is_some());
    for range in ranges {
        let mut scores = vec![0.0; floors.len()];
        for &point in points {
            // On a seam, each of its floors may take the point for the other's.
            let mut gaps = vec![f64::INFINITY; floors.len()];
            for sample in
                (0..).zip(floors).filter_map(|(index, floor)| floor.sample(index, point.into(), range))
            {
                let gap = &mut gaps[sample.owner as usize];
                *gap = gap.min((sample.height - height.unwrap_or(0.0)).abs());
            }
            for ((score, gap), floor) in scores.iter_mut().zip(gaps).zip(floors) {
                *score += if floor.is_apart && height.is_none() { 0.25 } else { 1.0 } / (1.0 + gap * gap);
            }
        }
        let best = (0..).zip(scores).filter(|it| it.1 > 0.0).min_by(|a, b| b.1.total_cmp(&a.1));
        if let Some((index, _)) = best {
            return index;
        }
    }
    let Some(height) = height else { return 0 };
    let gap = |index: &usize| (floors[*index].height - height).abs();
    (0..floors.len()).min_by(|a, b| gap(a).total_cmp(&gap(b))).unwrap_or(0) as u32
}

/// Points that stand for all the ground within an outline: those of a grid, or else its corners.
pub(crate) fn samples_of(outline: &[Point]) -> Vec<Point> {
    const SIDE: u32 = 7;
    let ring: Vec<_> = outline.iter().copied().map(DVec2::from).collect();
    let bounds = Bounds::of(&ring);
    let shares = (0..SIDE * SIDE)
        .map(|at| (DVec2::new((at % SIDE).into(), (at / SIDE).into()) + 0.5) / f64::from(SIDE));
    let grid = shares.map(|share| bounds.min + bounds.size() * share).filter(|_| ring.len() > 2);
    let inside: Vec<_> = grid.filter(|&point| ring_contains(&ring, point)).map(Point::from).collect();
    if inside.is_empty() { outline.to_vec() } else { inside }
}
