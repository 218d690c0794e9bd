//! The built-in figure's neck, head, face and hair.

use glam::Vec3;

use super::body::thinned;
use super::lofting::{Ring, Surface, between, rigid};
use super::skeleton::{CHEST, HEAD, NECK};
use super::wardrobe::{Build, Hair, Zone};
use crate::figure::LEVELS_OF_DETAIL;
use crate::maths::{mix, smoothstep};

const SIDES: [u32; LEVELS_OF_DETAIL] = [16, 7, 4];

/// From the chin to the crown: the height, the half width, and how far forward the face and the back are.
#[rustfmt::skip]
const SKULL: [(f32, f32, f32, f32); 11] = [
    (1.522, 0.016, 0.076, 0.040), (1.532, 0.036, 0.088, 0.000), (1.555, 0.055, 0.094, -0.040),
    (1.585, 0.066, 0.096, -0.066), (1.615, 0.072, 0.094, -0.085), (1.640, 0.074, 0.090, -0.094),
    (1.665, 0.075, 0.094, -0.098), (1.700, 0.070, 0.086, -0.092), (1.725, 0.057, 0.068, -0.076),
    (1.742, 0.036, 0.042, -0.050), (1.748, 0.012, 0.010, -0.020),
];
/// Long hair hangs straight from this height.
const WIDEST: f32 = 1.665;

/// The skull's section at any height.
fn skull_at(height: f32) -> Ring {
    let next = SKULL.partition_point(|ring| ring.0 < height).clamp(1, SKULL.len() - 1);
    let (low, high) = (SKULL[next - 1], SKULL[next]);
    let share = ((height - low.0) / (high.0 - low.0)).clamp(0.0, 1.0);
    let (face, back) = (mix(low.2, high.2, share), mix(low.3, high.3, share));
    let depth = (face - back) / 2.0;
    let centre = Vec3::new(0.0, height, face - depth);
    Ring { centre, half_width: mix(low.1, high.1, share), front: depth, back: depth, zone: Zone::Skin }
}

pub fn add_head(surface: &mut Surface, build: &Build, level: usize) {
    let skull = SKULL.map(|(height, ..)| {
        let mut ring = skull_at(height);
        let jaw = smoothstep(1.63, 1.55, height);
        ring.half_width *= 1.0 + jaw * (0.06 * build.weight - 0.08 * f32::from(build.is_woman));
        Ring { zone: if level == 2 && height > 1.63 { Zone::Hair } else { Zone::Skin }, ..ring }
    });
    surface.add_tube(&thinned(skull, level), SIDES[level], 0.03, |_| rigid(HEAD));
    if level == 2 {
        return;
    }
    let girth = 0.049 + 0.004 * build.weight - 0.007 * f32::from(build.is_woman);
    let neck = [(1.45, -0.02, 1.15), (1.5, -0.018, 1.02), (1.55, -0.01, 0.98), (1.6, -0.01, 1.0)].map(
        |(height, forward, swell)| {
            let radius = girth * swell;
            Ring {
                centre: Vec3::new(0.0, height, forward),
                half_width: radius,
                front: radius,
                back: radius,
                zone: Zone::Skin,
            }
        },
    );
    surface.add_tube(&thinned(neck, level), SIDES[level] * 2 / 3, 0.0, |point| match point.y {
        ..1.52 => between([CHEST, NECK], [1.45, 1.52], point.y),
        _ => between([NECK, HEAD], [1.52, 1.6], point.y),
    });
    add_hair(surface, build.hair, level);
    if level == 0 {
        let nose = [
            (1.597, 0.009, 0.008),
            (1.603, 0.015, 0.018),
            (1.612, 0.012, 0.02),
            (1.632, 0.007, 0.011),
            (1.655, 0.005, 0.001),
        ];
        let nose = nose.map(|(height, half_width, front)| {
            let front = front * if build.is_woman { 0.85 } else { 1.0 };
            Ring { centre: Vec3::new(0.0, height, 0.092), half_width, front, back: 0.005, zone: Zone::Skin }
        });
        surface.add_tube(&nose, 6, 0.0, |_| rigid(HEAD));
        let lips = Vec3::new(0.021, if build.is_woman { 0.006 } else { 0.004 }, 0.008);
        surface.add_ball(Vec3::new(0.0, 1.574, 0.089), lips, Zone::Lips, HEAD);
    }
}

pub fn add_left_features(surface: &mut Surface, build: &Build) {
    surface.add_ball(Vec3::new(0.031, 1.641, 0.082), Vec3::new(0.0085, 0.0062, 0.006), Zone::Eyes, HEAD);
    let brow = Vec3::new(0.017, if build.is_woman { 0.0022 } else { 0.0034 }, 0.008);
    surface.add_ball(Vec3::new(0.031, 1.66, 0.082), brow, Zone::Hair, HEAD);
    surface.add_ball(Vec3::new(0.074, 1.625, -0.006), Vec3::new(0.008, 0.026, 0.015), Zone::Skin, HEAD);
}

/// The height of the hair's lower edge, so many turns from the front: 0 there, and a half at the back.
fn hairline(hair: Hair, turns: f32) -> f32 {
    let forehead = 1.7 - 0.014 * smoothstep(0.04, 0.14, turns);
    match hair {
        Hair::Short | Hair::Bun => {
            forehead - 0.036 * smoothstep(0.13, 0.2, turns) - 0.07 * smoothstep(0.27, 0.42, turns)
        }
        Hair::Bob => mix(forehead - 0.012, 1.55, smoothstep(0.1, 0.19, turns)),
        Hair::Long => mix(forehead, 1.54, smoothstep(0.1, 0.19, turns)) - 0.1 * smoothstep(0.24, 0.38, turns),
    }
}

/// A shell round the skull, whose lower edge is tucked in.
fn add_hair(surface: &mut Surface, hair: Hair, level: usize) {
    let (sides, rises): (u32, &[f32]) = if level == 0 {
        (24, &[0.0, 0.04, 0.25, 0.48, 0.68, 0.84, 0.95, 1.0])
    } else {
        (8, &[0.0, 0.5, 0.85, 1.0])
    };
    let hangs = matches!(hair, Hair::Bob | Hair::Long);
    let point = |side: u32, rise: f32| {
        let turns = side as f32 / sides as f32;
        let height = mix(hairline(hair, turns.min(1.0 - turns)), SKULL[SKULL.len() - 1].0, rise);
        let ring = skull_at(if hangs { height.max(WIDEST) } else { height });
        let on_skull = ring.point(turns, 0.03).with_y(height);
        let outward = (on_skull - Vec3::new(0.0, height.min(WIDEST), 0.0)).normalize();
        let thickness =
            if rise == 0.0 && level == 0 { 0.001 } else { 0.008 + 0.006 * rise + 0.003 * f32::from(hangs) };
        on_skull + outward * thickness
    };
    let loops: Vec<_> =
        rises.iter().map(|&rise| ((0..sides).map(|side| point(side, rise)).collect(), Zone::Hair)).collect();
    surface.add_shell(&loops, |point| between([CHEST, HEAD], [1.4, 1.58], point.y));
    if hair == Hair::Bun {
        surface.add_ball(Vec3::new(0.0, 1.69, -0.118), Vec3::new(0.038, 0.036, 0.036), Zone::Hair, HEAD);
    }
}
