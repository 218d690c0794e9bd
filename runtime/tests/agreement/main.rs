//! Seeded property tests: what must not change a result, does not.
//!
//! `CROWDC_SEEDS=5000 cargo test --test agreement` tries more programs than the usual run.

mod agents;
mod built_ins;
mod code;
mod data;
mod long;
mod machines;
mod resources;

use std::sync::Arc;

use crowdc_compiler::{Options, Program, Texts, compile};
use crowdc_runtime::{BUILTINS, Backend, Fault, Happening, Settings, Snapshot, World};

fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("CROWDC_SEEDS").map_or(usual, |count| count.parse().unwrap())
}

fn program(scene: &str, script: &str) -> Arc<Program> {
    let files = [("scene.vic", scene), ("script.hpts", script)];
    let all = [files[0], files[1], ("kit.hpts", data::KIT), ("trips.csv", data::TRIPS)];
    let options = Options { must_run: true, ..Options::new(&BUILTINS) };
    let compiled = compile(&Texts(&all), &files.map(|(name, _)| name.into()), &options);
    let Some(program) = compiled.program else {
        let error = compiled
            .diagnostics
            .iter()
            .find(|found| found.severity == crowdc_compiler::Severity::Error)
            .unwrap();
        let (line, column) = compiled.sources[error.span.file.0 as usize].line_and_column(error.span.start);
        panic!("{script}\n{line}:{column}: {}", error.message);
    };
    Arc::new(program)
}

/// All that can be seen of a run.
#[derive(Debug, Default, PartialEq)]
struct Outcome {
    printed: String,
    trace: Vec<(u64, u64, Happening)>,
    hashes: Vec<u64>,
    fault: Option<Fault>,
}

fn run(program: &Arc<Program>, steps: u64, backend: Backend, threads: usize, sleep: bool) -> Outcome {
    run_with(program, steps, &Settings { backend, threads, tracing: true, sleep, ..Settings::default() })
}

fn run_with(program: &Arc<Program>, steps: u64, settings: &Settings) -> Outcome {
    let mut world = World::new(program.clone(), settings).unwrap();
    world.on_own_thread(|world| {
        let mut outcome = Outcome::default();
        while world.steps() < steps && outcome.fault.is_none() && !world.is_over() {
            outcome.fault = world.step().err();
            outcome.printed.extend(world.drain_printed());
            outcome.trace.extend(world.drain_trace());
            outcome.hashes.push(world.hash());
        }
        outcome
    })
}

/// Native code has a quicker path when nobody reads the trace, and that must show all the rest alike.
fn assert_same_untraced(program: &Arc<Program>, steps: u64, threads: usize, traced: &Outcome, about: &str) {
    let other = run_with(program, steps, &Settings { threads, ..Settings::default() });
    let step = traced.hashes.iter().zip(&other.hashes).position(|(a, b)| a != b);
    assert!(
        (&other.printed, &other.hashes, &other.fault) == (&traced.printed, &traced.hashes, &traced.fault),
        "{about}, with no trace: from step {step:?}; {:?} or {:?}",
        other.fault,
        traced.fault
    );
}

#[test]
fn engines_threads_and_sleep_change_nothing() {
    let (mut faults, mut whole_runs, mut transitions) = (0, 0, 0);
    for seed in seeds(60) {
        // Only a large crowd is spread over threads.
        let (people, steps) = if seed % 15 == 0 { (700, 12) } else { (4, 60) };
        let (scene, script) = machines::generate(seed, people);
        let program = program(&scene, &script);
        let plainest = run(&program, steps, Backend::Interpreter, 1, false);
        for (backend, threads, sleep) in [(Backend::Jit, 3, true), (Backend::Interpreter, 2, true)] {
            let other = run(&program, steps, backend, threads, sleep);
            let step = plainest.hashes.iter().zip(&other.hashes).position(|(a, b)| a != b);
            assert!(
                other == plainest,
                "{script}\nseed {seed}, {backend:?}: from step {step:?}; {:?} or {:?}",
                other.fault,
                plainest.fault
            );
        }
        assert_same_untraced(&program, steps, 2, &plainest, &format!("{script}\nseed {seed}"));
        faults += u32::from(plainest.fault.is_some());
        whole_runs += u32::from(plainest.hashes.len() as u64 == steps);
        transitions +=
            plainest.trace.iter().filter(|line| matches!(line.2, Happening::Transition { .. })).count();
    }
    assert!(
        faults >= 8 && whole_runs >= 20 && transitions > 2000,
        "too tame or too wild: {faults} {whole_runs} {transitions}"
    );
}

/// Before each step the world changes between two programs that number all things otherwise, or is saved and read.
#[test]
fn edits_and_snapshots_that_change_nothing_lose_nothing() {
    let unused = "FUNCTION void never() {{ print(\"unheard\"); SEND unsent; }}
                  SMACHINE Idle; { INITIAL s; STATES { s; {{ never(); }} } }";
    for seed in seeds(40) {
        let (scene, script) = machines::generate(seed, 4);
        let programs = [program(&scene, &script), program(&scene, &format!("{unused}\n{script}"))];
        let plain = run(&programs[0], 60, Backend::Interpreter, 1, true);
        let settings = Settings { backend: Backend::Interpreter, threads: 1, ..Settings::default() };
        let (mut world, mut printed) = (World::new(programs[0].clone(), &settings).unwrap(), String::new());
        for (step, hash) in plain.hashes.into_iter().enumerate() {
            let next = Program::clone(&programs[step % 2]);
            let notes = match step % 3 {
                0 => world.restore(next, Snapshot::from_bytes(&world.snapshot().to_bytes()).unwrap()),
                _ => world.edit(next),
            };
            assert_eq!(notes.unwrap(), [""; 0], "{script}\nseed {seed}");
            let has_failed = world.step().is_err();
            printed.extend(world.drain_printed());
            assert!(has_failed || world.hash() == hash, "{scene}\n{script}\nseed {seed}: in step {step}");
        }
        assert_eq!(printed, plain.printed, "{script}\nseed {seed}");
    }
}

/// A body that waits at random points prints what it prints without waiting, and fails alike.
#[test]
fn waiting_in_the_middle_of_a_body_loses_nothing() {
    let mut waited = 0;
    for seed in seeds(60) {
        let script = machines::generate_lone_body(seed);
        let [straight, waiting] = [("true", ""), ("Pause()", "wait(0);")].map(|(test, statement)| {
            let script = script.replace(code::PAUSING_TEST, test).replace(code::PAUSING_STATEMENT, statement);
            let backend = if seed % 2 == 0 { Backend::Jit } else { Backend::Interpreter };
            run(&program("", &script), 100_000, backend, 1, true)
        });
        let message = |outcome: &Outcome| outcome.fault.as_ref().map(|fault| fault.message.clone());
        assert_eq!(
            (&straight.printed, message(&straight)),
            (&waiting.printed, message(&waiting)),
            "{script}\nseed {seed}"
        );
        waited += waiting.hashes.len() - straight.hashes.len();
    }
    assert!(waited > 400, "the bodies hardly waited: {waited}");
}

/// Every operation, on the values where processors and compilers are known to differ.
#[test]
fn edge_values_give_the_same_bits_and_faults() {
    let integers = "0, 1, -1, 2, -7, 3037000500, 9223372036854775807, -9223372036854775807 - 1";
    let floats = "0.0, -0.0, 0.5, -2.5, 1.5, 1e308, 5e-324, 9223372036854775808.0, -9223372036854775808.0, 1.0 / 0, -1.0 / 0, 0.0 / 0";
    let may_fail = [
        "i + j", "i - j", "i * j", "i / j", "i % j", "-i", "abs(i)", "i / -1", "i % -1", "i / 4", "i % 4",
        "ints[i]",
    ];
    let conversions = ["int(x)", "floor(x)", "ceil(x)", "round(x)"];
    let never_fail = "x + y, x - y, x * y, x / y, x % y, -x, abs(x), min(x, y), max(x, y), clamp(x, y, 1), sqrt(x), pow(x, y), exp(x), \
                      log(x), sin(x), cos(x), atan2(x, y), 1 / min(x, y), 1 / max(x, y), x < y, x <= y, x > y, x >= y, x == y, x != y, \
                      !(x < y), normalize(vec(x, y)), i + x, min(i, j), i < j, x * 1, x + 0, x * 0, x - x, x / x";
    for expression in may_fail.into_iter().chain(conversions).chain([never_fail]) {
        let script = format!(
            "CONST integer ints[8] = {{{integers}}}; CONST float floats[12] = {{{floats}}};
             SMACHINE Main; {{ VARIABLES {{ integer i; integer j; float x; float y; }} INITIAL s; STATES {{ s; {{{{
               integer n = int(uniform(0, 144));
               i = ints[n % 8]; j = ints[n / 8 % 8]; x = floats[n % 12]; y = floats[n / 12];
               print({expression});
             }}}} }} }}"
        );
        let program = program("", &script);
        let mut endings = std::collections::BTreeSet::new();
        for seed in 0..if expression == never_fail { 1 } else { 40 } {
            let [interpreted, native] = [Backend::Interpreter, Backend::Jit].map(|backend| {
                let mut world = World::new(
                    program.clone(),
                    &Settings { seed: Some(seed), backend, threads: 1, ..Settings::default() },
                )
                .unwrap();
                let fault = world.on_own_thread(|world| (0..1500).try_for_each(|_| world.step()).err());
                let hash = world.hash();
                (world.drain_printed().collect::<String>(), fault, hash)
            });
            assert_eq!(interpreted, native, "{expression}");
            endings.insert(native.1.map(|fault| fault.message));
            if endings.contains(&None) {
                break;
            }
        }
        let cannot_fail = ["i % -1", "i / 4", "i % 4", never_fail].contains(&expression);
        assert_eq!(endings.contains(&None), cannot_fail, "{expression}: {endings:?}");
    }
}
