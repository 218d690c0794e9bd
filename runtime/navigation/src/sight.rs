//! Whether the straight line between two eyes is free.
//!
//! The line is followed from floor to floor through the mouths of stairs, as a portal renderer would. On each floor,
//! walls and closed places stop it. Low obstacles and solid footprints stop it where it runs below their tops.
//! In a mesh, its triangles take the place of the floors' walls, and the line may pass anywhere.

use crowdc_geometry::{Bounds, Location, Segment, Span, TOLERANCE, edges};
use glam::DVec2;
use smallvec::{SmallVec, smallvec};

use crate::layout::Floor;
use crate::navmesh::buckets::Buckets;
use crate::plan::Plan;
use crate::plan::footprints::PlacedFootprint;
use crate::plan::stairs::{Flight, Mouth};
use crate::plan::storey::terrain_of;
use crate::plan::terrain::Terrain;

/// How far a standing adult's eyes are above the feet, in metres.
pub const EYE_HEIGHT: f64 = 1.6;
/// In a mesh, what has no height of its own is this tall, in metres.
const STOREY: f64 = 3.0;
/// Footprints are looked up along a line in pieces of this many metres.
const PIECE: f64 = 4.0;
/// Looking a piece up costs as much as testing so many footprints.
const FOOTPRINTS_A_PIECE: f64 = 16.0;
const CELLS_PER_EDGE: usize = 16;

/// One end of a line of sight.
#[derive(Copy, Clone, Debug)]
pub struct Eye {
    pub location: Location,
    /// Above the world's zero, as the heights of floors are.
    pub height: f64,
}

/// How far things rise above the ground that they stand on, in metres.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Heights {
    /// By floor: the index of each obstacle that is not a wall to sight, in rising order, with its height.
    pub obstacles: Vec<Vec<(usize, f64)>>,
    /// By footprint. One that is left out is infinitely tall.
    pub footprints: Vec<f64>,
}

/// What sight needs to know besides the plan.
pub struct Sight {
    /// By floor, for those that have low obstacles.
    floors: Vec<Option<LowObstacles>>,
    footprints: Vec<f64>,
}

struct LowObstacles {
    /// The floor without them, or `None` if it would be too large to mesh.
    cleared: Option<Terrain>,
    /// Their sides, each with its height.
    sides: Vec<(Segment, f64)>,
    index: Buckets,
}

/// A line of sight, or a part of one.
#[derive(Copy, Clone)]
struct Ray {
    path: Segment,
    heights: [f64; 2],
}

impl Sight {
    /// `floors` are those that the plan was built from. Only those with low obstacles are read.
    pub fn new(plan: &Plan, floors: &[Floor], heights: Heights) -> Sight {
        let floors = (0..).zip(floors).zip(&heights.obstacles).map(|((number, floor), low)| {
            (!low.is_empty()).then(|| LowObstacles::new(floor, low, &Vec::from_iter(plan.mouths_on(number))))
        });
        Sight { floors: floors.collect(), footprints: heights.footprints }
    }

    /// Whether nothing lies between two eyes. Their order makes no difference.
    pub fn is_clear(&self, plan: &Plan, a: Eye, b: Eye) -> bool {
        let [a, b] = [a, b].map(|eye| Eye { location: eye.location.confined(), ..eye });
        let (Some(first), Some(last)) = (floor_of(plan, a.location), floor_of(plan, b.location)) else {
            return false;
        };
        let key = |eye: Eye, floor: u16| (eye.location.position.x, eye.location.position.y, floor);
        let ((a, first), (b, last)) =
            if key(a, first) <= key(b, last) { ((a, first), (b, last)) } else { ((b, last), (a, first)) };
        let ray = Ray {
            path: Segment::new(a.location.position, b.location.position),
            heights: [a.height, b.height],
        };
        let Some(solids) = &plan.solids else { return self.follow(plan, ray, first, last) };
        !solids.hide(a.location.position.extend(a.height), b.location.position.extend(b.height))
            && (0..plan.real_floors() as u16).all(|floor| !self.is_behind_things(plan, floor, ray))
    }

    /// Whether a ray that begins on one floor gets to its end, and is then on the other.
    fn follow(&self, plan: &Plan, ray: Ray, mut floor: u16, last: u16) -> bool {
        let mut start = 0.0;
        // A straight line passes each mouth once at most.
        for _ in 0..=2 * plan.flights.len() + plan.links.len() {
            let flight = plan.flight(floor);
            let seam =
                plan.next_seam(floor, ray.path, start).map(|(share, beyond)| (share, f64::MIN, beyond));
            let mouth = next_doorway(plan, floor, ray.path, start)
                .map(|(share, it, beyond)| (share, it.height, beyond));
            let doorway = seam.into_iter().chain(mouth).min_by(|a, b| a.0.total_cmp(&b.0));
            let leg = ray.part(Span { start, end: doorway.map_or(1.0, |(share, ..)| share) });
            let is_clear = match flight {
                Some(flight) => is_clear_on_stairs(plan, flight, leg),
                None => self.is_clear_on_floor(plan, floor, leg),
            };
            let Some((share, sill, beyond)) = doorway.filter(|_| is_clear) else {
                return is_clear && floor == last;
            };
            if ray.height_at(share) < sill {
                return false;
            }
            (start, floor) = (share, beyond);
        }
        false
    }

    fn is_clear_on_floor(&self, plan: &Plan, floor: u16, ray: Ray) -> bool {
        // Whatever can hide anything is a wall to those who walk today, so most lines need no other test.
        if is_open(plan.terrain(floor), ray.path) {
            return true;
        }
        let low = self.floors.get(usize::from(floor)).and_then(Option::as_ref);
        let walls = low.and_then(|low| low.cleared.as_ref()).unwrap_or_else(|| plan.drawn(floor));
        is_open(walls, ray.path) && !self.is_behind_things(plan, floor, ray)
    }

    /// Whether a floor's low obstacles, footprints or closed places stop a ray.
    fn is_behind_things(&self, plan: &Plan, floor: u16, ray: Ray) -> bool {
        let is_within = |share: f64, tall: f64| {
            let above = ray.height_at(share) - plan.height(floor, ray.path.at(share));
            match plan.solids {
                None => above < tall,
                Some(_) => (0.0..if tall.is_finite() { tall } else { STOREY }).contains(&above),
            }
        };
        let passes_below =
            |side: Segment, tall: f64| ray.meets(side).is_some_and(|share| is_within(share, tall));
        let low = self.floors.get(usize::from(floor)).and_then(Option::as_ref);
        let is_behind_obstacle = |low: &LowObstacles| {
            let mut sides = low.index.along(ray.path, 0.0).map(|side| low.sides[side as usize]);
            sides.any(|(side, tall)| passes_below(side, tall))
        };
        let bounds = Bounds::of(&[ray.path.from, ray.path.to]);
        let is_behind_footprint = |index: u32| {
            let PlacedFootprint { shape, is_solid, .. } = &plan.footprints.list[index as usize];
            let tall = self.footprints.get(index as usize).copied().unwrap_or(f64::INFINITY);
            *is_solid
                && shape.floor == floor
                && shape.bounds.touches(bounds)
                && edges(&shape.ring).any(|side| passes_below(side, tall))
        };
        let mut closed = plan.barred_sites(floor, None).filter(|site| site.bounds.touches(bounds));
        low.is_some_and(is_behind_obstacle)
            || any_footprint_along(plan, floor, ray.path, is_behind_footprint)
            || closed.any(|site| {
                site.region_contains(ray.path.at(0.5)) && is_within(0.5, f64::INFINITY)
                    || edges(site.ring()).any(|side| passes_below(side, f64::INFINITY))
            })
    }
}

/// The floors and stairs on which something within `range` may be seen from a point, each once. Its own is the first.
pub fn floors_in_view(plan: &Plan, from: Location, range: f64) -> SmallVec<[u16; 8]> {
    let Some(own) = plan.floor(from.floor) else { return SmallVec::new() };
    let is_near =
        |mouth: &Mouth| mouth.middle.distance(from.position) <= range + mouth.half_width + mouth.depth;
    let mut floors: SmallVec<_> = smallvec![own];
    if plan.solids.is_some() {
        floors.extend((0..plan.floors() as u16).filter(|&floor| floor != own));
        return floors;
    }
    let mut next = 0;
    while let Some(&floor) = floors.get(next) {
        next += 1;
        let ends = plan.flight(floor).into_iter().flat_map(|flight| &flight.mouths);
        let flights =
            plan.mouths_on(floor).filter(|(_, mouth)| is_near(mouth)).map(|(flight, _)| flight.floor);
        let joined = plan.floors_joined(Location::new(floor.into(), from.position), range);
        for beyond in
            ends.filter(|mouth| is_near(mouth)).map(|mouth| mouth.floor).chain(flights).chain(joined)
        {
            if !floors.contains(&beyond) {
                floors.push(beyond);
            }
        }
    }
    floors
}

/// To sight, the first steps belong to the stairs, and what lies beyond a mouth to its floor.
fn floor_of(plan: &Plan, point: Location) -> Option<u16> {
    let floor = plan.floor(plan.resolve(point).floor)?;
    let stairs = plan.mouths_on(floor).find(|(_, mouth)| mouth.is_on_threshold(point.position));
    Some(stairs.map_or_else(|| plan.owner(floor, point.position), |(flight, _)| flight.floor))
}

/// Where a path next leaves a floor or stairs by a mouth: the share of the path, the mouth, and the floor beyond it.
fn next_doorway<'p>(plan: &'p Plan, floor: u16, path: Segment, start: f64) -> Option<(f64, &'p Mouth, u16)> {
    let passing = |mouth: &'p Mouth, is_inward: bool, beyond: u16| {
        let [from, to] = [path.from, path.to].map(|point| mouth.local(point));
        let passes = if is_inward { from.x <= 0.0 && to.x > 0.0 } else { from.x > 0.0 && to.x <= 0.0 };
        let share = from.x / (from.x - to.x);
        (passes && share >= start && from.lerp(to, share).y.abs() <= mouth.half_width)
            .then_some((share, mouth, beyond))
    };
    match plan.flight(floor) {
        Some(flight) => flight.mouths.iter().find_map(|mouth| passing(mouth, false, mouth.floor)),
        None => (plan.mouths_on(floor).filter_map(|(flight, mouth)| passing(mouth, true, flight.floor)))
            .min_by(|a, b| a.0.total_cmp(&b.0)),
    }
}

/// Stairs have side walls, and a ceiling wherever their upper floor has ground above them.
fn is_clear_on_stairs(plan: &Plan, flight: &Flight, ray: Ray) -> bool {
    let [first, second] = &flight.mouths;
    let top = if first.height > second.height { first } else { second };
    let [from, to] = ray.heights.map(|height| height - top.height);
    let meets_ceiling = (from < 0.0) != (to < 0.0) && {
        let point = ray.path.at(from / (from - to));
        !top.is_on_threshold(point) && plan.drawn(top.floor).navmesh.locate(point).is_some()
    };
    let is_between_sides = |point: DVec2| first.local(point).y.abs() <= first.half_width + TOLERANCE;
    !meets_ceiling && is_between_sides(ray.path.from) && is_between_sides(ray.path.to)
}

fn is_open(terrain: &Terrain, path: Segment) -> bool {
    terrain.is_bare() || terrain.walls.let_pass(path, 0.0) && terrain.navmesh.locate(path.at(0.5)).is_some()
}

/// Whether `test` holds for any footprint by a path. It is also given others, and some more than once.
fn any_footprint_along(plan: &Plan, floor: u16, path: Segment, test: impl Fn(u32) -> bool) -> bool {
    let count = plan.footprints.list.len() as u32;
    let pieces = (path.along().length() / PIECE).floor() + 1.0;
    if pieces * FOOTPRINTS_A_PIECE >= f64::from(count) {
        return (0..count).any(test);
    }
    (0..pieces as u32).any(|piece| {
        let ends = [piece, piece + 1].map(|end| path.at(f64::from(end) / pieces));
        plan.footprints.indices_near(floor, Bounds::of(&ends)).into_iter().any(&test)
    })
}

impl LowObstacles {
    fn new(floor: &Floor, low: &[(usize, f64)], mouths: &[(&Flight, &Mouth)]) -> LowObstacles {
        let mut cleared = floor.clone();
        let mut sides = Vec::new();
        for (index, obstacle) in std::mem::take(&mut cleared.obstacles).into_iter().enumerate() {
            match low.binary_search_by_key(&index, |&(index, _)| index) {
                Ok(at) => {
                    sides.extend(obstacle.rings().flat_map(|ring| edges(ring)).map(|side| (side, low[at].1)))
                }
                Err(_) => cleared.obstacles.push(obstacle),
            }
        }
        let bounds = Bounds::of(sides.iter().map(|(side, _)| &side.from));
        let shapes = sides.iter().map(|(side, _)| [side.from, side.to]);
        let index = Buckets::new(bounds, sides.len() * CELLS_PER_EDGE, shapes);
        LowObstacles { cleared: terrain_of(&cleared, mouths).ok(), sides, index }
    }
}

impl Ray {
    fn height_at(self, share: f64) -> f64 {
        self.heights[0] + (self.heights[1] - self.heights[0]) * share
    }

    fn part(self, span: Span) -> Ray {
        Ray { path: self.path.part(span), heights: [span.start, span.end].map(|share| self.height_at(share)) }
    }

    /// The share of the ray at which it crosses or touches a side. A ray may end on one, as it may on a wall.
    fn meets(self, side: Segment) -> Option<f64> {
        let [from, to] = [self.path.from, self.path.to].map(|end| side.side(end));
        let is_on_side = |end: DVec2| side.distance_squared(end) < TOLERANCE * TOLERANCE;
        let meets = from * to < 0.0 && self.path.side(side.from) * self.path.side(side.to) <= 0.0;
        (meets && !is_on_side(self.path.from) && !is_on_side(self.path.to)).then(|| from / (from - to))
    }
}
