//! A variable or a part of one, such as `basket[i].count`: how it is reached, read and written.

use crowdc_grammar::Span;

use super::Code;
use super::attributes::{fetch_attribute, refresh_attribute, word_of_attribute};
use super::types::check_passed;
use crate::Type;
use crate::compounds::Shape;
use crate::ir::{Area, Expr, GlobalWrite, Host, Slot};
use crate::lower::context::value::{Storage, Value, Variable, present_spot};
use crate::objects::state::POSITION_WORDS;

#[derive(Clone)]
pub struct Access {
    pub variable: Variable,
    pub ty: Type,
    /// The part lies `offset + index` words into the variable. Fields add to the first, and items to the second.
    pub offset: u32,
    pub index: Expr,
    /// A fingerprint of the lengths and strides that `index` was checked against.
    pub bounds: u32,
}

/// What an expression stands for, before it is read.
#[derive(Clone)]
pub enum Operand {
    Value(Value),
    Access(Access),
}

impl Access {
    /// The whole of a variable that is not an object's array.
    pub fn whole(variable: Variable) -> Access {
        Access { ty: variable.ty, variable, offset: 0, index: Expr::Integer(0), bounds: 0 }
    }

    /// The whole of any variable that code names.
    pub fn named(code: &mut Code, variable: Variable, span: Span) -> Access {
        refresh_attribute(code, &variable, span);
        let array = variable.length().map(|length| Shape::Array { item: variable.ty, length, keys: None });
        Access { ty: array.map_or(variable.ty, |shape| code.unit.sequence(shape)), ..Access::whole(variable) }
    }

    pub fn part(&self, ty: Type, offset: u32) -> Access {
        Access { ty, offset: self.offset + offset, ..self.clone() }
    }

    pub fn slot(&self, word: u32) -> Slot {
        self.variable.slot(self.offset + word, self.index.clone())
    }

    pub fn slots(&self) -> Vec<Slot> {
        (0..self.ty.words()).map(|word| self.slot(word)).collect()
    }

    /// For another agent's attribute: the agent, and the attribute's index.
    pub fn remote(&self) -> Option<(&Expr, usize)> {
        match &self.variable.storage {
            Storage::Attribute { agent: Some(agent), attribute, .. } => Some((agent, *attribute)),
            _ => None,
        }
    }

    /// Whether the world makes a write to it, when it commits the step's effects.
    pub fn is_shared(&self) -> bool {
        self.variable.is_global() || self.remote().is_some()
    }

    /// Evaluates its index now, so that it can be used again and again.
    pub fn pinned(self, code: &mut Code) -> Access {
        Access { index: code.kept(Type::Integer, self.index), ..self }
    }

    /// The number of its items. It must be pinned, as for `item`.
    pub fn size(&self, code: &mut Code, span: Span) -> Expr {
        match code.unit.program.compounds.shape(self.ty) {
            Some(&Shape::Array { length, .. }) => Expr::Integer(length.into()),
            Some(Shape::List { .. }) => self.part(Type::Integer, 0).load(code, span).word(),
            Some(Shape::Open { .. }) => self.slot(1).integer(),
            _ => Expr::Integer(0),
        }
    }

    /// The item at an index that is in range.
    pub fn item(&self, code: &Code, index: Expr) -> Access {
        let Some(shape) = code.unit.program.compounds.shape(self.ty) else { return self.clone() };
        let ty = shape.item().unwrap_or(Type::Invalid);
        let stride = if self.variable.is_position() { POSITION_WORDS } else { ty.words() };
        let index = index.times(stride);
        if let Shape::Open { .. } = shape {
            let variable = Variable {
                storage: Storage::Memory { area: Area::Lists, offset: 0 },
                writable: false,
                ..self.variable
            };
            return Access { ty, index: self.slot(0).integer().plus(index), ..Access::whole(variable) };
        }
        Access {
            index: self.index.clone().plus(index),
            bounds: self.bounds.rotate_left(7) ^ self.ty.words() ^ (stride - 1).rotate_left(19),
            ..self.part(ty, matches!(shape, Shape::List { .. }).into())
        }
    }

    pub fn load(mut self, code: &mut Code, span: Span) -> Value {
        let ty = check_passed(code.unit, self.ty, span);
        if ty == Type::Invalid {
            return Value::invalid();
        }
        code.must_poll |= self.variable.is_global();
        if ty.words() > 1 || self.variable.is_position() {
            self.index = code.shared(Type::Integer, self.index);
        }
        match (&self.variable.storage, self.remote()) {
            (_, Some((agent, attribute))) if !ty.is_compound() => {
                fetch_attribute(code, agent, attribute, ty, &self.slot(0), span)
            }
            (_, Some(_)) => {
                let types = (0..).zip(code.unit.program.compounds.word_types(ty));
                Value {
                    ty,
                    words: types.map(|(at, word)| self.part(word, at).load(code, span).word()).collect(),
                }
            }
            (Storage::Object { is_position: true, .. }, _) if ty.is_compound() => {
                let items: Vec<_> =
                    (0..ty.words() / 2).map(|index| self.item(code, i64::from(index).into())).collect();
                Value { ty, words: items.into_iter().flat_map(|item| item.load(code, span).words).collect() }
            }
            (Storage::Object { base, is_position: true, .. }, _) => {
                let words: Vec<_> =
                    (0..POSITION_WORDS).map(|word| self.variable.slot(word, self.index.clone())).collect();
                Value {
                    ty,
                    words: present_spot(base, &words)[self.offset as usize..][..ty.words() as usize].to_vec(),
                }
            }
            _ => {
                let mut value = code.loaded(ty, self.slots());
                for word in value.words.iter_mut().filter(|_| !self.variable.writable) {
                    if let Expr::Load(kind, Slot::Memory { area: Area::Globals, offset, index: None }) = word
                    {
                        let bits = code.unit.top_values.constant_words.get(offset).copied().unwrap_or(0);
                        *word = Expr::from_bits(*kind, bits);
                    }
                }
                value
            }
        }
    }

    /// Writes a value of its type. It must be pinned.
    pub fn store(&self, code: &mut Code, value: Value, span: Span) {
        if self.is_shared() {
            for (word, value) in (0..self.ty.words()).zip(code.keep(value).words) {
                self.write_shared(code, word, GlobalWrite::Set, value, span);
            }
        } else if let Storage::Object { .. } = self.variable.storage {
            code.write_variable(self.slots(), value, span);
        } else {
            code.write(self.slots(), value);
        }
    }

    pub fn write_shared(&self, code: &mut Code, word: u32, how: GlobalWrite, value: Expr, span: Span) {
        let slot = self.slot(word);
        match self.remote() {
            None => code.host(Host::WriteGlobal, [slot.position(0), how.into(), value], span),
            Some((agent, attribute)) => {
                let at = word_of_attribute(agent, attribute, &slot, &code.unit.agents);
                code.host(Host::WriteAttribute, [&at[..], &[how.into(), value]].concat(), span);
            }
        }
    }
}

impl Operand {
    pub fn invalid() -> Operand {
        Operand::Value(Value::invalid())
    }

    pub fn ty(&self) -> Type {
        match self {
            Operand::Value(value) => value.ty,
            Operand::Access(access) => access.ty,
        }
    }

    pub fn load(self, code: &mut Code, span: Span) -> Value {
        match self {
            Operand::Value(value) => value,
            Operand::Access(access) => access.load(code, span),
        }
    }

    /// A field of a struct or a vec.
    pub fn part(&self, ty: Type, offset: u32) -> Operand {
        match self {
            Operand::Value(value) => Operand::Value(Value {
                ty,
                words: value.words[offset as usize..][..ty.words() as usize].to_vec(),
            }),
            Operand::Access(access) => Operand::Access(access.part(ty, offset)),
        }
    }

    /// The same where an index can reach into it. A value is put in a variable with no name.
    pub fn indexable(self, code: &mut Code, span: Span) -> Access {
        match self {
            Operand::Access(access) if !matches!(access.variable.storage, Storage::Locals(_)) => access,
            Operand::Access(access) if code.unit.program.compounds.is_open(access.ty) => access,
            operand => {
                let value = operand.load(code, span);
                let variable = Variable { writable: false, ..code.room_for(value.ty, span) };
                code.write(variable.slots(), value);
                Access::whole(variable)
            }
        }
    }
}
