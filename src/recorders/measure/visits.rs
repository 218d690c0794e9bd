//! Follows who comes into a place, and by which edges they come and go.

use glam::{DVec2, Vec2};
use rustc_hash::FxHashMap;

use crate::{AgentView, Place, World};

/// A visit is over when its agent is this far out again, in metres. So an agent who is jostled at the edge counts once.
const CLEAR: f64 = 0.3;
/// No body can touch a region from further away.
const WIDEST_BODY: f64 = 2.1;

#[derive(Copy, Clone, Debug, Default)]
pub struct Counts {
    pub entered: u64,
    pub passed: u64,
    /// The agents inside, summed over the steps.
    pub inside: u64,
    /// The sum of their speeds.
    pub speeds: f64,
}

#[derive(Debug, Default)]
pub struct Visits {
    /// The visits that are not over, by the agent's id.
    underway: FxHashMap<u64, Visit>,
    /// For rewinding: each visit that is over, with its agent's id and the step in which it ended.
    history: Option<Vec<(u64, Visit, u64)>>,
}

/// An edge is given by its direction, so the pieces of one straight side are one edge. There is no edge for
/// an agent who appears in the place, vanishes in it, or changes floors.
#[derive(Copy, Clone, Debug)]
struct Visit {
    began: u64,
    entry: Option<DVec2>,
    /// The edge by which the agent last went out, or `None` while it is inside.
    exit: Option<DVec2>,
}

impl Visit {
    fn has_passed_through(self) -> bool {
        self.entry.zip(self.exit).is_none_or(|(entry, exit)| entry.distance(exit) > 1e-3)
    }
}

impl Visits {
    /// Agents who are inside already do not count as having entered.
    pub fn new(world: &World, place: Place) -> Visits {
        let mut visits = Visits::default();
        visits.count_step(world, place, &mut Counts::default());
        visits
    }

    pub fn keep_history(&mut self) {
        self.history.get_or_insert_default();
    }

    /// Goes back to the visits that were underway in that step.
    pub fn rewind(&mut self, step: u64) {
        if let Some(history) = &mut self.history {
            // Going from the latest to the earliest leaves each agent with its earliest visit.
            while let Some((id, visit, _)) = history.pop_if(|(_, _, ended)| *ended > step) {
                self.underway.insert(id, visit);
            }
        }
        self.underway.retain(|_, visit| visit.began <= step);
    }

    /// Adds the step that has just ended to the counts.
    pub fn count_step(&mut self, world: &World, place: Place, counts: &mut Counts) {
        let step = world.steps();
        let dt = world.dt();
        let corners: Vec<_> = place.region().unwrap_or_default().iter().copied().map(DVec2::from).collect();
        let [least, most] = place.bounds().map(DVec2::from);
        let mut before = std::mem::take(&mut self.underway);
        let mut ended = Vec::new();
        for agent in world.agent_views() {
            let body = agent.body();
            let velocity = Vec2::from(body.velocity);
            let to = DVec2::new(body.position[0], body.position[1]);
            let from = to - velocity.as_dvec2() * dt;
            let is_near = (least - from.max(to)).max(from.min(to) - most).max_element() <= WIDEST_BODY;
            if !is_near || agent.floor() != place.floor() {
                continue;
            }
            let distance = place.distance_to(to.into());
            let crossed = crossings(&corners, from, to);
            let is_inside = distance == 0.0 || crossed.is_none() && is_touching(&agent, place, distance);
            let mut visit = match (before.remove(&body.id), crossed) {
                (Some(visit), _) => visit,
                (None, None) if !is_inside => continue,
                (None, _) => {
                    counts.entered += 1;
                    let is_from_outside = place.distance_to(from.into()) > 0.0;
                    let entry = crossed.filter(|_| is_from_outside).map(|[first, _]| first);
                    Visit { began: step, entry, exit: None }
                }
            };
            if distance == 0.0 {
                visit.exit = None;
                if agent.is_on_floor() {
                    counts.inside += 1;
                    counts.speeds += f64::from(velocity.length());
                }
            } else if let Some([_, last]) = crossed {
                visit.exit = Some(last);
            }
            if is_inside || distance <= CLEAR {
                self.underway.insert(body.id, visit);
            } else {
                ended.push((body.id, visit, step));
            }
        }
        ended.extend(before.into_iter().map(|(id, visit)| (id, visit, step)));
        counts.passed += ended.iter().filter(|(_, visit, _)| visit.has_passed_through()).count() as u64;
        if let Some(history) = &mut self.history {
            history.append(&mut ended);
        }
    }
}

/// Whether an agent has arrived at a region that is too small to stand in.
fn is_touching(agent: &AgentView, place: Place, distance: f64) -> bool {
    distance <= f64::from(agent.body().radius) + CLEAR && agent.is_at(place)
}

/// The first and the last edge that a straight walk crosses.
fn crossings(corners: &[DVec2], from: DVec2, to: DVec2) -> Option<[DVec2; 2]> {
    let edges = corners.iter().zip(corners.iter().cycle().skip(1));
    let crossed = edges.filter_map(|(&start, &end)| {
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
