//! Starts child machines, steps them, and passes on what is done to their parent.

use crowdc_grammar::Diagnostic;
use crowdc_grammar::expression::Binding;
use crowdc_grammar::hpts::tree::{Child, Control};

use super::sendings;
use crate::Type;
use crate::frame::{Status, header};
use crate::ir::{Area, Binary, Expr, Slot, Stmt};
use crate::lower::code::Code;
use crate::lower::code::frame_words::{event_bit, is_alive, word};
use crate::lower::context::machines::{Instance, MachineShape};
use crate::lower::context::value::{Expected, Storage, Variable};
use crate::merged_machine::child_name;

pub fn start_child<'a>(code: &mut Code<'_, 'a>, shape: &MachineShape<'a>, child: &Child) {
    code.at(child.call.span, |code| start_here(code, shape, child));
}

fn start_here<'a>(code: &mut Code<'_, 'a>, shape: &MachineShape<'a>, child: &Child) {
    let name = &child_name(child).text;
    let id = code.unit.symbols.machines.get(code.script, &child.call.machine.text).copied();
    let Some(instance) = shape.children_named(name).find(|instance| Some(instance.shape.id) == id) else {
        code.check_only(&child.call.arguments);
        return;
    };
    code.check_owner(instance.shape.tree.owner, &child.call.machine);
    control_children(code, Control::Kill, shape.children_named(name), true);
    code.scoped(|code| {
        let words = code.machine_arguments(instance.shape.id, &child.call);
        code.store_parameters(instance.offset, words.unwrap_or_default());
    });
    if !instance.bound.is_empty() {
        let inputs = &instance.shape.inputs;
        code.emit(Stmt::Clear {
            area: Area::Frame,
            offset: instance.offset + inputs.start,
            length: inputs.len() as u32,
        });
        let number = instance
            .bound
            .iter()
            .position(|bound| bound.call.span == child.call.span)
            .map_or(0, |index| index + 1);
        code.store(Slot::frame(instance.binding), Expr::number(number));
    }
    if let Some(offset) = instance.is_of_state {
        let mut runs = instance.run_by.iter().flat_map(|&state| &shape.tree.states[state].runs);
        code.store(Slot::frame(offset), i64::from(runs.any(|it| it.call.span == child.call.span)));
    }
    for other in shape.children_named(name) {
        let status = if other.offset == instance.offset { Status::Fresh } else { Status::Unstarted };
        code.store(Slot::frame(other.offset + header::STATUS), status);
    }
}

/// Gives each child that runs its inputs, and then its step. `before` readies the code for a `WITH`.
pub fn step_children<'a>(
    code: &mut Code<'_, 'a>,
    shape: &MachineShape<'a>,
    before: impl Fn(&mut Code<'_, 'a>, &Child),
) {
    for instance @ Instance { shape, offset, bound, binding, .. } in &shape.children {
        code.when(is_alive(*offset).and(word(offset + header::FROZEN).equals_zero()), |code| {
            code.switch(word(*binding).binary(Binary::Subtract, 1), bound, |code, child| {
                before(code, child);
                code.at(child.call.span, |code| code.scoped(|code| bind_inputs(code, instance, child)));
            });
            code.call(shape.functions.step, *offset);
        });
    }
}

fn bind_inputs(code: &mut Code, instance: &Instance, child: &Child) {
    code.mark_running();
    code.must_poll = false;
    let shape = &instance.shape;
    for (index, Binding { name, value }) in child.bindings.iter().enumerate() {
        if let Some(first) = child.bindings[..index].iter().find(|other| other.name.text == name.text) {
            code.unit.reporter.report_duplicate("a value for", name, first.name.span);
        }
        match shape.variables.get(name.text.as_str()).filter(|variable| shape.is_input(variable)) {
            Some(&Variable { ty, span, storage: Storage::Memory { offset, .. }, .. }) => {
                code.unit.reporter.refer(name.span, Some(span));
                let value = code.value(*value, Expected::Type(ty));
                code.write(
                    (instance.offset + offset..).map(Slot::frame).take(ty.words() as usize).collect(),
                    value,
                );
            }
            _ => {
                let message = format!("`{}` has no input `{}`", shape.tree.name.text, name.text);
                let error = Diagnostic::error("unknown-name", name.span, message)
                    .help("WITH binds what the child lists in IN");
                code.unit.reporter.report_unknown(&name.text, error, || {
                    shape.tree.inputs.iter().map(|it| it.name.text.clone()).collect()
                });
            }
        }
    }
    if code.must_poll {
        code.wake_next_step();
    }
}

/// Kills, suspends or resumes all children, because that is done to their parent.
pub fn control_all<'a>(code: &mut Code<'_, 'a>, control: Control, shape: &MachineShape<'a>) {
    control_children(code, control, &shape.children, false);
}

/// Kills, suspends or resumes some children. `directly` is false when they only follow what is done to their parent.
pub fn control_children<'a, 's>(
    code: &mut Code<'_, 'a>,
    control: Control,
    children: impl IntoIterator<Item = &'s Instance<'a>>,
    directly: bool,
) where
    'a: 's,
{
    for Instance { shape, offset, .. } in children {
        let asked = vec![Expr::Integer(directly.into())];
        let (function, arguments) = match control {
            Control::Kill => (shape.functions.stop, Vec::new()),
            Control::Suspend => (shape.functions.suspend, asked),
            Control::Resume => (shape.functions.resume, asked),
        };
        code.when(is_alive(*offset), |code| {
            code.emit(Stmt::Call { function, frame: *offset, arguments });
            code.mark_running();
        });
    }
}

/// Starts a child unless one has been started under its name.
pub fn adopt_child<'a>(code: &mut Code<'_, 'a>, shape: &MachineShape<'a>, child: &Child) {
    let unstarted = shape
        .children_named(&child_name(child).text)
        .map(|it| word(it.offset + header::STATUS).equals(Status::Unstarted));
    code.when(unstarted.fold(Expr::Integer(1), Expr::and), |code| start_child(code, shape, child));
}

/// Makes the function that gives a machine an event. `hears` says whether any of its guards names one.
pub fn lower_deliver(mut code: Code, shape: &MachineShape, hears: bool) {
    let event = code.parameter(Type::Event, shape.tree.name.span).value().word();
    if hears {
        sendings::post(&mut code, shape, &event, shape.tree.name.span);
        let (slot, bit) = event_bit(shape.pending, &event);
        code.store(slot.clone(), slot.integer().binary(Binary::Or, bit));
    }
    for Instance { shape, offset, .. } in &shape.children {
        let function = shape.functions.deliver;
        if !code.unit.program.functions[function.0 as usize].body.is_empty() {
            let call = Stmt::Call { function, frame: *offset, arguments: vec![event.clone()] };
            code.when(is_alive(*offset), |code| code.emit(call));
        }
    }
    code.finish(shape.functions.deliver, format!("{}.deliver", shape.tree.name.text));
}
