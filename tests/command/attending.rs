//! A shell that is left running: it watches files, answers while it runs, and listens on a socket.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::{Value, json};
use tungstenite::Message;

use crate::project::Project;

const MAIN: &str =
    r#"IMPORT "word.hpts"; SMACHINE Main; { VARIABLES { integer n; } INITIAL s; STATES { s; {{ n++; }} } }"#;

fn word(text: &str) -> String {
    format!("FUNCTION string word() {{{{ return {text}; }}}}")
}

struct Shell {
    process: Child,
    /// Of stdout and stderr.
    lines: Receiver<String>,
}

impl Shell {
    fn start(project: &Project, arguments: &str) -> Shell {
        let ((reader, writer), (sender, lines)) = (std::io::pipe().unwrap(), mpsc::channel());
        let mut command = project.command(&format!("repl {arguments}"));
        let process =
            command.stdin(Stdio::piped()).stdout(writer.try_clone().unwrap()).stderr(writer).spawn().unwrap();
        std::thread::spawn(move || {
            BufReader::new(reader).lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        Shell { process, lines }
    }

    fn tell(&mut self, line: &str) {
        writeln!(self.process.stdin.as_mut().unwrap(), "{line}").unwrap();
    }

    /// Gives the first line to come that has that text.
    fn await_line(&self, text: &str) -> String {
        let mut lines =
            std::iter::repeat_with(|| self.lines.recv_timeout(Duration::from_secs(60)).expect(text));
        lines.find(|line| line.contains(text)).unwrap()
    }

    fn ask(&mut self, expression: &str) -> String {
        self.tell(&format!("\"==\", {expression}"));
        self.await_line("== ")[3..].into()
    }
}

impl Drop for Shell {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

#[test]
fn each_save_is_an_edit_and_a_wrong_one_changes_nothing() {
    let project = Project::new(&[("main.hpts", MAIN), ("word.hpts", &word("\"first\""))]);
    let mut shell = Shell::start(&project, "main.hpts");
    shell.tell(":watch");
    shell.await_line("watching 2 files");
    project.write("word.hpts", word("\"second\""));
    shell.await_line("edited at step 0");
    assert_eq!(shell.ask("word()"), "second");

    project.write("word.hpts", word("third"));
    shell.await_line("word.hpts:1:");
    assert_eq!(shell.ask("word()"), "second");

    // As editors do, and with a file that is new.
    shell.tell(&(word("\"typed\"") + "\n"));
    assert_eq!(shell.ask("word()"), "typed");
    project.write("more.hpts", "CONST string more = \"fourth\";");
    project.write("word.tmp", format!("IMPORT \"more.hpts\"; {}", word("more")));
    std::fs::rename(project.path("word.tmp"), project.path("word.hpts")).unwrap();
    shell.await_line("the file takes the place of this typed edit");
    assert_eq!(shell.ask("word()"), "fourth");
    project.write("more.hpts", "CONST string more = \"and fifth\";");
    shell.await_line("edited");
    assert_eq!(shell.ask("word()"), "and fifth");
}

#[test]
fn it_answers_while_it_runs_and_goes_back_to_native_code_by_itself() {
    let project = Project::new(&[("main.hpts", MAIN), ("word.hpts", &word("\"first\""))]);
    let mut shell = Shell::start(&project, "main.hpts --duration 1e12");
    shell.tell(":run max");
    let first: u64 = shell.ask("step()").parse().unwrap();
    shell.tell(&(word("\"second\"") + "\n"));
    assert_eq!(shell.ask("word()"), "second");
    let is_native = |_| {
        std::thread::sleep(Duration::from_millis(20));
        shell.tell(":backend");
        shell.await_line("t") == "jit"
    };
    assert!((0..3000).any(is_native));
    shell.tell(":pause");
    let last = shell.ask("step()");
    assert!(last.parse::<u64>().unwrap() > first && shell.ask("step()") == last);
}

#[test]
fn another_program_guides_the_crowd() {
    let project =
        Project::new(&[("a.vic", "bank REGION (8 0) (12 4)  GROUP guests AT (1 1) (2 2) DOES NOTHING")]);
    let mut shell = Shell::start(&project, "a.vic --listen");
    drop(shell.process.stdin.take());
    let line = shell.await_line("listening at ");
    let url = line.rsplit(' ').next().unwrap();
    let (mut socket, _) =
        tungstenite::client(url, TcpStream::connect(url.split('/').nth(2).unwrap()).unwrap()).unwrap();
    let mut ask = |input: &str| {
        socket.send(Message::text(json!({"id": input, "input": input}).to_string())).unwrap();
        serde_json::from_str::<Value>(socket.read().unwrap().to_text().unwrap()).unwrap()
    };
    assert_eq!(ask(":guide guests MOTION GO TO bank\n:step 200")["ok"], true);
    assert_eq!(
        ask("count_in(bank)"),
        json!({"id": "count_in(bank)", "ok": true, "output": "2\n", "notes": ""})
    );
    let refusal = ask(":guide nobody MOTION LEAVE");
    assert_eq!(
        [&refusal["ok"], &refusal["notes"]],
        [&json!(false), &json!("error: there is no group `nobody`\n")]
    );
    assert_eq!(ask(":quit")["ok"], true);
    assert!(shell.process.wait().unwrap().success());
}
