//! What an agent or scenario has of its own, apart from its frame and its body.

use crowdc_compiler::ir::{FunctionId, Progress};
use crowdc_motion as motion;

use crate::mail::{Heard, Letter};
use crate::orders::{Orders, Wish};
use crate::random::Stream;
use crate::stage::{Handle, Stage};

pub struct Mind {
    /// `Handle::NONE` for a scenario.
    pub agent: Handle,
    pub random: Stream,
    /// Evaluates its machine's arguments, before its first step.
    pub arguments: Option<FunctionId>,
    /// The step in which its last letter arrives.
    pub mail_step: u64,
    /// Whether its orders may have changed since its body was last told.
    pub orders_changed: bool,
    /// The speed that it wishes for, which follows its group's emotion. Its body follows when the step's effects land.
    pub speed: f64,
    pub orders: Orders,
    /// What its body is doing, so that an order that is repeated costs nothing.
    pub body_order: motion::Order,
    pub heard: Heard,
}

impl Mind {
    pub fn new(agent: Handle, random: Stream) -> Mind {
        Mind {
            agent,
            random,
            arguments: None,
            mail_step: u64::MAX,
            orders_changed: false,
            speed: 0.0,
            orders: Orders::default(),
            body_order: motion::Order::Stand,
            heard: Heard::default(),
        }
    }

    /// What its body must be told, if that is not what it was last told.
    pub fn new_body_order(&mut self, stage: &Stage) -> Option<motion::Order> {
        let order = match self.orders.current().map(|order| order.wish) {
            Some(Wish::Steer(velocity)) => motion::Order::Steer(velocity),
            Some(Wish::Reach(destination)) => match stage.target(destination) {
                Some(target) => motion::Order::GoTo(target),
                // Whom it was after has left while the order was paused.
                None => {
                    return self.orders.conclude(Progress::Failed).and_then(|_| self.new_body_order(stage));
                }
            },
            Some(Wish::Stand) | None => motion::Order::Stand,
        };
        (std::mem::replace(&mut self.body_order, order) != order).then_some(order)
    }

    pub fn receive(&mut self, letter: Letter) {
        self.heard.add(letter);
        self.mail_step = letter.step;
    }
}
