//! Says in words why the `.vic` parser stopped.

use super::keywords::{self, TAKE_OPERAND};
use super::recovery::lost_line;
use crate::Diagnostic;
use crate::parsing::repair::{Edit, Site};
use crate::parsing::wording::{alternatives, quoted};
use crate::token::Kind;

/// A word that the parser took for the name of a new place, though no clause of a place follows.
pub fn stray_word(site: &Site) -> Option<usize> {
    (site.expects("POSITION") && !site.expects("word")).then(|| site.at - 1)
}

pub fn explain(site: &Site, skip: Option<&Edit>) -> Diagnostic {
    let input = site.input;
    if let Some(at) = stray_word(site) {
        let message = format!("expected a keyword or a new place, found {}", quoted(input.spelling(at)));
        let error = Diagnostic::error("syntax", input.span(at), message);
        let before = at.saturating_sub(1);
        let help = match at > 0 && !input.starts_line(at) && is_taken_as_name(site, before) {
            true => taken_as_name(site, before),
            false => stray_help(site, at).to_string(),
        };
        let others =
            keywords::ITEMS.iter().copied().filter(|it| !it.eq_ignore_ascii_case(input.spelling(at)));
        return error.help(help).suggest(input.spelling(at), others);
    }
    let start = skip.map_or(site.at, |skip| skip.range.start);
    let end = lost_line(site, start).unwrap_or(site.at);
    let unclosed = input.unclosed(start..end, Kind::OpenParen, Kind::CloseParen);
    if let Some(open) = unclosed.filter(|_| input.starts_line(end) || site.found() == Some(Kind::OpenParen)) {
        return Diagnostic::error("unclosed", input.span(open), "this `(` is never closed").help("add `)`");
    }
    let unclosed = input.unclosed(start..site.at, Kind::OpenTest, Kind::CloseParen);
    let ends_tests = input.starts_line(site.at) || input.is_one_of(site.at, &["WHO", "WHEN"]);
    if let Some(open) = unclosed.filter(|_| ends_tests && site.expects(")")) {
        return Diagnostic::error("unclosed", input.span(open), "this `(` is never closed").help("add `)`");
    }
    let lacks_share = site.expects("PERCENTAGE") && !site.expects("CONST");
    let breaks_off = input.starts_line(site.at) && (!site.expects("skipped") || lacks_share);
    let error =
        if breaks_off { site.missing(&expectation(site)) } else { site.unexpected(&expectation(site)) };
    match help(site) {
        Some(help) => error.help(help),
        None => error,
    }
}

/// What was probably meant by a word where the item before it could have gone on.
fn stray_help(site: &Site, at: usize) -> &'static str {
    if let Some(hint) = keywords::row(site.input.spelling(at)).and_then(|keyword| keyword.hint) {
        return hint;
    }
    match site.input.kind_before(at) {
        Some(Kind::Keyword("FORMATION")) => {
            return "the formations are `LINE`, `COLUMN`, `WEDGE` and `CIRCLE`";
        }
        Some(Kind::Keyword("FOLLOWING" | "ATTRACTION" | "REPULSION")) => return "write `TARGET` before it",
        _ => {}
    }
    let heads = ["WHO", "WHEN"];
    let mut before = (0..at)
        .rev()
        .filter(|&at| site.input.is_one_of(at, keywords::ITEMS) || site.input.is_one_of(at, &heads));
    match before.next().map(|at| site.input.tokens[at].kind) {
        Some(Kind::Keyword("INTENTION")) => "a group's own goals follow `FOR` and its name",
        Some(Kind::Keyword("EMOTIONS")) => "commas part the emotions: `EMOTIONS glum, calm, merry`",
        Some(Kind::Keyword("REACTION")) => {
            "a reaction's lines begin with words such as `MOTION` and `ACTION`"
        }
        Some(Kind::Keyword("SOBJ")) if !site.input.starts_line(at) => {
            "write `SOBJ name OF type POSITION (0 0)`"
        }
        Some(Kind::Keyword("WHEN")) => "a test begins with a word such as `TIME`, `CONDITION` or `EVENT`",
        _ => "a place is a name followed by `POSITION` or `REGION`",
    }
}

fn help(site: &Site) -> Option<String> {
    let input = site.input;
    let found = site.found();
    let hint = match found {
        Some(Kind::Keyword(word)) => keywords::row(word).and_then(|keyword| keyword.hint),
        _ => None,
    };
    let could_end = site.expects("skipped");
    let help = match (found, hint) {
        _ if site.expects("condition") => "a condition goes in parentheses: `CONDITION (count > 3)`",
        (Some(Kind::Plus | Kind::Minus | Kind::Star | Kind::Slash), _) => {
            "arithmetic has parentheses of its own, as in `SIZE (2 * n)` and the point `((x + 1) 5)`"
        }
        (Some(Kind::Dot), _) => "a field is read in parentheses, as in `(vec(1, 2).x)`",
        _ if site.expects("..") && !could_end => {
            "a loop goes through numbers, as in `1..5`, or the rows of a `TABLE`"
        }
        (Some(Kind::Keyword("FOR")), _) if could_end => {
            "a loop begins like `FOR i IN 1..5` or `FOR row IN table`"
        }
        (Some(Kind::Percent), _) => "a share is written `PERCENTAGE 30`, with no sign",
        (Some(Kind::And | Kind::Or | Kind::Not), _) if site.expects("NEAR") => "write `AND`, `OR` or `NOT`",
        (Some(Kind::Word), _) if site.expects("test EVENT") => {
            "to wait for an event, write `EVENT name MATCHED`"
        }
        (Some(Kind::Integer | Kind::Float), _) if site.expects("PERCENTAGE") => {
            "write `PERCENTAGE` before a share's number"
        }
        (Some(Kind::Word), _) if site.expects("label") && site.expects("ALL") => {
            "to give it to everyone, write `ALL` before it"
        }
        _ if site.at > 0 && input.is_one_of(site.at - 1, &["WHO", "WHEN"]) && could_end => {
            return Some(taken_as_name(site, site.at - 1));
        }
        (_, Some(hint)) if could_end => hint,
        (Some(Kind::Assign), _) if site.at >= 3 && input.is_one_of(site.at - 3, &["CONST"]) => {
            "a constant has no type here: `CONST travellers 400`"
        }
        (Some(Kind::String), _) if site.expects("FILE") && !site.expects("word") => {
            "write `FILE` before the name of a plan or a table"
        }
        _ if could_end && site.at > 0 && is_taken_as_name(site, site.at - 1) => {
            return Some(taken_as_name(site, site.at - 1));
        }
        _ => return None,
    };
    Some(help.to_string())
}

/// Whether the token is a keyword that stands where a name was due.
fn is_taken_as_name(site: &Site, at: usize) -> bool {
    let input = site.input;
    let is_due = at > 0 && (input.is_one_of(at - 1, TAKE_OPERAND) || input.kind(at - 1) == Some(Kind::Comma));
    matches!(input.kind(at), Some(Kind::Keyword(_))) && is_due
}

fn taken_as_name(site: &Site, at: usize) -> String {
    format!("`{}` was read as a name; is a name or a value missing before it?", site.input.spelling(at))
}

fn is_in_range(site: &Site) -> bool {
    matches!(site.input.kind_before(site.at), Some(Kind::DotDot | Kind::Keyword("IN")))
}

fn expectation(site: &Site) -> String {
    let expects = |terminal| site.expects(terminal);
    let phrase = match () {
        _ if expects("skipped") && expects("SIZE") => "a clause of the group, such as `SIZE` or `RUNS`",
        _ if expects("skipped") && expects("OF") => "a clause of the object, such as `OF` or `POSITION`",
        _ if expects("skipped") && expects("WIDTH") => "a clause of the stairs, such as `FROM` or `WIDTH`",
        _ if expects("skipped") && expects("TAG") => "a clause of the place, such as `REGION` or `TAG`",
        _ if expects("skipped")
            && expects("(")
            && site.input.kind_before(site.at) == Some(Kind::CloseParen) =>
        {
            "a point such as `(0 0)`"
        }
        _ if expects("skipped") && expects("MOTION") => {
            "a line of the reaction, such as `MOTION` or `ACTION`"
        }
        _ if expects("skipped") && expects("NEAR") => "another test, `WHO` or `WHEN`",
        _ if expects("skipped") && expects("WHO") => "`WHO` or `WHEN`",
        _ if expects("skipped") && expects("GOES") => "a share, or a goal such as `GOES TO`",
        _ if expects("skipped") && expects("LEADER") => "`EMOTION`, `STATUS` or `LEADER`",
        _ if expects("skipped") && expects("FLOCKING") => "a behaviour such as `FLOCKING`",
        _ if expects("group name") && expects("PERCENTAGE") => "a share (`ALL`, `PERCENTAGE 30` or a group)",
        _ if expects("skipped") => "a keyword or a new place",
        _ if expects("test EVENT") && expects(")") => "another test or `)`",
        _ if expects("test EVENT") => "a test such as `TIME 30` or `NEAR door`",
        _ if expects("condition") => "`(`",
        _ if expects("GO") && !expects("word") => "`GO TO`, `LEAVE`, `ATTACH` or `DETACH`",
        _ if expects("KEYFRAME") && expects("INTERACTION") && !expects("word") => {
            "`KEYFRAME` or `INTERACTION`"
        }
        _ if expects("KEYFRAME") && !expects("word") => "`KEYFRAME`",
        _ if expects("..") => "`..`",
        _ if expects("string") && expects("TRUE") && !expects("(") => "a name or a value, in quotes",
        _ if expects("float") && is_in_range(site) => "a whole number or a table",
        _ if expects("integer") && expects("string") => "a value",
        _ if expects("float") && expects("label") => "a height",
        _ if expects("float") && expects(")") => "a coordinate or `)`",
        _ if expects("float") => "a coordinate",
        _ if expects("integer") => "the number of points",
        _ if expects("word") => "a name",
        _ if expects("string") => "a file name in quotes",
        _ if expects(")") => "`,` or `)`",
        _ if expects("(") && expects("FILE") => "a point such as `(0 0)`, or `FILE`",
        _ if expects("(") => "a point such as `(0 0)`",
        _ => return alternatives(&site.expected.iter().map(|word| format!("`{word}`")).collect::<Vec<_>>()),
    };
    phrase.to_string()
}
