//! The commands that can take time. Each asks the runtime for something, and goes on when that is over.

use crowdc_grammar::Span;
use crowdc_grammar::expression::ExprId;
use crowdc_grammar::sobj::tree::{Command, Line, Member, Test};

use super::behavior::{BehaviorLowering, answer_probe, cue, lower_test};
use super::hands::{do_gesture, move_hand};
use super::spots::{lower_destination, lower_spot, own_word};
use super::state_commands::{lock_operands, pace_of};
use crate::Type;
use crate::ir::{Area, Ask, Binary, Block, Cue, Ending, Expr, Kind, Slot};
use crate::lower::code::Code;
use crate::lower::code::object_scope::Selection;
use crate::lower::context::locks::LockOperand;
use crate::lower::context::value::Value;
use crate::objects::{ThingKind, Wait, process, state};

/// The duration of a gesture or a command that has no `DURATION`.
const USUAL_SECONDS: f64 = 1.0;

impl<'a> BehaviorLowering<'a> {
    pub fn long_command(&mut self, code: &mut Code<'_, 'a>, line: &'a Line) {
        let span = line.span;
        if self.is_cancelling(code, "this can take many steps", span) {
            return;
        }
        self.is_long = true;
        self.moves_agent |= matches!(
            line.command,
            Command::GotoPos(_) | Command::GotoLine(_) | Command::DoGesture { .. } | Command::MoveHand { .. }
        );
        match line.command {
            Command::WaitVar(ref test) => {
                wait_for(code, test, span);
                self.waits.push(Wait::Test(self.tests.len() as u32));
                self.tests.push((*test, code.inside().locals.clone()));
            }
            Command::Wait(seconds) => {
                let steps = duration_in_steps(code, seconds);
                await_answer(code, Ask::Wait, [steps], span);
            }
            Command::GotoPos(target) => {
                let (spot, position) = lower_destination(code, target);
                await_answer(code, Ask::GoTo, spot.into_iter().chain([position]), span);
            }
            Command::GotoLine(thing) => {
                let offset =
                    thing.and_then(|id| code.pick(id, None)).map_or(Expr::Integer(0), |thing| thing.offset);
                await_answer(code, Ask::GoToLine, [offset], span);
            }
            Command::DoGesture { gesture, hand } => do_gesture(code, gesture, hand, span),
            Command::MoveHand { target, hand } => move_hand(code, target, hand, span),
            Command::DoCommand(command) => do_command(code, command, span),
            Command::ChangeShape { shape, value, seconds } => change_shape(code, shape, value, seconds, span),
            Command::MoveTo { target, seconds } => {
                let spot = lower_spot(code, target, false);
                let origin = [0, 1, 2].map(|axis| own_word(code, state::ORIGIN + axis));
                let shift =
                    spot.into_iter().zip(origin).map(|(to, from)| to.binary(Binary::FloatSubtract, from));
                let ty = code.inside().ty;
                let steps = duration_in_steps(code, seconds);
                code.unit.program.objects.types[ty].moves = true;
                await_answer(code, Ask::MoveTo, shift.chain([steps]), span);
            }
            Command::Acquire(ref things) => {
                let things = lock_operands(code, things);
                self.locks.take(&things, span);
                await_answer(code, Ask::Acquire, things.iter().flat_map(LockOperand::words), span);
            }
            Command::AcquireAny { variable, things } => {
                let Some(things) = lock_operands(code, &[things]).pop() else { return };
                self.locks.take(&[things.any_one()], span);
                await_answer(code, Ask::AcquireAny, things.words(), span);
                code.set(variable, Value::load(Type::Integer, [Slot::at(Area::Root, process::ANSWER)]), span);
            }
            _ => unreachable!("the other commands are short"),
        }
    }
}

pub fn await_answer(code: &mut Code, ask: Ask, words: impl IntoIterator<Item = Expr>, span: Span) {
    code.ask(ask, words, span);
    code.store(cue(), Cue::Asked);
    code.resume_point(Block::new());
    code.when(cue().integer().equals(Cue::Asked), |code| code.return_integer(Ending::Underway));
}

/// A duration in steps, at least one.
fn duration_in_steps(code: &mut Code, seconds: ExprId) -> Expr {
    let word = code.word(seconds, Type::Float);
    code.steps(word, 1, code.syntax(seconds).span)
}

fn wait_for(code: &mut Code, test: &Test, span: Span) {
    code.resume_point(Block::new());
    code.scoped(|code| {
        code.must_poll = false;
        let holds = lower_test(code, test);
        let must_poll = Expr::Integer(code.must_poll.into());
        let is_over = code.temporary(holds.or(cue().integer().equals(Cue::Pass)));
        answer_probe(code, is_over.clone());
        code.store(cue(), Cue::Run);
        code.when(is_over.equals_zero(), |code| {
            code.ask(Ask::Watch, [must_poll], span);
            code.return_integer(Ending::Underway);
        });
    });
}

/// The longest `DURATION` of a gesture or of the commands of one name. It is worked out for each use.
pub fn declared_seconds(code: &mut Code, picked: &Selection) -> Expr {
    let ty = code.inside().ty;
    let longest = code.local(Type::Float);
    code.store(longest.clone(), 0.0);
    let longest_so_far = Expr::Load(Kind::Float, longest.clone());
    for written in code.unit.objects.types[ty].things[picked.index].written.clone() {
        let (Member::Gesture { seconds, .. } | Member::Command { seconds, .. }) = written.member else {
            continue;
        };
        let seconds = code.in_declaration(written, |code| {
            code.drawn(*seconds, USUAL_SECONDS, "DURATION", 0.0..=f64::INFINITY)
        });
        let is_shorter = seconds.clone().binary(Binary::FloatLess, longest_so_far.clone());
        code.store(longest.clone(), is_shorter.select(longest_so_far.clone(), seconds));
    }
    longest_so_far
}

/// Checks the `DURATION`s of a thing, in case no line uses it.
pub fn check_durations(code: &mut Code, picked: &Selection) {
    code.captured(|code| code.scoped(|code| declared_seconds(code, picked)));
}

fn do_command(code: &mut Code, command: ExprId, span: Span) {
    let Some(command) = code.pick_one(command, ThingKind::Command) else { return };
    let pace = Expr::Load(Kind::Float, pace_of(code, &command));
    let seconds = declared_seconds(code, &command).binary(Binary::FloatDivide, pace);
    let steps = code.steps(seconds, 1, span);
    await_answer(code, Ask::Command, [command.offset, steps], span);
}

/// Lowers `ChangeShape`. With no duration it takes no time.
fn change_shape(code: &mut Code, shape: ExprId, value: ExprId, seconds: Option<ExprId>, span: Span) {
    let shape = code.pick_one(shape, ThingKind::Shape);
    let what = "a shape's value";
    let value = code.drawn(Some(value), 0.0, what, 0.0..=1.0);
    let is_in_range = value
        .clone()
        .binary(Binary::FloatGreaterOrEqual, 0.0)
        .and(value.clone().binary(Binary::FloatLessOrEqual, 1.0));
    code.require(is_in_range, &format!("{what} must be from 0 to 1"), value.clone(), span);
    let steps = seconds.map_or(Expr::Integer(0), |seconds| duration_in_steps(code, seconds));
    if let Some(shape) = shape {
        await_answer(code, Ask::Deform, [shape.offset, value, steps], span);
    }
}
