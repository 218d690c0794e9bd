//! Migrates objects and their processes to an edited program.
//!
//! An object whose declarations or running behaviours have changed is *reset*: it keeps its variables, and its
//! processes begin again. If one of those could not undo what it had half done, the object is as good as new.

use std::mem::{replace, take};

use crowdc_compiler::objects::{RoutineId, process as words, state};
use crowdc_motion::{Layout, Target};

use crate::error::Fault;
use crate::migrate::frames::Relocation;
use crate::migrate::id_map::IdMap;
use crate::migrate::losses::Holder;
use crate::migrate::schema::Schema;
use crate::state::handle::Handle;
use crate::state::objects::process::{Awaiting, Cause, Process};
use crate::state::objects::{ObjectSite, Objects};
use crate::state::orders::Wish;
use crate::state::shared::Words;
use crate::systems::objects::Processes;

/// What is left to do when the world has its new program.
#[derive(Default)]
pub struct Unfinished {
    /// The objects whose `DoAlways` must begin.
    restarted: Vec<u32>,
    /// The objects with first values to draw, each with the words that must stay as they are.
    undrawn: Vec<(u32, Vec<(u32, u64)>)>,
    /// The objects with a variable that has taken a new first value.
    changed: Vec<u32>,
    /// The agents of the processes that are gone, each with whether it must step off.
    released: Vec<(Handle, bool)>,
}

impl Objects {
    /// Whether they can be the objects of that schema.
    pub fn fits(&self, schema: &Schema) -> bool {
        let fits = |process: &Process| {
            let has_frame = |routine: &RoutineId| {
                schema.holds(schema.routines[routine.0 as usize].layout, process.frame.len())
            };
            (process.object as usize) < self.sites.len()
                && process.routines.iter().all(|routine| (routine.0 as usize) < schema.routines.len())
                && (!process.has_begun() || process.routines.first().is_some_and(has_frame))
        };
        let is_running = |serial| self.processes.contains_key(&serial);
        self.sites.len() == schema.objects.len()
            && self.sites.iter().all(|site| site.locks.fit(schema.object_words.len(), is_running))
            && self.gates.count_no_more_than(self.processes.len())
            && self.processes.values().chain(self.operations.iter().map(|(_, process)| process)).all(fits)
    }

    /// The agents who are in a process.
    pub fn agents(&self) -> impl Iterator<Item = Handle> {
        self.processes.values().map(|process| process.agent).filter(|&agent| agent != Handle::NONE)
    }

    /// By old object: its new number, unless it is reset or gone.
    pub fn kept(&self, id_map: &mut IdMap) -> Vec<Option<u32>> {
        let keep = |(object, site): (u32, &ObjectSite)| {
            let (new, moved) = id_map.same_object(object)?;
            let is_gliding = self.moving.values.range((object, moved)..=(object, u32::MAX)).next().is_some();
            (!is_gliding && !site.locks.are_used_from(moved)).then_some(new)
        };
        let mut kept: Vec<_> = (0..).zip(&self.sites).map(keep).collect();
        for process in self.processes.values().chain(self.operations.iter().map(|(_, process)| process)) {
            let request = match process.cause {
                Cause::Order(wish) => Some(wish.request),
                Cause::Operated(request) => Some(request),
                _ => None,
            };
            if request.is_some_and(|it| id_map.request(it).is_none())
                || process.routines.iter().any(|&it| id_map.same_routine(it).is_none())
            {
                kept[process.object as usize] = None;
            }
        }
        kept
    }

    /// Whether migrating them runs any script: an `ON_CANCEL`, or the first values of a new or changed object.
    pub fn migrate_by_scripts(&self, id_map: &mut IdMap) -> bool {
        let kept = self.kept(id_map);
        let mut is_new = vec![true; id_map.program.objects.placed.len()];
        for &new in kept.iter().flatten() {
            is_new[new as usize] = false;
        }
        id_map.program.objects.placed.iter().zip(is_new).any(|(it, is_new)| is_new && it.initialise.is_some())
            || self.processes.values().any(|it| it.has_begun() && kept[it.object as usize].is_none())
    }

    /// `words` are the objects' variables, which are laid out anew.
    pub fn migrate(
        &mut self,
        words: &mut Words,
        id_map: &mut IdMap,
        layout: &Layout,
        seed: u64,
    ) -> Unfinished {
        let kept = self.kept(id_map);
        let is_cut = |process: &&Process| process.has_begun() && process.cause != Cause::Always;
        let busy = self.processes.values().filter(is_cut).map(|process| process.object);
        let travelling = (0..kept.len() as u32).filter(|&object| self.moving.is_travelling(object));
        id_map.spoilt.extend(busy.chain(travelling).filter(|&object| kept[object as usize].is_none()));
        let mut new_words = words.to_vec();
        let mut unfinished = migrate_words(&mut new_words, id_map, &kept);
        *words = Words::new(new_words);
        let riders =
            self.moving.renumber(|object| id_map.object(object), |object| kept[object as usize].is_some());
        unfinished.released.extend(riders.into_iter().map(|rider| (rider, true)));

        let Objects { sites, ground, gates, .. } = Objects::new(&id_map.program, layout, seed);
        for (index, site) in (0..).zip(replace(&mut self.sites, sites)) {
            match (kept[index as usize], id_map.object(index)) {
                (Some(new), _) => self.sites[new as usize] = site,
                (None, Some(new)) => {
                    self.sites[new as usize] = ObjectSite { random: site.random, ..ObjectSite::default() }
                }
                (None, None) => {}
            }
        }
        let new_number = |object: u32| *kept.get(object as usize)?;
        for set in [&mut self.to_serve, &mut self.holding_back, &mut self.ground.changed] {
            *set = set.iter().copied().filter_map(new_number).collect();
        }
        self.ground.last_shifts = take(&mut self.ground.last_shifts)
            .into_iter()
            .filter_map(|((object, own), shift)| Some(((new_number(object)?, own), shift)))
            .collect();
        self.ground.cache = ground.cache;
        for (mut key, mut queue) in take(&mut self.queues) {
            if let Some(new) = new_number(key.object) {
                key.object = new;
                queue.head = id_map.nearest_location(queue.head);
                self.queues.insert(key, queue);
            }
        }
        let old_gates = replace(&mut self.gates, gates);
        let passages = self.gates.take_over(old_gates, new_number, id_map.is_same_ground);
        for refusals in self.refusals.values_mut() {
            refusals.renumber(&passages, |wish| match wish {
                Wish::Reach(destination) => id_map.destination(destination).map(Wish::Reach),
                Wish::Use(wish) => id_map.wish_to_use(wish).map(Wish::Use),
                other => Some(other),
            });
        }

        for (by, process) in take(&mut self.operations) {
            if let Some(new) = new_number(process.object) {
                self.operations.push((by, migrate_process(process, new, &passages, id_map)));
            }
        }
        self.agenda.clear();
        self.frame_bytes = 0;
        for (serial, process) in take(&mut self.processes) {
            let Some(new) = new_number(process.object) else {
                if process.agent != Handle::NONE {
                    unfinished.released.push((process.agent, process.has_attached));
                }
                continue;
            };
            self.agenda.extend(process.due.map(|due| (due, serial)));
            let process = migrate_process(process, new, &passages, id_map);
            self.frame_bytes += 8 * process.frame.len() as u64;
            self.processes.insert(serial, process);
        }
        unfinished.released.sort_unstable();
        for user in self.users.values_mut() {
            for own in [&mut user.interaction, &mut user.passage] {
                own.take_if(|it| !self.processes.contains_key(it));
            }
            user.has_used = user.has_used.iter().filter_map(|&object| id_map.object(object)).collect();
        }
        unfinished
    }
}

/// Whatever has another first value now takes that, since measures and positions are variables too.
fn migrate_words(states: &mut Vec<u64>, id_map: &mut IdMap, kept: &[Option<u32>]) -> Unfinished {
    let old_states = replace(states, id_map.program.objects.words.clone());
    let mut unfinished = Unfinished::default();
    let mut olds = vec![None; id_map.program.objects.placed.len()];
    for old in 0..kept.len() as u32 {
        if let Some(new) = id_map.object(old) {
            olds[new as usize] = Some(old);
        }
    }
    for (new, old) in (0..).zip(olds) {
        if old.is_some_and(|old| id_map.spoilt.contains(&old)) {
            let name = id_map.new.objects[new as usize].name.clone();
            id_map.note(format!(
                "`{name}` was in the middle of something that cannot be undone, and starts afresh"
            ));
        }
        let Some(old) = old.filter(|old| !id_map.spoilt.contains(old)) else {
            unfinished.restarted.push(new);
            unfinished.undrawn.push((new, Vec::new()));
            continue;
        };
        let was = &id_map.old.objects[old as usize];
        let is = &id_map.new.objects[new as usize];
        let layouts = [was.layout, is.layout];
        let [from, to] = [was.base, is.base].map(|base| base as usize);
        id_map.losses.holder = Holder::Object(old);
        id_map.migrate_frame(layouts, &old_states[from..], &mut states[to..], &mut Relocation::default());
        id_map.losses.holder = Holder::Nobody;
        let mut staying = Vec::new();
        let size = id_map.program.size_of(layouts[1]);
        let old_firsts = id_map.old.object_words[from..]
            [..id_map.old.layouts[layouts[0].0 as usize].size as usize]
            .to_vec();
        let mut migrated_firsts = id_map.program.objects.words[to..][..size].to_vec();
        id_map.migrate_frame(layouts, &old_firsts, &mut migrated_firsts, &mut Relocation::default());
        for (own, size) in id_map.shared_words(layouts) {
            let first = &id_map.program.objects.words[to + own..][..size];
            if *first != migrated_firsts[own..][..size] {
                states[to + own..][..size].copy_from_slice(first);
                unfinished.changed.push(new);
            }
            staying.extend((own..own + size).map(|at| (at as u32, states[to + at])));
        }
        if unfinished.changed.last() == Some(&new) {
            let ty = id_map.program.objects.type_of(new).name.clone();
            id_map.note(format!("what has another first value in a `{ty}` takes that"));
        }
        if staying.len() < size {
            unfinished.undrawn.push((new, staying));
        }
        if kept[old as usize].is_none() {
            states[to + state::WAITING as usize] = 0;
            unfinished.restarted.push(new);
            let ty = id_map.program.objects.type_of(new).name.clone();
            id_map.note(format!("the processes of `{ty}` begin again, and its variables are kept"));
        }
    }
    unfinished
}

fn migrate_process(
    mut process: Process,
    object: u32,
    passages: &[Option<u32>],
    id_map: &mut IdMap,
) -> Process {
    let old: Vec<RoutineId> = take(&mut process.routines);
    process.routines = old.iter().filter_map(|&routine| id_map.same_routine(routine)).collect();
    process.object = object;
    if let Some((&old, &new)) = old.first().zip(process.routines.first()) {
        id_map.arguments(old, &mut process.arguments);
        if process.has_begun() {
            let layouts =
                [id_map.old.routines[old.0 as usize].layout, id_map.program.objects.routine(new).layout];
            let frame = process.frame.clone();
            id_map.migrate_frame(layouts, &frame, &mut process.frame, &mut Relocation::default());
            process.frame[words::BASE as usize] = id_map.program.objects.placed[object as usize].base.into();
        }
    }
    match &mut process.cause {
        Cause::Order(wish) => *wish = id_map.wish_to_use(*wish).unwrap_or(*wish),
        Cause::Operated(request) => *request = id_map.request(*request).unwrap_or(*request),
        Cause::Passage(index, target) => {
            let new =
                if id_map.is_out_of_range(*index, passages.len()) { None } else { passages[*index as usize] };
            *index = new.unwrap_or(*index);
            *target = id_map.target(*target).unwrap_or(Target::Point(Default::default()));
        }
        Cause::Always | Cause::Abandoned => {}
    }
    process.walk = process.walk.map(|walk| match walk {
        Target::Point(point) => Target::Point(id_map.nearest_location(point)),
        Target::Spot(point) => Target::Spot(id_map.nearest_location(point)),
        _ => id_map.target(walk).unwrap_or(Target::Point(Default::default())),
    });
    match &mut process.awaiting {
        Awaiting::Walk(spot, _) => *spot = id_map.nearest_location(*spot),
        Awaiting::Gesture(name) => *name = id_map.string(*name),
        Awaiting::Lining(Some(line)) | Awaiting::Things(_, Some(line)) => line.object = object,
        _ => {}
    }
    process
}

impl Processes<'_> {
    /// Cancels the processes of the objects that an edit resets, while the old code is still there to run their
    /// `ON_CANCEL`.
    pub fn cancel_changed_processes(&mut self, id_map: &mut IdMap) -> Result<(), Fault> {
        let kept = self.objects.kept(id_map);
        let changed =
            self.objects.processes.iter().filter(|(_, process)| kept[process.object as usize].is_none());
        let mut changed: Vec<_> =
            changed.map(|(&serial, process)| (serial, process.agent, process.object)).collect();
        changed.sort_unstable();
        for (serial, agent, object) in changed {
            id_map.reset_object(object);
            let must_go_on = self.objects.processes.get(&serial).is_some_and(|it| it.is_uninterrupted);
            id_map.spoilt.extend(must_go_on.then_some(object));
            self.objects.unsettled.extend((agent != Handle::NONE).then_some(agent));
            self.cancel_process(serial, false);
        }
        self.shared.errors.refuse()
    }

    pub fn finish_objects(&mut self, unfinished: Unfinished) -> Result<(), Fault> {
        for agent in self.objects.refusals.keys().copied().collect::<Vec<_>>() {
            self.mechanics().publish_refusals(agent);
        }
        for (agent, steps_off) in unfinished.released {
            if steps_off {
                self.mechanics().set_ride(agent, None);
                self.shared.motion.set_carried(agent.slot(), false);
            }
            if !self.objects.leads(agent) {
                self.shared.motion.set_passing(agent.slot(), None);
                self.mechanics().end_gestures(agent);
            }
            self.objects.unsettled.push(agent);
            self.mechanics().lead_body(agent);
        }
        for (object, staying) in unfinished.undrawn {
            self.draw_object(object)?;
            for (offset, word) in staying {
                self.shared.set_word(object, offset, word);
            }
        }
        for object in unfinished.changed {
            self.mechanics().note_change(object);
        }
        if !unfinished.restarted.is_empty() {
            self.mechanics().start_objects(unfinished.restarted.into_iter());
        }
        self.mechanics().check_sensors();
        Ok(())
    }
}
