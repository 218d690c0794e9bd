//! Sorts names into symbols. A symbol is all the places that must be spelt alike for the program to keep its meaning.

use crowdc_compiler::{FileId, Span};
use rustc_hash::FxHashMap;

use super::{Index, Kind};

#[derive(Default)]
pub struct Symbols {
    /// Every name that is understood, in the order of the text.
    pub names: Vec<Span>,
    /// For each name, the position of the first of its symbol.
    pub firsts: Vec<usize>,
}

impl Symbols {
    pub fn new(index: &Index) -> Symbols {
        let mut names: Vec<_> = index.references.iter().flat_map(|it| [it.used, it.declared]).collect();
        names.extend(index.declared_at.keys());
        names.sort_unstable();
        names.dedup();
        let mut symbols = Symbols { firsts: (0..names.len()).collect(), names };
        index.references.iter().for_each(|it| symbols.join(it.used, it.declared));
        namesakes(index).into_iter().for_each(|(one, other)| symbols.join(one, other));
        for at in 0..symbols.firsts.len() {
            symbols.firsts[at] = symbols.firsts[symbols.firsts[at]];
        }
        symbols
    }

    fn first_of(&mut self, name: Span) -> Option<usize> {
        let mut at = self.names.binary_search(&name).ok()?;
        while self.firsts[at] != at {
            self.firsts[at] = self.firsts[self.firsts[at]];
            at = self.firsts[at];
        }
        Some(at)
    }

    fn join(&mut self, one: Span, other: Span) {
        if let (Some(one), Some(other)) = (self.first_of(one), self.first_of(other)) {
            self.firsts[one.max(other)] = one.min(other);
        }
    }

    /// The name that a place is in, or at an end of.
    pub fn at(&self, file: FileId, offset: u32) -> Option<Span> {
        let begun = &self.names[..self.names.partition_point(|it| (it.file, it.start) <= (file, offset))];
        begun.last().copied().filter(|name| name.file == file && offset <= name.end)
    }

    /// All the names of the symbols of those names.
    pub fn of(&self, names: impl IntoIterator<Item = Span>) -> Vec<Span> {
        let mut is_wanted = vec![false; self.names.len()];
        for at in names.into_iter().filter_map(|name| self.names.binary_search(&name).ok()) {
            is_wanted[self.firsts[at]] = true;
        }
        self.names
            .iter()
            .zip(&self.firsts)
            .filter(|&(_, &first)| is_wanted[first])
            .map(|(name, _)| *name)
            .collect()
    }
}

/// Pairs of declarations that are one thing because they have one name.
fn namesakes(index: &Index) -> Vec<(Span, Span)> {
    let (mut pairs, mut first) = (Vec::new(), FxHashMap::default());
    for it in &index.declarations {
        let key = match it.kind {
            Kind::Resource | Kind::Attribute => (None, it.name.clone(), it.ty.as_deref().map(standard_type)),
            Kind::Child => (it.parent, it.name.clone(), None),
            Kind::Command => (it.parent, it.name.to_lowercase(), None),
            _ => continue,
        };
        pairs.push((it.span, *first.entry((it.kind, key)).or_insert(it.span)));
    }
    for heir in index.declarations.iter().filter(|it| it.kind.is_scope() && !it.bases.is_empty()) {
        let mut nearest = FxHashMap::default();
        for member in index.members(heir) {
            let it = member.declaration;
            let is_kin = index.parent(it).is_some_and(|parent| parent.kind == heir.kind);
            let is_merged = match heir.kind {
                Kind::Machine => is_kin,
                // The situations of two parents that are not related both count.
                Kind::AgentType if it.kind == Kind::Situation => {
                    index.own_members(heir).any(|own| own.kind == it.kind && own.name == it.name)
                }
                Kind::AgentType => is_kin,
                _ => it.kind == Kind::Command && member.name == it.name,
            };
            if is_merged {
                pairs.push((it.span, *nearest.entry((it.kind.namespace(), member.name)).or_insert(it.span)));
            }
        }
    }
    pairs
}

fn standard_type(name: &str) -> &str {
    let built_in = crowdc_compiler::NAMED_TYPES.iter().find(|(known, _)| *known == name);
    built_in.map_or(name, |(_, ty)| ty.built_in_name())
}
