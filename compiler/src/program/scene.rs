//! A checked scene, in metres and seconds.

use std::sync::Arc;

use crowdc_geometry::Seam;
pub use crowdc_grammar::plan::Polygon;
use crowdc_levels::{Level, Triangle};
pub use crowdc_models::Character;

pub use super::floors::Floor;
use super::floors::{floor_at, samples_of};
use crate::agents::Kind;
use crate::crowd::{Amount, Service, Trait};
use crate::frame::MachineId;
use crate::ir::FunctionId;
use crate::streets::{StreetPlan, Vehicles};
use crate::{Span, limits};

pub type Point = [f64; 2];

#[derive(Clone, Debug)]
pub struct Scene {
    /// The length of a step.
    pub dt: f64,
    pub duration: f64,
    pub seed: u64,
    /// The floors, of which there is at least one. The first is the ground: the one nearest to height 0.
    pub floors: Vec<Floor>,
    /// What the floors were made of, if the scene has a mesh or a ramp.
    pub level: Option<Arc<Level>>,
    /// Those of the level, in pieces that end where an obstacle does.
    pub seams: Vec<Seam>,
    /// The outlines of the obstacles that a host has put. They may cover the end of a passage or of stairs.
    pub host_obstacles: Vec<Vec<Point>>,
    /// The triangles of each `WALKABLE MESH`, for drawing.
    pub scenery: Arc<Vec<Triangle>>,
    pub stairs: Vec<Stairs>,
    pub streets: Option<StreetPlan>,
    /// A script's value for a place, tag or group is its index here, plus 1.
    pub places: Vec<Place>,
    pub tags: Vec<Tag>,
    pub groups: Vec<Group>,
    pub characters: Vec<Character>,
    pub scenarios: Vec<Launch>,
    /// The machine that runs because the scene gives nothing to run.
    pub default_scenario: Option<String>,
}

impl Default for Scene {
    fn default() -> Scene {
        Scene {
            dt: 0.1,
            duration: 600.0,
            seed: 1,
            floors: vec![Floor::default()],
            level: None,
            seams: Vec::new(),
            host_obstacles: Vec::new(),
            scenery: Arc::default(),
            stairs: Vec::new(),
            streets: None,
            places: Vec::new(),
            tags: Vec::new(),
            groups: Vec::new(),
            characters: Vec::new(),
            scenarios: Vec::new(),
            default_scenario: None,
        }
    }
}

impl Scene {
    pub const DEFAULT_SPEED: f64 = 1.34;
    pub const DEFAULT_RADIUS: f64 = 0.2;
    pub const DEFAULT_HEADWAY: f64 = 0.5;
    /// Taken off before rounding up, so that 0.3 s is three steps of 0.1 s and not four.
    pub(crate) const STEP_TOLERANCE: f64 = 1e-9;

    /// How many steps a duration is; also the first step at or after that time.
    pub fn steps(&self, seconds: f64) -> u64 {
        (seconds / self.dt - Scene::STEP_TOLERANCE).ceil().clamp(0.0, limits::STEPS as f64) as u64
    }

    /// The groups that serve stops, each with its index. They are the *lines*, in this order.
    pub fn lines(&self) -> impl Iterator<Item = (usize, &Group, &Vehicles)> {
        let traffic = self
            .groups
            .iter()
            .enumerate()
            .filter_map(|(index, group)| Some((index, group, group.vehicles.as_deref()?)));
        traffic.filter(|(.., vehicles)| !vehicles.stops.is_empty())
    }

    /// The number of a group's line, if it is one.
    pub fn line_of(&self, group: usize) -> Option<u32> {
        self.groups[group].vehicles.as_ref().filter(|vehicles| !vehicles.stops.is_empty())?;
        self.lines().position(|line| line.0 == group).map(|it| it as u32)
    }

    /// Whether everyone is on one floor.
    pub fn is_flat(&self) -> bool {
        self.floors.len() == 1 && self.stairs.is_empty()
    }

    /// The floor that a height picks at a point: the nearest, and of two the one nearer to the ground.
    pub fn floor_at(&self, point: impl Into<Point>, height: f64) -> u32 {
        floor_at(&self.floors, &[point.into()], Some(height))
    }

    /// The floor that a height picks for most of an outline.
    pub fn floor_of(&self, outline: &[Point], height: f64) -> u32 {
        let samples = if self.level.is_some() { samples_of(outline) } else { Vec::new() };
        floor_at(&self.floors, &samples, Some(height))
    }

    /// The height of a floor at a point.
    pub fn height_at(&self, floor: u32, point: impl Into<Point>) -> f64 {
        self.floors[floor as usize].height_at(point.into())
    }
}

#[derive(Copy, Clone, Debug, Default, PartialEq)]
pub struct Location {
    /// An index into `Scene::floors`.
    pub floor: u32,
    pub point: Point,
}

#[derive(Clone, Debug)]
pub struct Stairs {
    pub name: String,
    pub span: Span,
    pub ends: [Location; 2],
    pub width: f64,
    /// For those who walk from the first end to the second, and for those who walk back.
    pub speed_factors: [f64; 2],
    /// The speed of an escalator.
    pub belt: Option<f64>,
}

#[derive(Clone, Debug)]
pub struct Place {
    pub name: String,
    /// An index into `Scene::floors`.
    pub floor: u32,
    pub position: Option<Point>,
    pub region: Option<Vec<Point>>,
    /// The ground of its region, unless that is simply what its floor has there. The first part is on that floor.
    pub parts: Vec<Part>,
    pub orientation: Option<Point>,
    /// The share of their speed at which people walk in its region, and what a metre there counts as.
    pub speed_factor: f64,
    pub cost: f64,
    /// What makes it an action point.
    pub service: Option<Service>,
    /// Whether code names the place, so that routes to it are worth building at load.
    pub named_in_code: bool,
}

/// Some of a region, on one floor.
#[derive(Clone, Debug)]
pub struct Part {
    pub floor: u32,
    pub ring: Vec<Point>,
    /// The share of its ground that does not lie in a margin, where another part has it too.
    pub own_share: f64,
}

impl Place {
    /// It lies nowhere yet.
    pub(crate) fn named(name: String) -> Place {
        Place {
            name,
            floor: 0,
            position: None,
            region: None,
            parts: Vec::new(),
            orientation: None,
            speed_factor: 1.0,
            cost: 1.0,
            service: None,
            named_in_code: false,
        }
    }

    /// The least and the greatest corner of a box around its region, or around its position if it has none.
    pub fn bounds(&self) -> [Point; 2] {
        let points = self.region.as_deref().unwrap_or(self.position.as_slice());
        let extreme = |pick: fn(f64, f64) -> f64| {
            [0, 1].map(|axis| points.iter().map(|point| point[axis]).fold(f64::NAN, pick))
        };
        [extreme(f64::min), extreme(f64::max)]
    }

    /// Whether `bounds` is all there is to it.
    pub fn is_box(&self) -> bool {
        let is_upright = |region: &Vec<Point>| {
            (0..4).all(|at| (0..2).any(|axis| region[at][axis] == region[(at + 1) % 4][axis]))
        };
        self.region.as_ref().is_none_or(|region| region.len() == 4 && is_upright(region))
    }
}

#[derive(Clone, Debug)]
pub struct Tag {
    pub name: String,
    /// Indices into `Scene::places`.
    pub places: Vec<u32>,
    /// Indices into `Objects::placed`.
    pub objects: Vec<u32>,
    /// Indices into `Scene::stairs`.
    pub stairs: Vec<u32>,
    pub named_in_code: bool,
}

/// What a group's members never take. The numbers are indices into the scene's lists, in rising order.
#[derive(Clone, Debug, Default)]
pub struct Avoided {
    pub stairs: Vec<u32>,
    pub objects: Vec<u32>,
    pub places: Vec<u32>,
}

#[derive(Clone, Debug)]
pub struct Group {
    pub name: String,
    pub span: Span,
    /// How many members come in all. A source may have no end.
    pub size: Option<u64>,
    pub origin: Origin,
    pub rate: Option<Rate>,
    /// Draws one member's speed and radius, into the two result registers.
    pub draw_body: FunctionId,
    /// Gives a member's headway and spacing, unless they are the usual ones.
    pub draw_style: Option<FunctionId>,
    pub avoids: Avoided,
    /// That of a `TRAFFIC`.
    pub vehicles: Option<Box<Vehicles>>,
    /// The machine that each member runs. With a `kind`, it is part of the archetypes instead.
    pub runs: Option<Launch>,
    pub kind: Option<Kind>,
    /// The index of the first group of its `CROWD`, all of which are placed together; else its own.
    pub cohort: usize,
    /// The size of the small groups that it comes as.
    pub parties: Option<u64>,
    pub traits: Vec<Trait>,
    pub domination: Option<Amount>,
    /// How much its members like those groups.
    pub relationships: Vec<(u32, Amount)>,
    /// How many things it remembers.
    pub memory: usize,
}

/// Where a group's members appear.
#[derive(Clone, Debug)]
pub enum Origin {
    Anywhere,
    /// An index into `Scene::places`.
    Place(u32),
    Points(Vec<(Location, Span)>),
}

#[derive(Clone, Debug, Default)]
pub struct Rate {
    pub per_second: f64,
    pub poisson: bool,
    pub from: f64,
    pub until: f64,
    /// The event that opens the source.
    pub on: Option<u32>,
    /// Whether each coming of the event brings the group's size again.
    pub reopens: bool,
}

/// A machine with its arguments.
#[derive(Copy, Clone, Debug)]
pub struct Launch {
    pub machine: MachineId,
    /// Evaluates the arguments into the machine's frame.
    pub arguments: FunctionId,
}
