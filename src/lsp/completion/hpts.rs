//! What can stand at a place in a `.hpts` file.

use crowdc_compiler::NAMED_TYPES;
use crowdc_grammar::hpts::keywords::WRITES;
use crowdc_grammar::token::{Kind as Lexeme, Token};

use super::{Offers, keyword, values};
use crate::lsp::calls;
use crate::lsp::index::Kind;

#[rustfmt::skip]
const ITEMS: &[&str] = &[
    "SMACHINE", "TRANSITION", "FUNCTION", "ACTION", "AGENT", "ABSTRACT", "PATTERN", "CONST", "GLOBAL", "ENUM",
    "RESOURCES", "IMPORT", "EXTERN", "STRUCT", "EVENT", "TEST",
];
#[rustfmt::skip]
const SECTIONS: &[&str] = &[
    "PARAMS", "IN", "VARIABLES", "OUT", "INITIAL", "FINAL", "STATES", "TRANSITION", "FREQUENCY", "PRIORITY", "MODE",
    "ON", "INTEGRATE",
];
const STATEMENTS: &[&str] = &["if", "else", "while", "for", "switch", "return", "break", "continue", "SEND"];
const GUARDS: &[&str] = &["TIMEOUT", "DONE", "EVENT", "ENDED", "WANTED"];
/// Each is followed by names with commas between them.
const LISTS: &[&str] =
    &["TRANSITION", "ORIGIN", "FINAL", "OUT", "USES", "RUNS", "EXTENDS", "PARAMS", "IN", "WITH"];

struct Context<'t> {
    /// The keyword of the statement that opens each block around the cursor, the outermost first.
    blocks: Vec<&'static str>,
    is_in_body: bool,
    /// The tokens of the statement so far.
    statement: &'t [Token],
}

impl Context<'_> {
    fn new(tokens: &[Token]) -> Context<'_> {
        let (mut blocks, mut body, mut start, mut head) = (Vec::new(), None, 0, "");
        for (at, token) in tokens.iter().enumerate() {
            match token.kind {
                // No machine stands in another, whatever brace is missing.
                Lexeme::Keyword("SMACHINE") => (blocks, body, start) = (Vec::new(), None, at),
                Lexeme::Semicolon | Lexeme::OpenBrace | Lexeme::CloseBrace => {
                    // A `;` may stand between a block and its head.
                    if start < at || token.kind != Lexeme::OpenBrace {
                        head = keyword(tokens[start..at].first());
                    }
                    if token.kind == Lexeme::OpenBrace {
                        let is_second =
                            tokens[..at].last().is_some_and(|it| it.kind == token.kind && it.touches(*token));
                        body = body.or(is_second.then_some(blocks.len()));
                        blocks.push(std::mem::take(&mut head));
                    } else if token.kind == Lexeme::CloseBrace {
                        blocks.pop();
                        body = body.filter(|&depth| blocks.len() > depth);
                    }
                    start = at + 1;
                }
                _ => {}
            }
        }
        Context { blocks, is_in_body: body.is_some(), statement: &tokens[start..] }
    }

    fn block(&self) -> Option<&'static str> {
        self.blocks.last().copied()
    }

    fn head(&self) -> &'static str {
        keyword(self.statement.first())
    }

    fn has(&self, kind: Lexeme) -> bool {
        self.statement.iter().any(|token| token.kind == kind)
    }

    /// The keyword that says what comes next: the last token, or the head of a list that goes on.
    fn lead(&self) -> &'static str {
        match self.statement.last().map(|last| last.kind) {
            Some(Lexeme::Arrow) => "EXTREMITY",
            Some(Lexeme::Comma) if self.has(Lexeme::Slash) && self.is_transition() => "/",
            Some(Lexeme::Slash) if self.is_transition() => "/",
            Some(Lexeme::Comma) if !self.is_in_body => {
                let mut keywords = self.statement.iter().rev().map(|token| keyword(Some(token)));
                keywords.find(|word| LISTS.contains(word)).unwrap_or_default()
            }
            _ => keyword(self.statement.last()),
        }
    }

    fn is_transition(&self) -> bool {
        !self.is_in_body && (self.head() == "TRANSITION" || self.block() == Some("TRANSITION"))
    }
}

pub fn complete(offers: &mut Offers, tokens: &[Token]) {
    let context = Context::new(tokens);
    let is_in_brackets = !calls::open_brackets(offers.cursor, tokens).is_empty();
    let lead = if is_in_brackets { keyword(tokens.last()) } else { context.lead() };
    if after_keyword(offers, &context, lead) {
        return;
    }
    let Some(&last) = context.statement.last() else { return begin_statement(offers, &context, tokens) };
    let word = offers.cursor.spelling(last);
    let is_type = word == "void"
        || NAMED_TYPES.iter().any(|(name, _)| *name == word)
        || offers.cursor.index().find(Kind::Enum, word).is_some_and(|it| it.name == word);
    let is_head = matches!(context.head(), "FUNCTION" | "ACTION" | "EVENT") && context.blocks.is_empty();
    match last.kind {
        // A new name comes next.
        _ if is_type || context.block() == Some("ENUM") => {}
        Lexeme::OpenParen | Lexeme::Comma if is_head => offers.types(),
        Lexeme::Word
        | Lexeme::Integer
        | Lexeme::Float
        | Lexeme::String
        | Lexeme::CloseParen
        | Lexeme::CloseBracket
            if !context.is_in_body =>
        {
            offers.keywords(go_on(&context));
        }
        _ => {
            if context.is_transition() && !is_in_brackets {
                offers.keywords(GUARDS);
            }
            if context.head() == "for" && context.statement.len() == 2 {
                offers.types();
            }
            values::complete(offers, tokens);
        }
    }
}

/// Gives whether the keyword settles what comes next.
fn after_keyword(offers: &mut Offers, context: &Context, lead: &str) -> bool {
    let follows_on = context.head() == "ON";
    let (kinds, keywords): (&[Kind], &[&str]) = match lead {
        "ON" => (&[], &["START", "SUSPEND", "RESUME", "TERMINATE", "FINISH"]),
        "EXTERN" => (&[], &["FUNCTION", "EVENT"]),
        "START" | "SUSPEND" | "RESUME" if follows_on => (&[], &[]),
        "INITIAL" | "FINAL" | "EXTREMITY" => (&[Kind::State], &[]),
        "TRANSITION" | "ORIGIN" => (&[Kind::State], &["ANY"]),
        "RUNS" | "START" => (&[Kind::Machine], &[]),
        "EXTENDS" if context.head() == "SMACHINE" => (&[Kind::Machine], &[]),
        "EXTENDS" | "FOR" | "IS" => (&[Kind::AgentType], &[]),
        "DEFAULT" => (&[Kind::AgentType, Kind::Pattern], &[]),
        "SUSPEND" | "RESUME" | "KILL" => (&[Kind::Child], &["ALL"]),
        "ENDED" => (&[Kind::Child], &["ANY", "ALL"]),
        "USES" | "WANTED" => (&[Kind::Resource], &[]),
        "REACT" | "QUEUE" => (&[Kind::Action], &[]),
        "OUT" => (&[Kind::Variable, Kind::Parameter, Kind::Input], &[]),
        "MODE" => (&[], &["TIMEGATE"]),
        "ABSTRACT" => (&[], &["AGENT"]),
        "/" => (&[], WRITES),
        "SMACHINE" | "ACTION" | "AGENT" | "PATTERN" | "ENUM" | "STRUCT" | "TEST" | "RESOURCES"
        | "SITUATION" | "AS" | "IMPORT" => (&[], &[]),
        "EVENT" | "SEND" => {
            offers.visible(|it| it.kind.is_value() && it.ty.as_deref() == Some("event"));
            return true;
        }
        "FUNCTION" | "CONST" | "GLOBAL" | "PARAMS" | "IN" | "PERSISTENT" | "VOLATILE" => {
            offers.types();
            (&[], if lead == "FUNCTION" { &["void"] } else { &[] })
        }
        "WITH" => {
            let start = context.statement.windows(2).rfind(|pair| pair[0].kind.is_one_of(&["RUNS", "START"]));
            let (index, cursor) = (offers.cursor.index(), offers.cursor);
            offers.members(
                start.and_then(|pair| index.find(Kind::Machine, cursor.spelling(pair[1]))),
                &[Kind::Input],
            );
            return true;
        }
        "TO" => {
            offers.keywords(&["ALL", "GROUP"]);
            return false;
        }
        _ if context.block() == Some("PATTERN") && context.statement.len() > 1 => {
            (&[Kind::AgentType, Kind::Pattern], &["AS", "FROM"])
        }
        _ => return false,
    };
    offers.names(kinds);
    offers.keywords(keywords);
    true
}

fn begin_statement(offers: &mut Offers, context: &Context, tokens: &[Token]) {
    let keywords = match context.block() {
        _ if context.is_in_body => {
            values::complete(offers, tokens);
            offers.types();
            if context.block() == Some("switch") {
                offers.keywords(&["case", "default"]);
            }
            STATEMENTS
        }
        None => ITEMS,
        Some("SMACHINE") => SECTIONS,
        Some("STATES") => &["ENTRY", "DO", "EXIT"],
        Some("ACTION") => &["PRE", "POST", "DURATION", "ENTRY", "DO", "EXIT"],
        Some("AGENT" | "ABSTRACT") => &["ATTRIBUTES", "SENSORS", "SITUATION", "RUNS"],
        Some("SITUATION") => &["WHEN", "SCORE", "REACT", "QUEUE"],
        Some("PATTERN") => &["DEFAULT", "EVERY", "MEMBER"],
        Some("ENUM") => &[],
        Some("TRANSITION") => {
            offers.keywords(&["ORIGIN", "EXTREMITY", "DELAY", "WEIGHT"]);
            offers.keywords(GUARDS);
            return values::complete(offers, tokens);
        }
        Some(section @ ("VARIABLES" | "ATTRIBUTES" | "SENSORS" | "STRUCT")) => {
            offers.types();
            match section {
                "VARIABLES" => &["PERSISTENT"][..],
                "ATTRIBUTES" => &["VOLATILE"],
                _ => &[],
            }
        }
        Some(_) => return values::complete(offers, tokens),
    };
    offers.keywords(keywords);
}

/// The keywords that can follow a name or a value.
fn go_on(context: &Context) -> &'static [&'static str] {
    match (context.head(), context.block()) {
        ("SMACHINE", _) => &["EXTENDS", "FOR"],
        ("AGENT" | "ABSTRACT" | "PATTERN", _) => &["EXTENDS"],
        ("FUNCTION" | "ACTION", _) => &["FOR"],
        ("IMPORT", _) => &["AS"],
        ("RUNS", _) => &["AS", "WITH"],
        ("REACT" | "QUEUE", _) => &["SCORE"],
        (_, Some("STATES")) if context.has(Lexeme::Keyword("RUNS")) => &["AS", "WITH"],
        (_, Some("STATES")) => &["RANDOM", "USES", "RUNS"],
        _ if context.is_transition() && context.has(Lexeme::Slash) => {
            &["AS", "WITH", "TO", "WITHIN", "TIMEGATE"]
        }
        ("TRANSITION", _) if !context.has(Lexeme::Colon) => &["URGENT", "DELAY", "WEIGHT"],
        _ if context.is_transition() => &["AND", "OR", "IS", "TIMEGATE"],
        _ => &["AND", "OR", "IS"],
    }
}
