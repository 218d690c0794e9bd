//! Works out which kinds of agent each variable can ever hold, by following assignments, arguments and results.

use crowdc_grammar::expression::{ExprId, ExprKind, Expressions, MachineCall};
use crowdc_grammar::hpts::tree::{Child, Item, Module, Sending, StmtKind, Variable, Write};
use crowdc_grammar::sobj::tree::{Command, Line};
use rustc_hash::FxHashMap;

use super::guards::Guards;
use super::population::{Kinds, Population};
use super::subjects::{Stretches, Subjects, behaviors, blocks_of};
use crate::Span;
use crate::analysis::Analysis;
use crate::input::scripts::Tree;
use crate::lints::uses::signatures;

/// Where a value may come from: a variable, or else the whole population. Only agents of `kinds` get through.
struct Source {
    variable: Option<Span>,
    kinds: Kinds,
}

/// A variable goes by the span of its name in its declaration.
pub struct Flows<'f> {
    analysis: &'f Analysis<'f>,
    population: &'f Population<'f>,
    subjects: &'f Subjects<'f>,
    guards: &'f Guards<'f>,
    signatures: FxHashMap<Span, Vec<&'f Variable>>,
    /// For each variable, the variables that it is copied to, with the kinds that get through.
    copies: FxHashMap<Span, Vec<(Span, Kinds)>>,
    /// The kinds that have reached a variable, and are yet to be passed on.
    arrivals: Vec<(Span, Kinds)>,
    held: FxHashMap<Span, Kinds>,
}

impl<'f> Flows<'f> {
    pub fn new(
        analysis: &'f Analysis,
        population: &'f Population,
        subjects: &'f Subjects,
        guards: &'f Guards,
    ) -> Flows<'f> {
        let names = analysis.machines.iter().map(|machine| machine.name.span);
        let mut flows = Flows {
            analysis,
            population,
            subjects,
            guards,
            signatures: signatures(analysis),
            copies: FxHashMap::default(),
            arrivals: names.zip(population.runners.iter().copied()).collect(),
            held: FxHashMap::default(),
        };
        for (_, item) in analysis.scripts.hpts_items() {
            if let Item::Struct(it) | Item::Event(it) = item {
                flows.signatures.insert(it.name.span, it.fields.iter().collect());
            }
        }
        flows.read_scripts();
        while let Some((variable, kinds)) = flows.arrivals.pop() {
            let held = flows.held.entry(variable).or_default();
            let new = kinds & !*held;
            *held |= new;
            let copies = flows.copies.get(&variable).filter(|_| new != 0).into_iter().flatten();
            flows.arrivals.extend(copies.map(|&(copy, allowed)| (copy, new & allowed)));
        }
        flows
    }

    pub fn kinds_of(&self, expressions: &Expressions, id: ExprId) -> Kinds {
        let held = |variable| self.held.get(&variable).copied().unwrap_or(0);
        let sources = self.sources(expressions, id).into_iter();
        sources.fold(0, |all, Source { variable, kinds }| all | kinds & variable.map_or(Kinds::MAX, held))
    }

    fn sources(&self, expressions: &Expressions, id: ExprId) -> Vec<Source> {
        let expression = &expressions[id];
        let variable = self.subjects.variable(expressions, id);
        let kinds = match &expression.kind {
            &ExprKind::Conditional { then, otherwise, .. } => {
                return [then, otherwise]
                    .into_iter()
                    .flat_map(|arm| self.sources(expressions, arm))
                    .collect();
            }
            ExprKind::Items(items) => {
                return items.iter().flat_map(|&item| self.sources(expressions, item)).collect();
            }
            ExprKind::Call { callee, arguments } if variable.is_none() && callee.text == "pop" => {
                return arguments.iter().flat_map(|&list| self.sources(expressions, list)).collect();
            }
            ExprKind::Index { base, .. } if variable.is_none() => return self.sources(expressions, *base),
            ExprKind::Assign { value, .. } => return self.sources(expressions, *value),
            _ if variable.is_some() => Kinds::MAX,
            ExprKind::Call { callee, arguments } => self.found_by(expressions, &callee.text, arguments),
            _ => return Vec::new(),
        };
        let allowed = self.guards.allowed(&self.subjects.subject(expressions, id), expression.span);
        vec![Source { variable, kinds: kinds & allowed }]
    }

    /// The kinds that a call of a built-in can give.
    fn found_by(&self, expressions: &Expressions, builtin: &str, arguments: &[ExprId]) -> Kinds {
        let declared = |id: ExprId| self.analysis.declaration_of(expressions[id].span);
        match (builtin.to_lowercase().as_str(), arguments) {
            ("nearest" | "neighbors" | "agents_in", &[ty, _]) => {
                declared(ty).map_or(0, |ty| self.population.of_type(ty))
            }
            ("visible" | "nearest_visible" | "touching", _) => {
                let first = arguments.first().and_then(|&id| declared(id));
                let ty = first.filter(|first| self.analysis.program.agents.type_names.contains(first));
                ty.map_or(Kinds::MAX, |ty| self.population.of_type(ty))
            }
            ("members", &[group]) => {
                declared(group).and_then(|group| self.population.members.get(&group)).copied().unwrap_or(0)
            }
            // An author who writes an id knows whose it is.
            ("agent", &[id]) if matches!(expressions[id].kind, ExprKind::Integer(_)) => 0,
            ("nearest" | "neighbors" | "agents_in" | "agent" | "sender", _) => Kinds::MAX,
            _ => 0,
        }
    }

    /// Notes that a value is put in a variable.
    fn flow(&mut self, target: Option<Span>, expressions: &Expressions, value: ExprId) {
        let Some(target) = target else { return };
        for Source { variable, kinds } in self.sources(expressions, value) {
            match variable {
                Some(variable) => self.copies.entry(variable).or_default().push((target, kinds)),
                None => self.arrivals.push((target, kinds)),
            }
        }
    }

    fn read_scripts(&mut self) {
        let analysis = self.analysis;
        let mut functions = Stretches::default();
        for (_, item) in analysis.scripts.hpts_items() {
            match item {
                Item::Function(function) => _ = functions.0.insert(function.body.span, function.name.span),
                Item::Global(variable) => self.read_variables([variable]),
                Item::AgentType(ty) => {
                    self.read_variables(ty.attributes.iter().chain(&ty.sensors));
                    self.read_children(&ty.runs);
                    for response in ty.situations.iter().flat_map(|situation| &situation.responses) {
                        self.read_call(&response.call);
                    }
                }
                _ => {}
            }
        }
        for machine in &analysis.machines {
            self.read_variables(machine.variables.iter().copied());
            self.read_children(machine.starts.iter().copied());
            for write in machine.transitions.iter().flat_map(|(_, it)| &it.writes) {
                if let Write::Send(sending) = write {
                    self.read_sending(sending);
                }
            }
        }
        for script in &analysis.scripts.list {
            self.read_expressions(script.tree.expressions());
            if let Tree::Hpts(module) = &script.tree {
                self.read_statements(module, &functions);
            }
        }
        for behavior in behaviors(analysis) {
            let is_hidden = |line: &Line| matches!(line.command, Command::Subroutine | Command::DoAlways);
            if !behavior.body.iter().any(is_hidden) {
                self.arrivals.push((behavior.name.span, Kinds::MAX));
            }
            self.read_lines(analysis.expressions_at(behavior.name.span), &behavior.body);
        }
    }

    fn read_variables<'v>(&mut self, variables: impl IntoIterator<Item = &'v Variable>) {
        for Variable { name, initial, .. } in variables {
            if let Some(value) = initial {
                self.flow(Some(name.span), self.analysis.expressions_at(name.span), *value);
            }
        }
    }

    fn read_children<'c>(&mut self, children: impl IntoIterator<Item = &'c Child>) {
        for child in children {
            self.read_call(&child.call);
            for binding in &child.bindings {
                let input = self.analysis.declaration_of(binding.name.span);
                self.flow(input, self.analysis.expressions_at(binding.name.span), binding.value);
            }
        }
    }

    fn read_sending(&mut self, sending: &Sending) {
        self.read_arguments(sending.event.span, sending.values.as_deref().unwrap_or_default());
    }

    fn read_call(&mut self, call: &MachineCall) {
        self.read_arguments(call.machine.span, &call.arguments);
    }

    fn read_arguments(&mut self, callee: Span, arguments: &[ExprId]) {
        let parameters = self.analysis.declaration_of(callee).and_then(|it| self.signatures.get(&it));
        for (parameter, &argument) in parameters.cloned().into_iter().flatten().zip(arguments) {
            self.flow(Some(parameter.name.span), self.analysis.expressions_at(callee), argument);
        }
    }

    fn read_expressions(&mut self, expressions: &Expressions) {
        for expression in &expressions.0 {
            match &expression.kind {
                &ExprKind::Assign { target, operator: None, value } => {
                    self.flow(self.subjects.variable(expressions, target), expressions, value);
                }
                ExprKind::Call { callee, arguments } => match arguments[..] {
                    [list, item]
                        if callee.text == "push" && self.analysis.declaration_of(callee.span).is_none() =>
                    {
                        self.flow(self.subjects.variable(expressions, list), expressions, item);
                    }
                    _ => self.read_arguments(callee.span, arguments),
                },
                _ => {}
            }
        }
    }

    fn read_statements(&mut self, module: &Module, functions: &Stretches) {
        let expressions = &module.expressions;
        for statement in &module.statements.0 {
            match &statement.kind {
                StmtKind::Declare(variables) => self.read_variables(variables),
                StmtKind::ForEach { item, source, .. } => {
                    self.flow(Some(item.name.span), expressions, *source)
                }
                StmtKind::Send(sending) => self.read_sending(sending),
                StmtKind::Return(Some(value)) => {
                    self.flow(functions.around(statement.span), expressions, *value)
                }
                _ => {}
            }
        }
    }

    fn read_lines(&mut self, expressions: &Expressions, lines: &[Line]) {
        for line in lines {
            match &line.command {
                Command::Local(name, value) => self.flow(Some(name.span), expressions, *value),
                Command::SetVar(target, value) => {
                    self.flow(self.subjects.variable(expressions, *target), expressions, *value);
                }
                Command::DoBehavior(call) => {
                    let caller = self.subjects.selves.around(line.span);
                    if let Some((caller, callee)) = caller.zip(self.analysis.declaration_of(call.name.span)) {
                        let allowed = self.guards.allowed(&self.subjects.own(line.span), line.span);
                        self.copies.entry(caller).or_default().push((callee, allowed));
                    }
                }
                _ => {}
            }
            for block in blocks_of(line) {
                self.read_lines(expressions, block);
            }
        }
    }
}
