//! The angles of the trunk and the arms, in degrees. They are blended as numbers, and then become rotations.

use std::f32::consts::PI;
use std::ops::{Add, Mul};

use crowdc_models::Side;
use glam::{Quat, Vec3, Vec4};

use super::skeleton::*;
use crate::maths::{euler, halves};

const RADIANS: f32 = PI / 180.0;

/// Each of the three has a pitch forward, a yaw to the left and a roll to the right.
#[derive(Copy, Clone, Default)]
pub struct Trunk {
    pub hips: Vec4,
    pub spine: Vec4,
    pub head: Vec4,
    /// How far the hips are moved, in metres.
    pub shift: Vec4,
}

pub const fn angles(pitch: f32, yaw: f32, roll: f32) -> Vec4 {
    Vec4::new(pitch, yaw, roll, 0.0)
}

pub const fn metres(left: f32, up: f32, forward: f32) -> Vec4 {
    Vec4::new(left, up, forward, 0.0)
}

/// The same numbers give the same pose on either side.
#[derive(Copy, Clone, Default)]
pub struct ArmAngles {
    /// The shoulder's swing forward, its swing outward and its twist inward, and the elbow's bend.
    arm: Vec4,
    /// The forearm's twist of the palm downward, the wrist's bend toward the palm, and the curls of the index finger
    /// and of the others.
    hand: Vec4,
}

pub const fn arm(forward: f32, outward: f32, twist: f32, elbow: f32) -> ArmAngles {
    ArmAngles { arm: Vec4::new(forward, outward, twist, elbow), hand: Vec4::new(12.0, 4.0, 16.0, 26.0) }
}

impl ArmAngles {
    pub const fn wrist(self, twist: f32, bend: f32) -> ArmAngles {
        let [_, _, index, fingers] = self.hand.to_array();
        ArmAngles { hand: Vec4::new(twist, bend, index, fingers), ..self }
    }

    pub const fn curled(self, index: f32, fingers: f32) -> ArmAngles {
        let [twist, bend, ..] = self.hand.to_array();
        ArmAngles { hand: Vec4::new(twist, bend, index, fingers), ..self }
    }

    pub const fn open(self) -> ArmAngles {
        self.curled(3.0, 5.0)
    }

    pub const fn fist(self) -> ArmAngles {
        self.curled(85.0, 88.0)
    }

    #[inline]
    pub fn mixed(self, other: ArmAngles, share: f32) -> ArmAngles {
        self * (1.0 - share) + other * share
    }

    #[inline]
    pub fn write(self, side: Side, rotations: &mut [Quat]) {
        let mirror = Vec4::new(1.0, side.sign(), side.sign(), 1.0);
        let mut set = |joint, rotation: Quat| {
            rotations[on(side, joint)] = Quat::from_vec4(Vec4::from(rotation) * mirror)
        };
        let (sine, cosine) = halves(self.arm * RADIANS);
        let swing =
            Quat::from_xyzw(-sine.x * cosine.y, sine.x * sine.y, cosine.x * sine.y, cosine.x * cosine.y);
        set(UPPER_ARM, swing * Quat::from_xyzw(0.0, -sine.z, 0.0, cosine.z));
        set(FOREARM, Quat::from_xyzw(-sine.w, 0.0, 0.0, cosine.w));
        let (sine, cosine) = halves(self.hand * RADIANS);
        set(
            HAND,
            Quat::from_xyzw(sine.x * sine.y, -sine.x * cosine.y, -cosine.x * sine.y, cosine.x * cosine.y),
        );
        for (joints, sine, cosine) in
            [([INDEX, INDEX_TIP], sine.z, cosine.z), ([FINGERS, FINGERTIPS], sine.w, cosine.w)]
        {
            joints.into_iter().for_each(|joint| set(joint, Quat::from_xyzw(0.0, 0.0, -sine, cosine)));
        }
        // The thumb comes across the palm as the fingers close.
        let across = 0.45 * sine.w;
        set(THUMB, Quat::from_xyzw(0.45 * across, 0.0, -across, (1.0 - 1.2025 * across * across).sqrt()));
    }
}

impl Trunk {
    /// The spine and the neck each bend at two joints.
    #[inline]
    pub fn write(&self, rotations: &mut [Quat]) {
        rotations[HIPS] = euler(self.hips * RADIANS);
        rotations[SPINE..=CHEST].fill(euler(self.spine * (RADIANS / 2.0)));
        rotations[NECK..=HEAD].fill(euler(self.head * (RADIANS / 2.0)));
    }

    pub fn shift(&self) -> Vec3 {
        self.shift.truncate()
    }
}

/// What an action or a posture does: it adds to the trunk, and takes each arm over by some weight.
#[derive(Copy, Clone, Default)]
pub struct Layer {
    trunk: Trunk,
    /// Each times its weight.
    arms: [ArmAngles; 2],
    weights: [f32; 2],
}

impl Layer {
    pub fn hips(self, hips: Vec4, shift: Vec4) -> Layer {
        Layer { trunk: Trunk { hips, shift, ..self.trunk }, ..self }
    }

    pub fn spine(self, spine: Vec4) -> Layer {
        Layer { trunk: Trunk { spine, ..self.trunk }, ..self }
    }

    pub fn head(self, head: Vec4) -> Layer {
        Layer { trunk: Trunk { head, ..self.trunk }, ..self }
    }

    pub fn left(self, left: ArmAngles) -> Layer {
        Layer { arms: [left, self.arms[1]], weights: [1.0, self.weights[1]], ..self }
    }

    pub fn right(self, right: ArmAngles) -> Layer {
        Layer { arms: [self.arms[0], right], weights: [self.weights[0], 1.0], ..self }
    }

    pub fn both(self, arm: ArmAngles) -> Layer {
        self.left(arm).right(arm)
    }

    /// The same, but with only that share of what it does to the hips.
    pub fn with_hips_by(self, share: f32) -> Layer {
        self.hips(self.trunk.hips * share, self.trunk.shift * share)
    }

    #[inline]
    pub fn mixed(self, other: Layer, share: f32) -> Layer {
        self * (1.0 - share) + other * share
    }

    /// This on top of another.
    #[inline]
    pub fn over(self, below: Layer) -> Layer {
        let kept = self.weights.map(|weight| 1.0 - weight);
        let arms = [0, 1].map(|side| below.arms[side] * kept[side]);
        self + Layer { arms, weights: [0, 1].map(|side| below.weights[side] * kept[side]), ..below }
    }

    /// For a layer that has both arms whole.
    #[inline]
    pub fn write(&self, rotations: &mut [Quat]) -> Vec3 {
        self.trunk.write(rotations);
        self.arms[0].write(Side::Left, rotations);
        self.arms[1].write(Side::Right, rotations);
        self.trunk.shift()
    }
}

impl Add for ArmAngles {
    type Output = ArmAngles;

    #[inline]
    fn add(self, other: ArmAngles) -> ArmAngles {
        ArmAngles { arm: self.arm + other.arm, hand: self.hand + other.hand }
    }
}

impl Mul<f32> for ArmAngles {
    type Output = ArmAngles;

    #[inline]
    fn mul(self, factor: f32) -> ArmAngles {
        ArmAngles { arm: self.arm * factor, hand: self.hand * factor }
    }
}

impl Add for Layer {
    type Output = Layer;

    #[inline]
    fn add(self, other: Layer) -> Layer {
        let (a, b) = (self.trunk, other.trunk);
        Layer {
            trunk: Trunk {
                hips: a.hips + b.hips,
                spine: a.spine + b.spine,
                head: a.head + b.head,
                shift: a.shift + b.shift,
            },
            arms: [0, 1].map(|side| self.arms[side] + other.arms[side]),
            weights: [0, 1].map(|side| self.weights[side] + other.weights[side]),
        }
    }
}

impl Mul<f32> for Layer {
    type Output = Layer;

    #[inline]
    fn mul(self, factor: f32) -> Layer {
        let Trunk { hips, spine, head, shift } = self.trunk;
        Layer {
            trunk: Trunk {
                hips: hips * factor,
                spine: spine * factor,
                head: head * factor,
                shift: shift * factor,
            },
            arms: self.arms.map(|arm| arm * factor),
            weights: self.weights.map(|weight| weight * factor),
        }
    }
}
