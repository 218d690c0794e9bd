//! Agents with types: drawing their attributes, and giving the members of a pattern their parts.

use std::collections::{BTreeMap, BTreeSet};

use crowdc_compiler::agents::Pattern;
use crowdc_compiler::ir::{FunctionId, GlobalWrite};
use crowdc_compiler::program::MachineId;
use crowdc_motion::Location;
use glam::DVec2;
use serde::{Deserialize, Serialize};

use super::hash::Digest;
use super::{Fault, World};
use crate::context::Context;
use crate::effects::Author;
use crate::stage::{Handle, written};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Casting {
    /// By the groups' own agents.
    troupes: BTreeMap<Handle, Troupe>,
    /// The members who have come since their lines' bodies last ran.
    #[serde(skip)]
    newcomers: Vec<(Handle, Seat)>,
    /// Groups' own agents whose members have all left.
    deserted: BTreeSet<Handle>,
}

/// A group that is of a pattern.
#[derive(Clone, Serialize, Deserialize)]
struct Troupe {
    /// The group itself, and then its subgroups, breadth first.
    circles: Vec<Circle>,
    /// The first of them that may have room.
    open: usize,
    /// Whether its own agent is yet to be put among its members.
    is_new: bool,
}

#[derive(Clone, Serialize, Deserialize)]
struct Circle {
    pattern: u32,
    parent: Handle,
    filled: usize,
    /// As far as they may have roles.
    members: Vec<Handle>,
}

/// Where a member belongs in its group.
#[derive(Copy, Clone)]
pub struct Seat {
    pub head: Handle,
    pub parent: Handle,
    pub breed: MachineId,
    circle: usize,
    number: usize,
}

impl Casting {
    pub fn heads(&self) -> usize {
        self.troupes.len()
    }

    pub fn found(&mut self, head: Handle, pattern: u32) {
        let circles = vec![Circle { pattern, parent: head, filled: 0, members: Vec::new() }];
        self.troupes.insert(head, Troupe { circles, open: 0, is_new: true });
    }

    /// Those for whom no subgroup has room are further members of the group itself.
    pub fn next_seat(&self, head: Handle, patterns: &[Pattern]) -> Seat {
        let troupe = &self.troupes[&head];
        let circle = if troupe.open < troupe.circles.len() { troupe.open } else { 0 };
        let Circle { pattern, parent, filled, .. } = troupe.circles[circle];
        Seat { head, parent, breed: patterns[pattern as usize].part(filled).breed, circle, number: filled }
    }

    pub fn take_seat(&mut self, agent: Handle, seat: Seat, patterns: &[Pattern]) {
        let Some(troupe) = self.troupes.get_mut(&seat.head) else { return };
        let circle = &mut troupe.circles[seat.circle];
        let pattern = &patterns[circle.pattern as usize];
        circle.members.extend((circle.filled < pattern.highest).then_some(agent));
        circle.filled += 1;
        troupe.open += usize::from(
            seat.circle == troupe.open && circle.filled >= pattern.highest && pattern.highest > 0,
        );
        let subgroup = |pattern| Circle { pattern, parent: agent, filled: 0, members: Vec::new() };
        troupe.circles.extend(pattern.part(seat.number).leads.map(subgroup));
        self.newcomers.push((agent, seat));
    }

    /// Each group's own agent, with the pattern of it or of a subgroup.
    pub fn patterns(&mut self) -> impl Iterator<Item = (Handle, &mut u32)> {
        self.troupes
            .iter_mut()
            .flat_map(|(&head, troupe)| troupe.circles.iter_mut().map(move |it| (head, &mut it.pattern)))
    }

    pub fn all_patterns(&self) -> impl Iterator<Item = u32> {
        self.troupes.values().flat_map(|troupe| &troupe.circles).map(|circle| circle.pattern)
    }

    pub fn digest(&self, digest: &mut Digest) {
        for (head, troupe) in &self.troupes {
            digest.words(
                [head.id()].into_iter().chain(troupe.circles.iter().map(|circle| circle.filled as u64)),
            );
        }
    }
}

impl World {
    /// Runs code of an agent's type between two steps of deciding, and lands its effects.
    pub(super) fn run_for(&mut self, agent: Handle, function: FunctionId) -> Result<(), Fault> {
        let resident = self.stage.resident_in(agent.slot());
        let (frame, mind) = self.herds[resident.herd as usize].parts(resident.row);
        let mut context = Context::new(&self.stage, mind, &mut self.scribe.desk);
        // A fault is among the effects.
        _ = self.engine.run(function, None, frame, &mut self.scribe.stacks, &mut context);
        if context.mind.orders_changed {
            context.pass_on_orders();
        }
        self.publish(resident.herd, resident.row);
        self.land_now(agent, Author::Herd(resident.herd))
    }

    /// Shows others the attributes that one has now.
    pub(super) fn publish(&mut self, herd: u32, row: u32) {
        let machine = self.stage.machine_of(herd).map(|id| self.stage.program.machine(id));
        let published =
            machine.and_then(|machine| machine.breed.as_ref()).map_or(&[][..], |breed| &breed.published);
        let (frame, words) =
            (self.herds[herd as usize].frame(row), &mut self.stage.rosters[herd as usize].words);
        words[row as usize * published.len()..]
            .iter_mut()
            .zip(published)
            .for_each(|(word, &at)| *word = frame[at as usize]);
    }

    /// Fails with the reason if an integer overflows.
    pub(super) fn write_attribute(
        &mut self,
        agent: Handle,
        attribute: u32,
        word: u32,
        how: GlobalWrite,
        value: u64,
    ) -> Result<(), String> {
        let resident = self.stage.resident_in(agent.slot());
        let Some(first) = self.stage.published_at(&resident, attribute) else { return Ok(()) };
        let shown = &mut self.stage.rosters[resident.herd as usize].words[first + word as usize];
        *shown = written(*shown, how, value)?;
        let herd = &mut self.herds[resident.herd as usize];
        herd.wake(resident.row);
        herd.parts(resident.row).0
            [(self.stage.program.agents.attributes[attribute as usize].1 + word) as usize] = *shown;
        Ok(())
    }

    /// Puts each new group's own agent among its members, and runs the bodies of the newcomers' lines.
    pub(super) fn finish_casting(&mut self) -> Result<(), Fault> {
        let (program, newcomers) = (self.stage.program.clone(), std::mem::take(&mut self.casting.newcomers));
        for together in newcomers.chunk_by(|a, b| a.1.head == b.1.head) {
            let head = together[0].1.head;
            if self.casting.troupes.get_mut(&head).is_some_and(|troupe| std::mem::take(&mut troupe.is_new)) {
                self.centre_head(head, together.iter().map(|&(member, _)| member));
            }
        }
        for (agent, seat) in newcomers {
            let circle = &self.casting.troupes[&seat.head].circles[seat.circle];
            let pattern = &program.agents.patterns[circle.pattern as usize];
            self.scribe.desk.roles.clear();
            self.scribe.desk.roles.extend(
                pattern.roles.iter().map(|&role| circle.members.get(role).copied().unwrap_or_default()),
            );
            pattern.part(seat.number).bodies.iter().try_for_each(|&body| self.run_for(agent, body))?;
        }
        Ok(())
    }

    /// It is where the first of them is, and stays there if their centre is in or behind a wall.
    fn centre_head(&mut self, head: Handle, members: impl ExactSizeIterator<Item = Handle> + Clone) {
        let (motion, body, count) = (&mut self.stage.motion, head.slot(), members.len() as f64);
        let from = motion.location(body);
        let centre = Location::new(
            from.floor,
            members.clone().map(|it| motion.position(it.slot())).sum::<DVec2>() / count,
        );
        let mut neighbours = members.map(|it| motion.location(it.slot())).filter(|it| it.floor == from.floor);
        if motion.fits(centre, motion.radius(body))
            && neighbours.any(|it| motion.is_clear(it, centre.position, 0.0))
        {
            self.set_down(head, centre);
        }
    }

    /// Puts a group's own agent somewhere else.
    pub(super) fn set_down(&mut self, head: Handle, to: Location) {
        let (motion, body) = (&mut self.stage.motion, head.slot());
        motion.set_carried(body, true);
        motion.carry(body, to, self.stage.program.scene.floors[to.floor as usize].height);
        motion.set_carried(body, false);
    }

    /// For one who leaves the world.
    pub(super) fn leave_kin(&mut self, agent: Handle) {
        let Some(kin) = self.stage.kin.get_mut(agent.slot().0 as usize).map(std::mem::take) else { return };
        if kin.head == agent {
            self.casting.troupes.remove(&agent);
            self.stage
                .groups
                .slot_of(kin.group)
                .into_iter()
                .for_each(|group| self.stage.groups[group].agent = None);
        } else if self.stage.resident(kin.head).is_some() {
            let members = &mut self.stage.kin[kin.head.slot().0 as usize].members;
            *members -= 1;
            self.casting.deserted.extend((*members == 0).then_some(kin.head));
        }
    }

    /// A group's own agent leaves after its last member, unless a source has more to come.
    pub(super) fn dismiss_heads(&mut self) {
        let (stage, sources, leavers) = (&self.stage, &self.sources, &mut self.crowd.leavers);
        self.casting.deserted.retain(|&head| {
            let is_deserted = stage.resident(head).is_some() && stage.kin_of(head).members == 0;
            let is_awaiting = sources
                .iter()
                .filter_map(|source| source.parties.front())
                .any(|party| Some(party.0) == stage.group_of(head));
            leavers.extend((is_deserted && !is_awaiting).then_some(head));
            is_deserted && is_awaiting
        });
    }
}
