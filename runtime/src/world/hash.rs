//! One number for the whole state of a world.

use crowdc_compiler::Program;
use crowdc_compiler::frame::header;
use crowdc_compiler::program::MachineId;

use crate::state::agent::Direction;
use crate::state::hashing::Hasher;
use crate::state::sendings::Sendings;
use crate::state::table::{Table, is_alive};
use crate::world::World;

impl World {
    /// Equal for equal runs, on any engine and number of threads. The order in which places, objects and groups are
    /// declared counts, and the rest of the scripts' layout does not.
    pub fn hash(&self) -> u64 {
        let shared = &self.shared;
        let mut hasher = Hasher::new(&shared.program);
        hasher.add(&shared.state);
        hasher.add(&self.state);
        hasher.add(&shared.closed_places().collect::<Vec<_>>());
        hasher.add(&self.scheduler.last);
        hasher.add(&shared.motion.state_of_fixtures());
        self.hash_frames(&mut hasher);
        for scenario in &self.state.tables[..shared.program.scene.scenarios.len()] {
            hash_row(&mut hasher, &shared.program, scenario, 0);
        }

        // If the faulting agent spent its fuel, how far those after it had come depends on the threads.
        let last_decided = self.fault.as_ref().and_then(|fault| fault.agent).unwrap_or(u64::MAX);
        for resident in shared.present() {
            hasher.add(&shared.motion.state_of(resident.agent.slot()));
            if resident.agent.id() < last_decided {
                hash_row(
                    &mut hasher,
                    &shared.program,
                    &self.state.tables[resident.table as usize],
                    resident.row,
                );
            }
        }
        hasher.finish()
    }

    /// To serde a frame is bare words. Its layout says which of them are live, and what they mean.
    fn hash_frames(&self, hasher: &mut Hasher) {
        let World { shared, state, .. } = self;
        let program = &shared.program;
        hasher.add_frame(Program::GLOBALS, &shared.state.globals.to_vec());

        let object_words = shared.state.object_words.to_vec();
        for (index, object) in (0..).zip(&program.objects.placed) {
            hasher.add_frame(program.objects.type_of(index).layout, &object_words[object.base as usize..]);
        }
        let mut processes: Vec<_> = state.objects.processes.iter().filter(|(_, it)| it.has_begun()).collect();
        processes.sort_unstable_by_key(|(serial, _)| **serial);
        for (_, process) in processes {
            hasher.add_frame(program.objects.routine(process.routines[0]).layout, &process.frame);
        }
        for (group, frame) in
            shared.state.groups.0.iter().zip(state.crowd.frames.chunks(state.crowd.frame_size))
        {
            if group.value != 0 {
                hasher.add_frame(program.crowd.layout, frame);
            }
        }
        for newcomer in &state.population.newcomers {
            let mut frame = vec![0; program.frame_size(newcomer.machine)];
            frame[header::SIZE as usize..][..newcomer.arguments.len()].copy_from_slice(&newcomer.arguments);
            hasher.add_frame(program.machine(newcomer.machine).layout, &frame);
        }
    }
}

fn hash_row(hasher: &mut Hasher, program: &Program, table: &Table, row: u32) {
    let agent_state = &table.agent_states[row as usize];
    hasher.add(agent_state);
    if let Some(direction) = &agent_state.direction {
        for (machine, frame) in direction.running.iter().chain(&direction.next) {
            hasher.add_frame(program.machine(*machine).layout, frame);
        }
    }
    if let Some(machine) = table.machine {
        hasher.add_frame(program.machine(machine).layout, table.frame(row));
    }
    let Some(sendings) = &agent_state.sendings else { return };
    if let Some(machine) = table.machine {
        hash_backlogs(hasher, program, sendings, (machine, 0), table.frame(row));
    }
    if let Some((machine, frame)) = agent_state.direction.as_ref().and_then(|it| it.running.as_ref()) {
        hash_backlogs(hasher, program, sendings, (*machine, Direction::BASE), frame);
    }
}

/// The sendings that are pending for a machine and its children. It lies at `offset`, and `frame` is its own.
fn hash_backlogs(
    hasher: &mut Hasher,
    program: &Program,
    sendings: &Sendings,
    (id, offset): (MachineId, u32),
    frame: &[u64],
) {
    if !is_alive(frame) {
        return;
    }
    let machine = program.machine(id);
    let is_pending = |event| program.is_pending(machine, frame, event);
    for backlog in sendings.backlogs.iter().filter(|it| it.machine == offset && is_pending(it.event)) {
        for sending in &backlog.pending {
            hasher.add(&sending.sent);
            program
                .values_of(backlog.event)
                .into_iter()
                .for_each(|ty| hasher.add_compound(ty, &sending.values));
        }
    }
    for child in &machine.children {
        hash_backlogs(
            hasher,
            program,
            sendings,
            (child.machine, offset + child.offset),
            &frame[child.offset as usize..],
        );
    }
}
