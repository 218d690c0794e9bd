//! The `.sobj` language: what an object does, and what it has agents do.
//!
//! It has one command a line, so it is read by hand, and a mistake costs only its line.

mod behavior;
mod command;
pub mod commands;
mod member;
mod object;
mod reader;
pub mod shape;
pub mod tree;
mod value;

use crate::diagnostic::Report;
use crate::hpts::embedded;
use crate::parsing::input::Input;
use crate::parsing::{self, lexer};
use crate::token::Token;
use crate::{Diagnostic, FileId};

/// Parses one file. Its mistakes are added to `diagnostics`.
pub fn parse(file: FileId, text: &str, diagnostics: &mut Vec<Diagnostic>) -> tree::Module {
    let mut report = Report::default();
    // A command is known by its place in the line, so only expressions have keywords.
    let mut tokens = lexer::lex(file, text, |_| None, &mut report);
    let comments = parsing::take_comments(file, &mut tokens);
    let tokens = embedded::mark(Input { file, text, tokens: &tokens }, &["IS"]);
    let mut reader = reader::Reader::new(Input { file, text, tokens: &tokens });
    let items = reader.items();
    let (expressions, skipped_words) = reader.finish(&mut report);
    report.deliver(diagnostics);
    tree::Module { items, expressions, comments, skipped_words }
}

/// The tokens of any text, comments too. Only white space lies between them.
pub fn tokens(text: &str) -> Vec<Token> {
    lexer::lex(FileId::default(), text, commands::keyword, &mut Report::default())
}
