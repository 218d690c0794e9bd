//! Phase 4: effects land, in the order of ids.

use crowdc_compiler::ir::Audience;

use super::arrivals::Newcomer;
use super::{Fault, World};
use crate::effects::{Batch, Effect, Effects, Steering};
use crate::mail::Letter;
use crate::stage::Handle;

/// Buffers that are used again in each step.
#[derive(Default)]
pub struct Landing {
    /// Each worker's.
    effects: Vec<Effects>,
    /// With the worker that has its effects.
    batches: Vec<(Batch, usize)>,
    leavers: Vec<Handle>,
}

impl World {
    pub(super) fn land(&mut self) -> Result<(), Fault> {
        let mut landing = std::mem::take(&mut self.landing);
        landing.effects.resize_with(self.workers.len(), Effects::default);
        for (index, (worker, effects)) in self.workers.iter_mut().zip(&mut landing.effects).enumerate() {
            effects.clear();
            std::mem::swap(&mut worker.desk.effects, effects);
            landing.batches.extend(effects.batches.drain(..).map(|batch| (batch, index)));
        }
        landing.batches.sort_unstable_by_key(|(batch, _)| (batch.agent, batch.herd));
        self.stage.mail.clear_arrivals();
        self.call_sources();

        for (batch, worker) in landing.batches.drain(..) {
            let effects = &landing.effects[worker];
            for effect in &effects.list[batch.effects.clone()] {
                self.land_one(effect, &batch, effects, &mut landing.leavers)?;
            }
        }
        for &(slot, steering) in landing.effects.iter().flat_map(|effects| &effects.steerings) {
            match steering {
                Steering::Order(order) => self.stage.motion.order(slot, order),
                Steering::Speed(speed) => self.stage.motion.set_speed(slot, speed),
                Steering::Face(direction) => self.stage.motion.face(slot, direction),
            }
        }
        // Who comes and goes changes last, so that all else lands on the world that was seen.
        landing.leavers.drain(..).for_each(|agent| self.remove_agent(agent));
        self.landing = landing;
        self.run_sources()?;
        self.admit_newcomers();
        Ok(())
    }

    fn land_one(
        &mut self,
        effect: &Effect,
        from: &Batch,
        effects: &Effects,
        leavers: &mut Vec<Handle>,
    ) -> Result<(), Fault> {
        match *effect {
            Effect::Print(ref line) => self.printed.push_str(&effects.text[line.clone()]),
            Effect::Trace(happening) => self.record(from.agent.id(), happening),
            Effect::WriteGlobal { offset, how, value, origin } => {
                self.stage
                    .write_global(offset as usize, how, value)
                    .map_err(|why| self.fault_of(from, origin, why))?;
            }
            Effect::Send { event, audience, detail } => self.send(from, event, audience, detail),
            Effect::Spawn { machine, ref arguments, at, origin } => {
                let newcomer = Newcomer::new(&self.stage, machine, &effects.words[arguments.clone()], at);
                self.announce(newcomer).map_err(|why| self.fault_of(from, origin, why))?;
            }
            Effect::Leave => leavers.push(from.agent),
            Effect::SetClosed(place, closed) => {
                if std::mem::replace(&mut self.closed[place.0 as usize], closed) != closed {
                    self.stage.motion.set_closed(place, closed);
                }
            }
            Effect::Finish => self.is_finished = true,
            Effect::Fault(ref why, origin) => return Err(self.fault_of(from, origin, why.clone())),
        }
        Ok(())
    }

    fn send(&mut self, from: &Batch, event: u32, audience: Audience, detail: u64) {
        let letter = self.stage.mail.letter(event, from.agent, self.stage.step + 1);
        self.sources.iter_mut().for_each(|source| source.hear(event));
        let World { stage, herds, .. } = self;
        let mut hand_to = |agent: Handle, letter: Letter| {
            if let Some(resident) = stage.resident(agent) {
                herds[resident.herd as usize].wake(resident.row).receive(letter);
            }
        };
        let group = stage.resident(from.agent).and_then(|resident| resident.group);
        match (audience, group) {
            (Audience::All, _) => stage.mail.send_to_all(letter),
            (Audience::Group, Some(group)) => stage.mail.send_to_group(group as usize, letter),
            (Audience::Own | Audience::Group, _) if from.agent == Handle::NONE => {
                herds[from.herd as usize].wake(0).receive(letter)
            }
            (Audience::Own | Audience::Group, _) => hand_to(from.agent, letter),
            (Audience::Agent, _) => hand_to(Handle(detail), letter),
            (Audience::Within, _) => {
                stage.others_within(from.agent, f64::from_bits(detail), |_, other| hand_to(other, letter))
            }
        }
    }
}
