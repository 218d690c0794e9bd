//! Lends a player's body to the objects that it uses, and gives it back to the host.

use crowdc_compiler::ir::Progress;

use crate::state::handle::{Destination, Handle};
use crate::state::orders::{Level, Order, Wish};
use crate::systems::objects::mechanics::Mechanics;
use crate::systems::orders::follow_orders;

/// A player can take a passage that begins within this many metres.
const REACH: f64 = 3.0;

impl Mechanics<'_> {
    /// Call this when processes may have begun or ended, and before the bodies move.
    pub fn hand_over_players(&mut self) {
        self.objects.players.retain(|&agent, _| self.shared.resident(agent).is_some());
        for agent in Vec::from_iter(self.objects.players.keys().copied()) {
            self.hand_over(agent);
        }
    }

    fn hand_over(&mut self, agent: Handle) {
        let order = self.tables.agent(self.shared, agent).orders.at(Level::Hosted).copied();
        let is_about_to_use = order.is_some_and(|it| matches!(it.wish, Wish::Use(_)) && it.is_unfinished());
        let is_lent = is_about_to_use || self.objects.leads(agent) || self.objects.carries(agent);
        let has_failed = order.map(|order| self.has_come_to_nothing(agent, order));
        let Some(player) = self.objects.players.get_mut(&agent) else { return };
        if std::mem::replace(&mut player.is_lent, is_lent) == is_lent && (is_lent || order.is_none()) {
            return;
        }
        if is_lent {
            self.shared.motion.release(agent.slot());
            return self.lead_body(agent);
        }
        player.has_failed = has_failed.unwrap_or(player.has_failed);
        let is_released = player.is_released;
        self.tables.agent_mut(self.shared, agent).orders.withdraw(Level::Hosted);
        self.lead_body(agent);
        if !is_released {
            let here = self.shared.motion.location(agent.slot());
            self.shared.motion.hold(agent.slot(), here, true);
        }
    }

    /// Whether an order of the host's has failed, if it is over.
    fn has_come_to_nothing(&self, agent: Handle, order: Order) -> bool {
        let Wish::Reach(Destination::Point(far_side)) = order.wish else {
            return order.progress != Progress::Arrived;
        };
        let here = self.shared.motion.location(agent.slot());
        let is_across =
            here.floor == far_side.floor && self.shared.motion.is_clear(here, far_side.position, 0.0);
        !is_across || self.objects.refusals.contains_key(&agent)
    }

    /// Gives a player an order of the host's, in place of any earlier one.
    pub fn order_player(&mut self, agent: Handle, wish: Wish) {
        self.objects.players.entry(agent).or_default().has_failed = false;
        let agent_state = self.tables.agent_mut(self.shared, agent);
        agent_state.orders.give(Order::unowned(wish, Level::Hosted));
        follow_orders(agent_state, self.shared, self.objects);
        if let Wish::Use(_) = wish {
            self.hand_over(agent);
        }
    }

    /// Has a player who is not led take the nearest of an object's passages that it stands before. Returns whether
    /// there is one.
    pub fn send_player_through(&mut self, agent: Handle, object: u32) -> bool {
        let motion = &self.shared.motion;
        let here = motion.location(agent.slot());
        let passages = self.objects.gates.of(object).filter_map(|index| {
            let [from, _] = self.ends_of(index as u32);
            let distance = from.position.distance(here.position);
            // A footprint may be far wider than the spot at which its passage begins.
            let is_before = from.floor == here.floor
                && self.shared.least_walk_to(object, here.position, 0.0).min(distance) <= REACH
                && motion.is_clear(here, from.position, 0.0)
                && motion.is_passage_open(agent.slot(), index as u32);
            is_before.then_some((distance.to_bits(), index as u32))
        });
        let Some((_, index)) = passages.min() else { return false };
        // A refusal that it has at the end is then this passage's.
        self.objects.refusals.remove(&agent);
        self.publish_refusals(agent);
        self.order_player(agent, Wish::Reach(Destination::Point(self.ends_of(index)[1])));
        self.enters_passage(agent, index, None);
        self.hand_over(agent);
        true
    }

    /// Ends a player's use of an object, whoever began it. A process that cannot be interrupted goes on to its end.
    pub fn call_player_off(&mut self, agent: Handle) {
        let Some(player) = self.objects.players.get_mut(&agent).filter(|player| player.is_lent) else {
            return;
        };
        player.has_failed = true;
        let resident = self.shared.resident_in(agent.slot());
        let orders = &mut self.tables[resident.table as usize].wake(resident.row).orders;
        if orders.at(Level::Hosted).is_some() {
            orders.withdraw(Level::Hosted);
        } else {
            orders.conclude(Progress::Failed);
        }
        if let Some(group) = resident.group {
            self.crowd.wake(agent, group);
        }
        self.objects.unsettled.push(agent);
        if !self.objects.leads(agent) {
            self.set_ride(agent, None);
        }
        self.hand_over(agent);
    }
}
