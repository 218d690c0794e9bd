//! Finds bodies by where they are.

use crowdc_geometry::Bounds;
use crowdc_geometry::fixed_point::{COORDINATE_BITS, UNITS_PER_METRE};
use glam::DVec2;

use super::Crowd;
use crate::body::Slot;
use crate::grid::keys::{ROW_HEIGHT, STRIPE_HEIGHT};
use crate::walker::{Flags, Walker};

/// A key tells a body's distance from a point to within this many of the grid's units.
const KEY_ERROR: f64 = (STRIPE_HEIGHT / 2 + 4) as f64;
/// Bodies are shortlisted by their keys, so many at a time, before any walker is read.
const SHORTLIST: usize = 64;

impl Crowd {
    /// Visits the settled bodies in a box, including ghosts. It also visits some bodies beside the box.
    #[inline]
    pub fn visit(&self, floor: u16, bounds: Bounds, mut visit: impl FnMut(&Walker)) {
        self.rows.visit_keys(&self.keys, floor, bounds, |_, key| {
            let walker = &self.walkers[key.index()];
            if !walker.is_gone {
                visit(walker);
            }
        });
    }

    /// Like `visit`, with each walker's rank. The crowd must be settled.
    #[inline]
    pub fn visit_ranks(&self, floor: u16, bounds: Bounds, mut visit: impl FnMut(usize, &Walker)) {
        self.rows.visit_keys(&self.keys, floor, bounds, |rank, key| visit(rank, &self.walkers[key.index()]));
    }

    /// Visits each body but a ghost whose centre is within `range`, with the square of its distance.
    #[inline(always)]
    pub fn visit_disc(&self, floor: u16, centre: DVec2, range: f64, mut visit: impl FnMut(&Walker, f64)) {
        let mut check = |indices: &[u32]| {
            for &index in indices {
                let walker = &self.walkers[index as usize];
                let squared = walker.position.distance_squared(centre);
                if (squared <= range * range) & !walker.is_gone & !walker.flags.has(Flags::GHOST) {
                    visit(walker, squared);
                }
            }
        };
        // With no branch between them, the processor fetches the walkers of a shortlist all at once.
        let mut shortlist = [0; SHORTLIST];
        let mut length = 0;
        let outer = range * f64::from(UNITS_PER_METRE) + KEY_ERROR;
        self.estimate_distances(floor, centre, range, |index, squared| {
            shortlist[length % SHORTLIST] = index as u32;
            length += usize::from(squared <= outer * outer);
            if length == SHORTLIST {
                check(&shortlist);
                length = 0;
            }
        });
        check(&shortlist[..length]);
    }

    /// How many other bodies `visit_disc` would find round one. Mostly their keys are enough to tell.
    pub fn count_around(&self, slot: Slot, range: f64) -> u32 {
        let own = self.index_of(slot);
        let Walker { floor, position, .. } = self.walkers[own];
        let mut count = 0;
        if self.may_have_ghosts || !self.departed.is_empty() {
            self.visit_disc(floor, position, range, |other, _| count += u32::from(other.slot != slot));
            return count;
        }
        let units = range * f64::from(UNITS_PER_METRE);
        let [inner, outer] = [units - KEY_ERROR, units + KEY_ERROR].map(|radius| radius * radius.abs());
        self.estimate_distances(floor, position, range, |index, squared| {
            let mut is_inside = squared < inner;
            if !is_inside & (squared <= outer) {
                is_inside = self.walkers[index].position.distance_squared(position) <= range * range;
            }
            count += u32::from(is_inside & (index != own));
        });
        count
    }

    /// Visits the index of each walker in a disc or near it, with about the square of its distance in the grid's units.
    #[inline(always)]
    fn estimate_distances(&self, floor: u16, centre: DVec2, range: f64, mut visit: impl FnMut(usize, f64)) {
        let units = centre * f64::from(UNITS_PER_METRE) + (1u64 << (COORDINATE_BITS - 1)) as f64;
        if range >= 0.0 {
            self.rows.visit(&self.keys, floor, Bounds::of(&[centre]).grown(range), |row, ranks| {
                let first_stripe = u64::from(row.number as u32) * ROW_HEIGHT + STRIPE_HEIGHT / 2;
                let south = first_stripe as i64 as f64 - units.y;
                for key in &self.keys[ranks] {
                    let dx = key.x() as i64 as f64 - units.x;
                    let dy = south + f64::from(key.stripe()) * STRIPE_HEIGHT as f64;
                    visit(key.index(), dx * dx + dy * dy);
                }
            });
        }
    }

    /// Whether a disc here would overlap no body, including those that are not settled yet.
    pub fn is_free(&self, floor: u16, point: DVec2, radius: f64) -> bool {
        let overlaps = |walker: &Walker| {
            let apart = radius + walker.radius() - 1e-6;
            !walker.is_gone
                && !walker.flags.has(Flags::GHOST)
                && walker.floor == floor
                && walker.position.distance_squared(point) < apart * apart
        };
        let newcomers = &self.walkers[self.settled()..];
        if self.newcomers.any_near(point, radius, |index| overlaps(&newcomers[index])) {
            return false;
        }
        let mut is_free = true;
        self.visit(floor, Bounds::of(&[point]).grown(radius + self.largest_radius), |walker| {
            is_free &= !overlaps(walker)
        });
        is_free
    }
}
