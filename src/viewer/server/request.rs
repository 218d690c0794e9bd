//! A client's request and its answer, and their JSON.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Value, json};

use super::outbox::Outbox;
use crate::Drawing;

/// The limit for an answer's `output`, and for its `notes`.
const MAX_ANSWER_BYTES: usize = 4 << 20;

/// A command from a page or a program. A request that is dropped without a reply is answered as a failure.
pub struct Request {
    /// What one would type in the shell.
    pub input: String,
    /// What has been drawn on a page. The `input` is then empty.
    pub drawing: Option<Drawing>,
    /// Whether a live page has sent it, rather than a program.
    pub is_from_page: bool,
    id: Value,
    /// `None` once it has been answered.
    outbox: Option<Arc<Outbox>>,
}

/// The reply to a [`Request`]. Its fields are those of the JSON that the client gets.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Answer {
    /// Whether the command has succeeded.
    pub ok: bool,
    /// What the shell would write to stdout.
    pub output: String,
    /// What it would write to stderr.
    pub notes: String,
}

impl Answer {
    /// An answer that reports an error.
    pub fn refusal(why: &str) -> Answer {
        Answer { ok: false, output: String::new(), notes: format!("error: {why}\n") }
    }
}

impl Request {
    /// Sends the answer. This never waits, whatever has become of the client.
    pub fn reply(mut self, answer: Answer) {
        self.send(answer);
    }

    /// Refuses a malformed request, and then returns `None`.
    pub(super) fn parse(text: &str, outbox: &Arc<Outbox>) -> Option<Request> {
        let json: Value = serde_json::from_str(text).unwrap_or_default();
        let input = json["input"].as_str();
        let drawing = Drawing::deserialize(&json["drawing"]).ok().filter(|_| input.is_none());
        let request = Request {
            input: input.unwrap_or_default().into(),
            drawing,
            is_from_page: outbox.is_open_page(),
            id: json["id"].clone(),
            outbox: Some(outbox.clone()),
        };
        if input.is_none() && request.drawing.is_none() {
            request.reply(Answer::refusal(r#"a request is JSON such as {"id": 1, "input": ":step 5"}"#));
            return None;
        }
        Some(request)
    }

    pub(super) fn refuse(outbox: &Arc<Outbox>, why: &str) {
        let outbox = Some(outbox.clone());
        Request { input: String::new(), drawing: None, is_from_page: false, id: Value::Null, outbox }
            .reply(Answer::refusal(why));
    }

    fn send(&mut self, Answer { ok, mut output, notes }: Answer) {
        let Some(outbox) = self.outbox.take() else { return };
        // The notes are coloured if the shell has a terminal.
        let mut notes = console::strip_ansi_codes(&notes).into_owned();
        if output.len().max(notes.len()) > MAX_ANSWER_BYTES {
            for text in [&mut output, &mut notes] {
                text.truncate(text.floor_char_boundary(MAX_ANSWER_BYTES));
            }
            notes.push_str("note: this answer was cut at 4 MiB\n");
        }
        outbox.answer(json!({ "id": self.id, "ok": ok, "output": output, "notes": notes }).to_string());
    }
}

impl Drop for Request {
    fn drop(&mut self) {
        self.send(Answer::refusal("no shell took this request"));
    }
}
