//! The syntax tree of a `.hpts` file.

use crate::expression::{ExprId, Expressions, FilePath, MachineCall};
use crate::{Name, Span};

#[derive(Clone, Debug, Default)]
pub struct Module {
    pub items: Vec<Item>,
    pub expressions: Expressions,
    pub statements: Statements,
    pub comments: Vec<Span>,
    /// Words in top-level text that did not parse. One of them may have been declared there, so
    /// a use of it is not reported as unknown.
    pub skipped_words: Vec<String>,
}

#[derive(Clone, Debug)]
pub enum Item {
    Import(FilePath),
    Const(Variable),
    Global(Variable),
    Enum(Enum),
    Function(Function),
    Action(Action),
    Machine(Box<Machine>),
}

/// `type name[length] = initial`: a constant, global, parameter or variable.
#[derive(Clone, Debug)]
pub struct Variable {
    pub ty: Name,
    pub name: Name,
    pub length: Option<ExprId>,
    pub initial: Option<Initial>,
}

#[derive(Clone, Debug)]
pub enum Initial {
    Value(ExprId),
    /// `{a, b}`
    List(Vec<ExprId>, Span),
}

#[derive(Clone, Debug)]
pub struct Enum {
    pub name: Name,
    pub variants: Vec<Name>,
}

#[derive(Clone, Debug)]
pub struct Function {
    /// A type's name, or `void`.
    pub result: Name,
    pub name: Name,
    pub parameters: Vec<Variable>,
    pub body: Body,
}

/// The short form, `ACTION name(params) {{ }}`, has only `work`.
#[derive(Clone, Debug)]
pub struct Action {
    pub name: Name,
    pub parameters: Vec<Variable>,
    pub pre: Option<ExprId>,
    pub post: Option<ExprId>,
    pub duration: Option<ExprId>,
    pub entry: Option<Body>,
    /// `DO`
    pub work: Option<Body>,
    pub exit: Option<Body>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Machine {
    pub name: Name,
    pub parameters: Vec<Variable>,
    pub variables: Vec<Variable>,
    pub outputs: Vec<Name>,
    pub initial: Option<Name>,
    pub finals: Vec<Name>,
    /// `MODE TIMEGATE`
    pub timegate: bool,
    pub on_start: Option<Body>,
    pub on_suspend: Option<Body>,
    pub on_resume: Option<Body>,
    pub on_terminate: Option<Body>,
    pub integrate: Option<Body>,
    pub states: Vec<State>,
    /// Those inside its braces and those after them, up to the next machine, in the order written.
    pub transitions: Vec<Transition>,
    /// Words in the parts of it that did not parse; see [`Module::skipped_words`].
    pub skipped_words: Vec<String>,
    /// A section, state or transition did not parse, so what it lacks is not reported.
    pub broken: bool,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct State {
    pub name: Name,
    pub stay: Option<Stay>,
    pub random: bool,
    pub runs: Vec<Child>,
    /// The body that runs in every step.
    pub act: Option<Body>,
    pub entry: Option<Body>,
    pub exit: Option<Body>,
    /// `DO`
    pub work: Option<Body>,
}

/// `[min, max]`; `[d]` has no `max` of its own.
#[derive(Copy, Clone, Debug)]
pub struct Stay {
    pub min: ExprId,
    pub max: Option<ExprId>,
}

/// `Machine(args) AS name`
#[derive(Clone, Debug)]
pub struct Child {
    pub call: MachineCall,
    pub alias: Option<Name>,
}

#[derive(Clone, Debug)]
pub struct Transition {
    /// The short form has none.
    pub name: Option<Name>,
    pub origin: Origin,
    pub extremity: Name,
    pub urgent: bool,
    pub delay: Option<ExprId>,
    pub weight: Option<ExprId>,
    /// `Boolean(true)` if none was written.
    pub guard: ExprId,
    pub writes: Vec<Write>,
    pub timegate: bool,
    pub body: Option<Body>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Origin {
    Any,
    States(Vec<Name>),
}

/// One item of a write-expr.
#[derive(Clone, Debug)]
pub enum Write {
    Start(Child),
    /// With no name, `ALL`.
    Control(Control, Option<Name>),
    Send(Sending),
}

#[derive(Copy, Clone, Debug, PartialEq, Eq)]
pub enum Control {
    Suspend,
    Resume,
    Kill,
}

#[derive(Clone, Debug)]
pub struct Sending {
    pub event: Name,
    pub audience: Audience,
    pub span: Span,
}

#[derive(Copy, Clone, Debug)]
pub enum Audience {
    /// The sender's own machines.
    Own,
    All,
    Group,
    Agent(ExprId),
    Within(ExprId),
}

/// `{{ … }}`
#[derive(Clone, Debug)]
pub struct Body {
    pub statements: Vec<StmtId>,
    pub span: Span,
}

#[derive(Copy, Clone, Debug, PartialEq, Eq)]
pub struct StmtId(pub u32);

/// All the statements of one file.
#[derive(Clone, Debug, Default)]
pub struct Statements(pub Vec<Stmt>);

impl std::ops::Index<StmtId> for Statements {
    type Output = Stmt;

    fn index(&self, id: StmtId) -> &Stmt {
        &self.0[id.0 as usize]
    }
}

#[derive(Clone, Debug)]
pub struct Stmt {
    pub kind: StmtKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum StmtKind {
    /// Text that has been reported already, with its words, which it may have declared.
    Invalid(Vec<String>),
    /// `integer a, b = 1;` declares two.
    Declare(Vec<Variable>),
    Expression(ExprId),
    /// `{ … }`; a lone `;` is an empty one.
    Block(Vec<StmtId>),
    If {
        condition: ExprId,
        then: StmtId,
        otherwise: Option<StmtId>,
    },
    While {
        condition: ExprId,
        body: StmtId,
    },
    For {
        first: Option<StmtId>,
        condition: Option<ExprId>,
        next: Vec<ExprId>,
        body: StmtId,
    },
    /// `for (type name : source)`
    ForEach {
        ty: Name,
        name: Name,
        source: ExprId,
        body: StmtId,
    },
    Break,
    Continue,
    Return(Option<ExprId>),
    Send(Sending),
}
