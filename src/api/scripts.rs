//! From files and strings to a program.

use std::fmt;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use crowdc_compiler::{self as compiler, Options, Severity, Source, limits};
use crowdc_runtime::BUILTINS;
use serde::{Deserialize, Serialize};

use super::project::{Aliases, Compiled, Project, Texts};
use super::{Diagnostic, Error, ErrorKind, Snapshot};
use crate::disk;

/// One of the three scripting languages.
#[derive(Copy, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Language {
    /// `.hpts`: state machines, agent types and functions.
    Hpts,
    /// `.vic`: scenes, groups and their reactions.
    Vic,
    /// `.sobj`: smart objects.
    Sobj,
}

impl Language {
    /// The language that a file name's ending stands for, if any.
    pub fn of(path: impl AsRef<Path>) -> Option<Language> {
        Some(match compiler::Language::of(path.as_ref())? {
            compiler::Language::Hpts => Language::Hpts,
            compiler::Language::Vic => Language::Vic,
            compiler::Language::Sobj => Language::Sobj,
        })
    }

    pub(super) fn internal(self) -> compiler::Language {
        match self {
            Language::Hpts => compiler::Language::Hpts,
            Language::Vic => compiler::Language::Vic,
            Language::Sobj => compiler::Language::Sobj,
        }
    }
}

/// What scripts are compiled for. It decides what runs in a scene that has no `GROUP` or `SCENARIO`.
#[derive(Copy, Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Purpose {
    /// For a host, which may spawn any machine. Only a machine called `Main` runs by itself.
    #[default]
    Host,
    /// As `crowdc run` does. A sole top-level machine runs whatever its name, and having nothing to run is an error.
    Run,
    /// As `crowdc repl` does. This is like `Run`, but there may be nothing to run, and no event needs a sender.
    Shell,
}

/// What [`Scripts::check`] has found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Check {
    /// The errors and the warnings.
    pub diagnostics: Vec<Diagnostic>,
    /// The files that were read, apart from those of the standard library.
    pub files: Vec<PathBuf>,
}

/// The files and strings that make up a program. What it serialises is for the same release to read.
///
/// ```
/// let program = crowdc::Scripts::new()
///     .text("hall.vic", "CONST many 10  WALKABLE FILE \"hall.wkt\"  GROUP visitors SIZE many")
///     .text("hall.wkt", "POLYGON ((0 0, 20 0, 20 10, 0 10, 0 0))")
///     .constant("many", "25")
///     .dt(1.0 / 60.0)
///     .compile()?;
/// assert_eq!(crowdc::World::new(&program, &crowdc::Settings::new())?.agents().count(), 25);
/// # Ok::<(), crowdc::Error>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
#[must_use]
pub struct Scripts {
    entries: Vec<PathBuf>,
    texts: Texts,
    constants: Vec<(String, String)>,
    dt: Option<f64>,
    purpose: Purpose,
    /// It is set if `texts` has all the files, and the disk is not to be read.
    frozen: Option<Aliases>,
}

impl Default for Scripts {
    fn default() -> Scripts {
        Scripts::new()
    }
}

impl Scripts {
    /// The lengths of a step that [`dt`](Scripts::dt) accepts.
    pub const DT_RANGE: RangeInclusive<f64> = limits::DT;

    /// Starts with no scripts.
    pub fn new() -> Scripts {
        Scripts {
            entries: Vec::new(),
            texts: Texts::new(),
            constants: Vec::new(),
            dt: None,
            purpose: Purpose::Host,
            frozen: None,
        }
    }

    /// Adds a `.hpts`, `.vic` or `.sobj` file, or a folder of them. It is read anew by each `compile`.
    pub fn file(mut self, path: impl Into<PathBuf>) -> Scripts {
        self.entries.push(path.into());
        self
    }

    /// Adds a script, a plan or a shape from memory. The name's ending tells which it is. The text replaces any file
    /// or earlier text of that name, also where a script imports it.
    pub fn text(mut self, name: impl Into<PathBuf>, text: impl AsRef<[u8]>) -> Scripts {
        let name = name.into();
        if self.texts.insert(name.clone(), text.as_ref().into()).is_none()
            && compiler::Language::of(&name).is_some()
        {
            self.entries.push(name);
        }
        self
    }

    /// Gives a `CONST` another value, written as in a script.
    pub fn constant(mut self, name: &str, value: &str) -> Scripts {
        let name = &*compiler::normalised(name);
        self.constants.retain(|(old, _)| old != name);
        self.constants.push((name.into(), value.into()));
        self
    }

    /// Sets the seconds of a step, in place of the scene's `STEP` or 0.1.
    pub fn dt(mut self, seconds: f64) -> Scripts {
        self.dt = Some(seconds);
        self
    }

    /// Sets what the scripts are compiled for, in place of [`Purpose::Host`].
    pub fn purpose(mut self, purpose: Purpose) -> Scripts {
        self.purpose = purpose;
        self
    }

    /// Checks the scripts and all that they import. The plan is meshed only when a world is made.
    pub fn compile(&self) -> Result<Program, Error> {
        self.require_a_script()?;
        Program::compile(self.project()?)
    }

    /// As [`compile`](Scripts::compile), for a world that will [`resume`](crate::World::resume) from the snapshot.
    /// The snapshot's step length applies unless one is set, and its agents count as something to run.
    pub fn compile_for(&self, snapshot: &Snapshot) -> Result<Program, Error> {
        self.require_a_script()?;
        let mut project = self.project()?;
        snapshot.0.adapt(&mut project.options);
        Program::compile(project)
    }

    /// Finds every problem that `crowdc check` would, whatever the purpose. It also sets the scene up, since only that
    /// shows whether the plan is sound and the groups fit. It fails only if the check cannot be made, as when a file
    /// is missing.
    ///
    /// ```
    /// let check = crowdc::Scripts::new().text("a.vic", "WALKABLE (0 0) (1 1)  GROUP g SIZE 99").check()?;
    /// assert_eq!(check.diagnostics[0].code, "no-room");
    /// # Ok::<(), crowdc::Error>(())
    /// ```
    pub fn check(&self) -> Result<Check, Error> {
        self.require_a_script()?;
        let mut project = self.project()?;
        project.options = self.plain_options();
        let compilation = project.compile(None);
        if !compilation.refusals.is_empty() {
            return Err(Error::refused(compilation.refusals.join("\n")));
        }
        let mut found = compilation.diagnostics;
        if let Some(program) = compilation.program {
            found.extend(crowdc_runtime::World::inspect(Arc::new(program), 0).map_err(Error::refused)?);
            // As after an error in the scripts, what is merely untidy can wait.
            if found.iter().any(|diagnostic| diagnostic.severity == Severity::Error) {
                found.retain(|diagnostic| diagnostic.code != "unused-name");
            }
        }
        Ok(Check {
            diagnostics: Diagnostic::list(&compilation.sources.into(), &found),
            files: compilation.paths,
        })
    }

    fn require_a_script(&self) -> Result<(), Error> {
        if self.entries.is_empty() {
            return Err(Error::new(ErrorKind::Argument, "no .hpts, .vic or .sobj script has been added"));
        }
        Ok(())
    }

    fn plain_options(&self) -> Options {
        Options { dt: self.dt, constants: self.constants.clone(), ..Options::new(&BUILTINS) }
    }

    pub(super) fn project(&self) -> Result<Project, Error> {
        if let Some(dt) = self.dt.filter(|dt| !Scripts::DT_RANGE.contains(dt)) {
            let (least, most) = Scripts::DT_RANGE.into_inner();
            let why = format!("a step takes from {least} to {most} s, not {dt}");
            return Err(Error::new(ErrorKind::Argument, why));
        }
        let options = Options {
            is_hosted: self.purpose == Purpose::Host,
            must_run: self.purpose == Purpose::Run,
            quiet: match self.purpose {
                Purpose::Host | Purpose::Run => &["unused-name"],
                Purpose::Shell => &["unused-name", "never-raised"],
            },
            ..self.plain_options()
        };
        if let Some(aliases) = &self.frozen {
            return Ok(Project::new(&self.entries, self.texts.clone(), options).frozen(aliases.clone()));
        }
        let entries = disk::scripts_among(&self.entries).map_err(Error::refused)?;
        Ok(Project::new(&entries, self.texts.clone(), options))
    }
}

/// Scripts that have no errors. It has its own copy of their text, and threads may share it.
///
/// ```
/// let machine = "SMACHINE Main; { INITIAL a; STATES { a; b; } }";
/// let program = crowdc::Scripts::new().text("a.hpts", machine).compile()?;
/// assert_eq!(program.warnings()[0].code, "unreachable-state");
/// # Ok::<(), crowdc::Error>(())
/// ```
#[derive(Clone)]
pub struct Program {
    pub(super) project: Project,
    pub(super) program: Arc<compiler::Program>,
    pub(super) sources: Arc<[Source]>,
    pub(super) warnings: Vec<compiler::Diagnostic>,
    pub(super) compile_time: Duration,
}

impl Program {
    pub(super) fn compile(mut project: Project) -> Result<Program, Error> {
        let began = Instant::now();
        let compilation = project.compile(None);
        if compilation.program.is_none() && compilation.refusals.is_empty() {
            return Err(Error::in_scripts(&compilation.sources.into(), &compilation.diagnostics));
        }
        let Compiled { program, sources, warnings } = compilation.try_into()?;
        Ok(Program { project, program: Arc::new(program), sources, warnings, compile_time: began.elapsed() })
    }

    /// The files and texts that the program was made from, with their imports and plans.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.project.paths()
    }

    /// The scripts, plans and tables exactly as they were compiled, with the constants, step length and purpose. They
    /// never read the disk again, so they can be serialised and compiled on another machine, also with other constants.
    ///
    /// ```
    /// # use crowdc::{Scripts, Settings, World};
    /// let program = Scripts::new().text("a.vic", "CONST many 2  GROUP g SIZE many").compile()?;
    /// let larger = program.scripts().constant("many", "5").compile()?;
    /// assert_eq!(World::new(&larger, &Settings::new())?.population(), 5);
    /// # Ok::<(), crowdc::Error>(())
    /// ```
    pub fn scripts(&self) -> Scripts {
        let options = &self.project.options;
        let (texts, aliases) = self.project.contents();
        Scripts {
            entries: self.project.entries().into(),
            texts: texts.clone(),
            constants: options.constants.clone(),
            dt: options.dt,
            purpose: match (options.is_hosted, options.must_run) {
                (true, _) => Purpose::Host,
                (_, true) => Purpose::Run,
                _ => Purpose::Shell,
            },
            frozen: Some(aliases.clone()),
        }
    }

    /// The warnings of `crowdc check`, apart from unused names and from those that need a navmesh.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        Diagnostic::list(&self.sources, &self.warnings)
    }

    /// The bytes of an object file with the program's native code, as `crowdc build` writes them. A host links it, and
    /// gives its one `symbol` to [`Settings::precompiled`](crate::Settings::precompiled).
    ///
    /// `target` is a triple such as `aarch64-unknown-linux-gnu`, or `None` for this system. It needs the feature `aot`.
    #[cfg(feature = "aot")]
    pub fn object_file(&self, target: Option<&str>, symbol: &str) -> Result<Vec<u8>, Error> {
        // The folders are left out, so that the file is the same wherever it is built.
        let names =
            self.project.entries().iter().filter_map(|path| Some(path.file_name()?.to_string_lossy().into()));
        let constants =
            self.project.options.constants.iter().map(|(name, value)| format!("--set {name}={value}"));
        let origin = names.chain(constants).collect::<Vec<String>>().join(" ");
        crowdc_runtime::with_standard_floats(|| {
            crowdc_runtime::object_file(&self.program, target, symbol, &origin)
        })
        .map_err(|why| Error::new(ErrorKind::Argument, why))
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("Program").field(&self.project.paths().collect::<Vec<_>>()).finish()
    }
}
