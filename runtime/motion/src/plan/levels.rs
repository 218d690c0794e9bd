//! Which floor a point belongs to where stairs meet floors, and how high it lies.

use glam::DVec2;

use super::Plan;
use super::stairs::{Flight, Mouth};
use crate::{Location, Target};

impl Plan {
    /// Stairs included.
    pub fn floors(&self) -> usize {
        self.storeys.len()
    }

    pub fn real_floors(&self) -> usize {
        self.storeys.len() - self.flights.len()
    }

    /// Nothing, if there is no such floor.
    #[inline]
    pub fn floor(&self, number: u32) -> Option<u16> {
        ((number as usize) < self.floors()).then_some(number as u16)
    }

    /// The flight that a floor is.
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
            storey.height
        }
    }

    fn height_by_stairs(&self, floor: u16, point: DVec2) -> f64 {
        let beneath = || Some(self.mouths_on(floor).find(|(_, mouth)| mouth.is_on_threshold(point))?.0);
        let flight = self.flight(floor).or_else(beneath);
        flight.map_or(self.level(floor), |flight| flight.height(point))
    }

    /// The height of a real floor.
    #[inline]
    pub fn level(&self, floor: u16) -> f64 {
        self.storeys[usize::from(floor)].height
    }

    /// What a bare point means to somebody at `near`.
    pub fn locate(&self, near: Location, point: DVec2) -> Location {
        let Some(floor) = self.floor(near.floor) else { return Location::new(near.floor, point) };
        let has_ground = |floor: u16| self.drawn(floor).mesh.locate(point).is_some();
        let floor = match self.flight(floor) {
            Some(flight) if flight.covers(point) => floor,
            Some(flight) => {
                let nearer = flight.nearer_mouth(point).floor;
                let mut ends = std::iter::once(nearer).chain(flight.mouths.iter().map(|mouth| mouth.floor));
                ends.find(|&end| has_ground(end)).unwrap_or(nearer)
            }
            None => (self.mouths_on(floor).find(|(flight, _)| flight.covers(point) && !has_ground(floor)))
                .map_or(floor, |(flight, _)| flight.floor),
        };
        Location::new(floor.into(), point)
    }

    /// A point of the stairs that lies beyond a mouth is on the floor there.
    #[inline]
    pub fn resolve(&self, target: Target) -> Target {
        let resolve = |at: Location| {
            let mouth = self.floor(at.floor).and_then(|floor| self.flight(floor)?.left_by(at.position));
            mouth.map_or(at, |mouth| Location::new(mouth.floor.into(), at.position))
        };
        match target {
            Target::Point(point) => Target::Point(resolve(point.confined())),
            Target::Spot(spot) => Target::Spot(resolve(spot.confined())),
            Target::Place(_) | Target::Body(_) => target,
        }
    }
}
