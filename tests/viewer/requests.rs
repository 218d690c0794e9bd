//! The shell's socket: requests, answers, and clients that misbehave.

use std::sync::mpsc::{Receiver, channel};

use crowdc::viewer::{Answer, Request, Server};
use serde_json::{Value, json};
use tungstenite::Message;

use crate::client::{Client, PATIENCE, echoing_server};

fn holding_server() -> (Server, Receiver<Request>) {
    let (mut server, (sender, receiver)) = (Server::start(0).unwrap(), channel());
    server.on_request(move |request| drop(sender.send(request)));
    (server, receiver)
}

#[test]
fn an_answer_has_the_id_of_its_request() {
    let server = echoing_server();
    let mut client = Client::program(&server);
    for id in [json!(1), json!("first"), Value::Null] {
        let answer = client.ask(json!({ "id": id, "input": ":step 5" }));
        assert_eq!(answer, json!({ "id": id, "ok": true, "output": ":STEP 5", "notes": "a note" }));
    }
}

#[test]
fn requests_in_a_row_are_answered_in_order() {
    let server = echoing_server();
    let mut client = Client::program(&server);
    (0..200).for_each(|id| client.send(json!({ "id": id, "input": "" })));
    (0..200).for_each(|id| assert_eq!(client.json()["id"], id));
}

#[test]
fn a_malformed_request_is_refused_and_the_next_is_taken() {
    let server = echoing_server();
    let mut client = Client::program(&server);
    for text in ["", ":step", "[1]", "{}", r#"{"input": 5}"#, &"[".repeat(100_000)] {
        let answer = client.ask(text);
        assert!(
            answer["ok"] == false && answer["notes"].as_str().unwrap().contains("JSON such as"),
            "{answer}"
        );
    }
    assert_eq!(client.ask(r#"{"id": 7}"#)["id"], 7);
    client.0.send(Message::binary(vec![1])).unwrap();
    assert_eq!(client.json()["notes"], "error: send JSON as text\n");
    assert_eq!(client.ask(r#"{"input": "a"}"#)["output"], "A");
}

#[test]
fn a_ping_is_answered() {
    let server = echoing_server();
    let mut client = Client::program(&server);
    client.0.send(Message::Ping("there?".into())).unwrap();
    assert_eq!(client.0.read().unwrap(), Message::Pong("there?".into()));
}

#[test]
fn a_request_that_nobody_answers_fails() {
    let mut server = Server::start(0).unwrap();
    let mut client = Client::program(&server);
    assert_eq!(client.ask(r#"{"input": "a"}"#)["ok"], false);
    server.on_request(drop);
    assert_eq!(client.ask(r#"{"input": "a"}"#)["ok"], false);
}

#[test]
fn a_huge_request_ends_only_its_own_connection() {
    let server = echoing_server();
    let (mut greedy, mut modest) = (Client::program(&server), Client::program(&server));
    // The server may hang up before all of it is sent.
    _ = greedy.0.send(Message::text(json!({ "input": "a".repeat(2 << 20) }).to_string()));
    while let Ok(Message::Text(answer)) = greedy.0.read() {
        assert!(answer.contains("at most 1 MiB"));
    }
    assert_eq!(modest.ask(r#"{"input": "a"}"#)["ok"], true);
}

#[test]
fn a_huge_answer_is_cut_between_characters() {
    let (server, requests) = holding_server();
    let mut client = Client::program(&server);
    client.send(r#"{"input": "a"}"#);
    let answer = Answer { ok: true, output: "€".repeat(2 << 20), notes: String::new() };
    requests.recv_timeout(PATIENCE).unwrap().reply(answer);
    let answer = client.json();
    assert_eq!(answer["output"].as_str().unwrap().len(), (4 << 20) - 1);
    assert_eq!(answer["notes"], "note: this answer was cut at 4 MiB\n");
}

#[test]
fn a_client_that_reads_nothing_or_has_gone_holds_up_nobody() {
    let (server, requests) = holding_server();
    let [mut deaf, mut gone, mut sound] = [(); 3].map(|()| Client::program(&server));
    (0..100).for_each(|_| deaf.send(r#"{"input": "deaf"}"#));
    let held: Vec<_> = (0..16).map(|_| requests.recv_timeout(PATIENCE).unwrap()).collect();
    gone.send(r#"{"input": "gone"}"#);
    let orphan = requests.recv_timeout(PATIENCE).unwrap();
    assert_eq!(orphan.input, "gone", "no more than 16 of a client's requests are open");
    drop(gone);
    // Far more than the system's buffers take.
    for request in held.into_iter().chain([orphan]) {
        request.reply(Answer { ok: true, output: "a".repeat(2 << 20), notes: String::new() });
    }
    sound.send(r#"{"input": "sound"}"#);
    let mut arriving = std::iter::repeat_with(|| requests.recv_timeout(PATIENCE).unwrap());
    arriving
        .find(|request| request.input == "sound")
        .unwrap()
        .reply(Answer { ok: true, ..Answer::default() });
    assert_eq!(sound.json()["ok"], true);
}
