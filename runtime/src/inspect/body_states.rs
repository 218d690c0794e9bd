//! What a body is doing, for those who animate it. The public library shows these types as they are.

use crowdc_compiler::ir::HandShape;
use crowdc_motion::Slot;
use glam::DVec3;

use crate::inspect::Inspector;
use crate::inspect::objects::ObjectState;
use crate::state::agent::Action;
use crate::state::body_language::{self as kept, Gaze, ReachTarget};

/// What an agent's body is doing. Times are in seconds since step 0, and points are x, y and height.
#[derive(Copy, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct BodyState<'w> {
    /// The agent's id.
    pub id: u64,
    /// The latest action that is underway: an `ACTION`, a `play`, a keyframe or a gesture.
    pub clip: Option<Clip<'w>>,
    /// From a gesture, or else from `set_posture`, or else from its group's `POSTURE`.
    pub posture: Option<&'w str>,
    /// Its group's emotion, from −1 for the lowest, through 0 for the default, to 1 for the highest.
    pub mood: f32,
    /// How far its legs are through a cycle of two steps, from 0 up to 1. The left heel strikes at 0.
    pub gait_phase: f32,
    /// The velocity that its own legs gave it in the last step, without that of an escalator, a lift or a bus.
    pub gait_velocity: [f32; 2],
    /// The point that a hand is reaching for, or else that of `look_at`.
    pub gaze: Option<[f64; 3]>,
    /// The left hand, and then the right.
    pub hands: [Hand<'w>; 2],
}

/// An action, with its timing.
#[derive(Copy, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Clip<'w> {
    /// The action's name.
    pub name: &'w str,
    /// When it began.
    pub start: f64,
    /// How long it will take, unless it is cut short. An `ACTION` with no `DURATION` has none.
    pub length: Option<f64>,
}

/// What one hand is doing.
#[derive(Copy, Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Hand<'w> {
    /// Where it is going, or has come to.
    pub reach: Option<Reach>,
    /// What an object has handed over.
    pub holds: Option<Held<'w>>,
}

/// A hand's movement to a target, on which it then stays.
#[derive(Copy, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Reach {
    /// Where it goes.
    pub target: HandTarget,
    /// How it holds its fingers there.
    pub shape: HandShape,
    /// When it set off.
    pub start: f64,
    /// The length of its gesture, by the end of which it is there.
    pub length: f64,
}

/// Where a hand goes.
#[derive(Copy, Clone, Debug, PartialEq)]
pub enum HandTarget {
    /// A point of the world. It moves with the part that it lies on.
    Point([f64; 3]),
    /// The agent's own mouth.
    Mouth,
    /// Somewhere in front of the agent, for a gesture that names no target.
    Ahead,
}

/// A part of an object in somebody's hand.
#[derive(Copy, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Held<'w> {
    /// The index of the object that handed it over, unless an edit has removed that.
    pub object: Option<usize>,
    /// The part's name.
    pub part: &'w str,
    /// Its index in an array of parts, or else 0.
    pub item: u32,
}

impl<'w> Inspector<'w> {
    pub fn body_state(&self, slot: Slot) -> BodyState<'w> {
        let (shared, program) = (self.shared, &*self.shared.program);
        let resident = shared.resident_in(slot);
        let agent_state = &self.tables[resident.table as usize].agent_states[resident.row as usize];
        let group_posture = resident.group.and_then(|group| self.crowd.conducts[group as usize].posture);
        // A group's posture is among the actions, for the trace's sake.
        let is_clip =
            |it: &&Action| it.owner.is_some() || it.timing.steps > 0 || Some(it.name) != group_posture;
        let clip = agent_state.actions.iter().rfind(is_clip).map(|action| Clip {
            name: action.name(program),
            start: self.seconds_in(action.timing.began),
            length: (action.timing.steps > 0).then(|| self.seconds_in(action.timing.steps)),
        });
        let stroll = self.objects.moving.strolls.get(&resident.agent).copied().unwrap_or_default();
        let mut state = BodyState {
            id: resident.agent.id(),
            clip,
            posture: group_posture.map(|name| &*program.strings[name as usize]),
            mood: resident.group.map_or(0.0, |group| self.mood_of(shared.state.groups[group].emotion)),
            gait_phase: shared.motion.phase(slot),
            gait_velocity: (shared.motion.walking_velocity(slot) + stroll).into(),
            gaze: None,
            hands: Default::default(),
        };
        if let Some(own) = &agent_state.body_language {
            let posture = [own.gesture_posture, own.posture].into_iter().find(|&name| name != 0);
            state.posture = posture.map(|name| &*program.strings[name as usize]).or(state.posture);
            state.hands = own.hands.map(|hand| self.hand(hand));
            state.gaze = reached_for(&state.hands).or_else(|| self.gaze(own.gaze?));
        }
        state
    }

    fn seconds_in(&self, steps: u64) -> f64 {
        (steps as f64 * self.shared.program.scene.dt * 1e9).round() / 1e9
    }

    fn mood_of(&self, emotion: u32) -> f32 {
        if emotion == self.shared.program.crowd.default_emotion() {
            0.0
        } else {
            self.shared.mood(emotion) as f32
        }
    }

    fn gaze(&self, gaze: Gaze) -> Option<[f64; 3]> {
        let motion = &self.shared.motion;
        let point = match gaze {
            Gaze::Point(point) => point,
            Gaze::Object(object, height) => self.shared.object_spot(object) + DVec3::Z * height,
            Gaze::Agent(agent, height) => {
                self.shared.resident(agent)?;
                motion.position(agent.slot()).extend(motion.height(agent.slot()) + height)
            }
        };
        Some(point.into())
    }

    fn hand(&self, hand: kept::Hand) -> Hand<'w> {
        let reach = hand.reach.map(|reach| Reach {
            target: match reach.target {
                ReachTarget::Ahead => HandTarget::Ahead,
                ReachTarget::Mouth => HandTarget::Mouth,
                ReachTarget::Point(point) => HandTarget::Point(point.into()),
                ReachTarget::Part(part, point) => ObjectState::find_part(self.shared, part)
                    .map_or(HandTarget::Ahead, |part| HandTarget::Point(part.in_world(point).into())),
            },
            shape: reach.shape,
            start: self.seconds_in(reach.began),
            length: self.seconds_in(reach.steps),
        });
        let holds = hand.holds.map(|part| Held {
            object: part.object.map(|object| object as usize),
            part: &self.shared.program.strings[part.name as usize],
            item: part.item,
        });
        Hand { reach, holds }
    }
}

/// The point of the reach that began last, if it has one.
fn reached_for(hands: &[Hand; 2]) -> Option<[f64; 3]> {
    let latest = hands.iter().filter_map(|hand| hand.reach).max_by(|a, b| a.start.total_cmp(&b.start))?;
    if let HandTarget::Point(point) = latest.target { Some(point) } else { None }
}
