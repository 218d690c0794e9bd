//! The types of script values.

use serde::{Deserialize, Serialize};

use crate::compounds::CompoundId;
use crate::ir::Kind;

#[derive(Copy, Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct EnumId(pub u32);

/// A `vec` takes two words and any other simple value one. Zero bits are each one's default: `none` for
/// references, events, tags and statuses, which count from 1.
#[derive(Copy, Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Type {
    /// The type of an expression with a reported error. It fits anywhere, so one mistake gives one error.
    Invalid,
    Void,
    /// The type of the literal `none`.
    None,
    Integer,
    Float,
    Boolean,
    String,
    Vec,
    Agent,
    Place,
    Object,
    Group,
    Event,
    Tag,
    /// A float from 0 to 1, which has a name.
    Emotion,
    Status,
    Enum(EnumId),
    Compound(CompoundId),
    /// A string that may have been joined at run time. Such a one is a negative word, and lasts only for the step.
    Text,
}

/// The built-in types by name; the first name of each is the one that messages use.
pub const NAMED: [(&str, Type); 16] = [
    ("integer", Type::Integer),
    ("int", Type::Integer),
    ("float", Type::Float),
    ("double", Type::Float),
    ("boolean", Type::Boolean),
    ("bool", Type::Boolean),
    ("string", Type::String),
    ("vec", Type::Vec),
    ("agent", Type::Agent),
    ("place", Type::Place),
    ("object", Type::Object),
    ("group", Type::Group),
    ("event", Type::Event),
    ("tag", Type::Tag),
    ("emotion", Type::Emotion),
    ("status", Type::Status),
];

impl Type {
    pub fn words(self) -> u32 {
        match self {
            Type::Void => 0,
            Type::Vec => 2,
            Type::Compound(id) => id.words,
            _ => 1,
        }
    }

    /// The kind of each word of a type that is no compound.
    pub fn kind(self) -> Kind {
        match self {
            Type::Float | Type::Vec | Type::Emotion => Kind::Float,
            _ => Kind::Integer,
        }
    }

    /// The plain type of a word of that kind.
    pub(crate) fn of(kind: Kind) -> Type {
        if kind == Kind::Float { Type::Float } else { Type::Integer }
    }

    pub(crate) fn is_number(self) -> bool {
        matches!(self, Type::Integer | Type::Float)
    }

    pub fn is_compound(self) -> bool {
        matches!(self, Type::Compound(_))
    }

    pub(crate) fn is_string(self) -> bool {
        matches!(self, Type::String | Type::Text)
    }

    pub fn has_none(self) -> bool {
        self.is_located() || matches!(self, Type::Event | Type::Tag | Type::Status)
    }

    /// Whether it has a `.position`.
    pub(crate) fn is_located(self) -> bool {
        matches!(self, Type::Agent | Type::Place | Type::Object | Type::Group)
    }

    /// Whether a value of this type converts to `wanted` by itself.
    pub(crate) fn fits(self, wanted: Type) -> bool {
        match (self, wanted) {
            (Type::Invalid, _) | (_, Type::Invalid) | (Type::Integer | Type::Emotion, Type::Float) => true,
            (Type::String, Type::Text) => true,
            (Type::None, _) => wanted.has_none() || wanted == Type::None,
            _ => self == wanted,
        }
    }

    /// The name of a type that is no enum and no compound.
    pub fn built_in_name(self) -> &'static str {
        let other = match self {
            Type::None => "none",
            Type::Text => "string",
            _ => "void",
        };
        NAMED.iter().find(|(_, ty)| *ty == self).map_or(other, |(name, _)| name)
    }
}
