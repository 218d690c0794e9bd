//! What the server's threads share, and the thread that accepts connections.

use std::io;
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::thread;
use std::time::{Duration, Instant};

use tungstenite::Utf8Bytes;

use super::history::{History, Picture};
use super::outbox::Outbox;
use super::{Request, http};

const MAX_CONNECTIONS: usize = 64;
/// How long the end of the server waits for the last answers and frames to go out.
const SHUTDOWN_TIMEOUT: Duration = Duration::from_millis(500);

type Handler = Arc<dyn Fn(Request) + Send + Sync>;

pub struct Hub {
    pub address: SocketAddr,
    pub token: String,
    handler: Mutex<Option<Handler>>,
    clients: Mutex<Vec<Weak<Outbox>>>,
    /// The frames so far, and the last status. The lock is held while either is sent, so a new page misses nothing.
    history: Mutex<(History, Option<Utf8Bytes>)>,
    is_stopped: AtomicBool,
}

/// No lock is held over anything that could leave its data half changed.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Hub {
    pub fn start(listener: TcpListener) -> io::Result<Arc<Hub>> {
        let mut secret = [0; 16];
        getrandom::fill(&mut secret).map_err(|error| io::Error::other(error.to_string()))?;
        let hub = Arc::new(Hub {
            address: listener.local_addr()?,
            token: secret.map(|byte| format!("{byte:02x}")).concat(),
            handler: Mutex::default(),
            clients: Mutex::default(),
            history: Mutex::default(),
            is_stopped: AtomicBool::new(false),
        });
        let shared = hub.clone();
        thread::Builder::new().name("viewer".into()).spawn(move || shared.accept(&listener))?;
        Ok(hub)
    }

    fn accept(self: &Arc<Hub>, listener: &TcpListener) {
        let mut connections = Vec::<thread::JoinHandle<_>>::new();
        for stream in listener.incoming().take_while(|_| !self.is_stopped.load(Ordering::SeqCst)) {
            connections.retain(|connection| !connection.is_finished());
            match stream {
                Ok(stream) if connections.len() < MAX_CONNECTIONS => {
                    let hub = self.clone();
                    connections.extend(thread::Builder::new().spawn(move || http::serve(&hub, stream)));
                }
                Ok(_) => {}
                // Most likely no file can be opened just now.
                Err(_) => thread::sleep(Duration::from_millis(50)),
            }
        }
    }

    pub fn set_handler(&self, handler: Handler) {
        *lock(&self.handler) = Some(handler);
    }

    /// With no handler, dropping the request answers it.
    pub fn handle(&self, request: Request) {
        let handler = lock(&self.handler).clone();
        if let Some(handler) = handler {
            handler(request);
        }
    }

    pub fn show(&self, picture: Picture) {
        let (history, _) = &mut *lock(&self.history);
        for page in self.pages() {
            page.show(picture.clone());
        }
        history.add(picture);
    }

    pub fn announce(&self, status: Utf8Bytes) {
        let (_, last) = &mut *lock(&self.history);
        for page in self.pages() {
            page.announce(status.clone());
        }
        *last = Some(status);
    }

    pub fn join(&self, outbox: &Arc<Outbox>) {
        let (history, status) = &*lock(&self.history);
        if outbox.is_open_page() {
            outbox.recall(history.pictures.clone());
            if let Some(status) = status {
                outbox.announce(status.clone());
            }
        }
        let mut clients = lock(&self.clients);
        clients.retain(|client| client.strong_count() > 0);
        clients.push(Arc::downgrade(outbox));
        if self.is_stopped.load(Ordering::SeqCst) {
            outbox.close();
        }
    }

    fn clients(&self, is_wanted: impl Fn(&Outbox) -> bool) -> Vec<Arc<Outbox>> {
        lock(&self.clients).iter().filter_map(Weak::upgrade).filter(|client| is_wanted(client)).collect()
    }

    pub fn pages(&self) -> Vec<Arc<Outbox>> {
        self.clients(Outbox::is_open_page)
    }

    pub fn stop(&self) {
        self.is_stopped.store(true, Ordering::SeqCst);
        lock(&self.handler).take();
        // Only a connection wakes the thread that accepts them.
        _ = TcpStream::connect_timeout(&self.address, SHUTDOWN_TIMEOUT);
        let clients = self.clients(|_| true);
        let deadline = Instant::now() + SHUTDOWN_TIMEOUT;
        for client in &clients {
            client.close();
        }
        for client in &clients {
            client.wait_until_done(deadline);
        }
    }
}
