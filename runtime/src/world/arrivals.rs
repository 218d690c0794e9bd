//! Agents who come into the world, and those who leave it.

use crowdc_compiler::ir::FunctionId;
use crowdc_compiler::limits;
use crowdc_compiler::program::MachineId;
use crowdc_compiler::scene::Scene;
use crowdc_motion::{Body, Location, PlaceId, Target};

use super::{Fault, World};
use crate::effects::Happening;
use crate::mind::Mind;
use crate::random::{Drawer, Stream};
use crate::stage::{Handle, Resident, Stage};

/// An agent that a script has spawned.
pub struct Newcomer {
    pub machine: MachineId,
    pub arguments: Vec<u64>,
    pub point: Location,
    /// The place to appear in, of which `point` is the position.
    pub place: Option<PlaceId>,
}

impl Newcomer {
    pub fn new(stage: &Stage, machine: MachineId, arguments: &[u64], at: Target) -> Newcomer {
        let place = if let Target::Place(place) = at { Some(place) } else { None };
        Newcomer { machine, arguments: arguments.to_vec(), point: stage.location_of(at), place }
    }
}

/// What is drawn for a group's member before it is placed.
#[derive(Copy, Clone)]
pub struct Build {
    pub speed: f64,
    pub radius: f64,
}

impl World {
    fn herd_of(&self, machine: Option<MachineId>) -> usize {
        let program = &self.stage.program;
        program.scene.scenarios.len() + machine.map_or(program.machines.len(), |machine| machine.0 as usize)
    }

    fn frame_bytes_of(&self, machine: Option<MachineId>) -> u64 {
        8 * self.herds[self.herd_of(machine)].frame_size as u64
    }

    /// Counts one more agent against the limits, or says which it would pass.
    pub(super) fn reserve(&mut self, machine: Option<MachineId>) -> Result<(), String> {
        let bytes = self.frame_bytes + self.frame_bytes_of(machine);
        if (self.stage.population + self.newcomers.len()) as u64 >= limits::AGENTS {
            return Err(format!("there would be more than {} agents", limits::AGENTS));
        }
        if bytes > limits::CROWD_BYTES {
            return Err(format!(
                "the agents' variables would take more than {} GB",
                limits::CROWD_BYTES >> 30
            ));
        }
        self.frame_bytes = bytes;
        Ok(())
    }

    pub(super) fn announce(&mut self, newcomer: Newcomer) -> Result<(), String> {
        self.reserve(Some(newcomer.machine))?;
        self.newcomers.push(newcomer);
        Ok(())
    }

    /// Those who find no free spot try again in the next step.
    pub(super) fn admit_newcomers(&mut self) -> Result<(), Fault> {
        let mut newcomers = std::mem::take(&mut self.newcomers);
        let (speed, radius) = (Scene::DEFAULT_SPEED, Scene::DEFAULT_RADIUS);
        let (mut full_at, mut admitted) = (None, Ok(()));
        newcomers.retain(|newcomer| {
            if full_at == Some(newcomer.point) {
                return true;
            }
            let (motion, id) = (&self.stage.motion, self.tally.spawned + 1);
            let region = newcomer
                .place
                .filter(|place| self.stage.program.scene.places[place.0 as usize].region.is_some());
            let mut random = Stream::new(self.seed, Drawer::Newcomer(id));
            let inside = region.and_then(|place| motion.free_spot_in(place, radius, &mut || random.unit()));
            let Some(position) = inside.or_else(|| motion.free_spot_near(newcomer.point, radius)) else {
                full_at = Some(newcomer.point);
                return true;
            };
            let launch = Some((newcomer.machine, None));
            admitted = self.add_agent(
                newcomer.point.floor,
                Body { id, position, radius, speed },
                None,
                launch,
                &newcomer.arguments,
            );
            false
        });
        self.newcomers = newcomers;
        admitted
    }

    /// Draws the speed and radius of a group's member. One outside its limits is brought within them.
    pub(super) fn draw_build(&mut self, group: usize, ordinal: u64) -> Result<Build, Fault> {
        let declared = &self.stage.program.scene.groups[group];
        let (function, span) = (declared.draw_body, declared.span);
        let [speed, radius] =
            self.evaluate(function, &mut Stream::new(self.seed, Drawer::Member(group, ordinal)), span)?;
        if !speed.is_finite() || !radius.is_finite() {
            return Err(self.scene_fault("a member's SPEED or RADIUS is NaN or infinite", span));
        }
        let within =
            |value: f64, range: std::ops::RangeInclusive<f64>| value.clamp(*range.start(), *range.end());
        Ok(Build { speed: within(speed, limits::SPEED), radius: within(radius, limits::RADIUS) })
    }

    /// `group` is the slot of the declared group `family`, or of one of its parties.
    pub(super) fn add_member(
        &mut self,
        family: usize,
        group: u32,
        id: u64,
        at: Location,
        build: Build,
    ) -> Result<(), Fault> {
        let runs = self.stage.program.scene.groups[family]
            .runs
            .map(|launch| (launch.machine, Some(launch.arguments)));
        self.add_agent(
            at.floor,
            Body { id, position: at.position, radius: build.radius, speed: build.speed },
            Some(group),
            runs,
            &[],
        )
    }

    /// Its machine's arguments are given, or come from a function in its first step.
    fn add_agent(
        &mut self,
        floor: u32,
        body: Body,
        group: Option<u32>,
        runs: Option<(MachineId, Option<FunctionId>)>,
        arguments: &[u64],
    ) -> Result<(), Fault> {
        let (id, speed, herd) = (body.id, body.speed, self.herd_of(runs.map(|(machine, _)| machine)));
        let slot = self.stage.motion.add(floor, body);
        let agent = Handle::new(id, slot);
        let mind = Mind {
            speed,
            arguments: runs.and_then(|(_, function)| function),
            ..Mind::new(agent, Stream::new(self.seed, Drawer::Agent(id)))
        };
        let row = self.herds[herd].push(mind, arguments);
        let residents = &mut self.stage.residents;
        residents.resize(residents.len().max(slot.0 as usize + 1), Resident::default());
        residents[slot.0 as usize] = Resident { agent, group: None, herd: herd as u32, row };
        self.stage.population += 1;
        self.tally.spawned += 1;
        self.record(id, Happening::Spawn { group: group.map(|group| self.stage.groups[group].name) });
        self.enrol(agent, group)
    }

    pub(super) fn remove_leavers(&mut self) -> Result<(), Fault> {
        self.dismiss_leavers()?;
        let mut leavers = std::mem::take(&mut self.crowd.leavers);
        leavers.sort_unstable();
        leavers.drain(..).for_each(|agent| self.remove_agent(agent));
        self.crowd.leavers = leavers;
        Ok(())
    }

    fn remove_agent(&mut self, agent: Handle) {
        let Some(&Resident { group, herd, row, .. }) = self.stage.resident(agent) else { return };
        let group = group.map(|group| self.stage.groups[group].name);
        self.set_group(agent, None);
        let herd = &mut self.herds[herd as usize];
        self.frame_bytes -= 8 * herd.frame_size as u64;
        if let Some(moved) = herd.remove(row) {
            self.stage.residents[moved.agent.slot().0 as usize].row = row;
        }
        self.stage.residents[agent.slot().0 as usize] = Resident::default();
        self.stage.motion.remove(agent.slot());
        self.stage.population -= 1;
        self.tally.left += 1;
        self.record(agent.id(), Happening::Leave { group });
    }
}
