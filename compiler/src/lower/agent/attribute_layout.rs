//! Declares attributes and sensors, and gives each its offset in the frames of agents.

use std::collections::BTreeSet;

use crowdc_grammar::Diagnostic;
use crowdc_grammar::hpts::tree;
use rustc_hash::FxHashMap;

use super::lineage::lower_lineage;
use super::patterns::Patterns;
use crate::agents::words;
use crate::lower::code::Code;
use crate::lower::code::types::declared_type;
use crate::lower::context::agent_types::{AgentTypes, Attribute, AttributeDeclaration};
use crate::lower::context::unit::Unit;
use crate::lower::context::value::{Storage, Variable};
use crate::{Program, limits};

pub fn lay_out_attributes<'a>(unit: &mut Unit<'a>) -> Patterns<'a> {
    let mut known = FxHashMap::default();
    for ty in 0..unit.agents.declared.len() {
        let Some(tree) = unit.agents.declared[ty].ty else { continue };
        let mut seen = FxHashMap::default();
        for (tree, is_sensor) in
            tree.attributes.iter().map(|it| (it, false)).chain(tree.sensors.iter().map(|it| (it, true)))
        {
            match seen.insert(&tree.name.text, tree.name.span) {
                Some(first) => unit.reporter.report_duplicate("an attribute or sensor", &tree.name, first),
                None => declare_attribute(unit, ty, tree, is_sensor, &mut known),
            }
        }
    }
    for ty in 0..unit.agents.declared.len() {
        lower_lineage(unit, ty, unit.agents.name(ty).span);
    }
    let patterns = Patterns::read(unit);
    assign_offsets(&patterns, &mut unit.agents, &mut unit.program);
    patterns
}

fn declare_attribute<'a>(
    unit: &mut Unit<'a>,
    ty: usize,
    tree: &'a tree::Variable,
    is_sensor: bool,
    known: &mut FxHashMap<&'a str, Vec<usize>>,
) {
    let kind = declared_type(&mut Code::new(unit, unit.scripts.script_of(tree.name.span)), tree, false);
    let namesakes = known.entry(&tree.name.text).or_default();
    let mut earlier = namesakes.iter().map(|&index| &unit.agents.declarations[index]);
    let same = earlier.find(|it| it.variable.ty == kind).map(|it| it.attribute);
    let attribute = same.unwrap_or_else(|| {
        namesakes.push(unit.agents.declarations.len());
        let words = kind.words();
        unit.agents.attributes.push(Attribute {
            offset: 0,
            words,
            is_public: false,
            refresh: None,
            redraw: None,
        });
        unit.program.agents.attributes.push((tree.name.text.clone(), 0));
        unit.agents.attributes.len() - 1
    });
    if tree.is_volatile && unit.agents.attributes[attribute].refresh.is_none() {
        unit.agents.attributes[attribute].refresh = Some(unit.program.reserve_function());
    }
    if (is_sensor || tree.is_volatile) && tree.initial.is_none() && !unit.scripts.damaged {
        let error = Diagnostic::error(
            "missing-part",
            tree.name.span,
            format!("`{}` has nothing to be worked out from", tree.name.text),
        );
        unit.reporter.report(error.help("add `= …`, or make it a plain attribute"));
    }
    let storage = Storage::Attribute { agent: None, attribute, offset: 0 };
    let variable =
        Variable { ty: kind, span: tree.name.span, writable: !is_sensor && !tree.is_volatile, storage };
    let draw = unit.program.reserve_function();
    let is_volatile = tree.is_volatile;
    unit.agents.declared[ty].declarations.push(unit.agents.declarations.len());
    unit.agents.declarations.push(AttributeDeclaration {
        ty,
        tree,
        variable,
        attribute,
        is_sensor,
        is_volatile,
        draw,
        needs: Vec::new(),
        must_poll: false,
    });
}

/// Code that is `FOR` a type serves all its archetypes, so an attribute has one offset in all of them. Two share
/// words only if no type and no pattern can bring them together.
fn assign_offsets(patterns: &Patterns, agents: &mut AgentTypes, program: &mut Program) {
    let mut meetings = vec![BTreeSet::new(); agents.attributes.len()];
    for company in 0..agents.declared.len() {
        let named = patterns.named_types(company).chain([company]);
        for &(ty, _) in named.filter_map(|ty| agents.known_lineage(ty)).flat_map(|lineage| &lineage.types) {
            for &index in &agents.declared[ty].declarations {
                meetings[agents.declarations[index].attribute].insert(company);
            }
        }
    }
    let mut ends = vec![words::ATTRIBUTES; agents.declared.len()];
    let mut order: Vec<_> = (0..meetings.len()).collect();
    order.sort_by_key(|&index| (agents.attributes[index].words > 2, usize::MAX - meetings[index].len()));
    for index in order {
        let attribute = &mut agents.attributes[index];
        attribute.offset =
            meetings[index].iter().map(|&company| ends[company]).max().unwrap_or(words::ATTRIBUTES);
        let end = (attribute.offset + attribute.words).min(limits::FRAME_WORDS + 1);
        for &company in meetings[index].iter() {
            ends[company] = end;
        }
        program.agents.attributes[index].1 = attribute.offset;
    }
    for declaration in &mut agents.declarations {
        if let Storage::Attribute { offset, attribute, .. } = &mut declaration.variable.storage {
            *offset = agents.attributes[*attribute].offset;
        }
    }
}
