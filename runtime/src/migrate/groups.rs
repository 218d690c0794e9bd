//! Migrates groups, their errands and their members to an edited program.

use std::sync::Arc;

use crowdc_compiler::ir::Recollection;

use crate::migrate::frames::Relocation;
use crate::migrate::id_map::IdMap;
use crate::migrate::schema::Schema;
use crate::state::crowd::{Conduct, Crowd, Doing, LayerKind, Member};
use crate::state::groups::{Group, GroupName, Groups};
use crate::state::handle::Handle;

fn migrate_memory(memory: &mut Vec<(Recollection, u64)>, id_map: &IdMap) {
    memory.retain_mut(|(kind, value)| {
        *value = match kind {
            Recollection::Place => id_map.place(*value as u32 - 1).map_or(0, |place| u64::from(place) + 1),
            Recollection::Group => id_map.group_value(*value),
            Recollection::Event => id_map.event(*value as u32).map_or(0, u64::from),
        };
        *value != 0
    });
}

/// A group whose declaration is gone is left with no family.
fn migrate_group(group: &mut Group, id_map: &mut IdMap) {
    let family = group.name.family.and_then(|family| id_map.family(family));
    if family.is_none() && group.name.family.is_some() {
        group.name.ordinal = group.name.ordinal.max(1);
        group.parties = Vec::new();
        group.party_of = None;
    }
    group.name.family = family;
    group.value = id_map.group_value(group.value);
    for slot in group.parties.iter_mut().chain(&mut group.party_of) {
        *slot = id_map.slot(*slot);
    }
    group.emotion = id_map.emotion(group.emotion);
    group.status = id_map.status(group.status);
    migrate_memory(&mut group.memory, id_map);
}

fn migrate_conduct(conduct: &mut Conduct, id_map: &mut IdMap) {
    migrate_memory(&mut conduct.in_sight, id_map);
    conduct.posture = conduct.posture.map(|name| id_map.string(name));
    let manners = &mut conduct.manners;
    manners.avoids = manners.avoids.iter().filter_map(|&place| id_map.place_id(place)).collect();
    manners
        .following
        .take_if(|following| id_map.family(following.group).map(|new| following.group = new).is_none());
    conduct.guide.take_if(|guide| {
        for (value, _) in guide.home.iter_mut() {
            *value = id_map.group_value(*value);
        }
        let lines = guide.lines.iter().map(|line| id_map.line(line)).collect::<Option<_>>();
        lines.map(|lines| guide.lines = Arc::new(lines)).is_none()
    });
    conduct.layers.retain_mut(|layer| {
        let is_known = match &mut layer.kind {
            LayerKind::Reaction { reaction, .. } => {
                id_map.reaction(*reaction).map(|new| *reaction = new).is_some()
            }
            LayerKind::Guided { .. } => conduct.guide.is_some(),
            _ => true,
        };
        let errand = id_map.errand(&layer.errand).filter(|_| is_known);
        if errand.is_none() && layer.kind != LayerKind::Goals {
            id_map.note("a reaction or an order that was underway has been dropped, as it has changed");
        }
        errand.map(|errand| layer.errand = errand).is_some()
    });
}

fn migrate_member(member: &mut Member, id_map: &mut IdMap) {
    member.family = member.family.and_then(|family| id_map.family(family));
    member.home = id_map.group_value(member.home);
    member.visited = member.visited.and_then(|place| id_map.place(place));
    match &mut member.doing {
        Doing::InLine { place, .. } | Doing::Called { place } => match id_map.place(*place) {
            Some(new) => *place = new,
            None => member.doing = Doing::Nothing,
        },
        Doing::Timed { name, serves, .. } => {
            *name = name.map(|name| id_map.string(name));
            *serves = serves.and_then(|place| id_map.place(place));
        }
        _ => {}
    }
}

impl Crowd {
    /// Whether it can be the crowd of those groups, under that schema.
    pub fn fits(&self, groups: &Groups, schema: &Schema) -> bool {
        let count = self.conducts.len();
        let families =
            groups.0.iter().map(|it| it.name.family).chain(self.members.iter().map(|it| it.family));
        let mut parties = groups.0.iter().flat_map(|it| it.parties.iter().chain(&it.party_of));
        [groups.0.len(), self.wakes.len()] == [count; 2]
            && self.lines.len() == schema.places.len()
            && self.frame_size.checked_mul(count) == Some(self.frames.len())
            && schema.holds(schema.group_layout, self.frame_size)
            && families.flatten().all(|family| (family as usize) < schema.groups.len())
            && parties.all(|&slot| (slot as usize) < count)
    }

    /// The agents who are in a group or a line.
    pub fn agents<'a>(&'a self, groups: &'a Groups) -> impl Iterator<Item = Handle> + 'a {
        let grouped = groups.0.iter().flat_map(|group| group.members.iter().chain(&group.leader));
        grouped.copied().chain(self.lines.iter().flat_map(|line| line.queue.members().chain(line.served)))
    }

    /// The slots of the groups that the edit declares are left empty.
    pub fn migrate(&mut self, groups: &mut Groups, id_map: &mut IdMap) {
        self.migrate_groups(groups, id_map);
        for member in &mut self.members {
            migrate_member(member, id_map);
        }
        let Crowd { lines, offspring, .. } = Crowd::new(&id_map.program);
        for (place, mut line) in (0..).zip(std::mem::replace(&mut self.lines, lines)) {
            let Some(new) = id_map.place(place) else { continue };
            if id_map.old.places[place as usize] != id_map.new.places[new as usize] {
                line.queue.spots.clear();
            }
            line.queue.head = id_map.nearest_location(line.queue.head);
            // Only one who knows that it is being served would ever free the point.
            line.served.take_if(|agent| match self.members[agent.slot().0 as usize].doing {
                Doing::Called { place } | Doing::Timed { serves: Some(place), .. } => place != new,
                _ => true,
            });
            self.lines[new as usize] = line;
        }
        for (family, count) in (0..).zip(std::mem::replace(&mut self.offspring, offspring)) {
            let new = id_map.family(family).map_or(self.offspring.len() - 1, |new| new as usize);
            self.offspring[new] += count;
        }
        for slot in self.free_slots.iter_mut().chain(&mut self.changed) {
            *slot = id_map.slot(*slot);
        }
        self.activated = self.activated.iter().filter_map(|&event| id_map.event(event)).collect();
        self.events.retain_mut(|(group, sent)| {
            *group = id_map.slot(*group);
            id_map.event(sent.event).map(|new| sent.event = new).is_some()
        });
    }

    /// Moves each group to its new slot.
    fn migrate_groups(&mut self, groups: &mut Groups, id_map: &mut IdMap) {
        let count = (0..self.conducts.len() as u32)
            .map(|slot| id_map.slot(slot) as usize + 1)
            .fold(id_map.new.groups.len(), usize::max);
        let vacant = Group::new(0, GroupName { family: None, ordinal: 0 }, 0);
        let layouts = [id_map.old.group_layout, id_map.new.group_layout];
        let old_groups = std::mem::replace(&mut groups.0, vec![vacant; count]);
        let old_conducts = std::mem::replace(&mut self.conducts, vec![Conduct::default(); count]);
        let old_wakes = std::mem::replace(&mut self.wakes, vec![0; count]);
        let old_size = std::mem::replace(&mut self.frame_size, id_map.program.size_of(layouts[1]));
        let old_frames = std::mem::replace(&mut self.frames, vec![0; count * self.frame_size]);
        for (slot, (mut group, mut conduct)) in old_groups.into_iter().zip(old_conducts).enumerate() {
            let new = id_map.slot(slot as u32);
            let was_declared = group.name.family.is_some();
            migrate_group(&mut group, id_map);
            migrate_conduct(&mut conduct, id_map);
            conduct.has_had_members |= was_declared && group.name.family.is_none();
            id_map.migrate_frame(
                layouts,
                &old_frames[slot * old_size..],
                self.frame(new),
                &mut Relocation::default(),
            );
            for (asked, word) in &id_map.program.crowd.asked {
                self.frame(new)[*word as usize] = group.memory.contains(asked).into();
            }
            self.wakes[new as usize] = old_wakes[slot];
            groups[new] = group;
            *self.conduct(new) = conduct;
        }
    }
}
