//! Who is let in.

use crowdc::viewer::Server;
use tungstenite::client::IntoClientRequest;
use tungstenite::{Error, HandshakeError};

use crate::client::{Client, address_of, dial, echoing_server, fetch};

#[test]
fn the_page_needs_the_token_and_its_own_host_and_origin() {
    let server = echoing_server();
    let url = server.page_url();
    let (address, token) = (address_of(&url), url.split_once('=').unwrap().1);
    let port = address.strip_prefix("127.0.0.1:").unwrap();
    let (right, own) = (format!("GET /?token={token}"), format!("Host: {address}\r\n"));
    for (line, headers, status) in [
        (&right[..], own.clone(), 200),
        (&right, format!("Host: localhost:{port}\r\nOrigin: http://localhost:{port}\r\n"), 200),
        ("GET /", own.clone(), 403),
        ("GET /?token=", own.clone(), 403),
        (&right[..right.len() - 1], own.clone(), 403),
        (&format!("{right}0"), own.clone(), 403),
        (&format!("GET /?token={}", "x".repeat(token.len())), own.clone(), 403),
        (&right, String::new(), 403),
        (&right, format!("Host: other.test:{port}\r\n"), 403),
        (&right, format!("{own}Host: other.test\r\n"), 403),
        (&right, format!("{own}Origin: http://other.test\r\n"), 403),
        (&right, format!("{own}Origin: http://{address}.other.test\r\n"), 403),
        (&right, format!("{own}Origin: null\r\n"), 403),
        (&format!("POST /?token={token}"), own.clone(), 405),
        (&format!("GET /main.js?token={token}"), own.clone(), 404),
        (&format!("GET /socket?token={token}"), own.clone(), 400),
        ("\0", own.clone(), 400),
    ] {
        let response = fetch(&url, &format!("{line} HTTP/1.1\r\n{headers}\r\n"));
        assert!(response.starts_with(&format!("HTTP/1.1 {status} ")), "{line}\n{headers}\n{response:.200}");
        assert_eq!(response.contains("<canvas"), status == 200);
    }
}

#[test]
fn so_do_the_sockets() {
    let server = echoing_server();
    for url in [server.socket_url(), server.socket_url().replace("/socket", "/view")] {
        let tokenless = url.split_once('?').unwrap().0;
        for (target, name, value) in [
            (tokenless, "accept", "*/*"),
            (&url, "origin", "http://other.test"),
            (&url, "host", "other.test"),
        ] {
            let mut request = target.into_client_request().unwrap();
            request.headers_mut().insert(name, value.parse().unwrap());
            let Err(HandshakeError::Failure(Error::Http(response))) =
                tungstenite::client(request, dial(&url))
            else {
                panic!("{target} with {name}: {value} was not refused");
            };
            assert_eq!(response.status(), 403);
        }
    }
}

#[test]
fn each_server_has_its_own_token_and_port() {
    let servers = [(); 2].map(|()| Server::start(0).unwrap());
    let [first, second] = servers.each_ref().map(Server::page_url);
    assert_ne!(first.split_once('=').unwrap().1, second.split_once('=').unwrap().1);
    assert!(Server::start(address_of(&first).split_once(':').unwrap().1.parse().unwrap()).is_err());
}

#[test]
fn silent_connections_and_endless_heads_keep_nobody_out() {
    let server = echoing_server();
    let url = server.page_url();
    let _silent = [(); 8].map(|()| dial(&url));
    let endless = format!("GET / HTTP/1.1\r\nCookie: {}", "a".repeat(32 << 10));
    assert!(fetch(&url, &endless[..32 << 10]).starts_with("HTTP/1.1 400 "));
    assert_eq!(Client::program(&server).ask(r#"{"input": "a"}"#)["ok"], true);
}
