//! Makes a migrated state the world's own.

use std::collections::BTreeSet;
use std::sync::Arc;

use crowdc_compiler::Program;
use crowdc_compiler::frame::header;
use crowdc_compiler::scene::Group;
use crowdc_motion::PlaceId;
use glam::DVec2;

use crate::engine::context::Context;
use crate::engine::effects::Author;
use crate::engine::{Engine, Stacks, interpreter};
use crate::error::{Fault, INCONSISTENT, StartError};
use crate::externs::bind;
use crate::layout::{layout_of, motion_of, plan_problem};
use crate::migrate::agents::Repair;
use crate::migrate::frames::Fixup;
use crate::migrate::id_map::IdMap;
use crate::migrate::schema::Schema;
use crate::state::Saved;
use crate::state::agent::{AgentState, Direction};
use crate::state::census::Census;
use crate::state::errors::Errors;
use crate::state::handle::Handle;
use crate::state::kin::Roster;
use crate::state::log::{Loss, Lost};
use crate::state::objects::nearest::ObjectIndex;
use crate::state::random::{Drawer, Stream};
use crate::state::sight::heights_of;
use crate::state::table::is_alive;
use crate::systems::deciding::scheduler::Scheduler;
use crate::systems::orders::follow_orders;
use crate::world::World;
use crate::world::level::PreparedPlan;

/// What the world can keep of its motion.
#[derive(Copy, Clone, PartialEq)]
pub enum Keeping {
    Nothing,
    Routes,
    /// The state has no bodies of its own.
    RoutesAndBodies,
}

/// Where a state comes from, and so where its bodies are.
pub(super) enum Origin {
    /// The world's motion is of another run, or of another time.
    Snapshot,
    /// The world's motion has the plan that the bodies stood on.
    Edit,
    /// It also still has the bodies.
    Level { plan: Box<PreparedPlan>, keeps_tables: bool },
}

/// How many people the scene has in all.
pub(super) fn expected_people(program: &Program) -> usize {
    let people = program
        .scene
        .groups
        .iter()
        .filter(|group| group.vehicles.is_none())
        .filter_map(|group| group.size)
        .fold(0, u64::saturating_add);
    people.try_into().unwrap_or(usize::MAX)
}

/// Whether nothing is gone, has moved or has another number, and no tag has lost a place.
fn only_adds(id_map: &IdMap, old: &Program) -> bool {
    let mut tags = old.scene.tags.iter().zip(&id_map.program.scene.tags);
    id_map.keeps_numbers() && tags.all(|(old, new)| new.places.starts_with(&old.places))
}

/// Whether any group has an `AVOIDS`.
fn has_avoids(program: &Program) -> bool {
    let mut all = program.scene.groups.iter().map(|group| &group.avoids);
    all.any(|it| !(it.places.is_empty() && it.stairs.is_empty() && it.objects.is_empty()))
}

impl Keeping {
    pub fn between(present: &Schema, new: &Schema) -> Keeping {
        if (present.ground, &present.places, &present.levels) == (new.ground, &new.places, &new.levels)
            && present.has_same_tags(new)
        {
            Keeping::Routes
        } else {
            Keeping::Nothing
        }
    }

    /// What an edit can keep, given the id map from the world's present program.
    pub fn over(id_map: &IdMap) -> Keeping {
        let keeps_owners =
            (0..id_map.old.objects.len() as u32).all(|object| id_map.object(object) == Some(object));
        match Keeping::between(&id_map.old, &id_map.new) {
            Keeping::Routes if keeps_owners => Keeping::RoutesAndBodies,
            less => less,
        }
    }
}

impl World {
    /// Returns what had to be reset. After a failure the world may be in any state.
    pub(super) fn load(
        &mut self,
        mut id_map: IdMap,
        mut saved: Saved,
        keeping: Keeping,
        origin: Origin,
    ) -> Result<Vec<String>, StartError> {
        self.schema = None;
        let is_live = !matches!(origin, Origin::Snapshot);
        if is_live {
            id_map.locations.compare_ground(&self.shared.program.scene, &id_map.program.scene);
        }
        let (layout, prepared, keeps_tables) = match origin {
            Origin::Level { plan, keeps_tables } => (plan.layout, Some(plan.motion), keeps_tables),
            Origin::Snapshot | Origin::Edit => (layout_of(&id_map.program), None, false),
        };
        let is_changed = id_map.old.fingerprint != id_map.new.fingerprint;
        let externs = bind(&id_map.program, self.functions.as_deref()).map_err(StartError::Scene)?;
        let leavers = id_map.leavers(&saved);
        let is_torn = saved.is_torn;
        let only_adds = keeps_tables && only_adds(&id_map, &self.shared.program);
        let avoids = !keeps_tables || [&*self.shared.program, &id_map.program].into_iter().any(has_avoids);
        let repairs = match keeps_tables {
            true => id_map.migrate_tables_in_place(&mut saved, only_adds).map(|()| Vec::new()),
            false => id_map.migrate_tables(&mut saved, |agent| leavers.contains(&agent)),
        };
        let repairs = repairs.map_err(StartError::Refused)?;
        id_map.migrate_references(&mut saved, &leavers).map_err(StartError::Refused)?;
        let globals = id_map.migrate_globals(&mut saved.shared.globals);
        saved.systems.crowd.migrate(&mut saved.shared.groups, &mut id_map);
        let unfinished = saved.systems.objects.migrate(
            &mut saved.shared.object_words,
            &mut id_map,
            &layout,
            saved.shared.seed,
        );
        let traits = if is_changed { id_map.traits().map_err(StartError::Refused)? } else { Vec::new() };
        if id_map.has_unknown_id {
            return Err(StartError::Refused(INCONSISTENT.into()));
        }
        let kept: BTreeSet<_> =
            (0..id_map.old.groups.len() as u32).filter_map(|old| id_map.family(old)).collect();
        let mut notes = id_map.take_notes();
        let renumbering = prepared.is_some().then(|| id_map.renumbering());
        let mut old_motion = None;
        if keeping == Keeping::Nothing {
            let motion = prepared.map_or_else(|| motion_of(&id_map.program, &layout), Ok);
            let motion = motion
                .map_err(|error| StartError::Scene(vec![plan_problem(&id_map.program, &layout, &error)]))?;
            old_motion = Some(std::mem::replace(&mut self.shared.motion, motion)).filter(|_| is_live);
        }
        let keeps_routes = id_map.is_same_ground && id_map.old.has_same_tags(&id_map.new);
        let bodies = std::mem::take(&mut saved.bodies);
        self.take_state(Arc::new(id_map.program), saved, keeping, keeps_tables);
        match (keeping, old_motion.as_mut().zip(renumbering)) {
            (Keeping::RoutesAndBodies, _) => self.shared.motion.count_zones(),
            (_, Some((old, renumbering))) => self.shared.motion.take_bodies(old, &renumbering),
            (_, None) => self.shared.motion.load(bodies, keeps_routes),
        }
        let mut losses = id_map.losses.all;
        if let Some(old) = old_motion.filter(|_| !keeps_routes) {
            let lost = self.shared.motion.find_ground(&old, &id_map.locations.floors);
            let ids = lost.into_iter().map(|slot| self.shared.agent_in(slot).id());
            losses.extend(ids.map(|agent| Loss { step: 0, agent, lost: Lost::Ground }));
        }
        self.schema = Some(id_map.new);
        self.shared.externs = externs;
        if is_torn && self.shared.errors.interruption.is_some() {
            notes.push(format!(
                "a run-time error cut step {} short, so the turns that failed in it are taken again",
                self.shared.state.step
            ));
        } else if is_torn {
            notes.push(format!(
                "a run-time error cut step {} short, so that step is taken again",
                self.shared.state.step
            ));
            self.state.crowd.events.clear();
            self.remind_bodies();
        }
        // Those who leave in an interrupted step do so when it goes on.
        let leave_later = std::mem::replace(&mut self.state.crowd.leavers, leavers.into_iter().collect());
        self.renew_globals(globals).and_then(|()| self.repair(repairs)).map_err(StartError::Fault)?;
        if !keeps_tables {
            self.check_resources().map_err(StartError::Refused)?;
        }
        self.processes().finish_objects(unfinished).map_err(StartError::Fault)?;
        self.spawning().remove_leavers();
        if self.shared.is_stepping {
            self.state.crowd.leavers = leave_later;
        }
        self.shared.errors.refuse().map_err(StartError::Fault)?;
        self.members().update_groups();
        if avoids {
            self.members().renew_avoiding();
        }
        let program = self.shared.program.clone();
        for (family, old, new) in traits {
            if self.members().change_traits(family, &old, &new) {
                notes.push(format!(
                    "`{}` has its new goals and behaviours, from their beginning",
                    program.scene.groups[family as usize].name
                ));
            }
        }
        self.log.warnings.clear();
        self.spawning()
            .populate((0..program.scene.groups.len()).filter(|&family| !kept.contains(&(family as u32))))?;
        if !keeps_routes {
            self.movement().retry_walks();
            self.movement().wake_blocked_members();
            if !only_adds {
                self.members().wake_groups();
            }
        }
        losses.retain(|loss| loss.agent == 0 || self.shared.by_id(loss.agent).is_some());
        losses.sort_by_key(|loss| loss.agent);
        let step = self.shared.state.step;
        self.log.losses.extend(losses.into_iter().map(|loss| Loss { step, ..loss }));
        Ok(notes)
    }

    /// Takes all but the bodies. With `keeps_tables`, it has the agents that the world has had.
    fn take_state(&mut self, program: Arc<Program>, saved: Saved, keeping: Keeping, keeps_tables: bool) {
        if keeping == Keeping::Nothing || heights_of(&self.shared.program) != heights_of(&program) {
            self.shared.sight.take();
        }
        self.shared.program = program.clone();
        self.shared.state = saved.shared;
        let old = std::mem::replace(&mut self.state, saved.systems);
        self.state.tally.deciding = old.tally.deciding;
        self.state.tally.moving = old.tally.moving;
        self.fault = None;
        self.shared.is_stepping = saved.interruption.is_some();
        let stops_agents = self.shared.errors.stops_agents;
        self.shared.errors = Errors { stops_agents, interruption: saved.interruption, ..Errors::default() };
        if !keeps_tables {
            self.count_agents();
        }
        self.rebuild_caches();

        for place in (0..program.scene.places.len() as u32).map(PlaceId) {
            self.shared.motion.set_closed(place, saved.closed.contains(&place));
        }
        if keeping != Keeping::Nothing {
            self.state.objects.ground.keep_walls(old.objects.ground);
        }
        let has_opened = self.shared.state.has_opened;
        self.mechanics().lay_objects();
        self.shared.state.has_opened = has_opened;

        self.scripts.engine = Engine::Interpreter(program.clone());
        for worker in self.workers.iter_mut().chain([&mut self.scripts.worker]) {
            worker.stacks = Stacks::new(&program);
            worker.scratch = Default::default();
        }
        self.pending = Default::default();
        self.lookouts = Default::default();
        self.scheduler = Scheduler::new(self.scheduler.budget);
        (self.scheduler.last, self.scheduler.next) =
            saved.turn.filter(|_| self.scheduler.is_capped()).unwrap_or_default();
        for resident in self.shared.present() {
            self.scheduler.enrol(resident.agent);
        }
        self.scheduler.everyone.sort_unstable();
    }

    fn count_agents(&mut self) {
        let shared = &mut self.shared;
        shared.population = shared.people().count();
        shared.slots = shared.present().map(|it| (it.agent.id(), it.agent.slot())).collect();
    }

    /// Works out all else that follows from the program and the state.
    pub(super) fn rebuild_caches(&mut self) {
        let World { shared, state, .. } = self;
        let program = &shared.program;
        shared.place_bounds =
            program.scene.places.iter().map(|place| place.bounds().map(DVec2::from)).collect();
        shared.census = Census::new(program);
        shared.object_index = ObjectIndex::new(program);
        shared.motion.expect_people(expected_people(program));
        let links_of = |Group { avoids, .. }: &Group| {
            let is_among = |list: &[u32], index| list.binary_search(&index).is_ok();
            shared.motion.links_of(|it| is_among(&avoids.stairs, it), |it| is_among(&avoids.objects, it))
        };
        shared.avoided_links = program.scene.groups.iter().map(links_of).collect();
        shared.may_have_waiters = true;
        shared.vehicle_origins.clear();
        let present = state.tables[program.scene.scenarios.len()..].iter().map(|table| table.frames.len());
        let coming = state.population.newcomers.iter().map(|it| program.frame_size(it.machine));
        state.population.frame_bytes = 8 * present.chain(coming).sum::<usize>() as u64;
        self.shared.lay_surfaces();
        self.make_rosters();
    }

    /// In a torn state with no interruption, the orders of the last step may not have been committed.
    fn remind_bodies(&mut self) {
        for agent_state in self
            .state
            .tables
            .iter()
            .flat_map(|table| &table.agent_states)
            .filter(|it| it.agent != Handle::NONE && !it.is_led)
        {
            self.shared.motion.order(agent_state.agent.slot(), agent_state.body_order);
            self.shared.motion.set_speed(agent_state.agent.slot(), agent_state.speed);
            self.state.objects.unsettled.extend(agent_state.concerns_objects().then_some(agent_state.agent));
        }
    }

    fn check_resources(&self) -> Result<(), String> {
        let is_tangled = |agent_state: &&AgentState| {
            let directed = agent_state.direction.iter().flat_map(|direction| &direction.resources);
            agent_state.resources.iter().chain(directed).any(|resources| !resources.is_sound())
        };
        self.state.tables.iter().flat_map(|table| &table.agent_states).find(is_tangled).map_or(Ok(()), |agent_state| {
            let who = if agent_state.agent == Handle::NONE { "a scenario".into() } else { format!("#{}", agent_state.agent.id()) };
            Err(format!("in their present states, two machines of {who} would share a resource or wait for each other; give the changed state another name, so that it is entered anew"))
        })
    }

    fn make_rosters(&mut self) {
        let shared = &self.shared;
        let rosters = self.state.tables.iter().map(|table| {
            let Some(archetype) = table.machine.and_then(|id| shared.program.machine(id).archetype.as_ref())
            else {
                return Roster::default();
            };
            let agents: Vec<_> = table.agent_states.iter().map(|agent_state| agent_state.agent).collect();
            let words = table
                .frames
                .chunks(table.frame_size)
                .flat_map(|frame| archetype.published.iter().map(|&at| frame[at as usize]));
            Roster {
                embodied: agents.iter().filter(|&&agent| shared.is_person(agent)).count(),
                words: words.collect(),
                agents,
            }
        });
        self.shared.rosters = rosters.collect();
    }

    fn renew_globals(&mut self, indices: Vec<u64>) -> Result<(), Fault> {
        let mut agent_state = AgentState::new(
            Handle::NONE,
            Stream::new(self.shared.state.seed ^ self.shared.state.step, Drawer::Globals),
        );
        for index in indices {
            let mut context = Context::new(&self.shared, &mut agent_state, &mut self.scripts.worker.scratch);
            // A fault is among the effects.
            _ = self.scripts.engine.run(
                Program::RENEW,
                Some(index),
                &mut [0; header::SIZE as usize],
                &mut self.scripts.worker.stacks,
                &mut context,
            );
            self.commit().commit_now(Handle::NONE, Author::Rule(None))?;
        }
        Ok(())
    }

    fn repair(&mut self, repairs: Vec<Repair>) -> Result<(), Fault> {
        for Repair { table, row, is_directed, fixup: Fixup { function, argument, offset } } in repairs {
            let (own, agent_state) = self.state.tables[table as usize].parts(row);
            let agent = agent_state.agent;
            let mut direction = agent_state.direction.take_if(|_| is_directed);
            let mut context = Context::new(&self.shared, agent_state, &mut self.scripts.worker.scratch);
            let frame = match direction.as_deref_mut() {
                Some(Direction { running: Some((_, frame)), resources, .. }) => {
                    std::mem::swap(&mut context.agent_state.resources, resources);
                    context.base = Direction::BASE;
                    frame
                }
                _ => own,
            };
            if is_alive(&frame[offset as usize..]) {
                // A fault is among the effects.
                _ = interpreter::run(
                    &self.shared.program,
                    function,
                    argument,
                    frame,
                    offset,
                    &mut self.scripts.worker.stacks,
                    &mut context,
                );
            }
            if let Some(mut direction) = direction {
                std::mem::swap(&mut agent_state.resources, &mut direction.resources);
                agent_state.direction = Some(direction);
            }
            self.commit().publish(table, row);
            self.commit().commit_now(agent, Author::Table(table))?;
        }
        for agent_state in self.state.tables.iter_mut().flat_map(|table| &mut table.agent_states) {
            if std::mem::take(&mut agent_state.orders_changed) && agent_state.agent != Handle::NONE {
                follow_orders(agent_state, &mut self.shared, &mut self.state.objects);
            }
        }
        Ok(())
    }
}
