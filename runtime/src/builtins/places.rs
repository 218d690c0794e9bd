//! Questions about places, routes and walls.

use crowdc_motion::{Location, PlaceId, PlaceSetId};
use glam::DVec2;

use crate::builtins::costs::GEOMETRY;
use crate::builtins::lists::list;
use crate::builtins::types::{Fallible, Goal, List, Place, Tag, Target};
use crate::engine::context::Context;
use crate::state::handle::Destination;
use crate::state::shared::Shared;

builtins!(
    /// Whether this agent is in the place.
    #[effect(Reads)]
    fn inside(context: &Context, p: Place) -> Fallible<bool> {
        let location = context.location()?;
        Ok(p.is_some_and(|place| context.shared.motion.contains(place, location)))
    }

    /// The places with the tag, in the order written.
    #[effect(Reads)]
    fn places(context: &mut Context, t: Tag) -> List<Place> {
        list(context, tagged(context.shared, t).iter().map(|&place| Some(PlaceId(place))))
    }

    /// The nearest one by walking; `none` if none can be reached.
    #[effect(Reads)]
    fn nearest_place(context: &Context, t: Tag) -> Fallible<Place> {
        let from = context.location()?.position;
        let Some(tag) = t.0 else { return Ok(None) };
        let places = context.shared.motion.places_by_distance(from, context.radius(), PlaceSetId(tag));
        let places = places.map(|(least_walk, place)| (least_walk, place.0));
        let destination = |place| Destination::Place(PlaceId(place));
        Ok(nearest_on_foot(context, places, destination)?.map(PlaceId))
    }

    /// Metres by walking; infinity if there is no way.
    #[effect(Reads)]
    fn path_length(context: &Context, to: Goal) -> Fallible<f64> {
        route_length(context, context.destination(to.0)?)
    }

    /// Seconds by the route that this agent would take now, with its queues; infinity if there is no way.
    #[effect(Reads)]
    fn travel_time(context: &Context, to: Goal) -> Fallible<f64> {
        let body = context.body()?;
        let Some(target) = context.shared.target(context.destination(to.0)?) else {
            return Ok(f64::INFINITY);
        };
        let seconds = context.shared.motion.travel_time(body, target);
        context.charge(8 * GEOMETRY);
        context.charge_for_route(context.location()?, target, seconds);
        Ok(seconds.unwrap_or(f64::INFINITY))
    }

    /// The nearest point of a wall; infinitely far if there is none.
    #[effect(Reads)]
    fn nearest_wall(context: &Context) -> Fallible<DVec2> {
        context.charge(GEOMETRY);
        Ok(context.shared.motion.nearest_wall(context.location()?).unwrap_or(DVec2::INFINITY))
    }

    /// Whether this agent's body can go there in a straight line.
    #[effect(Reads)]
    fn clear_path(context: &Context, to: Target) -> Fallible<bool> {
        let Some((from, to)) = line_to(context, to)? else { return Ok(false) };
        Ok(context.shared.motion.is_clear(from, to, context.radius()))
    }
);

/// The places with a tag.
pub fn tagged(shared: &Shared, tag: Tag) -> &[u32] {
    tag.0.map_or(&[], |tag| &shared.program.scene.tags[tag as usize].places)
}

fn route_length(context: &Context, to: Destination) -> Fallible<f64> {
    let from = context.location()?;
    let Some(target) = context.shared.target(to) else { return Ok(f64::INFINITY) };
    let motion = &context.shared.motion;
    let length = match context.shared.is_vehicle(context.agent_state.agent) {
        true => motion.drive_to(context.body()?, target).map(|[_, metres]| metres),
        false => motion.path_length(from, context.radius(), target),
    };
    context.charge_for_route(from, target, length);
    Ok(length.unwrap_or(f64::INFINITY))
}

/// A tie goes to the first written. Each candidate comes with a lower bound of its distance, the least first, so that
/// most need no route.
pub fn nearest_on_foot(
    context: &Context,
    candidates: impl Iterator<Item = (f64, u32)>,
    destination: impl Fn(u32) -> Destination,
) -> Fallible<Option<u32>> {
    context.charge(GEOMETRY);
    let mut best = (f64::INFINITY, None);
    for (least, candidate) in candidates {
        if least > best.0 {
            break;
        }
        let found = (route_length(context, destination(candidate))?, Some(candidate));
        if found < best {
            best = found;
        }
    }
    Ok(best.1)
}

/// Where the agent is, and where the target is, if that is on its floor.
fn line_to(context: &Context, to: Target) -> Fallible<Option<(Location, DVec2)>> {
    let to = context.destination(to)?;
    let from = context.location()?;
    context.charge(GEOMETRY);
    let to = context.shared.target(to).map(|target| context.shared.location_of(target));
    Ok(to.filter(|to| to.floor == from.floor).map(|to| (from, to.position)))
}
