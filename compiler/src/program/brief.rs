//! What the runtime needs to know for the lints that it runs on the navmesh.

use std::ops::Range;

use super::allowed::Allowed;
use crate::{Diagnostic, Span};

#[derive(Clone, Debug, Default)]
pub struct Brief {
    pub allowed: Allowed,
    /// The places that need ground, each with its name's span. A mere landmark may lie in a wall.
    pub places: Vec<(u32, Span)>,
    /// The compiler's warnings about the plan, which a report repeats.
    pub doubts: Vec<Diagnostic>,
    /// The walks, in the order of their groups, and then the others.
    pub walks: Vec<Walk>,
}

/// Somewhere in the scripts, people are sent to a place.
#[derive(Clone, Debug)]
pub struct Walk {
    /// The place, or those of a tag, of which any will do.
    pub places: Vec<u32>,
    pub tag: Option<u32>,
    pub span: Span,
    /// The groups that alone can be sent by that text: one, or those of a `CROWD`. Otherwise anybody may be meant.
    pub groups: Option<Range<usize>>,
    /// Whether every member of those groups is sent. If code sends them, it may choose who goes.
    pub is_for_all: bool,
    /// Whether it stands in an `if`.
    pub is_conditional: bool,
    /// If anybody may be meant: the groups that `RUNS` the machine in which the text stands.
    pub runners: Vec<Range<usize>>,
}

impl Brief {
    /// Whether a warning says that the plan may have been misread.
    pub fn is_of_plan(warning: &Diagnostic) -> bool {
        ["passed-over", "plan-size", "in-wall"].contains(&warning.code)
    }
}
