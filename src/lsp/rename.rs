//! Renames a symbol everywhere. It compiles the result first, and refuses if any name would mean something else.

use std::collections::BTreeMap;
use std::path::Path;

use crowdc_compiler::{Language, NAMED_TYPES, Span, normalised};
use crowdc_grammar::token::Kind as Token;
use crowdc_grammar::{MAX_NAME_LENGTH, hpts, sobj, vic};
use crowdc_runtime::BUILTINS;
use lsp_types::{Range, RenameParams, TextEdit, WorkspaceEdit};

use super::analysis::{Analysis, Cursor};
use super::documents::Drafts;
use super::index::{Declaration, Kind};
use super::survey::Survey;
use super::workspace::Workspace;

const NO_NAME: &str = "there is no name here that the scripts declare";

/// The part of the name at the cursor that a rename would change.
pub fn prepare(cursor: Cursor) -> Result<Range, String> {
    let symbols = &cursor.index().symbols;
    let name = symbols.at(cursor.file, cursor.offset).ok_or(NO_NAME)?;
    let declarations = declarations(symbols.of([name]).into_iter().map(|span| (cursor.analysis, span)))?;
    Ok(cursor.analysis.range(own_part(cursor.analysis, name, &declarations[0].name)))
}

pub fn rename(workspace: &mut Workspace, asked: &RenameParams) -> Result<Option<WorkspaceEdit>, String> {
    let survey = Survey::new(workspace, &asked.text_document_position).ok_or(NO_NAME)?;
    let (declarations, new) = (declarations(survey.each())?, asked.new_name.as_str());
    let old = &declarations[0].name;
    check_spelling(new, &survey, &declarations)?;
    check_nothing_is_missed(old, &survey)?;
    let mut files = BTreeMap::new();
    for (analysis, span) in survey.each() {
        let (.., spans) =
            files.entry(&analysis.file(span.file).identity).or_insert((analysis, span.file, Vec::new()));
        spans.push(own_part(analysis, span, old));
    }
    let edited = files.iter().map(|(&identity, (analysis, file, spans))| {
        let mut text = analysis.whole_text(*file).to_string();
        spans.iter().rev().for_each(|span| text.replace_range(span.start as usize..span.end as usize, new));
        (identity.clone(), text)
    });
    let renamed = Drafts { documents: &workspace.documents, texts: edited.collect() };
    survey.analyses.iter().try_for_each(|analysis| check_meaning(new, analysis, &renamed))?;
    let changes = files.values().map(|(analysis, file, spans)| {
        let edits = spans.iter().map(|span| TextEdit::new(analysis.lines(*file).range(*span), new.into()));
        Some((analysis.uri(*file, &workspace.documents)?, edits.collect()))
    });
    Ok(Some(WorkspaceEdit::new(changes.collect::<Option<_>>().ok_or("the path of a file is not Unicode")?)))
}

/// Those of a symbol, if it can be renamed. There is at least one.
fn declarations<'a>(
    names: impl Iterator<Item = (&'a Analysis, Span)>,
) -> Result<Vec<&'a Declaration>, String> {
    let mut found = Vec::new();
    for (analysis, span) in names {
        if analysis.file(span.file).in_library {
            return Err(format!("`{}` is a name of the library", analysis.text(span)));
        }
        found.extend(analysis.index().declared_at(span));
    }
    let refusal = found.iter().find_map(|it| match it.kind {
        Kind::Crowd => Some("a CROWD's groups go by their numbers".into()),
        Kind::Column => Some(format!("`{}` is a heading of the table; change both by hand", it.name)),
        Kind::Place if it.is_implied => {
            Some("this place has its name from a plan; change both by hand".into())
        }
        Kind::Emotion if it.is_implied => Some(format!("`{}` is built in; EMOTIONS names others", it.name)),
        Kind::Function | Kind::Event if it.signature.starts_with("EXTERN") => {
            Some(format!("the host knows `{}` by that name; change both by hand", it.name))
        }
        Kind::Prefix => Some(format!("`{}` is only a part of names, which must be changed by hand", it.name)),
        _ => None,
    });
    refusal.or(found.is_empty().then(|| NO_NAME.into())).map_or(Ok(found), Err)
}

/// The part of a name that spells the declared one. Outside a template that has a prefix, its `name` is spelt
/// `prefix_name`, and what is declared as `gate[i]` may be spelt `gate_3`.
fn own_part(analysis: &Analysis, name: Span, declared: &str) -> Span {
    let (text, length) = (analysis.text(name), declared.chars().count());
    let is_declared = |part: &str| normalised(part).to_lowercase() == declared.to_lowercase();
    let gaps = || text.match_indices('_').map(|(at, _)| at);
    if let Some(end) = gaps().find(|&at| is_declared(&text[..at]))
        && !gaps().any(|at| is_declared(&text[at + 1..]))
    {
        return Span { end: name.start + end as u32, ..name };
    }
    let own = text.char_indices().find(|&(at, _)| normalised(&text[at..]).chars().count() <= length);
    Span { start: name.start + own.map_or(0, |(at, _)| at as u32), ..name }
}

fn check_spelling(new: &str, survey: &Survey, declarations: &[&Declaration]) -> Result<(), String> {
    if !matches!(hpts::tokens(new)[..], [only] if only.kind.is_word() && only.spelling(new) == new) {
        return Err(format!("`{new}` is no name: that is a letter or `_`, and then letters, digits and `_`"));
    }
    if new.chars().count() > MAX_NAME_LENGTH {
        return Err(format!("a name has at most {MAX_NAME_LENGTH} characters"));
    }
    for (analysis, span) in survey.each() {
        let (tokens, ending) = match analysis.language(span.file) {
            Some(Language::Vic) => (vic::tokens(new), ".vic"),
            Some(Language::Sobj) => (sobj::tokens(new), ".sobj"),
            _ => (hpts::tokens(new), ".hpts"),
        };
        if tokens[0].kind != Token::Word || new == "self" {
            return Err(format!("`{new}` is a keyword in `{ending}` files"));
        }
    }
    let is_like = |kind: Kind| declarations.iter().any(|it| it.kind.namespace() == kind.namespace());
    if is_like(Kind::Function) && BUILTINS.named(new).is_some()
        || is_like(Kind::Enum) && NAMED_TYPES.iter().any(|(name, _)| *name == new)
    {
        return Err(format!("`{new}` is built in"));
    }
    let hides = |analysis: &Analysis| {
        let mut namesakes = analysis.index().named(new).filter(|it| it.name == new && is_like(it.kind));
        namesakes.any(|it| analysis.file(it.span.file).in_library)
    };
    if survey.analyses.iter().any(hides) { Err(format!("`{new}` is a name of the library")) } else { Ok(()) }
}

/// Where there are errors, a word that the compiler has not understood may be one more use.
fn check_nothing_is_missed(old: &str, survey: &Survey) -> Result<(), String> {
    let old = old.to_lowercase();
    let is_understood = |identity: &Path, offset: u32| {
        let mut programs = survey.analyses.iter().filter_map(|it| Some((it, it.find(identity)?)));
        programs.any(|(analysis, file)| analysis.index().symbols.at(file, offset).is_some())
    };
    for analysis in survey.analyses.iter().filter(|it| it.errors().next().is_some()) {
        for file in analysis.file_ids().filter(|&file| !analysis.file(file).in_library) {
            let (text, own) = (analysis.whole_text(file), analysis.file(file));
            let words = analysis.tokens(file).into_iter().filter(|token| token.kind == Token::Word);
            let mut alike = words.filter(|word| normalised(word.spelling(text)).to_lowercase() == old);
            if let Some(word) = alike.find(|word| !is_understood(&own.identity, word.start)) {
                let line = analysis.lines(file).line_of(word.start) + 1;
                let name = own.path.file_name().unwrap_or_default().display();
                return Err(format!(
                    "fix the errors first: they hide what `{}` means at {name}:{line}",
                    word.spelling(text)
                ));
            }
        }
    }
    Ok(())
}

fn check_meaning(new: &str, before: &Analysis, files: &Drafts) -> Result<(), String> {
    let after = Analysis::new(before.entries.clone(), files);
    let count = |analysis: &Analysis, code| analysis.errors().filter(|it| it.code == code).count();
    if let Some(error) = after.errors().find(|error| count(&after, error.code) > count(before, error.code)) {
        return Err(format!("`{new}` would clash: {}", error.message));
    }
    // A transition replaces an inherited one of its name, and a short one is named after its states.
    let transitions = |analysis: &Analysis| {
        Some(analysis.program.as_ref()?.machines.iter().map(|it| it.transitions.len()).sum::<usize>())
    };
    if transitions(before).zip(transitions(&after)).is_some_and(|(before, after)| before != after) {
        return Err(format!("with `{new}`, other transitions would replace the inherited ones"));
    }
    let runs_main = |analysis: &Analysis| {
        let program = analysis.program.as_ref()?;
        Some(program.scene.default_scenario.as_deref() == Some("Main")).filter(|_| program.machines.len() > 1)
    };
    if runs_main(before).zip(runs_main(&after)).is_some_and(|(before, after)| before != after) {
        return Err("the machine `Main` is the one that runs, so this could change what does".into());
    }
    if before.index().symbols.firsts != after.index().symbols.firsts {
        return Err(format!("`{new}` would clash: it already means something else"));
    }
    Ok(())
}
