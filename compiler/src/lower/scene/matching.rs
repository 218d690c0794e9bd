//! Lowers the `WHO` and `WHEN` of one event, to code over a group's frame.

use crowdc_grammar::vic::tree::Test;
use crowdc_grammar::{Diagnostic, Name, Span};
use rustc_hash::FxHashMap;

use super::rules::{Known, Written};
use crate::Type;
use crate::crowd::{Crowd, EventSet, words};
use crate::frame::Layout;
use crate::ir::{Binary, Expr, Register, Slot, Stmt};
use crate::lower::code::{Code, Value};
use crate::lower::machine::event_bit;
use crate::notes::Word;

pub(super) struct Tester<'r, 'a> {
    rule: &'r Written<'a>,
    known: &'r Known,
    layout: &'r mut Layout,
    /// The conditions that depend on the group, as they were first found in this step.
    own: FxHashMap<Span, Slot>,
    /// The words that say that a reaction or an interaction has finished, which a match clears.
    used_up: Vec<u32>,
    has_pulses: bool,
}

impl<'r, 'a> Tester<'r, 'a> {
    pub fn new(rule: &'r Written<'a>, known: &'r Known, layout: &'r mut Layout) -> Self {
        Tester { rule, known, layout, own: FxHashMap::default(), used_up: Vec::new(), has_pulses: false }
    }

    fn add_word(&mut self, code: &Code, what: &str) -> u32 {
        self.layout.push_values(
            format!("{}#{what}", code.unit.program.events[self.rule.event - 1]),
            Type::Boolean,
            1,
        )
    }

    /// An event matches when its tests *become* true. Some hold for one step only: such a pulse
    /// does not count as having been true, or one in the very next step would be missed.
    pub fn lower(&mut self, code: &mut Code, index: i64) {
        let (who, when) = self.rule.tree.map_or((&None, &None), |tree| (&tree.who, &tree.when));
        when.iter().for_each(|when| self.evaluate_own(code, when));
        let is_due = when.as_ref().map_or(Expr::Integer(0), |when| self.test(code, when, true));
        let is_due = code.kept(Type::Boolean, is_due);
        let is_raised = is_in(code, EventSet::Raised, self.rule.event);
        let was = when.as_ref().map(|_| Slot::frame(self.add_word(code, "was")));
        let has_pulses = self.has_pulses;
        let matched = code.block(|code| {
            who.iter().for_each(|who| self.evaluate_own(code, who));
            let is_picked = who.as_ref().map_or(Expr::Integer(1), |who| self.test(code, who, true));
            code.labelled(|code, unmatched| {
                let is_new = was
                    .as_ref()
                    .map_or(Expr::Integer(0), |was| is_due.clone().and(was.integer().equals_zero()));
                let is_new = code.kept(Type::Boolean, is_new);
                was.iter().for_each(|was| code.store(was.clone(), 0));
                code.when(is_picked.equals_zero(), |code| code.emit(Stmt::Leave(unmatched)));
                if let Some((was, when)) = was.as_ref().zip(when.as_ref()) {
                    let lasts = if has_pulses { self.test(code, when, false) } else { Expr::Integer(1) };
                    code.store(was.clone(), is_due.clone().and(lasts));
                }
                code.when(is_new.or(is_raised.clone()), |code| {
                    self.used_up.iter().for_each(|&word| code.store(Slot::frame(word), 0));
                    code.give(index + 1);
                });
            });
        });
        let idle = was.map(|was| Stmt::Store(was, Expr::Integer(0)));
        code.emit(Stmt::If(is_due.or(is_raised), matched, idle.into_iter().collect()));
    }

    fn evaluate_own(&mut self, code: &mut Code, test: &Test) {
        match test {
            Test::All(parts) | Test::Any(parts) => {
                parts.iter().for_each(|part| self.evaluate_own(code, part))
            }
            Test::Not(inner) => self.evaluate_own(code, inner),
            Test::Condition(id) if !self.known.contains_key(&code.syntax(*id).span) => {
                let (holds, slot) = (code.condition(*id), code.local(Type::Boolean));
                code.store(slot.clone(), holds);
                self.own.insert(code.syntax(*id).span, slot);
            }
            _ => {}
        }
    }

    /// Without `pulses`, those tests count as false.
    fn test(&mut self, code: &mut Code, test: &Test, pulses: bool) -> Expr {
        let is_pulse = matches!(
            test,
            Test::Every(_)
                | Test::Random(_)
                | Test::EventMatched(_)
                | Test::ReactionMatched(_)
                | Test::InteractionMatched(_)
        );
        self.has_pulses |= is_pulse;
        let own = |word| Slot::frame(word).integer();
        match test {
            _ if is_pulse && !pulses => Expr::Integer(0),
            Test::Invalid | Test::AllGroups => Expr::Integer(1),
            Test::All(parts) | Test::Any(parts) => {
                self.joined(code, parts, matches!(test, Test::Any(_)), pulses)
            }
            Test::Not(inner) => self.test(code, inner, pulses).equals_zero(),
            Test::Group(name) => {
                own(words::FAMILY).equals(code.resolve_group(name).map_or(0, |index| i64::from(index) + 1))
            }
            Test::Status(name) => own(words::STATUS).equals(Expr::number(tested_status(code, name))),
            Test::Emotion(name) => {
                let emotion = code.unit.resolve_emotion(&name.text, name.span).unwrap_or(0);
                let level = Value::load(Type::Emotion, [Slot::frame(words::EMOTION)]).word();
                level.binary(Binary::FloatEqual, code.unit.program.crowd.level(emotion))
            }
            Test::Near { target, within } => {
                let range = within
                    .and_then(|id| code.number_in(id, "WITHIN", 0.0..=f64::INFINITY))
                    .unwrap_or(Crowd::NEAR);
                code.group_is_near(target, range)
            }
            Test::Remembers(name) => {
                let thing = code.memorable(&name.text, name.span);
                let Some((kind, value)) = code.recollection(&thing, name.span).zip(thing.words[0].constant())
                else {
                    return code.remembers(thing, name.span).word();
                };
                let word = self.add_word(code, &name.text);
                code.unit.program.crowd.asked.push(((kind, value), word));
                own(word)
            }
            Test::Time(id) => {
                let seconds = code.number_in(*id, "TIME", 0.0..=f64::INFINITY).unwrap_or(0.0);
                Register::Step
                    .integer()
                    .binary(Binary::GreaterOrEqual, code.unit.program.scene.steps(seconds) as i64)
            }
            Test::Every(id) | Test::Random(id) | Test::Condition(id) => {
                let span = code.syntax(*id).span;
                self.known
                    .get(&span)
                    .cloned()
                    .or_else(|| self.own.get(&span).map(Slot::integer))
                    .unwrap_or(Expr::Integer(0))
            }
            Test::EventMatched(name) => {
                let event = code.unit.event(&name.text);
                is_in(code, EventSet::Matched, event)
            }
            Test::ReactionMatched(name) => self.has_finished(code, name),
            Test::InteractionMatched(name) => {
                let Some(object) = code.resolve_object(name) else { return Expr::Integer(0) };
                let word = self.add_word(code, &format!("SOBJ#{}", name.text));
                code.unit.program.objects.asked.push((object, word));
                self.used_up.push(word);
                own(word)
            }
        }
    }

    /// Stops at the first part that gives `settling`.
    fn joined(&mut self, code: &mut Code, parts: &[Test], settling: bool, pulses: bool) -> Expr {
        let result = code.local(Type::Boolean);
        code.store(result.clone(), i64::from(settling));
        code.labelled(|code, settled| {
            for part in parts {
                let holds = self.test(code, part, pulses);
                code.when(if settling { holds } else { holds.equals_zero() }, |code| {
                    code.emit(Stmt::Leave(settled))
                });
            }
            code.store(result.clone(), i64::from(!settling));
        });
        result.integer()
    }

    fn has_finished(&mut self, code: &mut Code, name: &Name) -> Expr {
        code.unit.refer(name.span, code.unit.symbols.reactions.span(&name.text));
        let Some(index) = code.unit.symbols.reactions.get(&name.text) else {
            let error = Diagnostic::error(
                "unknown-reaction",
                name.span,
                format!("there is no reaction `{}`", name.text),
            );
            code.unit.report_unknown(&name.text, error, |unit| unit.symbols.reactions.words().collect());
            return Expr::Integer(0);
        };
        let word = self.add_word(code, &name.text);
        code.unit.program.crowd.reactions[index].finished.push(word);
        self.used_up.push(word);
        Slot::frame(word).integer()
    }
}

fn is_in(code: &Code, set: EventSet, event: usize) -> Expr {
    let (slot, bit) = event_bit(code.unit.program.crowd.offset_of(set), &Expr::number(event));
    slot.integer().binary(Binary::And, bit).not_zero()
}

/// Rules are lowered last, so a status that is still unknown is one that no group can have.
fn tested_status(code: &mut Code, name: &Name) -> usize {
    code.unit.mention(name.span, Word::Status);
    if !code.unit.statuses.contains_key(&name.text.to_lowercase()) {
        let warning = Diagnostic::warning(
            "unknown-status",
            name.span,
            format!("no group is ever given the status `{}`", name.text),
        );
        code.unit.report_unknown(&name.text, warning, |unit| unit.program.crowd.statuses.clone());
    }
    code.unit.status(&name.text)
}
