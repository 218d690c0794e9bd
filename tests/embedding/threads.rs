//! A host that brings its own threads, or has none.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};
use std::thread;

use crowdc::{Recording, Settings, Study, Value, World};

use crate::{program, run};

const SCENE: &str = "west REGION (0 0) (60 60) east POSITION (90 30) GROUP g SIZE 1500 IN west RUNS Walker";
const WALKER: &str = "EXTERN FUNCTION integer ping();
    SMACHINE Walker; { VARIABLES { integer met = 0; float trace = 1; } INITIAL s;
    STATES { s; ENTRY {{ go_to(east); }} {{ met += count(2) + ping(); trace = trace / 1e31; }} } }";

fn pinging(settings: Settings, ping: impl Fn() + Send + Sync + 'static) -> Settings {
    let answer = move |_: &[Value]| {
        ping();
        Ok(Value::Integer(1))
    };
    settings.function("integer ping()", answer).unwrap()
}

/// The hash after some steps, an edit and some more.
fn hash_with(settings: Settings, ping: impl Fn() + Send + Sync + 'static) -> u64 {
    let mut world = World::new(&program(SCENE, WALKER), &pinging(settings, ping)).unwrap();
    run(&mut world, 5);
    world.edit(&program(SCENE, &WALKER.replace("count(2)", "count(3)"))).unwrap();
    run(&mut world, 5);
    world.hash()
}

/// Each half of the jobs runs backward, on a thread with a small stack.
fn two_small_threads(count: usize, job: &(dyn Fn(usize) + Sync)) {
    thread::scope(|scope| {
        for half in [0..count / 2, count / 2..count] {
            let builder = thread::Builder::new().stack_size(32 << 10);
            builder.spawn_scoped(scope, || half.rev().for_each(job)).unwrap();
        }
    });
}

#[test]
fn with_no_threads_all_runs_on_the_callers() {
    let caller = thread::current().id();
    let hash = hash_with(Settings::new().no_threads(), move || assert_eq!(thread::current().id(), caller));
    assert_eq!(hash, hash_with(Settings::new().threads(2), || {}));
}

#[test]
fn a_job_system_does_the_work_and_changes_no_result() {
    let caller = thread::current().id();
    let loops = Arc::new(AtomicUsize::new(0));
    let counted = loops.clone();
    let settings = Settings::new().job_system(2, move |count, job| {
        assert_eq!(thread::current().id(), caller, "no job starts a loop");
        counted.fetch_add(1, Relaxed);
        two_small_threads(count, job);
    });
    let hash = hash_with(settings, move || assert_ne!(thread::current().id(), caller));
    assert_eq!(hash, hash_with(Settings::new().threads(1), || {}));
    assert!(loops.load(Relaxed) >= 30, "deciding and motion use it in each step");
}

#[test]
fn a_job_that_is_left_out_or_repeated_runs_once() {
    let careless = Settings::new().job_system(4, |count, job| [1, 1, count].into_iter().for_each(job));
    assert_eq!(hash_with(careless, || {}), hash_with(Settings::new().threads(1), || {}));
}

#[test]
fn the_deepest_calls_fit_on_small_stacks() {
    let nested = format!("{}return n + dive(n - 1);{}", "if (n > 0) { ".repeat(50), " }".repeat(50));
    let diver = format!(
        "FUNCTION integer dive(integer n) {{{{ {nested} return 0; }}}}
         SMACHINE Walker; {{ INITIAL s; STATES {{ s; {{{{ assert(dive(190) == 18145); }}}} }} }}"
    );
    let host = move || {
        let program = program(&SCENE.replace("1500", "600"), &diver);
        for settings in [Settings::new().no_threads(), Settings::new().job_system(2, two_small_threads)] {
            for is_interpreted in [false, true] {
                World::new(&program, &settings.clone().interpreted(is_interpreted)).unwrap().step().unwrap();
            }
        }
    };
    thread::Builder::new().stack_size(256 << 10).spawn(host).unwrap().join().unwrap();
}

#[test]
fn a_study_with_no_threads_stays_on_the_callers() {
    let seen = Arc::new(Mutex::new(Vec::new()));
    let noted = seen.clone();
    let settings =
        pinging(Settings::new().no_threads(), move || noted.lock().unwrap().push(thread::current().id()));
    let program = program(&SCENE.replace("1500", "1"), &WALKER.replace("go_to(east)", "finish()"));
    let (study, outcome) =
        Study::run(&program, &settings, 1..=3, |world| Recording::new(world).complete(world));
    outcome.unwrap();
    assert_eq!(study.runs.len(), 3);
    assert_eq!(*seen.lock().unwrap(), [thread::current().id(); 3]);
}

#[test]
fn an_edit_after_an_error_gives_the_same_on_any_threads() {
    let counter = "SMACHINE Walker; { VARIABLES { integer n; } INITIAL s;
        STATES { s; {{ n += 1; assert(step() != 2 || self.id != 70); }} } }";
    let hashes = [1, 2, 4].map(|threads| {
        let mut world = World::new(&program(SCENE, counter), &Settings::new().threads(threads)).unwrap();
        run(&mut world, 2);
        world.step().unwrap_err();
        world.edit(&program(SCENE, &counter.replace("70", "0"))).unwrap();
        world.step().unwrap();
        // The failed step is completed, and those who had their turn in it get no second one.
        assert_eq!([71, 1500].map(|id| world.variable(id, "n").unwrap()), [3, 3].map(Value::Integer));
        world.hash()
    });
    assert_eq!(hashes, [hashes[0]; 3]);
}

#[test]
fn a_worker_of_the_hosts_pool_steps_one_world_at_a_time() {
    use rayon::prelude::*;
    thread_local!(static IS_BUSY: std::cell::Cell<bool> = const { std::cell::Cell::new(false) });
    let program =
        program("GROUP g SIZE 20 IN west RUNS Walker west REGION (0 0) (9 9) east POSITION (30 0)", WALKER);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
    pool.install(|| {
        (0..16).into_par_iter().with_max_len(1).for_each(|_| {
            assert!(!IS_BUSY.replace(true), "it took on another job in the middle of this one");
            run(&mut World::new(&program, &pinging(Settings::new().threads(1), || ())).unwrap(), 5);
            IS_BUSY.set(false);
        })
    });
}
