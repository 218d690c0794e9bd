//! Completion after a dot.

use crowdc_compiler::built_in_fields;
use crowdc_compiler::builtins::Outcome;
use crowdc_grammar::token::{Kind as Lexeme, Token};
use lsp_types::CompletionItemKind;

use super::Offers;
use crate::lsp::analysis::Cursor;
use crate::lsp::calls::{self, Callee};
use crate::lsp::index::{Declaration, Kind, THINGS, Visible};
use crate::lsp::navigation::aliased_file;

/// Of `a.b[0].c`, where each step counts.
const LONGEST_CHAIN: usize = 64;

/// What stands before a dot.
#[derive(Copy, Clone)]
struct Owner<'a> {
    ty: Option<&'a str>,
    /// An import, a child, an enum, an event, an object of the scene or the row of a table, which have names of their own.
    named: Option<&'a Declaration>,
}

impl<'a> Owner<'a> {
    fn of_type(ty: &'a str) -> Owner<'a> {
        Owner { ty: Some(ty), named: None }
    }

    fn declared(it: &'a Declaration) -> Owner<'a> {
        Owner {
            ty: it.ty.as_deref(),
            named: Some(it).filter(|it| {
                matches!(it.kind, Kind::Child | Kind::Enum | Kind::Object | Kind::Event | Kind::Alias)
                    || it.kind == Kind::Local && !it.members.is_empty()
            }),
        }
    }

    fn built_in_fields(self) -> impl Iterator<Item = (&'static str, &'static str)> {
        let own = built_in_fields().filter(move |(of, ..)| self.ty == Some(of.built_in_name()));
        own.map(|(_, name, ty)| (name, ty.built_in_name()))
    }

    fn members(self, cursor: Cursor<'a>) -> Vec<Visible<'a>> {
        let index = cursor.index();
        let of_all = |kind| {
            index.declarations.iter().filter(move |it| it.kind == kind).flat_map(|it| index.members(it))
        };
        let mut members = match (self.named, self.ty) {
            (Some(alias), _) if alias.kind == Kind::Alias => {
                let file = aliased_file(cursor, alias);
                let is_own = |it: &&Declaration| {
                    Some(it.span.file) == file && !it.is_implied && it.kind != Kind::Alias
                };
                let own = index.declarations.iter().filter(is_own);
                return own
                    .filter(|it| it.parent.is_none() || it.kind == Kind::Variant)
                    .map(Visible::from)
                    .collect();
            }
            (Some(named), _) => index.members(named),
            (_, Some("object")) => of_all(Kind::ObjectType).collect(),
            (_, Some("agent")) => {
                index.declarations.iter().filter(|it| it.kind == Kind::Attribute).map(Visible::from).collect()
            }
            (_, ty) => {
                let structs = index.declarations.iter().filter(|it| it.kind == Kind::Struct);
                structs.filter(|it| Some(it.name.as_str()) == ty).flat_map(|it| index.members(it)).collect()
            }
        };
        members.retain(|Visible { declaration: it, .. }| match self.named.map(|named| named.kind) {
            Some(Kind::Child) => it.is_output,
            _ => {
                THINGS.contains(&it.kind)
                    || matches!(it.kind, Kind::Variant | Kind::Attribute | Kind::Field | Kind::Column)
            }
        });
        members
    }
}

/// The tokens end before the dot.
pub fn complete(offers: &mut Offers, tokens: &[Token]) {
    let Some(owner) = owner(offers.cursor, tokens, LONGEST_CHAIN) else { return };
    for (name, ty) in owner.built_in_fields() {
        offers.add(name, CompletionItemKind::FIELD, Some(format!("{ty} {name}")), None);
    }
    offers.these(owner.members(offers.cursor), |_| true);
}

/// The name of the type of the operand that the tokens end in.
pub fn type_before_dot(cursor: Cursor, tokens: &[Token]) -> Option<String> {
    owner(cursor, tokens, LONGEST_CHAIN)?.ty.map(String::from)
}

fn owner<'a>(cursor: Cursor<'a>, tokens: &[Token], steps: usize) -> Option<Owner<'a>> {
    let (&last, before) = tokens.split_last()?;
    let (steps, word) = (steps.checked_sub(1)?, cursor.spelling(last));
    match (last.kind, before.split_last()) {
        (Lexeme::CloseBracket, _) => owner(cursor, &tokens[..calls::opener(tokens)?], steps),
        (Lexeme::CloseParen, _) => match calls::callee(cursor, &tokens[..=calls::opener(tokens)?]) {
            Some(Callee::Declared(it)) if it.kind == Kind::Struct => Some(Owner::of_type(&it.name)),
            Some(Callee::Declared(function)) => function.ty.as_deref().map(Owner::of_type),
            Some(Callee::BuiltIn(builtin)) => match builtin.result {
                Outcome::Of(ty) => Some(Owner::of_type(ty.built_in_name())),
                // Of a number and a vec, only the vec has fields.
                Outcome::Quantity => Some(Owner::of_type("vec")),
                Outcome::List(ty) => Some(Owner::of_type(ty.built_in_name())),
                Outcome::Number | Outcome::Item => None,
            },
            // In `(a + b)` and `(c ? a : b)` the last operand has the type of the whole.
            None => owner(cursor, before, steps),
        },
        (_, Some((dot, rest))) if dot.kind == Lexeme::Dot => {
            let outer = owner(cursor, rest, steps)?;
            let built_in =
                outer.built_in_fields().find(|(name, _)| *name == word).map(|(_, ty)| Owner::of_type(ty));
            let member = || outer.members(cursor).into_iter().find(|it| it.name.eq_ignore_ascii_case(word));
            built_in.or_else(|| Some(Owner::declared(member()?.declaration)))
        }
        _ if word == "self" => Some(Owner::of_type("agent")),
        _ => {
            let has_fields = |kind: Kind| match kind {
                Kind::Tag | Kind::Status | Kind::Emotion => false,
                _ => kind.is_value() || matches!(kind, Kind::Child | Kind::Enum | Kind::Alias),
            };
            cursor.index().guess(cursor.span(last), word, has_fields).map(Owner::declared)
        }
    }
}
