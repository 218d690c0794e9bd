//! Ground on which a metre counts as more than a metre, or as less: smoke, a lawn, a paved path, a standing crowd.

use std::ops::{Add, AddAssign};

use crowdc_geometry::{Bounds, Segment, edges, ring_contains};
use glam::DVec2;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

/// The corners of a curve are this many metres apart.
const CORNER_SPACING: f64 = 1.0;
/// The ground round a corner is sampled at this distance.
const PROBE: f64 = 0.05;

/// How some ground differs from the rest.
#[derive(Copy, Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Surface {
    /// The share of their speed at which people walk there.
    pub speed_factor: f64,
    /// What a second there counts as, when they choose a route.
    pub cost: f64,
}

impl Surface {
    pub const USUAL: Surface = Surface { speed_factor: 1.0, cost: 1.0 };

    /// The effort of one metre.
    pub fn rate(self) -> f64 {
        self.cost / self.speed_factor
    }

    /// Where areas overlap, the lowest speed factor that any sets holds, and their costs are multiplied.
    pub fn at<'a>(point: DVec2, areas: impl IntoIterator<Item = &'a CostArea>) -> Surface {
        let mut surface = Surface::USUAL;
        for area in areas.into_iter().filter(|area| area.contains(point)) {
            let factor = area.surface.speed_factor;
            if surface.speed_factor == 1.0 || factor != 1.0 && factor < surface.speed_factor {
                surface.speed_factor = factor;
            }
            surface.cost *= area.surface.cost;
        }
        surface
    }
}

/// What a walk takes beyond its plain length, in metres of level walking.
#[derive(Copy, Clone, Default)]
pub struct Surcharge {
    /// Those that take as long as the time that is lost.
    pub delay: f64,
    /// The same, with the costs counted in.
    pub effort: f64,
}

impl Surcharge {
    pub fn of_length(metres: f64) -> Surcharge {
        Surcharge { delay: metres, effort: metres }
    }

    pub fn along(line: Segment, areas: &[&CostArea]) -> Surcharge {
        let bounds = Bounds::of(&[line.from, line.to]);
        let across = line.along().perp().abs() / 2.0;
        let mut near: SmallVec<[&CostArea; 16]> = SmallVec::new();
        for &area in areas {
            let reach = across.dot(area.bounds.max - area.bounds.min);
            if (line.side(area.bounds.centre()).abs() <= reach) && area.bounds.touches(bounds) {
                near.push(area);
            }
        }
        if near.is_empty() {
            return Surcharge::default();
        }
        let mut cuts: SmallVec<[f64; 16]> = SmallVec::from_slice(&[0.0, 1.0]);
        for edge in near.iter().flat_map(|area| edges(&area.ring)) {
            let start = edge.side(line.from);
            let end = edge.side(line.to);
            if start * end < 0.0 && line.side(edge.from) * line.side(edge.to) <= 0.0 {
                cuts.push(start / (start - end));
            }
        }
        cuts.sort_unstable_by(f64::total_cmp);
        let length = line.along().length();
        let mut sum = Surcharge::default();
        for piece in cuts.windows(2) {
            let surface = Surface::at(line.at(f64::midpoint(piece[0], piece[1])), near.iter().copied());
            let metres = (piece[1] - piece[0]) * length;
            sum.delay += metres * (1.0 / surface.speed_factor - 1.0);
            sum.effort += metres * (surface.rate() - 1.0);
        }
        sum
    }
}

impl Add for Surcharge {
    type Output = Surcharge;

    fn add(self, other: Surcharge) -> Surcharge {
        Surcharge { delay: self.delay + other.delay, effort: self.effort + other.effort }
    }
}

impl AddAssign for Surcharge {
    fn add_assign(&mut self, other: Surcharge) {
        *self = *self + other;
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct CostArea {
    pub floor: u16,
    /// Counter-clockwise.
    pub ring: Vec<DVec2>,
    pub bounds: Bounds,
    pub surface: Surface,
    /// The corners that a walk may turn at, each with the direction into the area.
    pub corners: Vec<[DVec2; 2]>,
}

impl CostArea {
    pub fn new(floor: u16, mut ring: Vec<DVec2>, surface: Surface) -> CostArea {
        if edges(&ring).map(|edge| edge.side(ring[0])).sum::<f64>() < 0.0 {
            ring.reverse();
        }
        CostArea { floor, bounds: Bounds::of(&ring), ring, surface, corners: Vec::new() }
    }

    /// Leaves out the corners where other areas carry this one on, as among cells of smoke, and most of a fine curve's.
    fn find_corners(&self, all: &CostAreas) -> Vec<[DVec2; 2]> {
        let rate = |point: DVec2| Surface::at(point, all.touching(self.floor, Bounds::of(&[point]))).rate();
        let mut corners = Vec::new();
        let mut kept = DVec2::INFINITY;
        for (edge, next) in edges(&self.ring).zip(edges(&self.ring).skip(1).chain(edges(&self.ring))) {
            let normals = [edge.left_normal(), next.left_normal()];
            let inward = (normals[0] + normals[1]).normalize_or_zero();
            let inside = rate(edge.to + inward * PROBE);
            let beyond =
                [-normals[0].perp(), normals[1].perp()].map(|on| edge.to + (on + inward / 2.0) * PROBE);
            let is_carried_on =
                beyond.into_iter().any(|point| !self.contains(point) && rate(point) >= inside);
            let is_sharp = normals[0].dot(normals[1]) < 0.5;
            if (self.surface.rate() < 1.0 || !is_carried_on)
                && (is_sharp || edge.to.distance(kept) >= CORNER_SPACING)
            {
                corners.push([edge.to, inward]);
                kept = edge.to;
            }
        }
        corners
    }

    #[inline]
    pub fn contains(&self, point: DVec2) -> bool {
        self.bounds.contains(point) && ring_contains(&self.ring, point)
    }

    /// Whether a point is in the area, or within `range` of it.
    pub fn is_near(&self, point: DVec2, range: f64) -> bool {
        self.bounds.grown(range).contains(point)
            && (self.contains(point)
                || edges(&self.ring).any(|edge| edge.distance_squared(point) <= range * range))
    }
}

/// The areas of all floors, sorted by floor and then from west to east.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct CostAreas {
    areas: Vec<CostArea>,
    widest: f64,
    /// By how much the cheapest area's rate is below 1.
    discount: f64,
}

impl CostAreas {
    pub fn new(mut areas: Vec<CostArea>) -> CostAreas {
        areas.sort_by(|a, b| a.floor.cmp(&b.floor).then(a.bounds.min.x.total_cmp(&b.bounds.min.x)));
        let widest = areas.iter().map(|area| area.bounds.size().x).fold(0.0, f64::max);
        let discount = areas.iter().map(|area| 1.0 - area.surface.rate()).fold(0.0, f64::max);
        let mut all = CostAreas { areas, widest, discount };
        for index in 0..all.areas.len() {
            all.areas[index].corners = all.areas[index].find_corners(&all);
        }
        all
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.areas.is_empty()
    }

    pub fn has_any_on(&self, floor: u16) -> bool {
        self.areas.binary_search_by_key(&floor, |area| area.floor).is_ok()
    }

    /// The effort of a metre on the cheapest ground.
    pub fn least_rate(&self) -> f64 {
        1.0 - self.discount
    }

    pub fn touching(&self, floor: u16, bounds: Bounds) -> impl Iterator<Item = &CostArea> {
        let west = bounds.min.x - self.widest;
        let first = self.areas.partition_point(|area| (area.floor, area.bounds.min.x) < (floor, west));
        (self.areas[first..].iter())
            .take_while(move |area| area.floor == floor && area.bounds.min.x <= bounds.max.x)
            .filter(move |area| area.bounds.touches(bounds))
    }
}
