//! An agent's motion orders. Each has an owner and a level, so that one can pause another.

use std::ops::Range;

use crowdc_compiler::ir::Progress;
use glam::DVec2;
use smallvec::SmallVec;

use crate::stage::Destination;

/// An order of a higher level pauses those below it until it is withdrawn.
#[derive(Copy, Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(
    not(test),
    expect(dead_code, reason = "machines, which are all that gives orders yet, are scripted")
)]
pub enum Level {
    Innate,
    Scripted,
    Reactive,
    Guided,
}

#[derive(Copy, Clone, Debug, PartialEq)]
pub enum Wish {
    Stand,
    Steer(DVec2),
    Reach(Destination),
}

#[derive(Copy, Clone, Debug, PartialEq)]
pub struct Order {
    pub wish: Wish,
    pub progress: Progress,
    pub level: Level,
    /// Where in the agent's frame the machine that gave it lies.
    pub machine: u32,
    /// Where in the agent's frame its owner lies: that machine, or one of its `DO`s.
    pub owner: u32,
    /// While its machine is suspended.
    pub paused: bool,
}

/// At most one order of each level is not paused.
#[derive(Default)]
pub struct Orders(SmallVec<[Order; 1]>);

impl Orders {
    pub fn all(&self) -> &[Order] {
        &self.0
    }

    /// The one that the body follows, or last followed to its end.
    pub fn current(&self) -> Option<&Order> {
        self.0.iter().filter(|order| !order.paused).max_by_key(|order| order.level)
    }

    /// Replaces the order of the same level.
    pub fn give(&mut self, order: Order) {
        match self.0.iter_mut().find(|old| !old.paused && old.level == order.level) {
            Some(old) => *old = order,
            None => self.0.push(order),
        }
    }

    /// Ends the current order, and gives what it wished for.
    pub fn conclude(&mut self, progress: Progress) -> Option<Wish> {
        let order = self.0.iter_mut().filter(|order| !order.paused).max_by_key(|order| order.level)?;
        order.progress = progress;
        Some(order.wish)
    }

    pub fn of_owner(&self, owner: u32) -> Option<&Order> {
        self.0.iter().find(|order| order.owner == owner)
    }

    /// Withdraws the unfinished orders of those owners.
    pub fn cancel(&mut self, owners: Range<u32>) {
        self.0.retain(|order| order.progress != Progress::Walking || !owners.contains(&order.owner));
    }

    pub fn withdraw(&mut self, level: Level) {
        self.0.retain(|order| order.level != level);
    }

    pub fn hand_over(&mut self, from: u32, to: u32) {
        self.0.iter_mut().filter(|order| order.owner == from).for_each(|order| order.owner = to);
    }

    pub fn pause(&mut self, machine: u32) {
        let unfinished =
            self.0.iter_mut().filter(|order| order.machine == machine && order.progress == Progress::Walking);
        unfinished.for_each(|order| order.paused = true);
    }

    pub fn take_paused(&mut self, machine: u32) -> Option<Order> {
        let index = self.0.iter().position(|order| order.paused && order.machine == machine)?;
        Some(Order { paused: false, ..self.0.remove(index) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn steering(x: f64, level: Level) -> Order {
        Order {
            wish: Wish::Steer(DVec2::new(x, 0.0)),
            progress: Progress::Walking,
            level,
            machine: 0,
            owner: 0,
            paused: false,
        }
    }

    #[test]
    fn a_higher_level_pauses_a_lower_one_until_it_is_withdrawn() {
        let mut orders = Orders::default();
        for (x, level) in
            [(1.0, Level::Reactive), (2.0, Level::Guided), (3.0, Level::Innate), (4.0, Level::Reactive)]
        {
            orders.give(steering(x, level));
        }
        assert_eq!(orders.current(), Some(&steering(2.0, Level::Guided)));
        orders.withdraw(Level::Guided);
        assert_eq!(orders.current(), Some(&steering(4.0, Level::Reactive)));
        orders.withdraw(Level::Reactive);
        assert_eq!(orders.current(), Some(&steering(3.0, Level::Innate)));
    }
}
