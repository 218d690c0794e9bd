//! The lines of buses and trams: where they halt, when, and which rides they offer.

use std::hash::{BuildHasher, Hash};

use crowdc_geometry::Location;
use crowdc_navigation::{PlaceId, PlanError, Ride, Subject};
use crowdc_traffic::{Arrival, Goal, Halt, Kind, Traffic};
use serde::{Deserialize, Serialize};

use super::goals::Goals;

/// A timetable allows so many times the time on empty streets, and so many seconds for pulling up and away.
const SLACK: f64 = 1.15;
const PULLING_UP: f64 = 10.0;
/// The seconds that it allows at each stop.
const DWELL: f64 = 15.0;
/// A halt on the far side of the road counts as so many seconds.
const WRONG_SIDE: f64 = 600.0;

pub struct Line {
    pub name: String,
    pub kind: Kind,
    /// Each with the seconds after the start of a run at which a vehicle leaves it, if those are given.
    pub stops: Vec<(PlaceId, Option<f64>)>,
    /// The seconds between two runs. With none, a fleet of vehicles goes round and round.
    pub headway: Option<f64>,
    pub fleet: u64,
}

/// Hashes of a line's name, and of its stops.
#[derive(Copy, Clone, PartialEq, Serialize, Deserialize)]
pub struct Identity {
    pub name: u64,
    stops: u64,
}

pub struct Timetable {
    pub identity: Identity,
    pub stops: Vec<Stop>,
    /// The seconds of a whole round, if it is a circle.
    pub round: Option<f64>,
    pub headway: f64,
}

pub struct Stop {
    pub place: PlaceId,
    pub halt: Halt,
    /// The seconds after the start of a run.
    pub departure: f64,
}

/// Where a vehicle is on its line.
#[derive(Copy, Clone, Serialize, Deserialize)]
pub struct Service {
    pub line: u32,
    /// The number of the stop that it heads for or stands at. After the last, it is their count.
    pub next: u32,
    /// The traffic's time at which its run began.
    pub began: f64,
    pub doors_are_open: bool,
    /// When the next passenger may get on or off.
    pub(super) free_at: f64,
}

fn hash_of(value: impl Hash) -> u64 {
    rustc_hash::FxBuildHasher.hash_one(value)
}

impl Timetable {
    /// Of the lanes by each stop, it takes those that make the quickest run with the stops at the kerb.
    pub fn plan(line: &Line, index: u32, traffic: &Traffic, goals: &Goals) -> Result<Timetable, PlanError> {
        let fail = |stop: usize, why: &str| {
            PlanError::at(goals.point_of(line.stops[stop].0), why).about(Subject::Line(index))
        };
        let choices: Vec<Vec<Halt>> = (line.stops.iter())
            .map(|&(place, _)| Goal::at_point(traffic.network(), line.kind, goals.point_of(place)).halts)
            .map(|halts| halts.into_iter().map(|halt| Halt { arrival: Arrival::Stop, ..halt }).collect())
            .collect();
        if let Some(stop) = choices.iter().position(Vec::is_empty) {
            return Err(fail(stop, &format!("no {} can come near the stop", line.kind.name())));
        }
        let penalty = |halt: &Halt| if halt.is_second_best { WRONG_SIDE } else { 0.0 };
        let time = |from: &Halt, to: &Halt| traffic.planner().time_between(line.kind, from, to);
        // The quickest runs so far: their cost, and their halts with the seconds to each.
        let mut runs: Vec<(f64, Vec<(Halt, f64)>)> =
            choices[0].iter().map(|halt| (penalty(halt), vec![(*halt, 0.0)])).collect();
        for at in (1..line.stops.len()).chain(line.headway.is_none().then_some(0)) {
            let mut longer = Vec::new();
            for (first, halt) in
                choices[0].iter().flat_map(|first| choices[at].iter().map(move |halt| (first, halt)))
            {
                let fitting = runs.iter().filter(|run| run.1[0].0 == *first && (at > 0 || halt == first));
                let costs = fitting.filter_map(|(cost, run)| {
                    let seconds = time(&run[run.len() - 1].0, halt)?;
                    Some((cost + seconds + penalty(halt), run, seconds))
                });
                let best = costs.min_by(|a, b| a.0.total_cmp(&b.0));
                longer.extend(
                    best.map(|(cost, run, seconds)| (cost, [&run[..], &[(*halt, seconds)]].concat())),
                );
            }
            if longer.is_empty() {
                let why = if at == 0 {
                    "with no RATE it goes round, but no way leads back to the first stop"
                } else {
                    "no way leads from the stop before to the one"
                };
                return Err(fail(at, why));
            }
            runs = longer;
        }
        let run = runs.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).map(|it| it.1).unwrap_or_default();
        let allowed = |seconds: f64| (SLACK * seconds + PULLING_UP).ceil();
        let mut stops: Vec<Stop> = Vec::new();
        for (&(place, given), &(halt, seconds)) in line.stops.iter().zip(&run) {
            let usual = stops.last().map_or(0.0, |before| before.departure + allowed(seconds)) + DWELL;
            stops.push(Stop { place, halt, departure: given.unwrap_or(usual) });
        }
        let round =
            run.get(stops.len()).map(|&(_, seconds)| stops[stops.len() - 1].departure + allowed(seconds));
        let points: Vec<_> =
            stops.iter().map(|stop| goals.point_of(stop.place).to_array().map(f64::to_bits)).collect();
        Ok(Timetable {
            identity: Identity { name: hash_of(line.name.to_lowercase()), stops: hash_of(points) },
            headway: line.headway.or(round.map(|round| round / line.fleet.max(1) as f64)).unwrap_or(0.0),
            stops,
            round,
        })
    }

    /// Each with the line and its two stops. A ride takes half a headway of waiting, and the time in the timetable.
    pub fn rides<'a>(&'a self, line: u32, goals: &'a Goals) -> impl Iterator<Item = ([u32; 3], Ride)> + 'a {
        let count = self.stops.len() as u32;
        let pairs = (0..count).flat_map(move |from| (0..count).map(move |to| (from, to)));
        pairs.filter_map(move |(from, to)| {
            let [first, last] = [from, to].map(|stop| &self.stops[stop as usize]);
            let seconds = last.departure - first.departure + if to < from { self.round? } else { 0.0 };
            let [start, end] = [first, last].map(|stop| Location::new(0, goals.point_of(stop.place)));
            let ride = Ride { from: start, to: end, seconds: seconds.max(0.0) + self.headway / 2.0 };
            (first.place != last.place && self.headway.is_finite()).then_some(([line, from, to], ride))
        })
    }

    /// The service of a vehicle that appears now. A fleet is spread evenly over the round, and `turn` says which of it this is.
    pub fn begin(&self, line: u32, turn: u64, now: f64) -> Service {
        let phase = self.round.map_or(0.0, |round| (turn as f64 * self.headway) % round);
        let next = self.stops.iter().position(|stop| stop.departure >= phase);
        let began = now - phase + self.round.filter(|_| next.is_none()).unwrap_or(0.0);
        Service { line, next: next.unwrap_or(0) as u32, began, doors_are_open: false, free_at: 0.0 }
    }

    pub fn go_on(&self, service: &mut Service) {
        service.doors_are_open = false;
        service.next = (service.next + 1).min(self.stops.len() as u32);
        if let Some(round) = self.round.filter(|_| service.next as usize == self.stops.len()) {
            (service.next, service.began) = (0, service.began + round);
        }
    }
}
