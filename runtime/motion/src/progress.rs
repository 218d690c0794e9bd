//! How a body's last step compares with walking freely.

use crowdc_locomotion::{Flags, Ground, Mode, Slot};
use glam::Vec2;

use crate::ground::PlanGround;
use crate::motion::Motion;

/// A body this near its aim, in metres, may have just walked past it.
const AT_THE_AIM: f32 = 0.3;

#[derive(Copy, Clone, Debug, PartialEq)]
pub struct Progress {
    /// The way that the body wants to go, of unit length.
    pub direction: Vec2,
    /// The share of the step that others have cost it. It is above 1 if they have pushed it back, and below 0 if on.
    pub lost_share: f32,
}

impl Motion {
    /// Returns `None` for a body that wants to stand, or that is carried or held.
    pub fn progress(&self, slot: Slot) -> Option<Progress> {
        let walker = self.crowd.walker(slot);
        let is_moved = walker.flags.has(Flags::CARRIED) || walker.flags.has(Flags::HELD);
        if is_moved || walker.mode == Mode::Stand || walker.is_setting_out() {
            return None;
        }
        let to_aim = (walker.aim - walker.position).as_vec2();
        let direction = match walker.mode {
            Mode::Steer => walker.aim.as_vec2(),
            _ if to_aim.length() < AT_THE_AIM => walker.velocity.normalize_or(walker.heading),
            _ => to_aim.normalize(),
        };
        let ground = PlanGround(self.navigator());
        let speed = f64::from(walker.speed);
        let free_speed = match ground.stairway(walker.floor) {
            Some(stairway) => {
                let is_backward = direction.dot(stairway.direction) < 0.0;
                speed * stairway.speed_factors[usize::from(is_backward)] + stairway.belt.unwrap_or(0.0)
            }
            None => speed * ground.speed_factor(walker, direction),
        };
        // Starting and turning are part of a free walk.
        let is_alone = !walker.gait.is_among_others && walker.gait.density == 0.0 && !walker.is_held_up();
        let lost_share =
            if is_alone { 0.0 } else { 1.0 - walker.velocity.dot(direction) / free_speed as f32 };
        (free_speed > 1e-6).then_some(Progress { direction, lost_share })
    }
}
