//! `switch`. It becomes a row of tests, since a long call may stand in any case.

use crowdc_grammar::expression::ExprId;
use crowdc_grammar::hpts::tree::Case;
use crowdc_grammar::{Diagnostic, Span};
use rustc_hash::FxHashMap;

use super::operators::are_equal;
use super::{Code, Loop};
use crate::Type;
use crate::ir::{Expr, Stmt};
use crate::lower::context::value::{Expected, Value};

/// Gives whether the statement after it can be reached.
pub fn lower_switch<'a>(code: &mut Code<'_, 'a>, subject: ExprId, cases: &'a [Case]) -> bool {
    let span = code.syntax(subject).span;
    let subject = lower_subject(code, subject);
    let mut seen = FxHashMap::default();
    let (defaults, others): (Vec<_>, Vec<_>) = cases.iter().partition(|case| case.values.is_empty());
    if let [first, second, ..] = defaults[..] {
        let error = Diagnostic::error("repeated", second.head, "`default` is given twice");
        code.fail(error.related(first.head, "first given here").help("keep one of them"));
    }
    for case in cases.iter().filter(|case| case.statements.is_empty()) {
        let warning = Diagnostic::warning(
            "empty-case",
            case.head,
            "this case does nothing, since no case falls through",
        );
        code.unit
            .reporter
            .report(warning.help(
                "list the values together, as in `case a, b:`; if it is to do nothing, write `break;`",
            ));
    }
    let can_end = code.labelled(|code, end| {
        code.flow.loops.push(Loop { end, next_turn: None, has_break: false });
        let mut can_end = false;
        for case in others {
            let holds = code.local(Type::Boolean);
            code.store(holds.clone(), 0);
            for &id in &case.values {
                let value = case_value(code, id, subject.ty, &mut seen);
                let is_it = are_equal(code, subject.clone(), value, case.head);
                code.when(is_it, |code| code.store(holds.clone(), 1));
            }
            code.when(holds.integer(), |code| {
                can_end |= code.statements(&case.statements);
                code.emit(Stmt::Leave(end));
            });
        }
        for case in &defaults {
            can_end |= code.statements(&case.statements);
        }
        code.flow.loops.pop().is_some_and(|it| it.has_break) || can_end
    });
    can_end | (defaults.is_empty() && !covers_all(code, subject.ty, &seen, span))
}

fn lower_subject(code: &mut Code, id: ExprId) -> Value {
    let span = code.syntax(id).span;
    let value = code.expression(id, Expected::Any);
    if value.ty.is_compound()
        || matches!(value.ty, Type::Float | Type::Vec | Type::Agent | Type::Void | Type::None)
    {
        let message = format!("a `switch` cannot take {}", code.unit.program.a_type(value.ty));
        let help = "it takes an enum's value, an integer, a string or a name such as a place's; otherwise write `if`";
        return code.fail(Diagnostic::error("type-mismatch", span, message).help(help));
    }
    code.keep(value)
}

fn case_value(code: &mut Code, id: ExprId, ty: Type, seen: &mut FxHashMap<u64, Span>) -> Value {
    let span = code.syntax(id).span;
    let value = code.constant(id, Expected::Type(if ty == Type::Text { Type::String } else { ty }));
    let Some(bits) = value.words.first().and_then(Expr::constant).filter(|_| value.ty != Type::Invalid)
    else {
        // It may have been any of them.
        seen.insert(u64::MAX, span);
        return Value::zero(ty);
    };
    if let Some(first) = seen.insert(bits, span) {
        let error = Diagnostic::error("repeated", span, "this value has a case already");
        code.fail(error.related(first, "first given here").help("keep one of them"));
    }
    value
}

/// Whether every value has a case. It warns of those of an enum that have none.
fn covers_all(code: &mut Code, ty: Type, seen: &FxHashMap<u64, Span>, span: Span) -> bool {
    const MOST_NAMED: usize = 5;
    let Type::Enum(id) = ty else { return ty == Type::Invalid || ty == Type::Boolean && seen.len() == 2 };
    let variants = (0..).zip(&code.unit.program.enums[id.0 as usize].variants);
    let missing: Vec<_> = variants
        .filter(|(index, _)| !seen.contains_key(index))
        .map(|(_, name)| format!("`{name}`"))
        .collect();
    if missing.is_empty() || seen.contains_key(&u64::MAX) {
        return true;
    }
    let more = if missing.len() > MOST_NAMED { " and more" } else { "" };
    let message = format!(
        "this `switch` has no case for {}{more}",
        missing[..missing.len().min(MOST_NAMED)].join(", ")
    );
    code.unit.reporter.report(
        Diagnostic::warning("missing-case", span, message).help("add a `case`, or `default: break;`"),
    );
    false
}
