//! The state of lowering one behaviour, and the steps that all its commands share.

use crowdc_grammar::sobj::tree::{Line, Test};
use crowdc_grammar::{Diagnostic, Name, Span};

use crate::frame::Layout;
use crate::ir::{Area, Cue, Ending, Expr, FunctionId, Slot};
use crate::lower::code::Code;
use crate::lower::context::locks::Locks;
use crate::lower::context::value::Variable;
use crate::objects::{Wait, process};

/// Lowers the lines of one behaviour, and holds what is learnt of it meanwhile.
#[derive(Default)]
pub struct BehaviorLowering<'a> {
    pub moves_agent: bool,
    pub is_long: bool,
    pub attaches: bool,
    pub writes: Vec<u32>,
    /// How deep the behaviours that it calls nest.
    pub depth: u32,
    /// The behaviour's parameter, if it has exactly one.
    pub only_parameter: Option<Variable>,
    pub undos: Vec<Undo<'a>>,
    pub locks: Locks,
    /// One for each resume point so far.
    pub waits: Vec<Wait>,
    /// The tests of its `WaitVar`s.
    pub tests: Vec<ScopedTest>,
    /// The routine's layout, while its `ON_CANCEL` blocks are lowered.
    pub cancelling: Option<Layout>,
}

/// A test, with the locals that it sees.
pub type ScopedTest = (Test, Vec<(String, Variable)>);

/// Something to do if the process is cancelled.
pub enum Undo<'a> {
    /// An `ON_CANCEL` block: the offset of the word that says that it is armed, its lines, and the locals that it
    /// sees.
    Block(u32, &'a [Line], Vec<(String, Variable)>),
    /// The cancel function of a called routine, and the offset of that routine's frame.
    Routine(FunctionId, u32),
}

impl BehaviorLowering<'_> {
    /// The layout of the routine's frame.
    pub fn layout<'s>(&'s mut self, code: &'s mut Code) -> &'s mut Layout {
        let layout = self.cancelling.as_mut().or(code.open_layout());
        layout.expect("lines are lowered as resumable code, or for a cancel")
    }

    /// Whether this is an `ON_CANCEL` block. If so, this reports the line, which cannot stand in one.
    pub fn is_cancelling(&self, code: &mut Code, problem: &str, span: Span) -> bool {
        if self.cancelling.is_some() {
            let message = format!("{problem}, and an ON_CANCEL runs at once and to its end");
            let error = Diagnostic::error("misplaced", span, message);
            code.fail(error.help("set a variable here, and let a behaviour with `DoAlways` wait for it"));
        }
        self.cancelling.is_some()
    }
}

pub fn cue() -> Slot {
    Slot::at(Area::Root, process::CUE)
}

pub fn bind_local(code: &mut Code, name: &Name, variable: Variable) {
    let key = name.text.to_lowercase();
    if let Some(first) =
        code.inside().locals.iter().find(|(known, _)| *known == key).map(|(_, first)| first.span)
    {
        code.unit.reporter.report_duplicate("a local", name, first);
    }
    code.unit.reporter.notes.infer(name.span, variable.ty, &code.unit.program);
    code.inside().locals.push((key, variable));
}

/// Ends the run here if the runtime only wants to know whether a test holds.
pub fn answer_probe(code: &mut Code, holds: Expr) {
    code.when(cue().integer().equals(Cue::Probe), |code| {
        code.store(cue(), holds.select(Cue::Pass as i64, Cue::Run as i64));
        code.return_integer(Ending::Underway);
    });
}

pub fn lower_test(code: &mut Code, test: &Test) -> Expr {
    let Some((operator, right)) = test.comparison else { return code.condition(test.left) };
    code.binary(operator, test.left, right, test.span).word()
}
