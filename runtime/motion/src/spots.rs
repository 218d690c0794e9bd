//! Where to put bodies, and where to send them.

use crowdc_geometry::{Location, MAX_RADIUS, MIN_RADIUS, confine};
use crowdc_navigation::PlaceId;
use crowdc_navigation::placing::{can_place, scatter, scatter_about};
use crowdc_navigation::plan::patch::Patch;
use crowdc_navigation::plan::stairs::Mouth;
use crowdc_navigation::plan::terrain::Terrain;
use glam::DVec2;

use crate::motion::Motion;
use crate::seams::ONE_LEVEL;

const TRIES_FOR_A_POINT: usize = 200;
const TRIES_FOR_ROOM: usize = 24;
/// A source with no region lets people appear this far from its position, in metres.
const SOURCE_REACH: f64 = 1.0;

impl Motion {
    /// A positive number that grows whenever `in_place` may come to visit other bodies.
    #[inline]
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Must be called whenever a body has moved or gone, or the walls have changed.
    pub(crate) fn note_change(&mut self) {
        self.revision += 1;
        self.free_spots.forget();
    }

    /// A point drawn evenly from where a body fits in the place, whoever may stand there.
    pub fn random_point(&self, place: PlaceId, radius: f64, random: &mut dyn FnMut() -> f64) -> DVec2 {
        let (terrain, patch) = self.patch(place);
        let mut draws = (0..TRIES_FOR_A_POINT).map_while(|_| patch.draw(random));
        draws
            .find(|&point| can_place(terrain, patch, point, radius))
            .unwrap_or_else(|| self.place_position(place))
    }

    /// The point itself if it is free of walls and bodies, else the nearest free spot that can be walked to
    /// from it.
    pub fn free_spot_near(&self, point: Location, radius: f64) -> Option<DVec2> {
        let floor = self.plan().floor(point.floor)?;
        let is_free = |spot, radius| self.is_free(floor, spot, radius);
        self.free_spots.find(
            self.plan().terrain(floor),
            floor,
            confine(point.position),
            body_radius(radius),
            is_free,
        )
    }

    /// A free spot in a place. Returns `None` if a few tries find none.
    pub fn free_spot_in(
        &self,
        place: PlaceId,
        radius: f64,
        random: &mut dyn FnMut() -> f64,
    ) -> Option<DVec2> {
        let site = self.plan().site(place);
        let (terrain, patch) = self.patch(place);
        let radius = body_radius(radius);
        let is_free = |spot| self.is_free(site.floor, spot, radius);
        if site.has_region() {
            let mut draws = (0..TRIES_FOR_ROOM).map_while(|_| patch.draw(random));
            return draws.find(|&spot| can_place(terrain, patch, spot, radius) && is_free(spot));
        }
        let (centre, _) = terrain.nearest_footing(site.position, radius)?;
        let reach = SOURCE_REACH.max(3.0 * radius);
        let draws =
            (0..TRIES_FOR_ROOM).map(|_| centre + (DVec2::new(random(), random()) * 2.0 - 1.0) * reach);
        (std::iter::once(centre).chain(draws).filter(|spot| spot.distance(centre) <= reach))
            .find(|&spot| terrain.fits(spot, radius) && terrain.sees(centre, spot) && is_free(spot))
    }

    /// A spot for each radius, spread at random over a place or over the first floor. If they do not all fit, the
    /// error is the number that would.
    pub fn scatter(
        &self,
        place: Option<PlaceId>,
        radii: &[f64],
        random: &mut dyn FnMut() -> f64,
    ) -> Result<Vec<DVec2>, usize> {
        if radii.is_empty() {
            return Ok(Vec::new());
        }
        let radii: Vec<f64> = radii.iter().copied().map(body_radius).collect();
        let floor = place.map_or(0, |place| self.plan().site(place).floor);
        let terrain = self.plan().terrain(floor);
        let is_free = |spot, radius| self.is_free(floor, spot, radius);
        match place {
            Some(place) if self.plan().site(place).has_region() => {
                scatter(terrain, self.patch(place).1, &radii, is_free, random)
            }
            Some(place) => scatter_about(terrain, self.place_position(place), &radii, is_free, random),
            None if terrain.is_open => scatter_about(terrain, DVec2::ZERO, &radii, is_free, random),
            None => scatter(terrain, &Patch::of_floor(&terrain.navmesh), &radii, is_free, random),
        }
    }

    /// Whether a body may be put here. It must not be on a threshold, or overlap a body on either side of a mouth.
    #[inline]
    fn is_free(&self, floor: u16, spot: DVec2, radius: f64) -> bool {
        let is_free_across = |mouth: &Mouth, other: u16| {
            !mouth.threshold_bounds().grown(2.0 * MAX_RADIUS).contains(spot)
                || mouth.local(spot).x > mouth.depth + radius
                || self.crowd.is_free(other, spot, radius)
        };
        let joined = || self.plan().floors_joined(Location::new(floor.into(), spot), radius);
        let is_free_on = |&other: &u16| {
            self.crowd.is_free(other, spot, radius)
                || (self.plan().height(other, spot) - self.plan().height(floor, spot)).abs() >= ONE_LEVEL
        };
        self.crowd.is_free(floor, spot, radius)
            && (self.plan().borders.is_empty() || joined()[1..].iter().all(is_free_on))
            && match self.plan().flight(floor) {
                Some(flight) => {
                    flight.covers(spot)
                        && flight.mouths.iter().all(|mouth| is_free_across(mouth, mouth.floor))
                }
                None => (self.plan().mouths_on(floor)).all(|(flight, mouth)| {
                    !mouth.is_on_threshold(spot) && is_free_across(mouth, flight.floor)
                }),
            }
    }

    fn patch(&self, place: PlaceId) -> (&Terrain, &Patch) {
        let site = self.plan().site(place);
        let terrain = self.plan().terrain(site.floor);
        (terrain, terrain.patch(place, site))
    }
}

fn body_radius(radius: f64) -> f64 {
    if radius >= MIN_RADIUS { radius.min(MAX_RADIUS) } else { MIN_RADIUS }
}
