//! Who and what is in a place. On uneven ground, its region may have a *part* on each of several floors.

use crowdc_geometry::{Bounds, Location, Segment};
use crowdc_locomotion::{Flags, Slot};
use crowdc_navigation::plan::patch::Patch;
use crowdc_navigation::{Goal, PlaceId};
use glam::DVec2;

use crate::motion::Motion;

impl Motion {
    /// Visits each body whose centre the place contains.
    pub fn in_place(&self, place: PlaceId, mut visit: impl FnMut(Slot)) {
        for part in self.plan().parts_of(place) {
            let site = self.plan().site(part);
            let bounds =
                if site.has_region() { site.bounds } else { Bounds::of(&[site.position]).grown(1.0) };
            self.crowd.visit(site.floor, bounds, |walker| {
                if self.part_contains(part, walker.location()) && !walker.flags.has(Flags::GHOST) {
                    visit(walker.slot);
                }
            });
        }
    }

    /// The walkable area of a place's region on the plan as drawn, in square metres.
    pub fn area_of(&self, place: PlaceId) -> f64 {
        let sites = self.plan().parts_of(place).map(|part| self.plan().site(part));
        sites
            .map(|site| site.own_share * Patch::of_site(&self.plan().drawn(site.floor).navmesh, site).area())
            .sum()
    }

    /// Whether a point is in a place's region, or within 0.5 m of a place that has none.
    pub fn contains(&self, place: PlaceId, point: Location) -> bool {
        self.plan().parts_of(place).any(|part| self.part_contains(part, point))
    }

    fn part_contains(&self, part: PlaceId, point: Location) -> bool {
        let site = self.plan().site(part);
        if site.has_region() {
            return point.floor == u32::from(site.floor) && site.region_contains(point.position);
        }
        let traveller = |floor| self.navigation.traveller(floor, point.position, 0.0);
        self.plan().floor(point.floor).is_some_and(|floor| traveller(floor).is_at(Goal::Place(part)))
    }

    /// The place's position, or else a central point of its region.
    pub fn place_position(&self, place: PlaceId) -> DVec2 {
        self.plan().site(place).position
    }

    pub fn place_location(&self, place: PlaceId) -> Location {
        Location::new(self.plan().site(place).floor.into(), self.place_position(place))
    }

    /// A point on the floor of the place, or of its part that is nearest.
    pub fn beside(&self, place: PlaceId, point: DVec2) -> Location {
        let plan = self.plan();
        let own = plan.site(place);
        if own.parts.is_none() {
            return Location::new(own.floor.into(), point);
        }
        let distances = plan.parts_of(place).map(|part| plan.site(part)).map(|site| {
            let edge = site.nearest_edge(point).filter(|_| !site.region_contains(point));
            let nearest = edge.map_or(point, |edge| edge.closest(point));
            let is_in_margin = plan.owner(site.floor, nearest) != site.floor;
            let is_in_the_air = plan.drawn(site.floor).navmesh.locate(nearest).is_none();
            (nearest.distance(point), (is_in_the_air, is_in_margin), site.floor)
        });
        let nearest = distances.min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        Location::new(nearest.map_or(own.floor, |it| it.2).into(), point)
    }

    /// Whether a point is on the place's level: on its floor, or just beyond a seam from that.
    pub fn is_level_with(&self, place: PlaceId, point: Location) -> bool {
        let (plan, floor) = (self.plan(), self.beside(place, point.position).floor);
        let is_beyond_a_seam = || {
            let own = |floor: u32, point| plan.owner(floor as u16, point);
            let path = Segment::new(point.position, self.place_position(place));
            own(floor, point.position) == own(point.floor, point.position)
                || plan.floor_after(point.floor as u16, path)
                    == own(self.place_location(place).floor, path.to)
        };
        floor == point.floor
            || !plan.borders.is_empty() && plan.floor(point.floor).is_some() && is_beyond_a_seam()
    }
}
