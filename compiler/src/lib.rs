//! Checks scripts and lowers them to the IR. Internal: this crate has no stable API.
//!
//! Meaning is written once, here: machines, `DO` bodies and actions all become plain functions
//! over a flat frame. The crate reads files only through [`Files`], and never prints.
#![forbid(unsafe_code)]

pub mod agents;
pub mod builtins;
pub mod crowd;
pub mod diagram;
pub mod frame;
pub mod ir;
pub mod limits;
mod load;
mod lower;
pub mod objects;
pub mod program;
pub mod scene;
pub mod typed;
mod types;

use std::path::PathBuf;

pub use crowdc_grammar::{Diagnostic, FileId, Severity, Source, Span};
pub use load::{Files, Language, Texts, imports_of};
pub use program::Program;
use typed::{Fate, Typed};
pub use types::{EnumId, Type};

/// What the caller may override or require.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The length of a step, in seconds.
    pub dt: Option<f64>,
    /// New values for constants, as text.
    pub constants: Vec<(String, String)>,
    /// Whether having nothing to run is an error.
    pub must_run: bool,
    /// In the order in which it was typed.
    pub typed: Vec<Typed>,
    /// The machine that has been running as the scenario for want of any other, and goes on whatever is added.
    pub default_scenario: Option<String>,
    /// Whether the program is to have its `diagram`.
    pub draws_diagram: bool,
}

/// A use of a name, and the declaration that it means. Events and statuses need none, and have no references.
#[derive(Copy, Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Reference {
    pub used: Span,
    pub declared: Span,
}

/// The outcome of compiling.
pub struct Compilation {
    /// Indexed by [`FileId`].
    pub sources: Vec<Source>,
    /// The files that were read, but for those of the built-in library.
    pub paths: Vec<PathBuf>,
    /// In the order of the text.
    pub diagnostics: Vec<Diagnostic>,
    /// In the order of the text. They are there in spite of errors.
    pub references: Vec<Reference>,
    /// What is wrong with the call rather than in a script: an unreadable file, an unknown constant.
    pub refusals: Vec<String>,
    /// One for each of `Options::typed`.
    pub fates: Vec<Fate>,
    /// Present when there is no error and no refusal.
    pub program: Option<Program>,
}

/// Lowering recurses as deep as the parsers let scripts nest, whatever stack the caller has.
const LOWERING_STACK: usize = 256 << 20;

/// Compiles `entries` and all that they import.
pub fn compile(files: &dyn Files, entries: &[PathBuf], options: &Options) -> Compilation {
    let load::Loaded { scripts, sources, paths, mut diagnostics, mut refusals, fates } =
        load::load(files, entries, &options.typed);
    let (mut program, mut references) = (None, Vec::new());
    if refusals.is_empty() {
        let lowered = std::thread::scope(|scope| {
            let thread = std::thread::Builder::new().stack_size(LOWERING_STACK);
            let lowering = thread.spawn_scoped(scope, || lower::lower(&scripts, &sources, options))?;
            Ok::<_, std::io::Error>(lowering.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        });
        match lowered {
            Ok(lowered) => {
                diagnostics.extend(lowered.diagnostics);
                (refusals, references) = (lowered.refusals, lowered.references);
                program =
                    Some(Program { mark: mark_of(&scripts, &sources, options, &fates), ..lowered.program });
            }
            Err(error) => refusals.push(format!("cannot start a thread: {error}")),
        }
    }
    diagnostics.sort_by_key(|diagnostic| diagnostic.span);
    diagnostics.dedup();
    references.sort_unstable();
    references.dedup();
    let sound = refusals.is_empty() && diagnostics.iter().all(|found| found.severity != Severity::Error);
    Compilation {
        sources,
        paths,
        diagnostics,
        references,
        refusals,
        fates,
        program: program.filter(|_| sound),
    }
}

/// Typed text that has come to nothing does not count, so it can be forgotten.
fn mark_of(scripts: &load::Scripts, sources: &[Source], options: &Options, fates: &[Fate]) -> u64 {
    let mut mark = xxhash_rust::xxh3::Xxh3::new();
    let dropped = options
        .typed
        .iter()
        .zip(fates)
        .filter(|(typed, fate)| matches!(typed, Typed::Drop(_)) && !fate.overrides.is_empty());
    let dropped: Vec<_> = dropped.map(|(typed, _)| typed).collect();
    mark.update(format!("{} {:?} {dropped:?}", env!("CARGO_PKG_VERSION"), options.constants).as_bytes());
    for script in scripts
        .list
        .iter()
        .filter(|it| !options.is_errand(it) && it.typed.is_none_or(|number| fates[number].holds))
    {
        mark.update(sources[script.file.0 as usize].text.as_bytes());
    }
    mark.digest()
}

impl Options {
    fn is_errand(&self, script: &load::Script) -> bool {
        script.typed.is_some_and(|number| matches!(self.typed[number], Typed::Errand(..)))
    }
}
