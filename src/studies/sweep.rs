//! The options of a study: every mix of some constants' values.

use std::fmt;

use serde::{Serialize, Serializer};

use crate::{Error, ErrorKind, Scripts};

/// Some constants, and the values to try for each. With no constants, it has one option.
///
/// ```
/// let sweep = crowdc::Sweep::new().vary("doors", ["1", "2"])?.vary("width", ["0.9", "1.2"])?;
/// assert_eq!(sweep.options()[1].to_string(), "doors=1 width=1.2");
/// # Ok::<(), crowdc::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[must_use]
pub struct Sweep(Vec<(String, Vec<String>)>);

/// One option of a [`Sweep`]: each constant's name, with its value as written in a script. It serialises as a map.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Constants(pub Vec<(String, String)>);

impl Sweep {
    /// The most options that a sweep can have.
    pub const MAX_OPTIONS: usize = 1_000;

    /// Starts with no constants.
    pub fn new() -> Sweep {
        Sweep::default()
    }

    /// Adds a `CONST`, with its values written as in a script.
    pub fn vary(mut self, name: &str, values: impl IntoIterator<Item: Into<String>>) -> Result<Sweep, Error> {
        let values: Vec<String> = values.into_iter().map(Into::into).take(Sweep::MAX_OPTIONS + 1).collect();
        let why = if self.names().any(|other| other == name) {
            format!("`{name}` is swept twice")
        } else if values.is_empty() || values.iter().any(|value| value.trim().is_empty()) {
            format!("a value of `{name}` is missing")
        } else if values.len() * self.options().len() > Sweep::MAX_OPTIONS {
            format!("with `{name}`, the sweep has more than {} options", Sweep::MAX_OPTIONS)
        } else if let Some(at) = (0..values.len()).find(|&at| values[..at].contains(&values[at])) {
            format!("`{name}` is given the value {} twice", values[at])
        } else {
            self.0.push((name.into(), values));
            return Ok(self);
        };
        Err(Error::new(ErrorKind::Argument, why))
    }

    /// The names of the constants, in the order in which they were added.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(name, _)| name.as_str())
    }

    /// Every mix of the values. The last constant changes fastest.
    pub fn options(&self) -> Vec<Constants> {
        let mut options = vec![Constants::default()];
        for (name, values) in &self.0 {
            let mut longer = Vec::new();
            for Constants(earlier) in &options {
                for value in values {
                    longer.push(Constants([&earlier[..], &[(name.clone(), value.clone())]].concat()));
                }
            }
            options = longer;
        }
        options
    }
}

impl Constants {
    /// The scripts with these values for their constants.
    pub fn applied_to(&self, scripts: &Scripts) -> Scripts {
        self.0.iter().fold(scripts.clone(), |scripts, (name, value)| scripts.constant(name, value))
    }
}

impl fmt::Display for Constants {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let assignments: Vec<_> = self.0.iter().map(|(name, value)| format!("{name}={value}")).collect();
        f.pad(&assignments.join(" "))
    }
}

impl Serialize for Constants {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, value)| (name, value)))
    }
}
