//! The machines that the scripts declare, and where the parts of a machine lie in its frame.

use std::ops::Range;
use std::rc::Rc;

use crowdc_grammar::Span;
use crowdc_grammar::hpts::tree;
use rustc_hash::{FxHashMap, FxHashSet};

use super::symbols::Parameter;
use super::value::{Storage, Variable};
use crate::ir::{Area, Expr, FunctionId, Slot};
use crate::merged_machine::{MergedMachine, child_name};
use crate::program::MachineId;

pub struct DeclaredMachine<'a> {
    pub tree: &'a tree::Machine,
    /// Its text together with all that it inherits.
    pub text: Rc<MergedMachine<'a>>,
    pub parameters: Vec<Parameter<'a>>,
    /// Whether any other machine starts, spawns or extends it.
    pub is_started: bool,
}

/// Where the parts of a machine lie in its frame, and which functions it has.
pub struct MachineShape<'a> {
    pub id: MachineId,
    pub tree: Rc<MergedMachine<'a>>,
    /// All its variables by name, with its parameters and inputs.
    pub variables: FxHashMap<&'a str, Variable>,
    /// One for each of `tree.variables`.
    pub own_variables: Vec<Variable>,
    /// The words of its inputs.
    pub inputs: Range<u32>,
    /// The words of the variables that are not `PERSISTENT`.
    pub transient: Range<u32>,
    /// The offset of the word that says that the machine has run before, if it has a `PERSISTENT` variable.
    pub has_run: Option<u32>,
    /// The offset of the machine's period, if it has a `FREQUENCY`. The next word is the step of its next turn.
    pub period: Option<u32>,
    pub needs: ResourceNeeds,
    pub states: FxHashMap<&'a str, usize>,
    pub initial: usize,
    pub finals: FxHashSet<usize>,
    /// Its children, in the order in which they step.
    pub children: Vec<Instance<'a>>,
    /// Indices into `children`. Several machines may take turns under one name.
    pub child_names: FxHashMap<&'a str, Vec<usize>>,
    /// The offset of the set of pending events.
    pub pending: u32,
    /// For each event with values that a guard names: the sending that a transition has last taken.
    pub taken: Vec<Heard>,
    /// The offset of the current state's `DO`.
    pub work: u32,
    /// How deep machines nest, with this one.
    pub depth: u32,
    pub functions: Functions,
}

/// Where one sending of an event with values is kept while code reads it.
#[derive(Clone)]
pub struct Heard {
    pub event: usize,
    pub values: Variable,
    pub sender: Slot,
}

pub struct Instance<'a> {
    pub shape: Rc<MachineShape<'a>>,
    pub offset: u32,
    /// The span of the child's name, where the text first starts it.
    pub span: Span,
    /// The places that start the child with a `WITH`.
    pub bound: Vec<&'a tree::Child>,
    /// The offset of the word that says which of `bound` last started the child, from 1. It is unused if there are
    /// none.
    pub binding: u32,
    /// The states that have it in their `RUNS`.
    pub run_by: Vec<usize>,
    /// Whether a transition has it in a `START`.
    pub has_start: bool,
    /// The offset of the word that says whether a `RUNS` last started the child, if both a `RUNS` and a `START` can.
    pub is_of_state: Option<u32>,
}

pub struct Functions {
    pub step: FunctionId,
    pub deliver: FunctionId,
    /// Takes a state, and enters it.
    pub enter: FunctionId,
    pub exit: FunctionId,
    pub stop: FunctionId,
    pub suspend: FunctionId,
    pub resume: FunctionId,
    /// Gives the machine's `PRIORITY`, a float.
    pub priority: FunctionId,
}

impl<'a> MachineShape<'a> {
    pub fn is_input(&self, variable: &Variable) -> bool {
        matches!(variable.storage, Storage::Memory { area: Area::Frame, offset } if self.inputs.contains(&offset))
    }

    pub fn children_named(&self, name: &str) -> impl Iterator<Item = &Instance<'a>> {
        self.child_names.get(name).into_iter().flatten().map(|&index| &self.children[index])
    }
}

impl<'a> MachineShape<'a> {
    pub fn run_by(&self, state: &'a tree::State) -> impl Iterator<Item = &Instance<'a>> {
        state.runs.iter().flat_map(|child| self.children_named(&child_name(child).text))
    }
}

/// Sets of resources, one bit each.
#[derive(Default)]
pub struct ResourceNeeds {
    /// What each state `USES`.
    pub uses: Vec<u64>,
    /// For each state: all that the machine may come to need before it next holds nothing, with the needs of what it
    /// `RUNS`.
    pub claims: Vec<u64>,
    /// The needs of all states and all children together.
    pub all: u64,
}

impl ResourceNeeds {
    pub fn holds_in(&self, state: usize) -> bool {
        self.uses.get(state).is_some_and(|&uses| uses != 0)
    }

    pub fn holds_ever(&self) -> bool {
        self.uses.iter().any(|&uses| uses != 0)
    }

    pub fn words(&self, state: usize) -> [Expr; 2] {
        [self.uses[state], self.claims[state]].map(|set| Expr::Integer(set as i64))
    }
}
