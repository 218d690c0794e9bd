//! The heights of a floor that is not level.

use std::fmt;
use std::sync::OnceLock;

use glam::{DVec2, DVec3, Vec2};

use crate::bounds::Bounds;
use crate::segment::edges;

/// A point that lies this many metres beside the ground still gets its height. That bridges cracks in a mesh.
const REACH: f64 = 0.25;
/// A body in a wall, or one that a host holds, keeps the height of ground within so many metres.
const ASTRAY: f64 = 2.0;
/// The least side of a cell, in metres. Slopes are measured over twice that, so a flight of steps is one slope.
const CELL: f64 = 0.5;
const MOST_CELLS: f64 = 4e6;
/// A greater rise for each metre is a cliff, and no slope.
const STEEPEST: f64 = 2.0;

/// A triangle of the surface.
#[derive(Copy, Clone, Debug)]
pub struct Facet {
    /// Counter-clockwise, as x, y and height.
    pub corners: [DVec3; 3],
    /// The floor that it belongs to. That is another one in a floor's *margin*, which lies beyond a seam.
    pub owner: u32,
}

#[derive(Copy, Clone, Debug, PartialEq)]
pub struct Sample {
    pub height: f64,
    pub owner: u32,
}

pub struct Relief {
    /// Of facets that overlap, the highest counts.
    pub facets: Vec<Facet>,
    /// Whether the floor also has level ground, which has no facets.
    pub has_level_ground: bool,
    origin: DVec2,
    cells_per_metre: f64,
    size: [usize; 2],
    /// By cell, where its facets begin in `members`.
    starts: Vec<u32>,
    members: Vec<u32>,
    /// By cell, the rise for each metre east and north, in sixtieths.
    gradients: OnceLock<Vec<[i8; 2]>>,
}

impl Facet {
    pub fn ring(&self) -> [DVec2; 3] {
        self.corners.map(DVec3::truncate)
    }

    /// The height of its plane.
    #[inline]
    pub fn height(&self, point: DVec2) -> f64 {
        let [a, b, c] = self.corners;
        let normal = (b - a).cross(c - a);
        let height = a.z - normal.truncate().dot(point - a.truncate()) / normal.z;
        // The plane of a sliver is uncertain.
        height.max(a.z.min(b.z).min(c.z)).min(a.z.max(b.z).max(c.z))
    }

    #[inline]
    fn contains(&self, point: DVec2) -> bool {
        let [a, b, c] = self.ring().map(|corner| corner - point);
        (a.perp_dot(b) >= 0.0) & (b.perp_dot(c) >= 0.0) & (c.perp_dot(a) >= 0.0)
    }
}

impl Relief {
    pub fn new(facets: Vec<Facet>, has_level_ground: bool) -> Relief {
        let boxes: Vec<_> = facets.iter().map(|facet| Bounds::of(&facet.ring()).grown(REACH)).collect();
        let whole = Bounds::of(boxes.iter().flat_map(|it| [&it.min, &it.max]));
        let mut side = CELL;
        while (whole.size() / side + 1.0).element_product() > MOST_CELLS {
            side *= 2.0;
        }
        let size = (whole.size() / side + 1.0).to_array().map(|count| count as usize);
        let mut relief = Relief {
            facets,
            has_level_ground,
            origin: if whole.is_empty() { DVec2::ZERO } else { whole.min },
            cells_per_metre: 1.0 / side,
            size,
            starts: vec![0; size[0] * size[1] + 1],
            members: Vec::new(),
            gradients: OnceLock::new(),
        };
        let mut entries = Vec::new();
        for ((index, bounds), facet) in (0..).zip(boxes).zip(&relief.facets) {
            let ring = facet.ring();
            let is_near = |cell: &usize| {
                let centre = relief.centre_of(*cell);
                edges(&ring).all(|edge| edge.left_normal().dot(centre - edge.from) > -0.71 * side - REACH)
            };
            entries.extend(relief.cells_in(bounds).filter(is_near).map(|cell| (cell as u32, index)));
        }
        entries.sort_unstable();
        for &(cell, _) in &entries {
            relief.starts[cell as usize + 1] += 1;
        }
        for cell in 1..relief.starts.len() {
            relief.starts[cell] += relief.starts[cell - 1];
        }
        relief.members = entries.into_iter().map(|(_, facet)| facet).collect();
        relief
    }

    /// The surface at a point, unless only level ground or none is there.
    pub fn sample(&self, point: DVec2) -> Option<Sample> {
        let facets = self.facets_of(self.cell_at(point)?);
        let sample = |facet: &Facet| Sample { height: facet.height(point), owner: facet.owner };
        let under = facets.clone().filter(|facet| facet.contains(point)).map(sample);
        let highest = under.max_by(|a, b| a.height.total_cmp(&b.height));
        // The level ground beside a ramp is not the ramp.
        highest.or_else(|| nearest(facets, point, if self.has_level_ground { 1e-6 } else { REACH }))
    }

    /// Like `sample`, or else the nearest surface within `range` metres.
    pub fn sample_near(&self, point: DVec2, range: f64) -> Option<Sample> {
        let cells = || self.cells_in(Bounds::of(&[point]).grown(range));
        self.sample(point).or_else(|| nearest(cells().flat_map(|cell| self.facets_of(cell)), point, range))
    }

    /// The height for somebody at that point, who may be a little way off the ground.
    pub fn height(&self, point: DVec2) -> Option<f64> {
        let sample = if self.has_level_ground { self.sample(point) } else { self.sample_near(point, ASTRAY) };
        sample.map(|sample| sample.height)
    }

    /// The rise for each metre east and north.
    #[inline]
    pub fn gradient(&self, point: DVec2) -> Vec2 {
        let all =
            self.gradients.get_or_init(|| (1..self.starts.len()).map(|end| self.measure(end - 1)).collect());
        self.cell_at(point).map_or(Vec2::ZERO, |cell| Vec2::from(all[cell].map(f32::from)) / 60.0)
    }

    fn measure(&self, cell: usize) -> [i8; 2] {
        let centre = self.centre_of(cell);
        let height = |point| Some(self.sample(point)?.height);
        let Some(own) = height(centre) else { return [0; 2] };
        [DVec2::X, DVec2::Y].map(|axis| {
            let rise = |step: f64| {
                Some((height(centre + axis * step)? - own) / step).filter(|it| it.abs() < STEEPEST)
            };
            let mean = match (rise(-CELL), rise(CELL)) {
                (Some(behind), Some(ahead)) => behind.midpoint(ahead),
                (behind, ahead) => behind.or(ahead).unwrap_or(0.0),
            };
            (60.0 * mean).round() as i8
        })
    }

    #[inline]
    fn cell_at(&self, point: DVec2) -> Option<usize> {
        let at = (point - self.origin) * self.cells_per_metre;
        let [column, row] = [at.x as u32 as usize, at.y as u32 as usize];
        (at.min_element() >= 0.0 && column < self.size[0] && row < self.size[1])
            .then(|| row * self.size[0] + column)
    }

    fn cells_in(&self, bounds: Bounds) -> impl Iterator<Item = usize> + use<> {
        let [least, most] = [bounds.min, bounds.max].map(|it| (it - self.origin) * self.cells_per_metre);
        let [columns, rows] =
            [0, 1].map(|axis| least[axis] as usize..self.size[axis].min((most[axis] + 1.0) as usize));
        let width = self.size[0];
        rows.flat_map(move |row| columns.clone().map(move |column| row * width + column))
    }

    fn centre_of(&self, cell: usize) -> DVec2 {
        let at = DVec2::new((cell % self.size[0]) as f64, (cell / self.size[0]) as f64);
        self.origin + (at + 0.5) / self.cells_per_metre
    }

    fn facets_of(&self, cell: usize) -> impl Iterator<Item = &Facet> + Clone {
        let members = &self.members[self.starts[cell] as usize..self.starts[cell + 1] as usize];
        members.iter().map(|&index| &self.facets[index as usize])
    }
}

fn nearest<'f>(facets: impl Iterator<Item = &'f Facet>, point: DVec2, range: f64) -> Option<Sample> {
    let mut best = None;
    let mut least = range * range;
    for facet in facets {
        for closest in edges(&facet.ring()).map(|edge| edge.closest(point)) {
            if closest.distance_squared(point) < least {
                least = closest.distance_squared(point);
                best = Some(Sample { height: facet.height(closest), owner: facet.owner });
            }
        }
    }
    best
}

impl fmt::Debug for Relief {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Relief").field("facets", &self.facets.len()).finish_non_exhaustive()
    }
}
