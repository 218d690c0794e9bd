//! What neighbours see of a body during a substep, packed into half a cache line.

use crowdc_geometry::fixed_point::{UNITS_PER_METRE, fixed};
use glam::{Vec2, Vec4};

use crate::simd::lanes::{Lanes, Vectors};
use crate::walker::Walker;

const WISH_BITS: u32 = 14;
const DIRECTION_UNITS: f32 = (1 << WISH_BITS) as f32;
const RADIUS_UNITS: f32 = 8192.0;
/// Others see no part of a velocity as greater than this, in metres a second.
const FASTEST_SEEN: f32 = 15.0;
const SPEED_UNITS: f32 = 2048.0;
const ROUNDING: f32 = 12_582_912.0;

/// The words are x, y, the wished direction, the urge with the radius in its low half, the velocity, the course, the
/// velocity that others should expect, and the frustration. A vector has 16 bits for each part.
///
/// Coordinates are fixed-point and wrap round, so the difference between two near bodies is exact anywhere on a map.
#[derive(Copy, Clone, Default)]
#[repr(C, align(32))]
pub struct View(pub [u32; 8]);

/// The rest of a body's wish, which neighbours read too seldom for it to be in the view.
#[derive(Copy, Clone, Default)]
pub struct Want {
    pub speed: f32,
    /// The part of that speed which a belt gives.
    pub belt: f32,
    pub goal_digest: u32,
    /// Whether it has no order to move. A belt, a closed place or a neighbour may move it all the same.
    pub is_idle: bool,
    pub is_firm: bool,
}

/// What a body means to do.
#[derive(Copy, Clone)]
pub struct Intent {
    pub wish: Vec2,
    pub urge: u16,
    pub expected_velocity: Vec2,
    /// It is negative for a body that stands.
    pub frustration: f32,
}

/// Rounds to a 16-bit integer. Adding a large number leaves that in the low bits, which is cheaper than a checked
/// conversion.
#[inline(always)]
fn half(units: f32) -> u32 {
    (units + ROUNDING).to_bits() & 0xffff
}

/// Rounds two vectors to 16-bit integers, in the same way.
#[inline(always)]
fn pack(units: Vec4) -> [u32; 2] {
    let [a, b, c, d] = (units + Vec4::splat(ROUNDING)).to_array().map(f32::to_bits);
    [a & 0xffff | b << 16, c & 0xffff | d << 16]
}

#[inline(always)]
fn pair(first: Vec2, second: Vec2) -> Vec4 {
    Vec4::new(first.x, first.y, second.x, second.y)
}

impl View {
    #[inline(always)]
    pub fn new(walker: &Walker, intent: Intent) -> View {
        let [wish, course] = pack(pair(intent.wish, walker.course) * DIRECTION_UNITS);
        let velocities = pair(walker.gait.velocity, intent.expected_velocity);
        let [velocity, expected] =
            pack(velocities.min(Vec4::splat(FASTEST_SEEN)).max(Vec4::splat(-FASTEST_SEEN)) * SPEED_UNITS);
        View([
            fixed(walker.position.x) as u32,
            fixed(walker.position.y) as u32,
            wish,
            half(walker.radius * RADIUS_UNITS - 0.499) | u32::from(intent.urge) << 16,
            velocity,
            course,
            expected,
            intent.frustration.to_bits(),
        ])
    }

    #[inline(always)]
    pub fn offset_from(self, other: View) -> Vec2 {
        let metres = |k: usize| self.0[k].wrapping_sub(other.0[k]) as i32 as f32 * (1.0 / UNITS_PER_METRE);
        Vec2::new(metres(0), metres(1))
    }

    #[inline(always)]
    pub fn has_wish(self) -> bool {
        self.0[2] != 0
    }

    #[inline(always)]
    pub fn wish(self) -> Vec2 {
        Vec2::new(f32::from(self.0[2] as i16), f32::from((self.0[2] >> 16) as i16)) * (1.0 / DIRECTION_UNITS)
    }

    #[inline(always)]
    pub fn radius(self) -> f32 {
        f32::from(self.0[3] as u16) * (1.0 / RADIUS_UNITS)
    }

    #[inline(always)]
    pub fn urge(self) -> u16 {
        (self.0[3] >> 16) as u16
    }
}

/// A view in each lane, word by word.
#[derive(Copy, Clone)]
pub struct Views<L>([L; 8]);

impl<L: Lanes> Views<L> {
    /// `index` gives each lane's.
    #[inline(always)]
    pub fn fetch(views: &[View], index: impl Fn(usize) -> u32) -> Self {
        Views(L::transpose(
            #[inline(always)]
            |lane| views[index(lane) as usize].0,
        ))
    }

    #[inline(always)]
    pub fn splat(view: &View) -> Self {
        let mut words = [L::splat(0.0); 8];
        for (lanes, &word) in words.iter_mut().zip(&view.0) {
            *lanes = L::splat_word(word);
        }
        Views(words)
    }

    #[inline(always)]
    fn vector(self, word: usize, units: f32) -> Vectors<L> {
        Vectors { x: self.0[word].low_half(), y: self.0[word].high_half() }.times(L::splat(1.0 / units))
    }

    #[inline(always)]
    pub fn y(self) -> L {
        self.0[1]
    }

    /// The coordinates of a spot some way along the wished direction.
    #[inline(always)]
    pub fn spot_ahead(self, metres: L) -> Vectors<L> {
        let units = metres.scaled(UNITS_PER_METRE) + L::splat(ROUNDING);
        let mut spot = Vectors { x: self.0[0], y: self.0[1] };
        for lane in 0..L::WIDTH {
            let units = i32::from(units.lanes()[lane].to_bits() as u16);
            let wish = self.0[2].lanes()[lane].to_bits();
            for (coordinate, wish) in [(&mut spot.x, wish as i16), (&mut spot.y, (wish >> 16) as i16)] {
                let word = &mut coordinate.lanes_mut()[lane];
                *word = f32::from_bits(
                    word.to_bits().wrapping_add_signed((i32::from(wish) * units) >> WISH_BITS),
                );
            }
        }
        spot
    }

    /// The offset, in the grid's units.
    #[inline(always)]
    pub fn units_from(self, other: Self) -> Vectors<L> {
        Vectors { x: self.0[0].words_minus(other.0[0]), y: self.0[1].words_minus(other.0[1]) }
    }

    #[inline(always)]
    pub fn wish(self) -> Vectors<L> {
        self.vector(2, DIRECTION_UNITS)
    }

    #[inline(always)]
    pub fn radius(self) -> L {
        self.0[3].low_half().scaled(1.0 / RADIUS_UNITS)
    }

    #[inline(always)]
    pub fn urge(self) -> L {
        self.0[3].high_half()
    }

    #[inline(always)]
    pub fn velocity(self) -> Vectors<L> {
        self.vector(4, SPEED_UNITS)
    }

    #[inline(always)]
    pub fn course(self) -> Vectors<L> {
        self.vector(5, DIRECTION_UNITS)
    }

    #[inline(always)]
    pub fn expected(self) -> Vectors<L> {
        self.vector(6, SPEED_UNITS)
    }

    #[inline(always)]
    pub fn frustration(self) -> L {
        self.0[7]
    }
}
