//! Records an animator on a treadmill, so that a viewer can play a figure from plain clips.

use glam::Vec3;

use crate::animator::Animator;
use crate::figure::{Appearance, Figure, Motion};
use crate::human::{ACTIONS, CROUCHING, IDLE_SECONDS, STANCES};
use crate::input::{Action, Foothold, Ground, Input};
use crate::pose::Pose;
use crate::sampled::SampledClip;

const SPEEDS: [f32; 9] = [0.2, 0.5, 0.9, 1.35, 1.9, 2.6, 3.5, 5.0, 7.5];
/// The slope of the gaits for climbing and descending, and their speed.
const SLOPE: f32 = 0.55;
const CLIMBING_SPEED: f32 = 0.75;
const GAIT_INTERVALS: usize = 20;
/// An action has this many frames a second, up to so many in all.
const ACTION_RATE: f32 = 15.0;
const MOST_INTERVALS: usize = 48;
/// The length of the animator's frames, and how long it runs before it is recorded.
const TICK: f64 = 1.0 / 240.0;
const WARM_UP: f64 = 4.0;

pub struct Baked {
    /// Ways of standing about, which people are dealt by their ids.
    pub stances: Vec<SampledClip>,
    /// From the slowest to the fastest. Each begins as the left heel strikes.
    pub gaits: Vec<BakedGait>,
    /// Down and then up, with the slope that they are for. A character has none.
    pub slopes: Vec<(f32, BakedGait)>,
    /// By the indices of [`Figure::action`].
    pub actions: Vec<BakedAction>,
    /// The first frame is the saddest stance, the second the usual one, and the third the gladdest.
    pub moods: Option<SampledClip>,
    /// The action in which the figure crouches to reach the ground.
    pub crouching: Option<usize>,
}

pub struct BakedGait {
    pub speed: f32,
    pub clip: SampledClip,
}

pub struct BakedAction {
    pub clip: SampledClip,
    /// Whether it is played once. Otherwise it repeats.
    pub is_once: bool,
    /// Whether it is for the whole body even as an action.
    pub is_posture: bool,
}

struct Incline(f32);

impl Ground for Incline {
    /// The feet stay level, as on stairs.
    fn foothold(&self, point: Vec3) -> Foothold {
        Foothold { point: point.with_y(self.0 * point.z), gradient: Vec3::ZERO, tread: None }
    }
}

struct Treadmill<'a> {
    figure: &'a Figure,
    animator: Animator,
    input: Input<'a>,
    slope: f32,
    pose: Pose,
}

impl<'a> Treadmill<'a> {
    fn new(figure: &'a Figure, manner: u64, input: Input<'a>) -> Treadmill<'a> {
        let animator = Animator::new(figure, Appearance { outfit: 0, scale: 1.0, manner });
        Treadmill { figure, animator, input, slope: 0.0, pose: Pose::default() }
    }

    fn pose_at(&mut self, time: f64) {
        let metres = self.input.velocity.z * time as f32;
        self.input = Input { time, position: Vec3::new(0.0, self.slope * metres, metres), ..self.input };
        self.animator.pose(self.figure, &self.input, &mut self.pose);
    }

    /// Records from the present time on.
    fn record(&mut self, seconds: f32, intervals: usize, tick: f64) -> SampledClip {
        let mut clip = SampledClip { seconds, ..SampledClip::default() };
        let (start, interval) = (self.input.time, f64::from(seconds) / intervals as f64);
        let ticks = (interval / tick).ceil() as usize;
        for tick in 0..=intervals * ticks {
            self.pose_at(start + interval * tick as f64 / ticks as f64);
            if tick % ticks == 0 {
                clip.push(&self.pose, &self.figure.sliding);
            }
        }
        clip
    }

    fn run_to_left_strike(&mut self) -> f64 {
        let mut was_planted = true;
        while std::mem::replace(&mut was_planted, self.animator.planted_feet()[0]) || !was_planted {
            self.pose_at(self.input.time + TICK);
        }
        self.input.time
    }
}

fn intervals_of(seconds: f32) -> usize {
    ((seconds * ACTION_RATE).round() as usize).clamp(1, MOST_INTERVALS)
}

impl Baked {
    pub fn of(figure: &Figure) -> Baked {
        let Motion::Clips(clips) = &figure.motion else { return Baked::of_human(figure) };
        let resampled = |clip: &SampledClip, intervals: usize, from: Option<f32>| {
            let mut pose = Pose::at_rest(&figure.joints);
            let mut baked = SampledClip { seconds: clip.seconds, ..SampledClip::default() };
            for frame in 0..=intervals {
                let share = frame as f32 / intervals as f32;
                clip.blend_into(
                    &mut pose,
                    &figure.sliding,
                    from.map_or(share, |from| (from + share).fract()),
                    |_| 1.0,
                );
                baked.push(&pose, &figure.sliding);
            }
            baked
        };
        let whole = |clip: &SampledClip| resampled(clip, intervals_of(clip.seconds), None);
        let gaits = clips.gaits.iter();
        let actions = clips.actions.iter().map(|(_, clip)| clip);
        Baked {
            stances: vec![whole(&clips.standing)],
            gaits: gaits
                .map(|it| BakedGait {
                    speed: it.speed,
                    clip: resampled(&it.clip, GAIT_INTERVALS, Some(it.strike)),
                })
                .collect(),
            slopes: Vec::new(),
            actions: actions
                .map(|it| BakedAction { clip: whole(it), is_once: !it.is_cycle(), is_posture: false })
                .collect(),
            moods: None,
            crouching: None,
        }
    }

    fn of_human(figure: &Figure) -> Baked {
        let stance = |manner| {
            Treadmill::new(figure, manner, Input::default()).record(IDLE_SECONDS, MOST_INTERVALS, 1.0)
        };
        let mut moods = SampledClip { seconds: 1.0, ..SampledClip::default() };
        for mood in [-1.0, 0.0, 1.0] {
            let mut treadmill = Treadmill::new(figure, 0, Input { mood, ..Input::default() });
            treadmill.pose_at(0.0);
            moods.push(&treadmill.pose, &figure.sliding);
        }
        Baked {
            stances: (0..STANCES.len() as u64).map(stance).collect(),
            gaits: SPEEDS.map(|speed| human_gait(figure, speed, 0.0)).into(),
            slopes: [-SLOPE, SLOPE].map(|slope| (slope, human_gait(figure, CLIMBING_SPEED, slope))).into(),
            actions: (0..ACTIONS.len()).map(|index| human_action(figure, index)).collect(),
            moods: Some(moods),
            crouching: Some(CROUCHING),
        }
    }
}

fn human_gait(figure: &Figure, speed: f32, slope: f32) -> BakedGait {
    let ground = Incline(slope);
    let input = Input { velocity: Vec3::Z * speed, ground: Some(&ground), ..Input::default() };
    let mut treadmill = Treadmill { slope, ..Treadmill::new(figure, 0, input) };
    treadmill.record(WARM_UP as f32, 1, 0.04);
    let first = treadmill.run_to_left_strike();
    let seconds = (treadmill.run_to_left_strike() - first) as f32;
    let mut clip = treadmill.record(seconds, GAIT_INTERVALS, TICK);
    clip.close();
    BakedGait { speed, clip }
}

fn human_action(figure: &Figure, index: usize) -> BakedAction {
    let action = &ACTIONS[index];
    let input = Input {
        action: Some(Action { name: action.names[0], start: 0.0, length: None }),
        ..Input::default()
    };
    let is_posture = index <= CROUCHING;
    let mut treadmill = Treadmill::new(figure, 0, input);
    // Standing about would not repeat with the action.
    treadmill.animator.keep_still();
    let mut clip =
        treadmill.record(action.seconds, if is_posture { 1 } else { intervals_of(action.seconds) }, 1.0);
    if !action.is_once {
        clip.close();
    }
    BakedAction { clip, is_once: action.is_once, is_posture }
}
