//! The syntax tree of a `.sobj` file.
//!
//! A *value* is a number (with its sign), string, truth value, name, element (`a[i]`), field (`a.b`), call, point, or a
//! `.hpts` expression that was written in parentheses. A *thing* is a `Name` or an `Index` of one, or
//! `Invalid`. `a[]` is the `Name` `a`. A *point* is any value: the compiler says if it is none.

use crate::expression::{ExprId, Expressions, FilePath, Operator};
use crate::vic::tree::Points;
use crate::{Name, Span};

#[derive(Clone, Debug, Default)]
pub struct Module {
    pub items: Vec<Item>,
    pub expressions: Expressions,
    pub comments: Vec<Span>,
    /// Words in lines that did not parse. One of them may have been declared there, so a use of it is not
    /// reported as unknown.
    pub skipped_words: Vec<String>,
}

#[derive(Clone, Debug)]
pub enum Item {
    Import(FilePath),
    /// `UNITS`: how many make a metre (1, 100 or 1000).
    Units {
        per_metre: f64,
        span: Span,
    },
    Object(Object),
    Template(Object),
}

/// An `OBJECT` or a `TEMPLATE`.
#[derive(Clone, Debug)]
pub struct Object {
    pub name: Name,
    /// The parameters, which only a template has.
    pub parameters: Vec<Parameter>,
    /// The members, in the order written.
    pub members: Vec<(Member, Span)>,
    /// A line did not parse, so what it lacks is not reported.
    pub broken: bool,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Parameter {
    pub prompt: String,
    pub name: Name,
}

/// `name`, `name[length]` or `name[]`
#[derive(Clone, Debug)]
pub struct Declared {
    pub name: Name,
    pub length: Length,
}

#[derive(Copy, Clone, Debug)]
pub enum Length {
    Single,
    /// `[]`: as many as there are values.
    Counted,
    Given(ExprId),
}

#[derive(Clone, Debug)]
pub enum Member {
    /// `TAG a b …`
    Tags(Vec<Name>),
    /// `BLOCKS points [FIXED] [WHILE thing] [TALL value]`
    Blocks {
        points: Points,
        is_fixed: bool,
        condition: Option<ExprId>,
        tall: Option<ExprId>,
    },
    /// `VAR name value … [AT_LEAST value] [AT_MOST value]`, with one first value or more.
    Variable {
        declared: Declared,
        values: Vec<ExprId>,
        least: Option<ExprId>,
        most: Option<ExprId>,
    },
    /// `SENSOR name points [FIXED]`
    Sensor {
        name: Name,
        points: Points,
        is_fixed: bool,
    },
    /// `LINE points [FOR thing]`
    Line {
        points: Points,
        thing: Option<ExprId>,
    },
    /// `POS name points [ORIENTATION points] [FIXED]`
    Position {
        declared: Declared,
        points: Points,
        orientations: Option<Points>,
        is_fixed: bool,
    },
    /// `PART name [form]`
    Part {
        declared: Declared,
        form: Option<Form>,
    },
    /// `GESTURE name [DURATION seconds] [AT point] [HAND shape] [POSTURE name]`
    Gesture {
        declared: Declared,
        seconds: Option<ExprId>,
        target: Option<ExprId>,
        shape: Option<Name>,
        posture: Option<Name>,
    },
    /// `COMMAND name PART thing movement [DURATION seconds]`
    Command {
        declared: Declared,
        part: ExprId,
        movement: Movement,
        seconds: Option<ExprId>,
    },
    /// `SHAPE name FILE "path"`
    Shape {
        name: Name,
        file: FilePath,
    },
    /// `USE template[(values)] [AS prefix]`
    Use {
        template: Name,
        arguments: Vec<ExprId>,
        prefix: Option<Name>,
    },
    /// `PASSAGE thing thing BEHAVIOR b[(values)] [COST seconds] [IF value]`
    Passage {
        from: ExprId,
        to: ExprId,
        behavior: BehaviorCall,
        cost: Option<ExprId>,
        condition: Option<ExprId>,
    },
    Behavior(Behavior),
}

/// `points [TALL value] [AT points] [ROUND] [COLOUR value] [FIXED]`
#[derive(Clone, Debug)]
pub struct Form {
    pub outline: Points,
    pub tall: Option<ExprId>,
    pub spots: Option<Points>,
    pub is_round: bool,
    pub colour: Option<ExprId>,
    pub is_fixed: bool,
}

#[derive(Copy, Clone, Debug)]
pub enum Movement {
    /// `TRANSLATE point`
    Translate(ExprId),
    /// `ROTATE degrees [ABOUT point] [AXIS direction]`
    Rotate { degrees: ExprId, hinge: Option<ExprId>, axis: Option<ExprId> },
}

/// `name` or `name(values)`
#[derive(Clone, Debug)]
pub struct BehaviorCall {
    pub name: Name,
    pub arguments: Vec<ExprId>,
    pub span: Span,
}

/// `BEHAVIOR name[(a, float b)]`, its lines, and `END`.
#[derive(Clone, Debug)]
pub struct Behavior {
    pub name: Name,
    /// The parameters, each with the name of its type if one is written.
    pub parameters: Vec<(Option<Name>, Name)>,
    /// Blocks nest no deeper than `MAX_DEPTH`.
    pub body: Vec<Line>,
    /// A line did not parse, so what it lacks is not reported.
    pub broken: bool,
}

#[derive(Clone, Debug)]
pub struct Line {
    pub command: Command,
    /// The span of the line. For a block, that is its first line.
    pub span: Span,
}

/// `left [operator] right`, where no operator is `==`; or just `left`, which is then a truth value.
#[derive(Copy, Clone, Debug)]
pub struct Test {
    pub left: ExprId,
    pub comparison: Option<(Operator, ExprId)>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Command {
    Subroutine,
    DoAlways,
    Uninterrupted,
    CheckVar(Test),
    WaitVar(Test),
    Local(Name, ExprId),
    /// A thing or a field, and a value.
    SetVar(ExprId, ExprId),
    /// `IncreaseVar` is `Add` and `DecreaseVar` is `Subtract`. The amount is optional.
    StepVar {
        variable: ExprId,
        operator: Operator,
        amount: Option<ExprId>,
    },
    /// A thing and a point.
    ChangePos(ExprId, ExprId),
    /// Two things.
    ChangeAllPos(ExprId, ExprId),
    GetNearestPos {
        variable: ExprId,
        positions: ExprId,
    },
    /// `ShowPart`, `HidePart`, `ShowAllParts` or `HideAllParts`. Only the last two may lack the thing.
    Show {
        parts: Option<ExprId>,
        is_shown: bool,
        is_all: bool,
    },
    ChangeCmdInterpIncrem {
        command: ExprId,
        rate: Option<ExprId>,
    },
    DoBehavior(BehaviorCall),
    If {
        test: Test,
        then: Vec<Line>,
        otherwise: Vec<Line>,
    },
    While {
        test: Test,
        body: Vec<Line>,
    },
    /// `ON_CANCEL`, its lines, and `END`.
    OnCancel(Vec<Line>),
    /// `Send event [TO ALL|SELF]`: to all, unless to the agent itself.
    Send {
        event: Name,
        is_to_self: bool,
    },
    Print(Vec<ExprId>),
    Attach,
    Detach,
    /// Releases one thing or more.
    Release(Vec<ExprId>),
    /// Acquires one thing or more.
    Acquire(Vec<ExprId>),
    AcquireAny {
        variable: ExprId,
        things: ExprId,
    },
    GotoPos(ExprId),
    /// `GotoLine [thing]`
    GotoLine(Option<ExprId>),
    /// A thing and a hand, which is a `Name`.
    DoGesture {
        gesture: ExprId,
        hand: ExprId,
    },
    /// A value and a hand, which is a `Name`.
    MoveHand {
        target: ExprId,
        hand: ExprId,
    },
    /// A part and a hand.
    HandOver(ExprId, ExprId),
    /// A part and a hand.
    TakeBack(ExprId, ExprId),
    EmptyHand(ExprId),
    DoCommand(ExprId),
    ChangeShape {
        shape: ExprId,
        value: ExprId,
        seconds: Option<ExprId>,
    },
    Wait(ExprId),
    MoveTo {
        target: ExprId,
        seconds: ExprId,
    },
}
