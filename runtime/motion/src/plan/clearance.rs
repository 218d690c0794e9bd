//! Radii fall into classes, so that bodies of like size share their ways.

pub const MIN_RADIUS: f64 = 0.05;
pub const MAX_RADIUS: f64 = 2.0;
const CLASSES_PER_METRE: f64 = 40.0;
/// A gap that is this much wider than a body costs nothing.
const EASY_GAP: f32 = 0.25;
const TOLL_PER_METRE: f32 = 10.0;
/// Absorbs the rounding of walls and widths, so that a gap of exactly a body's width admits it.
pub const TOLERANCE: f64 = 1e-4;

/// A radius rounded down to 2.5 cm: people turn their shoulders by that much to pass a gap.
#[derive(Copy, Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Clearance(u8);

impl Clearance {
    pub const COUNT: usize = (MAX_RADIUS * CLASSES_PER_METRE) as usize + 1;

    pub fn of(radius: f64) -> Clearance {
        Clearance((radius.min(MAX_RADIUS) * CLASSES_PER_METRE + 1e-4) as u8)
    }

    pub fn at_least(radius: f64) -> Clearance {
        Clearance((radius.min(MAX_RADIUS) * CLASSES_PER_METRE + (1.0 - 1e-4)) as u8)
    }

    pub fn index(self) -> usize {
        usize::from(self.0)
    }

    pub fn radius(self) -> f64 {
        f64::from(self.0) / CLASSES_PER_METRE
    }

    /// What a portal adds to a way's cost, in metres: people walk a little further rather than squeeze
    /// through.
    #[inline]
    pub fn toll(self, width: f32) -> f32 {
        ((2.0 * self.radius() as f32 + EASY_GAP - width) * TOLL_PER_METRE).max(0.0)
    }

    /// The narrowest portal that admits the class. It is positive, since a wall is a portal of no width.
    pub fn width(self) -> f32 {
        (2.0 * self.radius() - TOLERANCE).max(1e-9) as f32
    }
}
