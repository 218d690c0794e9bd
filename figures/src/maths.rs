//! Curves and turns. They are polynomials, which are quick and give the same bits on every platform.

use std::f32::consts::{PI, TAU};

use glam::{Quat, Vec3, Vec4};

/// 0 up to `from`, 1 from `to` on, and an S between.
#[inline]
pub fn smoothstep(from: f32, to: f32, x: f32) -> f32 {
    let x = ((x - from) / (to - from)).clamp(0.0, 1.0);
    x * x * (3.0 - 2.0 * x)
}

/// Rises from 0 to 1 and falls again as `x` goes from 0 to 1. It is level at both ends.
#[inline]
pub fn bump(x: f32) -> f32 {
    let arch = 4.0 * x * (1.0 - x);
    if arch > 0.0 { arch * arch } else { 0.0 }
}

#[inline]
pub fn mix(from: f32, to: f32, share: f32) -> f32 {
    from + (to - from) * share
}

/// The share of the way to its goal that a value with that time constant covers in `seconds`.
#[inline]
pub fn easing(seconds: f32, lag: f32) -> f32 {
    seconds / (seconds + lag)
}

#[inline]
pub fn move_toward(from: f32, to: f32, most: f32) -> f32 {
    from + (to - from).clamp(-most, most)
}

/// The lesser of two, with the corner rounded over `width`.
#[inline]
pub fn smooth_min(a: f32, b: f32, width: f32) -> f32 {
    let overlap = (width - (a - b).abs()).max(0.0);
    a.min(b) - overlap * overlap / (4.0 * width)
}

/// What is left of `x` after the nearest whole number, for an `x` within ±2²².
#[inline]
fn remainder(x: f32) -> f32 {
    const SHIFT: f32 = 12_582_912.0;
    x - ((x + SHIFT) - SHIFT)
}

/// From 0 up to 1.
#[inline]
pub fn fraction(x: f32) -> f32 {
    let rest = remainder(x);
    if rest < 0.0 { (rest + 1.0).min(1.0 - f32::EPSILON) } else { rest }
}

/// The same angle, from −π to π.
#[inline]
pub fn wrapped(radians: f32) -> f32 {
    remainder(radians / TAU) * TAU
}

/// The sine of so many whole turns, to about a thousandth.
#[inline]
pub fn wave(turns: f32) -> f32 {
    let x = 2.0 * remainder(turns);
    let arch = 4.0 * x * (1.0 - x.abs());
    arch * (0.775 + 0.225 * arch.abs())
}

/// The sines and the cosines of half of four angles, each from −π to π.
#[inline]
pub fn halves(radians: Vec4) -> (Vec4, Vec4) {
    let x = radians * 0.5;
    let square = x * x;
    let sine =
        x * (square * (square * (square * -0.000_183_636 + 0.008_306_29) - 0.166_648_24) + 0.999_996_6);
    let cosine =
        square * (square * (square * (square * 2.315_4e-5 - 0.001_385_37) + 0.041_663_58) - 0.499_999) + 1.0;
    (sine, cosine)
}

/// The turn about y.
#[inline]
pub fn yawed(radians: f32) -> Quat {
    let (sine, cosine) = halves(Vec4::splat(wrapped(radians)));
    Quat::from_xyzw(0.0, sine.x, 0.0, cosine.x)
}

/// The turn about an axis of unit length.
pub fn turned(axis: Vec3, radians: f32) -> Quat {
    let (sine, cosine) = halves(Vec4::splat(radians.clamp(-PI, PI)));
    Quat::from_vec4((axis * sine.x).extend(cosine.x))
}

/// The yaw after the pitch after the roll, for the angles pitch, yaw and roll. A positive pitch tips +z down.
#[inline]
pub fn euler(radians: Vec4) -> Quat {
    let (sine, cosine) = halves(radians);
    Quat::from_xyzw(
        cosine.y * sine.x * cosine.z + sine.y * cosine.x * sine.z,
        sine.y * cosine.x * cosine.z - cosine.y * sine.x * sine.z,
        cosine.y * cosine.x * sine.z - sine.y * sine.x * cosine.z,
        cosine.y * cosine.x * cosine.z + sine.y * sine.x * sine.z,
    )
}

/// The shortest turn that takes one direction to another. It is none if either is zero, or they are opposed.
#[inline]
pub fn arc(from: Vec3, to: Vec3) -> Quat {
    let turn = from.cross(to).extend((from.length_squared() * to.length_squared()).sqrt() + from.dot(to));
    turn.try_normalize().map_or(Quat::IDENTITY, Quat::from_vec4)
}

pub fn yaw_of(direction: Vec3) -> f32 {
    libm::atan2f(direction.x, direction.z)
}

/// A number from 0 up to 1 that follows from the two, and looks random.
pub fn scatter(seed: u64, which: u64) -> f32 {
    let mut bits = seed.wrapping_mul(0x9e37_79b9_7f4a_7c15) ^ which.wrapping_mul(0xd1b5_4a32_d192_ed03);
    for _ in 0..2 {
        bits = (bits ^ bits >> 31).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    }
    (bits >> 40) as f32 / (1 << 24) as f32
}
