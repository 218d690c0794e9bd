//! Conditions taken apart, so that a debugger can say why one is false.

use crate::Span;

/// A condition, split at each `&&` and `||`.
#[derive(Clone, Debug)]
pub enum Parts {
    /// Its text, and the argument for which the test function of its machine or behaviour evaluates it.
    One(Span, u32),
    Both(Box<[Parts; 2]>),
    Either(Box<[Parts; 2]>),
}
