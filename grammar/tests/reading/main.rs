//! Text goes in; trees and messages come out.

mod agents;
mod compatibility;
mod crowds;
mod decoding;
#[cfg(feature = "drawings")]
mod drawings;
mod editors;
mod formatting;
mod hpts;
mod limits;
mod loops;
mod outline;
mod plans;
mod shapes;
mod sobj;
mod tables;
mod vic;

use std::fmt::Write;

use crowdc_grammar::{Diagnostic, FileId, Source};

type Parser<T> = fn(FileId, &str, &mut Vec<Diagnostic>) -> T;

fn read<T>(parse: Parser<T>, text: &str) -> (T, Vec<Diagnostic>) {
    let mut diagnostics = Vec::new();
    (parse(FileId(0), text, &mut diagnostics), diagnostics)
}

/// Each text with its errors under their lines, and then what was made of it.
fn show<T>(parse: Parser<T>, outline: impl Fn(&T) -> String, texts: &[impl AsRef<str>]) -> String {
    let mut shown = String::new();
    for text in texts.iter().map(AsRef::as_ref) {
        let (tree, diagnostics) = read(parse, text);
        let source = Source::new(String::new(), text.to_string());
        for (index, line) in text.split('\n').enumerate() {
            writeln!(shown, "{}", format!("| {line}").trim_end()).unwrap();
            for error in
                diagnostics.iter().filter(|error| source.line_and_column(error.span.start).0 == index + 1)
            {
                let column = source.line_and_column(error.span.start).1;
                let marks = "^"
                    .repeat(text[error.span.start as usize..error.span.end as usize].chars().count().max(1));
                writeln!(shown, " {:column$}{marks} {}: {}", "", error.code, error.message).unwrap();
                for (span, note) in &error.related {
                    let (line, at) = source.line_and_column(span.start);
                    writeln!(shown, " {:column$}{line}:{at}: {note}", "").unwrap();
                }
                if let Some(help) = &error.help {
                    writeln!(shown, " {:column$}help: {help}", "").unwrap();
                }
            }
        }
        outline(&tree).lines().for_each(|line| writeln!(shown, "= {line}").unwrap());
        shown.push('\n');
    }
    shown
}
