//! The kernel's lanes on AVX-512.
//!
//! `Avx512` is private, and only `run` names it, after it has found the instructions on this processor.
#![allow(unsafe_code)]

use std::arch::x86_64::*;
use std::mem::transmute;
use std::ops::{Add, BitAnd, BitOr, Div, Mul, Sub};

use super::avx2;
use super::lanes::{Kernel, Lanes};

const WIDTH: usize = 16;

pub fn run(kernel: impl Kernel) {
    #[target_feature(enable = "avx2,bmi1,bmi2,popcnt,avx512f,avx512vl,avx512dq,avx512bw")]
    fn run_on_avx512(kernel: impl Kernel) {
        kernel.run::<Avx512>();
    }
    assert!(is_detected());
    // SAFETY: the processor has every feature that the function enables.
    unsafe { run_on_avx512(kernel) }
}

pub fn is_detected() -> bool {
    avx2::is_detected()
        && is_x86_feature_detected!("avx512f")
        && is_x86_feature_detected!("avx512vl")
        && is_x86_feature_detected!("avx512dq")
        && is_x86_feature_detected!("avx512bw")
}

#[derive(Copy, Clone)]
struct Avx512(__m512);

/// Wraps intrinsics that touch no memory, and casts between plain arrays and vectors of the same size.
macro_rules! avx512 {
    ($value:expr) => {
        // SAFETY: `Avx512` is used only under `run`, which has checked for AVX-512. Any bits are a valid vector or
        // array.
        unsafe { $value }
    };
}

macro_rules! operator {
    ($name:ident, $method:ident, $intrinsic:ident) => {
        impl $name for Avx512 {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Avx512(avx512!($intrinsic(self.0, other.0)))
            }
        }
    };
}

operator!(Add, add, _mm512_add_ps);
operator!(Sub, sub, _mm512_sub_ps);
operator!(Mul, mul, _mm512_mul_ps);
operator!(Div, div, _mm512_div_ps);
operator!(BitAnd, bitand, _mm512_and_ps);
operator!(BitOr, bitor, _mm512_or_ps);

#[inline(always)]
fn pair(low: [u32; 8], high: [u32; 8]) -> __m512 {
    avx512!(_mm512_insertf32x8::<1>(
        _mm512_castps256_ps512(transmute::<[u32; 8], __m256>(low)),
        transmute::<[u32; 8], __m256>(high)
    ))
}

/// Transposes each of the four blocks of four by four words.
#[inline(always)]
fn transpose_blocks([a, b, c, d]: [__m512; 4]) -> [__m512; 4] {
    avx512!({
        let ab_low = _mm512_unpacklo_ps(a, b);
        let cd_low = _mm512_unpacklo_ps(c, d);
        let ab_high = _mm512_unpackhi_ps(a, b);
        let cd_high = _mm512_unpackhi_ps(c, d);
        [
            _mm512_shuffle_ps::<0x44>(ab_low, cd_low),
            _mm512_shuffle_ps::<0xee>(ab_low, cd_low),
            _mm512_shuffle_ps::<0x44>(ab_high, cd_high),
            _mm512_shuffle_ps::<0xee>(ab_high, cd_high),
        ]
    })
}

impl Avx512 {
    #[inline(always)]
    fn words(self) -> __m512i {
        avx512!(_mm512_castps_si512(self.0))
    }
}

impl Lanes for Avx512 {
    const WIDTH: usize = WIDTH;

    #[inline(always)]
    fn splat(value: f32) -> Self {
        Avx512(avx512!(_mm512_set1_ps(value)))
    }

    #[inline(always)]
    fn load_words(words: &[u32]) -> Self {
        let words = words.first_chunk().expect("there is a word for each lane");
        Avx512(avx512!(transmute::<[u32; WIDTH], __m512>(*words)))
    }

    #[inline(always)]
    fn lanes(&self) -> &[f32] {
        avx512!(transmute::<&__m512, &[f32; WIDTH]>(&self.0))
    }

    #[inline(always)]
    fn lanes_mut(&mut self) -> &mut [f32] {
        avx512!(transmute::<&mut __m512, &mut [f32; WIDTH]>(&mut self.0))
    }

    #[inline(always)]
    fn transpose(row: impl Fn(usize) -> [u32; 8]) -> [Self; 8] {
        let low = transpose_blocks([
            pair(row(0), row(4)),
            pair(row(1), row(5)),
            pair(row(2), row(6)),
            pair(row(3), row(7)),
        ]);
        let high = transpose_blocks([
            pair(row(8), row(12)),
            pair(row(9), row(13)),
            pair(row(10), row(14)),
            pair(row(11), row(15)),
        ]);
        // The even blocks hold the first four words, and the odd blocks the rest.
        let mut words = [Self::splat(0.0); 8];
        for word in 0..4 {
            words[word] = Avx512(avx512!(_mm512_shuffle_f32x4::<0x88>(low[word], high[word])));
            words[word + 4] = Avx512(avx512!(_mm512_shuffle_f32x4::<0xdd>(low[word], high[word])));
        }
        words
    }

    #[inline(always)]
    fn write_numbers(first: u32, bits: u32, numbers: &mut [u32]) {
        let written = avx512!({
            let lanes = _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
            let set = _mm512_maskz_compress_epi32(bits as u16, lanes);
            transmute::<__m512i, [u32; WIDTH]>(_mm512_add_epi32(set, _mm512_set1_epi32(first as i32)))
        });
        numbers[..WIDTH].copy_from_slice(&written);
    }

    #[inline(always)]
    fn added_by_eights(self, sums: Self) -> Self {
        sums + self + Avx512(avx512!(_mm512_shuffle_f32x4::<0x4e>(self.0, self.0)))
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        Avx512(avx512!(_mm512_sqrt_ps(self.0)))
    }

    #[inline(always)]
    fn min(self, other: Self) -> Self {
        Avx512(avx512!(_mm512_min_ps(self.0, other.0)))
    }

    #[inline(always)]
    fn max(self, other: Self) -> Self {
        Avx512(avx512!(_mm512_max_ps(self.0, other.0)))
    }

    #[inline(always)]
    fn below(self, other: Self) -> Self {
        Avx512(avx512!(_mm512_castsi512_ps(_mm512_movm_epi32(_mm512_cmp_ps_mask::<_CMP_LT_OQ>(
            self.0, other.0
        )))))
    }

    #[inline(always)]
    fn unless(self, mask: Self) -> Self {
        Avx512(avx512!(_mm512_andnot_ps(mask.0, self.0)))
    }

    #[inline(always)]
    fn bits(self) -> u32 {
        avx512!(_mm512_movepi32_mask(self.words())).into()
    }

    #[inline(always)]
    fn to_float(self) -> Self {
        Avx512(avx512!(_mm512_cvtepi32_ps(self.words())))
    }

    #[inline(always)]
    fn wrapping_minus(self, other: Self) -> Self {
        Avx512(avx512!(_mm512_castsi512_ps(_mm512_sub_epi32(self.words(), other.words()))))
    }

    #[inline(always)]
    fn low_half(self) -> Self {
        Avx512(avx512!(_mm512_cvtepi32_ps(_mm512_srai_epi32::<16>(_mm512_slli_epi32::<16>(self.words())))))
    }

    #[inline(always)]
    fn high_half(self) -> Self {
        Avx512(avx512!(_mm512_cvtepi32_ps(_mm512_srai_epi32::<16>(self.words()))))
    }
}
