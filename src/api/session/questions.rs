//! Expressions that are evaluated as an agent or a scenario would.

use crowdc_compiler::Viewpoint;
use crowdc_compiler::program::MachineId;
use crowdc_grammar::hpts;
use crowdc_runtime::{Respondent, Whom};

use super::Session;
use crate::api::inspect::not_found;
use crate::api::project::Compiled;
use crate::api::snippet::{self, Snippet};
use crate::{Error, ErrorKind};

impl Session {
    /// As [`evaluate`](Session::evaluate), but as if the expression stood in a machine of an agent or a scenario. So it
    /// has `self`, the attributes, that machine's variables, and calls such as `nearest`.
    ///
    /// `who` is an agent's id or a scenario's name. The machine is the outermost one that has a variable which the
    /// expression names, or else the outermost. `7.Child` picks another.
    ///
    /// ```
    /// # use crowdc::{Scripts, Session, Settings};
    /// let cat = "AGENT Cat; { ATTRIBUTES { integer lives = 9; } }";
    /// let scripts = Scripts::new().text("a.vic", "GROUP g AT (0 0) (1 0) OF Cat").text("a.hpts", cat);
    /// let (mut session, _report) = Session::new(&scripts, &Settings::new())?;
    /// assert_eq!(session.evaluate_as(2, "lives + nearest(3).id")?, "10");
    /// # Ok::<(), crowdc::Error>(())
    /// ```
    pub fn evaluate_as(&mut self, who: impl ToString, expression: &str) -> Result<String, Error> {
        let who = who.to_string();
        let (root, called) = who.split_once('.').map_or((&*who, None), |(root, called)| (root, Some(called)));
        let whom = Whom::parse(root);
        let words: Vec<_> = hpts::tokens(expression).iter().map(|token| token.spelling(expression)).collect();
        let (viewpoint, respondent) =
            self.world.runtime.viewpoint(&whom, called, &words).map_err(|why| not_found(&whom, why))?;
        let answers =
            self.ask_each(&Snippet::function("void", "print(", expression, ");"), viewpoint, &[respondent])?;
        Ok(answers.concat().trim_end_matches('\n').into())
    }

    /// The first of those agents for whom a condition holds, as if it stood in their machine of that name. An id of 0
    /// stands for the scenarios. Agents who have left or have not started the machine are passed over, and with no ids
    /// the condition is only checked. The world does not change.
    pub fn first_where(&mut self, ids: &[u64], machine: &str, condition: &str) -> Result<Option<u64>, Error> {
        let machines = &self.world.runtime.program().machines;
        // The library's machines come first, and a script's own hides one of the same name.
        let found = machines.iter().rposition(|it| it.name == machine && it.archetype.is_none());
        let found =
            found.ok_or_else(|| Error::new(ErrorKind::NoName, format!("there is no machine `{machine}`")))?;
        let machine = MachineId(found as u32);
        let respondents: Vec<_> =
            ids.iter().flat_map(|&id| self.world.runtime.respondents(id, machine)).collect();
        let code = Snippet::function("void", "print(true && (", condition, "));");
        let answers =
            self.ask_each(&code, Viewpoint { machine: Some(machine), archetype: None }, &respondents)?;
        let mut answered = respondents.iter().zip(answers);
        Ok(answered.find(|(_, answer)| answer.ends_with("true\n")).map(|(respondent, _)| respondent.id()))
    }

    fn ask_each(
        &mut self,
        code: &Snippet,
        viewpoint: Viewpoint,
        respondents: &[Respondent],
    ) -> Result<Vec<String>, Error> {
        let mut project = self.world.project.clone();
        project.options.viewpoint = Some(viewpoint);
        let compiled = project.compile(Some(code.typed())).try_into();
        let Compiled { program, sources, .. } = compiled.map_err(|error| code.localise(error))?;
        let answers = self.world.runtime.ask_each(program, snippet::FUNCTION, respondents);
        answers.map_err(|error| code.localise(Error::from_start(&sources, error)))
    }
}
