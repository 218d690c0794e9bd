//! `DO` bodies, and the calls in them that can span steps. Such a call is some setting up, a resume point, and
//! a test that is made again in later steps until it passes.

use crowdc_grammar::expression::ExprId;
use crowdc_grammar::hpts::tree::Body;
use crowdc_grammar::{Diagnostic, Name};
use rustc_hash::FxHashMap;

use super::Code;
use super::behavior_calls::begin_interaction;
use super::coroutine::{Coroutine, DONE, DoBody, Resumable};
use crate::builtins::{Builtin, Long};
use crate::frame::Layout;
use crate::ir::{Binary, Block, Expr, Host, Kind, Progress, Register, Slot, Stmt};
use crate::lower::context::fingerprint::fingerprint;
use crate::lower::context::value::{Value, target_words};
use crate::{Span, Type};

fn owner_at(offset: u32) -> Expr {
    Expr::FrameOffset.binary(Binary::Add, i64::from(offset))
}

impl<'a> Code<'_, 'a> {
    /// Lowers a `DO` body, as `resumable` does.
    pub fn do_body(mut self, body: &'a Body, layout: &mut Layout, name: String) -> DoBody {
        layout.fingerprint = fingerprint(self.unit.sources, [body.span]);
        let outer_owner = Slot::Local(self.new_local(Kind::Integer));
        let Resumable { body: lowered, point, on_cancel, depth } = self.resumable(layout, |code| {
            code.body_with_result(body, Type::Void);
        });
        let [run, cancel] = [(); 2].map(|()| self.unit.program.reserve_function());
        let work = DoBody { run, cancel, depth, point };

        let mut cancelling = Code::new(self.unit, self.script);
        cancelling.when(Slot::frame(point).integer().binary(Binary::Greater, 0), |code| {
            code.host(Host::CancelWalk, [owner_at(point), owner_at(layout.size)], body.span);
            code.switch(Slot::frame(point).integer().binary(Binary::Subtract, 1), on_cancel, Code::append);
            code.store(Slot::frame(point), 0);
        });
        cancelling.finish(cancel, format!("{name}.cancel"));

        self.when(work.is_done(), |code| code.emit(Stmt::Return));
        self.when(Slot::frame(point).integer().equals_zero(), Code::wake_next_step);
        self.store(outer_owner.clone(), Register::Owner.integer());
        self.store(Register::Owner, owner_at(point));
        self.append(lowered);
        self.store(Slot::frame(point), DONE);
        // A walk that the body began with `go_to` goes on, and now belongs to the outer owner.
        self.store(Register::Owner, outer_owner.integer());
        self.host(Host::InheritWalk, [owner_at(point)], body.span);
        self.finish(run, name);
        work
    }

    /// Lowers code that can span steps, and adds its words to `layout`. They must be zero before it first runs.
    pub fn resumable(&mut self, layout: &mut Layout, lower: impl FnOnce(&mut Self)) -> Resumable {
        let point = layout.push_values("DO", Type::Integer, 1);
        let sought = Slot::Local(self.new_local(Kind::Integer));

        let layout_so_far = std::mem::take(layout);
        self.coroutine = Some(Coroutine {
            layout: layout_so_far,
            point,
            on_cancel: Vec::new(),
            homes: FxHashMap::default(),
            depth: 0,
            in_awaited_condition: false,
        });
        let mut body = self.block(lower);
        let Some(mut coroutine) = self.coroutine.take() else { unreachable!("it was set above") };
        let mut on_cancel = std::mem::take(&mut coroutine.on_cancel);
        for block in on_cancel.iter_mut().chain([&mut body]) {
            coroutine.rehome_block(block);
        }
        coroutine.make_resumable(&mut body, &sought);
        body.insert(0, Stmt::Store(sought, Slot::frame(point).integer()));
        *layout = coroutine.layout;
        Resumable { body, point, on_cancel, depth: coroutine.depth }
    }

    /// Marks where a later step goes on. `on_cancel` runs instead if the `DO` is cancelled while it waits here.
    pub fn resume_point(&mut self, on_cancel: Block) {
        if let Some(coroutine) = &mut self.coroutine {
            coroutine.on_cancel.push(on_cancel);
            let slot = Slot::frame(coroutine.point);
            let number = coroutine.points();
            self.store(slot, number);
        }
    }

    /// Says which call the latest resume point is in.
    fn name_wait(&mut self, call: Span) {
        if let Some(coroutine) = &mut self.coroutine {
            coroutine.layout.waits.resize(coroutine.on_cancel.len(), call);
        }
    }

    /// Runs `lower`, and gives the layout too if that has made a resume point.
    fn waiting_in<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> (T, Option<&mut Layout>) {
        let before = self.coroutine.as_ref().map(Coroutine::points);
        let result = lower(self);
        (result, self.coroutine.as_mut().filter(|it| Some(it.points()) != before).map(|it| &mut it.layout))
    }

    /// Runs `lower` while an index is kept that was checked against those `bounds`. If the code waits
    /// there, they become part of its fingerprint, so an edit of a length counts as a change of the code.
    pub fn keeping_index<T>(&mut self, bounds: u32, lower: impl FnOnce(&mut Self) -> T) -> T {
        let (result, layout) = self.waiting_in(lower);
        if let Some(layout) = layout {
            layout.fingerprint = layout.fingerprint.rotate_left(17) ^ u64::from(bounds);
        }
        result
    }

    /// Runs `lower` while an offset into the objects' states is kept. If the code waits there, its frame is fragile.
    pub fn keeping_offset<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let (result, layout) = self.waiting_in(lower);
        if let Some(layout) = layout {
            layout.is_fragile = true;
        }
        result
    }

    /// The layout that resumable code is adding to.
    pub fn open_layout(&mut self) -> Option<&mut Layout> {
        self.coroutine.as_mut().map(|coroutine| &mut coroutine.layout)
    }

    /// Whether a long call may stand here. If not, this reports why.
    pub fn may_wait(&mut self, name: &str, span: Span) -> bool {
        let (problem, help) = match &self.coroutine {
            _ if self.object.is_some() => (
                "so it cannot be part of a value",
                "a behaviour has `GotoPos`, `Wait`, `WaitVar` and `DoGesture`",
            ),
            None => ("so it belongs in a DO body", "put it in `DO {{ … }}` of a state or an ACTION"),
            Some(coroutine) if coroutine.in_awaited_condition => {
                ("so it cannot be in the condition of `wait_until`", "call it before, or use a `while` loop")
            }
            Some(_) if !self.flow.lists.is_empty() => (
                "and here a list is in use that lasts one step",
                "copy the items first, as in `agent near[..8] = neighbors(2);`",
            ),
            Some(_) => return true,
        };
        let message = format!("`{name}` can take many steps, {problem}");
        let help = if name == "move_to" && self.coroutine.is_none() && self.object.is_none() {
            format!("{help}, or call `go_to`")
        } else {
            help.into()
        };
        self.fail(Diagnostic::error("long-call", span, message).help(help));
        false
    }

    /// Ends the step here, unless `is_over`; the next one goes on from the last resume point.
    fn wait_unless(&mut self, is_over: Expr) {
        self.when(is_over.equals_zero(), |code| code.emit(Stmt::Return));
        self.wake_next_step();
    }

    pub fn long_call(&mut self, long: Long, builtin: &Builtin, given: &[ExprId], span: Span) -> Value {
        let value = self.long_builtin(long, builtin, given, span);
        self.name_wait(span);
        value
    }

    fn long_builtin(&mut self, long: Long, builtin: &Builtin, given: &[ExprId], span: Span) -> Value {
        let may_wait = self.may_wait(builtin.name, span);
        if long == Long::Interact {
            begin_interaction(self, given, span);
            return if may_wait {
                self.await_order(target_words(Value::zero(Type::None)), false, span)
            } else {
                Value::invalid()
            };
        }
        if !may_wait {
            self.builtin_values(builtin, given);
            return Value::invalid();
        }
        if long == Long::WaitUntil {
            self.wait_until(given[0]);
            return Value::void();
        }
        let values = self.builtin_values(builtin, given);
        let mut values: Vec<_> = values.into_iter().map(|value| self.keep(value)).collect();
        let last = values.pop().unwrap_or_else(Value::invalid);
        match long {
            Long::MoveTo => return self.move_to(last, span),
            Long::MoveToMark => {
                return self.move_to_mark(values.pop().unwrap_or_else(Value::invalid), last.word(), span);
            }
            Long::Play => self.wait(last.word(), values.pop(), span),
            _ => self.wait(last.word(), None, span),
        }
        Value::void()
    }

    fn move_to(&mut self, target: Value, span: Span) -> Value {
        let target = target_words(target);
        self.host(Host::MoveTo, target.clone(), span);
        // Code that ignores the result assumes that the agent has arrived, so such a walk waits for a route.
        self.await_order(target, self.dropped_call == Some(span), span)
    }

    fn move_to_mark(&mut self, mark: Value, second: Expr, span: Span) -> Value {
        self.host(Host::AwaitCue, [], span);
        self.resume_point(Block::new());
        self.host(Host::ApproachMark, [target_words(mark), vec![second]].concat(), span);
        let progress = self.kept(Type::Integer, Register::First.integer());
        self.wake_next_step();
        self.when(progress.clone().equals(Progress::Walking), |code| code.emit(Stmt::Return));
        self.keep(Value::new(Type::Boolean, progress.equals(Progress::Arrived)))
    }

    /// Waits for the motion order that has just been given, and gives whether it succeeded. If another order takes
    /// over, success means that the agent is at `target`.
    fn await_order(&mut self, mut target: Vec<Expr>, is_patient: bool, span: Span) -> Value {
        self.resume_point(Block::new());
        target.push(Expr::Integer(is_patient.into()));
        self.host(Host::WalkProgress, target, span);
        self.wait_unless(Register::First.integer().binary(Binary::NotEqual, Progress::Walking));
        self.keep(Value::new(Type::Boolean, Register::First.integer().equals(Progress::Arrived)))
    }

    /// Waits for some seconds. `played` is the name of the action that the trace shows meanwhile.
    pub fn wait(&mut self, seconds: Expr, played: Option<Value>, span: Span) {
        let is_joined = played.as_ref().is_some_and(|name| name.ty == Type::Text);
        let played = played.map(Value::word);
        let steps = self.steps(seconds, 1, span);
        let deadline = self.kept(Type::Integer, self.now().binary(Binary::Add, steps));
        let trace = |code: &mut Self, begins: bool, owner: Expr| {
            let Some(name) = played.clone() else { return };
            // A joined name does not outlast the step, so the runtime finds it by its owner at the end.
            let name = if is_joined && !begins { Expr::Integer(-1) } else { name };
            let steps = if begins { deadline.clone().binary(Binary::Subtract, code.now()) } else { 0.into() };
            code.host(Host::NoteAction, [name, Expr::Integer(begins.into()), owner, steps], span);
        };
        trace(self, true, Register::Owner.integer());
        // A cancel runs for the machine, but the action is the `DO`'s.
        let point = self.coroutine.as_ref().map_or(0, |it| it.point);
        let on_cancel = self.block(|code| trace(code, false, owner_at(point)));
        self.resume_point(on_cancel);
        let early = self.now().binary(Binary::Less, deadline.clone());
        self.when(early, |code| {
            code.wake_at(deadline.clone());
            code.emit(Stmt::Return);
        });
        self.wake_next_step();
        trace(self, false, Register::Owner.integer());
    }

    fn wait_until(&mut self, condition: ExprId) {
        self.resume_point(Block::new());
        let mark = |code: &mut Self, inside| {
            if let Some(coroutine) = &mut code.coroutine {
                coroutine.in_awaited_condition = inside;
            }
        };
        self.scoped(|code| {
            mark(code, true);
            let holds = code.awaited(condition);
            mark(code, false);
            code.wait_unless(holds);
        });
    }

    /// Calls an action and waits for its end. Gives whether its `PRE` held.
    pub fn call_action(&mut self, index: usize, callee: &Name, given: &[ExprId], span: Span) -> Value {
        let parameters = self.unit.callables.actions[index].parameters.clone();
        self.check_owner(self.unit.callables.actions[index].tree.owner.as_ref(), callee);
        let arguments = self.arguments(callee, &parameters, given, span);
        let action = if self.may_wait(&callee.text, span) { self.unit.action(index, span) } else { None };
        let (Some(arguments), Some(action), Some(coroutine)) = (arguments, action, &mut self.coroutine)
        else {
            return Value::invalid();
        };
        let frame = coroutine.add_action(&action, &self.unit.program.layouts[action.layout.0 as usize]);
        self.burn_fuel(span);
        self.emit(Stmt::Call { function: action.begin, frame, arguments });
        let began = self.result(Type::Boolean);
        self.when(began.words[0].clone(), |code| {
            let on_cancel = code.block(|code| code.call(action.cancel, frame));
            code.resume_point(on_cancel);
            code.name_wait(span);
            code.call(action.resume, frame);
            code.wait_unless(Register::First.integer());
        });
        began
    }

    /// `steps` is how long the action will take, or 0 if that is not known.
    pub fn note_action(&mut self, name: Expr, begins: bool, steps: Expr, span: Span) {
        let arguments = [name, Expr::Integer(begins.into()), Register::Owner.integer(), steps];
        self.host(Host::NoteAction, arguments, span);
    }
}
