//! Migrates agents and scenarios to an edited program: each into the table of its machine, with its orders and its events.

use crowdc_compiler::frame::header;
use crowdc_compiler::ir::Progress;
use crowdc_compiler::program::MachineId;
use crowdc_motion as motion;

use crate::migrate::frames::{Fixup, Relocation};
use crate::migrate::id_map::IdMap;
use crate::migrate::losses::Holder;
use crate::state::Saved;
use crate::state::agent::{Action, AgentState, Direction};
use crate::state::handle::{Destination, Handle};
use crate::state::orders::{Level, Wish};
use crate::state::table::{Table, Tables, push_frame};

/// A fixup, with whose frame it is for.
pub struct Repair {
    pub table: u32,
    pub row: u32,
    /// Whether that is of a machine from `direct`.
    pub is_directed: bool,
    pub fixup: Fixup,
}

impl IdMap {
    /// Appends a frame for the machine `new`, migrated from `old`. With no old frame, the machine starts afresh.
    pub fn new_frame(
        &mut self,
        old: Option<(MachineId, &[u64])>,
        new: MachineId,
        frames: &mut Vec<u64>,
        relocation: &mut Relocation,
    ) {
        let start = frames.len();
        push_frame(frames, self.program.frame_size(new), &[]);
        match old {
            Some((old, frame)) => {
                self.migrate_frame(
                    [self.old.machines[old.0 as usize].layout, self.program.machine(new).layout],
                    frame,
                    &mut frames[start..],
                    relocation,
                );
            }
            None => {
                let live = &self.program.machine(new).live;
                let attributes = (0..live.variables.len() as u64)
                    .map(|index| (live.renew, Some(index)))
                    .chain([(live.adopt, None)]);
                let calls = attributes.filter(|_| self.program.machine(new).archetype.is_some());
                relocation.fixups.extend(calls.filter_map(|(function, argument)| {
                    Some(Fixup { function: function?, argument, offset: 0 })
                }));
            }
        }
    }

    /// What an agent that ran `old` runs now, and whether it keeps its frame. It follows its group's declaration.
    fn root_for(
        &mut self,
        old: Option<MachineId>,
        family: Option<u32>,
    ) -> Result<(Option<MachineId>, bool), String> {
        let same = old.and_then(|old| self.root(old));
        let group =
            family.filter(|&it| self.old.groups[it as usize].root == old).and_then(|it| self.family(it));
        let is_archetype =
            |id: Option<MachineId>| id.is_some_and(|id| self.program.machine(id).archetype.is_some());
        let key = |id: MachineId| &self.old.machines[id.0 as usize].key;
        match (
            group.map(|group| {
                (&self.program.scene.groups[group as usize], self.new.groups[group as usize].root)
            }),
            old,
        ) {
            (Some((group, None)), _) if group.kind.is_some() => {
                Err(format!("`{}` cannot become a pattern while it has members", group.name))
            }
            (Some((_, root)), _) if root == same && old.is_some() == same.is_some() => Ok((root, true)),
            (Some((group, root)), _) => {
                let keeps = is_archetype(root) && old.is_some_and(|old| key(old).contains(' '));
                self.note(format!(
                    "the members of `{}` {}",
                    group.name,
                    if keeps { "change their type" } else { "start over, as it runs something else" }
                ));
                Ok((root, keeps))
            }
            (None, Some(old)) if same.is_none() => Err(
                match key(old)
                    .split_once(" OF ")
                    .and_then(|(group, rest)| Some((group, rest.split_once(": ")?.1)))
                {
                    Some((group, types)) => format!(
                        "some of `{group}` are of `{types}`, which its pattern must go on dealing while they are there"
                    ),
                    None => format!(
                        "agents still run `{}`, which this takes away",
                        key(old).trim_start_matches("AGENT ")
                    ),
                },
            ),
            (None, _) => Ok((same, true)),
        }
    }

    pub(super) fn migrate_agent(
        &mut self,
        agent_state: &mut AgentState,
        own: &Relocation,
        directed: &Relocation,
    ) {
        agent_state.inbox.renumber(|event| self.event(event));
        if let motion::Order::GoTo(target) = agent_state.body_order {
            agent_state.body_order = self.target(target).map_or(motion::Order::Stand, motion::Order::GoTo);
        }
        agent_state.set_trapped(agent_state.trapped.as_deref().and_then(|&goal| self.destination(goal)));
        if let Some(point) = &mut agent_state.drawn_point {
            **point = self.nearest_location(**point);
        }
        let moved = |offset: u32| match offset.checked_sub(Direction::BASE) {
            Some(inner) => directed.moved(inner).map(|new| new + Direction::BASE),
            None => own.moved(offset),
        };
        agent_state.actions.retain_mut(|Action { name, owner, .. }| {
            *name = self.string(*name);
            owner.as_mut().is_none_or(|owner| moved(*owner).map(|new| *owner = new).is_some())
        });
        if let Some(body_language) = &mut agent_state.body_language {
            self.migrate_body_language(body_language);
        }
        if let Some(sendings) = &mut agent_state.sendings {
            sendings.arrived.retain_mut(|sending| self.migrate_sending(sending));
            sendings.backlogs.retain_mut(|backlog| {
                backlog.pending.retain_mut(|sending| self.migrate_sending(sending));
                let new = moved(backlog.machine).zip(self.event(backlog.event));
                new.map(|new| (backlog.machine, backlog.event) = new).is_some()
            });
        }
        let before = agent_state.orders.0.len();
        agent_state.orders.0.retain_mut(|order| {
            let wish = match order.wish {
                Wish::Reach(destination) => self.destination(destination).map(Wish::Reach),
                Wish::Use(wish) => {
                    let arguments = agent_state
                        .uses
                        .iter_mut()
                        .flat_map(|uses| &mut uses.arguments)
                        .find(|(ticket, _)| *ticket == wish.ticket);
                    if let Some(((_, words), &routine)) =
                        arguments.zip(self.old.requests[wish.request as usize].routines.first())
                    {
                        self.arguments(routine, words);
                    }
                    self.wish_to_use(wish).map(Wish::Use)
                }
                other => Some(other),
            };
            agent_state.orders_changed |= wish.is_none();
            if wish.is_none() && order.is_unfinished() {
                self.note_lost_goal(agent_state.agent.id(), order.wish);
            }
            (order.wish, order.progress) =
                wish.map_or((Wish::Reach(Destination::Nowhere), Progress::Failed), |it| (it, order.progress));
            if !matches!(order.level, Level::Scripted | Level::Directed) {
                return true;
            }
            let places = moved(order.machine).zip(moved(order.owner));
            (order.machine, order.owner) = places.unwrap_or((u32::MAX, u32::MAX));
            places.is_some() || !order.is_unfinished()
        });
        agent_state.orders_changed |= agent_state.orders.0.len() < before;
        let of_direction = agent_state.direction.as_mut().and_then(|direction| direction.resources.as_mut());
        for (resources, relocation) in [(agent_state.resources.as_mut(), own), (of_direction, directed)] {
            if let Some(it) = resources.filter(|_| !relocation.is_in_place) {
                it.move_waiters(|old| relocation.moved(old).filter(|_| relocation.waiting.contains(&old)))
            }
        }
    }

    pub(super) fn migrate_direction(
        &mut self,
        agent_state: &mut AgentState,
        relocation: &mut Relocation,
    ) -> Result<(), String> {
        let Some(Direction { running, next, .. }) = agent_state.direction.as_deref_mut() else {
            return Ok(());
        };
        self.program.agents.directs = true;
        for (id, frame) in running.iter_mut().chain(next) {
            let gone = |id_map: &IdMap| {
                format!(
                    "an actor still runs `{}`, which this takes away",
                    id_map.old.machines[id.0 as usize].key
                )
            };
            let new = self.root(*id).ok_or_else(|| gone(self))?;
            let old = std::mem::take(frame);
            self.new_frame(Some((*id, &old)), new, frame, relocation);
            *id = new;
        }
        Ok(())
    }

    /// Moves each agent into the table of its machine in the new program. Agents who `leave` keep no machine. The
    /// error says why the edit is refused.
    pub fn migrate_tables(
        &mut self,
        saved: &mut Saved,
        leave: impl Fn(Handle) -> bool,
    ) -> Result<Vec<Repair>, String> {
        let olds = std::mem::replace(
            &mut saved.systems.tables,
            Tables(Table::all(&self.program, saved.shared.seed, saved.shared.step)),
        );
        let first_table = self.new.scenarios.len();
        let mut repairs = Vec::new();
        let mut own = Relocation::default();
        let mut directed = Relocation::default();
        for (index, mut old) in olds.0.into_iter().enumerate() {
            for (row, mut agent_state) in std::mem::take(&mut old.agent_states).into_iter().enumerate() {
                let slot = agent_state.agent.slot().0 as usize;
                let (table, launch, keeps) = match self.scenarios.get(index) {
                    Some(None) => {
                        self.note(format!(
                            "the scenario `{}` has been taken out",
                            self.old.machines[self.old.scenarios[index].0 as usize].key
                        ));
                        continue;
                    }
                    Some(&Some(new)) => {
                        saved.systems.tables[new as usize].remove(0);
                        (new as usize, Some(self.program.scene.scenarios[new as usize]), true)
                    }
                    None => {
                        let family = saved.systems.crowd.members[slot].family;
                        let (root, keeps) = if leave(agent_state.agent) {
                            (None, false)
                        } else {
                            self.root_for(old.machine, family)?
                        };
                        let launch =
                            family.and_then(|it| self.program.scene.groups[self.family(it)? as usize].runs);
                        (
                            first_table + root.map_or(self.program.machines.len(), |root| root.0 as usize),
                            launch,
                            keeps,
                        )
                    }
                };
                let new = &mut saved.systems.tables[table];
                // Mostly they all go the same way.
                if row == 0 {
                    new.reserve(old.wakes.len());
                }
                for relocation in [&mut own, &mut directed] {
                    relocation.clear();
                }
                self.losses.holder = Holder::Agent(agent_state.agent.id());
                match new.machine {
                    Some(machine) => self.new_frame(
                        old.machine.filter(|_| keeps).zip(Some(old.frame(row as u32))),
                        machine,
                        &mut new.frames,
                        &mut own,
                    ),
                    None => new.frames.push(0),
                }
                agent_state.arguments = launch
                    .filter(|_| !keeps || agent_state.arguments.is_some())
                    .map(|launch| launch.arguments);
                if !keeps {
                    agent_state.unread_from = saved.shared.step;
                }
                self.migrate_direction(&mut agent_state, &mut directed)?;
                self.migrate_agent(&mut agent_state, &own, &directed);
                let table = table as u32;
                let new_row = new.agent_states.len() as u32;
                for (relocation, is_directed) in [(&own, false), (&directed, true)] {
                    repairs.extend(relocation.fixups.iter().map(|&fixup| Repair {
                        table,
                        row: new_row,
                        is_directed,
                        fixup,
                    }));
                }
                if agent_state.agent != Handle::NONE {
                    (saved.shared.residents[slot].table, saved.shared.residents[slot].row) = (table, new_row);
                }
                new.unserved_from.push(if saved.turn.is_some() {
                    old.unserved_from[row]
                } else {
                    saved.shared.step
                });
                new.agent_states.push(agent_state);
                new.wakes.push(0);
            }
        }
        self.migrate_newcomers(saved)?;
        Ok(repairs)
    }

    pub(super) fn migrate_newcomers(&mut self, saved: &mut Saved) -> Result<(), String> {
        self.losses.holder = Holder::Nobody;
        for newcomer in &mut saved.systems.population.newcomers {
            let old = newcomer.machine;
            let mut frame = Vec::new();
            let mut new = Vec::new();
            newcomer.machine = self.root_for(Some(old), None)?.0.unwrap_or(old);
            push_frame(
                &mut frame,
                self.old.layouts[self.old.machines[old.0 as usize].layout.0 as usize].size as usize,
                &newcomer.arguments,
            );
            self.new_frame(Some((old, &frame)), newcomer.machine, &mut new, &mut Relocation::default());
            newcomer.arguments = new.split_off(header::SIZE as usize);
            newcomer.options.group = self.group_value(newcomer.options.group);
            newcomer.place = newcomer.place.and_then(|it| self.place_id(it));
            newcomer.point = self.nearest_location(newcomer.point);
        }
        Ok(())
    }
}
