//! Writes the agent types and patterns of a `.hpts` file.

use crowdc_grammar::hpts::tree::*;

use super::{Outline, call, flag, join, names, part, skipped};

impl Outline<'_> {
    fn parents(&self, parents: &[Parent]) -> String {
        join(parents, ",", |parent| {
            parent.name.text.clone()
                + &join(parent.weight.as_slice(), "", |&id| format!("*{}", self.value(id)))
        })
    }

    pub(super) fn agent_type(&self, agent: &AgentType) -> String {
        [
            format!("agent {}", agent.name.text),
            flag("abstract", agent.is_abstract),
            part("extends", self.parents(&agent.parents)),
            part("attributes", self.variables(&agent.attributes)),
            part("sensors", self.variables(&agent.sensors)),
            part("runs", join(&agent.runs, ", ", |child| self.child(child))),
            flag("broken", agent.broken) + &skipped(&agent.skipped_words),
            join(&agent.situations, "", |situation| self.situation(situation)),
        ]
        .concat()
    }

    fn situation(&self, situation: &Situation) -> String {
        [
            format!("\n  {}", situation.name.text),
            part("when", self.values(situation.when.as_slice())),
            part("score", self.values(situation.score.as_slice())),
            join(&situation.responses, "", |response| {
                let verb = if response.interrupts { "react" } else { "queue" };
                let score = part("score", self.values(response.score.as_slice()));
                format!(" [{verb} {}{score}]", call(&self.0.expressions, &response.call))
            }),
        ]
        .concat()
    }

    pub(super) fn pattern(&self, pattern: &Pattern) -> String {
        let casting = |casting: &Casting| {
            let members = match &casting.members {
                Members::Default => "default".to_string(),
                Members::Every { period, first } => {
                    format!("every {}{}", self.value(*period), part("from", self.values(first.as_slice())))
                }
                Members::One { number, role } => {
                    format!("member {}{}", self.value(*number), part("as", names(role.as_slice())))
                }
            };
            format!(
                "\n  {members}{}{}",
                part("types", self.parents(&casting.types)),
                self.bodies(&[("body", &casting.body)])
            )
        };
        [
            format!("pattern {}", pattern.name.text),
            part("extends", self.parents(&pattern.parents)),
            flag("broken", pattern.broken) + &skipped(&pattern.skipped_words),
            join(&pattern.castings, "", casting),
        ]
        .concat()
    }
}
