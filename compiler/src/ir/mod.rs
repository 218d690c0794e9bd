//! The typed IR: a small tree of expressions and statements over 64-bit words.
//!
//! An expression has no effect but a fault, and evaluates its operands from left to right. Calls are
//! statements and leave their results in registers. Lowering keeps every memory access in bounds.

mod build;
mod host;
mod operation;
mod optimise;
pub(crate) mod text;

pub use host::{
    Aim, Ask, Audience, Cue, Ending, GlobalWrite, HandShape, Hands, Host, ListEdit, Progress, Recollection,
    TargetKind,
};
pub use operation::{Binary, Checked, Unary};
pub use optimise::Optimiser;

use serde::{Deserialize, Serialize};

/// The type of one word. Truth values are the integers 0 and 1.
#[derive(Copy, Clone, Debug, PartialEq, Eq)]
pub enum Kind {
    Integer,
    Float,
}

#[derive(Copy, Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct FunctionId(pub u32);

#[derive(Copy, Clone, Debug, PartialEq, Eq)]
pub struct LocalId(pub u32);

#[derive(Copy, Clone, Debug, PartialEq, Eq)]
pub struct Label(pub u32);

/// A place in the source where a fault can arise: an index into `Program::sites`.
#[derive(Copy, Clone, Debug, PartialEq, Eq)]
pub struct Site(pub u32);

/// A word that the code and the world share while one agent or scenario decides.
#[derive(Copy, Clone, Debug, PartialEq, Eq)]
pub enum Register {
    Step,
    /// The agent that decides; `none` for a scenario.
    Agent,
    /// Whether anyone reads the trace.
    Tracing,
    /// The first step in which this root must run again, unless an event or an arrival wakes it.
    Wake,
    /// Loop turns and calls that are left.
    Fuel,
    /// Calls in progress.
    Depth,
    /// Where in the root's frame the running machine lies.
    Machine,
    /// Where in the root's frame the owner of a new motion order lies: a machine or a `DO`.
    Owner,
    /// A call's result.
    First,
    /// The second word of a call's result.
    Second,
}

impl Register {
    pub const COUNT: usize = Register::Second as usize + 1;
}

#[derive(Copy, Clone, Debug, PartialEq, Eq)]
pub enum Area {
    /// The frame of the machine or action that the function belongs to.
    Frame,
    /// The whole frame of the agent or scenario.
    Root,
    Globals,
    /// The states of all smart objects. Only processes, which run alone, store to it.
    Objects,
    /// This call's arrays.
    Scratch,
    /// The stack of the lists that queries have made, and of the copies for parameters with `[]`.
    Lists,
    /// A compound value that a call has just given. It has room for `limits::PASSED_WORDS`.
    Results,
}

/// Where a word is kept.
#[derive(Clone, Debug, PartialEq)]
pub enum Slot {
    Local(LocalId),
    Register(Register),
    /// The word at `offset + index`.
    Memory {
        area: Area,
        offset: u32,
        index: Option<Box<Expr>>,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub enum Expr {
    Integer(i64),
    Float(f64),
    Load(Kind, Slot),
    /// Where in the root's frame this function's frame lies.
    FrameOffset,
    Unary(Unary, Box<Expr>),
    Binary(Binary, Box<[Expr; 2]>),
    Checked(Checked, Box<[Expr; 2]>, Site),
    /// `condition ? a : b`, which evaluates only one of `a` and `b`.
    Select(Box<[Expr; 3]>),
}

pub type Block = Vec<Stmt>;

#[derive(Clone, Debug, PartialEq)]
pub enum Stmt {
    /// Evaluates the slot's index, then the value.
    Store(Slot, Expr),
    /// Sets words to zero.
    Clear {
        area: Area,
        offset: u32,
        length: u32,
    },
    If(Expr, Block, Block),
    /// Runs the block with that index, if there is one.
    Switch(Expr, Vec<Block>),
    /// A block that `Leave` can end.
    Scope(Label, Block),
    /// Runs its block again and again.
    Repeat(Block),
    Leave(Label),
    Return,
    /// The callee's frame lies `frame` words into the caller's.
    Call {
        function: FunctionId,
        frame: u32,
        arguments: Vec<Expr>,
    },
    Host {
        host: Host,
        arguments: Vec<Expr>,
        site: Site,
    },
}

#[derive(Clone, Debug, Default)]
pub struct Function {
    pub name: String,
    /// How many of the first locals are parameters. The others are written before they are read.
    pub parameters: u32,
    pub locals: Vec<Kind>,
    /// The size of its `Area::Scratch`.
    pub scratch: u32,
    pub body: Block,
}

impl Expr {
    pub fn kind(&self) -> Kind {
        match self {
            Expr::Integer(_) | Expr::FrameOffset | Expr::Checked(..) => Kind::Integer,
            Expr::Float(_) => Kind::Float,
            Expr::Load(kind, _) => *kind,
            Expr::Unary(..) => Kind::Float,
            Expr::Binary(operation, _) => operation.result(),
            Expr::Select(parts) => parts[1].kind(),
        }
    }

    /// The expressions directly inside it.
    pub fn operands(&self) -> &[Expr] {
        match self {
            Expr::Integer(_) | Expr::Float(_) | Expr::FrameOffset => &[],
            Expr::Load(_, slot) => slot.index().map_or(&[], std::slice::from_ref),
            Expr::Unary(_, operand) => std::slice::from_ref(operand),
            Expr::Binary(_, operands) | Expr::Checked(_, operands, _) => &operands[..],
            Expr::Select(parts) => &parts[..],
        }
    }

    /// How many nodes its tree has.
    pub fn size(&self) -> usize {
        1 + self.operands().iter().map(Expr::size).sum::<usize>()
    }
}

impl Slot {
    pub fn index(&self) -> Option<&Expr> {
        if let Slot::Memory { index, .. } = self { index.as_deref() } else { None }
    }
}

impl Stmt {
    /// The blocks directly inside it.
    pub fn blocks(&self) -> impl Iterator<Item = &Block> {
        let (first, rest) = match self {
            Stmt::If(_, then, otherwise) => (Some(then), std::slice::from_ref(otherwise)),
            Stmt::Switch(_, cases) => (None, cases.as_slice()),
            Stmt::Scope(_, body) | Stmt::Repeat(body) => (Some(body), &[][..]),
            _ => (None, &[][..]),
        };
        first.into_iter().chain(rest)
    }

    /// The expressions directly inside it.
    pub fn expressions(&self) -> impl Iterator<Item = &Expr> {
        let (first, rest) = match self {
            Stmt::Store(slot, value) => (slot.index(), std::slice::from_ref(value)),
            Stmt::If(only, ..) | Stmt::Switch(only, _) => (Some(only), &[][..]),
            Stmt::Call { arguments, .. } | Stmt::Host { arguments, .. } => (None, &arguments[..]),
            _ => (None, &[][..]),
        };
        first.into_iter().chain(rest)
    }

    /// How many nodes its tree has.
    pub fn size(&self) -> usize {
        let inner = self.blocks().map(|block| size_of(block));
        1 + self.expressions().map(Expr::size).chain(inner).sum::<usize>()
    }
}

/// How many nodes the trees of the statements have.
pub fn size_of(statements: &[Stmt]) -> usize {
    statements.iter().map(Stmt::size).sum()
}

/// The functions that `entries` can call, directly or not, and `entries` themselves, in order.
pub fn reachable(functions: &[Function], entries: impl IntoIterator<Item = FunctionId>) -> Vec<FunctionId> {
    let mut found = std::collections::BTreeSet::new();
    let mut unvisited: Vec<_> = entries.into_iter().collect();
    while let Some(id) = unvisited.pop() {
        if found.insert(id) {
            callees(&functions[id.0 as usize].body, &mut unvisited);
        }
    }
    found.into_iter().collect()
}

/// Adds the functions that `block` calls directly.
pub fn callees(block: &Block, found: &mut Vec<FunctionId>) {
    for statement in block {
        if let Stmt::Call { function, .. } = statement {
            found.push(*function);
        }
        for inner in statement.blocks() {
            callees(inner, found);
        }
    }
}
