//! Completion where a value stands, in any of the languages.

use crowdc_compiler::builtins::Parameter;
use crowdc_grammar::token::{Kind as Lexeme, Token};

use super::Offers;
use crate::lsp::calls::{self, Call, Callee};
use crate::lsp::index::Kind;

/// What fits the argument that is being typed comes first.
pub fn complete(offers: &mut Offers, tokens: &[Token]) {
    let begins_argument =
        tokens.last().is_some_and(|last| matches!(last.kind, Lexeme::OpenParen | Lexeme::Comma));
    let call = calls::enclosing(offers.cursor, tokens).filter(|_| begins_argument);
    if call.is_some_and(|call| argument(offers, &call, tokens)) {
        return;
    }
    offers.visible(|it| it.kind.is_value() && it.kind != Kind::Emotion);
    offers.names(&[Kind::Child, Kind::Function, Kind::Action, Kind::Enum, Kind::Struct, Kind::Emotion]);
    offers.built_ins();
    offers.keywords(&["self", "true", "false", "none"]);
}

/// Gives whether nothing else fits.
fn argument<'a>(offers: &mut Offers<'a>, call: &Call<'a>, tokens: &[Token]) -> bool {
    let (cursor, index) = (offers.cursor, offers.cursor.index());
    let types: Vec<&str> = match (&call.callee, call.built_in_parameter()) {
        (Callee::Declared(callee), _) if callee.kind == Kind::Template => {
            offers.visible(|it| it.parent.is_some() && it.kind.is_value() || it.kind == Kind::Behavior);
            offers.keywords(super::sobj::HANDS);
            return false;
        }
        (Callee::Declared(callee), _) => {
            index.parameters(callee).get(call.argument).and_then(|it| it.ty.as_deref()).into_iter().collect()
        }
        (_, Some(Parameter::Machine)) => {
            offers.names(if call.argument == 0 {
                &[Kind::Machine, Kind::AgentType]
            } else {
                &[Kind::Machine]
            });
            return true;
        }
        (_, Some(Parameter::Behavior)) => {
            let named = tokens.get(call.open + 1).filter(|_| tokens.len() == call.open + 3);
            match named.and_then(|&name| index.find(Kind::Object, cursor.spelling(name))) {
                Some(object) => offers.members(Some(object), &[Kind::Behavior]),
                None => offers.of_anything(Kind::ObjectType, &[Kind::Behavior]),
            }
            return true;
        }
        (_, Some(Parameter::Of(ty) | Parameter::OrNone(ty))) => vec![ty.built_in_name()],
        (_, Some(Parameter::Goal)) => vec!["place", "tag", "vec", "agent", "object"],
        (_, Some(Parameter::Target)) => vec!["place", "vec", "agent", "object"],
        (_, Some(Parameter::Thing)) => vec!["place", "group", "event"],
        _ => Vec::new(),
    };
    if matches!(call.callee, Callee::BuiltIn(builtin) if call.argument == 0 && calls::takes_type(builtin)) {
        offers.names(&[Kind::AgentType]);
    }
    if types == ["emotion"] {
        offers.names(&[Kind::Emotion]);
    }
    offers.visible(|it| it.kind.is_value() && it.ty.as_deref().is_some_and(|ty| types.contains(&ty)));
    false
}
