//! All that code can reach while it runs for one agent or scenario, on either engine.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::atomic::AtomicU64;

use crowdc_compiler::ir::{Register, Site};
use crowdc_compiler::limits;
use crowdc_motion::Slot;

use crate::engine::effects::{Author, Batch, Effect, Effects, Origin, Steering};
use crate::engine::native::Code;
use crate::engine::native::imports::IMPORTS;
use crate::error::Faulted;
use crate::state::agent::AgentState;
use crate::state::handle::Handle;
use crate::state::orders::Level;
use crate::state::senses::Watch;
use crate::state::shared::Shared;

/// One worker's buffers for the host's functions.
#[derive(Default)]
pub struct Scratch {
    pub effects: Effects,
    /// `Area::Lists`
    pub lists: Vec<u64>,
    pub results: Results,
    /// Neighbours and their squared distances, while they are sorted.
    pub neighbors: Vec<(f64, Slot)>,
    /// What agents have asked of their senses since `Lookouts` last collected it.
    pub watches: Vec<Watch>,
    /// The states that a machine in timegate mode keeps passing through.
    pub cycle: Vec<u32>,
    /// While the body of a pattern's line runs: the agent in each role.
    pub roles: Vec<Handle>,
    /// While a process runs: the words of attributes that it has written, and that are yet to be committed. The key is
    /// the agent, the attribute and the word.
    pub written_attributes: BTreeMap<(Handle, u32, u32), u64>,
    /// Counts the calls of `Context::end_turn`. Those are the turns that have needed their agent's state.
    pub ended_turns: usize,
}

/// `Area::Results`
#[repr(transparent)]
pub struct Results(pub [u64; limits::PASSED_WORDS as usize]);

impl Default for Results {
    fn default() -> Results {
        Results([0; _])
    }
}

/// Native code reaches `scratch` and the fields before `shared` by their offsets.
#[repr(C)]
pub struct Context<'a> {
    pub registers: [u64; Register::COUNT],
    pub globals: *const AtomicU64,
    pub objects: *const AtomicU64,
    /// Where `Scratch::lists` lay when the last list was made.
    pub list_items: *mut u64,
    pub imports: *const Code,
    pub agent_state: &'a mut AgentState,
    pub shared: &'a Shared,
    pub scratch: &'a mut Scratch,
    /// The group that a rule tests.
    pub tested_group: Option<u32>,
    /// The object whose process runs.
    pub object: Option<u32>,

    /// `Direction::BASE` while a machine from `direct` runs, else 0.
    pub base: u32,
    /// Where its own effects begin in the scratch's list.
    pub first_effect: usize,
    /// What the call of a built-in that is underway has cost so far.
    pub work: Cell<u64>,
}

impl<'a> Context<'a> {
    pub fn new(shared: &'a Shared, agent_state: &'a mut AgentState, scratch: &'a mut Scratch) -> Context<'a> {
        let mut context = Context {
            registers: [0; Register::COUNT],
            globals: shared.state.globals.as_ptr(),
            list_items: scratch.lists.as_mut_ptr(),
            imports: IMPORTS.as_ptr(),
            base: 0,
            first_effect: scratch.effects.list.len(),
            shared,
            agent_state,
            scratch,
            objects: shared.state.object_words.as_ptr(),
            tested_group: None,
            object: None,
            work: Cell::new(0),
        };
        context.set(Register::Step, shared.state.step);
        context.set(Register::Agent, context.agent_state.agent.0);
        context.set(Register::Tracing, shared.tracing.into());
        context.set(Register::Wake, i64::MAX as u64);
        context.set(Register::Fuel, limits::FUEL as u64);
        context
    }

    /// Goes on with another agent, once code has run to its end or has faulted.
    #[inline(always)]
    pub fn turn_to(&mut self, agent_state: &'a mut AgentState) {
        self.set(Register::Agent, agent_state.agent.0);
        self.set(Register::Wake, i64::MAX as u64);
        self.set(Register::Fuel, limits::FUEL as u64);
        self.set(Register::Depth, 0);
        self.agent_state = agent_state;
        self.base = 0;

        self.first_effect = self.scratch.effects.list.len();
    }

    #[inline(always)]
    pub fn get(&self, register: Register) -> u64 {
        self.registers[register as usize]
    }

    #[inline(always)]
    pub fn set(&mut self, register: Register, word: u64) {
        self.registers[register as usize] = word;
    }

    pub fn origin(&self, site: Site) -> Origin {
        Origin { site, machine: self.offset(Register::Machine) }
    }

    /// `Register::Machine` or `Register::Owner`, as orders and effects have them.
    pub fn offset(&self, register: Register) -> u32 {
        self.base + self.get(register) as u32
    }

    /// The level of the motion orders that the running code gives.
    pub fn level(&self) -> Level {
        if self.base == 0 { Level::Scripted } else { Level::Directed }
    }

    pub fn effect(&mut self, effect: Effect) {
        self.scratch.effects.list.push(effect);
    }

    #[cold]
    pub fn fail(&mut self, message: String, site: Site) -> Result<(), Faulted> {
        self.work.set(0);
        self.effect(Effect::Fault(message, self.origin(site)));
        Err(Faulted)
    }

    /// Passes on the orders of a turn of that table's machine, and makes a batch of its effects.
    #[inline(always)]
    pub fn end_turn(&mut self, table: u32) {
        self.scratch.ended_turns += 1;
        if self.agent_state.orders_changed {
            self.pass_on_orders();
        }
        let effects = self.first_effect..self.scratch.effects.list.len();
        if !effects.is_empty() {
            self.first_effect = effects.end;
            let batch = Batch { agent: self.agent_state.agent, author: Author::Table(table), effects };
            self.scratch.effects.batches.push(batch);
        }
    }

    /// Tells the body of its order, if that is new. The agent's last motion call in a step wins.
    pub fn pass_on_orders(&mut self) {
        self.agent_state.orders_changed = false;
        if self.agent_state.new_body_order(self.shared).is_some() || self.agent_state.concerns_objects() {
            self.scratch.effects.steerings.push((self.agent_state.agent.slot(), Steering::Order));
        }
    }
}
