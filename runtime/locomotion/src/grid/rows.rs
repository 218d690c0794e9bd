//! An index of the sorted keys, which finds the bodies in a stretch of a row without a search.
//!
//! Each row is cut into equal *cells*, one or two for each of its bodies. So the index grows with the crowd, and not
//! with the ground that it covers.

use std::ops::Range;

use crowdc_geometry::fixed_point::{fixed, row};
use crowdc_geometry::{Bounds, confine};

use super::keys::{Key, ROW_HEIGHT, seek};
use crate::chunks::Chunks;
use crowdc_jobs::prefetch;

/// A cell with more bodies than this is searched.
const MOST_IN_A_CELL: u32 = 8;
/// So is a wider cell, in which the wrapped difference of two coordinates might not be true.
const WIDEST_SHIFT: u32 = 28;

#[derive(Default)]
pub struct Rows {
    /// Those that hold anybody, in order.
    rows: Vec<Row>,
    /// The rank at which each cell begins. A row's cells start at twice its first rank, and end with an empty one.
    cells: Vec<u32>,
    by_chunk: Vec<Vec<Row>>,
}

#[derive(Copy, Clone)]
pub struct Row {
    pub number: u64,
    /// The x of its first body, and of its last.
    west: u64,
    east: u64,
    /// The rank after its last body.
    end: u32,
    first_cell: u32,
    /// Counted from the first.
    empty_cell: u32,
    /// The base-2 logarithm of a cell's width.
    shift: u32,
    most_unsearched: u32,
}

impl Rows {
    pub fn index(&mut self, keys: &[Key]) {
        let chunks = Chunks::new(keys.len());
        self.cells.resize(2 * keys.len(), 0);
        self.by_chunk.resize_with(chunks.count(), Vec::new);
        // A row belongs to the chunk in which it begins.
        let mut rest = &mut self.cells[..];
        let mut start = 0;
        let parts = self.by_chunk.iter_mut().enumerate().map(|(chunk, rows)| {
            let last = chunks.range(chunk).end - 1;
            let ranks = start..seek(keys, last, Key::first_at(keys[last].row() + 1, 0));
            start = ranks.end;
            (rest.split_off_mut(..2 * ranks.len()).unwrap_or_default(), ranks, rows)
        });
        crowdc_jobs::for_each(parts, |_, (cells, ranks, rows)| {
            let mut at = ranks.start;
            while at < ranks.end {
                let end = seek(keys, at, Key::first_at(keys[at].row() + 1, 0));
                rows.push(Row::new(&keys[at..end], at as u32, &mut cells[2 * (at - ranks.start)..]));
                at = end;
            }
        });
        self.rows.clear();
        for rows in &mut self.by_chunk {
            self.rows.append(rows);
        }
    }

    /// The position of the first row whose number is not below this one. It is quickest if no row is empty between that
    /// and the position `near`.
    #[inline(always)]
    pub fn position(&self, number: u64, near: usize) -> usize {
        let apart = self.rows.get(near).map_or(0, |row| number.wrapping_sub(row.number));
        let guess = near.wrapping_add(apart as usize);
        if self.rows.get(guess).is_some_and(|row| row.number == number) {
            return guess;
        }
        self.rows.partition_point(|row| row.number < number)
    }

    /// How many bodies the row at a position holds.
    #[inline(always)]
    pub fn length(&self, position: usize) -> usize {
        self.rows.get(position).map_or(0, |row| (row.end - row.first_cell / 2) as usize)
    }

    /// The rows from a position on, up to and including the one numbered `last`.
    #[inline(always)]
    pub fn starting(&self, position: usize, last: u64) -> impl Iterator<Item = &Row> {
        self.rows[position..].iter().take_while(move |row| row.number <= last)
    }

    /// The ranks of a row's bodies from `west` to `east`, and of a few to each side.
    #[inline(always)]
    pub fn ranks(&self, keys: &[Key], row: &Row, west: u64, east: u64) -> Range<usize> {
        if (east < row.west) | (west > row.east) {
            return 0..0;
        }
        self.cell(keys, row, west).start..self.cell(keys, row, east + 1).end
    }

    /// Like `ranks`, but they may go on to the end of the row, as long as wrapped differences are true there.
    #[inline(always)]
    pub fn ranks_from(&self, keys: &[Key], row: &Row, west: u64, east: u64) -> Range<usize> {
        if (east < row.west) | (row.east.wrapping_sub(west) >> WIDEST_SHIFT != 0) {
            return self.ranks(keys, row, west, east);
        }
        self.cell(keys, row, west).start..row.end as usize
    }

    /// Fetches the cells of the body of about this rank.
    #[inline(always)]
    pub fn prefetch(&self, rank: usize) {
        prefetch(self.cells.as_ptr().wrapping_add(2 * rank));
    }

    /// The ranks of a few bodies. Those before them are west of `x`, and those after them are not.
    #[inline(always)]
    fn cell(&self, keys: &[Key], row: &Row, x: u64) -> Range<usize> {
        let cell = (x.saturating_sub(row.west) >> row.shift).min(u64::from(row.empty_cell) - 1);
        let at = row.first_cell as usize + cell as usize;
        let (start, end) = (self.cells[at], self.cells[at + 1]);
        let ranks = start as usize..end as usize;
        if end - start > row.most_unsearched { search(keys, ranks, x) } else { ranks }
    }

    /// Visits each row that a box touches, with the ranks of its bodies in the box and of a few beside it.
    #[inline(always)]
    pub fn visit(&self, keys: &[Key], floor: u16, bounds: Bounds, mut visit: impl FnMut(&Row, Range<usize>)) {
        let min = confine(bounds.min) - 1e-4;
        let max = (confine(bounds.max) + 1e-4).max(min);
        let south = self.position(row(floor, min.y, ROW_HEIGHT), 0);
        for row in self.starting(south, row(floor, max.y, ROW_HEIGHT)) {
            visit(row, self.ranks(keys, row, fixed(min.x), fixed(max.x)));
        }
    }

    /// Visits the rank and the key of each body in a box, and of some above and below it.
    #[inline(always)]
    pub fn visit_keys(&self, keys: &[Key], floor: u16, bounds: Bounds, mut visit: impl FnMut(usize, Key)) {
        let xs = fixed(confine(bounds.min).x - 1e-4)..=fixed(confine(bounds.max).x + 1e-4);
        self.visit(keys, floor, bounds, |_, ranks| {
            for (&key, rank) in keys[ranks.clone()].iter().zip(ranks) {
                if xs.contains(&key.x()) {
                    visit(rank, key);
                }
            }
        });
    }
}

#[cold]
#[inline(never)]
fn search(keys: &[Key], ranks: Range<usize>, x: u64) -> Range<usize> {
    let rank = ranks.start + keys[ranks].partition_point(|key| key.x() < x);
    rank..rank
}

impl Row {
    /// Fills the start of `cells`. `keys` are the row's own, and `first` is the rank of the first.
    fn new(keys: &[Key], first: u32, cells: &mut [u32]) -> Row {
        let west = keys[0].x();
        let width = keys[keys.len() - 1].x() - west;
        let shift = u64::BITS - (width / (2 * keys.len() as u64 - 1)).leading_zeros();
        let empty_cell = (width >> shift) as usize + 1;
        let cells = &mut cells[..=empty_cell];
        let ranks = first..first + keys.len() as u32;
        cells.fill(ranks.end);
        for (key, rank) in keys.iter().zip(ranks.clone()).rev() {
            cells[((key.x() - west) >> shift) as usize] = rank;
        }
        let mut next = ranks.end;
        for start in cells.iter_mut().rev() {
            next = next.min(*start);
            *start = next;
        }
        Row {
            number: keys[0].row(),
            west,
            east: west + width,
            end: ranks.end,
            first_cell: 2 * first,
            empty_cell: empty_cell as u32,
            shift,
            most_unsearched: if shift > WIDEST_SHIFT { 0 } else { MOST_IN_A_CELL },
        }
    }
}
