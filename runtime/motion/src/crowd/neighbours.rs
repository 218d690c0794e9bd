//! Lists each body's neighbours, by sweeping along its own row of the grid and those beside it.

use super::grid::{Key, ROW_HEIGHT, UNITS_PER_METRE, seek};
use super::lanes::{Lanes, WIDTH};
use super::model::{LEAST_REAR_GAP, LEAST_SIGHT_GAP, SIGHT};
use super::view::View;
use crate::plan::clearance::MAX_RADIUS;

/// More than can stand round the widest body. It bounds the work when thousands are put on one spot.
pub const MOST_NEIGHBOURS: usize = 1023;
/// Room for a last full vector of indices.
pub type List = [u32; MOST_NEIGHBOURS + 1 + WIDTH];

const MOST_ROWS: usize = 2 * (((2.0 * MAX_RADIUS as f32 + LEAST_SIGHT_GAP) / SIGHT) as usize + 1) + 1;
/// A stretch is short enough, in the grid's units, for wrapped differences within it to be true.
const LONGEST_STRETCH: u64 = 1 << 29;

/// For each mask of lanes, the lanes that are set.
static SET_LANES: [[u32; WIDTH]; 256] = {
    let mut table = [[0; WIDTH]; 256];
    let mut mask = 0usize;
    while mask < 256 {
        let (mut rest, mut count) = (mask, 0);
        while rest != 0 {
            table[mask][count] = rest.trailing_zeros();
            (rest, count) = (rest & (rest - 1), count + 1);
        }
        mask += 1;
    }
    table
};

/// How far ahead a body heeds others, between centres.
#[inline(always)]
fn sight(radii: f32) -> f32 {
    if radii + LEAST_SIGHT_GAP > SIGHT { radii + LEAST_SIGHT_GAP } else { SIGHT }
}

pub struct Sweep<'a> {
    keys: &'a [Key],
    /// The bodies' wrapped coordinates, with a vector's worth of padding.
    xs: &'a [u32],
    ys: &'a [u32],
    /// The furthest that anybody sees, in the grid's units.
    reach: u64,
    largest_radius: f32,
    /// The gap within which everybody heeds those behind.
    rear_gap: f32,
    rows: usize,
    /// For each row in sight, the bodies that are not yet behind the sweep.
    spans: [(u32, u32); MOST_ROWS],
}

impl<'a> Sweep<'a> {
    pub fn new(
        keys: &'a [Key],
        xs: &'a [u32],
        ys: &'a [u32],
        largest_radius: f32,
        longest_stride: f32,
    ) -> Self {
        let reach = (sight(2.0 * largest_radius) * UNITS_PER_METRE) as u64;
        let rows = 2 * reach.div_ceil(ROW_HEIGHT) as usize + 1;
        // Two who are further apart cannot meet within one stride, even if neither heeds the other.
        let rear_gap = (2.0 * longest_stride).max(LEAST_REAR_GAP);
        Sweep { keys, xs, ys, reach, largest_radius, rear_gap, rows, spans: [(0, 0); MOST_ROWS] }
    }

    /// Begins a stretch of bodies in one row, and returns where it ends. Stretches must come in order.
    pub fn begin(&mut self, first: usize, limit: usize) -> usize {
        let (row, west) = (self.keys[first].row(), self.keys[first].x());
        let end = seek(&self.keys[..limit], first, Key::first_at(row, west + LONGEST_STRETCH));
        let east = self.keys[end - 1].x();
        for (offset, span) in self.spans[..self.rows].iter_mut().enumerate() {
            let row = row + offset as u64 - self.rows as u64 / 2;
            let start = seek(self.keys, span.0 as usize, Key::first_at(row, west - self.reach));
            *span = (start as u32, seek(self.keys, start, Key::first_at(row, east + self.reach + 1)) as u32);
        }
        end
    }

    /// Lists those whom the stretch's next body heeds, in the grid's order, and returns how many.
    ///
    /// They are the ones in a disc that reaches further ahead of it than behind.
    #[inline(always)]
    pub fn list<L: Lanes>(&mut self, body: usize, view: View, list: &mut List) -> usize {
        let radii = view.radius() + self.largest_radius;
        let (ahead, behind) = (sight(radii), radii + self.rear_gap);
        let range = (ahead + behind) * (UNITS_PER_METRE / 2.0);
        let (x, [centre_x, centre_y]) = (view.0[0], view.spot_ahead((ahead - behind) / 2.0));
        let mut probe = Probe {
            xs: self.xs,
            ys: &self.ys[..self.xs.len()],
            body,
            x: L::load_words(&[centre_x; WIDTH]),
            y: L::load_words(&[centre_y; WIDTH]),
            west: L::load_words(&[x.wrapping_sub(self.reach as u32); WIDTH]),
            east: x.wrapping_add(self.reach as u32),
            range_squared: L::splat(range * range),
            count: 0,
        };
        if let [below, own, above] = &mut self.spans[..self.rows] {
            probe.scan::<false>(below, list);
            probe.scan::<true>(own, list);
            probe.scan::<false>(above, list);
        } else {
            for span in &mut self.spans[..self.rows] {
                probe.scan::<true>(span, list);
            }
        }
        probe.count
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
    count: usize,
}

impl<L: Lanes> Probe<'_, L> {
    /// Lists the near ones in a row, and drops from its span those that no later body can see.
    #[inline(always)]
    fn scan<const MAY_HOLD_ITSELF: bool>(&mut self, span: &mut (u32, u32), list: &mut List) {
        let (mut at, end) = (span.0 as usize, span.1 as usize);
        loop {
            let (Some(xs), Some(ys)) = (eight(self.xs, at), eight(self.ys, at)) else { return };
            let present = (1u32 << (end - at).min(WIDTH)) - 1;
            span.0 += (L::load_words(xs).wrapping_minus(self.west).bits() & present).count_ones();
            let (dx, dy) = (L::load_words(xs).words_minus(self.x), L::load_words(ys).words_minus(self.y));
            let mut near = (dx * dx + dy * dy).below(self.range_squared).bits() & present;
            if MAY_HOLD_ITSELF {
                near &= !(1u32 << self.body.wrapping_sub(at).min(WIDTH));
            }
            let (lanes, tail) =
                (&SET_LANES[near as usize & 255], &mut list[self.count & MOST_NEIGHBOURS..][..WIDTH]);
            for lane in 0..WIDTH {
                tail[lane] = at as u32 + lanes[lane];
            }
            self.count = (self.count + near.count_ones() as usize).min(MOST_NEIGHBOURS);
            at += WIDTH;
            if (xs[WIDTH - 1].wrapping_sub(self.east) as i32) >= 0
                || at >= end
                || self.count == MOST_NEIGHBOURS
            {
                return;
            }
        }
    }
}

#[inline(always)]
fn eight(values: &[u32], at: usize) -> Option<&[u32; WIDTH]> {
    values.get(at..at + WIDTH)?.first_chunk()
}
