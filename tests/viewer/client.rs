//! Clients of a server that the test has started.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use crowdc::viewer::{Answer, Server};
use serde_json::Value;
use tungstenite::{Message, WebSocket};

/// Only so that a broken server fails a test rather than hangs it.
pub const PATIENCE: Duration = Duration::from_secs(120);

/// It answers each input with the same in capitals.
pub fn echoing_server() -> Server {
    let mut server = Server::start(0).unwrap();
    server.on_request(|request| {
        let output = request.input.to_uppercase();
        request.reply(Answer { ok: true, output, notes: "a note".into() });
    });
    server
}

pub fn address_of(url: &str) -> &str {
    url.split('/').nth(2).unwrap()
}

pub fn dial(url: &str) -> TcpStream {
    let stream = TcpStream::connect(address_of(url)).unwrap();
    stream.set_read_timeout(Some(PATIENCE)).unwrap();
    stream.set_write_timeout(Some(PATIENCE)).unwrap();
    stream
}

/// The whole response.
pub fn fetch(url: &str, request: &str) -> String {
    let (mut stream, mut response) = (dial(url), String::new());
    stream.write_all(request.as_bytes()).unwrap();
    stream.read_to_string(&mut response).unwrap();
    response
}

pub struct Client(pub WebSocket<TcpStream>);

impl Client {
    pub fn program(server: &Server) -> Client {
        Client::at(&server.socket_url())
    }

    pub fn page(server: &Server) -> Client {
        Client::at(&server.socket_url().replace("/socket", "/view"))
    }

    fn at(url: &str) -> Client {
        Client(tungstenite::client(url, dial(url)).unwrap().0)
    }

    pub fn send(&mut self, text: impl ToString) {
        self.0.send(Message::text(text.to_string())).unwrap();
    }

    pub fn json(&mut self) -> Value {
        let Message::Text(text) = self.0.read().unwrap() else { panic!("this is no text") };
        serde_json::from_str(&text).unwrap()
    }

    pub fn ask(&mut self, text: impl ToString) -> Value {
        self.send(text);
        self.json()
    }

    /// Takes a frame as the page does, and gives its step.
    pub fn frame(&mut self) -> u64 {
        let Message::Binary(frame) = self.0.read().unwrap() else { panic!("this is no frame") };
        // The server may have ended.
        _ = self.0.send(Message::binary(Vec::new()));
        crate::step_of(&frame)
    }
}
