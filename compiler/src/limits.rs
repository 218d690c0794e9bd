//! The limits that the manual states. Each is far above what a real scene needs.

use std::ops::RangeInclusive;

pub const FILE_BYTES: usize = 64 << 20;
pub const FILES: usize = 10_000;
/// Of the lints on scripts, and again of those on the mesh.
pub const WARNINGS: usize = 1000;
pub const ARRAY_LENGTH: u32 = 100_000;
/// For a machine with all its children, for the globals, and for one body's arrays.
pub const FRAME_WORDS: u32 = 1 << 18;
/// For the arrays of all the calls that can be in progress at once.
pub const SCRATCH_WORDS: u64 = 1 << 24;
/// Of machines in machines, actions in actions, and constants that need constants declared later.
pub const NESTING: u32 = 64;
/// In one machine, counting a transition once for each of its origins.
pub const GUARDS: usize = 100_000;
/// In one function, a vec counting twice. With `CALL_DEPTH`, it bounds the stack that native code takes.
pub const LOCALS: usize = 4000;
/// Of one `print` or `assert`.
pub const VALUES: usize = 1000;
pub const CALL_DEPTH: i64 = 200;
/// Loop turns and calls of one agent in one step.
pub const FUEL: i64 = 10_000_000;
/// Of one machine in one step.
pub const TRANSITIONS: i64 = 1000;
/// Alive at once.
pub const AGENTS: u64 = 4_000_000;
/// Of a `CROWD`.
pub const GROUPS: u64 = 1_000_000;
/// The things that a group remembers.
pub const MEMORY: u64 = 1000;
/// For the frames of all agents together.
pub const CROWD_BYTES: u64 = 8 << 30;
/// Of a scene.
pub const OBJECTS: usize = 1_000_000;
/// For the states of all objects together.
pub const OBJECT_WORDS: usize = 1 << 26;
/// Declarations and behaviours of one object, with those of its templates.
pub const MEMBERS: usize = 100_000;
/// Underway at once.
pub const PROCESSES: usize = AGENTS as usize;
pub const FLOORS: usize = 1000;
pub const STAIRS: usize = 10_000;
/// In metres from the origin.
pub const COORDINATE: f64 = crowdc_grammar::plan::MAX_COORDINATE;
/// Of the plan of one floor.
pub const CORNERS: usize = 2_000_000;
pub const SNAPSHOT_BYTES: u64 = 16 << 30;
/// In metres.
pub const RADIUS: RangeInclusive<f64> = 0.05..=2.0;
/// In metres a second.
pub const SPEED: RangeInclusive<f64> = 0.0..=1000.0;
/// In seconds.
pub const HEADWAY: RangeInclusive<f64> = 0.1..=2.0;
pub const SPACING: RangeInclusive<f64> = 0.0..=4.0;
/// In seconds.
pub const DT: RangeInclusive<f64> = 1e-6..=3600.0;
/// A duration of more steps than this never ends.
pub const STEPS: i64 = 1 << 53;
/// With the patterns.
pub const AGENT_TYPES: usize = 2000;
/// The mixes of types that the patterns of a scene make.
pub const BREEDS: usize = 10_000;
/// A pattern's `MEMBER`, `EVERY` and `FROM`, and the members after which its lines repeat.
pub const PATTERN_LENGTH: u64 = 100_000;
pub const PATTERN_LINES: usize = 1000;
pub const RESOURCES: usize = 64;
/// Points of interest at once.
pub const FOCI: usize = 1000;
/// The names that `record` is given.
pub const RECORDS: usize = 1000;
/// The different values of one name that are kept exactly.
pub const RECORDED_VALUES: usize = 1 << 14;
