//! What makes a route take longer than its length: queues at openings, standing crowds, and slow or costly ground.
//!
//! The serialised names are part of the snapshot format.

mod gatherings;
pub mod openings;
mod standoffs;

use crowdc_locomotion::{Crowd, Walker};
use crowdc_navigation::cost_areas::CostAreas;
use crowdc_navigation::plan::Plan;
use serde::{Deserialize, Serialize};

use self::openings::Openings;

/// Standing crowds are found once in a round of this many seconds.
const ROUND: f64 = 2.0;
/// Each walker weighs its route once in so many rounds.
const ROUNDS_PER_TURN: u32 = 3;
/// How often in a round the flow through each opening is measured.
const MEASUREMENTS: u32 = 4;
/// In a passage that is too narrow for two, the same crowd goes first for so many rounds.
const ROUNDS_PER_ERA: u32 = 150;
const WHOLE_ROUND: f64 = (1u64 << 32) as f64;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Hindrances {
    /// The part of the round that has gone, in units of 2⁻³², and the part of that which the last substep took.
    phase: u32,
    advance: u32,
    rounds: u32,
    pub openings: Openings,
    pub standing_crowds: CostAreas,
    /// Standing crowds in which some wait to get through an opening.
    pub queues: CostAreas,
    /// The places with a surface of their own. The caller saves those.
    #[serde(skip)]
    pub surfaces: CostAreas,
}

impl Hindrances {
    #[inline]
    pub fn exist(&self) -> bool {
        !(self.openings.is_empty()
            && self.standing_crowds.is_empty()
            && self.queues.is_empty()
            && self.surfaces.is_empty())
    }

    /// Whether it is a walker's turn to weigh its route.
    #[inline]
    pub fn is_turn_of(&self, walker: &Walker) -> bool {
        // Its hash gives it a moment in the round, and one round in every few.
        let hash = walker.id_hash();
        let (phase, has_wrapped) = self.phase.overflowing_add(hash);
        let round = self.rounds.wrapping_add(has_wrapped.into()).wrapping_add(hash >> 4);
        (phase <= self.advance) && round.is_multiple_of(ROUNDS_PER_TURN)
    }

    /// Call this before each substep.
    pub fn survey(&mut self, plan: &Plan, crowd: &mut Crowd, has_walls: bool) {
        let is_due = self.phase.wrapping_mul(MEASUREMENTS) <= self.advance.saturating_mul(MEASUREMENTS);
        if is_due && has_walls {
            standoffs::settle(plan, crowd, self.rounds / ROUNDS_PER_ERA);
            let seconds = ROUND * (f64::from(self.advance) / WHOLE_ROUND).max(1.0 / f64::from(MEASUREMENTS));
            self.openings.measure(crowd, seconds);
        }
        if self.phase <= self.advance {
            self.rounds = self.rounds.wrapping_add(1);
            [self.standing_crowds, self.queues] = gatherings::find(crowd, !self.openings.is_empty());
        }
    }

    /// Call this after each substep.
    pub fn pass_time(&mut self, seconds: f64) {
        self.advance = (seconds / ROUND * WHOLE_ROUND) as u32;
        self.phase = self.phase.wrapping_add(self.advance).wrapping_add(1);
    }
}
