//! Writes trees compactly, with parentheses that show how they nest. `?` is an invalid node.

mod agents;
mod objects;
mod scene;

use crowdc_grammar::Name;
use crowdc_grammar::expression::{Binding, ExprId, ExprKind, Expressions, MachineCall};
use crowdc_grammar::hpts::tree::*;
use crowdc_grammar::sobj::tree::BehaviorCall;

pub use objects::sobj;
pub use scene::vic;

fn join<T>(all: &[T], separator: &str, one: impl Fn(&T) -> String) -> String {
    all.iter().map(one).collect::<Vec<_>>().join(separator)
}

fn names(all: &[Name]) -> String {
    join(all, ",", |name| name.text.clone())
}

/// ` label=value`, or nothing for an empty value.
fn part(label: &str, value: impl Into<Option<String>>) -> String {
    value.into().filter(|value| !value.is_empty()).map_or(String::new(), |value| format!(" {label}={value}"))
}

fn flag(label: &str, is_set: bool) -> String {
    if is_set { format!(" {label}") } else { String::new() }
}

fn skipped(words: &[String]) -> String {
    part("skipped", words.join(","))
}

fn expression(all: &Expressions, id: ExprId) -> String {
    let show = |id: &ExprId| expression(all, *id);
    match &all[id].kind {
        ExprKind::Invalid => "?".to_string(),
        ExprKind::Integer(value) => value.to_string(),
        ExprKind::Float(value) => format!("{value:?}"),
        ExprKind::Boolean(value) => value.to_string(),
        ExprKind::String(value) => format!("{value:?}"),
        ExprKind::Name(name) => name.clone(),
        ExprKind::Point { x, height, y } => {
            format!("<{} {}{}>", show(x), show(y), part("height", height.as_ref().map(show)))
        }
        ExprKind::Call { callee, arguments } => format!("{}({})", callee.text, join(arguments, ", ", show)),
        ExprKind::Field { base, field } => format!("{}.{}", show(base), field.text),
        ExprKind::Index { base, index } => format!("{}[{}]", show(base), show(index)),
        ExprKind::Negate(operand) => format!("(-{})", show(operand)),
        ExprKind::Not(operand) => format!("(!{})", show(operand)),
        ExprKind::Binary { operator, left, right } => {
            format!("({} {} {})", show(left), operator.symbol(), show(right))
        }
        ExprKind::Conditional { condition, then, otherwise } => {
            format!("({} ? {} : {})", show(condition), show(then), show(otherwise))
        }
        ExprKind::Assign { target, operator, value } => {
            format!(
                "({} {}= {})",
                show(target),
                operator.map_or("", |operator| operator.symbol()),
                show(value)
            )
        }
        ExprKind::Increment { target, operator, prefix: true } => {
            format!("({0}{0}{1})", operator.symbol(), show(target))
        }
        ExprKind::Increment { target, operator, .. } => {
            format!("({1}{0}{0})", operator.symbol(), show(target))
        }
        ExprKind::Near { left, right, range } => {
            format!("({} near {}{})", show(left), show(right), part("within", range.as_ref().map(show)))
        }
        ExprKind::Event(event) => format!("Event({})", event.text),
        ExprKind::Ended(child) => format!("Ended({})", child.text),
        ExprKind::Wanted(resource) => format!("Wanted({})", resource.text),
        ExprKind::Items(items) => format!("{{{}}}", join(items, ", ", show)),
        ExprKind::Is { agent, ty } => format!("({} is {})", show(agent), ty.text),
        plain => format!("{plain:?}"),
    }
}

fn bindings(all: &Expressions, with: &[Binding]) -> String {
    join(with, "", |binding| format!(" with({})={}", binding.name.text, expression(all, binding.value)))
}

fn behavior_call(all: &Expressions, call: &BehaviorCall) -> String {
    format!("{}({})", call.name.text, join(&call.arguments, ", ", |&id| expression(all, id)))
}

fn call(all: &Expressions, call: &MachineCall) -> String {
    format!("{}({})", call.machine.text, join(&call.arguments, ", ", |&id| expression(all, id)))
}

pub fn hpts(module: &Module) -> String {
    join(&module.items, "", |item| Outline(module).item(item) + "\n")
        + skipped(&module.skipped_words).trim_start()
}

struct Outline<'a>(&'a Module);

impl Outline<'_> {
    fn value(&self, id: ExprId) -> String {
        expression(&self.0.expressions, id)
    }

    fn values(&self, ids: &[ExprId]) -> String {
        join(ids, ", ", |&id| self.value(id))
    }

    fn variables(&self, variables: &[Variable]) -> String {
        join(variables, ", ", |variable| {
            let length = join(&variable.dimensions, "", |dimension| match *dimension {
                Dimension::Exactly(id) => format!("[{}]", self.value(id)),
                Dimension::AtMost(id) => format!("[..{}]", self.value(id)),
                Dimension::Open(_) => "[]".into(),
            });
            let initial = join(variable.initial.as_slice(), "", |&id| format!(" = {}", self.value(id)));
            let flags = flag("persistent", variable.is_persistent) + &flag("volatile", variable.is_volatile);
            format!("{} {}{length}{initial}{flags}", variable.ty.text, variable.name.text)
        })
    }

    fn bodies(&self, bodies: &[(&str, &Option<Body>)]) -> String {
        join(bodies, "", |(label, body)| part(label, body.as_ref().map(|body| self.block(&body.statements))))
    }

    fn block(&self, statements: &[StmtId]) -> String {
        format!("{{{}}}", join(statements, "; ", |&id| self.statement(id)))
    }

    fn statement(&self, id: StmtId) -> String {
        let inner = |id: &StmtId| self.statement(*id);
        match &self.0.statements[id].kind {
            StmtKind::Invalid(words) => format!("?{}", words.join(",")),
            StmtKind::Declare(variables) => self.variables(variables),
            StmtKind::Expression(value) => self.value(*value),
            StmtKind::Block(statements) => self.block(statements),
            StmtKind::If { condition, then, otherwise } => {
                format!(
                    "(if {} {}{})",
                    self.value(*condition),
                    inner(then),
                    part("else", otherwise.as_ref().map(inner))
                )
            }
            StmtKind::While { condition, body } => {
                format!("(while {} {})", self.value(*condition), inner(body))
            }
            StmtKind::For { first, condition, next, body } => {
                let (first, condition) =
                    (join(first.as_slice(), "", inner), self.values(condition.as_slice()));
                format!("(for {first}; {condition}; {} {})", self.values(next), inner(body))
            }
            StmtKind::ForEach { item, source, body } => {
                let item = self.variables(std::slice::from_ref(item));
                format!("(for {item} : {} {})", self.value(*source), inner(body))
            }
            StmtKind::Switch { subject, cases } => {
                let case =
                    |case: &Case| format!(" {}: {}", self.values(&case.values), self.block(&case.statements));
                format!("(switch {}{})", self.value(*subject), join(cases, "", case))
            }
            StmtKind::Return(value) => format!("Return({})", self.values(value.as_slice())),
            StmtKind::Send(sending) => self.sending(sending),
            plain => format!("{plain:?}"),
        }
    }

    fn sending(&self, sending: &Sending) -> String {
        let audience = match sending.audience {
            Audience::Agent(id) => format!("to {}", self.value(id)),
            Audience::Within(id) => format!("within {}", self.value(id)),
            plain => format!("{plain:?}"),
        };
        let values = join(sending.values.as_slice(), "", |values| format!("({})", self.values(values)));
        format!("Send({}{values}, {audience})", sending.event.text)
    }

    fn child(&self, child: &Child) -> String {
        call(&self.0.expressions, &child.call)
            + &part("as", names(child.alias.as_slice()))
            + &bindings(&self.0.expressions, &child.bindings)
    }

    fn item(&self, item: &Item) -> String {
        match item {
            Item::Import(file, alias) => {
                format!("import {}{}", file.path, part("as", names(alias.as_slice())))
            }
            Item::Struct(it) => format!("struct {} {}", it.name.text, self.variables(&it.fields)),
            Item::Event(it) => format!("event {} {}", it.name.text, self.variables(&it.fields)),
            Item::Test(it) => format!("test {} {}", it.name.text, self.block(&it.body.statements)),
            Item::Const(constant) => format!("const {}", self.variables(std::slice::from_ref(constant))),
            Item::Global(global) => format!("global {}", self.variables(std::slice::from_ref(global))),
            Item::Enum(Enum { name, variants }) => format!("enum {} {}", name.text, names(variants)),
            Item::Function(Function { result, name, parameters, owner, body }) => {
                format!(
                    "{} {}({}){} {}",
                    result.text,
                    name.text,
                    self.variables(parameters),
                    part("for", names(owner.as_slice())),
                    self.block(&body.statements)
                )
            }
            Item::ExternFunction(it) => {
                format!("extern {} {}({})", it.result.text, it.name.text, self.variables(&it.parameters))
            }
            Item::ExternEvents(all) => format!("extern {}", names(all)),
            Item::Action(action) => [
                format!("action {}({})", action.name.text, self.variables(&action.parameters)),
                part("for", names(action.owner.as_slice())),
                part("pre", self.values(action.pre.as_slice())),
                part("post", self.values(action.post.as_slice())),
                part("duration", self.values(action.duration.as_slice())),
                self.bodies(&[("entry", &action.entry), ("do", &action.work), ("exit", &action.exit)]),
            ]
            .concat(),
            Item::Resources(all) => format!("resources {}", names(all)),
            Item::AgentType(agent) => self.agent_type(agent),
            Item::Pattern(pattern) => self.pattern(pattern),
            Item::Machine(machine) => [
                format!("machine {}({})", machine.name.text, self.variables(&machine.parameters)),
                part("extends", names(machine.base.as_slice())),
                part("for", names(machine.owner.as_slice())),
                part("in", self.variables(&machine.inputs)),
                part("frequency", self.values(machine.frequency.as_slice())),
                part("priority", self.values(machine.priority.as_slice())),
                part("variables", self.variables(&machine.variables)),
                part("out", names(&machine.outputs)),
                part("initial", names(machine.initial.as_slice())),
                part("final", names(&machine.finals)),
                flag("timegate", machine.timegate),
                self.bodies(&[("start", &machine.on_start), ("suspend", &machine.on_suspend)]),
                self.bodies(&[("resume", &machine.on_resume), ("terminate", &machine.on_terminate)]),
                self.bodies(&[("finish", &machine.on_finish), ("integrate", &machine.integrate)]),
                flag("broken", machine.broken) + &skipped(&machine.skipped_words),
                join(&machine.states, "", |state| self.state(state)),
                join(&machine.transitions, "", |transition| self.transition(transition)),
            ]
            .concat(),
        }
    }

    fn state(&self, state: &State) -> String {
        [
            format!("\n  {}", state.name.text),
            part("min", state.stay.map(|stay| self.value(stay.min))),
            part("max", state.stay.map(|stay| self.values(stay.max.as_slice()))),
            flag("random", state.random),
            part("uses", names(&state.uses)),
            part("runs", join(&state.runs, ", ", |child| self.child(child))),
            self.bodies(&[
                ("act", &state.act),
                ("entry", &state.entry),
                ("do", &state.work),
                ("exit", &state.exit),
            ]),
        ]
        .concat()
    }

    fn transition(&self, transition: &Transition) -> String {
        let origin = match &transition.origin {
            Origin::Any => "Any".to_string(),
            Origin::States(states) => names(states),
        };
        let write = |write: &Write| match write {
            Write::Start(child) => format!("Start({})", self.child(child)),
            Write::Control(control, child) => format!("{control:?}({})", names(child.as_slice())),
            Write::Send(sending) => self.sending(sending),
        };
        [
            format!("\n  {origin} -> {}: {}", transition.extremity.text, self.value(transition.guard)),
            part("name", names(transition.name.as_slice())),
            part("delay", self.values(transition.delay.as_slice())),
            part("weight", self.values(transition.weight.as_slice())),
            part("writes", join(&transition.writes, ", ", write)),
            flag("urgent", transition.urgent) + &flag("timegate", transition.timegate),
            self.bodies(&[("body", &transition.body)]),
        ]
        .concat()
    }
}
