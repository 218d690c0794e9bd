//! Commits effects: prints, writes, spawns and all else that a script cannot do while others decide.

use crowdc_compiler::frame::header;
use crowdc_compiler::ir::{FunctionId, GlobalWrite};
use crowdc_compiler::limits;
use crowdc_compiler::program::MachineId;

use crate::engine::context::Context;
use crate::engine::effects::{Author, Batch, Driving, Effect, Effects, Origin, Steering};
use crate::engine::scripts::Scripts;
use crate::engine::worker::Worker;
use crate::error::Fault;
use crate::state::agent::Direction;
use crate::state::crowd::Crowd;
use crate::state::focus::Foci;
use crate::state::handle::Handle;
use crate::state::log::Log;
use crate::state::objects::Objects;
use crate::state::population::{Newcomer, Population};
use crate::state::records::Records;
use crate::state::shared::{Shared, written};
use crate::state::table::{Tables, push_frame};
use crate::systems::failed_turns::reconcile;
use crate::systems::groups::members::Members;
use crate::systems::list_changes::ListChanges;
use crate::systems::objects::mechanics::Mechanics;

/// So many more orders than usual that their memory is worth giving back.
const SURGE: usize = 1 << 16;

/// The effects of one step, in the order in which they are committed. The buffers are used again in each step.
#[derive(Default)]
pub struct PendingEffects {
    /// By worker.
    effects: Vec<Effects>,
    /// Each with the index of the worker that has its effects.
    batches: Vec<(Batch, usize)>,
    /// How many orders the step before gave to bodies.
    last_steerings: usize,
}

/// Applies the effects that scripts have left.
pub struct Commit<'w> {
    pub shared: &'w mut Shared,
    pub tables: &'w mut Tables,
    pub crowd: &'w mut Crowd,
    pub objects: &'w mut Objects,
    pub log: &'w mut Log,
    pub scripts: &'w mut Scripts,
    pub population: &'w mut Population,
    pub foci: &'w mut Foci,
    pub records: &'w mut Records,
}

impl PendingEffects {
    pub fn collect(&mut self, workers: &mut [Worker], shared: &mut Shared) {
        self.effects.resize_with(workers.len(), Effects::default);
        self.batches.clear();
        for (index, (worker, effects)) in workers.iter_mut().zip(&mut self.effects).enumerate() {
            effects.clear();
            std::mem::swap(&mut worker.scratch.effects, effects);
            self.batches.extend(effects.batches.drain(..).map(|batch| (batch, index)));
        }
        // This sort finds the runs that the workers have sorted.
        self.batches.sort_by_key(|(batch, _)| batch.order());
        if shared.errors.interruption.is_some() || self.effects.iter().any(|effects| effects.has_fault) {
            reconcile(shared, &mut self.effects, &mut self.batches);
        }
    }
}

impl Commit<'_> {
    /// Forgets the events that have arrived. Call it once in each step, before any effect is committed.
    pub fn turn_over_events(&mut self) {
        self.shared.state.broadcasts.arriving.clear();
        self.forget_read_sendings();
        self.call_sources();
    }

    /// Commits all but the orders to bodies, in the order of the agents' ids. A fault in the groups' goals comes after
    /// the effects of the scenarios, which ran before.
    pub fn commit_effects(&mut self, pending: &PendingEffects, mut goals_fault: Option<Fault>) {
        for &(table, at, word) in pending.effects.iter().flat_map(|effects| &effects.publications) {
            self.shared.rosters[table as usize].words[at] = word;
        }
        let mut lists = ListChanges::default();
        if pending.effects.iter().any(|effects| effects.changes_lists) {
            for (batch, worker) in &pending.batches {
                let effects = &pending.effects[*worker];
                lists.gather(batch, &effects.list[batch.effects.clone()], effects);
            }
            lists.follow_owners(self);
        }
        let mut printed_before_fault = None;
        let mut raise = |system: &mut Self, fault| {
            system.shared.errors.raise(fault);
            if system.shared.errors.fatal.is_some() {
                printed_before_fault.get_or_insert(system.log.printed.len());
            }
        };
        let first_agent = pending.batches.partition_point(|(batch, _)| batch.agent == Handle::NONE);
        for batches in <[_; 2]>::from(pending.batches.split_at(first_agent)) {
            for (batch, worker) in batches {
                let effects = &pending.effects[*worker];
                for effect in &effects.list[batch.effects.clone()] {
                    if let Err(fault) = self.commit_effect(effect, batch, effects) {
                        raise(self, fault);
                    }
                }
            }
            if let Some(fault) = goals_fault.take() {
                raise(self, fault);
            }
        }
        if let Some(length) = printed_before_fault {
            let later = self.log.printed.split_off(length);
            self.shared.errors.interrupt().printed.insert_str(0, &later);
        }
        lists.commit(self);
    }

    pub fn commit_orders(&mut self, pending: &mut PendingEffects) {
        for effects in &pending.effects {
            self.commit_steerings(effects);
        }
        // The first step gives everybody an order, and later ones need not keep room for that.
        let steerings = pending.effects.iter().map(|effects| effects.steerings.len()).sum();
        if steerings > SURGE + 4 * std::mem::replace(&mut pending.last_steerings, steerings) {
            pending.effects.clear();
        }
    }
}

impl Commit<'_> {
    pub fn mechanics(&mut self) -> Mechanics<'_> {
        Mechanics {
            shared: self.shared,
            tables: self.tables,
            crowd: self.crowd,
            objects: self.objects,
            log: self.log,
        }
    }

    pub fn members(&mut self) -> Members<'_> {
        Members {
            shared: self.shared,
            tables: self.tables,
            crowd: self.crowd,
            objects: self.objects,
            log: self.log,
        }
    }

    pub fn table_of(&self, machine: Option<MachineId>) -> usize {
        let program = &self.shared.program;
        program.scene.scenarios.len() + machine.map_or(program.machines.len(), |machine| machine.0 as usize)
    }

    fn frame_bytes_of(&self, machine: Option<MachineId>) -> u64 {
        8 * self.tables[self.table_of(machine)].frame_size as u64
    }

    /// Counts one more agent against the limits, or says which it would pass.
    pub fn reserve(&mut self, machine: Option<MachineId>) -> Result<(), String> {
        let bytes = self.population.frame_bytes + self.frame_bytes_of(machine);
        if (self.shared.population + self.population.patterns.heads() + self.population.newcomers.len())
            as u64
            >= limits::AGENTS
        {
            return Err(format!("there would be more than {} agents", limits::AGENTS));
        }
        if bytes > limits::CROWD_BYTES {
            return Err(format!(
                "the agents' variables would take more than {} GB",
                limits::CROWD_BYTES >> 30
            ));
        }
        self.population.frame_bytes = bytes;
        Ok(())
    }

    fn announce(&mut self, newcomer: Newcomer) -> Result<(), String> {
        self.reserve(Some(newcomer.machine))?;
        self.population.newcomers.push(newcomer);
        Ok(())
    }

    /// Runs code of an agent's type between two steps of deciding, and commits its effects. A fault is raised.
    pub fn run_for(&mut self, agent: Handle, function: FunctionId) {
        let resident = self.shared.resident_in(agent.slot());
        let (frame, agent_state) = self.tables[resident.table as usize].parts(resident.row);
        let mut context = Context::new(self.shared, agent_state, &mut self.scripts.worker.scratch);
        // A fault is among the effects.
        _ = self.scripts.engine.run(function, None, frame, &mut self.scripts.worker.stacks, &mut context);
        if context.agent_state.orders_changed {
            context.pass_on_orders();
        }
        self.publish(resident.table, resident.row);
        if let Err(fault) = self.commit_alone(agent, Author::Table(resident.table)) {
            self.shared.errors.raise(fault);
        }
    }

    /// Copies an agent's attributes to its roster, where others read them.
    pub fn publish(&mut self, table: u32, row: u32) {
        let machine = self.shared.machine_of(table).map(|id| self.shared.program.machine(id));
        let published = machine
            .and_then(|machine| machine.archetype.as_ref())
            .map_or(&[][..], |archetype| &archetype.published);
        let frame = self.tables[table as usize].frame(row);
        let words = &mut self.shared.rosters[table as usize].words;
        for (word, &at) in words[row as usize * published.len()..].iter_mut().zip(published) {
            *word = frame[at as usize];
        }
    }

    /// Writes or adds to another agent's attribute. It fails if an integer overflows.
    fn write_attribute(
        &mut self,
        agent: Handle,
        attribute: u32,
        word: u32,
        how: GlobalWrite,
        value: u64,
    ) -> Result<(), String> {
        let resident = self.shared.resident_in(agent.slot());
        let Some(first) = self.shared.published_at(&resident, attribute) else { return Ok(()) };
        let shown = &mut self.shared.rosters[resident.table as usize].words[first + word as usize];
        *shown = written(*shown, how, value)?;
        let table = &mut self.tables[resident.table as usize];
        table.wake(resident.row);
        table.parts(resident.row).0
            [(self.shared.program.agents.attributes[attribute as usize].1 + word) as usize] = *shown;
        Ok(())
    }

    pub fn fault_of(&self, culprit: &Batch, origin: Origin, message: String) -> Fault {
        let program = &self.shared.program;
        let machine = match culprit.author {
            Author::Rule(_) | Author::Process(..) => None,
            Author::Table(table) => {
                let table = &self.tables[table as usize];
                let row = self.shared.resident(culprit.agent).map_or(0, |it| it.row);
                let directed = table.agent_states[row as usize]
                    .direction
                    .as_ref()
                    .and_then(|direction| direction.running.as_ref());
                let (root, frame, offset) = match (origin.machine.checked_sub(Direction::BASE), directed) {
                    (Some(offset), Some((root, frame))) => (Some(*root), &frame[..], offset),
                    (Some(_), None) => (None, &[][..], 0),
                    (None, _) => (table.machine, table.frame(row), origin.machine),
                };
                root.map(|root| program.machine(program.machine_at(root, offset))).map(|machine| {
                    let state = machine.states.get(frame[(offset + header::STATE) as usize] as usize);
                    (machine.name.clone(), state.map_or("none".into(), String::clone))
                })
            }
        };
        let behavior = if let Author::Process(object, routine) = culprit.author {
            Some(Box::new((
                self.shared.object(object).name.clone(),
                program.strings[program.objects.routine(routine).name as usize].clone(),
            )))
        } else {
            None
        };
        let agent = (culprit.agent != Handle::NONE).then(|| culprit.agent.id());
        Fault {
            message,
            span: program.sites[origin.site.0 as usize],
            step: self.shared.state.step,
            agent,
            machine,
            behavior,
        }
    }

    /// Commits the effects of code that has just run by itself, outside a step.
    pub fn commit_now(&mut self, agent: Handle, author: Author) -> Result<(), Fault> {
        self.commit_alone(agent, author)?;
        self.shared.errors.refuse()
    }

    fn commit_alone(&mut self, agent: Handle, author: Author) -> Result<(), Fault> {
        let (mut effects, batch) = (
            std::mem::take(&mut self.scripts.worker.scratch.effects),
            Batch { agent, author, effects: 0..0 },
        );
        effects.list.iter().try_for_each(|effect| self.commit_effect(effect, &batch, &effects))?;
        ListChanges::of(&batch, &effects).commit(self);
        self.commit_steerings(&effects);
        effects.clear();
        self.scripts.worker.scratch.effects = effects;
        Ok(())
    }

    pub fn commit_steerings(&mut self, effects: &Effects) {
        for &(slot, steering) in &effects.steerings {
            let agent_state = self.tables.agent(self.shared, self.shared.agent_in(slot));
            match steering {
                Steering::Order => {
                    let order = agent_state.body_order;
                    let concerned = agent_state.concerns_objects().then_some(agent_state.agent);
                    self.objects.unsettled.extend(concerned);
                    self.shared.motion.order(slot, order);
                }
                Steering::Waiting => self.shared.may_have_waiters = true,
                Steering::Speed => self.shared.motion.set_speed(slot, agent_state.speed),
                Steering::Face(direction) => self.shared.motion.face(slot, direction),
            }
        }
    }

    pub fn commit_effect(&mut self, effect: &Effect, from: &Batch, effects: &Effects) -> Result<(), Fault> {
        match *effect {
            Effect::Print(ref line) => self.log.printed.push_str(&effects.text[line.clone()]),
            Effect::Trace(ref happening) => self.log.record(self.shared, from.agent.id(), happening.clone()),
            Effect::WriteGlobal { offset, how, value, origin } => {
                self.shared
                    .write_global(offset as usize, how, value)
                    .map_err(|why| self.fault_of(from, origin, why))?;
            }
            Effect::Cue(cue) => self.shared.motion.cue(from.agent.slot(), cue),
            Effect::Drive(driving) => {
                let (motion, body) = (&mut self.shared.motion, from.agent.slot());
                match driving {
                    Driving::LimitFactor(factor) => motion.change_manner(body, |it| it.limit_factor = factor),
                    Driving::RunsAmber(runs) => motion.change_manner(body, |it| it.runs_amber = runs),
                    Driving::GivesUp(gives_up) => motion.change_manner(body, |it| it.gives_up = gives_up),
                    Driving::DriveOff => motion.drive_off(body),
                    Driving::Doors(are_open) => motion.set_doors(body, are_open),
                }
            }
            Effect::SetPhase(signal, phase) => self.shared.motion.set_phase(signal, phase),
            // `ListChanges` has it.
            Effect::EditList { .. } => {}
            Effect::Send { event, audience, detail, ref values } => {
                self.send(from, event, audience, detail, &effects.words[values.clone()])
            }
            Effect::Spawn { machine, ref arguments, at, ref options, origin } => {
                let newcomer =
                    Newcomer::new(self.shared, machine, &effects.words[arguments.clone()], at, **options);
                self.announce(newcomer).map_err(|why| self.fault_of(from, origin, why))?;
            }
            Effect::WriteAttribute { agent, attribute, word, how, value, origin } => {
                self.write_attribute(agent, attribute, word, how, value)
                    .map_err(|why| self.fault_of(from, origin, why))?;
            }
            Effect::Direct { agent, machine, ref arguments } => {
                if let Some(&resident) = self.shared.resident(agent) {
                    let mut frame = Vec::new();
                    let next_step = self.shared.next_step();
                    push_frame(
                        &mut frame,
                        self.shared.program.frame_size(machine),
                        &effects.words[arguments.clone()],
                    );
                    // It hears what arrives from this step on, however late its first turn comes.
                    frame[header::ENTERED_AT as usize] = next_step;
                    let table = &mut self.tables[resident.table as usize];
                    if !table.has_work(resident.row) {
                        table.unserved_from[resident.row as usize] = next_step;
                        table.wake(resident.row).unread_from = next_step;
                    }
                    table.wake(resident.row).direction.get_or_insert_default().next = Some((machine, frame));
                    self.shared.state.directed.insert(agent);
                    if let Some(group) = resident.group {
                        self.crowd.wake(agent, group);
                    }
                }
            }
            Effect::Released => {
                if self
                    .tables
                    .agent(self.shared, from.agent)
                    .direction
                    .as_ref()
                    .is_none_or(|direction| direction.next.is_none())
                {
                    self.shared.state.directed.remove(&from.agent);
                }
            }
            Effect::Focus(focus, range, origin) => {
                self.foci.set(focus, range).map_err(|why| self.fault_of(from, origin, why))?
            }
            Effect::Leave => self.crowd.leavers.push(from.agent),
            Effect::Membership(change) => {
                self.members().change_membership(from.agent, from.tested_group(), change)
            }
            Effect::SetClosed(place, closed) => {
                self.shared.state.has_opened |= !closed && self.shared.motion.is_closed(place);
                self.objects.has_closed |= closed && !self.shared.motion.is_closed(place);
                self.shared.motion.set_closed(place, closed);
            }
            Effect::SetSpeedFactor(place, factor) => {
                self.shared.resurface(place, |it| it.speed_factor = Some(factor))
            }
            Effect::SetCost(place, cost) => self.shared.resurface(place, |it| it.cost = Some(cost)),
            Effect::Operate { object, request, ref arguments, origin } => {
                self.mechanics()
                    .operate(from.agent, object, request, &effects.words[arguments.clone()])
                    .map_err(|why| self.fault_of(from, origin, why))?;
            }
            Effect::Call { function, ref arguments, origin } => {
                self.shared
                    .call_extern(function, &effects.words[arguments.clone()], &effects.text)
                    .map_err(|why| self.fault_of(from, origin, why))?;
            }
            Effect::Record { ref name, value, origin } => {
                self.records
                    .add(&effects.text[name.clone()], value)
                    .map_err(|why| self.fault_of(from, origin, why))?;
            }
            Effect::Ask(..) => unreachable!("a process lands what it asks for itself"),
            Effect::Finish => self.shared.state.is_finished = true,
            Effect::Fault(ref why, origin) => return Err(self.fault_of(from, origin, why.clone())),
        }
        Ok(())
    }
}
