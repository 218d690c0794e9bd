//! The server's life: it takes messages in their order, and checks the scripts when none is waiting.

use std::collections::VecDeque;
use std::io::{self, BufReader, BufWriter, Read, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, Sender};
use std::thread;

use lsp_server::{ErrorCode, Message, Notification, Request, Response, ResponseError};
use lsp_types::notification::{self as told, Notification as _};
use lsp_types::request::{self as asked, Request as _};
use lsp_types::{self as lsp, WorkspaceFolder};
use serde_json::{Value, json};

use super::client::Client;
use super::diagnostics::Published;
use super::requests::{self, refusal};
use super::scenes::{self, Job, Outcome};
use super::transport::{self, Malformed};
use super::uri;
use super::workspace::Workspace;

/// The endings of scripts, plans and shapes.
const WATCHED: &str = "**/*.{hpts,vic,sobj,wkt,csv,tsv,txt,json,dxf,geojson,WKT,CSV,TSV,TXT,DXF}";

enum Event {
    Message(Message),
    Malformed(Malformed),
    Checked(Outcome),
    End,
}

#[derive(Copy, Clone, PartialEq)]
enum Phase {
    Starting,
    Serving,
    ShutDown,
}

struct Server<W: Write> {
    output: BufWriter<W>,
    phase: Phase,
    workspace: Workspace,
    published: Published,
    scenes: Sender<Job>,
    client: Client,
    /// Whether the editor is yet to be asked to tell of changes on the disk.
    owes_watchers: bool,
    owes_diagnostics: bool,
    owes_scene_checks: bool,
}

/// Serves the Language Server Protocol until the editor sends `exit` or closes the input. Returns whether the editor
/// had asked for `shutdown` by then.
pub fn serve(input: impl Read + Send + 'static, output: impl Write) -> io::Result<bool> {
    let (sender, events) = mpsc::channel();
    let from_scenes = sender.clone();
    let scenes = scenes::start(move |outcome| _ = from_scenes.send(Event::Checked(outcome)))?;
    thread::Builder::new().spawn(move || listen(input, &sender))?;
    let mut server = Server {
        output: BufWriter::new(output),
        phase: Phase::Starting,
        workspace: Workspace::default(),
        published: Published::default(),
        scenes,
        client: Client::default(),
        owes_watchers: false,
        owes_diagnostics: false,
        owes_scene_checks: false,
    };
    let mut waiting = VecDeque::new();
    loop {
        waiting.extend(events.try_iter());
        let Some(event) = waiting.pop_front() else {
            server.publish_diagnostics()?;
            waiting.push_back(events.recv().unwrap_or(Event::End));
            continue;
        };
        match event {
            Event::End => return Ok(server.phase == Phase::ShutDown),
            Event::Message(Message::Notification(it)) if it.method == told::Exit::METHOD => {
                return Ok(server.phase == Phase::ShutDown);
            }
            Event::Message(Message::Notification(notification)) => {
                server.handle_notification(notification)?
            }
            Event::Message(Message::Request(request)) => {
                let Request { id, method, params } = request.clone();
                let mut response_result = match waiting.iter().any(|later| cancels(later, &request)) {
                    true => Err(refusal(ErrorCode::RequestCanceled, "it was cancelled")),
                    false => server.answer(request),
                };
                if let Ok(result) = &mut response_result {
                    server.client.adapt(&method, &params, result);
                }
                server.send(Response { id, response_result })?;
            }
            Event::Message(Message::Response(_)) => {}
            Event::Malformed(malformed) => transport::refuse(&mut server.output, malformed)?,
            Event::Checked(outcome) => {
                server.workspace.take_in(outcome);
                server.owes_diagnostics = true;
            }
        }
    }
}

fn listen(input: impl Read, events: &Sender<Event>) {
    let mut input = BufReader::new(input);
    while let Some(message) = transport::read(&mut input) {
        if events.send(message.map_or_else(Event::Malformed, Event::Message)).is_err() {
            return;
        }
    }
    _ = events.send(Event::End);
}

fn cancels(event: &Event, request: &Request) -> bool {
    matches!(event, Event::Message(Message::Notification(it))
        if it.method == told::Cancel::METHOD && it.params["id"] == json!(request.id))
}

impl<W: Write> Server<W> {
    fn send(&mut self, message: impl Into<Message>) -> io::Result<()> {
        message.into().write(&mut self.output)
    }

    /// Works on the workspace. After a panic the server goes on, and reads all files again.
    fn guarded<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> Option<T> {
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            self.workspace.refresh();
            work(self)
        }));
        if outcome.is_err() {
            self.workspace.analyses.clear();
            self.workspace.doubt();
        }
        outcome.ok()
    }

    fn publish_diagnostics(&mut self) -> io::Result<()> {
        if self.phase == Phase::Serving && std::mem::take(&mut self.owes_diagnostics) {
            for news in self.guarded(|server| server.published.news(&server.workspace)).unwrap_or_default() {
                let mut news = Notification::new(told::PublishDiagnostics::METHOD.into(), news);
                self.client.adapt(&news.method, &Value::Null, &mut news.params);
                self.send(news)?;
            }
            if std::mem::take(&mut self.owes_scene_checks) {
                for job in self.workspace.scene_jobs() {
                    _ = self.scenes.send(job);
                }
            }
        }
        self.workspace.outdated.clear();
        Ok(())
    }

    fn answer(&mut self, Request { method, mut params, .. }: Request) -> Result<Value, ResponseError> {
        uri::escape_all(&mut params);
        match (self.phase, method.as_str()) {
            (Phase::Starting, asked::Initialize::METHOD) => Ok(self.initialize(&params)),
            (Phase::Starting, _) => Err(refusal(ErrorCode::ServerNotInitialized, "`initialize` comes first")),
            (Phase::ShutDown, _) => Err(refusal(ErrorCode::InvalidRequest, "the server has shut down")),
            (_, asked::Initialize::METHOD) => {
                Err(refusal(ErrorCode::InvalidRequest, "it is initialized already"))
            }
            (_, asked::Shutdown::METHOD) => {
                self.phase = Phase::ShutDown;
                Ok(Value::Null)
            }
            _ => self
                .guarded(|server| requests::answer(&mut server.workspace, &method, params))
                .unwrap_or_else(|| {
                    Err(refusal(ErrorCode::InternalError, "crowdc has a bug; its log says where"))
                }),
        }
    }

    fn initialize(&mut self, params: &Value) -> Value {
        self.phase = Phase::Serving;
        self.client = Client(params["capabilities"].clone());
        self.published.has_links = self.client.can("/textDocument/publishDiagnostics/codeDescriptionSupport");
        self.owes_watchers = self.client.can("/workspace/didChangeWatchedFiles/dynamicRegistration");
        let folders =
            params["workspaceFolders"].as_array().into_iter().flatten().map(|folder| &folder["uri"]);
        let uris = folders.chain([&params["rootUri"]]).filter_map(|uri| uri.as_str()?.parse().ok());
        for folder in uris.filter_map(|uri| uri::path_of(&uri)) {
            if !self.workspace.folders.contains(&folder) {
                self.workspace.folders.push(folder);
            }
        }
        json!({
            "capabilities": requests::capabilities(),
            "serverInfo": {"name": "crowdc", "version": env!("CARGO_PKG_VERSION")},
        })
    }

    fn handle_notification(&mut self, Notification { method, mut params }: Notification) -> io::Result<()> {
        if self.phase != Phase::Serving {
            return Ok(());
        }
        if method == told::Initialized::METHOD && std::mem::take(&mut self.owes_watchers) {
            let watchers = json!({"watchers": [{"globPattern": WATCHED}]});
            let watching = json!({"id": "files", "method": told::DidChangeWatchedFiles::METHOD, "registerOptions": watchers});
            let method = asked::RegisterCapability::METHOD.into();
            return self.send(Request::new(0.into(), method, json!({"registrations": [watching]})));
        }
        uri::escape_all(&mut params);
        let Err(why) = self.apply_notification(&method, params) else { return Ok(()) };
        let message = format!("cannot read `{method}`: {why}");
        let complaint = lsp::LogMessageParams { typ: lsp::MessageType::ERROR, message };
        self.send(Notification::new(told::LogMessage::METHOD.into(), complaint))
    }

    fn apply_notification(&mut self, method: &str, params: Value) -> serde_json::Result<()> {
        use serde_json::from_value as read;
        let workspace = &mut self.workspace;
        match method {
            told::DidOpenTextDocument::METHOD => {
                workspace.open(read::<lsp::DidOpenTextDocumentParams>(params)?.text_document);
            }
            told::DidChangeTextDocument::METHOD => {
                let lsp::DidChangeTextDocumentParams { text_document, content_changes } = read(params)?;
                workspace.change(&text_document.uri, text_document.version, content_changes);
            }
            told::DidCloseTextDocument::METHOD => {
                workspace.close(&read::<lsp::DidCloseTextDocumentParams>(params)?.text_document.uri);
            }
            told::DidSaveTextDocument::METHOD => workspace.doubt(),
            told::DidChangeWatchedFiles::METHOD => {
                let lsp::DidChangeWatchedFilesParams { changes } = read(params)?;
                // A run's outputs have such names too.
                let is_aside = |change: &lsp::FileEvent| {
                    uri::path_of(&change.uri).is_some_and(|it| workspace.is_aside(&it))
                };
                if !changes.is_empty() && changes.iter().all(is_aside) {
                    return Ok(());
                }
                workspace.doubt();
            }
            told::DidChangeWorkspaceFolders::METHOD => {
                let lsp::DidChangeWorkspaceFoldersParams { event } = read(params)?;
                let path = |folder: &WorkspaceFolder| uri::path_of(&folder.uri);
                workspace
                    .folders
                    .retain(|known| event.removed.iter().filter_map(path).all(|it| it != *known));
                workspace.folders.extend(event.added.iter().filter_map(path));
                workspace.doubt();
            }
            _ => return Ok(()),
        }
        self.owes_diagnostics = true;
        self.owes_scene_checks |= method != told::DidChangeTextDocument::METHOD;
        Ok(())
    }
}
