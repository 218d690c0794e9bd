//! Lists each body's neighbours, by a sweep along its own row of the grid and the rows beside it.

use std::ops::Range;

use crowdc_geometry::MAX_RADIUS;
use crowdc_geometry::fixed_point::UNITS_PER_METRE;

use super::keys::{Key, ROW_HEIGHT, SIGHT, seek};
use super::neighbourhood::{LEAST_SIGHT_GAP, Neighbourhood, sight};
use crate::simd::lanes::{Lanes, MOST_LANES};
use crate::simd::portable::Portable;
use crate::view::View;
use crate::walker::Walker;

/// This is more than can stand round the widest body. It bounds the work when thousands are put on one spot.
pub const MOST_NEIGHBOURS: usize = 1023;
/// The ranks of a body's neighbours. It has room to write one more full vector of them.
pub type List = [u32; MOST_NEIGHBOURS + 1 + MOST_LANES];

const MOST_ROWS: usize = 2 * (((2.0 * MAX_RADIUS as f32 + LEAST_SIGHT_GAP) / SIGHT) as usize + 1) + 1;
const DISCS: usize = 64;
/// A stretch is short enough, in the grid's units, for wrapped differences within it to be true.
const LONGEST_STRETCH: u64 = 1 << 29;

/// A body's y for the sweep. That of a non-colliding one lies half the wrapped range to the north, where the sweep finds
/// it to be nobody's neighbour.
#[inline(always)]
pub fn swept_y(walker: &Walker, view: View) -> u32 {
    view.0[1] ^ u32::from(!walker.flags.collides()) << 31
}

pub struct Sweep<'a> {
    keys: &'a [Key],
    views: &'a [View],
    /// The bodies' wrapped coordinates, with a vector's worth of padding.
    xs: &'a [u32],
    ys: &'a [u32],
    /// The furthest that anybody sees, in the grid's units.
    reach: u64,
    largest_radius: f32,
    rear_gap: f32,
    may_have_non_colliding: bool,
    rows: usize,
    /// For each row in sight, the bodies that are not yet behind the sweep.
    spans: [(u32, u32); MOST_ROWS],
    /// The pairs of neighbours on different floors, from the next body on.
    across: &'a [(u32, u32)],
    /// The bodies whose discs of sight have been computed. All of them collide, and none has a pair left in `across`.
    focused: Range<usize>,
    centres: [[u32; DISCS]; 2],
    ranges: [f32; DISCS],
}

impl<'a> Sweep<'a> {
    pub fn new(keys: &'a [Key], neighbourhood: &'a Neighbourhood, first: usize) -> Self {
        let Neighbourhood { ref views, ref xs, ref ys, largest_radius, .. } = *neighbourhood;
        let reach = (neighbourhood.reach() * UNITS_PER_METRE) as u64;
        let rows = 2 * reach.div_ceil(ROW_HEIGHT) as usize + 1;
        Sweep {
            keys,
            views,
            xs,
            ys,
            reach,
            largest_radius,
            rear_gap: neighbourhood.rear_gap(),
            may_have_non_colliding: neighbourhood.may_have_non_colliding,
            rows,
            spans: [(0, 0); MOST_ROWS],
            across: &neighbourhood.across
                [neighbourhood.across.partition_point(|pair| (pair.0 as usize) < first)..],
            focused: 0..0,
            centres: [[0; DISCS]; 2],
            ranges: [0.0; DISCS],
        }
    }

    /// Begins a stretch of bodies in one row, and returns where it ends. Stretches must come in order.
    pub fn begin(&mut self, first: usize, limit: usize) -> usize {
        let row = self.keys[first].row();
        let west = self.keys[first].x();
        let end = seek(&self.keys[..limit], first, Key::first_at(row, west + LONGEST_STRETCH));
        let east = self.keys[end - 1].x();
        for (offset, span) in self.spans[..self.rows].iter_mut().enumerate() {
            let row = row + offset as u64 - self.rows as u64 / 2;
            let start = seek(self.keys, span.0 as usize, Key::first_at(row, west - self.reach));
            *span = (start as u32, seek(self.keys, start, Key::first_at(row, east + self.reach + 1)) as u32);
        }
        end
    }

    /// About how many bodies so many rows hold, to go by those round the stretch.
    pub fn bodies_in_rows(&self, rows: usize) -> usize {
        (self.spans[self.rows - 1].0 - self.spans[0].0) as usize * rows / (self.rows - 1)
    }

    /// Lists the neighbours of the stretch's next body, in grid order, and returns how many there are.
    #[inline(always)]
    pub fn list<L: Lanes>(&mut self, body: usize, list: &mut List) -> usize {
        if !self.focused.contains(&body) {
            if self.is_hidden(body) {
                return 0;
            }
            if self.next_at_mouth() == body {
                return self.list_at_mouth(body, list);
            }
            self.focus(body);
        }
        let x = self.xs[body];
        let disc = (body - self.focused.start) % DISCS;
        let probe = Probe {
            xs: self.xs,
            ys: &self.ys[..self.xs.len()],
            body,
            x: L::splat_word(self.centres[0][disc]),
            y: L::splat_word(self.centres[1][disc]),
            west: L::splat_word(x.wrapping_sub(self.reach as u32)),
            east: self.centres[0][disc].wrapping_add(self.ranges[disc] as u32 + 1),
            range_squared: L::splat(self.ranges[disc] * self.ranges[disc]),
        };
        if let [below, own, above] = &mut self.spans[..self.rows]
            && !(probe.goes_past(below.0, below.1)
                | probe.goes_past(own.0, own.1)
                | probe.goes_past(above.0, above.1))
        {
            // The usual case. With all the loads before all the stores, none of them waits for another.
            let starts = [below.0, own.0, above.0];
            let near =
                [probe.scan(starts[0], below), probe.scan(starts[1], own), probe.scan(starts[2], above)];
            let count = append::<L>(list, 0, starts[0], near[0]);
            let count = append::<L>(list, count, starts[1], near[1] & !probe.itself(starts[1]));
            return append::<L>(list, count, starts[2], near[2]);
        }
        let mut count = 0;
        for span in &mut self.spans[..self.rows] {
            let mut at = span.0;
            loop {
                count = append::<L>(list, count, at, probe.scan(at, span) & !probe.itself(at))
                    .min(MOST_NEIGHBOURS);
                if !probe.goes_past(at, span.1) || count == MOST_NEIGHBOURS {
                    break;
                }
                at += L::WIDTH as u32;
            }
        }
        count
    }

    fn next_at_mouth(&self) -> usize {
        self.across.first().map_or(usize::MAX, |&(body, _)| body as usize)
    }

    /// Like `list`, for a body that also has neighbours on another floor. Those come last.
    #[cold]
    #[inline(never)]
    fn list_at_mouth(&mut self, body: usize, list: &mut List) -> usize {
        let (own, later) = self.across.split_at(self.across.partition_point(|pair| pair.0 as usize == body));
        self.across = later;
        let mut count = self.list::<Portable>(body, list);
        for &(_, other) in own {
            list[count] = other;
            count = (count + 1).min(MOST_NEIGHBOURS);
        }
        count
    }

    fn is_hidden(&self, body: usize) -> bool {
        self.ys[body] != self.views[body].0[1]
    }

    /// Computes the discs that the next few bodies see. Each disc reaches further ahead than behind.
    #[inline(always)]
    fn focus(&mut self, first: usize) {
        self.focused = first..self.keys.len().min(first + DISCS).min(self.next_at_mouth());
        if self.may_have_non_colliding {
            self.focused.end =
                self.focused.clone().find(|&body| self.is_hidden(body)).unwrap_or(self.focused.end);
        }
        let [xs, ys] = &mut self.centres;
        let discs = xs.iter_mut().zip(ys).zip(&mut self.ranges);
        for (view, ((x, y), range)) in self.views[self.focused.clone()].iter().zip(discs) {
            let radii = view.radius() + self.largest_radius;
            let ahead = sight(radii);
            let behind = radii + self.rear_gap;
            *range = (ahead + behind) * (UNITS_PER_METRE / 2.0);
            [*x, *y] = view.spot_ahead((ahead - behind) / 2.0);
        }
    }
}

/// One body's search.
struct Probe<'a, L> {
    xs: &'a [u32],
    ys: &'a [u32],
    body: usize,
    x: L,
    y: L,
    west: L,
    east: u32,
    range_squared: L,
}

impl<L: Lanes> Probe<'_, L> {
    /// Returns a mask of the vector of bodies from `at` on that are near. It also drops from the span the bodies that no
    /// later body can see.
    #[inline(always)]
    fn scan(&self, at: u32, span: &mut (u32, u32)) -> u32 {
        let lanes = at as usize..at as usize + L::WIDTH;
        let (xs, ys) = (&self.xs[lanes.clone()], &self.ys[lanes]);
        let present = first_lanes::<L>(span.1 - at);
        span.0 += (L::load_words(xs).wrapping_minus(self.west).bits() & present).count_ones();
        let dx = L::load_words(xs).words_minus(self.x);
        let dy = L::load_words(ys).words_minus(self.y);
        (dx * dx + dy * dy).below(self.range_squared).bits() & present
    }

    /// Whether more than the next vector of bodies may be near.
    #[inline(always)]
    fn goes_past(&self, at: u32, end: u32) -> bool {
        (at + (L::WIDTH as u32) < end)
            & ((self.xs[at as usize + L::WIDTH - 1].wrapping_sub(self.east) as i32) < 0)
    }

    #[inline(always)]
    fn itself(&self, at: u32) -> u32 {
        1 << self.body.wrapping_sub(at as usize).min(L::WIDTH)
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
