//! What a viewer shows of the world. Nothing here changes it.

use crowdc_compiler::Program;
use crowdc_compiler::frame::{Status, header};
use crowdc_compiler::program::MachineId;
use crowdc_motion::{PlaceId, Pose, Target};

use super::herd::is_alive;
use super::{Denial, World};
use crate::groups::GroupName;
use crate::stage::Resident;
use crate::things::ObjectState;

/// An agent with a body.
#[derive(Copy, Clone)]
pub struct AgentSight<'a> {
    world: &'a World,
    resident: &'a Resident,
}

/// A machine that is alive.
#[derive(Copy, Clone, Debug, PartialEq, Eq)]
pub struct MachineSight {
    /// 0 for a root.
    pub depth: u32,
    /// Which of its parent's children it is. Of the roots, 0 is the agent's own and 1 is from `direct`.
    pub child: u32,
    pub machine: MachineId,
    /// `None` until it has entered one, and for an agent type.
    pub state: Option<u32>,
    pub is_suspended: bool,
}

impl World {
    /// In no particular order.
    pub fn agents_in_sight(&self) -> impl Iterator<Item = AgentSight<'_>> {
        self.stage.embodied().map(|resident| AgentSight { world: self, resident })
    }

    /// The one that has that pose.
    pub fn sight_of(&self, pose: &Pose) -> AgentSight<'_> {
        AgentSight { world: self, resident: &self.stage.residents[pose.slot.0 as usize] }
    }

    pub fn sight_by_id(&self, id: u64) -> Result<AgentSight<'_>, Denial> {
        let resident = self.stage.by_id(id).filter(|it| !self.stage.is_bodiless(it.agent));
        Ok(AgentSight { world: self, resident: resident.ok_or_else(|| Denial::no_agent(id))? })
    }

    /// The square metres of ground in a place's region.
    pub fn area_of(&self, place: u32) -> f64 {
        self.stage.motion.area_of(PlaceId(place))
    }

    /// How far someone is from a place's region, if that is at most `range` and on its floor.
    pub fn distance_to(&self, pose: &Pose, place: u32, range: f64) -> Option<f64> {
        let stage = &self.stage;
        let is_near = stage.is_by_place(pose.position, place, range)
            && stage.is_near_place(stage.storey_location_of(Target::Body(pose.slot)), place, range);
        is_near.then(|| stage.distance_to_place(pose.position, place))
    }

    /// Indices into `Scene::places`.
    pub fn places_closed(&self) -> impl Iterator<Item = u32> {
        self.stage.closed_places().map(|place| place.0)
    }
}

impl AgentSight<'_> {
    pub fn id(self) -> u64 {
        self.resident.agent.id()
    }

    pub fn position(self) -> [f64; 2] {
        self.world.stage.motion.position(self.resident.agent.slot()).into()
    }

    /// An index into `Scene::floors`. The stairs count on from the last of those.
    pub fn floor(self) -> u32 {
        let (stage, body) = (&self.world.stage, self.resident.agent.slot());
        // One who is carried keeps the floor that it came from until it is set down.
        if !stage.program.scene.is_flat() && self.world.mind(self.resident.agent).is_ushered {
            let floor = stage.motion.floor(body);
            if (floor as usize) < stage.program.scene.floors.len() {
                return stage.program.scene.floor_at(stage.motion.height(body));
            }
        }
        stage.motion.floor(body)
    }

    /// Of unit length.
    pub fn heading(self) -> [f64; 2] {
        self.world.stage.motion.heading(self.resident.agent.slot()).into()
    }

    pub fn radius(self) -> f64 {
        self.world.stage.motion.radius(self.resident.agent.slot())
    }

    /// Its group's name, and that group's index into `Crowd::emotions`.
    pub fn group(self) -> Option<(GroupName, u32)> {
        let group = &self.world.stage.groups[self.resident.group?];
        Some((group.name, group.emotion))
    }

    pub fn pose(self) -> Pose {
        self.world.stage.motion.pose(self.resident.agent.slot())
    }

    /// The last to have begun of those that are underway, as an index into `Program::strings`.
    pub fn action(self) -> Option<u32> {
        self.world.mind(self.resident.agent).actions.last().map(|&(name, _)| name)
    }

    /// Visits each parent before its children.
    pub fn machines(self, visit: &mut impl FnMut(MachineSight)) {
        let (program, herd) = (self.world.program(), &self.world.herds[self.resident.herd as usize]);
        if let Some(machine) = herd.machine {
            visit_tree(program, machine, herd.frame(self.resident.row), [0, 0], visit);
        }
        if program.agents.directs
            && let Some(direction) = &herd.minds[self.resident.row as usize].direction
            && let Some((machine, frame)) = &direction.running
        {
            visit_tree(program, *machine, frame, [0, 1], visit);
        }
    }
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
    let (table, state) = (program.machine(machine), frame[header::STATE as usize]);
    let has_state =
        frame[header::STATUS as usize] == Status::Running as u64 && state < table.states.len() as u64;
    let is_suspended = frame[header::FROZEN as usize] != 0;
    visit(MachineSight { depth, child, machine, state: has_state.then_some(state as u32), is_suspended });
    for (index, child) in (0..).zip(&table.children) {
        visit_tree(program, child.machine, &frame[child.offset as usize..], [depth + 1, index], visit);
    }
}

impl ObjectState<'_> {
    /// How far it has moved since it was placed: x, y and height.
    pub fn travelled(self) -> [f64; 3] {
        self.stage.shift(self.index).into()
    }

    /// For each footprint, whether its condition holds.
    pub fn footprints_block(self) -> impl Iterator<Item = bool> {
        let footprints = self.stage.object(self.index).footprints.iter();
        footprints.map(move |it| it.condition.is_none_or(|offset| self.stage.word(self.index, offset) != 0))
    }
}
