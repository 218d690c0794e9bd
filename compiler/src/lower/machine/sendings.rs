//! Events that carry values. A machine's bit says that one is pending, and the runtime keeps each sending of it.

use crowdc_grammar::Span;
use crowdc_grammar::expression::{ExprId, ExprKind, Expressions};

use crate::Type;
use crate::frame::Layout;
use crate::ir::{Area, Binary, Expr, Host, Kind, Register, Slot, Stmt};
use crate::lower::code::Code;
use crate::lower::code::frame_words::event_bit;
use crate::lower::context::machines::{Heard, MachineShape};
use crate::lower::context::unit::Unit;
use crate::lower::context::value::{Storage, Value, Variable};
use crate::merged_machine::MergedMachine;

/// The events with values that a guard names, each once.
pub fn named_in(unit: &Unit, expressions: &Expressions, guard: ExprId) -> Vec<usize> {
    let mut events = Vec::new();
    let mut open = vec![guard];
    while let Some(id) = open.pop() {
        if let ExprKind::Event(name) = &expressions[id].kind {
            events.extend(unit.event_with_values(&name.text).map(|(event, _)| event));
        }
        expressions[id].kind.for_each_operand(|operand| open.push(operand));
    }
    events.sort_unstable();
    events.dedup();
    events
}

/// Makes room for the sendings that a machine's transitions take. They are kept, since a transition may wait.
pub fn lay_out_taken(unit: &Unit, text: &MergedMachine, layout: &mut Layout) -> Vec<Heard> {
    let mut taken: Vec<Heard> = Vec::new();
    for (_, transition) in text.transitions.iter().take_while(|_| !unit.program.event_values.is_empty()) {
        for event in
            named_in(unit, unit.scripts.script_of(transition.span).tree.expressions(), transition.guard)
        {
            let Some(ty) = unit.program.values_of(event as u32) else { continue };
            if taken.iter().all(|it| it.event != event) {
                let key = format!("#{}", unit.program.type_name(ty));
                let storage = Storage::Memory { area: Area::Frame, offset: layout.push_values(&key, ty, 1) };
                let values = Variable { ty, span: transition.span, writable: false, storage };
                let sender = Slot::frame(layout.push_values(format!("{key}#sender"), Type::Agent, 1));
                taken.push(Heard { event, values, sender });
            }
        }
    }
    taken
}

/// Room for the sendings that guards are tried on.
pub fn room_to_try(code: &mut Code, shape: &MachineShape) -> Vec<Heard> {
    let room = |taken: &Heard| Heard {
        event: taken.event,
        values: Variable { writable: false, ..code.room_for(taken.values.ty, taken.values.span) },
        sender: code.local(Type::Agent),
    };
    shape.taken.iter().map(room).collect()
}

/// Tries a guard on the pending sendings of those events until it holds. Each has a local for the index of the one
/// that it held on. With none pending, the guard is tried once, on zeros.
pub fn try_each(
    code: &mut Code,
    shape: &MachineShape,
    events: &[(Heard, Slot)],
    guard: &mut dyn FnMut(&mut Code) -> Expr,
) -> Expr {
    let [(heard, index), others @ ..] = events else { return guard(code) };
    let span = heard.values.span;
    let [count, holds] = [(); 2].map(|()| Slot::Local(code.new_local(Kind::Integer)));
    code.store(index.clone(), 0);
    code.labelled(|code, tried| {
        let turn = code.block(|code| {
            read(code, shape, Host::ReadSending, heard, index, &count);
            code.heard.push(heard.clone());
            let result = try_each(code, shape, others, guard);
            code.heard.pop();
            code.store(holds.clone(), result);
            let is_last = index.integer().plus(1).binary(Binary::GreaterOrEqual, count.integer());
            code.when(holds.integer().or(is_last), |code| code.emit(Stmt::Leave(tried)));
            code.store(index.clone(), index.integer().plus(1));
            code.burn_fuel(span);
        });
        code.emit(Stmt::Repeat(turn));
    });
    holds.integer()
}

/// Uses up the sending at `index`, and keeps it in the frame. The event stays pending if there are more.
pub fn take(code: &mut Code, shape: &MachineShape, taken: &Heard, index: &Slot) {
    let left = code.local(Type::Integer);
    read(code, shape, Host::TakeSending, taken, index, &left);
    code.when(left.integer().equals_zero(), |code| use_up(code, shape, &Expr::number(taken.event)));
}

pub fn use_up(code: &mut Code, shape: &MachineShape, event: &Expr) {
    let (slot, bit) = event_bit(shape.pending, event);
    code.store(slot.clone(), slot.integer().binary(Binary::And, bit.binary(Binary::Xor, -1)));
}

/// Part of a machine's `deliver`, before the event's bit is set.
pub fn post(code: &mut Code, shape: &MachineShape, event: &Expr, span: Span) {
    for taken in &shape.taken {
        code.when(event.clone().equals(Expr::number(taken.event)), |code| {
            let arguments = [Expr::FrameOffset, event.clone(), is_pending(shape, taken)];
            code.host(Host::PostSendings, arguments, span);
        });
    }
}

fn is_pending(shape: &MachineShape, heard: &Heard) -> Expr {
    let (slot, bit) = event_bit(shape.pending, &Expr::number(heard.event));
    slot.integer().binary(Binary::And, bit).not_zero()
}

/// Fills `heard`, and puts the number that the host gives in `count`.
fn read(code: &mut Code, shape: &MachineShape, host: Host, heard: &Heard, index: &Slot, count: &Slot) {
    let ty = heard.values.ty;
    let fill = |code: &mut Code, [number, sender]: [Expr; 2], values: Value| {
        code.store(count.clone(), number);
        code.store(heard.sender.clone(), sender);
        for (slot, word) in heard.values.slots().into_iter().zip(values.words) {
            code.store(slot, word);
        }
    };
    let pending = code.block(|code| {
        code.host(host, [Expr::FrameOffset, Expr::number(heard.event), index.integer()], heard.values.span);
        let values = code.loaded(ty, (0..ty.words()).map(|word| Slot::at(Area::Results, word)).collect());
        fill(code, [Register::First, Register::Second].map(Register::integer), values);
    });
    let absent = code.block(|code| {
        let zeros = code.constant_of(ty, &vec![0; ty.words() as usize]);
        fill(code, [0, 0].map(Expr::Integer), zeros);
    });
    code.emit(Stmt::If(is_pending(shape, heard), pending, absent));
}
