//! Weighs one walk against the hindrances: which openings it passes, and what the ground adds.

use crowdc_geometry::Bounds;
use crowdc_locomotion::Walker;
use crowdc_navigation::cost_areas::{CostArea, Surcharge};
use crowdc_navigation::routes::course::{Bottleneck, Course};
use crowdc_navigation::routes::legs::PathFollower;
use crowdc_navigation::routes::skirting::{LEAST_GAIN, Skirted, Waypoints, skirt};
use crowdc_navigation::{Goal, Portal, Traveller};
use smallvec::SmallVec;

use super::itinerary::Bypassed;
use crate::hindrances::Hindrances;
use crate::hindrances::openings::{Opening, OpeningKey};

/// People see a standing crowd from this many metres.
const SIGHT: f64 = 40.0;
/// A crowd within this many metres of where a body is going is the one that it must join.
const JOINING: f64 = 1.5;
/// A body in a jam blames the bottleneck that is within this many metres, beyond the bottleneck's width.
const JAM_LENGTH: f64 = 5.0;
/// Only so many of a walk's openings are weighed.
const MOST_OPENINGS: usize = 4;
/// Nobody looks further aside than this many metres for a way round costly ground, or for cheap ground.
const FURTHEST_ASIDE: f64 = 60.0;

/// An opening on a route.
#[derive(Copy, Clone)]
pub struct Stage {
    pub opening: Opening,
    pub key: OpeningKey,
    /// It is `None` beyond the first link, where no way round is looked for yet.
    pub portal: Option<Portal>,
    /// The metres along the route.
    pub distance: f64,
    pub is_watched: bool,
    /// Whether the body is in a jam before it.
    pub is_jammed: bool,
}

/// One way to walk to a goal or a link.
#[derive(Default)]
pub struct Walk {
    pub bypassed: Bypassed,
    pub waypoints: Waypoints,
    /// The metres that bypassing adds.
    pub detour: f64,
    /// Beyond the shortest path, with the detour.
    pub surcharge: Surcharge,
    /// In order.
    pub stages: SmallVec<[Stage; MOST_OPENINGS]>,
    /// The effort that the ground adds although the walk skirts it, and the portal that leads to the worst of it.
    pub worst_ground: Option<(f64, Portal)>,
}

impl Walk {
    pub fn is_hindered(&self) -> bool {
        self.surcharge.effort != 0.0 || self.stages.iter().any(|stage| stage.is_watched || stage.is_jammed)
    }
}

#[derive(Copy, Clone)]
pub struct Scales<'a> {
    pub hindrances: &'a Hindrances,
    pub walker: &'a Walker,
}

impl<'a> Scales<'a> {
    /// Whether anything could hinder a walk from where the body is.
    pub fn may_hinder(self) -> bool {
        self.walker.flags.collides() && !self.hindrances.openings.is_empty() || self.may_hinder_nearby()
    }

    /// The same, but for queues that are out of sight.
    pub fn may_hinder_nearby(self) -> bool {
        let Scales { hindrances, walker } = self;
        hindrances.surfaces.has_any_on(walker.floor)
            || walker.flags.collides() && (walker.is_in_a_jam() || self.crowds_in_sight().next().is_some())
    }

    /// The walk that begins where the body is. Returns `None` if the traveller has no path.
    pub fn first_walk(self, traveller: Traveller, goal: Goal, follower: &mut PathFollower) -> Option<Walk> {
        let course = follower.course(traveller, goal)?;
        let mut stages = self.stages(traveller, &course, 0.0);
        if let Some(stage) = stages
            .iter_mut()
            .filter(|_| self.walker.is_in_a_jam())
            .find(|it| it.distance < JAM_LENGTH + it.opening.width())
        {
            stage.is_jammed = true;
        }
        let mut crowds: SmallVec<[&CostArea; 8]> = SmallVec::new();
        if self.walker.flags.collides() {
            let is_own = |queue: &CostArea| {
                stages
                    .iter()
                    .any(|it| queue.is_near(it.opening.edge.at(0.5), JOINING + it.opening.width() / 2.0))
            };
            let queues =
                self.hindrances.queues.touching(traveller.floor, self.sight()).filter(|queue| !is_own(queue));
            crowds.extend(
                self.hindrances.standing_crowds.touching(traveller.floor, self.sight()).chain(queues),
            );
            crowds.retain(|crowd| {
                !crowd.contains(traveller.position) && !crowd.is_near(course.end().point, JOINING)
            });
        }
        stages.sort_by(|a, b| {
            (b.is_watched | b.is_jammed)
                .cmp(&(a.is_watched | a.is_jammed))
                .then(a.opening.width().total_cmp(&b.opening.width()))
        });
        stages.truncate(MOST_OPENINGS);
        stages.sort_by(|a, b| a.distance.total_cmp(&b.distance));

        let (Skirted { waypoints, surcharge }, worst) = self.cross_ground(traveller, &course, &crowds);
        Some(Walk {
            bypassed: traveller.bypassed.into(),
            waypoints,
            detour: 0.0,
            surcharge,
            stages: stages.into_iter().collect(),
            worst_ground: worst.filter(|_| surcharge.effort > 0.0).map(|portal| (surcharge.effort, portal)),
        })
    }

    /// Adds a walk that begins after a link, `distance` metres along the route. A standing crowd in sight counts
    /// there too, or going through a door and back would seem to get the body past it.
    pub fn add_later_walk(self, walk: &mut Walk, traveller: Traveller, goal: Goal, distance: f64) {
        let Hindrances { openings, surfaces, standing_crowds, .. } = self.hindrances;
        let mut crowds: SmallVec<[&CostArea; 8]> = SmallVec::new();
        if traveller.floor == self.walker.floor && self.walker.flags.collides() {
            crowds.extend(standing_crowds.touching(traveller.floor, self.sight()));
        }
        let may_be_hindered = surfaces.has_any_on(traveller.floor)
            || openings.has_any_on(traveller.floor)
            || !crowds.is_empty();
        if may_be_hindered && let Some(course) = PathFollower::default().course(traveller, goal) {
            let watched =
                self.stages(traveller, &course, distance).into_iter().filter(|stage| stage.is_watched);
            walk.stages.extend(watched.map(|stage| Stage { portal: None, ..stage }));
            crowds.retain(|crowd| {
                !crowd.contains(traveller.position) && !crowd.is_near(course.end().point, JOINING)
            });
            walk.surcharge += self.cross_ground(traveller, &course, &crowds).0.surcharge;
        }
    }

    fn sight(self) -> Bounds {
        Bounds::of(&[self.walker.position]).grown(SIGHT)
    }

    fn crowds_in_sight(self) -> impl Iterator<Item = &'a CostArea> {
        let Hindrances { standing_crowds, queues, .. } = self.hindrances;
        [standing_crowds, queues]
            .into_iter()
            .flat_map(move |crowds| crowds.touching(self.walker.floor, self.sight()))
    }

    fn stages(self, traveller: Traveller, course: &Course, start: f64) -> SmallVec<[Stage; 8]> {
        let openings = &self.hindrances.openings;
        if !self.walker.flags.collides() || openings.is_empty() && !self.walker.is_in_a_jam() {
            return SmallVec::new();
        }
        let stage = |Bottleneck { portal, edge, distance }| {
            let opening = Opening { floor: traveller.floor, edge };
            let key = opening.key();
            Stage {
                opening,
                key,
                portal: Some(portal),
                distance: start + distance,
                is_watched: openings.is_watched(key),
                is_jammed: false,
            }
        };
        course.bottlenecks().into_iter().map(stage).collect()
    }

    /// Also returns the portal nearest to the area that costs the course most.
    fn cross_ground(
        self,
        traveller: Traveller,
        course: &Course,
        crowds: &[&CostArea],
    ) -> (Skirted, Option<Portal>) {
        let surfaces = &self.hindrances.surfaces;
        let areas_within = |margin: f64| -> SmallVec<[&CostArea; 8]> {
            let bounds = course.bounds().grown(margin.min(FURTHEST_ASIDE));
            let crowds = crowds.iter().copied().filter(|crowd| crowd.bounds.touches(bounds));
            surfaces.touching(traveller.floor, bounds).chain(crowds).collect()
        };
        let on_course = |areas: &[&CostArea]| {
            course.lines().fold(Surcharge::default(), |sum, line| sum + Surcharge::along(line, areas))
        };
        let crossed = areas_within(0.0);
        let direct = on_course(&crossed);
        let length = course.end().distance;
        let longest_worth_it = (length + direct.effort) / surfaces.least_rate();
        if longest_worth_it < length + LEAST_GAIN && surfaces.least_rate() == 1.0 {
            return (Skirted { surcharge: direct, ..Skirted::default() }, None);
        }
        // Each keeps a distance of its own, so that a crowd does not funnel through one point.
        let berth = traveller.radius + 0.2 + 0.6 * f64::from(self.walker.id_hash() >> 8 & 0xff) / 255.0;
        let aside = (longest_worth_it * longest_worth_it - length * length).max(0.0).sqrt() / 2.0;
        let skirted = skirt(traveller, course, &areas_within(aside), direct, berth);
        let efforts = crossed.iter().map(|&area| (on_course(&[area]).effort, area));
        let worst = efforts.max_by(|a, b| a.0.total_cmp(&b.0));
        (skirted, worst.and_then(|(_, area)| course.portal_near(area.bounds.centre())))
    }
}
