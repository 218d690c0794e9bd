//! The world, and the phases of its step.

mod arrivals;
mod budget;
mod casting;
mod crowd;
mod decide;
mod fault;
mod hash;
mod herd;
mod land;
mod line;
mod lints;
mod live;
mod objects;
mod outside;
mod populate;
mod post;
mod round;
mod share;
mod sight;
mod sources;
mod start;
mod threads;
mod variables;

use std::sync::Arc;
use std::time::{Duration, Instant};

pub use budget::Budget;
use crowdc_compiler::ir::Progress;
use crowdc_compiler::{Diagnostic, Program};
use crowdc_motion::{self as motion, Outcome, Slot};
pub use fault::Fault;
pub use live::{Snapshot, Whom};
pub use outside::Denial;
use serde::{Deserialize, Serialize};
pub use sight::{AgentSight, MachineSight};
use threads::Threads;

use crate::context::Context;
use crate::effects::{Author, Happening};
use crate::engine::{Backend, Engine, interpreter};
use crate::externs::HostFunction;
use crate::focus::Foci;
use crate::groups::{Group, GroupName};
use crate::mind::Mind;
use crate::orders::{Level, Order, Wish};
use crate::records::{Figures, Records};
use crate::stage::{Destination, Handle, Stage};
use crate::things::ObjectState;
use crowdc_compiler::frame::{Status, header};

/// How to run a program. Only `seed` and `budget` change a result.
#[derive(Clone, Debug)]
pub struct Settings {
    /// In place of the scene's.
    pub seed: Option<u64>,
    pub backend: Backend,
    /// 0 for one on each core.
    pub threads: usize,
    /// Whether to keep a trace.
    pub tracing: bool,
    /// Whether a machine that only waits is left alone until it has something to do.
    pub sleep: bool,
    pub budget: Budget,
    /// What the host provides. With `None`, a function is missed only when it is called.
    pub functions: Option<Vec<HostFunction>>,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings {
            seed: None,
            backend: Backend::Jit,
            threads: 0,
            tracing: false,
            sleep: true,
            budget: Budget::default(),
            functions: Some(Vec::new()),
        }
    }
}

/// Why a world could not be made, or changed.
#[derive(Debug)]
pub enum StartError {
    /// The plan is broken, or a group does not fit.
    Scene(Vec<Diagnostic>),
    /// In working out a global, or a member's speed or radius.
    Fault(Fault),
    /// The system gave no threads or no memory for code.
    System(String),
    /// An edit that cannot be made to a running world.
    Refused(String),
}

/// What a run has done so far.
#[derive(Copy, Clone, Debug, Default, Serialize, Deserialize)]
pub struct Tally {
    pub spawned: u64,
    pub left: u64,
    pub agent_steps: u64,
    /// How many turns a budget has given to agents.
    pub turns: u64,
    /// How often a member has found no way to a goal of its group, or an object has refused it.
    pub skipped_goals: u64,
    /// On the clock, with the landing of effects.
    #[serde(skip)]
    pub deciding: Duration,
    #[serde(skip)]
    pub moving: Duration,
}

#[derive(Copy, Clone, Debug, PartialEq)]
pub struct AgentState {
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

pub struct World {
    threads: Arc<Threads>,
    stage: Stage,
    engine: Engine,
    engines: live::Engines,
    seed: u64,
    sleep: bool,
    /// As `Stage::machine_of` has them.
    herds: Vec<herd::Herd>,
    workers: Vec<decide::Worker>,
    /// For the values of the scene, whose effects must not mix with those that are yet to land.
    scribe: decide::Worker,
    /// What the tests of rules draw from.
    rule_mind: Mind,
    crowd: crowd::Crowd,
    objects: objects::Objects,
    /// Whether a wall has gone in this step.
    has_opened: bool,
    casting: casting::Casting,
    rota: budget::Rota,
    foci: Foci,
    functions: Option<Vec<HostFunction>>,
    records: Records,
    last_id: u64,
    /// Whether a step is underway.
    is_stepping: bool,
    landing: land::Landing,
    sources: Vec<sources::Source>,
    /// An edit may give them more to do.
    spent_sources: Vec<sources::Source>,
    /// Spawns that have found no room yet.
    newcomers: Vec<arrivals::Newcomer>,
    /// The size of all agents' frames.
    frame_bytes: u64,
    outcomes: Vec<(Slot, Outcome)>,
    is_finished: bool,
    fault: Option<Fault>,
    tally: Tally,
    warnings: Vec<Diagnostic>,
    printed: String,
    trace: Vec<(u64, u64, Happening)>,
}

/// Tells a body, and the objects that it concerns, that its orders have changed.
#[inline]
fn follow_orders(mind: &mut Mind, stage: &mut Stage, objects: &mut objects::Objects) {
    if let Some(order) = mind.new_body_order(stage) {
        stage.order_body(mind.agent.slot(), order);
    }
    objects.unsettled.extend(mind.concerns_objects().then_some(mind.agent));
}

impl World {
    pub fn program(&self) -> &Arc<Program> {
        &self.stage.program
    }

    /// The number of the next step.
    pub fn steps(&self) -> u64 {
        self.stage.step
    }

    pub fn seed(&self) -> u64 {
        self.seed
    }

    pub fn tally(&self) -> Tally {
        let turns = self.workers.iter().map(|worker| worker.turns).sum();
        Tally { turns, ..self.tally }
    }

    /// The most steps that an agent has gone without a turn, for the budget.
    pub fn longest_wait(&self) -> u64 {
        let herds =
            self.herds[self.stage.program.scene.scenarios.len()..].iter().filter(|_| self.rota.is_capped());
        let waiting =
            herds.flat_map(|herd| (0..).zip(&herd.unserved_from).filter(|&(row, _)| herd.has_work(row)));
        let waits = waiting.map(|(_, &from)| self.stage.step.saturating_sub(from));
        waits.chain(self.workers.iter().map(|worker| worker.longest_wait)).max().unwrap_or(0)
    }

    pub fn population(&self) -> usize {
        self.stage.population
    }

    /// What placing the groups had to put right, and what the lints on the mesh have found.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// In no particular order.
    pub fn agents(&self) -> impl Iterator<Item = AgentState> {
        let stage = &self.stage;
        stage.embodied().map(|it| AgentState {
            id: it.agent.id(),
            position: stage.motion.position(it.agent.slot()).into(),
            height: stage.motion.height(it.agent.slot()),
        })
    }

    /// All who have a body, in no particular order. It is the quickest way to read them.
    #[inline]
    pub fn poses(&self) -> impl Iterator<Item = motion::Pose> {
        self.stage.motion.poses()
    }

    /// By name.
    pub fn records(&self) -> impl Iterator<Item = (&str, Figures)> {
        self.records.figures()
    }

    /// In the order written.
    pub fn objects(&self) -> impl Iterator<Item = ObjectState<'_>> {
        (0..self.stage.program.objects.placed.len() as u32)
            .map(|index| ObjectState { stage: &self.stage, index })
    }

    /// How many meshes and shared ways have been built so far.
    pub fn ways_built(&self) -> u64 {
        self.stage.motion.ways_built()
    }

    /// The declared groups, but for those that come as parties, and then the others that have members.
    pub fn groups(&self) -> impl Iterator<Item = GroupState<'_>> {
        let program = &self.stage.program;
        let is_listed = |group: &&Group| match group.name {
            GroupName { family: Some(family), ordinal: 0 }
                if program.scene.groups[family as usize].parties.is_none() =>
            {
                true
            }
            _ => !group.members.is_empty(),
        };
        self.stage.groups.0.iter().filter(is_listed).map(|group| GroupState {
            name: group.name.text(program),
            size: group.members.len(),
            leader: group.leader.map(Handle::id),
            emotion: &program.crowd.emotions[group.emotion as usize],
            status: group.status.checked_sub(1).map(|index| program.crowd.statuses[index as usize].as_str()),
        })
    }

    /// The ids of those who want to move and have not for 30 s, in order.
    pub fn stuck(&self) -> Vec<u64> {
        let stuck =
            self.stage.embodied().filter(|resident| self.stage.motion.is_stuck(resident.agent.slot()));
        let mut ids: Vec<_> = stuck.map(|resident| resident.agent.id()).collect();
        ids.sort_unstable();
        ids
    }

    /// Takes out what the scripts have printed.
    pub fn drain_printed(&mut self) -> std::string::Drain<'_> {
        self.printed.drain(..)
    }

    pub fn set_tracing(&mut self, is_on: bool) {
        self.stage.tracing = is_on;
    }

    /// What `drain_trace` would take out.
    pub fn trace(&self) -> &[(u64, u64, Happening)] {
        &self.trace
    }

    /// Takes out the trace: for each line its step, its agent (0 for a scenario or a group) and what happened.
    pub fn drain_trace(&mut self) -> std::vec::Drain<'_, (u64, u64, Happening)> {
        self.trace.drain(..)
    }

    /// Whether a script has called `finish()`, or nothing is left that could act.
    pub fn is_over(&self) -> bool {
        let scenarios = &self.herds[..self.stage.program.scene.scenarios.len()];
        let is_empty = self.stage.population == 0 && self.newcomers.is_empty() && self.sources.is_empty();
        self.is_finished || is_empty && !scenarios.iter().any(|scenario| scenario.is_alive(0))
    }

    /// Runs `work` on one of the world's own threads, so that its steps need not be handed over one by one.
    pub fn on_own_thread<T: Send>(&mut self, work: impl FnOnce(&mut World) -> T + Send) -> T {
        self.threads.clone().install(|| work(self))
    }

    /// For a caller whose work needs more than the world.
    pub fn threads(&self) -> Arc<Threads> {
        self.threads.clone()
    }

    /// Takes one step. After a fault the world stays as it is, and gives that fault again.
    pub fn step(&mut self) -> Result<(), Fault> {
        if self.fault.is_none() {
            self.engines.poll(&self.stage.program, &mut self.engine);
            self.is_stepping = true;
            self.fault = self.on_own_thread(World::take_step).err();
            self.is_stepping = false;
        }
        self.fault.clone().map_or(Ok(()), Err)
    }

    /// Runs the `ON FINISH` of each scenario that has taken a step.
    pub fn finish(&mut self) -> Result<(), Fault> {
        self.fault.clone().map_or(Ok(()), Err)?;
        self.on_own_thread(|world| {
            let program = world.stage.program.clone();
            for (herd, launch) in (0..).zip(&program.scene.scenarios) {
                let (frame, mind) = world.herds[herd as usize].parts(0);
                let has_begun = frame[header::STATUS as usize] != Status::Fresh as u64;
                if let Some(report) = program.machine(launch.machine).live.finish.filter(|_| has_begun) {
                    let mut context = Context::new(&world.stage, mind, &mut world.scribe.desk);
                    // A fault is among the effects.
                    _ = interpreter::run(
                        &program,
                        report,
                        None,
                        frame,
                        0,
                        &mut world.scribe.stacks,
                        &mut context,
                    );
                    world
                        .land_now(Handle::NONE, Author::Herd(herd))
                        .inspect_err(|it| world.fault = Some(it.clone()))?;
                }
            }
            Ok(())
        })
    }

    fn take_step(&mut self) -> Result<(), Fault> {
        let (began, population) = (Instant::now(), self.stage.population);
        self.stage.motion.settle();
        let directed = self.decide(began);
        let (decided, agents) = (Instant::now(), directed.clone().unwrap_or_default());
        self.land(directed.map(drop))?;
        let landed = Instant::now();
        self.rota.note_landing(agents, landed - decided);
        self.move_bodies();
        self.read_sensors();
        self.stage.step += 1;
        self.tally.agent_steps += population as u64;
        self.tally.deciding += landed - began;
        self.tally.moving += landed.elapsed();
        Ok(())
    }

    fn move_bodies(&mut self) {
        let mut outcomes = std::mem::take(&mut self.outcomes);
        outcomes.extend(self.stage.motion.step());
        outcomes.sort_unstable_by_key(|&(slot, _)| self.stage.agent_in(slot));
        for (slot, outcome) in outcomes.drain(..) {
            let resident = self.stage.resident_in(slot);
            if self.takes_outcome(resident.agent, outcome) {
                continue;
            }
            self.stage.motion.forgive_passages(slot);
            let mind = self.herds[resident.herd as usize].wake(resident.row);
            mind.body_order = motion::Order::Stand;
            let arrived = outcome == Outcome::Arrived;
            let ended = mind.orders.conclude(if arrived { Progress::Arrived } else { Progress::Failed });
            follow_orders(mind, &mut self.stage, &mut self.objects);
            match (ended, resident.group) {
                (
                    Some(Order {
                        level: Level::Scripted | Level::Directed,
                        wish: Wish::Reach(Destination::Place(place)),
                        ..
                    }),
                    _,
                ) if arrived => {
                    self.record(resident.agent.id(), Happening::Arrive { place: place.0 });
                }
                (Some(Order { level: Level::Goals | Level::Reactive, .. }), Some(group)) => {
                    self.crowd.wake(resident.agent, group)
                }
                _ => {}
            }
        }
        self.outcomes = outcomes;
    }

    /// The step in which what lands now is first seen.
    fn next_step(&self) -> u64 {
        self.stage.step + u64::from(self.is_stepping)
    }

    fn mind(&self, agent: Handle) -> &Mind {
        let resident = self.stage.resident_in(agent.slot());
        &self.herds[resident.herd as usize].minds[resident.row as usize]
    }

    fn mind_mut(&mut self, agent: Handle) -> &mut Mind {
        let resident = self.stage.resident_in(agent.slot());
        &mut self.herds[resident.herd as usize].minds[resident.row as usize]
    }

    /// For one that no script plays.
    fn note_action(&mut self, agent: Handle, name: u32, begins: bool) {
        if self.stage.resident(agent).is_some() {
            self.mind_mut(agent).note_action(name, None, begins);
        }
        self.record(agent.id(), Happening::Action { name, begins });
    }

    fn record(&mut self, agent: u64, happening: Happening) {
        if self.stage.tracing {
            self.trace.push((self.stage.step, agent, happening));
        }
    }
}
