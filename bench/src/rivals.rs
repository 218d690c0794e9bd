//! Native deciding, beside the same machines in Rust and in LuaJIT.
#![allow(unsafe_code)]

use std::ffi::c_void;

use crowdc_motion::Slot;
use crowdc_runtime::{Backend, Value};
use mlua::{Function, LightUserData, Lua};

use crate::by_hand::{Clerk, Gazer, Ground, Machine, Temper};
use crate::{load, medians, open_verdict, seconds, time_steps};

const AGENTS: usize = 10_000;
const STEPS: i64 = 200;
const TURN: usize = 10;

/// What Lua's calls reach, with room for their answers.
struct Scratch {
    ground: Ground,
    /// Its length, and then the slots.
    list: Vec<u32>,
    point: [f64; 2],
}

extern "C" fn count(scratch: &Scratch, slot: u32, range: f64) -> u32 {
    scratch.ground.count(Slot(slot), range)
}

extern "C" fn neighbours(Scratch { ground, list, .. }: &mut Scratch, slot: u32, range: f64) -> *const u32 {
    ground.neighbours(Slot(slot), range);
    list.clear();
    list.push(ground.found.len() as u32);
    list.extend(ground.found.iter().map(|&(_, slot)| slot.0));
    list.as_ptr()
}

extern "C" fn position(scratch: &mut Scratch, slot: u32) -> *const f64 {
    scratch.point = scratch.ground.motion.position(Slot(slot)).into();
    scratch.point.as_ptr()
}

/// The nanoseconds per agent and step of crowdc, Rust and LuaJIT.
fn race<M: Machine>() -> [f64; 3] {
    let name =
        M::SCRIPT.split_once("SMACHINE ").and_then(|(_, rest)| rest.split(';').next()).expect("it has one");
    let scene =
        format!("IMPORT \"a.hpts\" WALKABLE (0 0) (100 100) GROUP everyone SIZE {AGENTS} RUNS {name}");
    medians(|| {
        let mut world = load(&[("a.vic", &scene), ("a.hpts", M::SCRIPT)], Backend::Jit, 1);
        let mut placed: Vec<_> = world.agents().collect();
        placed.sort_by_key(|agent| agent.id);
        let positions: Vec<_> = placed.iter().map(|agent| agent.position).collect();
        let (mut ground, mut machines) =
            (Ground::new(&positions), Vec::from_iter((1..=AGENTS as i64).map(M::new)));

        let mut scratch = Scratch { ground: Ground::new(&positions), list: Vec::new(), point: [0.0; 2] };
        let pointers = [&raw mut scratch as *mut c_void, count as _, neighbours as _, position as _];
        let [a, b, c, d] = pointers.map(LightUserData);
        // SAFETY: the script is ours. It uses the FFI only to call those functions with `scratch`, which outlives it.
        let lua = unsafe { Lua::unsafe_new() };
        let start: Function = lua.load(include_str!("../scenes/machines.lua")).eval().expect("it loads");
        let (step_lua, sum_lua): (Function, Function) =
            start.call((M::NAME, AGENTS, M::VARIABLE, a, b, c, d)).expect("it starts");

        let [mut by_hand, mut in_lua] = [0.0; 2];
        for first in (0..STEPS).step_by(TURN) {
            let steps = || first..first + TURN as i64;
            time_steps(&mut world, TURN);
            by_hand += seconds(|| {
                for step in steps() {
                    // The rivals too get the counts that are made for all at once.
                    ground.motion.expect_queries();
                    for machine in &mut machines {
                        machine.decide(step, &mut ground).expect("nothing overflows");
                    }
                }
            });
            in_lua += seconds(|| {
                for step in steps() {
                    scratch.ground.motion.expect_queries();
                    step_lua.call::<()>(step).expect("it runs");
                }
            });
        }
        let own = |id| {
            if let Ok(Value::Float(value)) = world.get(Some(id), M::VARIABLE) { value } else { f64::NAN }
        };
        let sums = [machines.iter().map(M::variable).sum(), sum_lua.call::<f64>(()).expect("it runs")];
        assert_eq!([(1..=AGENTS as u64).map(own).sum::<f64>(); 2], sums, "all three do the same work");
        [world.tally().deciding.as_secs_f64(), by_hand, in_lua]
            .map(|time| time * 1e9 / AGENTS as f64 / STEPS as f64)
    })
}

pub fn against_rust_and_lua() -> bool {
    println!(
        "Deciding on one thread: ns per agent and step\n                 crowdc      Rust    LuaJIT   to Rust   to LuaJIT"
    );
    let races =
        [(Clerk::NAME, race::<Clerk>()), (Gazer::NAME, race::<Gazer>()), (Temper::NAME, race::<Temper>())];
    let [guards, neighbours, arithmetic] = races.map(|(name, [ours, rust, lua])| {
        println!("  {name:11} {ours:9.1} {rust:9.1} {lua:9.1} {:9.2} {:11.2}", ours / rust, ours / lua);
        [ours / rust, ours / lua]
    });
    // Each ratio, with its target and the limit that holds until that is met.
    let targets = [
        ("guards: at most 1.3 times Rust", guards[0], 1.3, 3.0),
        ("neighbours: at most 1.1 times Rust", neighbours[0], 1.1, 1.5),
        ("arithmetic: at most 1.3 times Rust", arithmetic[0], 1.3, 2.6),
        ("guards: at most 0.5 of LuaJIT", guards[1], 0.5, 0.75),
        ("arithmetic: at most 0.6 of LuaJIT", arithmetic[1], 0.6, 0.75),
    ];
    let verdicts = targets.map(|(target, ratio, most, limit): (_, _, _, f64)| {
        open_verdict(target, ratio <= most, &limit.to_string(), ratio <= limit)
    });
    verdicts == [true; 5]
}
