//! What bears on the choice of routes, besides the plan and the crowd: surfaces, avoided links and companions.

use std::sync::Arc;

use crowdc_locomotion::Slot;
use crowdc_navigation::PlaceId;
use crowdc_navigation::cost_areas::{CostArea, CostAreas, Surface};
use crowdc_navigation::plan::links::{Kind, Link};

use crate::motion::Motion;
use crate::routing::itinerary::Way;
use crate::routing::orders;

/// Links that a body never takes. Many bodies can share one.
#[derive(Clone, Default)]
pub struct AvoidedLinks(Option<Arc<[u32]>>);

impl Motion {
    /// Replaces the surfaces of all places. One that has no region is ignored.
    pub fn set_surfaces(&mut self, surfaces: impl Iterator<Item = (PlaceId, Surface)>) {
        let area = |(place, surface)| {
            let site = self.plan().site(place);
            let matters = site.has_region() && surface != Surface::USUAL;
            matters.then(|| CostArea::new(site.floor, site.ring().to_vec(), surface))
        };
        let parts =
            surfaces.flat_map(|(place, surface)| self.plan().parts_of(place).map(move |it| (it, surface)));
        self.routes.hindrances.surfaces = CostAreas::new(parts.filter_map(area).collect());
    }

    /// The links over some of the layout's stairs, and through the passages of some owners.
    pub fn links_of(&self, is_stairs: impl Fn(u32) -> bool, is_owner: impl Fn(u32) -> bool) -> AvoidedLinks {
        let links = (0..).zip(&self.plan().links).filter(|(_, link)| match link.kind {
            Kind::Stairs { flight, .. } => is_stairs(flight as u32),
            Kind::Passage { owner, .. } => is_owner(owner),
            Kind::Seam { .. } => false,
        });
        let links: Arc<[u32]> = links.map(|(index, _)| index).collect();
        AvoidedLinks((!links.is_empty()).then_some(links))
    }

    /// Makes a body avoid these links. If it is on one, it goes on to its end.
    pub fn set_avoided_links(&mut self, slot: Slot, links: &AvoidedLinks) {
        if self.routes.trips.is_in_use && self.routes.trips.set_avoided(slot, links.0.as_ref()) {
            orders::reroute(self.crowd.walker_mut(slot), &mut self.routes.trips);
        }
    }

    /// Has a body take the route that another takes, whatever the queues, until `part_ways`.
    pub fn share_route(&mut self, slot: Slot, guide: Slot) {
        let floor = self.crowd.walker(slot).floor;
        let trip = self.routes.trips.of(guide);
        if let Some(link) = trip.link {
            self.prefer_link(slot, link);
        }
        let has_choice = self.routes.may_be_hindered() || self.routes.trips.is_in_use;
        if has_choice && slot != guide && self.crowd.walker(guide).has_goal() {
            let mut way = Way { link: None, ..self.routes.state_mut(guide).way(trip) };
            if self.crowd.walker(guide).floor != floor {
                way.bypassed.clear();
            }
            if self.routes.trips.set_companions(slot, &way)
                && (Way { link: None, ..self.routes.state_mut(slot).way(trip) }) != way
            {
                orders::reroute(self.crowd.walker_mut(slot), &mut self.routes.trips);
            }
        }
    }

    /// Has a body take a link that a companion has taken, until `part_ways`. A passage's index is also its link's.
    pub fn prefer_link(&mut self, slot: Slot, link: u32) {
        let walker = self.crowd.walker_mut(slot);
        let trips = &mut self.routes.trips;
        let Link { kind, from, .. } = self.navigation.plan.links[link as usize];
        // One who preferred a seam would come back to it, however far the way.
        if !matches!(kind, Kind::Seam { .. })
            && from.floor == u32::from(walker.floor)
            && trips.prefer(slot, link)
            && trips.of(slot).link != Some(link)
        {
            orders::reroute(walker, trips);
        }
    }

    /// The link of the stairs that the body is on.
    pub fn link_underfoot(&self, slot: Slot) -> Option<u32> {
        let trip = self.routes.trips.of(slot);
        trip.link.filter(|_| trip.is_on_it)
    }

    pub fn part_ways(&mut self, slot: Slot) {
        self.routes.trips.forget_preferences(slot);
    }
}
