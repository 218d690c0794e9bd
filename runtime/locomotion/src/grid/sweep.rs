//! Lists each body's neighbours, from its own row of the grid and the rows beside it.
//!
//! It takes a *block* of bodies in one row at a time, with one in each lane. All of them test one other body at once.

use std::ops::Range;

use crowdc_geometry::fixed_point::UNITS_PER_METRE;

use super::keys::{Key, ROW_HEIGHT, block_end};
use super::neighbourhood::{Neighbourhood, sight, sight_of_one};
use super::rows::Rows;
use crate::simd::lanes::{Lanes, MOST_LANES};
use crate::view::{View, Views};
use crate::walker::Walker;

/// This is more than can stand round the widest body. It bounds the work when thousands are put on one spot.
pub const MOST_NEIGHBOURS: usize = 1023;
/// The ranks of a body's neighbours. It has room to write one more full vector of them.
pub type List = [u32; MOST_NEIGHBOURS + 1 + MOST_LANES];

const WINDOW: usize = u32::BITS as usize;
static BITS: [u32; WINDOW] = {
    let mut bits = [1; WINDOW];
    let mut bit = 0;
    while bit < WINDOW {
        bits[bit] <<= bit;
        bit += 1;
    }
    bits
};

/// A body's y for the sweep. That of a non-colliding one lies half the wrapped range to the north, where the sweep finds
/// it to be nobody's neighbour.
#[inline(always)]
pub fn swept_y(walker: &Walker, view: View) -> u32 {
    view.0[1] ^ u32::from(!walker.flags.collides()) << 31
}

pub struct Sweep<'a, L> {
    keys: &'a [Key],
    rows: &'a Rows,
    neighbourhood: &'a Neighbourhood,
    /// The position of a row near the last block. No result depends on it.
    near: usize,
    /// The part of `Neighbourhood::further` from the next body on.
    further: &'a [(u32, u32)],
    block: Range<usize>,
    windows: Vec<Window<L>>,
}

/// Up to 32 bodies that are consecutive in grid order. Each lane has a bit for each of them that is its neighbour.
struct Window<L> {
    first: u32,
    neighbours: L,
}

impl<'a, L: Lanes> Sweep<'a, L> {
    pub fn new(keys: &'a [Key], rows: &'a Rows, neighbourhood: &'a Neighbourhood, first: usize) -> Self {
        let further = &neighbourhood.further;
        let further = &further[further.partition_point(|pair| (pair.0 as usize) < first)..];
        Sweep { keys, rows, neighbourhood, near: 0, further, block: 0..0, windows: Vec::new() }
    }

    /// About how many bodies a row holds here.
    #[inline(always)]
    pub fn row_length(&self) -> usize {
        self.rows.length(self.near)
    }

    /// Lists a body's neighbours in grid order, and then those that are `further`. Returns how many there are. Bodies must
    /// come in order.
    #[inline(always)]
    pub fn list(&mut self, body: usize, list: &mut List) -> usize {
        if body >= self.block.end {
            self.scan_block(body);
        }
        let lane = (body - self.block.start) % L::WIDTH;
        let mut count = 0;
        for window in &self.windows {
            let mut bits = u64::from(window.neighbours.lanes()[lane].to_bits());
            let mut first = window.first;
            loop {
                let skipped = (bits as u32).trailing_zeros() % u32::BITS;
                bits >>= skipped;
                first += skipped;
                let some = bits as u32 & first_lanes::<L>(u32::MAX);
                count = append::<L>(list, count, first, some).min(MOST_NEIGHBOURS);
                bits >>= L::WIDTH;
                first += L::WIDTH as u32;
                if bits == 0 {
                    break;
                }
            }
        }
        while let Some((&(seer, other), later)) = self.further.split_first()
            && seer as usize == body
        {
            list[count] = other;
            count = (count + usize::from(!list[..count].contains(&other))).min(MOST_NEIGHBOURS);
            self.further = later;
        }
        count
    }

    #[inline(always)]
    fn scan_block(&mut self, first: usize) {
        let Sweep { keys, rows, neighbourhood, .. } = *self;
        self.block = first..block_end(keys, first, L::WIDTH);
        self.windows.clear();
        let ([x, y, range_squared], reach) = self.discs();
        let reach = (reach * UNITS_PER_METRE) as u64 + 1;
        let row = keys[first].row();
        self.near = rows.position(row - reach.div_ceil(ROW_HEIGHT), self.near);
        let mut counts = [0; MOST_LANES];
        for other_row in rows.starting(self.near, row + reach.div_ceil(ROW_HEIGHT)) {
            let others =
                rows.ranks(keys, other_row, keys[first].x() - reach, keys[self.block.end - 1].x() + reach);
            let mut start = others.start;
            while start < others.end {
                let window = start..others.end.min(start + WINDOW);
                let spots = neighbourhood.xs[window.clone()].iter().zip(&neighbourhood.ys[window]);
                let mut neighbours = L::splat(0.0);
                for ((&other_x, &other_y), &bit) in spots.zip(&BITS) {
                    let dx = x.words_minus(L::splat_word(other_x));
                    let dy = y.words_minus(L::splat_word(other_y));
                    neighbours = neighbours | (L::splat_word(bit) & (dx * dx + dy * dy).below(range_squared));
                }
                let itself = L::bit_of_each_lane(first.wrapping_sub(start) as u32);
                self.windows.push(Window { first: start as u32, neighbours: neighbours.unless(itself) });
                start += WINDOW;
                if others.len() > MOST_NEIGHBOURS && self.fills_lists(&mut counts, range_squared) {
                    return;
                }
            }
        }
    }

    /// Adds the last window to the counts. Returns whether each body that looks has found all that its list can hold.
    #[inline(always)]
    fn fills_lists(&self, counts: &mut [u32; MOST_LANES], range_squared: L) -> bool {
        let Some(window) = self.windows.last() else { return false };
        let mut are_full = true;
        for (lane, count) in counts.iter_mut().enumerate().take(self.block.len()) {
            *count += window.neighbours.lanes()[lane].to_bits().count_ones();
            are_full &= *count as usize >= MOST_NEIGHBOURS || range_squared.lanes()[lane] == 0.0;
        }
        are_full
    }

    /// The centres and the squared radii of the discs that the block sees. Each reaches further ahead than behind.
    /// With them comes the furthest that any body of the block sees, in metres.
    #[inline(always)]
    fn discs(&self) -> ([L; 3], f32) {
        let Neighbourhood { ref views, ref ys, swept_radius, largest_radius, .. } = *self.neighbourhood;
        let views = &views[self.block.start..][..L::WIDTH];
        let own = Views::<L>::fetch(views, |lane| lane as u32);
        let radii = own.radius() + L::splat(swept_radius);
        let ahead = sight(radii);
        let behind = radii + L::splat(self.neighbourhood.rear_gap());
        let range = (ahead + behind).scaled(UNITS_PER_METRE / 2.0);
        let centre = own.spot_ahead((ahead - behind).scaled(0.5));
        let is_hidden =
            L::splat(0.0).below(L::load_words(&ys[self.block.start..]).words_minus(own.y()).abs());
        let has_wide = L::splat(swept_radius).below(own.radius()).bits() != 0;
        let reach = sight_of_one(swept_radius + if has_wide { largest_radius } else { swept_radius });
        ([centre.x, centre.y, (range * range).unless(is_hidden)], reach)
    }
}

/// The bits of the first so many lanes, or of all.
#[inline(always)]
pub fn first_lanes<L: Lanes>(count: u32) -> u32 {
    (1 << count.min(L::WIDTH as u32)) - 1
}

/// Adds the bodies from `first` on whose bits are set, and returns the list's new length.
#[inline(always)]
pub fn append<L: Lanes>(list: &mut List, count: usize, first: u32, bits: u32) -> usize {
    L::write_numbers(first, bits, &mut list[count & MOST_NEIGHBOURS..]);
    count + bits.count_ones() as usize
}
