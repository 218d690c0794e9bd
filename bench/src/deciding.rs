//! The two engines, on a machine that is all arithmetic and guards.

use crowdc_runtime::Backend;

use crate::{load, medians, time_steps, verdict};

const FILES: [(&str, &str); 2] = [
    ("arithmetic.vic", "IMPORT \"arithmetic.hpts\" GROUP everyone SIZE 10000 RUNS Temper"),
    ("arithmetic.hpts", include_str!("../scenes/arithmetic.hpts")),
];

pub fn engines() -> bool {
    let [native, interpreted] = medians(|| {
        let runs = [Backend::Jit, Backend::Interpreter].map(|backend| {
            let mut world = load(&FILES, backend, 1);
            time_steps(&mut world, 300);
            (world.tally().deciding.as_secs_f64() * 1e9 / world.tally().agent_steps as f64, world.hash())
        });
        assert_eq!(runs[0].1, runs[1].1, "both do the same work");
        runs.map(|(each, _)| each)
    });
    println!("Deciding on one thread, all arithmetic and guards: ns per agent and step");
    println!("  JIT {native:.1}, interpreter {interpreted:.1}: {:.1} times as fast", interpreted / native);
    verdict("at least 5 times", interpreted >= 5.0 * native)
}
