//! Puts unrolled scenes in the place of those that are written, and leads what is found in them back to the text.

use crowdc_grammar::turns::Turns;
use crowdc_grammar::vic::tree::Module;
use rustc_hash::FxHashSet;

use super::scripts::{Scripts, Tree};
use crate::notes::Notes;
use crate::typed::{self, Fate, Typed};
use crate::{Diagnostic, Reference, Source, Span};

pub(crate) struct Unrolled {
    pub scenes: Vec<UnrolledScene>,
    pub diagnostics: Vec<Diagnostic>,
    /// Those in bounds and indices, and those to tables and loops' variables. The unrolled scenes lack them.
    pub references: Vec<Reference>,
    /// Whether a mistake has cost an item, which may have declared any name.
    pub lacks_items: bool,
}

pub(crate) struct UnrolledScene {
    /// An index into `Scripts::list`.
    pub script: usize,
    pub module: Module,
    pub turns: Turns,
}

impl Unrolled {
    /// Moves the scenes into the scripts. Gives the fates of the typed texts, which may replace what a loop declares.
    pub fn install(&mut self, scripts: &mut Scripts, sources: &mut [Source], typed: &[Typed]) -> Vec<Fate> {
        for UnrolledScene { script, module, turns } in self.scenes.drain(..) {
            scripts.add_runs(&module);
            let script = &mut scripts.list[script];
            script.written = Some(std::mem::replace(&mut script.tree, Tree::Vic(module)));
            sources[script.file.0 as usize].turns = turns.into();
        }
        scripts.incomplete |= self.lacks_items;
        scripts.damaged |= self.lacks_items || !self.diagnostics.is_empty();
        let fates;
        (scripts.items, fates) = typed::arrange(&scripts.list, typed);
        fates
    }
}

/// Makes references and notes point at names that are written out: the cell that a name comes from, or the `gate` of
/// `gate[i]`.
pub(crate) fn lead_back(references: &mut Vec<Reference>, notes: &mut Notes, sources: &[Source]) {
    let written = |span: Span| {
        let source = &sources[span.file.0 as usize];
        let stem = source.text[span.start as usize..span.end as usize].find('[');
        let end = stem.map_or(span.end, |length| span.start + length as u32);
        source.turns.cell_at(span).map_or(Span::new(span.file, span.start, end), |cell| cell.span)
    };
    for Reference { used, declared } in references.iter_mut() {
        (*used, *declared) = (written(*used), written(*declared));
    }
    references.sort_unstable();
    references.dedup();
    let mut seen = FxHashSet::default();
    notes.words.retain_mut(|(span, word)| {
        *span = written(*span);
        seen.insert((*span, *word))
    });
    for (span, _) in &mut notes.types {
        *span = written(*span);
    }
}
