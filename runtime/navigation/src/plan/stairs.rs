//! A flight of stairs: its strip and its two mouths.

use crowdc_geometry::{Bounds, Clearance, MAX_RADIUS, MIN_RADIUS, confine};
use glam::DVec2;

use crate::costs::{stairs_capacity, stairs_slowness};
use crate::error::{PlanError, check_floor, check_points};
use crate::layout::{Floor, PLAN_LIMIT, Polygon, Stairs};

const SHORTEST: f64 = 0.1;
const NARROWEST: f64 = 0.4;
/// The thickness of the walls round a threshold.
pub(super) const RAIL: f64 = 0.02;
/// A threshold reaches this far back over its floor, so that no crack parts them.
pub(super) const OVERLAP: f64 = 0.01;
/// The strip's own walls run on this far past each mouth, so that nobody on the stairs feels their ends.
const APRON: f64 = MAX_RADIUS + 1.0;
/// The paths to a mouth end this many metres inside it.
pub const ENTRY_DEPTH: f64 = 0.05;

pub struct Flight {
    /// The flight's own number among the floors.
    pub floor: u16,
    pub mouths: [Mouth; 2],
    pub length: f64,
    /// For those who enter by each mouth.
    pub speed_factors: [f64; 2],
    /// The speed of a belt, which runs from the first mouth to the second.
    pub belt: Option<f64>,
}

/// One end of a flight. The first steps are the mouth's *threshold*. They are also ground of the floor at that end,
/// so a traveller there is on ground whether it belongs to the floor or to the stairs.
pub struct Mouth {
    pub floor: u16,
    pub middle: DVec2,
    /// Along the strip, of unit length.
    pub inward: DVec2,
    pub half_width: f64,
    /// How far the threshold reaches along the strip.
    pub depth: f64,
    pub height: f64,
}

impl Flight {
    pub fn new(stairs: &Stairs, floor: u16, floors: &[Floor]) -> Result<Flight, PlanError> {
        let Stairs { from, to, width, speed_factors, belt } = *stairs;
        check_points([&from.position, &to.position])?;
        check_floor("the stairs end", from.floor.max(to.floor), floors.len())?;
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
        let is_usable = |factor: f64| factor.is_finite() && (factor > 0.0 || factor == 0.0 && belt.is_some());
        if let Some(factor) = speed_factors.into_iter().find(|&factor| !is_usable(factor)) {
            return refuse(format!("the speed factor of stairs must be above 0, not {factor},"));
        }
        // Two thresholds on one floor must not meet.
        let room = if from.floor == to.floor { length / 2.0 - RAIL } else { f64::INFINITY };
        let mouths = [(from, to), (to, from)].map(|(own, other)| Mouth {
            floor: own.floor as u16,
            middle: own.position,
            inward: (other.position - own.position) / length,
            half_width: width / 2.0,
            depth: ((width / 2.0).min(MAX_RADIUS) + 0.25).min(room),
            height: floors[own.floor as usize].height_at(own.position),
        });
        Ok(Flight { floor, mouths, length, speed_factors, belt })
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

    #[inline]
    pub fn nearer_mouth(&self, point: DVec2) -> &Mouth {
        &self.mouths[usize::from(self.mouths[0].local(point).x > self.length / 2.0)]
    }

    /// The mouth that a point lies beyond.
    #[inline]
    pub fn left_by(&self, point: DVec2) -> Option<&Mouth> {
        self.mouths.iter().find(|mouth| mouth.local(point).x < 0.0)
    }

    pub fn admits(&self, clearance: Clearance) -> bool {
        let mouth = &self.mouths[0];
        let radius = clearance.radius().max(MIN_RADIUS);
        radius <= mouth.half_width && radius + 0.15 <= mouth.depth
    }

    /// The metres of level walking that take as long as one metre here, for those who enter by that end.
    pub fn slowness(&self, end: usize) -> f64 {
        stairs_slowness(self.speed_factors[end], self.belt)
    }

    /// The slowness of the quicker direction.
    pub fn least_slowness(&self) -> f64 {
        self.slowness(0).min(self.slowness(1))
    }

    /// The seconds by which each one who is ahead delays those who queue at that end.
    pub fn seconds_each(&self, end: usize) -> f64 {
        1.0 / stairs_capacity(2.0 * self.mouths[end].half_width, self.speed_factors[end], self.belt)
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

    /// The region that the paths to this mouth lead to.
    pub fn entry(&self) -> Vec<DVec2> {
        self.strip(ENTRY_DEPTH, ENTRY_DEPTH + 0.07, self.half_width)
    }

    /// A point that must be ground of the floor itself.
    pub fn doorstep(&self) -> DVec2 {
        self.point(-2.0 * OVERLAP, 0.0)
    }

    pub(super) fn strip(&self, start: f64, end: f64, half_width: f64) -> Vec<DVec2> {
        [(start, -1.0), (end, -1.0), (end, 1.0), (start, 1.0)]
            .map(|(along, side)| self.point(along, side * half_width))
            .to_vec()
    }
}
