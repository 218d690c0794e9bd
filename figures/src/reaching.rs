//! Takes a hand to its target. The trunk leans if the arm is too short.

use crowdc_models::{Joint, Side};
use glam::Vec3;

use crate::ik::{self, Pole};
use crate::input::{HandInput, Input, Target};
use crate::maths::{bump, mix, smoothstep, turned};
use crate::pose::Pose;
use crate::rig::{Arm, Grip, Head};

/// A hand takes no more and no less than this to get somewhere, and this long to come back.
const LONGEST_SECONDS: f32 = 0.9;
const SHORTEST_SECONDS: f32 = 0.25;
const RETURN_SECONDS: f32 = 0.55;
/// On its way, a hand rises by so many metres.
const ARC: f32 = 0.07;
/// Two hands in one gesture each keep this far to their own side of it.
const APART: f32 = 0.1;
/// The trunk leans once the arm would be this straight, by up to so many radians at a time.
const COMFORTABLE: f32 = 0.94;
const MOST_LEAN: f32 = 0.55;
const LEAN_ROUNDS: u32 = 3;

/// Where a hand is drawn to, as a weighted sum. The rest of the weight leaves it where the body has put it.
#[derive(Copy, Clone, Default)]
struct Pull {
    /// A point of the figure's own space, times `to_point`.
    point: Vec3,
    to_point: f32,
    to_mouth: f32,
    to_ahead: f32,
    grips: [f32; Grip::COUNT],
}

impl Pull {
    fn weight(&self) -> f32 {
        self.to_point + self.to_mouth + self.to_ahead
    }

    fn mixed(&self, other: &Pull, share: f32) -> Pull {
        Pull {
            point: self.point.lerp(other.point, share),
            to_point: mix(self.to_point, other.to_point, share),
            to_mouth: mix(self.to_mouth, other.to_mouth, share),
            to_ahead: mix(self.to_ahead, other.to_ahead, share),
            grips: std::array::from_fn(|grip| mix(self.grips[grip], other.grips[grip], share)),
        }
    }
}

/// What tells one errand of a hand from the next.
#[derive(Copy, Clone, Default, PartialEq)]
enum Errand {
    #[default]
    Resting,
    Carrying,
    /// With the reach's start, and whether it is to a point.
    Reaching(f64, bool),
}

#[derive(Clone, Default)]
pub struct Reaching {
    errand: Errand,
    /// The seconds that are left of the move to the present errand, and how long that move is.
    left: f32,
    length: f32,
    from: Pull,
    now: Pull,
}

impl Reaching {
    #[inline]
    pub fn is_at_rest(&self, hand: HandInput) -> bool {
        hand.reach.is_none() && !hand.is_holding && self.errand == Errand::Resting && self.left == 0.0
    }

    /// `seconds` have passed since the last call, or infinity before the first. `is_acting` says that the body plays a
    /// clip of its own, which a gesture with no target leaves alone.
    pub fn advance(&mut self, pose: &Pose, input: &Input, side: Side, is_acting: bool, seconds: f32) {
        let hand = input.hands[side as usize];
        let reach = hand.reach.filter(|reach| !is_acting || reach.target != Target::Ahead);
        let mut goal = Pull::default();
        let mut length = RETURN_SECONDS;
        let errand = if let Some(reach) = reach {
            match reach.target {
                Target::Point(point) => {
                    let is_shared =
                        input.hands.iter().all(|it| it.reach.is_some_and(|it| it.start == reach.start));
                    goal.point = pose.to_own(point) + Vec3::X * side.sign() * APART * f32::from(is_shared);
                    goal.to_point = 1.0;
                }
                Target::Mouth => goal.to_mouth = 1.0,
                Target::Ahead => goal.to_ahead = 1.0,
            }
            goal.grips[if reach.target == Target::Mouth { Grip::Eating } else { reach.grip } as usize] = 1.0;
            let elapsed = (input.time - reach.start) as f32 - seconds.min(LONGEST_SECONDS);
            length = (reach.length.min(LONGEST_SECONDS) - elapsed.max(0.0)).max(SHORTEST_SECONDS);
            Errand::Reaching(reach.start, goal.to_point > 0.0)
        } else if hand.is_holding && !is_acting {
            (goal.to_ahead, goal.grips[Grip::Grasp as usize]) = (1.0, 1.0);
            Errand::Carrying
        } else {
            Errand::Resting
        };
        if errand != self.errand {
            *self = Reaching { errand, left: length, length, from: self.now, now: self.now };
        }
        self.left = (self.left - seconds).max(0.0);
        let progress = if self.left > 0.0 { 1.0 - self.left / self.length } else { 1.0 };
        self.now = self.from.mixed(&goal, smoothstep(0.0, 1.0, progress));
        self.now.point.y += ARC * bump(progress) * self.now.to_point;
    }

    /// How far the figure must crouch, from 0 to 1. If one hand is low and the other high, the later reach decides.
    pub fn crouch_for([left, right]: &[Reaching; 2]) -> f32 {
        let start = |hand: &Reaching| if let Errand::Reaching(start, _) = hand.errand { start } else { -1.0 };
        let (earlier, later) = if start(left) > start(right) { (right, left) } else { (left, right) };
        later.crouch().max(earlier.crouch().min(later.most_crouch()))
    }

    fn crouch(&self) -> f32 {
        const UPRIGHT: f32 = 0.8;
        const LOWEST: f32 = 0.2;
        let Pull { point, to_point, .. } = self.now;
        ((UPRIGHT * to_point - point.y) / (UPRIGHT - LOWEST)).clamp(0.0, to_point)
    }

    /// How far the figure may crouch, and still reach with this hand.
    fn most_crouch(&self) -> f32 {
        let Pull { point, to_point, .. } = self.now;
        1.0 - ((point.y - 0.9 * to_point) / 0.6).clamp(0.0, to_point)
    }

    /// How far the hand is at the mouth, from 0 to 1.
    pub fn at_the_mouth(&self) -> f32 {
        self.now.to_mouth
    }

    /// The point of the hand that goes to the target, in the hand's space.
    pub fn contact(&self, arm: &Arm) -> Vec3 {
        let usual = arm.grips[Grip::Grasp as usize].contact;
        usual
            + arm
                .grips
                .iter()
                .zip(self.now.grips)
                .map(|(grip, share)| (grip.contact - usual) * share)
                .sum::<Vec3>()
    }

    fn target(&self, pose: &Pose, joints: &[Joint], arm: &Arm, head: Option<Head>) -> Vec3 {
        let natural = pose.joint(joints, arm.limb.end).apply(self.contact(arm));
        let shoulder = pose.joint(joints, arm.limb.upper).translation;
        let ahead = shoulder + pose.parent_rotation(joints, arm.limb.upper) * arm.ahead;
        let mouth = head.map_or(ahead, |head| pose.joint(joints, head.joint).apply(head.mouth));
        let Pull { point, to_mouth, to_ahead, .. } = self.now;
        let target = natural * (1.0 - self.now.weight()) + point + mouth * to_mouth + ahead * to_ahead;
        // On its way, a hand keeps clear of its shoulder, round which the elbow would have to whip.
        let crowding = (0.8 * arm.ahead.length() - target.distance(shoulder)).max(0.0);
        let progress = if self.left > 0.0 { self.left / self.length } else { 0.0 };
        target + Vec3::Z * crowding * 4.0 * progress * (1.0 - progress)
    }

    pub fn shape_hand(&self, pose: &mut Pose, arm: &Arm) {
        let mut sum = 1.0 - self.now.weight();
        for (grip, share) in arm.grips.iter().zip(self.now.grips).filter(|&(_, share)| share > 1e-6) {
            sum += share;
            for &(joint, rotation) in &grip.rotations {
                pose.rotations[joint] = pose.rotations[joint].lerp(rotation, share / sum.max(share));
            }
        }
    }

    pub fn lean(&self, pose: &mut Pose, joints: &[Joint], arm: &Arm, spine: usize) {
        if self.now.to_point < 1e-4 {
            return;
        }
        let waist = pose.joint(joints, spine).translation;
        let target = self.now.point / self.now.to_point - waist;
        let [mut shoulder, elbow] =
            [arm.limb.upper, arm.limb.lower].map(|it| pose.joint(joints, it).translation - waist);
        let tip = pose.joint(joints, arm.limb.end).apply(self.contact(arm)) - waist;
        let length = COMFORTABLE * (shoulder.distance(elbow) + elbow.distance(tip));
        let Some(axis) = shoulder.cross(target).try_normalize() else { return };
        let (rest, mut angle) = (shoulder, 0.0);
        let most = MOST_LEAN.min(rest.angle_between(target));
        for _ in 0..LEAN_ROUNDS {
            angle = (angle + (shoulder.distance(target) - length).max(0.0) / rest.length()).min(most);
            shoulder = turned(axis, angle) * rest;
        }
        pose.turn(joints, spine, turned(axis, angle * self.now.to_point));
    }

    pub fn move_arm(&self, pose: &mut Pose, joints: &[Joint], arm: &Arm, side: Side, head: Option<Head>) {
        let target = self.target(pose, joints, arm, head);
        let chest = pose.parent_rotation(joints, arm.limb.upper);
        let direction = chest * Vec3::new(0.4 * side.sign(), -0.9, 0.0).normalize();
        let pole = Pole { limb: chest * Vec3::Z, direction, weight: self.now.weight() };
        ik::solve(pose, joints, arm.limb, self.contact(arm), target, pole);
    }
}
