//! The ways to edit a session's scripts.

use std::mem;
use std::path::{Path, PathBuf};

use crowdc_compiler::typed::Typed;
use crowdc_compiler::{Compilation, FileId, Span};

use super::{Compiled, Order, Project, Session, drawing, parts};
use crate::{Error, ErrorKind, Language, Report};

const MAX_UNDOS: usize = 100;

impl Session {
    /// Adds declarations, all in one edit. A declaration replaces any that has the same name.
    pub fn declare(&mut self, texts: &[(Language, impl AsRef<str>)]) -> Result<Report, Error> {
        let mut scripts = self.draft();
        for (language, text) in texts {
            scripts.options.typed.push(Typed::Declarations(language.internal(), text.as_ref().into()));
        }
        let compilation = scripts.compile_edit();
        self.commit(scripts, compilation)
    }

    /// Gives a `CONST` another value, written as in a script.
    pub fn set_constant(&mut self, name: &str, value: &str) -> Result<Report, Error> {
        let mut scripts = self.draft();
        scripts.options.constants.retain(|(old, _)| old != name);
        scripts.options.constants.push((name.into(), value.into()));
        let compilation = scripts.compile_edit();
        self.commit(scripts, compilation)
    }

    /// Removes the declaration that has that name.
    pub fn remove_declaration(&mut self, name: &str) -> Result<Report, Error> {
        let mut scripts = self.draft();
        scripts.options.typed.push(Typed::Drop(name.into()));
        let compilation = scripts.compile_edit();
        if !compilation.fates[scripts.options.typed.len() - 1].holds {
            let why = format!("the scripts declare no `{name}`; for a part of a machine, `:edit` that first");
            return Err(Error::new(ErrorKind::NoName, why));
        }
        self.commit(scripts, compilation)
    }

    /// The text of a machine, with all edits so far.
    pub fn source_of(&self, machine: &str) -> Result<String, Error> {
        let Compiled { program, sources, .. } = self.draft().compile_edit().try_into()?;
        let Some(found) = program.machines.iter().find(|known| known.key == machine) else {
            return Err(Error::new(ErrorKind::NoName, format!("there is no machine `{machine}`")));
        };
        let text_of =
            |span: &Span| &sources[span.file.0 as usize].text[span.start as usize..span.end as usize];
        Ok(found.live.text.iter().map(text_of).collect::<Vec<_>>().join("\n").replace('\r', ""))
    }

    /// Adds `TRANSITION`s, `STATES` and `VARIABLES` to a machine. Each replaces any part that has the same name.
    pub fn replace_parts(&mut self, machine: &str, parts: &str) -> Result<Report, Error> {
        self.declare(&[(Language::Hpts, parts::replace(&self.source_of(machine)?, parts)?)])
    }

    /// Removes a transition, a state or a variable from a machine. A state takes its transitions with it. If the
    /// machine has no part of that name, this removes the declaration of that name instead.
    pub fn remove_part(&mut self, machine: &str, name: &str) -> Result<Report, Error> {
        if let Some(text) = parts::remove(&self.source_of(machine)?, name)? {
            return self.declare(&[(Language::Hpts, text)]);
        }
        self.remove_declaration(name).map_err(|error| {
            if error.kind() != ErrorKind::NoName {
                return error;
            }
            Error::new(
                ErrorKind::NoName,
                format!("`{machine}` has no state, transition or variable `{name}`"),
            )
        })
    }

    /// Reads the files again. Returns `None` if nothing has changed. A declaration in a changed file replaces a typed
    /// one of the same name.
    pub fn reload(&mut self) -> Result<Option<Report>, Error> {
        self.read_files(None)
    }

    /// As [`reload`](Session::reload), with one more file.
    pub fn load(&mut self, file: impl Into<PathBuf>) -> Result<Option<Report>, Error> {
        self.read_files(Some(file.into()))
    }

    /// The files in which a change calls for a [`reload`](Session::reload). If the last reload was refused, they
    /// include the files that it read, since the mistake may be in a new import. A file may be listed twice.
    pub fn files_to_watch(&self) -> impl Iterator<Item = &Path> {
        self.files().chain(self.refused_files.iter().map(PathBuf::as_path))
    }

    /// Takes back the last edit. The last 100 can be taken back.
    pub fn undo(&mut self) -> Result<Report, Error> {
        let earlier =
            self.undo_stack.last().ok_or_else(|| Error::refused("there is no edit to take back"))?;
        let report = self.give(Order::Edit(Box::new(earlier.with_additions_of(&self.world.project))))?;
        self.undo_stack.pop();
        self.latest = self.world.project.clone();
        Ok(report)
    }

    /// The edits that are in no file, as they would be typed in the shell. A drawing is listed as its
    /// [lines](Session::drawn_lines).
    pub fn unsaved_edits(&self) -> Vec<String> {
        self.latest.options.typed.iter().filter_map(|typed| self.as_listed(typed)).collect()
    }

    fn as_listed(&self, typed: &Typed) -> Option<String> {
        match typed {
            Typed::Declarations(_, text) => Some(self.drawn_line(typed).unwrap_or(text).trim().into()),
            Typed::Drop(name) => Some(format!(":drop {name}")),
            Typed::Order(..) | Typed::File(_) => None,
        }
    }

    /// The latest scripts, with the orders that may be underway.
    pub(super) fn draft(&self) -> Project {
        self.latest.with_additions_of(&self.world.project)
    }

    /// Switches the world to the edited scripts, or else changes nothing.
    fn commit(&mut self, mut scripts: Project, compilation: Compilation) -> Result<Report, Error> {
        scripts.retain_typed(&compilation.fates, |_, fate| fate.holds);
        let before = self.world.project.clone();
        let old_sources = self.world.sources.clone();
        let mut report = self.world.change_to(scripts.clone(), compilation.try_into()?)?;
        // The warnings about unchanged files have been reported before.
        report.warnings.retain(|warning| {
            let text = &warning.sources[warning.original.span.file.0 as usize].text;
            old_sources.iter().all(|old| old.text != *text)
        });
        self.undo_stack.drain(..self.undo_stack.len().saturating_sub(MAX_UNDOS - 1));
        self.undo_stack.push(mem::replace(&mut self.latest, scripts.clone()));
        Ok(self.log(Order::Edit(Box::new(scripts)), &before, report))
    }

    fn read_files(&mut self, new_file: Option<PathBuf>) -> Result<Option<Report>, Error> {
        let mut scripts = self.draft();
        let changed = scripts.forget_changed();
        scripts.options.typed.extend(new_file.map(Typed::File));
        let mut compilation = scripts.compile_edit();
        let is_changed = |file: &FileId| changed.contains(&compilation.sources[file.0 as usize].name);
        // An obstacle or an import has no name by which the file's copy could replace it.
        let is_pasted = |line: &str| {
            let mut saved = compilation.sources.iter().filter(|source| changed.contains(&source.name));
            saved.any(|source| source.name.ends_with(".vic") && drawing::has_line(&source.text, line))
        };
        let displaced = scripts.retain_typed(&compilation.fates, |typed, fate| {
            matches!(typed, Typed::File(_))
                || !(fate.overrides.iter().any(is_changed) || self.drawn_line(typed).is_some_and(is_pasted))
        });
        if !displaced.is_empty() {
            compilation = scripts.compile_edit();
        }
        self.refused_files.clear();
        let mut effective = scripts.clone();
        effective.retain_typed(&compilation.fates, |_, fate| fate.holds);
        if compilation.program.is_some() && effective.is_same(&self.world.project) {
            return Ok(None);
        }
        let mut report = self
            .commit(scripts, compilation)
            .inspect_err(|_| self.refused_files = effective.paths().map(PathBuf::from).collect())?;
        for text in displaced.iter().filter_map(|typed| self.as_listed(typed)) {
            report.notes.push(format!("the file takes the place of this typed edit:\n{text}"));
        }
        Ok(Some(report))
    }
}
