//! What each signal shows. A plan only names the next phase, so every change has its amber and its all-red.

use crowdc_streets::{Network, Signal, TrackId};
use serde::{Deserialize, Serialize};

use crate::state::{Claim, State};

/// The seconds for which all have red between two phases.
const ALL_RED: f64 = 2.0;
/// Under the signal's own plan, people start to cross only in the first so many seconds of a phase, if another is wanted.
const WALK: f64 = 6.0;
/// A green is kept for up to so many more seconds for a driver whom people have held since an earlier one.
const OVERTIME: f64 = 45.0;
/// A green that nobody uses can end after so many seconds. It is in use for so many after a driver has said so.
const LEAST_GREEN: f64 = 6.0;
const EXTENSION: f64 = 2.0;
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
    /// Whether a script has taken it over from its own plan.
    pub is_scripted: bool,
    /// A bit for each phase that somebody has asked for since it last had green.
    calls: u32,
    /// Until this time the green is in use.
    used_until: f64,
    /// Whether the green may run into overtime.
    #[serde(default)]
    is_owed: bool,
}

impl SignalState {
    pub(crate) fn new(now: f64) -> SignalState {
        SignalState {
            phase: 0,
            next: None,
            since: now,
            is_scripted: false,
            calls: 0,
            used_until: 0.0,
            is_owed: false,
        }
    }

    /// Somebody waits for any of those phases, or comes up to it.
    pub(crate) fn call(&mut self, phases: u32) {
        if self.calls & phases == 0 {
            self.calls |= self.first_of(phases).map_or(0, |phase| 1 << phase);
        }
    }

    pub(crate) fn extend_green(&mut self, now: f64) {
        self.used_until = now + EXTENSION;
    }

    pub(crate) fn allow_overtime(&mut self) {
        self.is_owed = true;
    }

    /// For a phase that has no green, the least seconds until it can have.
    pub(crate) fn least_wait(&self, signal: &Signal, now: f64) -> f64 {
        signal.amber + ALL_RED - if self.next.is_some() { now - self.since } else { 0.0 }
    }

    /// Of the others among those phases, the one whose turn comes first.
    fn first_of(&self, phases: u32) -> Option<u8> {
        let others = if self.next.is_some() { phases } else { phases & !(1 << self.phase) };
        let turns = others.rotate_right(u32::from(self.phase) + 1).trailing_zeros();
        (others != 0).then(|| ((u32::from(self.phase) + 1 + turns) % u32::BITS) as u8)
    }

    #[inline]
    pub(crate) fn pass_time(&mut self, signal: &Signal, now: f64) {
        let age = now - self.since + TOLERANCE;
        match self.next {
            Some(next) if age >= signal.amber + ALL_RED => {
                *self = SignalState {
                    phase: next,
                    next: None,
                    since: now,
                    calls: self.calls & !(1 << next),
                    is_owed: false,
                    ..*self
                }
            }
            None if !self.is_scripted && self.calls != 0 && age >= LEAST_GREEN => {
                let longest =
                    signal.phases[usize::from(self.phase)].green + if self.is_owed { OVERTIME } else { 0.0 };
                let is_over = now > self.used_until || age >= longest;
                if let Some(phase) = self.first_of(self.calls).filter(|_| is_over) {
                    self.change_to(phase, now);
                }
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

    /// Whether one of some phases has green. Each has a bit.
    pub(crate) fn is_in(&self, phases: u32) -> bool {
        self.next.is_none() && phases >> self.phase & 1 != 0
    }

    /// Whether it is too late in the green for people to start.
    pub(crate) fn is_clearing(&self, now: f64) -> bool {
        !self.is_scripted && self.calls != 0 && now - self.since > WALK
    }
}

/// How many vehicles have no permit yet and are within so many metres of the line, and how many crossings are wanted, of
/// those that a phase lets go.
pub fn demand(network: &Network, state: &State, signal: &Signal, phase: u8, range: f64) -> usize {
    let waits = |&lane: &TrackId| {
        let track = network.track(lane);
        let line = track.bays.last().map_or(track.length(), |bay| bay.to);
        let is_near = |claim: &&Claim| {
            state.vehicles[claim.vehicle].odometer - claim.start > line - range
                && state.reach_of(**claim) < track.length()
        };
        state.claims(lane).iter().filter(is_near).count()
    };
    let is_wanted = |&&index: &&u32| {
        network.crossings[index as usize].signal.is_some_and(|it| it.1 >> phase & 1 != 0)
            && state.crossings.is_wanted(index)
    };
    signal.phases[usize::from(phase)].lanes.iter().map(waits).sum::<usize>()
        + signal.crossings.iter().filter(is_wanted).count()
}
