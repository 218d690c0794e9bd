//! The sparse grid: bodies sorted by floor, by row and along the row, so that empty ground costs nothing.

use glam::DVec2;

use super::model::SIGHT;
use crate::geometry::Bounds;
use crate::layout::confine;

pub const UNITS_PER_METRE: f32 = 65536.0;
pub const ROW_HEIGHT: u64 = (SIGHT * UNITS_PER_METRE) as u64;
const X_BITS: u32 = 48;

/// A coordinate of the world as a 48-bit number.
#[inline(always)]
pub fn fixed(metres: f64) -> u64 {
    // Adding a large number leaves the rounded value in the low bits, which is cheaper than a checked
    // conversion.
    const BIAS: f64 = ((1u64 << 52) + (1 << (X_BITS - 1))) as f64;
    (metres * f64::from(UNITS_PER_METRE) + BIAS).to_bits() & ((1 << X_BITS) - 1)
}

/// From the top: the floor and the row, x, and the index of the walker.
#[derive(Copy, Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key(u128);

impl Key {
    #[inline(always)]
    pub fn new(floor: u16, position: DVec2, index: usize) -> Key {
        Key(Key::first_at(row(floor, position.y), fixed(position.x)).0 | index as u128)
    }

    /// No greater than any key at that spot.
    #[inline(always)]
    pub fn first_at(row: u64, x: u64) -> Key {
        Key((u128::from(row) << X_BITS | u128::from(x)) << 32)
    }

    #[inline(always)]
    pub fn row(self) -> u64 {
        (self.0 >> (X_BITS + 32)) as u64
    }

    #[inline(always)]
    pub fn x(self) -> u64 {
        (self.0 >> 32) as u64 & ((1 << X_BITS) - 1)
    }

    /// The key without its walker.
    #[inline(always)]
    pub fn spot(self) -> Key {
        Key(self.0 >> 32 << 32)
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as u32 as usize
    }
}

#[inline(always)]
fn row(floor: u16, y: f64) -> u64 {
    u64::from(floor) << 32 | (fixed(y) / ROW_HEIGHT)
}

/// The first position from `start` on whose key is not below `key`. It is quickest when that is near.
#[inline]
pub fn seek(keys: &[Key], start: usize, key: Key) -> usize {
    let (mut low, mut step) = (start, 1);
    while keys.get(low + step - 1).is_some_and(|&probe| probe < key) {
        low += step;
        step *= 2;
    }
    low + keys[low..keys.len().min(low + step - 1)].partition_point(|&probe| probe < key)
}

/// Where each row that holds anybody begins among the keys.
#[derive(Default)]
pub struct Rows {
    numbers: Vec<u64>,
    starts: Vec<u32>,
}

impl Rows {
    pub fn index(&mut self, keys: &[Key]) {
        self.numbers.clear();
        self.starts.clear();
        let mut at = 0;
        while let Some(key) = keys.get(at) {
            self.numbers.push(key.row());
            self.starts.push(at as u32);
            at = seek(keys, at, Key::first_at(key.row() + 1, 0));
        }
        self.starts.push(at as u32);
    }

    /// Visits the index of each walker in a box, and of some above and below it.
    #[inline]
    pub fn visit(&self, keys: &[Key], floor: u16, bounds: Bounds, mut visit: impl FnMut(usize)) {
        self.scan(keys, floor, bounds, |_, key| visit(key.index()));
    }

    /// The same, by the positions of their keys.
    pub fn visit_ranks(&self, keys: &[Key], floor: u16, bounds: Bounds, mut visit: impl FnMut(usize)) {
        self.scan(keys, floor, bounds, |rank, _| visit(rank));
    }

    #[inline]
    fn scan(&self, keys: &[Key], floor: u16, bounds: Bounds, mut visit: impl FnMut(usize, Key)) {
        let (min, max) = (confine(bounds.min) - 1e-4, confine(bounds.max) + 1e-4);
        let (west, east, south, north) = (fixed(min.x), fixed(max.x), row(floor, min.y), row(floor, max.y));
        let first = self.numbers.partition_point(|&number| number < south);
        for row in (first..self.numbers.len()).take_while(|&row| self.numbers[row] <= north) {
            let keys = &keys[self.starts[row] as usize..self.starts[row + 1] as usize];
            let skipped = keys.partition_point(|key| key.x() < west);
            let ranked = keys[skipped..].iter().zip(self.starts[row] as usize + skipped..);
            ranked.take_while(|(key, _)| key.x() <= east).for_each(|(&key, rank)| visit(rank, key));
        }
    }
}
