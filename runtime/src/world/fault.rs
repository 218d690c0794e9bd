//! Run-time errors, and who had them.

use crowdc_compiler::frame::header;
use crowdc_compiler::ir::{FunctionId, Register};
use crowdc_compiler::{Diagnostic, Span};

use super::World;
use crate::context::Context;
use crate::effects::{Author, Batch, Effect, Origin};
use crate::mind::{Direction, Mind};
use crate::random::Stream;
use crate::stage::Handle;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    pub message: String,
    pub span: Span,
    pub step: u64,
    /// `None` for a scenario, and for code of the scene.
    pub agent: Option<u64>,
    /// The running machine and its state; `None` for code of the scene.
    pub machine: Option<(String, String)>,
    /// For a process: its object and its behaviour.
    pub behavior: Option<Box<(String, String)>>,
}

impl Fault {
    pub fn diagnostic(&self) -> Diagnostic {
        let who = match (self.agent, &self.machine) {
            (Some(id), Some((machine, state))) => {
                format!("agent #{id}, machine `{machine}`, state `{state}`")
            }
            (None, Some((machine, state))) => format!("scenario, machine `{machine}`, state `{state}`"),
            (agent, None) => self.behavior.as_deref().map_or("the scene".into(), |(object, behavior)| {
                let agent = agent.map(|id| format!("agent #{id}, ")).unwrap_or_default();
                format!("{agent}object `{object}`, behaviour `{behavior}`")
            }),
        };
        Diagnostic::error("run-time", self.span, format!("{} ({who}, step {})", self.message, self.step))
    }
}

impl World {
    pub(super) fn fault_of(&self, culprit: &Batch, origin: Origin, message: String) -> Fault {
        let program = &self.stage.program;
        let machine = match culprit.author {
            Author::Rule(_) | Author::Process(..) => None,
            Author::Herd(herd) => {
                let (herd, row) =
                    (&self.herds[herd as usize], self.stage.resident(culprit.agent).map_or(0, |it| it.row));
                let directed = herd.minds[row as usize]
                    .direction
                    .as_ref()
                    .and_then(|direction| direction.running.as_ref());
                let (root, frame, offset) = match (origin.machine.checked_sub(Direction::BASE), directed) {
                    (Some(offset), Some((root, frame))) => (Some(*root), &frame[..], offset),
                    (Some(_), None) => (None, &[][..], 0),
                    (None, _) => (herd.machine, herd.frame(row), origin.machine),
                };
                root.map(|root| program.machine(program.machine_at(root, offset))).map(|machine| {
                    let state = machine.states.get(frame[(offset + header::STATE) as usize] as usize);
                    (machine.name.clone(), state.map_or("none".into(), String::clone))
                })
            }
        };
        let behavior = if let Author::Process(object, routine) = culprit.author {
            Some(Box::new((
                self.stage.object(object).name.clone(),
                program.strings[program.objects.routine(routine).name as usize].clone(),
            )))
        } else {
            None
        };
        let agent = (culprit.agent != Handle::NONE).then(|| culprit.agent.id());
        Fault {
            message,
            span: program.sites[origin.site.0 as usize],
            step: self.stage.step,
            agent,
            machine,
            behavior,
        }
    }

    pub(super) fn scene_fault(&self, message: impl Into<String>, span: Span) -> Fault {
        Fault {
            message: message.into(),
            span,
            step: self.stage.step,
            agent: None,
            machine: None,
            behavior: None,
        }
    }

    /// Runs code of the scene that belongs to no machine, and gives its two results. It can draw,
    /// read, print and write globals; any other effect is a fault.
    pub(super) fn evaluate(
        &mut self,
        function: FunctionId,
        random: &mut Stream,
        span: Span,
    ) -> Result<[f64; 2], Fault> {
        self.evaluate_on(function, &mut [0; header::SIZE as usize], random, span)
    }

    pub(super) fn evaluate_on(
        &mut self,
        function: FunctionId,
        frame: &mut [u64],
        random: &mut Stream,
        span: Span,
    ) -> Result<[f64; 2], Fault> {
        let worker = &mut self.scribe;
        let mut mind = Mind::new(Handle::NONE, *random);
        let mut context = Context::new(&self.stage, &mut mind, &mut worker.desk);
        // A fault is among the effects.
        _ = self.engine.run(function, None, frame, &mut worker.stacks, &mut context);
        let results =
            [Register::First, Register::Second].map(|register| f64::from_bits(context.get(register)));
        *random = mind.random;
        let effects = &mut worker.desk.effects;
        let landed = effects.list.iter().try_for_each(|effect| match effect {
            Effect::Print(line) => {
                self.printed.push_str(&effects.text[line.clone()]);
                Ok(())
            }
            Effect::Fault(message, origin) => {
                Err((message.clone(), self.stage.program.sites[origin.site.0 as usize]))
            }
            _ => Err((
                "a value in the scene cannot send, spawn, operate, record, close, finish or act on the host: do that in a scenario"
                    .into(),
                span,
            )),
        });
        effects.clear();
        landed.map_err(|(message, span)| self.scene_fault(message, span))?;
        Ok(results)
    }
}
