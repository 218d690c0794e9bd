//! The compilation unit: all that an expression can read or add to.

use std::rc::Rc;

use crowdc_grammar::{Name, Span};

use super::agent_types::{AgentTypes, Lineage};
use super::callables::{Action, Callables};
use super::demand::DemandStack;
use super::machines::DeclaredMachine;
use super::object_types::ObjectTypes;
use super::pools::{Pools, without_alias};
use super::reporter::Reporter;
use super::symbols::Symbols;
use super::top_values::{TopDeclaration, TopValues};
use super::value::Meaning;
use crate::compounds::Shape;
use crate::input::scripts::{Script, Scripts};
use crate::objects::RoutineId;
use crate::program::MachineId;
use crate::{Options, Program, Source, Type};

/// An expression can name anything, so code that lowers one takes the whole unit. Other code takes only the
/// parts that it reads and writes, and what only one stage needs is kept by that stage.
pub struct Unit<'a> {
    pub scripts: &'a Scripts,
    pub sources: &'a [Source],
    pub options: &'a Options,

    // What the scripts declare, and what has been worked out about it so far.
    pub symbols: Symbols<'a>,
    pub top_values: TopValues<'a>,
    pub callables: Callables<'a>,
    pub machines: Vec<DeclaredMachine<'a>>,
    pub agents: AgentTypes<'a>,
    pub objects: ObjectTypes<'a>,

    // The output.
    pub program: Program,
    pub pools: Pools,
    pub reporter: Reporter,

    pub demands: DemandStack<'a>,
    pub providers: Providers,
    /// The size of a set of events, in words.
    pub event_words: u32,
    /// Whether all the code that can name a new event has been lowered.
    pub events_are_known: bool,
    /// Whether the length of a step is known. It is not while the `SIMULATION` lines are evaluated.
    pub dt_is_settled: bool,
    /// The ground that no seam should cross.
    pub claims: Vec<crowdc_levels::Claim>,
}

/// The stages that code can call for before their turn, because it needs a declaration's value or frame.
/// They lower code themselves, so they are handed in here and `code` does not import them.
#[derive(Copy, Clone)]
pub struct Providers {
    pub top_value: for<'a> fn(&mut Unit<'a>, &'a Script, TopDeclaration<'a>) -> Meaning,
    /// Takes an index into `Callables::actions`.
    pub action: fn(&mut Unit, usize) -> Option<Action>,
    /// Takes an object type, one of its behaviours, and the types of the arguments.
    pub routine: fn(&mut Unit, usize, usize, &[Type]) -> Option<RoutineId>,
}

impl<'a> Unit<'a> {
    /// Runs `lower` for a declaration that is needed now, unless too many already wait on each other.
    pub fn on_demand<T>(&mut self, name: &'a Name, lower: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if !self.demands.enter(name, &mut self.reporter) {
            return None;
        }
        let lowered = lower(self);
        self.demands.leave();
        Some(lowered)
    }

    /// The number of an event that code names at `span`.
    pub fn named_event(&mut self, name: &str, span: Span) -> usize {
        let event = self.pools.event(name);
        self.reporter.mention_event(span, event);
        event
    }

    /// The event that a word names, with the index of its struct, if it is one with values.
    pub fn event_with_values(&self, word: &str) -> Option<(usize, usize)> {
        if self.symbols.event_values.is_empty() {
            return None;
        }
        let event = *self.pools.event_ids.get(&without_alias(word).to_lowercase())?;
        Some((event, *self.symbols.event_values.get(&event)?))
    }

    /// The type of an array or a list. Its words must fit a frame.
    pub fn sequence(&mut self, shape: Shape) -> Type {
        if let Some(&known) = self.pools.sequences.get(&shape) {
            return known;
        }
        let Some(item) = shape.item().filter(|&item| item != Type::Invalid) else { return Type::Invalid };
        let brackets = match shape {
            Shape::Array { keys: Some(id), .. } => self.program.type_name(Type::Enum(id)).into(),
            Shape::Array { length, .. } => length.to_string(),
            Shape::List { capacity, .. } => format!("..{capacity}"),
            _ => String::new(),
        };
        let inner = self.program.type_name(item);
        let (base, inner) = inner.split_at(inner.find('[').unwrap_or(inner.len()));
        let ty = self.program.add_compound(format!("{base}[{brackets}]{inner}"), shape.clone());
        self.pools.sequences.insert(shape, ty);
        ty
    }

    /// The agent type that a machine is `FOR`.
    pub fn owner_of(&self, id: MachineId) -> Option<&'a Name> {
        self.machines[id.0 as usize].text.owner
    }

    /// The lineage of the type after a `FOR`, which tells code what attributes its agent has.
    pub fn owner(&mut self, name: Option<&Name>) -> Option<Rc<Lineage<'a>>> {
        let name = name?;
        let lineage = self
            .symbols
            .resolve_agent_type(name, self.scripts, &mut self.reporter)
            .and_then(|ty| self.agents.known_lineage(ty).cloned());
        if lineage.is_none() {
            // Any name that is unknown from here on may be one of its attributes.
            self.reporter.suppress_all();
        }
        lineage
    }

    /// The type of an object of the scene. It is `None` if the type is unknown, which has been reported.
    pub fn type_of_object(&self, object: usize) -> Option<usize> {
        Some(self.program.objects.placed[object].ty as usize).filter(|&ty| ty < self.objects.types.len())
    }
}
