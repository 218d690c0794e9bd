//! Builds one IR function from script code. This file has its blocks, scopes and locals.
//!
//! The files that add methods to [`Code`] are one recursive descent over expressions and statements. The others
//! each lower one family of constructs for it.

pub mod access;
mod agent_calls;
mod assignment;
mod attributes;
pub mod behavior_calls;
mod builtin_calls;
mod calls;
mod clock;
pub mod condition_parts;
pub mod constants;
pub mod coroutine;
mod declarations;
mod event_values;
mod expression;
pub mod fields;
mod for_each;
pub mod frame_words;
pub mod items;
pub mod landmarks;
mod lists;
mod long_calls;
pub mod machine_tests;
mod maths;
mod names;
mod object_fields;
pub mod object_scope;
mod open_lists;
pub mod operands;
mod operators;
mod outputs;
mod scene_arrays;
mod statement;
pub mod strings;
mod switch;
mod turns;
pub mod types;
mod wholes;

use std::rc::Rc;

use crowdc_grammar::expression::{self as syntax, ExprId};
use crowdc_grammar::{Diagnostic, Name, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use super::context::agent_types::Lineage;
use super::context::machines::{Heard, MachineShape};
use super::context::unit::Unit;
use super::context::value::{Storage, Value, Variable};
use crate::Type;
use crate::input::scripts::Script;
use crate::ir::{
    Area, Ask, Block, Expr, Function, FunctionId, Host, Kind, Label, LocalId, Register, Slot, Stmt,
};
use coroutine::Coroutine;

pub struct Code<'u, 'a> {
    pub unit: &'u mut Unit<'a>,
    pub script: &'a Script,
    /// The machine whose frame the function runs on.
    pub machine: Option<Rc<MachineShape<'a>>>,
    /// The agent types that the code is `FOR`.
    pub owner: Option<Rc<Lineage<'a>>>,
    /// The attributes of its own agent that the code has read.
    pub needs: Vec<usize>,
    /// Whether the code works out a machine's `PRIORITY`.
    pub is_priority: bool,
    /// The object whose names the code sees.
    pub object: Option<ObjectContext>,
    /// Whether the function runs on a group's frame.
    pub tests_group: bool,
    /// Present while a guard is lowered.
    pub guard: Option<GuardUses>,
    /// The sendings whose values the code can read: in a guard, and in the rest of its transition.
    pub heard: Vec<Heard>,
    /// While variables are given their first values: the declarations of those that have none yet.
    pub unset: FxHashSet<Span>,
    /// Whether the code lowered since this was cleared may give another result in a later step by itself: with no
    /// event, arrival or other code of this agent in between. A machine that waits on such code cannot sleep.
    pub must_poll: bool,
    /// While a scene is unrolled: the values of the loops' variables and cells in the expression.
    pub given: Vec<(ExprId, Value)>,
    /// The latest expression that stands as a statement, so that nothing reads its value.
    dropped_call: Option<Span>,
    /// The latest expression that joins strings at run time.
    last_join: Option<Span>,
    function: Function,
    block: Block,
    labels: u32,
    /// What each name means, innermost last, with the depth of its scope.
    names: FxHashMap<&'a str, Vec<(Variable, usize)>>,
    scopes: Vec<Scope<'a>>,
    /// Locals that are free to use again: integers, then floats.
    spare: [Vec<LocalId>; 2],
    flow: Flow,
    coroutine: Option<Coroutine>,
}

#[derive(Default)]
struct Scope<'a> {
    names: Vec<&'a str>,
    locals: Vec<(LocalId, Type)>,
    /// A fingerprint of the compound types whose words are among those.
    shapes: u64,
}

/// Where `return`, `break` and `continue` lead.
#[derive(Default)]
struct Flow {
    /// The end of the body, and the type that it returns.
    body: Option<(Label, Type)>,
    loops: Vec<Loop>,
    /// The starts of the lists that are being gone through, outermost first.
    pub lists: Vec<Expr>,
}

/// A loop, or a `switch`, which has no next turn.
pub struct Loop {
    end: Label,
    next_turn: Option<Label>,
    has_break: bool,
}

/// What a guard's text names.
#[derive(Default)]
pub struct GuardUses {
    pub events: Vec<Expr>,
    pub timeout: bool,
}

/// The object type and the scope in which some code stands.
pub struct ObjectContext {
    pub ty: usize,
    pub scope: usize,
    /// Where the object's state begins.
    pub base: Expr,
    /// A behaviour's parameters and locals, innermost last, by their names in lower case.
    pub locals: Vec<(String, Variable)>,
    /// While an object is placed: the first values that are constant, by the index of their thing.
    pub known: FxHashMap<usize, Value>,
}

impl<'u, 'a> Code<'u, 'a> {
    pub fn new(unit: &'u mut Unit<'a>, script: &'a Script) -> Self {
        Code {
            unit,
            script,
            machine: None,
            owner: None,
            needs: Vec::new(),
            is_priority: false,
            object: None,
            tests_group: false,
            guard: None,
            heard: Vec::new(),
            unset: FxHashSet::default(),
            must_poll: false,
            given: Vec::new(),
            dropped_call: None,
            last_join: None,
            function: Function::default(),
            block: Block::new(),
            labels: 0,
            names: FxHashMap::default(),
            scopes: vec![Scope::default()],
            spare: Default::default(),
            flow: Flow::default(),
            coroutine: None,
        }
    }

    pub fn finish(self, id: FunctionId, name: String) {
        self.unit.program.functions[id.0 as usize] = Function { name, body: self.block, ..self.function };
    }

    /// Lowers something that may stand in another file, as inherited text does.
    pub fn at<T>(&mut self, text: Span, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.script, self.unit.scripts.script_of(text));
        let result = lower(self);
        self.script = outer;
        result
    }

    pub fn syntax(&self, id: ExprId) -> &'a syntax::Expr {
        &self.script.tree.expressions()[id]
    }

    /// Reports an error, and gives a value that causes no more.
    pub fn fail(&mut self, diagnostic: Diagnostic) -> Value {
        self.unit.reporter.report(diagnostic);
        Value::invalid()
    }

    pub fn emit(&mut self, statement: Stmt) {
        self.block.push(statement);
    }

    pub fn append(&mut self, block: Block) {
        self.block.extend(block);
    }

    pub fn store(&mut self, slot: impl Into<Slot>, value: impl Into<Expr>) {
        self.emit(Stmt::Store(slot.into(), value.into()));
    }

    pub fn call(&mut self, function: FunctionId, frame: u32) {
        self.emit(Stmt::Call { function, frame, arguments: Vec::new() });
    }

    pub fn host(&mut self, host: Host, arguments: impl Into<Vec<Expr>>, span: Span) {
        let site = self.unit.program.site(span);
        self.emit(Stmt::Host { host, arguments: arguments.into(), site });
    }

    /// Emits a return of one integer.
    pub fn return_integer(&mut self, result: impl Into<Expr>) {
        self.store(Register::First, result);
        self.emit(Stmt::Return);
    }

    /// Runs `lower`, and gives what it emitted instead of adding that to the present block.
    pub fn captured<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> (Block, T) {
        let outer = std::mem::take(&mut self.block);
        let result = lower(self);
        (std::mem::replace(&mut self.block, outer), result)
    }

    pub fn block(&mut self, lower: impl FnOnce(&mut Self)) -> Block {
        self.captured(lower).0
    }

    pub fn when(&mut self, condition: Expr, lower: impl FnOnce(&mut Self)) {
        let then = self.block(lower);
        self.emit(Stmt::If(condition, then, Block::new()));
    }

    /// A switch with one case for each of `cases`. `index` must not be able to fail.
    pub fn switch<T>(
        &mut self,
        index: Expr,
        cases: impl IntoIterator<Item = T>,
        mut lower: impl FnMut(&mut Self, T),
    ) {
        let blocks: Vec<_> = cases.into_iter().map(|case| self.block(|code| lower(code, case))).collect();
        if blocks.iter().any(|block| !block.is_empty()) {
            self.emit(Stmt::Switch(index, blocks));
        }
    }

    /// Emits a block that `lower` can leave by its label.
    pub fn labelled<T>(&mut self, lower: impl FnOnce(&mut Self, Label) -> T) -> T {
        let label = Label(self.labels);
        self.labels += 1;
        let (block, result) = self.captured(|code| lower(code, label));
        if leaves(&block, label) {
            self.emit(Stmt::Scope(label, block));
        } else {
            self.append(block);
        }
        result
    }

    /// Runs `lower`, and then forgets the names and locals that it made.
    pub fn scoped<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let points_before = self.coroutine.as_ref().map_or(0, Coroutine::points);
        self.scopes.push(Scope::default());
        let result = lower(self);
        let scope = self.scopes.pop().unwrap_or_default();
        for name in scope.names {
            self.names.entry(name).or_default().pop();
        }
        match &mut self.coroutine {
            Some(coroutine) => coroutine.close_scope(&scope.locals, scope.shapes, points_before),
            None => {
                for &(local, ty) in &scope.locals {
                    self.spare[ty.kind() as usize].push(local);
                }
            }
        }
        result
    }

    /// One word of a value of that type, which lasts to the end of the scope.
    pub fn local(&mut self, ty: Type) -> Slot {
        let spare = self.spare[ty.kind() as usize].pop();
        let local = spare.unwrap_or_else(|| self.new_local(ty.kind()));
        // A joined string is never kept in a frame.
        if let Some(scope) = self.scopes.last_mut().filter(|_| ty != Type::Text || self.coroutine.is_none()) {
            scope.locals.push((local, if ty == Type::Vec { Type::Float } else { ty }));
        }
        Slot::Local(local)
    }

    /// Evaluates an integer now, for use before the next resume point. It takes no room in a frame.
    pub fn temporary(&mut self, word: Expr) -> Expr {
        let local = Slot::Local(self.new_local(Kind::Integer));
        self.store(local.clone(), word);
        local.integer()
    }

    pub fn new_local(&mut self, kind: Kind) -> LocalId {
        self.function.locals.push(kind);
        LocalId(self.function.locals.len() as u32 - 1)
    }

    pub fn locals(&mut self, ty: Type) -> Vec<Slot> {
        self.word_types(ty).into_iter().map(|word| self.local(word)).collect()
    }

    /// The type of each word, for a value that is about to be put in locals.
    fn word_types(&mut self, ty: Type) -> Vec<Type> {
        if ty.is_compound() && self.coroutine.is_some() {
            let shape = self.unit.program.shape_fingerprint(ty);
            if let Some(scope) = self.scopes.last_mut() {
                scope.shapes = scope.shapes.rotate_left(5) ^ shape;
            }
        }
        self.unit.program.compounds.word_types(ty)
    }

    /// The value that those words hold.
    pub fn loaded(&self, ty: Type, slots: Vec<Slot>) -> Value {
        let words = self.unit.program.compounds.word_types(ty).into_iter().zip(slots);
        Value { ty, words: words.map(|(word, slot)| Expr::Load(word.kind(), slot)).collect() }
    }

    pub fn constant_of(&self, ty: Type, bits: &[u64]) -> Value {
        let words = self.unit.program.compounds.word_types(ty).into_iter().zip(bits);
        Value { ty, words: words.map(|(word, &bits)| Expr::from_bits(word.kind(), bits)).collect() }
    }

    /// The function's next parameter. All of them come before any other local.
    pub fn parameter(&mut self, ty: Type, span: Span) -> Variable {
        debug_assert_eq!(self.function.locals.len(), self.function.parameters as usize);
        self.function.parameters += ty.words();
        Variable { ty, span, writable: true, storage: Storage::Locals(self.locals(ty)) }
    }

    pub fn bind(&mut self, name: &'a Name, variable: Variable) {
        let depth = self.scopes.len();
        let meanings = self.names.entry(&name.text).or_default();
        let same_scope = meanings.last().filter(|(_, at)| *at == depth).map(|(first, _)| first.span);
        meanings.push((variable, depth));
        self.scopes[depth - 1].names.push(&name.text);
        if let Some(first) = same_scope {
            self.unit.reporter.report_duplicate("a variable", name, first);
        }
    }

    /// Evaluates a word now, into a local.
    pub fn kept(&mut self, ty: Type, word: Expr) -> Expr {
        if word.constant().is_some() {
            return word;
        }
        let local = self.local(ty);
        self.store(local.clone(), word);
        Expr::Load(ty.kind(), local)
    }

    /// Evaluates a value now, so that nothing that runs later can change it.
    pub fn keep(&mut self, value: Value) -> Value {
        let words = self.word_types(value.ty).into_iter().zip(value.words);
        Value { words: words.map(|(ty, word)| self.kept(ty, word)).collect(), ..value }
    }

    /// A word that is cheap to use twice, and cannot fail.
    pub fn shared(&mut self, ty: Type, word: Expr) -> Expr {
        match word {
            Expr::Load(_, Slot::Local(_) | Slot::Memory { index: None, .. }) => word,
            _ => self.kept(ty, word),
        }
    }

    pub fn share(&mut self, value: Value) -> Value {
        let words = self.word_types(value.ty).into_iter().zip(value.words);
        Value { words: words.map(|(ty, word)| self.shared(ty, word)).collect(), ..value }
    }

    pub fn write(&mut self, slots: Vec<Slot>, value: Value) {
        let store_all = |code: &mut Self, value: Value| {
            for (slot, word) in slots.into_iter().zip(value.words) {
                code.store(slot, word);
            }
        };
        // A later word may read what an earlier one is written to.
        match value.ty {
            Type::Vec => {
                let value = self.keep(value);
                store_all(self, value)
            }
            Type::Compound(_) => self.scoped(|code| {
                let value = code.keep(value);
                store_all(code, value)
            }),
            _ => store_all(self, value),
        }
    }

    /// What the last call gave.
    pub fn result(&mut self, ty: Type) -> Value {
        self.keep(self.loaded(ty, result_slots(ty)))
    }

    /// Marks this machine as the one that runs: at its functions' start, and after a child's.
    pub fn mark_running(&mut self) {
        self.store(Register::Machine, Expr::FrameOffset);
        self.store(Register::Owner, Expr::FrameOffset);
    }

    /// Emits a fault unless `holds`. The message is `what`, with the float `value`.
    pub fn require(&mut self, holds: Expr, what: &str, value: Expr, span: Span) {
        let what = Expr::number(self.unit.pools.string(what));
        self.when(holds.equals_zero(), |code| code.host(Host::FailValue, [what, value], span));
    }

    pub fn ask(&mut self, ask: Ask, words: impl IntoIterator<Item = Expr>, span: Span) {
        self.host(Host::Ask, std::iter::once(ask.into()).chain(words).collect::<Vec<_>>(), span);
    }
}

/// Where a call leaves a value of that type.
fn result_slots(ty: Type) -> Vec<Slot> {
    match ty {
        Type::Compound(_) => (0..ty.words()).map(|word| Slot::at(Area::Results, word)).collect(),
        _ => vec![Register::First.into(), Register::Second.into()],
    }
}

fn leaves(block: &Block, label: Label) -> bool {
    let in_statement = |statement: &Stmt| statement.blocks().any(|inner| leaves(inner, label));
    block
        .iter()
        .any(|statement| matches!(statement, Stmt::Leave(left) if *left == label) || in_statement(statement))
}
