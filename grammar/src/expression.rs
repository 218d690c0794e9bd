//! Expressions, which all the languages share.
//!
//! They live in an arena, since merely dropping a deep tree of boxes overflows the stack.

use crate::{Name, Span};

/// The deepest nesting of statements and expressions, together, that a parser hands on.
pub const MAX_DEPTH: u32 = 256;

#[derive(Copy, Clone, Debug, PartialEq, Eq, Hash)]
pub struct ExprId(pub u32);

/// All the expressions of one file.
#[derive(Clone, Debug, Default)]
pub struct Expressions(pub Vec<Expr>);

impl std::ops::Index<ExprId> for Expressions {
    type Output = Expr;

    fn index(&self, id: ExprId) -> &Expr {
        &self.0[id.0 as usize]
    }
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    /// Text that has been reported already.
    Invalid,
    Integer(i64),
    Float(f64),
    Boolean(bool),
    /// A string, with its escapes resolved.
    String(String),
    None,
    /// A bare word, `self` too.
    Name(String),
    /// A point of a `.vic` or `.sobj` file: `(x y)` or `(x height y)`.
    Point {
        x: ExprId,
        height: Option<ExprId>,
        y: ExprId,
    },
    /// `{a, b}`: the items of an array or a list.
    Items(Vec<ExprId>),
    /// `f(a, b)`; also `vec(x, y)` and `int(x)`, as type names are ordinary words.
    Call {
        callee: Name,
        arguments: Vec<ExprId>,
    },
    Field {
        base: ExprId,
        field: Name,
    },
    Index {
        base: ExprId,
        index: ExprId,
    },
    Negate(ExprId),
    Not(ExprId),
    Binary {
        operator: Operator,
        left: ExprId,
        right: ExprId,
    },
    Conditional {
        condition: ExprId,
        then: ExprId,
        otherwise: ExprId,
    },
    /// `target = value`, or with an operator `target += value`.
    Assign {
        target: ExprId,
        operator: Option<Operator>,
        value: ExprId,
    },
    /// `++` is `Add` and `--` is `Subtract`.
    Increment {
        target: ExprId,
        operator: Operator,
        prefix: bool,
    },
    /// `left NEAR right [WITHIN range]`, in a `.vic` file's `CONDITION`.
    Near {
        left: ExprId,
        right: ExprId,
        range: Option<ExprId>,
    },
    Timeout,
    Done,
    /// `EVENT e`
    Event(Name),
    /// `ENDED c`
    Ended(Name),
    EndedAny,
    EndedAll,
    /// `WANTED r`
    Wanted(Name),
    /// `agent IS Type`
    Is {
        agent: ExprId,
        ty: Name,
    },
}

impl ExprKind {
    /// Visits the expressions directly inside this one, in the order written.
    pub fn for_each_operand(&self, mut visit: impl FnMut(ExprId)) {
        use ExprKind::*;
        match *self {
            Invalid | Integer(_) | Float(_) | Boolean(_) | String(_) | None | Name(_) => {}
            Timeout | Done | Event(_) | Ended(_) | EndedAny | EndedAll | Wanted(_) => {}
            Point { x, height, y } => [x].into_iter().chain(height).chain([y]).for_each(visit),
            Call { ref arguments, .. } | Items(ref arguments) => arguments.iter().copied().for_each(visit),
            Field { base: only, .. } | Negate(only) | Not(only) | Increment { target: only, .. } => {
                visit(only)
            }
            Is { agent, .. } => visit(agent),
            Index { base: left, index: right }
            | Binary { left, right, .. }
            | Assign { target: left, value: right, .. } => [left, right].into_iter().for_each(visit),
            Near { left, right, range } => [left, right].into_iter().chain(range).for_each(visit),
            Conditional { condition, then, otherwise } => {
                [condition, then, otherwise].into_iter().for_each(visit)
            }
        }
    }
}

#[derive(Copy, Clone, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    And,
    Or,
}

impl Operator {
    pub fn symbol(self) -> &'static str {
        match self {
            Operator::Add => "+",
            Operator::Subtract => "-",
            Operator::Multiply => "*",
            Operator::Divide => "/",
            Operator::Remainder => "%",
            Operator::Equal => "==",
            Operator::NotEqual => "!=",
            Operator::Less => "<",
            Operator::LessOrEqual => "<=",
            Operator::Greater => ">",
            Operator::GreaterOrEqual => ">=",
            Operator::And => "&&",
            Operator::Or => "||",
        }
    }
}

/// `Machine(arguments)`, or just `Machine`.
#[derive(Clone, Debug)]
pub struct MachineCall {
    pub machine: Name,
    pub arguments: Vec<ExprId>,
    pub span: Span,
}

/// `WITH name = value`
#[derive(Clone, Debug)]
pub struct Binding {
    pub name: Name,
    pub value: ExprId,
}

/// `IMPORT "path"` or `FILE "path"`.
#[derive(Clone, Debug)]
pub struct FilePath {
    /// The path as written between the quotes: a backslash is a separator, not an escape.
    pub path: String,
    pub span: Span,
}
