//! Lists the bodies within a wide disc, which may span many rows of the grid.

use crowdc_geometry::fixed_point::{UNITS_PER_METRE, fixed, row};
use glam::DVec2;

use super::keys::{Key, ROW_HEIGHT};
use super::neighbourhood::Neighbourhood;
use super::rows::Rows;
use super::sweep::{List, append, first_lanes};
use crate::simd::lanes::Lanes;
use crate::view::View;
use crowdc_jobs::prefetch;

/// This is more than stand in any row of a disc. It bounds the list when thousands are put on one spot.
const MOST_IN_A_ROW: usize = 88;

pub struct Scout<'a> {
    keys: &'a [Key],
    rows: &'a Rows,
    views: &'a [View],
    xs: &'a [u32],
    ys: &'a [u32],
    /// The position of a row near the last disc. No result depends on it.
    near: usize,
}

impl<'a> Scout<'a> {
    pub fn new(keys: &'a [Key], rows: &'a Rows, neighbourhood: &'a Neighbourhood) -> Self {
        let Neighbourhood { views, xs, ys, .. } = neighbourhood;
        Scout { keys, rows, views, xs, ys, near: 0 }
    }

    /// Fetches what a look at the body of this rank would read.
    #[inline(always)]
    pub fn prefetch(&self, rank: usize) {
        prefetch(self.views.as_ptr().wrapping_add(rank));
        if rank.is_multiple_of(8) {
            prefetch(self.xs.as_ptr().wrapping_add(rank));
            prefetch(self.ys.as_ptr().wrapping_add(rank));
            self.rows.prefetch(rank);
        }
    }

    /// Lists the bodies in grid order, and returns how many there are. The disc must span at most 11 rows.
    #[inline(always)]
    pub fn list<L: Lanes>(&mut self, floor: u16, centre: DVec2, radius: f32, list: &mut List) -> usize {
        let Scout { keys, rows, xs, .. } = *self;
        let ys = &self.ys[..xs.len()];
        let reach = u64::from((radius * UNITS_PER_METRE) as u32 + 1);
        let centre_x = fixed(centre.x);
        let x = L::splat_word(centre_x as u32);
        let y = L::splat_word(fixed(centre.y) as u32);
        let range_squared = L::splat((radius * UNITS_PER_METRE) * (radius * UNITS_PER_METRE));
        let south = row(floor, centre.y - f64::from(radius), ROW_HEIGHT);
        let north = row(floor, centre.y + f64::from(radius), ROW_HEIGHT);
        self.near = self.rows.position(south, self.near);
        let mut count = 0;
        for row in rows.starting(self.near, north) {
            let ranks = rows.ranks_from(keys, row, centre_x - reach, centre_x + reach);
            let most = count + MOST_IN_A_ROW;
            let mut at = ranks.start;
            loop {
                let lanes = at as u32 as usize..at as u32 as usize + L::WIDTH;
                let (xs, ys) = (&xs[lanes.clone()], &ys[lanes]);
                let dx = L::load_words(xs).words_minus(x);
                let dy = L::load_words(ys).words_minus(y);
                let near = (dx * dx + dy * dy).below(range_squared).bits();
                count = append::<L>(list, count, at as u32, near & first_lanes::<L>((ranks.end - at) as u32));
                at += L::WIDTH;
                let is_past = xs[L::WIDTH - 1].wrapping_sub((centre_x + reach) as u32) as i32 > 0;
                if (at >= ranks.end) | is_past | (count >= most) {
                    break;
                }
            }
            count = count.min(most);
        }
        count
    }
}
