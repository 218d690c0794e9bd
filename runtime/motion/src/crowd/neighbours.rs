//! Lists each body's neighbours, by sweeping along its own row of the grid and those beside it.

use super::grid::{Key, ROW_HEIGHT, UNITS_PER_METRE, seek};
use super::lanes::{Lanes, WIDTH};
use super::model::{LEAST_SIGHT_GAP, SIGHT};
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

/// The distance between centres within which two bodies heed each other.
#[inline(always)]
pub fn sight(radii: f32) -> f32 {
    if radii + LEAST_SIGHT_GAP > SIGHT { radii + LEAST_SIGHT_GAP } else { SIGHT }
}

pub struct Sweep<'a> {
    keys: &'a [Key],
    /// The bodies' wrapped coordinates, with a vector's worth of padding.
    xs: &'a [u32],
    ys: &'a [u32],
    /// The furthest that anybody sees, in the grid's units.
    reach: u64,
    rows: usize,
    /// For each row in sight, the bodies that are not yet behind the sweep.
    spans: [(usize, usize); MOST_ROWS],
}

impl<'a> Sweep<'a> {
    pub fn new(keys: &'a [Key], xs: &'a [u32], ys: &'a [u32], largest_radius: f32) -> Self {
        let reach = (sight(2.0 * largest_radius) * UNITS_PER_METRE) as u64;
        let rows = 2 * reach.div_ceil(ROW_HEIGHT) as usize + 1;
        Sweep { keys, xs, ys, reach, rows, spans: [(0, 0); MOST_ROWS] }
    }

    /// Begins a stretch of bodies in one row, and returns where it ends. Stretches must come in order.
    pub fn begin(&mut self, first: usize, limit: usize) -> usize {
        let (row, west) = (self.keys[first].row(), self.keys[first].x());
        let end = seek(&self.keys[..limit], first, Key::first_at(row, west + LONGEST_STRETCH));
        let east = self.keys[end - 1].x();
        for (offset, span) in self.spans[..self.rows].iter_mut().enumerate() {
            let row = row + offset as u64 - self.rows as u64 / 2;
            let start = seek(self.keys, span.0, Key::first_at(row, west - self.reach));
            *span = (start, seek(self.keys, start, Key::first_at(row, east + self.reach + 1)));
        }
        end
    }

    /// Lists those within `range` of the stretch's next body, in the grid's order, and returns how many.
    #[inline(always)]
    pub fn list<L: Lanes>(&mut self, body: usize, range: f32, list: &mut List) -> usize {
        let (x, y) = (L::load_words(&[self.xs[body]; WIDTH]), L::load_words(&[self.ys[body]; WIDTH]));
        let range = range * UNITS_PER_METRE;
        let (range, reach) = (L::splat(range * range), self.reach as f32);
        let mut count = 0;
        for span in &mut self.spans[..self.rows] {
            let (mut at, end) = *span;
            loop {
                let (Some(xs), Some(ys)) = (self.xs[at..].first_chunk(), self.ys[at..].first_chunk()) else {
                    break;
                };
                let (dx, dy) = (L::load_words(xs).words_minus(x), L::load_words(ys).words_minus(y));
                let present = (1u32 << (end - at).min(WIDTH)) - 1;
                let itself = 1u32 << body.wrapping_sub(at).min(WIDTH);
                let near = (dx * dx + dy * dy).below(range).bits() & present & !itself;
                let lanes = &SET_LANES[near as usize & 255];
                let tail = &mut list[count & MOST_NEIGHBOURS..][..WIDTH];
                for lane in 0..WIDTH {
                    tail[lane] = at as u32 + lanes[lane];
                }
                count = (count + near.count_ones() as usize).min(MOST_NEIGHBOURS);
                span.0 += (dx.below(L::splat(-reach)).bits() & present).count_ones() as usize;
                let goes_on = (dx.below(L::splat(reach)).bits() & present) >> (WIDTH - 1) != 0;
                if !goes_on || count == MOST_NEIGHBOURS {
                    break;
                }
                at += WIDTH;
            }
        }
        count
    }
}
