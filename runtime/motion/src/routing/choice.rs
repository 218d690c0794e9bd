//! Chooses each body's route, and stops the bodies that have reached a passage.
//!
//! The prospects are found for all bodies in parallel. The choices are then made in turn, nearest body first. Each
//! body sees the choices before its own, so a crowd divides between gates and does not swing between them.

use crowdc_geometry::Location;
use crowdc_locomotion::{Chunks, Crowd, Flags, Mode, Slot, Walker};
use crowdc_navigation::routes::options::RouteOptions;
use crowdc_navigation::{Goal, Navigation};
use glam::DVec2;

use super::itinerary::{Itinerary, Way};
use super::navigator::Navigator;
use super::orders;
use super::prospects::Prospects;
use super::queueing::is_at_passage;
use super::state::{RouteState, Routes};
use super::trips::{Choice, Trip};
use super::weighing::{Scales, Walk};
use crate::order::{Order, Outcome};

/// A body chooses again once it and its goal have moved by this share of its walk to the link.
const DRIFT: f64 = 0.1;
/// They must also have moved by this many metres.
const LEAST_DRIFT: f64 = 0.5;
/// A walk to a goal that is within this many metres is not weighed against hindrances.
const SHORT_WALK: f64 = 2.0;
/// Routes are weighed from where the body stands, so two spots can each send it to the other. After so many second
/// thoughts it keeps its waypoints, and each further one doubles its loyalty. In the end it takes no waypoints at all.
const FREE_THOUGHTS: u8 = 2;
const MOST_THOUGHTS: u8 = 10;

struct Chooser {
    slot: Slot,
    id: u64,
    /// The metres to the first link of the shortest route.
    walk: f64,
    /// It is `None` if the last choice still stands.
    prospects: Option<Prospects>,
}

/// The working memory of choosing, by chunk. Nothing in it outlives a substep.
#[derive(Default)]
pub struct Choosers(Vec<Vec<Chooser>>);

impl Choosers {
    /// The walks that end at a passage are added to `ended`.
    pub fn choose(
        &mut self,
        navigation: &Navigation,
        crowd: &mut Crowd,
        routes: &mut Routes,
        ended: &mut Vec<(Slot, Outcome)>,
    ) {
        let navigator = Navigator { navigation, routes };
        let chunks = Chunks::new(crowd.stored().len());
        self.0.resize_with(chunks.count(), Vec::new);
        let is_hindered = routes.may_be_hindered();
        crowdc_jobs::for_each(&mut self.0, |chunk, choosers| {
            for walker in crowd.stored()[chunks.range(chunk)].iter().filter(|it| it.has_goal() & !it.is_gone)
            {
                let is_turn = routes.hindrances.is_turn_of(walker);
                let weighs = if is_hindered {
                    is_turn | walker.is_setting_out() | walker.must_check_walls
                } else {
                    is_turn && walker.is_in_a_jam()
                };
                if weighs || routes.trips.is_in_use && may_need_link(walker) {
                    choosers.extend(consider(navigator, crowd, walker, weighs));
                }
            }
        });
        let mut choosers: Vec<Chooser> = self.0.iter_mut().flat_map(|chunk| chunk.drain(..)).collect();
        let mut turns: Vec<(f64, u64, usize)> =
            choosers.iter().zip(0..).map(|(it, index)| (it.walk, it.id, index)).collect();
        turns.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));

        for (_, _, index) in turns {
            let slot = choosers[index].slot;
            if let Some(prospects) = &mut choosers[index].prospects {
                commit(navigation, crowd.walker_mut(slot), routes, prospects);
            }
            if let Some(link) = routes.trips.of(slot).link
                && is_at_passage(Navigator { navigation, routes }, crowd, crowd.walker(slot), link)
            {
                routes.trips.note_taken(slot, link);
                if navigation.plan.links[link as usize].is_ride() {
                    // It keeps its order while it waits and rides.
                    crowd.walker_mut(slot).stand();
                } else {
                    orders::give(crowd, routes, slot, Order::Stand);
                }
                ended.push((slot, Outcome::AtPassage(link)));
            }
        }
    }
}

#[inline(always)]
fn may_need_link(walker: &Walker) -> bool {
    let may_take_link = !walker.flags.has(Flags::ON_FOOT) | walker.must_check_walls | walker.is_escaping;
    may_take_link && walker.needs_aim()
}

/// Returns `None` if the body has nothing to choose and walks on. If it `weighs`, it looks for hindrances even though
/// its last choice would stand.
#[inline(never)]
fn consider(navigator: Navigator, crowd: &Crowd, walker: &Walker, weighs: bool) -> Option<Chooser> {
    let Walker { slot, id, .. } = *walker;
    let trips = &navigator.routes.trips;
    let trip = trips.of(slot);
    let has_new_walls = walker.must_check_walls | walker.is_escaping;
    let is_settled = !trips.is_in_use || trip.choice == Choice::Settled && !has_new_walls;
    if is_settled && !weighs {
        return None;
    }
    let mut state = navigator.routes.state(slot);
    let goal = state.goal(crowd)?;
    if walker.must_check_walls {
        state.follower.forget_path();
    }
    if is_settled && state.itinerary.is_none() && !is_hindered(navigator, walker, &mut state, goal, trip) {
        return None;
    }
    if trip.choice == Choice::Open && !has_new_walls && !weighs && still_stands(navigator, walker, trip, goal)
    {
        let stops = trip.link.is_some_and(|link| is_at_passage(navigator, crowd, walker, link));
        return stops.then_some(Chooser { slot, id, walk: trip.distance.into(), prospects: None });
    }

    let has_chosen = trip.link.is_some() || trip.choice != Choice::Unmade || state.itinerary.is_some();
    let weighs = weighs || state.itinerary.is_some();
    let mut prospects = Prospects::new(has_chosen.then(|| state.way(trip)), weighs)
        .stubborn(state.second_thoughts.saturating_sub(FREE_THOUGHTS));
    match state.order.choices(navigator.plan()) {
        _ if walker.is_escaping => {}
        _ if needs_no_link(navigator, walker, goal) => {
            prospects.add_options(goal, state.place, RouteOptions::on_foot())
        }
        Some(set) => prospects.add_places(navigator, walker, set),
        None => prospects.add_goal(navigator, walker, goal, None),
    }
    let walk = prospects.shortest().map_or(0.0, |candidate| prospects.option(candidate).walk);
    Some(Chooser { slot, id, walk, prospects: Some(prospects) })
}

/// Whether anything hinders the walk of a body that has settled on its route, or its companions go another way.
fn is_hindered(
    navigator: Navigator,
    walker: &Walker,
    state: &mut RouteState,
    goal: Goal,
    trip: Trip,
) -> bool {
    let traveller = navigator.traveller(walker);
    let scales = Scales { hindrances: &navigator.routes.hindrances, walker };
    let is_free = !walker.is_escaping && !walker.flags.has(Flags::PASSING) && trip.link.is_none();
    let companions = navigator.routes.trips.companions(walker.slot);
    // In a town there is always a queue somewhere.
    let may_hinder =
        || if navigator.routes.kerbs.is_some() { scales.may_hinder_nearby() } else { scales.may_hinder() };
    is_free
        && (companions.is_some_and(|way| way.place != state.place || !way.bypassed.is_empty())
            || traveller.distance_bound(goal) > SHORT_WALK
                && may_hinder()
                && scales
                    .first_walk(traveller, goal, &mut state.follower)
                    .is_some_and(|walk| walk.is_hindered()))
}

/// Whether so little has changed that the last choice need not be made again.
fn still_stands(navigator: Navigator, walker: &Walker, trip: Trip, goal: Goal) -> bool {
    let traveller = navigator.local_traveller(walker);
    let moved = walker.position.distance(trip.origin) + traveller.centre(goal).distance(trip.goal.position);
    moved < (DRIFT * f64::from(trip.distance)).max(LEAST_DRIFT)
        && traveller.floor_of(goal) == trip.goal.floor
        // In a crowd, it is enough that the body weighs its route on its turns.
        && (!walker.is_held_up() || navigator.routes.may_be_hindered())
        && (trip.link.is_some() || traveller.can_reach(goal))
}

/// Whether the body has arrived, or is passing through an object to a goal that it can walk to.
fn needs_no_link(navigator: Navigator, walker: &Walker, goal: Goal) -> bool {
    let traveller = navigator.local_traveller(walker);
    traveller.is_at(goal) || walker.flags.has(Flags::PASSING) && traveller.can_reach(goal)
}

/// Makes the body's choice, and records it for those who choose later.
fn commit(navigation: &Navigation, walker: &mut Walker, routes: &mut Routes, prospects: &mut Prospects) {
    let plan = &navigation.plan;
    let slot = walker.slot;
    let before = routes.trips.of(slot);
    let old_way = routes.state_mut(slot).way(before);
    // The body must not count itself in a queue.
    routes.trips.set(slot, Trip::default());
    let old_waypoints = routes.set_itinerary(slot, None).map(|old| old.waypoints).unwrap_or_default();
    let Some((index, estimate)) = prospects.best(plan, routes, walker) else {
        let choice = if walker.is_escaping { Choice::Unmade } else { Choice::Lost };
        routes.trips.set(slot, Trip { choice, ..Trip::default() });
        routes.state_mut(slot).follower.forget_path();
        walker.flags.set(Flags::ON_FOOT, false);
        return;
    };

    let is_hindered =
        prospects.candidates.iter().any(|it| it.walk.as_ref().is_some_and(|walk| walk.is_hindered()));
    let is_shortest = prospects.shortest().is_some_and(|it| std::ptr::eq(it, &prospects.candidates[index]));
    let may_meet_queue =
        estimate.has_queue || prospects.candidates.iter().any(|it| prospects.option(it).link.is_some());
    let option = *prospects.option(&prospects.candidates[index]);
    let (goal, place) = prospects.goal(&prospects.candidates[index]);
    let mut walk = prospects.candidates[index].walk.take().unwrap_or_default();
    let is_on_stairs = plan.flight(walker.floor).is_some();
    // The others must know how near it is to its link, so it keeps that up to date.
    let may_change =
        walker.mode == Mode::Chase || if is_on_stairs { estimate.has_queue } else { may_meet_queue };
    let traveller = navigation.traveller(walker.floor, walker.position, walker.radius());
    let trip = Trip {
        choice: if may_change { Choice::Open } else { Choice::Settled },
        link: option.link,
        distance: (option.walk + walk.detour) as f32,
        origin: walker.position,
        goal: Location::new(traveller.floor_of(goal), traveller.centre(goal)),
        is_counted: !walker.flags.has(Flags::GHOST),
        is_on_it: is_on_stairs,
    };
    routes.trips.set(slot, trip);
    walker.flags.set(Flags::ON_FOOT, trip.choice == Choice::Settled && trip.link.is_none());

    let way = Way { place, link: option.link, bypassed: walk.bypassed.clone() };
    let state = routes.state_mut(slot);
    state.place = place;
    let had_waypoints = !old_waypoints.is_empty();
    if state.second_thoughts >= MOST_THOUGHTS {
        walk.waypoints.clear();
        state.second_thoughts = state.second_thoughts.saturating_add((way != old_way).into());
    } else if state.second_thoughts >= FREE_THOUGHTS && way == old_way && had_waypoints {
        walk.waypoints = old_waypoints;
    } else if walker.mode == Mode::Walk && prospects.offers_kept_way() {
        let is_behind =
            |waypoint: &DVec2| (waypoint - walker.position).dot(walker.aim - walker.position) < 0.0;
        state.second_thoughts += u8::from(way != old_way || walk.waypoints.first().is_some_and(is_behind));
    }
    if way != old_way || had_waypoints || !walk.waypoints.is_empty() {
        state.follower.forget_path();
        walker.slack = 0.0;
    }
    if is_hindered || !walk.bypassed.is_empty() {
        let itinerary = itinerary_of(*walk, routes, !is_shortest);
        routes.set_itinerary(slot, Some(itinerary));
    }
}

/// Others may follow a body that is `diverted` from the shortest route, so the openings on its own are watched.
fn itinerary_of(walk: Walk, routes: &mut Routes, is_diverted: bool) -> Itinerary {
    let openings = &mut routes.hindrances.openings;
    let mut itinerary =
        Itinerary { bypassed: walk.bypassed, waypoints: walk.waypoints, ..Itinerary::default() };
    for stage in walk.stages {
        if is_diverted || stage.is_jammed {
            openings.watch(stage.opening);
        }
        if openings.is_watched(stage.key) {
            itinerary.queues.push((stage.key, stage.distance as f32));
        }
    }
    itinerary
}
