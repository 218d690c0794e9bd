//! Journeys over links: stairs, lifts and turnstiles that join two places, on one floor or on two.
//!
//! Links lie over the shared ways and are no part of them, so one can shut, or change its cost, and rebuild
//! nothing.

use crate::way::goal::{Goal, Traveller};
use crate::{Motion, PlaceId, Slot};

/// It leads one way only.
#[derive(Copy, Clone, Debug, PartialEq)]
pub struct Link {
    pub from: PlaceId,
    pub to: PlaceId,
    /// As metres of walking. A link that is shut costs infinity.
    pub cost: f64,
}

#[derive(Copy, Clone, Debug, PartialEq)]
pub struct Journey {
    /// The index of the first link to take, or nothing if it is best to walk all the way.
    pub first_link: Option<usize>,
    pub cost: f64,
}

impl Motion {
    /// The cheapest journey to a place. The caller walks the body to each link, and `relocate`s it to the far
    /// end.
    pub fn journey(&self, slot: Slot, goal: PlaceId, links: &[Link]) -> Option<Journey> {
        let start = self.crowd.traveller(&self.plan, slot);
        let mut best: Option<Journey> = None;
        // For each link, the cheapest journey to its far end. Those that are done with have none.
        let mut past: Vec<Option<Journey>> = vec![None; links.len()];
        let mut is_done = vec![false; links.len()];
        let (mut traveller, mut so_far) = (start, Journey { first_link: None, cost: 0.0 });
        loop {
            let improve = |known: &mut Option<Journey>, place: PlaceId, extra: f64, link: Option<usize>| {
                let Some(walk) = traveller.path_length(Goal::Place(place)) else { return };
                let cost = so_far.cost + walk + extra;
                if cost < known.map_or(f64::INFINITY, |known| known.cost) {
                    *known = Some(Journey { first_link: so_far.first_link.or(link), cost });
                }
            };
            improve(&mut best, goal, 0.0, None);
            for (index, link) in links.iter().enumerate().filter(|&(index, _)| !is_done[index]) {
                improve(&mut past[index], link.from, link.cost, Some(index));
            }
            let open = past.iter().enumerate().filter_map(|(index, &journey)| Some((index, journey?)));
            let cheapest = open.min_by(|a, b| a.1.cost.total_cmp(&b.1.cost));
            let Some((index, journey)) =
                cheapest.filter(|(_, next)| best.is_none_or(|best| next.cost < best.cost))
            else {
                return best;
            };
            (past[index], is_done[index]) = (None, true);
            let end = self.plan.site(links[index].to);
            (traveller, so_far) = (Traveller { floor: end.floor, position: end.position, ..start }, journey);
        }
    }

    /// Puts a body at the free spot nearest to a place, on that place's floor. Returns whether there was
    /// room.
    pub fn relocate(&mut self, slot: Slot, place: PlaceId) -> bool {
        let site = self.plan.site(place);
        let is_free = |spot, radius| self.crowd.is_free(site.floor, spot, radius);
        let terrain = self.plan.terrain(site.floor);
        let Some(spot) = self.nearby.find(terrain, site.floor, site.position, self.radius(slot), is_free)
        else {
            return false;
        };
        self.crowd.relocate(slot, site.floor, spot);
        self.nearby.forget();
        true
    }
}
