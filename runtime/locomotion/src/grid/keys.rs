//! The keys by which bodies are sorted into the grid, and searches among them.

use crowdc_geometry::fixed_point::{COORDINATE_BITS, FLOOR_BITS, UNITS_PER_METRE, fixed};
use glam::DVec2;

/// A body sees others this far ahead, in metres between centres. It is also the height of a row.
pub const SIGHT: f32 = 1.5;
pub const ROW_HEIGHT: u64 = (SIGHT * UNITS_PER_METRE) as u64;

/// A key holds y only to the *stripe*, of which a row has 256.
const STRIPE_BITS: u32 = 8;
pub const STRIPE_HEIGHT: u64 = ROW_HEIGHT >> STRIPE_BITS;
const LOW_BITS: u32 = 128 - (FLOOR_BITS + 32) - COORDINATE_BITS;
const INDEX_BITS: u32 = LOW_BITS - STRIPE_BITS;
/// How many walkers keys can tell apart.
pub const INDICES: usize = 1 << INDEX_BITS;

/// From the top bit down: the floor, the row, x, the stripe, and the index of the walker.
#[derive(Copy, Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key(u128);

impl Key {
    #[inline(always)]
    pub fn new(floor: u16, position: DVec2, index: usize) -> Key {
        let stripes = fixed(position.y) / STRIPE_HEIGHT;
        let spot = Key::first_at(u64::from(floor) << 32 | stripes >> STRIPE_BITS, fixed(position.x));
        Key(spot.0 | u128::from((stripes % (1 << STRIPE_BITS)) << INDEX_BITS | index as u64))
    }

    /// A key that is no greater than any key at this spot.
    #[inline(always)]
    pub fn first_at(row: u64, x: u64) -> Key {
        Key((u128::from(row) << COORDINATE_BITS | u128::from(x)) << LOW_BITS)
    }

    #[inline(always)]
    pub fn row(self) -> u64 {
        (self.0 >> (COORDINATE_BITS + LOW_BITS)) as u64
    }

    #[inline(always)]
    pub fn x(self) -> u64 {
        (self.0 >> LOW_BITS) as u64 & ((1 << COORDINATE_BITS) - 1)
    }

    #[inline(always)]
    pub fn stripe(self) -> u8 {
        (self.0 >> INDEX_BITS) as u8
    }

    /// The key's row and x alone.
    #[inline(always)]
    pub fn spot(self) -> Key {
        Key(self.0 >> LOW_BITS << LOW_BITS)
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize % INDICES
    }

    #[inline]
    pub fn set_index(&mut self, index: usize) {
        self.0 = self.0 >> INDEX_BITS << INDEX_BITS | index as u128;
    }
}

/// The first position from `start` on whose key is not below `key`, by galloping search. It is quickest when that
/// position is near.
#[inline]
pub fn seek(keys: &[Key], start: usize, key: Key) -> usize {
    let (mut low, mut step) = (start, 1);
    while keys.get(low + step - 1).is_some_and(|&probe| probe < key) {
        low += step;
        step *= 2;
    }
    low + keys[low..keys.len().min(low + step - 1)].partition_point(|&probe| probe < key)
}

/// The end of a block of at most `most` bodies in one row. It is short enough for wrapped differences in it to be true.
#[inline(always)]
pub fn block_end(keys: &[Key], first: usize, most: usize) -> usize {
    const LONGEST_BLOCK: u64 = 1 << 29;
    let keys = &keys[first..keys.len().min(first + most)];
    let limit = Key::first_at(keys[0].row(), keys[0].x() + LONGEST_BLOCK);
    first + if keys[keys.len() - 1] < limit { keys.len() } else { keys.partition_point(|&key| key < limit) }
}
