//! The options of a compilation.

use std::path::PathBuf;

use crate::builtins::Builtins;
use crate::input::scripts::Script;
use crate::program::MachineId;
use crate::typed::Typed;

/// What the caller may override or require.
#[derive(Clone, Debug)]
pub struct Options {
    /// What scripts can call.
    pub builtins: &'static Builtins,
    /// The length of a step, in seconds.
    pub dt: Option<f64>,
    /// New values for constants, as text.
    pub constants: Vec<(String, String)>,
    /// Whether having nothing to run is an error.
    pub must_run: bool,
    /// Whether a host may spawn any machine, so that none but `Main` runs by default.
    pub is_hosted: bool,
    /// The codes of the lints that the caller has no use for.
    pub quiet: &'static [&'static str],
    /// The files that a host has put into a running world.
    pub pieces: Vec<PathBuf>,
    /// The text that has been typed into a running world, in order.
    pub typed: Vec<Typed>,
    /// The machine that has been running as the scenario because the scripts name none. It goes on whatever is added.
    pub default_scenario: Option<String>,
    /// The index in `Program::tests` of the test that runs, as the last scenario.
    pub test: Option<usize>,
    /// Whether the program is to have its `diagram`.
    pub draws_diagram: bool,
    /// If present, the function of the shell's order is lowered as if it were written there.
    pub viewpoint: Option<Viewpoint>,
}

/// A place in an agent or a scenario from which a question is asked.
#[derive(Clone, Debug, Default)]
pub struct Viewpoint {
    /// The declared machine whose variables the code sees, and on whose frame it runs.
    pub machine: Option<MachineId>,
    /// The key of the archetype whose attributes it sees. With none, it sees those that the machine is `FOR`.
    pub archetype: Option<String>,
}

impl Options {
    pub fn new(builtins: &'static Builtins) -> Options {
        Options {
            builtins,
            dt: None,
            constants: Vec::new(),
            must_run: false,
            is_hosted: false,
            quiet: &[],
            pieces: Vec::new(),
            typed: Vec::new(),
            default_scenario: None,
            test: None,
            draws_diagram: false,
            viewpoint: None,
        }
    }

    /// Whether the script is code that the shell runs for one order.
    pub(crate) fn is_order(&self, script: &Script) -> bool {
        script.typed.is_some_and(|number| matches!(self.typed[number], Typed::Order(..)))
    }

    /// Whether the script is a question that is asked from the viewpoint.
    pub(crate) fn has_viewpoint(&self, script: &Script) -> bool {
        self.viewpoint.is_some() && self.is_order(script)
    }
}
