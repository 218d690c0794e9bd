//! Reads and writes globals, and the variables of agents, scenarios and objects, by name.

use std::cell::Cell;
use std::sync::atomic::Ordering;

use crowdc_compiler::frame::Layout;
use crowdc_compiler::objects::ThingKind;
use crowdc_compiler::program::MachineId;
use crowdc_compiler::{Program, Type, normalised};

use crate::builtins::Words;
use crate::error::Denial;
use crate::inspect::whom::Whom;
use crate::state::handle::Resident;
use crate::state::shared::Shared;
use crate::value::Value;
use crate::world::World;
use crate::world::paths::{self, Part, after_name, split_head};

/// Where a value lies.
#[derive(Copy, Clone)]
pub struct Variable {
    owner: Owner,
    pub part: Part,
}

#[derive(Copy, Clone)]
enum Owner {
    World,
    /// A table and a row.
    Row(u32, u32),
    Object(u32),
}

/// The first variable that `path` names in a machine or its children. `word` reads the root's frame.
fn find_in_machines(
    program: &Program,
    root: Option<MachineId>,
    path: &str,
    word: &dyn Fn(u32) -> u64,
) -> Result<Option<Part>, String> {
    let mut open = Vec::from_iter(root.map(|root| (root, &program.machine(root).name, 0)));
    let mut mistake = None;
    while let Some((id, called, at)) = open.pop() {
        let machine = program.machine(id);
        let layout = &program.layouts[machine.layout.0 as usize];
        let own = path.strip_prefix(called.as_str()).and_then(|rest| rest.strip_prefix('.'));
        for path in own.into_iter().chain([path]) {
            match paths::find_in(program, layout, path, &|offset| word(at + offset)) {
                Ok(Some(part)) => return Ok(Some(Part { offset: at + part.offset, ..part })),
                found => mistake = mistake.or(found.err()),
            }
        }
        open.extend(
            machine.children.iter().rev().map(|child| (child.machine, &child.name, at + child.offset)),
        );
    }
    mistake.map_or(Ok(None), Err)
}

impl World {
    fn word_of(&self, owner: Owner, at: u32) -> u64 {
        match owner {
            Owner::Row(table, row) => self.state.tables[table as usize].frame(row)[at as usize],
            Owner::Object(object) => self.shared.word(object, at),
            Owner::World => self.shared.state.globals[at as usize].load(Ordering::Relaxed),
        }
    }

    fn find_in(&self, owner: Owner, layout: &Layout, path: &str) -> Result<Option<Variable>, String> {
        let found = paths::find_in(&self.shared.program, layout, path, &|at| self.word_of(owner, at))?;
        Ok(found.map(|part| Variable { owner, part }))
    }

    fn find_in_row(&self, table: u32, row: u32, path: &str) -> Result<Option<Variable>, String> {
        let owner = Owner::Row(table, row);
        let root = self.state.tables[table as usize].machine;
        let found = find_in_machines(&self.shared.program, root, path, &|at| self.word_of(owner, at))?;
        Ok(found.map(|part| Variable { owner, part }))
    }

    /// An object's `VAR`, or the first variable with that name in someone's machines. `Child.name` says whose is meant.
    pub(super) fn find_variable(&self, whom: &Whom, path: &str) -> Result<Variable, String> {
        if let Some(object) = self.shared.object_of(whom) {
            return self
                .variable_of_object(&self.shared.object(object).name, path, true)
                .map_err(|why| why.to_string());
        }
        let (table, row) = self.shared.row_of(whom)?;
        self.find_in_row(table, row, path)?.ok_or_else(|| format!("it has no variable or attribute `{path}`"))
    }

    /// A `VAR`, or a `SENSOR`, which only the world writes.
    fn variable_of_object(&self, object: &str, name: &str, is_written: bool) -> Result<Variable, Denial> {
        let index = self.shared.words_of(Type::Object, &object.into())?[0] as u32 - 1;
        let ty = self.shared.program.objects.type_of(index);
        let (word, item) = split_head(name);
        let is_fit = |kind| kind == ThingKind::Variable || kind == ThingKind::Sensor && !is_written;
        let thing =
            ty.things.iter().find(|it| is_fit(it.kind) && it.name.to_lowercase() == word.to_lowercase());
        let layout = &self.shared.program.layouts[ty.layout.0 as usize];
        let found = thing
            .map_or(Ok(None), |it| self.find_in(Owner::Object(index), layout, &format!("{}{item}", it.name)))
            .map_err(Denial::NoName)?;
        found.ok_or_else(|| Denial::NoName(format!("`{object}` has no VAR `{name}`")))
    }

    /// Finds an agent's variable. With no agent, `name` is a global or `object.name`.
    fn variable_of(&self, agent: Option<u64>, name: &str, is_written: bool) -> Result<Variable, Denial> {
        let program = &self.shared.program;
        let name = &*normalised(name);
        if let Some(id) = agent {
            let resident = self.shared.resident_in(self.handle_of(id)?.slot());
            let found = self
                .find_variable(&Whom::Agent(id), name)
                .map_err(|why| Denial::NoName(format!("#{id}: {why}")))?;
            if self.state.tables[resident.table as usize].is_unborn(resident.row, program) {
                return Err(Denial::Refused(format!(
                    "the machine of #{id} has its variables only from its first step on"
                )));
            }
            return Ok(found);
        }
        let (head, rest) = split_head(name);
        let is_global = program
            .globals
            .iter()
            .any(|(known, is_constant)| !is_constant && after_name(name, known).is_some());
        let of_object = rest.strip_prefix('.').map(|name| self.variable_of_object(head, name, is_written));
        if let Some(found) = of_object.filter(|found| found.is_ok() || !is_global) {
            return found;
        }
        let layout = &program.layouts[Program::GLOBALS.0 as usize];
        let found = self.find_in(Owner::World, layout, name).map_err(Denial::NoName)?;
        found
            .filter(|_| is_global)
            .ok_or_else(|| Denial::NoName(format!("the scripts have no GLOBAL `{name}`")))
    }

    pub(super) fn write_variable(&mut self, Variable { owner, part }: Variable, words: &[u64]) {
        let words = &words[..part.words()];
        let offset = part.offset as usize;
        match owner {
            Owner::Object(object) => {
                for (at, &word) in (part.offset..).zip(words) {
                    self.shared.set_word(object, at, word);
                }
                self.mechanics().note_change(object);
            }
            Owner::Row(table, row) => {
                self.state.tables[table as usize].parts(row).0[offset..][..words.len()]
                    .copy_from_slice(words);
                self.state.tables[table as usize].wake(row);
                self.commit().publish(table, row);
            }
            Owner::World => (self.shared.state.globals[offset..].iter().zip(words))
                .for_each(|(global, &word)| global.store(word, Ordering::Relaxed)),
        }
    }

    /// Reads an agent's variable. With no agent, `name` is a global or `object.name`.
    pub fn get(&self, agent: Option<u64>, name: &str) -> Result<Value<'_>, Denial> {
        Ok(self.read_variable(self.variable_of(agent, name, false)?))
    }

    /// Reads a variable of each agent that has a body, in the order of `poses`. It is `None` for one that lacks it.
    pub fn column<'w>(&'w self, name: &str) -> Result<impl Iterator<Item = Value<'w>> + use<'w>, Denial> {
        let program = &self.shared.program;
        let name = normalised(name).into_owned();
        let has_list = Cell::new(false);
        let size_of_any_list = |_| {
            has_list.set(true);
            u64::MAX
        };
        let by_table = self
            .state
            .tables
            .iter()
            .map(|it| find_in_machines(program, it.machine, &name, &size_of_any_list));
        let by_table: Vec<_> = by_table.collect::<Result<_, _>>().map_err(Denial::NoName)?;
        if by_table.iter().all(Option::is_none) {
            return Err(Denial::NoName(format!("no machine or agent type has a variable `{name}`")));
        }
        Ok(self.poses().map(move |pose| {
            let Resident { table, row, .. } = self.shared.resident_in(pose.slot);
            let found = match by_table[table as usize] {
                _ if self.state.tables[table as usize].is_unborn(row, program) => None,
                // This agent's list may be too short.
                Some(_) if has_list.get() => self.find_in_row(table, row, &name).ok().flatten(),
                part => part.map(|part| Variable { owner: Owner::Row(table, row), part }),
            };
            found.map_or(Value::None, |variable| self.read_variable(variable))
        }))
    }

    fn read_variable(&self, Variable { owner, part }: Variable) -> Value<'_> {
        let words: Words = (part.offset..).take(part.words()).map(|at| self.word_of(owner, at)).collect();
        self.shared.value_of_part(part, &words)
    }

    /// Sets an agent's variable. With no agent, `name` is a global or `object.name`.
    pub fn set(&mut self, agent: Option<u64>, name: &str, value: &Value) -> Result<(), Denial> {
        let variable = self.variable_of(agent, name, true)?;
        let values = match (variable.part.count, value) {
            (None, _) => std::slice::from_ref(value),
            (Some(count), Value::List(items)) if items.len() == count as usize => items,
            (Some(count), _) => {
                let message = format!(
                    "give `{name}` a list of {count} items, or name one, from `{name}[0]` to `{name}[{}]`",
                    count - 1
                );
                return Err(Denial::NoName(message));
            }
        };
        let mut words = Words::new();
        for value in values {
            words.extend(self.words_for(variable.part.ty, value).map_err(|why| why.about(name))?);
        }
        self.write_variable(variable, &words);
        Ok(())
    }
}

impl Shared {
    pub fn value_of_part(&self, part: Part, words: &[u64]) -> Value<'_> {
        let items =
            words[..part.words()].chunks(part.ty.words() as usize).map(|words| self.value_of(part.ty, words));
        if part.count.is_some() { Value::List(items.collect()) } else { self.value_of(part.ty, words) }
    }
}
