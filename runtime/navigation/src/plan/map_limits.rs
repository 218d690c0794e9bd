//! Which rooms are too large for each place to have a path map of them.
//!
//! Paths in a *large* room come from a hierarchy, and differ a little from those of a map. So the limits follow from
//! the scene alone, and never from what has been asked or cached.

use super::links::Link;
use super::site::Site;
use crate::layout::PlaceId;

/// A room with no more triangles than this is never large.
pub const ALWAYS_MAPPED: usize = 2048;
/// The triangles that the maps to a floor's places may cover together, for few people and for very many. Each takes
/// about a microsecond and 100 bytes.
const LEAST_BUDGET: usize = 1 << 20;
const MOST_BUDGET: usize = 1 << 23;
/// One search in the hierarchy takes as long as mapping this many triangles, and each person needs some.
const TRIANGLES_A_PERSON: usize = 256;
/// The maps to the ends of links are read for every route, so they are worth more.
const LINK_BUDGET: usize = 1 << 22;

#[derive(PartialEq)]
pub struct MapLimits {
    /// By floor, the most triangles in a room that is mapped: for a place, and for the end of a link.
    limits: Vec<[usize; 2]>,
    first_end: usize,
}

impl MapLimits {
    pub fn new(sites: &[Site], links: &[Link], floors: usize, people: usize) -> MapLimits {
        let first_end = sites.len() - 2 * links.len();
        let mut counts = vec![[0; 2]; floors];
        for (index, site) in sites.iter().enumerate() {
            counts[usize::from(site.floor)][usize::from(index >= first_end)] += 1;
        }
        let budget = people.saturating_mul(TRIANGLES_A_PERSON).clamp(LEAST_BUDGET, MOST_BUDGET);
        let limit = |budget: usize, count: usize| (budget / count.max(1)).max(ALWAYS_MAPPED);
        let limits =
            counts.into_iter().map(|[places, ends]| [limit(budget, places), limit(LINK_BUDGET, ends)]);
        MapLimits { limits: limits.collect(), first_end }
    }

    /// The most triangles that a room of this floor may have if it is to be mapped for the place.
    #[inline]
    pub fn of(&self, floor: u16, place: PlaceId) -> usize {
        self.limits[usize::from(floor)][usize::from(place.0 as usize >= self.first_end)]
    }
}
