//! A float as scripts show it.

use std::fmt;

/// A float with at most six decimals, and no trailing zeros.
pub struct Decimal(pub f64);

impl fmt::Display for Decimal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let fixed = format!("{:.6}", self.0);
        let trimmed =
            if self.0.is_finite() { fixed.trim_end_matches('0').trim_end_matches('.') } else { &fixed };
        f.write_str(if trimmed == "-0" { "0" } else { trimmed })
    }
}
