//! Which floor a point belongs to where stairs meet floors, and how high it lies.

use crowdc_geometry::Location;
use glam::{DVec2, Vec2};

use super::Plan;
use super::stairs::{Flight, Mouth};

impl Plan {
    /// The number of floors, counting each flight of stairs as one.
    #[inline]
    pub fn floors(&self) -> usize {
        self.storeys.len()
    }

    #[inline]
    pub fn real_floors(&self) -> usize {
        self.storeys.len() - self.flights.len()
    }

    /// Returns `None` if there is no such floor.
    #[inline]
    pub fn floor(&self, number: u32) -> Option<u16> {
        ((number as usize) < self.floors()).then_some(number as u16)
    }

    /// The flight of stairs that has this floor number, if any.
    #[inline]
    pub fn flight(&self, floor: u16) -> Option<&Flight> {
        self.flights.get(usize::from(floor).wrapping_sub(self.real_floors()))
    }

    pub fn mouths_on(&self, floor: u16) -> impl Iterator<Item = (&Flight, &Mouth)> {
        let mouths = self.storeys[usize::from(floor)].mouths.iter();
        mouths.map(|&(flight, end)| (&self.flights[flight], &self.flights[flight].mouths[end]))
    }

    #[inline]
    pub fn height(&self, floor: u16, point: DVec2) -> f64 {
        let storey = &self.storeys[usize::from(floor)];
        if self.flight(floor).is_some() || storey.thresholds.contains(point) {
            self.height_by_stairs(floor, point)
        } else {
            self.height_of_ground(floor, point)
        }
    }

    #[inline]
    fn height_of_ground(&self, floor: u16, point: DVec2) -> f64 {
        let storey = &self.storeys[usize::from(floor)];
        storey.relief.as_ref().and_then(|relief| relief.height(point)).unwrap_or(storey.height)
    }

    /// The rise of a real floor for each metre east and north.
    #[inline]
    pub fn gradient(&self, floor: u16, point: DVec2) -> Vec2 {
        self.storeys[usize::from(floor)].relief.as_ref().map_or(Vec2::ZERO, |relief| relief.gradient(point))
    }

    fn height_by_stairs(&self, floor: u16, point: DVec2) -> f64 {
        let beneath = || Some(self.mouths_on(floor).find(|(_, mouth)| mouth.is_on_threshold(point))?.0);
        let flight = self.flight(floor).or_else(beneath);
        flight.map_or_else(|| self.height_of_ground(floor, point), |flight| flight.height(point))
    }

    /// The height of a real floor, or its mean if it has a relief.
    #[inline]
    pub fn level(&self, floor: u16) -> f64 {
        self.storeys[usize::from(floor)].height
    }

    /// Finds the floor for a point that has none, as somebody at `near` would mean it.
    pub fn locate(&self, near: Location, point: DVec2) -> Location {
        let Some(floor) = self.floor(near.floor) else { return Location::new(near.floor, point) };
        let has_ground = |floor: u16| self.drawn(floor).navmesh.locate(point).is_some();
        let floor = match self.flight(floor) {
            Some(flight) if flight.covers(point) => floor,
            Some(flight) => {
                let nearer = flight.nearer_mouth(point).floor;
                let mut ends = std::iter::once(nearer).chain(flight.mouths.iter().map(|mouth| mouth.floor));
                ends.find(|&end| has_ground(end)).unwrap_or(nearer)
            }
            None if !self.storeys[usize::from(floor)].seams.is_empty() => {
                self.locate_across_seams(near, point)
            }
            None => (self.mouths_on(floor).find(|(flight, _)| flight.covers(point) && !has_ground(floor)))
                .map_or(floor, |(flight, _)| flight.floor),
        };
        Location::new(floor.into(), point)
    }

    /// Moves a point into the world, and from stairs to the floor at their end if it lies beyond a mouth.
    #[inline]
    pub fn resolve(&self, point: Location) -> Location {
        let point = point.confined();
        let mouth = self.floor(point.floor).and_then(|floor| self.flight(floor)?.left_by(point.position));
        mouth.map_or(point, |mouth| Location::new(mouth.floor.into(), point.position))
    }
}
