//! The limits that the manual states. Each is far above what a real scene needs.

use std::ops::RangeInclusive;

pub const FILE_BYTES: usize = 64 << 20;
pub const FILES: usize = 10_000;
/// The most warnings from the lints on scripts. Those on the navmesh may give as many again.
pub const WARNINGS: usize = 1000;
pub const ARRAY_LENGTH: u32 = 100_000;
/// The most words in a machine with all its children, in the globals, and in one body's arrays.
pub const FRAME_WORDS: u32 = 1 << 18;
/// The most words in the arrays of all the calls that can be in progress at once.
pub const SCRATCH_WORDS: u64 = 1 << 24;
/// The deepest nesting of machines in machines, actions in actions, and constants that need later constants.
pub const NESTING: u32 = 64;
/// The most guards in one machine, counting a transition once for each of its origins.
pub const GUARDS: usize = 100_000;
/// The most locals in one function, a vec counting twice. With `CALL_DEPTH`, this bounds the stack of native code.
pub const LOCALS: usize = 4000;
/// The most values of one `print` or `assert`.
pub const VALUES: usize = 1000;
/// The most words of a value that is passed, returned or sent.
pub const PASSED_WORDS: u32 = 256;
/// The most pairs of brackets after a declared name.
pub const DIMENSIONS: usize = 8;
/// The longest joined string, in bytes.
pub const JOINED_BYTES: usize = 1 << 20;
/// The most sendings of one event with values that are pending for one machine.
pub const PENDING_VALUES: usize = 100_000;
pub const CALL_DEPTH: i64 = 200;
/// The most loop turns and calls of one agent in one step.
pub const FUEL: i64 = 10_000_000;
/// The most transitions of one machine in one step.
pub const TRANSITIONS: i64 = 1000;
/// The most agents that are alive at once.
pub const AGENTS: u64 = 4_000_000;
/// The most groups of a `CROWD`.
pub const GROUPS: u64 = 1_000_000;
/// The most things that a group remembers.
pub const MEMORY: u64 = 1000;
/// The most memory for the frames of all agents together.
pub const CROWD_BYTES: u64 = 8 << 30;
/// The most smart objects of a scene.
pub const OBJECTS: usize = 1_000_000;
/// The most words for the states of all objects together.
pub const OBJECT_WORDS: usize = 1 << 26;
/// The most declarations and behaviours of one object, with those of its templates.
pub const MEMBERS: usize = 100_000;
/// The most processes of objects that are underway at once.
pub const PROCESSES: usize = AGENTS as usize;
/// The most turns of all loops in scenes together, and the most declarations and values that those make.
pub const TURNS: usize = 1_000_000;
pub const LOOP_ITEMS: usize = 1_000_000;
pub const LOOP_VALUES: usize = 10_000_000;
/// In how many turns a mistake in a loop is looked into. It is shown once, or at each of that many cells.
pub const REPEATED_MISTAKES: usize = 20;
pub const FLOORS: usize = 1000;
pub const STAIRS: usize = 10_000;
/// The furthest that a point may lie from the origin along an axis, in metres.
pub const COORDINATE: f64 = crowdc_grammar::plan::MAX_COORDINATE;
/// The most corners of the plan of one floor.
pub const CORNERS: usize = crowdc_grammar::plan::MAX_CORNERS;
/// The width that a plan's lines are given, in metres.
pub const THICKNESS: RangeInclusive<f64> = 0.001..=50.0;
/// What can be walked on in a mesh: degrees, and metres.
pub const SLOPE: RangeInclusive<f64> = 1.0..=60.0;
pub const CLIMB: RangeInclusive<f64> = 0.0..=0.8;
pub const HEADROOM: RangeInclusive<f64> = 1.0..=10.0;
/// How high an obstacle or a footprint may be said to be, in metres.
pub const TALL: RangeInclusive<f64> = 0.0..=1000.0;
/// The height of a `CHARACTER`, and the speed of one of its walks.
pub const STATURE: RangeInclusive<f64> = 0.1..=20.0;
pub const CLIP_SPEED: RangeInclusive<f64> = 0.05..=50.0;
pub const SNAPSHOT_BYTES: u64 = 16 << 30;
/// The radius of a body, in metres.
pub const RADIUS: RangeInclusive<f64> = 0.05..=2.0;
/// The speed of a body, in metres a second.
pub const SPEED: RangeInclusive<f64> = 0.0..=1000.0;
/// The time gap that a walker keeps to the one ahead, in seconds.
pub const HEADWAY: RangeInclusive<f64> = 0.1..=2.0;
pub const SPACING: RangeInclusive<f64> = 0.0..=4.0;
/// The share of their speed at which people walk in a place or on stairs.
pub const SPEED_FACTOR: RangeInclusive<f64> = 0.01..=10.0;
/// What a metre in a place counts as.
pub const COST: RangeInclusive<f64> = 0.01..=1e6;
/// The length of a step, in seconds.
pub const DT: RangeInclusive<f64> = 1e-6..=3600.0;
/// A duration of more steps than this never ends.
pub const STEPS: i64 = 1 << 53;
/// The most agent types and patterns together.
pub const AGENT_TYPES: usize = 2000;
/// The most archetypes: the mixes of types that agents have.
pub const ARCHETYPES: usize = 10_000;
/// The largest `MEMBER`, `EVERY` and `FROM` of a pattern, and the most members before its lines repeat.
pub const PATTERN_LENGTH: u64 = 100_000;
pub const PATTERN_LINES: usize = 1000;
pub const RESOURCES: usize = 64;
/// The most points of interest at once.
pub const FOCI: usize = 1000;
/// The most names that `record` can be given.
pub const RECORDS: usize = 1000;
/// The most different values of one recorded name that are kept exactly.
pub const RECORDED_VALUES: usize = 1 << 14;

/// The metres across all streets.
pub const STREETS_ACROSS: f64 = 50_000.0;
/// The blocks along one side of a grid, and the least metres between the kerbs of a block.
pub const BLOCKS: RangeInclusive<u64> = 1..=1000;
pub const ROAD_IN_A_BLOCK: f64 = 32.0;
pub const SHORTEST_ROAD: f64 = 5.0;
pub const SPEED_LIMIT: RangeInclusive<f64> = 1.0..=45.0;
pub const PAVEMENT: RangeInclusive<f64> = 0.0..=50.0;
pub const PRIORITY: RangeInclusive<u64> = 1..=9;
pub const LAYER: RangeInclusive<f64> = -5.0..=5.0;
/// The radius of a roundabout's lane.
pub const ROUNDABOUT: RangeInclusive<f64> = 10.0..=200.0;
pub const ACCELERATION: RangeInclusive<f64> = 0.1..=10.0;
pub const BRAKING: RangeInclusive<f64> = 0.5..=10.0;
/// A driver's headway.
pub const TIME_GAP: RangeInclusive<f64> = 0.5..=5.0;
pub const LIMIT_FACTOR: RangeInclusive<f64> = 0.05..=3.0;
pub const CAPACITY: RangeInclusive<u64> = 0..=2000;
/// The stops of a line, and the seconds of a run.
pub const STOPS: usize = 40;
pub const LONGEST_RUN: f64 = 86_400.0;
