//! Checks that each loop has its `END`, and holds only what can be repeated.

use super::tree::{Item, Module};
use crate::diagnostic::Report;
use crate::{Diagnostic, Span};

/// The deepest nesting of loops.
const MAX_LOOP_DEPTH: usize = 16;

/// Leaves a module in which every `For` has an `End`, and no loop is too deep.
pub fn check_nesting(module: &mut Module, report: &mut Report) {
    // A head or an `END` may lie in text that did not parse.
    let is_sound = report.errors().is_empty();
    let mut open: Vec<Span> = Vec::new();
    module.items.retain(|item| {
        let depth = open.len();
        match item {
            Item::For(head) => {
                open.push(head.span);
                if depth == MAX_LOOP_DEPTH {
                    let message = format!("this loop is nested more than {MAX_LOOP_DEPTH} deep");
                    report.add(Diagnostic::error("too-deep", head.span, message).help("use fewer levels"));
                    module.skipped_words.push(head.variable.text.clone());
                }
                depth < MAX_LOOP_DEPTH
            }
            Item::End(_) => open.pop().is_some() && depth <= MAX_LOOP_DEPTH,
            _ => {
                let Some(((keyword, span), &head)) = said_once(item).zip(open.last()) else {
                    return depth <= MAX_LOOP_DEPTH;
                };
                let error = Diagnostic::error("misplaced", span, format!("a loop cannot hold {keyword}"));
                report.add(error.related(head, "the loop begins here").help("move it out of the loop"));
                true
            }
        }
    });
    if let Some(&head) = open.last().filter(|_| is_sound) {
        report.add(Diagnostic::error("unclosed", head, "this loop is never closed").help("add `END`"));
    }
    module.items.extend(open.into_iter().take(MAX_LOOP_DEPTH).rev().map(Item::End));
}

/// What an item is called and where it stands, if it holds for the whole file or scene.
fn said_once(item: &Item) -> Option<(&'static str, Span)> {
    Some(match item {
        Item::Import(file) => ("an `IMPORT`", file.span),
        Item::Table { name, .. } => ("a `TABLE`", name.span),
        Item::Places(places) if places.each.name.text.is_empty() => ("`PLACES`", places.file.path.span),
        Item::Places(places) => ("a `REGION FILE`", places.file.path.span),
        Item::Simulation { span, .. } => ("`SIMULATION`", *span),
        Item::Units { span, .. } => ("`UNITS`", *span),
        Item::Emotions(names) => ("`EMOTIONS`", names[0].span),
        _ => return None,
    })
}
