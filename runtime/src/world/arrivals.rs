//! Agents who come into the world, and those who leave it.

use std::ops::RangeInclusive;

use crowdc_compiler::agents::Kind;
use crowdc_compiler::ir::FunctionId;
use crowdc_compiler::limits;
use crowdc_compiler::program::MachineId;
use crowdc_compiler::scene::Scene;
use crowdc_motion::{Body, Location, PlaceId, Style, Target};
use serde::{Deserialize, Serialize};

use super::{Denial, Fault, World};
use crate::effects::Happening;
use crate::kin::Kin;
use crate::mind::Mind;
use crate::random::{Drawer, Stream};
use crate::stage::{Handle, Resident, Stage};

/// An agent that a script has spawned.
#[derive(Clone, Serialize, Deserialize)]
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
    pub style: Style,
}

impl Build {
    const USUAL: Build =
        Build { speed: Scene::DEFAULT_SPEED, radius: Scene::DEFAULT_RADIUS, style: Style::USUAL };
}

/// What a new agent is, apart from its body.
#[derive(Copy, Clone, Default)]
struct Birth<'a> {
    group: Option<u32>,
    machine: Option<MachineId>,
    arguments: &'a [u64],
    /// Works the arguments out in its first step instead.
    launch: Option<FunctionId>,
    /// With no head, it is one.
    kin: Option<Kin>,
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
    fn reserve(&mut self, machine: Option<MachineId>) -> Result<(), String> {
        let bytes = self.frame_bytes + self.frame_bytes_of(machine);
        if (self.stage.population + self.casting.heads() + self.newcomers.len()) as u64 >= limits::AGENTS {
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

    /// At once, and whether there is room or not.
    pub(super) fn add_from_outside(
        &mut self,
        machine: Option<MachineId>,
        arguments: &[u64],
        at: Location,
    ) -> Result<Handle, Denial> {
        self.reserve(machine).map_err(Denial::Refused)?;
        Ok(self.add_agent(at, Build::USUAL, Birth { machine, arguments, ..Birth::default() })?)
    }

    /// Those who find no free spot try again in the next step.
    pub(super) fn admit_newcomers(&mut self) -> Result<(), Fault> {
        let mut newcomers = std::mem::take(&mut self.newcomers);
        let radius = Build::USUAL.radius;
        let (mut full_at, mut admitted) = (None, Ok(()));
        newcomers.retain(|newcomer| {
            if full_at == Some(newcomer.point) || admitted.is_err() {
                return true;
            }
            let (motion, id) = (&self.stage.motion, self.last_id + 1);
            let region = newcomer
                .place
                .filter(|place| self.stage.program.scene.places[place.0 as usize].region.is_some());
            let mut random = Stream::new(self.seed, Drawer::Newcomer(id));
            let inside = region.and_then(|place| motion.free_spot_in(place, radius, &mut || random.unit()));
            let Some(position) = inside.or_else(|| motion.free_spot_near(newcomer.point, radius)) else {
                full_at = Some(newcomer.point);
                return true;
            };
            let birth =
                Birth { machine: Some(newcomer.machine), arguments: &newcomer.arguments, ..Birth::default() };
            admitted =
                self.add_agent(Location::new(newcomer.point.floor, position), Build::USUAL, birth).map(drop);
            false
        });
        // Working out an attribute may have spawned more.
        self.newcomers.splice(..0, newcomers);
        admitted
    }

    /// Draws the figures of a group's member. One outside its limits is brought within them.
    pub(super) fn draw_build(&mut self, group: usize, ordinal: u64) -> Result<Build, Fault> {
        let declared = &self.stage.program.scene.groups[group];
        let (body, style, span) = (declared.draw_body, declared.draw_style, declared.span);
        let mut random = Stream::new(self.seed, Drawer::Member(group, ordinal));
        let mut draw = |function, names: &str, ranges: [RangeInclusive<f64>; 2]| {
            let values = self.evaluate(function, &mut random, span)?;
            if !values.iter().all(|value| value.is_finite()) {
                return Err(self.scene_fault(format!("a member's {names} is NaN or infinite"), span));
            }
            Ok([0, 1].map(|at| values[at].clamp(*ranges[at].start(), *ranges[at].end())))
        };
        let [speed, radius] = draw(body, "SPEED or RADIUS", [limits::SPEED, limits::RADIUS])?;
        let style =
            style.map(|it| draw(it, "HEADWAY or SPACING", [limits::HEADWAY, limits::SPACING])).transpose()?;
        let style = style.map_or(Style::USUAL, |[headway, spacing]| Style {
            headway: headway as f32,
            spacing: spacing as f32,
        });
        Ok(Build { speed, radius, style })
    }

    /// Whether a group is of a pattern, and its own agent must come before the next member.
    pub(super) fn lacks_head(&self, family: usize, group: u32) -> bool {
        matches!(self.stage.program.scene.groups[family].kind, Some(Kind::Pattern(..)))
            && self.stage.groups[group].agent.is_none()
    }

    /// `group` is the slot of the declared group `family`, or of one of its parties.
    pub(super) fn add_member(
        &mut self,
        family: usize,
        group: u32,
        at: Location,
        build: Build,
    ) -> Result<(), Fault> {
        let program = self.stage.program.clone();
        let declared = &program.scene.groups[family];
        let add = |world: &mut World, birth: Birth| {
            world.reserve(birth.machine).map_err(|message| world.scene_fault(message, declared.span))?;
            world.add_agent(at, build, birth)
        };
        let member = Birth { group: Some(group), ..Birth::default() };
        let (head, pattern) = match (declared.kind, declared.runs) {
            (Some(Kind::Pattern(head, pattern)), _) => (head, pattern),
            (Some(Kind::Breed(breed)), _) => {
                return add(self, Birth { machine: Some(breed), ..member }).map(drop);
            }
            (None, runs) => {
                return add(
                    self,
                    Birth {
                        machine: runs.map(|it| it.machine),
                        launch: runs.map(|it| it.arguments),
                        ..member
                    },
                )
                .map(drop);
            }
        };
        let head = match self.stage.groups[group].agent {
            Some(head) => head,
            None => {
                let kin = Some(Kin { group: self.stage.groups[group].value, ..Kin::default() });
                let head = add(self, Birth { machine: Some(head), kin, ..Birth::default() })?;
                self.casting.found(head, pattern);
                *self.stage.groups[group].agent.insert(head)
            }
        };
        let seat = self.casting.next_seat(head, &program.agents.patterns);
        let kin = Some(Kin { parent: seat.parent, head, ..Kin::default() });
        let agent = add(self, Birth { machine: Some(seat.breed), kin, ..member })?;
        self.stage.kin[head.slot().0 as usize].members += 1;
        self.casting.take_seat(agent, seat, &program.agents.patterns);
        Ok(())
    }

    fn add_agent(
        &mut self,
        at: Location,
        Build { speed, radius, style }: Build,
        birth: Birth,
    ) -> Result<Handle, Fault> {
        self.last_id += 1;
        let (id, herd) = (self.last_id, self.herd_of(birth.machine));
        let slot = self.stage.motion.add(at.floor, Body { id, position: at.position, radius, speed });
        self.stage.motion.set_style(slot, style);
        let (agent, index) = (Handle::new(id, slot), slot.0 as usize);
        let unread_from = self.next_step();
        let mind = Mind {
            speed,
            arguments: birth.launch,
            unread_from,
            ..Mind::new(agent, Stream::new(self.seed, Drawer::Agent(id)))
        };
        let resident = Resident {
            agent,
            group: None,
            herd: herd as u32,
            row: self.herds[herd].push(mind, birth.arguments),
        };
        let stage = &mut self.stage;
        stage.residents.resize(stage.residents.len().max(index + 1), Resident::default());
        stage.residents[index] = resident;
        stage.slots.insert(id, slot);
        if let Some(kin) = birth.kin {
            stage.kin.resize(stage.kin.len().max(index + 1), Kin::default());
            stage.kin[index] = Kin { head: if kin.head == Handle::NONE { agent } else { kin.head }, ..kin };
        }
        let has_body = !stage.is_bodiless(agent);
        if has_body {
            stage.population += 1;
            self.tally.spawned += 1;
            self.record(
                id,
                Happening::Spawn { group: birth.group.map(|group| self.stage.groups[group].name) },
            );
        } else {
            stage.motion.set_ghost(slot, true);
        }
        self.rota.enrol(agent);
        self.enrol(agent, birth.group)?;
        if let Some((initialise, size)) =
            self.stage.breed_of(&resident).map(|breed| (breed.initialise, breed.published.len()))
        {
            let roster = &mut self.stage.rosters[herd];
            roster.agents.push(agent);
            roster.words.resize(roster.words.len() + size, 0);
            roster.embodied += usize::from(has_body);
            self.run_for(agent, initialise)?;
        }
        Ok(agent)
    }

    pub(super) fn remove_leavers(&mut self) -> Result<(), Fault> {
        loop {
            self.dismiss_leavers()?;
            let mut leavers = std::mem::take(&mut self.crowd.leavers);
            leavers.sort_unstable();
            leavers.drain(..).for_each(|agent| self.remove_agent(agent));
            self.crowd.leavers = leavers;
            self.dismiss_heads();
            if self.crowd.leavers.is_empty() {
                return Ok(());
            }
        }
    }

    fn remove_agent(&mut self, agent: Handle) {
        let Some(&resident @ Resident { group, herd, row, .. }) = self.stage.resident(agent) else { return };
        let (group, has_body) =
            (group.map(|group| self.stage.groups[group].name), !self.stage.is_bodiless(agent));
        self.set_group(agent, None);
        self.leave_kin(agent);
        if self.stage.breed_of(&resident).is_some() {
            self.stage.rosters[herd as usize].remove(row as usize);
            self.stage.rosters[herd as usize].embodied -= usize::from(has_body);
        }
        let herd = &mut self.herds[herd as usize];
        self.frame_bytes -= 8 * herd.frame_size as u64;
        if let Some(moved) = herd.remove(row) {
            self.stage.residents[moved.agent.slot().0 as usize].row = row;
        }
        self.stage.residents[agent.slot().0 as usize] = Resident::default();
        self.stage.slots.remove(&agent.id());
        self.stage.directed.remove(&agent);
        self.stage.motion.remove(agent.slot());
        if has_body {
            self.stage.population -= 1;
            self.tally.left += 1;
            self.record(agent.id(), Happening::Leave { group });
        }
    }
}
