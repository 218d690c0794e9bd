//! Names the agent, group, scenario or object that an order or a question is for.

use crowdc_compiler::normalised;

use crate::state::shared::Shared;

/// Who an order or a question is for.
#[derive(Clone, Debug, PartialEq)]
pub enum Whom {
    Agent(u64),
    /// A group, an object, or a scenario by its machine.
    Named(String),
}

impl Whom {
    /// `7`, `#7` or a name.
    pub fn parse(word: &str) -> Whom {
        word.trim_start_matches('#')
            .parse()
            .map_or_else(|_| Whom::Named(normalised(word).into()), Whom::Agent)
    }
}

impl Shared {
    /// The object of that name, unless a scenario has the name too.
    pub fn object_of(&self, whom: &Whom) -> Option<u32> {
        let Whom::Named(name) = whom else { return None };
        let mut objects = self.program.objects.placed.iter();
        let found = objects.position(|object| object.name.to_lowercase() == name.to_lowercase())?;
        self.row_of(whom).is_err().then_some(found as u32)
    }

    /// The table and the row of an agent or a scenario.
    pub fn row_of(&self, whom: &Whom) -> Result<(u32, u32), String> {
        let program = &self.program;
        match whom {
            Whom::Agent(id) => match self.by_id(*id) {
                Some(resident) => Ok((resident.table, resident.row)),
                None if (1..=self.state.last_id).contains(id) => Err(format!("#{id} has left")),
                None => Err(format!("there is no agent #{id}")),
            },
            Whom::Named(name) => {
                let found = program
                    .scene
                    .scenarios
                    .iter()
                    .position(|launch| program.machine(launch.machine).name == *name);
                found.map(|table| (table as u32, 0)).ok_or_else(|| {
                    format!("there is no scenario or object `{name}`; an agent goes by its id")
                })
            }
        }
    }
}
