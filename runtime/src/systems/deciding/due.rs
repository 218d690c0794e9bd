//! Finds the rows that are due, among those that sleep.

use std::ops::Range;

use crowdc_jobs::prefetch_line;

/// How many rows that lie apart are found at a time.
const AT_ONCE: usize = 12;
/// How many sleepers are passed over with one test.
const LANES: usize = 8;
/// How many wakes ahead the search prefetches.
const LOOKAHEAD: usize = 512;
/// Where most must run, this many more are taken as they come.
const DENSE_RUN: usize = 2048;

/// Rows that may have to run: some that lie apart, or else a run of them.
pub struct Due {
    apart: [usize; AT_ONCE + LANES],
    count: usize,
    /// The run ends where the search has ended.
    pub run: Range<usize>,
}

impl Due {
    /// Finds the next rows, from `from` on, that may have to run by that step.
    pub fn next(wakes: &[u64], from: usize, step: u64) -> Due {
        let mut apart = [0; AT_ONCE + LANES];
        let mut count = 0;
        let mut looked = from;
        for lanes in wakes[from..].as_chunks::<LANES>().0 {
            prefetch_line(lanes.as_ptr().wrapping_add(LOOKAHEAD).cast());
            // The sign bits say `wake <= step`, in a form that takes vector instructions on any processor.
            let signs = lanes
                .iter()
                .fold(step, |signs, &wake| signs | !wake & wake.wrapping_sub(step).wrapping_sub(1));
            if (signs as i64) < 0 {
                for (row, &wake) in (looked..).zip(lanes) {
                    apart[count] = row;
                    count += usize::from(wake <= step);
                }
            }
            looked += LANES;
            if count >= AT_ONCE {
                break;
            }
        }
        // The last few rows, which fill no lanes, also become a run.
        if 2 * count >= looked - from {
            return Due { apart, count: 0, run: from..(looked + DENSE_RUN).min(wakes.len()) };
        }
        Due { apart, count, run: looked..looked }
    }

    pub fn apart(&self) -> &[usize] {
        &self.apart[..self.count]
    }
}
