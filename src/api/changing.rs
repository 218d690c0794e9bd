//! What needs the compiler while a world runs: edits, and orders in the scripts' own languages.

use crowdc_compiler::{Diagnostic, FileId, Language};
use crowdc_grammar::vic;
use crowdc_runtime::Whom;

use super::project::{Compiled, Project};
use super::wrapping::Wrapped;
use super::{Error, Problem, Program, World};

/// What a change has to tell.
#[derive(Default)]
#[doc(hidden)]
pub struct Report {
    pub notes: Vec<String>,
    /// Of the world's sources as they now are.
    pub warnings: Vec<Diagnostic>,
}

impl World {
    /// Goes on with other scripts, wholly or not at all. Everyone keeps their place, and each state and variable that
    /// has kept its name. Gives a note on each thing that had to be reset.
    ///
    /// The interpreter runs the new scripts at once, and native code takes over when it is ready. The host's
    /// functions stay those of the world's settings.
    pub fn edit(&mut self, program: &Program) -> Result<Vec<String>, Error> {
        let (mut project, old) = (program.project.with_guides_of(&self.project), &self.project.options);
        project.options.dt = project.options.dt.or(old.dt);
        project.options.default_scenario = project.options.default_scenario.or(old.default_scenario.clone());
        let compiled = project.compile_edit().try_into().map_err(Error::of)?;
        self.change_to(project, compiled).map(|report| report.notes).map_err(Error::of)
    }

    /// Gives a group an order that goes before all else, written as the lines of a reaction: `MOTION GO TO exit`.
    ///
    /// Lines that are not among the last 16 given are compiled first, which costs as much as an edit.
    pub fn guide(&mut self, group: &str, lines: &str) -> Result<(), Error> {
        self.inner
            .require_whole()
            .and_then(|()| self.inner.require_group(group))
            .map_err(|denial| self.denied(denial))?;
        self.give_lines(&Whom::Named(group.into()), lines).map_err(Error::of)
    }

    /// As [`guide`](World::guide), for one agent.
    pub fn guide_agent(&mut self, id: u64, lines: &str) -> Result<(), Error> {
        self.inner.require_whole().map_err(|denial| self.denied(denial))?;
        self.agent(id)?;
        self.give_lines(&Whom::Agent(id), lines).map_err(Error::of)
    }

    pub(crate) fn change_to(
        &mut self,
        project: Project,
        Compiled { program, sources, mut warnings }: Compiled,
    ) -> Result<Report, Problem> {
        self.name_events();
        let notes = self.inner.edit(program).map_err(|error| Problem::of(&sources, error))?;
        warnings.extend_from_slice(self.inner.warnings());
        (self.project, self.sources) = (project, sources);
        Ok(Report { notes, warnings })
    }

    pub(crate) fn give_lines(&mut self, whom: &Whom, lines: &str) -> Result<(), Problem> {
        let name = format!("order_{:x}", xxhash_rust::xxh3::xxh3_64(lines.as_bytes()));
        let (reaction, mut project) =
            (Wrapped::new(Language::Vic, &format!("reaction {name}"), lines, ""), self.project.clone());
        if vic::parse(FileId::default(), &reaction.whole, &mut Vec::new()).items.len() > 1 {
            return Err(Problem::Other(
                "an order has only the lines of a reaction, and declares nothing".into(),
            ));
        }
        let compiled =
            project.add_guide(reaction.errand()).then(|| Compiled::try_from(project.compile(None)));
        let (program, sources) = match compiled.transpose().map_err(|it| reaction.unwrap(it))? {
            Some(Compiled { program, sources, .. }) => (Some(program), sources),
            None => (None, self.sources.clone()),
        };
        self.name_events();
        self.inner.guide(program, whom, &name).map_err(|error| Problem::of(&sources, error))?;
        (self.project, self.sources) = (project, sources);
        Ok(())
    }
}
