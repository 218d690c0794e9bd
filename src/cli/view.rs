//! `run --view`: shows a run on the live page, at the pace of real time.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use crowdc::viewer::{self, Answer, Request, Server, Status};
use crowdc::{Error, World};

use super::{output_error, signals, tell};
use crate::disk;

/// The longest sleep between two looks at Ctrl-C and at new pages.
const POLL_INTERVAL: Duration = Duration::from_millis(50);
/// The run waits this long for its first page.
const PAGE_TIMEOUT: Duration = Duration::from_secs(60);
/// After the run, the address lasts this long with no page open, so that one can be reloaded.
const GRACE: Duration = Duration::from_secs(3);

const FEW_COMMANDS: &str =
    "`crowdc run` takes only `:run`, `:pause`, `:step` and `:why`; `crowdc repl` takes all commands";

pub struct View {
    server: Server,
    requests: Receiver<Request>,
    pace: Pace,
    next_step_at: Instant,
}

#[derive(Copy, Clone, PartialEq)]
enum Pace {
    Running,
    Paused,
    OneStep,
}

/// Starts a server whose page is named after the scripts' files.
pub fn serve<'a>(port: u16, files: impl Iterator<Item = &'a Path>) -> Result<Server, Error> {
    let mut server = Server::start(port)
        .map_err(|error| output_error(format!("cannot listen on port {port}: {}", disk::reason(&error))))?;
    server.set_title(&viewer::title(&files.map(PathBuf::from).collect::<Vec<_>>()));
    Ok(server)
}

impl View {
    /// Opens the page, and waits for it.
    pub fn open<'a>(files: impl Iterator<Item = &'a Path>) -> Result<View, Error> {
        let mut server = serve(0, files)?;
        let (asker, requests) = mpsc::sync_channel(16);
        server.on_request(move |request| _ = asker.send(request));
        tell(format_args!("the viewer is at {}", server.page_url()));
        tell(format_args!("the run starts when that page opens, or in {} s", PAGE_TIMEOUT.as_secs()));
        server.open_page();
        let began = Instant::now();
        while !server.has_page() && began.elapsed() < PAGE_TIMEOUT && !signals::is_interrupted() {
            std::thread::sleep(POLL_INTERVAL);
        }
        Ok(View { server, requests, pace: Pace::Running, next_step_at: Instant::now() })
    }

    /// Shows the world until its next step is due. A run that has fallen behind does not hurry to catch up.
    pub fn show(&mut self, world: &mut World) {
        self.server.publish(world, self.pace == Pace::Running);
        while !signals::is_interrupted() {
            let left = self.next_step_at.saturating_duration_since(Instant::now());
            let wait = if self.pace == Pace::Running { left.min(POLL_INTERVAL) } else { POLL_INTERVAL };
            self.answer_request(world, wait);
            match self.pace {
                Pace::OneStep => {
                    self.pace = Pace::Paused;
                    return;
                }
                Pace::Running if left <= wait && Instant::now() >= self.next_step_at => break,
                Pace::Running | Pace::Paused => {}
            }
        }
        let step = Duration::from_secs_f64(world.dt());
        self.next_step_at = (self.next_step_at + step).max(Instant::now() - POLL_INTERVAL);
    }

    /// Says how the run has ended, and goes on serving while a page is open.
    pub fn close(mut self, world: &mut World, mut status: Status) {
        self.server.publish(world, false);
        status.is_over = true;
        self.server.announce(&status);
        if !self.server.has_page() || signals::is_interrupted() {
            return;
        }
        tell("the viewer stays until its page is closed, or Ctrl-C");
        let mut last_seen = Instant::now();
        while last_seen.elapsed() < GRACE && !signals::is_interrupted() {
            self.pace = Pace::Paused;
            self.answer_request(world, POLL_INTERVAL);
            if self.server.has_page() {
                last_seen = Instant::now();
            }
        }
    }

    /// Answers a request, if one comes within that time.
    fn answer_request(&mut self, world: &mut World, time: Duration) {
        let Ok(request) = self.requests.recv_timeout(time) else { return };
        let mut answer = Answer { ok: true, ..Answer::default() };
        match request.input.trim() {
            "" if request.drawing.is_none() => {}
            ":run" => self.pace = Pace::Running,
            ":pause" => self.pace = Pace::Paused,
            ":step" => self.pace = Pace::OneStep,
            other => match other.strip_prefix(":why ").map(|who| world.why(who.trim())) {
                Some(Ok(text)) => answer.output = text + "\n",
                Some(Err(error)) => answer = Answer::refusal(&error.to_string()),
                None => answer = Answer::refusal(FEW_COMMANDS),
            },
        }
        self.server.publish(world, self.pace == Pace::Running);
        request.reply(answer);
    }
}
