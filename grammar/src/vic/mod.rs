//! The `.vic` language: the scene and the crowd.

mod behaviour;
mod builder;
mod character;
mod crowd;
mod fixture;
mod formulas;
mod group;
pub mod keyword;
pub mod keywords;
mod lookahead;
mod loops;
mod marking;
mod messages;
mod plans;
mod recovery;
mod rules;
mod streets;
pub mod tree;
pub mod walk;

lalrpop_util::lalrpop_mod!(
    #[allow(clippy::all)]
    grammar,
    "/vic/grammar.rs"
);

use crate::diagnostic::Report;
use crate::parsing::input::Input;
use crate::parsing::repair::{Edit, Repair, Site};
use crate::parsing::{self, Attempt, Language, lexer};
use crate::token::{Kind, Token};
use crate::{Diagnostic, FileId};

/// Parses one file. Its mistakes are added to `diagnostics`.
pub fn parse(file: FileId, text: &str, diagnostics: &mut Vec<Diagnostic>) -> tree::Module {
    let mut report = Report::default();
    let mut tokens = lexer::lex(file, text, keywords::find_general, &mut report);
    let comments = parsing::take_comments(file, &mut tokens);
    let lexed = Input { file, text, tokens: &tokens };
    let (tokens, formulas) = marking::mark(lexed, &mut report);
    let (mut module, unread) = parsing::parse::<Vic>(Input { file, text, tokens: &tokens }, &mut report);
    rules::read_conditions(&mut module, lexed, &mut report);
    formulas::read(&mut module, &formulas, lexed, &mut report);
    loops::check_nesting(&mut module, &mut report);
    module.comments = comments;
    module.skipped_words.extend(unread);
    report.deliver(diagnostics);
    module
}

/// The tokens of any text, comments too. Only white space lies between them.
pub fn tokens(text: &str) -> Vec<Token> {
    lexer::lex(FileId::default(), text, keywords::find, &mut Report::default())
}

/// Whether a loop in the text still lacks its `END`.
pub fn has_open_loop(text: &str) -> bool {
    let tokens = marked_tokens(text);
    let count = |kind| tokens.iter().filter(|token| token.kind == kind).count();
    count(Kind::Loop) > count(Kind::Keyword("END"))
}

/// The first token of each item of a text with no errors, in order, as the grammar takes it.
pub(crate) fn item_starts(text: &str) -> Vec<Token> {
    let tokens = marked_tokens(text);
    let items = Vic::attempt(Input { file: FileId::default(), text, tokens: &tokens }).settled;
    items.into_iter().map(|item| tokens[item.start]).collect()
}

fn marked_tokens(text: &str) -> Vec<Token> {
    let file = FileId::default();
    let mut report = Report::default();
    let mut tokens = lexer::lex(file, text, keywords::find_general, &mut report);
    parsing::take_comments(file, &mut tokens);
    marking::mark(Input { file, text, tokens: &tokens }, &mut report).0
}

struct Vic;

impl Language for Vic {
    type Module = tree::Module;

    fn attempt(input: Input) -> Attempt<tree::Module> {
        let mut builder = builder::ModuleBuilder::new(input);
        let result = grammar::ModuleParser::new().parse(&mut builder, input.stream());
        builder.finish(result.err().map(Into::into))
    }

    fn repairs(site: &Site) -> Vec<Repair> {
        recovery::repairs(site)
    }

    fn skips(site: &Site) -> Vec<Edit> {
        recovery::skips(site)
    }

    fn explain(site: &Site, skip: Option<&Edit>) -> Diagnostic {
        messages::explain(site, skip)
    }
}
