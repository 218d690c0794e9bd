//! Warnings about scripts that compile, but will not do what their author expects.
//!
//! The lints here need only the scripts. The runtime runs those that need the navmesh, from a [`Brief`].

mod allow;
mod attributes;
mod dead_transitions;
mod events;
mod graph;
mod guards;
mod machines;
mod plan_size;
mod timegates;
mod unused;
mod uses;
mod walks;
mod warnings;

pub use crate::program::allowed::{Allowed, WARNINGS};
pub use crate::program::brief::{Brief, Walk};

use crate::analysis::Analysis;
use crate::{Diagnostic, Severity};
use warnings::Warnings;

/// Gives the warnings, and what the runtime needs for its own.
pub(crate) fn lint(analysis: &Analysis) -> (Vec<Diagnostic>, Brief) {
    let (allowed, found) = allow::read_allowed(analysis.scripts, analysis.sources);
    let mut warnings = Warnings { analysis, allowed: &allowed, found };
    let errors = analysis.diagnostics.iter().filter(|found| found.severity == Severity::Error);
    let mut errors: Vec<_> = errors.map(|error| error.span).collect();
    errors.sort_unstable();
    let mut brief = Brief::default();
    if !analysis.may_hide_errors {
        machines::lint(analysis, &errors, &mut warnings);
    }
    // These look at all the scripts together, so any error could mislead them.
    if !analysis.may_hide_errors && errors.is_empty() {
        let uses = uses::Uses::new(analysis);
        events::lint(analysis, &uses, &mut warnings);
        unused::lint(analysis, &uses, &mut warnings);
        attributes::lint(analysis, &mut warnings);
        plan_size::lint(analysis, &mut warnings);
        brief = walks::brief(analysis, &uses);
    }
    (warnings.found, Brief { allowed, ..brief })
}
