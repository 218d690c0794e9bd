//! Lends the walkers to threads in grid order, although they are stored in another.
#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::ops::{Index, IndexMut, Range};

use super::Crowd;
use crate::body::Style;
use crate::chunks::Chunks;
use crate::grid::keys::Key;
use crate::grid::rows::Rows;
use crate::walker::Walker;
use crowdc_jobs::prefetch;

/// The walkers of one chunk, by rank.
pub struct Walkers<'a> {
    /// All that the crowd stores. Only those that `keys` name belong to this chunk.
    stored: *mut [Walker],
    keys: &'a [Key],
    first: usize,
    borrow: PhantomData<&'a mut Walker>,
}

// SAFETY: it stands for a `&mut Walker` for each of its keys.
unsafe impl Send for Walkers<'_> {}

/// What stays readable while the walkers are lent.
pub struct Rest<'a> {
    pub keys: &'a [Key],
    pub rows: &'a Rows,
    pub styles: &'a [Style],
}

impl Crowd {
    /// Lends the chunks from `first_chunk` on.
    pub(crate) fn lend(
        &mut self,
        chunks: Chunks,
        first_chunk: usize,
    ) -> (impl Iterator<Item = Walkers<'_>>, Rest<'_>) {
        let stored = &raw mut self.walkers[..];
        let parts = self.keys.chunks(chunks.size).enumerate().skip(first_chunk);
        let parts = parts.map(move |(chunk, keys)| Walkers {
            stored,
            keys,
            first: chunk * chunks.size,
            borrow: PhantomData,
        });
        (parts, Rest { keys: &self.keys, rows: &self.rows, styles: &self.styles })
    }
}

impl Walkers<'_> {
    #[inline(always)]
    pub fn ranks(&self) -> Range<usize> {
        self.first..self.first + self.keys.len()
    }

    /// Where the walker of this rank is stored.
    #[inline(always)]
    pub fn index_of(&self, rank: usize) -> usize {
        self.keys[rank - self.first].index()
    }

    /// The rank may lie beyond the chunk.
    #[inline(always)]
    pub fn prefetch(&self, rank: usize) {
        if let Some(key) = self.keys.get(rank - self.first) {
            prefetch(self.stored.cast::<Walker>().wrapping_add(key.index()));
        }
    }

    #[inline(always)]
    fn pointer(&self, rank: usize) -> *mut Walker {
        let index = self.index_of(rank);
        assert!(index < self.stored.len());
        self.stored.cast::<Walker>().wrapping_add(index)
    }
}

impl Index<usize> for Walkers<'_> {
    type Output = Walker;

    #[inline(always)]
    fn index(&self, rank: usize) -> &Walker {
        // SAFETY: the pointer is in bounds, and the crowd is borrowed mutably for as long as this chunk lives. No two
        // keys have the same index, so no other chunk reaches this walker.
        unsafe { &*self.pointer(rank) }
    }
}

impl IndexMut<usize> for Walkers<'_> {
    #[inline(always)]
    fn index_mut(&mut self, rank: usize) -> &mut Walker {
        // SAFETY: as for `index`.
        unsafe { &mut *self.pointer(rank) }
    }
}
