//! Tests of the built command, as its users meet it. None knows how it works inside.
//!
//! The motion model is free to change, so nothing here depends on an exact position, walking time or hash.

mod checking;
mod crowds;
mod examples;
mod faults;
mod interrupting;
mod limits;
mod options;
mod outputs;
mod project;
mod run;
mod scripts;
