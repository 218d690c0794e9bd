//! Follows who comes into a measure's subject, and who passes through it.

use glam::{DVec2, Vec2};
use rustc_hash::FxHashSet;

use super::ledger::Ledger;
use super::subject::{Region, Subject};
use crate::{AgentView, Stairs, Venue, World};

/// A visit is over when its agent is this far out again, in metres. So an agent who is jostled at the edge counts once.
const CLEAR: f64 = 0.3;
/// No body can touch a region from further away.
const WIDEST_BODY: f64 = 2.1;

/// What one step has brought.
#[derive(Debug, Default)]
pub struct Traffic {
    pub entered: u64,
    /// The ids of the agents who have passed through.
    pub passed: Vec<u64>,
    pub inside: u64,
    /// The sum of the speeds of those inside.
    pub speeds: f64,
}

/// The visits that are not over, by the agent's id.
pub type Visits = Ledger<Visit>;

/// An edge is given by its direction, so the pieces of one straight side are one edge. The edges of stairs are their
/// ends. There is no edge for an agent who appears in the place, vanishes in it, or changes floors.
#[derive(Copy, Clone, Debug, Default, PartialEq)]
pub struct Visit {
    entry: Option<DVec2>,
    /// The edge by which the agent last went out, or `None` while it is inside.
    exit: Option<DVec2>,
    /// At an action point: whether the agent has had its turn.
    is_served: bool,
}

impl Visit {
    fn has_passed_through(self) -> bool {
        self.entry.zip(self.exit).is_none_or(|(entry, exit)| entry.distance(exit) > 1e-3)
    }
}

/// Brings the visits up to the step that has just ended.
pub fn follow(visits: &mut Visits, world: &World, subject: &Subject) -> Traffic {
    let step = world.steps();
    let mut traffic = Traffic::default();
    let mut underway = FxHashSet::default();
    let bounds = if let Subject::Region(region) = subject { region.bounds() } else { Default::default() };
    for agent in world.agent_views() {
        let id = agent.body().id;
        let before = || visits.get(id);
        let sighting = match subject {
            Subject::Region(region) if is_near(&agent, bounds, world.dt()) => {
                in_region(&agent, before(), region, world.dt())
            }
            Subject::Region(_) => None,
            Subject::Stairs(index, stairs) => on_stairs(&agent, before(), *index, stairs),
            Subject::Venue(venue) => at_venue(&agent, *venue),
        };
        let Some(Sighting { visit, is_inside, is_over }) = sighting else { continue };
        traffic.entered += u64::from(before().is_none());
        if is_inside {
            traffic.inside += 1;
            traffic.speeds += f64::from(Vec2::from(agent.body().velocity).length());
        }
        visits.set(step, id, Some(visit));
        underway.extend((!is_over).then_some(id));
    }
    for (id, visit) in visits.entries().into_iter().filter(|(id, _)| !underway.contains(id)) {
        let has_passed =
            if let Subject::Venue(_) = subject { visit.is_served } else { visit.has_passed_through() };
        traffic.passed.extend(has_passed.then_some(id));
        visits.set(step, id, None);
    }
    if let Subject::Venue(Venue::Object(index)) = subject {
        traffic.passed.extend(world.served().filter(|(_, object)| object == index).map(|(id, _)| id));
    }
    traffic
}

struct Sighting {
    visit: Visit,
    /// Whether the agent counts toward the density.
    is_inside: bool,
    is_over: bool,
}

/// Where the agent's last step began and ended.
fn stride(agent: &AgentView, dt: f64) -> [DVec2; 2] {
    let body = agent.body();
    let to = DVec2::new(body.position[0], body.position[1]);
    [to - Vec2::from(body.velocity).as_dvec2() * dt, to]
}

fn is_near(agent: &AgentView, [least, most]: [DVec2; 2], dt: f64) -> bool {
    let [from, to] = stride(agent, dt);
    (least - from.max(to)).max(from.min(to) - most).max_element() <= WIDEST_BODY
}

fn in_region(agent: &AgentView, before: Option<Visit>, region: &Region, dt: f64) -> Option<Sighting> {
    if !region.is_level_with(agent) {
        return None;
    }
    let [from, to] = stride(agent, dt);
    let distance = region.distance_to(to);
    let crossed = crossings(region, from, to);
    // An agent arrives at a region that is too small to stand in by touching it.
    let is_touching = || {
        distance <= f64::from(agent.body().radius) + CLEAR && region.place.is_some_and(|it| agent.is_at(it))
    };
    let is_there = distance == 0.0 || crossed.is_none() && is_touching();
    let mut visit = match (before, crossed) {
        (Some(visit), _) => visit,
        (None, None) if !is_there => return None,
        (None, _) => {
            let entry = crossed.filter(|_| region.distance_to(from) > 0.0).map(|[first, _]| first);
            Visit { entry, ..Visit::default() }
        }
    };
    if distance == 0.0 {
        visit.exit = None;
    } else if let Some([_, last]) = crossed {
        visit.exit = Some(last);
    }
    Some(Sighting {
        visit,
        is_inside: distance == 0.0 && agent.is_on_floor(),
        is_over: !is_there && distance > CLEAR,
    })
}

fn on_stairs(agent: &AgentView, before: Option<Visit>, index: usize, stairs: &Stairs) -> Option<Sighting> {
    let [x, y, _] = agent.body().position;
    let [first, last] = stairs.ends.map(DVec2::from);
    let end =
        Some(if first.distance(DVec2::new(x, y)) < last.distance(DVec2::new(x, y)) { first } else { last });
    if agent.stairs() == Some(index) {
        let visit = before.unwrap_or(Visit { entry: end, ..Visit::default() });
        return Some(Sighting { visit, is_inside: true, is_over: false });
    }
    Some(Sighting { visit: Visit { exit: end, ..before? }, is_inside: false, is_over: true })
}

/// An object tells itself whom it has served.
fn at_venue(agent: &AgentView, venue: Venue) -> Option<Sighting> {
    let attendance = agent.attendance().filter(|attendance| attendance.venue == venue)?;
    let is_served = matches!(venue, Venue::ActionPoint(_)) && !attendance.is_waiting;
    Some(Sighting { visit: Visit { is_served, ..Visit::default() }, is_inside: false, is_over: false })
}

/// The first and the last edge that a straight walk crosses.
fn crossings(region: &Region, from: DVec2, to: DVec2) -> Option<[DVec2; 2]> {
    let crossed = region.edges().filter_map(|(start, end)| {
        let along = end - start;
        let walk = to - from;
        let [before, after] = [from, to].map(|point| along.perp_dot(point - start));
        let [first, second] = [start, end].map(|corner| walk.perp_dot(corner - from));
        let is_crossed = (before > 0.0) != (after > 0.0) && (first > 0.0) != (second > 0.0);
        is_crossed.then(|| (before / (before - after), along.normalize()))
    });
    let by_time = |a: &(f64, DVec2), b: &(f64, DVec2)| a.0.total_cmp(&b.0);
    Some([crossed.clone().min_by(by_time)?.1, crossed.max_by(by_time)?.1])
}
