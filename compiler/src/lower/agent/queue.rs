//! The queue of actions. An action is in it at most once, so each has room of its own in the archetype's frame.

use crowdc_grammar::hpts::tree::{self, Response};
use crowdc_grammar::{Diagnostic, Name};
use rustc_hash::FxHashMap;

use crate::Type;
use crate::frame::{Content, Layout, LayoutId, Status, header};
use crate::input::scripts::Scripts;
use crate::ir::{Binary, Expr, FunctionId, Host, Register, Slot, Stmt};
use crate::lower::code::Code;
use crate::lower::code::frame_words::{is_alive, word};
use crate::lower::context::callables::Callables;
use crate::lower::context::reporter::Reporter;
use crate::lower::context::symbols::{Callable, Symbols};
use crate::lower::context::unit::Unit;
use crate::lower::machine::layout::header_layout;
use crate::lower::machine::lifecycle::{frozen_now, thaw};
use crate::program::MachineId;

/// A situation of an archetype, with the type that declares it and its weight.
pub type WeightedSituation<'a> = (&'a tree::Situation, usize, f64);

/// An action in a queue. Its frame begins with a machine's header, so that it has a clock and a walk that can be
/// suspended. The action's arguments follow.
#[derive(Copy, Clone)]
struct Job {
    layout: LayoutId,
    /// Begins or resumes the action, and takes one step of it. Gives a `JobProgress`.
    advance: FunctionId,
    suspend: FunctionId,
}

/// The word of a job's header that orders the queue: the lowest is at the front.
const RANK: u32 = header::DUE_AT;

/// How far a job has come.
enum JobProgress {
    Underway,
    Ended,
    /// The action's `PRE` did not hold.
    Dropped,
}

pub struct Queue {
    /// Each job, with its action and its offset in the frame.
    jobs: Vec<(usize, Job, u32)>,
    /// The offset of the number of the job at the front, from 1. A count of insertions follows.
    front: u32,
}

/// The job of each action that some archetype can queue, by action. Archetypes share them.
#[derive(Default)]
pub struct Jobs {
    by_action: FxHashMap<usize, Job>,
}

impl Jobs {
    pub fn lay_out_queue(
        &mut self,
        unit: &mut Unit,
        archetype: MachineId,
        situations: &[WeightedSituation],
        layout: &mut Layout,
    ) -> Queue {
        let mut jobs = Vec::<(usize, Job, u32)>::new();
        let mut states = vec!["choosing".to_string()];
        for name in
            situations.iter().flat_map(|(situation, ..)| &situation.responses).map(|it| &it.call.machine)
        {
            let action =
                resolve_action(name, &unit.callables, &unit.symbols, unit.scripts, &mut unit.reporter)
                    .filter(|&index| jobs.iter().all(|&(known, ..)| known != index));
            if let Some((action, job)) =
                action.and_then(|index| Some((index, self.job(unit, index, archetype, name)?)))
            {
                let offset = layout.push(
                    &name.text,
                    Content::Frame(job.layout),
                    unit.program.size_of(job.layout) as u32,
                );
                if let Some(field) = layout.fields.last_mut() {
                    field.live_while =
                        Some((offset + header::STATUS, Status::Fresh as i64..=Status::Running as i64));
                }
                jobs.push((action, job, offset));
                states.push(name.text.clone());
            }
        }
        unit.program.machines[archetype.0 as usize].states = states;
        let front = if jobs.is_empty() { 0 } else { layout.push_values("#queue", Type::Integer, 2) };
        Queue { jobs, front }
    }

    /// The job that runs an action from a queue. Gives `None` after reporting an error.
    fn job(&mut self, unit: &mut Unit, index: usize, archetype: MachineId, name: &Name) -> Option<Job> {
        if let Some(&job) = self.by_action.get(&index) {
            return Some(job);
        }
        let action = unit.action(index, name.span)?;
        let script = unit.scripts.script_of(name.span);
        let mut layout = header_layout(archetype, &name.text);
        // Archetypes share this layout, so it cannot name the states or transitions of any one of them.
        layout.fields.retain(|field| matches!(field.content, Content::Values { .. }));
        let mut arguments = Vec::new();
        for parameter in &unit.callables.actions[index].parameters {
            let first = layout.push_variable(&parameter.name.text, parameter.ty, &unit.program.compounds);
            let words = (first..).zip(unit.program.compounds.word_types(parameter.ty));
            arguments.extend(words.map(|(at, ty)| Expr::Load(ty.kind(), Slot::frame(at))));
        }
        let frame =
            layout.push("#action", Content::Frame(action.layout), unit.program.size_of(action.layout) as u32);
        if let Some(field) = layout.fields.last_mut() {
            field.live_while = Some((header::STATUS, Status::Running as i64..=Status::Running as i64));
        }
        let job = Job {
            layout: unit.program.add_layout(layout),
            advance: unit.program.reserve_function(),
            suspend: unit.program.reserve_function(),
        };
        let mut code = Code::new(unit, script);
        code.mark_running();
        code.when(word(header::STATUS).equals(Status::Fresh), |code| {
            code.wake_next_step();
            code.store(Slot::frame(header::ENTERED_AT), Register::Step.integer());
            code.emit(Stmt::Call { function: action.begin, frame, arguments });
            code.when(Register::First.integer().equals_zero(), |code| {
                code.return_integer(JobProgress::Dropped as i64)
            });
            code.store(Slot::frame(header::STATUS), Status::Running);
        });
        code.when(word(header::FROZEN).not_zero(), |code| {
            thaw(code);
            code.host(Host::ResumeWalk, [], name.span);
        });
        code.call(action.resume, frame);
        code.return_integer(
            Register::First.integer().select(JobProgress::Ended as i64, JobProgress::Underway as i64),
        );
        code.finish(job.advance, format!("{}.advance", name.text));
        let mut code = Code::new(unit, script);
        code.when(
            word(header::STATUS).equals(Status::Running).and(word(header::FROZEN).equals_zero()),
            |code| {
                code.mark_running();
                code.store(Slot::frame(header::FROZEN), frozen_now());
                code.host(Host::PauseWalk, [], name.span);
            },
        );
        code.finish(job.suspend, format!("{}.suspend", name.text));
        self.by_action.insert(index, job);
        Some(job)
    }
}

/// Resolves the action after `REACT` or `QUEUE`. Gives `None` after reporting an error.
fn resolve_action(
    name: &Name,
    callables: &Callables,
    symbols: &Symbols,
    scripts: &Scripts,
    reporter: &mut Reporter,
) -> Option<usize> {
    let script = scripts.script_of(name.span);
    reporter.refer(name.span, symbols.callables.span(script, &name.text));
    if let Some(&Callable::Action(index)) = symbols.callables.get(script, &name.text) {
        return Some(index);
    }
    let error =
        Diagnostic::error("unknown-function", name.span, format!("there is no action `{}`", name.text));
    let error = error.help("REACT and QUEUE take an ACTION, which can call functions and built-ins");
    reporter.report_unknown(&name.text, error, || {
        callables.actions.iter().map(|it| it.tree.name.text.clone()).collect()
    });
    None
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

    /// Numbers the jobs again after an edit, which may have added actions or taken some away.
    pub fn renumber(&self, code: &mut Code) {
        for (number, &(.., offset)) in (1..).zip(&self.jobs) {
            code.store(Slot::frame(offset + header::STATE), number);
        }
        if !self.jobs.is_empty() {
            self.find_front(code);
        }
    }

    /// Puts a response's action in the queue, unless it is there already.
    pub fn insert(&self, code: &mut Code, response: &Response) {
        let call = &response.call;
        let action = resolve_action(
            &call.machine,
            &code.unit.callables,
            &code.unit.symbols,
            code.unit.scripts,
            &mut code.unit.reporter,
        );
        let Some((number, &(action, _, offset))) =
            (1..).zip(&self.jobs).find(|(_, job)| Some(job.0) == action)
        else {
            code.check_only(&call.arguments);
            return;
        };
        code.check_owner(code.unit.callables.actions[action].tree.owner.as_ref(), &call.machine);
        code.when(is_alive(offset).equals_zero(), |code| {
            // An insertion changes the frame, so the next step comes whatever its arguments read.
            let parameters = code.unit.callables.actions[action].parameters.clone();
            let must_poll = code.must_poll;
            let words = code.arguments(&call.machine, &parameters, &call.arguments, call.span);
            code.store_parameters(offset, words.unwrap_or_default());
            code.must_poll = must_poll;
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

    /// Runs the action at the front. If that is dropped, the next runs at once. If it ends, the next runs in the next
    /// step.
    pub fn advance(&self, code: &mut Code) {
        if self.jobs.is_empty() {
            return;
        }
        let stage = code.local(Type::Integer);
        code.labelled(|code, done| {
            let turn = code.block(|code| {
                code.store(stage.clone(), JobProgress::Underway as i64);
                self.by_front(code, |code, job, offset| {
                    code.call(job.advance, offset);
                    code.store(stage.clone(), Register::First.integer());
                    code.when(stage.integer().not_zero(), |code| {
                        code.store(Slot::frame(offset + header::STATUS), Status::Unstarted)
                    });
                });
                code.when(stage.integer().equals(JobProgress::Underway as i64), |code| {
                    code.emit(Stmt::Leave(done))
                });
                code.wake_next_step();
                self.find_front(code);
                code.when(stage.integer().equals(JobProgress::Ended as i64), |code| {
                    code.emit(Stmt::Leave(done))
                });
            });
            code.emit(Stmt::Repeat(turn));
        });
    }
}
