//! What all agents are doing. The tables are read from end to end, since reading them in the order of the bodies would
//! miss the cache several times for each agent.

use crowdc_compiler::Program;
use crowdc_compiler::frame::{Status, header};
use crowdc_compiler::program::MachineId;

use crate::inspect::Inspector;
use crate::state::table::is_alive;

/// The state of an agent's outermost machine that is in one and not suspended, and its latest action.
#[derive(Copy, Clone, Default)]
pub struct Activity<'w> {
    /// The machine and its state.
    pub state: Option<(&'w str, &'w str)>,
    pub action: Option<&'w str>,
}

struct Reader<'w> {
    program: &'w Program,
    /// By machine: for an archetype, the offsets of the frames of its actions.
    jobs: Vec<Vec<usize>>,
}

impl<'w> Reader<'w> {
    fn new(program: &'w Program) -> Reader<'w> {
        let jobs = program.machines.iter().map(|machine| {
            let fields =
                machine.archetype.iter().flat_map(|_| &program.layouts[machine.layout.0 as usize].fields);
            fields.filter(|it| it.live_while.is_some()).map(|it| it.offset as usize).collect()
        });
        Reader { program, jobs: jobs.collect() }
    }

    #[inline]
    fn outermost(&self, id: MachineId, frame: &[u64]) -> Option<(&'w str, &'w str)> {
        if !is_alive(frame) {
            return None;
        }
        let machine = &self.program.machines[id.0 as usize];
        let state = match machine.archetype {
            Some(_) => self.current_job(id, frame).map(|job| frame[job + header::STATE as usize]),
            None if frame[header::STATUS as usize] == Status::Running as u64 => {
                Some(frame[header::STATE as usize])
            }
            None => None,
        };
        match state.and_then(|state| machine.states.get(state as usize)) {
            Some(state) if frame[header::FROZEN as usize] == 0 => Some((&machine.name, state)),
            _ => machine
                .children
                .iter()
                .find_map(|it| self.outermost(it.machine, &frame[it.offset as usize..])),
        }
    }

    fn current_job(&self, id: MachineId, frame: &[u64]) -> Option<usize> {
        let queued = self.jobs[id.0 as usize].iter().copied().filter(|&job| is_alive(&frame[job..]));
        queued.min_by_key(|&job| frame[job + header::DUE_AT as usize] as i64)
    }
}

impl<'w> Inspector<'w> {
    /// By slot.
    pub fn activities(&self) -> Vec<Activity<'w>> {
        let program = &*self.shared.program;
        let reader = Reader::new(program);
        let mut all = vec![Activity::default(); self.shared.state.residents.len()];
        for table in &self.tables[program.scene.scenarios.len()..] {
            for (agent_state, frame) in
                table.agent_states.iter().zip(table.frames.chunks_exact(table.frame_size))
            {
                let mut state = None;
                if let Some(machine) = table.machine {
                    state = reader.outermost(machine, frame);
                }
                if state.is_none()
                    && let Some(direction) = &agent_state.direction
                    && let Some((machine, frame)) = &direction.running
                {
                    state = reader.outermost(*machine, frame);
                }
                let action = agent_state.actions.last().map(|action| action.name(program));
                all[agent_state.agent.slot().0 as usize] = Activity { state, action };
            }
        }
        all
    }
}
