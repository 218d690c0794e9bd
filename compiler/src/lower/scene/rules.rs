//! Lowers the `WHO` and `WHEN` of events to functions over a group's frame.

use crowdc_grammar::expression::ExprId;
use crowdc_grammar::vic::tree::{self, Item, Test};
use crowdc_grammar::{Diagnostic, Name, Span};
use rustc_hash::FxHashMap;

use super::reactions::Answers;
use crate::crowd::{Chapter, Crowd, EventSet, Rule, words};
use crate::frame::{Content, Layout};
use crate::ir::{self, Area, Binary, Block, Checked, Expr, Host, Register, Slot, Stmt};
use crate::load::Script;
use crate::lower::Unit;
use crate::lower::code::{Code, Value};
use crate::lower::machine::event_bit;
use crate::{Program, Type};

/// A rule as it is written. An event that only a reaction names has no tree.
struct Written<'a> {
    script: &'a Script,
    tree: Option<&'a tree::Event>,
    event: usize,
    span: Span,
    after: usize,
}

impl<'a> Unit<'a> {
    pub(super) fn lower_rules(&mut self) {
        let answers = self.lower_reactions();
        self.events_are_known = true;
        let written = self.written_rules(&answers);
        written.iter().for_each(|rule| self.check_can_match(rule));
        let mut layout = Layout { name: "GROUP".into(), size: words::GROUP, fields: Vec::new() };
        // In the order of `crowd::words` and `EventSet`.
        for (key, ty) in [
            ("#group", Type::Group),
            ("#family", Type::Group),
            ("#emotion", Type::Emotion),
            ("#status", Type::Status),
            ("#position", Type::Vec),
        ] {
            layout.push_values(key, ty, 1);
        }
        for key in ["#matched", "#raised", "#sent", "#next_matched", "#next_sent"] {
            layout.push(key, Content::Events { words: self.event_words }, self.event_words);
        }
        self.program.crowd.event_words = self.event_words;
        for chapter in written.chunk_by(|a, b| a.after == b.after) {
            self.lower_chapter(chapter, &answers, &mut layout);
        }
        self.program.crowd.layout = self.add_layout(layout);
    }

    fn check_can_match(&mut self, rule: &Written) {
        if rule.tree.is_none_or(|tree| tree.when.is_none())
            && !self.raisable.contains(&rule.event)
            && !self.scripts.damaged
        {
            let name = self.program.events[rule.event - 1].clone();
            let (cause, help) = match rule.tree {
                Some(_) => ("has no WHEN", "for it to match as soon as its WHO holds, add `WHEN TIME 0`"),
                None => ("is not declared", "declare it with a WHEN, ACTIVATE it, or have a machine send it"),
            };
            let warning = Diagnostic::warning(
                "never-raised",
                rule.span,
                format!("the event `{name}` {cause}, and nothing raises it"),
            );
            let others =
                |unit: &Unit| if rule.tree.is_some() { Vec::new() } else { unit.program.events.clone() };
            self.report_unknown(&name, warning.help(help), others);
        }
    }

    fn written_rules(&mut self, answers: &Answers) -> Vec<Written<'a>> {
        let mut undeclared: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (&event, reactions) in answers {
            if self.symbols.events.get(&self.program.events[event - 1]).is_none() {
                undeclared.entry(reactions[0]).or_default().push(event);
            }
        }
        let (mut written, mut after, mut reactions) = (Vec::new(), 0, 0);
        for (script, item) in self.scene_items() {
            match item {
                Item::Scenario(_) => after += 1,
                Item::Event(tree) => {
                    written.push(Written {
                        script,
                        tree: Some(tree),
                        event: self.event(&tree.name.text),
                        span: tree.name.span,
                        after,
                    });
                }
                Item::Reaction(tree) => {
                    let mut events = undeclared.remove(&reactions).unwrap_or_default();
                    events.sort_unstable();
                    written.extend(events.into_iter().map(|event| Written {
                        script,
                        tree: None,
                        event,
                        span: tree.name.span,
                        after,
                    }));
                    reactions += 1;
                }
                _ => {}
            }
        }
        written
    }

    fn lower_chapter(&mut self, rules: &[Written<'a>], answers: &Answers, layout: &mut Layout) {
        let Written { script, span, after, .. } = rules[0];
        let [shared, each] = [(); 2].map(|()| self.reserve_function());
        let number = self.program.crowd.chapters.len();
        self.program.crowd.chapters.push(Chapter { after, shared, each, span });

        // What is the same for all groups is worked out once, into globals of its own.
        let mut known = FxHashMap::default();
        let mut code = Code::new(self, script);
        for rule in rules {
            code.script = rule.script;
            let tests = rule.tree.into_iter().flat_map(|tree| tree.who.iter().chain(&tree.when));
            tests.for_each(|test| code.share_tests(test, rule, &mut known));
        }
        code.finish(shared, format!("RULES#{number}.shared"));

        let mut code = Code::new(self, script);
        let first = code.parameter(Type::Integer, span).value().word();
        for rule in rules {
            code.script = rule.script;
            let index = code.unit.program.crowd.rules.len() as i64;
            let reactions = answers.get(&rule.event).cloned().unwrap_or_default();
            code.unit.program.crowd.rules.push(Rule { event: rule.event as u32, reactions });
            let mut tester = Tester {
                rule,
                known: &known,
                layout,
                own: FxHashMap::default(),
                used_up: Vec::new(),
                has_pulses: false,
            };
            code.when(first.clone().binary(Binary::LessOrEqual, index), |code| {
                code.scoped(|code| tester.lower(code, index))
            });
        }
        code.give(0);
        code.finish(each, format!("RULES#{number}"));
    }
}

/// Tests that have been evaluated already, by their spans.
type Known = FxHashMap<Span, Expr>;

impl Code<'_, '_> {
    fn share_tests(&mut self, test: &Test, rule: &Written, known: &mut Known) {
        let (id, (block, holds)) = match *test {
            Test::All(ref parts) | Test::Any(ref parts) => {
                return parts.iter().for_each(|part| self.share_tests(part, rule, known));
            }
            Test::Not(ref inner) => return self.share_tests(inner, rule, known),
            Test::Every(id) => (id, self.captured(|code| code.every(id))),
            Test::Random(id) => (id, self.captured(|code| code.scoped(|code| code.at_random(id)))),
            Test::Condition(id) => (id, self.captured(|code| code.scoped(|code| code.condition(id)))),
            _ => return,
        };
        if !reads_own_group(&self.unit.program, &block) {
            let key = format!("{}#{}", self.unit.program.events[rule.event - 1], known.len());
            let offset =
                self.unit.program.layouts[Program::GLOBALS.0 as usize].push_values(key, Type::Boolean, 1);
            self.append(block);
            self.store(Slot::at(Area::Globals, offset), holds);
            known.insert(self.syntax(id).span, Slot::at(Area::Globals, offset).integer());
        }
    }

    fn every(&mut self, id: ExprId) -> Expr {
        let seconds = self.number_in(id, "EVERY", 0.0..=f64::INFINITY).unwrap_or(0.0);
        let (period, site) =
            (self.unit.program.scene.steps(seconds).max(1) as i64, self.unit.site(self.syntax(id).span));
        Register::Step
            .integer()
            .is_set()
            .and(Register::Step.integer().checked(Checked::Remainder, period, site).is_zero())
    }

    fn at_random(&mut self, id: ExprId) -> Expr {
        let mean = self.number_in(id, "RANDOM", 0.0..=f64::INFINITY).unwrap_or(0.0);
        self.host(Host::Chance, [Expr::Float(self.unit.program.scene.dt / mean)], self.syntax(id).span);
        self.result(Type::Boolean).word()
    }
}

fn reads_own_group(program: &Program, block: &Block) -> bool {
    fn directly(block: &Block) -> bool {
        let is_read =
            |statement: &Stmt| matches!(statement, Stmt::Host { host, .. } if host.needs_own_group());
        block.iter().any(|statement| is_read(statement) || statement.blocks().any(directly))
    }
    let mut called = Vec::new();
    ir::callees(block, &mut called);
    directly(block)
        || ir::reachable(&program.functions, called)
            .iter()
            .any(|id| directly(&program.functions[id.0 as usize].body))
}

struct Tester<'r, 'a> {
    rule: &'r Written<'a>,
    known: &'r Known,
    layout: &'r mut Layout,
    /// The conditions that depend on the group, as they were first found in this step.
    own: FxHashMap<Span, Slot>,
    /// The words that say that a reaction has finished, which a match clears.
    used_up: Vec<u32>,
    has_pulses: bool,
}

impl Tester<'_, '_> {
    fn add_word(&mut self, code: &Code, what: &str) -> u32 {
        self.layout.push_values(
            format!("{}#{what}", code.unit.program.events[self.rule.event - 1]),
            Type::Boolean,
            1,
        )
    }

    /// An event matches when its tests *become* true. Some hold for one step only: such a pulse
    /// does not count as having been true, or one in the very next step would be missed.
    fn lower(&mut self, code: &mut Code, index: i64) {
        let [who, when] = [|tree: &tree::Event| tree.who.clone(), |tree: &tree::Event| tree.when.clone()]
            .map(|part| self.rule.tree.and_then(part));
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
                let is_new =
                    was.as_ref().map_or(Expr::Integer(0), |was| is_due.clone().and(was.integer().is_zero()));
                let is_new = code.kept(Type::Boolean, is_new);
                was.iter().for_each(|was| code.store(was.clone(), 0));
                code.when(is_picked.is_zero(), |code| code.emit(Stmt::Leave(unmatched)));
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
            Test::Every(_) | Test::Random(_) | Test::EventMatched(_) | Test::ReactionMatched(_)
        );
        self.has_pulses |= is_pulse;
        let own = |word| Slot::frame(word).integer();
        match test {
            _ if is_pulse && !pulses => Expr::Integer(0),
            Test::Invalid | Test::AllGroups => Expr::Integer(1),
            Test::All(parts) | Test::Any(parts) => {
                self.joined(code, parts, matches!(test, Test::Any(_)), pulses)
            }
            Test::Not(inner) => self.test(code, inner, pulses).is_zero(),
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
                code.remembers(thing, name.span).word()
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
        }
    }

    /// Stops at the first part that gives `settling`.
    fn joined(&mut self, code: &mut Code, parts: &[Test], settling: bool, pulses: bool) -> Expr {
        let result = code.local(Type::Boolean);
        code.store(result.clone(), i64::from(settling));
        code.labelled(|code, settled| {
            for part in parts {
                let holds = self.test(code, part, pulses);
                code.when(if settling { holds } else { holds.is_zero() }, |code| {
                    code.emit(Stmt::Leave(settled))
                });
            }
            code.store(result.clone(), i64::from(!settling));
        });
        result.integer()
    }

    fn has_finished(&mut self, code: &mut Code, name: &Name) -> Expr {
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
    slot.integer().binary(Binary::And, bit).is_set()
}

/// Rules are lowered last, so a status that is still unknown is one that no group can have.
fn tested_status(code: &mut Code, name: &Name) -> usize {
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
