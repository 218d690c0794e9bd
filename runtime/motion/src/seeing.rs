//! Where the eyes of bodies are, and what they can see.

use crowdc_geometry::Location;
use crowdc_locomotion::Slot;
use crowdc_navigation::{EYE_HEIGHT, Eye, Floor, Heights, Sight, floors_in_view};

use crate::motion::Motion;

impl Motion {
    /// See [`Sight::new`]. The result serves for this motion alone, whatever opens or closes.
    pub fn sight(&self, floors: &[Floor], heights: Heights) -> Sight {
        Sight::new(self.plan(), floors, heights)
    }

    pub fn eye_of(&self, slot: Slot) -> Eye {
        Eye { location: self.location(slot), height: self.height(slot) + EYE_HEIGHT }
    }

    /// The eye of somebody who would stand there.
    pub fn eye_at(&self, location: Location) -> Eye {
        let ground =
            self.plan().floor(location.floor).map(|floor| self.plan().height(floor, location.position));
        Eye { location, height: ground.unwrap_or(0.0) + EYE_HEIGHT }
    }

    /// Like `within`, but also visits the bodies on the stairs and floors that may be in view.
    pub fn within_view(&self, centre: Location, range: f64, mut visit: impl FnMut(Slot, f64)) {
        for floor in floors_in_view(self.plan(), centre, range) {
            self.crowd
                .visit_disc(floor, centre.position, range, |walker, squared| visit(walker.slot, squared));
        }
    }

    /// No body has a greater radius.
    pub fn largest_radius(&self) -> f64 {
        // Walkers keep their radii in single precision.
        self.crowd.largest_radius() + 1e-6
    }

    /// Whether nothing lies between two eyes.
    pub fn sees(&self, sight: &Sight, a: Eye, b: Eye) -> bool {
        sight.is_clear(self.plan(), a, b)
    }
}
