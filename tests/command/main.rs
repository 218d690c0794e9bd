//! Tests of the built command, as its users meet it. None knows how it works inside.
//!
//! The motion model is free to change, so nothing here depends on an exact position, walking time or hash.

mod action_points;
mod agent_examples;
mod agent_limits;
mod arriving;
mod attending;
mod behaviours;
mod budget;
#[cfg(feature = "aot")]
mod building;
mod checking;
mod confined;
mod counting;
mod crowds;
mod debugging;
mod encodings;
mod examples;
mod explaining;
mod faults;
mod forgery;
mod formations;
mod formatting;
mod graphs;
mod groups;
mod installing;
mod interrupting;
mod keeping;
mod library;
mod limits;
mod lints;
mod maths;
mod measures;
mod meetings;
mod mob;
mod obstructions;
mod occupying;
mod options;
mod outputs;
mod paying;
mod project;
mod reactions;
mod records;
mod rewinding;
mod riding;
mod routes;
mod run;
mod sameness;
mod saving;
mod scripts;
mod spawning;
mod stairs;
mod steering;
mod studies;
mod trapped;
mod walking;
