//! What needs the compiler while a world runs: edits, and orders in the scripts' own languages.

use crowdc_compiler::{FileId, Language};
use crowdc_grammar::vic;
use crowdc_runtime::Whom;

use super::project::{Compiled, Project};
use super::snippet::Snippet;
use super::{Diagnostic, Error, Program, World};

/// What a [`Session`](crate::Session) has to tell about a change that has succeeded.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Report {
    /// One sentence for each thing that had to be reset or dropped.
    pub notes: Vec<String>,
    /// The warnings about the new scripts.
    pub warnings: Vec<Diagnostic>,
}

impl World {
    /// Switches to other scripts, or else changes nothing. Every agent keeps its position, and each state and variable
    /// that has kept its name. Returns a note on each thing that had to be reset, and
    /// [`take_losses`](World::take_losses) tells who has lost its ground or a place. The pieces of the level stay.
    ///
    /// The interpreter runs the new scripts at once, and native code takes over when it is ready. The host's
    /// functions stay those of the world's settings.
    pub fn edit(&mut self, program: &Program) -> Result<Vec<String>, Error> {
        let old = &self.project.options;
        let mut project = program.project.with_additions_of(&self.project);
        project.options.dt = project.options.dt.or(old.dt);
        project.options.default_scenario = project.options.default_scenario.or(old.default_scenario.clone());
        let compiled = project.compile_edit().try_into()?;
        Ok(self.change_to(project, compiled)?.notes)
    }

    /// Gives a group an order that overrides all others. Write it as the lines of a reaction: `MOTION GO TO exit`.
    ///
    /// The last 16 orders stay compiled. Any other is compiled first, which costs as much as an edit.
    pub fn guide(&mut self, group: &str, lines: &str) -> Result<(), Error> {
        self.runtime.require_whole().map_err(|denial| self.error(denial))?;
        self.runtime.require_group(group).map_err(|denial| self.error(denial))?;
        self.give_order(&Whom::Named(group.into()), lines)
    }

    /// As [`guide`](World::guide), for one agent.
    pub fn guide_agent(&mut self, id: u64, lines: &str) -> Result<(), Error> {
        self.runtime.require_whole().map_err(|denial| self.error(denial))?;
        self.agent(id)?;
        self.give_order(&Whom::Agent(id), lines)
    }

    pub(super) fn change_to(&mut self, project: Project, compiled: Compiled) -> Result<Report, Error> {
        let Compiled { program, sources, mut warnings } = compiled;
        self.name_events();
        let notes = self.runtime.edit(program).map_err(|error| Error::from_start(&sources, error))?;
        warnings.extend_from_slice(self.runtime.warnings());
        self.project = project;
        self.sources = sources;
        Ok(Report { notes, warnings: Diagnostic::list(&self.sources, &warnings) })
    }

    pub(super) fn give_order(&mut self, whom: &Whom, lines: &str) -> Result<(), Error> {
        let name = format!("order_{:x}", xxhash_rust::xxh3::xxh3_64(lines.as_bytes()));
        let reaction = Snippet::new(Language::Vic, &format!("reaction {name}"), lines, "");
        if vic::parse(FileId::default(), &reaction.whole, &mut Vec::new()).items.len() > 1 {
            return Err(Error::refused("an order has only the lines of a reaction, and declares nothing"));
        }
        let mut project = self.project.clone();
        let mut sources = self.sources.clone();
        let mut program = None;
        if project.add_guide(reaction.typed()) {
            let compiled =
                Compiled::try_from(project.compile(None)).map_err(|error| reaction.localise(error))?;
            program = Some(compiled.program);
            sources = compiled.sources;
        }
        self.name_events();
        self.runtime.guide(program, whom, &name).map_err(|error| Error::from_start(&sources, error))?;
        self.project = project;
        self.sources = sources;
        Ok(())
    }
}
