//! What a caller can read of the world as a whole.

use crowdc_compiler::{Diagnostic, Span};
use crowdc_motion as motion;
use crowdc_motion::{Island, Location, PlaceId, Pose, Target};
use glam::{DVec2, Vec2};

use crate::error::Denial;
use crate::inspect::activities::Activity;
use crate::inspect::agents::AgentSight;
use crate::inspect::body_states::BodyState;
use crate::inspect::delays::Attendance;
use crate::inspect::islands::islands;
use crate::inspect::objects::ObjectState;
use crate::inspect::troubles::Trouble;
use crate::inspect::vehicles::{FleetSight, VehicleSight};
use crate::inspect::whom::Whom;
use crate::state::Tally;
use crate::state::groups::{Group, GroupName};
use crate::state::handle::Handle;
use crate::state::records::Figures;
use crate::world::World;
use crowdc_motion::traffic::Light;

#[derive(Copy, Clone, Debug, PartialEq)]
pub struct AgentPosition {
    pub id: u64,
    pub position: [f64; 2],
    pub height: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct GroupState<'a> {
    pub name: String,
    pub size: usize,
    pub leader: Option<u64>,
    pub emotion: &'a str,
    pub status: Option<&'a str>,
}

impl World {
    /// Whether the machine of that scenario has yet to end.
    pub fn is_scenario_alive(&self, index: usize) -> bool {
        self.state.tables[index].is_alive(0)
    }

    /// The ids of the agents who want to get somewhere and have no route there, in order.
    pub fn trapped(&self) -> Vec<u64> {
        self.inspector().all_trapped().into_keys().map(Handle::id).collect()
    }

    /// The ids of the other agents who have not moved for 30 s though they want to, or who wait for something that
    /// has served nobody for 120 s, in order.
    pub fn stuck(&self) -> Vec<u64> {
        self.inspector().all_stuck().into_keys().map(Handle::id).collect()
    }

    /// The trapped and the stuck, by cause and floor, with the largest number first.
    pub fn troubles(&self) -> Vec<Trouble> {
        self.inspector().troubles()
    }

    /// The machines of an agent or a scenario with their variables, as lines.
    pub fn show(&self, whom: &Whom) -> Result<Vec<String>, String> {
        self.inspector().show(whom)
    }

    /// What keeps an agent or a scenario in its states, as lines. `quote` returns the text of a guard.
    pub fn why(
        &mut self,
        whom: &Whom,
        quote: &(dyn Fn(Span) -> String + Sync),
    ) -> Result<Vec<String>, String> {
        self.on_own_thread(|world| {
            world.shared.motion.settle();
            // A scenario's guard may write to the globals.
            let globals = world.shared.state.globals.clone();
            let lines = world.inspector().why(whom, quote);
            world.shared.state.globals = globals;
            lines
        })
    }

    /// How many machines are in each state, by `Machine.state`.
    pub fn census(&self) -> std::collections::BTreeMap<String, u64> {
        self.inspector().census()
    }
}

impl World {
    pub fn tally(&self) -> Tally {
        let turns = self.workers.iter().map(|worker| worker.turns).sum();
        Tally { turns, ..self.state.tally }
    }

    /// The most steps that an agent has gone without a turn, for the budget.
    pub fn longest_wait(&self) -> u64 {
        let tables = self.state.tables[self.shared.program.scene.scenarios.len()..]
            .iter()
            .filter(|_| self.scheduler.is_capped());
        let waiting =
            tables.flat_map(|table| (0..).zip(&table.unserved_from).filter(|&(row, _)| table.has_work(row)));
        let waits = waiting.map(|(_, &from)| self.shared.state.step.saturating_sub(from));
        waits.chain(self.workers.iter().map(|worker| worker.longest_wait)).max().unwrap_or(0)
    }

    pub fn population(&self) -> usize {
        self.shared.population
    }

    /// What placing the groups had to put right, and what the lints on the navmesh have found.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.log.warnings
    }

    /// All agents who have a body, in no particular order.
    pub fn agents(&self) -> impl Iterator<Item = AgentPosition> {
        let shared = &self.shared;
        shared.people().map(|it| AgentPosition {
            id: it.agent.id(),
            position: shared.motion.position(it.agent.slot()).into(),
            height: shared.motion.height(it.agent.slot()),
        })
    }

    /// All who have a body, in no particular order. It is the quickest way to read them.
    #[inline]
    pub fn poses(&self) -> impl Iterator<Item = motion::Pose> {
        self.shared.motion.poses()
    }

    /// Each agent's id and what it is doing, in the order of `poses`.
    #[inline]
    pub fn activities(&self) -> impl Iterator<Item = (u64, Activity<'_>)> {
        let by_slot = self.inspector().activities();
        self.shared.motion.identities().map(move |(id, slot)| (id, by_slot[slot.0 as usize]))
    }

    pub fn body_state(&self, pose: &Pose) -> BodyState<'_> {
        self.inspector().body_state(pose.slot)
    }

    /// The declared group that an agent came from.
    pub fn family_of(&self, pose: &Pose) -> Option<u32> {
        self.state.crowd.members.get(pose.slot.0 as usize)?.family
    }

    /// By name.
    pub fn records(&self) -> impl Iterator<Item = (&str, Figures)> {
        self.state.records.figures()
    }

    /// All objects, in the order in which they are written.
    pub fn objects(&self) -> impl Iterator<Item = ObjectState<'_>> {
        (0..self.shared.program.objects.placed.len() as u32)
            .map(|index| ObjectState { shared: &self.shared, index })
    }

    /// How many navmeshes and shared routes have been built so far.
    pub fn path_maps_built(&self) -> u64 {
        self.shared.motion.path_maps_built()
    }

    /// The declared groups, but for those that come as parties, and then the others that have members.
    pub fn groups(&self) -> impl Iterator<Item = GroupState<'_>> {
        let program = &self.shared.program;
        let is_listed = |group: &&Group| match group.name {
            GroupName { family: Some(family), ordinal: 0 }
                if program.scene.groups[family as usize].parties.is_none() =>
            {
                true
            }
            _ => !group.members.is_empty(),
        };
        self.shared.state.groups.0.iter().filter(is_listed).map(|group| GroupState {
            name: group.name.text(program),
            size: group.members.len(),
            leader: group.leader.map(Handle::id),
            emotion: &program.crowd.emotions[group.emotion as usize],
            status: group.status.checked_sub(1).map(|index| program.crowd.statuses[index as usize].as_str()),
        })
    }

    /// Whether a script has called `finish()`.
    pub fn is_finished(&self) -> bool {
        self.shared.state.is_finished
    }

    /// All agents who have a body, in no particular order.
    pub fn agents_in_sight(&self) -> impl Iterator<Item = AgentSight<'_>> {
        self.shared.people().map(|resident| AgentSight {
            shared: &self.shared,
            tables: &self.state.tables,
            resident,
        })
    }

    /// In no particular order.
    pub fn vehicles(&self) -> impl Iterator<Item = VehicleSight<'_>> {
        self.inspector().vehicles()
    }

    /// By the name of each `TRAFFIC`.
    pub fn fleets(&self) -> std::collections::BTreeMap<String, FleetSight> {
        self.inspector().fleets(&self.state.population)
    }

    /// The light at each stop line.
    pub fn lights(&self) -> impl Iterator<Item = Light> {
        self.inspector().lights()
    }

    /// Whether somebody rides in a vehicle.
    pub fn is_passenger(&self, pose: &Pose) -> bool {
        self.shared.motion.is_passenger(pose.slot)
    }

    /// The agent who has that pose.
    pub fn sight_of(&self, pose: &Pose) -> AgentSight<'_> {
        AgentSight {
            shared: &self.shared,
            tables: &self.state.tables,
            resident: &self.shared.state.residents[pose.slot.0 as usize],
        }
    }

    pub fn sight_by_id(&self, id: u64) -> Result<AgentSight<'_>, Denial> {
        let resident = self.shared.by_id(id).filter(|it| !self.shared.is_bodiless(it.agent));
        Ok(AgentSight {
            shared: &self.shared,
            tables: &self.state.tables,
            resident: resident.ok_or_else(|| Denial::no_agent(id))?,
        })
    }

    /// The square metres of ground in a place's region.
    pub fn area_of(&self, place: u32) -> f64 {
        self.shared.motion.area_of(PlaceId(place))
    }

    /// The square metres of ground in a counter-clockwise box, which may be turned.
    pub fn area_in(&self, floor: u32, corners: [DVec2; 4]) -> f64 {
        self.shared.motion.area_in(floor, corners)
    }

    /// The rings around a floor's walkable ground as drawn.
    pub fn outline_of(&self, floor: u32) -> Vec<Vec<DVec2>> {
        self.shared.motion.outline_of(floor)
    }

    pub fn islands(&self) -> Vec<Island> {
        islands(&self.shared)
    }

    pub fn attendance(&self, pose: &Pose) -> Option<Attendance> {
        self.inspector().attendance(self.shared.agent_in(pose.slot))
    }

    /// The share of the last step that an agent has lost against walking freely.
    pub fn lost_share(&self, pose: &Pose) -> f64 {
        self.inspector().lost_share(self.shared.agent_in(pose.slot))
    }

    /// The way that an agent wants to walk, unless it wants to stand.
    pub fn direction_of(&self, pose: &Pose) -> Option<Vec2> {
        Some(self.shared.motion.progress(pose.slot)?.direction)
    }

    pub fn is_riding(&self, pose: &Pose) -> bool {
        self.state.objects.carries(self.shared.agent_in(pose.slot)) || self.is_passenger(pose)
    }

    /// The id of each agent whose behaviour an object has completed in the last step, with that object.
    pub fn served(&self) -> &[(u64, u32)] {
        &self.state.objects.served
    }

    /// An agent's index into `Scene::floors`. An agent on stairs counts as on the floor at their nearer end.
    pub fn storey_of(&self, pose: &Pose) -> u32 {
        let floor = self.sight_of(pose).floor();
        let floors = self.shared.program.scene.floors.len();
        if (floor as usize) < floors { floor } else { self.shared.motion.storey(pose.slot) }
    }

    /// Whether someone is on a floor's own ground, which takes in the first steps of its stairs.
    pub fn is_on_floor(&self, pose: &Pose, floor: u32) -> bool {
        self.sight_of(pose).floor() == floor
            || self.shared.motion.fits(Location::new(floor, pose.position), 0.0)
    }

    /// How far a point is from a place's region, whatever the floors.
    pub fn distance_to(&self, point: [f64; 2], place: u32) -> f64 {
        self.shared.distance_to_place(point.into(), place)
    }

    /// Whether someone would have arrived, had it been sent there.
    pub fn is_at(&self, pose: &Pose, place: u32) -> bool {
        self.shared.motion.is_at(pose.slot, Target::Place(PlaceId(place)))
    }

    /// Whether someone is on the place's level, inside it or not.
    pub fn is_level_with(&self, pose: &Pose, place: u32, floor: u32) -> bool {
        let scene = &self.shared.program.scene;
        if scene.level.is_none() {
            return floor == scene.places[place as usize].floor;
        }
        let (motion, place) = (&self.shared.motion, PlaceId(place));
        let point = Location::new(floor, pose.position);
        let is_within = motion.contains(place, motion.beside(place, pose.position));
        if is_within { motion.contains(place, point) } else { motion.is_level_with(place, point) }
    }

    /// Indices into `Scene::places`.
    pub fn places_closed(&self) -> impl Iterator<Item = u32> {
        self.shared.closed_places().map(|place| place.0)
    }
}
