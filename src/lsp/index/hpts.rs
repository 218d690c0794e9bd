//! The declarations of a `.hpts` file.

use crowdc_compiler::Span;
use crowdc_grammar::Name;
use crowdc_grammar::hpts::tree::{
    self, Body, Dimension, Item, Members, Module, Origin, StmtId, StmtKind, Write,
};

use super::declaration::Gatherer;
use super::{Id, Kind};

pub fn gather(gatherer: &mut Gatherer, module: &Module) {
    let mut walk = Walk { to: gatherer, module };
    module.items.iter().for_each(|item| walk.item(item));
}

struct Walk<'w, 'a> {
    to: &'w mut Gatherer<'a>,
    module: &'w Module,
}

/// ` EXTENDS A, B`, or nothing.
fn clause<'n>(keyword: &str, names: impl IntoIterator<Item = &'n Name>) -> String {
    let names: Vec<_> = names.into_iter().map(|name| name.text.as_str()).collect();
    if names.is_empty() { String::new() } else { format!(" {keyword} {}", names.join(", ")) }
}

/// The name of a type, with no alias before it.
fn bare(ty: &Name) -> String {
    ty.text.rsplit('.').next().unwrap_or_default().into()
}

impl Walk<'_, '_> {
    fn item(&mut self, item: &Item) {
        match item {
            Item::Import(_, None) => {}
            Item::Import(path, Some(alias)) => {
                self.to.add(
                    Kind::Alias,
                    alias,
                    None,
                    format!("IMPORT {} AS {}", self.to.quote(path.span), alias.text),
                );
            }
            Item::Struct(tree) => self.structure(Kind::Struct, format!("STRUCT {}", tree.name.text), tree),
            Item::Event(tree) => self.structure(
                Kind::Event,
                format!("EVENT {}{}", tree.name.text, self.listed(&tree.fields)),
                tree,
            ),
            Item::Test(tree::Test { name, body, scenario }) => {
                let id = self.to.add(Kind::Test, name, None, scenario.name.text.clone());
                self.to.declarations[id].is_implied = true;
                self.bodies(id, [body]);
            }
            Item::ExternEvents(names) => {
                for name in names {
                    self.to.add(Kind::Event, name, None, format!("EXTERN EVENT {}", name.text));
                }
            }
            Item::ExternFunction(tree::ExternFunction { result, name, parameters }) => {
                let id = self.callable(
                    Kind::Function,
                    &format!("EXTERN FUNCTION {} ", result.text),
                    name,
                    parameters,
                    None,
                );
                self.to.declarations[id].ty = Some(bare(result));
                self.to.cover(id, result.span);
            }
            Item::Const(variable) => _ = self.variable(Kind::Constant, "CONST ", variable, None),
            Item::Global(variable) => _ = self.variable(Kind::Global, "GLOBAL ", variable, None),
            Item::Enum(tree::Enum { name, variants }) => {
                let id = self.to.add(Kind::Enum, name, None, format!("ENUM {}", name.text));
                for variant in variants {
                    let own = self.to.add(
                        Kind::Variant,
                        variant,
                        Some(id),
                        format!("{}.{}", name.text, variant.text),
                    );
                    self.to.declarations[own].ty = Some(name.text.clone());
                    self.to.cover(id, variant.span);
                }
            }
            Item::Function(tree::Function { result, name, parameters, owner, body }) => {
                let head = format!("FUNCTION {} ", result.text);
                let id = self.callable(Kind::Function, &head, name, parameters, owner.as_ref());
                self.to.declarations[id].ty = Some(bare(result));
                self.to.cover(id, result.span);
                self.bodies(id, [body]);
            }
            Item::Action(action) => {
                let owner = action.owner.as_ref();
                let id = self.callable(Kind::Action, "ACTION ", &action.name, &action.parameters, owner);
                self.to.cover(id, action.span);
                self.bodies(id, [&action.entry, &action.work, &action.exit].into_iter().flatten());
            }
            Item::Machine(machine) => self.machine(machine),
            Item::Resources(names) => {
                for name in names {
                    self.to.add(Kind::Resource, name, None, format!("RESOURCES {}", name.text));
                }
            }
            Item::AgentType(ty) => self.agent_type(ty),
            Item::Pattern(pattern) => self.pattern(pattern),
        }
    }

    /// `Order basket[..8]`
    fn typed(&self, tree: &tree::Variable) -> String {
        let quote = |id| self.to.quote(self.module.expressions[id].span);
        let brackets = tree.dimensions.iter().map(|dimension| match *dimension {
            Dimension::Exactly(id) => format!("[{}]", quote(id)),
            Dimension::AtMost(id) => format!("[..{}]", quote(id)),
            Dimension::Open(_) => "[]".into(),
        });
        format!("{} {}{}", tree.ty.text, tree.name.text, brackets.collect::<String>())
    }

    fn listed(&self, parameters: &[tree::Variable]) -> String {
        format!("({})", parameters.iter().map(|it| self.typed(it)).collect::<Vec<_>>().join(", "))
    }

    fn structure(&mut self, kind: Kind, signature: String, tree: &tree::Struct) {
        let id = self.to.add(kind, &tree.name, None, signature);
        self.to.cover(id, tree.span);
        self.variables(Kind::Field, "", &tree.fields, id);
    }

    fn variable(&mut self, kind: Kind, keyword: &str, tree: &tree::Variable, parent: Option<Id>) -> Id {
        let initial = tree.initial.map(|id| self.module.expressions[id].span);
        let keyword = match (tree.is_persistent, tree.is_volatile) {
            (true, _) => "PERSISTENT ",
            (_, true) => "VOLATILE ",
            _ => keyword,
        };
        let value = initial.map(|span| format!(" = {}", self.to.quote(span))).unwrap_or_default();
        let signature = format!("{keyword}{}{value}", self.typed(tree));
        let id = self.to.add(kind, &tree.name, parent, signature);
        initial.into_iter().for_each(|span| self.to.cover(id, span));
        let declaration = &mut self.to.declarations[id];
        (declaration.ty, declaration.is_array) = (Some(bare(&tree.ty)), !tree.dimensions.is_empty());
        id
    }

    fn variables(&mut self, kind: Kind, keyword: &str, all: &[tree::Variable], parent: Id) {
        all.iter().for_each(|variable| _ = self.variable(kind, keyword, variable, Some(parent)));
    }

    fn callable(
        &mut self,
        kind: Kind,
        head: &str,
        name: &Name,
        parameters: &[tree::Variable],
        owner: Option<&Name>,
    ) -> Id {
        let list = if kind == Kind::Machine && parameters.is_empty() {
            String::new()
        } else {
            self.listed(parameters)
        };
        let id = self.to.add(kind, name, None, format!("{head}{}{list}{}", name.text, clause("FOR", owner)));
        self.to.base(id, Kind::AgentType, owner);
        self.variables(Kind::Parameter, "", parameters, id);
        id
    }

    fn machine(&mut self, tree: &tree::Machine) {
        let id = self.callable(Kind::Machine, "SMACHINE ", &tree.name, &tree.parameters, tree.owner.as_ref());
        self.to.declarations[id].signature += &clause("EXTENDS", &tree.base);
        self.to.base(id, Kind::Machine, &tree.base);
        self.to.cover(id, tree.span);
        self.variables(Kind::Input, "IN ", &tree.inputs, id);
        self.variables(Kind::Variable, "", &tree.variables, id);
        for member in self.to.declarations[id].members.clone() {
            let member = &mut self.to.declarations[member];
            member.is_output = tree.outputs.iter().any(|output| output.text == member.name);
        }
        let hooks = [&tree.on_start, &tree.on_suspend, &tree.on_resume, &tree.on_terminate, &tree.integrate];
        self.bodies(id, hooks.into_iter().chain([&tree.on_finish]).flatten());
        tree.states.iter().for_each(|state| self.state(id, state));
        tree.transitions.iter().for_each(|transition| self.transition(id, transition));
    }

    fn state(&mut self, machine: Id, tree: &tree::State) {
        let bounds = tree.stay.iter().flat_map(|stay| [Some(stay.min), stay.max]).flatten();
        let bounds: Vec<_> = bounds.map(|id| self.to.quote(self.module.expressions[id].span)).collect();
        let stay = if bounds.is_empty() { String::new() } else { format!(" [{}]", bounds.join(", ")) };
        let runs = clause("RUNS", tree.runs.iter().map(|child| &child.call.machine));
        let signature = format!("{}{stay}{}{runs}", tree.name.text, clause("USES", &tree.uses));
        let id = self.to.add(Kind::State, &tree.name, Some(machine), signature);
        tree.runs.iter().for_each(|child| self.child(machine, child));
        let bodies = [&tree.entry, &tree.act, &tree.work, &tree.exit].into_iter().flatten();
        bodies.clone().for_each(|body| self.to.cover(id, body.span));
        self.bodies(machine, bodies);
    }

    fn transition(&mut self, machine: Id, tree: &tree::Transition) {
        let origins = match &tree.origin {
            Origin::Any => " TRANSITION ANY".into(),
            Origin::States(names) => clause("TRANSITION", names),
        };
        let signature = format!("{} -> {}", origins.trim_start(), tree.extremity.text);
        let made_up = Name { text: signature.trim_start_matches("TRANSITION ").into(), span: tree.span };
        let id =
            self.to.add(Kind::Transition, tree.name.as_ref().unwrap_or(&made_up), Some(machine), signature);
        self.to.declarations[id].is_implied = tree.name.is_none();
        self.to.cover(id, tree.span);
        self.to.cover(machine, tree.span);
        for write in &tree.writes {
            if let Write::Start(child) = write {
                self.child(machine, child);
            }
        }
        self.bodies(machine, &tree.body);
    }

    fn child(&mut self, parent: Id, tree: &tree::Child) {
        let signature = format!("RUNS {}{}", tree.call.machine.text, clause("AS", &tree.alias));
        let id = self.to.add(
            Kind::Child,
            tree.alias.as_ref().unwrap_or(&tree.call.machine),
            Some(parent),
            signature,
        );
        self.to.declarations[id].is_implied = tree.alias.is_none();
        self.to.base(id, Kind::Machine, [&tree.call.machine]);
    }

    fn derived(&mut self, kind: Kind, head: &str, name: &Name, parents: &[tree::Parent], text: Span) -> Id {
        let parents = || parents.iter().map(|parent| &parent.name);
        let id =
            self.to.add(kind, name, None, format!("{head} {}{}", name.text, clause("EXTENDS", parents())));
        self.to.base(id, Kind::AgentType, parents());
        self.to.cover(id, text);
        id
    }

    fn agent_type(&mut self, tree: &tree::AgentType) {
        let head = if tree.is_abstract { "ABSTRACT AGENT" } else { "AGENT" };
        let id = self.derived(Kind::AgentType, head, &tree.name, &tree.parents, tree.span);
        self.variables(Kind::Attribute, "", &tree.attributes, id);
        self.variables(Kind::Attribute, "", &tree.sensors, id);
        for tree::Situation { name, .. } in &tree.situations {
            self.to.add(Kind::Situation, name, Some(id), format!("SITUATION {}", name.text));
        }
        tree.runs.iter().for_each(|child| self.child(id, child));
    }

    fn pattern(&mut self, tree: &tree::Pattern) {
        let id = self.derived(Kind::Pattern, "PATTERN", &tree.name, &tree.parents, tree.span);
        for line in &tree.castings {
            self.to.base(id, Kind::AgentType, line.types.iter().map(|it| &it.name));
            if let Members::One { number, role: Some(role) } = &line.members {
                let number = self.to.quote(self.module.expressions[*number].span);
                self.to.add(Kind::Role, role, Some(id), format!("MEMBER {number} AS {}", role.text));
            }
            self.bodies(id, &line.body);
        }
    }

    fn bodies<'b>(&mut self, parent: Id, bodies: impl IntoIterator<Item = &'b Body>) {
        for body in bodies {
            self.to.cover(parent, body.span);
            body.statements.iter().for_each(|&statement| self.statement(parent, statement, body.span));
        }
    }

    fn statement(&mut self, parent: Id, id: StmtId, block: Span) {
        let tree::Stmt { kind, span } = &self.module.statements[id];
        let inner = match kind {
            StmtKind::Declare(variables) => {
                for variable in variables {
                    let local = self.variable(Kind::Local, "", variable, Some(parent));
                    self.to.declarations[local].reach = Some(Span { start: variable.name.span.end, ..block });
                }
                return;
            }
            StmtKind::ForEach { item, body, .. } => {
                let local = self.variable(Kind::Local, "", item, Some(parent));
                self.to.declarations[local].reach = Some(*span);
                vec![*body]
            }
            StmtKind::Switch { cases, .. } => {
                cases.iter().flat_map(|case| &case.statements).copied().collect()
            }
            StmtKind::Block(statements) => statements.clone(),
            StmtKind::If { then, otherwise, .. } => otherwise.iter().chain([then]).copied().collect(),
            StmtKind::While { body, .. } => vec![*body],
            StmtKind::For { first, body, .. } => first.iter().chain([body]).copied().collect(),
            _ => return,
        };
        inner.into_iter().for_each(|statement| self.statement(parent, statement, *span));
    }
}
