//! Says in words why the `.hpts` parser stopped.

use super::keywords::WRITES;
use super::recovery::phrase_starts;
use crate::Diagnostic;
use crate::parsing::repair::{Edit, Site};
use crate::parsing::wording::{self, alternatives};
use crate::token::Kind;

/// The words that give away a construct which is still to come, and what to call it.
const UNSUPPORTED: &[(&str, &str)] = &[
    ("IN", "an input (`IN`)"),
    ("WITH", "binding an input (`WITH`)"),
    ("FREQUENCY", "`FREQUENCY`"),
    ("PERSISTENT", "a `PERSISTENT` variable"),
    ("EXTENDS", "inheritance (`EXTENDS`)"),
    ("RESOURCES", "declaring `RESOURCES`"),
    ("USES", "using a resource (`USES`)"),
    ("WANTED", "testing a resource (`WANTED`)"),
    ("PRIORITY", "`PRIORITY`"),
    ("AGENT", "an `AGENT` type"),
    ("ABSTRACT", "an `ABSTRACT AGENT` type"),
    ("FOR", "naming an agent type (`FOR`)"),
    ("IS", "testing an agent's type (`IS`)"),
    ("PATTERN", "a group `PATTERN`"),
    ("EXTERN", "an `EXTERN` declaration"),
    ("FINISH", "`ON FINISH`"),
];

pub fn unsupported(site: &Site) -> Option<Diagnostic> {
    let start = phrase_starts(site).next()?;
    // In a body, `FOR (` is only in the wrong case.
    let mut words = site
        .recent(2)
        .filter(|&at| at >= start && (site.input.spelling(at), site.input.spelling(at + 1)) != ("FOR", "("));
    words.find_map(|at| {
        let (_, construct) = UNSUPPORTED.iter().find(|(word, _)| *word == site.input.spelling(at))?;
        Some(wording::unsupported(construct, site.input.span(at)))
    })
}

pub fn explain(site: &Site, skip: Option<&Edit>) -> Diagnostic {
    let breaks_off = skip.is_some_and(|skip| skip.range.end == site.at) && site.input.starts_line(site.at);
    let expectation = expectation(site);
    let error = if breaks_off { site.missing(&expectation) } else { site.unexpected(&expectation) };
    match help(site) {
        Some(help) => error.help(help),
        None => error,
    }
}

fn expectation(site: &Site) -> String {
    let expects = |terminal| site.expects(terminal);
    let phrase = match () {
        _ if expects("while") => "a statement",
        _ if expects("SMACHINE") && !expects(",") => "a declaration such as `SMACHINE` or `FUNCTION`",
        _ if expects("TRANSITION") && !expects(",") => "a section such as `STATES` or `TRANSITION`",
        _ if expects("integer") && expects("skipped") => "a guard or a clause such as `ORIGIN`",
        _ if expects("integer") => "an expression",
        _ if expects("*") && expects("word") => "`;`",
        _ if expects("word") && expects("skipped") && expects("{{") => "a state or a body",
        _ if expects("word") && !expects("START") => "a type",
        _ if expects("word") => "a name",
        _ if expects("string") => "a file name in quotes",
        _ => return alternatives(&choices(site)),
    };
    phrase.to_string()
}

/// Punctuation says the most; operators could follow any operand, so they go unsaid.
fn choices(site: &Site) -> Vec<String> {
    let shown = |terminals: &[&str]| -> Vec<String> {
        terminals
            .iter()
            .filter(|terminal| site.expects(terminal))
            .map(|terminal| format!("`{terminal}`"))
            .collect()
    };
    if site.expects("skipped") && site.expects("PRE") {
        return shown(&["PRE", "POST", "DURATION", "ENTRY", "DO", "EXIT"]);
    }
    let opening = shown(&["->", "{", "{{"]);
    if !site.expects("*") && !site.expects(":") && !site.expects("TIMEGATE") && !opening.is_empty() {
        return opening;
    }
    let closing = shown(&[",", ":", ";", ")", "]"]);
    if !closing.is_empty() {
        return closing;
    }
    shown(&site.expected.iter().map(String::as_str).take(5).collect::<Vec<_>>())
}

fn help(site: &Site) -> Option<&'static str> {
    let input = site.input;
    let start = phrase_starts(site).next()?;
    let found = site.found()?;
    Some(match input.spelling(start) {
        "CONST" | "GLOBAL" if site.at == start + 2 => "the type comes first: `float speed = 1.3;`",
        "FUNCTION" if site.at == start + 2 => {
            "the result's type comes first, or `void`: `FUNCTION void greet()`"
        }
        "if" | "while" if site.at == start + 1 => "a condition goes in parentheses: `if (a < b) { … }`",
        "else" if site.at == start => "an `else` follows the one statement or block of its `if`",
        "for" => "write `for (integer i = 0; i < n; i++)` or `for (agent a : neighbors(2))`",
        "INITIAL" if found == Kind::Comma => "a machine starts in one state",
        "IMPORT" | "CONST" | "GLOBAL" | "ENUM" | "FUNCTION" | "ACTION"
            if site.at <= start + 1 && !site.expects("string") =>
        {
            "this declaration belongs at the top level, outside any braces"
        }
        _ if found.is_one_of(WRITES) && site.expects("write /") => {
            "a `/` comes between the guard and what follows"
        }
        "TRANSITION" if !site.expects("*") && !site.expects("integer") => {
            "write `TRANSITION from -> to: guard;`"
        }
        _ if found.is_word() && site.expects("TRANSITION") && input.kind(site.at + 1) == Some(Kind::Word) => {
            "a variable is declared in `VARIABLES { … }`, or at the top level after `GLOBAL` or `CONST`"
        }
        _ if (found.is_word() || found.is_number() || found == Kind::String) && site.expects("*") => {
            if site.expects(",") {
                "put a `,` or an operator before it"
            } else {
                "put a `;` or an operator before it"
            }
        }
        _ => return None,
    })
}
