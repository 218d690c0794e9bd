//! What an agent or scenario has of its own, apart from its frame and its body.

use crowdc_compiler::ir::FunctionId;
use crowdc_motion as motion;

use crate::mail::{Heard, Letter};
use crate::orders::Orders;
use crate::random::Stream;
use crate::stage::Handle;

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
    /// The speed that it wishes for. Its body follows when the step's effects land.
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

    pub fn receive(&mut self, letter: Letter) {
        self.heard.add(letter);
        self.mail_step = letter.step;
    }
}
