//! The checks that need a mesh. They have a thread of their own, so that nothing waits for them.

use std::collections::VecDeque;
use std::hash::Hash;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::{io, iter, panic, thread};

use crowdc_compiler::{Diagnostic, FileId, Program, Source, Span, locate_in_loops};
use crowdc_runtime::World;
use xxhash_rust::xxh3::Xxh3;

/// How many outcomes are kept for texts that come again.
const REMEMBERED: usize = 32;

pub struct Job {
    pub entries: Vec<PathBuf>,
    pub sources: Arc<Vec<Source>>,
    pub program: Arc<Program>,
}

pub struct Outcome {
    pub job: Job,
    pub diagnostics: Vec<Diagnostic>,
}

pub fn start(report: impl Fn(Outcome) + Send + 'static) -> io::Result<Sender<Job>> {
    let (sender, jobs) = mpsc::channel();
    thread::Builder::new().stack_size(8 << 20).spawn(move || work(&jobs, report))?;
    Ok(sender)
}

fn work(jobs: &Receiver<Job>, report: impl Fn(Outcome)) {
    let (mut waiting, mut known) = (VecDeque::new(), VecDeque::<(u128, Vec<Diagnostic>)>::new());
    while let Some(job) = waiting.pop_front().or_else(|| jobs.recv().ok()) {
        waiting.extend(jobs.try_iter());
        if waiting.iter().any(|later: &Job| later.entries == job.entries) {
            continue;
        }
        let mut hasher = Xxh3::new();
        job.sources.iter().for_each(|source| source.text.hash(&mut hasher));
        let key = hasher.digest128();
        let remembered = known.iter().position(|(other, _)| *other == key).and_then(|at| known.remove(at));
        let diagnostics = remembered.map(|(_, diagnostics)| diagnostics).unwrap_or_else(|| {
            let inspect = || World::inspect(job.program.clone(), 1).unwrap_or_default();
            locate_in_loops(
                &job.sources,
                panic::catch_unwind(panic::AssertUnwindSafe(inspect)).unwrap_or_default(),
            )
        });
        known.push_front((key, diagnostics.clone()));
        known.truncate(REMEMBERED);
        report(Outcome { job, diagnostics });
    }
}

/// Moves diagnostics with their text. Those whose text has changed are dropped.
pub fn carried(diagnostics: &[Diagnostic], old: &[Source], new: &[Source]) -> Vec<Diagnostic> {
    if diagnostics.is_empty() {
        return Vec::new();
    }
    let changes: Vec<_> = old.iter().map(|source| Change::of(source, new)).collect();
    let carry = |span: Span| changes.get(span.file.0 as usize)?.as_ref()?.carry(span);
    let moved = |found: &Diagnostic| {
        let related = found.related.iter().filter_map(|(span, note)| Some((carry(*span)?, note.clone())));
        Some(Diagnostic { span: carry(found.span)?, related: related.collect(), ..found.clone() })
    };
    diagnostics.iter().filter_map(moved).collect()
}

/// The one stretch of a file outside which its text is as it was.
struct Change {
    file: FileId,
    start: u32,
    old_end: u32,
    new_end: u32,
}

impl Change {
    fn of(old: &Source, sources: &[Source]) -> Option<Change> {
        let file = sources.iter().position(|source| source.name == old.name)?;
        let (old, new) = (old.text.as_bytes(), sources[file].text.as_bytes());
        let start = iter::zip(old, new).take_while(|(a, b)| a == b).count();
        let kept =
            iter::zip(old[start..].iter().rev(), new[start..].iter().rev()).take_while(|(a, b)| a == b);
        let kept = kept.count();
        let [start, old_end, new_end] = [start, old.len() - kept, new.len() - kept].map(|at| at as u32);
        Some(Change { file: FileId(file as u32), start, old_end, new_end })
    }

    fn carry(&self, span: Span) -> Option<Span> {
        let moved = |at: u32| at - self.old_end + self.new_end;
        match span {
            Span { start, end, .. } if end <= self.start => Some(Span::new(self.file, start, end)),
            Span { start, end, .. } if start >= self.old_end => {
                Some(Span::new(self.file, moved(start), moved(end)))
            }
            _ => None,
        }
    }
}
