//! Attributes and sensors in code: an agent's own, which it has by their names, and those of others.

use crowdc_grammar::expression::{ExprId, ExprKind};
use crowdc_grammar::{Diagnostic, Name, Span};

use super::{Code, Home, Meaning, Value, Variable};
use crate::Type;
use crate::ir::{Expr, Host, Slot};

impl Code<'_, '_> {
    pub(super) fn own_attribute(&self, word: &str) -> Option<Variable> {
        Some(self.unit.agents.declarations[*self.owner.as_ref()?.knowledge.get(word)?].variable.clone())
    }

    pub(super) fn attribute_words(&self) -> Vec<String> {
        self.owner.iter().flat_map(|owner| owner.knowledge.keys()).map(|word| word.to_string()).collect()
    }

    /// The help for a word that is an attribute, but not of what the code is for.
    pub(super) fn misplaced_attribute(&self, word: &str) -> Option<String> {
        let agents = &self.unit.agents;
        let first = agents.declarations.iter().find(|it| it.tree.name.text == word)?;
        let ty = &agents.name(first.ty).text;
        Some(match self.owner {
            Some(_) => {
                format!("it is an attribute of `{ty}`; for an agent that is one too, write `self.{word}`")
            }
            None => format!(
                "it is an attribute: write `FOR {ty}` after the name of the machine, action or function"
            ),
        })
    }

    /// Reports a call of something `FOR` a type that the code is not for. Gives whether the call is right.
    pub fn check_owner(&mut self, needed: Option<&Name>, callee: &Name) -> bool {
        let Some((needed, ty)) = needed.and_then(|name| Some((name, self.unit.resolve_agent_type(name)?)))
        else {
            return true;
        };
        let is_right = self.owner.as_ref().is_some_and(|owner| owner.has(ty));
        if !is_right && !self.unit.is_excused(&needed.text) {
            let (problem, help) = match &self.owner {
                Some(owner) => (
                    format!("and `{}` is not one", owner.name.text),
                    format!("let it EXTEND `{}`", needed.text),
                ),
                None => (
                    "and here the agent may be any".into(),
                    format!(
                        "use it in an AGENT of that type, in a GROUP `OF` one, or in code `FOR {}`",
                        needed.text
                    ),
                ),
            };
            let message = format!("`{}` is for agents of the type `{}`, {problem}", callee.text, needed.text);
            self.fail(
                Diagnostic::error("type-mismatch", callee.span, message)
                    .related(needed.span, "it says so here")
                    .help(help),
            );
        }
        is_right
    }

    /// `agent.field`. Of attributes that share a name, it is the code's own, else the scripts' before the library's.
    pub(super) fn attribute_of(&mut self, agent: Value, field: &Name) -> Meaning {
        let in_tier = |in_library: bool| {
            let all = self.unit.agents.declarations.iter().filter(|it| it.tree.name.text == field.text);
            let fitting = all.filter(|it| self.unit.script_of(it.variable.span).in_library == in_library);
            fitting.map(|it| it.variable.clone()).collect::<Vec<_>>()
        };
        let choices = [
            self.own_attribute(&field.text).into_iter().collect(),
            in_tier(self.script.in_library),
            in_tier(true),
        ];
        let Some(found) = choices.into_iter().find(|found: &Vec<_>| !found.is_empty()) else {
            return Meaning::Constant(self.unknown_field(Type::Agent, field));
        };
        let mut variable = Variable { writable: found.iter().any(|it| it.writable), ..found[0].clone() };
        if let Some(other) = found.iter().find(|it| (it.ty, it.length()) != (variable.ty, variable.length()))
        {
            let message = format!("the agent types that have a `{}` do not agree on what it is", field.text);
            let error = Diagnostic::error("type-mismatch", field.span, message);
            let error =
                error.related(variable.span, "here it is one thing").related(other.span, "and here another");
            return Meaning::Constant(self.fail(error.help("rename one of them")));
        }
        self.unit.refer(field.span, Some(variable.span));
        if let Home::Attribute { agent: whose, attribute, .. } = &mut variable.home {
            self.unit.agents.attributes[*attribute].is_public = true;
            *whose = Some(self.kept(Type::Agent, agent.word()));
        }
        Meaning::Variable(variable)
    }

    /// As `Variable::load`, but also for what takes a call to read.
    pub(super) fn load_item(&mut self, variable: &Variable, index: Expr, span: Span) -> Value {
        match &variable.home {
            Home::Attribute { agent: Some(agent), attribute, .. } => {
                self.fetch(agent, *attribute, variable.ty, &variable.item(index)[0], span)
            }
            &Home::Attribute { agent: None, attribute, .. } => {
                self.needs.push(attribute);
                let Some(refresh) = self.unit.agents.attributes[attribute].refresh else {
                    return variable.load(index);
                };
                let index = self.kept(Type::Integer, index);
                self.counted_call(refresh, Vec::new(), span);
                self.keep(variable.load(index))
            }
            _ => variable.load(index),
        }
    }

    /// The first three arguments of `Host::Attribute` and `Host::WriteAttribute`.
    pub(super) fn word_of_attribute(&self, agent: &Expr, attribute: usize, slot: &Slot) -> [Expr; 3] {
        [agent.clone(), Expr::number(attribute), slot.position(self.unit.agents.attributes[attribute].offset)]
    }

    /// A value of another agent's that begins at that slot.
    pub(super) fn fetch(
        &mut self,
        agent: &Expr,
        attribute: usize,
        ty: Type,
        slot: &Slot,
        span: Span,
    ) -> Value {
        self.restless = true;
        self.host(Host::Attribute, self.word_of_attribute(agent, attribute, slot), span);
        self.result(ty)
    }

    pub(super) fn redraw(&mut self, id: ExprId) {
        let span = self.syntax(id).span;
        match self.designated(id) {
            Some(Meaning::Variable(Variable {
                home: Home::Attribute { agent: None, attribute, .. },
                ..
            })) => {
                let function = self.unit.redrawing(attribute);
                self.counted_call(function, Vec::new(), span);
            }
            Some(meaning) if meaning.ty() == Type::Invalid => {}
            _ if matches!(self.syntax(id).kind, ExprKind::Invalid) => {}
            _ => {
                let error = Diagnostic::error("type-mismatch", span, "expected an attribute of this agent");
                self.fail(error.help("write its name, in code that is `FOR` its type"));
            }
        }
    }
}
