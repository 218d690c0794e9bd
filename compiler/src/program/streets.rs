//! A scene's streets, and what makes a group one of vehicles.

use std::sync::Arc;

pub use crowdc_streets::{Building, Kind, LandmarkKind, Measures, Network, Paint, Role, Stripe};
use crowdc_streets::{Polygon as Rings, Streets};

use crate::Span;
use crate::input::maps::MapFile;
use crate::ir::FunctionId;

#[derive(Clone)]
pub struct StreetPlan {
    pub streets: Arc<Streets>,
    /// The index in `Scene::places` of the first landmark. The others follow it.
    pub first_place: u32,
    /// The ground that the scene has added to the ground floor.
    pub(crate) own_ground: Vec<Rings>,
    /// The roadway, among the obstacles of the ground floor.
    pub obstacles: std::ops::Range<usize>,
    pub span: Span,
    /// It is held so that an edit need not read it again.
    pub(crate) _map: Option<Arc<MapFile>>,
}

#[derive(Clone, Debug)]
pub struct Vehicles {
    /// Those that are written as constants, and otherwise the usual ones.
    pub measures: Measures,
    /// They give one vehicle's length and width, its acceleration and braking, and its headway.
    pub draws: [FunctionId; 3],
    /// Indices into `Scene::places`, each with the seconds after the start of a run at which it is left, if given.
    pub stops: Vec<(u32, Option<f64>)>,
}

impl StreetPlan {
    /// The indices in `Scene::places` of the landmarks of some kinds.
    pub fn places_of<'a>(&'a self, kinds: &'a [LandmarkKind]) -> impl Iterator<Item = u32> + 'a {
        let places = (self.first_place..).zip(&self.streets.landmarks);
        places.filter(|(_, it)| it.kinds.iter().any(|kind| kinds.contains(kind))).map(|(place, _)| place)
    }

    pub fn is_landmark(&self, place: u32) -> bool {
        place.checked_sub(self.first_place).is_some_and(|it| (it as usize) < self.streets.landmarks.len())
    }

    /// Without what the scene's own ground has taken of them.
    pub fn buildings(&self) -> Vec<Building> {
        self.streets.scenery.buildings(&self.own_ground)
    }
}

impl std::fmt::Debug for StreetPlan {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.streets.fmt(f)
    }
}
