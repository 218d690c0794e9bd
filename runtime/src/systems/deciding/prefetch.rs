//! Asks for rows to be brought into the cache while others take their turns.
//!
//! Motion runs between two rounds, so a large table is seldom still in the cache.

use std::ops::Range;

use crowdc_jobs::{CacheLine, prefetch_line};

use crate::systems::deciding::chunk::Chunk;

const LINE: usize = size_of::<CacheLine>();
const BYTES_AT_ONCE: usize = 48 * LINE;
/// Of a larger frame, most is arrays and children that a turn does not touch.
const FRAME_BYTES: usize = 6 * LINE;
/// What a usual call of the runtime reads of the agent's state: as far as its orders.
const AGENT_STATE_BYTES: usize = 2 * LINE;

#[inline(always)]
fn prefetch(first: *const u8, bytes: usize) {
    let mut offset = 0;
    while offset < bytes {
        prefetch_line(first.wrapping_add(offset));
        offset += LINE;
    }
}

impl Chunk<'_> {
    /// How many rows to prefetch at a time. More would stall the processor, which can await only so many lines.
    pub fn rows_at_once(&self) -> usize {
        (BYTES_AT_ONCE / self.frame_bytes().min(FRAME_BYTES)).min(32)
    }

    fn frame_bytes(&self) -> usize {
        self.frame_size * size_of::<u64>()
    }

    /// The rows may go past the chunk's end.
    #[inline]
    pub fn prefetch(&self, rows: Range<usize>, with_agent_states: bool) {
        let frame = |row: usize| self.frames.as_ptr().cast::<u8>().wrapping_add(row * self.frame_bytes());
        // Few of these begin where a line does, and so most end in one more.
        if self.frame_bytes() <= FRAME_BYTES {
            prefetch(frame(rows.start), rows.len() * self.frame_bytes() + LINE - 1);
        } else {
            for row in rows.clone() {
                prefetch(frame(row), FRAME_BYTES + LINE - 1);
            }
        }
        for row in rows.take_while(|_| with_agent_states) {
            prefetch(self.agent_states.as_ptr().wrapping_add(row).cast(), AGENT_STATE_BYTES + LINE - 1);
        }
    }
}
