//! Finds boxes that may move, by the cells of the crowd's grid that they touch. Empty ground costs nothing.

use rustc_hash::FxHashMap;

use crate::crowd::grid::Key;
use crate::geometry::Bounds;
use crate::layout::confine;

/// A column is 2 m wide.
const COLUMN_SHIFT: u32 = 17;
/// A box that touches more cells is listed apart.
const MOST_CELLS: u64 = 512;
const FILTER_WORDS: usize = 1 << 15;

/// A row of the grid, and a column.
type Cell = (u64, u64);

#[derive(Default)]
pub struct AreaIndex {
    cells: FxHashMap<Cell, Vec<u32>>,
    /// A bit that is set for each cell in use, and shared with others. Most searches end at it.
    filter: Option<Box<[u64; FILTER_WORDS]>>,
    /// How many cells have been emptied since the filter was made.
    emptied: usize,
    large: Vec<u32>,
}

impl AreaIndex {
    pub fn is_empty(&self) -> bool {
        self.cells.is_empty() && self.large.is_empty()
    }

    pub fn insert(&mut self, item: u32, floor: u16, bounds: Bounds) {
        let Some(cells) = cells(floor, bounds) else { return self.large.push(item) };
        for cell in cells {
            self.cells.entry(cell).or_default().push(item);
            mark(&mut self.filter, cell);
        }
    }

    /// The box must be the one that was inserted.
    pub fn remove(&mut self, item: u32, floor: u16, bounds: Bounds) {
        let Some(cells) = cells(floor, bounds) else { return self.large.retain(|&other| other != item) };
        for cell in cells {
            let Some(items) = self.cells.get_mut(&cell) else { continue };
            items.retain(|&other| other != item);
            if items.is_empty() {
                self.cells.remove(&cell);
                self.emptied += 1;
            }
        }
        if self.emptied > self.cells.len() + FILTER_WORDS {
            (self.filter, self.emptied) = (None, 0);
            self.cells.keys().for_each(|&cell| mark(&mut self.filter, cell));
        }
    }

    /// The items that no cell lists.
    pub fn large(&self) -> &[u32] {
        &self.large
    }

    /// Visits each key whose cell lists any items, with those.
    #[inline]
    pub fn look_up(&self, keys: &[Key], mut visit: impl FnMut(Key, &[u32])) {
        let Some(filter) = &self.filter else { return };
        for &key in keys {
            let (word, bit) = bit(cell(key));
            if filter[word] & bit != 0
                && let Some(items) = self.cells.get(&cell(key))
            {
                visit(key, items);
            }
        }
    }

    /// Every item that touches a box of a few metres, among others, in rising order.
    pub fn near(&self, floor: u16, bounds: Bounds) -> Vec<u32> {
        let listed = cells(floor, bounds).into_iter().flatten().filter_map(|cell| self.cells.get(&cell));
        let mut items: Vec<u32> = listed.flatten().chain(&self.large).copied().collect();
        items.sort_unstable();
        items.dedup();
        items
    }
}

#[inline(always)]
fn cell(key: Key) -> Cell {
    (key.row(), key.x() >> COLUMN_SHIFT)
}

/// Nothing, if they are too many.
fn cells(floor: u16, bounds: Bounds) -> Option<impl Iterator<Item = Cell>> {
    let [min, max] = [bounds.min, bounds.max].map(|corner| cell(Key::new(floor, confine(corner), 0)));
    let (rows, columns) = (min.0..max.0 + 1, min.1..max.1 + 1);
    let count = rows.end.saturating_sub(rows.start).saturating_mul(columns.end.saturating_sub(columns.start));
    let rows = if count == 0 { 0..0 } else { rows };
    (count <= MOST_CELLS).then(|| rows.flat_map(move |row| columns.clone().map(move |column| (row, column))))
}

/// The cells of one row lie side by side, so a sweep along it stays in the processor's cache.
#[inline(always)]
fn bit((row, column): Cell) -> (usize, u64) {
    let index = (row.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 43) + column;
    ((index / 64) as usize % FILTER_WORDS, 1 << (index % 64))
}

fn mark(filter: &mut Option<Box<[u64; FILTER_WORDS]>>, cell: Cell) {
    let (word, bit) = bit(cell);
    filter.get_or_insert_with(|| Box::new([0; FILTER_WORDS]))[word] |= bit;
}
