//! Says in words why the `.hpts` parser stopped.

use super::keywords::WRITES;
use super::recovery::phrase_starts;
use crate::Diagnostic;
use crate::parsing::repair::{Edit, Site};
use crate::parsing::wording::alternatives;
use crate::token::Kind;

pub const QUALIFIERS: &str =
    "only a machine's `VARIABLES` can be `PERSISTENT`, and only an agent type's `ATTRIBUTES` `VOLATILE`";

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
        _ if expects("case") => "`case` or `default`",
        _ if expects("SMACHINE") && !expects(",") => "a declaration such as `SMACHINE` or `FUNCTION`",
        _ if expects("TRANSITION") && !expects(",") => "a section such as `STATES` or `TRANSITION`",
        _ if expects("skipped") && !expects("word") && expects("SENSORS") => {
            "`ATTRIBUTES`, `SENSORS`, `SITUATION` or `RUNS`"
        }
        _ if expects("skipped") && !expects("word") && expects("REACT") => {
            "`WHEN`, `SCORE`, `REACT` or `QUEUE`"
        }
        _ if expects("skipped") && !expects("word") && expects("MEMBER") => "`DEFAULT`, `EVERY` or `MEMBER`",
        _ if expects("word") && expects("{{") && !expects("skipped") => "an agent type or a body",
        _ if expects("integer") && expects("skipped") => "a guard or a clause such as `ORIGIN`",
        _ if expects("integer") => "an expression",
        _ if expects("*") && expects("word") => "`;`",
        _ if expects("word") && expects("skipped") && expects("{{") => "a state or a body",
        _ if expects("word") && !expects("START") => "a type",
        _ if expects("word") => "a name",
        _ if expects("string") && site.input.is_one_of(site.at - 1, &["TEST"]) => "the test's name in quotes",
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
    let closing = shown(&[",", ":", if site.expects(";") { ";" } else { "}" }, ")", "]"]);
    if site.expects("items }") {
        return vec!["`,`".into(), "`}`".into()];
    }
    if !closing.is_empty() {
        return closing;
    }
    shown(&site.expected.iter().map(String::as_str).take(5).collect::<Vec<_>>())
}

fn help(site: &Site) -> Option<&'static str> {
    let input = site.input;
    let start = phrase_starts(site).next()?;
    let found = site.found()?;
    let is_operand = found.is_word() || found.is_number() || found == Kind::String;
    Some(match (input.spelling(start), site.at - start) {
        ("CONST" | "GLOBAL", 2) => "the type comes first: `float speed = 1.3;`",
        ("FUNCTION", 2) => "the result's type comes first, or `void`: `FUNCTION void greet()`",
        ("IMPORT" | "CONST" | "GLOBAL" | "ENUM" | "FUNCTION" | "ACTION", 0 | 1)
            if site.expects("skipped") || site.expects("*") || site.expects("RUNS") && site.expects(";") =>
        {
            "this declaration belongs at the top level, outside any braces"
        }
        ("EXTERN", 1) => "write `EXTERN EVENT alarm;` or `EXTERN FUNCTION float tide(vec at);`",
        ("EXTERN", 3) if input.spelling(start + 1) == "FUNCTION" => {
            "the result's type comes first, or `void`: `EXTERN FUNCTION void greet();`"
        }
        ("EXTERN", _) if matches!(found, Kind::OpenBody | Kind::OpenBrace) => {
            "the host has the body of an `EXTERN FUNCTION`"
        }
        ("EVENT", 2) if site.expects("(") && !site.expects("*") => {
            "only an event with values is declared: `EVENT noise(vec at);`"
        }
        ("case" | "default", _) if !site.expects("case") && site.at <= start + 2 => {
            "this belongs right inside the braces of a `switch (…) { … }`"
        }
        ("RESOURCES" | "ABSTRACT" | "AGENT" | "PATTERN" | "EXTERN" | "STRUCT" | "TEST", 0) => {
            "this declaration belongs at the top level, outside any braces"
        }
        ("PERSISTENT" | "VOLATILE", _) if !site.expects("integer") && site.at <= start + 2 => QUALIFIERS,
        ("SMACHINE", 4) if found == Kind::Comma => {
            "a machine has one `EXTENDS` and one `FOR`, each with one name"
        }
        ("USES", 0) => "`USES` follows the name of a state: `smoking USES hand;`",
        ("ATTRIBUTES" | "SENSORS" | "SITUATION", 0) => "this section belongs to an `AGENT`",
        ("WHEN" | "SCORE" | "REACT" | "QUEUE", 0) => "this line belongs to a `SITUATION`",
        ("DEFAULT" | "EVERY" | "MEMBER", 0) => "this line belongs to a `PATTERN`",
        ("VARIABLES", 0) if site.expects("SENSORS") => "the variables of an agent type are its `ATTRIBUTES`",
        _ if site.at > 1 && input.is_one_of(site.at - 2, &["WITH"]) && site.expects("=") => {
            "write `WITH input = value`"
        }
        ("SMACHINE", 2) if found == Kind::OpenParen => {
            "parameters go inside its braces: `PARAMS float speed;`"
        }
        ("TRANSITION", 0) => "a transition goes in its machine's braces or after them, not in a section",
        ("INITIAL", 2) if found == Kind::Comma => "a machine starts in one state",
        ("if" | "while", 1) => "a condition goes in parentheses: `if (a < b) { … }`",
        ("else", 0) => "an `else` follows the one statement or block of its `if`",
        ("elif" | "elseif" | "elsif", _) => "write `else if`",
        ("for", _) => "write `for (integer i = 0; i < n; i++)` or `for (agent a : neighbors(2))`",
        (_, 1) if found == Kind::Comma && site.expects("RUNS") => "each state ends with its own `;`",
        (_, 1) if found == Kind::String && site.expects("(") => "the arguments of a call go in parentheses",
        (_, 2) if found == Kind::CloseBracket => "the brackets follow the name: `float gaps[3]`",
        _ if found.is_one_of(WRITES) && site.expects("write /") => {
            "a `/` comes between the guard and what follows"
        }
        _ if found.is_one_of(WRITES) && site.expects("TIMEGATE") => "commas join what a transition does",
        ("TRANSITION", _) if !site.expects("*") && !site.expects("integer") => {
            "write `TRANSITION from -> to: guard;`"
        }
        (_, 0)
            if found == Kind::Word
                && site.expects("TRANSITION")
                && input.kind(site.at + 1) == Some(Kind::Word) =>
        {
            "a variable is declared in `VARIABLES { … }`, or at the top level after `GLOBAL` or `CONST`"
        }
        _ if is_operand && site.expects("*") && site.expects(",") => "put a `,` or an operator before it",
        _ if is_operand && site.expects("*") => "is an operator missing before it?",
        _ => return None,
    })
}
