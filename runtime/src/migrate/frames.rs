//! Migrates a frame to a new layout, field by field.

use std::rc::Rc;

use crowdc_compiler::Type;
use crowdc_compiler::frame::{Content, Field, Layout, LayoutId, Status, header};
use crowdc_compiler::ir::FunctionId;
use crowdc_compiler::program::MachineId;

use crate::migrate::id_map::{IdMap, Plan, pair};

/// Code to run on a frame, once the world has its new program.
#[derive(Copy, Clone)]
pub struct Fixup {
    pub function: FunctionId,
    pub argument: Option<u64>,
    pub offset: u32,
}

/// What is learnt while one root's frame is carried.
#[derive(Default)]
pub struct Relocation {
    /// The old and the new offset of each machine and each `DO` that goes on.
    pub moves: Vec<[u32; 2]>,
    /// The old offsets of the machines that still wait for a state.
    pub waiting: Vec<u32>,
    pub fixups: Vec<Fixup>,
    /// Whether everything goes on where it is, so that the lists above do not count.
    pub is_in_place: bool,
}

impl Relocation {
    pub fn clear(&mut self) {
        self.moves.clear();
        self.waiting.clear();
        self.fixups.clear();
    }

    pub fn moved(&self, old: u32) -> Option<u32> {
        if self.is_in_place {
            return Some(old);
        }
        self.moves.iter().find(|[from, _]| *from == old).map(|&[_, to]| to)
    }
}

fn is_work(field: &Field) -> bool {
    field.key == "DO" || field.key.starts_with("DO#")
}

fn is_live(field: &Field, frame: &[u64]) -> bool {
    field.live_while.as_ref().is_none_or(|(at, range)| range.contains(&(frame[*at as usize] as i64)))
}

fn machine_of(layout: &Layout) -> Option<MachineId> {
    layout
        .fields
        .iter()
        .find_map(|field| if let Content::State(id) = field.content { Some(id) } else { None })
}

impl IdMap {
    pub fn fits(&self, old: Content, new: Content) -> bool {
        match (old, new) {
            (Content::Values { ty, count }, Content::Values { ty: new, count: room }) => {
                self.keeps_type([ty, new]) && count == room
            }
            (Content::Frame(old), Content::Frame(new)) => {
                self.old.layouts[old.0 as usize].name == self.new.layouts[new.0 as usize].name
            }
            _ => std::mem::discriminant(&old) == std::mem::discriminant(&new),
        }
    }

    fn plan(&mut self, layouts: [LayoutId; 2]) -> Rc<Plan> {
        if let Some(plan) = self.plans.get(&layouts.map(|id| id.0)) {
            return plan.clone();
        }
        let old = self.old.layouts[layouts[0].0 as usize].clone();
        let new = self.new.layouts[layouts[1].0 as usize].clone();
        // A state's `DO` may be named like a variable or a child.
        let key = |field: &Field| {
            (field.key.clone(), field.live_while.is_some(), matches!(field.content, Content::Frame(_)))
        };
        let partners =
            pair(old.fields.iter().map(key), new.fields.iter().map(key)).into_iter().zip(&old.fields);
        let partners: Vec<_> = partners
            .map(|(index, field)| {
                index.map(|it| &new.fields[it as usize]).filter(|it| self.fits(field.content, it.content))
            })
            .collect();
        let points = |field: &Field| field.live_while.as_ref().map(|(_, points)| points.clone());
        let mut work = old.fields.iter().zip(&partners).filter(|(field, _)| is_work(field));
        let keeps_work = old.fingerprint == new.fingerprint
            && (!old.is_fragile || self.old.fingerprint == self.new.fingerprint)
            && work.clone().count() == new.fields.iter().filter(|field| is_work(field)).count()
            && work.all(|(field, partner)| partner.is_some_and(|partner| points(field) == points(partner)));
        let mut plan = Plan {
            is_same: keeps_work && (old.size, old.fields.len()) == (new.size, new.fields.len()),
            ..Plan::default()
        };
        for (field, partner) in old.fields.iter().zip(partners) {
            let Some(partner) = partner.filter(|_| keeps_work || !is_work(field)) else {
                plan.is_same = false;
                let note = match field.content {
                    _ if field.key == "DO" => format!("`{}` has changed, and starts again", old.name),
                    Content::Values { .. }
                        if !field.key.contains('#') && new.fields.iter().any(|it| key(it) == key(field)) =>
                    {
                        format!("`{}` of `{}` has another type, and starts afresh", field.key, old.name)
                    }
                    _ => continue,
                };
                plan.lost.push((field.clone(), note));
                continue;
            };
            if let (Content::Values { ty: old, .. }, Content::Values { ty: new, .. }) =
                (field.content, partner.content)
            {
                plan.is_reshaped |= !self.keeps_shape([old, new]);
            }
            plan.is_same &= field.offset == partner.offset && !plan.is_reshaped;
            if let (Content::Frame(inner), Content::Frame(other)) = (field.content, partner.content) {
                plan.is_same &= self.plan([inner, other]).is_same;
            }
            plan.kept.push((field.clone(), partner.offset, partner.content));
        }
        plan.machine = machine_of(&old).zip(machine_of(&new)).map(|(was, is)| {
            let is_kept = |name: &String| {
                plan.kept
                    .iter()
                    .any(|(it, _, content)| it.key == *name && matches!(content, Content::Values { .. }))
            };
            (
                [was, is],
                (0..)
                    .zip(&self.program.machine(is).live.variables)
                    .filter(|(_, name)| !is_kept(name))
                    .map(|(index, _)| index)
                    .collect(),
            )
        });
        self.plans.entry(layouts.map(|id| id.0)).or_insert(Rc::new(plan)).clone()
    }

    pub fn is_same_layout(&mut self, layouts: [LayoutId; 2]) -> bool {
        self.plan(layouts).is_same
    }

    /// The old offset of the first field that lies elsewhere now. Returns `None` if any field is lost or reshaped.
    pub fn first_moved(&mut self, layouts: [LayoutId; 2]) -> Option<u32> {
        let plan = self.plan(layouts);
        let moved = plan.kept.iter().filter(|(field, offset, _)| field.offset != *offset);
        let keeps_all = plan.kept.len() == self.old.layouts[layouts[0].0 as usize].fields.len();
        (keeps_all && !plan.is_reshaped)
            .then(|| moved.map(|(field, ..)| field.offset).min().unwrap_or(u32::MAX))
    }

    pub fn keeps_field(&mut self, layouts: [LayoutId; 2], key: &str) -> bool {
        self.plan(layouts).kept.iter().any(|(field, ..)| field.key == key)
    }

    /// The new offset and the size of each run of values that is kept.
    pub fn shared_words(&mut self, layouts: [LayoutId; 2]) -> Vec<(usize, usize)> {
        let plan = self.plan(layouts);
        let words = plan.kept.iter().filter_map(|(_, offset, content)| match *content {
            Content::Values { ty, count } => Some((*offset as usize, (ty.words() * count) as usize)),
            _ => None,
        });
        words.collect()
    }

    /// Words of the new frame that have no field in the old one stay as they are.
    pub fn migrate_frame(
        &mut self,
        layouts: [LayoutId; 2],
        old: &[u64],
        new: &mut [u64],
        relocation: &mut Relocation,
    ) {
        self.migrate_fields(layouts, [0, 0], old, new, relocation);
    }

    /// `at` is where each frame lies in its root's.
    fn migrate_fields(
        &mut self,
        layouts: [LayoutId; 2],
        at: [u32; 2],
        old: &[u64],
        new: &mut [u64],
        relocation: &mut Relocation,
    ) {
        let plan = self.plan(layouts);
        if let Some((machines, fresh)) = &plan.machine {
            self.migrate_machine(*machines, fresh, at, old, new, relocation);
        }
        for (field, note) in &plan.lost {
            if is_live(field, old) && (field.key != "DO" || old[field.offset as usize] != 0) {
                self.note(note);
            }
        }
        // A walk outlives the queued action that began it.
        let is_over = |field: &Field| matches!(field.content, Content::Frame(_)) && !is_live(field, old);
        let over = plan.kept.iter().filter(|(field, ..)| is_over(field));
        relocation.moves.extend(over.map(|(field, offset, _)| [at[0] + field.offset, at[1] + offset]));
        // A `DO`'s local counts in the hash from the start of its scope, with what it held the last time round.
        let is_local = |field: &Field| is_work(field) && matches!(field.content, Content::Values { .. });
        for (field, offset, content) in
            plan.kept.iter().filter(|(field, ..)| is_live(field, old) || is_local(field))
        {
            let from = &old[field.offset as usize..];
            let to = &mut new[*offset as usize..];
            let inner = [at[0] + field.offset, at[1] + offset];
            self.losses.names.clear();
            match (field.content, *content) {
                (Content::Frame(was), Content::Frame(is)) => {
                    self.migrate_fields([was, is], inner, from, to, relocation)
                }
                (Content::Values { ty: Type::Integer, count: 1 }, _) => {
                    to[0] = from[0];
                    relocation.moves.extend((field.key == "DO" || field.key == "#status").then_some(inner));
                }
                (Content::Values { ty: old @ Type::Compound(_), count }, Content::Values { ty: new, .. }) => {
                    for index in 0..count {
                        self.migrate_item([old, new], [index; 2], from, to);
                    }
                }
                (Content::Values { ty, count }, _) => {
                    for (to, &from) in to.iter_mut().zip(&from[..(ty.words() * count) as usize]) {
                        *to = self.value(ty, from);
                    }
                }
                (Content::Events { words }, Content::Events { words: room }) => {
                    to[..room as usize].fill(0);
                    for (index, &word) in (0..words).zip(from).filter(|(_, word)| **word != 0) {
                        let pending = (0..64)
                            .filter(|bit| word >> bit & 1 == 1)
                            .filter_map(|bit| self.event(64 * index + bit));
                        for event in pending {
                            to[event as usize / 64] |= 1 << (event % 64);
                        }
                    }
                }
                _ => {}
            }
            if !self.losses.names.is_empty()
                && is_live(field, old)
                && !matches!(field.content, Content::Frame(_))
            {
                let machine = plan.machine.as_ref().map(|([_, new], _)| self.program.machine(*new));
                let name = match machine {
                    Some(machine) => machine.archetype.is_none().then(|| machine.name.clone()),
                    None => Some(self.old.layouts[layouts[0].0 as usize].name.clone()),
                };
                self.note_lost_values(name.as_deref(), &field.key);
            }
        }
    }

    /// Migrates a machine's state and its waiting transition, and says how it must be fixed up.
    fn migrate_machine(
        &mut self,
        [was, is]: [MachineId; 2],
        fresh: &[u64],
        at: [u32; 2],
        old: &[u64],
        new: &mut [u64],
        relocation: &mut Relocation,
    ) {
        let form = &self.old.machines[was.0 as usize];
        let new_form = &self.new.machines[is.0 as usize];
        let machine = self.program.machine(is);
        let is_running = old[header::STATUS as usize] == Status::Running as u64;
        let mut add_fixup = |function: Option<FunctionId>, argument, offset| {
            relocation.fixups.extend(function.map(|function| Fixup {
                function,
                argument,
                offset: at[1] + offset,
            }));
        };
        // An archetype has its attributes from the first.
        if is_running || machine.archetype.is_some() {
            for &index in fresh.iter() {
                add_fixup(machine.live.renew, Some(index), 0);
            }
        }
        if machine.archetype.is_some() {
            return add_fixup(machine.live.adopt, None, 0);
        }
        let state = form.states.get(old[header::STATE as usize] as usize);
        let index = state.and_then(|state| new_form.states.iter().position(|it| it.name == state.name));
        new[header::STATE as usize] =
            index.map_or(if is_running { header::NO_STATE as u64 } else { 0 }, |index| index as u64);
        let waiting = old[header::WAITING as usize]
            .checked_sub(1)
            .and_then(|number| form.transitions.get(number as usize));
        let waiting = waiting
            .and_then(|name| new_form.transitions.iter().position(|it| it == name))
            .filter(|_| index.is_some());
        new[header::WAITING as usize] = waiting.map_or(0, |index| index as u64 + 1);
        if !is_running {
            return;
        }
        let now = index.map(|index| &new_form.states[index]);
        let is_dropped = |name: &String| {
            state.is_some_and(|it| it.runs.contains(name)) && now.is_none_or(|it| !it.runs.contains(name))
        };
        for child in machine.children.iter().filter(|child| is_dropped(&child.name)) {
            add_fixup(Some(self.program.machine(child.machine).stop), None, child.offset);
        }
        if state.zip(now).is_some_and(|(state, now)| state.bounds != now.bounds) {
            add_fixup(machine.live.retime, None, 0);
        }
        add_fixup(machine.live.adopt, None, 0);
        relocation.waiting.extend((waiting.is_some() || state.is_none()).then_some(at[0]));
        if let (Some(state), None) = (state, now) {
            self.note(format!(
                "`{}` has no state `{}` now, and enters its INITIAL one",
                machine.name, state.name
            ));
        }
    }
}
