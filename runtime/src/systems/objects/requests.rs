//! Does what a process asks for, and undoes its waiting.

use crowdc_compiler::ir::Ask;
use crowdc_compiler::objects::{process as words, state};
use crowdc_motion::Location;
use glam::DVec3;

use crate::state::handle::Handle;
use crate::state::objects::Serial;
use crate::state::objects::locks::Things;
use crate::state::objects::process::Awaiting;
use crate::systems::objects::mechanics::Mechanics;

/// An agent whom the crowd keeps from its spot counts as there in the end, if it is within this many metres.
const CROWDED_OUT: f64 = 3.0;
/// How much further off is near enough with each look, in metres, and how often it looks, in seconds.
const GIVING_IN: f64 = 0.1;
const LOOK: f64 = 1.0;
/// In a jam, one begins as if it had looked so often.
const LOOKS_OF_A_JAM: u32 = 4;

impl Mechanics<'_> {
    /// Returns whether it is over already.
    pub fn answer(&mut self, serial: Serial, ask: Ask, words: &[u64]) -> bool {
        let process = self.objects.process(serial);
        let object = process.object;
        let agent = process.agent;
        match ask {
            Ask::Watch | Ask::Acquire | Ask::AcquireAny => {
                _ = process.waiting_since.get_or_insert(self.shared.state.step)
            }
            _ => process.waiting_since = None,
        }
        match ask {
            Ask::GoTo | Ask::GoToLine => self.end_gestures(agent),
            Ask::Watch | Ask::Acquire | Ask::AcquireAny => self.lower_hands(agent),
            Ask::Reach => self.reach(agent, object, words),
            Ask::Hold => self.hold(agent, object, words),
            Ask::Posture => self.take_posture(agent, words[0] as u32),
            _ => {}
        }
        let process = self.objects.process(serial);
        let spot = || DVec3::from([0, 1, 2].map(|axis| f64::from_bits(words[axis])));
        let steps = match ask {
            Ask::Wait => words[0],
            Ask::Wrote | Ask::Reach | Ask::Hold | Ask::Posture => 0,
            Ask::Gesture => {
                if agent != Handle::NONE {
                    let name = words[0] as u32;
                    process.awaiting = Awaiting::Gesture(name);
                    let is_turned = process.facing.is_some();
                    self.tables.note_action(self.shared, self.log, agent, name, Some(words[1]));
                    if !is_turned {
                        self.shared.face_toward(agent, self.shared.object_location(object).position);
                    }
                }
                words[1]
            }
            Ask::Command => {
                self.run_command(object, words[0] as u32, words[1]);
                words[1]
            }
            Ask::Deform => {
                self.glide(object, words[0] as u32, f64::from_bits(words[1]), words[2]);
                words[2]
            }
            Ask::MoveTo => {
                self.travel(serial, spot(), words[3]);
                words[3]
            }
            Ask::GoTo | Ask::GoToLine if agent == Handle::NONE => return true,
            Ask::GoTo => {
                let orientations = &self.shared.object(object).orientations;
                let own = orientations.iter().find(|&&(offset, _)| u64::from(offset) == words[3]);
                process.facing = own.map(|&(_, direction)| direction.into());
                process.has_place = true;
                return self.lead_to(serial, spot());
            }
            Ask::GoToLine => {
                process.facing = None;
                process.has_place = false;
                let line = self.queue_for(serial, &[Things::one(words[0] as u32)]);
                return self.come_to_queue(serial, line);
            }
            Ask::Acquire | Ask::AcquireAny => {
                return self.acquire(serial, Things::list(words), ask == Ask::AcquireAny);
            }
            Ask::Watch => {
                self.watch(serial, words[0] != 0);
                return false;
            }
            Ask::Release => {
                self.objects.sites[object as usize].locks.release(serial, &Things::list(words));
                self.objects.to_serve.insert(object);
                0
            }
            Ask::Attach | Ask::Detach => {
                process.has_attached = ask == Ask::Attach;
                self.set_ride(agent, (ask == Ask::Attach).then_some(object));
                0
            }
            Ask::Uninterrupted => {
                process.is_uninterrupted = true;
                0
            }
        };
        self.objects.schedule(serial, (steps > 0).then(|| self.shared.state.step + steps));
        steps == 0
    }

    pub fn watch(&mut self, serial: Serial, must_poll: bool) {
        let process = self.objects.process(serial);
        let object = process.object;
        process.awaiting = Awaiting::Change;
        if must_poll {
            self.objects.sites[object as usize].testers.insert(serial);
            self.objects.schedule(serial, Some(self.shared.state.step + 1));
        } else {
            self.objects.sites[object as usize].watchers.insert(serial);
        }
    }

    fn lead_to(&mut self, serial: Serial, spot: DVec3) -> bool {
        let process = self.objects.process(serial);
        let to = self.shared.grounded(spot);
        let agent = process.agent;
        let object = process.object;
        match self.objects.moving.ride_of(agent) {
            Some(ride) if ride == object => {
                // With no `ORIENTATION` of its place, a rider faces the way that its object does.
                self.objects.process(serial).facing.get_or_insert(self.shared.axis(object));
                let steps = self.shift_rider(agent, spot);
                self.objects.schedule(serial, (steps > 0).then(|| self.shared.state.step + steps));
                steps == 0
            }
            Some(_) => {
                self.give_up(serial);
                false
            }
            None => {
                let is_coming_out = self.objects.process(serial).is_uninterrupted;
                self.begin_walk(serial, to, is_coming_out);
                let is_jammed = self.objects.sites[object as usize].is_jammed;
                if is_jammed {
                    self.shared.motion.give_precedence(agent.slot());
                }
                self.look_at_walk(serial, to, if is_jammed && !is_coming_out { LOOKS_OF_A_JAM } else { 0 })
            }
        }
    }

    /// Returns whether its agent is near enough.
    pub fn look_at_walk(&mut self, serial: Serial, spot: Location, looks: u32) -> bool {
        let agent = self.objects.process(serial).agent;
        let motion = &self.shared.motion;
        let from = motion.location(agent.slot());
        let distance = from.position.distance(spot.position);
        let is_near =
            from.floor == spot.floor && distance <= CROWDED_OUT && motion.is_clear(from, spot.position, 0.0);
        let looks = if is_near && !motion.is_edging(agent.slot()) { looks.saturating_add(1) } else { 0 };
        self.objects.process(serial).awaiting = Awaiting::Walk(spot, looks);
        let next = self
            .shared
            .soonest(agent, distance - CROWDED_OUT)
            .max(self.shared.state.step + self.shared.period(LOOK));
        self.objects.schedule(serial, Some(next));
        is_near && distance <= GIVING_IN * f64::from(looks)
    }

    fn acquire(&mut self, serial: Serial, things: Vec<Things>, is_any: bool) -> bool {
        let object = self.objects.process(serial).object;
        let claim = self.objects.sites[object as usize].locks.claim(serial, things.clone(), is_any);
        self.objects.process(serial).awaiting = Awaiting::Things(claim, None);
        self.serve_at(object);
        if self.objects.process(serial).awaiting == Awaiting::Nothing {
            return true;
        }
        let line = self.queue_for(serial, &things);
        let process = self.objects.process(serial);
        process.awaiting = Awaiting::Things(claim, line);
        if line.is_some() {
            process.facing = None;
            process.has_place = false;
        }
        if let Some(line) = line {
            self.join_queue(line, claim, serial);
        }
        false
    }

    pub fn serve_waiting(&mut self) {
        while let Some(object) = self.objects.to_serve.pop_first() {
            self.serve_at(object);
        }
    }

    fn serve_at(&mut self, object: u32) {
        for (serial, index) in self.serve_claims(object) {
            self.stop_awaiting(serial);
            self.objects.process(serial).frame[words::ANSWER as usize] = index.into();
            self.wake_process(serial);
        }
        let waiting = self.objects.sites[object as usize].locks.waiting() as u64;
        if self.shared.word(object, state::WAITING) != waiting {
            self.shared.set_word(object, state::WAITING, waiting);
            self.note_change(object);
        }
    }

    pub fn stop_awaiting(&mut self, serial: Serial) {
        self.objects.schedule(serial, None);
        let process = self.objects.process(serial);
        let object = process.object;
        let agent = process.agent;
        process.walk = None;
        match std::mem::replace(&mut process.awaiting, Awaiting::Nothing) {
            Awaiting::Gesture(name) => self.tables.note_action(self.shared, self.log, agent, name, None),
            Awaiting::Change => {
                let site = &mut self.objects.sites[object as usize];
                site.watchers.remove(&serial);
                site.testers.remove(&serial);
            }
            Awaiting::Things(claim, line) => {
                if self.objects.sites[object as usize].locks.withdraw(claim) {
                    self.objects.to_serve.insert(object);
                }
                if let Some(line) = line {
                    self.leave_queue(line, claim);
                }
            }
            _ => {}
        }
    }

    /// Frees all that a process holds.
    pub fn let_go(&mut self, serial: Serial) {
        let object = self.objects.process(serial).object;
        if self.objects.sites[object as usize].locks.release_all(serial) {
            self.objects.to_serve.insert(object);
        }
    }
}
