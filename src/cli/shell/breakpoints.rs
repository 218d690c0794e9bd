//! Breakpoints: how they are written, and whether a step has hit one.

use std::fmt;

use crowdc::{Error, ErrorKind, Happening, Session};
use crowdc_grammar::diagnostic::nearest;
use crowdc_grammar::source::normalised;

use super::Shell;
use super::commands::refusal;

const USAGE: &str = "write `:break MACHINE.STATE for ID if CONDITION`, with any of the three parts";

#[derive(Default)]
pub struct Breakpoint {
    /// `Machine.state`
    state: Option<String>,
    agent: Option<u64>,
    condition: Option<String>,
    /// With no state: whether the condition held after the step before.
    has_held: bool,
}

/// A transition of the last step.
pub struct Entry {
    /// 0 for a scenario.
    agent: u64,
    /// The `Machine.state` that it has entered.
    state: String,
}

/// The first word, and the rest.
fn first_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    (word, rest.trim_start())
}

impl Breakpoint {
    fn parse(mut text: &str) -> Result<Breakpoint, Error> {
        let mut breakpoint = Breakpoint::default();
        if let (state, rest) = first_word(text)
            && !["for", "if"].contains(&state)
        {
            breakpoint.state = Some(normalised(state).into());
            text = rest;
        }
        if let ("for", rest) = first_word(text) {
            let (id, rest) = first_word(rest);
            let Ok(id @ 1..) = id.trim_start_matches('#').parse() else {
                return refusal("`for` takes the id of an agent, as in `for 7`");
            };
            breakpoint.agent = Some(id);
            text = rest;
        }
        match first_word(text) {
            ("", _) => {}
            ("if", condition) if !condition.is_empty() => breakpoint.condition = Some(condition.into()),
            _ => return refusal(USAGE),
        }
        Ok(breakpoint)
    }

    /// Says what has happened, if the step that made those transitions has hit it.
    fn hit(&mut self, session: &mut Session, entries: &[Entry]) -> Result<Option<String>, Error> {
        let mut fitting = entries.iter().filter(|entry| {
            self.state.as_ref().is_none_or(|state| *state == entry.state)
                && self.agent.is_none_or(|id| id == entry.agent)
        });
        let entry = match (&self.state, &self.condition) {
            (_, None) => fitting.next(),
            (Some(state), Some(condition)) => {
                let ids: Vec<_> = fitting.clone().map(|entry| entry.agent).collect();
                let first = if ids.is_empty() {
                    None
                } else {
                    session.first_where(&ids, machine_of(state), condition)?
                };
                fitting.find(|entry| Some(entry.agent) == first)
            }
            (None, Some(condition)) => {
                let holds = holds(session, self.agent, condition)?;
                let has_become_true = holds && !self.has_held;
                self.has_held = holds;
                let whose = self.agent.map(|id| format!(" for #{id}")).unwrap_or_default();
                return Ok(has_become_true.then(|| format!("{condition} has become true{whose}")));
            }
        };
        Ok(entry.map(|Entry { agent, state }| match agent {
            0 => format!("the scenario has entered {state}"),
            id => format!("#{id} has entered {state}"),
        }))
    }
}

fn machine_of(state: &str) -> &str {
    state.rsplit_once('.').map_or(state, |(machine, _)| machine)
}

/// It is false for an agent that is yet to come, or has left.
fn holds(session: &mut Session, agent: Option<u64>, condition: &str) -> Result<bool, Error> {
    let value = match agent.map(|id| session.evaluate_as(id, condition)) {
        Some(Err(error)) if error.kind() == ErrorKind::NoAgent => return Ok(false),
        Some(value) => value?,
        None => session.evaluate(condition)?,
    };
    let last = value.lines().last().unwrap_or_default();
    last.parse().or_else(|_| refusal(format!("a condition is true or false, and `{condition}` is {last}")))
}

impl fmt::Display for Breakpoint {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let agent = self.agent.map(|id| format!("for {id}"));
        let condition = self.condition.as_ref().map(|condition| format!("if {condition}"));
        f.write_str(
            &[self.state.clone(), agent, condition].into_iter().flatten().collect::<Vec<_>>().join(" "),
        )
    }
}

impl Shell {
    pub(super) fn add_breakpoint(&mut self, text: &str) -> Result<(), Error> {
        if text.is_empty() {
            for breakpoint in self.breakpoints.keys().cloned().collect::<Vec<_>>() {
                self.answer(breakpoint);
            }
            return Ok(());
        }
        let mut breakpoint = Breakpoint::parse(text)?;
        if let Some(state) = &breakpoint.state {
            self.check_state(state)?;
        }
        match (&breakpoint.state, &breakpoint.condition) {
            (Some(state), Some(condition)) => {
                _ = self.session.first_where(&[], machine_of(state), condition)?
            }
            (None, Some(condition)) => {
                breakpoint.has_held = holds(&mut self.session, breakpoint.agent, condition)?
            }
            (_, None) => {}
        }
        self.breakpoints.insert(breakpoint.to_string(), breakpoint);
        Ok(())
    }

    fn check_state(&self, name: &str) -> Result<(), Error> {
        let mut all = Vec::new();
        for machine in self.session.world().scene().machines().filter(|machine| !machine.is_agent_type) {
            all.extend(machine.states.iter().map(|state| format!("{}.{state}", machine.name)));
        }
        if all.iter().any(|known| known == name) {
            return Ok(());
        }
        let near = nearest(name, all.iter().map(String::as_str))
            .map_or("write `MACHINE.STATE`".into(), |it| format!("did you mean `{it}`?"));
        refusal(format!("there is no state `{name}`; {near}"))
    }

    /// Removes each breakpoint that has the parts which the text gives.
    pub(super) fn remove_breakpoint(&mut self, text: &str) -> Result<(), Error> {
        if text.is_empty() {
            self.breakpoints.clear();
            return Ok(());
        }
        let Breakpoint { state, agent, condition, .. } = Breakpoint::parse(text)?;
        let is_meant = |_: &String, it: &mut Breakpoint| {
            (state.is_none() || state == it.state)
                && (agent.is_none() || agent == it.agent)
                && (condition.is_none() || condition == it.condition)
        };
        match self.breakpoints.extract_if(.., is_meant).count() {
            0 => refusal(format!("there is no breakpoint at `{text}`")),
            _ => Ok(()),
        }
    }

    /// The transitions of the last step, if there is any breakpoint. The outputs must not have taken them yet.
    pub(super) fn entries(&mut self) -> Vec<Entry> {
        if self.breakpoints.is_empty() {
            return Vec::new();
        }
        let entries =
            self.session.world_mut().peek_events().iter().filter_map(|event| match &event.happening {
                Happening::Transition { agent, machine, to, .. } => {
                    Some(Entry { agent: *agent, state: format!("{machine}.{to}") })
                }
                _ => None,
            });
        entries.collect()
    }

    /// Says what has happened, if the last step has hit a breakpoint. A condition that fails is a hit too.
    pub(super) fn breakpoint_hit(&mut self, entries: &[Entry]) -> Option<String> {
        let mut hits = Vec::new();
        let mut errors = Vec::new();
        for (text, breakpoint) in &mut self.breakpoints {
            match breakpoint.hit(&mut self.session, entries) {
                Ok(hit) => hits.extend(hit.filter(|hit| !hits.contains(hit))),
                Err(error) => {
                    hits.push(format!("the breakpoint `{text}` has failed"));
                    errors.push(error);
                }
            }
        }
        for error in errors {
            self.report_error(&error);
        }
        (!hits.is_empty()).then(|| hits.join("; "))
    }
}
