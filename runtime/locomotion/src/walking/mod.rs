//! The walking model. A body looks a few seconds ahead and steers sideways, and takes its pace from the headway to those
//! in front and from the density before it. Its pace and its course have inertia. `docs/motion.md` has the rules.
//!
//! A *stride* is a body's displacement in one substep.

mod anticipation;
mod batch;
mod kernel;
mod mover;
mod parameters;
mod progress;
mod senses;
mod showing;
mod walls;
mod wish;
pub mod yielding;

use self::mover::{Job, Scratch};
use self::parameters::{HURRY, MOST_SUBSTEPS, USUAL_SUBSTEP, longest_stride};
use crate::ground::Stairway;
use crate::model::{Chunk, LONGEST_STRIDE, Model, Surroundings};
use crate::view::{View, Want};
use crate::walker::Walker;

pub struct Walking;

impl Model for Walking {
    type Scratch = Scratch;

    fn substeps(&self, dt: f64, top_speed: f32) -> u32 {
        let round_up = |needed: f64| ((needed - 1e-6).ceil() as u32).max(1);
        let least = round_up(dt / USUAL_SUBSTEP - 0.25);
        round_up(f64::from(top_speed * HURRY / LONGEST_STRIDE) * dt)
            .clamp(least, least.saturating_mul(MOST_SUBSTEPS))
    }

    fn longest_stride(&self, speed: f32, seconds: f32) -> f32 {
        longest_stride(speed, seconds)
    }

    #[inline(always)]
    fn show(&self, walker: &Walker, per_second: f32) -> (View, Want) {
        showing::show(walker, per_second)
    }

    fn show_on_stairs(&self, walker: &Walker, stairway: Stairway, view: &mut View, want: &mut Want) {
        showing::show_on_stairs(walker, stairway, view, want);
    }

    fn advance(&self, surroundings: Surroundings, chunk: Chunk, scratch: &mut Scratch) {
        surroundings.instructions.run(Job { surroundings, chunk, scratch });
    }
}
