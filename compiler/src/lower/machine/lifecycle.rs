//! What is done to a machine from outside: ending, suspending and resuming it, and giving it an event.
//! Each function is called only on a machine that is alive.

use crowdc_grammar::hpts::tree::{Body, Control};

use super::guards::event_bit;
use super::shape::{Instance, Shape};
use super::{Lowering, is_alive, word};
use crate::Type;
use crate::frame::{Status, header};
use crate::ir::{Area, Binary, Expr, Host, Register, Slot, Stmt};
use crate::lower::Unit;
use crate::lower::code::Code;

/// `FROZEN` counts from 1, so that 0 can mean "not suspended".
pub fn frozen_now() -> Expr {
    Register::Step.integer().binary(Binary::Add, 1)
}

/// Sets the clock back by the steps for which it stood still.
pub fn thaw(code: &mut Code) {
    let lost = frozen_now().binary(Binary::Subtract, word(header::FROZEN));
    code.store(Slot::frame(header::LAG), word(header::LAG).binary(Binary::Add, lost));
    code.store(Slot::frame(header::FROZEN), 0);
}

/// A machine that has not taken its first step runs nothing.
fn if_running<'a>(code: &mut Code<'_, 'a>, bodies: &[&'a Body]) {
    code.when(word(header::STATUS).equals(Status::Running), |code| code.bodies(bodies));
}

impl<'a> Lowering<'a> {
    pub(super) fn stop(&self, unit: &mut Unit<'a>) {
        let shape = &self.shape;
        let mut code = self.code(unit);
        code.take_over();
        code.wake_next_step();
        code.when(word(header::FROZEN).not_zero(), |code| {
            thaw(code);
            code.host(Host::DropPausedWalk, [], shape.tree.name.span);
        });
        code.when(word(header::STATUS).equals(Status::Running), |code| {
            code.control(Control::Kill, &shape.children, true);
            code.call(shape.functions.exit, 0);
            code.bodies(&shape.tree.on_terminate);
            if shape.needs.holds_ever() {
                self.withdraw(code);
                self.hold(code, None);
            }
        });
        code.store(Slot::frame(header::STATUS), Status::Ended);
        code.store(Slot::frame(header::HELD), 0);
        code.emit(Stmt::Clear { area: Area::Frame, offset: shape.pending, length: code.unit.event_words });
        code.finish(shape.functions.stop, self.name("stop"));
    }

    pub(super) fn suspend(&self, unit: &mut Unit<'a>) {
        let shape = &self.shape;
        let mut code = self.code(unit);
        let directly = code.parameter(Type::Boolean, shape.tree.name.span).value().word();
        code.store(Slot::frame(header::HELD), word(header::HELD).binary(Binary::Or, directly));
        code.when(word(header::FROZEN).equals_zero(), |code| {
            code.take_over();
            code.control_all(Control::Suspend, shape);
            self.withdraw(code);
            code.store(Slot::frame(header::FROZEN), frozen_now());
            code.host(Host::PauseWalk, [], shape.tree.name.span);
            if_running(code, &shape.tree.on_suspend);
        });
        code.finish(shape.functions.suspend, self.name("suspend"));
    }

    /// One that its own parent suspended stays so until that parent resumes it.
    pub(super) fn resume(&self, unit: &mut Unit<'a>) {
        let shape = &self.shape;
        let mut code = self.code(unit);
        let directly = code.parameter(Type::Boolean, shape.tree.name.span).value().word();
        code.when(directly, |code| code.store(Slot::frame(header::HELD), 0));
        code.when(word(header::FROZEN).not_zero().and(word(header::HELD).equals_zero()), |code| {
            code.take_over();
            code.control_all(Control::Resume, shape);
            thaw(code);
            code.host(Host::ResumeWalk, [], shape.tree.name.span);
            if_running(code, &shape.tree.on_resume);
        });
        code.finish(shape.functions.resume, self.name("resume"));
    }
}

impl Code<'_, '_> {
    /// Makes the function that gives a machine an event. `hears` says whether any of its guards names one.
    pub fn deliver(mut self, shape: &Shape, hears: bool) {
        let event = self.parameter(Type::Event, shape.tree.name.span).value().word();
        if hears {
            let (slot, bit) = event_bit(shape.pending, &event);
            self.store(slot.clone(), slot.integer().binary(Binary::Or, bit));
        }
        for Instance { shape, offset, .. } in &shape.children {
            let function = shape.functions.deliver;
            if !self.unit.program.functions[function.0 as usize].body.is_empty() {
                let call = Stmt::Call { function, frame: *offset, arguments: vec![event.clone()] };
                self.when(is_alive(*offset), |code| code.emit(call));
            }
        }
        self.finish(shape.functions.deliver, format!("{}.deliver", shape.tree.name.text));
    }
}
