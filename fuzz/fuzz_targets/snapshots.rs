//! A snapshot is opened or refused, whatever is changed in it, and also if its checksum is made to fit.
#![no_main]

use std::io::{Read, Write};
use std::sync::LazyLock;

use crowdc::{Program, Scripts, World};
use lz4_flex::frame::{FrameDecoder, FrameEncoder};
use xxhash_rust::xxh3::xxh3_64;

const SAMPLE: &[u8] = include_bytes!("../../tests/formats/1/town.snap");
/// Its name and its format come before this, and its body eight bytes after.
const CHECKSUM: usize = 20;

static PROGRAM: LazyLock<Program> = LazyLock::new(|| {
    let scene = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/formats/1");
    Scripts::new().file(scene).compile().expect("its scripts are sound")
});

static BODY: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let mut body = Vec::new();
    FrameDecoder::new(&SAMPLE[CHECKSUM + 8..]).read_to_end(&mut body).expect("it is whole");
    body
});

fn open(body: &[u8]) {
    let bytes = [&SAMPLE[..CHECKSUM], &xxh3_64(body).to_le_bytes(), body].concat();
    _ = World::restore(&PROGRAM, &crowdc_fuzz::settings(true), &bytes);
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    open(input);
    let mut body = BODY.clone();
    for &[low, middle, high, byte] in input.as_chunks().0 {
        body[u32::from_le_bytes([low, middle, high, 0]) as usize % BODY.len()] = byte;
    }
    let mut packer = FrameEncoder::new(Vec::new());
    packer.write_all(&body).expect("memory takes it");
    open(&packer.finish().expect("memory takes it"));
});
