//! Makes one agent.

use std::ops::RangeInclusive;

use crowdc_compiler::agents::Kind;
use crowdc_compiler::ir::FunctionId;
use crowdc_compiler::limits;
use crowdc_compiler::program::MachineId;
use crowdc_compiler::scene::Scene;
use crowdc_motion::traffic::{Manner, Measures, Spot};
use crowdc_motion::{Body, Location, Style};

use crate::error::{Denial, Fault};
use crate::state::agent::AgentState;
use crate::state::crowd::Member;
use crate::state::handle::{Handle, Resident};
use crate::state::kin::Kin;
use crate::state::log::Happening;
use crate::state::population::SpawnOptions;
use crate::state::random::{Drawer, Stream};
use crate::systems::spawning::Spawning;

/// What is drawn for a group's member before it is placed.
#[derive(Copy, Clone)]
pub struct Physique {
    pub speed: f64,
    pub radius: f64,
    pub style: Style,
    /// The stream of a source's member. Other agents have that of their id.
    pub random: Option<Stream>,
}

impl Physique {
    const USUAL: Physique = Physique {
        speed: Scene::DEFAULT_SPEED,
        radius: Scene::DEFAULT_RADIUS,
        style: Style::USUAL,
        random: None,
    };
}

/// Where a new agent's body is put.
#[derive(Copy, Clone)]
pub enum Berth {
    Ground(Location),
    /// A vehicle of a line has that, and its turn in the fleet.
    Lane {
        spot: Spot,
        measures: Measures,
        manner: Manner,
        line: Option<(u32, u64)>,
    },
}

/// What a new agent is, apart from its body.
#[derive(Copy, Clone, Default)]
struct Birth<'a> {
    group: Option<u32>,
    /// A group that it joins at once. Unlike `group`, that says nothing about its machine or its traits.
    joins: Option<u32>,
    machine: Option<MachineId>,
    arguments: &'a [u64],
    /// Works the arguments out in its first step instead.
    launch: Option<FunctionId>,
    /// The agent's place in a pattern. If that has no head, the agent is the head.
    kin: Option<Kin>,
}

impl Spawning<'_> {
    /// Adds an agent for the host, at once and whether there is room or not.
    pub fn add_from_outside(
        &mut self,
        machine: Option<MachineId>,
        arguments: &[u64],
        at: Location,
    ) -> Result<Handle, Denial> {
        self.commit().reserve(machine).map_err(Denial::Refused)?;
        Ok(self.add_agent(
            Berth::Ground(at),
            Physique::USUAL,
            Birth { machine, arguments, ..Birth::default() },
        )?)
    }

    /// Places the agents that scripts have spawned. Any who find no free spot try again in the next step.
    pub fn admit_newcomers(&mut self) -> Result<(), Fault> {
        let mut newcomers = std::mem::take(&mut self.population.newcomers);
        let mut full_at = None;
        let mut admitted = Ok(());
        newcomers.retain(|newcomer| {
            let SpawnOptions { group, speed, radius } = newcomer.options;
            if full_at == Some((newcomer.point, radius))
                || admitted.is_err()
                || self.shared.errors.fatal.is_some()
            {
                return true;
            }
            let motion = &self.shared.motion;
            let id = self.shared.state.last_id + 1;
            let region = newcomer
                .place
                .filter(|place| self.shared.program.scene.places[place.0 as usize].region.is_some());
            let mut random = Stream::new(self.shared.state.seed, Drawer::Newcomer(id));
            let inside = region.and_then(|place| {
                Some(motion.beside(place, motion.free_spot_in(place, radius, &mut || random.unit())?))
            });
            let near =
                || Some(Location::new(newcomer.point.floor, motion.free_spot_near(newcomer.point, radius)?));
            let Some(spot) = inside.or_else(near) else {
                full_at = Some((newcomer.point, radius));
                return true;
            };
            let groups = &self.shared.state.groups;
            let joins = groups.slot_of(group).map(|slot| groups.speaker(slot));
            let birth = Birth {
                joins,
                machine: Some(newcomer.machine),
                arguments: &newcomer.arguments,
                ..Birth::default()
            };
            let physique = Physique { speed, radius, ..Physique::USUAL };
            admitted = self.add_agent(Berth::Ground(spot), physique, birth).map(drop);
            false
        });
        // Working out an attribute may have spawned more.
        self.population.newcomers.splice(..0, newcomers);
        admitted
    }

    /// Draws the figures of a group's member. One outside its limits is brought within them.
    pub fn draw_physique(&mut self, group: usize, ordinal: u64) -> Result<Physique, Fault> {
        let declared = &self.shared.program.scene.groups[group];
        let body = declared.draw_body;
        let style = declared.draw_style;
        let span = declared.span;
        let own = declared
            .rate
            .is_some()
            .then(|| Stream::new(self.shared.state.seed, Drawer::Arrival(group, ordinal)));
        let mut random = Stream::new(self.shared.state.seed, Drawer::Member(group, ordinal));
        let mut draw = |function, names: &str, ranges: [RangeInclusive<f64>; 2]| {
            let values = self.scripts.evaluate(self.shared, self.log, function, &mut random, span)?;
            if !values.iter().all(|value| value.is_finite()) {
                return Err(self.shared.scene_fault(format!("a member's {names} is NaN or infinite"), span));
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
        Ok(Physique { speed, radius, style, random: own })
    }

    /// Whether a group is of a pattern, and its own agent must come before the next member.
    pub fn lacks_head(&self, family: usize, group: u32) -> bool {
        matches!(self.shared.program.scene.groups[family].kind, Some(Kind::Pattern(..)))
            && self.shared.state.groups[group].agent.is_none()
    }

    /// `group` is the slot of the declared group `family`, or of one of its parties.
    pub fn add_member(
        &mut self,
        family: usize,
        group: u32,
        at: Berth,
        physique: Physique,
    ) -> Result<(), Fault> {
        let program = self.shared.program.clone();
        let declared = &program.scene.groups[family];
        let add = |system: &mut Self, birth: Birth| {
            // A pattern's head is no member.
            let physique = Physique { random: birth.group.and(physique.random), ..physique };
            system
                .commit()
                .reserve(birth.machine)
                .map_err(|message| system.shared.scene_fault(message, declared.span))?;
            system.add_agent(at, physique, birth)
        };
        let member = Birth { group: Some(group), ..Birth::default() };
        let (head, pattern) = match (declared.kind, declared.runs) {
            (Some(Kind::Pattern(head, pattern)), _) => (head, pattern),
            (Some(Kind::Archetype(archetype)), _) => {
                return add(self, Birth { machine: Some(archetype), ..member }).map(drop);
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
        let head = match self.shared.state.groups[group].agent {
            Some(head) => head,
            None => {
                let kin = Some(Kin { group: self.shared.state.groups[group].value, ..Kin::default() });
                let head = add(self, Birth { machine: Some(head), kin, ..Birth::default() })?;
                self.population.patterns.found(head, pattern);
                *self.shared.state.groups[group].agent.insert(head)
            }
        };
        let seat = self.population.patterns.next_seat(head, &program.agents.patterns);
        let kin = Some(Kin { parent: seat.parent, head, ..Kin::default() });
        let agent = add(self, Birth { machine: Some(seat.archetype), kin, ..member })?;
        self.shared.state.kin[head.slot().0 as usize].members += 1;
        self.population.patterns.take_seat(agent, seat, &program.agents.patterns);
        Ok(())
    }

    fn add_agent(
        &mut self,
        at: Berth,
        Physique { speed, radius, style, random }: Physique,
        birth: Birth,
    ) -> Result<Handle, Fault> {
        let id = self.shared.state.last_id + 1;
        let seed = self.shared.state.seed;
        let [random, errands] = match random {
            Some(random) => [random, random.branch(0)],
            None => [Drawer::Agent(id), Drawer::Errands(id)].map(|drawer| Stream::new(seed, drawer)),
        };
        // This may fail, so it comes before any change.
        let member = self.draw_member(birth.group, errands)?;
        self.shared.state.last_id = id;
        let table = self.commit().table_of(birth.machine);
        let motion = &mut self.shared.motion;
        let slot = match at {
            Berth::Ground(at) => motion.add(at.floor, Body { id, position: at.position, radius, speed }),
            Berth::Lane { spot, measures, manner, line } => {
                motion.add_vehicle(id, measures, manner, spot, line)
            }
        };
        motion.set_style(slot, style);
        let agent = Handle::new(id, slot);
        let index = slot.0 as usize;
        let unread_from = self.shared.next_step();
        let agent_state =
            AgentState { speed, arguments: birth.launch, unread_from, ..AgentState::new(agent, random) };
        let resident = Resident {
            agent,
            group: None,
            table: table as u32,
            row: self.tables[table].push(agent_state, birth.arguments),
        };
        let shared = &mut self.shared;
        shared.state.residents.resize(shared.state.residents.len().max(index + 1), Resident::default());
        shared.state.residents[index] = resident;
        shared.slots.insert(id, slot);
        if let Some(kin) = birth.kin {
            shared.state.kin.resize(shared.state.kin.len().max(index + 1), Kin::default());
            shared.state.kin[index] =
                Kin { head: if kin.head == Handle::NONE { agent } else { kin.head }, ..kin };
        }
        if let Berth::Lane { .. } = at {
            shared.state.vehicles.resize(shared.state.vehicles.len().max(index + 1), false);
            shared.state.vehicles[index] = true;
        }
        let is_person = shared.is_person(agent);
        shared.population += usize::from(is_person);
        self.tally.spawned += u64::from(is_person);
        if !shared.is_bodiless(agent) {
            self.log.record(
                self.shared,
                id,
                Happening::Spawn {
                    group: birth.group.or(birth.joins).map(|group| self.shared.state.groups[group].name),
                },
            );
        } else {
            shared.motion.set_ghost(slot, true);
        }
        self.scheduler.enrol(agent);
        self.enrol(agent, birth.group, member);
        if let Some(group) = birth.joins {
            self.members().join(agent, group);
        }
        if let Some((initialise, size)) = self
            .shared
            .archetype_of(&resident)
            .map(|archetype| (archetype.initialise, archetype.published.len()))
        {
            let roster = &mut self.shared.rosters[table];
            roster.agents.push(agent);
            roster.words.resize(roster.words.len() + size, 0);
            roster.embodied += usize::from(is_person);
            self.commit().run_for(agent, initialise);
        }
        Ok(agent)
    }

    /// Makes a new agent's record as a member, whether it is in a group or not.
    fn draw_member(&mut self, group: Option<u32>, mut random: Stream) -> Result<Member, Fault> {
        let family = group.and_then(|group| self.shared.state.groups[group].name.family);
        let domination =
            match family.and_then(|family| self.shared.program.scene.groups[family as usize].domination) {
                Some(amount) => self.scripts.draw(self.shared, self.log, amount, &mut random)?,
                None => random.unit(),
            };
        let home = group.map_or(0, |group| self.shared.state.groups[group].value);
        Ok(Member { random, domination, family, home, ..Member::default() })
    }

    fn enrol(&mut self, agent: Handle, group: Option<u32>, member: Member) {
        let members = &mut self.crowd.members;
        members.resize(members.len().max(agent.slot().0 as usize + 1), Member::default());
        *self.crowd.member(agent) = member;
        if let Some(group) = group.filter(|&group| !self.crowd.conduct(group).has_had_members) {
            // Rules that held while it waited to appear are news to it.
            self.members().reset_frame(group);
        }
        self.members().set_group(agent, group);
    }
}
