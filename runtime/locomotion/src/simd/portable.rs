//! Lanes in plain Rust, which any processor runs.

use std::ops::{Add, BitAnd, BitOr, Div, Mul, Sub};

use super::lanes::Lanes;

const WIDTH: usize = 8;

/// For each mask of lanes, the lanes that are set.
static SET_LANES: [[u32; WIDTH]; 256] = {
    let mut table = [[0; WIDTH]; 256];
    let mut mask = 0usize;
    while mask < 256 {
        let mut rest = mask;
        let mut count = 0;
        while rest != 0 {
            table[mask][count] = rest.trailing_zeros();
            rest = rest & (rest - 1);
            count = count + 1;
        }
        mask += 1;
    }
    table
};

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
                    let $a = self.0[i];
                    let $b = other.0[i];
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
    const WIDTH: usize = WIDTH;

    #[inline(always)]
    fn splat(value: f32) -> Self {
        Portable([value; WIDTH])
    }

    #[inline(always)]
    fn load_words(words: &[u32]) -> Self {
        let words = &words[..WIDTH];
        each!(i => f32::from_bits(words[i]))
    }

    #[inline(always)]
    fn lanes(&self) -> &[f32] {
        &self.0
    }

    #[inline(always)]
    fn lanes_mut(&mut self) -> &mut [f32] {
        &mut self.0
    }

    #[inline(always)]
    fn transpose(row: impl Fn(usize) -> [u32; 8]) -> [Self; 8] {
        let mut words = [Self::splat(0.0); 8];
        for lane in 0..WIDTH {
            for (lanes, &word) in words.iter_mut().zip(&row(lane)) {
                lanes.0[lane] = f32::from_bits(word);
            }
        }
        words
    }

    #[inline(always)]
    fn write_numbers(first: u32, bits: u32, numbers: &mut [u32]) {
        for (number, lane) in numbers[..WIDTH].iter_mut().zip(SET_LANES[bits as usize % 256]) {
            *number = first + lane;
        }
    }

    #[inline(always)]
    fn added_by_eights(self, sums: Self) -> Self {
        sums + self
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
