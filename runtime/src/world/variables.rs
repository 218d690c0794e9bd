//! Reads and writes globals, and the variables of agents, scenarios and objects, by name.

use std::sync::atomic::Ordering;

use crowdc_compiler::frame::{Content, Layout};
use crowdc_compiler::objects::ThingKind;
use crowdc_compiler::program::MachineId;
use crowdc_compiler::{Program, Type, normalised};

use crate::error::Denial;
use crate::inspect::whom::Whom;
use crate::state::handle::Resident;
use crate::value::Value;
use crate::world::World;

/// Where a single value lies.
#[derive(Copy, Clone)]
pub struct Variable {
    owner: Owner,
    offset: usize,
    pub ty: Type,
}

#[derive(Copy, Clone)]
enum Owner {
    World,
    /// A table and a row.
    Row(u32, u32),
    Object(u32),
}

/// The offset and the type of `name` or `name[index]`, if the layout has that name.
fn find_in(layout: &Layout, written: &str) -> Result<Option<(u32, Type)>, String> {
    let item = written.strip_suffix(']').and_then(|rest| rest.split_once('['));
    let name = item.map_or(written, |(name, _)| name);
    let mut fields = layout.fields.iter().filter(|field| field.key == name && !name.starts_with('#'));
    let found = fields.find_map(|field| match field.content {
        Content::Values { ty, count } => Some((field.offset, ty, count)),
        _ => None,
    });
    let Some((offset, ty, count)) = found else { return Ok(None) };
    match item.map(|(_, index)| index.trim().parse::<u32>()) {
        None if count == 1 => Ok(Some((offset, ty))),
        Some(Ok(index)) if index < count => Ok(Some((offset + index * ty.words(), ty))),
        _ => Err(format!("name one item of `{name}`, from `{name}[0]` to `{name}[{}]`", count - 1)),
    }
}

/// The offset in the root's frame and the type of the first variable that `path` names.
fn find_in_machines(
    program: &Program,
    root: Option<MachineId>,
    path: &str,
) -> Result<Option<(usize, Type)>, String> {
    let (owner, name) = path.rsplit_once('.').map_or((None, path), |(owner, name)| (Some(owner), name));
    let mut open = Vec::from_iter(root.map(|root| (root, &program.machine(root).name, 0)));
    while let Some((id, called, at)) = open.pop() {
        let machine = program.machine(id);
        if owner.is_none_or(|owner| owner == called)
            && let Some((offset, ty)) = find_in(&program.layouts[machine.layout.0 as usize], name)?
        {
            return Ok(Some(((at + offset) as usize, ty)));
        }
        open.extend(
            machine.children.iter().rev().map(|child| (child.machine, &child.name, at + child.offset)),
        );
    }
    Ok(None)
}

impl World {
    /// An object's `VAR`, or the first variable with that name in someone's machines. `Child.name` says whose is meant.
    pub(super) fn find_variable(&self, whom: &Whom, path: &str) -> Result<Variable, String> {
        if let Some(object) = self.shared.object_of(whom) {
            return self
                .variable_of_object(&self.shared.object(object).name, path, true)
                .map_err(|why| why.to_string());
        }
        let (table, row) = self.shared.row_of(whom)?;
        let found = find_in_machines(&self.shared.program, self.state.tables[table as usize].machine, path)?;
        let (offset, ty) = found.ok_or_else(|| format!("it has no variable or attribute `{path}`"))?;
        Ok(Variable { owner: Owner::Row(table, row), offset, ty })
    }

    /// A `VAR`, or a `SENSOR`, which only the world writes.
    fn variable_of_object(&self, object: &str, name: &str, is_written: bool) -> Result<Variable, Denial> {
        let index = self.shared.words_of(Type::Object, &object.into())?[0] as u32 - 1;
        let ty = self.shared.program.objects.type_of(index);
        let (word, item) = name.split_at(name.find('[').unwrap_or(name.len()));
        let is_fit = |kind| kind == ThingKind::Variable || kind == ThingKind::Sensor && !is_written;
        let thing =
            ty.things.iter().find(|it| is_fit(it.kind) && it.name.to_lowercase() == word.to_lowercase());
        let layout = &self.shared.program.layouts[ty.layout.0 as usize];
        let found = thing
            .map_or(Ok(None), |it| find_in(layout, &format!("{}{item}", it.name)))
            .map_err(Denial::NoName)?;
        let (offset, ty) = found.ok_or_else(|| Denial::NoName(format!("`{object}` has no VAR `{name}`")))?;
        Ok(Variable { owner: Owner::Object(index), offset: offset as usize, ty })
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
        if let Some((object, name)) = name.split_once('.') {
            return self.variable_of_object(object, name, is_written);
        }
        let is_global = program
            .globals
            .iter()
            .any(|(known, is_constant)| !is_constant && name.split('[').next() == Some(known));
        let found = find_in(&program.layouts[Program::GLOBALS.0 as usize], name).map_err(Denial::NoName)?;
        let (offset, ty) = found
            .filter(|_| is_global)
            .ok_or_else(|| Denial::NoName(format!("the scripts have no GLOBAL `{name}`")))?;
        Ok(Variable { owner: Owner::World, offset: offset as usize, ty })
    }

    pub(super) fn write_variable(&mut self, Variable { owner, offset, ty }: Variable, words: [u64; 2]) {
        let words = &words[..ty.words() as usize];
        match owner {
            Owner::Object(object) => {
                for (at, &word) in (offset as u32..).zip(words) {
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
        let name = normalised(name);
        let by_table = self.state.tables.iter().map(|table| find_in_machines(program, table.machine, &name));
        let by_table: Vec<_> = by_table.collect::<Result<_, _>>().map_err(Denial::NoName)?;
        if by_table.iter().all(Option::is_none) {
            return Err(Denial::NoName(format!("no machine or agent type has a variable `{name}`")));
        }
        Ok(self.poses().map(move |pose| {
            let Resident { table, row, .. } = self.shared.resident_in(pose.slot);
            match by_table[table as usize] {
                Some((offset, ty)) if !self.state.tables[table as usize].is_unborn(row, program) => {
                    self.read_variable(Variable { owner: Owner::Row(table, row), offset, ty })
                }
                _ => Value::None,
            }
        }))
    }

    fn read_variable(&self, Variable { owner, offset, ty }: Variable) -> Value<'_> {
        let word = |at: usize| match owner {
            Owner::Row(table, row) => self.state.tables[table as usize].frame(row)[at],
            Owner::Object(object) => self.shared.word(object, at as u32),
            Owner::World => self.shared.state.globals[at].load(Ordering::Relaxed),
        };
        self.shared.value_of(ty, &[word(offset), word(offset + ty.words() as usize - 1)])
    }

    /// Sets an agent's variable. With no agent, `name` is a global or `object.name`.
    pub fn set(&mut self, agent: Option<u64>, name: &str, value: &Value) -> Result<(), Denial> {
        let variable = self.variable_of(agent, name, true)?;
        let words = self.words_for(variable.ty, value).map_err(|why| why.about(name))?;
        self.write_variable(variable, words);
        Ok(())
    }
}
