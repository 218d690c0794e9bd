//! Takes points from the floors of one program to those of another.

use std::rc::Rc;

use crowdc_compiler::scene::Scene;
use crowdc_motion::{Location, STEP};

#[derive(Clone)]
pub struct Locations {
    /// By the old number of a floor, the new one. The stairs count on from the last floor.
    pub floors: Vec<Option<u32>>,
    /// The old floors and the new, if uneven ground has been cut anew. A floor's number then means nothing.
    recut: Option<Rc<[Scene; 2]>>,
}

impl Locations {
    pub fn new(floors: Vec<Option<u32>>) -> Locations {
        Locations { floors, recut: None }
    }

    /// Only a running world still has the old scene.
    pub fn compare_ground(&mut self, old: &Scene, new: &Scene) {
        let hash = |scene: &Scene| scene.level.as_ref().map(|level| level.hash);
        let floors = |scene: &Scene| Scene { floors: scene.floors.clone(), ..Scene::default() };
        self.recut = (hash(old) != hash(new)).then(|| Rc::new([old, new].map(floors)));
    }

    pub fn is_identity(&self) -> bool {
        self.recut.is_none() && super::id_map::is_identity(&self.floors)
    }

    /// `None` if its ground or its stairs are gone.
    pub fn find(&self, point: Location) -> Option<Location> {
        let floor = match self.recut.as_deref() {
            Some([old, new]) if (point.floor as usize) < old.floors.len() => {
                let height = old.height_at(point.floor, point.position);
                let floor = new.floor_at(point.position, height);
                Some(floor).filter(|&it| (new.height_at(it, point.position) - height).abs() <= STEP)
            }
            _ => *self.floors.get(point.floor as usize)?,
        };
        Some(Location::new(floor?, point.position))
    }

    /// The height that a point had, if the old floors are known.
    pub fn old_height(&self, point: Location) -> Option<f64> {
        Some(self.recut.as_ref()?[0].floors.get(point.floor as usize)?.height_at(point.position.into()))
    }
}
