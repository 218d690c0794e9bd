//! Takes a snapshot apart, and makes one whose checksum fits whatever it holds.

use std::io::{Read, Write};

use lz4_flex::frame::{FrameDecoder, FrameEncoder};
use xxhash_rust::xxh3::xxh3_64;

/// Its name and its format come before this, and its body eight bytes after.
const CHECKSUM: usize = 20;

pub fn state_of(snapshot: &[u8]) -> Vec<u8> {
    let mut state = Vec::new();
    FrameDecoder::new(&snapshot[CHECKSUM + 8..]).read_to_end(&mut state).expect("it is whole");
    state
}

pub fn with_state(snapshot: &[u8], state: &[u8]) -> Vec<u8> {
    let mut packer = FrameEncoder::new(Vec::new());
    packer.write_all(state).expect("memory takes it");
    with_body(snapshot, &packer.finish().expect("memory takes it"))
}

/// The body is the state as it is packed.
pub fn with_body(snapshot: &[u8], body: &[u8]) -> Vec<u8> {
    [&snapshot[..CHECKSUM], &xxh3_64(body).to_le_bytes(), body].concat()
}
