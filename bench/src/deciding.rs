//! The engines, on a machine that is all arithmetic and guards.
#![allow(unsafe_code)]

use std::process::Command;

use crowdc_runtime::{Backend, Precompiled, Settings, object_file};

use crate::{load, load_with, medians, time_steps, verdict};

const STEPS: usize = 300;
const TURN: usize = 10;

const FILES: [(&str, &str); 2] = [
    ("arithmetic.vic", "IMPORT \"arithmetic.hpts\" GROUP everyone SIZE 10000 RUNS Temper"),
    ("arithmetic.hpts", include_str!("../scenes/arithmetic.hpts")),
];

/// The code of `FILES`, compiled ahead of time, linked by the system's C compiler, and loaded for good.
#[cfg(unix)]
fn precompiled() -> Option<&'static Precompiled> {
    let world = load(&FILES, Backend::Interpreter, 1);
    let folder = tempfile::tempdir().ok()?;
    std::fs::write(folder.path().join("a.o"), object_file(world.program(), None, "code", "").ok()?).ok()?;
    Command::new("cc").args(["-shared", "a.o", "-o", "a.so"]).current_dir(&folder).status().ok()?;
    let path = std::ffi::CString::new(folder.path().join("a.so").to_str()?).ok()?;
    // SAFETY: both are C strings, the library runs nothing when it is loaded, and the symbol is a `Precompiled`.
    unsafe {
        let library = std::ptr::NonNull::new(libc::dlopen(path.as_ptr(), libc::RTLD_NOW))?;
        libc::dlsym(library.as_ptr(), c"code".as_ptr()).cast::<Precompiled>().as_ref()
    }
}

#[cfg(not(unix))]
fn precompiled() -> Option<&'static Precompiled> {
    None
}

pub fn engines() -> bool {
    let Some(code) = precompiled() else { return verdict("precompiled code can be linked by `cc`", false) };
    let engines = [(Backend::Jit, None), (Backend::Jit, Some(code)), (Backend::Interpreter, None)];
    let [jit, ahead, interpreted] = medians(|| {
        let mut worlds = engines.map(|(backend, precompiled)| {
            load_with(&FILES, &Settings { backend, precompiled, threads: 1, ..Settings::default() })
        });
        for _ in 0..STEPS / TURN {
            for world in &mut worlds {
                time_steps(world, TURN);
            }
        }
        assert!(worlds.iter().all(|world| world.hash() == worlds[0].hash()), "all do the same work");
        worlds.map(|world| world.tally().deciding.as_secs_f64() * 1e9 / world.tally().agent_steps as f64)
    });
    println!("Deciding on one thread, all arithmetic and guards: ns per agent and step");
    println!("  JIT {jit:.1}, interpreter {interpreted:.1}: {:.1} times as fast", interpreted / jit);
    println!("  precompiled {ahead:.1}: {:.2} times the JIT's time", ahead / jit);
    verdict("the JIT at least 5 times as fast as the interpreter", interpreted >= 5.0 * jit)
        & verdict("precompiled code within 1.1 times the JIT's time", ahead <= 1.1 * jit)
}
