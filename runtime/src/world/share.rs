//! Some rows of one herd, which one thread can work on.

use super::herd::Herd;
use crate::mind::Mind;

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
