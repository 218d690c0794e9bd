//! The syntax tree of a `.vic` file.
//!
//! A value is a number (with its sign), string, truth value, name, point or call. Where the tree
//! says "point", it is an `ExprKind::Point` or `Invalid`.

use crate::expression::{ExprId, Expressions, FilePath, MachineCall};
use crate::{Name, Span};

#[derive(Clone, Debug, Default)]
pub struct Module {
    pub items: Vec<Item>,
    pub expressions: Expressions,
    pub comments: Vec<Span>,
    /// Words in text that did not parse. One of them may have been declared there, so a use of it
    /// is not reported as unknown.
    pub skipped_words: Vec<String>,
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
    /// `UNITS`: how many make a metre (1, 100 or 1000).
    Units {
        per_metre: f64,
        span: Span,
    },
    Walkable(Shape),
    Obstacle(Shape),
    Place(Place),
    Group(Group),
    Scenario(MachineCall),
}

#[derive(Clone, Debug)]
pub enum Shape {
    Points(Points),
    File(FilePath),
}

/// At least one point.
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
    /// Part of it did not parse, so what it lacks is not reported.
    pub broken: bool,
}

#[derive(Clone, Debug)]
pub struct Group {
    pub name: Name,
    pub size: Option<ExprId>,
    /// `IN`
    pub place: Option<Name>,
    pub at: Option<Points>,
    pub rate: Option<Rate>,
    pub speed: Option<ExprId>,
    pub radius: Option<ExprId>,
    pub runs: Option<MachineCall>,
    /// Part of it did not parse, so what it lacks is not reported.
    pub broken: bool,
}

/// `RATE r [POISSON] [FROM t] [UNTIL t] [ON event]`
#[derive(Clone, Debug)]
pub struct Rate {
    pub per_second: ExprId,
    pub poisson: bool,
    pub from: Option<ExprId>,
    pub until: Option<ExprId>,
    pub on: Option<Name>,
}
