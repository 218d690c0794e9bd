//! What is done with an event or a place where it is named, also by way of the parameters that it is given to.

use crowdc_grammar::expression::{ExprId, ExprKind, Expressions, MachineCall};
use crowdc_grammar::hpts::tree::{self as hpts, StmtKind, Variable, Write};
use crowdc_grammar::vic::tree::{self as vic, Behaviour, Goal, Line, Test, TraitKind};
use rustc_hash::FxHashMap;

use crate::analysis::Analysis;
use crate::input::scripts::Tree;
use crate::{Reference, Span};

#[derive(Copy, Clone, Default, PartialEq)]
pub struct Roles(u8);

impl Roles {
    pub const SENT: Roles = Roles(1);
    pub const AWAITED: Roles = Roles(2);
    pub const WALKED_TO: Roles = Roles(4);
    pub const APPEARED_IN: Roles = Roles(8);
    /// The place is only faced, avoided or measured from, so nobody needs to stand there.
    pub const LANDMARK: Roles = Roles(16);
    /// It is stored, compared or returned, so anything may be done with it.
    pub const UNKNOWN: Roles = Roles(32);

    pub fn has(self, role: Roles) -> bool {
        self.0 & role.0 != 0
    }

    pub fn with(self, other: Roles) -> Roles {
        Roles(self.0 | other.0)
    }
}

#[derive(Copy, Clone)]
enum Position {
    Direct(Roles),
    /// An argument for the parameter that is declared at that span.
    Argument(Span),
}

pub struct Uses {
    /// All references, in the order of their declarations.
    references: Vec<Reference>,
    positions: FxHashMap<Span, Position>,
    /// The roles of the parameters that take an event or a place.
    parameters: FxHashMap<Span, Roles>,
    /// Whether any code makes agents, who may then stand anywhere.
    pub has_spawns: bool,
}

impl Uses {
    pub fn new(analysis: &Analysis) -> Uses {
        let mut references = analysis.references.to_vec();
        references.retain(|it| it.used != it.declared);
        references.sort_unstable_by_key(|it| (it.declared, it.used));
        let positions = Default::default();
        let parameters = Default::default();
        let uses = Uses { references, positions, parameters, has_spawns: false };
        let mut reader = Reader { analysis, signatures: signatures(analysis), uses };
        reader.read();
        reader.uses.settle_parameters();
        reader.uses
    }

    /// The uses of the name that is declared at that span.
    pub fn of(&self, declared: Span) -> impl Iterator<Item = Span> {
        let first = self.references.partition_point(|it| it.declared < declared);
        self.references[first..].iter().take_while(move |it| it.declared == declared).map(|it| it.used)
    }

    pub fn roles_at(&self, name: Span) -> Roles {
        match self.positions.get(&name) {
            Some(Position::Direct(roles)) => *roles,
            Some(Position::Argument(parameter)) => self.parameters[parameter],
            None => Roles::UNKNOWN,
        }
    }

    /// Parameters pass their values on, even in circles, so each one's roles spread back to those that feed it.
    fn settle_parameters(&mut self) {
        let mut feeders = FxHashMap::<Span, Vec<Span>>::default();
        let mut news = Vec::new();
        for &parameter in self.parameters.keys() {
            for used in self.of(parameter) {
                match self.positions.get(&used) {
                    Some(&Position::Argument(next)) => feeders.entry(next).or_default().push(parameter),
                    _ => news.push((parameter, self.roles_at(used))),
                }
            }
        }
        while let Some((parameter, more)) = news.pop() {
            let roles = self.parameters.entry(parameter).or_default();
            if std::mem::replace(roles, roles.with(more)) != *roles {
                news.extend(feeders.get(&parameter).into_iter().flatten().map(|&feeder| (feeder, more)));
            }
        }
    }
}

/// The parameters of each machine, function and action, by where it is declared.
pub fn signatures<'a>(analysis: &Analysis<'a>) -> FxHashMap<Span, Vec<&'a Variable>> {
    let machines = analysis.machines.iter().map(|text| (text.name.span, text.parameters.clone()));
    let callables = analysis.scripts.hpts_items().filter_map(|(_, item)| match item {
        hpts::Item::Function(hpts::Function { name, parameters, .. })
        | hpts::Item::Action(hpts::Action { name, parameters, .. }) => {
            Some((name.span, parameters.iter().collect()))
        }
        _ => None,
    });
    machines.chain(callables).collect()
}

struct Reader<'r, 'a> {
    analysis: &'r Analysis<'a>,
    signatures: FxHashMap<Span, Vec<&'a Variable>>,
    uses: Uses,
}

impl Reader<'_, '_> {
    fn read(&mut self) {
        for script in &self.analysis.scripts.list {
            let expressions = script.tree.expressions();
            for expression in &expressions.0 {
                self.expression(expressions, &expression.kind);
            }
            if let Tree::Hpts(module) = &script.tree {
                for statement in &module.statements.0 {
                    if let StmtKind::Send(sending) = &statement.kind {
                        self.note(sending.event.span, Roles::SENT);
                    }
                }
            }
        }
        for (_, item) in self.analysis.scripts.hpts_items() {
            self.hpts_item(item);
        }
        for (_, item) in self.analysis.scripts.vic_items() {
            self.vic_item(item);
        }
        for (_, item) in self.analysis.scripts.sobj_items() {
            use crowdc_grammar::sobj::tree::{Item, Member};
            let (Item::Object(object) | Item::Template(object)) = item else { continue };
            for (member, _) in &object.members {
                if let Member::Behavior(behavior) = member {
                    self.commands(&behavior.body);
                }
            }
        }
    }

    fn note(&mut self, name: Span, roles: Roles) {
        self.uses.positions.insert(name, Position::Direct(roles));
    }

    fn expression(&mut self, expressions: &Expressions, kind: &ExprKind) {
        match kind {
            ExprKind::Event(name) => self.note(name.span, Roles::AWAITED),
            ExprKind::Near { left, right, .. } => {
                for &side in [left, right] {
                    self.note(expressions[side].span, Roles::LANDMARK);
                }
            }
            ExprKind::Field { base, .. } => self.note(expressions[*base].span, Roles::LANDMARK),
            ExprKind::Call { callee, arguments } if self.analysis.declaration_of(callee.span).is_some() => {
                self.arguments(callee.span, arguments)
            }
            ExprKind::Call { callee, arguments } => self.builtin(expressions, &callee.text, arguments),
            _ => {}
        }
    }

    fn builtin(&mut self, expressions: &Expressions, name: &str, arguments: &[ExprId]) {
        let Some(mut first) = arguments.first().map(|&id| &expressions[id]) else { return };
        let roles = match name {
            "send" | "broadcast" => Roles::SENT,
            "happened" | "sender" => Roles::AWAITED,
            "remembers" => Roles::AWAITED.with(Roles::LANDMARK),
            "move_to" | "go_to" => Roles::WALKED_TO,
            "face" | "can_see" | "focus" | "unfocus" => Roles::LANDMARK,
            "spawn" => return self.uses.has_spawns = true,
            _ => return,
        };
        if let ExprKind::Call { callee, arguments } = &first.kind
            && callee.text == "random_point"
            && self.analysis.declaration_of(callee.span).is_none()
            && let [place] = arguments[..]
        {
            first = &expressions[place];
        }
        self.note(first.span, roles);
    }

    fn arguments(&mut self, callee: Span, arguments: &[ExprId]) {
        let parameters = self.analysis.declaration_of(callee).and_then(|it| self.signatures.get(&it));
        let expressions = self.analysis.expressions_at(callee);
        for (parameter, &argument) in parameters.into_iter().flatten().zip(arguments) {
            if matches!(parameter.ty.text.as_str(), "event" | "place") {
                self.uses.parameters.insert(parameter.name.span, Roles::default());
                self.uses
                    .positions
                    .insert(expressions[argument].span, Position::Argument(parameter.name.span));
            }
        }
    }

    fn call(&mut self, call: &MachineCall) {
        self.arguments(call.machine.span, &call.arguments);
    }

    fn hpts_item(&mut self, item: &hpts::Item) {
        match item {
            hpts::Item::Machine(machine) => {
                for child in machine.states.iter().flat_map(|state| &state.runs) {
                    self.call(&child.call);
                }
                for write in machine.transitions.iter().flat_map(|transition| &transition.writes) {
                    match write {
                        Write::Start(child) => self.call(&child.call),
                        Write::Send(sending) => self.note(sending.event.span, Roles::SENT),
                        Write::Control(..) => {}
                    }
                }
            }
            hpts::Item::ExternEvents(names) => {
                for name in names.iter() {
                    self.note(name.span, Roles::SENT);
                }
            }
            hpts::Item::AgentType(agent) => {
                for child in &agent.runs {
                    self.call(&child.call);
                }
                let responses = agent.situations.iter().flat_map(|situation| &situation.responses);
                for response in responses {
                    self.call(&response.call);
                }
            }
            _ => {}
        }
    }

    fn vic_item(&mut self, item: &vic::Item) {
        match item {
            vic::Item::Scenario(call) => self.call(call),
            vic::Item::Deal(_, given) => self.given(given),
            vic::Item::Group(group) => {
                if let Some(call) = &group.runs {
                    self.call(call);
                }
                if let Some(place) = &group.place {
                    self.note(place.span, Roles::APPEARED_IN);
                }
                for given in &group.traits {
                    self.given(given);
                }
            }
            vic::Item::Event(event) => {
                for test in event.who.iter().chain(&event.when) {
                    simple_tests(test, &mut |test| match test {
                        Test::Near { target, .. } => self.note(target.span, Roles::LANDMARK),
                        Test::Remembers(name) => self.note(name.span, Roles::AWAITED.with(Roles::LANDMARK)),
                        _ => {}
                    });
                }
            }
            vic::Item::Reaction(reaction) => {
                for (line, _) in &reaction.lines {
                    match line {
                        Line::GoTo(place) => self.note(place.span, Roles::WALKED_TO),
                        Line::Activate(event) => self.note(event.span, Roles::SENT),
                        Line::Change(given) => self.given(given),
                        _ => {}
                    }
                }
            }
            _ => {}
        }
    }

    fn given(&mut self, given: &vic::Trait) {
        match &given.kind {
            TraitKind::Goals(goals) => {
                for (goal, _) in goals.iter() {
                    if let Goal::GoesTo(place) | Goal::GoesToAny(place) | Goal::Applies(place) = goal {
                        self.note(place.span, Roles::WALKED_TO);
                    }
                }
            }
            TraitKind::Behaviour(Behaviour::Attraction { target, look_at }, _) => {
                for place in target.iter() {
                    self.note(place.span, Roles::WALKED_TO);
                }
                for place in look_at.iter() {
                    self.note(place.span, Roles::LANDMARK);
                }
            }
            TraitKind::Behaviour(Behaviour::Repulsion { target: Some(place) }, _) => {
                self.note(place.span, Roles::LANDMARK)
            }
            _ => {}
        }
    }

    fn commands(&mut self, lines: &[crowdc_grammar::sobj::tree::Line]) {
        use crowdc_grammar::sobj::tree::Command;
        for line in lines {
            match &line.command {
                Command::Send { event, .. } => self.note(event.span, Roles::SENT),
                Command::While { body, .. } | Command::OnCancel(body) => self.commands(body),
                Command::If { then, otherwise, .. } => {
                    for it in [then, otherwise] {
                        self.commands(it);
                    }
                }
                _ => {}
            }
        }
    }
}

/// The `Test`s in a `WHO` or `WHEN` that are not made of others.
pub fn simple_tests<'a>(test: &'a vic::Test, visit: &mut impl FnMut(&'a vic::Test)) {
    use vic::Test;
    match test {
        Test::All(parts) | Test::Any(parts) => {
            for part in parts.iter() {
                simple_tests(part, visit);
            }
        }
        Test::Not(inner) => simple_tests(inner, visit),
        simple => visit(simple),
    }
}
