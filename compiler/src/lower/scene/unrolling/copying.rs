//! Copies a scene's items for their turns, with plain values and names in place of those that are computed.

use crowdc_grammar::expression::{Expr, ExprId, ExprKind};
use crowdc_grammar::table::{Cell, Value};
use crowdc_grammar::turns::Turns;
use crowdc_grammar::vic::tree::{Drawn, Item, Module, Place, Places};
use crowdc_grammar::vic::walk::{Visitor, Walk};
use crowdc_grammar::{Diagnostic, Name, Span};

use super::evaluation::{Evaluator, Wrong};
use super::planning::Plan;
use crate::limits;

pub struct Copier<'c, 'e, 'u, 'a> {
    evaluator: &'c mut Evaluator<'e, 'u, 'a>,
    module: Module,
    /// Whether a name in the present item could not be worked out.
    lacks_name: bool,
}

impl Copier<'_, '_, '_, '_> {
    pub fn copy(evaluator: &mut Evaluator, plan: &Plan) -> Module {
        let written = evaluator.written;
        let module = Module {
            items: Vec::with_capacity(plan.len()),
            comments: written.comments.clone(),
            skipped_words: written.skipped_words.clone(),
            ..Module::default()
        };
        let mut copier = Copier { evaluator, module, lacks_name: false };
        for &(turn, index) in plan {
            if turn != 0 && copier.evaluator.shared.values > limits::LOOP_VALUES {
                continue;
            }
            let before = copier.module.expressions.0.len();
            let mut item = match &written.items[index] {
                Item::Places(places) => Item::Place(drawn_place(places, &copier.evaluator.turns, turn)),
                other => other.clone(),
            };
            copier.evaluator.turn = turn;
            item.walk(&mut copier);
            if std::mem::take(&mut copier.lacks_name) {
                copier.evaluator.shared.lacks_items = true;
            } else {
                copier.module.items.push(item);
            }
            copier.count_values(before);
        }
        copier.module
    }

    /// Counts the values that a turn has added to the first `before`.
    fn count_values(&mut self, before: usize) {
        let Evaluator { shared, turns, turn, .. } = &mut *self.evaluator;
        let Some(turn) = turns.around(*turn).next() else { return };
        shared.values += self.module.expressions.0.len() - before;
        if shared.values > limits::LOOP_VALUES {
            let message =
                format!("with this loop, the scene's loops make more than {} values", limits::LOOP_VALUES);
            let error = Diagnostic::error("too-large", turns.loops[turn.of as usize].variable.span, message);
            shared.diagnostics.push(error.help("make the loops shorter"));
            shared.lacks_items = true;
        }
    }

    fn add(&mut self, kind: ExprKind, span: Span) -> ExprId {
        let all = &mut self.module.expressions.0;
        all.push(Expr { kind, span: self.evaluator.in_turn(span) });
        ExprId(all.len() as u32 - 1)
    }

    fn copy_expression(&mut self, id: ExprId) -> ExprId {
        let Expr { kind, span } = &self.evaluator.written.expressions[id];
        let kind = match (self.evaluator.cell(id).map(|cell| cell.map(literal)), kind) {
            (Some(cell), _) => cell,
            (_, ExprKind::Name(word)) => Ok(self.word(word, *span)),
            (_, ExprKind::Index { base, .. }) if self.is_stem(*base) => {
                self.evaluator.name(id).map(ExprKind::Name)
            }
            (_, &ExprKind::Point { x, height, y }) => {
                self.point([x].into_iter().chain(height).chain([y]), *span)
            }
            _ => {
                let mut copy = kind.clone();
                copy.walk(self);
                Ok(copy)
            }
        };
        self.add(kind.unwrap_or(ExprKind::Invalid), *span)
    }

    fn word(&mut self, word: &str, span: Span) -> ExprKind {
        match self.evaluator.variable(word, span) {
            Some(turn) => ExprKind::Integer(turn.value),
            None => ExprKind::Name(word.into()),
        }
    }

    /// Whether an index after the expression makes a name. After a table, or an array of a `.hpts` file, it picks an item.
    fn is_stem(&mut self, id: ExprId) -> bool {
        match &self.evaluator.written.expressions[id].kind {
            ExprKind::Name(word) => {
                let unit = &self.evaluator.shared.unit;
                unit.symbols.values.get(self.evaluator.script, word).is_none()
                    && unit.top_values.scene.table_names.get(word).is_none()
            }
            ExprKind::Index { base, .. } => self.is_stem(*base),
            _ => self.evaluator.cell(id).is_some(),
        }
    }

    /// A point. A coordinate like `a (b)` is two, unless `a` names a function.
    fn point(&mut self, written: impl Iterator<Item = ExprId>, span: Span) -> Result<ExprKind, Wrong> {
        let module = self.evaluator.written;
        let mut coordinates = Vec::new();
        for id in written {
            match &module.expressions[id].kind {
                ExprKind::Call { callee, arguments } if self.is_coordinate(callee) => {
                    let first = match module.computed_names.get(&callee.span.start) {
                        Some(&computed) => self.copy_expression(computed),
                        None => {
                            let word = self.word(&callee.text, callee.span);
                            self.add(word, callee.span)
                        }
                    };
                    coordinates.extend([first, self.copy_expression(arguments[0])]);
                }
                _ => coordinates.push(self.copy_expression(id)),
            }
        }
        match coordinates[..] {
            [x, y] => Ok(ExprKind::Point { x, height: None, y }),
            [x, height, y] => Ok(ExprKind::Point { x, height: Some(height), y }),
            _ => {
                let message =
                    format!("a point has 2 or 3 coordinates, but this one has {}", coordinates.len());
                let error = Diagnostic::error("bad-point", span, message);
                Err(self.evaluator.fail(error.help("write `(x y)` or `(x height y)`")))
            }
        }
    }

    fn is_coordinate(&self, callee: &Name) -> bool {
        let unit = &self.evaluator.shared.unit;
        self.evaluator.written.spaced_calls.contains(&callee.span.start)
            && unit.symbols.callables.get(self.evaluator.script, &callee.text).is_none()
            && unit.options.builtins.named(&callee.text.to_lowercase()).is_none()
    }
}

impl Visitor for Copier<'_, '_, '_, '_> {
    fn name(&mut self, name: &mut Name) {
        if let Some(&id) = self.evaluator.written.computed_names.get(&name.span.start) {
            match self.evaluator.name(id) {
                Ok(text) => name.text = text,
                Err(Wrong) => self.lacks_name = true,
            }
        }
        self.span(&mut name.span);
    }

    fn value(&mut self, id: &mut ExprId) {
        *id = self.copy_expression(*id);
    }

    fn span(&mut self, span: &mut Span) {
        *span = self.evaluator.in_turn(*span);
    }
}

/// The place that a turn of a `PLACES` makes.
fn drawn_place(Places { file, height, each }: &Places, turns: &Turns, turn: u32) -> Place {
    let turn = turns.list[turn as usize - 1];
    let index = turn.value as usize;
    let name = Name { text: turns.loops[turn.of as usize].places[index].clone(), span: each.name.span };
    Place {
        name,
        drawn: Some(Drawn { index, height: *height, thickness: file.thickness, placement: file.placement }),
        ..each.clone()
    }
}

/// A cell as it would be written in its place.
fn literal(cell: &Cell) -> ExprKind {
    match cell.value {
        Value::Integer(number) => ExprKind::Integer(number),
        Value::Float(number) => ExprKind::Float(number),
        Value::Boolean(truth) => ExprKind::Boolean(truth),
        _ => cell.name().map_or_else(|| ExprKind::String(cell.text.to_string()), ExprKind::Name),
    }
}
