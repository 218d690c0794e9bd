//! Vehicles on networks of all kinds, with no scripts and no people.

mod random_towns;
mod run;
