//! Sums up a run's people: by group, by exit, and over time.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::{Person, Place, Scene};

/// A curve keeps about this many of its points.
const POINTS: usize = 150;

/// Seconds and people, in the order of time.
pub type Curve = Vec<[f64; 2]>;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Journeys {
    pub everybody: Cohort,
    /// Those with no group have an empty name.
    pub groups: BTreeMap<String, Cohort>,
    /// Those who left from no place have an empty name.
    pub exits: BTreeMap<String, Exit>,
    /// The places that nobody left by, but that have a tag in common with one that somebody did.
    pub unused_exits: Vec<String>,
    /// How many people were there.
    pub population: Curve,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Cohort {
    pub came: usize,
    pub left: usize,
    /// The seconds from coming to leaving, of those who have left.
    pub time: Option<Spread>,
    /// The means over all who came.
    pub distance: f64,
    pub delay: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Exit {
    pub count: usize,
    /// When they left.
    pub time: Spread,
    /// How many had left by it.
    pub curve: Curve,
}

#[derive(Copy, Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Spread {
    pub min: f64,
    pub mean: f64,
    pub p50: f64,
    pub p95: f64,
    pub max: f64,
}

impl Spread {
    /// Sorts the values.
    fn of(values: &mut [f64]) -> Option<Spread> {
        values.sort_by(f64::total_cmp);
        let last = values.len().checked_sub(1)?;
        let [min, p50, p95, max] = [0, 50, 95, 100].map(|percent| {
            let (rank, rest) = (last * percent / 100, last * percent % 100);
            values[rank] + (values[last.min(rank + 1)] - values[rank]) * rest as f64 / 100.0
        });
        Some(Spread { min, mean: values.iter().sum::<f64>() / values.len() as f64, p50, p95, max })
    }
}

impl Cohort {
    fn of(people: &[&Person]) -> Cohort {
        let mut times: Vec<_> =
            people.iter().filter_map(|person| Some(person.left? - person.entered)).collect();
        let mean =
            |figure: fn(&&Person) -> f64| people.iter().map(figure).sum::<f64>() / people.len().max(1) as f64;
        Cohort {
            came: people.len(),
            left: times.len(),
            time: Spread::of(&mut times),
            distance: mean(|person| person.distance),
            delay: mean(|person| person.delay),
        }
    }
}

impl Journeys {
    /// The run has ended at the time `end`.
    pub fn of(people: &[Person], end: f64) -> Journeys {
        let mut groups = BTreeMap::<String, Vec<&Person>>::new();
        let mut exits = BTreeMap::<String, Vec<f64>>::new();
        let mut changes = vec![(end, 0.0)];
        for person in people {
            groups.entry(person.group.clone().unwrap_or_default()).or_default().push(person);
            changes.push((person.entered, 1.0));
            if let Some(left) = person.left {
                exits.entry(person.exit.clone().unwrap_or_default()).or_default().push(left);
                changes.push((left, -1.0));
            }
        }
        let exit = |(name, mut times): (String, Vec<f64>)| {
            let time = Spread::of(&mut times)?;
            Some((
                name,
                Exit { count: times.len(), time, curve: summed(times.iter().map(|&it| (it, 1.0)).collect()) },
            ))
        };
        Journeys {
            everybody: Cohort::of(&Vec::from_iter(people)),
            groups: groups.into_iter().map(|(name, members)| (name, Cohort::of(&members))).collect(),
            exits: exits.into_iter().filter_map(exit).collect(),
            unused_exits: Vec::new(),
            population: summed(changes),
        }
    }

    pub fn note_unused_exits(&mut self, scene: Scene) {
        let is_used = |place: &Place| self.exits.contains_key(place.name());
        let tags: BTreeSet<_> = scene.places().filter(is_used).flat_map(Place::tags).collect();
        let unused = scene.places().filter(|it| !is_used(it) && it.tags().any(|tag| tags.contains(tag)));
        self.unused_exits = unused.map(|place| place.name().into()).collect();
    }

    pub fn last_out(&self) -> Option<f64> {
        self.exits.values().map(|exit| exit.time.max).max_by(f64::total_cmp)
    }
}

/// The running sum of some changes, each with its time. Of each short span, the first and the last point are kept.
fn summed(mut changes: Vec<(f64, f64)>) -> Curve {
    changes.sort_by(|a, b| a.0.total_cmp(&b.0));
    let span = changes.last().map_or(0.0, |last| last.0).max(1.0) / POINTS as f64;
    let mut all = Curve::new();
    let mut sum = 0.0;
    for at_once in changes.chunk_by(|a, b| a.0 == b.0) {
        let time = at_once[0].0;
        all.extend((time > 0.0).then_some([time, sum]));
        sum += at_once.iter().map(|(_, change)| change).sum::<f64>();
        all.push([time, sum]);
    }
    let spans = all.chunk_by(|a, b| (a[0] / span).floor() == (b[0] / span).floor());
    spans.flat_map(|points| [points[0], points[points.len() - 1]]).collect()
}
