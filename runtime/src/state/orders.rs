//! An agent's motion orders. Each has an owner and a level, so that one can pause another.

use std::ops::Range;

use crowdc_compiler::ir::Progress;
use glam::DVec2;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::state::handle::Destination;

/// An order pauses those of lower levels until it ends or is withdrawn.
#[derive(Copy, Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Level {
    /// Keeping one's slot in a formation.
    Innate,
    /// A group's goals.
    Goals,
    /// The agent's machines.
    Scripted,
    /// Standing, while a machine from `direct` has no order of its own.
    Held,
    /// The orders of a machine from `direct`.
    Directed,
    Reactive,
    /// What a host has asked of a player.
    Hosted,
}

#[derive(Copy, Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Wish {
    Stand,
    Steer(DVec2),
    Reach(Destination),
    Use(Use),
}

/// A wish to be led by an object.
#[derive(Copy, Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Use {
    pub object: u32,
    /// An index into `Objects::requests`.
    pub request: u32,
    /// Tells it from the agent's other such wishes.
    pub ticket: u32,
}

#[derive(Copy, Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Order {
    pub wish: Wish,
    pub progress: Progress,
    pub level: Level,
    /// Where in the agent's frame the machine that gave it lies.
    pub machine: u32,
    /// Where in the agent's frame its owner lies: that machine, or one of its `DO`s.
    pub owner: u32,
    /// True while the order's machine is suspended.
    pub paused: bool,
    /// Whether, having found no route, it waits for one.
    pub is_patient: bool,
}

impl Order {
    /// An order that no machine can cancel or pause.
    pub fn unowned(wish: Wish, level: Level) -> Order {
        Order {
            wish,
            progress: Progress::Walking,
            level,
            machine: u32::MAX,
            owner: u32::MAX,
            paused: false,
            is_patient: false,
        }
    }

    pub fn is_waiting(&self) -> bool {
        self.is_patient
            && self.progress == Progress::Failed
            && matches!(self.wish, Wish::Reach(to) if to != Destination::Nowhere)
    }

    pub fn is_unfinished(&self) -> bool {
        self.progress == Progress::Walking || self.is_waiting()
    }

    fn is_underway(&self) -> bool {
        !self.paused && self.progress == Progress::Walking
    }
}

/// At most one order of each level is not paused.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Orders(pub SmallVec<[Order; 1]>);

impl Orders {
    pub fn all(&self) -> &[Order] {
        &self.0
    }

    /// The order that the body follows.
    pub fn current(&self) -> Option<&Order> {
        self.0.iter().filter(|order| order.is_underway()).max_by_key(|order| order.level)
    }

    pub fn at(&self, level: Level) -> Option<&Order> {
        self.0.iter().find(|order| !order.paused && order.level == level)
    }

    /// Replaces the order of the same level.
    pub fn give(&mut self, order: Order) {
        match self.0.iter_mut().find(|old| !old.paused && old.level == order.level) {
            Some(old) => *old = order,
            None => self.0.push(order),
        }
    }

    /// Ends the current order, and gives it.
    pub fn conclude(&mut self, progress: Progress) -> Option<Order> {
        let order = self.0.iter_mut().filter(|order| order.is_underway()).max_by_key(|order| order.level)?;
        order.progress = progress;
        Some(*order)
    }

    /// Ends the order with that wish, if it is still there, even if it is paused.
    pub fn conclude_wish(&mut self, wish: Wish, progress: Progress) {
        for order in self.0.iter_mut().filter(|order| order.wish == wish) {
            order.progress = progress;
        }
    }

    pub fn of_owner(&mut self, owner: u32) -> Option<&mut Order> {
        self.0.iter_mut().find(|order| order.owner == owner)
    }

    /// Withdraws the unfinished orders of those owners.
    pub fn cancel(&mut self, owners: Range<u32>) {
        self.0.retain(|order| !order.is_unfinished() || !owners.contains(&order.owner));
    }

    pub fn withdraw(&mut self, level: Level) {
        self.0.retain(|order| order.level != level);
    }

    pub fn hand_over(&mut self, from: u32, to: u32) {
        for order in self.0.iter_mut().filter(|order| order.owner == from) {
            order.owner = to;
        }
    }

    pub fn pause(&mut self, machine: u32) {
        let unfinished = self.0.iter_mut().filter(|order| order.machine == machine && order.is_unfinished());
        for order in unfinished {
            order.paused = true;
        }
    }

    pub fn take_paused(&mut self, machine: u32) -> Option<Order> {
        let index = self.0.iter().position(|order| order.paused && order.machine == machine)?;
        Some(Order { paused: false, ..self.0.remove(index) })
    }
}
