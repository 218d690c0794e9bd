//! Smart objects: their types, those that a scene places, and their behaviours as routines.
//!
//! The states of all objects lie one after another in `Area::Objects`. A process has a frame of its own.

pub use crowdc_grammar::sobj::shape::Shape;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::frame::LayoutId;
use crate::ir::FunctionId;
use crate::program::conditions::Parts;
use crate::scene::Point;
use crate::{Span, Type};

/// The words at the start of each object's state. A *spot* is three floats: x, y and height.
pub mod state {
    /// The spot at which the object was placed.
    pub const ORIGIN: u32 = 0;
    /// A spot: how far the object has moved from its origin.
    pub const SHIFT: u32 = 3;
    /// A vec: where its x axis points.
    pub const AXIS: u32 = 6;
    /// How many processes wait in its `Acquire`s.
    pub const WAITING: u32 = 8;
    pub const SIZE: u32 = 9;

    /// A `POS` is a spot as it was placed, and then a float: 1 if it moves with the object, else 0.
    pub const POSITION_WORDS: u32 = 4;
}

/// The words at the start of each process's frame. A machine's header comes first, for functions that
/// read a clock.
pub mod process {
    use crate::frame::header;

    /// Where the state of the process's object begins.
    pub const BASE: u32 = header::SIZE;
    /// Whether the process has written to that state since the runtime last cleared this.
    pub const CHANGED: u32 = BASE + 1;
    /// A [`Cue`](crate::ir::Cue).
    pub const CUE: u32 = BASE + 2;
    /// The index that an `AcquireAny` has got.
    pub const ANSWER: u32 = BASE + 3;
    /// The size of the header. The behaviour's parameters follow it.
    pub const SIZE: u32 = BASE + 4;
}

#[derive(Copy, Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RoutineId(pub u32);

#[derive(Clone, Debug, Default)]
pub struct Objects {
    pub types: Vec<ObjectType>,
    /// A script's value for an object is its index here, plus 1.
    pub placed: Vec<Object>,
    pub routines: Vec<Routine>,
    pub requests: Vec<Request>,
    /// The interactions that goals and reactions ask for.
    pub interactions: Vec<Interaction>,
    /// Each object that a rule asks whether a group has used, with the word of the group's frame that has the answer.
    pub asked: Vec<(u32, u32)>,
    /// The first values of `Area::Objects`.
    pub words: Vec<u64>,
}

impl Objects {
    pub fn routine(&self, id: RoutineId) -> &Routine {
        &self.routines[id.0 as usize]
    }

    /// Whether people go through a passage of that object on foot, over the ground between its ends.
    pub fn is_walked(&self, object: u32, passage: &Passage) -> bool {
        !self.type_of(object).moves && !self.routine(passage.routine).attaches
    }

    pub fn type_of(&self, object: u32) -> &ObjectType {
        &self.types[self.placed[object as usize].ty as usize]
    }
}

#[derive(Clone, Debug, Default)]
pub struct ObjectType {
    pub name: String,
    pub layout: LayoutId,
    /// What the type declares, in the order of their offsets.
    pub things: Vec<Thing>,
    /// The routines with `DoAlways`.
    pub always: Vec<RoutineId>,
    /// The routines that an agent tries in turn when no behaviour is named.
    pub usual: Vec<RoutineId>,
    /// Whether it has a `MoveTo`.
    pub moves: bool,
}

impl ObjectType {
    /// The thing in which that word of its state lies.
    pub fn thing_at(&self, offset: u32) -> &Thing {
        &self.things[self.things.partition_point(|thing| thing.offset <= offset) - 1]
    }
}

/// Something that an object declares, or an array of them.
#[derive(Clone, Debug)]
pub struct Thing {
    pub name: String,
    pub kind: ThingKind,
    pub offset: u32,
    pub length: Option<u32>,
    /// The words of one item.
    pub stride: u32,
    pub shape: Option<Shape>,
}

#[derive(Copy, Clone, Debug, PartialEq, Eq)]
pub enum ThingKind {
    Variable,
    Position,
    /// Its word says whether it is shown.
    Part,
    Gesture,
    /// Its word runs from 0 to 1.
    Command,
    /// Its word runs from 0 to 1.
    Shape,
    /// Its word is a count.
    Sensor,
}

/// What a command does to a part as its value runs from 0 to 1. Both are given as offsets.
#[derive(Copy, Clone, Debug)]
pub struct Movement {
    pub command: u32,
    pub part: u32,
    /// How far the part moves, in the object's own coordinates: x, y and height.
    pub translation: [f64; 3],
    pub degrees: f64,
    /// A point of the line that the part turns about, and that line's direction, of unit length.
    pub hinge: [f64; 3],
    pub axis: [f64; 3],
}

/// What a `PART` looks like at rest, in its object's own coordinates.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PartForm {
    /// It may be empty.
    pub outline: Vec<Point>,
    /// The height of its underside.
    pub base: f64,
    pub tall: Option<f64>,
    /// How far each item lies from the outline. It has one spot for all, one for each, or none.
    pub spots: Vec<[f64; 3]>,
    pub is_round: bool,
    /// In sRGB.
    pub colour: Option<[u8; 3]>,
    /// Whether it stays where it is when the object moves.
    pub is_fixed: bool,
}

impl PartForm {
    pub fn spot(&self, item: u32) -> [f64; 3] {
        self.spots.get(item as usize).or(self.spots.first()).copied().unwrap_or_default()
    }
}

/// One object of the scene. Its points are the scene's.
#[derive(Clone, Debug, Default)]
pub struct Object {
    pub name: String,
    pub span: Span,
    /// An index into `Objects::types`.
    pub ty: u32,
    /// Where its state begins.
    pub base: u32,
    /// On a process's frame, draws the first values that are not constant.
    pub initialise: Option<FunctionId>,
    pub footprints: Vec<Footprint>,
    /// The `TALL` of each footprint, or infinity. It is apart so that an edit which changes it leaves the object the same.
    pub footprint_heights: Vec<f64>,
    /// The sensors, each with the offset of its count.
    pub sensors: Vec<(Outline, u32)>,
    /// The waiting lines, each with the offset of the thing that it is for, unless it is for all.
    pub lines: Vec<(Outline, Option<u32>)>,
    pub passages: Vec<Passage>,
    /// The direction that an agent faces at each `POS` with an `ORIENTATION`, by the position's offset.
    pub orientations: Vec<(u32, Point)>,
    /// One for each `PART`.
    pub forms: Vec<Arc<PartForm>>,
    pub movements: Vec<Movement>,
}

/// Points of an object, as it was placed.
#[derive(Clone, Debug)]
pub struct Outline {
    pub points: Vec<Point>,
    pub height: f64,
    /// Whether the points stay where they are when the object moves.
    pub is_fixed: bool,
}

#[derive(Clone, Debug)]
pub struct Footprint {
    pub outline: Outline,
    /// The offset of a boolean: the footprint is a wall only while that is true.
    pub condition: Option<u32>,
}

#[derive(Clone, Debug)]
pub struct Passage {
    /// The spots at which the passage begins and ends.
    pub ends: [[f64; 3]; 2],
    pub routine: RoutineId,
    pub arguments: Vec<u64>,
    /// The cost for routing, in seconds for each agent that is ahead.
    pub cost: f64,
}

/// A behaviour, for arguments of certain types.
#[derive(Clone, Debug)]
pub struct Routine {
    /// An index into `Program::strings`.
    pub name: u32,
    pub ty: u32,
    /// The types of its arguments.
    pub given: Vec<Type>,
    pub layout: LayoutId,
    /// Goes on as far as it can, and gives an `Ending`.
    pub run: FunctionId,
    /// Runs the `ON_CANCEL` blocks that are armed.
    pub cancel: FunctionId,
    /// Whether a process can begin with it.
    pub is_root: bool,
    /// Whether it can come to be on offer although its object's state stays the same.
    pub must_poll: bool,
    /// Whether it, or a behaviour that it does, has an `Attach`.
    pub attaches: bool,
    /// The offsets of the `VAR`s to which it, or a behaviour that it does, writes.
    pub writes: Vec<u32>,
    pub debug_info: Arc<DebugInfo>,
}

/// What a debugger needs to know of a routine.
#[derive(Debug)]
pub struct DebugInfo {
    /// On the routine's frame, takes an index into `tests` and gives whether that holds. Only the interpreter runs it.
    pub test: FunctionId,
    /// Tests of `CheckVar`s and `WaitVar`s, each with its parts if it has several.
    pub tests: Vec<(Span, Option<Parts>)>,
    /// The tests that say whether it is on offer, or `None` if agents cannot ask for it.
    pub offer: Option<Vec<OfferTest>>,
    /// The offset of the word that says at which of `waits` it is, from 1.
    pub point: u32,
    pub waits: Vec<Wait>,
}

#[derive(Copy, Clone, Debug)]
pub enum OfferTest {
    /// An index into `DebugInfo::tests`.
    Known(u32),
    /// It reads `self` or a parameter.
    DependsOnCaller(Span),
}

/// A line at which a process can be between two steps.
#[derive(Copy, Clone, Debug)]
pub enum Wait {
    Command(Span),
    /// A `WaitVar`, with an index into `DebugInfo::tests`.
    Test(u32),
    /// A `DoBehavior`, with the offset of the called routine's frame.
    Call(RoutineId, u32),
}

/// What a script asks of an object whose type it may not know.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Request {
    /// The behaviour's name as an index into `Program::strings`, or 0 if the script names none.
    pub name: u32,
    /// The routines to try, in order. Those of other types than the object's are passed over.
    pub routines: Vec<RoutineId>,
}

#[derive(Copy, Clone, Debug)]
pub struct Interaction {
    /// An index into `Objects::placed`.
    pub object: u32,
    /// An index into `Objects::requests`.
    pub request: u32,
    /// The function that writes the arguments after a machine's header, and how many words they take.
    pub arguments: Option<(FunctionId, u32)>,
    /// The fingerprint of its text.
    pub fingerprint: u64,
    pub span: Span,
}
