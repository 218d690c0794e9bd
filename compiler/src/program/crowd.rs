//! What a scene says of groups: their traits, their errands, and the rules by which they react.
//!
//! The tests of rules, and whatever is drawn for each member, are IR. Errands are lists, because
//! groups draw, borrow and swap them while they run.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::Span;
use crate::frame::{LayoutId, header};
use crate::ir::{FunctionId, Recollection};

/// The words of a group's frame. A machine's header comes first, for functions that read a clock.
pub mod words {
    use super::header;

    /// The group itself.
    pub const GROUP: u32 = header::SIZE;
    /// The declared group that it is, or came from.
    pub const FAMILY: u32 = GROUP + 1;
    pub const EMOTION: u32 = GROUP + 2;
    pub const STATUS: u32 = GROUP + 3;
    /// A vec: where its leader, or its first member, is in this step. NaN if it has nobody.
    pub const POSITION: u32 = GROUP + 4;
}

/// The sets of events in a group's frame, which follow its words.
#[derive(Copy, Clone, Debug)]
pub enum EventSet {
    /// Those that are `MATCHED` in this step.
    Matched,
    /// Those that a machine or a reaction has raised for this step.
    Raised,
    /// Those of `Raised` that came from a machine.
    Sent,
    NextMatched,
    NextSent,
}

#[derive(Clone, Debug, Default)]
pub struct Crowd {
    /// The emotions' names, from the lowest to the highest.
    pub emotions: Vec<String>,
    /// What idle agents play, from the lowest emotion to the highest. Each is an index into `Program::strings`.
    pub idle_actions: [u32; 4],
    /// Status `n` is at `n - 1`.
    pub statuses: Vec<String>,
    /// The shares of the crowd, in one list for each kind of trait.
    pub deals: Vec<Vec<(Share, Trait)>>,
    pub sociology: bool,
    /// Whether anything asks what a group remembers.
    pub has_memory: bool,
    /// Each thing that a rule asks whether a group remembers, with the word of the group's frame that has the answer.
    pub asked: Vec<((Recollection, u64), u32)>,
    /// Whether any rule reads `words::POSITION`.
    pub reads_position: bool,
    pub reactions: Vec<Reaction>,
    pub rules: Vec<Rule>,
    pub chapters: Vec<Chapter>,
    /// The layout of a group's frame.
    pub layout: LayoutId,
    /// The size of a set of events.
    pub event_words: u32,
    /// The functions of all `Amount`s, each with the fingerprint and the span of its text.
    pub draws: Vec<(FunctionId, u64, Span)>,
}

impl Crowd {
    pub const EMOTIONS: [&str; 5] = ["SAD", "CALM", "REGULAR", "HAPPY", "EXPLOSIVE"];
    /// How near `NEAR` is, and how far a leader perceives, in metres.
    pub const NEAR: f64 = 3.0;
    pub const USUAL_MEMORY: usize = 8;
    pub(crate) const IDLE_ACTIONS: [&str; 4] = ["slump", "stretch", "wave", "dance"];

    pub fn default_emotion(&self) -> u32 {
        (self.emotions.len() as u32 - 1) / 2
    }

    /// An emotion as a script has it: a float from 0 to 1.
    pub fn level(&self, emotion: u32) -> f64 {
        f64::from(emotion) / (self.emotions.len() - 1) as f64
    }

    pub fn emotion_at(&self, level: f64) -> u32 {
        (level * (self.emotions.len() - 1) as f64).round() as u32
    }

    pub fn offset_of(&self, set: EventSet) -> u32 {
        words::POSITION + 2 + set as u32 * self.event_words
    }
}

/// A value for each member.
#[derive(Copy, Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Amount {
    Fixed(f64),
    Drawn(FunctionId, #[serde(skip)] Span),
}

#[derive(Copy, Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Keyframe {
    /// An index into `Program::strings`.
    pub name: u32,
    pub seconds: Amount,
}

/// What is done at an action point.
#[derive(Clone, Debug)]
pub struct Service {
    pub keyframe: Keyframe,
    /// Whether it serves one at a time.
    pub is_individual: bool,
    /// Where the others wait, from the front.
    pub line: Vec<[f64; 2]>,
}

/// Something that each member does for itself. Places and groups are indices into the scene's.
#[derive(Copy, Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Task {
    GoTo(u32),
    /// Goes to the quickest of the places with that tag.
    GoToAny(u32),
    Apply(u32),
    /// An index into `Objects::interactions`.
    Interact(u32),
    /// Steps onto an object, or off with `None`.
    Attach(Option<u32>),
    Wait(Amount),
    Play(Keyframe),
    Leave,
    /// Stands somewhere in the place, for ever.
    Gather {
        place: u32,
        look_at: Option<u32>,
    },
    /// Keeps up with that group, for ever.
    Trail(u32),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Errand {
    pub tasks: Vec<Task>,
    pub repeats: bool,
}

#[derive(Copy, Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Formation {
    Line,
    Column,
    Wedge,
    Circle,
}

/// Something that a group is given. `None` and `false` switch a behaviour off.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Trait {
    Emotion(u32),
    Status(u32),
    /// Which member leads, counted from 0.
    Leader(u64),
    Goals(Arc<Errand>),
    Flocking(bool),
    /// The group, and whether it is followed only for spells.
    Following(Option<(u32, bool)>),
    GoalChanging(bool),
    /// The place, and the one to look at.
    Attraction(Option<(u32, Option<u32>)>),
    /// The place, and whether it repels. Switching off with no place applies to all places.
    Repulsion(Option<u32>, bool),
    Split(bool),
    Adaptability(bool),
    SafeWandering(bool),
    Formation(Option<Formation>),
}

impl Trait {
    pub fn is_same_kind(&self, other: &Trait) -> bool {
        std::mem::discriminant(self) == std::mem::discriminant(other)
    }
}

#[derive(Copy, Clone, Debug, PartialEq)]
pub enum Share {
    /// A fraction of all people, from 0 to 1.
    Part(f64),
    /// A declared group.
    Group(u32),
}

#[derive(Clone, Debug)]
pub struct Reaction {
    pub name: String,
    pub lines: Vec<Line>,
    /// The words of a group's frame to set when the reaction has finished: one for each rule that tests that.
    pub finished: Vec<u32>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Line {
    /// The next line waits until all members have done it.
    Errand(Arc<Errand>),
    Change(Trait),
    /// An index into `Program::strings`.
    Posture(u32),
    /// Raises an event.
    Activate(u32),
}

/// An event that is declared, or that a reaction answers.
#[derive(Clone, Debug)]
pub struct Rule {
    pub event: u32,
    /// Indices into `Crowd::reactions`.
    pub reactions: Vec<u32>,
    /// The word of a group's frame that says whether the rule has matched and its tests still hold.
    pub holds: Option<u32>,
}

/// Rules with no scenario written between them.
#[derive(Clone, Debug)]
pub struct Chapter {
    /// How many scenarios run before it.
    pub after: usize,
    /// Works out, once in a step, the tests that are the same for all groups.
    pub shared: FunctionId,
    /// Takes an index, and tests the rules from there on, on a group's frame. Gives the index after the first that
    /// matches, or 0.
    pub each: FunctionId,
    pub span: Span,
}
