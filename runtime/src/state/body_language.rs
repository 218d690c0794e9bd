//! Where an agent looks, what its hands do, and its posture. No movement depends on them.

use crowdc_compiler::ir::HandShape;
use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::state::handle::Handle;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct BodyLanguage {
    pub gaze: Option<Gaze>,
    /// The strings that `set_posture` and a gesture have given, or 0. The gesture's counts first.
    pub posture: u32,
    pub gesture_posture: u32,
    /// The left, and then the right.
    pub hands: [Hand; 2],
}

/// An agent and an object each come with a height above their feet.
#[derive(Copy, Clone, PartialEq, Serialize, Deserialize)]
pub enum Gaze {
    Point(DVec3),
    Agent(Handle, f64),
    Object(u32, f64),
}

#[derive(Copy, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Hand {
    pub reach: Option<Reach>,
    pub holds: Option<PartName>,
}

/// The hand stays on its target after those steps.
#[derive(Copy, Clone, PartialEq, Serialize, Deserialize)]
pub struct Reach {
    pub target: ReachTarget,
    pub shape: HandShape,
    pub began: u64,
    pub steps: u64,
}

#[derive(Copy, Clone, PartialEq, Serialize, Deserialize)]
pub enum ReachTarget {
    Ahead,
    Mouth,
    Point(DVec3),
    /// A point of a part, in that part's coordinates at rest.
    Part(PartName, DVec3),
}

/// A part goes by its name, so that it outlasts an edit of its object.
#[derive(Copy, Clone, PartialEq, Serialize, Deserialize)]
pub struct PartName {
    /// `None` once the object is gone.
    pub object: Option<u32>,
    /// An index into `Program::strings`.
    pub name: u32,
    pub item: u32,
}

impl BodyLanguage {
    /// Ends what gestures have begun. What the hands hold stays in them.
    pub fn end_gestures(&mut self) {
        self.gesture_posture = 0;
        self.lower_hands();
    }

    pub fn lower_hands(&mut self) {
        for hand in &mut self.hands {
            hand.reach = None;
        }
    }
}
