//! The three machines of `scenes/`, written in Rust with the same checks on integers.

use crowdc_motion::{Body, Layout, Motion, Slot};
use glam::DVec2;

/// Where everybody stands, and the queries that scripts have of that.
pub struct Ground {
    pub motion: Motion,
    /// The answer of `neighbours`, nearest first.
    pub found: Vec<(f64, Slot)>,
}

impl Ground {
    pub fn new(positions: &[[f64; 2]]) -> Ground {
        let mut motion = Motion::new(&Layout::default(), 0.1).expect("it is an open plane");
        for (id, &position) in (1..).zip(positions) {
            motion.add(0, Body { id, position: position.into(), radius: 0.2, speed: 1.34 });
        }
        motion.step();
        motion.step();
        Ground { motion, found: Vec::new() }
    }

    pub fn count(&self, own: Slot, range: f64) -> u32 {
        self.motion.count_around(own, range)
    }

    pub fn neighbours(&mut self, own: Slot, range: f64) {
        self.motion.list_around(own, range, &mut self.found);
        self.found.sort_unstable_by_key(|&(squared, slot)| (squared.to_bits(), slot.0));
    }
}

pub trait Machine {
    const NAME: &str;
    const SCRIPT: &str;
    /// The one whose sum shows that all did the same work.
    const VARIABLE: &str;

    fn new(id: i64) -> Self;
    /// Nothing, after an overflow.
    fn decide(&mut self, step: i64, ground: &mut Ground) -> Option<()>;
    fn variable(&self) -> f64;
}

pub struct Clerk {
    state: u8,
    phase: i64,
    served: i64,
    load: f64,
}

impl Machine for Clerk {
    const NAME: &str = "guards";
    const SCRIPT: &str = include_str!("../scenes/guards.hpts");
    const VARIABLE: &str = "load";

    fn new(id: i64) -> Clerk {
        Clerk { state: 0, phase: id % 64, served: 0, load: 0.0 }
    }

    fn decide(&mut self, step: i64, _: &mut Ground) -> Option<()> {
        let Clerk { state, phase, served, load } = *self;
        self.state = match state {
            _ if step == 0 => 0,
            0 if phase == 63 && served > 5 || step % 500 == 499 && load < 1.0 => 3,
            0 if load > 6.0 && phase < 32 || load > 9.0 => 2,
            0 if phase > 20 && phase < 24 && load < 8.0 || phase == 50 && served % 3 == 0 => 1,
            1 if load > 10.0 || load > 7.0 && phase % 8 == 0 => 2,
            1 if phase == 1 && served % 7 == 6 && load > 2.0 => 3,
            1 if phase > 56 && served % 2 == 0 || phase < 4 && served % 2 == 1 => {
                self.served = served.checked_add(1)?;
                0
            }
            2 if load < 2.0 && phase == 13 => 1,
            2 if load < 0.5 || load < 3.0 && phase > 60 => 0,
            3 if load > 4.0 && phase < 8 => 2,
            3 if phase == 30 || phase == 31 && served % 2 == 0 => 0,
            same => same,
        };
        match self.state {
            1 => self.load += 0.125,
            2 => self.load -= 0.25,
            _ => {}
        }
        self.phase = phase.checked_add(7)? % 64;
        Some(())
    }

    fn variable(&self) -> f64 {
        self.load
    }
}

pub struct Gazer {
    slot: Slot,
    is_wary: bool,
    unease: f64,
}

impl Machine for Gazer {
    const NAME: &str = "neighbours";
    const SCRIPT: &str = include_str!("../scenes/neighbours.hpts");
    const VARIABLE: &str = "unease";

    fn new(id: i64) -> Gazer {
        Gazer { slot: Slot(id as u32 - 1), is_wary: false, unease: 0.0 }
    }

    fn decide(&mut self, step: i64, ground: &mut Ground) -> Option<()> {
        if step > 0 {
            self.is_wary = if self.is_wary {
                ground.count(self.slot, 1.2) >= 5
            } else {
                ground.count(self.slot, 2.5) > 19
            };
        }
        if self.is_wary {
            self.unease += 0.25;
        }
        ground.neighbours(self.slot, 1.6);
        let own = ground.motion.position(self.slot);
        let push: DVec2 = ground.found.iter().map(|&(_, other)| own - ground.motion.position(other)).sum();
        self.unease = self.unease * 0.5 + push.length();
        Some(())
    }

    fn variable(&self) -> f64 {
        self.unease
    }
}

pub struct Temper {
    state: u8,
    noise: i64,
    energy: f64,
    anger: f64,
    patience: f64,
    drift: DVec2,
}

impl Machine for Temper {
    const NAME: &str = "arithmetic";
    const SCRIPT: &str = include_str!("../scenes/arithmetic.hpts");
    const VARIABLE: &str = "energy";

    fn new(id: i64) -> Temper {
        Temper { state: 0, noise: id, energy: 1.0, anger: 0.0, patience: 0.5, drift: DVec2::ZERO }
    }

    fn decide(&mut self, step: i64, _: &mut Ground) -> Option<()> {
        let Temper { state, noise, energy, anger, patience, drift } = *self;
        self.state = match state {
            _ if step == 0 => 0,
            0 if anger > 0.3 && energy > 0.5 || noise % 97 == 0 => 1,
            1 if anger * energy > 0.5 || patience < 0.1 => 2,
            1 if patience > 0.8 && anger < 0.4 || energy < 0.3 => 0,
            2 if energy < 0.2 || anger < 0.2 => 3,
            3 if energy > 0.7 && drift.dot(drift) < 1.0 => 0,
            same => same,
        };
        (self.energy, self.anger) = match self.state {
            0 => ((energy + 0.02).min(1.0), anger * 0.95 + 0.04 * (1.0 - patience)),
            1 => (energy - 0.005, anger + (0.03 * (1.0 - patience) + 0.01 * drift.x.abs())),
            2 => ((1..=4).fold(energy, |energy, i| energy - 0.01 * anger / f64::from(i)), anger * 0.99),
            _ => (energy + 0.03 * (1.0 - energy), anger * 0.8),
        };
        self.noise = noise.checked_mul(1_103_515_245)?.checked_add(12_345)? % 2_147_483_648;
        let push = self.noise as f64 / 2_147_483_648.0 - 0.5;
        self.drift = drift * 0.9 + DVec2::new(push, self.energy - self.anger) * 0.1;
        self.patience =
            (patience + 0.02 * push - 0.01 * self.anger * self.drift.length() + 0.002).clamp(0.0, 1.0);
        Some(())
    }

    fn variable(&self) -> f64 {
        self.energy
    }
}
