//! Weighted multiple inheritance: which types an agent has, and whose declarations hold.

use std::collections::BTreeMap;
use std::rc::Rc;

use crowdc_grammar::hpts::tree::Parent;
use crowdc_grammar::{Diagnostic, Name, Span};
use rustc_hash::FxHashMap;

use crate::limits;
use crate::lower::code::Code;
use crate::lower::{Lazy, Unit};

pub struct Lineage<'a> {
    pub name: &'a Name,
    /// Each once, a type after those that it extends, with its weight. One with none gives only its attributes
    /// and sensors.
    pub(super) types: Vec<(usize, Option<f64>)>,
    /// The same, by where each is named last.
    precedence: Vec<usize>,
    /// Where each is in `types`.
    places: FxHashMap<usize, usize>,
    /// How many generations it has above it.
    depth: u32,
    /// For each attribute and sensor, the declaration that holds.
    pub knowledge: BTreeMap<&'a str, usize>,
    /// Whether it has a clash, which has been reported.
    clashes: bool,
}

impl Lineage<'_> {
    pub fn has(&self, ty: usize) -> bool {
        self.places.contains_key(&ty)
    }
}

/// A type as one of several that are mixed.
#[derive(Copy, Clone)]
pub(super) struct Ingredient {
    pub ty: usize,
    pub weight: Option<f64>,
}

impl<'a> Unit<'a> {
    /// That of the type that is named at `used`. `None` has been reported.
    pub(super) fn lineage(&mut self, ty: usize, used: Span) -> Option<Rc<Lineage<'a>>> {
        let declared = &mut self.agents.declared[ty];
        let (name, parents) = (declared.name, declared.parents);
        match &declared.lineage {
            Lazy::Done(lineage) => return Some(lineage.clone()),
            Lazy::Underway => {
                let message = format!("a type cannot extend itself: {}", self.cycle_through(name));
                self.report(Diagnostic::error("cycle", used, message).help("take one out of its EXTENDS"));
                return None;
            }
            Lazy::Waiting => declared.lineage = Lazy::Underway,
        }
        let found = self.on_demand(name, |unit| {
            parents.iter().filter_map(|parent| unit.parent(parent)).collect::<Vec<_>>()
        });
        let mut found = found.unwrap_or_default();
        if found.iter().filter_map(|it| self.known_lineage(it.ty)).any(|it| it.depth >= limits::NESTING) {
            self.report_nesting(name);
            found.clear();
        }
        if found.len() < parents.len() {
            // Any name that is unknown from here on may be one that it would have inherited.
            self.excuse("import");
        }
        let lineage = Rc::new(self.mix(name, &found, Some(ty), name.span));
        self.agents.declared[ty].lineage = Lazy::Done(lineage.clone());
        Some(lineage)
    }

    /// `None` has been reported.
    fn parent(&mut self, parent: &Parent) -> Option<Ingredient> {
        let found = self.ingredient(parent)?;
        if self.agents.declared[found.ty].pattern.is_some() {
            let message =
                format!("`{}` is a pattern, and only agent types can be extended", parent.name.text);
            let help = format!(
                "for a member to lead such a subgroup, write `MEMBER 1 {};` in a pattern",
                parent.name.text
            );
            self.report(Diagnostic::error("type-mismatch", parent.name.span, message).help(help));
            return None;
        }
        Some(found)
    }

    /// `None` has been reported.
    pub(super) fn ingredient(&mut self, parent: &Parent) -> Option<Ingredient> {
        let ty = self.resolve_agent_type(&parent.name)?;
        self.lineage(ty, parent.name.span)?;
        let mut code = Code::new(self, self.script_of(parent.name.span));
        let weight = parent.weight.and_then(|id| code.number_in(id, "a weight", 0.0..=1e9));
        Some(Ingredient { ty, weight: Some(weight.unwrap_or(1.0)) })
    }

    pub(super) fn known_lineage(&self, ty: usize) -> Option<&Rc<Lineage<'a>>> {
        if let Lazy::Done(lineage) = &self.agents.declared[ty].lineage { Some(lineage) } else { None }
    }

    pub(super) fn extends(&self, heir: usize, ancestor: usize) -> bool {
        heir != ancestor && self.known_lineage(heir).is_some_and(|lineage| lineage.has(ancestor))
    }

    /// `A → B → C`, if the first is or extends the last.
    pub(super) fn chain(&self, heir: usize, ancestor: usize) -> Option<String> {
        let declared = &self.agents.declared[heir];
        if heir == ancestor {
            return Some(declared.name.text.clone());
        }
        let script = self.script_of(declared.name.span);
        let mut parents =
            declared.parents.iter().filter_map(|it| self.symbols.agent_types.get(script, &it.name.text));
        let &next =
            parents.find(|&&it| self.extends(heir, it) && (it == ancestor || self.extends(it, ancestor)))?;
        Some(format!("{} → {}", declared.name.text, self.chain(next, ancestor)?))
    }

    /// Of types that declare one name, the one whose declaration holds.
    pub(super) fn strongest(&self, lineage: &Lineage, rivals: &[usize]) -> Option<usize> {
        let is_beaten = |ty: usize| rivals.iter().any(|&other| self.extends(other, ty));
        lineage.precedence.iter().rev().copied().find(|&ty| rivals.contains(&ty) && !is_beaten(ty))
    }

    /// The ingredients, and then a type's `own` parts. A clash is reported at `span`.
    pub(super) fn mix(
        &mut self,
        name: &'a Name,
        ingredients: &[Ingredient],
        own: Option<usize>,
        span: Span,
    ) -> Lineage<'a> {
        let (types, precedence, places, knowledge) = Default::default();
        let mut mixed = Lineage { name, types, precedence, places, depth: 0, knowledge, clashes: false };
        for (ingredient, lineage) in
            ingredients.iter().filter_map(|it| Some((it, self.known_lineage(it.ty)?)))
        {
            for &(ty, weight) in &lineage.types {
                // It stays finite, so that a weight of 0 gives 0 and not NaN.
                let weight =
                    weight.zip(ingredient.weight).map(|(inner, outer)| (inner * outer).min(f64::MAX));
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
        for &index in mixed.types.iter().flat_map(|&(ty, _)| &self.agents.declared[ty].declarations) {
            by_name.entry(self.agents.declarations[index].tree.name.text.as_str()).or_default().push(index);
        }
        for (word, all) in by_name {
            let declarations = &self.agents.declarations;
            let rivals: Vec<_> = all.iter().map(|&index| declarations[index].ty).collect();
            let strongest =
                own.filter(|own| rivals.contains(own)).or_else(|| self.strongest(&mixed, &rivals));
            let winner = all[rivals.iter().position(|&ty| Some(ty) == strongest).unwrap_or(0)];
            mixed.knowledge.insert(word, winner);
            let other =
                all.iter().find(|&&index| declarations[index].attribute != declarations[winner].attribute);
            if let Some(&other) = other.filter(|_| !mixed.clashes) {
                self.report_attribute_clash(name, ingredients, [other, winner], own, span);
                mixed.clashes = true;
            }
        }
        mixed
    }

    fn report_attribute_clash(
        &mut self,
        name: &Name,
        ingredients: &[Ingredient],
        both: [usize; 2],
        own: Option<usize>,
        span: Span,
    ) {
        let [first, second] = both.map(|index| &self.agents.declarations[index]);
        if [first, second].iter().any(|it| it.variable.ty == crate::Type::Invalid) {
            return;
        }
        let [one, another] = [first, second].map(|declaration| {
            let kind = match declaration.variable.length() {
                Some(length) => {
                    format!("an array of {length} {}s", self.program.type_name(declaration.variable.ty))
                }
                None => self.a_type(declaration.variable.ty),
            };
            let chain = ingredients.iter().find_map(|it| self.chain(it.ty, declaration.ty));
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
        self.report(error.help("give both one type, or rename one"));
    }
}
