//! What changes evenly over time: commands, shapes, objects on their way, and those who ride on them.

use std::collections::BTreeSet;

use crowdc_compiler::objects::{Footprint, state};
use crowdc_motion::Area;
use glam::{DVec3, Vec2};

use crate::layout::area_of;
use crate::state::handle::Handle;
use crate::state::objects::Serial;
use crate::state::objects::moving::Glide;
use crate::systems::objects::mechanics::Mechanics;

/// People step out of the path that an object will take in this many seconds.
const WARNING: f64 = 2.5;

impl Mechanics<'_> {
    /// A command runs from 0 to 1. When one that has run runs again, so has the whole round that it is part
    /// of, as of opening and shutting: the other commands of its parts go back to 0.
    pub fn run_command(&mut self, object: u32, command: u32, steps: u64) {
        let shared = &self.shared;
        let values = &self.objects.moving.values;
        if !values.contains_key(&(object, command)) && shared.float(object, command) > 0.0 {
            let movements = &shared.object(object).movements;
            let parts: BTreeSet<_> =
                movements.iter().filter(|it| it.command == command).map(|it| it.part).collect();
            let round = movements.iter().filter(|it| parts.contains(&it.part));
            for movement in round.filter(|it| !values.contains_key(&(object, it.command))) {
                shared.set_word(object, movement.command, 0f64.to_bits());
            }
        }
        self.glide(object, command, 1.0, steps);
    }

    pub fn glide(&mut self, object: u32, offset: u32, value: f64, steps: u64) {
        let [from, to] = [self.shared.float(object, offset), value].map(DVec3::splat);
        let glide = Glide { from, to, began: self.shared.state.step, steps };
        self.shared.set_word(object, offset, glide.at(self.shared.state.step).x.to_bits());
        self.objects.moving.values.insert((object, offset), glide);
        self.note_change(object);
    }

    /// Sets an object moving, in place of any travel that it is on.
    pub fn travel(&mut self, driver: Serial, shift: DVec3, steps: u64) {
        let object = self.objects.process(driver).object;
        self.objects.moving.drivers.insert(object, driver);
        let glide =
            Glide { from: self.shared.shift(object), to: shift, began: self.shared.state.step, steps };
        self.objects.moving.travels.insert(object, glide);
        self.note_change(object);
    }

    /// Between two steps. It ends any travel that the object is on.
    pub fn put_object(&mut self, object: u32, shift: DVec3) {
        self.objects.moving.travels.remove(&object);
        for (offset, part) in (state::SHIFT..).zip(shift.to_array()) {
            self.shared.set_word(object, offset, part.to_bits());
        }
        self.move_sensors(object);
        self.note_change(object);
        self.update_ground();
        self.carry_riders();
    }

    /// Has the people in the path of a moving object step aside. Until they have, the object stands still, and its
    /// `MoveTo` takes longer.
    fn clear_paths(&mut self) {
        let step = self.shared.state.step;
        for (object, glide) in self.objects.moving.travels.clone() {
            let now = self.shared.shift(object);
            let soon = step + self.shared.period(WARNING);
            let [next, later] = [step, soon].map(|step| (glide.at(step) - now).truncate());
            let mut is_clear = true;
            for area in self.moving_footprints(object, now.with_z(glide.at(step).z)) {
                is_clear &= self.shared.motion.clear_path(&area, next, later);
            }
            for area in self.moving_footprints(object, if is_clear { glide.at(step) } else { now }) {
                self.shared.motion.add_mover(object, &area);
            }
            if !is_clear {
                self.delay_travel(object, glide);
            } else if self.objects.moving.riders.values().any(|&(ride, _)| ride == object) {
                self.objects.sites[object as usize].served_at = step;
            }
        }
    }

    /// The solid footprints that move with an object, as they would lie with that shift.
    fn moving_footprints(&self, object: u32, shift: DVec3) -> Vec<Area> {
        let is_solid =
            |it: &&Footprint| it.condition.is_none_or(|offset| self.shared.word(object, offset) != 0);
        let own =
            self.shared.object(object).footprints.iter().filter(|it| !it.outline.is_fixed).filter(is_solid);
        own.map(|it| area_of(&self.shared.program, &it.outline, shift)).collect()
    }

    fn delay_travel(&mut self, object: u32, glide: Glide) {
        let end = glide.began + glide.steps;
        self.objects.moving.travels.insert(object, Glide { began: glide.began + 1, ..glide });
        let driver = self.objects.moving.drivers.get(&object).copied();
        if let Some(serial) =
            driver.filter(|it| self.objects.processes.get(it).is_some_and(|it| it.due == Some(end)))
        {
            self.objects.schedule(serial, Some(end + 1));
        }
    }

    fn move_legs_of_riders(&mut self) {
        let (step, dt) = (self.shared.state.step, self.shared.program.scene.dt);
        let moving = &mut self.objects.moving;
        moving.strolls.clear();
        for (&rider, (_, offset)) in &moving.riders {
            let velocity = ((offset.at(step) - offset.at(step.saturating_sub(1))).truncate() / dt).as_vec2();
            if velocity != Vec2::ZERO {
                moving.strolls.insert(rider, velocity);
                self.shared.motion.move_legs(rider.slot(), velocity.length());
            }
        }
    }

    pub fn move_things(&mut self) {
        self.clear_paths();
        self.move_legs_of_riders();
        let shared = &self.shared;
        let moving = &mut self.objects.moving;
        let mut changed = Vec::new();
        let mut moved = Vec::new();
        moving.values.retain(|&(object, offset), glide| {
            shared.set_word(object, offset, glide.at(shared.state.step).x.to_bits());
            changed.push(object);
            !glide.is_over(shared.state.step)
        });
        moving.travels.retain(|&object, glide| {
            let shift = (state::SHIFT..).zip(glide.at(shared.state.step).to_array());
            for (offset, part) in shift {
                shared.set_word(object, offset, part.to_bits());
            }
            moved.push(object);
            !glide.is_over(shared.state.step)
        });
        for &object in moved.iter() {
            self.move_sensors(object);
        }
        for object in changed.into_iter().chain(moved) {
            self.note_change(object);
        }
    }

    /// Attaches or detaches an agent for a reaction. Returns false while a process that cannot be interrupted holds
    /// the agent.
    pub fn change_ride(&mut self, agent: Handle, object: Option<u32>) -> bool {
        if self.objects.is_uninterrupted(agent) {
            return false;
        }
        // A rider cannot walk on to another object.
        for serial in self.objects.processes_of(agent) {
            if object.is_some_and(|object| object != self.objects.process(serial).object) {
                self.objects.process(serial).has_attached = false;
                self.give_up(serial);
            }
        }
        self.set_ride(agent, object);
        true
    }

    /// An agent rides on an object from where it stands, or with none steps off.
    pub fn set_ride(&mut self, agent: Handle, object: Option<u32>) {
        if self.shared.resident(agent).is_none() || self.objects.moving.ride_of(agent) == object {
            return;
        }
        let body = agent.slot();
        let step = self.shared.state.step;
        let spot = match self.objects.moving.riders.remove(&agent) {
            Some((old, offset)) => self.shared.object_spot(old) + offset.at(step),
            None => self.shared.motion.position(body).extend(self.shared.motion.height(body)),
        };
        if let Some(object) = object {
            let offset = spot - self.shared.object_spot(object);
            self.objects
                .moving
                .riders
                .insert(agent, (object, Glide { from: offset, to: offset, began: step, steps: 0 }));
        } else {
            self.shared.motion.carry(body, self.shared.grounded(spot), spot.z);
        }
        self.shared.motion.set_carried(body, object.is_some());
        self.lead_body(agent);
    }

    /// A rider goes straight to a spot of its object. Returns how many steps that takes.
    pub fn shift_rider(&mut self, agent: Handle, spot: DVec3) -> u64 {
        // One who wishes to stand still must not hold up a whole lift.
        const SLOWEST: f64 = 0.3;
        let shared = &self.shared;
        let speed = self.tables.agent(self.shared, agent).speed.max(SLOWEST);
        let Some((object, offset)) = self.objects.moving.riders.get_mut(&agent) else { return 0 };
        let from = offset.at(shared.state.step);
        let to = spot - shared.object_spot(*object);
        let steps = if from == to { 0 } else { shared.program.scene.steps(from.distance(to) / speed) };
        *offset = Glide { from, to, began: shared.state.step, steps };
        steps
    }

    pub fn carry_riders(&mut self) {
        for (rider, (object, offset)) in &self.objects.moving.riders {
            let spot = self.shared.object_spot(*object) + offset.at(self.shared.state.step);
            self.shared.motion.carry(rider.slot(), self.shared.grounded(spot), spot.z);
        }
    }
}
