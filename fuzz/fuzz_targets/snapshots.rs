//! A snapshot is opened or refused, whatever is changed in it, and also if its checksum is made to fit.
#![no_main]

#[path = "../../tests/command/forgery.rs"]
mod forgery;

use std::sync::LazyLock;

use crowdc::{Program, Scripts, World};

const SAMPLE: &[u8] = include_bytes!("../../tests/formats/1/town.snap");

static PROGRAM: LazyLock<Program> = LazyLock::new(|| {
    let scene = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/formats/1");
    Scripts::new().file(scene).compile().expect("its scripts are sound")
});

static STATE: LazyLock<Vec<u8>> = LazyLock::new(|| forgery::state_of(SAMPLE));

fn open(snapshot: &[u8]) {
    _ = World::restore(&PROGRAM, &crowdc_fuzz::settings(true), snapshot);
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    open(&forgery::with_body(SAMPLE, input));
    let mut state = STATE.clone();
    for &[low, middle, high, byte] in input.as_chunks().0 {
        state[u32::from_le_bytes([low, middle, high, 0]) as usize % STATE.len()] = byte;
    }
    open(&forgery::with_state(SAMPLE, &state));
});
