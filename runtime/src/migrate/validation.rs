//! Checks that the parts of a snapshot agree. Damage fails the checksum, but another program may have written any
//! number. The numbers inside frames and errands are checked as they are migrated.

use crowdc_compiler::compounds::{Member, Shape};
use crowdc_compiler::frame::{Content, Layout, LayoutId, header};
use crowdc_compiler::program::MachineId;
use crowdc_compiler::{Program, Type};

use crate::migrate::schema::Schema;
use crate::state::Saved;
use crate::state::agent::AgentState;
use crate::state::handle::Handle;
use crate::state::orders::Wish;
use crate::state::table::Table;

impl Schema {
    /// Whether there is such a layout, and so many words hold it.
    pub fn holds(&self, layout: LayoutId, words: usize) -> bool {
        self.layouts.get(layout.0 as usize).is_some_and(|layout| layout.size as usize <= words)
    }

    fn holds_machine(&self, machine: MachineId, words: usize) -> bool {
        self.machines.get(machine.0 as usize).is_some_and(|it| self.holds(it.layout, words))
    }

    fn holds_objects(&self, words: &[u64]) -> bool {
        self.objects
            .iter()
            .all(|it| words.get(it.base as usize..).is_some_and(|own| self.holds(it.layout, own.len())))
    }

    fn has_type(&self, ty: Type) -> bool {
        match ty {
            Type::Enum(id) => (id.0 as usize) < self.enums.len(),
            Type::Compound(id) => self
                .compounds
                .0
                .get(id.index as usize)
                .is_some_and(|it| it.shape.words() == u64::from(id.words)),
            _ => true,
        }
    }

    /// Whether the parts of a compound type are known, and lie within it.
    fn has_parts(&self, shape: &Shape) -> bool {
        let lies_within =
            |member: &Member| u64::from(member.offset) + u64::from(member.ty.words()) <= shape.words();
        match *shape {
            Shape::Struct(ref members) => members.iter().all(|it| self.has_type(it.ty) && lies_within(it)),
            Shape::Array { item, keys: Some(id), .. } => self.has_type(item) && self.has_type(Type::Enum(id)),
            _ => shape.item().is_some_and(|item| self.has_type(item)),
        }
    }

    fn has_room_for_fields(&self, layout: &Layout) -> bool {
        layout.fields.iter().all(|field| {
            let Some(room) = layout.size.checked_sub(field.offset) else { return false };
            let fits = match field.content {
                Content::Values { ty, count } => {
                    self.has_type(ty) && ty.words().saturating_mul(count) <= room
                }
                Content::State(machine) => {
                    self.holds_machine(machine, usize::MAX) && layout.size >= header::SIZE
                }
                Content::Transition(_) => true,
                Content::Events { words } => words <= room,
                Content::Frame(inner) => self.holds(inner, room as usize),
            };
            fits && field.live_while.as_ref().is_none_or(|(at, _)| *at < layout.size)
        })
    }

    fn fits_together(&self) -> bool {
        let machines = self.machines.iter().map(|it| it.layout);
        let mut layouts = machines.chain(self.routines.iter().map(|it| it.layout));
        layouts.all(|layout| self.holds(layout, crowdc_compiler::limits::FRAME_WORDS as usize))
            && self.layouts.iter().all(|layout| self.has_room_for_fields(layout))
            && self.scenarios.iter().all(|&machine| self.holds_machine(machine, usize::MAX))
            && self.compounds.0.iter().all(|it| self.has_parts(&it.shape))
            && self.event_values.iter().all(|&(_, ty)| self.has_type(ty))
            && self.holds_objects(&self.object_words)
            && self.routines.iter().flat_map(|it| &it.given).all(|&ty| self.has_type(ty))
            && self
                .requests
                .iter()
                .flat_map(|it| &it.routines)
                .all(|it| (it.0 as usize) < self.routines.len())
            && !self.emotions.is_empty()
            && crowdc_compiler::limits::DT.contains(&self.dt)
    }
}

fn agent_fits(agent_state: &AgentState, schema: &Schema) -> bool {
    let mut directed = agent_state.direction.iter().flat_map(|it| it.running.iter().chain(&it.next));
    directed.all(|(machine, frame)| schema.holds_machine(*machine, frame.len()))
        && agent_state.orders.0.iter().all(|order| match order.wish {
            Wish::Use(wish) => (wish.request as usize) < schema.requests.len(),
            _ => true,
        })
}

impl Saved {
    fn has_agent(&self, agent: Handle) -> bool {
        self.shared.residents.get(agent.slot().0 as usize).is_some_and(|it| it.agent == agent)
            && (agent.slot().0 as usize) < self.systems.crowd.members.len()
    }

    fn table_fits(&self, table: &Table, is_of_scenario: bool, schema: &Schema) -> bool {
        let rows = table.agent_states.len();
        table.machine.is_none_or(|machine| schema.holds_machine(machine, table.frame_size))
            && table.frame_size.checked_mul(rows) == Some(table.frames.len())
            && table.unserved_from.len() == rows
            && table.agent_states.iter().all(|agent_state| agent_fits(agent_state, schema))
            && if is_of_scenario {
                rows == 1 && table.agent_states[0].agent == Handle::NONE
            } else {
                table.agent_states.iter().all(|agent_state| self.has_agent(agent_state.agent))
            }
    }
}

pub fn is_consistent(schema: &Schema, saved: &Saved) -> bool {
    let mut tables = saved.systems.tables.iter().enumerate();
    let agents = saved.shared.residents.iter().filter(|it| it.agent != Handle::NONE);
    let mut parties = saved.systems.population.sources.iter().flat_map(|source| &source.parties);
    schema.fits_together()
        && schema.holds(Program::GLOBALS, saved.shared.globals.len())
        && schema.holds_objects(&saved.shared.object_words.to_vec())
        && tables.all(|(index, table)| saved.table_fits(table, index < schema.scenarios.len(), schema))
        && agents.clone().filter_map(|it| it.group).all(|slot| (slot as usize) < saved.shared.groups.0.len())
        && saved.bodies.are_those_of(agents.map(|it| it.agent.slot()))
        && saved.systems.crowd.fits(&saved.shared.groups, schema)
        && saved.systems.objects.fits(schema)
        && saved
            .systems
            .crowd
            .agents(&saved.shared.groups)
            .chain(saved.systems.objects.agents())
            .all(|it| saved.has_agent(it))
        && parties.all(|&(slot, _)| (slot as usize) < saved.shared.groups.0.len())
        && saved
            .systems
            .population
            .patterns
            .all_patterns()
            .all(|pattern| (pattern as usize) < schema.patterns.len())
        && saved.systems.population.newcomers.iter().all(|it| schema.holds_machine(it.machine, usize::MAX))
        && saved.systems.population.newcomers.iter().all(|it| it.options.are_within_limits())
}
