//! What each signal shows. A plan only names the next phase, so every change has its amber and its all-red.

use crowdc_streets::Signal;
use serde::{Deserialize, Serialize};

/// The seconds for which all have red between two phases.
const ALL_RED: f64 = 2.0;
/// Under the fixed-time plan, nobody steps onto a crossing in the last so many seconds of a phase.
const LAST_WALK: f64 = 4.0;
/// Times that differ by less are the same, so that a plan does not slip by a step.
const TOLERANCE: f64 = 1e-6;

#[derive(Copy, Clone, Debug, PartialEq, Eq)]
pub enum Light {
    Red,
    Amber,
    Green,
}

#[derive(Copy, Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SignalState {
    /// The phase that has green, or has had it last.
    pub phase: u8,
    /// The phase that it is changing to.
    pub next: Option<u8>,
    /// When the green began, or the change.
    pub since: f64,
    /// Whether a script has taken it over from the fixed-time plan.
    pub is_scripted: bool,
}

impl SignalState {
    pub(crate) fn new(now: f64) -> SignalState {
        SignalState { phase: 0, next: None, since: now, is_scripted: false }
    }

    #[inline]
    pub(crate) fn pass_time(&mut self, signal: &Signal, now: f64) {
        let age = now - self.since + TOLERANCE;
        match self.next {
            Some(next) if age >= signal.amber + ALL_RED => {
                *self = SignalState { phase: next, next: None, since: now, ..*self }
            }
            None if !self.is_scripted && age >= signal.phases[usize::from(self.phase)].green => {
                self.change_to(((usize::from(self.phase) + 1) % signal.phases.len()) as u8, now)
            }
            _ => {}
        }
    }

    pub(crate) fn change_to(&mut self, phase: u8, now: f64) {
        if self.next.is_none() && phase != self.phase {
            self.since = now;
        }
        self.next = Some(phase).filter(|_| self.next.is_some() || phase != self.phase);
    }

    #[inline]
    pub fn light(&self, signal: &Signal, phase: u8, now: f64) -> Light {
        match self.next {
            _ if phase != self.phase => Light::Red,
            None => Light::Green,
            Some(_) if now - self.since < signal.amber => Light::Amber,
            Some(_) => Light::Red,
        }
    }

    /// `phases` has a bit for each in which people may cross.
    pub(crate) fn lets_walk(&self, signal: &Signal, phases: u32, now: f64) -> bool {
        let is_ending = || {
            !self.is_scripted
                && signal.phases.len() > 1
                && now - self.since > signal.phases[usize::from(self.phase)].green - LAST_WALK
        };
        self.next.is_none() && phases >> self.phase & 1 != 0 && !is_ending()
    }
}
