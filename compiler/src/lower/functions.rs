//! Lowers the scripts' `FUNCTION`s.

use crowdc_grammar::Diagnostic;

use super::code::Code;
use super::context::callables::{Callables, DeclaredFunction};
use super::context::reporter::Reporter;
use super::context::unit::Unit;
use crate::{Program, Type, ir, limits};

pub fn lower_functions(unit: &mut Unit) {
    for DeclaredFunction { script, tree, parameters, result, id } in unit.callables.functions.clone() {
        if unit.options.has_viewpoint(script) {
            continue;
        }
        let owner = unit.owner(tree.owner.as_ref());
        let mut code = Code::new(unit, script);
        code.owner = owner;
        let given: Vec<_> = parameters.iter().map(|it| code.parameter(it.ty, it.name.span)).collect();
        for (parameter, given) in parameters.iter().zip(given) {
            let variable = code.indexable(given);
            code.bind(parameter.name, variable);
        }
        let can_end = code.body_with_result(&tree.body, result);
        code.finish(id, tree.name.text.clone());
        if unit.program.functions[id.0 as usize].locals.len() > limits::LOCALS {
            let message = format!("`{}` holds more than {} values at once", tree.name.text, limits::LOCALS);
            unit.reporter.report(
                Diagnostic::error("too-large", tree.name.span, message).help("use arrays, or split it"),
            );
        }
        if can_end && !matches!(result, Type::Void | Type::Invalid) {
            let message =
                format!("`{}` can end without returning {}", tree.name.text, unit.program.a_type(result));
            let error = Diagnostic::error("missing-return", tree.name.span, message);
            unit.reporter.report(error.help("end every way through it with `return …;`"));
        }
    }
}

/// Finds how much room the arrays of all calls in progress can take.
pub fn size_scratch(callables: &Callables, program: &mut Program, reporter: &mut Reporter) {
    let functions = &program.functions;
    let mut words: u64 = functions.iter().map(|function| u64::from(function.scratch)).sum();
    let mut largest = (0, None);
    for declared in &callables.functions {
        let function = &functions[declared.id.0 as usize];
        let mut called = Vec::new();
        if function.scratch > 0 {
            ir::callees(&function.body, &mut called);
        }
        let recursive = ir::reachable(functions, called).contains(&declared.id);
        let most = u64::from(function.scratch) * if recursive { limits::CALL_DEPTH as u64 } else { 1 };
        words += most - u64::from(function.scratch);
        largest = largest.max((most, Some(declared.tree.name.span)));
    }
    program.scratch_words = words as usize;
    if words > limits::SCRATCH_WORDS {
        let message =
            format!("the arrays in bodies can take room for more than {} values", limits::SCRATCH_WORDS);
        let help =
            format!("those of a recursive function count {} times; make them shorter", limits::CALL_DEPTH);
        reporter.report(Diagnostic::error("too-large", largest.1.unwrap_or_default(), message).help(help));
    }
}
