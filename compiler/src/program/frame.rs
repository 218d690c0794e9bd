//! Frames: the words in which machines, actions and globals keep all that outlives a step.
//!
//! A frame has a fixed size and holds no pointers, and both engines share it. Each field has a key
//! from the source, so that state can be hashed, and carried over to another layout.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::compounds::{Compounds, Shape};
use crate::{Span, Type, limits};

/// The words at the start of every machine's frame.
///
/// Times are in the machine's own steps, which stand still while it is suspended.
pub mod header {
    /// A [`Status`](super::Status).
    pub const STATUS: u32 = 0;
    pub const STATE: u32 = 1;
    /// How many steps the machine's clock is behind the world's.
    pub const LAG: u32 = 2;
    pub const ENTERED_AT: u32 = 3;
    pub const MIN_AT: u32 = 4;
    pub const MAX_AT: u32 = 5;
    /// The delayed transition that waits, counted from 1.
    pub const WAITING: u32 = 6;
    pub const DUE_AT: u32 = 7;
    /// While the machine is suspended, the world's step after the one in which that began. Otherwise 0.
    pub const FROZEN: u32 = 8;
    /// Whether the machine's own parent suspended it, rather than one further up.
    pub const HELD: u32 = 9;
    /// The `MAX_AT` of a state with no bounds.
    pub const NEVER: i64 = i64::MAX / 2;
    /// The `STATE` of a machine that waits for the resources of its first state, or whose state an edit has taken
    /// away.
    pub const NO_STATE: i64 = -1;
    /// While a machine starts, fires or enters a state, its `DUE_AT` says so, in case a fault stops it halfway.
    pub const STARTING: i64 = -1;
    /// `WAITING` is then the transition.
    pub const FIRING: i64 = -2;
    pub const ENTERING: i64 = -3;
    /// The `DUE_AT` of a machine that has moved in this step already, while its failed turn is taken again.
    pub const HAS_MOVED: i64 = -4;
    /// The size of the header. The machine's parameters follow it.
    pub const SIZE: u32 = 10;
}

#[derive(Copy, Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MachineId(pub u32);

/// Where a machine is in its life. From `Fresh` on, it is alive.
#[derive(Copy, Clone, Debug, PartialEq, Eq)]
pub enum Status {
    Unstarted,
    Ended,
    /// Started, but yet to take its first step.
    Fresh,
    Running,
}

#[derive(Copy, Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct LayoutId(pub u32);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Layout {
    pub name: String,
    /// The offset at which its last field ends.
    pub size: u32,
    pub fields: Vec<Field>,
    /// The fingerprint of the text of the frame's `DO` or behaviour.
    #[serde(rename = "mark")]
    pub fingerprint: u64,
    /// Whether that code keeps an offset while it waits, which any edit may make wrong.
    pub is_fragile: bool,
    /// For a `DO`: the call at each resume point.
    #[serde(skip)]
    pub waits: Vec<Span>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Field {
    pub key: String,
    pub offset: u32,
    pub content: Content,
    /// If present, the field means something only while the word at that offset is in that range.
    pub live_while: Option<(u32, RangeInclusive<i64>)>,
}

#[derive(Copy, Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Content {
    Values {
        ty: Type,
        count: u32,
    },
    State(MachineId),
    /// One of that machine's transitions, counted from 1, or 0.
    Transition(MachineId),
    /// A set of events, one bit each.
    Events {
        words: u32,
    },
    Frame(LayoutId),
}

impl Content {
    /// That of a variable. An array that integers index is so many values.
    pub(crate) fn of(ty: Type, compounds: &Compounds) -> Content {
        match compounds.shape(ty) {
            Some(&Shape::Array { item, length, keys: None }) => Content::Values { ty: item, count: length },
            _ => Content::Values { ty, count: 1 },
        }
    }
}

impl Layout {
    /// Adds a field of `words` at the end, and gives its offset.
    pub(crate) fn push(&mut self, key: impl Into<String>, content: Content, words: u32) -> u32 {
        let offset = self.size;
        self.fields.push(Field { key: key.into(), offset, content, live_while: None });
        // Past the limit there is an error and no program, so offsets need only stay small.
        self.size = (offset + words).min(limits::FRAME_WORDS + 1);
        offset
    }

    pub(crate) fn push_variable(&mut self, key: impl Into<String>, ty: Type, compounds: &Compounds) -> u32 {
        self.push(key, Content::of(ty, compounds), ty.words())
    }

    pub(crate) fn push_values(&mut self, key: impl Into<String>, ty: Type, count: u32) -> u32 {
        self.push(key, Content::Values { ty, count }, ty.words() * count)
    }
}

/// A function that is given a field's key (outermost part first), its content and its words.
pub type Visitor<'a> = dyn FnMut(&[&str], Content, &[u64]) + 'a;
