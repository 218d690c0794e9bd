//! Draws from the caller's own random stream.

use crowdc_motion::PlaceId;
use glam::DVec2;

use crate::builtins::caller::needed;
use crate::builtins::costs::GEOMETRY;
use crate::builtins::places::tagged;
use crate::builtins::types::{Fallible, Place, Tag};
use crate::engine::context::Context;
use crate::text::Decimal;

builtins!(
    /// Evenly between `a` and `b`.
    #[effect(Draws)]
    fn uniform(context: &mut Context, a: f64, b: f64) -> f64 {
        context.agent_state.random.between([a, b])
    }

    /// From a normal distribution.
    #[effect(Draws)]
    fn normal(context: &mut Context, mean: f64, sd: f64) -> f64 {
        mean + sd * context.agent_state.random.normal()
    }

    /// From a lognormal distribution, with that mean and standard deviation of the value itself.
    #[effect(Draws)]
    fn lognormal(context: &mut Context, mean: f64, sd: f64) -> Fallible<f64> {
        if mean.is_nan() || mean <= 0.0 {
            return Err(format!("the mean of `lognormal` must be above 0, not {}", Decimal(mean)));
        }
        let variance_of_log = libm::log1p((sd / mean) * (sd / mean));
        let deviation = variance_of_log.sqrt() * context.agent_state.random.normal();
        Ok(mean * libm::exp(deviation - variance_of_log / 2.0))
    }

    /// From an exponential distribution.
    #[effect(Draws)]
    fn exponential(context: &mut Context, mean: f64) -> f64 {
        mean * context.agent_state.random.exponential()
    }

    /// True with probability `p`.
    #[effect(Draws)]
    fn chance(context: &mut Context, p: f64) -> bool {
        draw(context) < p
    }

    /// Evenly from `low` to `high`, both included.
    #[effect(Draws)]
    fn random_int(context: &mut Context, low: i64, high: i64) -> Fallible<i64> {
        if low > high {
            return Err(format!("there is no integer from {low} to {high}"));
        }
        Ok(low.wrapping_add_unsigned(context.agent_state.random.up_to(high.abs_diff(low))))
    }

    /// Any place with the tag.
    #[effect(Draws)]
    fn random_place(context: &mut Context, t: Tag) -> Place {
        let places = tagged(context.shared, t);
        let last = places.len().checked_sub(1)?;
        Some(PlaceId(places[context.agent_state.random.up_to(last as u64) as usize]))
    }

    /// A point of the place that is clear of walls.
    #[effect(Draws)]
    fn random_point(context: &mut Context, p: Place) -> Fallible<DVec2> {
        let place = needed(p)?;
        let motion = &context.shared.motion;
        context.charge(GEOMETRY);
        let point = motion.random_point(place, context.radius(), &mut || draw(context));
        if !context.shared.program.scene.is_flat() {
            // A vec has no floor, so the agent remembers which one this point is on.
            **context.agent_state.drawn_point.get_or_insert_default() = motion.beside(place, point);
        }
        Ok(point)
    }
);

/// From 0 up to 1.
pub fn draw(context: &mut Context) -> f64 {
    context.agent_state.random.unit()
}
