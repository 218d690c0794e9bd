//! Orders from outside, between two steps. Their code comes compiled into a program that is otherwise the world's own.

use std::sync::Arc;

use crowdc_compiler::Program;
use crowdc_compiler::frame::header;
use crowdc_compiler::ir::{FunctionId, Register};

use crate::engine::context::Context;
use crate::engine::effects::Author;
use crate::error::StartError;
use crate::inspect::whom::Whom;
use crate::state::agent::AgentState;
use crate::state::handle::Handle;
use crate::state::random::{Drawer, Stream};
use crate::world::World;

impl World {
    /// The name of the type of someone's variable.
    pub fn type_of_variable(&self, whom: &Whom, path: &str) -> Result<String, String> {
        let program = &self.shared.program;
        let part = self.find_variable(whom, path)?.part;
        if part.count.is_some() || program.compounds.item(part.ty).is_some() {
            return Err(format!("name one item of `{path}`, as in `{path}[0]`"));
        }
        Ok(program.type_name(part.ty).into())
    }

    pub(super) fn function_named(&self, name: &str) -> Result<FunctionId, StartError> {
        let found = self.shared.program.functions.iter().rposition(|function| function.name == name);
        let index = found.ok_or_else(|| StartError::Refused(format!("there is no function `{name}`")))?;
        Ok(FunctionId(index as u32))
    }

    /// Runs the function with that name as a scenario would, and gives its result.
    pub(super) fn call_by_name(&mut self, name: &str) -> Result<[u64; 2], StartError> {
        let function = self.function_named(name)?;
        let mut agent_state = AgentState::new(
            Handle::NONE,
            Stream::new(self.shared.state.seed, Drawer::Order(self.shared.state.step)),
        );
        let mut context = Context::new(&self.shared, &mut agent_state, &mut self.scripts.worker.scratch);
        // A fault is among the effects.
        _ = self.scripts.engine.run(
            function,
            None,
            &mut [0; header::SIZE as usize],
            &mut self.scripts.worker.stacks,
            &mut context,
        );
        let result = [Register::First, Register::Second].map(|register| context.get(register));
        self.commit().commit_now(Handle::NONE, Author::Rule(None)).map(|()| result).map_err(StartError::Fault)
    }

    /// Runs a function with all its effects, or else changes nothing. Its result may go into someone's variable.
    pub fn carry_out(
        &mut self,
        program: Program,
        function: &str,
        into: Option<(&Whom, &str)>,
    ) -> Result<(), StartError> {
        self.attempt(|world, before| {
            world.change_program(program, before)?;
            let result = world.call_by_name(function)?;
            if let Some((whom, path)) = into {
                let variable = world.find_variable(whom, path).map_err(StartError::Refused)?;
                let words = if variable.part.ty.is_compound() {
                    world.scripts.worker.scratch.results.0.to_vec()
                } else {
                    result.to_vec()
                };
                world.write_variable(variable, &words);
            }
            Ok(())
        })
    }

    /// Orders a group with its parties, or one agent, to run the lines of a reaction. If a program is given, the
    /// world first changes to it, and the reaction is looked up there.
    pub fn guide(&mut self, program: Option<Program>, whom: &Whom, reaction: &str) -> Result<(), StartError> {
        match program {
            Some(program) => self.attempt(|world, before| {
                world.change_program(program, before)?;
                world.give_order(whom, reaction).map_err(StartError::Refused)
            }),
            None => self.give_order(whom, reaction).map_err(StartError::Refused),
        }
    }

    fn give_order(&mut self, whom: &Whom, reaction: &str) -> Result<(), String> {
        let program = &self.shared.program;
        let groups = &self.shared.state.groups;
        let found = program.crowd.reactions.iter().find(|it| it.name == reaction);
        let lines =
            Arc::new(found.ok_or_else(|| format!("there is no reaction `{reaction}`"))?.lines.clone());
        match whom {
            Whom::Agent(_) => {
                let (table, row) = self.shared.row_of(whom)?;
                match self.state.tables[table as usize].agent_states[row as usize].agent {
                    head if self.shared.is_bodiless(head) => {
                        return Err(format!("#{} has no body to guide; name its group", head.id()));
                    }
                    agent => self.members().guide_agent(agent, lines),
                }
            }
            Whom::Named(name) => {
                let is_meant = |slot: &u32| {
                    groups[*slot].value != 0
                        && groups[*slot].name.text(program).to_lowercase() == name.to_lowercase()
                };
                let slot = (0..groups.0.len() as u32)
                    .find(is_meant)
                    .ok_or_else(|| format!("there is no group `{name}`"))?;
                // Those that have split off, or are guided alone, still answer to the declared group's name.
                let is_manned = |slot: &u32| !groups[*slot].members.is_empty();
                let kin: Vec<_> = if groups[slot].name.ordinal == 0 {
                    groups.descent(slot).filter(is_manned).collect()
                } else {
                    groups.kin(slot).collect()
                };
                if kin.is_empty() {
                    return Err(format!("`{name}` has no members just now"));
                }
                for group in kin {
                    self.members().guide_group(group, lines.clone());
                }
            }
        }
        self.members().update_groups();
        Ok(())
    }
}
