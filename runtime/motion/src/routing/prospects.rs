//! The routes that a body can choose from, and how long each would take with its queues.

use crowdc_locomotion::Walker;
use crowdc_navigation::cost_areas::Surcharge;
use crowdc_navigation::plan::Plan;
use crowdc_navigation::routes::legs::PathFollower;
use crowdc_navigation::routes::options::{RouteOption, RouteOptions};
use crowdc_navigation::{Goal, PlaceId, PlaceSetId, Portal};
use smallvec::SmallVec;

use super::itinerary::{Bypassed, Way};
use super::navigator::Navigator;
use super::state::Routes;
use super::weighing::{Scales, Stage, Walk};

/// A body keeps its choice unless it can gain this many seconds, and this share of its waiting.
const LOYALTY: f64 = 1.0;
const LOYALTY_SHARE: f64 = 0.12;
/// It would lose this many seconds to take the route that its companions take.
const TOGETHERNESS: f64 = 600.0;
/// People count a second of waiting as up to this share more than a second, or less.
const TEMPERAMENT: f64 = 0.15;
/// A body looks for a way round a hindrance that costs it this many seconds, and round so many at once.
const WORTH_A_DETOUR: f64 = 3.0;
const MOST_BYPASSED: usize = 7;

pub struct Candidate {
    /// Indices in `Prospects::destinations`, and in that goal's options.
    goal: usize,
    option: usize,
    /// It is `None` if the route has not been weighed against the hindrances.
    pub walk: Option<Box<Walk>>,
}

struct Destination {
    place: Option<PlaceId>,
    goal: Goal,
    options: RouteOptions,
}

/// What a route would take.
#[derive(Copy, Clone)]
pub struct Estimate {
    pub seconds: f64,
    /// What the seconds are worth to the body, with costs, temperament, loyalty and companions counted in.
    pub burden: f64,
    /// Whether the route has a link at which there may be a queue.
    pub has_queue: bool,
}

pub struct Prospects {
    destinations: SmallVec<[Destination; 1]>,
    pub candidates: Vec<Candidate>,
    /// The body's last choice, if it has made one on this walk.
    kept: Option<Way>,
    /// The seconds that another route must gain on that one.
    loyalty: f64,
    /// Whether to weigh the routes against the hindrances. Queues at links always count.
    weighs: bool,
}

impl Prospects {
    pub fn new(kept: Option<Way>, weighs: bool) -> Prospects {
        Prospects { destinations: SmallVec::new(), candidates: Vec::new(), kept, loyalty: LOYALTY, weighs }
    }

    /// Doubles the loyalty so many times.
    pub fn stubborn(self, doublings: u8) -> Prospects {
        Prospects { loyalty: self.loyalty * f64::from(1 << doublings.min(16)), ..self }
    }

    /// Whether the body could still go on to the place and the link that it chose last.
    pub fn offers_kept_way(&self) -> bool {
        self.kept.as_ref().is_some_and(|way| {
            self.candidates.iter().any(|it| self.goal(it).1 == way.place && self.option(it).link == way.link)
        })
    }

    /// Adds the routes to a goal, and weighs those that could be the best.
    pub fn add_goal(&mut self, navigator: Navigator, walker: &Walker, goal: Goal, place: Option<PlaceId>) {
        let traveller = navigator.traveller(walker);
        let refused = navigator.routes.trips.ruled_out(walker.slot);
        self.add_options(goal, place, RouteOptions::new(traveller, goal, &refused));
        let hindrances = &navigator.routes.hindrances;
        if !self.weighs || !hindrances.exist() && !(Scales { hindrances, walker }).may_hinder() {
            return;
        }
        self.weigh(navigator, walker);

        // Links that are no match for the plain walk may beat it as it is today.
        let last = self.destinations.len() - 1;
        let on_foot = self.destinations[last].options.all.first().filter(|option| option.link.is_none());
        if let Some(on_foot) = on_foot.filter(|_| navigator.plan().links_from(walker.floor).next().is_some())
        {
            let hindrance = self.least_burden(navigator, walker) * speed_of(walker) - on_foot.whole.effort;
            if hindrance > WORTH_A_DETOUR {
                let mut options = RouteOptions::against_hindered_walk(traveller, goal, &refused, hindrance);
                options
                    .all
                    .retain(|new| self.destinations[last].options.all.iter().all(|old| old.link != new.link));
                self.add_options(goal, place, options);
                self.weigh(navigator, walker);
            }
        }
    }

    /// Adds the routes to those places of a set that could be the best.
    pub fn add_places(&mut self, navigator: Navigator, walker: &Walker, set: PlaceSetId) {
        let traveller = navigator.traveller(walker);
        let plan = navigator.plan();
        let least_rate = plan.least_slowness() * navigator.routes.hindrances.surfaces.least_rate();
        let preferred = navigator.routes.trips.companions(walker.slot).and_then(|way| way.place);
        let kept = self.kept.as_ref().and_then(|way| way.place);
        let is_in_set =
            |place: &PlaceId| plan.places_of(set).binary_search_by_key(&place.0, |it| it.0).is_ok();
        let mut favoured: SmallVec<[PlaceId; 2]> =
            [preferred, kept].into_iter().flatten().filter(is_in_set).collect();
        favoured.sort_by_key(|place| place.0);
        favoured.dedup();
        let others = (traveller.places_by_distance(set).filter(|(_, place)| !favoured.contains(place)))
            .map(|(bound, place)| (least_rate * bound / speed_of(walker), place));
        let mut best = f64::INFINITY;
        for (least, place) in favoured.iter().map(|&place| (f64::NEG_INFINITY, place)).chain(others) {
            // Many choose at once, and each needs something to turn to when those before it have filled the best.
            if least >= best && self.destinations.iter().filter(|it| !it.options.all.is_empty()).count() > 1 {
                break;
            }
            self.add_goal(navigator, walker, Goal::Place(place), Some(place));
            best = self.least_burden(navigator, walker);
        }
    }

    pub fn add_options(&mut self, goal: Goal, place: Option<PlaceId>, options: RouteOptions) {
        let index = self.destinations.len();
        self.candidates.extend((0..options.all.len()).map(|option| Candidate {
            goal: index,
            option,
            walk: None,
        }));
        self.destinations.push(Destination { place, goal, options });
    }

    pub fn option(&self, candidate: &Candidate) -> &RouteOption {
        &self.destinations[candidate.goal].options.all[candidate.option]
    }

    pub fn goal(&self, candidate: &Candidate) -> (Goal, Option<PlaceId>) {
        let destination = &self.destinations[candidate.goal];
        (destination.goal, destination.place)
    }

    /// The candidate that would be quickest if nothing hindered any.
    pub fn shortest(&self) -> Option<&Candidate> {
        self.candidates
            .iter()
            .min_by(|a, b| self.option(a).whole.effort.total_cmp(&self.option(b).whole.effort))
    }

    /// The index of the candidate with the least burden.
    pub fn best(&self, plan: &Plan, routes: &Routes, walker: &Walker) -> Option<(usize, Estimate)> {
        let estimates =
            self.candidates.iter().map(|candidate| self.estimate(plan, routes, walker, candidate));
        estimates.enumerate().min_by(|a, b| a.1.burden.total_cmp(&b.1.burden))
    }

    fn least_burden(&self, navigator: Navigator, walker: &Walker) -> f64 {
        self.best(navigator.plan(), navigator.routes, walker)
            .map_or(f64::INFINITY, |(_, estimate)| estimate.burden)
    }

    /// This is the one place where queues enter the cost of a route.
    pub fn estimate(&self, plan: &Plan, routes: &Routes, walker: &Walker, candidate: &Candidate) -> Estimate {
        let Destination { place, options, .. } = &self.destinations[candidate.goal];
        let option = self.option(candidate);
        let speed = speed_of(walker);
        let flight = plan.flight(walker.floor);
        let walk = candidate.walk.as_deref();

        // A queue at stairs or at an opening drains while the body is on its way.
        let mut waiting = 0.0;
        let mut has_queue = false;
        let wait_until = |turn: f64, distance: f64, waiting: f64| (turn - distance / speed).max(waiting);
        let wait_at = |waiting: f64, stage: &Stage| {
            wait_until(
                routes.hindrances.openings.time_to_turn(stage.key, stage.distance),
                stage.distance,
                waiting,
            )
        };
        let mut stages = walk.into_iter().flat_map(|walk| &walk.stages).peekable();
        for link in options.links(plan, option).filter(|link| flight.is_none() || !link.is_stairs) {
            while let Some(stage) = stages.next_if(|stage| stage.distance < link.distance) {
                waiting = wait_at(waiting, stage);
            }
            let queue = link.seconds_each * routes.trips.ahead(link.link, link.distance);
            waiting =
                if link.is_stairs { wait_until(queue, link.distance, waiting) } else { waiting + queue };
            has_queue |= !link.is_stairs || self.candidates.len() > 1;
        }
        waiting = stages.fold(waiting, wait_at);

        let surcharge = walk.map_or(Surcharge::default(), |walk| walk.surcharge);
        let patience = 1.0 + TEMPERAMENT * (f64::from(walker.id_hash() >> 16 & 0xff) / 127.5 - 1.0);
        let mut burden = (option.whole.effort + surcharge.effort) / speed + patience * waiting;
        let bypassed = walk.map_or(&[][..], |walk| &walk.bypassed);
        // A route that has not been weighed may yet turn out to be the same.
        let is_same = |way: &Way| way.place == *place && (walk.is_none() || way.bypassed[..] == *bypassed);
        if self.kept.as_ref().is_some_and(|way| is_same(way) && way.link == option.link) {
            // Routes are measured from the middle of a mouth. That must not turn back a body that entered at its side.
            let leeway = flight.map_or(0.0, |flight| 2.0 * flight.mouths[0].half_width);
            burden -= self.loyalty + LOYALTY_SHARE * waiting + leeway / speed;
        }
        if let Some(rank) =
            routes.trips.preferred(walker.slot).iter().position(|&link| Some(link) == option.link)
            && !self.is_past(plan, option)
        {
            burden -= TOGETHERNESS * (rank + 1) as f64;
        }
        if routes.trips.companions(walker.slot).is_some_and(is_same) {
            burden -= TOGETHERNESS;
        }
        Estimate { seconds: (option.whole.effort + surcharge.delay) / speed + waiting, burden, has_queue }
    }

    /// Whether the body is already as near to its goal as it would be at the far end of a link on its own floor.
    fn is_past(&self, plan: &Plan, option: &RouteOption) -> bool {
        let Some((link, shortest)) = option.link.zip(self.shortest()) else { return false };
        let link = &plan.links[link as usize];
        link.from.floor == link.to.floor
            && self.option(shortest).whole.effort <= option.whole.effort - option.walk - link.effort
    }

    /// Weighs the best candidate, until the best is one that has been weighed.
    fn weigh(&mut self, navigator: Navigator, walker: &Walker) {
        let burden = |own: &Self, index: usize| {
            own.estimate(navigator.plan(), navigator.routes, walker, &own.candidates[index]).burden
        };
        let unweighed = (0..self.candidates.len()).filter(|&index| self.candidates[index].walk.is_none());
        let mut queue: SmallVec<[(f64, usize); 8]> =
            unweighed.map(|index| (burden(self, index), index)).collect();
        queue.sort_by(|a, b| a.0.total_cmp(&b.0));
        let weighed = (0..self.candidates.len()).filter(|&index| self.candidates[index].walk.is_some());
        let mut best = weighed.map(|index| burden(self, index)).fold(f64::INFINITY, f64::min);
        for (least, index) in queue {
            if least >= best {
                break;
            }
            let first_new = self.candidates.len();
            self.weigh_candidate(navigator, walker, index);
            let weighed = std::iter::once(index).chain(first_new..self.candidates.len());
            best = weighed.map(|index| burden(self, index)).fold(best, f64::min);
        }
    }

    /// Weighs a candidate, and adds the ways round its worst hindrances as further candidates.
    fn weigh_candidate(&mut self, navigator: Navigator, walker: &Walker, index: usize) {
        let Candidate { goal, option, .. } = self.candidates[index];
        let place = self.destinations[goal].place;
        let link = self.option(&self.candidates[index]).link;
        let direct = self.weigh_walk(navigator, walker, index, &[]).unwrap_or_default();
        let mut worst = worst_hindrance(navigator, walker, &direct);
        self.candidates[index].walk = Some(Box::new(direct));

        let first_new = self.candidates.len();
        let mut bypassed = Bypassed::new();
        let mut least_loss = worst.map_or(0.0, |(delay, _)| delay);
        while let Some((_, portal)) =
            worst.filter(|it| it.0 > WORTH_A_DETOUR && bypassed.len() < MOST_BYPASSED)
        {
            bypassed.insert(bypassed.partition_point(|&other| other < portal), portal);
            let Some(walk) = self.weigh_walk(navigator, walker, index, &bypassed) else { break };
            // Each further detour is at least as long as this one.
            let detour = walk.detour / speed_of(walker);
            worst = worst_hindrance(navigator, walker, &walk).filter(|_| detour < least_loss);
            least_loss = least_loss.min(detour + worst.map_or(0.0, |(delay, _)| delay.max(0.0)));
            self.candidates.push(Candidate { goal, option, walk: Some(Box::new(walk)) });
        }

        let kept = self.kept.as_ref().filter(|way| way.link == link);
        let wanted = [kept, navigator.routes.trips.companions(walker.slot)];
        let wanted = wanted.map(|way| way.filter(|way| way.place == place).map(|way| way.bypassed.clone()));
        for bypassed in wanted.into_iter().flatten().filter(|bypassed| !bypassed.is_empty()) {
            let mut known =
                self.candidates[first_new..].iter().filter_map(|candidate| candidate.walk.as_ref());
            if known.all(|walk| walk.bypassed != bypassed)
                && let Some(walk) = self.weigh_walk(navigator, walker, index, &bypassed)
            {
                self.candidates.push(Candidate { goal, option, walk: Some(Box::new(walk)) });
            }
        }
    }

    fn weigh_walk(
        &self,
        navigator: Navigator,
        walker: &Walker,
        index: usize,
        bypassed: &[Portal],
    ) -> Option<Walk> {
        let Destination { goal, options, .. } = &self.destinations[self.candidates[index].goal];
        let option = self.option(&self.candidates[index]);
        let scales = Scales { hindrances: &navigator.routes.hindrances, walker };
        let traveller = navigator.traveller(walker);
        let first =
            option.link.map_or(*goal, |link| Goal::Place(navigator.plan().links[link as usize].entry));
        let mut walk = Walk::default();
        if !bypassed.is_empty() {
            let bypassing = traveller.bypassing(bypassed);
            let detour = bypassing.path_length(first)? - traveller.path_length(first)?;
            walk = scales.first_walk(bypassing, first, &mut PathFollower::default())?;
            walk.surcharge += Surcharge::of_length(detour);
            walk.detour = detour;
        } else if navigator.plan().flight(walker.floor).is_none() && scales.may_hinder() {
            walk = scales.first_walk(traveller, first, &mut PathFollower::default())?;
        }
        for (traveller, to, distance) in options.later_walks(traveller, option, *goal) {
            scales.add_later_walk(&mut walk, traveller, to, distance);
        }
        Some(walk)
    }
}

fn speed_of(walker: &Walker) -> f64 {
    f64::from(walker.speed).max(0.01)
}

/// The seconds that the worst hindrance on a walk costs, and the portal that leads to it.
fn worst_hindrance(navigator: Navigator, walker: &Walker, walk: &Walk) -> Option<(f64, Portal)> {
    let speed = speed_of(walker);
    let openings = &navigator.routes.hindrances.openings;
    let wait = |stage: &Stage| {
        Some((openings.time_to_turn(stage.key, stage.distance) - stage.distance / speed, stage.portal?))
    };
    let ground = walk.worst_ground.map(|(effort, portal)| (effort / speed, portal));
    walk.stages.iter().filter_map(wait).chain(ground).max_by(|a, b| a.0.total_cmp(&b.0))
}
