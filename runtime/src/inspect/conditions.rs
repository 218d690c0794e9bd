//! Evaluates a guard or a test, and finds the parts that make it false.

use crowdc_compiler::Span;
use crowdc_compiler::ir::{FunctionId, Register};
use crowdc_compiler::program::conditions::Parts;

use crate::engine::context::{Context, Scratch};
use crate::engine::{Stacks, interpreter};
use crate::inspect::senses::describe_watch;
use crate::state::agent::{AgentState, Direction};
use crate::state::shared::Shared;

/// Gives the text of a piece of a script.
pub type Quote<'q> = &'q dyn Fn(Span) -> String;

/// A test function, with all that it runs on. It runs on copies, so nothing comes of it.
pub struct Tester<'t> {
    pub shared: &'t Shared,
    pub function: FunctionId,
    pub root: &'t [u64],
    /// Where in `root` the function's frame lies.
    pub offset: u32,
    pub agent_state: &'t AgentState,
    pub is_directed: bool,
    pub object: Option<u32>,
}

impl Tester<'_> {
    /// `None` if the test would stop the run.
    pub fn holds(&self, argument: u32) -> Option<bool> {
        self.run(argument, &mut Scratch::default())
    }

    fn run(&self, argument: u32, scratch: &mut Scratch) -> Option<bool> {
        let mut frame = self.root.to_vec();
        let mut agent_state = self.agent_state.clone();
        let program = &self.shared.program;
        let mut context = Context::new(self.shared, &mut agent_state, scratch);
        context.base = if self.is_directed { Direction::BASE } else { 0 };
        context.object = self.object;
        let stacks = &mut Stacks::new(program);
        let argument = Some(argument.into());
        interpreter::run(program, self.function, argument, &mut frame, self.offset, stacks, &mut context)
            .ok()?;
        Some(context.get(Register::First) != 0)
    }

    /// A line that begins with `text` and gives the verdict. If that is false, a line follows for each part to blame.
    /// Then comes one for each thing that it asks of the agent's senses.
    pub fn explain(&self, text: &str, argument: u32, parts: Option<&Parts>, quote: Quote) -> Vec<String> {
        let mut scratch = Scratch::default();
        let holds = self.run(argument, &mut scratch);
        let verdict = holds.map_or("would fail", |holds| if holds { "is true" } else { "is false" });
        let mut lines = vec![format!("{text} {verdict}")];
        let culprits = parts.filter(|_| holds == Some(false)).and_then(|parts| self.culprits(parts));
        lines.extend(culprits.into_iter().flatten().map(|part| format!("  {} is false", quote(part))));
        lines.extend(scratch.watches.iter().map(|watch| format!("  {}", describe_watch(self.shared, watch))));
        lines
    }

    /// The false parts that make a condition false, or `None` if it is true. A part that would fail is left out, since
    /// it is there only to be evaluated when an earlier one holds.
    fn culprits(&self, parts: &Parts) -> Option<Vec<Span>> {
        match parts {
            &Parts::One(span, argument) => match self.holds(argument) {
                Some(true) => None,
                Some(false) => Some(vec![span]),
                None => Some(Vec::new()),
            },
            Parts::Both(sides) => {
                sides.iter().filter_map(|side| self.culprits(side)).reduce(|a, b| [a, b].concat())
            }
            Parts::Either(sides) => Some([self.culprits(&sides[0])?, self.culprits(&sides[1])?].concat()),
        }
    }
}
