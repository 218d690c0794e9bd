//! Finds what blocks a route: the first closed place or locked passage on it.

use crowdc_geometry::Location;
use glam::DVec2;

use super::links::link_graph;
use super::options::RouteOptions;
use super::trace::trace;
use super::traveller::{Goal, Traveller};
use crate::plan::WallSet;

/// A traveller that walks up to a barrier leaves this gap to it, in metres.
const STANDOFF: f64 = 0.3;

/// Follows the route that the traveller would take if nothing were closed or locked. Returns the point just before
/// the first thing on it that is. The `refused` passages count as locked, and the `avoided` links as absent.
///
/// Returns `None` if there would be no route even then.
pub fn first_barrier(traveller: Traveller, goal: Goal, refused: &[u32], avoided: &[u32]) -> Option<Location> {
    let mut unbarred = traveller.unbarred();
    for _ in 0..=traveller.plan.links.len() {
        let next = RouteOptions::new(unbarred, goal, avoided).quickest()?.link;
        let link = next.map(|index| &traveller.plan.links[index as usize]);
        let real = Traveller { walls: WallSet::Today, ..unbarred };
        let leg = link.map_or(goal, |link| Goal::Place(link.entry));
        let is_on_stairs = traveller.plan.flight(real.floor).is_some();
        if !is_on_stairs && !real.can_reach(leg) {
            return Some(last_free_spot(unbarred, leg));
        }
        let (index, link) = next.zip(link)?;
        if refused.contains(&index) || !link_graph(real).is_open(index) {
            return Some(if is_on_stairs {
                Location::new(real.floor.into(), link.to.position)
            } else {
                link.before()
            });
        }
        unbarred.floor = link.to.floor as u16;
        unbarred.position = link.to.position;
    }
    None
}

/// A spot just short of where today's walls cut the path.
fn last_free_spot(traveller: Traveller, goal: Goal) -> Location {
    let today = traveller.plan.terrain(traveller.floor);
    let open = trace(traveller, goal).take_while(|piece| today.sees(piece.from, piece.to));
    let spots: Vec<_> = std::iter::once(traveller.position).chain(open.map(|piece| piece.to)).collect();
    let end = spots[spots.len() - 1];
    let is_well_short = |spot: &DVec2| spot.distance(end) >= traveller.radius + STANDOFF;
    let spot = spots.into_iter().rfind(is_well_short).unwrap_or(traveller.position);
    Location::new(traveller.floor.into(), spot)
}
