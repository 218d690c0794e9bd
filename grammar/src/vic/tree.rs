//! The syntax tree of a `.vic` file.
//!
//! A value is a number (with its sign), string, truth value, name, point, call or `.hpts` expression. Where the
//! tree says "point", it is an `ExprKind::Point`, `Invalid`, or an expression that should give a vec.

use std::collections::{BTreeMap, BTreeSet};

use crate::expression::{Binding, ExprId, ExprKind, Expressions, FilePath, MachineCall};
use crate::sobj::tree::BehaviorCall;
use crate::{Name, Span};

#[derive(Clone, Debug, Default)]
pub struct Module {
    pub items: Vec<Item>,
    pub expressions: Expressions,
    /// The names that are written like `gate[i]` or `row.origin`, by their first bytes, each read as an expression.
    pub computed_names: BTreeMap<u32, ExprId>,
    /// The first bytes of the coordinates that are written like `a (b)`. Each is read as a call, but is two
    /// coordinates if `a` names no function.
    pub spaced_calls: BTreeSet<u32>,
    pub comments: Vec<Span>,
    /// Words in text that did not parse. One of them may have been declared there, so a use of it
    /// is not reported as unknown.
    pub skipped_words: Vec<String>,
}

impl Module {
    /// The part of a name that is written out: all of a plain one, the `gate` of `gate[i]`, and none of `row.name`.
    pub fn stem(&self, name: &Name) -> Option<Name> {
        let Some(&(mut id)) = self.computed_names.get(&name.span.start) else { return Some(name.clone()) };
        loop {
            match &self.expressions[id].kind {
                ExprKind::Index { base, .. } => id = *base,
                ExprKind::Name(text) => {
                    return Some(Name { text: text.clone(), span: self.expressions[id].span });
                }
                _ => return None,
            }
        }
    }
}

#[derive(Clone, Debug)]
pub enum Item {
    Import(FilePath),
    Const {
        name: Name,
        value: ExprId,
    },
    Simulation {
        step: Option<ExprId>,
        duration: Option<ExprId>,
        seed: Option<ExprId>,
        span: Span,
    },
    /// `UNITS`: how many make a metre.
    Units {
        per_metre: f64,
        span: Span,
    },
    /// Walkable ground, with its `HEIGHT`.
    Walkable(Shape, Option<ExprId>),
    Mesh(Mesh),
    /// `OBSTACLE [HEIGHT h] shape [TALL t]`
    Obstacle {
        shape: Shape,
        height: Option<ExprId>,
        tall: Option<ExprId>,
    },
    Stairs(Stairs),
    Object(Object),
    Place(Place),
    Places(Places),
    Group(Group),
    Character(Character),
    Streets(Streets),
    Road(Road),
    /// `KEEP LEFT` or `KEEP RIGHT`
    Keep {
        is_left: bool,
        span: Span,
    },
    /// `SIGNALS AT points` and its like. Only a `ROUNDABOUT` has a `RADIUS`.
    Controls {
        control: Control,
        points: Points,
        radius: Option<ExprId>,
    },
    Scenario(MachineCall),
    /// `EMOTIONS a, b, …`
    Emotions(Vec<Name>),
    /// One share of a `CROWD_EMOTION`, `CROWD_STATUS` or `CROWD_SEMANTIC`.
    Deal(Share, Trait),
    /// `SET SOCIOLOGICAL_EFFECTS ON` or `OFF`
    Sociology(bool),
    Event(Event),
    Reaction(Reaction),
    /// `TABLE name FILE "path"`
    Table {
        name: Name,
        file: FilePath,
    },
    /// The head of a loop. Its body is the items up to the matching `End`, which every loop has.
    For(Loop),
    End(Span),
}

/// `CHARACTER name FILE "path"`, with its clauses in any order. The names of clips, bones and meshes may be strings.
#[derive(Clone, Debug)]
pub struct Character {
    pub name: Name,
    pub file: FilePath,
    pub tall: Option<ExprId>,
    pub plays: Vec<Name>,
    pub stands: Option<Name>,
    /// Each clip with the speed after its `AT`.
    pub walks: Vec<(Name, Option<ExprId>)>,
    /// Each action with its clip.
    pub clips: Vec<(Name, Name)>,
    /// Each bone with its joint.
    pub bones: Vec<(Name, Name)>,
    pub hides: Vec<Name>,
    /// Part of it did not parse, so what it lacks is not reported.
    pub broken: bool,
}

#[derive(Clone, Debug)]
pub struct Streets {
    /// That of the keyword.
    pub span: Span,
    pub source: StreetSource,
    pub layout: RoadLayout,
}

#[derive(Clone, Debug)]
pub enum StreetSource {
    File(FilePath),
    /// `GRID across BY up BLOCK spacing`
    Grid {
        blocks: [ExprId; 2],
        spacing: ExprId,
    },
}

/// `ROAD name ALONG points` or `RAILS name ALONG points`, with its clauses in any order.
#[derive(Clone, Debug)]
pub struct Road {
    pub name: Name,
    pub is_rails: bool,
    pub points: Points,
    pub layout: RoadLayout,
    pub tags: Vec<Name>,
}

#[derive(Clone, Debug, Default)]
pub struct RoadLayout {
    pub lanes: Option<ExprId>,
    pub limit: Option<ExprId>,
    pub pavement: Option<ExprId>,
    pub priority: Option<ExprId>,
    pub layer: Option<ExprId>,
    pub has_cycle_lanes: bool,
    pub is_one_way: bool,
    pub has_no_signals: bool,
    /// Kinds of vehicle.
    pub only: Vec<Name>,
}

#[derive(Copy, Clone, Debug, PartialEq, Eq)]
pub enum Control {
    Signals,
    Zebra,
    GiveWay,
    Roundabout,
}

/// What a `TRAFFIC` has beyond a group.
#[derive(Clone, Debug)]
pub struct Vehicles {
    /// It is missing only after an error.
    pub kind: Option<Name>,
    pub length: Option<ExprId>,
    pub width: Option<ExprId>,
    pub acceleration: Option<ExprId>,
    pub braking: Option<ExprId>,
    pub capacity: Option<ExprId>,
    /// Each stop with the seconds after its `AFTER`.
    pub serves: Vec<(Name, Option<ExprId>)>,
}

/// `FOR variable IN range`
#[derive(Clone, Debug)]
pub struct Loop {
    pub variable: Name,
    pub range: Range,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Range {
    /// `first..last`
    Numbers(ExprId, ExprId),
    /// The rows of a table.
    Rows(Name),
}

#[derive(Clone, Debug)]
pub enum Shape {
    Points(Points),
    File(PlanFile),
}

/// `FILE "path" [LAYER names] [WHERE property = values AND …] [THICKNESS t] [ROTATION degrees] [OFFSET point]`
#[derive(Clone, Debug)]
pub struct PlanFile {
    pub path: FilePath,
    pub filters: Vec<Filter>,
    pub thickness: Option<ExprId>,
    pub placement: Placement,
}

/// `WALKABLE MESH "path" [SLOPE degrees] [CLIMB c] [HEADROOM h]` or `WALKABLE NAVMESH "path"`, with a `Placement`.
#[derive(Clone, Debug)]
pub struct Mesh {
    pub path: FilePath,
    pub is_baked: bool,
    pub slope: Option<ExprId>,
    pub climb: Option<ExprId>,
    pub headroom: Option<ExprId>,
    pub placement: Placement,
}

/// What a plan's file has is turned about its origin, and then moved.
#[derive(Copy, Clone, Debug)]
pub struct Placement {
    pub rotation: Option<ExprId>,
    pub offset: Option<ExprId>,
}

/// A property, and the values of which it must have one. A `LAYER` tests the property `layer`.
#[derive(Clone, Debug)]
pub struct Filter {
    pub property: Name,
    pub values: Vec<Name>,
}

/// `PLACES [HEIGHT h] FILE …`, with the clauses of a place. It is unrolled into a `Place` for each outline.
/// `name REGION [HEIGHT h] FILE …` is the same, for a plan with one outline.
#[derive(Clone, Debug)]
pub struct Places {
    pub file: PlanFile,
    pub height: Option<ExprId>,
    /// What the places have in common. After `PLACES` its name is empty, and stands at the file's path.
    pub each: Place,
}

/// Which of a `PLACES` a place is.
#[derive(Clone, Debug)]
pub struct Drawn {
    pub index: usize,
    pub height: Option<ExprId>,
    pub thickness: Option<ExprId>,
    pub placement: Placement,
}

/// A list of at least one point.
#[derive(Clone, Debug)]
pub struct Points {
    pub points: Vec<ExprId>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Place {
    pub name: Name,
    /// A point.
    pub position: Option<ExprId>,
    /// A point.
    pub orientation: Option<ExprId>,
    /// `REGION`, or `ASSOCIATED_REGION`, whose count the parser has checked.
    pub region: Option<Points>,
    pub tags: Vec<Name>,
    pub speed_factor: Option<ExprId>,
    pub cost: Option<ExprId>,
    /// `TYPE INDIVIDUAL` is true and `TYPE SHARED` false.
    pub individual: Option<(bool, Span)>,
    /// `ACTION [PARAMETERS] KEYFRAME …`
    pub action: Option<Keyframe>,
    pub line: Option<Points>,
    pub drawn: Option<Drawn>,
    /// Part of it did not parse, so what it lacks is not reported.
    pub broken: bool,
}

/// `STAIRS name FROM point TO point WIDTH w [SPEED_FACTOR f] [UP f] [DOWN f] [BELT v] [TAG t]`, with its parts in any order.
#[derive(Clone, Debug)]
pub struct Stairs {
    pub name: Name,
    pub from: Option<ExprId>,
    pub to: Option<ExprId>,
    pub width: Option<ExprId>,
    pub speed_factor: Option<ExprId>,
    pub up: Option<ExprId>,
    pub down: Option<ExprId>,
    pub belt: Option<ExprId>,
    pub tags: Vec<Name>,
    /// Part of it did not parse, so what it lacks is not reported.
    pub broken: bool,
}

/// `SOBJ name OF type POSITION point [ORIENTATION point] [TAG t] [WITH variable = value]`, with its parts in
/// any order.
#[derive(Clone, Debug)]
pub struct Object {
    pub name: Name,
    pub of: Option<Name>,
    pub position: Option<ExprId>,
    pub orientation: Option<ExprId>,
    pub tags: Vec<Name>,
    pub with: Vec<Binding>,
    /// Part of it did not parse, so what it lacks is not reported.
    pub broken: bool,
}

/// `object [behavior[(values)]]`
#[derive(Clone, Debug)]
pub struct Interaction {
    pub object: Name,
    pub behavior: Option<BehaviorCall>,
}

#[derive(Clone, Debug)]
pub struct Group {
    /// The group's name. For a `CROWD`, it is that keyword.
    pub name: Name,
    pub is_crowd: bool,
    /// That of a `TRAFFIC`.
    pub vehicles: Option<Box<Vehicles>>,
    /// A `CROWD`'s `GROUPS`.
    pub groups: Option<ExprId>,
    /// `PARTIES OF`
    pub parties: Option<ExprId>,
    /// The group's traits, in the order written. All its goals are one `TraitKind::Goals`.
    pub traits: Vec<Trait>,
    pub domination: Option<ExprId>,
    pub relationships: Vec<(Name, ExprId)>,
    pub memory: Option<ExprId>,
    pub size: Option<ExprId>,
    /// `IN`
    pub place: Option<Name>,
    pub at: Option<Points>,
    pub rate: Option<Rate>,
    pub speed: Option<ExprId>,
    pub radius: Option<ExprId>,
    pub headway: Option<ExprId>,
    pub spacing: Option<ExprId>,
    pub avoids: Vec<Name>,
    pub runs: Option<MachineCall>,
    /// An agent type or a pattern.
    pub of: Option<Name>,
    pub with: Vec<Binding>,
    /// Part of it did not parse, so what it lacks is not reported.
    pub broken: bool,
}

/// `RATE r [POISSON] [FROM t] [UNTIL t] [ON [EACH] event]`
#[derive(Clone, Debug)]
pub struct Rate {
    pub per_second: ExprId,
    pub poisson: bool,
    pub from: Option<ExprId>,
    pub until: Option<ExprId>,
    pub on: Option<Name>,
    /// `ON EACH`
    pub reopens: bool,
}

/// `KEYFRAME name [DURATION seconds]`
#[derive(Clone, Debug)]
pub struct Keyframe {
    pub name: Name,
    pub duration: Option<ExprId>,
}

/// Something that a group is given: by its own line, as a share of the crowd, or by a reaction.
#[derive(Clone, Debug)]
pub struct Trait {
    pub kind: TraitKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum TraitKind {
    Emotion(Name),
    Status(Name),
    /// Which member, from 1. A share has no number.
    Leader(Option<ExprId>),
    /// At least one goal.
    Goals(Vec<(Goal, Span)>),
    /// A behaviour, and whether it is switched on. It is, unless `OFF` follows.
    Behaviour(Behaviour, bool),
}

#[derive(Clone, Debug)]
pub enum Goal {
    GoesTo(Name),
    /// A tag.
    GoesToAny(Name),
    Applies(Name),
    Interacts(Interaction),
    Waits(ExprId),
    DoesNothing,
    Leaves,
    Repeats,
}

/// The parts are optional here, since switching a behaviour off needs none.
#[derive(Clone, Debug)]
pub enum Behaviour {
    Flocking,
    Following { target: Option<Name>, temporary: bool },
    GoalChanging,
    Attraction { target: Option<Name>, look_at: Option<Name> },
    Repulsion { target: Option<Name> },
    Split,
    Adaptability,
    SafeWandering,
    Formation(Option<Formation>),
}

#[derive(Copy, Clone, Debug, PartialEq, Eq)]
pub enum Formation {
    Line,
    Column,
    Wedge,
    Circle,
}

#[derive(Clone, Debug)]
pub enum Share {
    /// Everyone. This is also the share where none is written.
    All,
    Percentage(ExprId),
    Group(Name),
}

#[derive(Clone, Debug)]
pub struct Event {
    pub name: Name,
    /// Several `WHO`s, or several `WHEN`s, are one `Test::All`.
    pub who: Option<Test>,
    pub when: Option<Test>,
}

/// A part of a `WHO` or a `WHEN`. It nests no deeper than `MAX_DEPTH`.
#[derive(Clone, Debug)]
pub enum Test {
    /// Text that has been reported already.
    Invalid,
    All(Vec<Test>),
    Any(Vec<Test>),
    Not(Box<Test>),
    AllGroups,
    Group(Name),
    Near {
        target: Name,
        within: Option<ExprId>,
    },
    Status(Name),
    Emotion(Name),
    Remembers(Name),
    Time(ExprId),
    Every(ExprId),
    Random(ExprId),
    /// A `.hpts` expression, in this file's arena.
    Condition(ExprId),
    EventMatched(Name),
    ReactionMatched(Name),
    /// `INTERACTION SOBJ o MATCHED`
    InteractionMatched(Name),
}

#[derive(Clone, Debug)]
pub struct Reaction {
    pub name: Name,
    pub on: Vec<Name>,
    pub lines: Vec<(Line, Span)>,
    /// Part of it did not parse, so what it lacks is not reported.
    pub broken: bool,
}

#[derive(Clone, Debug)]
pub enum Line {
    GoTo(Name),
    /// A tag.
    GoToAny(Name),
    Leave,
    Attach(Name),
    Detach,
    Keyframe(Keyframe),
    Interact(Interaction),
    Posture(Name),
    Activate(Name),
    /// `CHANGE_EMOTION`, `GROUP_STATUS` or a behaviour.
    Change(Trait),
}
