//! Who has each crossing: people or vehicles, and never both.

use std::collections::BTreeSet;

use crowdc_streets::{Marking, Network};
use serde::{Deserialize, Serialize};

use crate::signals::SignalState;

/// A crossing is wanted for this many seconds after somebody has asked for it.
const WANTED_FOR: f64 = 1.5;
/// Where there is no zebra, drivers stop for somebody who has waited this long, and leave people so many seconds to
/// step off the kerb.
const COURTESY_AFTER: f64 = 30.0;
const PEOPLES_TURN: f64 = 2.0;
/// People who have waited this long keep their claim for as long again, whoever else wants the crossing.
const OVERDUE: f64 = 60.0;
/// At a signal, people go before those who turn for so many seconds of green.
const HEAD_START: f64 = 4.0;
/// A driver counts as waiting for this many seconds after it has asked.
const AWAITED_FOR: f64 = 1.0;
/// Drivers who have waited too long get a crossing for this many seconds.
const DRIVERS_TURN: f64 = 8.0;

#[derive(Copy, Clone, PartialEq, Serialize, Deserialize)]
enum Use {
    /// Nobody is on it, and nobody can step onto it.
    Shut,
    Open,
    /// Nobody can step onto it, but somebody may still be on it.
    Clearing,
}

#[derive(Copy, Clone, Serialize, Deserialize)]
struct CrossingState {
    used: Use,
    /// Whether people are to have it next.
    is_claimed: bool,
    /// How many permits lead over it.
    permits: u32,
    /// When people began to wait for it, and when they last asked.
    wanted: Option<(f64, f64)>,
    /// Until this time it is the drivers' turn.
    drivers_until: f64,
    /// Until this time a driver wants to pass it.
    awaited_until: f64,
    /// When it was last opened.
    opened: f64,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Crossings {
    all: Vec<CrossingState>,
    /// Those that are wanted, or not shut.
    active: BTreeSet<u32>,
}

impl Crossings {
    /// Anybody may be on any of them.
    pub fn new(network: &Network) -> Crossings {
        let state = CrossingState {
            used: Use::Clearing,
            is_claimed: false,
            permits: 0,
            wanted: None,
            drivers_until: 0.0,
            awaited_until: 0.0,
            opened: 0.0,
        };
        Crossings {
            all: vec![state; network.crossings.len()],
            active: (0..network.crossings.len() as u32).collect(),
        }
    }

    pub fn count(&self) -> usize {
        self.all.len()
    }

    #[inline]
    pub fn is_open(&self, index: u32) -> bool {
        self.all[index as usize].used == Use::Open
    }

    pub fn open(&self) -> impl Iterator<Item = u32> {
        self.active.iter().copied().filter(|&index| self.is_open(index))
    }

    #[inline]
    pub fn is_empty(&self, index: u32) -> bool {
        self.all[index as usize].used == Use::Shut
    }

    #[inline]
    pub fn prefetch(&self, index: u32) {
        crowdc_jobs::prefetch(&self.all[index as usize].used);
    }

    pub fn admits_vehicles(&self, index: u32) -> bool {
        self.is_empty(index) && !self.all[index as usize].is_claimed
    }

    pub fn is_wanted(&self, index: u32) -> bool {
        self.all[index as usize].wanted.is_some()
    }

    pub fn ask(&mut self, index: u32, now: f64) {
        let wanted = &mut self.all[index as usize].wanted;
        if wanted.is_none() {
            self.active.insert(index);
        }
        wanted.get_or_insert((now, now)).1 = now;
    }

    /// Somebody has been put on it.
    pub fn disturb(&mut self, index: u32) {
        if self.is_empty(index) {
            self.all[index as usize].used = Use::Clearing;
            self.active.insert(index);
        }
    }

    /// A driver is coming up to it, or would pass it now but for people.
    pub fn await_passage(&mut self, index: u32, now: f64) {
        self.all[index as usize].awaited_until = now + AWAITED_FOR;
    }

    pub fn give_to_drivers(&mut self, index: u32, now: f64) {
        self.all[index as usize].drivers_until = now + DRIVERS_TURN;
    }

    pub fn count_permit(&mut self, index: u32, change: i32) {
        let permits = &mut self.all[index as usize].permits;
        *permits = permits.saturating_add_signed(change);
    }

    /// `dt` is the time since this was last done.
    pub fn update(
        &mut self,
        network: &Network,
        signals: &mut [SignalState],
        [now, dt]: [f64; 2],
        is_occupied: impl Fn(u32) -> bool,
    ) {
        self.active.retain(|&index| {
            let (crossing, state) = (&network.crossings[index as usize], &mut self.all[index as usize]);
            state.wanted = state.wanted.filter(|&(_, last)| now - last < WANTED_FOR + dt);
            let has_waited = |seconds: f64| state.wanted.is_some_and(|(since, _)| now - since > seconds);
            // Those who were there before the green get their turn, however late the last vehicle is off it.
            let lets_walk = |(signal, phases): (u32, u32)| {
                let signal = &signals[signal as usize];
                signal.is_in(phases) && (!signal.is_clearing(now) || has_waited(now - signal.since))
            };
            let may_walk = crossing.signal.is_none_or(lets_walk);
            if let Some((signal, phases)) = crossing.signal.filter(|_| !may_walk && state.wanted.is_some()) {
                signals[signal as usize].call(phases);
            }
            let is_peoples_turn = state.used == Use::Open && now - state.opened < PEOPLES_TURN;
            let is_overdue =
                |since: f64| (now - since) % (2.0 * OVERDUE) > OVERDUE && (may_walk || state.is_claimed);
            let since = state.wanted.map(|it| it.0);
            let since = since.filter(|&since| {
                may_walk && now >= state.drivers_until || is_peoples_turn || is_overdue(since)
            });
            let has_priority = match crossing.signal {
                Some((signal, _)) if now - signals[signal as usize].since < HEAD_START => true,
                None if crossing.marking == Marking::Zebra => true,
                _ if state.used == Use::Open => is_peoples_turn,
                _ => has_waited(COURTESY_AFTER),
            };
            state.is_claimed = since.is_some() && has_priority;
            state.used = match state.used {
                _ if since.is_some()
                    && state.permits == 0
                    && (has_priority || now >= state.awaited_until) =>
                {
                    if state.used != Use::Open {
                        state.opened = now;
                    }
                    state.wanted = state.wanted.map(|(_, last)| (now, last));
                    Use::Open
                }
                Use::Open | Use::Clearing if is_occupied(index) => Use::Clearing,
                _ => Use::Shut,
            };
            state.wanted.is_some() || state.used != Use::Shut
        });
    }
}
