//! Puts the rules in order, lays out a group's frame, and makes the functions that test them.

use crowdc_grammar::Span;
use crowdc_grammar::expression::ExprId;
use crowdc_grammar::vic::tree::{self, Item, Test};
use rustc_hash::FxHashMap;

use super::matching::Tester;
use super::reactions::Answers;
use crate::crowd::{Chapter, Rule, words};
use crate::frame::{Content, Layout};
use crate::ir::{self, Area, Binary, Block, Checked, Expr, Host, Register, Slot, Stmt};
use crate::lower::Unit;
use crate::lower::code::Code;
use crate::scripts::Script;
use crate::{Program, Type};

/// A rule as it is written. An event that only a reaction names has no tree.
pub(super) struct Written<'a> {
    script: &'a Script,
    pub tree: Option<&'a tree::Event>,
    pub event: usize,
    span: Span,
    after: usize,
}

impl<'a> Unit<'a> {
    pub(super) fn lower_rules(&mut self) {
        let answers = self.lower_reactions();
        self.events_are_known = true;
        let written = self.written_rules(&answers);
        let mut layout = Layout { name: "GROUP".into(), size: words::GROUP, ..Layout::default() };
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
        code.tests_group = true;
        let first = code.parameter(Type::Integer, span).value().word();
        for rule in rules {
            code.script = rule.script;
            let index = code.unit.program.crowd.rules.len() as i64;
            let reactions = answers.get(&rule.event).cloned().unwrap_or_default();
            code.unit.program.crowd.rules.push(Rule { event: rule.event as u32, reactions });
            let mut tester = Tester::new(rule, &known, layout);
            code.when(first.clone().binary(Binary::LessOrEqual, index), |code| {
                code.scoped(|code| tester.lower(code, index))
            });
        }
        code.give(0);
        code.finish(each, format!("RULES#{number}"));
    }
}

/// Tests that have been evaluated already, by their spans.
pub(super) type Known = FxHashMap<Span, Expr>;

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
            .not_zero()
            .and(Register::Step.integer().checked(Checked::Remainder, period, site).equals_zero())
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
