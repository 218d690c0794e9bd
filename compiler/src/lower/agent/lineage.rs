//! Weighted multiple inheritance: which types an agent has, and whose declarations hold.

use std::collections::BTreeMap;
use std::rc::Rc;

use crowdc_grammar::hpts::tree::Parent;
use crowdc_grammar::{Diagnostic, Name, Span};
use rustc_hash::FxHashMap;

use crate::lower::code::Code;
use crate::lower::context::agent_types::Lineage;
use crate::lower::context::demand::Lazy;
use crate::lower::context::unit::Unit;
use crate::{Type, limits};

/// The lineage of the type that is named at `used`. Gives `None` after reporting a cycle.
pub fn lower_lineage<'a>(unit: &mut Unit<'a>, ty: usize, used: Span) -> Option<Rc<Lineage<'a>>> {
    let declared = &mut unit.agents.declared[ty];
    let name = declared.name;
    let parents = declared.parents;
    match &declared.lineage {
        Lazy::Done(lineage) => return Some(lineage.clone()),
        Lazy::Underway => {
            let message = format!("a type cannot extend itself: {}", unit.demands.cycle_through(name));
            unit.reporter
                .report(Diagnostic::error("cycle", used, message).help("take one out of its EXTENDS"));
            return None;
        }
        Lazy::Waiting => declared.lineage = Lazy::Underway,
    }
    let found = unit.on_demand(name, |unit| {
        parents.iter().filter_map(|parent| resolve_parent(unit, parent)).collect::<Vec<_>>()
    });
    let mut found = found.unwrap_or_default();
    if found.iter().filter_map(|it| unit.agents.known_lineage(it.ty)).any(|it| it.depth >= limits::NESTING) {
        unit.reporter.report_nesting(name);
        found.clear();
    }
    if found.len() < parents.len() {
        // Any name that is unknown from here on may be one that it would have inherited.
        unit.reporter.suppress_all();
    }
    let lineage = Rc::new(mix_types(unit, name, &found, Some(ty), name.span));
    unit.agents.declared[ty].lineage = Lazy::Done(lineage.clone());
    Some(lineage)
}

/// Resolves a type after `EXTENDS`, which must not be a pattern. Gives `None` after reporting an error.
fn resolve_parent(unit: &mut Unit, parent: &Parent) -> Option<WeightedType> {
    let found = resolve_weighted_type(unit, parent)?;
    if unit.agents.declared[found.ty].pattern.is_some() {
        let message = format!("`{}` is a pattern, and only agent types can be extended", parent.name.text);
        let help = format!(
            "for a member to lead such a subgroup, write `MEMBER 1 {};` in a pattern",
            parent.name.text
        );
        unit.reporter.report(Diagnostic::error("type-mismatch", parent.name.span, message).help(help));
        return None;
    }
    Some(found)
}

/// Resolves a type and its weight. Gives `None` after reporting an error.
pub fn resolve_weighted_type(unit: &mut Unit, parent: &Parent) -> Option<WeightedType> {
    let ty = unit.symbols.resolve_agent_type(&parent.name, unit.scripts, &mut unit.reporter)?;
    lower_lineage(unit, ty, parent.name.span)?;
    let mut code = Code::new(unit, unit.scripts.script_of(parent.name.span));
    let weight = parent.weight.and_then(|id| code.number_in(id, "a weight", 0.0..=1e9));
    Some(WeightedType { ty, weight: Some(weight.unwrap_or(1.0)) })
}

/// A type as one of several that are mixed.
#[derive(Copy, Clone)]
pub struct WeightedType {
    pub ty: usize,
    pub weight: Option<f64>,
}

/// Makes the lineage of some types, followed by the `own` type that extends them. A clash is reported at `span`.
pub fn mix_types<'a>(
    unit: &mut Unit<'a>,
    name: &'a Name,
    bases: &[WeightedType],
    own: Option<usize>,
    span: Span,
) -> Lineage<'a> {
    let mut mixed = Lineage {
        name,
        types: Vec::new(),
        precedence: Vec::new(),
        places: FxHashMap::default(),
        depth: 0,
        attributes: BTreeMap::new(),
        clashes: false,
    };
    for (base, lineage) in bases.iter().filter_map(|it| Some((it, unit.agents.known_lineage(it.ty)?))) {
        for &(ty, weight) in &lineage.types {
            // The weight stays finite, so that a weight of 0 gives 0 and not NaN.
            let weight = weight.zip(base.weight).map(|(inner, outer)| (inner * outer).min(f64::MAX));
            let place = *mixed.places.entry(ty).or_insert(mixed.types.len());
            match mixed.types.get_mut(place) {
                Some((_, known)) if weight > *known => *known = weight,
                Some(_) => {}
                None => mixed.types.push((ty, weight)),
            }
        }
        mixed.precedence.retain(|&ty| !lineage.has(ty));
        mixed.precedence.extend(&lineage.precedence);
        mixed.clashes |= lineage.clashes;
        mixed.depth = mixed.depth.max(lineage.depth + 1);
    }
    mixed.places.extend(own.map(|ty| (ty, mixed.types.len())));
    mixed.types.extend(own.map(|ty| (ty, Some(1.0))));
    mixed.precedence.extend(own);
    let mut by_name = BTreeMap::<_, Vec<usize>>::new();
    for &index in mixed.types.iter().flat_map(|&(ty, _)| &unit.agents.declared[ty].declarations) {
        by_name.entry(unit.agents.declarations[index].tree.name.text.as_str()).or_default().push(index);
    }
    for (word, all) in by_name {
        let declarations = &unit.agents.declarations;
        let rivals: Vec<_> = all.iter().map(|&index| declarations[index].ty).collect();
        let strongest =
            own.filter(|own| rivals.contains(own)).or_else(|| unit.agents.strongest(&mixed, &rivals));
        let winner = all[rivals.iter().position(|&ty| Some(ty) == strongest).unwrap_or(0)];
        mixed.attributes.insert(word, winner);
        let other =
            all.iter().find(|&&index| declarations[index].attribute != declarations[winner].attribute);
        if let Some(&other) = other.filter(|_| !mixed.clashes) {
            report_attribute_clash(unit, name, bases, [other, winner], own, span);
            mixed.clashes = true;
        }
    }
    mixed
}

fn report_attribute_clash(
    unit: &mut Unit,
    name: &Name,
    bases: &[WeightedType],
    both: [usize; 2],
    own: Option<usize>,
    span: Span,
) {
    let [first, second] = both.map(|index| &unit.agents.declarations[index]);
    if [first, second].iter().any(|it| it.variable.ty == Type::Invalid) {
        return;
    }
    let [one, another] = [first, second].map(|declaration| {
        let kind = unit.program.a_type(declaration.variable.ty);
        let chain =
            bases.iter().find_map(|it| unit.agents.chain(it.ty, declaration.ty, &unit.symbols, unit.scripts));
        format!(
            "{kind} in {}",
            [Some(name.text.clone()), chain].into_iter().flatten().collect::<Vec<_>>().join(" → ")
        )
    });
    let message = format!("`{}` is {one}, and {another}", first.tree.name.text);
    let is_own = own == Some(second.ty);
    let error =
        Diagnostic::error("attribute-clash", if is_own { second.variable.span } else { span }, message);
    let error = error.related(first.variable.span, "one is declared here");
    let error = if is_own { error } else { error.related(second.variable.span, "and the other here") };
    unit.reporter.report(error.help("give both one type, or rename one"));
}
