//! All the names of a program: what is declared, and what each use means.

mod declaration;
mod hpts;
mod kind;
mod scope;
mod sobj;
mod symbols;
mod vic;

use crowdc_compiler::streets::LandmarkKind;
use crowdc_compiler::{FileId, Reference, Span, Tree};
use crowdc_grammar::Name;
use crowdc_grammar::token::Kind::Dot;
use crowdc_grammar::vic::tree::Item;
use declaration::Gatherer;
pub use declaration::{Declaration, Id};
pub use kind::{Kind, THINGS};
use rustc_hash::{FxHashMap, FxHashSet};
pub use scope::Visible;
pub use symbols::Symbols;

use super::analysis::Analysis;

#[derive(Default)]
pub struct Index {
    pub declarations: Vec<Declaration>,
    /// The compiler's, those of words that need no declaration, and those in templates that nothing uses.
    references: Vec<Reference>,
    /// By the spans of their names.
    declared_at: FxHashMap<Span, Vec<Id>>,
    /// Those with no parent, by their names in lower case. A script's own come before the library's.
    top: FxHashMap<String, Vec<Id>>,
    pub symbols: Symbols,
}

impl Index {
    pub fn new(analysis: &Analysis) -> Index {
        let mut gatherer = Gatherer { analysis, declarations: Vec::new() };
        let mut files: Vec<FileId> = analysis.file_ids().collect();
        files.sort_by_key(|&file| analysis.file(file).in_library);
        for file in files {
            match analysis.parsed.tree(file) {
                Some(Tree::Hpts(module)) => hpts::gather(&mut gatherer, module),
                Some(Tree::Vic(module)) => vic::gather(&mut gatherer, file, module),
                Some(Tree::Sobj(module)) => sobj::gather(&mut gatherer, module),
                None => {}
            }
        }
        let own =
            analysis.references.iter().map(|it| Reference { used: without_alias(analysis, it.used), ..*it });
        let mut own = Vec::from_iter(own);
        refer_landmarks(&mut gatherer, &mut own);
        let references =
            own.into_iter().chain(refer_words(&mut gatherer)).chain(refer_aliases(&gatherer)).collect();
        let mut index = Index { declarations: gatherer.declarations, references, ..Index::default() };
        for (id, declaration) in index.declarations.iter().enumerate() {
            if declaration.kind != Kind::Transition || !declaration.is_implied {
                index.declared_at.entry(declaration.span).or_default().push(id);
            }
            if declaration.parent.is_none() {
                index.top.entry(declaration.name.to_lowercase()).or_default().push(id);
            }
        }
        for (span, ty) in &analysis.notes.types {
            for &id in index.declared_at.get(span).into_iter().flatten() {
                index.declarations[id].ty.get_or_insert_with(|| ty.clone());
            }
        }
        index.references.extend(scope::in_unused_templates(analysis, &index));
        index.references.sort_unstable();
        index.references.dedup();
        index.symbols = Symbols::new(&index);
        index
    }

    /// What the name that stands there means. It is several things where objects of several types may have it, or
    /// where text is inherited.
    pub fn meanings(&self, name: Span) -> Vec<&Declaration> {
        let first = self.references.partition_point(|it| it.used < name);
        let uses = self.references[first..].iter().take_while(|it| it.used == name);
        let declared: Vec<_> = uses.map(|it| it.declared).collect();
        let own = self
            .declared_at(name)
            .filter(|it| declared.is_empty() || !it.is_implied && it.kind != Kind::Child);
        let mut all: Vec<_> = own.chain(declared.iter().flat_map(|&span| self.declared_at(span))).collect();
        all.dedup_by_key(|it| (it.span, it.kind));
        all
    }

    pub fn declared_at(&self, name: Span) -> impl Iterator<Item = &Declaration> {
        self.declared_at.get(&name).into_iter().flatten().map(|&id| &self.declarations[id])
    }

    /// Those at the top level with that name, in any case.
    pub fn named(&self, name: &str) -> impl Iterator<Item = &Declaration> + use<'_> {
        self.top.get(&name.to_lowercase()).into_iter().flatten().map(|&id| &self.declarations[id])
    }

    /// The one of that kind with that name, spelt alike if there is such a one.
    pub fn find(&self, kind: Kind, name: &str) -> Option<&Declaration> {
        self.named(name).filter(|it| it.kind.namespace() == kind).min_by_key(|it| it.name != name)
    }

    pub fn parent(&self, declaration: &Declaration) -> Option<&Declaration> {
        declaration.parent.map(|id| &self.declarations[id])
    }

    pub fn own_members<'a>(
        &'a self,
        of: &'a Declaration,
    ) -> impl DoubleEndedIterator<Item = &'a Declaration> {
        of.members.iter().map(|&id| &self.declarations[id])
    }
}

/// Of `x.Name`, which the compiler takes as one word, only the name is the use.
fn without_alias(analysis: &Analysis, used: Span) -> Span {
    let is_hpts = matches!(analysis.parsed.tree(used.file), Some(Tree::Hpts(_)));
    let alias = analysis.text(used).rfind('.').filter(|_| is_hpts).map_or(0, |dot| dot as u32 + 1);
    Span { start: used.start + alias, ..used }
}

fn refer_aliases(Gatherer { analysis, declarations }: &Gatherer) -> Vec<Reference> {
    let mut references = Vec::new();
    for alias in declarations.iter().filter(|it| it.kind == Kind::Alias) {
        for three in analysis.tokens(alias.span.file).windows(3) {
            let used = Span { start: three[1].start, end: three[1].end, ..alias.span };
            if three[0].kind != Dot && three[2].kind == Dot && analysis.text(used) == alias.name {
                references.push(Reference { used, declared: alias.span });
            }
        }
    }
    references
}

/// The compiler declares all places and tags of the streets at one span. Each gets a declaration at its first use.
fn refer_landmarks(gatherer: &mut Gatherer, references: &mut [Reference]) {
    let analysis = gatherer.analysis;
    let items = analysis.file_ids().flat_map(|file| match analysis.parsed.tree(file) {
        Some(Tree::Vic(module)) => &module.items[..],
        _ => &[],
    });
    let spans = FxHashSet::from_iter(items.filter_map(|item| match item {
        Item::Streets(streets) => Some(streets.span),
        Item::Road(road) => Some(road.points.span),
        _ => None,
    }));
    let mut known = FxHashMap::default();
    for Reference { used, declared } in references.iter_mut().filter(|it| spans.contains(&it.declared)) {
        let text = analysis.text(*used);
        *declared = *known.entry(text.to_lowercase()).or_insert_with(|| {
            let is_a_tag = LandmarkKind::ALL.iter().any(|kind| kind.tag().eq_ignore_ascii_case(text));
            let kind = if is_a_tag { Kind::Tag } else { Kind::Place };
            let id = gatherer.add(
                kind,
                &Name { text: text.into(), span: *used },
                None,
                format!("{text}, of the streets"),
            );
            gatherer.declarations[id].is_implied = true;
            *used
        });
    }
}

/// A word that is not declared gets a declaration where the compiler first met it.
fn refer_words(gatherer: &mut Gatherer) -> Vec<Reference> {
    let declared = gatherer.declarations.iter().filter(|it| matches!(it.kind, Kind::Event | Kind::Emotion));
    let mut known: FxHashMap<_, _> =
        declared.rev().map(|it| ((it.kind, it.name.to_lowercase()), it.span)).collect();
    let analysis = gatherer.analysis;
    let is_stem = |span: Span| analysis.whole_text(span.file)[span.end as usize..].starts_with('[');
    let stems = analysis.notes.words.iter().filter(|(span, _)| is_stem(*span));
    let stems: FxHashSet<_> = stems.map(|&(span, word)| (word, analysis.text(span).to_lowercase())).collect();
    let refer = |&(used, word): &(Span, _)| {
        let used = without_alias(analysis, used);
        // `bell_3` is one with `bell[i]`.
        let (kind, text) = (Kind::from(word), analysis.text(used));
        let mut starts = text.match_indices('_').map(|(end, _)| &text[..end]);
        let text = starts.find(|start| stems.contains(&(word, start.to_lowercase()))).unwrap_or(text);
        let declared = *known.entry((kind, text.to_lowercase())).or_insert_with(|| {
            let signature = format!("{} {text}", kind.type_name().unwrap_or_default());
            let id = gatherer.add(kind, &Name { text: text.into(), span: used }, None, signature);
            gatherer.declarations[id].is_implied = true;
            used
        });
        Reference { used, declared }
    };
    analysis.notes.words.iter().map(refer).collect()
}
