//! Reads the `.hpts` expression of a `.vic` file's `CONDITION`.

use super::builder::ModuleBuilder;
use super::keywords::RESERVED;
use super::{grammar, messages};
use crate::diagnostic::Report;
use crate::expression::{ExprId, Expressions};
use crate::parsing::Failure;
use crate::parsing::input::Input;
use crate::parsing::repair::Site;
use crate::token::{Kind, Token};

/// These ignore case, as the rest of a `.vic` file does.
const ANY_CASE: &[&str] = &["AND", "OR", "NOT", "true", "false", "none"];

/// Keywords only after an operand, where no name can stand.
const INFIX: &[&str] = &["NEAR", "WITHIN"];

/// Adds each condition, given with its parentheses, to `arena`. One with a mistake gives `None`.
pub fn parse(conditions: &[Input], arena: &mut Expressions, report: &mut Report) -> Vec<Option<ExprId>> {
    let Some(&first) = conditions.first() else { return Vec::new() };
    let marked: Vec<Vec<Token>> = conditions.iter().map(|condition| mark(*condition)).collect();
    let mut builder = ModuleBuilder::new(first);
    builder.base.adopt(std::mem::take(arena));
    let mut roots = Vec::new();
    for tokens in &marked {
        let input = Input { tokens, ..first };
        builder.base.input = input;
        let result = grammar::QuestionParser::new().parse(&mut builder, input.stream());
        roots.push(result.map_err(|error| explain(input, error.into(), report)).ok());
    }
    *arena = builder.base.expressions;
    report.merge(builder.base.report);
    roots
}

fn mark(input: Input) -> Vec<Token> {
    use Kind::*;
    let mut follows_operand = false;
    let mark = |token: &Token| {
        let word = token.spelling(input.text);
        let among = |all: &[&'static str]| all.iter().copied().find(|one| one.eq_ignore_ascii_case(word));
        let kind = match token.kind {
            Word | Keyword(_) => among(ANY_CASE)
                .or(among(INFIX).filter(|_| follows_operand))
                .or(RESERVED.iter().copied().find(|&reserved| reserved == word))
                .map_or(Word, Keyword),
            other => other,
        };
        follows_operand =
            matches!(kind, Word | Integer | Float | String | Invalid | CloseParen | CloseBracket);
        token.retagged(kind)
    };
    input.tokens.iter().map(mark).collect()
}

fn explain(input: Input, Failure { at, expected }: Failure, report: &mut Report) {
    if [input.kind_before(at), input.kind(at)].contains(&Some(Kind::Invalid)) {
        return;
    }
    let site = Site { input, at, floor: 0, expected };
    report.add(match (site.join_decimal_comma(), input.spelling(at).eq_ignore_ascii_case("MATCHED")) {
        (Some(repair), _) => repair.error,
        (_, true) => {
            site.unexpected("`)`").help("`EVENT e MATCHED` is a test of its own, outside `CONDITION`")
        }
        _ => messages::unsupported(&site).unwrap_or_else(|| messages::explain(&site, None)),
    });
}
