//! State machines. Each becomes a few functions over its frame, which holds its children's too.

mod children;
mod guards;
mod lifecycle;
mod moving;
mod shape;
mod states;
mod transitions;

use std::rc::Rc;

use crowdc_grammar::hpts::tree;
use crowdc_grammar::{Diagnostic, Span};
pub(super) use guards::{GuardUses, event_bit};
pub(super) use shape::Shape;

use super::code::{Code, Work};
use super::symbols::Parameter;
use super::{Lazy, Unit};
use crate::frame::{Content, Field, Layout, Status, header};
use crate::ir::{Binary, Expr, Register, Slot};
use crate::limits;
use crate::load::Script;
use crate::program::{Machine, MachineId};

pub(super) struct Declared<'a> {
    pub script: &'a Script,
    pub tree: &'a tree::Machine,
    pub parameters: Vec<Parameter<'a>>,
    /// Whether any machine starts or spawns it.
    pub is_started: bool,
    lowered: Lazy<Option<Rc<Shape<'a>>>>,
}

impl<'a> Unit<'a> {
    pub(super) fn declare_machine(&mut self, script: &'a Script, tree: &'a tree::Machine) -> MachineId {
        tree.skipped_words.iter().for_each(|word| self.excuse(word));
        let parameters = self.resolve_parameters(script, &tree.parameters);
        self.machines.push(Declared { script, tree, parameters, is_started: false, lowered: Lazy::Waiting });
        let machine = Machine {
            name: tree.name.text.clone(),
            states: tree.states.iter().map(|state| state.name.text.clone()).collect(),
            transitions: self.transition_names(tree),
            children: Vec::new(),
            layout: self.add_layout(Layout::default()),
            is_root: false,
            step: self.reserve_function(),
            deliver: self.reserve_function(),
        };
        self.program.machines.push(machine);
        MachineId(self.machines.len() as u32 - 1)
    }

    pub(super) fn lower_machines(&mut self) {
        for index in 0..self.machines.len() {
            self.lowered_machine(MachineId(index as u32), self.machines[index].tree.name.span);
        }
    }

    /// The machine that is started at `start`. `None` has been reported.
    fn lowered_machine(&mut self, id: MachineId, start: Span) -> Option<Rc<Shape<'a>>> {
        let declared = &mut self.machines[id.0 as usize];
        let name = &declared.tree.name;
        match &declared.lowered {
            Lazy::Done(shape) => return shape.clone(),
            Lazy::Underway => {
                let message = format!("a machine cannot start itself: {}", self.cycle_through(name));
                self.report(
                    Diagnostic::error("cycle", start, message).help("go back to an earlier state instead"),
                );
                return None;
            }
            Lazy::Waiting => declared.lowered = Lazy::Underway,
        }
        let shape = self.on_demand(name, |unit| unit.lower_machine(id)).flatten();
        self.machines[id.0 as usize].lowered = Lazy::Done(shape.clone());
        shape
    }

    fn lower_machine(&mut self, id: MachineId) -> Option<Rc<Shape<'a>>> {
        let (shape, mut layout) = self.shape(id);
        let mut lowering = Lowering { shape: Rc::new(shape), works: Vec::new() };
        lowering.lower_works(self, &mut layout);
        let hears = lowering.step(self);
        lowering.enter(self);
        lowering.exit(self);
        lowering.stop(self);
        lowering.suspend(self);
        lowering.resume(self);
        lowering.deliver(self, hears);

        let (shape, size) = (lowering.shape, layout.size);
        self.program.layouts[self.program.machines[id.0 as usize].layout.0 as usize] = layout;
        let help = "each child has room of its own in its parent; start fewer, or make the arrays shorter";
        self.check_frame_size(&shape.tree.name, size, help);
        if shape.depth > limits::NESTING {
            self.report_nesting(&shape.tree.name);
        }
        (size <= limits::FRAME_WORDS && shape.depth <= limits::NESTING).then_some(shape)
    }
}

/// One machine whose frame is laid out.
struct Lowering<'a> {
    shape: Rc<Shape<'a>>,
    /// Each state's `DO`, and the offset at which its words end.
    works: Vec<Option<(Work, u32)>>,
}

impl<'a> Lowering<'a> {
    fn code<'u>(&self, unit: &'u mut Unit<'a>) -> Code<'u, 'a> {
        let mut code = Code::new(unit, self.shape.script);
        code.machine = Some(self.shape.clone());
        code
    }

    fn name(&self, part: &str) -> String {
        format!("{}.{part}", self.shape.tree.name.text)
    }

    /// Only one state is current, so the `DO`s share the end of the frame.
    fn lower_works(&mut self, unit: &mut Unit<'a>, layout: &mut Layout) {
        layout.size = self.shape.work + 1;
        for (index, state) in self.shape.tree.states.iter().enumerate() {
            let work = state.work.as_ref().map(|body| {
                let name = self.name(&format!("{}.DO", state.name.text));
                let mut own = Layout { name: name.clone(), size: self.shape.work, fields: Vec::new() };
                let work = self.code(unit).work(body, &mut own, name);
                let end = own.size;
                layout.size = layout.size.max(end);
                let live_while = Some((header::STATE, index as i64..=index as i64));
                let content = Content::Frame(unit.add_layout(own));
                layout.fields.push(Field { key: state.name.text.clone(), offset: 0, content, live_while });
                (work, end)
            });
            self.works.push(work);
        }
    }
}

impl From<Status> for Expr {
    fn from(status: Status) -> Expr {
        Expr::Integer(status as i64)
    }
}

/// An integer in the frame.
fn word(offset: u32) -> Expr {
    Slot::frame(offset).integer()
}

/// Whether the machine whose frame lies at `offset` is alive.
fn is_alive(offset: u32) -> Expr {
    word(offset + header::STATUS).binary(Binary::GreaterOrEqual, Status::Fresh)
}

impl Code<'_, '_> {
    /// Marks this machine as the one that runs: at its functions' start, and after a child's.
    fn take_over(&mut self) {
        self.store(Register::Machine, Expr::FrameOffset);
        self.store(Register::Owner, Expr::FrameOffset);
    }
}
