//! The phases of a step, and the reports after the last.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use crowdc_compiler::Span;

use crate::engine::context::Context;
use crate::engine::effects::Author;
use crate::engine::interpreter;
use crate::error::{Fault, Faulted, OWN_FAULT};
use crate::state::errors::{RuleCursor, Stage};
use crate::state::handle::Handle;
use crate::state::table::is_fresh;
use crate::world::World;

impl World {
    /// Takes a step, or the rest of one that a fault has interrupted.
    fn take_step(&mut self) -> Result<(), Fault> {
        let began = Instant::now();
        let population = self.shared.population + self.shared.motion.vehicle_count();
        self.shared.motion.expect_queries();

        let stage = self.shared.errors.interruption.as_ref().map(|it| it.stage);
        let mut timing = None;
        if stage <= Some(Stage::Deciding) {
            match stage {
                None => timing = Some(self.decide(began)),
                Some(_) => self.decide_again(),
            }
            self.end_stage(Stage::Deciding)?;
            self.processes().prepare_objects();
        }
        if stage <= Some(Stage::Objects) {
            self.processes().run_objects();
            self.end_stage(Stage::Objects)?;
            self.mechanics().hand_over_players();
            self.movement().retry_routes();
            self.members().update_groups();
            self.commit().notify_groups();
        }
        // Agents come and go last, so that every effect meets the world that its script saw.
        self.change_population();
        self.end_stage(Stage::Population)?;
        let committed = Instant::now();
        if let Some((agents_took, decided)) = timing {
            self.scheduler.note_commit(agents_took, committed - decided);
        }

        self.movement().move_bodies();
        self.mechanics().read_sensors();

        self.shared.state.step += 1;
        let tally = &mut self.state.tally;
        tally.agent_steps += population as u64;
        tally.deciding += committed - began;
        tally.moving += committed.elapsed();
        Ok(())
    }

    /// Has everyone decide, whoever fails, and commits. Returns how long the agents took, and when they were done.
    fn decide(&mut self, began: Instant) -> (Duration, Instant) {
        if !self.shared.state.broadcasts.arriving.is_empty() {
            for table in self.state.tables.iter_mut() {
                table.wakes.fill(0);
            }
        }
        self.rules().turn_events();
        self.run_scenarios_and_rules(|_| true, Some(RuleCursor::default()));
        let goals_fault = self.goals().direct_groups().err();
        self.state.foci.locate(&self.shared);
        // Only what an agent asks in its own turn can wake it.
        self.scripts.worker.scratch.watches.clear();
        self.lookouts.wake_watchers(&self.shared, &mut self.state.tables, &mut self.workers);
        let agents_began = Instant::now();
        self.deciding().run_agents(began);
        let decided = Instant::now();
        self.commit().turn_over_events();
        self.commit_turns(0, goals_fault);
        (decided - agents_began, decided)
    }

    /// Runs the scenarios that are `due`, and the rules from the cursor on, in the order in which they are written.
    pub(super) fn run_scenarios_and_rules(
        &mut self,
        due: impl Fn(usize) -> bool,
        mut from: Option<RuleCursor>,
    ) {
        let program = self.shared.program.clone();
        let mut chapters = program.crowd.chapters.iter().enumerate().peekable();
        let scenarios = program.scene.scenarios.len();
        for index in 0..=scenarios {
            while let Some((number, chapter)) =
                chapters.next_if(|(_, it)| it.after == index || index == scenarios)
            {
                let Some(mut cursor) = from.take_if(|cursor| cursor.chapter <= number) else { continue };
                match self.rules().run_rules(chapter, &mut cursor) {
                    Ok(()) => from = Some(RuleCursor { chapter: number + 1, ..RuleCursor::default() }),
                    Err(Faulted) => self.shared.errors.interrupt().rules = Some(cursor),
                }
            }
            if index < scenarios && due(index) {
                self.deciding().run_scenario(index);
            }
        }
    }

    /// The first `known_events` of the groups' events are from an earlier commit.
    pub(super) fn commit_turns(&mut self, known_events: usize, goals_fault: Option<Fault>) {
        self.pending.collect(&mut self.workers, &mut self.shared);
        if goals_fault.is_some() {
            self.shared.errors.interrupt().has_goals_left = true;
        }
        let mut pending = std::mem::take(&mut self.pending);
        self.commit().notify_scenarios(known_events);
        self.commit().commit_effects(&pending, goals_fault);
        self.commit().commit_orders(&mut pending);
        self.pending = pending;
    }

    /// After a fault, this can be done again for those who have yet to come.
    fn change_population(&mut self) {
        let mut spawning = self.spawning();
        spawning.remove_leavers();
        if let Err(fault) = spawning
            .run_sources()
            .and_then(|()| spawning.replace_vehicles())
            .and_then(|()| spawning.admit_newcomers())
        {
            spawning.shared.errors.raise(fault);
        }
        spawning.members().update_groups();
        spawning.finish_patterns();
        spawning.members().update_groups();
    }
}

impl World {
    /// Takes one step. After a fault the world stays as it is, and gives that fault again.
    pub fn step(&mut self) -> Result<(), Fault> {
        if self.fault.is_none() {
            self.compiler.poll(&mut self.scripts.engine);
            self.shared.is_stepping = true;
            // Only a forged snapshot is known to lead to a panic. It must not take the host down.
            let outcome = catch_unwind(AssertUnwindSafe(|| self.on_own_thread(World::take_step)));
            self.fault =
                outcome.unwrap_or_else(|_| Err(self.shared.scene_fault(OWN_FAULT, Span::default()))).err();
            self.shared.is_stepping = self.shared.errors.interruption.is_some();
        }
        self.fault.clone().map_or(Ok(()), Err)
    }

    /// Runs the `ON FINISH` of each scenario that has taken a step.
    pub fn finish(&mut self) -> Result<(), Fault> {
        self.fault.clone().map_or(Ok(()), Err)?;
        self.on_own_thread(|world| {
            let program = world.shared.program.clone();
            for (table, launch) in (0..).zip(&program.scene.scenarios) {
                let (frame, agent_state) = world.state.tables[table as usize].parts(0);
                let has_begun = !is_fresh(frame);
                if let Some(report) = program.machine(launch.machine).live.finish.filter(|_| has_begun) {
                    let mut context =
                        Context::new(&world.shared, agent_state, &mut world.scripts.worker.scratch);
                    // A fault is among the effects.
                    _ = interpreter::run(
                        &program,
                        report,
                        None,
                        frame,
                        0,
                        &mut world.scripts.worker.stacks,
                        &mut context,
                    );
                    world
                        .commit()
                        .commit_now(Handle::NONE, Author::Table(table))
                        .inspect_err(|it| world.fault = Some(it.clone()))?;
                }
            }
            Ok(())
        })
    }
}
