//! How the trunk and the arms go with the legs, and how a mood shows in them.

use super::attitude::{Layer, angles, arm, metres};
use super::footsteps::Pace;
use crate::animator::Drive;
use crate::maths::{mix, scatter, smoothstep, wave};

/// One who stands about repeats itself after this many seconds.
pub const IDLE_SECONDS: f32 = 16.0;

/// What sets one person's way of moving apart from another's.
#[derive(Copy, Clone)]
pub struct Habits {
    swing: f32,
    stoop: f32,
    elbows: f32,
    /// A share of the cycle of standing about.
    pub head_start: f32,
}

impl Habits {
    pub fn of(manner: u64) -> Habits {
        Habits {
            swing: mix(0.7, 1.25, scatter(manner, 1)),
            stoop: mix(-2.0, 4.0, scatter(manner, 2)),
            elbows: mix(-3.0, 6.0, scatter(manner, 3)),
            head_start: scatter(manner, 4),
        }
    }
}

/// It has both arms whole. `phase` is the gait's.
#[inline]
pub fn walking(drive: &Drive, pace: Pace, phase: f32, habits: Habits) -> Layer {
    let Pace { speed, vigour, running, duty, .. } = pace;
    let (sad, glad) = ((-drive.mood).max(0.0), drive.mood.max(0.0));
    // The first is 1 when the left leg is forward, and the second while it bears the weight.
    let (reach, load) = (wave(phase + 0.27), wave(phase + 0.25 - 0.5 * duty));
    let stirring = (speed / 0.5).min(1.0);
    let twist = vigour * mix(5.0, 7.0, running) * (1.0 - 0.5 * sad + 0.3 * glad) * reach;
    let tilt = stirring * 2.6 * load;
    let lean = 2.5 * vigour + running * (3.0 + speed.min(8.0)) + 16.0 * drive.slope.max(0.0);
    let stoop = habits.stoop + 13.0 * sad - 4.0 * glad;

    let walk_bob = vigour * vigour * (0.02 + (0.013 + 0.006 * glad) * wave(2.0 * phase + 0.17));
    let run_bob = 0.06 + 0.032 * wave(2.0 * phase + 0.25 - duty);
    let sink = 0.003 + mix(walk_bob, run_bob, running) + 0.11 * drive.slope.abs() + 0.012 * sad;
    let sway = stirring * mix(0.03 - 0.012 * vigour, 0.008, running) * load;

    let amplitude = vigour * habits.swing * (12.0 + 4.0 * speed.min(2.0)) * (1.0 - 0.65 * sad + 0.5 * glad);
    let swinging = |forward: f32| {
        let elbow =
            13.0 + habits.elbows + 5.0 * vigour + 0.5 * amplitude * (1.0 + forward) + 8.0 * glad * vigour;
        let walking = arm(amplitude * forward - 4.0 * vigour + 0.75 * stoop, 7.0 + 2.0 * glad, 10.0, elbow);
        let pumping = arm((22.0 + 3.5 * speed.min(8.0)) * forward - 8.0, 11.0, 16.0, 86.0 + 14.0 * forward);
        walking.mixed(pumping.curled(55.0, 65.0), running)
    };
    Layer::default()
        .hips(angles(0.5 * lean, -twist, tilt), metres(sway, -sink, 0.0))
        .spine(angles(0.5 * lean + stoop, 1.9 * twist, -1.25 * tilt))
        .head(angles(14.0 * sad - 3.0 * glad - 0.7 * lean - 0.5 * habits.stoop, -0.85 * twist, 0.25 * tilt))
        .left(swinging(-reach))
        .right(swinging(reach))
}

/// Breathing, shifting the weight from leg to leg, and glancing about. `at` is the share of `IDLE_SECONDS`.
#[inline]
pub fn standing(at: f32) -> Layer {
    let weight = 2.0 * smoothstep(-0.35, 0.35, wave(at)) - 1.0;
    let breath = wave(4.0 * at);
    let glance = smoothstep(0.55, 0.8, wave(2.0 * at + 0.1)) - smoothstep(0.6, 0.85, wave(3.0 * at + 0.45));
    Layer::default()
        .hips(angles(0.0, 2.0 * weight, 2.8 * weight), metres(0.028 * weight, 0.0, 0.004 * wave(3.0 * at)))
        .spine(angles(0.8 * breath, 3.0 * glance - 2.0 * weight, -4.2 * weight))
        .head(angles(1.0 - 0.6 * breath, 20.0 * glance, 1.5 * weight))
}
