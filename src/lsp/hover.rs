//! Says what a name is: its declaration, its type and the comment above it.

use crowdc_compiler::builtins::{Builtin, Constant, Effect};
use crowdc_compiler::{Language, Span, Tree, built_in_fields};
use crowdc_grammar::sobj::commands;
use crowdc_grammar::token;
use crowdc_runtime::BUILTINS;
use lsp_types::{Hover, HoverContents, MarkupContent, MarkupKind};

use super::analysis::{Analysis, Cursor};
use super::completion::type_before_dot;
use super::index::{Declaration, Kind};
use super::navigation;

/// Of the things that one name may mean.
const MOST_SHOWN: usize = 4;

pub fn hover(cursor: Cursor) -> Option<Hover> {
    let declared = navigation::meanings(cursor).filter(|(_, meanings)| !meanings.is_empty());
    let declared = declared.map(|(span, meanings)| {
        let each: Vec<_> =
            meanings.iter().take(MOST_SHOWN).map(|it| described(cursor.analysis, it)).collect();
        (span, each.join("\n\n---\n\n"))
    });
    let (span, text) = declared.or_else(|| built_in(cursor))?;
    Some(Hover { contents: HoverContents::Markup(markdown(text)), range: Some(cursor.analysis.range(span)) })
}

pub fn markdown(value: String) -> MarkupContent {
    MarkupContent { kind: MarkupKind::Markdown, value }
}

fn fenced(language: Option<Language>, code: &str) -> String {
    let name = match language {
        Some(Language::Vic) => "vic",
        Some(Language::Sobj) => "sobj",
        _ => "hpts",
    };
    format!("```{name}\n{code}\n```")
}

fn described(analysis: &Analysis, it: &Declaration) -> String {
    let language = analysis.language(it.span.file);
    let mut parts = vec![fenced(language, &it.signature)];
    let is_inferred = language != Some(Language::Hpts) && it.kind.type_name().is_none();
    let ty = it.ty.as_ref().filter(|_| is_inferred);
    let ty = ty.map(|ty| format!("Type: `{ty}{}`.", if it.is_array { "[]" } else { "" }));
    let role = if it.kind == Kind::State { "A state of" } else { "In" };
    let parent = analysis.index().parent(it).filter(|_| !matches!(it.kind, Kind::Local | Kind::Variant));
    let facts: Vec<_> =
        ty.into_iter().chain(parent.map(|parent| format!("{role} `{}`.", parent.name))).collect();
    parts.extend((!facts.is_empty()).then(|| facts.join(" ")));
    parts.extend(documentation(analysis, it));
    let prompts = analysis
        .index()
        .own_members(it)
        .filter_map(|it| Some(format!("- `{}`: {}", it.name, it.prompt.as_ref()?)));
    parts.extend(Some(prompts.collect::<Vec<_>>().join("\n")).filter(|list| !list.is_empty()));
    parts.join("\n\n")
}

/// A template's prompt for it, the comment right above it, or else the one at the end of its line.
pub fn documentation(analysis: &Analysis, it: &Declaration) -> Option<String> {
    if it.prompt.is_some() || it.is_implied {
        return it.prompt.clone();
    }
    let (lines, file) = (analysis.lines(it.span.file), it.span.file);
    let line = lines.line_of(it.span.start);
    if analysis.index().parent(it).is_some_and(|parent| lines.line_of(parent.span.start) == line) {
        return None;
    }
    let comments = match analysis.parsed.tree(file)? {
        Tree::Hpts(module) => &module.comments,
        Tree::Vic(module) => &module.comments,
        Tree::Sobj(module) => &module.comments,
    };
    let (before, after) =
        comments.split_at(comments.partition_point(|comment| comment.start < it.span.start));
    let mut below = line;
    let above = before.iter().rev().take_while(|comment| {
        let indent = Span::new(file, lines.around(comment.start).0, comment.start);
        let touches = lines.line_of(comment.end) + 1 == below && analysis.text(indent).trim().is_empty();
        below = lines.line_of(comment.start);
        touches
    });
    let above = &before[before.len() - above.count()..];
    let beside = &after[..usize::from(after.first().is_some_and(|it| lines.line_of(it.start) == line))];
    [above, beside].into_iter().map(|comments| prose(analysis, comments)).find(|text| !text.is_empty())
}

fn prose(analysis: &Analysis, comments: &[Span]) -> String {
    let lines = comments.iter().flat_map(|&comment| analysis.text(comment).trim_end_matches("*/").lines());
    let lines = lines.map(|line| line.trim().trim_start_matches(['/', '*', '#']).trim());
    lines
        .filter(|line| !line.starts_with("allow(") && !line.starts_with("allow-file("))
        .collect::<Vec<_>>()
        .join("\n")
        .trim()
        .into()
}

pub fn about(builtin: &Builtin) -> String {
    let long =
        if builtin.effect == Effect::Long { " It can span steps, so it is for `DO` bodies." } else { "" };
    format!("{}{long}", builtin.about)
}

pub fn builtin_named(cursor: Cursor, word: &str) -> Option<&'static Builtin> {
    if cursor.language() == Some(Language::Hpts) {
        BUILTINS.named(word)
    } else {
        BUILTINS.named(&word.to_lowercase())
    }
}

pub fn constant_named(cursor: Cursor, word: &str) -> Option<&'static Constant> {
    Constant::named(word, cursor.language() == Some(Language::Hpts))
}

fn built_in(cursor: Cursor) -> Option<(Span, String)> {
    let mut tokens = cursor.analysis.tokens(cursor.file);
    tokens.retain(|token| token.kind != token::Kind::Comment);
    let at = cursor.word(&tokens)?;
    let word = cursor.spelling(tokens[at]);
    let text = if tokens[..at].last().is_some_and(|before| before.kind == token::Kind::Dot) {
        let owner = type_before_dot(cursor, &tokens[..at - 1]);
        let is_own = |of: &str| owner.as_ref().is_none_or(|owner| owner == of);
        let (of, _, ty) =
            built_in_fields().find(|&(of, name, _)| name == word && is_own(of.built_in_name()))?;
        fenced(None, &format!("{} {}.{word}", ty.built_in_name(), of.built_in_name()))
    } else if cursor.language() == Some(Language::Sobj) && cursor.starts_line(tokens[at]) {
        let entry = commands::find(word)?;
        format!("{}\n\n{}", fenced(cursor.language(), &entry.form()), entry.help)
    } else if word == "self" {
        format!("{}\n\nThis agent; `none` in a scenario.", fenced(None, "agent self"))
    } else if let Some(constant) = constant_named(cursor, word) {
        format!("{}\n\n{}", fenced(None, &constant.signature()), constant.about)
    } else {
        tokens.get(at + 1).filter(|next| next.kind == token::Kind::OpenParen)?;
        let builtin = builtin_named(cursor, word)?;
        format!("{}\n\n{}", fenced(None, &builtin.signature()), about(builtin))
    };
    Some((cursor.span(tokens[at]), text))
}
