//! Puts the rules in order, lays out a group's frame, and makes the functions that test them.

use crowdc_grammar::expression::ExprId;
use crowdc_grammar::vic::tree::{Item, Test};
use rustc_hash::FxHashMap;

use super::matching::{RuleLowering, SharedTests, WrittenRule};
use super::reactions::{Answers, lower_reactions};
use crate::crowd::{Chapter, Rule, words};
use crate::frame::{Content, Layout};
use crate::input::scripts::Scripts;
use crate::ir::{self, Area, Binary, Block, Checked, Expr, Host, Register, Slot, Stmt};
use crate::lower::code::Code;
use crate::lower::context::pools::Pools;
use crate::lower::context::symbols::Symbols;
use crate::lower::context::unit::Unit;
use crate::{Program, Type};

fn written_rules<'a>(
    answers: &Answers,
    scripts: &'a Scripts,
    symbols: &Symbols,
    pools: &mut Pools,
) -> Vec<WrittenRule<'a>> {
    let mut undeclared: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for (&event, reactions) in answers {
        if symbols.events.get(&pools.events[event - 1]).is_none() {
            undeclared.entry(reactions[0]).or_default().push(event);
        }
    }
    let mut written = Vec::new();
    let mut after = 0;
    let mut reactions = 0;
    for (script, item) in scripts.vic_items() {
        match item {
            Item::Scenario(_) => after += 1,
            Item::Event(tree) => {
                written.push(WrittenRule {
                    script,
                    tree: Some(tree),
                    event: pools.event(&tree.name.text),
                    span: tree.name.span,
                    after,
                });
            }
            Item::Reaction(tree) => {
                let mut events = undeclared.remove(&reactions).unwrap_or_default();
                events.sort_unstable();
                written.extend(events.into_iter().map(|event| WrittenRule {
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

pub fn lower_rules(unit: &mut Unit) {
    let answers = lower_reactions(unit);
    unit.events_are_known = true;
    let written = written_rules(&answers, unit.scripts, &unit.symbols, &mut unit.pools);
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
        layout.push(key, Content::Events { words: unit.event_words }, unit.event_words);
    }
    unit.program.crowd.event_words = unit.event_words;
    for chapter in written.chunk_by(|a, b| a.after == b.after) {
        lower_chapter(unit, chapter, &answers, &mut layout);
    }
    unit.program.crowd.layout = unit.program.add_layout(layout);
}

fn lower_chapter<'a>(unit: &mut Unit<'a>, rules: &[WrittenRule<'a>], answers: &Answers, layout: &mut Layout) {
    let WrittenRule { script, span, after, .. } = rules[0];
    let [shared, each] = [(); 2].map(|()| unit.program.reserve_function());
    let number = unit.program.crowd.chapters.len();
    unit.program.crowd.chapters.push(Chapter { after, shared, each, span });

    // What is the same for all groups is worked out once, into globals of its own.
    let mut known = FxHashMap::default();
    let mut code = Code::new(unit, script);
    for rule in rules {
        code.script = rule.script;
        let tests = rule.tree.into_iter().flat_map(|tree| tree.who.iter().chain(&tree.when));
        for test in tests {
            share_tests(&mut code, test, rule, &mut known);
        }
    }
    code.finish(shared, format!("RULES#{number}.shared"));

    let mut code = Code::new(unit, script);
    code.tests_group = true;
    let first = code.parameter(Type::Integer, span).value().word();
    for rule in rules {
        code.script = rule.script;
        let index = code.unit.program.crowd.rules.len() as i64;
        let reactions = answers.get(&rule.event).cloned().unwrap_or_default();
        code.unit.program.crowd.rules.push(Rule { event: rule.event as u32, reactions, holds: None });
        let mut lowering = RuleLowering::new(rule, &known, layout);
        code.when(first.clone().binary(Binary::LessOrEqual, index), |code| {
            code.scoped(|code| lowering.lower(code, index))
        });
    }
    code.return_integer(0);
    code.finish(each, format!("RULES#{number}"));
}

fn share_tests(code: &mut Code, test: &Test, rule: &WrittenRule, known: &mut SharedTests) {
    let (id, (block, holds)) = match *test {
        Test::All(ref parts) | Test::Any(ref parts) => {
            for part in parts {
                share_tests(code, part, rule, known);
            }
            return;
        }
        Test::Not(ref inner) => return share_tests(code, inner, rule, known),
        Test::Every(id) => (id, code.captured(|code| lower_every(code, id))),
        Test::Random(id) => (id, code.captured(|code| code.scoped(|code| lower_random(code, id)))),
        Test::Condition(id) => (id, code.captured(|code| code.scoped(|code| code.condition(id)))),
        _ => return,
    };
    if !reads_own_group(&code.unit.program, &block) {
        let key = format!("{}#{}", code.unit.pools.events[rule.event - 1], known.len());
        let offset =
            code.unit.program.layouts[Program::GLOBALS.0 as usize].push_values(key, Type::Boolean, 1);
        code.append(block);
        code.store(Slot::at(Area::Globals, offset), holds);
        known.insert(code.syntax(id).span, Slot::at(Area::Globals, offset).integer());
    }
}

fn lower_every(code: &mut Code, id: ExprId) -> Expr {
    let seconds = code.number_in(id, "EVERY", 0.0..=f64::INFINITY).unwrap_or(0.0);
    let period = code.unit.program.scene.steps(seconds).max(1) as i64;
    let site = code.unit.program.site(code.syntax(id).span);
    Register::Step
        .integer()
        .not_zero()
        .and(Register::Step.integer().checked(Checked::Remainder, period, site).equals_zero())
}

fn lower_random(code: &mut Code, id: ExprId) -> Expr {
    let mean = code.number_in(id, "RANDOM", 0.0..=f64::INFINITY).unwrap_or(0.0);
    code.host(Host::Draw, [], code.syntax(id).span);
    code.result(Type::Float).word().binary(Binary::FloatLess, code.unit.program.scene.dt / mean)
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
