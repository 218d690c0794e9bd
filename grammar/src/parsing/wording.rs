//! Pieces of messages that several readers use.

use crate::{Diagnostic, Span};

/// The start of some source text, in backticks.
pub fn quoted(text: &str) -> String {
    let shown: String = text.chars().take(32).take_while(|c| !c.is_control()).collect();
    let rest = if shown.len() < text.len() { "…" } else { "" };
    format!("`{shown}{rest}`")
}

/// "a, b or c"
pub fn alternatives(choices: &[String]) -> String {
    match choices {
        [] => "something else".to_string(),
        [only] => only.clone(),
        [most @ .., last] => format!("{} or {last}", most.join(", ")),
    }
}

pub fn decimal_comma(number: &str, span: Span) -> Diagnostic {
    Diagnostic::error("bad-number", span, format!("{} has a decimal comma", quoted(number)))
        .help(format!("write {}, with a point", quoted(&number.replace(',', "."))))
}
