//! Gives each walker its next aim: out of a wall if it is in one, and otherwise along its route.

use crowdc_geometry::Location;
use crowdc_locomotion::{Avoids, Crowd, Flags, Mode, Slot, TOP_SPEED, Walker, least_wall_distance};
use crowdc_navigation::plan::local_walls::LocalWalls;
use crowdc_navigation::routes::approach::Traffic;
use crowdc_navigation::routes::escape::{aim_out, aim_out_of_barred, aim_past_dead_end};
use crowdc_navigation::routes::legs::{Leg, PathFollower};
use crowdc_navigation::{BATCH, Channel, CornerClearance, Goal, Portal, Reading, read_channels};
use glam::DVec2;
use smallvec::SmallVec;

use super::itinerary::Itinerary;
use super::keeping_right::aim_on_the_right;
use super::navigator::Navigator;
use super::orders;
use super::state::RouteState;
use super::trips::Choice;
use crate::order::Outcome;

/// A body that keeps its lane aims again after this share of the way to its aim.
const LANE_LEG: f32 = 0.06;
/// Within this many metres of a spot, a body steps up to it briskly.
const BY_THE_MARK: f64 = 3.0;
/// A body that keeps right in a queue aims again after this many metres.
const QUEUE_LEG: f64 = 0.15;

/// Gives each walker its aim. Those whose walks have ended stand, and are added to `ended`.
pub fn update_aims(
    navigator: Navigator,
    crowd: &Crowd,
    walkers: &mut [Walker],
    ended: &mut Vec<(Slot, Outcome)>,
) {
    for walker in walkers.iter() {
        navigator.routes.prefetch(walker.slot);
    }
    for batch in walkers.chunks_mut(BATCH) {
        prefetch_paths(navigator, batch);
        let channels = navigator.traveller(&batch[0]).has_many_maps().then(|| {
            read_channels(std::array::from_fn(|index| plain_reading(navigator, crowd, batch.get(index)?)))
        });
        for (index, walker) in batch.iter_mut().enumerate() {
            let channel = channels.as_ref().and_then(|channels| channels[index].as_ref());
            ended.extend(update_aim(navigator, crowd, walker, channel).map(|outcome| (walker.slot, outcome)));
        }
    }
}

/// Has the processor fetch what some walkers will read of a large plan. It changes no result.
fn prefetch_paths(navigator: Navigator, walkers: &[Walker]) {
    let traveller = navigator.traveller(&walkers[0]);
    let navmesh = &traveller.terrain().navmesh;
    if navmesh.is_large() {
        let states = || walkers.iter().map(|walker| navigator.routes.state(walker.slot));
        states().for_each(|state| state.prefetch(navigator.plan()));
        navmesh.prefetch(walkers.iter().map(|walker| walker.position));
        let mut channels: SmallVec<[_; BATCH]> =
            states().filter_map(|it| Some(it.follower.path()?.channel)).collect();
        let rooms = traveller.terrain().rooms(traveller.clearance());
        channels.iter().for_each(|channel| rooms.prefetch(channel.first()));
        Channel::prefetch(&mut channels, navmesh);
    }
}

/// For a walker that only follows the shortest path to a place.
fn plain_reading<'a>(navigator: Navigator<'a>, crowd: &Crowd, walker: &Walker) -> Option<Reading<'a>> {
    if walker.must_check_walls || walker.is_escaping || is_on_trip(navigator, walker) {
        return None;
    }
    let Goal::Place(place) = navigator.routes.state(walker.slot).goal(crowd)? else { return None };
    navigator.traveller(walker).reading(place)
}

/// Whether the walker may be heading for a link, or is passing an object.
fn is_on_trip(navigator: Navigator, walker: &Walker) -> bool {
    navigator.routes.trips.is_in_use && !walker.flags.has(Flags::ON_FOOT) || walker.flags.has(Flags::PASSING)
}

/// `channel` is that of the `plain_reading`, if it has been read. Returns the outcome if the walk has ended.
fn update_aim(
    navigator: Navigator,
    crowd: &Crowd,
    walker: &mut Walker,
    channel: Option<&Channel>,
) -> Option<Outcome> {
    if walker.flags.has(Flags::CARRIED) {
        walker.must_check_walls = false;
        return None;
    }
    if walker.must_check_walls | walker.is_escaping {
        check_walls(navigator, crowd, walker);
    }
    let needs_leg = walker.has_goal() && walker.slack <= 0.0 && !walker.is_escaping;
    if !needs_leg {
        return None;
    }
    let outcome = aim_along_route(navigator, crowd, walker, channel)?;
    walker.stand();
    Some(outcome)
}

fn aim_along_route(
    navigator: Navigator,
    crowd: &Crowd,
    walker: &mut Walker,
    channel: Option<&Channel>,
) -> Option<Outcome> {
    let traveller = navigator.local_traveller(walker);
    let mut state = navigator.routes.state(walker.slot);
    let Some(goal) = state.goal(crowd) else { return Some(Outcome::Unreachable) };
    if traveller.is_at(goal) {
        return Some(Outcome::Arrived);
    }
    let corners = corner_clearance(walker);
    let is_passing = walker.flags.has(Flags::PASSING);
    let detour = state.itinerary.is_some() && !is_passing;
    let leg = if detour && let Some(leg) = leg_of_itinerary(navigator, walker, &mut state, goal, corners) {
        Some(leg)
    } else if is_on_trip(navigator, walker) {
        leg_of_trip(navigator, walker, &mut state.follower, goal, &[], corners)
    } else if let Some(channel) = channel {
        Some(traveller.leg_along(channel, traveller.distance_bound(goal), corners))
    } else {
        state.follower.next_leg(traveller, goal, corners)
    };
    let Some(mut leg) = leg else { return Some(Outcome::Unreachable) };
    if let Some(itinerary) = state.itinerary.as_deref().filter(|_| !is_passing) {
        leg = leg_on_the_right(navigator, walker, itinerary, leg);
    }
    walker.aim = leg.aim;
    // Nobody slows down for the edge of a region.
    let is_region = matches!(goal, Goal::Place(place) if navigator.plan().site(place).has_region());
    walker.stops_at_aim =
        leg.is_last && !(is_region && navigator.routes.trips.of(walker.slot).link.is_none());
    walker.has_mark =
        matches!(goal, Goal::Spot(spot) if spot.position.distance(walker.position) < BY_THE_MARK);
    // The slack is rounded down, so that the test for arrival is never put off.
    walker.slack = leg.slack as f32 * 0.999;
    if corners.lane.is_some() && !leg.is_last {
        walker.slack = walker.slack.min(LANE_LEG * walker.aim.distance(walker.position) as f32);
    }
    if let Some(kerbs) = &navigator.routes.kerbs {
        kerbs.approach(crowd, walker);
    }
    None
}

fn corner_clearance(walker: &Walker) -> CornerClearance {
    // A body that hardly moves has no lane to keep.
    let keeps_lane = walker.gait.is_among_others && walker.gait.pace > 0.0;
    let course = walker.course.normalize_or_zero().as_dvec2();
    CornerClearance { radius: walker.radius(), lane: keeps_lane.then_some(course) }
}

/// The next leg toward a waypoint, or past the bypassed portals. Returns `None` if the shortest path will do, or must.
#[inline(never)]
fn leg_of_itinerary(
    navigator: Navigator,
    walker: &Walker,
    state: &mut RouteState,
    goal: Goal,
    corners: CornerClearance,
) -> Option<Leg> {
    let RouteState { itinerary: Some(itinerary), follower, .. } = state else { return None };
    if itinerary.advance(walker) {
        follower.forget_path();
    }
    let Some(&waypoint) = itinerary.waypoints.first() else {
        let bypassed = Some(&itinerary.bypassed).filter(|bypassed| !bypassed.is_empty())?;
        return leg_of_trip(navigator, walker, follower, goal, bypassed, corners);
    };
    let traveller = navigator.traveller(walker).bypassing(&itinerary.bypassed);
    let leg =
        follower.next_leg(traveller, Goal::Point(Location::new(walker.floor.into(), waypoint)), corners)?;
    let slack = leg.slack.max(0.1).min(itinerary.slack(walker)).min(traveller.distance_bound(goal));
    Some(Leg { aim: leg.aim, is_last: false, slack })
}

/// Changes a leg that leads to an opening which people take both ways.
#[inline(never)]
fn leg_on_the_right(navigator: Navigator, walker: &Walker, itinerary: &Itinerary, leg: Leg) -> Leg {
    let openings =
        itinerary.queues.iter().filter_map(|&(key, _)| navigator.routes.hindrances.openings.two_way(key));
    let mut edges = openings.filter(|opening| opening.floor == walker.floor).map(|opening| opening.edge);
    match edges.find_map(|edge| aim_on_the_right(navigator.traveller(walker), edge)) {
        Some(aim) => Leg { aim, is_last: false, slack: leg.slack.min(QUEUE_LEG) },
        None => leg,
    }
}

/// The next leg of a body that may be heading for a link or passing an object. Returns `None` if it has no route.
#[inline(never)]
fn leg_of_trip(
    navigator: Navigator,
    walker: &Walker,
    follower: &mut PathFollower,
    goal: Goal,
    bypassed: &[Portal],
    corners: CornerClearance,
) -> Option<Leg> {
    let trips = &navigator.routes.trips;
    let trip = trips.of(walker.slot);
    let traveller = navigator.traveller(walker).bypassing(bypassed);
    match (trip.choice, trip.link) {
        (Choice::Lost, _) => None,
        // The body has just come out of a wall, and chooses its link before the next substep.
        (Choice::Unmade, _) if trips.is_in_use => {
            Some(Leg { aim: walker.position, is_last: true, slack: 0.0 })
        }
        (_, Some(link)) => {
            let tail = trips.lines.get(link as usize).and_then(|line| line.tail);
            let is_two_way = navigator.plan().link_back(link).is_some_and(|back| trips.is_busy(back));
            let link = &navigator.plan().links[link as usize];
            follower.leg_to_link(traveller, link, trip.distance.into(), Traffic { tail, is_two_way }, corners)
        }
        _ if walker.flags.has(Flags::PASSING) => {
            follower.leg_through(traveller, navigator.local_walls(walker), goal, corners)
        }
        _ => follower.next_leg(traveller, goal, corners),
    }
}

/// Starts, continues or ends the body's escape from a wall, or from a closed or avoided place.
fn check_walls(navigator: Navigator, crowd: &Crowd, walker: &mut Walker) {
    let traveller = navigator.traveller(walker);
    let least = least_wall_distance(walker);
    let fits = if navigator.needs_local_walls(walker, least) {
        LocalWalls { is_held_by_gates: false, ..navigator.local_walls(walker) }.fits(walker.position, least)
    } else {
        traveller.terrain().fits(walker.position, least)
    };
    let is_aim_still_good = !walker.must_check_walls && walker.slack > 0.0;
    if !fits && is_aim_still_good {
        return;
    }
    let is_only_in_avoided = !fits
        && traveller.avoids_here()
        && navigator.plan().terrain(walker.floor).fits(walker.position, least);
    let mut state = navigator.routes.state(walker.slot);
    let goal = state.goal(crowd);

    state.is_leaving_barred |= !fits && traveller.is_in_barred_place();
    let mut aim = if state.is_leaving_barred { aim_past_dead_end(traveller, goal) } else { None };
    if aim.is_none() && !fits {
        aim = if is_only_in_avoided { aim_out_of_barred(traveller, goal) } else { aim_out(traveller, goal) };
    }
    state.is_leaving_barred &= aim.is_some();
    state.follower.forget_path();

    if walker.avoids != Avoids::Nothing {
        walker.avoids = if fits || aim.is_some() { Avoids::Places } else { Avoids::InVain };
    }
    walker.slack = aim.map_or(0.0, |aim| (aim.distance(walker.position) * 0.2) as f32);
    if let Some(aim) = aim {
        walker.aim = aim;
        walker.stops_at_aim = true;
        if is_only_in_avoided && walker.mode == Mode::Stand {
            walker.speed = state.speed.min(TOP_SPEED) as f32;
        }
    } else if walker.is_escaping {
        orders::obey(walker, state.order, state.speed);
    } else if walker.has_goal() {
        walker.aim = DVec2::ZERO;
    }
    walker.must_check_walls = false;
    walker.is_escaping = aim.is_some();
}
