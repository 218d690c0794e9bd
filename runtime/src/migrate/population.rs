//! Migrates globals, sources, and the other references of the state to an edited program.

use std::collections::BTreeSet;

use crowdc_compiler::Program;
use crowdc_compiler::crowd::Trait;

use crate::migrate::frames::Relocation;
use crate::migrate::id_map::IdMap;
use crate::migrate::losses::Holder;
use crate::state::Saved;
use crate::state::errors::{Culprit, Interruption};
use crate::state::focus::Focus;
use crate::state::handle::Handle;
use crate::state::log::Lost;
use crate::state::shared::Words;

/// A declared group's new slot, its old traits, each as it was and in the new numbers, and its new ones.
type Traits = (u32, Vec<(Trait, Option<Trait>)>, Vec<Trait>);

impl IdMap {
    /// The members of the groups that the edit takes out, and those groups' own agents.
    pub fn leavers(&mut self, saved: &Saved) -> BTreeSet<Handle> {
        let mut leavers = BTreeSet::new();
        for group in saved.shared.groups.0.iter().filter(|group| group.value != 0) {
            if let Some(family) = group.name.family.filter(|&family| self.family(family).is_none()) {
                leavers.extend(group.members.iter().chain(&group.agent));
                if group.name.ordinal == 0 {
                    self.note(format!(
                        "`{}` has been taken out, and its members with it",
                        self.old.groups[family as usize].name
                    ));
                }
            }
        }
        leavers
    }

    /// Returns the indices of the globals that must get their first values.
    pub fn migrate_globals(&mut self, globals: &mut Words) -> Vec<u64> {
        let layouts = [Program::GLOBALS; 2];
        let mut new = vec![0; self.program.size_of(Program::GLOBALS)];
        self.losses.holder = Holder::Globals;
        let known = self.losses.all.len();
        self.migrate_frame(layouts, &globals.to_vec(), &mut new, &mut Relocation::default());
        self.losses.holder = Holder::Nobody;
        // Constants, and the scene's arrays, get their values anew.
        let is_variable =
            |key: &str| self.program.globals.iter().any(|(name, is_constant)| name == key && !is_constant);
        let mut found = self.losses.all.split_off(known);
        found.retain(|loss| matches!(&loss.lost, Lost::Variable { variable, .. } if is_variable(variable)));
        self.losses.all.append(&mut found);
        *globals = Words::new(self.program.with_scene_arrays(new));
        let all = (0..).zip(self.program.globals.clone());
        all.filter(|(_, (name, is_constant))| *is_constant || !self.keeps_field(layouts, name))
            .map(|(index, _)| index)
            .collect()
    }

    /// Migrates the references that lie outside tables, groups and objects.
    pub fn migrate_references(
        &mut self,
        saved: &mut Saved,
        leavers: &BTreeSet<Handle>,
    ) -> Result<(), String> {
        for (head, pattern) in saved.systems.population.patterns.patterns() {
            match self.patterns[*pattern as usize] {
                Some(new) => *pattern = new,
                None if leavers.contains(&head) => {}
                None => {
                    return Err(format!(
                        "`{}` still has members, and this takes that pattern away",
                        self.old.patterns[*pattern as usize]
                    ));
                }
            }
        }
        for slot in saved.shared.residents.iter_mut().flat_map(|resident| &mut resident.group) {
            *slot = self.slot(*slot);
        }
        for kin in saved.shared.kin.iter_mut() {
            kin.group = self.group_value(kin.group);
        }
        // The parts of regions are numbered on from the places.
        let keeps_parts = self.is_same_ground && self.old.places == self.new.places;
        let sites: usize = self.program.scene.places.iter().map(|it| it.parts.len().max(1)).sum();
        saved.bodies.renumber(
            |place| self.place_id(place).or((keeps_parts && (place.0 as usize) < sites).then_some(place)),
            |tag| self.place_set(tag),
            |owner| self.object(owner),
        );
        saved.closed = saved.closed.iter().filter_map(|&place| self.place_id(place)).collect();
        let surfaces = saved.shared.surfaces.iter();
        saved.shared.surfaces =
            surfaces.filter_map(|(&place, &set)| Some((self.place(place)?, set))).collect();
        saved.shared.broadcasts.to_all.renumber(|event| self.event(event));
        saved.shared.broadcasts.sendings.retain_mut(|sending| self.migrate_sending(sending));
        saved.shared.broadcasts.arriving =
            saved.shared.broadcasts.arriving.iter().filter_map(|&event| self.event(event)).collect();
        saved.systems.foci.all.retain_mut(|(focus, _)| match focus {
            Focus::Place(place) => self.place_id(*place).map(|new| *place = new).is_some(),
            Focus::Object(object) => self.object(*object).map(|new| *object = new).is_some(),
            Focus::Point(_) | Focus::Agent(_) | Focus::Outside(_) => true,
        });
        if let Some(interruption) = &mut saved.interruption {
            self.migrate_interruption(interruption);
        }
        let owed = &mut saved.systems.population.fleets.replacements;
        let is_a_fleet = |&family: &u32| self.program.scene.groups[family as usize].vehicles.is_some();
        *owed =
            std::mem::take(owed).into_iter().filter_map(|old| self.family(old)).filter(is_a_fleet).collect();
        self.migrate_sources(saved)
    }

    fn migrate_interruption(&self, Interruption { failed, rules, .. }: &mut Interruption) {
        let renumber = |(culprit, committed)| match culprit {
            Culprit::Scenario(old) => {
                Some((Culprit::Scenario((*self.scenarios.get(old as usize)?)?), committed))
            }
            _ => Some((culprit, committed)),
        };
        *failed = std::mem::take(failed).into_iter().filter_map(renumber).collect();
        if let Some(cursor) = rules {
            cursor.group = self.slot(cursor.group);
            cursor.event = self.event(cursor.event).unwrap_or(0);
        }
    }

    fn migrate_sources(&mut self, saved: &mut Saved) -> Result<(), String> {
        let now = saved.shared.step as f64 * self.new.dt;
        let live = std::mem::take(&mut saved.systems.population.sources);
        let spent = std::mem::take(&mut saved.systems.population.spent_sources);
        for (mut source, was_spent) in
            live.into_iter().map(|it| (it, false)).chain(spent.into_iter().map(|it| (it, true)))
        {
            let Some(family) = self.family(source.group as u32) else { continue };
            let group = &self.program.scene.groups[family as usize];
            let rate = match group.rate.clone() {
                Some(rate) => rate,
                None if was_spent => continue,
                None => return Err(format!("`{}` has more members to come, so it needs a RATE", group.name)),
            };
            for (slot, _) in source.parties.iter_mut() {
                *slot = self.slot(*slot);
            }
            if let Some((first, _)) = &mut source.coming {
                *first = self.nearest_location(*first);
            }
            source.change_rate(rate, self.old.groups[source.group].rate, now);
            source.group = family as usize;
            if was_spent && source.is_spent(&self.program.scene, saved.shared.step) {
                saved.systems.population.spent_sources.push(source);
                continue;
            }
            if was_spent {
                source.reopen(now);
            }
            saved.systems.population.sources.push(source);
        }
        for (old, was) in (0..).zip(self.old.groups.clone()).filter(|(_, was)| was.rate == 0.0) {
            if self
                .family(old)
                .map(|new| &self.new.groups[new as usize])
                .is_some_and(|is| (is.size, is.rate) != (was.size, 0.0))
            {
                self.note(format!(
                    "`{}` is there already; for another SIZE or a RATE, take it out and declare it again",
                    was.name
                ));
            }
        }
        Ok(())
    }

    pub fn traits(&mut self) -> Result<Vec<Traits>, String> {
        // Two amounts with one text are the same amount, so the new traits go through a map too.
        let program = std::mem::take(&mut self.program);
        let mut plain = IdMap::between(self.new.clone(), self.new.clone(), program)?;
        let new_traits: Vec<Vec<_>> = (self.new.groups.iter())
            .map(|group| group.traits.iter().filter_map(|it| plain.given_trait(it)).collect())
            .collect();
        self.program = plain.program;

        let mut all = Vec::new();
        for (old, group) in (0..).zip(self.old.groups.clone()) {
            let Some(family) = self.family(old) else { continue };
            let was =
                group.traits.into_iter().map(|given| (given.clone(), self.given_trait(&given))).collect();
            all.push((family, was, new_traits[family as usize].clone()));
        }
        Ok(all)
    }
}
