//! Follows one body from frame to frame.

use crowdc_models::Side;
use glam::Vec3;

use crate::character::Player;
use crate::figure::{Appearance, Figure, Motion};
use crate::human::Human;
use crate::input::Input;
use crate::looking::Looking;
use crate::maths::{easing, move_toward, turned, wrapped, yawed};
use crate::pose::{Pose, Transform};
use crate::reaching::Reaching;

/// A body that is faster than this leaves its posture.
pub(crate) const SHUFFLING: f32 = 0.3;
/// After a longer gap between two frames, in seconds, a body starts afresh.
const LONGEST_GAP: f64 = 1.0;
/// A body turns after its heading with this lag, and at no more than so many radians a second.
const TURNING_LAG: f32 = 0.12;
const FASTEST_TURN: f32 = 4.0;
/// That rate changes by no more than this in a second.
const SPINNING_UP: f32 = 30.0;
/// The least time that a full crouch takes.
const CROUCHING_SECONDS: f32 = 0.4;
/// At the mouth, a thing is tipped by so many radians.
const TIPPED: f32 = 0.9;
/// The lags with which the animation follows the velocity, the slope and the mood.
const VELOCITY_LAG: f32 = 0.1;
const SLOPE_LAG: f32 = 0.25;
const MOOD_LAG: f32 = 0.6;

/// The body's motion, smoothed. The first stage of a pose goes by this.
#[derive(Copy, Clone, Default)]
pub(crate) struct Drive {
    /// Since the last frame, or infinity at the first.
    pub seconds: f32,
    pub position: Vec3,
    /// How far the body has been carried since the last frame.
    pub carried: Vec3,
    pub yaw: f32,
    /// In radians a second.
    pub spin: f32,
    pub velocity: Vec3,
    /// The rise for each metre that it walks.
    pub slope: f32,
    pub mood: f32,
    pub scale: f32,
    pub crouch: f32,
    pub has_busy_hands: bool,
    /// Indices of the figure's actions.
    pub action: Option<Playing>,
    pub posture: Option<usize>,
}

#[derive(Copy, Clone, PartialEq)]
pub(crate) struct Playing {
    pub index: usize,
    pub start: f64,
    pub length: Option<f32>,
}

#[derive(Clone)]
enum Body {
    Human(Human),
    Character(Player),
}

/// The last name that was looked up among a figure's actions.
#[derive(Clone, Default)]
struct Lookup(String, Option<usize>);

impl Lookup {
    fn find(&mut self, figure: &Figure, name: &str) -> Option<usize> {
        if self.0 != name {
            *self = Lookup(name.into(), figure.action(name));
        }
        self.1
    }
}

/// It must always be given the figure that it was made for.
#[derive(Clone)]
pub struct Animator {
    /// The time and the `carried` of the last frame.
    last: Option<(f64, Vec3)>,
    drive: Drive,
    body: Body,
    hands: [Reaching; 2],
    looking: Looking,
    action: Lookup,
    posture: Lookup,
}

impl Animator {
    pub fn new(figure: &Figure, appearance: Appearance) -> Animator {
        Animator {
            last: None,
            drive: Drive { scale: appearance.scale, ..Drive::default() },
            body: match &figure.motion {
                Motion::Human => Body::Human(Human::new(appearance.manner)),
                Motion::Clips(_) => Body::Character(Player::new(appearance.manner)),
            },
            hands: Default::default(),
            looking: Looking::default(),
            action: Lookup::default(),
            posture: Lookup::default(),
        }
    }

    pub fn pose(&mut self, figure: &Figure, input: &Input, pose: &mut Pose) {
        self.follow(figure, input);
        let Drive { seconds, position, yaw, scale, action, .. } = self.drive;
        pose.placement = Transform { rotation: yawed(yaw), translation: position };
        pose.scale = scale;
        let mut is_busy = [false; 2];
        for (side, hand) in Side::BOTH.into_iter().zip(&mut self.hands) {
            if !hand.is_at_rest(input.hands[side as usize]) {
                hand.advance(pose, input, side, action.is_some(), seconds);
                is_busy[side as usize] = true;
            }
        }

        self.drive.has_busy_hands = is_busy.contains(&true);
        let crouch = if self.drive.has_busy_hands { Reaching::crouch_for(&self.hands) } else { 0.0 };
        self.drive.crouch = move_toward(self.drive.crouch, crouch, seconds / CROUCHING_SECONDS);
        let (joints, rig) = (&figure.joints[..], &figure.rig);
        pose.rest(joints);
        match (&mut self.body, &figure.motion) {
            (Body::Human(human), _) => human.pose(&self.drive, input, pose),
            (Body::Character(player), Motion::Clips(clips)) => {
                player.pose(figure, clips, &self.drive, input, pose)
            }
            (Body::Character(_), Motion::Human) => {}
        }

        let busy = Side::BOTH.into_iter().filter(|&side| is_busy[side as usize]);
        let arms = busy
            .filter_map(|side| Some((side, &self.hands[side as usize], rig.arms[side as usize].as_ref()?)));
        for (_, hand, arm) in arms.clone() {
            hand.shape_hand(pose, arm);
        }
        // Each hand has a second turn, since leaning for one takes the other's shoulder along.
        if let Some(spine) = rig.spine.filter(|_| self.drive.has_busy_hands) {
            for (_, hand, arm) in arms.clone().chain(arms.clone()) {
                hand.lean(pose, joints, arm, spine);
            }
        }
        if let Some(head) = rig.head {
            self.looking.turn_head(pose, joints, head, input.gaze, seconds);
        }
        for (side, hand, arm) in arms {
            hand.move_arm(pose, joints, arm, side, rig.head);
        }
    }

    fn follow(&mut self, figure: &Figure, input: &Input) {
        let last = self.last.replace((input.time, input.carried));
        let drive = &mut self.drive;
        drive.action = input.action.and_then(|it| {
            Some(Playing { index: self.action.find(figure, it.name)?, start: it.start, length: it.length })
        });
        drive.posture = input.posture.and_then(|name| self.posture.find(figure, name));
        let Some((time, carried)) =
            last.filter(|(time, _)| (0.0..=LONGEST_GAP).contains(&(input.time - time)))
        else {
            let Input { position, yaw, velocity, mood, .. } = *input;
            *drive = Drive {
                seconds: f32::INFINITY,
                position,
                carried: Vec3::ZERO,
                yaw,
                velocity,
                slope: 0.0,
                spin: 0.0,
                mood,
                ..*drive
            };
            (self.hands, self.looking) = Default::default();
            return;
        };
        let seconds = (input.time - time) as f32;
        drive.seconds = seconds;
        drive.carried = input.carried - carried;
        let walked = input.position - drive.position - drive.carried;
        let level = walked.with_y(0.0).length();
        let slope = if level > 0.05 * seconds { (walked.y / level).clamp(-1.0, 1.0) } else { 0.0 };
        drive.slope += (slope - drive.slope) * easing(seconds, SLOPE_LAG);
        drive.position = input.position;
        let turn = wrapped(input.yaw - drive.yaw) * easing(seconds, TURNING_LAG);
        let spin = (turn / seconds.max(1e-6)).clamp(-FASTEST_TURN, FASTEST_TURN);
        drive.spin = move_toward(drive.spin, spin, SPINNING_UP * seconds);
        drive.yaw = wrapped(drive.yaw + drive.spin * seconds);
        drive.velocity += (input.velocity - drive.velocity) * easing(seconds, VELOCITY_LAG);
        drive.mood += (input.mood - drive.mood) * easing(seconds, MOOD_LAG);
        // What fades for ever would end as subnormal numbers, which are slow.
        for value in [
            &mut drive.slope,
            &mut drive.mood,
            &mut drive.yaw,
            &mut drive.spin,
            &mut drive.velocity.x,
            &mut drive.velocity.z,
        ] {
            *value = if value.abs() < 1e-6 { 0.0 } else { *value };
        }
    }

    /// Keeps the built-in figure from shifting and glancing about as it stands.
    pub(crate) fn keep_still(&mut self) {
        if let Body::Human(human) = &mut self.body {
            human.is_restless = false;
        }
    }

    /// Where in the world that hand touches and holds things, in the last pose.
    pub fn grip(&self, figure: &Figure, pose: &Pose, side: Side) -> Option<Vec3> {
        let arm = figure.rig.arms[side as usize].as_ref()?;
        Some(
            pose.to_world(
                pose.joint(&figure.joints, arm.limb.end).apply(self.hands[side as usize].contact(arm)),
            ),
        )
    }

    /// The placement, about its middle, of a thing that is so tall and in that hand. It is upright, until it comes to the
    /// mouth. There it tips, with its rim at the lips.
    pub fn holding(&self, figure: &Figure, pose: &Pose, side: Side, tall: f32) -> Option<Transform> {
        let tipping = self.hands[side as usize].at_the_mouth();
        let tipping = tipping * tipping * tipping;
        let rotation = pose.placement.rotation * turned(Vec3::NEG_X, TIPPED * tipping);
        let translation = self.grip(figure, pose, side)? - rotation * Vec3::Y * 0.25 * tall * tipping;
        Some(Transform { rotation, translation })
    }

    /// The names of the last frame's action and posture, if the figure has no motion for them.
    pub fn unknown_names(&self) -> [Option<&str>; 2] {
        [&self.action, &self.posture].map(|Lookup(name, found)| found.is_none().then_some(name.as_str()))
    }

    /// Whether each foot of the built-in figure is on the ground, in the last pose.
    pub fn planted_feet(&self) -> [bool; 2] {
        match &self.body {
            Body::Human(human) => human.planted_feet(),
            Body::Character(_) => [false; 2],
        }
    }
}
