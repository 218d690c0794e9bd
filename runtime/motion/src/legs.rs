//! What a body's legs are doing, for those who animate it.

use crowdc_locomotion::{Slot, cadence};
use glam::Vec2;

use crate::motion::Motion;

impl Motion {
    /// How far the legs are through a cycle of two steps, from 0 up to 1.
    pub fn phase(&self, slot: Slot) -> f32 {
        self.crowd.walker(slot).cycle_share()
    }

    /// The velocity of the last step, less that of an escalator.
    pub fn walking_velocity(&self, slot: Slot) -> Vec2 {
        let walker = self.crowd.walker(slot);
        let belt = self.plan().flight(walker.floor).and_then(|it| Some(it.mouths[0].inward * it.belt?));
        walker.velocity - belt.unwrap_or_default().as_vec2()
    }

    /// A carried body has walked at that speed for a step, on what carries it.
    pub fn move_legs(&mut self, slot: Slot, speed: f32) {
        self.crowd.walker_mut(slot).advance_phase(cadence(speed) * self.dt as f32);
    }
}
