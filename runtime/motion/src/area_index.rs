//! Finds boxes that may move, by the cells of the crowd's grid that they touch. Empty ground costs nothing.
//!
//! Each cell is cut into 8 by 8 parts, so that one word says roughly where in it a box lies.

use glam::DVec2;
use rustc_hash::FxHashMap;

use crate::crowd::grid::{Key, ROW_HEIGHT, fixed};
use crate::geometry::Bounds;
use crate::layout::confine;

/// A column is 2 m wide.
const COLUMN_SHIFT: u32 = 17;
/// A box that touches more cells is listed apart.
const MOST_CELLS: u64 = 512;
/// The filter is made with this many words for each cell in use, and made anew when half as many are left.
const SPARSENESS: usize = 8;

/// A row of the grid, and a column.
type Cell = (u64, u64);

#[derive(Default)]
pub struct AreaIndex {
    /// Each item with the parts of the cell that it touches.
    cells: FxHashMap<Cell, Vec<(u32, u64)>>,
    /// The parts that are or were in use, for several cells in each word. Most searches end here.
    filter: Vec<u64>,
    /// How many items have left a cell since the filter was made.
    stale: usize,
    large: Vec<u32>,
}

impl AreaIndex {
    pub fn is_empty(&self) -> bool {
        self.cells.is_empty() && self.large.is_empty()
    }

    pub fn insert(&mut self, item: u32, floor: u16, bounds: Bounds) {
        let Some(cells) = cells(floor, bounds) else { return self.large.push(item) };
        for (cell, parts) in cells {
            self.cells.entry(cell).or_default().push((item, parts));
            if (self.cells.len() + self.stale) * SPARSENESS > 2 * self.filter.len() {
                self.renew_filter();
            }
            let word = word(cell, self.filter.len());
            self.filter[word] |= parts;
        }
    }

    /// The box must be the one that was inserted.
    pub fn remove(&mut self, item: u32, floor: u16, bounds: Bounds) {
        let Some(cells) = cells(floor, bounds) else { return self.large.retain(|&other| other != item) };
        for (cell, _) in cells {
            let Some(items) = self.cells.get_mut(&cell) else { continue };
            items.retain(|&(other, _)| other != item);
            if items.is_empty() {
                self.cells.remove(&cell);
            }
            self.stale += 1;
        }
    }

    /// The items that no cell lists.
    pub fn large(&self) -> &[u32] {
        &self.large
    }

    /// Visits each key with each listed item that may hold it. `y` gives the coordinate that a key lacks.
    #[inline]
    pub fn look_up(&self, keys: &[Key], y: impl Fn(Key) -> f64, mut visit: impl FnMut(Key, u32)) {
        if self.cells.is_empty() {
            return;
        }
        for &key in keys {
            let in_use = self.filter[word(cell(key), self.filter.len())];
            if in_use == 0 {
                continue;
            }
            let part = 1 << (8 * part_of_row(y(key)) + part_of_column(key));
            if in_use & part != 0 {
                let items = self.cells.get(&cell(key)).into_iter().flatten();
                items.filter(|(_, parts)| parts & part != 0).for_each(|&(item, _)| visit(key, item));
            }
        }
    }

    /// Every item that touches a box of a few metres, among others, in rising order.
    pub fn near(&self, floor: u16, bounds: Bounds) -> Vec<u32> {
        let listed = cells(floor, bounds).into_iter().flatten().filter_map(|(cell, _)| self.cells.get(&cell));
        let mut items: Vec<u32> = listed.flatten().map(|&(item, _)| item).collect();
        items.extend(&self.large);
        items.sort_unstable();
        items.dedup();
        items
    }

    fn renew_filter(&mut self) {
        let words = (self.cells.len() * SPARSENESS).next_power_of_two().max(1024);
        (self.filter, self.stale) = (vec![0; words], 0);
        for (&cell, items) in &self.cells {
            items.iter().for_each(|(_, parts)| self.filter[word(cell, words)] |= parts);
        }
    }
}

#[inline(always)]
fn cell(key: Key) -> Cell {
    (key.row(), key.x() >> COLUMN_SHIFT)
}

#[inline(always)]
fn part_of_row(y: f64) -> u64 {
    fixed(y) / (ROW_HEIGHT / 8) % 8
}

#[inline(always)]
fn part_of_column(key: Key) -> u64 {
    (key.x() >> (COLUMN_SHIFT - 3)) % 8
}

/// The cells of one row lie side by side, so a sweep along it reads memory in order.
#[inline(always)]
fn word((row, column): Cell, words: usize) -> usize {
    ((row.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) + column) as usize & (words - 1)
}

/// Each cell that a box touches, with the parts of it. Nothing, if they are too many.
fn cells(floor: u16, bounds: Bounds) -> Option<impl Iterator<Item = (Cell, u64)>> {
    let in_parts = |corner: DVec2| {
        let key = Key::new(floor, corner, 0);
        (8 * key.row() + part_of_row(corner.y), key.x() >> (COLUMN_SHIFT - 3))
    };
    let [(south, west), (north, east)] = [bounds.min, bounds.max].map(confine).map(in_parts);
    let rows = if bounds.is_empty() { 0..0 } else { south / 8..north / 8 + 1 };
    let columns = west / 8..east / 8 + 1;
    let count = rows.end.saturating_sub(rows.start).saturating_mul(columns.end.saturating_sub(columns.start));
    let parts = move |(row, column): Cell| {
        let eight =
            |cell: u64, low: u64, high: u64| (0..8).filter(move |k| (low..=high).contains(&(8 * cell + k)));
        let line: u64 = eight(column, west, east).map(|k| 1 << k).sum();
        eight(row, south, north).map(|k| line << (8 * k)).sum()
    };
    let cells = rows.flat_map(move |row| columns.clone().map(move |column| (row, column)));
    (count <= MOST_CELLS).then(|| cells.map(move |cell| (cell, parts(cell))))
}
