//! Gives a member its motion orders, and ends its task.

use crowdc_compiler::ir::Progress;

use crate::state::crowd::{Cursor, Doing};
use crate::state::handle::Handle;
use crate::state::orders::{Level, Order, Wish};
use crate::systems::groups::members::Members;
use crate::systems::orders::follow_orders;

impl Members<'_> {
    /// `None` is the member's own speed.
    pub fn set_pace(&mut self, agent: Handle, speed: Option<f64>) {
        let was_paced = std::mem::replace(&mut self.crowd.member(agent).is_paced, speed.is_some());
        if was_paced || speed.is_some() {
            self.shared.motion.set_speed(
                agent.slot(),
                speed.unwrap_or_else(|| self.tables.agent(self.shared, agent).speed),
            );
        }
    }

    /// Lets go of all that a task holds.
    pub fn end_task(&mut self, agent: Handle) {
        match std::mem::take(&mut self.crowd.member(agent).doing) {
            Doing::Timed { name, serves, .. } => {
                if let Some(name) = name {
                    self.tables.note_action(self.shared, self.log, agent, name, None);
                }
                if let Some(place) = serves {
                    self.free_point(agent, place);
                    self.shared.motion.give_precedence(agent.slot());
                }
            }
            Doing::InLine { place, ticket, .. } => self.leave_line(place, ticket),
            Doing::Called { place } => self.free_point(agent, place),
            Doing::Walking => {
                self.set_pace(agent, None);
                self.shared.motion.part_ways(agent.slot());
            }
            Doing::Barred => self.tables.agent_mut(self.shared, agent).set_trapped(None),
            Doing::Nothing | Doing::Lining | Doing::Using | Doing::Gathered | Doing::Idle { .. } => {}
        }
    }

    fn stop_everything(&mut self, agent: Handle) {
        self.end_task(agent);
        self.set_pace(agent, None);
        for level in [Level::Innate, Level::Goals, Level::Reactive] {
            self.command(agent, level, None);
        }
    }

    /// Puts a member's task aside for the layer with that serial. A wait keeps what is left of it;
    /// any other task that is not over starts again.
    pub fn interrupt(&mut self, agent: Handle, group: u32, serial: u64) {
        let mut orders = self
            .tables
            .agent(self.shared, agent)
            .orders
            .all()
            .iter()
            .filter(|it| matches!(it.level, Level::Goals | Level::Reactive));
        let has_used =
            orders.any(|order| matches!(order.wish, Wish::Use(_)) && order.progress == Progress::Arrived);
        let layers = &self.crowd.conducts[group as usize].layers;
        let member = &mut self.crowd.members[agent.slot().0 as usize];
        member.cursors.retain(|cursor| layers.iter().any(|layer| layer.serial == cursor.layer));
        let old = std::mem::replace(&mut member.layer, serial);
        match (member.doing, member.cursors.iter_mut().find(|it| it.layer == old)) {
            (Doing::Timed { until, name: None, .. }, Some(cursor)) => {
                cursor.left = Some(until.saturating_sub(self.shared.state.step).max(1));
            }
            (Doing::Using, Some(cursor)) if has_used => *cursor = Cursor::new(old, cursor.progress + 1),
            _ => {}
        }
        self.stop_everything(agent);
    }

    /// Ends all tasks of an agent who leaves its group.
    pub fn drop_errands(&mut self, agent: Handle) {
        self.stop_everything(agent);
        let member = self.crowd.member(agent);
        member.cursors.clear();
        member.layer = 0;
        member.wake = 0;
    }

    /// Gives or withdraws a group's order, which takes effect in this step's move.
    pub fn command(&mut self, agent: Handle, level: Level, wish: Option<Wish>) -> Progress {
        let resident = self.shared.resident_in(agent.slot());
        let agent_state = &mut self.tables[resident.table as usize].agent_states[resident.row as usize];
        let progress = match (wish, agent_state.orders.at(level)) {
            (None, None) => return Progress::Failed,
            (Some(wish), Some(old)) if old.wish == wish && old.progress == Progress::Walking => {
                return Progress::Walking;
            }
            (Some(Wish::Reach(destination)), _) => agent_state.progress_toward(self.shared, destination),
            _ => Progress::Walking,
        };
        if matches!(wish, Some(Wish::Reach(_) | Wish::Use(_))) && progress != Progress::Failed {
            agent_state.set_trapped(None);
        }
        match wish {
            Some(wish) => agent_state.orders.give(Order { progress, ..Order::unowned(wish, level) }),
            None => agent_state.orders.withdraw(level),
        }
        follow_orders(agent_state, self.shared, self.objects);
        progress
    }
}
