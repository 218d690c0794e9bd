//! Finds the machine of an agent or a scenario in which a question is to be evaluated.

use crowdc_compiler::Viewpoint;
use crowdc_compiler::program::MachineId;

use crate::inspect::Inspector;
use crate::inspect::whom::Whom;
use crate::inspect::why::Instance;

/// One for whom a question is evaluated.
#[derive(Clone)]
pub struct Respondent {
    pub(crate) whom: Whom,
    /// An index into `Inspector::instances`. With none, the question runs on the frame of the agent's own root.
    pub(crate) instance: Option<usize>,
}

impl Respondent {
    /// The agent's id, or 0 for a scenario.
    pub fn id(&self) -> u64 {
        if let Whom::Agent(id) = self.whom { id } else { 0 }
    }
}

impl Inspector<'_> {
    /// Takes the machine that its parent calls `called`. With no such name, it takes the outermost that has a variable
    /// among `words`, or else the outermost. One that is running goes before one that has ended.
    pub fn viewpoint(
        &self,
        whom: &Whom,
        called: Option<&str>,
        words: &[&str],
    ) -> Result<(Viewpoint, Respondent), String> {
        if let Some(object) = self.shared.object_of(whom) {
            let name = &self.shared.object(object).name;
            return Err(format!("`{name}` is an object; read its variables as in `{name}.variable`"));
        }
        let (table, row) = self.shared.row_of(whom)?;
        let program = &self.shared.program;
        let instances = self.instances(table, row);
        let has_a_word = |instance: &Instance| {
            let mut fields = program.layouts[instance.machine.layout.0 as usize].fields.iter();
            fields.any(|field| field.live_while.is_none() && words.contains(&field.key.as_str()))
        };
        // A machine from `direct` has a frame of its own, with no attributes in it.
        let has_attributes = instances.iter().any(|it| it.machine.archetype.is_some());
        let is_meant = |instance: &Instance| match called {
            Some(called) => called == instance.name,
            None => !(instance.is_directed && has_attributes) || has_a_word(instance),
        };
        let candidates =
            instances.iter().enumerate().filter(|(_, it)| it.machine.archetype.is_none() && is_meant(it));
        let chosen = candidates.min_by_key(|(_, it)| (!has_a_word(it), it.is_directed, !it.is_running()));
        if let (None, Some(called)) = (chosen, called) {
            return Err(format!("it has started no machine `{called}`"));
        }
        let is_directed = chosen.is_some_and(|(_, it)| it.is_directed);
        let archetype = instances.iter().find(|it| it.machine.archetype.is_some() && !is_directed);
        let viewpoint = Viewpoint {
            machine: chosen.map(|(_, it)| it.id),
            archetype: archetype.map(|it| it.machine.key.clone()),
        };
        Ok((viewpoint, Respondent { whom: whom.clone(), instance: chosen.map(|(index, _)| index) }))
    }

    /// Each instance of a machine in an agent, or with an id of 0 in any scenario. An agent that has left has none.
    pub fn respondents(&self, id: u64, machine: MachineId) -> Vec<Respondent> {
        let program = &self.shared.program;
        let scenarios =
            program.scene.scenarios.iter().map(|it| Whom::Named(program.machine(it.machine).name.clone()));
        let mut respondents = Vec::new();
        for whom in if id == 0 { scenarios.collect() } else { vec![Whom::Agent(id)] } {
            let Ok((table, row)) = self.shared.row_of(&whom) else { continue };
            let instances = self.instances(table, row).into_iter().enumerate();
            let fitting = instances.filter(|(_, instance)| instance.id == machine);
            respondents
                .extend(fitting.map(|(index, _)| Respondent { whom: whom.clone(), instance: Some(index) }));
        }
        respondents
    }
}
