//! One pass that copies a function, inlines calls on its way, and folds what it knows.

use rustc_hash::FxHashMap;

use super::Optimiser;
use super::facts::Facts;
use super::inlining::GROWTH;
use crate::ir::{Area, Binary, Block, Expr, Function, FunctionId, Kind, Label, LocalId, Slot, Stmt};

/// How many inlined calls may lie in one another.
const DEEPEST: usize = 6;

pub struct Rewriter<'a> {
    optimiser: &'a Optimiser<'a>,
    /// Whether the function's frame is known to be the root's.
    is_root: bool,
    locals: Vec<Kind>,
    labels: u32,
    /// `None` where the code cannot be reached.
    facts: Option<Facts>,
    /// The function, and then each call that is being inlined.
    instances: Vec<Instance>,
    scopes: Vec<OpenScope>,
    growth: usize,
}

/// One copy of a function's body.
struct Instance {
    function: FunctionId,
    /// Where its frame lies in that of the function that is rewritten.
    frame: u32,
    /// Its locals as they are now called.
    locals: FxHashMap<u32, LocalId>,
    /// How many scopes were open when it began. If it is inlined, `Return` leaves the next one.
    outer_scopes: usize,
}

struct OpenScope {
    old: Option<Label>,
    new: Label,
    /// What holds wherever it is left.
    when_left: Option<Facts>,
}

impl<'a> Rewriter<'a> {
    pub fn rewrite(optimiser: &'a Optimiser, id: FunctionId, is_root: bool, facts: Facts) -> Function {
        let function = &optimiser.functions[id.0 as usize];
        let parameters = (0..function.parameters).map(|index| (index, LocalId(index))).collect();
        let mut rewriter = Rewriter {
            optimiser,
            is_root,
            locals: function.locals[..function.parameters as usize].to_vec(),
            labels: 0,
            facts: Some(facts),
            instances: vec![Instance { function: id, frame: 0, locals: parameters, outer_scopes: 0 }],
            scopes: Vec::new(),
            growth: 0,
        };
        let body = rewriter.block(&function.body);
        Function { name: function.name.clone(), locals: rewriter.locals, body, ..*function }
    }

    fn instance(&mut self) -> &mut Instance {
        self.instances.last_mut().expect("the function itself stays")
    }

    fn block(&mut self, block: &Block) -> Block {
        let mut out = Block::new();
        self.statements(block, &mut out);
        out
    }

    fn statements(&mut self, block: &Block, out: &mut Block) {
        for statement in block {
            if self.facts.is_none() {
                return;
            }
            self.statement(statement, out);
        }
    }

    fn update(&mut self, change: impl FnOnce(&mut Facts)) {
        if let Some(facts) = &mut self.facts {
            change(facts);
        }
    }

    fn statement(&mut self, statement: &Stmt, out: &mut Block) {
        match statement {
            Stmt::Store(slot, value) => {
                let (slot, value) = (self.slot(slot), self.expression(value));
                self.store(slot, value, out);
            }
            Stmt::Clear { area, offset, length } => {
                let (area, offset) = self.relocated(*area, *offset);
                self.update(Facts::forget_frame);
                out.push(Stmt::Clear { area, offset, length: *length });
            }
            Stmt::If(condition, then, otherwise) => match self.expression(condition) {
                Expr::Integer(0) => self.statements(otherwise, out),
                Expr::Integer(_) => self.statements(then, out),
                condition => {
                    let before = self.facts.clone();
                    let then = self.block(then);
                    let after_then = std::mem::replace(&mut self.facts, before);
                    let otherwise = self.block(otherwise);
                    self.facts = Facts::meet(after_then, self.facts.take());
                    out.push(Stmt::If(condition, then, otherwise));
                }
            },
            Stmt::Switch(index, cases) => self.switch(index, cases, out),
            Stmt::Scope(label, body) => self.scope(Some(*label), body, out),
            Stmt::Repeat(body) => {
                self.update(Facts::forget_words);
                out.push(Stmt::Repeat(self.block(body)));
                self.facts = None;
            }
            Stmt::Leave(label) => {
                let scope = self.scopes.iter().rposition(|scope| scope.old == Some(*label));
                self.leave(scope.expect("a label is left from inside"), out);
            }
            Stmt::Return if self.instances.len() > 1 => {
                let scope = self.instance().outer_scopes;
                self.leave(scope, out);
            }
            Stmt::Return => {
                out.push(Stmt::Return);
                self.facts = None;
            }
            Stmt::Call { function, frame, arguments } => self.call(*function, *frame, arguments, out),
            Stmt::Host { host, arguments, site } => {
                let arguments = arguments.iter().map(|argument| self.expression(argument)).collect();
                out.push(Stmt::Host { host: *host, arguments, site: *site });
                self.facts.take_if(|_| host.always_fails());
            }
        }
    }

    fn store(&mut self, slot: Slot, value: Expr, out: &mut Block) {
        self.update(|facts| {
            facts.overwrite(&slot);
            if let Expr::Integer(value) = value {
                facts.learn(&slot, value);
            }
        });
        out.push(Stmt::Store(slot, value));
    }

    fn switch(&mut self, index: &Expr, cases: &[Block], out: &mut Block) {
        let index = self.expression(index);
        if let Expr::Integer(number) = index {
            if let Some(case) = usize::try_from(number).ok().and_then(|number| cases.get(number)) {
                self.statements(case, out);
            }
            return;
        }
        let before = self.facts.clone();
        let mut after = before.clone();
        let mut rewritten = Vec::with_capacity(cases.len());
        for (number, case) in (0..).zip(cases) {
            self.facts.clone_from(&before);
            if let Expr::Load(_, slot) = &index {
                self.update(|facts| facts.learn(slot, number));
            }
            rewritten.push(self.block(case));
            after = Facts::meet(after, self.facts.take());
        }
        self.facts = after;
        out.push(Stmt::Switch(index, rewritten));
    }

    fn scope(&mut self, old: Option<Label>, body: &Block, out: &mut Block) {
        let new = Label(self.labels);
        self.labels += 1;
        self.scopes.push(OpenScope { old, new, when_left: None });
        let body = self.block(body);
        match self.scopes.pop().and_then(|scope| scope.when_left) {
            Some(when_left) => {
                self.facts = Facts::meet(Some(when_left), self.facts.take());
                out.push(Stmt::Scope(new, body));
            }
            None => out.extend(body),
        }
    }

    fn leave(&mut self, scope: usize, out: &mut Block) {
        let scope = &mut self.scopes[scope];
        scope.when_left = Facts::meet(scope.when_left.take(), self.facts.take());
        out.push(Stmt::Leave(scope.new));
    }

    fn call(&mut self, function: FunctionId, frame: u32, arguments: &[Expr], out: &mut Block) {
        let arguments: Vec<_> = arguments.iter().map(|argument| self.expression(argument)).collect();
        let frame = self.instance().frame + frame;
        let has_constant = arguments.iter().any(|argument| argument.constant().is_some());
        let is_recursive = self.instances.iter().any(|it| it.function == function);
        let cost = self.optimiser.inlining.cost(function, has_constant);
        let fits =
            |cost: &usize| *cost == 0 || self.growth + cost <= GROWTH && self.instances.len() <= DEEPEST;
        let Some(cost) = cost.filter(|_| !is_recursive).filter(fits) else {
            self.update(Facts::forget_frame);
            return out.push(Stmt::Call { function, frame, arguments });
        };
        self.growth += cost;
        self.instances.push(Instance {
            function,
            frame,
            locals: FxHashMap::default(),
            outer_scopes: self.scopes.len(),
        });
        for (index, argument) in (0..).zip(arguments) {
            let parameter = self.slot(&Slot::Local(LocalId(index)));
            self.store(parameter, argument, out);
        }
        self.scope(None, &self.optimiser.functions[function.0 as usize].body, out);
        self.instances.pop();
    }

    fn relocated(&mut self, area: Area, offset: u32) -> (Area, u32) {
        match area {
            Area::Frame => (area, self.instance().frame + offset),
            Area::Root if self.is_root => (Area::Frame, offset),
            _ => (area, offset),
        }
    }

    fn slot(&mut self, slot: &Slot) -> Slot {
        match slot {
            Slot::Local(old) => {
                let Rewriter { instances, locals, optimiser, .. } = self;
                let instance = instances.last_mut().expect("the function itself stays");
                let kind = optimiser.functions[instance.function.0 as usize].locals[old.0 as usize];
                Slot::Local(*instance.locals.entry(old.0).or_insert_with(|| {
                    locals.push(kind);
                    LocalId(locals.len() as u32 - 1)
                }))
            }
            Slot::Register(_) => slot.clone(),
            Slot::Memory { area, offset, index } => {
                let (area, offset) = self.relocated(*area, *offset);
                match index {
                    Some(index) => Slot::indexed(area, offset, self.expression(index)),
                    None => Slot::at(area, offset),
                }
            }
        }
    }

    fn expression(&mut self, expr: &Expr) -> Expr {
        match expr {
            Expr::Integer(_) | Expr::Float(_) => expr.clone(),
            Expr::Load(kind, slot) => {
                let slot = self.slot(slot);
                match self.facts.as_ref().and_then(|facts| facts.value(&slot)) {
                    Some(value) => Expr::from_bits(*kind, value as u64),
                    None => Expr::Load(*kind, slot),
                }
            }
            Expr::FrameOffset => {
                let own = if self.is_root { Expr::Integer(0) } else { Expr::FrameOffset };
                own.plus(i64::from(self.instance().frame))
            }
            Expr::Unary(operation, operand) => self.expression(operand).unary(*operation),
            Expr::Binary(operation, operands) => match operands.each_ref().map(|it| self.expression(it)) {
                [only, Expr::Integer(0)] | [Expr::Integer(0), only] if *operation == Binary::Or => only,
                [left, right] => left.binary(*operation, right),
            },
            Expr::Checked(operation, operands, site) => {
                let [left, right] = operands.each_ref().map(|operand| self.expression(operand));
                left.checked(*operation, right, *site)
            }
            Expr::Select(parts) => {
                let [condition, then, otherwise] = parts.each_ref().map(|part| self.expression(part));
                condition.select(then, otherwise)
            }
        }
    }
}
