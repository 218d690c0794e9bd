//! Shows diagnostics and run-time errors: for people, for editors, and as JSON.

use std::collections::BTreeMap;
use std::io::{self, IsTerminal, Write};
use std::ops::Range;

use ariadne::{Color, Config, IndexType, Label, Report, ReportKind};
use clap::ValueEnum;
use crowdc_compiler::{Diagnostic, FileId, Severity, Source, Span};
use serde::Serialize;

use super::{Failure, tell};
use crate::api::Problem;

#[derive(Copy, Clone, Default, PartialEq, Eq, ValueEnum)]
pub enum Format {
    /// With the source, on stderr
    #[default]
    Human,
    /// `file:line:column: error[code]: message`, on stdout
    Short,
    /// One object a line, on stdout
    Json,
}

/// More than this many would scroll the first ones, which matter most, out of sight.
const MOST_SHOWN: usize = 40;
/// A longer line, in bytes, is not quoted.
const LONGEST_QUOTED: usize = 400;

#[derive(Serialize)]
struct Line<'a> {
    file: &'a str,
    line: usize,
    column: usize,
    severity: &'static str,
    code: &'static str,
    message: &'a str,
    help: Option<&'a str>,
}

impl<'a> From<&'a crate::Diagnostic> for Line<'a> {
    fn from(found: &'a crate::Diagnostic) -> Line<'a> {
        let &crate::Diagnostic { ref file, line, column, code, ref message, ref help, .. } = found;
        Line { file, line, column, severity: found.severity(), code, message, help: help.as_deref() }
    }
}

pub fn diagnostics(sources: &[Source], diagnostics: &[Diagnostic], format: Format) -> Result<(), Failure> {
    if format == Format::Human {
        rendered(sources, diagnostics).into_iter().for_each(tell);
        return Ok(());
    }
    let mut stdout = io::stdout().lock();
    let mut lines = diagnostics.iter().map(|diagnostic| crate::Diagnostic::new(sources, diagnostic));
    let written = lines.try_for_each(|line| match format {
        Format::Json => writeln!(stdout, "{}", serde_json::to_string(&Line::from(&line))?),
        _ => writeln!(stdout, "{}", harmless(&line.to_string())),
    });
    written.map_err(Failure::stdout)
}

/// For people.
pub fn rendered(sources: &[Source], diagnostics: &[Diagnostic]) -> Vec<String> {
    let mut quoted = Quoted { sources, texts: BTreeMap::new() };
    let more = diagnostics.len().checked_sub(MOST_SHOWN).filter(|&more| more > 0);
    let more = more.map(|more| format!("… and {more} more; `crowdc check --format short` lists them"));
    diagnostics.iter().take(MOST_SHOWN).map(|diagnostic| quoted.render(diagnostic)).chain(more).collect()
}

pub fn told(problem: &Problem) -> Vec<String> {
    match problem {
        Problem::Scripts(sources, diagnostics) => rendered(sources, diagnostics),
        Problem::Fault(sources, fault) => rendered(sources, &[fault.diagnostic()]),
        Problem::Other(why) => vec![format!("error: {why}")],
    }
}

/// Shows a problem that ends the command.
pub fn failure(problem: Problem) -> Failure {
    let failure = match problem {
        Problem::Other(why) => return Failure::Call(why),
        Problem::Scripts(..) => Failure::Scripts,
        Problem::Fault(..) => Failure::Fault,
    };
    told(&problem).into_iter().for_each(tell);
    failure
}

/// Some text of a script, on one line.
pub fn quote(sources: &[Source], span: Span) -> String {
    let text = &sources[span.file.0 as usize].text[span.start as usize..span.end as usize];
    harmless(&text.split_whitespace().collect::<Vec<_>>().join(" "))
}

/// Control characters in a script must not drive the terminal. Byte offsets stay as they are.
fn harmless(text: &str) -> String {
    let is_harmful = |letter: char| {
        letter.is_control() && !matches!(letter, '\n' | '\t') || matches!(letter, '\u{2028}' | '\u{2029}')
    };
    let mut shown = String::with_capacity(text.len());
    for letter in text.chars() {
        if is_harmful(letter) { shown.push_str(&"???"[..letter.len_utf8()]) } else { shown.push(letter) }
    }
    shown
}

/// The files that have been quoted so far, as ariadne needs them.
struct Quoted<'a> {
    sources: &'a [Source],
    texts: BTreeMap<FileId, ariadne::Source>,
}

impl ariadne::Cache<FileId> for &mut Quoted<'_> {
    type Storage = String;

    fn fetch(&mut self, file: &FileId) -> Result<&ariadne::Source, impl std::fmt::Debug> {
        let text = &self.sources[file.0 as usize].text;
        Ok::<_, ()>(self.texts.entry(*file).or_insert_with(|| harmless(text).into()))
    }

    fn display<'a>(&self, file: &'a FileId) -> Option<impl std::fmt::Display + 'a> {
        Some(harmless(&self.sources[file.0 as usize].name))
    }
}

impl Quoted<'_> {
    /// The part of a span that lies on its first line, if that line can be quoted.
    fn quotable(&self, span: Span) -> Option<(FileId, Range<usize>)> {
        let (text, start) = (&self.sources[span.file.0 as usize].text, span.start as usize);
        let line_start = text[..start].rfind('\n').map_or(0, |at| at + 1);
        let line_end = text[start..].find('\n').map_or(text.len(), |at| start + at);
        (1..=LONGEST_QUOTED)
            .contains(&(line_end - line_start))
            .then(|| (span.file, start..line_end.min(span.end as usize)))
    }

    fn render(&mut self, diagnostic: &Diagnostic) -> String {
        let found = crate::Diagnostic::new(self.sources, diagnostic);
        let line = Line::from(&found);
        let bare = || {
            harmless(&found.to_string())
                + &line.help.map(|help| format!("\n  Help: {}", harmless(help))).unwrap_or_default()
        };
        let Some(span) = self.quotable(diagnostic.span) else { return bare() };
        let colour = if diagnostic.severity == Severity::Error { Color::Red } else { Color::Yellow };
        let is_coloured =
            io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
        let config = Config::new().with_index_type(IndexType::Byte).with_color(is_coloured);
        let label = Label::new(span.clone())
            .with_color(colour)
            .with_message(harmless(diagnostic.label.as_deref().unwrap_or("here")));
        let mut labels = vec![(diagnostic.span, label)];
        for (span, note) in &diagnostic.related {
            labels.extend(
                self.quotable(*span)
                    .map(|part| (*span, Label::new(part).with_color(Color::Blue).with_message(note))),
            );
        }
        // Ariadne heads the first box with the report's place, and opens another when lines go backward.
        labels.sort_by_key(|(span, _)| (span.file != diagnostic.span.file, *span));
        let labels = labels.into_iter().map(|(_, label)| label);
        let mut report =
            Report::build(ReportKind::Custom("", colour), span).with_config(config).with_labels(labels);
        report.with_helps(line.help.map(harmless));
        let mut drawn = Vec::new();
        if report.finish().write(self, &mut drawn).is_err() {
            return bare();
        }
        // Ariadne's own first line is always coloured for a kind that is not one of its own.
        let title = format!("{}[{}]", line.severity, line.code);
        let title = if is_coloured { ariadne::Fmt::fg(title, colour).to_string() } else { title };
        let drawn = String::from_utf8_lossy(&drawn);
        let picture: Vec<_> = drawn.lines().skip(1).map(str::trim_end).collect();
        format!("{title}: {}\n{}", harmless(line.message), picture.join("\n"))
    }
}
