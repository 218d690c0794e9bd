//! A flight of stairs: its strip, its two mouths, and what it does to the floors at its ends.

use glam::DVec2;

use super::clearance::{Clearance, MAX_RADIUS, MIN_RADIUS};
use super::outline::Outline;
use crate::geometry::{Bounds, Segment, edges};
use crate::layout::{PLAN_LIMIT, check_points, confine};
use crate::{Floor, PlanError, Polygon, Stairs};

const SHORTEST: f64 = 0.1;
const NARROWEST: f64 = 0.4;
/// A floor has no ground where the strip runs less than this far above or below it, in metres.
const HEADROOM: f64 = 2.1;
/// The thickness of the walls round a threshold.
const RAIL: f64 = 0.02;
/// A threshold reaches this far back over its floor, so that no crack parts them.
const OVERLAP: f64 = 0.01;
/// The strip's own walls run on this far past each mouth, so that no body on it feels their ends.
const APRON: f64 = MAX_RADIUS + 1.0;
/// The ways to a mouth end this far inside it.
pub const ENTRY_DEPTH: f64 = 0.05;
/// The speed by which a belt is weighed against walking, in a way that all speeds share.
const USUAL_SPEED: f64 = 1.34;

pub struct Flight {
    /// Its own number among the floors.
    pub floor: u16,
    pub mouths: [Mouth; 2],
    pub length: f64,
    pub speed_factor: f64,
    /// From the first mouth to the second.
    pub belt: Option<f64>,
}

/// One end of a flight. The strip's first steps, its threshold, are ground of the floor at that end too, so
/// that a body is on ground whichever of the two it belongs to.
pub struct Mouth {
    pub floor: u16,
    pub middle: DVec2,
    /// Along the strip, of unit length.
    pub inward: DVec2,
    pub half_width: f64,
    /// Of the threshold.
    pub depth: f64,
    pub height: f64,
}

impl Flight {
    pub fn new(stairs: &Stairs, floor: u16, floors: &[Floor]) -> Result<Flight, PlanError> {
        let Stairs { from, to, width, speed_factor, belt } = *stairs;
        check_points([&from.position, &to.position])?;
        super::check_floor("the stairs end", from.floor.max(to.floor), floors.len())?;
        let length = from.position.distance(to.position);
        let refuse = |cause: String| Err(PlanError::at(from.position, &cause));
        if !(SHORTEST..=PLAN_LIMIT).contains(&length) {
            return refuse(format!(
                "stairs must be {SHORTEST} to {PLAN_LIMIT} m long on the plan, not {length} m,"
            ));
        }
        if !(NARROWEST..=PLAN_LIMIT).contains(&width) {
            return refuse(format!("stairs must be {NARROWEST} to {PLAN_LIMIT} m wide, not {width} m,"));
        }
        if let Some(speed) = belt.filter(|speed| !(speed.is_finite() && *speed > 0.0)) {
            return refuse(format!("a belt's speed must be above 0, not {speed},"));
        }
        if !(speed_factor.is_finite() && (speed_factor > 0.0 || speed_factor == 0.0 && belt.is_some())) {
            return refuse(format!("the speed factor of stairs must be above 0, not {speed_factor},"));
        }
        // Two thresholds on one floor must not meet.
        let room = if from.floor == to.floor { length / 2.0 - RAIL } else { f64::INFINITY };
        let mouths = [(from, to), (to, from)].map(|(own, other)| Mouth {
            floor: own.floor as u16,
            middle: own.position,
            inward: (other.position - own.position) / length,
            half_width: width / 2.0,
            depth: ((width / 2.0).min(MAX_RADIUS) + 0.25).min(room),
            height: floors[own.floor as usize].height,
        });
        Ok(Flight { floor, mouths, length, speed_factor, belt })
    }

    /// The strip as a floor.
    pub fn ground(&self) -> Floor {
        let mouth = &self.mouths[0];
        let outline = mouth.strip(-APRON, self.length + APRON, mouth.half_width);
        Floor { walkable: vec![Polygon { outline, holes: Vec::new() }], ..Floor::default() }
    }

    pub fn height(&self, point: DVec2) -> f64 {
        let [from, to] = &self.mouths;
        let share = from.local(point).x / self.length;
        if share >= 1.0 { to.height } else { from.height + (to.height - from.height) * share.max(0.0) }
    }

    pub fn covers(&self, point: DVec2) -> bool {
        let local = self.mouths[0].local(point);
        (0.0..=self.length).contains(&local.x) && local.y.abs() <= self.mouths[0].half_width
    }

    pub fn nearer_mouth(&self, point: DVec2) -> &Mouth {
        &self.mouths[usize::from(self.mouths[0].local(point).x > self.length / 2.0)]
    }

    /// The mouth that a point lies beyond.
    pub fn left_by(&self, point: DVec2) -> Option<&Mouth> {
        self.mouths.iter().find(|mouth| mouth.local(point).x < 0.0)
    }

    pub fn admits(&self, clearance: Clearance) -> bool {
        let (mouth, radius) = (&self.mouths[0], clearance.radius().max(MIN_RADIUS));
        radius <= mouth.half_width && radius + 0.15 <= mouth.depth
    }

    /// The metres of level walking that take as long as one metre here.
    pub fn slowness(&self) -> f64 {
        (1.0 / (self.speed_factor + self.belt.unwrap_or(0.0) / USUAL_SPEED)).min(1e9)
    }

    /// How much of the strip, from either mouth, leaves no headroom on that mouth's floor.
    fn low_part(&self) -> f64 {
        let rise = (self.mouths[1].height - self.mouths[0].height).abs();
        if rise > HEADROOM { self.length * HEADROOM / rise } else { self.length }
    }
}

impl Mouth {
    /// How far a point lies along the strip, and to the left of its middle.
    #[inline]
    pub fn local(&self, point: DVec2) -> DVec2 {
        DVec2::new(self.inward.dot(point - self.middle), self.inward.perp_dot(point - self.middle))
    }

    pub fn point(&self, along: f64, aside: f64) -> DVec2 {
        confine(self.middle + self.inward * along + self.inward.perp() * aside)
    }

    #[inline]
    pub fn is_on_threshold(&self, point: DVec2) -> bool {
        let local = self.local(point);
        local.x > 0.0 && local.x <= self.depth && local.y.abs() <= self.half_width
    }

    pub fn threshold_bounds(&self) -> Bounds {
        Bounds::of(&self.strip(0.0, self.depth, self.half_width))
    }

    /// The region that the ways to this mouth lead to.
    pub fn entry(&self) -> Vec<DVec2> {
        self.strip(ENTRY_DEPTH, ENTRY_DEPTH + 0.07, self.half_width)
    }

    /// A point that must be ground of the floor itself.
    pub fn doorstep(&self) -> DVec2 {
        self.point(-2.0 * OVERLAP, 0.0)
    }

    fn strip(&self, start: f64, end: f64, half_width: f64) -> Vec<DVec2> {
        [(start, -1.0), (end, -1.0), (end, 1.0), (start, 1.0)]
            .map(|(along, side)| self.point(along, side * half_width))
            .to_vec()
    }

    /// The walls beside and behind the threshold.
    fn rails(&self) -> Vec<DVec2> {
        let (outer, inner) = (self.half_width + RAIL, self.half_width);
        let left = [(0.0, inner), (self.depth, inner), (self.depth, -inner), (0.0, -inner)];
        let right = [(0.0, -outer), (self.depth + RAIL, -outer), (self.depth + RAIL, outer), (0.0, outer)];
        left.into_iter().chain(right).map(|(along, aside)| self.point(along, aside)).collect()
    }

    /// The gap that is left before one half of a mouth that meets the floor's edge at a slant.
    fn wedges<'a>(&'a self, outline: &'a Outline) -> impl Iterator<Item = Vec<DVec2>> + 'a {
        let is_at_mouth = |wall: &Segment| wall.distance_squared(self.middle) <= OVERLAP * OVERLAP;
        let walls = outline.rings.iter().flat_map(|ring| edges(ring)).filter(is_at_mouth);
        walls.flat_map(move |wall| {
            [-self.half_width, self.half_width].into_iter().filter_map(move |aside| {
                let (corner, normal) = (self.point(0.0, aside), wall.left_normal());
                let (gap, facing) = (normal.dot(wall.from - corner), -normal.dot(self.inward));
                (gap > OVERLAP / 2.0 && facing > 0.2).then(|| {
                    let foot = wall.closest(corner - self.inward * (gap / facing));
                    vec![self.middle, corner, foot, foot + normal * OVERLAP, self.middle + normal * OVERLAP]
                })
            })
        })
    }
}

/// A floor's outline with its mouths: each is a threshold between rails, and beyond that a hole.
pub fn cut_mouths(outline: Outline, mouths: &[(&Flight, &Mouth)]) -> Outline {
    if mouths.is_empty() {
        return outline;
    }
    let (mut holes, mut thresholds, mut rails) = (Vec::new(), Vec::new(), Vec::new());
    for (flight, mouth) in mouths {
        holes.push(mouth.strip(0.0, flight.low_part(), mouth.half_width + RAIL / 2.0));
        thresholds.push(mouth.strip(-OVERLAP, mouth.depth + RAIL / 2.0, mouth.half_width + RAIL / 4.0));
        thresholds.extend(mouth.wedges(&outline));
        rails.push(mouth.rails());
    }
    fn slices(rings: &[Vec<DVec2>]) -> Vec<&[DVec2]> {
        rings.iter().map(Vec::as_slice).collect()
    }
    outline.without(&slices(&holes)).with(&slices(&thresholds)).without(&slices(&rails))
}
