//! Agents are interrupted at random, and then left in peace: nobody is lost, nothing stays held, no car is overfull.

use std::collections::BTreeMap;
use std::sync::Arc;

use crowdc_compiler::Program;
use crowdc_runtime::{Backend, Happening, Phase, Settings, World};

use crate::program;

const CAPACITY: usize = 3;
const RISE: f64 = 4.0;
const MOST_STEPS: u64 = 12_000;

fn scene(seed: u64) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    let (people, patience, gap) = (random.u32(8..25), random.u32(2..25), random.u32(10..60));
    let constants = format!("CONST people {people} CONST patience {patience}.0 CONST gap {gap}.0");
    format!("SIMULATION SEED {seed} {constants} CONST most {CAPACITY}\n{}", include_str!("building.vic"))
}

/// Gives the hash of every tenth step, and how many processes were cut short or refused.
fn run(program: &Arc<Program>, settings: Settings, seed: u64) -> (Vec<u64>, usize) {
    let mut world = World::new(program.clone(), &Settings { tracing: true, ..settings }).unwrap();
    world.on_own_thread(|world| {
        let (mut hashes, mut failures, mut underway) = (Vec::new(), 0, BTreeMap::new());
        let mut heights = BTreeMap::new();
        while !world.is_over() {
            let step = world.steps();
            assert!(step < MOST_STEPS, "seed {seed}: lost {:?}", world.agents().collect::<Vec<_>>());
            world.step().unwrap_or_else(|fault| panic!("seed {seed}: {fault:?}"));
            let in_the_air = world.agents().filter(|agent| agent.height % RISE != 0.0);
            assert!(in_the_air.count() <= CAPACITY, "seed {seed}, step {step}: the lift is overfull");
            for agent in world.agents() {
                let before = heights.insert(agent.id, agent.height).unwrap_or(agent.height);
                assert!((agent.height - before).abs() < 0.5, "seed {seed}, step {step}: {agent:?} fell");
            }
            for (_, agent, happening) in world.drain_trace().filter(|line| line.1 > 0) {
                match happening {
                    Happening::Interaction { object, phase: Phase::Begin, .. } => {
                        *underway.entry((agent, object)).or_insert(0) += 1
                    }
                    Happening::Interaction { object, phase, .. } => {
                        failures += usize::from(phase == Phase::Fail);
                        underway.remove(&(agent, object));
                    }
                    _ => {}
                }
            }
            assert!(underway.values().all(|&count| count == 1), "seed {seed}, step {step}: {underway:?}");
            hashes.extend((step % 10 == 0).then(|| world.hash()));
        }
        assert!(underway.is_empty(), "seed {seed}: these never ended: {underway:?}");
        assert_eq!(world.drain_printed().collect::<String>(), "all is free\n", "seed {seed}");
        (hashes, failures)
    })
}

#[test]
fn interruptions_lose_no_agent_leak_no_lock_and_overfill_no_lift() {
    let (seeds, mut failures) = (std::env::var("CROWDC_SEEDS").map_or(12, |count| count.parse().unwrap()), 0);
    for seed in 0..seeds {
        let program = program(&[("a.vic", &scene(seed)), ("people.hpts", include_str!("people.hpts"))]);
        let settings = |backend, threads, sleep| Settings { backend, threads, sleep, ..Settings::default() };
        let plainest = run(&program, settings(Backend::Interpreter, 1, false), seed);
        let other = run(&program, settings(Backend::Jit, 2 + seed as usize % 2, true), seed);
        let difference = plainest.0.iter().zip(&other.0).position(|(a, b)| a != b);
        assert!(plainest == other, "seed {seed}: the hashes differ from second {difference:?}");
        failures += plainest.1;
    }
    assert!(failures > 30 * seeds as usize, "too tame: {failures}");
}
