//! The kernel's lanes on AVX2.
//!
//! `Avx2` is private, and only `run` names it, after it has found the instructions on this processor.
#![allow(unsafe_code)]

use std::arch::x86_64::*;
use std::mem::transmute;
use std::ops::{Add, BitAnd, BitOr, Div, Mul, Sub};

use super::lanes::{Kernel, Lanes};
use super::portable::Portable;

const WIDTH: usize = 8;

pub fn run(kernel: impl Kernel) {
    #[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
    fn run_on_avx2(kernel: impl Kernel) {
        kernel.run::<Avx2>();
    }
    assert!(is_detected());
    // SAFETY: the processor has every feature that the function enables.
    unsafe { run_on_avx2(kernel) }
}

pub fn is_detected() -> bool {
    is_x86_feature_detected!("avx2")
        && is_x86_feature_detected!("bmi1")
        && is_x86_feature_detected!("bmi2")
        && is_x86_feature_detected!("popcnt")
}

#[derive(Copy, Clone)]
struct Avx2(__m256);

/// Wraps intrinsics that touch no memory, and casts between plain arrays and vectors of the same size.
macro_rules! avx2 {
    ($value:expr) => {
        // SAFETY: `Avx2` is used only under `run`, which has checked for AVX2. Any bits are a valid vector or
        // array.
        unsafe { $value }
    };
}

macro_rules! operator {
    ($name:ident, $method:ident, $intrinsic:ident) => {
        impl $name for Avx2 {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Avx2(avx2!($intrinsic(self.0, other.0)))
            }
        }
    };
}

operator!(Add, add, _mm256_add_ps);
operator!(Sub, sub, _mm256_sub_ps);
operator!(Mul, mul, _mm256_mul_ps);
operator!(Div, div, _mm256_div_ps);
operator!(BitAnd, bitand, _mm256_and_ps);
operator!(BitOr, bitor, _mm256_or_ps);

/// Four words of two rows, from the word `first` on.
#[inline(always)]
fn pair(low: [u32; 8], high: [u32; 8], first: usize) -> __m256 {
    let four = |row: [u32; 8]| [row[first], row[first + 1], row[first + 2], row[first + 3]];
    avx2!(_mm256_set_m128(
        transmute::<[u32; 4], __m128>(four(high)),
        transmute::<[u32; 4], __m128>(four(low))
    ))
}

/// Four words of eight rows, from the word `first` on.
#[inline(always)]
fn transpose_four(rows: [[u32; 8]; WIDTH], first: usize) -> [Avx2; 4] {
    let a = pair(rows[0], rows[4], first);
    let b = pair(rows[1], rows[5], first);
    let c = pair(rows[2], rows[6], first);
    let d = pair(rows[3], rows[7], first);
    avx2!({
        let ab_low = _mm256_unpacklo_ps(a, b);
        let cd_low = _mm256_unpacklo_ps(c, d);
        let ab_high = _mm256_unpackhi_ps(a, b);
        let cd_high = _mm256_unpackhi_ps(c, d);
        [
            Avx2(_mm256_shuffle_ps::<0x44>(ab_low, cd_low)),
            Avx2(_mm256_shuffle_ps::<0xee>(ab_low, cd_low)),
            Avx2(_mm256_shuffle_ps::<0x44>(ab_high, cd_high)),
            Avx2(_mm256_shuffle_ps::<0xee>(ab_high, cd_high)),
        ]
    })
}

impl Lanes for Avx2 {
    const WIDTH: usize = WIDTH;

    #[inline(always)]
    fn splat(value: f32) -> Self {
        Avx2(avx2!(_mm256_set1_ps(value)))
    }

    #[inline(always)]
    fn load_words(words: &[u32]) -> Self {
        let words = words.first_chunk().expect("there is a word for each lane");
        Avx2(avx2!(transmute::<[u32; WIDTH], __m256>(*words)))
    }

    #[inline(always)]
    fn lanes(&self) -> &[f32] {
        avx2!(transmute::<&__m256, &[f32; WIDTH]>(&self.0))
    }

    #[inline(always)]
    fn lanes_mut(&mut self) -> &mut [f32] {
        avx2!(transmute::<&mut __m256, &mut [f32; WIDTH]>(&mut self.0))
    }

    #[inline(always)]
    fn transpose(row: impl Fn(usize) -> [u32; 8]) -> [Self; 8] {
        let rows = [row(0), row(1), row(2), row(3), row(4), row(5), row(6), row(7)];
        let [a, b, c, d] = transpose_four(rows, 0);
        let [e, f, g, h] = transpose_four(rows, 4);
        [a, b, c, d, e, f, g, h]
    }

    #[inline(always)]
    fn write_numbers(first: u32, bits: u32, numbers: &mut [u32]) {
        Portable::write_numbers(first, bits, numbers);
    }

    #[inline(always)]
    fn added_by_eights(self, sums: Self) -> Self {
        sums + self
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        Avx2(avx2!(_mm256_sqrt_ps(self.0)))
    }

    #[inline(always)]
    fn min(self, other: Self) -> Self {
        Avx2(avx2!(_mm256_min_ps(self.0, other.0)))
    }

    #[inline(always)]
    fn max(self, other: Self) -> Self {
        Avx2(avx2!(_mm256_max_ps(self.0, other.0)))
    }

    #[inline(always)]
    fn below(self, other: Self) -> Self {
        Avx2(avx2!(_mm256_cmp_ps::<_CMP_LT_OQ>(self.0, other.0)))
    }

    #[inline(always)]
    fn unless(self, mask: Self) -> Self {
        Avx2(avx2!(_mm256_andnot_ps(mask.0, self.0)))
    }

    #[inline(always)]
    fn bits(self) -> u32 {
        avx2!(_mm256_movemask_ps(self.0)) as u32
    }

    #[inline(always)]
    fn to_float(self) -> Self {
        Avx2(avx2!(_mm256_cvtepi32_ps(_mm256_castps_si256(self.0))))
    }

    #[inline(always)]
    fn wrapping_minus(self, other: Self) -> Self {
        Avx2(avx2!(_mm256_castsi256_ps(_mm256_sub_epi32(
            _mm256_castps_si256(self.0),
            _mm256_castps_si256(other.0)
        ))))
    }

    #[inline(always)]
    fn low_half(self) -> Self {
        Avx2(avx2!(_mm256_cvtepi32_ps(_mm256_srai_epi32::<16>(_mm256_slli_epi32::<16>(
            _mm256_castps_si256(self.0)
        )))))
    }

    #[inline(always)]
    fn high_half(self) -> Self {
        Avx2(avx2!(_mm256_cvtepi32_ps(_mm256_srai_epi32::<16>(_mm256_castps_si256(self.0)))))
    }
}
