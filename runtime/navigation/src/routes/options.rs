//! The routes that a traveller can choose from: on foot all the way, or by each link in its room.

use smallvec::SmallVec;

use super::costs_to_go::{add_ways_out, costs_to_go};
use super::links::{least_walk, walk_to};
use super::traveller::{Goal, Traveller};
use crate::cache::links::SharedCosts;
use crate::dead_ends::Room;
use crate::link_graph::{CostsToGo, Remainder};
use crate::plan::Plan;
use crate::plan::links::Kind;
use crate::plan::stairs::Flight;

/// Besides the best link, a traveller considers this many others, in case the best has a queue.
const MOST_WEIGHED: usize = 32;
/// Links are not considered for a walk that is within this many metres of a straight line.
const LEAST_GAIN: f64 = 0.5;
/// Seams between two floors that are further apart, in metres, may be the two ends of a bridge.
const ONE_CUT: f64 = 6.0;

#[derive(Copy, Clone)]
pub struct RouteOption {
    /// The first link, or the stairs that the traveller is on. It is `None` for a walk straight to the goal.
    pub link: Option<u32>,
    /// The length of the walk to that link.
    pub walk: f64,
    /// The whole route. Its `next` is the link after the first.
    pub whole: Remainder,
}

/// A passage or stairs that a route goes through, and at which there may be a queue.
pub struct LinkOnRoute {
    pub link: u32,
    /// The wait for each one who is ahead in the queue.
    pub seconds_each: f64,
    /// The metres along the route to the link.
    pub distance: f64,
    pub is_stairs: bool,
}

#[derive(Default)]
pub struct RouteOptions {
    pub all: Vec<RouteOption>,
    /// There are none if no link is worth taking.
    costs: Option<SharedCosts>,
}

/// Whether the traveller can reach the goal on foot, by stairs, or by passages that are not `refused`.
pub fn has_route(traveller: Traveller, goal: Goal, refused: &[u32]) -> bool {
    let is_on_belt = traveller.plan.flight(traveller.floor).is_some_and(|flight| flight.belt.is_some());
    !is_on_belt && traveller.can_reach(goal)
        || !traveller.plan.links.is_empty() && !RouteOptions::new(traveller, goal, refused).all.is_empty()
}

/// Whether the traveller can walk to a link, and get to the goal by way of that.
pub fn leads_on(traveller: Traveller, link: u32, goal: Goal, refused: &[u32]) -> bool {
    let Some((position, here)) = traveller.start() else { return false };
    let room = traveller.foothold_at(position, here).room;
    let costs = costs_to_go(traveller, goal, refused);
    add_ways_out(traveller, goal, refused, &costs, room);
    costs.entries_in(room).any(|(entry, _)| entry == link)
}

impl RouteOptions {
    /// The traveller takes none of the links in `refused`, unless it is on one already.
    pub fn new(traveller: Traveller, goal: Goal, refused: &[u32]) -> RouteOptions {
        RouteOptions::against_hindered_walk(traveller, goal, refused, 0.0)
    }

    /// Like `new`, with the links that could beat a plain walk which takes `hindrance` metres of effort more.
    pub fn against_hindered_walk(
        traveller: Traveller,
        goal: Goal,
        refused: &[u32],
        hindrance: f64,
    ) -> RouteOptions {
        let flight = traveller.plan.flight(traveller.floor);
        let is_against_belt = flight.is_some_and(|flight| {
            let offset = traveller.centre(goal) - traveller.position;
            flight.belt.is_some() && flight.mouths[0].inward.dot(offset) < 0.0 && !traveller.is_at(goal)
        });
        let mut options = RouteOptions::default();
        if let Some(length) = traveller.path_length(goal).filter(|_| !is_against_belt) {
            let whole =
                Remainder { effort: length * flight.map_or(1.0, Flight::least_slowness), length, next: None };
            options.all.push(RouteOption { link: None, walk: length, whole });
            if flight.is_some() || !may_gain_by_links(traveller, goal, length + hindrance) {
                return options;
            }
        }
        if traveller.plan.links.is_empty() {
            return options;
        }
        let underfoot = flight.map(|flight| [0, 1].map(|end| traveller.plan.link_into(flight, end)));
        let is_underfoot = |link: u32| underfoot.is_some_and(|links| links.contains(&Some(link)));
        let refused: SmallVec<[u32; 8]> =
            refused.iter().copied().filter(|&link| !is_underfoot(link)).collect();
        let costs = costs_to_go(traveller, goal, &refused);
        if let Some(flight) = flight {
            for end in 0..2 {
                options.add_end(traveller, flight, end, &costs);
            }
        } else {
            if let Some((position, here)) = traveller.start() {
                let room = traveller.foothold_at(position, here).room;
                add_ways_out(traveller, goal, &refused, &costs, room);
                options.add_links(traveller, room, &costs, hindrance);
            }
            options.add_stairs_underfoot(traveller, &costs);
        }
        RouteOptions { costs: Some(costs), ..options }
    }

    /// The single option of a traveller that will walk to its goal, whatever the links offer.
    pub fn on_foot() -> RouteOptions {
        let whole = Remainder { effort: 0.0, length: 0.0, next: None };
        RouteOptions { all: vec![RouteOption { link: None, walk: 0.0, whole }], costs: None }
    }

    pub fn quickest(&self) -> Option<&RouteOption> {
        self.all.iter().min_by(|a, b| a.whole.effort.total_cmp(&b.whole.effort))
    }

    /// The passages and stairs on one of the routes, in order.
    pub fn links<'a>(
        &'a self,
        plan: &'a Plan,
        option: &'a RouteOption,
    ) -> impl Iterator<Item = LinkOnRoute> + 'a {
        let rest = |link: u32| Some(self.costs.as_ref()?.of(link).from_entry);
        let later = std::iter::successors(option.whole.next, move |&link| rest(link)?.next)
            .filter_map(move |link| Some((link, option.whole.length - rest(link)?.length)));
        let links = option.link.map(|link| (link, option.walk)).into_iter().chain(later);
        links.filter_map(|(link, distance)| {
            let (seconds_each, is_stairs) = match plan.links[link as usize].kind {
                Kind::Passage { cost, .. } => (cost, false),
                Kind::Stairs { flight, end } => (plan.flights[flight].seconds_each(end), true),
                Kind::Seam { .. } => return None,
            };
            Some(LinkOnRoute { link, seconds_each, distance, is_stairs })
        })
    }

    /// The walks of a route that follow its links: the traveller at the start of each, where it leads, and the metres
    /// along the route to its start.
    pub fn later_walks<'a>(
        &'a self,
        traveller: Traveller<'a>,
        option: &RouteOption,
        goal: Goal,
    ) -> impl Iterator<Item = (Traveller<'a>, Goal, f64)> + use<'a> {
        let costs = self.costs.as_deref();
        let length = option.whole.length;
        // Each link is paired with the next. That is not always the best from its exit, since a route may end on stairs.
        let first = option.link.map(|link| (link, option.whole.next));
        let links =
            std::iter::successors(first, move |&(_, next)| Some((next?, costs?.of(next?).from_entry.next)));
        links.filter_map(move |(link, next)| {
            let rest = costs?.of(link).from_exit;
            let to = next.map_or(goal, |next| Goal::Place(traveller.plan.links[next as usize].entry));
            Some((traveller.at(costs?.graph.exits[link as usize]?), to, length - rest.length))
        })
    }

    /// Adds the route along the stairs that the traveller is on, away from one of their ends.
    fn add_end(&mut self, traveller: Traveller, flight: &Flight, end: usize, costs: &CostsToGo) {
        let Some(link) = traveller.plan.link_into(flight, end) else { return };
        let left = (flight.length - flight.mouths[end].local(traveller.position).x).max(0.0);
        let whole = costs.of(link).from_exit.after(left * flight.slowness(end), left);
        if whole.effort.is_finite() {
            self.all.push(RouteOption { link: Some(link), walk: 0.0, whole });
        }
    }

    /// A traveller on the first steps of stairs can take them, even if the ground before their mouth is closed.
    fn add_stairs_underfoot(&mut self, traveller: Traveller, costs: &CostsToGo) {
        if !self.all.is_empty() {
            return;
        }
        for (flight, mouth) in traveller.plan.mouths_on(traveller.floor) {
            if mouth.is_on_threshold(traveller.position) && flight.admits(traveller.clearance()) {
                let end = usize::from(mouth.middle != flight.mouths[0].middle);
                self.add_end(traveller, flight, end, costs);
            }
        }
    }

    fn add_links(&mut self, traveller: Traveller, room: Room, costs: &CostsToGo, hindrance: f64) {
        let links = &traveller.plan.links;
        let on_foot = self.all.first().map_or(f64::INFINITY, |option| option.whole.effort + hindrance);
        let mut candidates: Vec<_> = (costs.entries_in(room))
            .map(|(link, rest)| {
                (least_walk(traveller.position, &links[link as usize]) + rest.effort, link, rest)
            })
            .filter(|&(least, ..)| least < on_foot)
            .collect();
        candidates.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        let mut best = on_foot;
        for (least, link, rest) in candidates {
            if self.all.len() > MOST_WEIGHED && least >= best {
                break;
            }
            let Some(walk) = walk_to(traveller, &links[link as usize]) else { continue };
            let whole = rest.after(walk, walk);
            if whole.effort < on_foot {
                best = best.min(whole.effort);
                self.all.push(RouteOption { link: Some(link), walk, whole });
            }
        }
        // A route that crosses a seam and comes straight back can seem cheaper on costly ground, but only by rounding.
        let seam = |link: Option<u32>| {
            link.map(|it| &links[it as usize]).filter(|it| matches!(it.kind, Kind::Seam { .. }))
        };
        let comes_back = |option: &RouteOption| {
            seam(option.link).zip(seam(option.whole.next)).is_some_and(|(out, back)| {
                back.to.floor == out.from.floor && back.to.position.distance(out.from.position) < ONE_CUT
            })
        };
        let least = self.quickest().map_or(0.0, |option| option.whole.effort);
        self.all.retain(|option| option.whole.effort <= least || !comes_back(option));
    }
}

/// Whether any route by links could be quicker than a walk of this length. It is judged by straight lines, so links
/// that lie far aside cost no search.
fn may_gain_by_links(traveller: Traveller, goal: Goal, length: f64) -> bool {
    let plan = traveller.plan;
    let slowness = plan.least_slowness();
    let least_from = |position| slowness * Traveller { position, ..traveller }.distance_bound(goal).max(0.0);
    let is_candidate = |link: u32| {
        let link = &plan.links[link as usize];
        least_walk(traveller.position, link) + link.effort + least_from(link.to.position) < length
    };
    least_from(traveller.position) + LEAST_GAIN < length
        && least_by_links(traveller, goal) < length
        && plan.entry_tree(traveller.floor).any_within(traveller.position, length, is_candidate)
}

/// A lower bound on any route that leaves the traveller's floor by a link and comes back to it by one.
fn least_by_links(traveller: Traveller, goal: Goal) -> f64 {
    let plan = traveller.plan;
    let to_exit = |link: u32| {
        let link = &plan.links[link as usize];
        least_walk(traveller.position, link) + link.effort
    };
    let from_exit = |link: u32| {
        Traveller { position: plan.links[link as usize].to.position, ..traveller }
            .distance_bound(goal)
            .max(0.0)
    };
    let bounds = traveller.bounds_of(goal);
    plan.entry_tree(traveller.floor).least(traveller.position, 0.0, to_exit)
        + plan.exit_tree(traveller.floor).least(bounds.centre(), bounds.size().length() / 2.0, from_exit)
}
