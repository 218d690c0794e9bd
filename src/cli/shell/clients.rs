//! The shell's side of the socket and of the live page.

use std::sync::atomic::Ordering;

use crowdc::viewer::{Answer, Palette, Request, Server};
use crowdc::{Diagnostic, Drawing, Error};

use super::reader::Reader;
use super::{Event, Shell};
use crate::cli::view;

impl Shell {
    /// The running server, or a new one on that port.
    pub(super) fn server(&mut self, port: u16) -> Result<&mut Server, Error> {
        let server = match self.server.take() {
            Some(server) => server,
            None => {
                let mut server = view::serve(port, self.session.files())?;
                let events = self.events.clone();
                let wants_pause = self.wants_pause.clone();
                server.on_request(move |request| {
                    // A long `:step` takes no requests until it is over.
                    wants_pause
                        .fetch_or(request.is_from_page && request.input == ":pause", Ordering::Relaxed);
                    _ = events.send(Event::Request(request));
                });
                server
            }
        };
        Ok(self.server.insert(server))
    }

    /// A request stands alone: it sees no `:edit` of the prompt's, and leaves none. What a page's button brings about
    /// is written where the shell writes, as if it had been typed.
    pub(super) fn reply(&mut self, request: Request) {
        self.flush();
        if let Some(drawing) = &request.drawing {
            let answer = self.draw(drawing);
            return request.reply(answer);
        }
        let is_button = request.is_from_page && !request.input.starts_with(":why ");
        let editing = self.editing.take();
        self.unwritten.ok = true;
        self.is_answering = !is_button;
        // A program asks for the error that has ended a `:run` by sending an empty input.
        if let Some(error) = self.run_error.take_if(|_| request.input.is_empty() && !request.is_from_page) {
            self.unwritten.ok = false;
            self.unwritten.notes = error;
        }
        let mut reader = Reader::default();
        for line in request.input.lines() {
            self.take(reader.read(line));
        }
        self.take(reader.close());
        self.editing = editing;
        self.is_answering = false;
        request.reply(if is_button {
            Answer { ok: true, ..Answer::default() }
        } else {
            std::mem::take(&mut self.unwritten)
        });
    }

    /// The shell writes what it would for a typed edit, and the lines to keep. The page shows no typed text, so its
    /// answer has the errors and warnings without their excerpts.
    fn draw(&mut self, drawing: &Drawing) -> Answer {
        let (mut answer, mut remarks) = (Answer::default(), Vec::new());
        self.attempt(|shell| {
            let (lines, report) = shell.session.draw(drawing).inspect_err(|error| {
                remarks.extend(
                    error.diagnostics().iter().map(in_brief).chain(error.message().map(String::from)),
                );
            })?;
            answer = Answer { ok: true, output: lines.join("\n"), notes: String::new() };
            remarks.extend(report.warnings.iter().map(in_brief).chain(report.notes.clone()));
            let file =
                shell.session.scene_file().map_or("a .vic file".into(), |path| path.display().to_string());
            shell.note(format_args!("drawn on the page; to keep it, add this to {file}:\n{}", answer.output));
            shell.report_edit(report);
            Ok(())
        });
        Answer { notes: remarks.join("\n"), ..answer }
    }

    /// Shows the world, and how it stands, on all pages.
    pub(super) fn publish(&mut self, is_running: bool) {
        if let Some(server) = &mut self.server {
            let revision = Some(self.session.world().scene().revision());
            if self.palette_scene != revision && !self.status.is_over {
                self.palette_scene = revision;
                self.status.palette = Some(Palette::of(&self.session));
            }
            server.publish(self.session.world(), is_running);
            server.announce(&self.status);
        }
    }
}

fn in_brief(Diagnostic { message, help, .. }: &Diagnostic) -> String {
    help.as_ref().map_or(message.clone(), |help| format!("{message}; {help}"))
}
