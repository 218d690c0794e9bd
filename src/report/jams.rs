//! Finds the crowds that are held up where no object or action point keeps a line, such as in front of an opening.

use glam::{DVec2, I64Vec2};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::plan::{Feature, Plan, Point};
use crate::World;
use crate::recorders::crowding::{Crowding, HeldUp};

/// A jam has at least so many people at some time, and has cost them so many seconds together.
pub const FEWEST: usize = 5;
const LEAST_LOST: f64 = 60.0;
/// Only the costliest are kept.
const MOST_JAMS: usize = 8;
/// A jam is named after a feature within this many metres of its front: a small one, or else the nearest.
const NEAR: f64 = 3.0;
/// A feature is small if it is less than this many metres across.
const ROOM: f64 = 6.0;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Jam {
    pub floor: usize,
    /// Where its front was when it was largest.
    pub front: Point,
    pub near: Option<String>,
    /// The most people at once.
    pub peak: usize,
    pub from: f64,
    pub until: f64,
    /// The seconds that people have spent in it, together.
    pub lost: f64,
}

#[derive(Default)]
pub struct JamWatch {
    jams: Vec<Jam>,
    /// By floor and square metre: the jam that first stood there.
    owners: FxHashMap<(usize, I64Vec2), usize>,
}

impl JamWatch {
    /// Looks at the world, and takes what it sees to have lasted that many seconds.
    pub fn look(&mut self, world: &World, seconds: f64) {
        let is_in_line = |person: &HeldUp| person.agent.attendance().is_some_and(|it| it.is_waiting);
        let mut people: Vec<_> = world.agent_views().filter_map(|agent| HeldUp::of(agent, world)).collect();
        people.retain(|person| !is_in_line(person) && person.direction != DVec2::ZERO);
        people.sort_by_key(|person| person.agent.body().id);
        let mut crowding = Crowding::new(people.iter().copied());
        let mut taken = FxHashSet::default();
        for first in people {
            if taken.contains(&first.agent.body().id) {
                continue;
            }
            let mut crowd = vec![first];
            crowding.extend(&mut crowd, |_, _| true);
            // The first has found itself too.
            let crowd = &crowd[1..];
            taken.extend(crowd.iter().map(|person| person.agent.body().id));
            if crowd.len() >= FEWEST {
                self.add(crowd, world.time(), seconds);
            }
        }
    }

    fn add(&mut self, crowd: &[HeldUp], time: f64, seconds: f64) {
        let front = front_of(crowd);
        let square = |person: &HeldUp| (person.agent.floor(), person.position.floor().as_i64vec2());
        let known =
            [front].into_iter().chain(crowd).find_map(|person| self.owners.get(&square(person)).copied());
        let index = known.unwrap_or_else(|| {
            self.jams.push(Jam { from: time, ..Jam::default() });
            self.jams.len() - 1
        });
        for person in crowd {
            self.owners.entry(square(person)).or_insert(index);
        }
        let jam = &mut self.jams[index];
        jam.until = time;
        jam.lost += crowd.len() as f64 * seconds;
        if crowd.len() > jam.peak {
            jam.peak = crowd.len();
            jam.floor = front.agent.floor();
            jam.front = front.position.into();
        }
    }

    /// The costliest first.
    pub fn jams(&self, plan: &Plan) -> Vec<Jam> {
        let mut jams: Vec<_> = self.jams.iter().filter(|jam| jam.lost >= LEAST_LOST).cloned().collect();
        jams.sort_by(|a, b| b.lost.total_cmp(&a.lost));
        jams.truncate(MOST_JAMS);
        for jam in &mut jams {
            let front = DVec2::from(jam.front);
            let gap =
                |feature: &Feature| front.clamp(feature.bounds()[0], feature.bounds()[1]).distance(front);
            let size = |it: &Feature| it.bounds()[0].distance(it.bounds()[1]).min(ROOM) + 2.0 * gap(it);
            let near = plan.floors[jam.floor].features.iter().filter(|feature| gap(feature) <= NEAR);
            jam.near = near.min_by(|a, b| size(a).total_cmp(&size(b))).map(|feature| feature.name.clone());
        }
        jams
    }
}

/// The member who is furthest along the way that the crowd as a whole wants to go.
fn front_of<'c, 'w>(crowd: &'c [HeldUp<'w>]) -> &'c HeldUp<'w> {
    let way: DVec2 = crowd.iter().map(|person| person.direction).sum();
    crowd.iter().max_by(|a, b| a.position.dot(way).total_cmp(&b.position.dot(way))).unwrap_or(&crowd[0])
}
