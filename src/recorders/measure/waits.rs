//! Who is in the queue for a measure's subject, and for how long each has been.

use glam::DVec2;
use rustc_hash::FxHashSet;

use super::ledger::Ledger;
use super::subject::{Subject, nearest_on};
use super::visits::Visits;
use crate::World;
use crate::recorders::crowding::{Crowding, HeldUp};

/// The front of a queue is within this many metres of the subject.
const IN_FRONT: f64 = 1.5;
/// An agent that has been out of the queue for this many seconds, and has not come to the subject, has given up.
const GIVEN_UP: f64 = 20.0;

pub type Waits = Ledger<Wait>;

#[derive(Copy, Clone, Debug, Default, PartialEq)]
pub struct Wait {
    /// The steps that the agent had spent in the queue before `since`.
    steps: u64,
    /// The step in which it last joined or left the queue.
    since: u64,
    is_in_queue: bool,
}

impl Wait {
    fn steps_at(self, step: u64) -> u64 {
        self.steps + if self.is_in_queue { step - self.since } else { 0 }
    }
}

/// The ids of those who stand in the subject's line or are held up in front of it, and of all who are held up behind them.
pub fn queue_for(world: &World, subject: &Subject) -> FxHashSet<u64> {
    let mut queue = Vec::new();
    let mut others = Vec::new();
    for person in world.agent_views().filter_map(|agent| HeldUp::of(agent, world)) {
        match person.agent.attendance() {
            Some(attendance) if attendance.is_waiting && Some(attendance.venue) == subject.venue() => {
                queue.push(person)
            }
            Some(attendance) if attendance.is_waiting => {}
            _ if is_in_front(&person, subject) => queue.push(person),
            // Those who are being served, or are on the stairs already, have stopped queueing.
            Some(attendance)
                if Some(attendance.venue) == subject.venue() && person.direction == DVec2::ZERO => {}
            _ if matches!(subject, Subject::Stairs(index, _) if person.agent.stairs() == Some(*index)) => {}
            _ => others.push(person),
        }
    }
    if !queue.is_empty() {
        Crowding::new(others).extend(&mut queue, |other, member| other.is_behind(member.position));
    }
    queue.iter().map(|person| person.agent.body().id).collect()
}

fn is_in_front(person: &HeldUp, subject: &Subject) -> bool {
    let is_heading_for =
        |point: DVec2| point.distance(person.position) <= IN_FRONT && person.is_behind(point);
    match subject {
        Subject::Region(region) => {
            region.is_level_with(&person.agent)
                && (region.distance_to(person.position) == 0.0
                    || is_heading_for(region.nearest_on_edge(person.position)))
        }
        Subject::Stairs(index, stairs) => {
            let ends = stairs.ends.map(DVec2::from);
            let half = (ends[1] - ends[0]).normalize_or_zero().perp() * stairs.width / 2.0;
            person.agent.stairs() != Some(*index)
                && ends.into_iter().zip(stairs.floors).any(|(end, floor)| {
                    person.agent.floor() == floor
                        && is_heading_for(nearest_on(end - half, end + half, person.position))
                })
        }
        Subject::Venue(_) => false,
    }
}

/// Brings the waits up to the step that has just ended. Returns the steps that those who have `passed` had waited, together.
pub fn follow(
    waits: &mut Waits,
    world: &World,
    queue: &FxHashSet<u64>,
    visits: &Visits,
    passed: &[u64],
) -> u64 {
    let step = world.steps();
    let mut waited = 0;
    for &id in passed {
        waited += waits.get(id).map_or(0, |wait| wait.steps_at(step));
        waits.set(step, id, None);
    }
    for &id in queue {
        let wait = waits.get(id).unwrap_or_default();
        if !wait.is_in_queue {
            waits.set(step, id, Some(Wait { since: step, is_in_queue: true, ..wait }));
        }
    }
    let patience = world.scene().steps_in(GIVEN_UP);
    for (id, wait) in waits.entries().into_iter().filter(|(id, _)| !queue.contains(id)) {
        if wait.is_in_queue {
            waits.set(step, id, Some(Wait { steps: wait.steps_at(step), since: step, is_in_queue: false }));
        } else if step - wait.since > patience && visits.get(id).is_none() {
            waits.set(step, id, None);
        }
    }
    waited
}
