//! Finds each `a.name` where `a` may be an agent that has no such attribute.
//!
//! `flows` works out which kinds of agent each variable can ever hold. `guards` narrows that where a test of the
//! type protects a use. An agent whose origin is not followed has no kind, so it causes no warning.

mod flows;
mod guards;
mod population;
mod subjects;

use crowdc_grammar::Name;
use crowdc_grammar::expression::{ExprId, ExprKind, Expressions};
use crowdc_grammar::hpts::tree::Item;
use rustc_hash::{FxHashMap, FxHashSet};

use super::warnings::Warnings;
use crate::analysis::Analysis;
use crate::{Diagnostic, Span};
use flows::Flows;
use guards::Guards;
use population::Population;
use subjects::Subjects;

/// A read or a write of `agent.attribute`.
struct Access<'a> {
    expressions: &'a Expressions,
    agent: ExprId,
    attribute: &'a Name,
    /// An agent type that declares the attribute.
    owner: &'a Name,
    span: Span,
}

pub(super) fn lint(analysis: &Analysis, warnings: &mut Warnings) {
    let mut accesses = accesses(analysis);
    accesses.retain(|access| warnings.wants("missing-attribute", access.span));
    if accesses.is_empty() || !analysis.is_whole() {
        return;
    }
    let population = Population::new(analysis);
    let subjects = Subjects::new(analysis);
    let guards = Guards::new(analysis, &population, &subjects);
    let flows = Flows::new(analysis, &population, &subjects, &guards);
    let mut reported = FxHashSet::default();
    for Access { expressions, agent, attribute, owner, span } in accesses {
        let kinds = flows.kinds_of(expressions, agent);
        let Some(lacking) = population.first_without(kinds, &attribute.text) else { continue };
        if !reported.insert((subjects.subject(expressions, agent), &attribute.text)) {
            continue;
        }
        let who = subjects.text(expressions[agent].span).split_whitespace().collect::<Vec<_>>().join(" ");
        let message = format!("`{who}` may have no attribute `{}`", attribute.text);
        let warning = Diagnostic::warning("missing-attribute", span, message)
            .label("that would stop the run")
            .related(lacking.span, lacking.note);
        warnings.add(warning.help(format!("test `{who} IS {}` first", owner.text)));
    }
}

fn accesses<'a>(analysis: &Analysis<'a>) -> Vec<Access<'a>> {
    let mut owners = FxHashMap::default();
    for (_, item) in analysis.scripts.hpts_items() {
        if let Item::AgentType(ty) = item {
            owners.extend(ty.attributes.iter().chain(&ty.sensors).map(|it| (it.name.span, &ty.name)));
        }
    }
    let mut accesses = Vec::new();
    for script in analysis.scripts.list.iter().filter(|_| !owners.is_empty()) {
        let expressions = script.tree.expressions();
        for expression in &expressions.0 {
            if let ExprKind::Field { base, field } = &expression.kind
                && let Some(&owner) = analysis.declaration_of(field.span).and_then(|it| owners.get(&it))
            {
                accesses.push(Access {
                    expressions,
                    agent: *base,
                    attribute: field,
                    owner,
                    span: expression.span,
                });
            }
        }
    }
    accesses
}
