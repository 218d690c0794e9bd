//! The lines of a behaviour: its blocks, its locals, and the choice of what each command becomes.

use crowdc_grammar::expression::ExprId;
use crowdc_grammar::sobj::tree::{BehaviorCall, Command, Line};
use crowdc_grammar::{Diagnostic, Name, Span};

use super::behavior::{BehaviorLowering, Undo, bind_local, lower_test};
use super::hands::{empty_hand, hand_over};
use super::spots::{lower_spot, move_position};
use super::state_commands::{change_all_positions, change_pace, find_nearest, lock_operands, show_parts};
use crate::frame::Content;
use crate::ir::{Area, Ask, Audience, Block, Ending, Host, Register, Slot, Stmt};
use crate::lower::code::Code;
use crate::lower::code::behavior_calls::own_routine;
use crate::lower::code::object_scope::Selection;
use crate::lower::code::operands::Operands;
use crate::lower::code::strings::shown;
use crate::lower::context::value::{Expected, Storage, Variable};
use crate::objects::{ThingKind, Wait, process};
use crate::{Type, limits};

impl<'a> BehaviorLowering<'a> {
    /// Lowers a block, whose locals end with it.
    pub fn lines(&mut self, code: &mut Code<'_, 'a>, lines: &'a [Line]) {
        let known = code.inside().locals.len();
        for line in lines {
            if let Command::Subroutine | Command::DoAlways = line.command {
                let error = Diagnostic::error("misplaced", line.span, "this marks a whole behaviour");
                code.fail(error.help("put it at the behaviour's top"));
            }
            self.line(code, line, Ending::Failed);
        }
        code.inside().locals.truncate(known);
    }

    /// Lowers one line. A `CheckVar` that does not hold ends the behaviour with `failure`.
    pub fn line(&mut self, code: &mut Code<'_, 'a>, line: &'a Line, failure: Ending) {
        let before = code.unit.reporter.diagnostics.len();
        let named = code.unit.objects.named_parameters.len();
        code.scoped(|code| self.short_command(code, line, failure));
        self.waits.resize(code.resume_points(), Wait::Command(line.span));
        code.unit.objects.suspect_parameter(line.span, before, named, &code.unit.reporter);
    }

    fn short_command(&mut self, code: &mut Code<'_, 'a>, line: &'a Line, failure: Ending) {
        let span = line.span;
        match &line.command {
            Command::Subroutine | Command::DoAlways => {}
            Command::Uninterrupted => code.ask(Ask::Uninterrupted, [], span),
            Command::Attach | Command::Detach => {
                self.moves_agent = true;
                self.attaches |= matches!(line.command, Command::Attach);
                code.ask(
                    if let Command::Attach = line.command { Ask::Attach } else { Ask::Detach },
                    [],
                    span,
                );
            }
            Command::CheckVar(test) => {
                let holds = lower_test(code, test);
                self.is_cancelling(code, "`CheckVar` can end the behaviour", span);
                code.when(holds.equals_zero(), |code| code.return_integer(failure));
            }
            Command::Local(name, value) => self.declare_local(code, name, *value),
            Command::SetVar(variable, value) => self.set_variable(code, *variable, *value, span),
            Command::StepVar { variable, operator, amount } => {
                self.note_writer(code, *variable);
                code.change(*variable, Some(*operator), *amount, false, span);
            }
            Command::ChangePos(position, to) => {
                let position = code.pick_one(*position, ThingKind::Position);
                let spot = lower_spot(code, *to, true);
                if let Some(position) = position {
                    move_position(code, &position, spot.clone());
                }
            }
            Command::ChangeAllPos(positions, to) => change_all_positions(code, *positions, *to, span),
            Command::GetNearestPos { variable, positions } => find_nearest(code, *variable, *positions, span),
            Command::Show { parts, is_shown, is_all } => show_parts(code, *parts, *is_shown, *is_all, span),
            Command::ChangeCmdInterpIncrem { command, rate } => {
                change_pace(code, *command, *rate, self.only_parameter.as_ref(), span)
            }
            Command::HandOver(part, hand) | Command::TakeBack(part, hand) => {
                self.moves_agent = true;
                hand_over(code, *part, *hand, matches!(line.command, Command::HandOver(..)), span);
            }
            Command::EmptyHand(hand) => {
                self.moves_agent = true;
                empty_hand(code, *hand, span);
            }
            Command::DoBehavior(call) => self.do_behavior(code, call),
            Command::If { test, then, otherwise } => {
                let holds = lower_test(code, test);
                let held = self.locks.held();
                let then = code.block(|code| self.lines(code, then));
                let held = self.locks.go_back(held);
                let otherwise = code.block(|code| self.lines(code, otherwise));
                self.locks.may_hold(held);
                code.emit(Stmt::If(holds, then, otherwise));
            }
            Command::While { test, body } => {
                let first = self.locks.takings();
                code.repeat(span, |code| lower_test(code, test), |code| self.lines(code, body), |_| {});
                self.locks.take_again(first);
            }
            Command::OnCancel(lines) if !self.is_cancelling(code, "this would be armed later", span) => {
                let layout = self.layout(code);
                let armed =
                    layout.push_values(format!("ON_CANCEL#{}", layout.fields.len()), Type::Boolean, 1);
                code.store(Slot::frame(armed), 1);
                self.undos.push(Undo::Block(armed, lines, code.inside().locals.clone()));
            }
            Command::OnCancel(_) => {}
            Command::Send { event, is_to_self } => {
                let event = code.event(event).word();
                let audience = if *is_to_self { Audience::Agent } else { Audience::All };
                code.host(Host::Send, [event, audience.into(), Register::Agent.integer()], span);
            }
            Command::Print(values) if values.len() > limits::VALUES => {
                code.fail(Diagnostic::error(
                    "argument-count",
                    span,
                    format!("`Print` takes at most {} values", limits::VALUES),
                ));
            }
            Command::Print(values) => {
                let mut operands = Operands::default();
                for &id in values {
                    code.push_operand(&mut operands, |code| shown(code, id));
                }
                code.formatted(Host::Print, operands.values, span);
            }
            Command::Release(things) => {
                let things = lock_operands(code, things);
                self.locks.release(&things);
                code.ask(Ask::Release, things.iter().flat_map(|it| it.words()), span);
            }
            _ => self.long_command(code, line),
        }
    }

    fn declare_local(&mut self, code: &mut Code<'_, 'a>, name: &Name, value: ExprId) {
        let value = code.value(value, Expected::Any);
        let ty = if value.ty == Type::None { Type::Agent } else { value.ty };
        let layout = self.layout(code);
        let is_taken = layout.fields.iter().any(|field| field.key == name.text);
        let key = if is_taken { format!("{}#{}", name.text, layout.fields.len()) } else { name.text.clone() };
        let storage = Storage::Memory { area: Area::Frame, offset: layout.push_values(key, ty, 1) };
        let variable = Variable { ty, span: name.span, writable: true, storage };
        code.write(variable.slots(), value);
        bind_local(code, name, variable);
    }

    /// Lowers `SetVar`. For a whole array, it sets each item.
    fn set_variable(&mut self, code: &mut Code<'_, 'a>, target: ExprId, value: ExprId, span: Span) {
        match self.note_writer(code, target) {
            Some(None) => {}
            Some(Some(array)) if array.variable.length().is_some() => {
                let value = code.value(value, Expected::Type(array.variable.ty));
                let value = code.keep(value);
                code.for_items(&array, span, |code, item, _| code.write(item.variable.slots(), value));
                code.note_change();
            }
            _ => {
                code.change(target, None, Some(value), false, span);
            }
        }
    }

    /// If the target is a `VAR`, lists it among those that the behaviour writes to. Gives `Some(None)` after an error
    /// in it.
    fn note_writer(&mut self, code: &mut Code<'_, 'a>, target: ExprId) -> Option<Option<Selection>> {
        let (_, picked) = code.captured(|code| {
            (code.kind_of(target) == Some(ThingKind::Variable)).then(|| code.pick(target, None))
        });
        if let Some(Some(picked)) = &picked {
            let ty = code.inside().ty;
            let offset = code.unit.program.objects.types[ty].things[picked.index].offset;
            self.writes.push(offset);
        }
        picked
    }

    /// Lowers `DoBehavior`. If a `CheckVar` ends the called behaviour, this one goes on.
    fn do_behavior(&mut self, code: &mut Code<'_, 'a>, call: &BehaviorCall) {
        let Some((id, values)) = own_routine(code, call) else { return };
        let routine = code.unit.program.objects.routine(id).clone();
        let lowered = code.unit.objects.routines[id.0 as usize].clone();
        if lowered.is_long
            && self.is_cancelling(code, &format!("`{}` can take many steps", call.name.text), call.span)
        {
            return;
        }
        let size = code.unit.program.size_of(routine.layout) as u32;
        let layout = self.layout(code);
        let frame = layout.push(
            format!("{}#{}", call.name.text, layout.fields.len()),
            Content::Frame(routine.layout),
            size,
        );

        self.moves_agent |= lowered.moves_agent;
        self.is_long |= lowered.is_long;
        self.attaches |= routine.attaches;
        self.writes.extend(routine.writes);
        self.depth = self.depth.max(lowered.depth);
        self.locks.follow(&lowered.locks);
        self.undos.push(Undo::Routine(routine.cancel, frame));

        code.burn_fuel(call.span);
        for (at, word) in (frame + process::SIZE..).zip(values.into_iter().flat_map(|value| value.words)) {
            code.store(Slot::frame(at), word);
        }
        code.store(Slot::frame(frame + lowered.point), 0);
        if lowered.is_long {
            code.resume_point(Block::new());
            self.waits.push(Wait::Call(id, frame));
        }
        code.call(routine.run, frame);
        if lowered.is_long {
            code.when(Register::First.integer().equals(Ending::Underway), |code| code.emit(Stmt::Return));
        }
    }
}
