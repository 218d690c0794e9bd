//! What is done with an event or a place where it is named, also by way of the parameters that it is given to.

use crowdc_grammar::expression::{ExprId, ExprKind, Expressions, MachineCall};
use crowdc_grammar::hpts::tree::{self as hpts, StmtKind, Variable, Write};
use crowdc_grammar::vic::tree::{self as vic, Behaviour, Goal, Line, Test, TraitKind};
use rustc_hash::FxHashMap;

use super::{Subject, simple_tests};
use crate::scripts::Tree;
use crate::{Reference, Span};

#[derive(Copy, Clone, Default, PartialEq)]
pub struct Roles(u8);

impl Roles {
    pub const SENT: Roles = Roles(1);
    pub const AWAITED: Roles = Roles(2);
    pub const WALKED_TO: Roles = Roles(4);
    pub const APPEARED_IN: Roles = Roles(8);
    /// Nobody needs to stand there for this: it is faced, shunned or measured from.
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
    /// For the parameter that is declared there.
    Argument(Span),
}

pub struct Uses {
    /// In the order of their declarations.
    references: Vec<Reference>,
    positions: FxHashMap<Span, Position>,
    /// Of those that take an event or a place.
    parameters: FxHashMap<Span, Roles>,
    /// Whether any code makes agents, who may then stand anywhere.
    pub has_spawns: bool,
}

impl Uses {
    pub fn new(subject: &Subject) -> Uses {
        let mut references = subject.references.to_vec();
        references.retain(|it| it.used != it.declared);
        references.sort_unstable_by_key(|it| (it.declared, it.used));
        let (positions, parameters) = Default::default();
        let uses = Uses { references, positions, parameters, has_spawns: false };
        let mut reader = Reader { subject, signatures: signatures(subject), uses };
        reader.read();
        reader.uses.settle_parameters();
        reader.uses
    }

    /// Where the name that is declared there is used.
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
        let (mut feeders, mut news) = (FxHashMap::<Span, Vec<Span>>::default(), Vec::new());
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
fn signatures<'a>(subject: &Subject<'_, 'a>) -> FxHashMap<Span, Vec<&'a Variable>> {
    let machines = subject.machines.iter().flatten().map(|text| (text.name.span, text.parameters.clone()));
    let callables = subject.scripts.hpts_items().filter_map(|(_, item)| match item {
        hpts::Item::Function(hpts::Function { name, parameters, .. })
        | hpts::Item::Action(hpts::Action { name, parameters, .. }) => {
            Some((name.span, parameters.iter().collect()))
        }
        _ => None,
    });
    machines.chain(callables).collect()
}

struct Reader<'r, 's, 'a> {
    subject: &'r Subject<'s, 'a>,
    signatures: FxHashMap<Span, Vec<&'a Variable>>,
    uses: Uses,
}

impl Reader<'_, '_, '_> {
    fn read(&mut self) {
        for script in &self.subject.scripts.list {
            let expressions = script.tree.expressions();
            expressions.0.iter().for_each(|expression| self.expression(expressions, &expression.kind));
            if let Tree::Hpts(module) = &script.tree {
                for statement in &module.statements.0 {
                    if let StmtKind::Send(sending) = &statement.kind {
                        self.note(sending.event.span, Roles::SENT);
                    }
                }
            }
        }
        self.subject.scripts.hpts_items().for_each(|(_, item)| self.hpts_item(item));
        self.subject.scripts.vic_items().for_each(|(_, item)| self.vic_item(item));
        for (_, item) in self.subject.scripts.sobj_items() {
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
                [left, right].into_iter().for_each(|&side| self.note(expressions[side].span, Roles::LANDMARK))
            }
            ExprKind::Field { base, .. } => self.note(expressions[*base].span, Roles::LANDMARK),
            ExprKind::Call { callee, arguments } if self.subject.declaration_of(callee.span).is_some() => {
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
            && self.subject.declaration_of(callee.span).is_none()
            && let [place] = arguments[..]
        {
            first = &expressions[place];
        }
        self.note(first.span, roles);
    }

    fn arguments(&mut self, callee: Span, arguments: &[ExprId]) {
        let parameters = self.subject.declaration_of(callee).and_then(|it| self.signatures.get(&it));
        let expressions = self.subject.expressions_at(callee);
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
                machine.states.iter().flat_map(|state| &state.runs).for_each(|child| self.call(&child.call));
                for write in machine.transitions.iter().flat_map(|transition| &transition.writes) {
                    match write {
                        Write::Start(child) => self.call(&child.call),
                        Write::Send(sending) => self.note(sending.event.span, Roles::SENT),
                        Write::Control(..) => {}
                    }
                }
            }
            hpts::Item::ExternEvents(names) => {
                names.iter().for_each(|name| self.note(name.span, Roles::SENT))
            }
            hpts::Item::AgentType(agent) => {
                agent.runs.iter().for_each(|child| self.call(&child.call));
                let responses = agent.situations.iter().flat_map(|situation| &situation.responses);
                responses.for_each(|response| self.call(&response.call));
            }
            _ => {}
        }
    }

    fn vic_item(&mut self, item: &vic::Item) {
        match item {
            vic::Item::Scenario(call) => self.call(call),
            vic::Item::Deal(_, given) => self.given(given),
            vic::Item::Group(group) => {
                group.runs.iter().for_each(|call| self.call(call));
                group.place.iter().for_each(|place| self.note(place.span, Roles::APPEARED_IN));
                group.traits.iter().for_each(|given| self.given(given));
            }
            vic::Item::Event(event) => event.who.iter().chain(&event.when).for_each(|test| {
                simple_tests(test, &mut |test| match test {
                    Test::Near { target, .. } => self.note(target.span, Roles::LANDMARK),
                    Test::Remembers(name) => self.note(name.span, Roles::AWAITED.with(Roles::LANDMARK)),
                    _ => {}
                })
            }),
            vic::Item::Reaction(reaction) => reaction.lines.iter().for_each(|(line, _)| match line {
                Line::GoTo(place) => self.note(place.span, Roles::WALKED_TO),
                Line::Activate(event) => self.note(event.span, Roles::SENT),
                Line::Change(given) => self.given(given),
                _ => {}
            }),
            _ => {}
        }
    }

    fn given(&mut self, given: &vic::Trait) {
        match &given.kind {
            TraitKind::Goals(goals) => goals.iter().for_each(|(goal, _)| {
                if let Goal::GoesTo(place) | Goal::Applies(place) = goal {
                    self.note(place.span, Roles::WALKED_TO);
                }
            }),
            TraitKind::Behaviour(Behaviour::Attraction { target, look_at }, _) => {
                target.iter().for_each(|place| self.note(place.span, Roles::WALKED_TO));
                look_at.iter().for_each(|place| self.note(place.span, Roles::LANDMARK));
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
                    [then, otherwise].into_iter().for_each(|it| self.commands(it))
                }
                _ => {}
            }
        }
    }
}
