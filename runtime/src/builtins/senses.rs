//! What an agent sees.

use crate::builtins::costs::GEOMETRY;
use crate::builtins::types::{Fallible, Target};
use crate::engine::context::Context;
use crate::state::sight::is_in_field;

builtins!(
    /// Whether it is in range, in a field of view that wide, and hidden by nothing.
    #[effect(Reads)]
    #[defaults(range = f64::INFINITY, degrees = 360.0)]
    fn can_see(context: &Context, to: Target, range: f64, degrees: f64) -> Fallible<bool> {
        let shared = context.shared;
        let to = context.destination(to)?;
        let body = context.body()?;
        context.charge(GEOMETRY);
        let Some(target) = shared.target(to) else { return Ok(false) };
        let [own, other] = [shared.motion.eye_of(body), shared.eye_at(target)];
        let offset = other.location.position - own.location.position;
        Ok(offset.length() <= range
            && is_in_field(shared.motion.heading(body), offset, degrees)
            && shared.sees(own, other))
    }
);
