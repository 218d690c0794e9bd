//! Shows diagnostics and run-time errors: for people, for editors, and as JSON.

use std::collections::BTreeMap;
use std::io::{self, IsTerminal, Write};
use std::ops::Range;

use ariadne::{Color, Config, IndexType, Label, Report, ReportKind};
use clap::ValueEnum;
use crowdc_compiler::{Diagnostic, FileId, Severity, Source, Span};
use crowdc_runtime::Fault;
use serde::Serialize;

use super::{Failure, tell};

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

impl<'a> Line<'a> {
    fn new(sources: &'a [Source], diagnostic: &'a Diagnostic) -> Line<'a> {
        let source = &sources[diagnostic.span.file.0 as usize];
        let (line, column) = source.line_and_column(diagnostic.span.start);
        let severity = if diagnostic.severity == Severity::Error { "error" } else { "warning" };
        let Diagnostic { code, message, help, .. } = diagnostic;
        Line { file: &source.name, line, column, severity, code, message, help: help.as_deref() }
    }

    fn short(&self) -> String {
        let Line { file, line, column, severity, code, message, .. } = self;
        harmless(&format!("{file}:{line}:{column}: {severity}[{code}]: {}", message.replace('\n', " ")))
    }
}

pub fn diagnostics(sources: &[Source], diagnostics: &[Diagnostic], format: Format) -> Result<(), Failure> {
    if format == Format::Human {
        rendered(sources, diagnostics).into_iter().for_each(tell);
        return Ok(());
    }
    let mut stdout = io::stdout().lock();
    let mut lines = diagnostics.iter().map(|diagnostic| Line::new(sources, diagnostic));
    let written = lines.try_for_each(|line| match format {
        Format::Json => writeln!(stdout, "{}", serde_json::to_string(&line)?),
        _ => writeln!(stdout, "{}", line.short()),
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

/// Some text of a script, on one line.
pub fn quote(sources: &[Source], span: Span) -> String {
    let text = &sources[span.file.0 as usize].text[span.start as usize..span.end as usize];
    harmless(&text.split_whitespace().collect::<Vec<_>>().join(" "))
}

pub fn fault_diagnostic(fault: &Fault) -> Diagnostic {
    let who = match (fault.agent, &fault.machine) {
        (Some(id), Some((machine, state))) => format!("agent #{id}, machine `{machine}`, state `{state}`"),
        (None, Some((machine, state))) => format!("scenario, machine `{machine}`, state `{state}`"),
        (agent, None) => fault.behavior.as_deref().map_or("the scene".into(), |(object, behavior)| {
            let agent = agent.map(|id| format!("agent #{id}, ")).unwrap_or_default();
            format!("{agent}object `{object}`, behaviour `{behavior}`")
        }),
    };
    Diagnostic::error("run-time", fault.span, format!("{} ({who}, step {})", fault.message, fault.step))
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
        let line = Line::new(self.sources, diagnostic);
        let bare = || {
            line.short() + &line.help.map(|help| format!("\n  Help: {}", harmless(help))).unwrap_or_default()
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
