//! Tells locomotion which walls hold each body, and which floors are stairs.

use crowdc_geometry::Bounds;
use crowdc_locomotion::{Avoids, Contacts, Ground, Stairway, Walker, WallQuery};
use crowdc_navigation::cost_areas::Surface;
use crowdc_navigation::costs::slope_factor;
use crowdc_navigation::plan::Plan;
use crowdc_navigation::plan::local_walls::LocalWalls;
use crowdc_navigation::plan::stairs::Flight;
use crowdc_navigation::plan::terrain::Terrain;
use glam::Vec2;

use crate::routing::navigator::Navigator;

pub struct PlanGround<'a>(pub Navigator<'a>);

impl Ground for PlanGround<'_> {
    fn has_walls(&self) -> bool {
        let plan = self.0.plan();
        plan.avoid_sets.is_in_use()
            || !self.is_plain()
            || (0..plan.floors()).any(|floor| !plan.terrain(floor as u16).is_bare())
    }

    fn may_be_near_walls(&self, walkers: &[&Walker], ranges: &[f32]) -> u32 {
        let all = u32::MAX >> (32 - walkers.len());
        if !self.is_plain() {
            return all;
        }
        let floor = walkers[0].floor;
        let walls = &self.0.plan().terrain(floor).walls;
        // In a town nearly everybody is near a wall.
        if walls.is_large() {
            let positions = || walkers.iter().map(|walker| walker.position);
            walls.prefetch(positions());
            self.0.routes.kerbs.iter().for_each(|kerbs| kerbs.prefetch(positions()));
            return all;
        }
        let mut clear = 0;
        for (bit, (walker, &range)) in walkers.iter().zip(ranges).enumerate() {
            let is_usual = (walker.floor == floor) & !walker.is_escaping & (walker.avoids != Avoids::Places);
            clear |= u32::from(is_usual & walls.is_surely_clear(walker.position, range.into())) << bit;
        }
        if let Some(kerbs) = &self.0.routes.kerbs {
            for (bit, (walker, &range)) in walkers.iter().zip(ranges).enumerate() {
                if clear >> bit & 1 != 0 && kerbs.shut_near(walker.position, range.into()).next().is_some() {
                    clear ^= 1 << bit;
                }
            }
        }
        all & !clear
    }

    fn find_walls(&self, query: WallQuery, contacts: &mut Contacts) {
        self.find(query, self.is_plain(), contacts);
        if let Some(kerbs) = &self.0.routes.kerbs {
            kerbs.add_walls(query.walker, query.range, contacts);
        }
    }

    fn has_slow_ground(&self) -> bool {
        !self.0.routes.hindrances.surfaces.is_empty() || self.0.plan().has_relief
    }

    fn speed_factor(&self, walker: &Walker, direction: Vec2) -> f64 {
        let on_slope =
            f64::from(slope_factor(self.0.plan().gradient(walker.floor, walker.position).dot(direction)));
        let surfaces = &self.0.routes.hindrances.surfaces;
        if surfaces.is_empty() {
            return on_slope;
        }
        let underfoot = surfaces.touching(walker.floor, Bounds::of(&[walker.position]));
        on_slope * Surface::at(walker.position, underfoot).speed_factor
    }

    fn stairway(&self, floor: u16) -> Option<Stairway> {
        let flight = self.0.plan().flight(floor)?;
        let direction = flight.mouths[0].inward.as_vec2();
        Some(Stairway { direction, speed_factors: flight.speed_factors, belt: flight.belt })
    }
}

impl<'a> PlanGround<'a> {
    /// Whether every body is held by exactly the walls of its navmesh.
    #[inline]
    fn is_plain(&self) -> bool {
        self.0.plan().is_plain() & !self.0.routes.is_anybody_passing()
    }

    #[inline(always)]
    fn find(&self, query: WallQuery, is_plain: bool, contacts: &mut Contacts) {
        let WallQuery { walker, range } = query;
        let plan = self.0.plan();
        if !is_plain {
            if !plan.movers.is_empty() {
                self.add_movers(query, contacts);
            }
            if let Some(flight) = plan.flight(walker.floor) {
                self.add_beyond_mouths(query, flight, contacts);
            } else if self.0.needs_local_walls(walker, range) && self.add_local_walls(query, contacts) {
                return;
            }
        }
        let terrain = if walker.is_escaping {
            let Some(terrain) = terrain_for_escape(plan, walker) else { return };
            terrain
        } else if walker.avoids == Avoids::Places {
            self.own_terrain(walker)
        } else {
            plan.terrain(walker.floor)
        };
        if terrain.walls.is_large() || !terrain.walls.is_surely_clear(walker.position, range) {
            terrain.walls.visit_near(walker.position, range, |wall, closest| {
                contacts.add(wall, closest - walker.position)
            });
        }
    }

    #[inline(never)]
    fn add_movers(&self, WallQuery { walker, range }: WallQuery, contacts: &mut Contacts) {
        let passing = self.0.routes.passing(walker.slot);
        for wall in self.0.plan().movers.walls_near(walker.floor, walker.position, range, passing) {
            contacts.add(wall, wall.closest(walker.position) - walker.position);
        }
    }

    /// The walls on the floor in front of a mouth also hold a body that is about to step off the stairs.
    #[inline(never)]
    fn add_beyond_mouths(
        &self,
        WallQuery { walker, range }: WallQuery,
        flight: &Flight,
        contacts: &mut Contacts,
    ) {
        for mouth in flight.mouths.iter().filter(|mouth| mouth.local(walker.position).x < range) {
            // A belt delivers its riders even into a closed place, and they walk out of that.
            let walls = LocalWalls {
                floor: mouth.floor,
                ignores_closed: flight.belt.is_some(),
                ..self.local_walls(walker)
            };
            walls.walls_near(walker.position, range, |wall, closest| {
                if mouth.local(closest).x < 1e-3 {
                    contacts.add(wall, closest - walker.position);
                }
            });
        }
    }

    /// Returns false, having added nothing, if the body is still walking out of a solid.
    #[inline(never)]
    fn add_local_walls(&self, WallQuery { walker, range }: WallQuery, contacts: &mut Contacts) -> bool {
        if walker.is_escaping && !is_clear_to_aim(self.0.plan().terrain(walker.floor), walker) {
            return false;
        }
        self.local_walls(walker).walls_near(walker.position, range, |wall, closest| {
            contacts.add(wall, closest - walker.position)
        });
        true
    }

    /// It is kept out of line, so that bodies that avoid nothing pay for one test and no more.
    #[cold]
    #[inline(never)]
    fn own_terrain(&self, walker: &Walker) -> &'a Terrain {
        self.0.traveller(walker).terrain()
    }

    /// Avoided places do not hold a body that is inside them.
    fn local_walls(&self, walker: &Walker) -> LocalWalls<'a> {
        let walls = self.0.local_walls(walker);
        let is_outside_avoided = walker.avoids == Avoids::Places && !walker.is_escaping;
        LocalWalls { avoided: walls.avoided.filter(|_| is_outside_avoided), ..walls }
    }
}

/// Whether an escaping body is on free ground, and need not cross any more closed ground to reach its aim.
fn is_clear_to_aim(today: &Terrain, walker: &Walker) -> bool {
    // A sliver beside a closed place may be too narrow to walk along.
    let is_wedged = walker.is_held_up() && !today.fits(walker.position, 0.8 * walker.radius());
    today.navmesh.locate(walker.position).is_some() && today.sees(walker.position, walker.aim) && !is_wedged
}

/// The terrain with the most walls that still lets an escaping body out. Returns `None` if the body is inside a wall
/// of the plan as drawn.
#[cold]
#[inline(never)]
fn terrain_for_escape<'a>(plan: &'a Plan, walker: &Walker) -> Option<&'a Terrain> {
    let floor = walker.floor;
    if is_clear_to_aim(plan.terrain(floor), walker) {
        return Some(plan.terrain(floor));
    }
    let terrains = [plan.all_open(floor), plan.drawn(floor)];
    terrains.into_iter().find(|terrain| terrain.navmesh.locate(walker.position).is_some())
}
