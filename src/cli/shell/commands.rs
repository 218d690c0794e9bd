//! What each of the shell's inputs does.

use std::path::Path;
use std::sync::atomic::Ordering;

use crowdc::{Error, ErrorKind, Report};
use crowdc_grammar::diagnostic::nearest;
use crowdc_grammar::source::normalised;

use super::Shell;
use super::reader::Input;
use super::stepping::Running;
use super::watch::Watch;
use crate::cli::{counted, outputs, report, snapshots};

pub struct Command {
    pub name: &'static str,
    /// Arguments in brackets are optional.
    arguments: &'static str,
    help: &'static str,
    act: fn(&mut Shell, &str) -> Result<(), Error>,
}

macro_rules! commands {
    ($($name:literal $arguments:literal $act:ident $help:literal;)*) => {
        &[$(Command { name: $name, arguments: $arguments, help: $help, act: Shell::$act }),*]
    };
}

pub const COMMANDS: &[Command] = commands! {
    "step" "[N]" step "take N steps, or one";
    "run" "[SPEED]" run "go on at that many times real time, or at `max`; the prompt still answers";
    "pause" "" pause "stop running";
    "break" "[WHEN]" add_breakpoint "pause at `MACHINE.STATE for ID if CONDITION`, or any of the three; alone, list";
    "unbreak" "[WHEN]" remove_breakpoint "take those breakpoints away, or all";
    "rewind" "N | to STEP" rewind "go back N steps, or to that step";
    "show" "ID" show "the variables of an agent, a scenario or an object";
    "why" "ID" why "what it waits for, and which tests are false";
    "as" "ID EXPRESSION" evaluate_as "the value that it has for that agent or scenario";
    "census" "" census "how many are in each state";
    "edit" "[MACHINE]" edit "let TRANSITION, STATES, VARIABLES and :drop change that machine; alone, stop that";
    "drop" "NAME" drop_named "take out a declaration, or a part of the machine that is edited";
    "source" "MACHINE" source "print it as it now is";
    "load" "FILE" load "add a file's declarations";
    "reload" "" reload "read the files again";
    "watch" "[off]" watch "read them again on every save";
    "undo" "" undo "take the last edit back";
    "set" "NAME VALUE" set "set a global, a constant, ID.name or OBJECT.name";
    "send" "EVENT" send "raise it for all, with any values in parentheses";
    "guide" "WHO LINES" guide "give a group, or an agent by id, an order written as a reaction's lines";
    "save" "FILE" save "write a snapshot";
    "restore" "FILE" restore "go on from a snapshot";
    "hash" "" hash "print the hash of the whole state";
    "backend" "[jit|interp]" backend "switch the engine; alone, say which runs";
    "view" "" view "open the live page";
    "help" "" help "this list";
    "quit" "" quit "leave, with a list of the typed edits that are in no file";
};

const OTHER_INPUTS: &str = "\
An expression prints its value, and code that ends in `;` is run. A declaration is added, or replaces the one of its
name; declarations in a row are one edit, which an empty line ends.";

pub fn refusal<T>(why: impl Into<String>) -> Result<T, Error> {
    Err(Error::new(ErrorKind::Refused, why))
}

fn count(text: &str) -> Result<u64, Error> {
    text.parse().or_else(|_| refusal(format!("expected a number of steps, found `{text}`")))
}

/// The first word, and the rest.
fn split(text: &str, usage: &str) -> Result<(String, String), Error> {
    let Some((first, rest)) = text.split_once([' ', '\t', '=']) else {
        return refusal(format!("write `{usage}`"));
    };
    Ok((normalised(first).into(), rest.trim_start_matches([' ', '\t', '=']).into()))
}

fn path(text: &str) -> &Path {
    Path::new(text.trim_matches(['"', '\'']))
}

impl Shell {
    pub(super) fn obey(&mut self, input: Input) -> Result<(), Error> {
        match input {
            Input::Command(name, rest) => self.command(&name, &rest),
            Input::Expression(text) => self.session.evaluate(&text).map(|value| self.answer(value)),
            Input::Statements(text) => self.session.execute(&text).map(|report| self.report(report)),
            Input::Declarations(texts) => self.session.declare(&texts).map(|report| self.report_edit(report)),
            Input::Parts(text) => {
                let Some(machine) = &self.editing else {
                    return refusal("say whose part this is first: `:edit MACHINE`");
                };
                self.session.replace_parts(machine, &text).map(|report| self.report_edit(report))
            }
        }
    }

    fn command(&mut self, name: &str, rest: &str) -> Result<(), Error> {
        let Some(command) = COMMANDS.iter().find(|command| command.name == name) else {
            let near = nearest(name, COMMANDS.iter().map(|command| command.name));
            return refusal(format!(
                "there is no command `:{name}`; {}",
                near.map_or("`:help` lists them".into(), |it| format!("did you mean `:{it}`?"))
            ));
        };
        if !command.arguments.starts_with('[') && command.arguments.is_empty() != rest.is_empty() {
            return refusal(format!("write `{}`", format!(":{name} {}", command.arguments).trim_end()));
        }
        let is_about_names =
            !["FILE", "NAME VALUE", "WHO LINES", "[WHEN]", "ID EXPRESSION"].contains(&command.arguments);
        (command.act)(self, &if is_about_names { normalised(rest) } else { rest.into() })
    }

    pub(super) fn report_edit(&mut self, report: Report) {
        let step = self.session.world().steps();
        let kept = if report.notes.is_empty() { "all" } else { "all else" };
        self.forget_halt();
        self.status.error = None;
        self.report(report);
        self.note(format_args!("edited at step {step}; {kept} is kept as it was"));
    }

    fn step(&mut self, text: &str) -> Result<(), Error> {
        self.take_steps(if text.is_empty() { 1 } else { count(text)? })
    }

    fn run(&mut self, text: &str) -> Result<(), Error> {
        let speed = match text {
            "" => Some(1.0),
            "max" => Some(f64::INFINITY),
            _ => text.trim_end_matches(['x', '×']).parse().ok().filter(|speed| *speed >= 0.001),
        };
        let Some(speed) = speed else {
            return refusal("a speed is `max`, or a number from 0.001: 2 is twice real time");
        };
        self.running = Some(Running::new(speed));
        Ok(())
    }

    fn pause(&mut self, _: &str) -> Result<(), Error> {
        self.running = None;
        self.wants_pause.store(false, Ordering::Relaxed);
        let step = self.session.world().steps();
        self.note(format_args!("paused at step {step}"));
        Ok(())
    }

    fn rewind(&mut self, text: &str) -> Result<(), Error> {
        let from = self.session.world().steps();
        let steps = match text.strip_prefix("to ") {
            Some(step) => from
                .checked_sub(count(step.trim())?)
                .map_or_else(|| refusal(format!("step {step} is yet to come")), Ok)?,
            None => count(text)?,
        };
        self.forget_halt();
        self.session.rewind(steps)?;
        let step = self.session.world().steps();
        self.note(format_args!(
            "back at step {step}{}",
            if from - step < steps { ", the first that is kept" } else { "" }
        ));
        if let Some(next) = self.session.next_logged_step() {
            self.note(format_args!("edits and orders are given again in their steps, from {next} on"));
        }
        if self.has_time_budget {
            self.note("with `--budget-ms`, it may not be just as it was");
        }
        Ok(())
    }

    fn show(&mut self, who: &str) -> Result<(), Error> {
        self.session.world().describe(who).map(|text| self.answer(text))
    }

    fn why(&mut self, who: &str) -> Result<(), Error> {
        self.session.world_mut().why(who).map(|text| self.answer(text))
    }

    fn evaluate_as(&mut self, text: &str) -> Result<(), Error> {
        let (who, expression) = split(text, ":as ID EXPRESSION")?;
        self.session.evaluate_as(who, &expression).map(|value| self.answer(value))
    }

    fn census(&mut self, _: &str) -> Result<(), Error> {
        let census = self.session.world().census();
        let width = census.keys().map(|name| name.chars().count()).max().unwrap_or(0);
        for (name, count) in census {
            self.answer(format_args!("{name:width$}  {count}"));
        }
        Ok(())
    }

    fn edit(&mut self, machine: &str) -> Result<(), Error> {
        self.editing = None;
        if !machine.is_empty() {
            self.editing = self.session.source_of(machine).map(|_| Some(machine.into()))?;
        }
        Ok(())
    }

    fn drop_named(&mut self, name: &str) -> Result<(), Error> {
        let dropped = match &self.editing {
            Some(machine) => self.session.remove_part(machine, name),
            None => self.session.remove_declaration(name),
        };
        dropped.map(|report| self.report_edit(report))
    }

    fn source(&mut self, machine: &str) -> Result<(), Error> {
        self.session.source_of(machine).map(|text| self.answer(text))
    }

    fn load(&mut self, file: &str) -> Result<(), Error> {
        self.read_files(Some(path(file))).map(|report| self.report_reload(report))
    }

    fn reload(&mut self, _: &str) -> Result<(), Error> {
        self.read_files(None).map(|report| self.report_reload(report))
    }

    /// The pages show a refusal until the files are sound again.
    fn read_files(&mut self, more: Option<&Path>) -> Result<Option<Report>, Error> {
        const REFUSED: &str = "The saved scripts were refused, and the world goes on with the old ones.\n";
        self.status.error.take_if(|error| error.starts_with(REFUSED));
        let read = match more {
            Some(file) => self.session.load(file),
            None => self.session.reload(),
        };
        read.inspect_err(|error| self.status.error = Some(REFUSED.to_string() + &report::render_error(error)))
    }

    fn report_reload(&mut self, report: Option<Report>) {
        match report {
            Some(report) => self.report_edit(report),
            None => self.note("nothing has changed"),
        }
    }

    fn watch(&mut self, text: &str) -> Result<(), Error> {
        match text {
            "off" => self.watch = None,
            "" | "on" => {
                self.watch.insert(Watch::new()).add(self.session.files());
                self.note(format_args!("watching {}", counted(self.session.files().count() as u64, "file")));
                return self.reload_saved();
            }
            _ => return refusal("write `:watch`, or `:watch off`"),
        }
        Ok(())
    }

    pub(super) fn reload_saved(&mut self) -> Result<(), Error> {
        if let Some(report) = self.read_files(None)? {
            self.report_edit(report);
        }
        Ok(())
    }

    fn undo(&mut self, _: &str) -> Result<(), Error> {
        self.session.undo().map(|report| self.report_edit(report))
    }

    fn set(&mut self, text: &str) -> Result<(), Error> {
        let (name, value) = split(text, ":set NAME VALUE")?;
        let value = value.trim_end_matches(';');
        let begins_with = |global: &str| {
            name.strip_prefix(global).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
        };
        if self.session.world().scene().globals().any(begins_with) {
            self.session.execute(&format!("{name} = {value};")).map(|report| self.report(report))
        } else if let Some((who, variable)) = name.split_once('.') {
            // It may be a constant of a file with an alias.
            self.session
                .set_variable(who, variable, value)
                .map(|report| self.report(report))
                .or_else(|error| self.set_constant(&name, value).map_err(|_| error))
        } else {
            self.set_constant(&name, value)
        }
    }

    fn set_constant(&mut self, name: &str, value: &str) -> Result<(), Error> {
        self.session.set_constant(name, value.trim_matches('"')).map(|report| self.report_edit(report))
    }

    fn send(&mut self, event: &str) -> Result<(), Error> {
        let sent = if event.contains('(') {
            self.session.execute(&format!("SEND {event} TO ALL;"))
        } else {
            self.session.send(event)
        };
        sent.map(|report| self.report(report))
    }

    fn guide(&mut self, text: &str) -> Result<(), Error> {
        let (who, lines) = split(text, ":guide WHO LINES")?;
        self.session.guide(who, &lines).map(|report| self.report(report))
    }

    fn save(&mut self, file: &str) -> Result<(), Error> {
        let file = path(file);
        if self.output_paths.iter().any(|output| outputs::is_same(file, output)) {
            return refusal(format!("cannot save to {}: it is an output of this run", file.display()));
        }
        let is_locked_already = self.save_path.as_ref().is_some_and(|own| outputs::is_same(file, own));
        let _lock = match (!is_locked_already).then(|| outputs::Report::open(file)) {
            Some(Err(error)) if error.to_string().ends_with(outputs::IN_USE) => return Err(error),
            // Any other obstacle is reported by the writing.
            lock => lock,
        };
        snapshots::write(file, self.session.world())?;
        if !self.session.unsaved_edits().is_empty() {
            self.note("a snapshot holds no scripts, so put the typed edits in files to have them with it");
        }
        Ok(())
    }

    fn restore(&mut self, file: &str) -> Result<(), Error> {
        let file = path(file);
        let report =
            self.session.restore(snapshots::read(file)?).map_err(|error| snapshots::blame(file, error))?;
        self.forget_halt();
        self.report(report);
        self.note(format_args!("restored step {}", self.session.world().steps()));
        if self.outputs.has_streams() {
            self.note("the outputs keep what they hold of earlier steps, and go on from the snapshot");
        }
        Ok(())
    }

    fn hash(&mut self, _: &str) -> Result<(), Error> {
        self.answer(format_args!("{:016x}", self.session.world().hash()));
        Ok(())
    }

    fn backend(&mut self, name: &str) -> Result<(), Error> {
        match name {
            "jit" => self.session.world_mut().set_interpreted(false),
            "interp" => self.session.world_mut().set_interpreted(true),
            "" => self.answer(if self.session.world().is_interpreted() { "interp" } else { "jit" }),
            _ => return refusal("the back ends are `jit` and `interp`"),
        }
        Ok(())
    }

    pub(super) fn view(&mut self, _: &str) -> Result<(), Error> {
        let server = self.server(0)?;
        server.open_page();
        let address = server.page_url();
        self.note(format_args!("the viewer is at {address}"));
        Ok(())
    }

    fn help(&mut self, _: &str) -> Result<(), Error> {
        for Command { name, arguments, help, .. } in COMMANDS {
            self.answer(format_args!("{:26}{help}", format!(":{name} {arguments}")));
        }
        self.answer(OTHER_INPUTS);
        Ok(())
    }

    fn quit(&mut self, _: &str) -> Result<(), Error> {
        self.has_ended = true;
        Ok(())
    }
}
