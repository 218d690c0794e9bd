//! The built-in figure's skeleton. At rest it is 1.75 m tall, and its arms hang with the palms inward.

use crowdc_models::{Joint, Side};
use glam::Vec3;

pub const HIPS: usize = 0;
pub const SPINE: usize = 1;
pub const CHEST: usize = 2;
pub const NECK: usize = 3;
pub const HEAD: usize = 4;
// The joints of the left side. `on` gives their fellows.
pub const THIGH: usize = 5;
pub const SHIN: usize = 6;
pub const FOOT: usize = 7;
pub const TOES: usize = 8;
pub const UPPER_ARM: usize = 9;
pub const FOREARM: usize = 10;
pub const HAND: usize = 11;
pub const THUMB: usize = 12;
pub const INDEX: usize = 13;
pub const INDEX_TIP: usize = 14;
pub const FINGERS: usize = 15;
pub const FINGERTIPS: usize = 16;

/// Each joint with its parent and its position.
const JOINTS: [(&str, usize, [f32; 3]); 17] = [
    ("hips", HIPS, [0.0, 0.98, 0.0]),
    ("spine", HIPS, [0.0, 1.07, -0.01]),
    ("chest", SPINE, [0.0, 1.25, -0.01]),
    ("neck", CHEST, [0.0, 1.48, -0.02]),
    ("head", NECK, [0.0, 1.58, -0.005]),
    ("thigh", HIPS, [0.088, 0.92, 0.0]),
    ("shin", THIGH, [0.088, 0.5, 0.0]),
    ("foot", SHIN, [0.088, 0.08, 0.0]),
    ("toes", FOOT, [0.088, 0.02, 0.135]),
    ("upper_arm", CHEST, [0.175, 1.415, -0.01]),
    ("forearm", UPPER_ARM, [0.175, 1.125, -0.01]),
    ("hand", FOREARM, [0.175, 0.87, -0.01]),
    ("thumb", HAND, [0.168, 0.85, 0.012]),
    ("index", HAND, [0.175, 0.78, 0.019]),
    ("index_tip", INDEX, [0.175, 0.737, 0.019]),
    ("fingers", HAND, [0.175, 0.78, -0.019]),
    ("fingertips", FINGERS, [0.175, 0.737, -0.019]),
];

/// A joint of the left side, or its fellow on the right.
#[inline]
pub const fn on(side: Side, joint: usize) -> usize {
    if matches!(side, Side::Right) && joint >= THIGH { joint + JOINTS.len() - THIGH } else { joint }
}

/// Where a joint of the middle or the left side is at rest.
pub const fn position(joint: usize) -> Vec3 {
    Vec3::from_array(JOINTS[joint].2)
}

pub fn joints() -> Vec<Joint> {
    let joint = |index: usize, side: Side, prefix: &str| {
        let (name, parent, _) = JOINTS[index];
        let above = if index == HIPS { Vec3::ZERO } else { position(parent) };
        Joint {
            name: format!("{prefix}{name}"),
            parent: (index != HIPS).then_some(on(side, parent)),
            offset: (position(index) - above) * Vec3::new(side.sign(), 1.0, 1.0),
        }
    };
    let middle = (0..THIGH).map(|index| joint(index, Side::Left, ""));
    let side = |side, prefix| (THIGH..JOINTS.len()).map(move |index| joint(index, side, prefix));
    middle.chain(side(Side::Left, "left_")).chain(side(Side::Right, "right_")).collect()
}
