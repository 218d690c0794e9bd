//! What a step does for held bodies, which the caller moves.
//!
//! A held body takes part in the step like any other, and is then put back. The velocity that it would have had is
//! kept as its wish.

use crowdc_locomotion::{Crowd, Flags, Mode, Slot, Walker, cadence};
use glam::{DVec2, Vec2};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::order::Order;
use crate::routing::orders;
use crate::routing::state::Routes;

/// Others see a held body as moving no faster than this, in metres a second. That adds no substeps to a step.
const FASTEST_SHOWN: f64 = 2.0;

/// By slot.
pub type Holds = FxHashMap<u32, Hold>;

#[derive(Copy, Clone, Serialize, Deserialize)]
pub struct Hold {
    /// Where the body was after the last step.
    pub start: DVec2,
    pub wish: Vec2,
    /// The heading that the caller has set, if any.
    pub heading: Option<Vec2>,
}

impl Hold {
    /// The velocity at which the caller has moved the body since the last step.
    pub fn velocity(&self, walker: &Walker, dt: f64) -> DVec2 {
        (walker.position - self.start) / dt
    }
}

/// Before a step: a firm body with no order steers for this one step, so that the others see it coming.
pub fn show_moves(holds: &Holds, crowd: &mut Crowd, dt: f64) {
    for (&slot, hold) in holds {
        let walker = crowd.walker_mut(Slot(slot));
        if walker.flags.has(Flags::FIRM) && walker.mode == Mode::Stand {
            let velocity = hold.velocity(walker, dt).clamp_length_max(FASTEST_SHOWN);
            orders::obey(walker, Order::Steer(velocity), 0.0);
        }
    }
}

/// After a step: keeps each body's velocity as its wish, and gives it the caller's velocity instead.
pub fn take_wishes(holds: &mut Holds, crowd: &mut Crowd, routes: &Routes, dt: f64) {
    for (&slot, hold) in holds {
        let walker = crowd.walker_mut(Slot(slot));
        let was_shown = walker.mode == Mode::Steer && routes.state(Slot(slot)).order == Order::Stand;
        let velocity = hold.velocity(walker, dt).as_vec2();
        hold.wish = walker.velocity;
        hold.start = walker.position;
        walker.velocity = velocity;
        walker.advance_phase(cadence(velocity.length()) * dt as f32);
        if was_shown {
            walker.stand();
            walker.gait.velocity = velocity.clamp_length_max(FASTEST_SHOWN as f32);
            walker.set_heading(velocity.normalize_or(walker.heading));
        }
        if let Some(heading) = hold.heading {
            walker.set_heading(heading);
        }
    }
}
