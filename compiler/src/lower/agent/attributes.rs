//! Attributes and sensors: where they lie, and the functions that work them out.

use std::collections::BTreeSet;

use crowdc_grammar::Diagnostic;
use crowdc_grammar::expression::Binding;
use crowdc_grammar::hpts::tree;
use rustc_hash::FxHashMap;

use crate::agents::words;
use crate::ir::{Area, FunctionId, Slot};
use crate::lower::Unit;
use crate::lower::code::{Code, Home, Variable, Want};
use crate::{Type, limits};

/// All declarations with one name and one type.
pub struct Attribute {
    pub offset: u32,
    pub(super) words: u32,
    /// Whether code reads or writes it through an agent.
    pub is_public: bool,
    /// If any of them is `VOLATILE`: draws it again, for an agent whose own is.
    pub refresh: Option<FunctionId>,
    /// If code asks for that: draws it again.
    pub(super) redraw: Option<FunctionId>,
}

#[derive(Clone)]
pub struct Declaration<'a> {
    /// The agent type that has it.
    pub ty: usize,
    pub tree: &'a tree::Variable,
    pub variable: Variable,
    pub(super) attribute: usize,
    pub(super) is_sensor: bool,
    pub(super) is_volatile: bool,
    /// Gives it a value.
    pub(super) draw: FunctionId,
    /// The attributes which that reads.
    needs: Vec<usize>,
    is_restless: bool,
}

impl<'a> Unit<'a> {
    pub(in crate::lower) fn attribute_names(&self) -> impl Iterator<Item = &'a str> {
        self.agents.declarations.iter().map(|declaration| declaration.tree.name.text.as_str())
    }

    pub(in crate::lower) fn lay_out_attributes(&mut self) {
        let mut known = FxHashMap::default();
        for ty in 0..self.agents.declared.len() {
            let Some(tree) = self.agents.declared[ty].ty else { continue };
            let mut seen = FxHashMap::default();
            for (tree, is_sensor) in
                tree.attributes.iter().map(|it| (it, false)).chain(tree.sensors.iter().map(|it| (it, true)))
            {
                match seen.insert(&tree.name.text, tree.name.span) {
                    Some(first) => self.report_duplicate("an attribute or sensor", &tree.name, first),
                    None => self.declare_attribute(ty, tree, is_sensor, &mut known),
                }
            }
        }
        let types = 0..self.agents.declared.len();
        types.clone().for_each(|ty| _ = self.lineage(ty, self.agents.name(ty).span));
        types.for_each(|ty| self.read_pattern(ty));
        self.assign_offsets();
    }

    fn declare_attribute(
        &mut self,
        ty: usize,
        tree: &'a tree::Variable,
        is_sensor: bool,
        known: &mut FxHashMap<&'a str, Vec<usize>>,
    ) {
        let (kind, length) = Code::new(self, self.script_of(tree.name.span)).declared_type(tree);
        let namesakes = known.entry(&tree.name.text).or_default();
        let mut earlier = namesakes.iter().map(|&index| &self.agents.declarations[index]);
        let same = earlier
            .find(|it| (it.variable.ty, it.variable.length()) == (kind, length))
            .map(|it| it.attribute);
        let attribute = same.unwrap_or_else(|| {
            namesakes.push(self.agents.declarations.len());
            let words = kind.words() * length.unwrap_or(1);
            self.agents.attributes.push(Attribute {
                offset: 0,
                words,
                is_public: false,
                refresh: None,
                redraw: None,
            });
            self.program.agents.attributes.push((tree.name.text.clone(), 0));
            self.agents.attributes.len() - 1
        });
        if tree.is_volatile && self.agents.attributes[attribute].refresh.is_none() {
            self.agents.attributes[attribute].refresh = Some(self.reserve_function());
        }
        if (is_sensor || tree.is_volatile) && tree.initial.is_none() && !self.scripts.damaged {
            let error = Diagnostic::error(
                "missing-part",
                tree.name.span,
                format!("`{}` has nothing to be worked out from", tree.name.text),
            );
            self.report(error.help("add `= …`, or make it a plain attribute"));
        }
        let home = Home::Attribute { agent: None, attribute, offset: 0, length };
        let variable =
            Variable { ty: kind, span: tree.name.span, writable: !is_sensor && !tree.is_volatile, home };
        let (draw, is_volatile) = (self.reserve_function(), tree.is_volatile);
        self.agents.declared[ty].declarations.push(self.agents.declarations.len());
        self.agents.declarations.push(Declaration {
            ty,
            tree,
            variable,
            attribute,
            is_sensor,
            is_volatile,
            draw,
            needs: Vec::new(),
            is_restless: false,
        });
    }

    /// Code that is `FOR` a type serves all its breeds, so an attribute has one offset in all of them. Two share
    /// words only if no type and no pattern can bring them together.
    fn assign_offsets(&mut self) {
        let mut meetings = vec![BTreeSet::new(); self.agents.attributes.len()];
        for (company, declared) in self.agents.declared.iter().enumerate() {
            let named = declared.lines.iter().flat_map(|line| &line.types).map(|it| it.ty).chain([company]);
            for &(ty, _) in named.filter_map(|ty| self.known_lineage(ty)).flat_map(|lineage| &lineage.types) {
                for &index in &self.agents.declared[ty].declarations {
                    meetings[self.agents.declarations[index].attribute].insert(company);
                }
            }
        }
        let mut ends = vec![words::ATTRIBUTES; self.agents.declared.len()];
        let mut order: Vec<_> = (0..meetings.len()).collect();
        order.sort_by_key(|&index| {
            (self.agents.attributes[index].words > 2, usize::MAX - meetings[index].len())
        });
        for index in order {
            let attribute = &mut self.agents.attributes[index];
            attribute.offset =
                meetings[index].iter().map(|&company| ends[company]).max().unwrap_or(words::ATTRIBUTES);
            let end = (attribute.offset + attribute.words).min(limits::FRAME_WORDS + 1);
            meetings[index].iter().for_each(|&company| ends[company] = end);
            self.program.agents.attributes[index].1 = attribute.offset;
        }
        for declaration in &mut self.agents.declarations {
            if let Home::Attribute { offset, attribute, .. } = &mut declaration.variable.home {
                *offset = self.agents.attributes[*attribute].offset;
            }
        }
    }

    pub(super) fn lower_declarations(&mut self) {
        for index in 0..self.agents.declarations.len() {
            let Declaration { ty, tree, .. } = self.agents.declarations[index];
            let mut code = Code::new(self, self.script_of(tree.name.span));
            code.owner = code.unit.known_lineage(ty).cloned();
            let plain = code.unit.plain_variable(index);
            code.initialise(&plain, tree);
            code.finish_declaration(index);
        }
    }

    /// Its words as they are, whatever reading it would do.
    fn plain_variable(&self, declaration: usize) -> Variable {
        let Declaration { variable, attribute, .. } = &self.agents.declarations[declaration];
        let offset = self.agents.attributes[*attribute].offset;
        Variable { home: Home::Memory { area: Area::Root, offset, length: variable.length() }, ..*variable }
    }

    /// Gives the declaration that a group's `WITH` puts in the place of another. Of an array it sets each item.
    pub(super) fn bind_attribute(&mut self, old: usize, binding: &Binding) -> usize {
        let (draw, plain) = (self.reserve_function(), self.plain_variable(old));
        let declaration = Declaration { draw, ..self.agents.declarations[old].clone() };
        self.refer(binding.name.span, Some(plain.span));
        self.agents.declarations.push(declaration);
        let mut code = Code::new(self, self.script_of(binding.name.span));
        let set = |code: &mut Code, index| {
            let value = code.value(binding.value, Want::Type(plain.ty));
            code.write(plain.item(index), value);
        };
        match plain.length() {
            Some(length) => code.count_up(length, binding.name.span, set),
            None => set(&mut code, 0.into()),
        }
        let index = code.unit.agents.declarations.len() - 1;
        code.finish_declaration(index);
        index
    }

    /// Those declarations in an order in which each comes after the ones that it reads. A sensor may read its own
    /// last value, or that of one which reads it.
    pub(super) fn in_order_of_need(&mut self, all: &[usize]) -> Vec<usize> {
        let declarations = &self.agents.declarations;
        let holding: FxHashMap<_, _> =
            all.iter().map(|&index| (declarations[index].attribute, index)).collect();
        let (mut ordered, mut seen, mut ring) = (Vec::new(), BTreeSet::new(), None);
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
            let names: Vec<_> =
                ring.iter().map(|&index| declarations[index].tree.name.text.as_str()).collect();
            let message = format!("`{}` is defined by itself: {}", names[0], names.join(" → "));
            let error = Diagnostic::error("cycle", declarations[ring[0]].variable.span, message);
            self.report(error.help("give one of them a value of its own"));
        }
        ordered
    }

    /// Whether a sensor may change in the next step by itself, or by one of those that are not worked out before it.
    pub(super) fn reads_on(&self, sensor: usize, later: &[usize]) -> bool {
        let declarations = &self.agents.declarations;
        declarations[sensor].is_restless
            || later.iter().any(|&it| declarations[sensor].needs.contains(&declarations[it].attribute))
    }

    pub(in crate::lower) fn redrawing(&mut self, attribute: usize) -> FunctionId {
        let function = self.agents.attributes[attribute].redraw.unwrap_or_else(|| self.reserve_function());
        *self.agents.attributes[attribute].redraw.insert(function)
    }

    /// Makes the functions that draw an attribute by the declaration that holds for the agent's breed.
    pub(super) fn lower_redrawing(&mut self) {
        let mut draws = vec![Vec::new(); self.agents.attributes.len()];
        for (breed, declarations, _) in &self.agents.breeds {
            for declaration in declarations.iter().map(|&index| &self.agents.declarations[index]) {
                draws[declaration.attribute].push((
                    *breed,
                    declaration.draw,
                    declaration.is_volatile,
                    declaration.variable.span,
                ));
            }
        }
        for (index, draws) in draws.into_iter().enumerate() {
            let Attribute { refresh, redraw, .. } = self.agents.attributes[index];
            for (function, is_for_all) in [(refresh, false), (redraw, true)] {
                let Some((function, &(.., span))) = function.zip(draws.first()) else { continue };
                let mut code = Code::new(self, self.script_of(span));
                let own = code.kept(Type::Integer, Slot::at(Area::Root, words::BREED).integer());
                for &(breed, draw, ..) in
                    draws.iter().filter(|(_, _, is_volatile, _)| is_for_all || *is_volatile)
                {
                    code.when(own.clone().equals(i64::from(breed.0)), |code| code.call(draw, 0));
                }
                let name = &code.unit.program.agents.attributes[index].0;
                let name = format!("{name}.{}", if is_for_all { "redraw" } else { "refresh" });
                code.finish(function, name);
            }
        }
    }
}

impl Code<'_, '_> {
    fn finish_declaration(mut self, index: usize) {
        let declaration = &mut self.unit.agents.declarations[index];
        (declaration.needs, declaration.is_restless) = (std::mem::take(&mut self.needs), self.restless);
        let (ty, tree, draw) = (declaration.ty, declaration.tree, declaration.draw);
        let name = format!("{}.{}", self.unit.agents.name(ty).text, tree.name.text);
        self.finish(draw, name);
    }
}
