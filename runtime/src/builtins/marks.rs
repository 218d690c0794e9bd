//! `move_to_mark`: a walk that ends on a point at a given time.
//!
//! In each step it works out the steady speed which, with a last stretch of braking, covers what is left of the route in
//! the time that is left. Until the mark is near, that is only the body's wish. From there on, the body keeps to it exactly.

use crowdc_compiler::ir::{Progress, Register};
use crowdc_motion::{self as motion, Cue};

use crate::builtins::costs::GEOMETRY;
use crate::builtins::types::{Fallible, Target};
use crate::builtins::walking::{order, steer_body};
use crate::engine::context::Context;
use crate::engine::effects::{Effect, Steering};
use crate::state::handle::Destination;
use crate::state::orders::Wish;
use crate::text::Decimal;

/// The usual braking and the hardest, in m/s².
const BRAKING: f64 = 1.5;
const HARD_BRAKING: f64 = 4.0;
/// Nobody hurries to a mark faster than this, unless that is its own speed.
const RUNNING: f64 = 5.0;
/// One who would need less than this share of its own speed sets off later.
const DAWDLING: f64 = 0.8;
/// Until the mark is near, it keeps this much time in hand for those who get in its way.
const SPARE_SECONDS: f64 = 0.3;
const SPARE_SHARE: f64 = 0.1;
/// The mark is near within so many metres.
const NEAR: f64 = 1.5;
/// Shorter distances and times count as none.
const TINY: f64 = 1e-6;

/// How to cover a distance in a given time, and come to rest.
struct Approach {
    distance: f64,
    seconds: f64,
    speed: f64,
    braking: f64,
}

impl Approach {
    fn new(distance: f64, seconds: f64) -> Approach {
        let seconds = seconds.max((2.0 * distance / HARD_BRAKING).sqrt()).max(TINY);
        let braking = BRAKING.max(2.0 * distance / (seconds * seconds));
        let steady = (seconds * seconds - 2.0 * distance / braking).max(0.0).sqrt();
        Approach { distance, seconds, speed: braking * (seconds - steady), braking }
    }

    fn is_braking(&self) -> bool {
        self.braking > BRAKING
    }

    /// The distance that is left after so many seconds.
    fn left_after(&self, seconds: f64) -> f64 {
        let rest = (self.seconds - seconds).max(0.0);
        let left = match rest >= self.speed / self.braking {
            true => self.distance - self.speed * seconds,
            false => self.braking * rest * rest / 2.0,
        };
        left.clamp(0.0, self.distance)
    }
}

/// The running code takes the body, which stands.
pub fn await_cue(context: &mut Context) -> Fallible {
    order(context, Wish::Stand)
}

/// Gives the walk's [`Progress`].
pub fn approach(context: &mut Context, mark: Target, second: f64) -> Fallible<u64> {
    context.on_foot()?;
    if !second.is_finite() {
        return Err(format!("nobody can be on a mark at {} s", Decimal(second)));
    }
    let owner = context.offset(Register::Owner);
    let Some(&mut own) = context.agent_state.orders.of_owner(owner) else {
        return Ok(Progress::Failed as u64);
    };
    let is_overruled = context.agent_state.orders.current().is_some_and(|it| it.level > own.level);
    if own.paused || is_overruled || context.agent_state.is_led {
        return Ok(Progress::Walking as u64);
    }
    let progress = take_step(context, mark, second, own.wish)?;
    if progress != Progress::Walking {
        order(context, Wish::Stand)?;
    }
    Ok(progress as u64)
}

fn take_step(context: &mut Context, mark: Target, second: f64, wish: Wish) -> Fallible<Progress> {
    let (shared, body, from) = (context.shared, context.body()?, context.location()?);
    let (motion, dt) = (&shared.motion, shared.program.scene.dt);
    let Some(to) = shared.target(context.destination(mark)?).map(|it| shared.location_of(it)) else {
        return Ok(Progress::Failed);
    };
    context.charge(16 * GEOMETRY);
    let Some(route) = motion.path_length(from, context.radius(), motion::Target::Spot(to)) else {
        return Ok(Progress::Failed);
    };
    let straight = from.position.distance(to.position);
    let is_near = route.max(straight) <= NEAR && motion.is_clear(from, to.position, 0.0);
    let seconds = second - shared.state.step as f64 * dt;
    if is_near && straight < TINY && seconds <= TINY {
        take_the_mark(context, mark)?;
        return Ok(if seconds > TINY - dt { Progress::Arrived } else { Progress::Failed });
    }
    let approach = if is_near {
        Approach::new(straight, seconds)
    } else {
        // Stairs, slow ground and queues count as the distance that takes as long in the open.
        let effort = motion.travel_time(body, motion::Target::Spot(to)).unwrap_or(0.0) * motion.speed(body);
        Approach::new(route.max(straight).max(effort), seconds - SPARE_SECONDS - SPARE_SHARE * seconds)
    };

    let is_standing = wish == Wish::Stand && motion.velocity(body).length() < 0.05;
    let is_early =
        is_standing && !approach.is_braking() && approach.speed < DAWDLING * context.agent_state.speed;
    if is_near && (!is_early || straight < TINY) {
        let share = approach.left_after(dt) / straight.max(TINY);
        context.effect(Effect::Cue(Cue::StepTo(motion.locate(from, to.position.lerp(from.position, share)))));
        order(context, Wish::Stand)?;
    } else if !is_early {
        context.effect(Effect::Cue(Cue::Pace(approach.speed.min(RUNNING.max(context.agent_state.speed)))));
        order(context, Wish::Reach(Destination::Point(to)))?;
    }
    Ok(Progress::Walking)
}

fn take_the_mark(context: &mut Context, mark: Target) -> Fallible {
    context.effect(Effect::Cue(Cue::Stay));
    let Target::Place(Some(place)) = mark else { return Ok(()) };
    let direction = context.shared.program.scene.places[place.0 as usize].orientation;
    direction.map_or(Ok(()), |direction| steer_body(context, Steering::Face(direction.into())))
}
