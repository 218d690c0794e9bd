//! Lists the bodies within a wide disc, which may span many rows of the grid.

use crowdc_geometry::fixed_point::{UNITS_PER_METRE, fixed, row};
use glam::DVec2;

use super::keys::{Key, ROW_HEIGHT};
use super::neighbourhood::Neighbourhood;
use super::rows::Rows;
use super::sweep::{List, append, first_lanes};
use crate::simd::lanes::Lanes;

/// This is more than stand in any row of a disc. It bounds the list when thousands are put on one spot.
const MOST_IN_A_ROW: usize = 88;

pub struct Scout<'a> {
    keys: &'a [Key],
    rows: &'a Rows,
    neighbourhood: &'a Neighbourhood,
    /// The position of a row near the last disc. No result depends on it.
    near: usize,
}

impl<'a> Scout<'a> {
    pub fn new(keys: &'a [Key], rows: &'a Rows, neighbourhood: &'a Neighbourhood) -> Self {
        Scout { keys, rows, neighbourhood, near: 0 }
    }

    /// Lists the bodies in grid order, and returns how many there are. The disc must span at most 11 rows.
    #[inline(always)]
    pub fn list<L: Lanes>(&mut self, floor: u16, centre: DVec2, radius: f32, list: &mut List) -> usize {
        let Neighbourhood { xs, ys, .. } = self.neighbourhood;
        let reach = u64::from((radius * UNITS_PER_METRE) as u32 + 1);
        let centre_x = fixed(centre.x);
        let x = L::splat_word(centre_x as u32);
        let y = L::splat_word(fixed(centre.y) as u32);
        let range_squared = L::splat((radius * UNITS_PER_METRE) * (radius * UNITS_PER_METRE));
        let south = row(floor, centre.y - f64::from(radius), ROW_HEIGHT);
        let north = row(floor, centre.y + f64::from(radius), ROW_HEIGHT);
        self.near = self.rows.position(south, self.near);
        let mut count = 0;
        for row in self.rows.starting(self.near, north) {
            let ranks = self.rows.ranks(self.keys, row, centre_x - reach, centre_x + reach);
            let most = count + MOST_IN_A_ROW;
            let mut at = ranks.start;
            loop {
                let dx = L::load_words(&xs[at..]).words_minus(x);
                let dy = L::load_words(&ys[at..]).words_minus(y);
                let near = (dx * dx + dy * dy).below(range_squared).bits();
                count = append::<L>(list, count, at as u32, near & first_lanes::<L>((ranks.end - at) as u32));
                at += L::WIDTH;
                if (at >= ranks.end) | (count >= most) {
                    break;
                }
            }
            count = count.min(most);
        }
        count
    }
}
