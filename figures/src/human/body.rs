//! The built-in figure's mesh, from the neck down. Each table lists rings from the lowest up.

use crowdc_models::{Mesh, Side};
use glam::Vec3;

use super::face;
use super::lofting::{Ring, Skin, Surface, between, rigid};
use super::skeleton::*;
use super::wardrobe::{Build, Zone};
use crate::figure::LEVELS_OF_DETAIL;
use crate::maths::smoothstep;

/// By level of detail: the sides of the trunk and of a limb, and one ring in how many is kept.
const TRUNK_SIDES: [u32; LEVELS_OF_DETAIL] = [16, 8, 4];
const LIMB_SIDES: [u32; LEVELS_OF_DETAIL] = [10, 5, 3];
const RING_STRIDES: [usize; LEVELS_OF_DETAIL] = [1, 2, 5];

/// A half width, a front and a back.
type Girth = [f32; 3];

/// The height, a man's girth, what a woman's differs by, and what stoutness adds.
#[rustfmt::skip]
const TRUNK: [(f32, Girth, Girth, Girth); 14] = [
    (0.83,  [0.060, 0.040, 0.050], [0.000, 0.000, 0.000],    [0.005, 0.005, 0.005]),
    (0.87,  [0.148, 0.076, 0.096], [0.012, -0.004, 0.006],   [0.014, 0.010, 0.012]),
    (0.93,  [0.166, 0.090, 0.114], [0.014, -0.004, 0.010],   [0.016, 0.018, 0.014]),
    (0.985, [0.160, 0.095, 0.106], [0.008, -0.006, 0.004],   [0.018, 0.028, 0.012]),
    (0.986, [0.168, 0.103, 0.114], [0.007, -0.007, 0.003],   [0.018, 0.030, 0.012]),
    (1.04,  [0.158, 0.104, 0.100], [-0.008, -0.012, -0.006], [0.022, 0.040, 0.012]),
    (1.11,  [0.149, 0.104, 0.092], [-0.024, -0.018, -0.012], [0.024, 0.044, 0.012]),
    (1.20,  [0.154, 0.109, 0.098], [-0.024, -0.012, -0.012], [0.018, 0.032, 0.012]),
    (1.27,  [0.161, 0.116, 0.107], [-0.020, 0.016, -0.014],  [0.012, 0.020, 0.010]),
    (1.32,  [0.166, 0.115, 0.112], [-0.018, 0.014, -0.015],  [0.009, 0.015, 0.010]),
    (1.38,  [0.172, 0.098, 0.112], [-0.014, -0.010, -0.015], [0.006, 0.010, 0.008]),
    (1.435, [0.172, 0.070, 0.098], [-0.010, -0.010, -0.012], [0.004, 0.007, 0.006]),
    (1.468, [0.128, 0.050, 0.084], [-0.014, -0.008, -0.010], [0.004, 0.005, 0.005]),
    (1.496, [0.058, 0.030, 0.070], [-0.008, -0.005, -0.006], [0.004, 0.004, 0.004]),
];

/// The height, and the radius: bare, and in trousers.
#[rustfmt::skip]
const LEG: [(f32, f32, f32); 11] = [
    (0.075, 0.030, 0.046), (0.14, 0.030, 0.048), (0.25, 0.043, 0.053), (0.36, 0.054, 0.058), (0.45, 0.048, 0.057),
    (0.50, 0.050, 0.059), (0.56, 0.055, 0.063), (0.68, 0.069, 0.075), (0.80, 0.079, 0.083), (0.89, 0.078, 0.081),
    (0.96, 0.050, 0.050),
];

/// The height, and the bare radius.
#[rustfmt::skip]
const ARM: [(f32, f32); 13] = [
    (0.865, 0.022), (0.895, 0.024), (0.896, 0.024), (0.98, 0.031), (1.07, 0.039), (1.125, 0.036), (1.18, 0.039),
    (1.265, 0.043), (1.266, 0.043), (1.34, 0.046), (1.39, 0.047), (1.424, 0.041), (1.444, 0.022),
];
const LONG_SLEEVE: f32 = 0.895;
const SHORT_SLEEVE: f32 = 1.265;

/// From the heel to the toe: how far forward, the half width, and the height of the top.
#[rustfmt::skip]
const SHOE: [(f32, f32, f32); 8] = [
    (-0.068, 0.016, 0.055), (-0.052, 0.033, 0.082), (-0.01, 0.039, 0.098), (0.04, 0.042, 0.088), (0.09, 0.046, 0.062),
    (0.135, 0.047, 0.047), (0.18, 0.039, 0.039), (0.203, 0.02, 0.028),
];

/// The height, the half width, and the half depth.
const SKIRT: [(f32, f32, f32); 5] = [
    (0.55, 0.196, 0.135),
    (0.66, 0.194, 0.13),
    (0.78, 0.19, 0.125),
    (0.89, 0.184, 0.118),
    (0.98, 0.168, 0.1),
];

pub fn meshes(build: &Build, level: usize) -> Vec<Mesh> {
    let mut surface = Surface::default();
    add_leg(&mut surface, build, level);
    add_arm(&mut surface, build, level);
    if level < 2 {
        add_shoe(&mut surface, level);
        add_hand(&mut surface, level);
    }
    if level == 0 {
        face::add_left_features(&mut surface, build);
    }
    surface.mirror();
    add_trunk(&mut surface, build, level);
    if build.has_skirt {
        add_skirt(&mut surface, level);
    }
    face::add_head(&mut surface, build, level);
    surface.into_meshes()
}

/// The rings of a level of detail. The ends stay, and so does each ring at which a zone begins.
pub fn thinned(rings: impl IntoIterator<Item = Ring>, level: usize) -> Vec<Ring> {
    let rings: Vec<_> = rings.into_iter().collect();
    let stays = |&at: &usize| {
        at % RING_STRIDES[level] == 0 || at + 1 == rings.len() || rings[at].zone != rings[at - 1].zone
    };
    (0..rings.len()).filter(stays).map(|at| rings[at]).collect()
}

fn round(centre: Vec3, radius: f32, zone: Zone) -> Ring {
    Ring { centre, half_width: radius, front: radius, back: radius, zone }
}

fn add_trunk(surface: &mut Surface, build: &Build, level: usize) {
    let rings = TRUNK.map(|(height, man, woman, stout)| {
        let size = Vec3::from(man)
            + Vec3::from(woman) * f32::from(build.is_woman)
            + Vec3::from(stout) * build.weight;
        let zone = if height < 0.98 { Zone::Bottom } else { Zone::Top };
        Ring { centre: Vec3::Y * height, half_width: size.x, front: size.y, back: size.z, zone }
    });
    surface.add_tube(&thinned(rings, level), TRUNK_SIDES[level], 0.07, |point| match point.y {
        ..0.95 => following_thighs(point, 0.45 * smoothstep(0.95, 0.84, point.y)),
        ..1.15 => between([HIPS, SPINE], [0.99, 1.15], point.y),
        _ => between([SPINE, CHEST], [1.16, 1.32], point.y),
    });
}

/// The hips, and by that share the thigh on the point's own side.
fn following_thighs(point: Vec3, share: f32) -> Skin {
    let left = smoothstep(-0.07, 0.07, point.x);
    [(HIPS, 1.0 - share), (THIGH, share * left), (on(Side::Right, THIGH), share * (1.0 - left))]
}

fn add_skirt(surface: &mut Surface, level: usize) {
    let rings = SKIRT.map(|(height, half_width, depth)| Ring {
        centre: Vec3::new(0.0, height, -0.012),
        half_width,
        front: depth - 0.008,
        back: depth,
        zone: Zone::Bottom,
    });
    let skin = |point: Vec3| following_thighs(point, 0.92 * smoothstep(1.0, 0.76, point.y));
    surface.add_tube(&thinned(rings, level), TRUNK_SIDES[level], 0.07, skin);
}

fn add_leg(surface: &mut Surface, build: &Build, level: usize) {
    let rings = LEG.map(|(height, bare, clothed)| {
        let radius =
            if build.has_skirt { bare } else { clothed - 0.005 * f32::from(build.is_woman && height < 0.6) };
        let zone = if build.has_skirt && height < 0.56 { Zone::Skin } else { Zone::Bottom };
        let mut ring = round(position(THIGH).with_y(height), radius * (1.0 + 0.1 * build.weight), zone);
        ring.back += 0.008 * (smoothstep(0.15, 0.36, height) - smoothstep(0.36, 0.5, height));
        ring
    });
    surface.add_tube(&thinned(rings, level), LIMB_SIDES[level], 0.0, |point| match point.y {
        ..0.7 => between([SHIN, THIGH], [0.43, 0.57], point.y),
        _ => between([THIGH, HIPS], [0.85, 1.02], point.y),
    });
}

fn add_shoe(surface: &mut Surface, level: usize) {
    // Round from the top toward −x: across as a share of the half width, and up as a share of the height.
    const SECTION: [(f32, f32); 8] = [
        (0.45, 1.0),
        (-0.45, 1.0),
        (-0.95, 0.6),
        (-1.0, 0.06),
        (-0.8, 0.0),
        (0.8, 0.0),
        (1.0, 0.06),
        (0.95, 0.6),
    ];
    let section = |&(forward, half_width, top): &(f32, f32, f32)| {
        let corners = SECTION.iter().enumerate().filter(|(at, _)| level == 0 || [0, 1, 3, 6].contains(at));
        let point = |(_, &(across, up)): (_, &(f32, f32))| {
            Vec3::new(position(FOOT).x + across * half_width, up * top, forward)
        };
        (corners.map(point).collect(), Zone::Shoes)
    };
    let loops: Vec<_> = SHOE.iter().skip(level).step_by(1 + 2 * level).map(section).collect();
    surface.add_loops(&loops, |point| between([FOOT, TOES], [0.1, 0.16], point.z));
}

fn add_arm(surface: &mut Surface, build: &Build, level: usize) {
    let sleeve = if build.has_long_sleeves { LONG_SLEEVE } else { SHORT_SLEEVE };
    let girth = 1.0 + 0.11 * build.weight - 0.13 * f32::from(build.is_woman);
    let rings = ARM.map(|(height, radius)| {
        let cloth = if height > sleeve { 0.006 - 0.003 * smoothstep(1.3, 1.44, height) } else { 0.0 };
        let centre = position(UPPER_ARM).with_y(height) - Vec3::X * 0.026 * smoothstep(1.35, 1.46, height);
        round(centre, radius * girth + cloth, if height >= sleeve { Zone::Top } else { Zone::Skin })
    });
    surface.add_tube(&thinned(rings, level), LIMB_SIDES[level], 0.0, |point| match point.y {
        ..1.0 => between([HAND, FOREARM], [0.8, 0.97], point.y),
        ..1.3 => between([FOREARM, UPPER_ARM], [1.07, 1.18], point.y),
        _ => between([UPPER_ARM, CHEST], [1.38, 1.52], point.y),
    });
}

fn add_hand(surface: &mut Surface, level: usize) {
    let wrist = position(HAND);
    let palm = |(height, thickness, depth): (f32, f32, f32)| Ring {
        half_width: thickness,
        ..round(wrist.with_y(height), depth, Zone::Skin)
    };
    if level > 0 {
        let mitten = [(0.72, 0.008, 0.025), (0.79, 0.014, 0.04), (0.88, 0.018, 0.024)];
        return surface.add_tube(&mitten.map(palm), 4, 0.0, |_| rigid(HAND));
    }
    let rings = [
        (0.772, 0.009, 0.036),
        (0.79, 0.013, 0.04),
        (0.83, 0.016, 0.038),
        (0.865, 0.018, 0.026),
        (0.885, 0.016, 0.02),
    ];
    surface.add_tube(&rings.map(palm), 8, 0.1, |_| rigid(HAND));

    let [knuckle, middle] = [position(INDEX).y, position(INDEX_TIP).y];
    for (forward, tip, joints) in [
        (0.029, 0.694, [INDEX_TIP, INDEX]),
        (0.01, 0.688, [FINGERTIPS, FINGERS]),
        (-0.009, 0.694, [FINGERTIPS, FINGERS]),
        (-0.027, 0.71, [FINGERTIPS, FINGERS]),
    ] {
        let rings = [
            (tip, 0.004),
            (tip + 0.008, 0.0075),
            (middle, 0.0088),
            (knuckle - 0.012, 0.0095),
            (knuckle + 0.01, 0.0095),
        ];
        let rings =
            rings.map(|(height, radius)| round(wrist.with_y(height) + Vec3::Z * forward, radius, Zone::Skin));
        surface.add_tube(&rings, 5, 0.0, |point| match point.y > middle + 0.01 {
            true => between([joints[1], HAND], [knuckle - 0.012, knuckle + 0.01], point.y),
            false => between(joints, [middle - 0.01, middle + 0.01], point.y),
        });
    }
    let thumb = [
        (0.768, 0.044, 0.004),
        (0.777, 0.042, 0.009),
        (0.805, 0.033, 0.011),
        (0.835, 0.012, 0.015),
        (0.86, -0.004, 0.012),
    ];
    let thumb = thumb.map(|(height, forward, radius)| {
        round(position(THUMB).with_y(height) + Vec3::Z * forward, radius, Zone::Skin)
    });
    surface.add_tube(&thumb, 5, 0.0, |point| between([THUMB, HAND], [0.82, 0.87], point.y));
}
