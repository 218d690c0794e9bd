//! What becomes of a fault: it stops its agent, or interrupts the step until the scripts are mended.

use crowdc_compiler::frame::{Status, header};

use crate::engine::effects::Membership;
use crate::error::Fault;
use crate::state::errors::{Culprit, Stage};
use crate::state::handle::Handle;
use crate::state::log::Happening;
use crate::state::orders::Orders;
use crate::systems::orders::follow_orders;
use crate::world::World;

impl World {
    /// Takes out the faults that have each stopped an agent.
    pub fn drain_stopped(&mut self) -> std::vec::Drain<'_, Fault> {
        self.log.stopped.drain(..)
    }

    /// Deals with the faults that have been raised, and fails with one that stops the world.
    pub(super) fn settle_faults(&mut self) -> Result<(), Fault> {
        while let Some((id, fault)) = self.shared.errors.of_agents.pop_first() {
            if let Ok(agent) = self.handle_of(id) {
                self.stop_agent(agent);
            }
            self.log.stopped.push(fault);
        }
        self.shared.errors.fatal.take().map_or(Ok(()), Err)
    }

    /// If the stage has had a fault that stops the world, the step will go on from there.
    pub(super) fn end_stage(&mut self, stage: Stage) -> Result<(), Fault> {
        self.settle_faults().inspect_err(|_| self.shared.errors.interrupt().stage = stage)?;
        if let Some(interruption) = self.shared.errors.interruption.take() {
            self.log.printed.push_str(&interruption.printed);
        }
        Ok(())
    }

    /// Takes the turns of an interrupted step that have failed, or have not been taken.
    pub(super) fn decide_again(&mut self) {
        let interruption = self.shared.errors.interrupt();
        let rules = interruption.rules.take();
        let has_goals_left = std::mem::take(&mut interruption.has_goals_left);
        let culprits: Vec<_> = interruption.failed.keys().copied().collect();
        let known_events = self.state.crowd.events.len();
        let has_failed = |scenario: usize| culprits.contains(&Culprit::Scenario(scenario as u32));
        for scenario in (0..self.shared.program.scene.scenarios.len()).filter(|&it| has_failed(it)) {
            self.state.tables[scenario].wake(0);
        }
        self.run_scenarios_and_rules(has_failed, rules);
        let goals_fault = if has_goals_left { self.goals().direct_groups().err() } else { None };
        self.deciding().run_again(culprits.iter().filter_map(|culprit| match *culprit {
            Culprit::Agent(agent) => Some(agent),
            _ => None,
        }));
        self.commit_turns(known_events, goals_fault);
    }

    /// Ends an agent's machines without running any more of their code, and leaves it standing by itself.
    fn stop_agent(&mut self, agent: Handle) {
        self.members().change_membership(agent, None, Membership::Leave);
        self.members().update_groups();
        self.shared.state.directed.remove(&agent);
        let resident = self.shared.resident_in(agent.slot());
        let table = &mut self.state.tables[resident.table as usize];
        let has_machine = table.machine.is_some();
        // A sweep takes any other row that is due for one whose machine is running.
        table.wake(resident.row);
        let (frame, agent_state) = table.parts(resident.row);
        if has_machine {
            frame[header::STATUS as usize] = Status::Ended as u64;
        }
        agent_state.arguments = None;
        agent_state.direction = None;
        agent_state.resources = None;
        agent_state.orders = Orders::default();
        agent_state.set_trapped(None);
        // An action with no owner is a gesture, which its object ends.
        let (owned, gestures) = agent_state.actions.drain(..).partition(|action| action.owner.is_some());
        agent_state.actions = gestures;
        for action in owned {
            let ended = match action.joined {
                Some(name) => Happening::JoinedAction { name, begins: false },
                None => Happening::Action { name: action.name, begins: false },
            };
            self.log.record(&self.shared, agent.id(), ended);
        }
        follow_orders(agent_state, &mut self.shared, &mut self.state.objects);
    }
}
