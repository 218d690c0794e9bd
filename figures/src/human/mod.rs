//! The built-in figure. Its mesh and its motion are both made in code.

mod actions;
mod attitude;
mod body;
mod carriage;
mod face;
mod footsteps;
mod legs;
mod lofting;
mod skeleton;
mod wardrobe;

use crowdc_models::Side;
use glam::{Quat, Vec3};

pub use self::actions::{ACTIONS, CROUCHING, STANCES, find as action};
use self::actions::{SEATED, crouching, seated};
use self::attitude::{ArmAngles, Layer, angles, arm};
use self::carriage::Habits;
pub use self::carriage::IDLE_SECONDS;
use self::footsteps::{Footsteps, Stance};
use self::skeleton::*;
use crate::animator::{Drive, Playing, SHUFFLING};
use crate::figure::{Figure, Motion};
use crate::input::Input;
use crate::maths::{bump, move_toward, smoothstep};
use crate::pose::Pose;
use crate::rig::{Arm, GripPose, Head, Limb, Rig};

/// The seconds that it takes to sit down, to change from one action to another, and to settle after a walk.
const POSTURE_SECONDS: f32 = 1.0;
const ACTION_SECONDS: f32 = 0.5;
const SETTLING_SECONDS: f32 = 3.0;
/// One who has settled this far shifts its weight. Beyond it, the arms take their stance too.
const STANDING: f32 = 0.5;

pub fn figure() -> Figure {
    let limb =
        |side, upper, lower, end| Limb { upper: on(side, upper), lower: on(side, lower), end: on(side, end) };
    let arm = |side: Side| Arm {
        limb: limb(side, UPPER_ARM, FOREARM, HAND),
        ahead: Vec3::new(-0.03 * side.sign(), -0.29, 0.33),
        grips: GRIPS.map(|(angles, contact)| grip(side, angles, contact.into())),
    };
    let head = Head {
        joint: HEAD,
        neck: Some(NECK),
        eyes: Vec3::new(0.0, 0.06, 0.1),
        mouth: Vec3::new(0.0, -0.012, 0.135),
    };
    Figure {
        name: "person".into(),
        joints: joints(),
        sliding: vec![HIPS],
        rig: Rig {
            spine: Some(SPINE),
            head: Some(head),
            arms: Side::BOTH.map(|side| Some(arm(side))),
            legs: Side::BOTH.map(|side| Some(limb(side, THIGH, SHIN, FOOT))),
        },
        builds: wardrobe::BUILDS
            .iter()
            .map(|build| std::array::from_fn(|level| body::meshes(build, level)))
            .collect(),
        outfits: wardrobe::outfits(),
        statures: wardrobe::statures(),
        motion: Motion::Human,
    }
}

const HANGING: ArmAngles = arm(0.0, 0.0, 0.0, 0.0);
/// By `Grip`: the left hand's angles, and its contact.
const GRIPS: [(ArmAngles, [f32; 3]); crate::rig::Grip::COUNT] = [
    (HANGING.wrist(30.0, -12.0).curled(34.0, 40.0), [-0.042, -0.098, 0.004]),
    (HANGING.wrist(55.0, -8.0).curled(0.0, 88.0), [0.0, -0.176, 0.029]),
    (HANGING.wrist(40.0, -10.0).curled(46.0, 58.0), [-0.062, -0.112, 0.03]),
    (HANGING.wrist(65.0, -35.0).open(), [-0.016, -0.08, 0.0]),
    (HANGING.wrist(30.0, 0.0).fist(), [-0.02, -0.1, 0.0]),
    (HANGING.wrist(-25.0, 12.0).curled(34.0, 40.0), [-0.042, -0.098, 0.004]),
];

fn grip(side: Side, angles: ArmAngles, contact: Vec3) -> GripPose {
    let mut rotations = [Quat::IDENTITY; on(Side::Right, FINGERTIPS) + 1];
    angles.write(side, &mut rotations);
    GripPose {
        contact: contact.with_x(contact.x * side.sign()),
        rotations: (HAND..=FINGERTIPS).map(|joint| (on(side, joint), rotations[on(side, joint)])).collect(),
    }
}

/// One person's state between frames.
#[derive(Clone)]
pub struct Human {
    footsteps: Footsteps,
    sag: legs::Sag,
    habits: Habits,
    stance: usize,
    pub is_restless: bool,
    /// Each runs from 0 to 1.
    seated: f32,
    crouched: f32,
    settled: f32,
    /// The action, and how far the change to it has come.
    playing: Option<Playing>,
    change: f32,
    /// What the actions did at the start of that change, and in the last frame.
    layers: Box<[Layer; 2]>,
}

impl Human {
    pub fn new(manner: u64) -> Human {
        Human {
            footsteps: Footsteps::default(),
            sag: legs::Sag::default(),
            habits: Habits::of(manner),
            stance: (manner % STANCES.len() as u64) as usize,
            is_restless: true,
            seated: 0.0,
            crouched: 0.0,
            settled: 0.0,
            playing: None,
            change: 1.0,
            layers: Box::default(),
        }
    }

    pub fn planted_feet(&self) -> [bool; 2] {
        self.footsteps.planted()
    }

    pub fn pose(&mut self, drive: &Drive, input: &Input, pose: &mut Pose) {
        let is_still = input.velocity.length_squared() < SHUFFLING * SHUFFLING;
        let change = drive.seconds / POSTURE_SECONDS * if is_still { 1.0 } else { 2.0 };
        // An action that has a posture's name is that posture.
        let takes = |posture| {
            is_still && (drive.posture == Some(posture) || drive.action.is_some_and(|it| it.index == posture))
        };
        self.seated = move_toward(self.seated, f32::from(takes(SEATED)), change);
        self.crouched = move_toward(self.crouched, f32::from(takes(CROUCHING)), change);
        self.settle(drive, is_still);
        let seated = smoothstep(0.0, 1.0, self.seated);
        let crouched = smoothstep(0.0, 1.0, self.crouched).max(drive.crouch) * (1.0 - seated);

        let stance =
            Stance { wider: 0.03 * (seated + crouched), forward: 0.2 * smoothstep(0.55, 0.9, self.seated) };
        self.footsteps.advance(drive, input, pose.placement.rotation, stance);
        let mut layer = carriage::walking(drive, self.footsteps.pace, self.footsteps.phase, self.habits);
        let upright = 1.0 - seated - crouched;
        if self.settled > 0.0 {
            let at = (input.time / f64::from(IDLE_SECONDS)).fract() as f32 + self.habits.head_start;
            layer = (carriage::standing(at).with_hips_by(upright) * smoothstep(0.0, STANDING, self.settled))
                .over(layer);
            layer =
                (STANCES[self.stance]() * (smoothstep(STANDING, 1.0, self.settled) * upright)).over(layer);
        }
        if upright < 1.0 {
            layer = posture(seated, crouched, drive.scale).over(layer);
        }
        if let Some(action) = self.act(drive, input.time) {
            layer = action.with_hips_by(upright * (1.0 - self.footsteps.pace.vigour)).over(layer);
        }
        let shift = layer.write(&mut pose.rotations);
        let feet = [self.footsteps.pose_of(Side::Left, drive), self.footsteps.pose_of(Side::Right, drive)];
        legs::place(pose, feet, drive, shift, &mut self.sag);
    }

    fn settle(&mut self, drive: &Drive, is_still: bool) {
        let is_idle = drive.action.is_none() && !drive.has_busy_hands && drive.mood > -0.5;
        let goal = if is_idle { 1.0 } else { STANDING } * f32::from(is_still && self.is_restless);
        let seconds = if goal < self.settled { 1.0 } else { SETTLING_SECONDS };
        self.settled = move_toward(self.settled, goal, drive.seconds / seconds);
    }

    /// What the action does, blended with the one before it. A posture that has an action's name is that action.
    fn act(&mut self, drive: &Drive, time: f64) -> Option<Layer> {
        let held = drive.posture.map(|index| Playing { index, start: 0.0, length: None });
        let playing = drive.action.into_iter().chain(held).find(|it| it.index > CROUCHING);
        if playing != self.playing {
            (self.playing, self.change) = (playing, 0.0);
            self.layers[0] = self.layers[1];
        } else if playing.is_none() && self.change == 1.0 {
            return None;
        }
        self.change = (self.change + drive.seconds / ACTION_SECONDS).min(1.0);
        let layer = playing.map_or(Layer::default(), |Playing { index, start, length }| {
            let action = &ACTIONS[index];
            let elapsed = (time - start).max(0.0);
            let at = match length.filter(|_| action.is_once) {
                Some(length) => (elapsed as f32 / length.max(action.seconds)).min(1.0),
                None if action.is_once => (elapsed as f32 / action.seconds).min(1.0),
                None => {
                    (elapsed / f64::from(action.seconds) + f64::from(self.habits.head_start)).fract() as f32
                }
            };
            (action.layer)(at)
        });
        self.layers[1] = self.layers[0].mixed(layer, smoothstep(0.0, 1.0, self.change));
        Some(self.layers[1])
    }
}

fn posture(seated_share: f32, crouched: f32, scale: f32) -> Layer {
    const SEAT: f32 = 0.45;
    // A seat is as high for short people as for tall ones, and people lean forward to get on and off it.
    let fitting = attitude::metres(0.0, (SEAT / scale - SEAT).min(0.15) * seated_share, 0.0);
    let leaning = bump(seated_share).sqrt();
    let getting_there = Layer::default().hips(angles(22.0 * leaning, 0.0, 0.0), fitting).spine(angles(
        10.0 * leaning,
        0.0,
        0.0,
    ));
    seated() * seated_share + crouching() * crouched + getting_there
}
