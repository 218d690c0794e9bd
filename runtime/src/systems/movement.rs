//! The movement phase, and the retrying of walks that found no route.

use crowdc_compiler::ir::Progress;
use crowdc_motion as motion;
use crowdc_motion::Outcome;

use crate::state::agent::AgentState;
use crate::state::crowd::{Crowd, Doing};
use crate::state::handle::Handle;
use crate::state::log::{Happening, Log};
use crate::state::objects::Objects;
use crate::state::orders::{Level, Order, Wish};
use crate::state::shared::Shared;
use crate::state::table::Tables;
use crate::systems::objects::mechanics::Mechanics;
use crate::systems::orders::follow_orders;

/// How often a walk that has found no route tries again, in seconds. It also does whenever something opens.
const LOOK: f64 = 1.0;

/// Moves the bodies, and tells whoever ordered a walk how it ended.
pub struct Movement<'w> {
    pub shared: &'w mut Shared,
    pub tables: &'w mut Tables,
    pub crowd: &'w mut Crowd,
    pub objects: &'w mut Objects,
    pub log: &'w mut Log,
}

impl Movement<'_> {
    pub fn mechanics(&mut self) -> Mechanics<'_> {
        Mechanics {
            shared: self.shared,
            tables: self.tables,
            crowd: self.crowd,
            objects: self.objects,
            log: self.log,
        }
    }

    /// Has the members who wait for a route try again, since something has opened.
    pub fn wake_blocked_members(&mut self) {
        for resident in self.shared.present() {
            let member = self.crowd.member(resident.agent);
            if let (Doing::Barred, Some(group)) = (member.doing, resident.group) {
                member.doing = Doing::Nothing;
                self.crowd.wake(resident.agent, group);
            }
        }
    }

    pub fn move_bodies(&mut self) {
        let mut outcomes = self.shared.motion.step().to_vec();
        outcomes.sort_unstable_by_key(|&(slot, _)| self.shared.agent_in(slot));
        for (slot, outcome) in outcomes {
            let resident = self.shared.resident_in(slot);
            if outcome == Outcome::LeftTheMap {
                self.crowd.leavers.push(resident.agent);
                continue;
            }
            if self.mechanics().takes_outcome(resident.agent, outcome) {
                continue;
            }

            let agent_state = self.tables[resident.table as usize].wake(resident.row);
            agent_state.body_order = motion::Order::Stand;
            let arrived = outcome == Outcome::Arrived;
            let ended =
                agent_state.orders.conclude(if arrived { Progress::Arrived } else { Progress::Failed });
            follow_orders(agent_state, self.shared, self.objects);
            match (ended, resident.group) {
                (
                    Some(Order { level: Level::Scripted | Level::Directed, wish: Wish::Reach(goal), .. }),
                    _,
                ) if arrived => {
                    if let Some(place) = self.shared.place_of(resident.agent, goal) {
                        self.log.record(
                            self.shared,
                            resident.agent.id(),
                            Happening::Arrive { place: place.0 },
                        );
                    }
                }
                (
                    Some(Order {
                        level: Level::Scripted | Level::Directed,
                        wish: Wish::Reach(goal),
                        is_patient,
                        ..
                    }),
                    _,
                ) if !arrived => {
                    let goal = self.shared.target(goal).map(|_| goal);
                    self.tables.agent_mut(self.shared, resident.agent).set_trapped(goal);
                    self.shared.may_have_waiters |= is_patient;
                }
                (Some(Order { level: Level::Goals | Level::Reactive, .. }), Some(group)) => {
                    self.crowd.wake(resident.agent, group)
                }
                _ => {}
            }
        }
    }

    pub fn retry_routes(&mut self) {
        let has_opened = std::mem::take(&mut self.shared.state.has_opened);
        if has_opened {
            self.wake_blocked_members();
        }
        if has_opened
            || self.shared.may_have_waiters && self.shared.state.step.is_multiple_of(self.shared.period(LOOK))
        {
            self.retry_walks();
        }
    }

    pub fn retry_walks(&mut self) {
        let waits = |agent_state: &&AgentState| agent_state.orders.all().iter().any(Order::is_waiting);
        let agent_states = self.tables.iter().flat_map(|table| &table.agent_states);
        let waiters: Vec<_> = agent_states.filter(waits).map(|agent_state| agent_state.agent).collect();
        self.shared.may_have_waiters = !waiters.is_empty();
        for agent in waiters {
            self.retry_route(agent);
        }
    }

    /// A walk that waits goes on if it now has a route, and ends if its target has left.
    pub fn retry_route(&mut self, agent: Handle) {
        let Some(&resident) = self.shared.resident(agent) else { return };
        let table = &mut self.tables[resident.table as usize];
        for index in 0..table.agent_states[resident.row as usize].orders.all().len() {
            let agent_state = &mut table.agent_states[resident.row as usize];
            let order = agent_state.orders.0[index];
            let Wish::Reach(destination) = order.wish else { continue };
            let is_its_goal = agent_state.trapped.as_deref() == Some(&destination);
            let is_blocked = order.is_waiting() || order.progress == Progress::Walking && is_its_goal;
            if !is_blocked {
                continue;
            }
            match self.shared.target(destination) {
                Some(target) if !self.shared.motion.can_reach(agent.slot(), target) => continue,
                Some(_) => agent_state.orders.0[index].progress = Progress::Walking,
                None => agent_state.orders.0[index].is_patient = false,
            }
            agent_state.set_trapped(None);
            follow_orders(table.wake(resident.row), self.shared, self.objects);
        }
    }
}
