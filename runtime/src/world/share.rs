//! Some rows of one herd, which one thread can work on.

use std::ops::Range;

use super::herd::Herd;
use crate::mind::Mind;

/// How many rows are brought into the cache together.
const AT_ONCE: usize = 16;
/// How many sleepers are passed over with one test.
const CHUNK: usize = 8;
/// Where most must run, this many more are taken as they come.
const DENSE_RUN: usize = 1024;

pub struct Share<'a> {
    pub herd: u32,
    pub first_row: usize,
    pub frame_size: usize,
    pub frames: &'a mut [u64],
    pub minds: &'a mut [Mind],
    pub wakes: &'a mut [u64],
    pub unserved_from: &'a mut [u64],
}

impl<'a> Share<'a> {
    /// All the rows of the herd with that index.
    pub fn of(index: usize, herd: &'a mut Herd) -> Share<'a> {
        let Herd { frame_size, frames, minds, wakes, unserved_from, .. } = herd;
        Share {
            herd: index as u32,
            first_row: 0,
            frame_size: *frame_size,
            frames,
            minds,
            wakes,
            unserved_from,
        }
    }

    /// Splits off its first rows, or all that it has.
    pub fn take(&mut self, rows: usize) -> Share<'a> {
        let (rows, first_row) = (rows.min(self.minds.len()), self.first_row);
        self.first_row += rows;
        Share {
            herd: self.herd,
            first_row,
            frame_size: self.frame_size,
            frames: self.frames.split_off_mut(..rows * self.frame_size).unwrap_or_default(),
            minds: self.minds.split_off_mut(..rows).unwrap_or_default(),
            wakes: self.wakes.split_off_mut(..rows).unwrap_or_default(),
            unserved_from: self.unserved_from.split_off_mut(..rows).unwrap_or_default(),
        }
    }

    pub fn pieces(mut self, rows: usize) -> impl Iterator<Item = Share<'a>> {
        std::iter::from_fn(move || (!self.minds.is_empty()).then(|| self.take(rows)))
    }
}

/// Rows that may have to run: some that lie apart, or else a run of them.
pub struct Due {
    apart: [usize; AT_ONCE + CHUNK],
    count: usize,
    /// It ends where the search has.
    pub run: Range<usize>,
}

impl Due {
    /// The next from `from` on that may have to run by that step.
    /// Where those who wake are few and far apart, it reads a little of each, so that their cache misses overlap.
    pub fn next(share: &Share, from: usize, step: u64) -> Due {
        let (Share { wakes, frames, minds, .. }, frame_size) = (share, share.frame_size);
        let (mut apart, mut count, mut looked) = ([0; AT_ONCE + CHUNK], 0, from);
        for chunk in wakes[from..].chunks(CHUNK) {
            // The sign bits say `wake <= step`, in a form that takes vector instructions on any processor.
            let signs = chunk
                .iter()
                .fold(step, |signs, &wake| signs | !wake & wake.wrapping_sub(step).wrapping_sub(1));
            if (signs as i64) < 0 {
                for (row, &wake) in (looked..).zip(chunk) {
                    apart[count] = row;
                    count += usize::from(wake <= step);
                }
            }
            looked += chunk.len();
            if count >= AT_ONCE {
                break;
            }
        }
        if 2 * count >= looked - from {
            return Due { apart, count: 0, run: from..(looked + DENSE_RUN).min(wakes.len()) };
        }
        let mut sum = 0;
        for &row in &apart[..count] {
            let (frame, mind) = (&frames[row * frame_size..][..frame_size], &minds[row]);
            sum ^= frame[0] ^ frame[frame.len() / 2] ^ frame[frame.len() - 1];
            sum ^= mind.agent.0 ^ mind.unread_from ^ mind.random.drawn;
        }
        std::hint::black_box(sum);
        Due { apart, count, run: looked..looked }
    }

    #[inline(always)]
    pub fn rows(&self) -> impl Iterator<Item = usize> {
        (0..self.count + self.run.len())
            .map(|index| if self.count == 0 { self.run.start + index } else { self.apart[index] })
    }
}
