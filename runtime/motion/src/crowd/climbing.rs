//! What stairs and belts do to the wishes of those on them.

use super::view::{Scene, View};
use super::walker::{Manners, TOP_SPEED, Walker};
use super::yielding::WALKING;
use crate::plan::Plan;

/// Returns the highest speed that results. The walkers must be in the grid's order, which has the stairs last.
pub fn climb(walkers: &[Walker], plan: &Plan, scene: &mut Scene) -> f32 {
    let mut top_speed = 0.0f32;
    for ((walker, view), want) in walkers.iter().zip(&mut scene.views).zip(&mut scene.wants).rev() {
        let Some(flight) = plan.flight(walker.floor) else { break };
        want.speed = (f64::from(want.speed) * flight.speed_factor).min(TOP_SPEED) as f32;
        // The belt is part of the wish, so that riders keep apart like anybody, also at a crowded landing.
        if let Some(belt) = flight.belt.filter(|_| !walker.manners.has(Manners::CARRIED)) {
            let (own, forward) = (view.wish() * want.speed, flight.mouths[0].inward.as_vec2());
            let velocity = own + forward * (belt.min(TOP_SPEED) as f32 - own.dot(forward).min(0.0));
            *view = View::new(walker, velocity.normalize_or_zero(), view.urge().max(WALKING));
            want.speed = velocity.length();
        }
        top_speed = top_speed.max(want.speed);
    }
    top_speed
}
