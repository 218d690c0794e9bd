//! The two parallel passes of routing: new aims before a substep, and the test for arrival after it.

use crowdc_locomotion::{Chunks, Crowd, Model, Slot, Stepper};

use super::navigator::Navigator;
use super::steering;
use crate::ground::PlanGround;
use crate::order::Outcome;

/// The working memory of routing. Nothing in it outlives a substep.
#[derive(Default)]
pub struct Router {
    by_chunk: Vec<Ended>,
}

/// The walks that have ended in one chunk, on cache lines of their own.
#[derive(Default)]
#[repr(align(128))]
struct Ended(Vec<(Slot, Outcome)>);

impl Router {
    /// Gives a new aim to each walker that needs one, in the same pass over the crowd as [`Stepper::show`]. Returns the
    /// highest speed that is wished for.
    pub fn aim_and_show(
        &mut self,
        navigator: Navigator,
        crowd: &mut Crowd,
        stepper: &mut Stepper<impl Model>,
        chunks: Chunks,
        seconds: f32,
    ) -> f32 {
        self.by_chunk.resize_with(chunks.count(), Ended::default);
        stepper.show(
            crowd,
            chunks,
            &PlanGround(navigator),
            seconds,
            &mut self.by_chunk,
            |crowd, walkers, ended| steering::update_aims(navigator, crowd, walkers, &mut ended.0),
        )
    }

    /// Finds the walks that the last substep has ended.
    pub fn check_arrivals(
        &mut self,
        navigator: Navigator,
        crowd: &Crowd,
        stepper: &Stepper<impl Model>,
        dt: f64,
    ) {
        crowdc_jobs::for_each(&mut self.by_chunk, |chunk, ended| {
            for walker in stepper.due(crowd, chunk) {
                navigator.routes.prefetch(walker.slot);
            }
            for walker in stepper.due(crowd, chunk) {
                let goal = navigator.routes.state(walker.slot).goal(crowd);
                match goal {
                    None => ended.0.push((walker.slot, Outcome::Unreachable)),
                    Some(goal) if navigator.has_reached(walker, goal, dt) => {
                        ended.0.push((walker.slot, Outcome::Arrived))
                    }
                    Some(_) => {}
                }
            }
        });
    }

    /// Takes the walks that `aim_and_show` and `check_arrivals` found to have ended.
    pub fn drain_ended(&mut self) -> impl Iterator<Item = (Slot, Outcome)> {
        self.by_chunk.iter_mut().flat_map(|ended| ended.0.drain(..))
    }
}
