//! The phases of a step, and the reports after the last.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use crowdc_compiler::Span;

use crate::engine::context::Context;
use crate::engine::effects::Author;
use crate::engine::interpreter;
use crate::error::{Fault, Faulted, OWN_FAULT};
use crate::state::handle::Handle;
use crate::state::table::is_fresh;
use crate::world::World;

impl World {
    fn take_step(&mut self) -> Result<(), Fault> {
        let began = Instant::now();
        let population = self.shared.population;
        self.shared.motion.expect_queries();

        let deciding = self.decide(began);
        let decided = Instant::now();
        self.pending.collect(&mut self.workers);
        let mut pending = std::mem::take(&mut self.pending);
        self.commit().commit_effects(&pending)?;
        // A fault in a group's goals comes after the effects of the scenarios, which ran before.
        let agents_took = deciding?;
        self.commit().commit_orders(&mut pending);
        self.pending = pending;

        self.processes().run_objects()?;
        self.mechanics().hand_over_players();
        self.movement().retry_routes();
        self.members().update_groups();
        self.commit().notify_groups();
        // Agents come and go last, so that every effect meets the world that its script saw.
        self.change_population()?;
        let committed = Instant::now();
        self.scheduler.note_commit(agents_took, committed - decided);

        self.movement().move_bodies();
        self.mechanics().read_sensors();

        self.shared.state.step += 1;
        let tally = &mut self.state.tally;
        tally.agent_steps += population as u64;
        tally.deciding += committed - began;
        tally.moving += committed.elapsed();
        Ok(())
    }

    /// Returns how long the agents took. The fault of a machine or a rule is not returned, but is among the effects.
    fn decide(&mut self, began: Instant) -> Result<Duration, Fault> {
        if !self.shared.state.broadcasts.arriving.is_empty() {
            for table in self.state.tables.iter_mut() {
                table.wakes.fill(0);
            }
        }
        if self.run_scenarios_and_rules().is_err() {
            return Ok(Duration::ZERO);
        }
        self.goals().direct_groups()?;
        self.state.foci.locate(&self.shared);
        // Only what an agent asks in its own turn can wake it.
        self.scripts.worker.scratch.watches.clear();
        self.lookouts.wake_watchers(&self.shared, &mut self.state.tables, &mut self.workers);
        let agents_began = Instant::now();
        self.deciding().run_agents(began);
        Ok(agents_began.elapsed())
    }

    /// In the order in which they are written.
    fn run_scenarios_and_rules(&mut self) -> Result<(), Faulted> {
        self.rules().turn_events();
        let program = self.shared.program.clone();
        let mut chapters = program.crowd.chapters.iter().peekable();
        for index in 0..program.scene.scenarios.len() {
            if let Some(chapter) = chapters.next_if(|chapter| chapter.after == index) {
                self.rules().run_rules(chapter)?;
            }
            self.deciding().run_scenario(index)?;
        }
        chapters.try_for_each(|chapter| self.rules().run_rules(chapter))
    }

    fn change_population(&mut self) -> Result<(), Fault> {
        let mut spawning = self.spawning();
        spawning.remove_leavers()?;
        spawning.run_sources()?;
        spawning.admit_newcomers()?;
        spawning.members().update_groups();
        spawning.finish_patterns()?;
        spawning.members().update_groups();
        Ok(())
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
            self.shared.is_stepping = false;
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
