//! Says in words why the `.vic` parser stopped.

use super::recovery::lost_line;
use crate::Diagnostic;
use crate::parsing::repair::{Edit, Site};
use crate::parsing::wording::{self, alternatives, quoted};
use crate::token::Kind;

#[derive(Copy, Clone)]
pub enum Extent {
    Item,
    Clause,
}

/// The words that begin a construct which is still to come, what to call it, and how far it goes.
#[rustfmt::skip]
const UNSUPPORTED: &[(&[&str], &str, Extent)] = &[
    (&["GOES", "APPLIES", "INTERACTS", "WAITS", "DOES", "LEAVES", "REPEATS"], "a goal", Extent::Clause),
    (&["PARTIES", "OF", "WITH", "EMOTION", "STATUS", "LEADER", "DOMINATION", "RELATIONSHIP", "MEMORY"],
        "this property of a group", Extent::Clause),
    (&["FLOCKING", "FOLLOWING", "GOAL_CHANGING", "ATTRACTION", "REPULSION", "SPLIT", "ADAPTABILITY",
        "SAFE_WANDERING", "FORMATION"], "a group behaviour", Extent::Clause),
    (&["TYPE", "ACTION", "LINE"], "an action point", Extent::Clause),
    (&["CROWD", "CROWD_EMOTION", "CROWD_STATUS", "CROWD_SEMANTIC", "EMOTIONS"],
        "describing the crowd", Extent::Item),
    (&["EVENT"], "an event rule", Extent::Item),
    (&["REACTION"], "a reaction", Extent::Item),
    (&["SOBJ"], "a smart object", Extent::Item),
    (&["STAIRS", "HEIGHT"], "a second floor", Extent::Item),
];

/// The keywords that no name or value follows.
const TAKE_NOTHING: [&str; 2] = ["POISSON", "SIMULATION"];

pub fn unsupported_word(site: &Site) -> Option<(usize, &'static str, Extent)> {
    let at = stray_word(site).unwrap_or(site.at);
    let is_spelt = |word: &&str| word.eq_ignore_ascii_case(site.input.spelling(at));
    let &(_, construct, extent) = UNSUPPORTED.iter().find(|(words, ..)| words.iter().any(is_spelt))?;
    Some((at, construct, extent))
}

pub fn unsupported(site: &Site) -> Option<Diagnostic> {
    let (at, construct, _) = unsupported_word(site)?;
    let construct = format!("{construct} (`{}`)", site.input.spelling(at).to_uppercase());
    Some(wording::unsupported(&construct, site.input.span(at)))
}

/// A word that the parser took for the name of a new place, though no clause of a place follows.
pub fn stray_word(site: &Site) -> Option<usize> {
    (site.expects("POSITION") && !site.expects("word")).then(|| site.at - 1)
}

pub fn explain(site: &Site, skip: Option<&Edit>) -> Diagnostic {
    let input = site.input;
    if let Some(at) = stray_word(site) {
        let message = format!("expected a keyword or a new place, found {}", quoted(input.spelling(at)));
        let error = Diagnostic::error("syntax", input.span(at), message);
        return match input.kind_before(at) {
            Some(Kind::Keyword(_)) if !input.starts_line(at) => error.help(taken_as_name(site, at - 1)),
            _ => error.help("a place is a name followed by `POSITION` or `REGION`"),
        };
    }
    let start = skip.map_or(site.at, |skip| skip.range.start);
    let end = lost_line(site, start).unwrap_or(site.at);
    let unclosed = input.unclosed(start..end, Kind::OpenParen, Kind::CloseParen);
    if let Some(open) = unclosed.filter(|_| input.starts_line(end) || site.found() == Some(Kind::OpenParen)) {
        return Diagnostic::error("unclosed", input.span(open), "this `(` is never closed").help("add `)`");
    }
    let breaks_off = input.starts_line(site.at) && !site.expects("skipped");
    let error =
        if breaks_off { site.missing(&expectation(site)) } else { site.unexpected(&expectation(site)) };
    let follows_keyword = matches!(input.kind_before(site.at), Some(Kind::Keyword(_)));
    match site.found() {
        Some(Kind::Plus | Kind::Minus | Kind::Star | Kind::Slash) => {
            error.help("a value is a number, a constant or a call; a `.vic` file has no arithmetic")
        }
        Some(Kind::Keyword("SIZE" | "IN" | "AT" | "RATE" | "SPEED" | "RADIUS" | "RUNS"))
            if site.expects("skipped") =>
        {
            error.help("this clause belongs to a `GROUP`")
        }
        Some(Kind::Keyword("STEP" | "DURATION" | "SEED")) if site.expects("skipped") => {
            error.help("this clause belongs to `SIMULATION`")
        }
        Some(Kind::Keyword("POSITION" | "REGION" | "ORIENTATION" | "TAG")) if site.expects("skipped") => {
            error.help("a place begins with its name: `hall REGION (0 0) (8 5)`")
        }
        Some(Kind::Assign) if site.at >= 3 && input.is_one_of(site.at - 3, &["CONST"]) => {
            error.help("a constant has no type here: `CONST travellers 400`")
        }
        Some(Kind::String) if site.expects("FILE") => error.help("write `FILE` before the name of a plan"),
        _ if site.expects("skipped") && follows_keyword && !input.is_one_of(site.at - 1, &TAKE_NOTHING) => {
            error.help(taken_as_name(site, site.at - 1))
        }
        _ => error,
    }
}

fn taken_as_name(site: &Site, at: usize) -> String {
    format!("`{}` was read as a name; is a name or a value missing before it?", site.input.spelling(at))
}

fn expectation(site: &Site) -> String {
    let expects = |terminal| site.expects(terminal);
    let phrase = match () {
        _ if expects("skipped") && expects("SIZE") => "a clause of the group, such as `SIZE` or `RUNS`",
        _ if expects("skipped") && expects("TAG") => "a clause of the place, such as `REGION` or `TAG`",
        _ if expects("skipped")
            && expects("(")
            && site.input.kind_before(site.at) == Some(Kind::CloseParen) =>
        {
            "a point such as `(0 0)`"
        }
        _ if expects("skipped") => "a keyword or a new place",
        _ if expects("integer") && expects("string") => "a value",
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
