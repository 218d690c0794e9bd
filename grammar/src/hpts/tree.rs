//! The syntax tree of a `.hpts` file.

use crate::expression::{Binding, ExprId, Expressions, FilePath, MachineCall};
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
    /// With the name after `AS`, if it has one.
    Import(FilePath, Option<Name>),
    Const(Variable),
    Global(Variable),
    Enum(Enum),
    Struct(Struct),
    /// `EVENT name(values);`
    Event(Struct),
    Function(Function),
    ExternFunction(ExternFunction),
    ExternEvents(Vec<Name>),
    Action(Action),
    Machine(Box<Machine>),
    Resources(Vec<Name>),
    AgentType(AgentType),
    Pattern(Pattern),
    Test(Test),
}

/// `type name[length] = initial`: a constant, global, parameter, field or variable.
#[derive(Clone, Debug)]
pub struct Variable {
    pub ty: Name,
    pub name: Name,
    /// Outermost first.
    pub dimensions: Vec<Dimension>,
    pub initial: Option<ExprId>,
    /// `PERSISTENT`, which only a machine's `VARIABLES` can be.
    pub is_persistent: bool,
    /// `VOLATILE`, which only `ATTRIBUTES` can be.
    pub is_volatile: bool,
}

/// One pair of brackets after a declared name.
#[derive(Copy, Clone, Debug)]
pub enum Dimension {
    /// `[3]` or `[Good]`: an array.
    Exactly(ExprId),
    /// `[..8]`: a list.
    AtMost(ExprId),
    /// `[]`
    Open(Span),
}

impl Dimension {
    pub fn length(self) -> Option<ExprId> {
        match self {
            Dimension::Exactly(length) | Dimension::AtMost(length) => Some(length),
            Dimension::Open(_) => None,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Struct {
    pub name: Name,
    pub fields: Vec<Variable>,
    pub span: Span,
}

/// `TEST "name" {{ … }}`
#[derive(Clone, Debug)]
pub struct Test {
    /// What stands between the quotes.
    pub name: Name,
    pub body: Body,
    /// A machine that has the body as its `DO`, and ends with it.
    pub scenario: Box<Machine>,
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
    /// `FOR Type`, after the parameters.
    pub owner: Option<Name>,
    pub body: Body,
}

#[derive(Clone, Debug)]
pub struct ExternFunction {
    /// A type's name, or `void`.
    pub result: Name,
    pub name: Name,
    pub parameters: Vec<Variable>,
}

/// The short form, `ACTION name(params) {{ }}`, has only `work`.
#[derive(Clone, Debug)]
pub struct Action {
    pub name: Name,
    pub parameters: Vec<Variable>,
    /// `FOR Type`, after the parameters.
    pub owner: Option<Name>,
    pub pre: Option<ExprId>,
    pub post: Option<ExprId>,
    pub duration: Option<ExprId>,
    pub entry: Option<Body>,
    /// `DO`
    pub work: Option<Body>,
    pub exit: Option<Body>,
    pub span: Span,
}

#[derive(Clone, Debug, Default)]
pub struct Machine {
    pub name: Name,
    /// `EXTENDS`
    pub base: Option<Name>,
    /// `FOR Type`, before or after `EXTENDS`.
    pub owner: Option<Name>,
    pub parameters: Vec<Variable>,
    /// `IN`
    pub inputs: Vec<Variable>,
    pub frequency: Option<ExprId>,
    pub priority: Option<ExprId>,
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
    pub on_finish: Option<Body>,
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
    pub uses: Vec<Name>,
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

/// `Machine(args) AS name WITH input = value, …`
#[derive(Clone, Debug)]
pub struct Child {
    pub call: MachineCall,
    pub alias: Option<Name>,
    pub bindings: Vec<Binding>,
}

/// `[ABSTRACT] AGENT Name EXTENDS A, B * 2; { … }`
#[derive(Clone, Debug)]
pub struct AgentType {
    pub name: Name,
    pub is_abstract: bool,
    pub parents: Vec<Parent>,
    pub attributes: Vec<Variable>,
    pub sensors: Vec<Variable>,
    pub situations: Vec<Situation>,
    pub runs: Vec<Child>,
    /// Words in the parts of it that did not parse; see [`Module::skipped_words`].
    pub skipped_words: Vec<String>,
    /// A part did not parse, so what it lacks is not reported.
    pub broken: bool,
    pub span: Span,
}

/// `Type` or `Type * weight`
#[derive(Clone, Debug)]
pub struct Parent {
    pub name: Name,
    pub weight: Option<ExprId>,
}

#[derive(Clone, Debug)]
pub struct Situation {
    pub name: Name,
    pub when: Option<ExprId>,
    pub score: Option<ExprId>,
    pub responses: Vec<Response>,
}

/// `REACT action(args) [SCORE s];` or `QUEUE …;`
#[derive(Clone, Debug)]
pub struct Response {
    /// `REACT`
    pub interrupts: bool,
    /// The action, with its arguments.
    pub call: MachineCall,
    pub score: Option<ExprId>,
}

/// `PATTERN Name EXTENDS A, B * 2; { … }`
#[derive(Clone, Debug)]
pub struct Pattern {
    pub name: Name,
    pub parents: Vec<Parent>,
    /// The pattern's lines, in the order written.
    pub castings: Vec<Casting>,
    /// Words in the parts of it that did not parse; see [`Module::skipped_words`].
    pub skipped_words: Vec<String>,
    /// A part did not parse, so what it lacks is not reported.
    pub broken: bool,
    pub span: Span,
}

/// One line of a pattern, which ends in `;` or in a body.
#[derive(Clone, Debug)]
pub struct Casting {
    pub members: Members,
    /// Agent types and patterns. Only a line with a body may have none.
    pub types: Vec<Parent>,
    pub body: Option<Body>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Members {
    Default,
    /// `EVERY period [FROM first]`
    Every {
        period: ExprId,
        first: Option<ExprId>,
    },
    /// `MEMBER number [AS role]`
    One {
        number: ExprId,
        role: Option<Name>,
    },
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
    /// Suspends, resumes or kills a child. With no name, it is for `ALL`.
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
    /// The values in parentheses, if it has those.
    pub values: Option<Vec<ExprId>>,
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

impl Statements {
    /// The cases of every `switch`.
    pub fn cases(&self) -> impl Iterator<Item = &Case> {
        self.0.iter().flat_map(|statement| match &statement.kind {
            StmtKind::Switch { cases, .. } => cases.as_slice(),
            _ => &[],
        })
    }
}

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
        item: Variable,
        source: ExprId,
        body: StmtId,
    },
    Switch {
        subject: ExprId,
        cases: Vec<Case>,
    },
    Break,
    Continue,
    Return(Option<ExprId>),
    Send(Sending),
}

/// `case a, b: …`, or with no values `default: …`.
#[derive(Clone, Debug)]
pub struct Case {
    pub values: Vec<ExprId>,
    pub statements: Vec<StmtId>,
    /// From its keyword to its `:`.
    pub head: Span,
}
