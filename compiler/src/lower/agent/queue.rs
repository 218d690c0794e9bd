//! The queue of actions. An action is in it at most once, so each has room of its own in the breed's frame.

use crowdc_grammar::hpts::tree::Response;
use crowdc_grammar::{Diagnostic, Name};

use super::breed::Weighted;
use crate::Type;
use crate::frame::{Content, Layout, LayoutId, Status, header};
use crate::ir::{Binary, Expr, FunctionId, Host, Register, Slot, Stmt};
use crate::lower::Unit;
use crate::lower::code::{Code, Value};
use crate::lower::machine::{frozen_now, header_layout, is_alive, thaw, word};
use crate::lower::symbols::Callable;
use crate::program::MachineId;

/// An action in a queue. Its frame begins with a machine's header, so that it has a clock and a walk that can be
/// suspended. The action's arguments follow.
#[derive(Copy, Clone)]
pub(super) struct Job {
    layout: LayoutId,
    /// Begins it or takes it up again, and takes one step of it. Gives a `Stage`.
    advance: FunctionId,
    suspend: FunctionId,
}

/// The word of a job's header that orders the queue: the lowest is at the front.
const RANK: u32 = header::DUE_AT;

/// How far a job has come.
enum Stage {
    Underway,
    Ended,
    /// Its `PRE` did not hold.
    Dropped,
}

pub(super) struct Queue {
    /// Each with its action and its offset.
    jobs: Vec<(usize, Job, u32)>,
    /// The offset of the number of the job at the front, from 1. A count of insertions follows.
    front: u32,
}

impl<'a> Unit<'a> {
    /// `None` has been reported.
    fn resolve_action(&mut self, name: &Name) -> Option<usize> {
        let script = self.script_of(name.span);
        self.refer(name.span, self.symbols.callables.span(script, &name.text));
        if let Some(&Callable::Action(index)) = self.symbols.callables.get(script, &name.text) {
            return Some(index);
        }
        let error =
            Diagnostic::error("unknown-function", name.span, format!("there is no action `{}`", name.text));
        let error = error.help("REACT and QUEUE take an ACTION, which can call functions and built-ins");
        self.report_unknown(&name.text, error, |unit| {
            unit.actions.iter().map(|it| it.tree.name.text.clone()).collect()
        });
        None
    }

    pub(super) fn lay_out_queue(
        &mut self,
        breed: MachineId,
        situations: &[Weighted],
        layout: &mut Layout,
    ) -> Queue {
        let (mut jobs, mut states) = (Vec::<(usize, Job, u32)>::new(), vec!["choosing".to_string()]);
        for name in
            situations.iter().flat_map(|(situation, ..)| &situation.responses).map(|it| &it.call.machine)
        {
            let action =
                self.resolve_action(name).filter(|&index| jobs.iter().all(|&(known, ..)| known != index));
            if let Some((action, job)) = action.and_then(|index| Some((index, self.job(index, breed, name)?)))
            {
                let offset = layout.push(
                    &name.text,
                    Content::Frame(job.layout),
                    self.program.size_of(job.layout) as u32,
                );
                if let Some(field) = layout.fields.last_mut() {
                    field.live_while =
                        Some((offset + header::STATUS, Status::Fresh as i64..=Status::Running as i64));
                }
                jobs.push((action, job, offset));
                states.push(name.text.clone());
            }
        }
        self.program.machines[breed.0 as usize].states = states;
        let front = if jobs.is_empty() { 0 } else { layout.push_values("#queue", Type::Integer, 2) };
        Queue { jobs, front }
    }

    /// `None` has been reported.
    fn job(&mut self, index: usize, breed: MachineId, name: &Name) -> Option<Job> {
        if let Some(&job) = self.agents.jobs.get(&index) {
            return Some(job);
        }
        let (action, script) = (self.action(index, name.span)?, self.script_of(name.span));
        let mut layout = header_layout(breed, &name.text);
        // Which of its breed's actions it is follows from where it lies.
        layout.fields.retain(|field| matches!(field.content, Content::Values { .. }));
        let mut arguments = Vec::new();
        for parameter in &self.actions[index].parameters {
            let first = layout.push_values(&parameter.name.text, parameter.ty, 1);
            arguments.extend(
                Value::load(parameter.ty, (first..).map(Slot::frame).take(parameter.ty.words() as usize))
                    .words,
            );
        }
        let frame =
            layout.push("#action", Content::Frame(action.layout), self.program.size_of(action.layout) as u32);
        if let Some(field) = layout.fields.last_mut() {
            field.live_while = Some((header::STATUS, Status::Running as i64..=Status::Running as i64));
        }
        let job = Job {
            layout: self.add_layout(layout),
            advance: self.reserve_function(),
            suspend: self.reserve_function(),
        };
        let mut code = Code::new(self, script);
        code.take_over();
        code.when(word(header::STATUS).equals(Status::Fresh), |code| {
            code.wake_next_step();
            code.store(Slot::frame(header::ENTERED_AT), Register::Step.integer());
            code.emit(Stmt::Call { function: action.begin, frame, arguments });
            code.when(Register::First.integer().equals_zero(), |code| code.give(Stage::Dropped as i64));
            code.store(Slot::frame(header::STATUS), Status::Running);
        });
        code.when(word(header::FROZEN).not_zero(), |code| {
            thaw(code);
            code.host(Host::ResumeWalk, [], name.span);
        });
        code.call(action.resume, frame);
        code.give(Register::First.integer().select(Stage::Ended as i64, Stage::Underway as i64));
        code.finish(job.advance, format!("{}.advance", name.text));
        let mut code = Code::new(self, script);
        code.when(
            word(header::STATUS).equals(Status::Running).and(word(header::FROZEN).equals_zero()),
            |code| {
                code.take_over();
                code.store(Slot::frame(header::FROZEN), frozen_now());
                code.host(Host::PauseWalk, [], name.span);
            },
        );
        code.finish(job.suspend, format!("{}.suspend", name.text));
        self.agents.jobs.insert(index, job);
        Some(job)
    }
}

impl Queue {
    fn by_front(&self, code: &mut Code, mut lower: impl FnMut(&mut Code, Job, u32)) {
        code.switch(word(self.front).binary(Binary::Subtract, 1), &self.jobs, |code, &(_, job, offset)| {
            lower(code, job, offset)
        });
    }

    pub fn suspend_front(&self, code: &mut Code) {
        self.by_front(code, |code, job, offset| code.call(job.suspend, offset));
    }

    fn find_front(&self, code: &mut Code) {
        let least = code.local(Type::Integer);
        code.store(Slot::frame(self.front), 0);
        code.store(least.clone(), i64::MAX);
        for (number, &(.., offset)) in (1..).zip(&self.jobs) {
            code.when(
                is_alive(offset).and(word(offset + RANK).binary(Binary::Less, least.integer())),
                |code| {
                    code.store(least.clone(), word(offset + RANK));
                    code.store(Slot::frame(self.front), number);
                },
            );
        }
    }

    /// After an edit, which may have added actions or taken some away.
    pub fn renumber(&self, code: &mut Code) {
        (1..)
            .zip(&self.jobs)
            .for_each(|(number, &(.., offset))| code.store(Slot::frame(offset + header::STATE), number));
        if !self.jobs.is_empty() {
            self.find_front(code);
        }
    }

    /// Unless it is in the queue already.
    pub fn insert(&self, code: &mut Code, response: &Response) {
        let call = &response.call;
        let action = code.unit.resolve_action(&call.machine);
        let Some((number, &(action, _, offset))) =
            (1..).zip(&self.jobs).find(|(_, job)| Some(job.0) == action)
        else {
            code.check_only(&call.arguments);
            return;
        };
        code.check_owner(code.unit.actions[action].tree.owner.as_ref(), &call.machine);
        code.when(is_alive(offset).equals_zero(), |code| {
            // An insertion changes the frame, so the next step comes whatever its arguments read.
            let (parameters, is_restless) = (code.unit.actions[action].parameters.clone(), code.restless);
            let words = code.arguments(&call.machine, &parameters, &call.arguments, call.span);
            code.store_parameters(offset, words.unwrap_or_default());
            code.restless = is_restless;
            code.wake_next_step();
            code.store(Slot::frame(offset + header::STATUS), Status::Fresh);
            for clock in [header::LAG, header::ENTERED_AT, header::FROZEN] {
                code.store(Slot::frame(offset + clock), 0);
            }
            code.store(Slot::frame(offset + header::STATE), number);
            code.store(Slot::frame(self.front + 1), word(self.front + 1).plus(1));
            if response.interrupts {
                self.suspend_front(code);
                code.store(
                    Slot::frame(offset + RANK),
                    Expr::Integer(0).binary(Binary::Subtract, word(self.front + 1)),
                );
                code.store(Slot::frame(self.front), number);
            } else {
                code.store(Slot::frame(offset + RANK), word(self.front + 1));
                code.when(word(self.front).equals_zero(), |code| code.store(Slot::frame(self.front), number));
            }
        });
    }

    /// Runs the action at the front. After one that is dropped the next runs at once, and after one that ends
    /// in the next step.
    pub fn advance(&self, code: &mut Code) {
        if self.jobs.is_empty() {
            return;
        }
        let stage = code.local(Type::Integer);
        code.labelled(|code, done| {
            let turn = code.block(|code| {
                code.store(stage.clone(), Stage::Underway as i64);
                self.by_front(code, |code, job, offset| {
                    code.call(job.advance, offset);
                    code.store(stage.clone(), Register::First.integer());
                    code.when(stage.integer().not_zero(), |code| {
                        code.store(Slot::frame(offset + header::STATUS), Status::Unstarted)
                    });
                });
                code.when(stage.integer().equals(Stage::Underway as i64), |code| {
                    code.emit(Stmt::Leave(done))
                });
                code.wake_next_step();
                self.find_front(code);
                code.when(stage.integer().equals(Stage::Ended as i64), |code| code.emit(Stmt::Leave(done)));
            });
            code.emit(Stmt::Repeat(turn));
        });
    }
}
