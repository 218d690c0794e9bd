//! What the plan's places are to a vehicle. Each is worked out on first use.

use std::sync::{Arc, OnceLock};

use crowdc_geometry::{Bounds, BoxTree, ring_contains};
use crowdc_navigation::{Layout, Place, PlaceId, PlaceSetId};
use crowdc_traffic::{Goal, Kind, Network};
use glam::DVec2;

type ByKind = [OnceLock<Arc<Goal>>; Kind::ALL.len()];

pub struct Goals {
    places: Vec<(Place, ByKind)>,
    sets: Vec<(Vec<PlaceId>, ByKind)>,
    off_the_map: ByKind,
    /// For people, and for vehicles.
    pub destinations: [BoxTree; 2],
}

impl Goals {
    pub fn new(layout: &Layout, destinations: &[Vec<PlaceId>; 2]) -> Goals {
        let boxed = |place: &PlaceId| (place.0, Bounds::of(&[point_of(&layout.places[place.0 as usize])]));
        Goals {
            places: layout.places.iter().map(|place| (place.clone(), ByKind::default())).collect(),
            sets: layout.place_sets.iter().map(|set| (set.clone(), ByKind::default())).collect(),
            off_the_map: ByKind::default(),
            destinations: destinations.each_ref().map(|places| BoxTree::new(places.iter().map(boxed))),
        }
    }

    /// `None` for a part of a region, and for the end of a link.
    pub fn place(&self, place: PlaceId) -> Option<&Place> {
        self.places.get(place.0 as usize).map(|it| &it.0)
    }

    pub fn point_of(&self, place: PlaceId) -> DVec2 {
        point_of(&self.places[place.0 as usize].0)
    }

    pub fn places_of(&self, set: PlaceSetId) -> &[PlaceId] {
        &self.sets[set.0 as usize].0
    }

    pub fn contains(&self, place: PlaceId, point: DVec2) -> bool {
        self.place(place).and_then(|it| it.region.as_ref()).is_some_and(|ring| ring_contains(ring, point))
    }

    pub fn of_place(&self, network: &Network, kind: Kind, place: PlaceId) -> &Arc<Goal> {
        let (place, goals) = &self.places[place.0 as usize];
        goals[kind as usize].get_or_init(|| {
            Arc::new(match &place.region {
                Some(ring) => Goal::in_region(network, kind, ring, point_of(place)),
                None => Goal::at_point(network, kind, point_of(place)),
            })
        })
    }

    pub fn of_set(&self, network: &Network, kind: Kind, set: PlaceSetId) -> &Arc<Goal> {
        let (places, goals) = &self.sets[set.0 as usize];
        goals[kind as usize].get_or_init(|| {
            let halts = places.iter().flat_map(|&place| &self.of_place(network, kind, place).halts);
            Arc::new(Goal { halts: halts.copied().collect() })
        })
    }

    pub fn off_the_map(&self, network: &Network, kind: Kind) -> &Arc<Goal> {
        self.off_the_map[kind as usize].get_or_init(|| Arc::new(Goal::off_the_map(network, kind)))
    }
}

fn point_of(place: &Place) -> DVec2 {
    place.position.unwrap_or_else(|| Bounds::of(place.region.iter().flatten()).centre())
}
