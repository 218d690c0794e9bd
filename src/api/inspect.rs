//! Questions for debugging a world. The shell's `:show`, `:why` and `:census` print their answers.

use std::collections::BTreeMap;

use crowdc_compiler::{Source, Span};
use crowdc_runtime::Whom;

use super::{Error, ErrorKind, World};

impl World {
    /// Describes the machines and variables of an agent or a scenario, or the variables and processes of an object.
    /// `who` is an agent's id, or the name of a scenario or an object.
    ///
    /// The text is for people, and its wording may change between releases.
    pub fn describe(&self, who: impl ToString) -> Result<String, Error> {
        let whom = Whom::parse(&who.to_string());
        joined(&whom, self.runtime.show(&whom))
    }

    /// Explains why an agent or a scenario stays in its states: the value of each guard and of its false parts, the
    /// pending events, and what holds it back. For an object, it tells what is on offer, who holds the locks, and what
    /// each process waits for. `who` is an agent's id, or the name of a scenario or an object. Asking changes no result.
    ///
    /// The text is for people, and its wording may change between releases.
    ///
    /// ```
    /// let guard = "GLOBAL integer hour;
    ///              SMACHINE Guard; { INITIAL on; STATES { on; off; } TRANSITION on -> off: hour > 17; }";
    /// # let program = crowdc::Scripts::new().text("a.vic", "GROUP g RUNS Guard").text("a.hpts", guard).compile()?;
    /// # let mut world = crowdc::World::new(&program, &crowdc::Settings::new())?;
    /// world.step()?;
    /// assert!(world.why(1)?.contains("hour > 17"));
    /// # Ok::<(), crowdc::Error>(())
    /// ```
    pub fn why(&mut self, who: impl ToString) -> Result<String, Error> {
        let whom = Whom::parse(&who.to_string());
        joined(&whom, self.runtime.why(&whom, &|span| quote(&self.sources, span)))
    }

    /// Counts the machines that are in each state. The keys are written `Machine.state`.
    pub fn census(&self) -> BTreeMap<String, u64> {
        self.runtime.census()
    }
}

fn joined(whom: &Whom, lines: Result<Vec<String>, String>) -> Result<String, Error> {
    lines.map(|lines| lines.join("\n")).map_err(|why| not_found(whom, why))
}

pub(super) fn not_found(whom: &Whom, why: String) -> Error {
    let kind = match whom {
        Whom::Agent(_) => ErrorKind::NoAgent,
        Whom::Named(_) => ErrorKind::NoName,
    };
    Error::new(kind, why)
}

/// A piece of a script on one line, without the control characters that could drive a terminal.
fn quote(sources: &[Source], span: Span) -> String {
    let text = &sources[span.file.0 as usize].text[span.start as usize..span.end as usize];
    text.split_whitespace().collect::<Vec<_>>().join(" ").replace(char::is_control, "?")
}
