//! Eight numbers worked on at once, and the version of that which any processor runs.
//!
//! Every operation is exactly rounded and keeps to its own lane, so all versions give the same bits.

use std::ops::{Add, BitAnd, BitOr, Div, Mul, Sub};

use super::view::View;

pub const WIDTH: usize = 8;

/// The instructions that the kernel runs on. They differ in speed only.
#[derive(Copy, Clone, Debug, PartialEq, Eq)]
pub enum Instructions {
    /// Those that every processor of the target has.
    Portable,
    /// The widest that this processor has.
    Widest,
}

/// A lane holds a float, an integer's bits, or a mask that is all ones or all zeros.
pub trait Lanes:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
{
    fn splat(value: f32) -> Self;
    fn load(values: &[f32; WIDTH]) -> Self;
    fn load_words(words: &[u32; WIDTH]) -> Self;
    fn to_array(self) -> [f32; WIDTH];
    /// The four words of eight views.
    fn transpose(views: [&View; WIDTH]) -> [Self; 4];

    fn sqrt(self) -> Self;
    fn min(self, other: Self) -> Self;
    fn max(self, other: Self) -> Self;
    fn below(self, other: Self) -> Self;
    /// Zero where the mask is set.
    fn unless(self, mask: Self) -> Self;
    /// The top bit of each lane.
    fn bits(self) -> u32;

    /// The wrapping difference of integers.
    fn wrapping_minus(self, other: Self) -> Self;
    /// An integer, as a float.
    fn to_float(self) -> Self;
    /// The signed lower half of an integer, as a float.
    fn low_half(self) -> Self;
    fn high_half(self) -> Self;

    #[inline(always)]
    fn words_minus(self, other: Self) -> Self {
        self.wrapping_minus(other).to_float()
    }

    #[inline(always)]
    fn select(self, set: Self, clear: Self) -> Self {
        (set & self) | clear.unless(self)
    }

    #[inline(always)]
    fn abs(self) -> Self {
        self.unless(Self::splat(-0.0))
    }

    #[inline(always)]
    fn scaled(self, factor: f32) -> Self {
        self * Self::splat(factor)
    }
}

/// Eight vectors.
#[derive(Copy, Clone)]
pub struct Vectors<L> {
    pub x: L,
    pub y: L,
}

impl<L: Lanes> Vectors<L> {
    #[inline(always)]
    pub fn zero() -> Self {
        Vectors { x: L::splat(0.0), y: L::splat(0.0) }
    }

    #[inline(always)]
    pub fn load([x, y]: &[[f32; WIDTH]; 2]) -> Self {
        Vectors { x: L::load(x), y: L::load(y) }
    }

    #[inline(always)]
    pub fn to_arrays(self) -> [[f32; WIDTH]; 2] {
        [self.x.to_array(), self.y.to_array()]
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> L {
        self.x * other.x + self.y * other.y
    }

    /// Positive where the other points to the left.
    #[inline(always)]
    pub fn cross(self, other: Self) -> L {
        self.x * other.y - self.y * other.x
    }

    #[inline(always)]
    pub fn times(self, factor: L) -> Self {
        Vectors { x: self.x * factor, y: self.y * factor }
    }

    #[inline(always)]
    pub fn plus(self, other: Self, factor: L) -> Self {
        Vectors { x: self.x + other.x * factor, y: self.y + other.y * factor }
    }

    #[inline(always)]
    pub fn minus(self, other: Self, factor: L) -> Self {
        Vectors { x: self.x - other.x * factor, y: self.y - other.y * factor }
    }

    #[inline(always)]
    pub fn no_longer_than(self, length: L) -> Self {
        self.times(length / self.dot(self).sqrt().max(length))
    }
}

#[derive(Copy, Clone)]
#[repr(align(16))]
pub struct Portable([f32; WIDTH]);

/// Builds a `Portable` lane by lane, in a form that compilers turn into whatever vector instructions they may
/// use.
macro_rules! each {
    ($lane:ident => $value:expr) => {{
        let mut lanes = [0.0; WIDTH];
        let mut $lane = 0;
        while $lane < WIDTH {
            lanes[$lane] = $value;
            $lane += 1;
        }
        Portable(lanes)
    }};
}

macro_rules! operator {
    ($name:ident, $method:ident, |$a:ident, $b:ident| $value:expr) => {
        impl $name for Portable {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                each!(i => {
                    let ($a, $b) = (self.0[i], other.0[i]);
                    $value
                })
            }
        }
    };
}

operator!(Add, add, |a, b| a + b);
operator!(Sub, sub, |a, b| a - b);
operator!(Mul, mul, |a, b| a * b);
operator!(Div, div, |a, b| a / b);
operator!(BitAnd, bitand, |a, b| f32::from_bits(a.to_bits() & b.to_bits()));
operator!(BitOr, bitor, |a, b| f32::from_bits(a.to_bits() | b.to_bits()));

impl Lanes for Portable {
    #[inline(always)]
    fn splat(value: f32) -> Self {
        Portable([value; WIDTH])
    }

    #[inline(always)]
    fn load(values: &[f32; WIDTH]) -> Self {
        Portable(*values)
    }

    #[inline(always)]
    fn load_words(words: &[u32; WIDTH]) -> Self {
        each!(i => f32::from_bits(words[i]))
    }

    #[inline(always)]
    fn to_array(self) -> [f32; WIDTH] {
        self.0
    }

    #[inline(always)]
    fn transpose(views: [&View; WIDTH]) -> [Self; 4] {
        [
            each!(i => f32::from_bits(views[i].0[0])),
            each!(i => f32::from_bits(views[i].0[1])),
            each!(i => f32::from_bits(views[i].0[2])),
            each!(i => f32::from_bits(views[i].0[3])),
        ]
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        each!(i => self.0[i].sqrt())
    }

    #[inline(always)]
    fn min(self, other: Self) -> Self {
        each!(i => if self.0[i] < other.0[i] { self.0[i] } else { other.0[i] })
    }

    #[inline(always)]
    fn max(self, other: Self) -> Self {
        each!(i => if self.0[i] > other.0[i] { self.0[i] } else { other.0[i] })
    }

    #[inline(always)]
    fn below(self, other: Self) -> Self {
        each!(i => f32::from_bits(if self.0[i] < other.0[i] { u32::MAX } else { 0 }))
    }

    #[inline(always)]
    fn unless(self, mask: Self) -> Self {
        each!(i => f32::from_bits(self.0[i].to_bits() & !mask.0[i].to_bits()))
    }

    #[inline(always)]
    fn bits(self) -> u32 {
        self.0.iter().enumerate().fold(0, |bits, (lane, value)| bits | (value.to_bits() >> 31) << lane)
    }

    #[inline(always)]
    fn wrapping_minus(self, other: Self) -> Self {
        each!(i => f32::from_bits(self.0[i].to_bits().wrapping_sub(other.0[i].to_bits())))
    }

    #[inline(always)]
    fn to_float(self) -> Self {
        each!(i => self.0[i].to_bits() as i32 as f32)
    }

    #[inline(always)]
    fn low_half(self) -> Self {
        each!(i => ((self.0[i].to_bits() << 16) as i32 >> 16) as f32)
    }

    #[inline(always)]
    fn high_half(self) -> Self {
        each!(i => (self.0[i].to_bits() as i32 >> 16) as f32)
    }
}
