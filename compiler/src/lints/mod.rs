//! Warnings about scripts that compile, but will not do what their author expects.
//!
//! Those here need only the scripts. Those that need the mesh are the runtime's, which gets a [`Brief`] for them.

mod allow;
mod dead_transitions;
mod events;
mod guards;
mod machines;
mod plan_size;
mod timegates;
mod unused;
mod uses;
mod walks;

use std::rc::Rc;

pub use allow::{Allowed, WARNINGS};
use crowdc_grammar::expression::Expressions;
use crowdc_grammar::vic;
use rustc_hash::FxHashMap;
pub use walks::{Brief, Walk};

use crate::lower::Text;
use crate::scripts::{Script, Scripts};
use crate::{Diagnostic, FileId, Options, Program, Reference, Severity, Source, Span, limits};

/// What lowering has learnt of the scripts.
pub(crate) struct Subject<'s, 'a> {
    pub scripts: &'a Scripts,
    pub sources: &'a [Source],
    pub files: &'s FxHashMap<FileId, &'a Script>,
    pub options: &'a Options,
    pub program: &'s Program,
    /// In the order of the text.
    pub references: &'s [Reference],
    /// Each event that code names, and where.
    pub named_events: &'s [(usize, Span)],
    /// The declared machines, in the order of the program's.
    pub machines: Vec<Option<Rc<Text<'a>>>>,
    pub diagnostics: &'s [Diagnostic],
    /// Whether there may be errors that have not been reported.
    pub is_patchy: bool,
}

/// Gives the warnings, and what the runtime needs for its own.
pub(crate) fn lint(subject: &Subject) -> (Vec<Diagnostic>, Brief) {
    let (allowed, found) = Allowed::read(subject.scripts, subject.sources);
    let mut warnings = Warnings { subject, allowed: &allowed, found };
    let errors = subject.diagnostics.iter().filter(|found| found.severity == Severity::Error);
    let mut errors: Vec<_> = errors.map(|error| error.span).collect();
    errors.sort_unstable();
    let mut brief = Brief::default();
    if !subject.is_patchy {
        machines::lint(subject, &errors, &mut warnings);
    }
    // These look at all the scripts together, so any error could mislead them.
    if !subject.is_patchy && errors.is_empty() {
        let uses = uses::Uses::new(subject);
        events::lint(subject, &uses, &mut warnings);
        unused::lint(subject, &uses, &mut warnings);
        plan_size::lint(subject, &mut warnings);
        brief = Brief::new(subject, &uses);
    }
    (warnings.found, Brief { allowed, ..brief })
}

impl<'a> Subject<'_, 'a> {
    /// Whether the scripts are a program, and not parts that another file may import and put to use.
    fn is_whole(&self) -> bool {
        let scene = &self.program.scene;
        match &scene.default_scenario {
            Some(machine) => machine == "Main" || self.options.must_run,
            None => !scene.groups.is_empty() || !scene.scenarios.is_empty(),
        }
    }

    /// Whether its author wrote that text, and so could mend it.
    fn is_authors(&self, text: Span) -> bool {
        let script = self.files[&text.file];
        !script.in_library && !self.options.is_errand(script)
    }

    fn expressions_at(&self, text: Span) -> &'a Expressions {
        self.files[&text.file].tree.expressions()
    }

    /// Where the name at `used` is declared.
    fn declaration_of(&self, used: Span) -> Option<Span> {
        let first = self.references.get(self.references.partition_point(|it| it.used < used));
        first.filter(|it| it.used == used).map(|it| it.declared)
    }
}

struct Warnings<'w> {
    subject: &'w Subject<'w, 'w>,
    allowed: &'w Allowed,
    found: Vec<Diagnostic>,
}

impl Warnings<'_> {
    /// Whether such a warning would be shown. Some cost more to word than to find.
    fn wants(&self, code: &str, span: Span) -> bool {
        self.found.len() < limits::WARNINGS
            && !self.subject.options.quiet.contains(&code)
            && self.subject.is_authors(span)
            && !self.allowed.has(code, span)
    }

    fn add(&mut self, warning: Diagnostic) {
        if self.wants(warning.code, warning.span) {
            self.found.push(warning);
        }
    }
}

/// The `Test`s in a `WHO` or `WHEN` that are not made of others.
fn simple_tests<'a>(test: &'a vic::tree::Test, visit: &mut impl FnMut(&'a vic::tree::Test)) {
    use vic::tree::Test;
    match test {
        Test::All(parts) | Test::Any(parts) => parts.iter().for_each(|part| simple_tests(part, visit)),
        Test::Not(inner) => simple_tests(inner, visit),
        simple => visit(simple),
    }
}
