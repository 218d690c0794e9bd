//! Migrates agents where they are, to a program that has the same code and groups and another level.

use crowdc_compiler::Type;
use crowdc_compiler::frame::{Content, LayoutId};

use crate::migrate::frames::Relocation;
use crate::migrate::id_map::{IdMap, is_identity};
use crate::migrate::losses::Holder;
use crate::migrate::schema::{GroupForm, MachineForm};
use crate::state::Saved;
use crate::state::table::Table;

fn is_same_machine(old: &MachineForm, new: &MachineForm) -> bool {
    let [old_states, new_states] =
        [old, new].map(|form| form.states.iter().map(|it| (&it.name, it.bounds, &it.runs)));
    old.key == new.key && old.transitions == new.transitions && old_states.eq(new_states)
}

fn is_same_group(old: &GroupForm, new: &GroupForm) -> bool {
    (&old.name, old.root, old.size, old.rate, old.has_vehicles)
        == (&new.name, new.root, new.size, new.rate, new.has_vehicles)
}

fn are_same<T>(old: &[T], new: &[T], is_same: fn(&T, &T) -> bool) -> bool {
    old.len() == new.len() && old.iter().zip(new).all(|(old, new)| is_same(old, new))
}

impl IdMap {
    /// Whether each agent stays in its row, and each of its fields where it is. Nothing can then refuse the migration.
    pub fn keeps_tables(&mut self) -> bool {
        are_same(&self.old.machines, &self.new.machines, is_same_machine)
            && are_same(&self.old.groups, &self.new.groups, is_same_group)
            && self.old.scenarios == self.new.scenarios
            && is_identity(&self.patterns)
            && (0..self.old.machines.len())
                .all(|it| self.is_same_layout([self.old.machines[it].layout, self.new.machines[it].layout]))
    }

    /// Whether a frame holds no number that has changed.
    fn keeps_words(&self, layout: LayoutId) -> bool {
        self.old.layouts[layout.0 as usize].fields.iter().all(|field| match field.content {
            Content::Frame(inner) => self.keeps_words(inner),
            Content::Events { .. } => self.keeps_words_of(Type::Event),
            Content::Values { ty, .. } => self.keeps_values(ty),
            Content::State(_) | Content::Transition(_) => true,
        })
    }

    fn keeps_values(&self, ty: Type) -> bool {
        let compounds = &self.old.compounds;
        compounds.shape(ty).map_or_else(
            || self.keeps_words_of(ty),
            |shape| {
                shape.item().is_none_or(|item| self.keeps_values(item))
                    && compounds.members(ty).iter().all(|member| self.keeps_values(member.ty))
            },
        )
    }

    /// In place of `migrate_tables`, if `keeps_tables`. No machine needs a fixup. If the change `only_adds`, there is
    /// nothing to renumber either.
    pub fn migrate_tables_in_place(&mut self, saved: &mut Saved, only_adds: bool) -> Result<(), String> {
        let mut in_place = Relocation { is_in_place: true, ..Relocation::default() };
        let mut old_frame = Vec::new();
        for (index, table) in saved.systems.tables.iter_mut().enumerate() {
            let Table { machine, frame_size, frames, agent_states, wakes, .. } = table;
            let machine = machine.filter(|_| !wakes.is_empty()).and_then(|it| self.root(it));
            let layouts =
                machine.map(|it| [&self.old, &self.new].map(|own| own.machines[it.0 as usize].layout));
            let layouts = layouts.filter(|[old, _]| !self.keeps_words(*old));
            for (agent_state, frame) in agent_states.iter_mut().zip(frames.chunks_exact_mut(*frame_size)) {
                self.losses.holder = Holder::Agent(agent_state.agent.id());
                if let Some(layouts) = layouts {
                    old_frame.clear();
                    old_frame.extend_from_slice(frame);
                    self.migrate_frame(layouts, &old_frame, frame, &mut in_place);
                }
                if agent_state.arguments.is_some() {
                    let scene = &self.program.scene;
                    let launch = scene.scenarios.get(index).copied().or_else(|| {
                        let family = saved.systems.crowd.members[agent_state.agent.slot().0 as usize].family;
                        scene.groups[family? as usize].runs
                    });
                    agent_state.arguments = launch.map(|launch| launch.arguments);
                }
                if agent_state.direction.is_some() {
                    self.migrate_direction(agent_state, &mut in_place)?;
                }
                if !only_adds {
                    self.migrate_agent(agent_state, &in_place, &in_place);
                }
            }
            in_place.clear();
            // Every guard is tested again, since it may ask about the scene. A row with nothing to run stays asleep.
            let soonest = if only_adds { Table::AWAKE } else { Table::DISTURBED };
            for wake in wakes.iter_mut().filter(|wake| **wake != u64::MAX) {
                *wake = soonest.min(*wake);
            }
        }
        self.migrate_newcomers(saved)
    }
}
