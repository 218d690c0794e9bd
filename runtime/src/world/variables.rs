//! Reads and writes globals, and the variables of agents, scenarios and objects, by name.

use std::sync::atomic::Ordering;

use crowdc_compiler::frame::Layout;
use crowdc_compiler::objects::ThingKind;
use crowdc_compiler::{Program, Type, normalised};

use crate::builtins::Words;
use crate::error::Denial;
use crate::inspect::whom::Whom;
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

impl World {
    fn word_of(&self, owner: Owner, at: u32) -> u64 {
        match owner {
            Owner::Row(table, row) => self.state.tables[table as usize].frame(row)[at as usize],
            Owner::Object(object) => self.shared.word(object, at),
            Owner::World => self.shared.state.globals[at as usize].load(Ordering::Relaxed),
        }
    }

    /// Follows a path in a layout that begins so far into the owner's words.
    fn find_in(
        &self,
        owner: Owner,
        start: u32,
        layout: &Layout,
        path: &str,
    ) -> Result<Option<Variable>, String> {
        let found =
            paths::find_in(&self.shared.program, layout, path, &|at| self.word_of(owner, start + at))?;
        Ok(found.map(|part| Variable { owner, part: Part { offset: start + part.offset, ..part } }))
    }

    /// The first with that name in someone's machines. `Child.name` says whose is meant.
    pub(super) fn find_variable(&self, whom: &Whom, path: &str) -> Result<Variable, String> {
        let (table, row) = self.shared.row_of(whom)?;
        let program = &self.shared.program;
        let root = self.state.tables[table as usize].machine;
        let mut open = Vec::from_iter(root.map(|root| (root, &program.machine(root).name, 0)));
        let mut mistake = None;
        while let Some((id, called, at)) = open.pop() {
            let machine = program.machine(id);
            let own = path.strip_prefix(called.as_str()).and_then(|rest| rest.strip_prefix('.'));
            for path in own.into_iter().chain([path]) {
                match self.find_in(
                    Owner::Row(table, row),
                    at,
                    &program.layouts[machine.layout.0 as usize],
                    path,
                ) {
                    Ok(Some(variable)) => return Ok(variable),
                    found => mistake = mistake.or(found.err()),
                }
            }
            open.extend(
                machine.children.iter().rev().map(|child| (child.machine, &child.name, at + child.offset)),
            );
        }
        Err(mistake.unwrap_or_else(|| format!("it has no variable or attribute `{path}`")))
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
            .map_or(Ok(None), |it| {
                self.find_in(Owner::Object(index), 0, layout, &format!("{}{item}", it.name))
            })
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
        let found = self.find_in(Owner::World, 0, layout, name).map_err(Denial::NoName)?;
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
        let Variable { owner, part } = self.variable_of(agent, name, false)?;
        let words: Words = (part.offset..).take(part.words()).map(|at| self.word_of(owner, at)).collect();
        Ok(self.shared.value_of_part(part, &words))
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
