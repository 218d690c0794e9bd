//! What is typed is compiled inside more text, which its messages must not show.

use std::sync::Arc;

use crowdc_compiler::typed::Typed;
use crowdc_compiler::{Diagnostic, Language, Source, Span};

use super::Problem;

/// The function that an order's code is compiled as.
pub const ERRAND: &str = "__order";

/// The text that was typed has lines of its own, between a first and a last one.
pub struct Wrapped {
    language: Language,
    pub whole: Arc<str>,
}

impl Wrapped {
    pub fn new(language: Language, before: &str, text: &str, after: &str) -> Wrapped {
        Wrapped { language, whole: format!("{before}\n{text}\n{after}").into() }
    }

    pub fn function(result: &str, before: &str, text: &str, after: &str) -> Wrapped {
        Wrapped::new(
            Language::Hpts,
            &format!("FUNCTION {result} {ERRAND}() {{{{ {before}"),
            text,
            &format!("{after} }}}}"),
        )
    }

    pub fn errand(&self) -> Typed {
        Typed::Errand(self.language, self.whole.clone())
    }

    /// The same problem, told of the typed text alone.
    pub fn unwrap(&self, mut problem: Problem) -> Problem {
        let (sources, diagnostics, fault) = match &mut problem {
            Problem::Scripts(sources, diagnostics) => (sources, &mut diagnostics[..], None),
            Problem::Fault(sources, fault) => (sources, &mut [][..], Some(&mut fault.span)),
            Problem::Other(_) => return problem,
        };
        let Some(file) = sources.iter().position(|source| *source.text == *self.whole) else {
            return problem;
        };
        let (start, end) =
            (self.whole.find('\n').map_or(0, |at| at + 1), self.whole.rfind('\n').unwrap_or(0));
        let mut all = sources.to_vec();
        all[file] = Source::new(all[file].name.clone(), self.whole[start..end].into());
        *sources = all.into();
        let is_own = |span: Span| span.file.0 as usize == file;
        let shift = |span: &mut Span| {
            if is_own(*span) {
                [span.start, span.end] =
                    [span.start, span.end].map(|at| ((at as usize).clamp(start, end) - start) as u32);
            }
        };
        for found in diagnostics {
            if found.code == "syntax" && is_own(found.span) && found.span.start as usize > end {
                *found = Diagnostic::error("syntax", found.span, "this ends too soon");
            }
            found.related.iter_mut().map(|(span, _)| span).chain([&mut found.span]).for_each(shift);
        }
        fault.into_iter().for_each(shift);
        problem
    }
}
