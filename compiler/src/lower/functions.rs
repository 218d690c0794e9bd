//! The scripts' own `FUNCTION`s, and those that they expect of a host.

use crowdc_grammar::hpts::tree;
use crowdc_grammar::{Diagnostic, Name};

use super::Unit;
use super::code::Code;
use super::symbols::Parameter;
use crate::ir::{self, FunctionId};
use crate::program::Extern;
use crate::scripts::Script;
use crate::{Type, limits};

#[derive(Clone)]
pub(super) struct Declared<'a> {
    pub script: &'a Script,
    pub tree: &'a tree::Function,
    pub parameters: Vec<Parameter<'a>>,
    pub result: Type,
    pub id: FunctionId,
}

impl<'a> Unit<'a> {
    pub(super) fn declare_function(&mut self, script: &'a Script, tree: &'a tree::Function) -> usize {
        let result = self.result_type(script, &tree.result);
        let parameters = self.resolve_parameters(&tree.parameters);
        let id = self.reserve_function();
        self.functions.push(Declared { script, tree, parameters, result, id });
        self.functions.len() - 1
    }

    pub(super) fn declare_extern(&mut self, script: &'a Script, tree: &'a tree::ExternFunction) -> usize {
        let (result, parameters) =
            (self.result_type(script, &tree.result), self.resolve_parameters(&tree.parameters));
        if result == Type::String {
            let error =
                Diagnostic::error("misplaced", tree.result.span, "a host's function cannot give a string");
            self.report(error.help("give a value of an ENUM"));
        }
        self.program.externs.push(Extern {
            name: tree.name.text.clone(),
            span: tree.name.span,
            parameters: parameters.iter().map(|it| it.ty).collect(),
            result,
        });
        self.externs.push(parameters);
        self.externs.len() - 1
    }

    fn result_type(&mut self, script: &Script, name: &Name) -> Type {
        if name.text == "void" { Type::Void } else { self.resolve_type(script, name) }
    }

    pub(super) fn lower_functions(&mut self) {
        for Declared { script, tree, parameters, result, id } in self.functions.clone() {
            let owner = self.owner(tree.owner.as_ref());
            let mut code = Code::new(self, script);
            code.owner = owner;
            for parameter in parameters {
                let variable = code.parameter(parameter.ty, parameter.name.span);
                code.bind(parameter.name, variable);
            }
            let can_end = code.body_with_result(&tree.body, result);
            code.finish(id, tree.name.text.clone());
            if self.program.functions[id.0 as usize].locals.len() > limits::LOCALS {
                let message =
                    format!("`{}` holds more than {} values at once", tree.name.text, limits::LOCALS);
                self.report(
                    Diagnostic::error("too-large", tree.name.span, message).help("use arrays, or split it"),
                );
            }
            if can_end && !matches!(result, Type::Void | Type::Invalid) {
                let message =
                    format!("`{}` can end without returning {}", tree.name.text, self.a_type(result));
                let error = Diagnostic::error("missing-return", tree.name.span, message);
                self.report(error.help("end every way through it with `return …;`"));
            }
        }
    }

    /// Finds how much room the arrays of all calls in progress can take.
    pub(super) fn size_scratch(&mut self) {
        let functions = &self.program.functions;
        let mut words: u64 = functions.iter().map(|function| u64::from(function.scratch)).sum();
        let mut largest = (0, None);
        for declared in &self.functions {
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
        self.program.scratch_words = words as usize;
        if words > limits::SCRATCH_WORDS {
            let message =
                format!("the arrays in bodies can take room for more than {} values", limits::SCRATCH_WORDS);
            let help = format!(
                "those of a recursive function count {} times; make them shorter",
                limits::CALL_DEPTH
            );
            self.report(Diagnostic::error("too-large", largest.1.unwrap_or_default(), message).help(help));
        }
    }
}
