//! Builds the link graph for a traveller: where it can stand at each link's ends, and which links it can cross.

use std::sync::Arc;

use crowdc_geometry::{Location, Segment};
use glam::DVec2;

use super::trace::trace;
use super::traveller::{Goal, Traveller};
use crate::cache::links::GraphKey;
use crate::link_graph::{Foothold, LinkGraph};
use crate::plan::WallSet;
use crate::plan::links::{Kind, Link};
use crate::plan::local_walls::LocalWalls;
use crate::plan::stairs::ENTRY_DEPTH;

/// The traveller's position does not matter.
pub fn link_graph(traveller: Traveller) -> Arc<LinkGraph> {
    traveller.cache.links.graph(graph_key(traveller), || {
        let (entries, exits) = traveller.plan.links.iter().map(|link| usable_ends(traveller, link)).unzip();
        LinkGraph::new(&traveller.plan.links, entries, exits)
    })
}

pub(super) fn graph_key(traveller: Traveller) -> GraphKey {
    GraphKey {
        clearance: traveller.clearance(),
        walls: traveller.walls,
        avoided: traveller.avoided.map_or(Vec::new(), |avoided| avoided.places.clone()),
    }
}

/// A lower bound on the walk from a point to a link.
pub(super) fn least_walk(from: DVec2, link: &Link) -> f64 {
    (from.distance(link.from.position) - link.spread).max(0.0)
}

pub(super) fn walk_to(traveller: Traveller, link: &Link) -> Option<f64> {
    let walk = traveller.path_length(Goal::Place(link.entry))?;
    Some(if link.flight().is_some() { (walk - ENTRY_DEPTH).max(0.0) } else { walk })
}

fn usable_ends(traveller: Traveller, link: &Link) -> (Option<Foothold>, Option<Foothold>) {
    let entry = foothold(traveller, link, link.from);
    let exit = foothold(traveller, link, link.to);
    match (entry, exit) {
        (Some(from), Some(to)) if !can_cross(traveller, link, [from.position, to.position]) => (None, None),
        ends => ends,
    }
}

/// Where the traveller stands at one end of a link. A passage's end may lie just inside a wall, but the mouth of
/// stairs may not.
fn foothold(traveller: Traveller, link: &Link, end: Location) -> Option<Foothold> {
    let traveller = Traveller { floor: end.floor as u16, position: end.position, ..traveller };
    let terrain = traveller.terrain();
    let clearance = traveller.clearance();
    if let Some(flight) = link.flight() {
        terrain.navmesh.locate(end.position).filter(|_| traveller.plan.flights[flight].admits(clearance))?;
    }
    let (position, triangle) = traveller.arrival_spot_where(Goal::Point(end), |_| true)?;
    Some(traveller.foothold_at(position, triangle))
}

/// Whether the ground between the ends of a passage is open to the traveller, which stands at `ends` there.
///
/// If the passage carries its users, as a lift does, only the ground between each end and the owner's nearest fixed
/// footprint must be open.
fn can_cross(traveller: Traveller, link: &Link, ends: [DVec2; 2]) -> bool {
    let Kind::Passage { owner, is_walked, .. } = link.kind else { return true };
    let floors = [link.from, link.to].map(|end| end.floor as u16);
    let is_clear = |floor, piece| {
        let local_walls = LocalWalls {
            passing: Some(owner),
            avoided: traveller.avoided,
            ..LocalWalls::new(traveller.plan, floor)
        };
        traveller.walls == WallSet::Unbarred
            || !local_walls.bars(piece, traveller.clearance().radius() - 0.02)
    };
    if is_walked && floors[0] == floors[1] {
        let on_foot = Traveller { floor: floors[0], position: ends[0], ..traveller.through_footprints() };
        let goal = Goal::Point(Location::new(link.to.floor, ends[1]));
        return on_foot.can_reach(goal) && trace(on_foot, goal).all(|piece| is_clear(floors[0], piece));
    }
    floors.into_iter().zip(ends).all(|(floor, end)| {
        let shafts =
            traveller.plan.footprints.of(owner).filter(|it| it.shape.floor == floor && !it.may_change);
        let centres = shafts.map(|shaft| shaft.shape.bounds.centre());
        let nearest = centres.min_by(|a, b| a.distance(end).total_cmp(&b.distance(end)));
        nearest.is_none_or(|centre| is_clear(floor, Segment::new(end, centre)))
    })
}
