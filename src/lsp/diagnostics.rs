//! Tells the editor what is wrong in each file of the open programs, when that changes.

use std::collections::BTreeMap;
use std::path::Path;

use crowdc_compiler::{Diagnostic, Severity};
use lsp_types::{
    self as lsp, CodeDescription, DiagnosticRelatedInformation, DiagnosticSeverity, DiagnosticTag,
    PublishDiagnosticsParams,
};

use super::analysis::Analysis;
use super::documents::Documents;
use super::workspace::Workspace;
use super::{shelf, uri_of};

/// What the editor was last told.
#[derive(Default)]
pub struct Published {
    /// By URI.
    last: BTreeMap<String, PublishDiagnosticsParams>,
    /// Whether the editor shows a link to a code's page.
    pub has_links: bool,
    /// By code.
    links: BTreeMap<&'static str, Option<CodeDescription>>,
}

impl Published {
    fn link(&mut self, code: &'static str) -> Option<CodeDescription> {
        let link = || Some(CodeDescription { href: uri_of(&shelf::page(code)?)? });
        if self.has_links { self.links.entry(code).or_insert_with(link).clone() } else { None }
    }

    /// An open document's are sent for each version, so that the editor knows them to be current.
    pub fn news(&mut self, workspace: &Workspace) -> Vec<PublishDiagnosticsParams> {
        let documents = &workspace.documents;
        let mut current = BTreeMap::new();
        for document in &documents.open {
            let none =
                PublishDiagnosticsParams::new(document.uri.clone(), Vec::new(), Some(document.version));
            current.insert(document.uri.to_string(), none);
        }
        let mut troubled = BTreeMap::new();
        for analysis in &workspace.analyses {
            for file in analysis.diagnostics.iter().chain(&analysis.scene).map(|found| found.span.file) {
                troubled.insert(&analysis.file(file).identity, (analysis, file));
            }
        }
        for (identity, (analysis, file)) in troubled {
            let Some(uri) = analysis.uri(file, documents) else { continue };
            let shown = shown_in(workspace, identity).into_iter();
            let none = PublishDiagnosticsParams::new(uri.clone(), Vec::new(), None);
            current.entry(uri.to_string()).or_insert(none).diagnostics = shown
                .map(|(analysis, found)| lsp::Diagnostic {
                    code_description: self.link(found.code),
                    ..converted(analysis, found, documents)
                })
                .collect();
        }
        let old = std::mem::replace(&mut self.last, current);
        let gone =
            old.iter().filter(|(uri, was)| !self.last.contains_key(*uri) && !was.diagnostics.is_empty());
        let cleared = gone.map(|(_, was)| PublishDiagnosticsParams::new(was.uri.clone(), Vec::new(), None));
        let changed = self.last.iter().filter(|&(uri, now)| old.get(uri) != Some(now));
        cleared.chain(changed.map(|(_, now)| now.clone())).collect()
    }
}

/// Of all the programs that share a file. What one of them leaves unused, another may need.
pub fn shown_in<'a>(workspace: &'a Workspace, identity: &Path) -> Vec<(&'a Analysis, &'a Diagnostic)> {
    let programs: Vec<_> = workspace.holding(identity).collect();
    let mut all = BTreeMap::<_, (_, _, usize)>::new();
    for &(analysis, file) in &programs {
        for found in analysis.diagnostics.iter().chain(&analysis.scene).filter(|it| it.span.file == file) {
            let is_sure = !matches!(found.code, "unused-name" | "never-raised" | "never-awaited");
            let key = (found.span.start, found.span.end, found.code, &found.message);
            all.entry(key).or_insert((analysis, found, 0)).2 += if is_sure { programs.len() } else { 1 };
        }
    }
    let agreed = all.into_values().filter(|&(.., votes)| votes >= programs.len());
    agreed.map(|(analysis, found, _)| (analysis, found)).collect()
}

pub fn converted(analysis: &Analysis, found: &Diagnostic, documents: &Documents) -> lsp::Diagnostic {
    let related = found.related.iter().filter_map(|(span, note)| {
        Some(DiagnosticRelatedInformation {
            location: analysis.location(*span, documents)?,
            message: note.clone(),
        })
    });
    let help = found.help.as_ref().map(|help| format!("\nhelp: {help}"));
    lsp::Diagnostic {
        range: analysis.range(found.span),
        severity: Some(match found.severity {
            Severity::Error => DiagnosticSeverity::ERROR,
            Severity::Warning => DiagnosticSeverity::WARNING,
        }),
        code: Some(lsp::NumberOrString::String(found.code.into())),
        tags: (found.code == "unused-name").then(|| vec![DiagnosticTag::UNNECESSARY]),
        source: Some("crowdc".into()),
        message: found.message.clone() + &help.unwrap_or_default(),
        related_information: Some(related.collect::<Vec<_>>()).filter(|related| !related.is_empty()),
        ..lsp::Diagnostic::default()
    }
}
