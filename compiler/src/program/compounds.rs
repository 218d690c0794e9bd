//! Structs, arrays and lists: the types that are made of other types, and where their parts lie.

use serde::{Deserialize, Serialize};

use crate::{EnumId, Type};

/// It has the size too, so that any type can say how many words it takes.
#[derive(Copy, Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct CompoundId {
    pub index: u32,
    pub words: u32,
}

/// All of a program's. The parts of each come before it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Compounds(pub Vec<Compound>);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Compound {
    /// As a script would write it: `Order`, `integer[3]` or `Order[..8]`.
    pub name: String,
    pub shape: Shape,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Shape {
    Struct(Vec<Member>),
    Array {
        item: Type,
        length: u32,
        /// The enum whose values are its indices.
        keys: Option<EnumId>,
    },
    /// Its size, and then room for all items. Those past the size mean nothing.
    List {
        item: Type,
        capacity: u32,
    },
    /// A query's list, or a parameter with `[]`: where its items begin in `Area::Lists`, and how many they are.
    Open {
        item: Type,
    },
}

/// A field of a struct.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Member {
    pub name: String,
    pub ty: Type,
    pub offset: u32,
    /// The words of the value that its declaration gives it, if that gives one.
    pub default: Option<Vec<u64>>,
}

impl Shape {
    pub fn words(&self) -> u64 {
        match *self {
            Shape::Struct(ref members) => members.iter().map(|member| u64::from(member.ty.words())).sum(),
            Shape::Array { item, length, .. } => u64::from(item.words()) * u64::from(length),
            Shape::List { item, capacity } => 1 + u64::from(item.words()) * u64::from(capacity),
            Shape::Open { .. } => 2,
        }
    }

    pub fn item(&self) -> Option<Type> {
        match *self {
            Shape::Struct(_) => None,
            Shape::Array { item, .. } | Shape::List { item, .. } | Shape::Open { item } => Some(item),
        }
    }

    /// The most items of an array or a list.
    pub fn room(&self) -> Option<u32> {
        match *self {
            Shape::Array { length: room, .. } | Shape::List { capacity: room, .. } => Some(room),
            Shape::Struct(_) | Shape::Open { .. } => None,
        }
    }
}

impl Compounds {
    pub fn shape(&self, ty: Type) -> Option<&Shape> {
        if let Type::Compound(id) = ty { Some(&self.0[id.index as usize].shape) } else { None }
    }

    /// The type of the items, if the type has items.
    pub fn item(&self, ty: Type) -> Option<Type> {
        self.shape(ty)?.item()
    }

    /// A struct's fields. Any other type has none.
    pub fn members(&self, ty: Type) -> &[Member] {
        if let Some(Shape::Struct(members)) = self.shape(ty) { members } else { &[] }
    }

    pub fn is_open(&self, ty: Type) -> bool {
        matches!(self.shape(ty), Some(Shape::Open { .. }))
    }

    /// Whether an index can lead into a value of that type.
    pub fn has_items(&self, ty: Type) -> bool {
        self.item(ty).is_some() || self.members(ty).iter().any(|member| self.has_items(member.ty))
    }

    /// Visits the type of each word in turn. Those of a vec are floats, and the size of a list is an integer.
    pub fn for_each_word(&self, ty: Type, visit: &mut impl FnMut(Type)) {
        match self.shape(ty) {
            None if ty == Type::Vec => [Type::Float; 2].into_iter().for_each(visit),
            None if ty == Type::Void => {}
            None => visit(ty),
            Some(Shape::Struct(members)) => {
                for member in members {
                    self.for_each_word(member.ty, visit);
                }
            }
            Some(&Shape::Array { item, length, .. }) => {
                (0..length).for_each(|_| self.for_each_word(item, visit))
            }
            Some(&Shape::List { item, capacity }) => {
                visit(Type::Integer);
                (0..capacity).for_each(|_| self.for_each_word(item, visit));
            }
            Some(Shape::Open { .. }) => [Type::Integer; 2].into_iter().for_each(visit),
        }
    }

    pub fn word_types(&self, ty: Type) -> Vec<Type> {
        let mut types = Vec::with_capacity(ty.words() as usize);
        self.for_each_word(ty, &mut |word| types.push(word));
        types
    }

    /// The words of a value that nothing has been given.
    pub fn default_words(&self, ty: Type) -> Vec<u64> {
        match self.shape(ty) {
            Some(Shape::Struct(members)) => members.iter().flat_map(|it| self.default_of(it)).collect(),
            Some(&Shape::Array { item, length, .. }) => self.default_words(item).repeat(length as usize),
            _ => vec![0; ty.words() as usize],
        }
    }

    pub fn default_of(&self, member: &Member) -> Vec<u64> {
        member.default.clone().unwrap_or_else(|| self.default_words(member.ty))
    }

    /// The words of each item that an array or a list has.
    pub fn items<'w>(&self, ty: Type, words: &'w [u64]) -> std::slice::Chunks<'w, u64> {
        let (item, items, count) = match self.shape(ty) {
            Some(&Shape::Array { item, length, .. }) => (item, words, length as usize),
            Some(&Shape::List { item, .. }) => (item, &words[1..], words[0] as usize),
            _ => (Type::Integer, words, 0),
        };
        items[..count * item.words() as usize].chunks(item.words() as usize)
    }
}
