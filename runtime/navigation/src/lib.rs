//! Navigation for crowdc: navmeshes, shortest paths, routes over stairs and passages, and their costs. This
//! crate is internal, and has no stable API.
//!
//! It knows nothing of bodies. Every question is asked for a [`Traveller`], which is a position and a radius.
//! Each module imports only those above it in this list:
//!
//! | Module | Holds |
//! |---|---|
//! | `error`, `layout`, `costs`, `cost_areas` | the input, and what a metre of a route costs |
//! | `navmesh` | the walls and triangles of one floor |
//! | `plan` | all floors, with their places, stairs, footprints and closures |
//! | `sight` | what can be seen from where |
//! | `paths` | shortest paths on one navmesh |
//! | `dead_ends`, `link_graph`, `cache` | results that travellers share |
//! | `routes` | the questions that a traveller can ask |
//! | `navigation`, `placing`, `survey` | the plan with its cache; free spots; what can be reached at best |

mod cache;
pub mod cost_areas;
pub mod costs;
mod dead_ends;
mod error;
mod islands;
mod layout;
mod link_graph;
mod navigation;
mod navmesh;
mod paths;
pub mod placing;
pub mod plan;
pub mod routes;
mod sight;
mod survey;

pub use error::{PlanError, Subject};
pub use islands::{Island, find_islands};
pub use layout::{
    Floor, Footprint, Layout, PLAN_LIMIT, Part, Passage, Place, PlaceId, PlaceSetId, Polygon, Ride, Stairs,
};
pub use link_graph::{Foothold, LinkGraph, Remainder};
pub use navigation::Navigation;
pub use navmesh::buckets::Buckets;
pub use navmesh::triangle::Portal;
pub use paths::batch::{BATCH, Reading, read_channels};
pub use paths::channel::Channel;
pub use paths::funnel::CornerClearance;
pub use routes::traveller::{Goal, Traveller};
pub use sight::{EYE_HEIGHT, Eye, Heights, Sight, floors_in_view};
pub use survey::{Gap, Reach, Start, Survey};
