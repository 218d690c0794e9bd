//! The structs, and the types of all parameters and results. They may need constants, so they follow `declare`.

use crowdc_grammar::hpts::tree;
use crowdc_grammar::{Diagnostic, Name};

use super::code::Code;
use super::code::types::{check_passed, declared_type, named_type, struct_type};
use super::context::symbols::Parameter;
use super::context::unit::Unit;
use crate::Type;

/// What takes the parameters.
#[derive(Copy, Clone, PartialEq)]
pub enum Taker {
    Function,
    Host,
    /// A machine or an action, which keeps them for longer than a step.
    Frame,
}

pub fn lower_signatures(unit: &mut Unit) {
    for index in 0..unit.symbols.structs.len() {
        struct_type(unit, index);
    }
    let mut events: Vec<_> =
        unit.symbols.event_values.iter().map(|(&event, &index)| (event, index)).collect();
    events.sort_unstable();
    for (event, index) in events {
        let ty = struct_type(unit, index);
        let ty = check_passed(unit, ty, unit.symbols.structs[index].tree.name.span);
        unit.program.event_values.push((event as u32, ty));
    }
    for index in 0..unit.callables.functions.len() {
        let tree = unit.callables.functions[index].tree;
        unit.callables.functions[index].parameters = parameters(unit, &tree.parameters, Taker::Function);
        unit.callables.functions[index].result = may_be_joined(result_type(unit, &tree.result));
    }
    for index in 0..unit.callables.externs.len() {
        lower_extern(unit, index);
    }
    for index in 0..unit.callables.actions.len() {
        let tree = unit.callables.actions[index].tree;
        unit.callables.actions[index].parameters = parameters(unit, &tree.parameters, Taker::Frame);
    }
    for index in 0..unit.machines.len() {
        let text = unit.machines[index].text.clone();
        let parameters = parameters(unit, text.parameters.iter().copied(), Taker::Frame);
        unit.program.machines[index].spawned_with =
            text.owner.is_none().then(|| parameters.iter().map(|it| it.ty).collect());
        unit.machines[index].parameters = parameters;
    }
}

fn lower_extern(unit: &mut Unit, index: usize) {
    let tree = unit.callables.externs[index].0;
    let result = result_type(unit, &tree.result);
    if unit.program.compounds.word_types(result).contains(&Type::String) {
        let error =
            Diagnostic::error("misplaced", tree.result.span, "a host's function cannot give a string");
        unit.reporter.report(error.help("give a value of an ENUM"));
    }
    let parameters = parameters(unit, &tree.parameters, Taker::Host);
    unit.program.externs[index].parameters = parameters.iter().map(|it| it.ty).collect();
    unit.program.externs[index].result = result;
    unit.callables.externs[index].1 = parameters;
}

pub fn parameters<'a>(
    unit: &mut Unit<'a>,
    list: impl IntoIterator<Item = &'a tree::Variable>,
    taker: Taker,
) -> Vec<Parameter<'a>> {
    let typed = |tree: &'a tree::Variable| {
        let name = &tree.name;
        let script = unit.scripts.script_of(name.span);
        let ty = declared_type(&mut Code::new(unit, script), tree, taker == Taker::Function);
        if taker == Taker::Host && unit.program.compounds.item(ty).is_some() {
            let error = Diagnostic::error("misplaced", name.span, "a host's function takes no array or list");
            unit.reporter.report(error.help("pass a STRUCT that holds it"));
        }
        let ty = check_passed(unit, ty, name.span);
        Parameter { name, ty: if taker == Taker::Frame { ty } else { may_be_joined(ty) } }
    };
    list.into_iter().map(typed).collect()
}

fn result_type(unit: &mut Unit, name: &Name) -> Type {
    if name.text == "void" {
        return Type::Void;
    }
    let ty = named_type(unit, name);
    check_passed(unit, ty, name.span)
}

fn may_be_joined(ty: Type) -> Type {
    if ty == Type::String { Type::Text } else { ty }
}
