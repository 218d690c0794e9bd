//! Motion for crowdc: it joins navigation, which knows no body, to locomotion, which knows no route. This crate is
//! internal, and has no stable API.
//!
//! [`Motion`] holds the plan and the bodies on it, and `step.rs` orders the passes of a step. Results depend on
//! nothing but the calls that are made: not on the number of threads, the processor, what is cached, or how slots
//! are numbered.

mod cues;
mod fixtures;
mod ground;
mod hindrances;
mod holding;
mod holds;
mod legs;
mod motion;
mod order;
mod pose;
mod preferences;
mod progress;
mod queries;
mod regions;
mod replanning;
mod right_of_way;
mod routing;
mod saving;
mod seams;
mod seeing;
mod spots;
mod stairs;
mod step;
mod streets;

pub use crowdc_geometry::{Area, Bounds, BoxTree, Location, MAX_RADIUS, MIN_RADIUS, WORLD_LIMIT};
pub use crowdc_locomotion::{Body, Chunks, Instructions, Slot, Style};
pub use crowdc_navigation::cost_areas::Surface;
pub use crowdc_navigation::{Eye, Heights, Sight};
pub use crowdc_navigation::{
    Floor, Footprint, Gap, Island, Layout, PLAN_LIMIT, Part, Passage, Place, PlaceId, PlaceSetId, PlanError,
    Polygon, Reach, Stairs, Start, Subject, Survey, find_islands,
};
pub use crowdc_traffic as traffic;
pub use cues::Cue;
pub use motion::Motion;
pub use order::{Order, Outcome, Target};
pub use pose::Pose;
pub use preferences::AvoidedLinks;
pub use progress::Progress;
pub use replanning::{Renumbering, RouteInUse, STEP};
pub use saving::Bodies;
pub use streets::{Line, Service, Start as VehicleStart, StreetLayout, Travel};
