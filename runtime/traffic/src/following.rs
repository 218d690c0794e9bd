//! Moves one vehicle by one substep, by Krauss's car-following model with no dawdling. It reads the others only as they
//! were before, so all can move in parallel.

use crowdc_streets::{Measures, Network};

use crate::crossings::Crossings;
use crate::vehicle::{Leg, Vehicle, Yield};

/// The hardest braking, as a multiple of the comfortable one. A vehicle brakes harder still rather than touch another.
const EMERGENCY: f64 = 2.5;
/// Nobody creeps up to a standing vehicle by less than this many metres.
pub const CREEP: f64 = 0.15;

/// What followers see of a vehicle.
#[derive(Copy, Clone, Default)]
pub struct Seen {
    /// Its odometer at the end of its overhang.
    pub rear: f64,
    pub speed: f32,
    /// In units of 1/16 m/s².
    braking: u8,
}

pub struct Surroundings<'a> {
    pub network: &'a Network,
    pub seen: &'a [Seen],
    pub crossings: &'a Crossings,
    pub now: f64,
    pub dt: f64,
}

impl Seen {
    #[inline]
    pub fn of(vehicle: &Vehicle) -> Seen {
        Seen {
            rear: vehicle.rear() - vehicle.measures.overhang(),
            speed: vehicle.speed as f32,
            braking: (vehicle.measures.braking * 16.0) as u8,
        }
    }

    /// Twice the follower's braking times the metres that it has to stop in.
    #[inline]
    fn reserve(self, follower: &Measures, gap: f64) -> f64 {
        let speed = f64::from(self.speed);
        let own = f64::from(self.braking) / 16.0;
        let share = if own > follower.braking { follower.braking / own } else { 1.0 };
        2.0 * follower.braking * gap + speed * speed * share
    }
}

/// The speed from which a driver who reacts after its headway stops behind a leader that brakes.
#[inline]
pub fn safe_speed(follower: &Measures, gap: f64, leader: Seen) -> f64 {
    speed_for(leader.reserve(follower, gap), follower.braking * follower.headway)
}

/// Solves v² + 2 v `lag` = `reserve`.
#[inline]
fn speed_for(reserve: f64, lag: f64) -> f64 {
    (lag * lag + reserve.max(0.0)).sqrt() - lag
}

/// The speed of one vehicle, while each thing ahead lowers it.
struct Choice<'a> {
    measures: &'a Measures,
    odometer: f64,
    dt: f64,
    speed: f64,
    /// The odometer that it must not pass, however hard it has to brake.
    wall: f64,
}

impl Choice<'_> {
    /// The highest speed up to the present one that is down to `speed` at an odometer.
    #[inline]
    fn slowing_to(&self, speed: f64, odometer: f64) -> f64 {
        let lag = self.measures.braking * self.dt / 2.0;
        let reserve =
            2.0 * self.measures.braking * (odometer - self.odometer).max(0.0) + speed * (speed + 2.0 * lag);
        if self.speed * (self.speed + 2.0 * lag) <= reserve { self.speed } else { speed_for(reserve, lag) }
    }

    #[inline]
    fn stop_by(&mut self, odometer: f64) {
        self.speed = self.slowing_to(0.0, odometer);
    }

    #[inline]
    fn follow(&mut self, leader: Seen, offset: f64, floor: f64) {
        self.wall = self.wall.min(floor.max(leader.rear + offset));
        let gap = leader.rear + offset - self.odometer;
        let lag = self.measures.braking * self.measures.headway.max(self.dt);
        let reserve = leader.reserve(self.measures, gap);
        if self.speed * (self.speed + 2.0 * lag) > reserve || gap < CREEP {
            let is_held = gap < CREEP && leader.speed == 0.0 || gap < 0.0;
            let behind = if is_held { 0.0 } else { speed_for(reserve, lag).min(self.speed) };
            self.speed = if floor > self.odometer { behind.max(self.slowing_to(0.0, floor)) } else { behind };
        }
    }
}

/// Returns whether it has moved.
#[inline]
pub fn advance(vehicle: &mut Vehicle, around: &Surroundings) -> bool {
    let Surroundings { network, seen, dt, .. } = *around;
    let Vehicle { odometer, speed, ref measures, .. } = *vehicle;
    let mut choice =
        Choice { measures, odometer, dt, speed: speed + measures.acceleration * dt, wall: vehicle.limit };
    choice.stop_by(vehicle.limit.min(vehicle.stop_at));
    for leg in &vehicle.legs {
        if let Some(leader) = leg.leader {
            choice.follow(seen[leader.0 as usize], leg.offset, leg.floor);
        }
    }
    if vehicle.is_busy {
        let is_pending = |it: &Yield| seen[it.other.0 as usize].rear < it.until;
        vehicle.yields.retain(is_pending);
        for it in vehicle.yields.iter().chain(vehicle.courtesy.as_deref().filter(|it| around.now < it.until))
        {
            choice.follow(seen[it.other.0 as usize], it.offset, it.floor);
        }
        if let Some(Leg { leader: Some(leader), offset, floor, .. }) =
            vehicle.change.as_ref().map(|it| it.old)
        {
            choice.follow(seen[leader.0 as usize], offset, floor);
        }
        for crossing in
            vehicle.crossings.iter().filter(|it| odometer <= it.from && !around.crossings.is_empty(it.index))
        {
            choice.stop_by(crossing.from);
            choice.wall = choice.wall.min(crossing.from);
        }
    }
    if choice.speed > 0.0 {
        let gentle = speed - measures.braking * dt;
        for leg in &vehicle.legs {
            let track = network.track(leg.track);
            if odometer < leg.start + track.length() {
                let limits = track.bends.iter().filter(|bend| odometer < leg.start + bend.stretch.to);
                let limits =
                    limits.map(|bend| (bend.speed * vehicle.manner.limit_factor.sqrt(), bend.stretch.from));
                for (limit, from) in limits.chain([(vehicle.speed_under(track.limit), 0.0)]) {
                    choice.speed = choice.slowing_to(limit, leg.start + from).max(gentle.min(choice.speed));
                }
            }
        }
    }
    let hardest = speed - EMERGENCY * measures.braking * dt;
    // A stop that is within reach is made exactly.
    let wall = if hardest <= 0.0 { choice.wall.min(vehicle.stop_at) } else { choice.wall };
    let next = (odometer + choice.speed.max(hardest) * dt).min(wall).max(odometer);
    let has_moved = next - odometer > 1e-6 * dt;
    vehicle.speed = if has_moved { (next - odometer) / dt } else { 0.0 };
    if has_moved {
        vehicle.odometer = next;
    }
    vehicle.log.metres += vehicle.odometer - odometer;
    vehicle.log.seconds += dt;
    if vehicle.speed > 0.1 || vehicle.is_parking && vehicle.odometer > vehicle.stop_at - 0.1 {
        vehicle.moved_at = around.now;
    } else {
        vehicle.log.waited += dt;
    }
    has_moved
}
