//! Completion of the path after `IMPORT` or `FILE`.

use std::fs;
use std::path::Path;

use crowdc_compiler::{Files, Language, Span};
use crowdc_grammar::token::Token;
use lsp_types::{CompletionItem, CompletionItemKind, CompletionTextEdit, TextEdit};

use super::keyword;
use crate::disk::Disk;
use crate::lsp::analysis::{Cursor, LIBRARY};

/// The last of the tokens is the string.
pub fn complete(cursor: Cursor, tokens: &[Token]) -> Vec<CompletionItem> {
    let [.., before, string] = tokens else { return Vec::new() };
    let is_wanted: fn(&Path) -> bool = match keyword(Some(before)) {
        "IMPORT" => |path| Language::of(path).is_some(),
        "FILE" => |path| Language::of(path).is_none(),
        _ => return Vec::new(),
    };
    let typed = Span::new(cursor.file, string.start + 1, cursor.offset);
    let written = cursor.analysis.text(typed);
    let folder = &written[..written.rfind('/').map_or(0, |at| at + 1)];
    let own = &cursor.analysis.file(cursor.file).path;
    let entries = fs::read_dir(own.with_file_name(folder)).into_iter().flatten().flatten();
    let on_disk = entries.filter_map(|entry| {
        let (path, name) =
            (entry.path(), entry.file_name().into_string().ok().filter(|it| !it.starts_with('.'))?);
        let slash = if path.is_dir() { "/" } else { "" };
        (path.is_dir() || is_wanted(&path) && path != *own).then(|| format!("{folder}{name}{slash}"))
    });
    let library = Disk.library().into_iter().map(|(name, _)| format!("{LIBRARY}{name}"));
    let library = library.filter(|path| path.starts_with(folder) && is_wanted(Path::new(path)));
    let mut paths: Vec<_> = on_disk.chain(library).collect();
    paths.sort();
    let item = |path: String| CompletionItem {
        kind: Some(if path.ends_with('/') { CompletionItemKind::FOLDER } else { CompletionItemKind::FILE }),
        text_edit: Some(CompletionTextEdit::Edit(TextEdit::new(cursor.analysis.range(typed), path.clone()))),
        label: path,
        ..CompletionItem::default()
    };
    paths.into_iter().map(item).collect()
}
