//! Motion calls. They change the agent's own orders at once, and its body when effects are committed.

use crowdc_compiler::ir::{Progress, Register};
use crowdc_compiler::limits;
use glam::DVec2;

use crate::builtins::caller::usable;
use crate::builtins::costs::GEOMETRY;
use crate::builtins::types::{Fallible, Goal, Target};
use crate::engine::context::Context;
use crate::engine::effects::{Effect, Steering};
use crate::state::handle::Destination;
use crate::state::log::Happening;
use crate::state::orders::{Order, Orders, Wish};
use crate::text::Decimal;

builtins!(
    /// Sets off, and returns at once. While there is no way it stands, and counts as trapped.
    #[effect(Acts)]
    fn go_to(context: &mut Context, to: Goal) -> Fallible {
        let order = walk(context, to.0)?;
        give(context, Order { is_patient: true, ..order })
    }

    /// Whether the last `go_to` or `move_to` has reached its target.
    #[effect(Steady)]
    fn arrived(context: &Context) -> Fallible<bool> {
        context.body()?;
        let order = context.agent_state.orders.at(context.level());
        Ok(order.is_some_and(|order| order.progress == Progress::Arrived))
    }

    /// Walks at that velocity, avoiding others, until the next motion call.
    #[effect(Acts)]
    fn steer(context: &mut Context, velocity: DVec2) -> Fallible {
        context.on_foot()?;
        order(context, Wish::Steer(usable(velocity)?.clamp_length_max(*limits::SPEED.end())))
    }

    /// Stands.
    #[effect(Acts)]
    fn stop(context: &mut Context) -> Fallible {
        order(context, Wish::Stand)
    }

    /// Sets the speed that this agent wishes for, in metres a second.
    #[effect(Acts)]
    fn set_speed(context: &mut Context, v: f64) -> Fallible {
        if !v.is_finite() {
            return Err(format!("motion cannot use a speed of {}: it is NaN or infinite", Decimal(v)));
        }
        context.agent_state.speed = v.clamp(*limits::SPEED.start(), *limits::SPEED.end());
        steer_body(context, Steering::Speed)
    }

    /// Turns toward it.
    #[effect(Acts)]
    fn face(context: &mut Context, to: Target) -> Fallible {
        let shared = context.shared;
        let from = context.location()?.position;
        let to = match to {
            Target::Object(object) => object.0.map(|object| shared.object_location(object)),
            _ => shared.target(context.destination(to)?).map(|target| shared.location_of(target)),
        };
        match to.and_then(|to| DVec2::try_normalize(to.position - from)) {
            Some(direction) => steer_body(context, Steering::Face(direction)),
            None => Ok(()),
        }
    }
);

/// As `go_to`, but the order ends for good when there is no way, unless `progress` has it wait.
pub fn move_to(context: &mut Context, to: Target) -> Fallible {
    let order = walk(context, to)?;
    give(context, order)
}

pub fn order(context: &mut Context, wish: Wish) -> Fallible {
    give(context, owned(context, wish))
}

fn walk(context: &Context, to: Target) -> Fallible<Order> {
    context.charge(GEOMETRY);
    Ok(owned(context, Wish::Reach(context.destination(to)?)))
}

/// An order that belongs to the running code.
fn owned(context: &Context, wish: Wish) -> Order {
    Order {
        machine: context.offset(Register::Machine),
        owner: context.offset(Register::Owner),
        ..Order::unowned(wish, context.level())
    }
}

pub fn steer_body(context: &mut Context, steering: Steering) -> Fallible {
    let body = context.body()?;
    context.scratch.effects.steerings.push((body, steering));
    Ok(())
}

fn give(context: &mut Context, mut order: Order) -> Fallible {
    context.body()?;
    if let Wish::Reach(destination) = order.wish {
        let same = context.agent_state.orders.at(context.level()).filter(|old| old.wish == order.wish);
        let had_arrived = same.is_some_and(|old| old.progress == Progress::Arrived);
        order.progress = context.agent_state.progress_toward(context.shared, destination);
        order.is_patient &= context.shared.target(destination).is_some();
        if order.progress == Progress::Arrived
            && !had_arrived
            && let Some(place) = context.shared.place_of(context.agent_state.agent, destination)
        {
            arrive_at_once(context, place.0)?;
        }
        note_route(context, &mut order, destination)?;
    } else if matches!(order.wish, Wish::Steer(velocity) if velocity != DVec2::ZERO) {
        context.agent_state.set_trapped(None);
    }
    changed_orders(context).give(order);
    Ok(())
}

/// The agent is trapped if a new walk has no route, and else is so no longer.
fn note_route(context: &mut Context, order: &mut Order, destination: Destination) -> Fallible {
    let barred = context.shared.target(destination).filter(|_| order.progress == Progress::Failed);
    context.agent_state.set_trapped(barred.map(|_| destination));
    match barred {
        Some(_) if order.is_patient => steer_body(context, Steering::Waiting)?,
        // Whether the passages still refuse it shows when this step's effects have been committed.
        Some(target) if context.shared.motion.is_only_refused(context.body()?, target) => {
            order.progress = Progress::Walking
        }
        _ => {}
    }
    Ok(())
}

/// Traces the arrival and turns the body, for an agent who is at the place already.
fn arrive_at_once(context: &mut Context, place: u32) -> Fallible {
    if context.shared.tracing {
        context.effect(Effect::Trace(Happening::Arrive { place }));
    }
    match context.shared.program.scene.places[place as usize].orientation {
        Some(direction) => steer_body(context, Steering::Face(direction.into())),
        None => Ok(()),
    }
}

/// The agent's orders, which its body will be told of afresh.
fn changed_orders<'c>(context: &'c mut Context) -> &'c mut Orders {
    context.agent_state.orders_changed = true;
    &mut context.agent_state.orders
}

/// The [`Progress`] of the owner's walk. One that another order has replaced is over, and has succeeded only if
/// it had got there.
pub fn progress(context: &mut Context, to: Target, is_patient: bool) -> Fallible<u64> {
    let owner = context.offset(Register::Owner);
    let own = context.agent_state.orders.of_owner(owner).map(|order| {
        let has_target = |wish| matches!(wish, Wish::Reach(to) if context.shared.target(to).is_some());
        order.is_patient = order.is_patient || is_patient && has_target(order.wish);
        *order
    });
    let progress = match own {
        Some(order @ Order { wish: Wish::Reach(to), .. })
            if order.is_waiting() && context.shared.target(to).is_some() =>
        {
            steer_body(context, Steering::Waiting)?;
            Progress::Walking
        }
        Some(order) => order.progress,
        None => match context.agent_state.progress_toward(context.shared, context.destination(to)?) {
            Progress::Arrived => Progress::Arrived,
            Progress::Walking | Progress::Failed => Progress::Failed,
        },
    };
    Ok(progress as u64)
}

/// Stops the walk of any owner in that part of the root's frame.
pub fn cancel(context: &mut Context, first: u32, end: u32) {
    let owners = context.base + first..context.base + end;
    changed_orders(context).cancel(owners);
}

/// That owner's order now belongs to the running code.
pub fn inherit(context: &mut Context, owner: u32) {
    let heir = context.offset(Register::Owner);
    context.agent_state.orders.hand_over(context.base + owner, heir);
}

pub fn pause(context: &mut Context) {
    let machine = context.offset(Register::Machine);
    changed_orders(context).pause(machine);
}

pub fn resume(context: &mut Context) -> Fallible {
    let machine = context.offset(Register::Machine);
    match context.agent_state.orders.take_paused(machine) {
        Some(order) => give(context, order),
        None => Ok(()),
    }
}

pub fn drop_paused(context: &mut Context) {
    let machine = context.offset(Register::Machine);
    changed_orders(context).take_paused(machine);
}
