//! Plans a vehicle's passage to the next bay, and grants or refuses the permit for it.

use crowdc_streets::{Kind, Network, Role, Stretch, TrackId};
use smallvec::SmallVec;

use crate::claims::SAME;
use crate::following::Seen;
use crate::signals::Light;
use crate::state::{Claim, State};
use crate::vehicle::{CrossingAhead, Hold, Leg, Vehicle, VehicleId, Yield};

/// A passage has at most so many tracks.
const LONGEST: usize = 64;
/// What a vehicle tells others holds for so many seconds, which is longer than it takes to look round again.
pub const NOTICE: f64 = 0.8;
/// One who gives way wants the seconds that it takes to pass at `CLEARING_SPEED`, and so many more.
const SAFETY_GAP: f64 = 2.2;
const CLEARING_SPEED: f64 = 4.5;
/// After so many seconds of waiting, a driver is let over a crossing, is left the next room, and is let in.
const PATIENCE_WITH_PEOPLE: f64 = 8.0;
const PATIENCE_FOR_ROOM: f64 = 15.0;
const PATIENCE_WITH_PRIORITY: f64 = 45.0;
/// A passage of over so many metres leads through a tangle of roads. For so many seconds, a driver takes no permit there
/// behind one who stands in it, or is so many metres short of where they meet.
const TANGLE: f64 = 130.0;
const PATIENCE_IN_A_TANGLE: f64 = 120.0;
const FAR_OFF: f64 = 50.0;
/// One who gives way lets those who have priority start first, for so many seconds of green.
const HEAD_START: f64 = 0.7;
/// A driver who is within so many seconds of the line keeps its signal green.
const USES_GREEN: f64 = 4.0;
/// One whom people have held for so many seconds keeps it green for longer.
const OWED_GREEN: f64 = 30.0;

pub struct Passage {
    /// From the vehicle's last lane on, each with the odometer at its start.
    pub tracks: SmallVec<[(TrackId, f64); 4]>,
    /// On the last of them. With none, the vehicle leaves the map there.
    pub bay: Option<Stretch>,
    /// How many turns of the route it takes.
    pub turns_taken: usize,
    /// Whether it leaves the route.
    pub strays: bool,
}

/// Of the turns from a lane, that which is as good as `wanted`.
pub fn turn_like(network: &Network, kind: Kind, lane: TrackId, wanted: TrackId) -> Option<TrackId> {
    let target = network.track(wanted).next[0];
    let turns = network.track(lane).next.iter().map(|&turn| (turn, network.track(turn)));
    let alike =
        turns.filter(|(_, track)| track.kinds.has(kind) && network.are_side_by_side(track.next[0], target));
    alike.min_by_key(|(_, track)| track.next[0].abs_diff(target)).map(|(turn, _)| turn)
}

/// The first turn of the way from a lane to the nearest bay or exit, by the turns that pass a test.
fn turn_to_a_bay(
    network: &Network,
    vehicle: &Vehicle,
    lane: TrackId,
    may_take: impl Fn(TrackId) -> bool,
) -> Option<TrackId> {
    let turns_from = |lane: TrackId| network.track(lane).next.iter().copied().filter(|&turn| may_take(turn));
    let mut ways: SmallVec<[_; 16]> =
        turns_from(lane).map(|turn| (turn, network.track(turn).next[0])).collect();
    for at in 0..LONGEST {
        let &(first, end) = ways.get(at)?;
        let has_a_bay = network.track(end).bays_for(vehicle.measures.length).next().is_some();
        if has_a_bay || network.is_exit_for(end, vehicle.measures.kind) {
            return Some(first);
        }
        for next in turns_from(end).map(|turn| network.track(turn).next[0]) {
            if ways.iter().all(|way| way.1 != next) {
                ways.push((first, next));
            }
        }
    }
    None
}

impl Passage {
    /// Returns `None` if every way on is closed.
    pub fn plan(network: &Network, closed: &[bool], vehicle: &Vehicle) -> Option<Passage> {
        let astray = || Some(Passage { strays: true, ..Passage::along(network, closed, vehicle, &[])? });
        Passage::along(network, closed, vehicle, &vehicle.journey.route).or_else(astray)
    }

    fn along(network: &Network, closed: &[bool], vehicle: &Vehicle, route: &[TrackId]) -> Option<Passage> {
        let Leg { track: mut lane, mut start, .. } = *vehicle.lane();
        let kind = vehicle.measures.kind;
        let mut passage = Passage {
            tracks: SmallVec::from_slice(&[(lane, start)]),
            bay: None,
            turns_taken: 0,
            strays: false,
        };
        let mut route = route.iter().rev();
        while passage.tracks.len() < LONGEST {
            let track = network.track(lane);
            passage.bay =
                track.bays_for(vehicle.measures.length).find(|bay| start + bay.from > vehicle.limit);
            if passage.bay.is_some() || network.is_exit_for(lane, kind) {
                return Some(passage);
            }
            let is_open = |&turn: &TrackId| network.track(turn).kinds.has(kind) && !closed[turn as usize];
            let wanted = route.next().filter(|_| !passage.strays);
            let planned = wanted.and_then(|&wanted| turn_like(network, kind, lane, wanted)).filter(is_open);
            passage.turns_taken += usize::from(planned.is_some());
            passage.strays |= wanted.is_some() && planned.is_none();
            let is_new = |turn: TrackId| {
                is_open(&turn) && passage.tracks.iter().all(|it| it.0 != network.track(turn).next[0])
            };
            let turn = match planned {
                // It cannot claim a lane twice.
                Some(turn) => Some(turn).filter(|&turn| is_new(turn))?,
                None => turn_to_a_bay(network, vehicle, lane, is_new)?,
            };
            start += track.length();
            passage.tracks.push((turn, start));
            start += network.track(turn).length();
            lane = network.track(turn).next[0];
            passage.tracks.push((lane, start));
        }
        None
    }

    /// With its phase. Only the first counts, since two might never have green together.
    pub fn signal(&self, network: &Network) -> Option<(u32, u8)> {
        self.tracks.iter().find_map(|&(track, _)| match network.track(track).role {
            Role::Turn { signal, .. } => signal,
            Role::Lane { .. } => None,
        })
    }

    fn end(&self) -> f64 {
        self.bay.map_or(f64::INFINITY, |bay| self.tracks[self.tracks.len() - 1].1 + bay.to)
    }
}

/// One vehicle's request for one passage.
pub struct Request<'a> {
    pub network: &'a Network,
    pub state: &'a mut State,
    pub id: VehicleId,
    pub passage: Passage,
}

impl Request<'_> {
    fn vehicle(&self) -> &Vehicle {
        &self.state.vehicles[self.id]
    }

    fn covers(&self, odometer: f64) -> bool {
        (self.vehicle().limit - SAME..self.passage.end()).contains(&odometer)
    }

    /// The seconds in which the front could be at an odometer.
    fn time_to(&self, odometer: f64) -> f64 {
        time_to(self.vehicle(), odometer, self.vehicle().wished_speed(self.network))
    }

    /// Gives the seconds that it has had green.
    pub fn check_signal(&mut self) -> Result<f64, Hold> {
        let Some((index, phase)) = self.passage.signal(self.network) else { return Ok(f64::INFINITY) };
        let Vehicle { hold, waited, limit, .. } = *self.vehicle();
        let (now, uses_green) = (self.state.now, hold != Hold::NoRoom && self.time_to(limit) < USES_GREEN);
        let state = &mut self.state.signals[index as usize];
        if !state.is_in(1 << phase) {
            state.call(1 << phase);
        } else if uses_green {
            state.extend_green(now);
            if hold == Hold::People && waited > OWED_GREEN {
                state.allow_overtime();
            }
        }
        let (signal, state) = (&self.network.signals[index as usize], &self.state.signals[index as usize]);
        let (vehicle, age) = (self.vehicle(), self.state.now - state.since);
        match state.light(signal, phase, self.state.now) {
            Light::Green => Ok(age),
            // One who has waited to turn across the traffic does so when that stops.
            Light::Amber if vehicle.hold == Hold::Priority && vehicle.speed < 1.0 => Ok(f64::INFINITY),
            Light::Amber if vehicle.manner.runs_amber && age + self.time_to(vehicle.limit) < signal.amber => {
                Ok(f64::INFINITY)
            }
            Light::Amber | Light::Red => Err(Hold::Signal),
        }
    }

    /// Tells those who must give way when the vehicle will be at each turn.
    pub fn announce(&mut self) {
        let now = self.state.now;
        for at in (1..self.passage.tracks.len()).step_by(2) {
            let (turn, start) = self.passage.tracks[at];
            self.state.tracks[turn as usize].expected = Some((now + self.time_to(start), now + NOTICE));
        }
    }

    pub fn check_room(&self) -> Result<(), Hold> {
        let vehicle = self.vehicle();
        let is_free = |(at, &(lane, start)): (usize, &(TrackId, f64))| {
            let bay = self.passage.bay.filter(|_| at + 1 == self.passage.tracks.len());
            let Some(rank) = self.state.rank(lane, self.id) else {
                return self.state.admits(self.network, lane, bay, vehicle);
            };
            // It may be on its way to a later bay of its own lane, but cannot claim a lane twice.
            at == 0
                && self.state.is_clear(
                    &self.state.claims(lane)[..rank],
                    bay,
                    self.network.track(lane).length().min(self.passage.end() - start),
                    vehicle,
                )
        };
        if self.passage.tracks.iter().enumerate().step_by(2).all(is_free) {
            Ok(())
        } else {
            Err(Hold::NoRoom)
        }
    }

    /// The seconds that it has waited, or that somebody has who waits for it.
    fn urgency(&self) -> f64 {
        self.vehicle().waited.max(self.state.call_on(self.vehicle().lane().track))
    }

    /// After a while, others must leave it the room that comes free. If it is `held_otherwise`, that takes longer.
    pub fn call_for_room(&mut self, held_otherwise: bool) {
        let waited = self.urgency();
        if waited > PATIENCE_FOR_ROOM * if held_otherwise { 4.0 } else { 1.0 } && !self.is_behind_another() {
            for &(lane, _) in self.passage.tracks.iter().step_by(2).skip(1) {
                self.state.call(lane, waited);
            }
        }
    }

    /// The seconds for which a driver who stands at a red light need not look again.
    pub fn least_wait(&self) -> f64 {
        let wait = |(index, _): (u32, u8)| {
            self.state.signals[index as usize]
                .least_wait(&self.network.signals[index as usize], self.state.now)
        };
        // A call for room must be renewed.
        let is_idle = self.vehicle().speed == 0.0 && self.urgency() < PATIENCE_FOR_ROOM;
        self.passage.signal(self.network).filter(|_| is_idle).map_or(0.0, wait)
    }

    /// Whether somebody in a later bay of its lane must go first. Its call would keep that one from the same room.
    fn is_behind_another(&self) -> bool {
        let lane = self.vehicle().lane();
        lane.leader.is_some_and(|leader| self.state.vehicles[leader].lane().track == lane.track)
    }

    fn crossings(&self) -> SmallVec<[CrossingAhead; 4]> {
        let measures = &self.vehicle().measures;
        let mut all = SmallVec::new();
        for &(track, start) in &self.passage.tracks {
            for &(index, stretch) in
                self.network.track(track).crossings.iter().filter(|it| self.covers(start + it.1.from))
            {
                all.push(CrossingAhead {
                    index,
                    from: (start + stretch.from - measures.overhang()).max(self.vehicle().limit),
                    // A large vehicle is clear of it once it is in its bay.
                    until: start + stretch.to + measures.length + measures.overhang().min(0.9),
                });
            }
        }
        all
    }

    /// People who must wait for a gap see it coming.
    pub fn approach_crossings(&mut self) {
        self.crossings().iter().for_each(|it| self.state.crossings.await_passage(it.index, self.state.now));
    }

    pub fn check_crossings(&mut self) -> Result<(), Hold> {
        let crossings = self.crossings();
        // People get their turn again if somebody stays on a crossing.
        if self.vehicle().waited % (3.0 * PATIENCE_WITH_PEOPLE) > PATIENCE_WITH_PEOPLE {
            crossings.iter().for_each(|it| self.state.crossings.give_to_drivers(it.index, self.state.now));
        }
        if crossings.iter().all(|it| self.state.crossings.admits_vehicles(it.index)) {
            Ok(())
        } else {
            crossings.iter().for_each(|it| self.state.crossings.await_passage(it.index, self.state.now));
            Err(Hold::People)
        }
    }

    /// Whom it would have to let go first.
    fn yields(&self) -> Vec<Yield> {
        let vehicle = self.vehicle();
        let mut yields = Vec::new();
        for &(track, start) in &self.passage.tracks {
            for conflict in self
                .network
                .track(track)
                .conflicts
                .iter()
                .filter(|it| self.covers(start + f64::from(it.start)))
            {
                for &claim in
                    self.state.claims(conflict.other).iter().filter(|claim| claim.vehicle != self.id)
                {
                    let other = &self.state.vehicles[claim.vehicle];
                    if self.state.reach_of(claim) < f64::from(conflict.other_start) {
                        break;
                    }
                    let Some(overlap) =
                        conflict.between(vehicle.measures.kind.size(), other.measures.kind.size())
                    else {
                        continue;
                    };
                    let end = claim.start + f64::from(overlap.other_end);
                    // Once it is in its bay it is clear, even if it cannot draw its overhang in.
                    let until = end - (other.measures.overhang() - 0.9).max(0.0);
                    if Seen::of(other).rear < until {
                        let own_start = start - vehicle.measures.overhang();
                        yields.push(Yield {
                            other: claim.vehicle,
                            offset: own_start - claim.start + f64::from(overlap.shift),
                            floor: (own_start + f64::from(overlap.start)).max(vehicle.limit),
                            until,
                        });
                    }
                }
            }
        }
        yields
    }

    /// `green` is how long its signal has had green. Gives the yields of the permit.
    pub fn check_priority(&self, green: f64) -> Result<Vec<Yield>, Hold> {
        let (vehicle, now) = (self.vehicle(), self.state.now);
        let yields = self.yields();
        // A permit that could not be used soon would only hold up those who could go.
        let is_held_up = |it: &Yield| {
            let other = &self.state.vehicles[it.other];
            other.speed < 1.0 && !other.yields.is_empty() || it.floor - it.offset - other.odometer > FAR_OFF
        };
        let is_a_tangle = self.passage.tracks[self.passage.tracks.len() - 1].1 - vehicle.limit > TANGLE;
        if is_a_tangle && vehicle.waited < PATIENCE_IN_A_TANGLE && yields.iter().any(is_held_up) {
            return Err(Hold::Priority);
        }
        let held_for = yields.iter().map(|it| {
            let other = &self.state.vehicles[it.other];
            let clear = (it.floor - it.offset).min(it.until) + other.measures.length;
            time_to(other, clear, other.speed.max(CLEARING_SPEED))
        });
        let held_for = held_for.fold(0.0, f64::max);
        let gap = SAFETY_GAP + vehicle.measures.length / CLEARING_SPEED;
        for &(track, start) in self.passage.tracks.iter().filter(|_| vehicle.waited < PATIENCE_WITH_PRIORITY)
        {
            for conflict in self.network.track(track).conflicts.iter().filter(|it| it.gives_way) {
                let expected = self.state.tracks[conflict.other as usize].expected.filter(|it| now < it.1);
                let size = vehicle.measures.kind.size();
                let Some(overlap) =
                    conflict.between(size, size).or(conflict.between(size, crowdc_streets::Size::Small))
                else {
                    continue;
                };
                let is_too_near = |(arrival, _)| {
                    arrival < now + self.time_to(start + f64::from(overlap.start)).max(held_for) + gap
                };
                let is_oncoming = || match [track, conflict.other].map(|it| self.network.track(it).role) {
                    [Role::Turn { signal: own, .. }, Role::Turn { signal, .. }] => own == signal,
                    _ => false,
                };
                if expected.is_some_and(is_too_near) || green < HEAD_START && is_oncoming() {
                    return Err(Hold::Priority);
                }
            }
        }
        Ok(yields)
    }

    pub fn grant(self, yields: Vec<Yield>) {
        let crossings = self.crossings();
        let Request { state, id, passage, .. } = self;
        let vehicle = &mut state.vehicles[id];
        let old_limit = vehicle.limit;
        vehicle.limit = passage.end();
        let last_start = passage.tracks[passage.tracks.len() - 1].1;
        vehicle.in_bay_at =
            passage.bay.map_or(f64::INFINITY, |bay| last_start + bay.from + vehicle.measures.length);
        vehicle.yields.extend(yields);
        vehicle.crossings.extend_from_slice(&crossings);
        let gap = vehicle.measures.overhang() * 2.0 + 1.0;
        for crossing in crossings {
            state.crossings.count_permit(crossing.index, 1);
        }
        for &(track, start) in &passage.tracks[1..] {
            state.vehicles[id].legs.push(Leg {
                track,
                start,
                leader: None,
                offset: 0.0,
                floor: old_limit.max(start - gap - 2.0),
            });
            state.claim(track, state.claims(track).len(), Claim { vehicle: id, is_leaving: false, start });
        }
    }
}

/// The seconds in which a vehicle's front could be at an odometer, at up to that speed.
pub fn time_to(vehicle: &Vehicle, odometer: f64, top_speed: f64) -> f64 {
    let (metres, speed, acceleration) =
        ((odometer - vehicle.odometer).max(0.0), vehicle.speed, vehicle.measures.acceleration);
    let top_speed = top_speed.max(speed).max(0.1);
    let reached = (speed * speed + 2.0 * acceleration * metres).sqrt().min(top_speed);
    let speeding_up = (reached * reached - speed * speed) / (2.0 * acceleration);
    (reached - speed) / acceleration + (metres - speeding_up) / top_speed
}
