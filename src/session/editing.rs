//! The ways to edit a session's scripts.

use std::path::PathBuf;

use crowdc_compiler::typed::Typed;
use crowdc_compiler::{Compilation, Language};

use super::{Compiled, Order, Problem, Project, Report, Session, parts};

const MOST_UNDOS: usize = 100;

/// How `:quit` and `:reload` show what is in no file.
fn shown(typed: &Typed) -> Option<String> {
    match typed {
        Typed::Declarations(_, text) => Some(text.trim().into()),
        Typed::Drop(name) => Some(format!(":drop {name}")),
        Typed::Errand(..) | Typed::File(_) => None,
    }
}

impl Session {
    /// Applies whole or not at all.
    fn edit(&mut self, mut scripts: Project, compilation: Compilation) -> Result<Report, Problem> {
        scripts.sift(&compilation.fates, |_, fate| fate.holds);
        let (before, old) = (self.world.project.clone(), self.world.sources.clone());
        let mut report = self.world.change_to(scripts.clone(), compilation.try_into()?)?;
        // The author has been told of the others.
        let is_new = |file: usize| !old.iter().any(|old| old.text == self.world.sources[file].text);
        report.warnings.retain(|warning| is_new(warning.span.file.0 as usize));
        self.earlier.drain(..self.earlier.len().saturating_sub(MOST_UNDOS - 1));
        self.earlier.push(std::mem::replace(&mut self.latest, scripts.clone()));
        Ok(self.record(Order::Edit(Box::new(scripts)), &before, report))
    }

    /// The latest scripts, with the orders that may be underway.
    fn draft(&self) -> Project {
        self.latest.with_guides_of(&self.world.project)
    }

    fn edit_with(&mut self, change: impl FnOnce(&mut Project)) -> Result<Report, Problem> {
        let mut scripts = self.draft();
        change(&mut scripts);
        let compilation = scripts.compile_edit();
        self.edit(scripts, compilation)
    }

    /// Each declaration is added, or replaces the one of its name.
    pub fn declare(&mut self, texts: Vec<(Language, String)>) -> Result<Report, Problem> {
        let typed = texts.into_iter().map(|(language, text)| Typed::Declarations(language, text.into()));
        self.edit_with(|scripts| scripts.options.typed.extend(typed))
    }

    pub fn set_constant(&mut self, name: &str, value: &str) -> Result<Report, Problem> {
        self.edit_with(|scripts| {
            scripts.options.constants.retain(|(old, _)| old != name);
            scripts.options.constants.push((name.into(), value.into()));
        })
    }

    pub fn drop_declaration(&mut self, name: &str) -> Result<Report, Problem> {
        let mut scripts = self.draft();
        scripts.options.typed.push(Typed::Drop(name.into()));
        let compilation = scripts.compile_edit();
        if !compilation.fates[scripts.options.typed.len() - 1].holds {
            return Err(Problem::Other(format!(
                "the scripts declare no `{name}`; for a part of a machine, `:edit` that first"
            )));
        }
        self.edit(scripts, compilation)
    }

    /// A machine's own text, as it now is.
    pub fn source_of(&self, name: &str) -> Result<String, Problem> {
        let Compiled { program, sources, .. } = self.draft().compile_edit().try_into()?;
        let machine = program.machines.iter().find(|machine| machine.key == name);
        let machine = machine.ok_or_else(|| Problem::Other(format!("there is no machine `{name}`")))?;
        let texts = machine
            .live
            .text
            .iter()
            .map(|span| &sources[span.file.0 as usize].text[span.start as usize..span.end as usize]);
        Ok(texts.collect::<Vec<_>>().join("\n").replace('\r', ""))
    }

    pub fn replace_parts(&mut self, machine: &str, text: &str) -> Result<Report, Problem> {
        self.declare(vec![(Language::Hpts, parts::replace(&self.source_of(machine)?, text)?)])
    }

    /// What is no part of the machine may be a declaration.
    pub fn drop_part(&mut self, machine: &str, name: &str) -> Result<Report, Problem> {
        match parts::remove(&self.source_of(machine)?, name)? {
            Some(text) => self.declare(vec![(Language::Hpts, text)]),
            None => self.drop_declaration(name).map_err(|problem| match problem {
                Problem::Other(_) => {
                    Problem::Other(format!("`{machine}` has no state, transition or variable `{name}`"))
                }
                other => other,
            }),
        }
    }

    /// Reads the files again, with one more if it is given. Gives nothing if nothing has changed. What a changed
    /// file declares takes the place of what was typed for it.
    pub fn reload(&mut self, more: Option<PathBuf>) -> Result<Option<Report>, Problem> {
        let mut scripts = self.draft();
        let changed = scripts.forget_changed();
        scripts.options.typed.extend(more.map(Typed::File));
        let mut compilation = scripts.compile_edit();
        let is_changed =
            |file: &crowdc_compiler::FileId| changed.contains(&compilation.sources[file.0 as usize].name);
        let displaced = scripts.sift(&compilation.fates, |typed, fate| {
            matches!(typed, Typed::File(_)) || !fate.overrides.iter().any(is_changed)
        });
        if !displaced.is_empty() {
            compilation = scripts.compile_edit();
        }
        let mut sifted = scripts.clone();
        sifted.sift(&compilation.fates, |_, fate| fate.holds);
        if compilation.program.is_some() && sifted.is_same(&self.world.project) {
            return Ok(None);
        }
        let mut report = self.edit(scripts, compilation)?;
        report.notes.extend(
            displaced
                .iter()
                .filter_map(shown)
                .map(|text| format!("the file takes the place of this typed edit:\n{text}")),
        );
        Ok(Some(report))
    }

    pub fn undo(&mut self) -> Result<Report, Problem> {
        let earlier =
            self.earlier.last().ok_or_else(|| Problem::Other("there is no edit to take back".into()))?;
        let report = self.give(Order::Edit(Box::new(earlier.with_guides_of(&self.world.project))))?;
        self.earlier.pop();
        self.latest = self.world.project.clone();
        Ok(report)
    }

    /// The edits that are in no file.
    pub fn typed(&self) -> Vec<String> {
        self.latest.options.typed.iter().filter_map(shown).collect()
    }
}
