//! Attributes and sensors in code: an agent's own, which it has by their names, and those of others.

use crowdc_grammar::expression::{ExprId, ExprKind};
use crowdc_grammar::{Diagnostic, Name, Span};

use super::Code;
use crate::Type;
use crate::ir::{Expr, Host, Slot};
use crate::lower::context::agent_types::AgentTypes;
use crate::lower::context::value::{Expected, Meaning, Storage, Value, Variable};

pub fn own_attribute(code: &Code, word: &str) -> Option<Variable> {
    Some(code.unit.agents.declarations[*code.owner.as_ref()?.attributes.get(word)?].variable.clone())
}

pub fn attribute_words(code: &Code) -> Vec<String> {
    code.owner.iter().flat_map(|owner| owner.attributes.keys()).map(|word| word.to_string()).collect()
}

/// The help for a word that is an attribute, but not of what the code is for.
pub fn misplaced_attribute(code: &Code, word: &str) -> Option<String> {
    let agents = &code.unit.agents;
    let first = agents.declarations.iter().find(|it| it.tree.name.text == word)?;
    let ty = &agents.name(first.ty).text;
    Some(match code.owner {
        Some(_) => {
            format!("it is an attribute of `{ty}`; for an agent that is one too, write `self.{word}`")
        }
        None => {
            format!("it is an attribute: write `FOR {ty}` after the name of the machine, action or function")
        }
    })
}

/// Resolves `agent.field`. Of several attributes with that name, the code's own comes first, then the scripts', then
/// the library's.
pub fn attribute_of(code: &mut Code, agent: Value, field: &Name) -> Meaning {
    let in_tier = |in_library: bool| {
        let all = code.unit.agents.declarations.iter().filter(|it| it.tree.name.text == field.text);
        let fitting = all.filter(|it| code.unit.scripts.script_of(it.variable.span).in_library == in_library);
        fitting.map(|it| it.variable.clone()).collect::<Vec<_>>()
    };
    let choices = [
        own_attribute(code, &field.text).into_iter().collect(),
        in_tier(code.script.in_library),
        in_tier(true),
    ];
    let Some(found) = choices.into_iter().find(|found: &Vec<_>| !found.is_empty()) else {
        return Meaning::Constant(code.unknown_field(Type::Agent, field));
    };
    let mut variable = Variable { writable: found.iter().any(|it| it.writable), ..found[0].clone() };
    if let Some(other) = found.iter().find(|it| it.ty != variable.ty) {
        let message = format!("the agent types that have a `{}` do not agree on what it is", field.text);
        let error = Diagnostic::error("type-mismatch", field.span, message);
        let error =
            error.related(variable.span, "here it is one thing").related(other.span, "and here another");
        return Meaning::Constant(code.fail(error.help("rename one of them")));
    }
    code.unit.reporter.refer(field.span, Some(variable.span));
    if let Storage::Attribute { agent: whose, attribute, .. } = &mut variable.storage {
        code.unit.agents.attributes[*attribute].is_public = true;
        *whose = Some(code.kept(Type::Agent, agent.word()));
    }
    Meaning::Variable(variable)
}

/// Notes that code needs the variable, if it is an attribute of its own agent. A `VOLATILE` one is worked out afresh.
pub fn refresh_attribute(code: &mut Code, variable: &Variable, span: Span) {
    if let Storage::Attribute { agent: None, attribute, .. } = variable.storage {
        code.needs.push(attribute);
        if let Some(refresh) = code.unit.agents.attributes[attribute].refresh {
            code.counted_call(refresh, Vec::new(), span);
        }
    }
}

/// The first three arguments of `Host::Attribute` and `Host::WriteAttribute`.
pub fn word_of_attribute(agent: &Expr, attribute: usize, slot: &Slot, agents: &AgentTypes) -> [Expr; 3] {
    [agent.clone(), Expr::number(attribute), slot.position(agents.attributes[attribute].offset)]
}

/// Reads the value of another agent's attribute that begins at `slot`.
pub fn fetch_attribute(
    code: &mut Code,
    agent: &Expr,
    attribute: usize,
    ty: Type,
    slot: &Slot,
    span: Span,
) -> Value {
    code.must_poll = true;
    code.host(Host::Attribute, word_of_attribute(agent, attribute, slot, &code.unit.agents), span);
    code.result(ty)
}

pub fn lower_redraw(code: &mut Code, id: ExprId) {
    let span = code.syntax(id).span;
    let meaning = match &code.syntax(id).kind {
        ExprKind::Name(word) => Some(code.meaning(word, span, Expected::Any)),
        ExprKind::Field { base, field } => code.qualified(*base, field),
        _ => None,
    };
    match meaning {
        Some(Meaning::Variable(Variable {
            storage: Storage::Attribute { agent: None, attribute, .. },
            ..
        })) => {
            let function = code.unit.agents.redraw_function(attribute, &mut code.unit.program);
            code.counted_call(function, Vec::new(), span);
        }
        Some(meaning) if meaning.ty() == Type::Invalid => {}
        _ if matches!(code.syntax(id).kind, ExprKind::Invalid) => {}
        _ => {
            let error = Diagnostic::error("type-mismatch", span, "expected an attribute of this agent");
            code.fail(error.help("write its name, in code that is `FOR` its type"));
        }
    }
}
