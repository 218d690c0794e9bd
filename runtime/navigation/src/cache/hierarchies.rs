//! Caches the hierarchies of one terrain, and what they need to know of each place.

use std::sync::OnceLock;

use crowdc_geometry::Clearance;

use crate::layout::PlaceId;
use crate::paths::hierarchy::{Hierarchy, Labels};
use crate::paths::window::Window;

/// What a place in a large room has instead of a path map. It takes a few kilobytes.
pub struct Beacon {
    pub seeds: Vec<Window>,
    /// The rooms that have a seed, in rising order.
    pub rooms: Vec<u32>,
    /// The rooms in which a traveller can touch the place's region, but cannot stand in it.
    pub cramped_rooms: Vec<u32>,
    pub labels: OnceLock<Labels>,
}

struct OfClearance {
    hierarchy: OnceLock<Option<Hierarchy>>,
    beacons: Vec<OnceLock<Box<Beacon>>>,
}

pub struct Hierarchies {
    by_clearance: Vec<OnceLock<Box<OfClearance>>>,
    places: usize,
}

impl Hierarchies {
    pub fn new(places: usize) -> Hierarchies {
        Hierarchies { by_clearance: (0..Clearance::COUNT).map(|_| OnceLock::new()).collect(), places }
    }

    pub fn hierarchy(
        &self,
        clearance: Clearance,
        build: impl FnOnce() -> Option<Hierarchy>,
    ) -> Option<&Hierarchy> {
        self.of(clearance).hierarchy.get_or_init(build).as_ref()
    }

    pub fn beacon(&self, place: PlaceId, clearance: Clearance, build: impl FnOnce() -> Beacon) -> &Beacon {
        self.of(clearance).beacons[place.0 as usize].get_or_init(|| Box::new(build()))
    }

    fn of(&self, clearance: Clearance) -> &OfClearance {
        self.by_clearance[clearance.index()].get_or_init(|| {
            let beacons = (0..self.places).map(|_| OnceLock::new()).collect();
            Box::new(OfClearance { hierarchy: OnceLock::new(), beacons })
        })
    }
}
