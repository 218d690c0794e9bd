//! The `.hpts` language: what one agent does.

mod agent;
mod aliases;
mod bodies;
mod builder;
pub(crate) mod embedded;
mod items;
pub mod keywords;
mod machine;
mod marking;
mod messages;
mod recovery;
mod test;
mod transition;
pub mod tree;

lalrpop_util::lalrpop_mod!(
    #[allow(clippy::all)]
    grammar,
    "/hpts/grammar.rs"
);

use crate::diagnostic::Report;
use crate::parsing::input::Input;
use crate::parsing::repair::{Edit, Repair, Site};
use crate::parsing::{self, Attempt, Language, lexer};
use crate::token::Token;
use crate::{Diagnostic, FileId, Span};

/// Parses one file. Its mistakes are added to `diagnostics`.
pub fn parse(file: FileId, text: &str, diagnostics: &mut Vec<Diagnostic>) -> tree::Module {
    parse_with_aliases(file, text, &|_| false, diagnostics)
}

/// Parses text that can use the aliases of imports elsewhere, as what is typed in a shell can.
pub fn parse_with_aliases(
    file: FileId,
    text: &str,
    is_alias: &dyn Fn(&str) -> bool,
    diagnostics: &mut Vec<Diagnostic>,
) -> tree::Module {
    let mut report = Report::default();
    let mut tokens = lexer::lex(file, text, keywords::find, &mut report);
    let comments = parsing::take_comments(file, &mut tokens);
    for &comment in comments.iter().filter(|comment| text[comment.start as usize..].starts_with('#')) {
        let sign = Span { end: comment.start + 1, ..comment };
        let error =
            Diagnostic::error("bad-character", sign, "`#` does not start a comment in a `.hpts` file");
        report.add(error.help("write `//`"));
    }
    let tokens = marked(Input { file, text, tokens: &tokens }, is_alias, &mut report);
    let (mut module, unread) = parsing::parse::<Hpts>(Input { file, text, tokens: &tokens }, &mut report);
    module.comments = comments;
    module.skipped_words.extend(unread);
    report.deliver(diagnostics);
    module
}

/// The tokens of any text, comments too. Only white space lies between them.
pub fn tokens(text: &str) -> Vec<Token> {
    lexer::lex(FileId::default(), text, keywords::find, &mut Report::default())
}

/// The tokens of a text with no errors, as the grammar takes them.
pub(crate) fn marked_tokens(text: &str) -> Vec<Token> {
    let file = FileId::default();
    let mut tokens = tokens(text);
    parsing::take_comments(file, &mut tokens);
    marked(Input { file, text, tokens: &tokens }, &|_| false, &mut Report::default())
}

fn marked(input: Input, is_alias: &dyn Fn(&str) -> bool, report: &mut Report) -> Vec<Token> {
    let tokens = aliases::mark(input, is_alias);
    let tokens = items::mark(Input { tokens: &tokens, ..input });
    let tokens = bodies::mark(Input { tokens: &tokens, ..input }, report);
    marking::mark(Input { tokens: &tokens, ..input })
}

struct Hpts;

impl Language for Hpts {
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
