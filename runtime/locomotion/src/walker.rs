//! A walker: the part of a body's state that every substep reads and writes.
//!
//! The caller's routing sets `aim`, `slack` and the fields that say which walls hold the body. They are kept here
//! because each substep reads them. The serialised names are part of the snapshot format.

use crowdc_geometry::Location;
use glam::{DVec2, Vec2};
use serde::{Deserialize, Serialize};

use crate::body::{Body, Slot};
use crate::gait::{Gait, Passing};

/// It is far beyond what substeps can cover, and small enough to square as an `f32`.
pub const TOP_SPEED: f64 = 1e6;
/// A body that has got nowhere for this many seconds is held up, and then stuck.
const HELD_UP_AFTER: f32 = 2.0;
const STUCK_AFTER: f32 = 30.0;
/// In a jam there are at least so many people to the square metre, and they walk at under this share of their speed.
const JAM_DENSITY: f32 = 1.2;
const JAM_PACE: f32 = 0.6;
const PARTS_OF_A_CYCLE: f32 = (1_u64 << 32) as f32;

#[derive(Copy, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Mode {
    Stand,
    Steer,
    Walk,
    /// Walks toward a goal that moves, so it may arrive without moving.
    Chase,
}

/// Where a body that has arrived makes room for those who come after it.
#[derive(Copy, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Retreat {
    Anywhere,
    /// Further into a region. The walker's `aim` is that direction.
    Onward,
    /// Away from a point. The walker's `aim` is that point.
    Outward,
}

/// Whether some places are walls to this body alone. The caller knows which places.
#[derive(Copy, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Avoids {
    Nothing,
    Places,
    /// The body is inside the places that it avoids, and no path leads out.
    InVain,
}

/// The ways in which a body differs from others. The bits are part of the snapshot format.
#[derive(Copy, Clone, Default, Serialize, Deserialize)]
pub struct Flags(u8);

impl Flags {
    /// The body and the others walk through each other.
    pub const NON_COLLIDING: Flags = Flags(1);
    /// The body stays where the caller puts it, and does not collide.
    pub const CARRIED: Flags = Flags(2);
    /// The body does not collide, and no query or zone counts it.
    pub const GHOST: Flags = Flags(4);
    /// For the caller: the body may walk through one object's footprints.
    pub const PASSING: Flags = Flags(8);
    /// For the caller: the body needs no stairs or passage, so routing can skip it.
    pub const ON_FOOT: Flags = Flags(16);
    /// The caller moves the body. Its strides only say what it wishes.
    pub const HELD: Flags = Flags(32);
    /// The body makes way for nobody.
    pub const FIRM: Flags = Flags(64);
    /// The body is coming out of something, and does not wait for those who want to go in.
    pub const PRECEDENCE: Flags = Flags(128);

    #[inline(always)]
    pub fn has(self, flag: Flags) -> bool {
        self.0 & flag.0 != 0
    }

    /// Whether the body has neighbours, and is a neighbour to others.
    #[inline(always)]
    pub fn collides(self) -> bool {
        !self.has(Flags(Self::NON_COLLIDING.0 | Self::CARRIED.0 | Self::GHOST.0))
    }

    #[inline]
    pub fn set(&mut self, flag: Flags, is_on: bool) {
        self.0 = if is_on { self.0 | flag.0 } else { self.0 & !flag.0 };
    }
}

/// It fills three cache lines. Queries and routing search only the first, and `Model::show` reads only two.
#[derive(Copy, Clone, Serialize, Deserialize)]
#[repr(C, align(64))]
pub struct Walker {
    pub position: DVec2,
    /// The point that the body walks toward, or the direction in which it steers.
    pub aim: DVec2,
    pub id: u64,
    pub slot: Slot,
    /// How many metres the body may walk before it needs a new aim.
    pub slack: f32,
    /// The urge that the body passes on while it makes way.
    pub pressure: u16,
    pub floor: u16,
    pub mode: Mode,
    /// Whether the body must stop at its aim rather than walk past it.
    #[serde(rename = "is_on_last_leg")]
    pub stops_at_aim: bool,
    /// Whether its goal is a mark, such as its spot in a queue or at a door. It takes the last steps to that briskly.
    #[serde(default)]
    pub has_mark: bool,
    /// Where the body makes room, once it has arrived.
    pub retreat: Retreat,
    /// The body or the walls have been moved, so the caller must check that it is not inside one.
    #[serde(rename = "must_survey")]
    pub must_check_walls: bool,
    /// The body is walking out of a wall, or out of a closed or avoided place.
    pub is_escaping: bool,
    #[serde(rename = "shuns")]
    pub avoids: Avoids,
    #[serde(rename = "manners")]
    pub flags: Flags,
    /// The body has been removed or moved elsewhere in the crowd, and this copy will be dropped.
    pub is_gone: bool,
    /// The smoothed direction of travel. It is shorter than 1 while the body turns.
    pub course: Vec2,
    pub radius: f32,
    pub speed: f32,
    /// A hash of the body's last goal, by which it recognises others that come for the same one.
    #[serde(rename = "errand")]
    pub goal_digest: u32,
    /// The seconds for which the body will still insist on passing.
    pub insisting: f32,
    /// The seconds since the body last made progress.
    pub stalled: f32,
    pub impatience: f32,
    #[serde(default)]
    pub gait: Gait,
    /// The mean over the last step.
    pub velocity: Vec2,
    /// The direction in which the body faces.
    pub heading: Vec2,
    /// The displacement since the body last made progress.
    pub drift: Vec2,
    /// The direction in which the body makes way. Its length is the seconds for which it still will.
    pub nudge: Vec2,
    /// About how long the body has insisted, in seconds.
    pub seniority: f32,
    /// How far its legs are through a cycle of two steps, in 2³² parts. No movement depends on it.
    #[serde(default)]
    pub phase: u32,
}

const _: () = assert!(size_of::<Walker>() == 192 && std::mem::offset_of!(Walker, gait.facing) == 128);

impl Walker {
    pub fn new(slot: Slot, floor: u16, body: Body) -> Walker {
        Walker {
            position: body.position,
            aim: DVec2::ZERO,
            id: body.id,
            course: Vec2::ZERO,
            velocity: Vec2::ZERO,
            heading: Vec2::X,
            gait: Gait::default(),
            drift: Vec2::ZERO,
            nudge: Vec2::ZERO,
            slot,
            goal_digest: 0,
            radius: body.radius as f32,
            speed: 0.0,
            impatience: 0.0,
            slack: 0.0,
            stalled: 0.0,
            insisting: 0.0,
            seniority: 0.0,
            phase: spread(body.id),
            pressure: 0,
            floor,
            mode: Mode::Stand,
            stops_at_aim: false,
            has_mark: false,
            retreat: Retreat::Anywhere,
            must_check_walls: true,
            is_escaping: false,
            avoids: Avoids::Nothing,
            flags: Flags::default(),
            is_gone: false,
        }
    }

    #[inline]
    pub fn location(&self) -> Location {
        Location::new(self.floor.into(), self.position)
    }

    #[inline]
    pub fn radius(&self) -> f64 {
        f64::from(self.radius)
    }

    #[inline]
    pub fn give_precedence(&mut self) {
        if !self.flags.has(Flags::HELD) {
            self.flags.set(Flags::PRECEDENCE, true);
            if self.insisting <= 0.0 {
                self.seniority = 0.0;
            }
        }
    }

    #[inline]
    pub fn stand(&mut self) {
        self.begin(Mode::Stand, 0.0);
        self.calm_down();
    }

    /// A velocity that is zero or not finite makes it stand.
    pub fn steer(&mut self, velocity: DVec2) {
        if !velocity.is_finite() || velocity == DVec2::ZERO {
            return self.stand();
        }
        self.begin(Mode::Steer, velocity.length());
        // Dividing first keeps the length from overflowing or vanishing.
        self.aim = (velocity / velocity.abs().max_element()).normalize();
    }

    /// Starts a walk toward something that stays where it is. The walker needs an aim before it moves.
    #[inline]
    pub fn walk(&mut self, speed: f64) {
        self.begin(Mode::Walk, speed);
    }

    /// Starts a walk toward something that may move. The walker needs an aim before it moves.
    #[inline]
    pub fn chase(&mut self, speed: f64) {
        self.begin(Mode::Chase, speed);
    }

    #[inline]
    fn begin(&mut self, mode: Mode, speed: f64) {
        self.mode = mode;
        self.speed = speed.min(TOP_SPEED) as f32;
        self.aim = DVec2::ZERO;
        self.slack = 0.0;
        self.stops_at_aim = false;
        self.has_mark = false;
        self.retreat = Retreat::Anywhere;
        self.gait.displacement = Vec2::ZERO;
        // The timer of one who stood says when to go back. One who walks looks ahead at once.
        self.gait.timer = if self.gait.pace == 0.0 { 0.0 } else { self.gait.timer };
    }

    /// Has the body face that way at once. The direction must be of unit length.
    pub fn set_heading(&mut self, direction: Vec2) {
        self.heading = direction;
        self.gait.facing = direction;
    }

    #[inline]
    pub fn stop_making_way(&mut self) {
        self.nudge = Vec2::ZERO;
        self.pressure = 0;
    }

    #[inline]
    pub fn set_speed(&mut self, speed: f64) {
        if self.has_goal() {
            self.speed = speed.min(TOP_SPEED) as f32;
        }
    }

    /// A body that no longer collides also stops making way and insisting.
    pub(crate) fn set_collision_flag(&mut self, flag: Flags, is_on: bool) {
        self.flags.set(flag, is_on);
        if !self.flags.collides() {
            self.stop_making_way();
            self.insisting = 0.0;
            self.seniority = 0.0;
        }
    }

    #[inline]
    pub fn has_goal(&self) -> bool {
        matches!(self.mode, Mode::Walk | Mode::Chase)
    }

    #[inline]
    pub fn is_held_up(&self) -> bool {
        self.stalled >= HELD_UP_AFTER
    }

    /// Whether it walks in a crowd that takes much of its speed, or is held up.
    #[inline]
    pub fn is_in_a_jam(&self) -> bool {
        self.is_held_up() || self.gait.density >= JAM_DENSITY && self.gait.pace < JAM_PACE * self.speed
    }

    /// Whether somebody has just blocked it face to face, or is pressing it back.
    #[inline]
    pub fn is_opposed(&self) -> bool {
        self.flags.collides()
            && !self.flags.has(Flags::HELD)
            && (self.gait.frustration > 0.5 || self.pressure > 0)
    }

    /// Whether it has begun a walk, and has had no aim yet.
    #[inline]
    pub fn is_setting_out(&self) -> bool {
        self.slack <= 0.0 && self.aim == DVec2::ZERO
    }

    /// Whether its aim is out of date, so that the caller must give it another before it moves.
    #[inline(always)]
    pub fn needs_aim(&self) -> bool {
        self.must_check_walls | self.is_escaping | (self.has_goal() & (self.slack <= 0.0))
    }

    #[inline]
    pub fn is_edging(&self) -> bool {
        self.gait.passing == Passing::Edging
    }

    #[inline]
    pub fn is_stuck(&self) -> bool {
        self.stalled >= STUCK_AFTER
    }

    #[inline]
    pub(crate) fn calm_down(&mut self) {
        self.drift = Vec2::ZERO;
        self.impatience = 0.0;
        self.stalled = 0.0;
        self.insisting = 0.0;
        self.seniority = 0.0;
    }

    /// A number that is fixed for the body's life, and evenly spread over all 32-bit values.
    #[inline]
    pub fn id_hash(&self) -> u32 {
        spread(self.id)
    }

    /// Moves the legs on by so many cycles.
    #[inline(always)]
    pub fn advance_phase(&mut self, cycles: f32) {
        self.phase = self.phase.wrapping_add((cycles * PARTS_OF_A_CYCLE) as i64 as u32);
    }

    /// The phase, from 0 up to 1.
    pub fn cycle_share(&self) -> f32 {
        (self.phase & !0xff) as f32 / PARTS_OF_A_CYCLE
    }
}

#[inline]
fn spread(id: u64) -> u32 {
    (id.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as u32
}
