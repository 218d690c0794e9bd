//! Makes inputs of lines: commands, expressions, and declarations, which go on until something else comes.

use crowdc::Language;
use crowdc_grammar::token::{Kind, Token};
use crowdc_grammar::{hpts, vic};

#[derive(Debug, PartialEq)]
pub enum Input {
    /// The command's name, and its arguments.
    Command(String, String),
    Expression(String),
    Statements(String),
    Declarations(Vec<(Language, String)>),
    /// Parts of the machine that `:edit` has named.
    Parts(String),
}

#[derive(Default)]
pub struct Reader {
    /// The input that more lines may add to.
    open: Option<Input>,
}

const HPTS_WORDS: [&str; 12] = [
    "SMACHINE",
    "ACTION",
    "FUNCTION",
    "GLOBAL",
    "ENUM",
    "STRUCT",
    "TEST",
    "RESOURCES",
    "AGENT",
    "ABSTRACT",
    "PATTERN",
    "EXTERN",
];
const PART_WORDS: [&str; 7] =
    ["TRANSITION", "STATES", "VARIABLES", "INITIAL", "FINAL", "PARAMS", "INTEGRATE"];
const SCENE_WORDS: [&str; 28] = [
    "STREETS",
    "KEEP",
    "ROAD",
    "RAILS",
    "TRAFFIC",
    "SIGNALS",
    "ZEBRA",
    "GIVE_WAY",
    "ROUNDABOUT",
    "CHARACTER",
    "CROWD_STATUS",
    "CROWD_EMOTION",
    "CROWD_SEMANTIC",
    "EMOTIONS",
    "GROUP",
    "CROWD",
    "EVENT",
    "REACTION",
    "SOBJ",
    "SCENARIO",
    "WALKABLE",
    "OBSTACLE",
    "STAIRS",
    "SET",
    "SIMULATION",
    "UNITS",
    "CONST",
    "IMPORT",
];
const PLACE_WORDS: [&str; 3] = ["POSITION", "REGION", "ASSOCIATED_REGION"];

fn code(tokens: Vec<Token>) -> Vec<Token> {
    tokens.into_iter().filter(|token| token.kind != Kind::Comment).collect()
}

fn is_among(word: &str, words: &[&str]) -> bool {
    words.iter().any(|known| known.eq_ignore_ascii_case(word))
}

/// The language of the declaration that a line begins.
fn language_of(line: &str) -> Option<Language> {
    let tokens = code(hpts::tokens(line));
    let [first, second] = [0, 1].map(|index| tokens.get(index).map_or("", |token| token.spelling(line)));
    // `group.size` and `event == none` are expressions.
    let goes_on = first.starts_with("CROWD_")
        || tokens.get(1).is_some_and(|next| match next.kind {
            Kind::Word | Kind::Keyword(_) | Kind::String => !["IS", "AND", "OR", "NEAR"].contains(&second),
            _ => second == ":" || second == "(" && !tokens[0].touches(*next),
        });
    if HPTS_WORDS.contains(&first)
        || first == "EVENT" && tokens.get(2).is_some_and(|third| third.kind == Kind::OpenParen)
        || ["CONST", "IMPORT"].contains(&first)
            && line.split('#').next().is_some_and(|code| code.contains([';', '=']))
    {
        Some(Language::Hpts)
    } else if goes_on && is_among(first, &["OBJECT", "TEMPLATE"]) && !line.contains(['=', ';']) {
        Some(Language::Sobj)
    } else if is_among(first, &["FOR", "TABLE"])
        && tokens.get(2).is_some_and(|third| is_among(third.spelling(line), &["IN", "FILE"]))
    {
        Some(Language::Vic)
    } else {
        (goes_on && is_among(first, &SCENE_WORDS) && !line.trim_end().ends_with(';')
            || is_among(second, &PLACE_WORDS))
        .then_some(Language::Vic)
    }
}

/// Whether a bracket or a block is open, so that more must come.
fn is_unfinished(language: Language, text: &str) -> bool {
    if language == Language::Sobj {
        let first_words = text.lines().filter_map(|line| line.split_whitespace().next());
        let opens =
            |word: &&str| is_among(word, &["OBJECT", "TEMPLATE", "BEHAVIOR", "BEHAVIOUR", "ON_CANCEL"]);
        return first_words.clone().filter(opens).count()
            > first_words.filter(|word| word.eq_ignore_ascii_case("END")).count();
    }
    let tokens = if language == Language::Vic { code(vic::tokens(text)) } else { hpts::tokens(text) };
    let lacks_body =
        tokens.first().is_some_and(|first| ["if", "for", "while", "switch"].contains(&first.spelling(text)))
            && tokens.last().is_some_and(|last| last.kind == Kind::CloseParen);
    let count = |kinds: [Kind; 3]| tokens.iter().filter(|token| kinds.contains(&token.kind)).count();
    let is_in_comment = tokens
        .last()
        .map(|last| last.spelling(text))
        .is_some_and(|last| last.starts_with("/*") && !last.trim_end().ends_with("*/"));
    is_in_comment
        || lacks_body
        || language == Language::Vic && vic::has_open_loop(text)
        || count([Kind::OpenBrace, Kind::OpenParen, Kind::OpenBracket])
            > count([Kind::CloseBrace, Kind::CloseParen, Kind::CloseBracket])
}

/// Whether a line belongs to a declaration whose brackets are closed.
fn continues(language: Language, text: &str, line: &str) -> bool {
    let own = code(if language == Language::Vic { vic::tokens(line) } else { hpts::tokens(line) });
    let Some(first) = own.first() else { return true };
    match language {
        Language::Hpts => {
            let is_ended = code(hpts::tokens(text))
                .last()
                .is_some_and(|last| matches!(last.kind, Kind::Semicolon | Kind::CloseBrace));
            !is_ended || first.kind == Kind::OpenBrace || first.spelling(line) == "TRANSITION"
        }
        Language::Vic => {
            let is_called = own.get(1).is_some_and(|next| {
                first.touches(*next) || first.spelling(line) == "for" && next.kind == Kind::OpenParen
            });
            line.starts_with(char::is_whitespace)
                || matches!(first.kind, Kind::Keyword(_))
                    && own.len() + usize::from(line.to_uppercase() == line) > 1
                    && !is_called
        }
        _ => false,
    }
}

impl Reader {
    pub fn is_open(&self) -> bool {
        self.open.is_some()
    }

    /// Gives the inputs that this line completes.
    pub fn read(&mut self, line: &str) -> Vec<Input> {
        let line = line.trim_end();
        let mut done = Vec::new();
        let command =
            line.trim_start().strip_prefix(':').filter(|rest| rest.starts_with(char::is_alphabetic));
        let language = language_of(line);
        let last = match &mut self.open {
            Some(Input::Declarations(texts)) => texts.last_mut().map(|(language, text)| (*language, text)),
            Some(Input::Parts(text) | Input::Expression(text)) => Some((Language::Hpts, text)),
            _ => None,
        };
        let is_part =
            code(hpts::tokens(line)).first().is_some_and(|first| PART_WORDS.contains(&first.spelling(line)));
        // In brackets, a line that begins with `:` may be the rest of a `?:`, and then has a space after that.
        match last.filter(|_| command.is_none()) {
            Some((own, text))
                if is_unfinished(own, text)
                    || !line.is_empty() && language.is_none() && continues(own, text, line) =>
            {
                text.extend(["\n", line]);
            }
            _ => match (&mut self.open, language) {
                (Some(Input::Parts(text)), _) if is_part => text.extend(["\n", line]),
                (Some(Input::Declarations(texts)), Some(language)) => texts.push((language, line.into())),
                _ => {
                    done.extend(self.open.take());
                    self.open = match (command, language) {
                        (Some(command), _) => {
                            let (name, rest) =
                                command.split_once(char::is_whitespace).unwrap_or((command, ""));
                            done.push(Input::Command(name.into(), rest.trim().into()));
                            None
                        }
                        (None, Some(language)) => Some(Input::Declarations(vec![(language, line.into())])),
                        _ if is_part => Some(Input::Parts(line.into())),
                        _ if code(hpts::tokens(line)).is_empty() => None,
                        _ => Some(Input::Expression(line.into())),
                    };
                }
            },
        }
        if matches!(&self.open, Some(Input::Expression(text)) if !is_unfinished(Language::Hpts, text)) {
            done.extend(self.close());
        }
        done.into_iter().map(settled).collect()
    }

    /// Returns the unfinished input, when no more lines will come.
    pub fn close(&mut self) -> Option<Input> {
        self.open.take().map(settled)
    }
}

/// An expression that ends in `;` or `}` is a statement.
fn settled(input: Input) -> Input {
    match input {
        Input::Expression(text)
            if code(hpts::tokens(&text))
                .last()
                .is_some_and(|last| matches!(last.kind, Kind::Semicolon | Kind::CloseBrace)) =>
        {
            Input::Statements(text)
        }
        other => other,
    }
}
