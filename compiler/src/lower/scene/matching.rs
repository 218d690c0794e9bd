//! Lowers the `WHO` and `WHEN` of one event, to code over a group's frame.

use crowdc_grammar::vic::tree::{self, Test};
use crowdc_grammar::{Diagnostic, Name, Span};
use rustc_hash::FxHashMap;

use crate::crowd::{Crowd, EventSet, words};
use crate::frame::Layout;
use crate::input::scripts::Script;
use crate::ir::{Binary, Expr, Register, Slot, Stmt};
use crate::lower::code::Code;
use crate::lower::code::frame_words::event_bit;
use crate::lower::code::landmarks::{group_is_near, lower_remembers, memorable, recollection};
use crate::lower::context::pools::Pools;
use crate::lower::context::reporter::Reporter;
use crate::lower::context::resolution::resolve_emotion;
use crate::lower::context::value::Value;
use crate::notes::Word;
use crate::{Program, Type};

/// A rule as it is written. An event that only a reaction names has no tree.
pub struct WrittenRule<'a> {
    pub script: &'a Script,
    pub tree: Option<&'a tree::Event>,
    pub event: usize,
    pub span: Span,
    pub after: usize,
}

/// Tests that have been evaluated already, by their spans.
pub type SharedTests = FxHashMap<Span, Expr>;

pub struct RuleLowering<'r, 'a> {
    pub rule: &'r WrittenRule<'a>,
    pub known: &'r SharedTests,
    pub layout: &'r mut Layout,
    /// The conditions that depend on the group, as they were first found in this step.
    pub own: FxHashMap<Span, Slot>,
    /// The words that say that a reaction or an interaction has finished, which a match clears.
    pub used_up: Vec<u32>,
    pub has_pulses: bool,
}

impl<'r, 'a> RuleLowering<'r, 'a> {
    pub fn new(rule: &'r WrittenRule<'a>, known: &'r SharedTests, layout: &'r mut Layout) -> Self {
        RuleLowering {
            rule,
            known,
            layout,
            own: FxHashMap::default(),
            used_up: Vec::new(),
            has_pulses: false,
        }
    }

    fn add_word(&mut self, what: &str, pools: &Pools) -> u32 {
        self.layout.push_values(format!("{}#{what}", pools.events[self.rule.event - 1]), Type::Boolean, 1)
    }

    /// Lowers the rule. An event matches when its tests *become* true. Some hold for one step only: such a pulse does
    /// not count as having been true, or one in the very next step would be missed.
    pub fn lower(&mut self, code: &mut Code, index: i64) {
        let (who, when) = self.rule.tree.map_or((&None, &None), |tree| (&tree.who, &tree.when));
        if let Some(when) = when {
            self.evaluate_own(code, when);
        }
        let is_due = when.as_ref().map_or(Expr::Integer(0), |when| self.test(code, when, true));
        let is_due = code.kept(Type::Boolean, is_due);
        let is_raised = is_in(EventSet::Raised, self.rule.event, &code.unit.program);
        let was = when.as_ref().map(|_| self.add_word("was", &code.unit.pools));
        code.unit.program.crowd.rules[index as usize].holds = was;
        let was = was.map(Slot::frame);
        let has_pulses = self.has_pulses;
        let matched = code.block(|code| {
            if let Some(who) = who {
                self.evaluate_own(code, who);
            }
            let is_picked = who.as_ref().map_or(Expr::Integer(1), |who| self.test(code, who, true));
            code.labelled(|code, unmatched| {
                let is_new = was
                    .as_ref()
                    .map_or(Expr::Integer(0), |was| is_due.clone().and(was.integer().equals_zero()));
                let is_new = code.kept(Type::Boolean, is_new);
                if let Some(was) = &was {
                    code.store(was.clone(), 0);
                }
                code.when(is_picked.equals_zero(), |code| code.emit(Stmt::Leave(unmatched)));
                if let Some((was, when)) = was.as_ref().zip(when.as_ref()) {
                    let lasts = if has_pulses { self.test(code, when, false) } else { Expr::Integer(1) };
                    code.store(was.clone(), is_due.clone().and(lasts));
                }
                code.when(is_new.or(is_raised.clone()), |code| {
                    for &word in &self.used_up {
                        code.store(Slot::frame(word), 0);
                    }
                    code.return_integer(index + 1);
                });
            });
        });
        let idle = was.map(|was| Stmt::Store(was, Expr::Integer(0)));
        code.emit(Stmt::If(is_due.or(is_raised), matched, idle.into_iter().collect()));
    }

    fn evaluate_own(&mut self, code: &mut Code, test: &Test) {
        match test {
            Test::All(parts) | Test::Any(parts) => {
                for part in parts.iter() {
                    self.evaluate_own(code, part);
                }
            }
            Test::Not(inner) => self.evaluate_own(code, inner),
            Test::Condition(id) if !self.known.contains_key(&code.syntax(*id).span) => {
                let holds = code.condition(*id);
                let slot = code.local(Type::Boolean);
                code.store(slot.clone(), holds);
                self.own.insert(code.syntax(*id).span, slot);
            }
            _ => {}
        }
    }

    /// Lowers a test. Without `pulses`, the tests that hold for one step only count as false.
    pub fn test(&mut self, code: &mut Code, test: &Test, pulses: bool) -> Expr {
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
            Test::Group(name) => own(words::FAMILY).equals(
                code.unit
                    .symbols
                    .resolve_group(name, &mut code.unit.reporter)
                    .map_or(0, |index| i64::from(index) + 1),
            ),
            Test::Status(name) => own(words::STATUS).equals(Expr::number(tested_status(
                name,
                &mut code.unit.pools,
                &mut code.unit.reporter,
            ))),
            Test::Emotion(name) => {
                let emotion =
                    resolve_emotion(&name.text, name.span, &code.unit.program, &mut code.unit.reporter)
                        .unwrap_or(0);
                let level = Value::load(Type::Emotion, [Slot::frame(words::EMOTION)]).word();
                level.binary(Binary::FloatEqual, code.unit.program.crowd.level(emotion))
            }
            Test::Near { target, within } => {
                let range = within
                    .and_then(|id| code.number_in(id, "WITHIN", 0.0..=f64::INFINITY))
                    .unwrap_or(Crowd::NEAR);
                group_is_near(code, target, range)
            }
            Test::Remembers(name) => {
                let thing = memorable(code, &name.text, name.span);
                let Some((kind, value)) =
                    recollection(code, &thing, name.span).zip(thing.words[0].constant())
                else {
                    return lower_remembers(code, thing, name.span).word();
                };
                let word = self.add_word(&name.text, &code.unit.pools);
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
                let event = code.unit.pools.event(&name.text);
                is_in(EventSet::Matched, event, &code.unit.program)
            }
            Test::ReactionMatched(name) => self.has_finished(code, name),
            Test::InteractionMatched(name) => {
                let Some(object) = code.unit.symbols.resolve_object(name, &mut code.unit.reporter) else {
                    return Expr::Integer(0);
                };
                let word = self.add_word(&format!("SOBJ#{}", name.text), &code.unit.pools);
                code.unit.program.objects.asked.push((object, word));
                self.used_up.push(word);
                own(word)
            }
        }
    }

    /// Lowers `AND` or `OR`, which stops at the first part that gives `settling`.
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
        code.unit.reporter.refer(name.span, code.unit.symbols.reactions.span(&name.text));
        let Some(index) = code.unit.symbols.reactions.get(&name.text) else {
            let error = Diagnostic::error(
                "unknown-reaction",
                name.span,
                format!("there is no reaction `{}`", name.text),
            );
            code.unit
                .reporter
                .report_unknown(&name.text, error, || code.unit.symbols.reactions.words().collect());
            return Expr::Integer(0);
        };
        let word = self.add_word(&name.text, &code.unit.pools);
        code.unit.program.crowd.reactions[index].finished.push(word);
        self.used_up.push(word);
        Slot::frame(word).integer()
    }
}

fn is_in(set: EventSet, event: usize, program: &Program) -> Expr {
    let (slot, bit) = event_bit(program.crowd.offset_of(set), &Expr::number(event));
    slot.integer().binary(Binary::And, bit).not_zero()
}

/// The number of a status that a rule tests. Rules are lowered last, so one that is still unknown is one that no
/// group can have.
fn tested_status(name: &Name, pools: &mut Pools, reporter: &mut Reporter) -> usize {
    reporter.mention(name.span, Word::Status);
    if !pools.status_ids.contains_key(&name.text.to_lowercase()) {
        let warning = Diagnostic::warning(
            "unknown-status",
            name.span,
            format!("no group is ever given the status `{}`", name.text),
        );
        reporter.report_unknown(&name.text, warning, || pools.statuses.clone());
    }
    pools.status(&name.text)
}
