//! `run --view`: shows a run on the live page, at the pace of real time.

use std::path::PathBuf;
use std::thread;
use std::time::{Duration, Instant};

use crowdc_runtime::World;

use super::{Failure, tell};
use crate::disk;
use crate::viewer::{self, Answer, Server};

/// The longest sleep between two looks at Ctrl-C and at new pages.
const NAP: Duration = Duration::from_millis(50);

pub struct View {
    server: Server,
    next_step_at: Instant,
}

impl View {
    pub fn open(inputs: &[PathBuf]) -> Result<View, Failure> {
        let mut server = Server::start(0)
            .map_err(|error| Failure::Call(format!("cannot serve the viewer: {}", disk::reason(&error))))?;
        server.set_title(&viewer::title(inputs));
        server.on_request(|request| {
            request.reply(Answer::refusal("`crowdc run` takes no commands; `crowdc repl` does"));
        });
        tell(format_args!("the viewer is at {}", server.page_url()));
        server.open_page();
        Ok(View { server, next_step_at: Instant::now() })
    }

    /// Shows the world until its next step is due. A run that has fallen behind does not hurry to catch up.
    pub fn show(&mut self, world: &World, is_interrupted: impl Fn() -> bool) {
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
