//! The state of an agent or a scenario, apart from its frame and its body.

use std::sync::Arc;

use crowdc_compiler::Program;
use crowdc_compiler::ir::{FunctionId, Progress};
use crowdc_compiler::limits;
use crowdc_compiler::program::MachineId;
use crowdc_motion as motion;
use serde::{Deserialize, Serialize};
use thin_vec::ThinVec;

use crate::state::body_language::BodyLanguage;
use crate::state::events::{Inbox, SentEvent};
use crate::state::handle::{Destination, Handle};
use crate::state::orders::{Orders, Use, Wish};
use crate::state::random::Stream;
use crate::state::resources::Resources;
use crate::state::sendings::Sendings;
use crate::state::shared::Shared;

/// An action that has begun and not ended.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Action {
    /// An index into `Program::strings`.
    pub name: u32,
    /// The offset of the `DO` that plays it, if one does.
    pub owner: Option<u32>,
    /// In place of `name`, one that was joined at run time.
    #[serde(default)]
    pub joined: Option<Arc<str>>,
    #[serde(default)]
    pub timing: Timing,
}

#[derive(Copy, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Timing {
    pub began: u64,
    /// 0 if that is not known.
    pub steps: u64,
}

impl Action {
    pub fn name<'a>(&'a self, program: &'a Program) -> &'a str {
        self.joined.as_deref().unwrap_or(&program.strings[self.name as usize])
    }
}

/// The fields that each turn reads come first, to share a cache line.
#[derive(Clone, Serialize, Deserialize)]
#[repr(C)]
pub struct AgentState {
    /// `Handle::NONE` for a scenario.
    pub agent: Handle,
    /// Whether its orders may have changed since its body was last told.
    pub orders_changed: bool,
    /// Whether an object leads or carries its body, so that its orders must wait.
    pub is_led: bool,
    /// Whether some passage is ruled out for it.
    #[serde(default)]
    pub is_refused: bool,
    /// Evaluates its machine's arguments, before its first step.
    pub arguments: Option<FunctionId>,
    /// The step after the one in which its last event arrives, or 0.
    pub quiet_from: u64,
    /// Its machines have been given the events of all earlier steps, and none of this step or a later one.
    pub unread_from: u64,
    pub direction: Option<Box<Direction>>,
    pub random: Stream,
    /// The speed that it wishes for, which follows its group's emotion. Its body follows when the step's effects are committed.
    pub speed: f64,
    pub orders: Orders,
    /// What its body is doing, so that an order that is repeated costs nothing.
    pub body_order: motion::Order,
    pub uses: Option<Box<Uses>>,
    pub resources: Option<Box<Resources>>,
    pub inbox: Inbox,
    /// Where there are floors: the last point that it has drawn in a place, since a vec has no floor of its own.
    pub drawn_point: Option<Box<motion::Location>>,
    /// The actions that have begun and not ended.
    #[serde(default)]
    pub actions: ThinVec<Action>,
    /// Where its last walk found no route to, until it next gets under way.
    #[serde(default)]
    pub trapped: Option<Box<Destination>>,
    #[serde(default)]
    pub sendings: Option<Box<Sendings>>,
    #[serde(default)]
    pub body_language: Option<Box<BodyLanguage>>,
}

/// What `direct` has given an agent.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Direction {
    /// The machine and its frame.
    pub running: Option<(MachineId, Vec<u64>)>,
    /// What takes its place in the agent's next step.
    pub next: Option<(MachineId, Vec<u64>)>,
    /// The resources of the running machine, apart from the agent's own.
    pub resources: Option<Box<Resources>>,
}

impl Direction {
    /// Is added to the offsets in its frame, to tell them from those in the agent's own.
    pub const BASE: u32 = 2 * limits::FRAME_WORDS;
}

/// What goes with an agent's wishes to use objects.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Uses {
    last_ticket: u32,
    /// By ticket.
    pub arguments: Vec<(u32, Vec<u64>)>,
}

impl AgentState {
    pub fn new(agent: Handle, random: Stream) -> AgentState {
        AgentState {
            agent,
            random,
            arguments: None,
            quiet_from: 0,
            unread_from: 0,
            resources: None,
            direction: None,
            orders_changed: false,
            speed: 0.0,
            orders: Orders::default(),
            body_order: motion::Order::Stand,
            is_led: false,
            uses: None,
            inbox: Inbox::default(),
            drawn_point: None,
            actions: ThinVec::new(),
            is_refused: false,
            trapped: None,
            sendings: None,
            body_language: None,
        }
    }

    /// What its body must be told, if that is not what it was last told.
    pub fn new_body_order(&mut self, shared: &Shared) -> Option<motion::Order> {
        if self.is_led {
            return None;
        }
        let order = match self.orders.current().map(|order| order.wish) {
            Some(Wish::Steer(velocity)) => motion::Order::Steer(velocity),
            Some(Wish::Reach(destination)) => match shared.target(destination) {
                Some(target) => motion::Order::GoTo(target),
                // Whom it was after has left while the order was paused.
                None => {
                    return self.orders.conclude(Progress::Failed).and_then(|_| self.new_body_order(shared));
                }
            },
            Some(Wish::Stand | Wish::Use(_)) | None => motion::Order::Stand,
        };
        (std::mem::replace(&mut self.body_order, order) != order).then_some(order)
    }

    /// Whether a change of its orders may begin or end a process.
    pub fn concerns_objects(&self) -> bool {
        self.is_led
            || self.is_refused
            || self.uses.is_some()
                && matches!(self.orders.current().map(|order| order.wish), Some(Wish::Use(_)))
    }

    pub fn wish_to_use(&mut self, object: u32, request: u32, arguments: &[u64]) -> Wish {
        let uses = self.uses.get_or_insert_default();
        let orders = self.orders.all();
        let is_wanted =
            |ticket| orders.iter().any(|order| matches!(order.wish, Wish::Use(old) if old.ticket == ticket));
        uses.arguments.retain(|&(ticket, _)| is_wanted(ticket));
        uses.last_ticket = uses.last_ticket.wrapping_add(1);
        uses.arguments.extend((!arguments.is_empty()).then(|| (uses.last_ticket, arguments.to_vec())));
        Wish::Use(Use { object, request, ticket: uses.last_ticket })
    }

    pub fn arguments_of(&self, wish: Use) -> &[u64] {
        let mut all = self.uses.iter().flat_map(|uses| &uses.arguments);
        all.find(|(ticket, _)| *ticket == wish.ticket).map_or(&[], |(_, arguments)| arguments)
    }

    /// How a walk there would stand if it began now.
    pub fn progress_toward(&self, shared: &Shared, destination: Destination) -> Progress {
        let body = self.agent.slot();
        match shared.target(destination) {
            Some(target) if shared.motion.is_at(body, target) => Progress::Arrived,
            // Whether there is a route shows when the object has set it down.
            Some(target) if self.is_led || shared.motion.can_reach(body, target) => Progress::Walking,
            _ => Progress::Failed,
        }
    }

    #[inline]
    pub fn set_trapped(&mut self, goal: Option<Destination>) {
        if self.trapped.as_deref() != goal.as_ref() {
            self.trapped = goal.map(Box::new);
        }
    }

    /// An agent whose body says nothing keeps no room for that.
    pub fn change_body_language(&mut self, change: impl FnOnce(&mut BodyLanguage)) {
        change(self.body_language.get_or_insert_default());
        self.body_language.take_if(|it| **it == BodyLanguage::default());
    }

    /// Begins an action, or with no timing ends it.
    pub fn note_action(&mut self, name: u32, owner: Option<u32>, timing: Option<Timing>) {
        if let Some(timing) = timing {
            return self.actions.push(Action { name, owner, joined: None, timing });
        }
        let own =
            self.actions.iter().rposition(|it| (it.name, it.owner) == (name, owner) && it.joined.is_none());
        if let Some(at) = own.or_else(|| self.actions.iter().rposition(|it| it.name == name)) {
            self.actions.remove(at);
        }
    }

    /// Begins an action with a name that was joined, or with none ends the owner's. Gives its name.
    pub fn note_joined_action(
        &mut self,
        name: Option<Arc<str>>,
        owner: u32,
        timing: Timing,
    ) -> Option<Arc<str>> {
        if name.is_some() {
            self.actions.push(Action { name: 0, owner: Some(owner), joined: name.clone(), timing });
            return name;
        }
        let rank = |at: &usize| (self.actions[*at].owner == Some(owner), *at);
        let at = (0..self.actions.len()).filter(|&at| self.actions[at].joined.is_some()).max_by_key(rank)?;
        self.actions.remove(at).joined
    }

    pub fn receive(&mut self, sent: SentEvent) {
        self.inbox.add(sent);
        self.quiet_from = sent.step + 1;
    }
}
