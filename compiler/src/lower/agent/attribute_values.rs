//! The functions that give attributes and sensors their values, and the order in which those run.

use std::collections::BTreeSet;
use std::rc::Rc;

use crowdc_grammar::Diagnostic;
use crowdc_grammar::expression::Binding;
use rustc_hash::FxHashMap;

use crate::Type;
use crate::agents::words;
use crate::ir::{Area, Slot};
use crate::lower::code::Code;
use crate::lower::context::agent_types::{AgentTypes, Attribute, AttributeDeclaration, Lineage};
use crate::lower::context::reporter::Reporter;
use crate::lower::context::unit::Unit;
use crate::lower::context::value::{Storage, Variable};
use crate::program::MachineId;

/// An archetype, with the declaration that holds for each of its attributes and sensors.
pub struct LoweredArchetype<'a> {
    pub id: MachineId,
    /// Indices into `AgentTypes::declarations`.
    pub declarations: Vec<usize>,
    pub lineage: Rc<Lineage<'a>>,
}

/// An attribute as plain words of the frame, so that reading it does not refresh it.
fn plain_variable(declaration: usize, agents: &AgentTypes) -> Variable {
    let AttributeDeclaration { variable, attribute, .. } = &agents.declarations[declaration];
    let offset = agents.attributes[*attribute].offset;
    Variable { storage: Storage::Memory { area: Area::Root, offset }, ..*variable }
}

/// Whether a sensor may change in the next step: by itself, or because it reads one that is worked out later.
pub fn must_poll_sensor(sensor: usize, later: &[usize], agents: &AgentTypes) -> bool {
    let declarations = &agents.declarations;
    declarations[sensor].must_poll
        || later.iter().any(|&it| declarations[sensor].needs.contains(&declarations[it].attribute))
}

/// Sorts declarations so that each comes after those that it reads, and reports a cycle. A sensor may read its own
/// last value, or that of a sensor which reads it.
pub fn in_order_of_need(all: &[usize], agents: &AgentTypes, reporter: &mut Reporter) -> Vec<usize> {
    let declarations = &agents.declarations;
    let holding: FxHashMap<_, _> = all.iter().map(|&index| (declarations[index].attribute, index)).collect();
    let mut ordered = Vec::new();
    let mut seen = BTreeSet::new();
    let mut ring = None;
    for &first in all {
        let mut path = Vec::from_iter(seen.insert(first).then_some((first, 0)));
        while let Some((at, next)) = path.pop() {
            let Some(need) = declarations[at].needs.get(next) else {
                ordered.push(at);
                continue;
            };
            path.push((at, next + 1));
            let Some(&needed) = holding.get(need) else { continue };
            if seen.insert(needed) {
                path.push((needed, 0));
            } else if let Some(start) =
                path.iter().position(|&(open, _)| open == needed && !declarations[open].is_sensor)
            {
                ring = ring.or_else(|| {
                    Some(path[start..].iter().map(|&(open, _)| open).chain([needed]).collect::<Vec<_>>())
                });
            }
        }
    }
    if let Some(ring) = ring {
        let names: Vec<_> = ring.iter().map(|&index| declarations[index].tree.name.text.as_str()).collect();
        let message = format!("`{}` is defined by itself: {}", names[0], names.join(" → "));
        let error = Diagnostic::error("cycle", declarations[ring[0]].variable.span, message);
        reporter.report(error.help("give one of them a value of its own"));
    }
    ordered
}

pub fn lower_declarations(unit: &mut Unit) {
    for index in 0..unit.agents.declarations.len() {
        let AttributeDeclaration { ty, tree, .. } = unit.agents.declarations[index];
        let mut code = Code::new(unit, unit.scripts.script_of(tree.name.span));
        code.owner = code.unit.agents.known_lineage(ty).cloned();
        let plain = plain_variable(index, &code.unit.agents);
        code.initialise(&plain, tree);
        finish_declaration(code, index);
    }
}

/// Makes the declaration that a group's `WITH` puts in the place of another. For an array, one value goes to each
/// item.
pub fn bind_attribute(unit: &mut Unit, old: usize, binding: &Binding) -> usize {
    let draw = unit.program.reserve_function();
    let plain = plain_variable(old, &unit.agents);
    let declaration = AttributeDeclaration { draw, ..unit.agents.declarations[old].clone() };
    unit.reporter.refer(binding.name.span, Some(plain.span));
    unit.agents.declarations.push(declaration);
    let mut code = Code::new(unit, unit.scripts.script_of(binding.name.span));
    code.initialise_each(&plain, binding.value);
    let index = code.unit.agents.declarations.len() - 1;
    finish_declaration(code, index);
    index
}

/// Makes the functions that draw an attribute by the declaration that holds for the agent's archetype.
pub fn lower_redrawing(unit: &mut Unit, archetypes: &[LoweredArchetype]) {
    let mut draws = vec![Vec::new(); unit.agents.attributes.len()];
    for LoweredArchetype { id: archetype, declarations, .. } in archetypes {
        for declaration in declarations.iter().map(|&index| &unit.agents.declarations[index]) {
            draws[declaration.attribute].push((
                *archetype,
                declaration.draw,
                declaration.is_volatile,
                declaration.variable.span,
            ));
        }
    }
    for (index, draws) in draws.into_iter().enumerate() {
        let Attribute { refresh, redraw, .. } = unit.agents.attributes[index];
        for (function, is_for_all) in [(refresh, false), (redraw, true)] {
            let Some((function, &(.., span))) = function.zip(draws.first()) else { continue };
            let mut code = Code::new(unit, unit.scripts.script_of(span));
            let own = code.kept(Type::Integer, Slot::at(Area::Root, words::ARCHETYPE).integer());
            for &(archetype, draw, ..) in
                draws.iter().filter(|(_, _, is_volatile, _)| is_for_all || *is_volatile)
            {
                code.when(own.clone().equals(i64::from(archetype.0)), |code| code.call(draw, 0));
            }
            let name = &code.unit.program.agents.attributes[index].0;
            let name = format!("{name}.{}", if is_for_all { "redraw" } else { "refresh" });
            code.finish(function, name);
        }
    }
}

fn finish_declaration(mut code: Code, index: usize) {
    let declaration = &mut code.unit.agents.declarations[index];
    declaration.needs = std::mem::take(&mut code.needs);
    declaration.must_poll = code.must_poll;
    let ty = declaration.ty;
    let tree = declaration.tree;
    let draw = declaration.draw;
    let name = format!("{}.{}", code.unit.agents.name(ty).text, tree.name.text);
    code.finish(draw, name);
}
