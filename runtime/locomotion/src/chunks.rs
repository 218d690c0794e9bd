//! Cuts a pass over the bodies into chunks, which threads share out.
//!
//! No pass reads what the same pass writes for another body, so the chunks' borders change no result.

use std::ops::Range;

/// Waking a thread costs about as much as moving this many bodies.
const LEAST_CHUNK: usize = 512;
/// The walkers of a larger chunk would not stay in the processor's cache.
const MOST_CHUNK: usize = 2048;
const CHUNKS_PER_THREAD: usize = 16;

/// A division of the bodies, in grid order, into chunks of equal size. The last one may be shorter.
#[derive(Copy, Clone)]
pub struct Chunks {
    pub bodies: usize,
    pub size: usize,
}

impl Chunks {
    /// Suits the threads that there are.
    pub fn new(bodies: usize) -> Chunks {
        let threads = if bodies < 2 * LEAST_CHUNK { 1 } else { crowdc_jobs::threads() };
        let size = if threads == 1 {
            bodies.clamp(1, MOST_CHUNK)
        } else {
            bodies.div_ceil(threads * CHUNKS_PER_THREAD).clamp(LEAST_CHUNK, MOST_CHUNK)
        };
        Chunks { bodies, size }
    }

    #[inline]
    pub fn count(self) -> usize {
        self.bodies.div_ceil(self.size)
    }

    #[inline]
    pub fn range(self, chunk: usize) -> Range<usize> {
        chunk * self.size..self.bodies.min((chunk + 1) * self.size)
    }
}
