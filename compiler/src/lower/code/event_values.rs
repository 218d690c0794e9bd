//! The values of an event in code: those that `SEND` gives, and those that a guard and its transition read.

use crowdc_grammar::expression::{ExprId, ExprKind};
use crowdc_grammar::hpts::tree::Sending;
use crowdc_grammar::{Diagnostic, Name};

use super::Code;
use super::access::{Access, Operand};
use super::fields::has_fields;
use super::items::construct;
use super::types::struct_type;
use crate::Type;
use crate::lower::context::machines::Heard;
use crate::lower::context::value::Value;
use crate::notes::Word;

/// `event.field`, if the base names an event with values, and means nothing else that has the field.
pub fn event_field(code: &mut Code, base: ExprId, field: &Name) -> Option<Operand> {
    let syntax = code.syntax(base);
    let ExprKind::Name(word) = &syntax.kind else { return None };
    let (event, index) = code.unit.event_with_values(word)?;
    let symbols = &code.unit.symbols;
    let is_own = symbols.structs[index].tree.fields.iter().any(|it| it.name.text == field.text);
    let is_child = code.machine.as_ref().is_some_and(|shape| shape.child_names.contains_key(word.as_str()));
    let has_namesake = is_child
        || code.is_variable_or_constant(word)
        || [&symbols.places, &symbols.objects, &symbols.groups].iter().any(|names| names.get(word).is_some());
    let heard = heard(code, event).map(|it| it.values.clone());
    if code.variable(word).is_some_and(|it| has_fields(it.ty)) || has_namesake && !(is_own && heard.is_some())
    {
        return None;
    }
    code.unit.reporter.mention(syntax.span, Word::Event);
    let Some(values) = heard else {
        let message = format!("`{word}` has no values here");
        let help = format!(
            "they can be read in a guard with `EVENT {word}`, and in its transition; copy them to a variable there"
        );
        return Some(Operand::Value(
            code.fail(Diagnostic::error("misplaced", syntax.span, message).help(help)),
        ));
    };
    Some(code.member(Operand::Access(Access::whole(values)), field))
}

fn heard<'c>(code: &'c Code, event: usize) -> Option<&'c Heard> {
    code.heard.iter().find(|it| it.event == event)
}

/// `sender(event)`, where the code reads one sending of that event.
pub fn heard_sender(code: &mut Code, id: ExprId) -> Option<Value> {
    let syntax = code.syntax(id);
    let ExprKind::Name(word) = &syntax.kind else { return None };
    let (event, _) = code.unit.event_with_values(word)?;
    let sender = heard(code, event)?.sender.clone();
    code.unit.named_event(word, syntax.span);
    Some(Value::load(Type::Agent, [sender]))
}

/// The values that a `SEND` gives, as one struct. An event with none gives no words.
pub fn sent_values(code: &mut Code, sending: &Sending) -> Value {
    let name = &sending.event;
    let is_variable = code.variable(&name.text).is_some_and(|it| it.ty == Type::Event);
    let given = sending.values.as_deref().unwrap_or_default();
    let Some((_, index)) = code.unit.event_with_values(&name.text).filter(|_| !is_variable) else {
        if sending.values.is_some() && !code.unit.reporter.is_suppressed(&name.text) {
            let error = Diagnostic::error(
                "argument-count",
                sending.span,
                format!("`{}` carries no values", name.text),
            );
            code.fail(error.help(format!("declare them, as in `EVENT {}(float amount);`", name.text)));
            code.check_only(given);
        }
        return Value::void();
    };
    let ty = struct_type(code.unit, index);
    let members = code.unit.program.compounds.members(ty).to_vec();
    if given.len() < members.len() {
        let signature = code.signature(&name.text, members.iter().map(|it| (it.ty, it.name.as_str())));
        return code.wrong_count(&name.text, &members.len().to_string(), &signature, given, sending.span);
    }
    construct(code, ty, name, given, sending.span)
}
