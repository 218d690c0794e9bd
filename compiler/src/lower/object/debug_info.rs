//! Lowers the tests of a behaviour once more, so that a debugger can evaluate each by itself.

use crowdc_grammar::expression::{ExprId, ExprKind};
use crowdc_grammar::sobj::tree::{Behavior, Command, Line};

use super::behavior::{ScopedTest, lower_test};
use crate::Type;
use crate::lower::code::Code;
use crate::lower::code::condition_parts::PartTests;
use crate::lower::context::routines::is_mark;
use crate::objects::{DebugInfo, OfferTest, Wait};

/// `top` is the lines that say whether the behaviour is on offer, and `tests` those of its `WaitVar`s.
pub fn lower_debug_info(
    mut code: Code,
    tree: &Behavior,
    top: &[Line],
    mut tests: Vec<ScopedTest>,
    (point, waits): (u32, Vec<Wait>),
    name: &str,
) -> DebugInfo {
    let is_public = !tree.body.iter().any(is_mark);
    let mut offer = Vec::new();
    for line in top.iter().filter(|_| is_public) {
        let Command::CheckVar(test) = line.command else { continue };
        let mut operands = test.comparison.map(|(_, right)| right).into_iter().chain([test.left]);
        if operands.any(|id| reads_caller(&code, tree, id)) {
            offer.push(OfferTest::DependsOnCaller(test.span));
        } else {
            offer.push(OfferTest::Known(tests.len() as u32));
            tests.push((test, Vec::new()));
        }
    }

    let function = code.unit.program.reserve_function();
    let argument = code.parameter(Type::Integer, tree.name.span).value().word();
    let mut part_tests = PartTests::after(tests.len());
    let mut lowered = Vec::new();
    code.switch(argument.clone(), tests, |code, (test, locals)| {
        code.inside().locals = locals;
        let whole = Some(test.left).filter(|_| test.comparison.is_none());
        lowered.push((
            test.span,
            whole.and_then(|id| part_tests.split(code, id, &|code, id| code.condition(id))),
        ));
        code.scoped(|code| {
            let holds = lower_test(code, &test);
            code.return_integer(holds);
        });
    });
    part_tests.emit(&mut code, argument);
    code.finish(function, format!("{name}.test"));
    DebugInfo { test: function, tests: lowered, offer: is_public.then_some(offer), point, waits }
}

/// Whether an expression names `self` or a parameter of the behaviour.
fn reads_caller(code: &Code, tree: &Behavior, id: ExprId) -> bool {
    let kind = &code.syntax(id).kind;
    if let ExprKind::Name(word) = kind {
        return word == "self"
            || tree.parameters.iter().any(|(_, name)| name.text.to_lowercase() == word.to_lowercase());
    }
    let mut reads = false;
    kind.for_each_operand(|operand| reads |= reads_caller(code, tree, operand));
    reads
}
