//! Lists the turns of a scene's loops. Nothing is copied yet, so a loop past the limits is refused quickly.

use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

use crowdc_grammar::table::Table;
use crowdc_grammar::turns::{self, Turn};
use crowdc_grammar::vic::tree::{self, Item, Loop};
use crowdc_grammar::{Diagnostic, Name};
use rustc_hash::FxHashMap;

use super::evaluation::{Evaluator, Wrong};
use crate::{Reference, limits};

/// The copies to make, in order: the turn, and the index of the item as written.
pub type Plan = Vec<(u32, usize)>;

pub struct Planner<'p, 'e, 'u, 'a> {
    evaluator: &'p mut Evaluator<'e, 'u, 'a>,
    /// For the item that begins each loop: its index in `Turns::loops`, and the item that ends it.
    loops: FxHashMap<usize, (usize, usize)>,
    plan: Plan,
}

/// The loops are past a limit, which has been reported.
struct TooLarge;

impl Planner<'_, '_, '_, '_> {
    pub fn plan(evaluator: &mut Evaluator) -> Plan {
        let items = &evaluator.written.items;
        let mut planner = Planner { evaluator, loops: FxHashMap::default(), plan: Plan::new() };
        planner.declare_loops();
        let mut at = 0;
        while at < items.len() {
            let end = planner.loops.get(&at).map_or(at, |&(_, end)| end) + 1;
            let before = planner.plan.len();
            if planner.add_items(at..end, 0).is_err() {
                planner.plan.truncate(before);
                planner.evaluator.shared.lacks_items = true;
            }
            at = end;
        }
        planner.plan
    }

    fn declare_loops(&mut self) {
        let written = self.evaluator.written;
        let mut open = Vec::new();
        for (at, item) in written.items.iter().enumerate() {
            match item {
                Item::For(head) => {
                    open.push((at, self.evaluator.turns.loops.len()));
                    let table = match &head.range {
                        tree::Range::Rows(name) => self.table(name),
                        tree::Range::Numbers(..) => None,
                    };
                    self.evaluator.turns.loops.push(turns::Loop {
                        variable: head.variable.clone(),
                        table,
                        places: Vec::new(),
                    });
                }
                Item::Places(tree::Places { each, .. }) => {
                    let drawn = self.evaluator.shared.unit.scripts.places.get(&each.name.span);
                    let places = drawn.into_iter().flatten().map(|place| place.name.clone()).collect();
                    let loops = &mut self.evaluator.turns.loops;
                    self.loops.insert(at, (loops.len(), at));
                    loops.push(turns::Loop { variable: each.name.clone(), table: None, places });
                }
                Item::End(_) => self.loops.extend(open.pop().map(|(head, index)| (head, (index, at)))),
                _ => {}
            }
        }
    }

    fn table(&mut self, name: &Name) -> Option<Arc<Table>> {
        let shared = &mut *self.evaluator.shared;
        let scene = &shared.unit.top_values.scene;
        let Some((index, declared)) =
            scene.table_names.get(&name.text).zip(scene.table_names.span(&name.text))
        else {
            let help = match shared.unit.symbols.scene_constants.get(&name.text) {
                Some(_) => format!("to count up to the constant, write `1..{}`", name.text),
                None => format!("declare it, as in `TABLE {0} FILE \"{0}.csv\"`", name.text),
            };
            let error =
                Diagnostic::error("unknown-name", name.span, format!("there is no table `{}`", name.text));
            shared
                .unit
                .reporter
                .report_unknown(&name.text, error.help(help), || scene.table_names.words().collect());
            shared.take_findings(name.span, 0);
            return None;
        };
        shared.references.insert(Reference { used: name.span, declared });
        scene.tables[index].clone()
    }

    fn add_items(&mut self, items: Range<usize>, turn: u32) -> Result<(), TooLarge> {
        let mut at = items.start;
        while at < items.end {
            if let Item::For(head) = &self.evaluator.written.items[at] {
                let (index, end) = self.loops[&at];
                self.add_loop(head, index, at + 1..end, turn)?;
                at = end;
            } else if let Item::Places(_) = &self.evaluator.written.items[at] {
                // Within a loop it is a mistake, which has been reported.
                self.evaluator.shared.lacks_items |= turn != 0;
                if turn == 0 {
                    self.add_places(at);
                }
            } else {
                self.evaluator.shared.items += usize::from(turn != 0);
                self.plan.push((turn, at));
            }
            at += 1;
        }
        Ok(())
    }

    fn add_places(&mut self, item: usize) {
        let (index, _) = self.loops[&item];
        let turns = &mut self.evaluator.turns;
        for value in 0..turns.loops[index].places.len() as i64 {
            turns.list.push(Turn { outer: 0, of: index as u32, value });
            self.plan.push((turns.list.len() as u32, item));
        }
    }

    fn add_loop(
        &mut self,
        head: &Loop,
        index: usize,
        body: Range<usize>,
        outer: u32,
    ) -> Result<(), TooLarge> {
        self.evaluator.turn = outer;
        let Ok(values) = self.values(head, index) else {
            self.evaluator.shared.lacks_items = true;
            return Ok(());
        };
        let count = (i128::from(*values.end()) - i128::from(*values.start()) + 1).max(0);
        if count > (limits::TURNS - self.evaluator.shared.turns) as i128 {
            return Err(self.refuse(head, format!("more than {} turns", limits::TURNS)));
        }
        self.evaluator.shared.turns += count as usize;
        for value in values {
            let turns = &mut self.evaluator.turns.list;
            turns.push(Turn { outer, of: index as u32, value });
            let turn = turns.len() as u32;
            self.add_items(body.clone(), turn)?;
            if self.evaluator.shared.items > limits::LOOP_ITEMS {
                return Err(self.refuse(head, format!("more than {} declarations", limits::LOOP_ITEMS)));
            }
        }
        Ok(())
    }

    fn values(&mut self, head: &Loop, index: usize) -> Result<RangeInclusive<i64>, Wrong> {
        match head.range {
            tree::Range::Numbers(first, last) => {
                let [first, last] = [first, last].map(|id| self.evaluator.whole_number(id, "a loop's bound"));
                Ok(first?..=last?)
            }
            tree::Range::Rows(_) => {
                let table = self.evaluator.turns.loops[index].table.as_ref().ok_or(Wrong)?;
                Ok(1..=table.rows as i64)
            }
        }
    }

    fn refuse(&mut self, head: &Loop, excess: String) -> TooLarge {
        let diagnostics = &mut self.evaluator.shared.diagnostics;
        if diagnostics.iter().all(|found| found.code != "too-large") {
            let message = format!("with this loop, the scene's loops make {excess}");
            diagnostics
                .push(Diagnostic::error("too-large", head.span, message).help("make the loops shorter"));
        }
        TooLarge
    }
}
