//! Spreads many runs over the cores.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::thread;
use std::time::Duration;

use super::{Error, Program, Settings, World};

/// Makes a world for each program and seed, and calls `simulate` with the run's index. That gives `None` for a run
/// that was interrupted. Returns the results up to the first such run or the first error, and that error.
pub fn run_in_order<T: Send>(
    runs: &[(&Program, u64)],
    settings: &Settings,
    simulate: impl Fn(usize, &mut World) -> Result<Option<T>, Error> + Sync,
) -> (Vec<T>, Result<(), Error>) {
    let threads = match settings.0.threads {
        0 => thread::available_parallelism().map_or(1, usize::from),
        count => count,
    };
    let at_once = if settings.0.host_threads.is_some() { 1 } else { threads.min(runs.len()).max(1) };
    let run_one = |index: usize| {
        let (program, seed) = runs[index];
        // The program was compiled once for all, so no run counts that time as its own.
        let program = Program { compile_time: Duration::ZERO, ..program.clone() };
        let mut settings = settings.clone().seed(seed);
        settings.0.threads = threads / at_once;
        simulate(index, &mut World::new(&program, &settings)?)
    };
    let mut complete = Vec::new();
    for result in run_in_parallel(runs.len(), at_once, run_one) {
        match result {
            Ok(Some(result)) => complete.push(result),
            incomplete => return (complete, incomplete.map(drop)),
        }
    }
    (complete, Ok(()))
}

/// Returns the results in order. No run starts after one has turned out incomplete.
fn run_in_parallel<T: Send>(
    count: usize,
    at_once: usize,
    run_one: impl Fn(usize) -> Result<Option<T>, Error> + Sync,
) -> Vec<Result<Option<T>, Error>> {
    let next = AtomicUsize::new(0);
    let must_stop = AtomicBool::new(false);
    // A parallel iterator would not do: a worker that waits for its world's threads would steal a second run.
    let take_runs = || {
        let mut results = Vec::new();
        while !must_stop.load(Relaxed) {
            let index = next.fetch_add(1, Relaxed);
            if index >= count {
                break;
            }
            let result = run_one(index);
            must_stop.fetch_or(!matches!(result, Ok(Some(_))), Relaxed);
            results.push((index, result));
        }
        results
    };
    if at_once == 1 {
        return take_runs().into_iter().map(|(_, result)| result).collect();
    }
    let pool = rayon::ThreadPoolBuilder::new().num_threads(at_once);
    match pool.build_scoped(rayon::ThreadBuilder::run, |pool| pool.broadcast(|_| take_runs())) {
        Ok(results) => results.into_iter().flatten().collect::<BTreeMap<_, _>>().into_values().collect(),
        Err(error) => vec![Err(Error::refused(format!("cannot start the study's threads: {error}")))],
    }
}
