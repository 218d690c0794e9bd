//! State machines. Each becomes a few functions over its frame, which holds its children's too.

mod children;
mod guards;
mod lifecycle;
mod live;
mod moving;
mod pace;
mod resources;
mod shape;
mod states;
mod text;
mod transitions;

use std::rc::Rc;

use crowdc_grammar::hpts::tree;
use crowdc_grammar::{Diagnostic, Name, Span};
pub(super) use guards::{GuardUses, event_bit};
pub(super) use lifecycle::{frozen_now, thaw};
pub(super) use shape::{Shape, child_name, header_layout};
pub(crate) use text::Text;

use super::code::{Code, Work};
use super::symbols::Parameter;
use super::{Lazy, Unit};
use crate::frame::{Content, Field, Layout, Status, header};
use crate::ir::{Binary, Expr, Register, Slot};
use crate::limits;

use crate::program::{Live, Machine, MachineId};

pub(super) struct Declared<'a> {
    pub tree: &'a tree::Machine,
    text: Lazy<Rc<Text<'a>>>,
    pub parameters: Vec<Parameter<'a>>,
    /// Whether any machine starts, spawns or extends it.
    pub is_started: bool,
    lowered: Lazy<Option<Rc<Shape<'a>>>>,
}

impl<'a> Declared<'a> {
    /// With all that it inherits, once that is settled.
    pub fn text(&self) -> Option<Rc<Text<'a>>> {
        if let Lazy::Done(text) = &self.text { Some(text.clone()) } else { None }
    }
}

impl<'a> Unit<'a> {
    pub(super) fn declare_machine(&mut self, tree: &'a tree::Machine) -> MachineId {
        tree.skipped_words.iter().for_each(|word| self.excuse(word));
        let (text, lowered) = (Lazy::Waiting, Lazy::Waiting);
        self.machines.push(Declared { tree, text, parameters: Vec::new(), is_started: false, lowered });
        self.reserve_machine(&tree.name)
    }

    pub(super) fn reserve_machine(&mut self, name: &Name) -> MachineId {
        let [step, deliver, stop, suspend, resume] = [(); 5].map(|()| self.reserve_function());
        let (name, layout) = (name.text.clone(), self.add_layout(Layout::default()));
        let (states, transitions, children, is_root, breed, live) = Default::default();
        self.program.machines.push(Machine {
            key: name.clone(),
            live,
            name,
            states,
            transitions,
            children,
            layout,
            is_root,
            spawned_with: None,
            step,
            deliver,
            stop,
            suspend,
            resume,
            breed,
        });
        MachineId(self.program.machines.len() as u32 - 1)
    }

    /// Gives each machine what it inherits, now that all have their names.
    pub(super) fn complete_machines(&mut self) {
        for index in 0..self.machines.len() {
            let Some(text) = self.machine_text(MachineId(index as u32), self.machines[index].tree.name.span)
            else {
                continue;
            };
            self.machines[index].parameters = self.resolve_parameters(text.parameters.iter().copied());
            let (script, name) = (self.script_of(text.name.span), &text.name.text);
            let machine = &mut self.program.machines[index];
            if script.in_library && self.symbols.machines.in_tier(false, name).is_some() {
                machine.key = format!("std/{name}");
            }
            machine.spawned_with = text
                .owner
                .is_none()
                .then(|| self.machines[index].parameters.iter().map(|it| it.ty).collect());
            machine.states = text.states.iter().map(|state| state.name.text.clone()).collect();
            machine.transitions = text.transitions.iter().map(|(name, _)| name.clone()).collect();
        }
    }

    /// The type that a machine is `FOR`.
    pub(super) fn owner_of(&self, id: MachineId) -> Option<&'a Name> {
        self.machines[id.0 as usize].text()?.owner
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
        let text = self.machine_text(id, self.machines[id.0 as usize].tree.name.span)?;
        let (shape, mut layout) = self.shape(id, text);
        let mut lowering = Lowering { shape: Rc::new(shape), works: Vec::new() };
        lowering.check_base(self);
        lowering.priority(self);
        lowering.lower_works(self, &mut layout);
        let hears = lowering.step(self);
        lowering.enter(self);
        lowering.exit(self);
        lowering.stop(self);
        lowering.suspend(self);
        lowering.resume(self);
        lowering.code(self).deliver(&lowering.shape, hears);
        let finish = lowering.finish(self);
        self.program.machines[id.0 as usize].live = Live { finish, ..lowering.live(self) };

        let (shape, size) = (lowering.shape, layout.size);
        self.program.layouts[self.program.machines[id.0 as usize].layout.0 as usize] = layout;
        let help = "each child has room of its own in its parent; start fewer, or make the arrays shorter";
        self.check_frame_size(shape.tree.name, size, help);
        if shape.depth > limits::NESTING {
            self.report_nesting(shape.tree.name);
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
        let (script, owner) = (unit.script_of(self.shape.tree.name.span), unit.owner(self.shape.tree.owner));
        let mut code = Code::new(unit, script);
        (code.machine, code.owner) = (Some(self.shape.clone()), owner);
        code
    }

    fn check_base(&self, unit: &mut Unit<'a>) {
        let name = unit.machines[self.shape.id.0 as usize].tree.base.as_ref();
        if let Some((name, base)) = name.and_then(|name| Some((name, unit.resolve_machine(name)?))) {
            let needed = unit.owner_of(base);
            if !self.code(unit).check_owner(needed, name) {
                // The inherited text may name any attribute of the base's type.
                let owner = unit.owner(needed);
                owner.iter().flat_map(|it| it.knowledge.keys()).for_each(|word| unit.excuse(word));
            }
        }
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
                let mut own = Layout { name: name.clone(), size: self.shape.work, ..Layout::default() };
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
pub(super) fn word(offset: u32) -> Expr {
    Slot::frame(offset).integer()
}

/// Whether the machine whose frame lies at `offset` is alive.
pub(super) fn is_alive(offset: u32) -> Expr {
    word(offset + header::STATUS).binary(Binary::GreaterOrEqual, Status::Fresh)
}

impl Code<'_, '_> {
    /// Marks this machine as the one that runs: at its functions' start, and after a child's.
    pub fn take_over(&mut self) {
        self.store(Register::Machine, Expr::FrameOffset);
        self.store(Register::Owner, Expr::FrameOffset);
    }
}
