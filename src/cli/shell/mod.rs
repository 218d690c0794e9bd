//! `crowdc repl`: takes lines from a terminal, a pipe or a socket, between the steps of a world.

mod breakpoints;
mod clients;
mod commands;
mod reader;
mod stepping;
mod terminal;
mod watch;

use std::collections::BTreeMap;
use std::fmt::{Display, Write as _};
use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::sync::{Arc, PoisonError};
use std::time::{Duration, Instant};

use clap::Args;
use crowdc::viewer::{Answer, Request, Server, Status};
use crowdc::{Error, ErrorKind, Purpose, Recording, Report, Revision, Session};
use reader::{Input, Reader};
use terminal::Terminal;

use super::outputs::{Context, Paths, Printer, print_to_stdout};
use super::signals::{self, SecondCtrlC};
use super::{Failure, report, run, tell};

/// Output is held back no longer than this, and Ctrl-C waits no longer.
const FLUSH_INTERVAL: Duration = Duration::from_millis(50);

#[derive(Args)]
#[group(skip)]
#[command(mut_arg("files", |files| files.required(false)))]
pub struct Arguments {
    #[command(flatten)]
    run: run::Arguments,
    /// Take commands as JSON over a WebSocket too, on loopback [default: any free port]
    #[arg(long, value_name = "PORT", num_args = 0..=1, require_equals = true, default_missing_value = "0")]
    listen: Option<u16>,
}

enum Event {
    Lines(String),
    /// Ctrl-C at the prompt.
    Interrupt,
    /// The end of the standard input.
    End,
    Request(Request),
}

struct Shell {
    session: Session,
    events: SyncSender<Event>,
    terminal: Option<Terminal>,
    /// Whether a prompt is waiting for its line.
    is_prompting: bool,
    /// The scene whose names the terminal completes.
    completed_scene: Option<Revision>,
    server: Option<Server>,
    /// What the server's pages are told.
    status: Status,
    /// The scene that the status has the palette of.
    palette_scene: Option<Revision>,
    /// Whether a page has asked for a pause that is yet to come.
    wants_pause: Arc<AtomicBool>,

    recording: Recording<'static>,
    outputs: Paths,
    /// The files that those outputs write.
    output_paths: Vec<PathBuf>,
    /// The snapshot of `--save`, which is locked until the shell ends.
    save_path: Option<PathBuf>,
    /// An output that cannot be written ends the shell.
    output_error: Option<Error>,
    has_time_budget: bool,

    /// The step at which `:run` pauses, if a flag has set that in place of the scene's `DURATION`.
    last_step: Option<u64>,
    running: Option<stepping::Running>,
    /// By their text.
    breakpoints: BTreeMap<String, breakpoints::Breakpoint>,
    /// The error that has ended the last `:run`, for a client to ask for.
    run_error: Option<String>,
    /// The machine that `:edit` has named.
    editing: Option<String>,
    watch: Option<watch::Watch>,
    /// The output and the notes that are yet to be written.
    unwritten: Answer,
    last_flush: Instant,
    /// Whether `unwritten` is for a client of the socket, and not for the terminal.
    is_answering: bool,
    has_ended: bool,
}

pub fn repl(Arguments { run, listen }: &Arguments) -> Result<(), Failure> {
    let snapshot = run.snapshot()?;
    let scripts = run.scripts(Purpose::Shell)?;
    let (session, report) = match snapshot {
        Some(snapshot) => {
            Session::resume(&scripts, &run.settings(), snapshot).map_err(|error| run.blame_snapshot(error))?
        }
        None => Session::new(&scripts, &run.settings())?,
    };
    let (events, inbox) = mpsc::sync_channel(64);
    let mut shell = Shell::new(run, session, events)?;
    shell.report(report);
    for note in run.advice(shell.session.world()) {
        shell.note(note);
    }
    if let Some(port) = listen {
        let address = shell.server(*port)?.socket_url();
        shell.note(format_args!("listening at {address}"));
    }
    if run.view {
        shell.view("")?;
    }
    if shell.terminal.is_some() {
        let step = shell.session.world().steps();
        shell.note(format_args!("paused before step {step}; `:run` goes on, and `:help` lists the commands"));
    }
    shell.serve(&inbox, listen.is_some());
    shell.close()
}

impl Shell {
    #[allow(
        clippy::field_reassign_with_default,
        reason = "outside the library, `Status` cannot be written out"
    )]
    fn new(run: &run::Arguments, session: Session, events: SyncSender<Event>) -> Result<Shell, Error> {
        let is_attended = io::stdin().is_terminal() && io::stdout().is_terminal();
        let terminal = if is_attended { Terminal::open(events.clone()).ok() } else { None };
        if terminal.is_none() {
            terminal::read_pipe(events.clone());
        }
        signals::catch(SecondCtrlC::Waits);
        let world = session.world();
        let mut recording = Recording::new(world);
        // The shell takes the prints itself while it runs, so this gets only those of the `ON FINISH`es.
        recording.add(world, Printer(print_to_stdout))?;
        let inputs = run.inputs(session.files());
        let context = Context {
            world,
            set: &Default::default(),
            inputs: &inputs,
            save: run.save.as_deref(),
            may_rewind: true,
        };
        let output_paths = run.outputs.add_to(&mut recording, &context)?;
        let mut status = Status::default();
        status.can_rewind = true;
        Ok(Shell {
            last_step: (!run.ends_with_the_scene()).then(|| run.last_step(world)),
            session,
            events,
            terminal,
            is_prompting: false,
            completed_scene: None,
            server: None,
            status,
            palette_scene: None,
            wants_pause: Arc::default(),
            recording,
            output_paths,
            output_error: None,
            outputs: run.outputs.clone(),
            save_path: run.save.clone(),
            has_time_budget: run.budget_ms.is_some(),
            running: None,
            breakpoints: BTreeMap::new(),
            run_error: None,
            editing: None,
            watch: None,
            unwritten: Answer::default(),
            last_flush: Instant::now(),
            is_answering: false,
            has_ended: false,
        })
    }

    /// Tells the pages, lists the unsaved edits, and finishes the outputs.
    fn close(mut self) -> Result<(), Failure> {
        self.status = Status::default();
        self.status.halt = Some("Ended: the shell was left".into());
        self.status.is_over = true;
        self.publish(false);
        drop(self.terminal);
        let unsaved = self.session.unsaved_edits();
        if !unsaved.is_empty() {
            tell(format_args!("note: these edits are in no file:\n{}", unsaved.join("\n")));
        }
        let concluded = run::conclude(self.recording, self.session.world_mut(), Ok(()));
        let concluded = concluded.map_err(|failure| failure.report(None));
        match self.output_error {
            Some(error) => Err(error.into()),
            None => concluded.map(drop),
        }
    }

    /// When a pipe ends, a `:run` still goes to its end, and a shell that `listens` waits for its clients.
    fn serve(&mut self, inbox: &Receiver<Event>, listens: bool) {
        let mut reader = Reader::default();
        let mut has_input = true;
        self.collect_output();
        while !self.has_ended
            && self.output_error.is_none()
            && (has_input || listens || self.running.is_some())
        {
            self.prompt(&reader);
            let due = self
                .running
                .as_ref()
                .map(|running| running.next_step_at.saturating_duration_since(Instant::now()));
            if due != Some(Duration::ZERO) {
                self.flush();
            }
            let event = inbox.recv_timeout(due.unwrap_or(FLUSH_INTERVAL).min(watch::POLL_INTERVAL)).ok();
            let mut has_changed = event.is_some();
            self.is_prompting &= matches!(event, None | Some(Event::Request(_)));
            match event {
                Some(Event::Lines(text)) => {
                    for line in text.split('\n') {
                        self.take(reader.read(line));
                    }
                }
                Some(Event::Interrupt) if reader.close().is_some() => {}
                Some(Event::Interrupt) => self.take([Input::Command("pause".into(), String::new())]),
                Some(Event::End) => {
                    self.take(reader.close());
                    has_input = false;
                    self.has_ended |= self.terminal.is_some();
                }
                Some(Event::Request(request)) => self.reply(request),
                None => {}
            }
            if self.watch.as_mut().is_some_and(watch::Watch::has_changed) {
                self.attempt(Shell::reload_saved);
                has_changed = true;
            }
            if self.running.as_ref().is_some_and(|running| running.next_step_at <= Instant::now()) {
                let ran = self.run_on();
                self.run_error = ran.as_ref().err().map(report::render_error);
                self.attempt(|_| ran);
                has_changed |= self.running.is_none();
            }
            // At a prompt Ctrl-C is a key, so an interrupt here is a signal from another process.
            self.has_ended |=
                self.running.is_none() && signals::take_interrupt() || signals::termination().is_some();
            if has_changed {
                if let Some(watch) = &mut self.watch {
                    watch.add(self.session.files_to_watch());
                }
                self.publish(self.running.is_some());
                self.flush();
            }
            self.flush_now_and_then();
        }
        self.flush();
    }

    fn prompt(&mut self, reader: &Reader) {
        if self.terminal.is_none() || self.is_prompting {
            return;
        }
        self.flush();
        let Some(terminal) = &self.terminal else { return };
        let world = self.session.world();
        let revision = Some(world.scene().revision());
        if self.completed_scene != revision {
            self.completed_scene = revision;
            *terminal.names.lock().unwrap_or_else(PoisonError::into_inner) = world.scene().names();
        }
        let clock = if self.running.is_some() { "running".into() } else { world.steps().to_string() };
        let machine = self.editing.as_ref().map(|name| format!(" {name}")).unwrap_or_default();
        terminal.prompt(if reader.is_open() { "... ".into() } else { format!("{clock}{machine}> ") });
        self.is_prompting = true;
    }

    fn take(&mut self, inputs: impl IntoIterator<Item = Input>) {
        for input in inputs {
            if !self.has_ended {
                self.attempt(|shell| shell.obey(input));
                self.flush();
            }
        }
    }

    /// The shell carries on after an error.
    fn attempt(&mut self, work: impl FnOnce(&mut Shell) -> Result<(), Error>) {
        if let Err(error) = work(self) {
            let text = self.report_error(&error);
            if error.kind() == ErrorKind::RunTime {
                self.status.error = Some(text);
            }
        }
        self.collect_output();
    }

    /// Returns the text that it has written.
    fn report_error(&mut self, error: &Error) -> String {
        let text = report::render_error(error);
        self.unwritten.ok = false;
        _ = writeln!(self.unwritten.notes, "{text}");
        text
    }

    fn answer(&mut self, line: impl Display) {
        _ = writeln!(self.unwritten.output, "{line}");
    }

    fn note(&mut self, line: impl Display) {
        _ = writeln!(self.unwritten.notes, "note: {line}");
    }

    fn report(&mut self, report: Report) {
        for warning in report::render(&report.warnings) {
            _ = writeln!(self.unwritten.notes, "{warning}");
        }
        for note in report.notes.into_iter().chain(self.outputs.lost_measures(self.session.world())) {
            self.note(note);
        }
    }

    /// Takes what the world has printed, and brings the output files up to date.
    fn collect_output(&mut self) {
        let world = self.session.world_mut();
        self.unwritten.output.push_str(&world.take_printed());
        let recorded = self.recording.update(world);
        self.note_output_error(recorded);
    }

    /// Keeps the first error, which ends the shell.
    fn note_output_error(&mut self, written: Result<(), Error>) {
        if self.output_error.is_none() {
            self.output_error = written.err();
        }
    }

    fn flush_now_and_then(&mut self) {
        if self.last_flush.elapsed() >= FLUSH_INTERVAL {
            self.flush();
        }
    }

    fn flush(&mut self) {
        self.last_flush = Instant::now();
        if self.is_answering || self.unwritten.output.is_empty() && self.unwritten.notes.is_empty() {
            return;
        }
        let Answer { output, notes, .. } = std::mem::take(&mut self.unwritten);
        let above_prompt = self.terminal.as_mut().filter(|_| self.is_prompting);
        if !above_prompt.is_some_and(|terminal| terminal.print(&format!("{output}{notes}"))) {
            self.note_output_error(print_to_stdout(&output));
            _ = io::stderr().write_all(notes.as_bytes());
        }
    }
}
