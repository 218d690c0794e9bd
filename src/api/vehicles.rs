//! Reading vehicles, and the lights that they stop at.

use std::collections::BTreeMap;
use std::fmt;

use crowdc_compiler::streets::Kind;
use crowdc_runtime::traffic::{self, Pose};
use crowdc_runtime::{FleetSight, VehicleSight};
use serde::{Deserialize, Serialize};

use super::{AgentView, World};

/// What a `TRAFFIC` is of.
#[derive(Copy, Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum VehicleKind {
    Car,
    Lorry,
    Bicycle,
    Bus,
    Tram,
}

/// A vehicle's body, or one rigid section of it.
///
/// ```
/// let town = r#"IMPORT "std/traffic.hpts"  STREETS GRID 2 BY 2 BLOCK 80  TRAFFIC cars OF car SIZE 5 RUNS Cruiser"#;
/// # let program = crowdc::Scripts::new().text("a.vic", town).compile()?;
/// # let world = crowdc::World::new(&program, &crowdc::Settings::new())?;
/// let cars: Vec<crowdc::Vehicle> = world.vehicles().collect();
/// assert_eq!((cars.len(), cars[0].length), (5, 4.5));
/// # Ok::<(), crowdc::Error>(())
/// ```
#[derive(Copy, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Vehicle {
    /// Vehicles and people are numbered together.
    pub id: u64,
    /// What it is.
    pub kind: VehicleKind,
    /// The x and y of its centre, and the height of the road there.
    pub position: [f64; 3],
    /// The direction in which it points, of unit length.
    pub heading: [f64; 2],
    /// The metres that the road rises for each metre ahead.
    pub slope: f64,
    /// In metres a second.
    pub speed: f64,
    /// In metres.
    pub length: f64,
    /// In metres.
    pub width: f64,
}

/// All that can be read of one vehicle.
#[derive(Copy, Clone)]
pub struct VehicleView<'w> {
    world: &'w World,
    sight: VehicleSight<'w>,
}

/// What a signal shows to one lane.
#[derive(Copy, Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs)]
pub enum Light {
    Red,
    Amber,
    Green,
}

/// What the vehicles of one `TRAFFIC` have done so far, both those that are there and those that have left.
#[derive(Copy, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Fleet {
    /// How many have come.
    pub spawned: u64,
    /// How many have left.
    pub left: u64,
    /// How many are still there.
    pub alive: u64,
    /// How many are due, but wait off the map because their lane is full or closed.
    pub held_off: u64,
    /// The metres that they have driven.
    pub distance: f64,
    /// The seconds that they have spent in the world.
    pub time: f64,
    /// The seconds in which they have stood, though they had a goal.
    pub waited: f64,
    /// How often one has been moved to another lane, to break a gridlock or because it could not get into its own.
    pub towed: u64,
}

impl VehicleKind {
    /// Each kind, in the order of their numbers.
    pub const ALL: [VehicleKind; 5] =
        [VehicleKind::Car, VehicleKind::Lorry, VehicleKind::Bicycle, VehicleKind::Bus, VehicleKind::Tram];

    /// As a scene writes it.
    pub fn name(self) -> &'static str {
        Kind::ALL[self as usize].name()
    }
}

impl Fleet {
    /// In metres a second, with all stops.
    pub fn mean_speed(&self) -> Option<f64> {
        (self.time > 0.0).then(|| self.distance / self.time)
    }
}

impl<'w> VehicleView<'w> {
    #[inline]
    fn at(&self, pose: Pose, length: f64) -> Vehicle {
        let traffic::Vehicle { measures, speed, .. } = self.sight.vehicle;
        Vehicle {
            id: self.sight.id(),
            kind: VehicleKind::ALL[measures.kind as usize],
            position: [pose.centre.x, pose.centre.y, pose.height.into()],
            heading: pose.heading.into(),
            slope: pose.slope.into(),
            speed: *speed,
            length,
            width: measures.width,
        }
    }

    /// The whole vehicle. One that bends has the position and the heading of its middle.
    #[inline]
    pub fn body(&self) -> Vehicle {
        self.at(self.sight.vehicle.pose, self.sight.vehicle.measures.length)
    }

    /// What to draw: its rigid sections, from the front. A vehicle of up to 12 m has one.
    pub fn sections(&self) -> impl Iterator<Item = Vehicle> + use<'w> {
        let (view, length) = (*self, self.sight.vehicle.section_length());
        self.sight.sections().map(move |pose| view.at(pose, length))
    }

    /// The vehicle as an agent, for its group and its driver's machines.
    pub fn driver(&self) -> AgentView<'w> {
        AgentView::new(self.world, self.sight.agent.pose())
    }

    /// How many people ride in it.
    pub fn passengers(&self) -> usize {
        self.sight.passengers()
    }
}

impl fmt::Debug for VehicleView<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("VehicleView").field(&self.sight.id()).finish()
    }
}

impl World {
    /// A view of every vehicle. The order may change with each step and each change to the world.
    pub fn vehicle_views(&self) -> impl Iterator<Item = VehicleView<'_>> {
        self.runtime.vehicles().map(|sight| VehicleView { world: self, sight })
    }

    /// Every vehicle's body, in the order of [`vehicle_views`](World::vehicle_views).
    pub fn vehicles(&self) -> impl Iterator<Item = Vehicle> {
        self.vehicle_views().map(|view| view.body())
    }

    /// The light at each of the [`stop_lines`](crate::Streets::stop_lines).
    pub fn lights(&self) -> impl Iterator<Item = Light> {
        self.runtime.lights().map(|light| match light {
            traffic::Light::Red => Light::Red,
            traffic::Light::Amber => Light::Amber,
            traffic::Light::Green => Light::Green,
        })
    }

    /// The totals of each `TRAFFIC`, by its name.
    pub fn fleets(&self) -> BTreeMap<String, Fleet> {
        let convert = |(name, FleetSight { alive, held_off, totals })| {
            let (left, traffic::Log { metres, seconds, waited, towed }) = (totals.left, totals.log);
            let spawned = alive + left;
            (name, Fleet { spawned, left, alive, held_off, distance: metres, time: seconds, waited, towed })
        };
        self.runtime.fleets().into_iter().map(convert).collect()
    }
}
