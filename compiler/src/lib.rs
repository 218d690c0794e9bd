//! Checks scripts and lowers them to the IR. Internal: this crate has no stable API.
//!
//! Meaning is written once, here: machines, `DO` bodies and actions all become plain functions
//! over a flat frame. The crate reads files only through [`Files`], and never prints.
#![forbid(unsafe_code)]

pub mod agents;
pub mod builtins;
pub mod crowd;
pub mod frame;
pub mod ir;
pub mod limits;
mod load;
mod lower;
pub mod objects;
pub mod program;
pub mod scene;
mod types;

use std::path::PathBuf;

pub use crowdc_grammar::{Diagnostic, FileId, Severity, Source, Span};
pub use load::{Files, Language, Texts, imports_of};
pub use program::Program;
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
    /// Present when there is no error and no refusal.
    pub program: Option<Program>,
}

/// Lowering recurses as deep as the parsers let scripts nest, whatever stack the caller has.
const LOWERING_STACK: usize = 256 << 20;

/// Compiles `entries` and all that they import.
pub fn compile(files: &dyn Files, entries: &[PathBuf], options: &Options) -> Compilation {
    let load::Loaded { scripts, sources, paths, mut diagnostics, mut refusals } = load::load(files, entries);
    let (mut program, mut references) = (None, Vec::new());
    if refusals.is_empty() {
        let lowered = std::thread::scope(|scope| {
            let thread = std::thread::Builder::new().stack_size(LOWERING_STACK);
            let lowering = thread.spawn_scoped(scope, || lower::lower(&scripts, options))?;
            Ok::<_, std::io::Error>(lowering.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        });
        match lowered {
            Ok(lowered) => {
                diagnostics.extend(lowered.diagnostics);
                (refusals, references) = (lowered.refusals, lowered.references);
                program = Some(lowered.program);
            }
            Err(error) => refusals.push(format!("cannot start a thread: {error}")),
        }
    }
    diagnostics.sort_by_key(|diagnostic| diagnostic.span);
    diagnostics.dedup();
    references.sort_unstable();
    references.dedup();
    let sound = refusals.is_empty() && diagnostics.iter().all(|found| found.severity != Severity::Error);
    Compilation { sources, paths, diagnostics, references, refusals, program: program.filter(|_| sound) }
}
