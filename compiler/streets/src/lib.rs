//! Turns a [`Map`] into [`Streets`]: a network for vehicles, and ground for people. This crate is internal, and has no
//! stable API.
//!
//! Real maps are untidy, so nothing here trusts a road to lie where it should. What vehicles may touch is worked out
//! from the ground that they sweep, whatever the map says of junctions.

mod conflicts;
mod crossings;
mod grid;
mod ground;
mod junctions;
mod landmarks;
mod lanes;
mod line;
mod map;
mod network;
pub mod osm;
mod roads;
mod scenery;
mod sweep;
mod vehicles;

use std::mem::take;

pub use grid::Grid;
pub use ground::{Ground, Polygon, oriented};
pub use landmarks::{Landmark, LandmarkKind};
pub use line::{Line, Stretch};
pub use map::{Building, Map, Mark, Profile, Side};
pub use network::{
    Bend, Conflict, Crossing, Link, Marking, Network, Overlap, Phase, Role, Signal, Track, TrackId,
};
pub use scenery::{Paint, Scenery, Stripe};
pub use vehicles::{Kind, Kinds, Measures, Size};

/// The most kilometres of lane that a map may have.
pub const MOST_LANE_KILOMETRES: f64 = 2000.0;

pub struct Streets {
    pub network: std::sync::Arc<Network>,
    pub ground: Ground,
    pub landmarks: Vec<Landmark>,
    pub scenery: Scenery,
    /// The points of the marks that have become roundabouts.
    pub roundabouts: Vec<glam::DVec2>,
}

impl Streets {
    /// The map must have no more than [`MOST_LANE_KILOMETRES`].
    pub fn build(map: &Map) -> Streets {
        let roads = roads::Roads::of(map);
        let junctions = junctions::Junctions::of(&roads);
        let mut lanes = lanes::Lanes::of(&roads, &junctions, map.side);
        let turns = junctions::turns::add_turns(map, &roads, &junctions, &mut lanes);
        let pieces = sweep::Pieces::of(&lanes.tracks);
        let carriageway = ground::Carriageway::of(&roads, &junctions, &lanes, &turns, &pieces);
        let clusters = junctions::clusters::Clusters::of(&roads, &junctions);
        let mut crossings = crossings::place(&roads, &junctions, &clusters, &carriageway);
        let signals =
            junctions::signals::plan(&roads, &junctions, &clusters, &mut lanes, &turns, &mut crossings);
        let crossings: Vec<_> = crossings.into_iter().map(|placed| placed.crossing).collect();
        conflicts::find(&mut lanes.tracks, &pieces, &crossings, |own, other| turns.gives_way(own, other));
        lanes.keep_roundabouts_clear(&roads);
        let ground = Ground::of(map, &roads, &junctions, &carriageway, &crossings);
        let network = Network::new(take(&mut lanes.tracks), take(&mut lanes.links), crossings, signals);
        Streets {
            landmarks: landmarks::find(map, &roads, &junctions, &lanes, &network, &ground),
            scenery: Scenery::of(map, &roads, &junctions, &network, &ground),
            network: network.into(),
            ground,
            roundabouts: roads.roundabouts,
        }
    }
}

impl std::fmt::Debug for Streets {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "Streets({:x})", self.network.fingerprint)
    }
}
