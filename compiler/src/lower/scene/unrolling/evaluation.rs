//! Works out, in one turn, what a loop's variables, cells, bounds and computed names stand for.

use crowdc_grammar::expression::{ExprId, ExprKind};
use crowdc_grammar::table::{self, Cell};
use crowdc_grammar::turns::{Turn, Turns};
use crowdc_grammar::vic::tree::Module;
use crowdc_grammar::{Diagnostic, MAX_NAME_LENGTH, Span};

use super::Unrolling;
use crate::input::scripts::Script;
use crate::lower::code::Code;
use crate::lower::context::value::Value;
use crate::{Reference, Type};

pub struct Evaluator<'e, 'u, 'a> {
    pub shared: &'e mut Unrolling<'u, 'a>,
    pub script: &'a Script,
    pub written: &'a Module,
    pub turns: Turns,
    /// The present turn, or 0 outside all loops.
    pub turn: u32,
}

/// The mistake in it has been reported.
pub struct Wrong;

impl<'e, 'u, 'a> Evaluator<'e, 'u, 'a> {
    pub fn new(shared: &'e mut Unrolling<'u, 'a>, script: &'a Script, written: &'a Module) -> Self {
        Evaluator { shared, script, written, turns: Turns::default(), turn: 0 }
    }

    pub fn in_turn(&self, text: Span) -> Span {
        Span { turn: self.turn, ..text }
    }

    pub fn fail(&mut self, error: Diagnostic) -> Wrong {
        self.shared.report(error.span, Diagnostic { span: self.in_turn(error.span), ..error });
        Wrong
    }

    /// The turn of the innermost loop whose variable has that name.
    pub fn variable(&mut self, word: &str, used: Span) -> Option<Turn> {
        let name_of = |turn: &Turn| &self.turns.loops[turn.of as usize].variable;
        let is_named = |turn: &Turn| {
            let own = &name_of(turn).text;
            own.eq_ignore_ascii_case(word) || !word.is_ascii() && own.to_lowercase() == word.to_lowercase()
        };
        let turn = self.turns.around(self.turn).find(is_named)?;
        self.shared.references.insert(Reference { used, declared: name_of(&turn).span });
        Some(turn)
    }

    /// The cell that an expression reads, if it is a `row.column`.
    pub fn cell(&mut self, id: ExprId) -> Option<Result<&Cell, Wrong>> {
        let expressions = &self.written.expressions;
        let span = expressions[id].span;
        let ExprKind::Field { base, field } = &expressions[id].kind else { return None };
        let ExprKind::Name(row) = &expressions[*base].kind else { return None };
        if !self.turns.cells.contains_key(&span) {
            let of = self.variable(row, expressions[*base].span)?.of as usize;
            if self.shared.has_given_up(span) {
                return Some(Err(Wrong));
            }
            let column = match &self.turns.loops[of].table {
                Some(table) => table.column(field).map(|index| (index, table.columns[index].name.span)),
                None => Err(counts_numbers(row, span).into()),
            };
            match column {
                Ok((column, declared)) => {
                    self.shared.references.insert(Reference { used: field.span, declared });
                    self.turns.cells.insert(span, (of, column));
                }
                Err(error) => {
                    self.shared.report(span, *error);
                    return Some(Err(Wrong));
                }
            }
        }
        let cell = self.turns.cell_at(self.in_turn(span))?;
        Some(match cell.problem(&field.text) {
            Some(problem) => {
                self.shared.report(span, problem.related(span, "the cell is read here"));
                Err(Wrong)
            }
            None => Ok(cell),
        })
    }

    /// A bound or an index. `what` names it in messages.
    pub fn whole_number(&mut self, id: ExprId, what: &str) -> Result<i64, Wrong> {
        let span = self.written.expressions[id].span;
        if self.shared.has_given_up(span) {
            return Err(Wrong);
        }
        let mut given = Vec::new();
        self.gather_values(id, &mut given)?;
        let mut code = Code::new(self.shared.unit, self.script);
        code.given = given;
        let number = code.whole_number(id, what);
        self.shared.take_findings(span, self.turn);
        number.ok_or_else(|| {
            self.shared.note_mistake(span);
            Wrong
        })
    }

    /// Finds the variables and cells in an expression.
    fn gather_values(&mut self, id: ExprId, given: &mut Vec<(ExprId, Value)>) -> Result<(), Wrong> {
        let expression = &self.written.expressions[id];
        if let Some(cell) = self.cell(id) {
            let (value, text) = cell.map(|cell| (cell.value, cell.text.clone()))?;
            given.push((
                id,
                match value {
                    table::Value::Integer(number) => Value::new(Type::Integer, number),
                    table::Value::Float(number) => Value::new(Type::Float, number),
                    table::Value::Boolean(truth) => Value::new(Type::Boolean, i64::from(truth)),
                    _ => Value::new(Type::String, self.shared.unit.pools.string(&text) as i64),
                },
            ));
        } else if let ExprKind::Name(word) = &expression.kind {
            let turn = self.variable(word, expression.span);
            given.extend(turn.map(|turn| (id, Value::new(Type::Integer, turn.value))));
        } else {
            let mut operands = Vec::new();
            expression.kind.for_each_operand(|operand| operands.push(operand));
            for operand in operands {
                self.gather_values(operand, given)?;
            }
        }
        Ok(())
    }

    /// The name that is written like `gate[i]` or `row.origin`.
    pub fn name(&mut self, id: ExprId) -> Result<String, Wrong> {
        let expression = &self.written.expressions[id];
        let span = expression.span;
        if let Some(cell) = self.cell(id) {
            let (name, text) = cell.map(|cell| (cell.name(), cell.text.clone()))?;
            return name.ok_or_else(|| self.fail(no_name(&text, span)));
        }
        let name = match &expression.kind {
            ExprKind::Name(stem) => return Ok(stem.clone()),
            &ExprKind::Index { base, index } => format!("{}_{}", self.name(base)?, self.suffix(index)?),
            ExprKind::Field { base, .. } => return Err(self.no_row(*base)),
            _ => return Err(Wrong),
        };
        if name.chars().count() > MAX_NAME_LENGTH {
            let message = format!("this makes a name of more than {MAX_NAME_LENGTH} characters");
            return Err(self.fail(Diagnostic::error("name-too-long", span, message).help("shorten the name")));
        }
        Ok(name)
    }

    /// What an index adds to a name: a whole number, or the word in a cell.
    fn suffix(&mut self, id: ExprId) -> Result<String, Wrong> {
        let span = self.written.expressions[id].span;
        if let Some(cell) = self.cell(id).transpose()?.filter(|cell| cell.value == table::Value::Text) {
            let (word, text) = (cell.word(), cell.text.clone());
            return word.ok_or_else(|| self.fail(no_name(&text, span)));
        }
        let number = self.whole_number(id, "an index")?;
        if number < 0 {
            let message = format!("an index of a name must be at least 0, not {number}");
            return Err(self.fail(Diagnostic::error("bad-value", span, message)));
        }
        Ok(number.to_string())
    }

    fn no_row(&mut self, base: ExprId) -> Wrong {
        let base = &self.written.expressions[base];
        let word = if let ExprKind::Name(word) = &base.kind { word.as_str() } else { "" };
        if !self.shared.unit.reporter.is_suppressed(word) {
            let rows = self.turns.around(self.turn).map(|turn| &self.turns.loops[turn.of as usize]);
            let error = Diagnostic::error("unknown-name", base.span, "this is not the row of a table")
                .help("a name can be read from a cell, as `row.origin`, within `FOR row IN table`")
                .suggest(word, rows.map(|it| it.variable.text.as_str()));
            self.shared.report(base.span, error);
        }
        Wrong
    }
}

fn counts_numbers(variable: &str, span: Span) -> Diagnostic {
    Diagnostic::error("unknown-field", span, format!("`{variable}` is a number, so it has no columns"))
        .help("a loop goes through the rows of a `TABLE` as `FOR row IN table`")
}

fn no_name(text: &str, span: Span) -> Diagnostic {
    let shown = &text[..text.floor_char_boundary(40)];
    Diagnostic::error("bad-table", span, format!("expected a name, found `{}`", shown.escape_debug()))
        .help("a name is a letter, and then letters, digits, spaces, hyphens and `_`")
}
