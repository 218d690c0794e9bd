//! What drivers ask and decide, and what anybody can ask about vehicles and streets.

use crowdc_compiler::limits;
use crowdc_motion::traffic::Vehicle;
use crowdc_motion::{Bounds, Service};
use glam::DVec2;

use crate::builtins::costs::GEOMETRY;
use crate::builtins::fields::body_of;
use crate::builtins::lists::list_by_id;
use crate::builtins::random::draw;
use crate::builtins::types::{Fallible, List, Place};
use crate::builtins::walking::order;
use crate::engine::context::Context;
use crate::engine::effects::{Driving, Effect};
use crate::state::handle::Handle;
use crate::state::orders::Wish;
use crate::text::Decimal;

builtins!(
    /// A place of the streets that this agent can reach, within `range` metres if any is: a doorway or a spot on a pavement, or for a vehicle a street or an exit. It is `none` if there is none.
    #[effect(Draws)]
    #[defaults(range = f64::INFINITY)]
    fn random_destination(context: &mut Context, range: f64) -> Fallible<Place> {
        let (body, motion) = (context.body()?, &context.shared.motion);
        context.charge(8 * GEOMETRY);
        Ok(motion.random_destination(body, range, &mut || draw(context)))
    }

    /// Whether the agent is a vehicle.
    #[effect(Reads)]
    fn is_vehicle(context: &Context, a: Handle) -> bool {
        context.shared.resident(a).is_some() && context.shared.is_vehicle(a)
    }

    /// The other vehicle whose middle is nearest, within `r` metres, or `none`.
    #[effect(Reads)]
    fn nearest_vehicle(context: &Context, r: f64) -> Fallible<Handle> {
        let (own, from) = (context.body()?, context.location()?.position);
        let r = r.max(0.0);
        let mut best = (r, Handle::NONE);
        context.charge(GEOMETRY);
        context.shared.motion.vehicles_near(
            Bounds::of(&[from]).grown(r.min(limits::COORDINATE)),
            |slot, vehicle| {
                context.charge(1);
                let found = (vehicle.pose.centre.distance(from), context.shared.agent_in(slot));
                if slot != own && (found < best || found.0 == r && best.1 == Handle::NONE) {
                    best = found;
                }
            },
        );
        Ok(best.1)
    }

    /// The vehicles whose middles are in the place's region, by id.
    #[effect(Reads)]
    fn vehicles_in(context: &mut Context, p: Place) -> List<Handle> {
        let (shared, mut found) = (context.shared, Vec::new());
        context.charge(GEOMETRY);
        if let Some(place) = p {
            let [min, max]: [DVec2; 2] = shared.place_bounds[place.0 as usize];
            shared.motion.vehicles_near(Bounds { min, max }, |slot, _| {
                found.extend(
                    shared
                        .motion
                        .contains(place, shared.motion.location(slot))
                        .then(|| shared.agent_in(slot)),
                );
            });
        }
        list_by_id(context, found)
    }

    /// The speed limit where this vehicle is, in metres a second.
    #[effect(Reads)]
    fn speed_limit(context: &Context) -> Fallible<f64> {
        let vehicle = own_vehicle(context)?;
        Ok(context.shared.motion.traffic().map_or(0.0, |traffic| vehicle.speed_limit(traffic.network())))
    }

    /// This vehicle drives at that multiple of each speed limit, but no faster than its `SPEED` or `set_speed`. It is 1 at first.
    #[effect(Acts)]
    fn set_limit_factor(context: &mut Context, factor: f64) -> Fallible {
        if !factor.is_finite() {
            return Err(format!(
                "a driver cannot use a factor of {}: it is NaN or infinite",
                Decimal(factor)
            ));
        }
        drive(
            context,
            Driving::LimitFactor(factor.clamp(*limits::LIMIT_FACTOR.start(), *limits::LIMIT_FACTOR.end())),
        )
    }

    /// Whether this vehicle goes on at amber if it can reach the line before red. At first it stops if it can.
    #[effect(Acts)]
    fn set_runs_amber(context: &mut Context, runs: bool) -> Fallible {
        drive(context, Driving::RunsAmber(runs))
    }

    /// Whether this vehicle, when it is locked in a jam, takes a way out that does not lead to its goal. At first it does not.
    #[effect(Acts)]
    fn set_gives_up(context: &mut Context, gives_up: bool) -> Fallible {
        drive(context, Driving::GivesUp(gives_up))
    }

    /// This vehicle heads for the quickest way off the map, and the call returns at once. False if there is no way.
    #[effect(Acts)]
    fn drive_off(context: &mut Context) -> Fallible<bool> {
        own_vehicle(context)?;
        let has_way = context.shared.motion.can_drive_off(context.body()?);
        if has_way {
            order(context, Wish::Stand)?;
            context.agent_state.set_trapped(None);
            drive(context, Driving::DriveOff)?;
        }
        Ok(has_way)
    }

    /// The stop of its line that this vehicle must call at next; `none` after the last.
    #[effect(Reads)]
    fn next_stop(context: &Context) -> Fallible<Place> {
        own_service(context)?;
        Ok(context.shared.motion.next_stop(context.body()?).map(|it| it.0))
    }

    /// The `time()` at which the timetable has this vehicle leave its next stop.
    #[effect(Reads)]
    fn departure_time(context: &Context) -> Fallible<f64> {
        own_service(context)?;
        let shared = context.shared;
        let left = shared.motion.next_stop(context.body()?).map_or(0.0, |it| it.1);
        // The traffic sums its steps up, and so is out by a little.
        Ok(((shared.state.step as f64 * shared.program.scene.dt + left) * 1e3).round() / 1e3)
    }

    /// Lets passengers off and on, once this vehicle stands at its next stop.
    #[effect(Acts)]
    fn open_doors(context: &mut Context) -> Fallible {
        own_service(context)?;
        drive(context, Driving::Doors(true))
    }

    /// Ends the call at that stop, so from the next step on `next_stop` gives the one after.
    #[effect(Acts)]
    fn close_doors(context: &mut Context) -> Fallible {
        own_service(context)?;
        drive(context, Driving::Doors(false))
    }

    /// Whether anybody is getting on or off this vehicle, or is about to.
    #[effect(Reads)]
    fn boarding(context: &Context) -> Fallible<bool> {
        own_service(context)?;
        context.charge(GEOMETRY);
        Ok(context.shared.motion.is_exchanging(context.body()?))
    }

    /// How many ride in the vehicle.
    #[effect(Reads)]
    fn passengers(context: &Context, vehicle: Handle) -> Fallible<i64> {
        context.charge(GEOMETRY);
        Ok(context.shared.motion.passengers(body_of(context, vehicle)?) as i64)
    }
);

fn own_vehicle<'a>(context: &Context<'a>) -> Fallible<&'a Vehicle> {
    context
        .shared
        .motion
        .vehicle(context.body()?)
        .ok_or_else(|| "only a vehicle can do this: let a TRAFFIC run the machine".into())
}

fn own_service(context: &Context) -> Fallible<Service> {
    own_vehicle(context)?;
    context
        .shared
        .motion
        .service(context.body()?)
        .ok_or_else(|| "this vehicle has no line: give its TRAFFIC the stops that it SERVES".into())
}

fn drive(context: &mut Context, driving: Driving) -> Fallible {
    own_vehicle(context)?;
    context.effect(Effect::Drive(driving));
    Ok(())
}
