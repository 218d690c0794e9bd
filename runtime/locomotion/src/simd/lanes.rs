//! The operations on a vector of numbers.
//!
//! Every operation is exactly rounded and keeps to its own lane, so all implementations give the same bits.

use std::ops::{Add, BitAnd, BitOr, Div, Mul, Sub};

use glam::Vec2;

pub const MOST_LANES: usize = 16;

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
    const WIDTH: usize;

    fn splat(value: f32) -> Self;
    /// Takes the first `WIDTH` words.
    fn load_words(words: &[u32]) -> Self;
    fn lanes(&self) -> &[f32];
    fn lanes_mut(&mut self) -> &mut [f32];
    /// Eight words of each lane, word by word.
    fn transpose(row: impl Fn(usize) -> [u32; 8]) -> [Self; 8];
    /// Writes `first` plus the number of each lane whose bit is set. The rest of the `WIDTH` numbers are `first`.
    fn write_numbers(first: u32, bits: u32, numbers: &mut [u32]);
    /// Adds each eight lanes in turn to the first eight of `sums`. So sums have the same order at any width.
    fn added_by_eights(self, sums: Self) -> Self;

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

    #[inline(always)]
    fn clamped(self, least: f32, most: f32) -> Self {
        self.max(Self::splat(least)).min(Self::splat(most))
    }

    #[inline(always)]
    fn within(self, limit: f32) -> Self {
        self.clamped(-limit, limit)
    }

    #[inline(always)]
    fn splat_word(word: u32) -> Self {
        Self::splat(f32::from_bits(word))
    }

    /// Each lane has the bit whose number is its own plus `shift`, if that wraps to under 32.
    #[inline(always)]
    fn bit_of_each_lane(shift: u32) -> Self {
        let mut words = [0; MOST_LANES];
        for (word, lane) in words.iter_mut().zip(0..) {
            *word = 1u32.checked_shl(shift.wrapping_add(lane)).unwrap_or(0);
        }
        Self::load_words(&words)
    }

    /// Eight numbers of each lane, number by number.
    #[inline(always)]
    fn gather(row: impl Fn(usize) -> [f32; 8]) -> [Self; 8] {
        Self::transpose(
            #[inline(always)]
            |lane| {
                let [a, b, c, d, e, f, g, h] = row(lane);
                [
                    a.to_bits(),
                    b.to_bits(),
                    c.to_bits(),
                    d.to_bits(),
                    e.to_bits(),
                    f.to_bits(),
                    g.to_bits(),
                    h.to_bits(),
                ]
            },
        )
    }

    /// The sum of the first eight lanes, in a fixed order.
    #[inline(always)]
    fn sum_of_eight(self) -> f32 {
        let x = self.lanes();
        ((x[0] + x[4]) + (x[2] + x[6])) + ((x[1] + x[5]) + (x[3] + x[7]))
    }
}

/// A 2D vector in each lane.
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
    pub fn get(&self, lane: usize) -> Vec2 {
        Vec2::new(self.x.lanes()[lane], self.y.lanes()[lane])
    }

    #[inline(always)]
    pub fn set(&mut self, lane: usize, vector: Vec2) {
        self.x.lanes_mut()[lane] = vector.x;
        self.y.lanes_mut()[lane] = vector.y;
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

    /// Adding zero turns -0 into 0. Its sign could otherwise tell who shared the batch.
    #[inline(always)]
    pub fn unsigned_zeros(self) -> Self {
        Vectors { x: self.x + L::splat(0.0), y: self.y + L::splat(0.0) }
    }

    /// `self` where the mask is set, and `other` elsewhere.
    #[inline(always)]
    pub fn or_where_not(self, mask: L, other: Self) -> Self {
        Vectors { x: mask.select(self.x, other.x), y: mask.select(self.y, other.y) }
    }

    /// Each vector, turned by a right angle to the left.
    #[inline(always)]
    pub fn left(self) -> Self {
        Vectors { x: L::splat(0.0) - self.y, y: self.x }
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

/// Work that can run on any kind of lanes.
pub trait Kernel {
    /// It must be `#[inline(always)]`, so that it is compiled with the instructions of its caller.
    fn run<L: Lanes>(self);
}

/// The lanes whose bits are set.
#[inline(always)]
pub fn set_lanes(mut bits: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (bits != 0).then_some(bits.trailing_zeros() as usize % MOST_LANES);
        bits &= bits.wrapping_sub(1);
        lane
    })
}
