//! Turns scenes with loops and computed names into plain ones, before anything else is lowered.
//!
//! Each turn of a loop gets a copy of its body, with values in place of the loop's variable and of its cells. The
//! spans of a copy hold its turn, so later stages tell the copies apart and need know nothing of loops. A `PLACES` is a
//! loop through the outlines of a plan.

mod copying;
mod evaluation;
mod planning;

use crowdc_grammar::expression::ExprKind;
use crowdc_grammar::vic::tree::{Item, Module};
use crowdc_grammar::{Diagnostic, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::input::scripts::{Scripts, Tree};
use crate::input::unrolled::{Unrolled, UnrolledScene};
use crate::lower::context::unit::Unit;
use crate::{Reference, limits};
use copying::Copier;
use evaluation::Evaluator;
use planning::Planner;

/// What the scenes of a program share while they are unrolled.
struct Unrolling<'u, 'a> {
    /// It has the names of the scripts as written, and works out the constants that bounds and indices need.
    unit: &'u mut Unit<'a>,
    diagnostics: Vec<Diagnostic>,
    references: FxHashSet<Reference>,
    /// How often each piece of text has been wrong.
    mistakes: FxHashMap<Span, usize>,
    lacks_items: bool,
    /// What the loops have made so far.
    turns: usize,
    items: usize,
    values: usize,
}

/// Whether any scene has something to unroll.
pub fn is_needed(scripts: &Scripts) -> bool {
    scripts.list.iter().any(|script| matches!(&script.tree, Tree::Vic(module) if is_computed(module)))
}

fn is_computed(module: &Module) -> bool {
    !module.computed_names.is_empty()
        || !module.spaced_calls.is_empty()
        || module.items.iter().any(|item| matches!(item, Item::For(_) | Item::Table { .. } | Item::Places(_)))
        || module.expressions.0.iter().any(|it| matches!(it.kind, ExprKind::Index { .. }))
}

pub fn unroll(unit: &mut Unit) -> Unrolled {
    let scripts = unit.scripts;
    // Declaring the scripts as written finds nothing that declaring them unrolled will not.
    unit.reporter.diagnostics.clear();
    unit.reporter.references.clear();
    let mut unrolling = Unrolling {
        unit,
        diagnostics: Vec::new(),
        references: FxHashSet::default(),
        mistakes: FxHashMap::default(),
        lacks_items: false,
        turns: 0,
        items: 0,
        values: 0,
    };
    let mut scenes = Vec::new();
    for (index, script) in scripts.list.iter().enumerate() {
        let Tree::Vic(written) = &script.tree else { continue };
        if is_computed(written) {
            let mut evaluator = Evaluator::new(&mut unrolling, script, written);
            let plan = Planner::plan(&mut evaluator);
            let module = Copier::copy(&mut evaluator, &plan);
            scenes.push(UnrolledScene { script: index, module, turns: evaluator.turns });
        }
    }
    let Unrolling { diagnostics, references, lacks_items, .. } = unrolling;
    Unrolled { scenes, diagnostics, references: references.into_iter().collect(), lacks_items }
}

impl Unrolling<'_, '_> {
    /// Whether some text has been wrong in so many turns that it is not tried again.
    fn has_given_up(&self, text: Span) -> bool {
        self.mistakes.get(&text).is_some_and(|&count| count >= limits::REPEATED_MISTAKES)
    }

    /// Takes over what the unit has found in some text, in a turn.
    fn take_findings(&mut self, text: Span, turn: u32) {
        let reporter = &mut self.unit.reporter;
        self.references.extend(reporter.references.drain(..));
        for mut found in reporter.diagnostics.drain(..) {
            if found.span.file == text.file && (text.start..text.end).contains(&found.span.start) {
                found.span.turn = turn;
            }
            self.diagnostics.push(found);
        }
    }

    fn note_mistake(&mut self, text: Span) {
        *self.mistakes.entry(text).or_default() += 1;
    }

    /// Reports a mistake in some text, unless that has had enough of them.
    fn report(&mut self, text: Span, error: Diagnostic) {
        if !self.has_given_up(text) {
            self.note_mistake(text);
            self.diagnostics.push(error);
        }
    }
}
