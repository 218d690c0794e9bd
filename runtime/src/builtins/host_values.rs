//! Converts between the values of a host and the words of scripts.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crowdc_compiler::compounds::Shape;
use crowdc_compiler::{Type, normalised};
use smallvec::{SmallVec, smallvec};

use crate::error::Denial;
use crate::externs::NO_HOST;
use crate::state::handle::Handle;
use crate::state::shared::Shared;
use crate::text::{Text, write_value};
use crate::value::Value;

pub type Words = SmallVec<[u64; 2]>;

impl Shared {
    /// Calls a function of the host. `joined` is the caller's `Effects::text`. The error says why the run must stop.
    pub fn call_extern(&self, index: u32, mut words: &[u64], joined: &str) -> Result<Words, String> {
        let declared = &self.program.externs[index as usize];
        let function = &self.externs[index as usize];
        let name = &declared.name;
        let body = &function.as_ref().ok_or(NO_HOST)?.body;
        let mut arguments = SmallVec::<[Value; 6]>::new();
        for &ty in &declared.parameters {
            arguments.push(if ty == Type::Text {
                Text(words[0]).read(self, joined).into()
            } else {
                self.value_of(ty, words)
            });
            words = &words[ty.words() as usize..];
        }
        let result = catch_unwind(AssertUnwindSafe(|| body(&arguments))).map_err(|panic| {
            let text =
                panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            format!("the host's `{name}` panicked: {}", text.unwrap_or("it did not say why"))
        })?;
        let result = result.map_err(|why| format!("the host's `{name}` failed: {why}"))?;
        // The function cannot ask whether an agent is still there.
        let result =
            if matches!(result, Value::Agent(id) if self.by_id(id).is_none()) { Value::None } else { result };
        self.words_of(declared.result, &result)
            .map_err(|why| format!("the host's `{name}` gave a wrong result: {why}"))
    }
}

fn position_of<'n>(mut names: impl Iterator<Item = &'n String>, wanted: &str) -> Option<u64> {
    let is_alike = |name: &String| {
        name.chars().flat_map(char::to_lowercase).eq(wanted.chars().flat_map(char::to_lowercase))
    };
    names.position(is_alike).map(|index| index as u64)
}

impl Shared {
    pub fn value_of(&self, ty: Type, words: &[u64]) -> Value<'_> {
        let program = &self.program;
        let word = words[0];
        match ty {
            Type::Integer => Value::Integer(word as i64),
            Type::Float => Value::Float(f64::from_bits(word)),
            Type::Boolean => Value::Boolean(word != 0),
            Type::Vec => Value::Vec([word, words[1]].map(f64::from_bits)),
            Type::Agent => self.resident(Handle(word)).map_or(Value::None, |it| Value::Agent(it.agent.id())),
            Type::String => program.strings[word as usize].as_str().into(),
            Type::Enum(id) => program.enums[id.0 as usize].variants[word as usize].as_str().into(),
            Type::Compound(_) => match program.compounds.item(ty) {
                Some(item) => Value::List(
                    program.compounds.items(ty, words).map(|it| self.value_of(item, it)).collect(),
                ),
                None => {
                    let members = program.compounds.members(ty).iter();
                    Value::Struct(
                        members
                            .map(|it| {
                                (it.name.as_str().into(), self.value_of(it.ty, &words[it.offset as usize..]))
                            })
                            .collect(),
                    )
                }
            },
            Type::Group if self.state.groups.slot_of(word).is_none() => Value::None,
            _ if word == 0 && ty != Type::Emotion => Value::None,
            _ => {
                let mut name = String::new();
                _ = write_value(&mut name, self, ty, words);
                name.into()
            }
        }
    }

    /// Converts a host's value to words. Its type has no string in it.
    pub fn words_of(&self, ty: Type, value: &Value) -> Result<Words, Denial> {
        self.words_with_strings(ty, value, &mut Vec::new())
    }

    /// The strings that the program lacks go to `new`, and have the numbers that follow its own.
    pub fn words_with_strings(
        &self,
        ty: Type,
        value: &Value,
        new: &mut Vec<String>,
    ) -> Result<Words, Denial> {
        let word = match (ty, value) {
            (Type::Void, _) => 0,
            (Type::Compound(_), _) => return self.compound_words(ty, value, new),
            (Type::String, Value::Text(text)) => {
                let known = self.program.strings.iter().chain(new.iter()).position(|known| known == text);
                known.unwrap_or_else(|| {
                    new.push(text.to_string());
                    self.program.strings.len() + new.len() - 1
                }) as u64
            }
            (Type::Integer, &Value::Integer(value)) => value as u64,
            (Type::Float, &Value::Integer(value)) => (value as f64).to_bits(),
            (Type::Float, &Value::Float(value)) => value.to_bits(),
            (Type::Boolean, &Value::Boolean(value)) => value.into(),
            (Type::Vec, Value::Vec(parts)) => return Ok(parts.map(f64::to_bits).into()),
            (Type::Agent, &Value::Agent(id)) => self.by_id(id).ok_or_else(|| Denial::no_agent(id))?.agent.0,
            (_, Value::None) if ty.has_none() => 0,
            (Type::Integer | Type::Float | Type::Boolean | Type::Vec | Type::Agent, _) => {
                return Err(self.mismatch(ty, value));
            }
            (_, Value::Text(name)) => self.word_named(ty, name).ok_or_else(|| {
                Denial::NoName(format!("the scripts have no {} `{name}`", self.program.type_name(ty)))
            })?,
            _ => return Err(self.mismatch(ty, value)),
        };
        Ok(smallvec![word])
    }

    fn compound_words(&self, ty: Type, value: &Value, new: &mut Vec<String>) -> Result<Words, Denial> {
        let compounds = &self.program.compounds;
        let name = self.program.type_name(ty);
        let mut words = Words::from_vec(compounds.default_words(ty));
        let mut put = |ty: Type, offset: u32, value: &Value| {
            let part = self.words_with_strings(ty, value, new)?;
            words[offset as usize..][..part.len()].copy_from_slice(&part);
            Ok::<_, Denial>(())
        };
        match (compounds.shape(ty), value) {
            (Some(Shape::Struct(members)), Value::Struct(fields)) => {
                for (field, value) in fields {
                    let found = members.iter().find(|it| it.name == normalised(field));
                    let member =
                        found.ok_or_else(|| Denial::NoName(format!("`{name}` has no field `{field}`")))?;
                    put(member.ty, member.offset, value)?;
                }
            }
            (Some(Shape::Struct(members)), Value::List(values)) if values.len() <= members.len() => {
                for (member, value) in members.iter().zip(values) {
                    put(member.ty, member.offset, value)?;
                }
            }
            (Some(&Shape::Array { item, length, .. }), Value::List(values))
                if values.len() == length as usize =>
            {
                for (index, value) in (0..).zip(values) {
                    put(item, index * item.words(), value)?;
                }
            }
            (Some(&Shape::List { item, capacity }), Value::List(values))
                if values.len() <= capacity as usize =>
            {
                put(Type::Integer, 0, &Value::Integer(values.len() as i64))?;
                for (index, value) in (0..).zip(values) {
                    put(item, 1 + index * item.words(), value)?;
                }
            }
            (_, Value::List(values)) => {
                return Err(Denial::Argument(format!("a list of {} is no `{name}`", values.len())));
            }
            _ => return Err(self.mismatch(ty, value)),
        }
        Ok(words)
    }

    fn mismatch(&self, ty: Type, value: &Value) -> Denial {
        let given = match value {
            Value::None => "none",
            Value::Integer(_) => "an integer",
            Value::Float(_) => "a float",
            Value::Boolean(_) => "a boolean",
            Value::Vec(_) => "a vec",
            Value::Agent(_) => "an agent",
            Value::Text(_) => "a text",
            Value::List(_) => "a list",
            Value::Struct(_) => "a struct",
        };
        Denial::Argument(format!("{given} is no `{}`", self.program.type_name(ty)))
    }

    fn word_named(&self, ty: Type, name: &str) -> Option<u64> {
        let program = &self.program;
        let name = &*normalised(name);
        let exactly = |names: &[String]| Some(names.iter().position(|known| known == name)? as u64);
        let index = match ty {
            Type::Enum(id) => return exactly(&program.enums[id.0 as usize].variants),
            Type::Emotion => {
                let index = position_of(program.crowd.emotions.iter(), name)?;
                return Some(program.crowd.level(index as u32).to_bits());
            }
            Type::Group => {
                let mut groups = self.state.groups.0.iter().filter(|group| group.value != 0);
                return Some(
                    groups
                        .find(|it| position_of([&it.name.text(program)].into_iter(), name).is_some())?
                        .value,
                );
            }
            Type::Place => position_of(program.scene.places.iter().map(|it| &it.name), name),
            Type::Object => position_of(program.objects.placed.iter().map(|it| &it.name), name),
            Type::Tag => position_of(program.scene.tags.iter().map(|it| &it.name), name),
            Type::Event => position_of(program.events.iter(), name),
            Type::Status => position_of(program.crowd.statuses.iter(), name),
            _ => None,
        };
        Some(index? + 1)
    }
}
