//! Collects what lowering learns about the text: its mistakes, and what each name means.

use crowdc_grammar::diagnostic::nearest;
use crowdc_grammar::{Diagnostic, Name, Severity, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::notes::{Notes, Word};
use crate::{Reference, limits};

/// Past this many errors, or warnings, more help nobody, and finding near names for them takes long.
const MOST_DIAGNOSTICS: usize = 1000;

#[derive(Default)]
pub struct Reporter {
    pub diagnostics: Vec<Diagnostic>,
    /// How many of them are warnings.
    warnings: usize,
    /// Mistakes in the options, such as a new value for a constant that does not exist.
    pub refusals: Vec<String>,
    pub references: Vec<Reference>,
    pub notes: Notes,
    /// Each event that code or an `ACTIVATE` names, and where.
    pub named_events: Vec<(usize, Span)>,
    /// Names, in lower case, that text with a syntax error may have declared.
    suppressed: FxHashSet<String>,
    /// Whether an import or a base is missing, which could have declared any name.
    suppresses_all: bool,
    /// In how many turns each piece of a loop's text has had a diagnostic: a warning, or an error.
    repeats: FxHashMap<(Span, bool), usize>,
}

fn repeat_key(diagnostic: &Diagnostic) -> (Span, bool) {
    (diagnostic.span.as_written(), diagnostic.severity == Severity::Error)
}

impl Reporter {
    pub fn new(lacks_an_import: bool) -> Reporter {
        Reporter { suppresses_all: lacks_an_import, ..Reporter::default() }
    }

    pub fn report(&mut self, diagnostic: Diagnostic) {
        let is_error = diagnostic.severity == Severity::Error;
        let has_room = if is_error { !self.is_full() } else { self.warnings < MOST_DIAGNOSTICS };
        if has_room && !self.is_worn_out(&diagnostic) {
            self.warnings += usize::from(!is_error);
            if diagnostic.span.turn != 0 {
                *self.repeats.entry(repeat_key(&diagnostic)).or_default() += 1;
            }
            self.diagnostics.push(diagnostic);
        }
    }

    fn is_worn_out(&self, diagnostic: &Diagnostic) -> bool {
        self.repeats.get(&repeat_key(diagnostic)).is_some_and(|&count| count >= limits::REPEATED_MISTAKES)
    }

    /// Records what a name means, if it was declared anywhere.
    pub fn refer(&mut self, used: Span, declared: Option<Span>) {
        self.references.extend(declared.map(|declared| Reference { used, declared }));
    }

    /// Records a word that needs no declaration.
    pub fn mention(&mut self, used: Span, word: Word) {
        self.notes.words.push((used, word));
    }

    /// Records an event that code or an `ACTIVATE` names.
    pub fn mention_event(&mut self, used: Span, event: usize) {
        self.named_events.push((event, used));
        self.mention(used, Word::Event);
    }

    /// Stops a word that the parser skipped from being reported as unknown. A skipped `IMPORT` suppresses all words.
    pub fn suppress(&mut self, word: &str) {
        let word = word.to_lowercase();
        self.suppresses_all |= word == "import";
        self.suppressed.insert(word);
    }

    /// Stops every name from being reported as unknown from here on.
    pub fn suppress_all(&mut self) {
        self.suppresses_all = true;
    }

    /// Whether to keep quiet about a name that is not declared.
    pub fn is_suppressed(&self, word: &str) -> bool {
        self.is_full() || self.suppresses_all || self.suppressed.contains(&word.to_lowercase())
    }

    /// Whether some error may have gone unreported.
    pub fn may_hide_errors(&self) -> bool {
        self.is_full() || self.suppresses_all || !self.suppressed.is_empty()
    }

    fn is_full(&self) -> bool {
        self.diagnostics.len() >= self.warnings + MOST_DIAGNOSTICS
    }

    /// Reports a name that is not declared, with the nearest of `known` in place of any other help.
    pub fn report_unknown(
        &mut self,
        word: &str,
        diagnostic: Diagnostic,
        known: impl FnOnce() -> Vec<String>,
    ) {
        if self.is_suppressed(word) || self.is_worn_out(&diagnostic) {
            return;
        }
        let known = known();
        match nearest(word, known.iter().map(String::as_str).filter(|near| *near != word)) {
            Some(near) => self.report(diagnostic.help(format!("did you mean `{near}`?"))),
            None => self.report(diagnostic),
        }
    }

    pub fn report_duplicate(&mut self, what: &str, name: &Name, first: Span) {
        let error = Diagnostic::error(
            "duplicate-name",
            name.span,
            format!("there is already {what} `{}`", name.text),
        );
        self.report(error.related(first, "the first one is here").help("rename one of them, or take it out"));
    }

    pub fn report_nesting(&mut self, name: &Name) {
        let message =
            format!("`{}` is built on declarations nested more than {} deep", name.text, limits::NESTING);
        self.report(Diagnostic::error("too-deep", name.span, message).help("use fewer levels"));
    }

    pub fn check_frame_size(&mut self, name: &Name, words: u32, help: &str) {
        if words > limits::FRAME_WORDS {
            let message = format!("`{}` needs room for more than {} values", name.text, limits::FRAME_WORDS);
            self.report(Diagnostic::error("too-large", name.span, message).help(help));
        }
    }
}
