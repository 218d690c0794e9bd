//! Takes the bodies from one plan to another, and finds those who have lost their ground.

use crowdc_geometry::{Bounds, Clearance, Location};
use crowdc_locomotion::{Avoids, Flags, Slot, Walker};
use crowdc_navigation::{Layout, PlaceId, PlaceSetId};
use glam::DVec2;
use rustc_hash::FxHashSet;

use crate::motion::Motion;
use crate::order::{Order, Target};
use crate::routing::new_walls::IN_SIGHT;
use crate::routing::orders;

/// Ground that is within this many metres of height can take the place of the ground that a body or a point was on.
pub const STEP: f64 = 0.5;
/// More changed parts than this count as the one box around them.
const MOST_BOXES: usize = 8;

/// By the numbers of an old layout, those of a new one.
pub struct Renumbering {
    /// Where a point lies now, unless its ground is gone.
    pub location: Box<dyn Fn(Location) -> Option<Location>>,
    /// Each flight of stairs counts as a floor.
    pub floors: Vec<Option<u32>>,
    pub places: Vec<Option<PlaceId>>,
    /// Whether each place lies where it did.
    pub is_place_same: Vec<bool>,
    pub place_sets: Vec<Option<PlaceSetId>>,
    pub owners: Vec<Option<u32>>,
}

/// A place that somebody is heading for.
#[derive(Copy, Clone)]
pub struct RouteInUse {
    pub from: DVec2,
    pub height: f64,
    pub radius: f64,
    pub to: PlaceId,
}

/// A hash of each outline of a layout, with the box around it, in the order of the hashes.
pub(crate) struct Outlines(Vec<(u64, Bounds)>);

impl Outlines {
    pub fn of(layout: &Layout) -> Outlines {
        let mut all = Vec::new();
        let mut add = |kind: u64, floor: u32, margin: f64, points: &mut dyn Iterator<Item = &DVec2>| {
            let mix = |hash: u64, word: f64| {
                (hash ^ word.to_bits()).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29)
            };
            let height = layout.floors.get(floor as usize).map_or(0.0, |floor| floor.height);
            let start = (mix(mix(kind, height), margin), Bounds::EMPTY);
            let (hash, bounds) =
                points.fold(start, |(hash, bounds), &it| (mix(mix(hash, it.x), it.y), bounds.with(it)));
            all.push((hash, bounds.grown(margin)));
        };
        for (index, floor) in (0..).zip(&layout.floors) {
            if floor.walkable.is_empty() {
                add(1, index, 0.0, &mut [DVec2::NEG_INFINITY, DVec2::INFINITY].iter());
            }
            for (kind, polygons) in [(2, &floor.walkable), (3, &floor.obstacles)] {
                for polygon in polygons {
                    add(kind, index, 0.0, &mut polygon.outline.iter().chain(polygon.holes.iter().flatten()));
                }
            }
        }
        for stairs in &layout.stairs {
            for end in [stairs.from, stairs.to] {
                add(4, end.floor, stairs.width, &mut [stairs.from.position, stairs.to.position].iter());
            }
        }
        for footprint in &layout.footprints {
            add(
                5 + u64::from(footprint.is_solid),
                footprint.area.floor,
                0.0,
                &mut footprint.area.outline.iter(),
            );
        }
        // A place may be closed, or avoided.
        for place in &layout.places {
            add(7, place.floor, 0.0, &mut place.region.iter().flatten().chain(&place.position));
        }
        all.sort_unstable_by_key(|&(hash, _)| hash);
        Outlines(all)
    }

    /// Boxes around the outlines that only one of the two has.
    fn differences(&self, other: &Outlines) -> Vec<Bounds> {
        let (mut own, mut others) = (&self.0[..], &other.0[..]);
        let mut boxes = Vec::new();
        while let ([first, rest @ ..], [others_first, others_rest @ ..]) = (own, others) {
            if first.0 <= others_first.0 {
                own = rest;
            }
            if others_first.0 <= first.0 {
                others = others_rest;
            }
            if first.0 != others_first.0 {
                boxes.push(if first.0 < others_first.0 { first.1 } else { others_first.1 });
            }
        }
        boxes.extend(own.iter().chain(others).map(|&(_, bounds)| bounds));
        boxes.retain(|bounds| !bounds.is_empty());
        if boxes.len() > MOST_BOXES {
            boxes = vec![Bounds::of(boxes.iter().flat_map(|it| [&it.min, &it.max]))];
        }
        boxes
    }
}

impl Renumbering {
    fn floor(&self, old: u32) -> Option<u32> {
        *self.floors.get(old as usize)?
    }

    fn place(&self, old: PlaceId) -> Option<PlaceId> {
        *self.places.get(old.0 as usize)?
    }

    fn target(&self, old: Target) -> Option<Target> {
        let location = &self.location;
        match old {
            Target::Place(place) => self.place(place).map(Target::Place),
            Target::AnyOf(set) => self.place_sets.get(set.0 as usize)?.map(Target::AnyOf),
            Target::Point(point) => location(point).map(Target::Point),
            Target::Spot(point) => location(point).map(Target::Spot),
            Target::Body(_) => Some(old),
        }
    }
}

impl Motion {
    /// One for each floor, class of radius and place that any body is heading for.
    pub fn routes_in_use(&self) -> Vec<RouteInUse> {
        let mut seen = FxHashSet::default();
        let mut routes = Vec::new();
        for walker in self.crowd.walkers().filter(|walker| walker.has_goal()) {
            let state = self.routes.state(walker.slot);
            let place =
                if let Order::GoTo(Target::Place(place)) = state.order { Some(place) } else { state.place };
            if let Some(to) = place
                && seen.insert((walker.floor, Clearance::of(state.radius).index(), to.0))
            {
                let height = self.plan().height(walker.floor, walker.position);
                let to = self.plan().whole_of(to);
                routes.push(RouteInUse { from: walker.position, height, radius: state.radius, to });
            }
        }
        routes
    }

    /// Builds what such a route needs now, rather than on first use.
    pub fn prepare_route(&self, RouteInUse { from, height, radius, to }: RouteInUse) {
        if let Some(floor) = self.floor_under(from, height) {
            self.path_length(Location::new(floor, from), radius, Target::Place(to));
        }
    }

    fn has_ground(&self, floor: u32, point: DVec2) -> bool {
        self.fits(Location::new(floor, point), 0.0)
    }

    /// How far the floor's ground is above or below that height, if it is there and within a step.
    fn gap_to(&self, floor: u32, point: DVec2, height: f64) -> Option<f64> {
        let gap = (self.plan().height(floor as u16, point) - height).abs();
        (gap <= STEP && self.has_ground(floor, point)).then_some(gap)
    }

    /// The floor or the stairs whose ground at that point is nearest to that height.
    fn floor_under(&self, point: DVec2, height: f64) -> Option<u32> {
        let is_over =
            |&floor: &u32| self.plan().flight(floor as u16).is_none_or(|flight| flight.covers(point));
        let floors = (0..self.plan().floors() as u32).filter(is_over);
        let gaps = floors.filter_map(|floor| Some((self.gap_to(floor, point, height)?, floor)));
        gaps.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, floor)| floor)
    }

    /// The floor whose ground is nearest to that point in space.
    fn nearest_floor(&self, point: DVec2, height: f64) -> Option<u32> {
        let distances = (0..self.plan().real_floors() as u32).filter_map(|floor| {
            let beneath = self.has_ground(floor, point).then_some(point);
            let spot = beneath.or_else(|| self.nearest_wall(Location::new(floor, point)))?;
            Some(((spot - point).extend(self.plan().height(floor as u16, spot) - height).length(), floor))
        });
        distances.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, floor)| floor)
    }

    /// Takes over the bodies of `old`, in place of `load`, and without copying them. This must have none, and its closed
    /// places and footprints must be set. Call `find_ground` next, which renumbers the bodies' own floors.
    ///
    /// The bodies near a change find their routes at once, and the others when they next need an aim.
    pub fn take_bodies(&mut self, old: &mut Motion, renumbering: &Renumbering) {
        self.note_change();
        self.crowd = std::mem::take(&mut old.crowd);
        self.heights = std::mem::take(&mut old.heights);
        self.holds = std::mem::take(&mut old.holds);
        self.passes.stepper.instructions = old.passes.stepper.instructions;
        self.routes.take_states(&mut old.routes);
        let rebuilt = old.routes.rebuilt.iter().filter_map(|&floor| renumbering.floor(floor.into()));
        self.routes.rebuilt = rebuilt.map(|floor| floor as u16).collect();
        let mut changes = self.outlines.differences(&old.outlines);
        for bounds in &mut changes {
            *bounds = bounds.grown(IN_SIGHT);
        }
        let plan = &mut self.navigation.plan;
        for walker in self.crowd.walkers_mut() {
            let slot = walker.slot;
            let state = self.routes.state_mut(slot);
            state.follower.forget_path();
            let mut must_look = state.itinerary.take().is_some()
                || walker.is_escaping
                || changes.iter().any(|bounds| bounds.contains(walker.position));
            if let Order::GoTo(target) = state.order {
                let place = if let Target::Place(place) = target { Some(place) } else { state.place };
                must_look |=
                    place.is_some_and(|it| renumbering.is_place_same.get(it.0 as usize) != Some(&true));
                state.order = renumbering.target(target).map_or(Order::Stand, Order::GoTo);
                let places = state.order.choices(plan).map_or(&[][..], |set| plan.places_of(set));
                let chosen =
                    state.place.and_then(|it| renumbering.place(it)).filter(|it| places.contains(it));
                must_look |= state.place.is_some() && chosen.is_none();
                state.place = chosen.or(places.first().copied());
                if state.order == Order::Stand {
                    walker.stand();
                }
                let has_choice = state.place.is_some();
                self.routes.trips.is_in_use |= has_choice;
            }
            walker.flags.set(Flags::ON_FOOT, false);
            if walker.avoids != Avoids::Nothing {
                let avoided = old.navigation.plan.avoid_sets.places(old.routes.avoid_set(slot));
                let avoided: Vec<_> =
                    avoided.iter().filter_map(|&it| renumbering.place(PlaceId(it))).collect();
                self.routes.set_avoided(plan, slot, &avoided);
                walker.avoids = if avoided.is_empty() { Avoids::Nothing } else { Avoids::Places };
            }
            if walker.flags.has(Flags::PASSING) {
                let owner = old.routes.passing(slot).and_then(|it| *renumbering.owners.get(it as usize)?);
                self.routes.set_passing(slot, owner);
                walker.flags.set(Flags::PASSING, owner.is_some());
                must_look = true;
            }
            if must_look {
                walker.must_check_walls = true;
                walker.slack = 0.0;
            }
        }
        for slot in Vec::from_iter(self.vehicle_slots()) {
            let order = &mut self.routes.state_mut(slot).order;
            if let Order::GoTo(target) = *order {
                *order = renumbering.target(target).map_or(Order::Stand, Order::GoTo);
            }
        }
        self.load_streets(old.streets.as_ref().map(|streets| streets.save()), false);
    }

    /// Gives each body, whose floor is still that of `old`, the floor that lies at its position and height. Returns the
    /// bodies that stood on ground, and have none now. Those keep their floor, or else get the nearest.
    pub fn find_ground(&mut self, old: &Motion, floors: &[Option<u32>]) -> Vec<Slot> {
        let changes = self.outlines.differences(&old.outlines);
        let kept = |walker: &Walker| *floors.get(usize::from(walker.floor))?;
        let height_of = |walker: &Walker| {
            let carried = self.heights.get(&walker.slot.0).copied();
            carried.unwrap_or_else(|| old.plan().height(walker.floor, walker.position))
        };
        let keeps_ground = |walker: &Walker| {
            kept(walker).is_some_and(|floor| {
                walker.flags.has(Flags::CARRIED)
                    || floor == u32::from(walker.floor)
                        && !changes.iter().any(|it| it.contains(walker.position))
                    || self.gap_to(floor, walker.position, height_of(walker)).is_some()
            })
        };
        let mut lost = Vec::new();
        let mut moves = Vec::new();
        for walker in self.crowd.select(|it| kept(it) != Some(it.floor.into()) || !keeps_ground(it)) {
            let height = height_of(walker);
            let found =
                if keeps_ground(walker) { kept(walker) } else { self.floor_under(walker.position, height) };
            let is_borne = walker.flags.has(Flags::CARRIED) || walker.flags.has(Flags::GHOST);
            if found.is_none() && !is_borne && old.has_ground(walker.floor.into(), walker.position) {
                lost.push(walker.slot);
            }
            let nearest = || self.nearest_floor(walker.position, height);
            let floor = found.or(kept(walker)).or_else(nearest).unwrap_or(0) as u16;
            if floor != walker.floor {
                moves.push((walker.slot, floor, walker.position));
            }
        }
        for (slot, floor, position) in moves {
            orders::relocate(&mut self.crowd, &mut self.routes, slot, floor, position);
            orders::reroute(self.crowd.walker_mut(slot), &mut self.routes.trips);
        }
        self.count_zones();
        lost
    }
}
