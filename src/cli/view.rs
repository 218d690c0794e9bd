//! `run --view`: shows a run on the live page, at the pace of real time.

use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use crowdc_compiler::Source;
use crowdc_runtime::{Whom, World};

use super::{Failure, report, tell};
use crate::disk;
use crate::viewer::{self, Answer, Request, Server};

/// The longest sleep between two looks at Ctrl-C and at new pages.
const NAP: Duration = Duration::from_millis(50);

pub struct View<'a> {
    server: Server,
    sources: &'a [Source],
    questions: Receiver<Request>,
    next_step_at: Instant,
}

pub fn serve(port: u16, inputs: &[PathBuf]) -> Result<Server, String> {
    let mut server = Server::start(port)
        .map_err(|error| format!("cannot listen on port {port}: {}", disk::reason(&error)))?;
    server.set_title(&viewer::title(inputs));
    Ok(server)
}

impl<'a> View<'a> {
    pub fn open(inputs: &[PathBuf], sources: &'a [Source]) -> Result<View<'a>, Failure> {
        let mut server = serve(0, inputs).map_err(Failure::Call)?;
        let (asker, questions) = mpsc::sync_channel(16);
        server.on_request(move |request| _ = asker.send(request));
        tell(format_args!("the viewer is at {}", server.page_url()));
        server.open_page();
        Ok(View { server, sources, questions, next_step_at: Instant::now() })
    }

    /// Shows the world until its next step is due. A run that has fallen behind does not hurry to catch up.
    pub fn show(&mut self, world: &mut World, is_interrupted: impl Fn() -> bool) {
        if let Ok(request) = self.questions.try_recv() {
            let whom = request
                .input
                .strip_prefix(":why ")
                .ok_or("`crowdc run` answers only `:why`; `crowdc repl` takes all commands");
            let lines = whom.map_err(String::from).and_then(|whom| {
                world.why(&Whom::parse(whom.trim()), &|span| report::quote(self.sources, span))
            });
            request.reply(lines.map_or_else(
                |why| Answer::refusal(&why),
                |lines| Answer { ok: true, output: lines.join("\n") + "\n", notes: String::new() },
            ));
        }
        self.server.publish(world, true);
        while let Some(left) = self.next_step_at.checked_duration_since(Instant::now())
            && !is_interrupted()
        {
            thread::sleep(left.min(NAP));
            if left > 4 * NAP {
                self.server.publish(world, true);
            }
        }
        let step = Duration::from_secs_f64(world.program().scene.dt);
        self.next_step_at = (self.next_step_at + step).max(Instant::now() - NAP);
    }

    pub fn close(mut self, world: &World) {
        self.server.publish(world, false);
    }
}
