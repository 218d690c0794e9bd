//! Builds the items and statements of a `.hpts` file as the grammar finds them.

use super::keywords;
use super::messages::QUALIFIERS;
use super::tree::*;
use crate::expression::{ExprId, ExprKind};
use crate::parsing::builder::{Builder, Once};
use crate::parsing::input::Input;
use crate::parsing::{Attempt, Failure};
use crate::token::Kind;
use crate::{Diagnostic, Name};

pub struct ModuleBuilder<'a> {
    pub base: Builder<'a>,
    module: Module,
    /// The depth of each statement, with the expressions in it.
    depths: Vec<u32>,
    /// The words of what has been skipped in the item being read, if anything has.
    skipped: Option<Vec<String>>,
    owner: Owner,
}

/// The machine that a transition at the top level belongs to.
enum Owner {
    Nobody,
    Item(usize),
    Skipped,
}

/// A variable without its type.
pub struct Declarator {
    pub name: Name,
    pub dimensions: Vec<Dimension>,
    pub initial: Option<ExprId>,
}

impl Declarator {
    pub fn of(self, ty: &Name) -> Variable {
        let Declarator { name, dimensions, initial } = self;
        Variable { ty: ty.clone(), name, dimensions, initial, is_persistent: false, is_volatile: false }
    }
}

pub enum ActionPart {
    Pre(ExprId),
    Post(ExprId),
    Duration(ExprId),
    Entry(Body),
    Work(Body),
    Exit(Body),
    Skipped,
}

impl<'a> ModuleBuilder<'a> {
    pub fn new(input: Input<'a>) -> ModuleBuilder<'a> {
        let base = Builder::new(input);
        ModuleBuilder {
            base,
            module: Module::default(),
            depths: Vec::new(),
            skipped: None,
            owner: Owner::Nobody,
        }
    }

    pub fn finish(self, failure: Option<Failure>) -> Attempt<Module> {
        self.base.finish(failure, |expressions| Module { expressions, ..self.module })
    }

    pub fn add(&mut self, mut item: Item) {
        let skipped = self.skipped.take();
        match &mut item {
            Item::Machine(machine) => {
                self.owner = Owner::Item(self.module.items.len());
                machine.note_skipped(skipped);
            }
            Item::AgentType(AgentType { skipped_words, broken, .. })
            | Item::Pattern(Pattern { skipped_words, broken, .. }) => {
                *broken = skipped.is_some();
                *skipped_words = skipped.unwrap_or_default();
            }
            _ => self.module.skipped_words.extend(skipped.unwrap_or_default()),
        }
        self.module.items.push(item);
    }

    pub fn import(&mut self, at: usize, alias: Option<Name>) {
        self.add(Item::Import(self.base.path(at), alias));
    }

    pub fn structure(
        &mut self,
        from: usize,
        name: Name,
        all: Vec<(Option<usize>, Vec<Variable>)>,
        to: usize,
    ) {
        let fields = self.qualified(from, all);
        self.add(Item::Struct(Struct { name, fields, span: self.base.input.span_of(from, to) }));
    }

    pub fn constants(&mut self, constants: Vec<Variable>) {
        for constant in constants {
            if constant.initial.is_some() {
                self.add(Item::Const(constant));
                continue;
            }
            let Name { text, span } = constant.name;
            let error = Diagnostic::error("incomplete", span, format!("the constant `{text}` has no value"));
            self.base.report.add(error.help(format!("write `{text} = …`")));
            self.module.skipped_words.push(text);
        }
    }

    pub fn globals(&mut self, globals: Vec<Variable>) {
        for global in globals {
            self.add(Item::Global(global));
        }
    }

    /// The variables of the section whose keyword is at `section`, each with its qualifier if it may have it.
    pub fn qualified(&mut self, section: usize, all: Vec<(Option<usize>, Vec<Variable>)>) -> Vec<Variable> {
        let input = self.base.input;
        let mut variables = Vec::new();
        for (qualifier, declared) in all {
            let words = (input.spelling(section), qualifier.map_or("", |at| input.spelling(at)));
            let is_persistent = words == ("VARIABLES", "PERSISTENT");
            let is_volatile = words == ("ATTRIBUTES", "VOLATILE");
            let is_misspelt = |at| input.kind(at) != keywords::find(input.spelling(at)).map(Kind::Keyword);
            if let Some(at) = qualifier
                && !(is_persistent || is_volatile || is_misspelt(at) || is_misspelt(section))
            {
                let message = format!("`{}` cannot be `{}`", words.0, words.1);
                let error = Diagnostic::error("misplaced", input.span(at), message);
                self.base.report.add(error.help(QUALIFIERS));
            }
            variables.extend(declared.into_iter().map(|one| Variable { is_persistent, is_volatile, ..one }));
        }
        variables
    }

    pub fn action(
        &mut self,
        from: usize,
        name: Name,
        parameters: Option<Vec<Variable>>,
        owner: Option<Name>,
        parts: Vec<(usize, ActionPart)>,
        to: usize,
    ) {
        let mut pre = Once::default();
        let mut post = Once::default();
        let mut duration = Once::default();
        let mut entry = Once::default();
        let mut work = Once::default();
        let mut exit = Once::default();
        for (at, part) in parts {
            match part {
                ActionPart::Pre(value) => self.base.set(&mut pre, value, at),
                ActionPart::Post(value) => self.base.set(&mut post, value, at),
                ActionPart::Duration(value) => self.base.set(&mut duration, value, at),
                ActionPart::Entry(body) => self.base.set(&mut entry, body, at),
                ActionPart::Work(body) => self.base.set(&mut work, body, at),
                ActionPart::Exit(body) => self.base.set(&mut exit, body, at),
                ActionPart::Skipped => {}
            }
        }
        self.add(Item::Action(Action {
            name,
            parameters: parameters.unwrap_or_default(),
            owner,
            pre: pre.take(),
            post: post.take(),
            duration: duration.take(),
            entry: entry.take(),
            work: work.take(),
            exit: exit.take(),
            span: self.base.input.span_of(from, to),
        }));
    }

    pub fn trailing_transition(&mut self, at: usize, transition: Option<Box<Transition>>) {
        let skipped = self.skipped.take();
        if let Some(machine) = self.owner() {
            machine.transitions.extend(transition.map(|transition| *transition));
            machine.note_skipped(skipped);
        } else if let Owner::Nobody = self.owner {
            let error =
                Diagnostic::error("misplaced", self.base.input.span(at), "this transition has no machine");
            self.base.report.add(error.help("put it inside or after the `SMACHINE` that it belongs to"));
        }
    }

    pub fn skipped_item(&mut self, at: usize) {
        let mut words = self.base.words(at);
        words.extend(self.skipped.take().unwrap_or_default());
        if words.iter().any(|word| word == "SMACHINE") || matches!(self.owner, Owner::Nobody) {
            self.owner = Owner::Skipped;
        }
        // It may be a part of the machine above, shut out by an extra brace.
        if let Some(machine) = self.owner() {
            machine.note_skipped(Some(words.clone()));
        }
        self.module.skipped_words.extend(words);
    }

    pub fn skipped_part(&mut self, at: usize) {
        self.skipped.get_or_insert_default().extend(self.base.words(at));
    }

    fn owner(&mut self) -> Option<&mut Machine> {
        let Owner::Item(index) = self.owner else { return None };
        match &mut self.module.items[index] {
            Item::Machine(machine) => Some(machine),
            _ => None,
        }
    }

    /// Such a body may have swallowed the states after it.
    pub fn broken_body(&mut self, at: usize) -> Body {
        self.skipped_part(at);
        let statement = self.statement(at, StmtKind::Invalid(self.base.words(at)), at + 1);
        Body { statements: vec![statement], span: self.base.input.span(at) }
    }

    pub fn misplaced_command(&mut self, at: usize) -> StmtKind {
        let word = self.base.input.spelling(at);
        let error =
            Diagnostic::error("misplaced", self.base.input.span(at), format!("`{word}` cannot be in a body"));
        let help =
            format!("it follows the guard of a transition: `TRANSITION a -> b: guard / {word} Child;`");
        self.base.report.add(error.help(help));
        // The child's name is not known to the machine now.
        let rest = (at..self.base.input.tokens.len())
            .take_while(|&at| self.base.input.kind(at) != Some(Kind::Semicolon));
        for at in rest.collect::<Vec<_>>() {
            self.skipped_part(at);
        }
        StmtKind::Invalid(Vec::new())
    }

    pub fn statement(&mut self, from: usize, kind: StmtKind, to: usize) -> StmtId {
        let depth = 1 + self.inner_depth(&kind);
        let kind = match kind {
            _ if self.base.admits(depth, from) => kind,
            StmtKind::Declare(all) => StmtKind::Invalid(all.into_iter().map(|one| one.name.text).collect()),
            _ => StmtKind::Invalid(Vec::new()),
        };
        self.module.statements.0.push(Stmt { kind, span: self.base.input.span_of(from, to) });
        self.depths.push(depth);
        StmtId(self.depths.len() as u32 - 1)
    }

    fn inner_depth(&self, kind: &StmtKind) -> u32 {
        let of = |ids: &[ExprId]| ids.iter().map(|&id| self.base.depth(id)).max().unwrap_or(0);
        let within = |ids: &[StmtId]| ids.iter().map(|id| self.depths[id.0 as usize]).max().unwrap_or(0);
        let of_variable = |variable: &Variable| {
            let lengths: Vec<_> = variable.dimensions.iter().filter_map(|it| it.length()).collect();
            of(&lengths).max(of(variable.initial.as_slice()))
        };
        match *kind {
            StmtKind::Invalid(_) | StmtKind::Break | StmtKind::Continue => 0,
            StmtKind::Declare(ref variables) => variables.iter().map(of_variable).max().unwrap_or(0),
            StmtKind::Expression(value) => of(&[value]),
            StmtKind::Block(ref statements) => within(statements),
            StmtKind::If { condition, then, otherwise } => {
                of(&[condition]).max(within(&[then])).max(within(otherwise.as_slice()))
            }
            StmtKind::While { condition, body } => of(&[condition]).max(within(&[body])),
            StmtKind::ForEach { ref item, source, body } => {
                of_variable(item).max(of(&[source])).max(within(&[body]))
            }
            StmtKind::Switch { subject, ref cases } => {
                let depths = cases.iter().map(|case| of(&case.values).max(1 + within(&case.statements)));
                depths.fold(of(&[subject]), u32::max)
            }
            StmtKind::For { first, condition, ref next, body } => {
                within(first.as_slice()).max(of(condition.as_slice())).max(of(next)).max(within(&[body]))
            }
            StmtKind::Return(value) => of(value.as_slice()),
            StmtKind::Send(Sending { audience, ref values, .. }) => of(values.as_deref().unwrap_or_default())
                .max(match audience {
                    Audience::Agent(value) | Audience::Within(value) => of(&[value]),
                    Audience::Own | Audience::All | Audience::Group => 0,
                }),
        }
    }

    /// Takes the sign with it, since the least integer has no positive twin.
    pub fn integer(&mut self, at: usize) -> ExprKind {
        self.base.number(at, if self.has_sign(at) { "-" } else { "" })
    }

    pub fn negate(&mut self, from: usize, operand: ExprId, to: usize) -> ExprId {
        match to == from + 2 && self.has_sign(from + 1) {
            true => self.base.enclose(from, operand, to),
            false => self.base.expression(from, ExprKind::Negate(operand), to),
        }
    }

    /// Whether the token is an integer after a `-` that can only be its sign.
    fn has_sign(&self, at: usize) -> bool {
        use Kind::*;
        let input = self.base.input;
        input.kind(at) == Some(Integer)
            && input.kind_before(at) == Some(Minus)
            && !matches!(input.kind(at + 1), Some(Dot | OpenBracket | PlusPlus | MinusMinus))
            && match input.kind_before(at - 1) {
                Some(Keyword(word)) => ["return", "case"].contains(&word),
                Some(Word | Integer | Float | String | Invalid | CloseParen | CloseBracket | CloseItems) => {
                    false
                }
                before => !matches!(before, Some(PlusPlus | MinusMinus)),
            }
    }
}

impl Machine {
    fn note_skipped(&mut self, words: Option<Vec<String>>) {
        self.broken |= words.is_some();
        self.skipped_words.extend(words.unwrap_or_default());
    }
}
