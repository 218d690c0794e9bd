//! Reads the outputs of a machine's children, as in `walker.distance`.

use crowdc_grammar::{Diagnostic, Name, Span};

use super::Code;
use super::access::Access;
use super::frame_words::word;
use crate::frame::header;
use crate::ir::Block;
use crate::lower::context::machines::Instance;
use crate::lower::context::value::{Meaning, Storage, Value, Variable};

/// `child.output`, if this machine has a child of that name.
pub fn child_output(code: &mut Code, child: &str, span: Span, output: &Name) -> Option<Meaning> {
    let shape = code.machine.clone()?;
    let mut outputs = Vec::new();
    for instance in shape.children_named(child) {
        code.unit.reporter.refer(span, Some(instance.span));
        match output_of(code, instance, output) {
            Some(variable) => outputs.push((instance.offset, variable)),
            None => return Some(Meaning::Constant(Value::invalid())),
        }
    }
    let (_, last) = outputs.pop()?;
    if outputs.is_empty() {
        return Some(Meaning::Variable(last));
    }
    if outputs.iter().any(|(_, other)| other.ty != last.ty) {
        let message = format!("the machines that run as `{child}` must give `{}` one type", output.text);
        let error = Diagnostic::error("type-mismatch", output.span, message)
            .help("give each child a name of its own");
        return Some(Meaning::Constant(code.fail(error)));
    }
    // Of the machines under one name, only the last to be started counts as started.
    let load = |code: &mut Code, variable| Access::whole(variable).load(code, output.span);
    let value = outputs.into_iter().fold(load(code, last), |rest, (offset, variable)| {
        let arms = [load(code, variable), rest].map(|value| (Block::new(), value));
        code.choose(word(offset + header::STATUS).not_zero(), arms, output.span)
    });
    Some(Meaning::Constant(value))
}

fn output_of(code: &mut Code, instance: &Instance, name: &Name) -> Option<Variable> {
    let tree = &instance.shape.tree;
    let is_output = tree.outputs.iter().any(|output| output.text == name.text);
    let message = format!("`{}` has no output `{}`", tree.name.text, name.text);
    let error = Diagnostic::error("unknown-output", name.span, message);
    match instance.shape.variables.get(name.text.as_str()) {
        Some(&Variable { ty, span, storage: Storage::Memory { area, offset }, .. }) if is_output => {
            code.unit.reporter.refer(name.span, Some(span));
            let storage = Storage::Memory { area, offset: instance.offset + offset };
            return Some(Variable { ty, span, writable: false, storage });
        }
        Some(variable) if !code.unit.reporter.is_suppressed(&name.text) => {
            let error = error.related(variable.span, "this variable is private");
            code.fail(error.help(format!("add `OUT {};` to `{}`", name.text, tree.name.text)));
        }
        _ if is_output => {}
        _ => {
            let known = || tree.outputs.iter().map(|output| output.text.clone()).collect();
            code.unit.reporter.report_unknown(
                &name.text,
                error.help("a parent reads only what its child lists in OUT"),
                known,
            );
        }
    }
    None
}
