//! Which names the text sees at a place. It serves where the compiler has not been: in text that does not parse
//! yet, and in templates that nothing uses.

use std::collections::VecDeque;

use crowdc_compiler::{FileId, Reference, Span};
use crowdc_grammar::token;
use rustc_hash::FxHashSet;

use super::{Declaration, Index, Kind};
use crate::lsp::analysis::{Analysis, Cursor};

/// Templates that use each other with prefixes have names without end.
const MOST_SOURCES: usize = 500;

#[derive(Clone)]
pub struct Visible<'a> {
    /// With the prefixes of its `USE`s.
    pub name: String,
    pub declaration: &'a Declaration,
}

impl<'a> From<&'a Declaration> for Visible<'a> {
    fn from(declaration: &'a Declaration) -> Visible<'a> {
        Visible { name: declaration.name.clone(), declaration }
    }
}

impl Index {
    pub fn bases<'a>(&'a self, of: &'a Declaration) -> impl Iterator<Item = &'a Declaration> {
        of.bases.iter().filter_map(|(kind, name)| {
            let referred = self.meanings(name.span).into_iter().find(|it| it.kind.namespace() == *kind);
            referred.or_else(|| self.find(*kind, &name.text))
        })
    }

    /// Its own and those that it gets from others, the nearest first. Locals are not among them.
    pub fn members<'a>(&'a self, of: &'a Declaration) -> Vec<Visible<'a>> {
        let (mut found, mut seen) = (Vec::new(), FxHashSet::default());
        let mut sources = VecDeque::from([(of, String::new())]);
        while let Some((source, prefix)) = sources.pop_front().filter(|_| seen.len() < MOST_SOURCES) {
            if !seen.insert((source.span, source.kind, prefix.clone())) {
                continue;
            }
            for member in self.own_members(source) {
                match member.kind {
                    Kind::Prefix => sources.push_back((member, format!("{prefix}{}_", member.name))),
                    Kind::Local => {}
                    Kind::Prompted if source.span != of.span => {}
                    _ => {
                        found.push(Visible { name: format!("{prefix}{}", member.name), declaration: member })
                    }
                }
            }
            sources.extend(self.bases(source).map(|base| (base, prefix.clone())));
        }
        found
    }

    /// Those of a call, in their order. A machine's inherited ones come first.
    pub fn parameters<'a>(&'a self, of: &'a Declaration) -> Vec<&'a Declaration> {
        let mut all: Vec<_> = self.members(of).into_iter().map(|it| it.declaration).collect();
        all.retain(|it| matches!(it.kind, Kind::Parameter | Kind::Prompted | Kind::Field));
        let mut names = FxHashSet::default();
        let oldest_first = all.chunk_by(|one, next| one.parent == next.parent).rev().flatten();
        oldest_first.filter(|it| names.insert(&it.name)).copied().collect()
    }

    /// The scopes around a place, the innermost first. The end of broken text is uncertain, so each reaches
    /// to the next.
    pub fn around(&self, file: FileId, offset: u32) -> Vec<&Declaration> {
        let has_begun =
            |it: &&Declaration| it.kind.is_scope() && it.span.file == file && it.span.start < offset;
        let outer = self.declarations.iter().filter(|it| it.parent.is_none()).filter(has_begun);
        let Some(outer) = outer.max_by_key(|it| (it.extent.end >= offset, it.span.start)) else {
            return Vec::new();
        };
        self.own_members(outer).rfind(has_begun).into_iter().chain([outer]).collect()
    }

    /// The nearest first.
    pub fn visible(&self, file: FileId, offset: u32) -> Vec<Visible<'_>> {
        let mut found = self.scoped(file, offset);
        // Only the variable of a scene's loop has no parent and yet a reach.
        let reaches = |reach: Span| reach.file == file && (reach.start..=reach.end).contains(&offset);
        let is_top = |it: &&Declaration| {
            it.parent.is_none() && it.reach.is_none_or(reaches) || it.kind == Kind::Variant
        };
        found.extend(self.declarations.iter().filter(is_top).map(Visible::from));
        found
    }

    fn scoped(&self, file: FileId, offset: u32) -> Vec<Visible<'_>> {
        let reaches =
            |it: &&Declaration| it.reach.is_some_and(|reach| (reach.start..=reach.end).contains(&offset));
        let of_scope = |scope| {
            let locals = self.own_members(scope).rev().filter(reaches).map(Visible::from);
            locals.chain(self.members(scope))
        };
        self.around(file, offset).into_iter().flat_map(of_scope).collect()
    }

    /// What a word probably means: what the compiler has found, or else the nearest that is `wanted`.
    pub fn guess(&self, word: Span, spelling: &str, wanted: impl Fn(Kind) -> bool) -> Option<&Declaration> {
        self.meanings(word).into_iter().next().or_else(|| {
            let mut visible = self.scoped(word.file, word.start);
            visible.extend(self.named(spelling).map(Visible::from));
            let lower = spelling.to_lowercase();
            visible.retain(|it| wanted(it.declaration.kind) && it.name.to_lowercase() == lower);
            visible.into_iter().min_by_key(|it| it.name != spelling).map(|it| it.declaration)
        })
    }
}

/// The compiler checks a template only where it is used.
pub fn in_unused_templates(analysis: &Analysis, index: &Index) -> Vec<Reference> {
    let used: FxHashSet<Span> = analysis.references.iter().map(|it| it.declared).collect();
    let (mut found, mut lexed) = (Vec::new(), (None, Vec::new()));
    for template in
        index.declarations.iter().filter(|it| it.kind == Kind::Template && !used.contains(&it.span))
    {
        let cursor = Cursor { analysis, file: template.span.file, offset: template.extent.start };
        if lexed.0 != Some(cursor.file) {
            lexed = (Some(cursor.file), analysis.tokens(cursor.file));
        }
        let tokens = &lexed.1[lexed.1.partition_point(|token| token.start < cursor.offset)..];
        for pair in tokens.windows(2).take_while(|pair| pair[1].end <= template.extent.end) {
            let (before, span) = (pair[0].kind, cursor.span(pair[1]));
            let is_declared = index.declared_at(span).next().is_some();
            if !pair[1].kind.is_word()
                || cursor.starts_line(pair[1])
                || is_declared
                || before == token::Kind::Dot
            {
                continue;
            }
            let is_called = analysis.whole_text(span.file)[span.end as usize..].starts_with('(');
            let wanted = |kind: Kind| match before {
                token::Kind::Keyword("USE") => kind == Kind::Template,
                token::Kind::Keyword("DoBehavior" | "BEHAVIOR") => {
                    matches!(kind, Kind::Behavior | Kind::Prompted)
                }
                _ if is_called => kind == Kind::Function,
                _ => kind.is_value(),
            };
            let meaning = index.guess(span, analysis.text(span), wanted);
            found.extend(meaning.map(|it| Reference { used: span, declared: it.span }));
        }
    }
    found
}
