//! Questions between two steps. Their code comes compiled into a program that is otherwise the world's own.

use crowdc_compiler::frame::header;
use crowdc_compiler::ir::FunctionId;
use crowdc_compiler::program::MachineId;
use crowdc_compiler::{Program, Viewpoint};

use crate::engine::context::Context;
use crate::engine::effects::Author;
use crate::engine::{Engine, interpreter};
use crate::error::StartError;
use crate::inspect::viewpoint::Respondent;
use crate::inspect::whom::Whom;
use crate::state::agent::Direction;
use crate::world::World;

impl World {
    /// Where in an agent or a scenario to evaluate a question that has those words. `called` names one of its machines.
    pub fn viewpoint(
        &self,
        whom: &Whom,
        called: Option<&str>,
        words: &[&str],
    ) -> Result<(Viewpoint, Respondent), String> {
        self.inspector().viewpoint(whom, called, words)
    }

    /// Each instance of a machine in an agent, or with an id of 0 in any scenario.
    pub fn respondents(&self, id: u64, machine: MachineId) -> Vec<Respondent> {
        self.inspector().respondents(id, machine)
    }

    /// Returns what a function prints when a scenario calls it. Nothing else comes of it.
    pub fn ask(&mut self, program: Program, function: &str) -> Result<String, StartError> {
        self.supposing(program, |world| {
            world.call_by_name(function)?;
            Ok(std::mem::take(&mut world.log.printed))
        })
    }

    /// Returns what a function prints for each respondent. It must have been compiled for their viewpoint.
    pub fn ask_each(
        &mut self,
        program: Program,
        function: &str,
        respondents: &[Respondent],
    ) -> Result<Vec<String>, StartError> {
        self.supposing(program, |world| {
            let function = world.function_named(function)?;
            respondents.iter().map(|respondent| world.answer(function, respondent)).collect()
        })
    }

    /// Changes to a program, does some work, and then puts the world back as it was.
    fn supposing<T: Send>(
        &mut self,
        program: Program,
        work: impl FnOnce(&mut World) -> Result<T, StartError> + Send,
    ) -> Result<T, StartError> {
        self.on_own_thread(|world| {
            let own = world.shared.program.clone();
            let before = world.snapshot();
            let engine = std::mem::replace(&mut world.scripts.engine, Engine::Interpreter(own.clone()));
            let printed = std::mem::take(&mut world.log.printed);
            let trace = std::mem::take(&mut world.log.trace);
            let outcome = world.change_program(program, &before).and_then(|_| work(world));
            world.load_snapshot((*own).clone(), before)?;
            world.shared.program = own;
            world.scripts.engine = engine;
            world.log.printed = printed;
            world.log.trace = trace;
            outcome
        })
    }

    fn answer(&mut self, function: FunctionId, respondent: &Respondent) -> Result<String, StartError> {
        let (table, row) = self.shared.row_of(&respondent.whom).map_err(StartError::Refused)?;
        let own = &self.state.tables[table as usize];
        let mut agent_state = own.agent_states[row as usize].clone();
        let inspector = self.inspector();
        let (mut frame, offset, is_directed) = match respondent.instance {
            Some(index) => {
                let instance = &inspector.instances(table, row)[index];
                (instance.root.to_vec(), instance.offset, instance.is_directed)
            }
            None => (own.frame(row).to_vec(), 0, false),
        };
        // An agent with no machine has less than a header, in which code may read a clock.
        frame.resize(frame.len().max(header::SIZE as usize), 0);
        let worker = &mut self.scripts.worker;
        let mut context = Context::new(&self.shared, &mut agent_state, &mut worker.scratch);
        context.base = if is_directed { Direction::BASE } else { 0 };
        // A fault is among the effects.
        _ = interpreter::run(
            &self.shared.program,
            function,
            None,
            &mut frame,
            offset,
            &mut worker.stacks,
            &mut context,
        );
        self.commit().commit_now(agent_state.agent, Author::Table(table)).map_err(StartError::Fault)?;
        Ok(std::mem::take(&mut self.log.printed))
    }
}
