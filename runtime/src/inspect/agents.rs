//! An agent as a host or a viewer sees it.

use crowdc_compiler::Program;
use crowdc_compiler::frame::{Field, Status, header};
use crowdc_compiler::program::{Machine, MachineId};
use crowdc_motion::Pose;
use smallvec::SmallVec;

use crate::state::groups::GroupName;
use crate::state::handle::Resident;
use crate::state::shared::Shared;
use crate::state::table::{Tables, is_alive};

/// An agent with a body.
#[derive(Copy, Clone)]
pub struct AgentSight<'a> {
    pub(crate) shared: &'a Shared,
    pub(crate) tables: &'a Tables,
    pub(crate) resident: &'a Resident,
}

/// A machine that is alive.
#[derive(Copy, Clone, Debug, PartialEq, Eq)]
pub struct MachineSight {
    /// 0 for a root.
    pub depth: u32,
    /// Which of its parent's children it is. Of the roots, 0 is the agent's own and 1 is from `direct`.
    pub child: u32,
    pub machine: MachineId,
    /// `None` until it has entered one. That of an agent type is the action that it is doing, if any.
    pub state: Option<u32>,
    pub is_suspended: bool,
}

impl<'a> AgentSight<'a> {
    pub fn id(self) -> u64 {
        self.resident.agent.id()
    }

    pub fn position(self) -> [f64; 2] {
        self.shared.motion.position(self.resident.agent.slot()).into()
    }

    /// An index into `Scene::floors`. The stairs count on from the last of those.
    pub fn floor(self) -> u32 {
        let shared = &self.shared;
        let body = self.resident.agent.slot();
        // One who is carried keeps the floor that it came from until it is set down.
        if !shared.program.scene.is_flat() && self.tables.agent(self.shared, self.resident.agent).is_led {
            let floor = shared.motion.floor(body);
            if (floor as usize) < shared.program.scene.floors.len() {
                return shared
                    .program
                    .scene
                    .floor_at(shared.motion.position(body), shared.motion.height(body));
            }
        }
        shared.motion.floor(body)
    }

    /// A vector of unit length.
    pub fn heading(self) -> [f64; 2] {
        self.shared.motion.heading(self.resident.agent.slot()).into()
    }

    pub fn radius(self) -> f64 {
        self.shared.motion.radius(self.resident.agent.slot())
    }

    /// Its group's name, and that group's index into `Crowd::emotions`.
    pub fn group(self) -> Option<(GroupName, u32)> {
        let group = &self.shared.state.groups[self.resident.group?];
        Some((group.name, group.emotion))
    }

    pub fn pose(self) -> Pose {
        self.shared.motion.pose(self.resident.agent.slot())
    }

    /// The last to have begun of those that are underway.
    pub fn action(self) -> Option<&'a str> {
        let actions = &self.tables.agent(self.shared, self.resident.agent).actions;
        actions.last().map(|action| action.name(&self.shared.program))
    }

    /// Visits each parent before its children.
    pub fn machines(self, visit: &mut impl FnMut(MachineSight)) {
        let program = &self.shared.program;
        let table = &self.tables[self.resident.table as usize];
        if let Some(machine) = table.machine {
            visit_tree(program, machine, table.frame(self.resident.row), [0, 0], visit);
        }
        if program.agents.directs
            && let Some(direction) = &table.agent_states[self.resident.row as usize].direction
            && let Some((machine, frame)) = &direction.running
        {
            visit_tree(program, *machine, frame, [0, 1], visit);
        }
    }
}

/// The frames of the actions that an agent of a type has to do, from the one that it is doing.
pub fn queue_of<'p>(
    program: &'p Program,
    machine: &Machine,
    frame: &[u64],
) -> impl Iterator<Item = &'p Field> + use<'p> {
    let fields = program.layouts[machine.layout.0 as usize].fields.iter();
    let is_queued = |it: &&Field| {
        machine.archetype.is_some() && it.live_while.is_some() && is_alive(&frame[it.offset as usize..])
    };
    let mut jobs: SmallVec<[_; 4]> = fields.filter(is_queued).collect();
    jobs.sort_by_key(|job| frame[(job.offset + header::DUE_AT) as usize] as i64);
    jobs.into_iter()
}

fn visit_tree(
    program: &Program,
    machine: MachineId,
    frame: &[u64],
    [depth, child]: [u32; 2],
    visit: &mut impl FnMut(MachineSight),
) {
    if !is_alive(frame) {
        return;
    }
    let table = program.machine(machine);
    let state = match table.archetype {
        Some(_) => {
            queue_of(program, table, frame).next().map(|job| frame[(job.offset + header::STATE) as usize])
        }
        None => Some(frame[header::STATE as usize])
            .filter(|_| frame[header::STATUS as usize] == Status::Running as u64),
    };
    let state = state.filter(|&state| state < table.states.len() as u64).map(|state| state as u32);
    let is_suspended = frame[header::FROZEN as usize] != 0;
    visit(MachineSight { depth, child, machine, state, is_suspended });
    for (index, child) in (0..).zip(&table.children) {
        visit_tree(program, child.machine, &frame[child.offset as usize..], [depth + 1, index], visit);
    }
}
