//! Joins the traffic to the people: at crossings, at stops, and through the bodies that stand for vehicles.
//!
//! A vehicle has a slot like anybody, and a walker that lies outside the crowd's grid. That only mirrors its pose.

mod goals;
pub mod kerbs;
mod lines;
mod passengers;
mod step;
mod vehicles;
mod waiting;

use std::sync::Arc;

use crowdc_navigation::{Layout, PlaceId, PlanError, Ride};
use crowdc_traffic::{Network, Traffic};
use serde::{Deserialize, Serialize};

use goals::Goals;
use lines::Timetable;
pub use lines::{Line, Service};
use passengers::Passengers;
pub use passengers::Travel;
pub use vehicles::Start;
use waiting::Waiters;

/// What a scene says about its streets.
pub struct StreetLayout {
    pub network: Arc<Network>,
    pub lines: Vec<Line>,
    /// The places that people wander between, and those that vehicles do.
    pub destinations: [Vec<PlaceId>; 2],
    /// The outlines of the scene's own obstacles on the ground.
    pub obstacles: Vec<Vec<glam::DVec2>>,
}

pub struct Streets {
    pub traffic: Traffic,
    state: State,
    goals: Goals,
    /// By line.
    timetables: Vec<Timetable>,
    /// The link of the first ride, and for each ride its line and the numbers of its two stops.
    first_ride: u32,
    rides: Vec<[u32; 3]>,
}

/// The serialised names are part of the snapshot format.
#[derive(Clone, Default, Serialize, Deserialize)]
struct State {
    steps: u64,
    /// By vehicle.
    drivers: Vec<Driver>,
    waiters: Waiters,
    passengers: Passengers,
    /// Those of the timetables that the numbers of lines and stops refer to.
    lines: Vec<lines::Identity>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Driver {
    service: Option<Service>,
    /// Whether it heads off the map while it has no other order.
    drives_off: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Saved {
    traffic: crowdc_traffic::State,
    state: State,
}

impl Saved {
    /// The number and the slot of each, in order.
    pub fn vehicles(&self) -> impl Iterator<Item = (u32, u32)> {
        let present = self.traffic.present().filter(|(id, _)| (id.0 as usize) < self.state.drivers.len());
        present.map(|(id, vehicle)| (id.0, vehicle.owner))
    }
}

impl Streets {
    /// Also gives the rides that the lines offer.
    pub fn new(streets: &StreetLayout, layout: &Layout) -> Result<(Streets, Vec<Ride>), PlanError> {
        let mut traffic = Traffic::new(streets.network.clone());
        traffic.add_obstacles(&streets.obstacles);
        let goals = Goals::new(layout, &streets.destinations);
        let timetables =
            (0..).zip(&streets.lines).map(|(index, line)| Timetable::plan(line, index, &traffic, &goals));
        let timetables: Vec<_> = timetables.collect::<Result<_, _>>()?;
        let (rides, offered) = (0..).zip(&timetables).flat_map(|(line, it)| it.rides(line, &goals)).unzip();
        let state = State { lines: timetables.iter().map(|it| it.identity).collect(), ..State::default() };
        Ok((
            Streets { traffic, state, goals, timetables, first_ride: layout.passages.len() as u32, rides },
            offered,
        ))
    }

    pub fn save(&self) -> Saved {
        Saved { traffic: self.traffic.state().clone(), state: self.state.clone() }
    }

    pub fn hashed(&self) -> impl Serialize {
        (self.traffic.state(), &self.state)
    }
}
