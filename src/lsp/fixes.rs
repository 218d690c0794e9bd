//! Quick fixes, which do what a diagnostic's help says.

use crowdc_compiler::{Diagnostic, Language, Severity, Span};
use crowdc_grammar::diagnostic::nearest;
use lsp_types::{CodeAction, CodeActionKind, CodeActionParams, TextEdit, WorkspaceEdit};

use super::analysis::Analysis;
use super::diagnostics::{converted, shown_in};
use super::workspace::Workspace;

struct Fix {
    title: String,
    replaced: Span,
    text: String,
}

pub fn offered(workspace: &Workspace, asked: &CodeActionParams) -> Option<Vec<CodeAction>> {
    let document = workspace.documents.named(&asked.text_document.uri)?;
    let mut actions = Vec::new();
    for (analysis, found) in shown_in(workspace, &document.identity) {
        // Editors differ in how much of the line they ask about.
        let range = analysis.range(found.span);
        if range.end.line < asked.range.start.line || asked.range.end.line < range.start.line {
            continue;
        }
        let mending = respelling(analysis, found).or_else(|| missing_mark(found));
        for (fix, is_preferred) in [(mending, true), (allowance(analysis, found), false)] {
            let Some(Fix { title, replaced, text }) = fix else { continue };
            let edit = TextEdit::new(analysis.range(replaced), document.with_own_line_ends(&text));
            actions.push(CodeAction {
                title,
                kind: Some(CodeActionKind::QUICKFIX),
                diagnostics: Some(vec![converted(analysis, found, &workspace.documents)]),
                edit: Some(WorkspaceEdit::new([(document.uri.clone(), vec![edit])].into())),
                is_preferred: Some(is_preferred),
                ..CodeAction::default()
            });
        }
    }
    Some(actions)
}

fn respelling(analysis: &Analysis, found: &Diagnostic) -> Option<Fix> {
    let help = found.help.as_ref()?;
    let rest = help.strip_prefix("did you mean `").or(help.strip_prefix("case matters: write `"))?;
    let (right, wrong) = (rest.split('`').next()?, analysis.text(found.span));
    // A mistake in a template is shown at its `USE`, where the word is not.
    let is_the_word = wrong.chars().all(|it| it.is_alphanumeric() || "_-".contains(it))
        && (wrong.eq_ignore_ascii_case(right) || nearest(wrong, [right]).is_some());
    is_the_word.then(|| Fix {
        title: format!("Change to `{right}`"),
        replaced: found.span,
        text: right.into(),
    })
}

fn missing_mark(found: &Diagnostic) -> Option<Fix> {
    let (mark, _) = found.message.strip_prefix("expected `")?.split_once("` after ")?;
    let replaced = Span { start: found.span.end, ..found.span };
    [";", ")", "]", ":", ","].contains(&mark).then(|| Fix {
        title: format!("Add `{mark}`"),
        replaced,
        text: mark.into(),
    })
}

fn allowance(analysis: &Analysis, found: &Diagnostic) -> Option<Fix> {
    let sign = if analysis.language(found.span.file)? == Language::Hpts { "//" } else { "#" };
    let (start, end) = analysis.lines(found.span.file).around(found.span.start);
    let line = analysis.text(Span { start, end, ..found.span });
    let indent = &line[..line.len() - line.trim_start().len()];
    (found.severity == Severity::Warning && found.code != "unknown-code").then(|| Fix {
        title: format!("Allow `{}` here", found.code),
        replaced: Span { start, end: start, ..found.span },
        text: format!("{indent}{sign} allow({})\n", found.code),
    })
}
