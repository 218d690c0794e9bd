//! Some rows of one herd, which one thread can work on.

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

    /// The next rows from `from` on that may have to run by that step, and the row up to which it has looked.
    /// Where those who wake are few and far apart, it reads a little of each, so that their cache misses overlap.
    pub fn next_due(&self, from: usize, step: u64) -> (impl Iterator<Item = usize> + use<>, usize) {
        let (mut rows, mut found, mut looked) = ([0; AT_ONCE + CHUNK], 0, from);
        for chunk in self.wakes[from..].chunks(CHUNK) {
            // The sign bits say `wake <= step`, in a form that takes vector instructions on any processor.
            let signs = chunk
                .iter()
                .fold(step, |signs, &wake| signs | !wake & wake.wrapping_sub(step).wrapping_sub(1));
            if (signs as i64) < 0 {
                for (row, &wake) in (looked..).zip(chunk) {
                    rows[found] = row;
                    found += usize::from(wake <= step);
                }
            }
            looked += chunk.len();
            if found >= AT_ONCE {
                break;
            }
        }
        let is_dense = 2 * found >= looked - from;
        let end = if is_dense { (looked + DENSE_RUN).min(self.wakes.len()) } else { looked };
        let mut sum = 0;
        for &row in rows[..found].iter().filter(|_| !is_dense) {
            let (frame, mind) = (&self.frames[row * self.frame_size..][..self.frame_size], &self.minds[row]);
            sum ^= frame[0] ^ frame[frame.len() / 2] ^ frame[frame.len() - 1];
            sum ^= mind.agent.0 ^ mind.unread_from ^ mind.random.drawn;
            sum ^= u64::from(mind.orders_changed) ^ u64::from(mind.direction.is_some());
        }
        std::hint::black_box(sum);
        (rows.into_iter().take(found).chain(looked..end), end)
    }

    pub fn pieces(mut self, rows: usize) -> impl Iterator<Item = Share<'a>> {
        std::iter::from_fn(move || (!self.minds.is_empty()).then(|| self.take(rows)))
    }
}
