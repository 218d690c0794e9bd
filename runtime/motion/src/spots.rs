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
        let spot = self.draws_in(place, radius, TRIES_FOR_A_POINT, random).next();
        spot.map_or_else(|| self.place_position(place), |(_, point)| point)
    }

    /// Of so many points that are drawn evenly from a region, those at which a body fits, each with its floor.
    fn draws_in(
        &self,
        place: PlaceId,
        radius: f64,
        tries: usize,
        random: &mut dyn FnMut() -> f64,
    ) -> impl Iterator<Item = (u16, DVec2)> {
        let draws = (0..tries).map_while(move |_| {
            let part = self.draw_part(place, random);
            Some((part, self.patch(part).1.draw(random)?))
        });
        draws.filter_map(move |(part, point)| {
            let (terrain, patch) = self.patch(part);
            let floor = self.plan().site(part).floor;
            let is_safe = || self.crossing_at(floor, point, radius).is_none();
            (can_place(terrain, patch, point, radius) && self.is_own(part, point) && is_safe())
                .then_some((floor, point))
        })
    }

    /// One of a region's parts, by their areas.
    fn draw_part(&self, place: PlaceId, random: &mut dyn FnMut() -> f64) -> PlaceId {
        if self.plan().site(place).parts.is_none() {
            return place;
        }
        let (mut parts, area) = (self.plan().parts_of(place), |part| self.patch(part).1.area());
        let mut left = random() * parts.clone().map(area).sum::<f64>();
        let is_drawn = |&part: &PlaceId| {
            left -= area(part);
            left < 0.0
        };
        parts.find(is_drawn).unwrap_or(place)
    }

    /// Whether no other part of the region has that point as its own.
    fn is_own(&self, part: PlaceId, point: DVec2) -> bool {
        let site = self.plan().site(part);
        site.own_share == 1.0 || self.plan().owner(site.floor, point) == site.floor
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
        let terrain = self.plan().terrain(site.floor);
        let radius = body_radius(radius);
        let is_free = |spot| self.is_free(site.floor, spot, radius);
        if site.has_region() {
            let mut draws = self.draws_in(place, radius, TRIES_FOR_ROOM, random);
            return draws.find(|&(floor, spot)| self.is_free(floor, spot, radius)).map(|(_, spot)| spot);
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
            Some(place) if self.plan().site(place).parts.is_some() => {
                self.scatter_over_parts(place, &radii, random)
            }
            Some(place) if self.plan().site(place).has_region() => {
                scatter(terrain, self.patch(place).1, &radii, is_free, random)
            }
            Some(place) => scatter_about(terrain, self.place_position(place), &radii, is_free, random),
            None if terrain.is_open => scatter_about(terrain, DVec2::ZERO, &radii, is_free, random),
            None => scatter(terrain, &Patch::of_floor(&terrain.navmesh), &radii, is_free, random),
        }
    }

    /// Each part takes its share by area, the smallest first. The next ones take those who do not fit.
    fn scatter_over_parts(
        &self,
        place: PlaceId,
        radii: &[f64],
        random: &mut dyn FnMut() -> f64,
    ) -> Result<Vec<DVec2>, usize> {
        let area = |part| self.plan().site(part).own_share * self.patch(part).1.area();
        let mut parts = Vec::from_iter(self.plan().parts_of(place).map(|part| (part, area(part))));
        parts.sort_by(|a, b| a.1.total_cmp(&b.1));
        let mut spots: Vec<DVec2> = Vec::new();
        for (index, &(part, area)) in parts.iter().enumerate() {
            let (site, (terrain, patch)) = (self.plan().site(part), self.patch(part));
            let around = site.bounds.grown(2.0 * MAX_RADIUS);
            let near = Vec::from_iter(spots.iter().copied().zip(radii).filter(|it| around.contains(it.0)));
            let is_free = |spot: DVec2, radius| {
                self.is_own(part, spot)
                    && self.is_free(site.floor, spot, radius)
                    && near.iter().all(|&(other, own)| other.distance(spot) >= radius + own)
            };
            let rest = &radii[spots.len()..];
            let share = area / parts[index..].iter().map(|it| it.1).sum::<f64>();
            let mut count = (share * rest.len() as f64).round() as usize;
            while count > 0 {
                match scatter(terrain, patch, &rest[..count], is_free, random) {
                    Ok(more) => {
                        spots.extend(more);
                        break;
                    }
                    Err(fitting) => count = fitting.min(count - 1),
                }
            }
        }
        if spots.len() == radii.len() { Ok(spots) } else { Err(spots.len()) }
    }

    /// Whether a body may be put here. It must not be on a threshold or a crossing, or overlap a body on either side of a mouth.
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
            && self.crossing_at(floor, spot, radius).is_none()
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
