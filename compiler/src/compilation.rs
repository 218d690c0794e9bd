//! The compiler's entry: loads the scripts, lowers them, and then runs the lints and draws the diagram.

use std::path::PathBuf;

use crate::analysis::Analysis;
use crate::input::load::{self, Loaded};
use crate::input::scripts::Scripts;
use crate::input::unrolled::lead_back;
use crate::notes::Notes;
use crate::typed::{Fate, Typed};
use crate::{
    Diagnostic, Files, Language, Options, Parsed, Program, Reference, Severity, Source, drawing, lints,
    locate_in_loops, lower,
};

/// The outcome of compiling.
pub struct Compilation {
    /// Indexed by [`FileId`].
    pub sources: Vec<Source>,
    /// The files that were read, except those of the built-in library.
    pub paths: Vec<PathBuf>,
    /// All errors and warnings, in the order of the text.
    pub diagnostics: Vec<Diagnostic>,
    /// What each name means, in the order of the text. This is filled in spite of errors.
    pub references: Vec<Reference>,
    pub notes: Notes,
    /// What is wrong with the call rather than in a script: an unreadable file, an unknown constant.
    pub refusals: Vec<String>,
    /// One for each of `Options::typed`.
    pub fates: Vec<Fate>,
    /// Present when there is no error and no refusal.
    pub program: Option<Program>,
}

/// Lowering recurses as deep as the parsers let scripts nest, which the caller's stack may not allow.
const LOWERING_STACK: usize = 256 << 20;

/// Compiles `entries` and all that they import.
pub fn compile(files: &dyn Files, entries: &[PathBuf], options: &Options) -> Compilation {
    compile_again(files, entries, options, &mut Parsed::default())
}

/// Like [`compile`], but reuses the trees in `parsed` of files that have not changed, and leaves the new trees there.
pub fn compile_again(
    files: &dyn Files,
    entries: &[PathBuf],
    options: &Options,
    parsed: &mut Parsed,
) -> Compilation {
    let Loaded { mut scripts, sources, paths, diagnostics, refusals, fates } =
        load::load(files, entries, &options.typed, parsed);
    let mut compilation = Compilation {
        sources,
        paths,
        diagnostics,
        refusals,
        fates,
        references: Vec::new(),
        notes: Notes::default(),
        program: None,
    };
    if compilation.refusals.is_empty() {
        // `stacker` would panic where there is no room.
        match Vec::<u8>::new().try_reserve_exact(LOWERING_STACK) {
            Ok(()) => stacker::grow(LOWERING_STACK, || compilation.check(&mut scripts, options)),
            Err(_) => compilation.refusals.push("there is not enough memory to compile".into()),
        }
    }
    compilation.diagnostics = locate_in_loops(&compilation.sources, compilation.diagnostics);
    compilation.diagnostics.sort_by_key(|diagnostic| diagnostic.span);
    compilation.diagnostics.dedup();
    parsed.keep(scripts);
    compilation
}

impl Compilation {
    /// Unrolls, lowers and lints the scripts that have been loaded.
    fn check(&mut self, scripts: &mut Scripts, options: &Options) {
        let mut unrolled = lower::unroll(scripts, &self.sources, options);
        if let Some(unrolled) = &mut unrolled {
            self.fates = unrolled.install(scripts, &mut self.sources, &options.typed);
            self.diagnostics.append(&mut unrolled.diagnostics);
        }
        let mut analysis = lower::lower(scripts, &self.sources, options);
        if let Some(unrolled) = &unrolled {
            analysis.references.extend(&unrolled.references);
            analysis.references.sort_unstable();
        }
        let (warnings, mut brief) = lints::lint(&analysis);
        let is_error = |found: &Diagnostic| found.severity == Severity::Error;
        let is_sound = analysis.refusals.is_empty()
            && !self.diagnostics.iter().chain(&analysis.diagnostics).any(is_error);
        let diagram = (is_sound && options.draws_diagram).then(|| drawing::draw(&analysis));

        let Analysis { program, references, notes, diagnostics, refusals, .. } = analysis;
        self.references = references;
        self.notes = notes;
        if unrolled.is_some() {
            lead_back(&mut self.references, &mut self.notes, &self.sources);
        }
        self.refusals = refusals;
        self.diagnostics.extend(diagnostics);
        self.diagnostics.extend(warnings);
        self.diagnostics.retain(|found| !brief.allowed.covers(found));
        if is_sound {
            brief.doubts =
                self.diagnostics.iter().filter(|it| lints::Brief::is_of_plan(it)).cloned().collect();
            let orders = options.typed.iter().filter_map(|typed| match typed {
                Typed::Order(Language::Vic, text) => Some(text.clone()),
                _ => None,
            });
            let fingerprint = program_fingerprint(scripts, &self.sources, options, &self.fates);
            self.program = Some(Program { fingerprint, brief, diagram, orders: orders.collect(), ..program });
        }
    }
}

/// Hashes all that the program was made from. Typed text that is no longer in force does not count, so the
/// shell can forget it.
fn program_fingerprint(scripts: &Scripts, sources: &[Source], options: &Options, fates: &[Fate]) -> u64 {
    let mut dropped = Vec::new();
    for (typed, fate) in options.typed.iter().zip(fates) {
        if matches!(typed, Typed::Drop(_)) && !fate.overrides.is_empty() {
            dropped.push(typed);
        }
    }
    let mut hasher = xxhash_rust::xxh3::Xxh3::new();
    let mut constants = options.constants.clone();
    constants.sort_by(|a, b| a.0.cmp(&b.0));
    hasher.update(format!("{} {constants:?} {dropped:?}", env!("CARGO_PKG_VERSION")).as_bytes());
    for script in &scripts.list {
        if !options.is_order(script) && script.typed.is_none_or(|number| fates[number].holds) {
            hasher.update(sources[script.file.0 as usize].text.as_bytes());
        }
    }
    for table in scripts.tables.values() {
        hasher.update(sources[table.header.file.0 as usize].text.as_bytes());
    }
    hasher.digest()
}
