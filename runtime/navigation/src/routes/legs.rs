//! Cuts a walk into legs: the next point to aim at, and how long that aim stays good.

use glam::DVec2;
use serde::{Deserialize, Serialize, Serializer};

use super::large_rooms::FarGoal;
use super::traveller::{Goal, Traveller};
use crate::layout::PlaceId;
use crate::paths::batch::Reading;
use crate::paths::channel::Channel;
use crate::paths::funnel::{CornerClearance, aim};

/// The most that a traveller walks before it asks for the next leg, in metres.
const LONGEST_LEG: f64 = 3.0;
/// A traveller's own path is kept until the goal has moved by this share of the distance to it.
const GOAL_DRIFT: f64 = 0.1;
/// Within this many metres of its end, a traveller's own path to a place is found anew for each leg.
const BY_THE_PLACE: f64 = 2.0;
/// In bytes.
const FEW_MAPS: usize = 1 << 20;

/// What a traveller remembers from one leg to the next: its own path, if its goal has no shared path map.
///
/// Few travellers ever need a path of their own, so the box is allocated on first use and then kept.
#[derive(Clone, Default, Deserialize)]
#[serde(transparent)]
pub struct PathFollower(Option<Box<Option<Path>>>);

/// An empty box is the same state as no box.
impl Serialize for PathFollower {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.path().serialize(serializer)
    }
}

/// The serialised names are part of the snapshot format.
#[derive(Copy, Clone, Serialize, Deserialize)]
pub struct Path {
    pub channel: Channel,
    /// Where the goal was when the path was found.
    goal: DVec2,
}

/// A straight stretch of a walk.
pub struct Leg {
    pub aim: DVec2,
    /// Whether the traveller must stop at the aim rather than walk past it.
    pub is_last: bool,
    /// How many metres the traveller may walk before it must ask again.
    pub slack: f64,
}

impl PathFollower {
    #[inline]
    pub fn path(&self) -> Option<Path> {
        *self.0.as_deref()?
    }

    #[inline]
    pub fn prefetch(&self) {
        self.0.as_deref().into_iter().for_each(|path| crowdc_jobs::prefetch(path));
    }

    #[inline]
    pub fn forget_path(&mut self) {
        if let Some(path) = &mut self.0 {
            **path = None;
        }
    }

    /// Returns `None` if the goal cannot be reached on this floor.
    pub fn next_leg(&mut self, traveller: Traveller, goal: Goal, corners: CornerClearance) -> Option<Leg> {
        if !traveller.shares_floor(goal) {
            return None;
        }
        let terrain = traveller.terrain();
        let mut bound = traveller.distance_bound(goal);
        if let Goal::Disc { .. } = goal {
            bound *= GOAL_DRIFT;
        }
        let has_region = matches!(goal, Goal::Place(place) if traveller.plan.site(place).has_region());
        if terrain.is_bare() && !has_region {
            return Some(Leg { aim: traveller.centre(goal), is_last: true, slack: bound });
        }
        let last = self.path().map(|path| path.channel.first());
        let Some(here) = terrain.navmesh.locate_from(last, traveller.position) else {
            // A traveller can stand in an open gate, but no path leads through one.
            let (aim, _) = traveller.spot_off_footprint()?;
            return Some(Leg { aim, is_last: false, slack: 0.0 });
        };
        let channel = match goal {
            Goal::Place(place) if !traveller.is_in_large_room(place, here) => {
                traveller.read_path_map(place, |map| map.channel(here, traveller.position))?
            }
            _ => self.own_channel(traveller, goal, here)?,
        };
        Some(traveller.leg_along(&channel, bound, corners))
    }

    pub(super) fn own_channel(&mut self, traveller: Traveller, goal: Goal, here: u32) -> Option<Channel> {
        let point = traveller.centre(goal);
        let navmesh = &traveller.terrain().navmesh;
        let stored = &mut **self.0.get_or_insert_default();
        // The nearest part of a region changes with each step beside it, and a sharp corner may be missed.
        let is_by_place = |channel: &Channel| {
            matches!(goal, Goal::Place(_)) && channel.end.distance(traveller.position) < BY_THE_PLACE
        };
        let kept = stored.take().filter(|path| {
            path.goal.distance(point) <= GOAL_DRIFT * point.distance(traveller.position)
                && !is_by_place(&path.channel)
        });
        let resumed = kept.and_then(|path| {
            Some(Path { channel: path.channel.resumed(navmesh, traveller.clearance(), here)?, ..path })
        });
        *stored = resumed.or_else(|| {
            let channel = if let Goal::Place(place) = goal {
                traveller.far_channel(FarGoal::Place(place), here)?
            } else {
                let (arrival_spot, there) = traveller.arrival_spot(goal, here)?;
                traveller.own_channel(here, arrival_spot, there)?
            };
            Some(Path { channel, goal: point })
        });
        stored.map(|path| path.channel)
    }
}

impl<'a> Traveller<'a> {
    /// How `next_leg` would read a shared path map, if it would and that map is cached. [`read_channels`] reads many
    /// at once, and [`Traveller::leg_along`] makes the legs.
    ///
    /// [`read_channels`]: crate::read_channels
    #[inline]
    pub fn reading(&self, place: PlaceId) -> Option<Reading<'a>> {
        let terrain = self.terrain();
        if !self.shares_floor(Goal::Place(place)) || terrain.is_bare() || !self.bypassed.is_empty() {
            return None;
        }
        let map = self.cache.known_terrain(terrain)?.maps.peek(place, self.clearance())?;
        let triangle = terrain.navmesh.locate(self.position)?;
        (!self.is_in_large_room(place, triangle)).then_some(Reading { map, triangle, from: self.position })
    }

    /// Whether the path maps of the traveller's terrain are too many for the processor's cache.
    pub fn has_many_maps(&self) -> bool {
        self.cache.known_terrain(self.terrain()).is_some_and(|paths| paths.maps.bytes() > FEW_MAPS)
    }

    /// The traveller cannot arrive within `bound` metres.
    pub fn leg_along(&self, channel: &Channel, bound: f64, corners: CornerClearance) -> Leg {
        let aim = aim(channel, &self.terrain().navmesh, self.position, corners);
        let slack = (aim.point.distance(self.position) * 0.4).min(LONGEST_LEG).min(bound);
        Leg { aim: aim.point, is_last: aim.is_end, slack }
    }
}
