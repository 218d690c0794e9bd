//! A list of completions, the likeliest first.

use crowdc_compiler::NAMED_TYPES;
use crowdc_compiler::builtins::CONSTANTS;
use crowdc_compiler::crowd::Crowd;
use crowdc_runtime::BUILTINS;
use lsp_types::{CompletionItem, CompletionItemKind, Documentation};
use rustc_hash::FxHashSet;

use crate::lsp::analysis::Cursor;
use crate::lsp::hover::{about, documentation, markdown};
use crate::lsp::index::{Declaration, Kind, Visible};

pub struct Offers<'a> {
    pub cursor: Cursor<'a>,
    pub items: Vec<CompletionItem>,
    /// A name hides those that come after it, but a function and a value can share one.
    taken: FxHashSet<(String, bool)>,
}

impl<'a> Offers<'a> {
    pub fn new(cursor: Cursor<'a>) -> Offers<'a> {
        Offers { cursor, items: Vec::new(), taken: FxHashSet::default() }
    }

    pub fn add(
        &mut self,
        label: &str,
        kind: CompletionItemKind,
        detail: Option<String>,
        about: Option<String>,
    ) {
        if self.taken.insert((label.into(), kind == CompletionItemKind::FUNCTION)) {
            self.items.push(CompletionItem {
                label: label.into(),
                kind: Some(kind),
                detail,
                documentation: about.map(|text| Documentation::MarkupContent(markdown(text))),
                sort_text: Some(format!("{:06}", self.items.len())),
                ..CompletionItem::default()
            });
        }
    }

    pub fn keywords(&mut self, words: &[&str]) {
        words.iter().for_each(|word| self.add(word, CompletionItemKind::KEYWORD, None, None));
    }

    pub fn these(&mut self, names: Vec<Visible>, is_wanted: impl Fn(&Declaration) -> bool) {
        let Cursor { analysis, file, offset } = self.cursor;
        for Visible { name, declaration: it } in names {
            // The half of a word that has been typed may pass for a new event.
            let is_typed = it.span.file == file && (it.span.start..=it.span.end).contains(&offset);
            if is_wanted(it) && !is_typed {
                self.add(&name, it.kind.looks().1, Some(it.signature.clone()), documentation(analysis, it));
            }
        }
    }

    pub fn visible(&mut self, is_wanted: impl Fn(&Declaration) -> bool) {
        self.these(self.cursor.index().visible(self.cursor.file, self.cursor.offset), is_wanted);
    }

    /// The names of those kinds that can be seen here.
    pub fn names(&mut self, kinds: &[Kind]) {
        if kinds.contains(&Kind::Emotion) {
            let declarations = &self.cursor.index().declarations;
            if declarations.iter().all(|it| it.kind != Kind::Emotion || it.is_implied) {
                Crowd::EMOTIONS.iter().for_each(|name| self.add(name, Kind::Emotion.looks().1, None, None));
            }
        }
        self.visible(|it| kinds.contains(&it.kind));
    }

    /// The members of those kinds that something has.
    pub fn members(&mut self, of: Option<&'a Declaration>, kinds: &[Kind]) {
        let members = of.map(|of| self.cursor.index().members(of)).unwrap_or_default();
        self.these(members, |it| kinds.contains(&it.kind));
    }

    /// The members of those kinds that anything has.
    pub fn of_anything(&mut self, owner: Kind, kinds: &[Kind]) {
        for owner in self.cursor.index().declarations.iter().filter(|it| it.kind == owner) {
            self.members(Some(owner), kinds);
        }
    }

    pub fn types(&mut self) {
        NAMED_TYPES
            .iter()
            .for_each(|(name, _)| self.add(name, CompletionItemKind::TYPE_PARAMETER, None, None));
        self.names(&[Kind::Enum, Kind::Struct]);
    }

    pub fn built_ins(&mut self) {
        for builtin in BUILTINS.iter() {
            self.add(
                builtin.name,
                CompletionItemKind::FUNCTION,
                Some(builtin.signature()),
                Some(about(builtin)),
            );
        }
        for constant in CONSTANTS {
            self.add(
                constant.name,
                CompletionItemKind::CONSTANT,
                Some(constant.signature()),
                Some(constant.about.into()),
            );
        }
    }
}
