//! Serves the live page and the shell's socket, on loopback.
//!
//! Each connection has threads of its own. The world's thread only ever puts things in their outboxes.

mod history;
mod http;
mod hub;
mod launcher;
mod outbox;
mod request;
mod socket;

use std::io::{self, IsTerminal};
use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;
use std::time::{Duration, Instant};

use history::Picture;
use hub::Hub;
pub use request::{Answer, Request};
use serde::Serialize;
use serde_json::json;
use tempfile::TempPath;
use tungstenite::Utf8Bytes;

use super::frame;
use super::scene::Staging;
use crate::{Session, World};

/// While the world runs, at least this much time passes between two frames.
const MIN_GAP: Duration = Duration::from_millis(30);
/// The time between two frames is also at least this many times what the last one took to pack.
const GAP_PER_COST: u32 = 25;

/// What the page shows about the run, beside the frames.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Status {
    /// Why the run has stopped. It is `None` while the run goes on or is merely paused.
    pub halt: Option<String>,
    /// An error that has not been put right yet.
    pub error: Option<String>,
    /// Whether the page may offer to rewind the world.
    pub can_rewind: bool,
    /// Whether the run takes no more commands.
    pub is_over: bool,
    /// With this, the page shows its drawing tools, and sends [`Request`]s that have a `drawing`.
    pub palette: Option<Palette>,
}

/// What the page's drawing tools need to know of a [`Session`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Palette {
    object_types: Vec<String>,
    lines: Vec<String>,
    file: Option<String>,
}

impl Palette {
    /// The session's object types and drawn lines, as they are now. They change only with an edit.
    pub fn of(session: &Session) -> Palette {
        Palette {
            object_types: session.object_types(),
            lines: session.drawn_lines(),
            file: session.scene_file().map(|path| path.display().to_string()),
        }
    }
}

/// Serves the live page and a WebSocket for commands, as `crowdc run --view` does. It listens on loopback only, and
/// its addresses hold a secret token. Dropping it stops it.
///
/// ```
/// # let program = crowdc::Scripts::new().text("a.vic", "GROUP g SIZE 3").compile()?;
/// # let mut world = crowdc::World::new(&program, &crowdc::Settings::new())?;
/// let mut server = crowdc::viewer::Server::start(0)?;
/// println!("open {}", server.page_url());
/// for _ in 0..100 {
///     world.step()?;
///     server.publish(&world, true);
/// }
/// server.publish(&world, false);
/// # Ok::<(), crowdc::Error>(())
/// ```
pub struct Server {
    hub: Arc<Hub>,
    title: String,
    scene: Option<(Staging, Utf8Bytes)>,
    step: u64,
    next_frame_at: Instant,
    status: Option<Status>,
    /// Whether frames are wanted even while no page is open, for one that opens later.
    is_watched: bool,
    launchers: Vec<TempPath>,
}

impl Server {
    /// Starts listening. Port 0 picks any free port.
    pub fn start(port: u16) -> io::Result<Server> {
        let hub = Hub::start(TcpListener::bind((Ipv4Addr::LOCALHOST, port))?)?;
        Ok(Server {
            hub,
            title: String::new(),
            scene: None,
            step: 0,
            next_frame_at: Instant::now(),
            status: None,
            is_watched: false,
            launchers: Vec::new(),
        })
    }

    /// The address of the live page.
    pub fn page_url(&self) -> String {
        format!("http://{}/?token={}", self.hub.address, self.hub.token)
    }

    /// The address at which a program can send [`Request`]s.
    pub fn socket_url(&self) -> String {
        format!("ws://{}/socket?token={}", self.hub.address, self.hub.token)
    }

    /// Sets the heading of the page.
    pub fn set_title(&mut self, title: &str) {
        self.title = title.into();
        self.scene = None;
    }

    /// Opens the page in a browser, if a person is at the terminal. That may fail, so print its address too.
    pub fn open_page(&mut self) {
        self.is_watched = true;
        if io::stderr().is_terminal() {
            self.launchers.extend(launcher::launch(&self.page_url()));
        }
    }

    /// Whether any page is open.
    pub fn has_page(&self) -> bool {
        !self.hub.pages().is_empty()
    }

    /// Sends the status to all pages, including those that open later.
    pub fn announce(&mut self, status: &Status) {
        if self.status.as_ref() != Some(status) {
            let error = status.error.as_deref().map(|text| console::strip_ansi_codes(text).into());
            self.hub.announce(json!({ "status": Status { error, ..status.clone() } }).to_string().into());
            self.status = Some(status.clone());
        }
    }

    /// Sets the handler of requests. It is called on the server's threads, in order for each client.
    ///
    /// A page that has just opened sends an empty input. Call [`publish`](Server::publish) then, so that it gets a frame.
    pub fn on_request(&mut self, handler: impl Fn(Request) + Send + Sync + 'static) {
        self.hub.set_handler(Arc::new(handler));
    }

    /// Shows the world on all pages. Call it after every step and every command. It never waits for a client.
    ///
    /// With `is_running`, more calls are to come and this one may be skipped. Without it, open pages are always
    /// sent a frame.
    pub fn publish(&mut self, world: &World, is_running: bool) {
        self.scene.take_if(|(staging, _)| !staging.is_of(world));
        if world.steps() < std::mem::replace(&mut self.step, world.steps()) {
            for page in self.hub.pages() {
                page.note_rewind(self.step);
            }
        }
        let began = Instant::now();
        if is_running && began < self.next_frame_at {
            return;
        }
        let pages = self.hub.pages();
        self.is_watched |= !pages.is_empty();
        let are_all_behind = is_running && !pages.is_empty() && !pages.iter().any(|page| page.wants_frame());
        if !self.is_watched || are_all_behind {
            return;
        }
        let (staging, scene) = self.scene.get_or_insert_with(|| {
            let staging = Staging::of(world);
            let message = format!("{{\"scene\":{}}}", staging.describe(world, &self.title));
            (staging, message.into())
        });
        self.hub.show(Picture {
            step: self.step,
            scene: scene.clone(),
            frame: frame::pack(world, &staging.cast, is_running).into(),
        });
        self.next_frame_at = began + MIN_GAP.max(began.elapsed() * GAP_PER_COST);
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.hub.stop();
    }
}
