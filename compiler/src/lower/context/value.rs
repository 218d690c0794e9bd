//! Typed values and variables, and what a position in an expression expects.

use crowdc_grammar::Span;

use crate::Type;
use crate::input::scripts::Script;
use crate::ir::{Area, Binary, Expr, Kind, Slot, TargetKind, Unary};
use crate::objects::state;

/// A lowered expression, good until the next statement is emitted that may change what it reads.
///
/// If it has several words, they never fail, so any can be dropped or evaluated first.
#[derive(Clone)]
pub struct Value {
    pub ty: Type,
    pub words: Vec<Expr>,
}

impl Value {
    pub fn new(ty: Type, word: impl Into<Expr>) -> Value {
        Value { ty, words: vec![word.into()] }
    }

    pub fn zero(ty: Type) -> Value {
        Value { ty, words: vec![Expr::from_bits(ty.kind(), 0); ty.words() as usize] }
    }

    pub fn invalid() -> Value {
        Value::zero(Type::Invalid)
    }

    pub fn void() -> Value {
        Value::zero(Type::Void)
    }

    /// A value that is no compound.
    pub fn load(ty: Type, slots: impl IntoIterator<Item = Slot>) -> Value {
        Value { ty, words: slots.into_iter().map(|slot| Expr::Load(ty.kind(), slot)).collect() }
    }

    /// The word of a value that is no vec.
    pub fn word(self) -> Expr {
        self.words.into_iter().next().unwrap_or(Expr::Integer(0))
    }

    /// The same value in a type that it fits.
    pub fn widened(self, ty: Type) -> Value {
        match (self.ty, ty) {
            (Type::Invalid, _) | (_, Type::Invalid) => Value::zero(ty),
            (Type::Integer, Type::Float) => Value::new(ty, self.word().unary(Unary::FromInteger)),
            _ => Value { ty, words: self.words },
        }
    }
}

#[derive(Clone)]
pub struct Variable {
    pub ty: Type,
    /// The span of its declaration.
    pub span: Span,
    pub writable: bool,
    pub storage: Storage,
}

#[derive(Clone)]
pub enum Storage {
    Locals(Vec<Slot>),
    /// In a frame, the globals or the scratch area.
    Memory {
        area: Area,
        offset: u32,
    },
    /// In the state of an object. Both expressions are cheap to use twice, and cannot fail.
    Object {
        base: Expr,
        offset: Expr,
        /// For an array. The variable's type is then that of its items.
        length: Option<u32>,
        /// Whether it is a `POS`, which has words beyond its value and moves with its object.
        is_position: bool,
    },
    /// In the frame of an agent. Only the agent's own attributes can be loaded and stored directly.
    Attribute {
        /// The agent, if it is another one. The expression is cheap to use twice, and cannot fail.
        agent: Option<Expr>,
        attribute: usize,
        offset: u32,
    },
}

impl Variable {
    /// The length of an object's array.
    pub fn length(&self) -> Option<u32> {
        if let Storage::Object { length, .. } = self.storage { length } else { None }
    }

    pub fn is_position(&self) -> bool {
        matches!(self.storage, Storage::Object { is_position: true, .. })
    }

    pub fn is_global(&self) -> bool {
        self.writable && matches!(self.storage, Storage::Memory { area: Area::Globals, .. })
    }

    /// Its words, or those of the first item of an object's array.
    pub fn slots(&self) -> Vec<Slot> {
        (0..self.stride()).map(|word| self.slot(word, Expr::Integer(0))).collect()
    }

    /// The value of a variable that is no compound and no `POS`.
    pub fn value(&self) -> Value {
        Value::load(self.ty, self.slots())
    }

    /// The words from one item of an object's array to the next.
    pub fn stride(&self) -> u32 {
        if self.is_position() { state::POSITION_WORDS } else { self.ty.words() }
    }

    /// The word at `word + index`, which must lie within the variable. Locals take no index.
    pub fn slot(&self, word: u32, index: Expr) -> Slot {
        match self.storage {
            Storage::Locals(ref slots) => slots[word as usize].clone(),
            Storage::Memory { area, offset } => Slot::indexed(area, offset + word, index),
            Storage::Attribute { offset, .. } => Slot::indexed(Area::Root, offset + word, index),
            Storage::Object { ref base, ref offset, .. } => {
                Slot::indexed(Area::Objects, word, base.clone().plus(offset.clone()).plus(index))
            }
        }
    }
}

/// What a name stands for.
#[derive(Clone)]
pub enum Meaning {
    Constant(Value),
    Variable(Variable),
}

impl Meaning {
    pub fn ty(&self) -> Type {
        match self {
            Meaning::Constant(value) => value.ty,
            Meaning::Variable(variable) => variable.ty,
        }
    }
}

/// What a position needs. It also settles which thing a bare word means.
#[derive(Copy, Clone, PartialEq)]
pub enum Expected {
    Any,
    Type(Type),
    /// An integer or a float.
    Number,
    /// A place, vec, agent or object.
    Target,
    /// A target, or a tag of places.
    Goal,
    /// Whatever has a position.
    Located,
}

impl Expected {
    pub fn accepts(self, ty: Type) -> bool {
        match self {
            _ if ty == Type::Invalid => true,
            Expected::Any => ty != Type::Void,
            // Whether it has been joined is then tested at run time.
            Expected::Type(Type::String) => ty.is_string(),
            Expected::Type(wanted) => ty.fits(wanted),
            Expected::Number => ty.is_number(),
            Expected::Located => ty.is_located(),
            Expected::Goal => ty == Type::Tag || Expected::Target.accepts(ty),
            Expected::Target => {
                matches!(ty, Type::Place | Type::Vec | Type::Agent | Type::Object | Type::None)
            }
        }
    }
}

/// A target as the runtime takes it: its kind and two words.
pub fn target_words(target: Value) -> Vec<Expr> {
    let kind = match target.ty {
        Type::Vec => TargetKind::Point,
        Type::Agent => TargetKind::Agent,
        Type::Group => TargetKind::Group,
        Type::Object => TargetKind::Object,
        Type::Tag => TargetKind::Tag,
        _ => TargetKind::Place,
    };
    std::iter::once(kind.into()).chain(target.words).chain([Expr::Integer(0)]).take(3).collect()
}

/// Converts a point that is written in the file's units.
pub fn in_metres(script: &Script, point: Value) -> Value {
    let words = point.words.into_iter().map(|word| word.binary(Binary::FloatDivide, script.per_metre));
    Value { ty: point.ty, words: words.collect() }
}

pub fn float(slot: &Slot) -> Expr {
    Expr::Load(Kind::Float, slot.clone())
}

pub fn header_word(base: &Expr, offset: u32) -> Expr {
    float(&Slot::indexed(Area::Objects, offset, base.clone()))
}

/// How far a `POS` with those words has moved with its object.
pub fn shift(base: &Expr, words: &[Slot], axis: usize) -> Expr {
    float(&words[3]).binary(Binary::FloatMultiply, header_word(base, state::SHIFT + axis as u32))
}

/// Where a `POS` with those words is now, after its object's movements.
pub fn present_spot(base: &Expr, words: &[Slot]) -> [Expr; 3] {
    [0, 1, 2].map(|axis| float(&words[axis]).binary(Binary::FloatAdd, shift(base, words, axis)))
}
