//! Typed values and variables, and the ways to keep a value while other code runs.

use crowdc_grammar::{Diagnostic, Span};

use super::Code;
use crate::Type;
use crate::ir::{Area, Expr, Register, Slot, Unary};
use crate::lower::object::present_spot;
use crate::objects::state;

/// A lowered expression, good until the next statement is emitted that may change what it reads.
///
/// A vec's two words never fail, so either can be dropped or evaluated first.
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
    /// Of its declaration.
    pub span: Span,
    pub writable: bool,
    pub home: Home,
}

#[derive(Clone)]
pub enum Home {
    Locals(Vec<Slot>),
    /// An array has a length.
    Memory {
        area: Area,
        offset: u32,
        length: Option<u32>,
    },
    /// In the state of an object. Both expressions are cheap to use twice, and cannot fail.
    Object {
        base: Expr,
        offset: Expr,
        length: Option<u32>,
        /// A `POS` has words beyond its value, and is read as the object stands.
        is_position: bool,
    },
    /// In the frame of an agent. Only the agent's own can be loaded and stored as it stands.
    Attribute {
        /// Another agent. It is cheap to use twice, and cannot fail.
        agent: Option<Expr>,
        attribute: usize,
        offset: u32,
        length: Option<u32>,
    },
}

impl Variable {
    pub fn length(&self) -> Option<u32> {
        match self.home {
            Home::Memory { length, .. } | Home::Object { length, .. } | Home::Attribute { length, .. } => {
                length
            }
            Home::Locals(_) => None,
        }
    }

    pub fn is_global(&self) -> bool {
        self.writable && matches!(self.home, Home::Memory { area: Area::Globals, .. })
    }

    /// The words of a variable that is no array.
    pub fn slots(&self) -> Vec<Slot> {
        self.item(Expr::Integer(0))
    }

    pub fn value(&self) -> Value {
        self.load(Expr::Integer(0))
    }

    /// The words from one item to the next.
    pub fn stride(&self) -> u32 {
        match self.home {
            Home::Object { is_position: true, .. } => state::POSITION_WORDS,
            _ => self.ty.words(),
        }
    }

    /// The value of an item. The index is as for `item`.
    pub fn load(&self, index: Expr) -> Value {
        match &self.home {
            Home::Object { base, is_position: true, .. } => {
                let [x, y, _] = present_spot(base, &self.item(index));
                Value { ty: self.ty, words: vec![x, y] }
            }
            _ => Value::load(self.ty, self.item(index)),
        }
    }

    /// The words of an item. The index must be in range, and for a vec safe to evaluate twice.
    pub fn item(&self, index: Expr) -> Vec<Slot> {
        match self.home {
            Home::Locals(ref slots) => slots.clone(),
            Home::Memory { area, offset, .. } if self.ty == Type::Vec => {
                let doubled = index.times(2);
                vec![Slot::indexed(area, offset, doubled.clone()), Slot::indexed(area, offset + 1, doubled)]
            }
            Home::Memory { area, offset, .. } => vec![Slot::indexed(area, offset, index)],
            Home::Attribute { offset, length, .. } => {
                Variable { home: Home::Memory { area: Area::Root, offset, length }, ..*self }.item(index)
            }
            Home::Object { ref base, ref offset, .. } => {
                let first = base.clone().plus(offset.clone()).plus(index.times(self.stride()));
                (0..self.stride()).map(|word| Slot::indexed(Area::Objects, word, first.clone())).collect()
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
pub enum Want {
    Any,
    Type(Type),
    /// An integer or a float.
    Number,
    /// A place, vec, agent or object.
    Target,
    /// Whatever has a position.
    Located,
}

impl Want {
    pub fn accepts(self, ty: Type) -> bool {
        match self {
            _ if ty == Type::Invalid => true,
            Want::Any => ty != Type::Void,
            Want::Type(wanted) => ty.fits(wanted),
            Want::Number => ty.is_number(),
            Want::Located => ty.is_located(),
            Want::Target => matches!(ty, Type::Place | Type::Vec | Type::Agent | Type::Object | Type::None),
        }
    }
}

impl Code<'_, '_> {
    /// Evaluates a word now, into a local.
    pub fn kept(&mut self, ty: Type, word: Expr) -> Expr {
        if word.constant().is_some() {
            return word;
        }
        let local = self.local(ty);
        self.store(local.clone(), word);
        Expr::Load(ty.kind(), local)
    }

    /// Evaluates a value now, so that nothing that runs later can change it.
    pub fn keep(&mut self, value: Value) -> Value {
        let Value { ty, words } = value;
        Value { ty, words: words.into_iter().map(|word| self.kept(ty, word)).collect() }
    }

    /// A word that is cheap to use twice, and cannot fail.
    pub fn shared(&mut self, ty: Type, word: Expr) -> Expr {
        match word {
            Expr::Load(_, Slot::Local(_) | Slot::Memory { index: None, .. }) => word,
            _ => self.kept(ty, word),
        }
    }

    pub fn share(&mut self, value: Value) -> Value {
        let Value { ty, words } = value;
        Value { ty, words: words.into_iter().map(|word| self.shared(ty, word)).collect() }
    }

    pub fn write(&mut self, slots: Vec<Slot>, value: Value) {
        // The second word of a vec may read what the first is written to.
        let value = if value.ty == Type::Vec { self.keep(value) } else { value };
        slots.into_iter().zip(value.words).for_each(|(slot, word)| self.store(slot, word));
    }

    /// What the last call gave.
    pub fn result(&mut self, ty: Type) -> Value {
        let registers = [Register::First, Register::Second].map(Slot::Register);
        self.keep(Value::load(ty, registers.into_iter().take(ty.words() as usize)))
    }

    /// Makes a value what its position needs, or reports why it cannot be.
    pub fn convert(&mut self, value: Value, want: Want, span: Span) -> Value {
        let value = if want.accepts(value.ty) {
            value
        } else {
            let mismatch = self.mismatch(value.ty, want, span);
            self.fail(mismatch)
        };
        if let Want::Type(ty) = want { value.widened(ty) } else { value }
    }

    fn mismatch(&self, found: Type, want: Want, span: Span) -> Diagnostic {
        let expected = match want {
            Want::Any => "a value".into(),
            Want::Type(ty) => self.unit.a_type(ty),
            Want::Number => "a number".into(),
            Want::Located => "a place, an agent, an object or a group".into(),
            Want::Target => "a place, a vec, an agent or an object".into(),
        };
        let help = match (found, want) {
            (Type::Void, _) => Some("this gives no result: make it a statement of its own"),
            (Type::Float, Want::Type(Type::Integer)) => {
                Some("convert it with `int`, `floor`, `ceil` or `round`")
            }
            (Type::Integer | Type::Float, Want::Type(Type::Boolean)) => Some("compare it, as in `… > 0`"),
            (ty, Want::Type(Type::Boolean)) if ty.has_none() => Some("compare it, as in `… != none`"),
            (ty, Want::Type(Type::Vec) | Want::Target) if ty.is_located() => Some("take its `.position`"),
            (Type::Boolean, Want::Number | Want::Type(Type::Integer | Type::Float)) => {
                Some("write `… ? 1 : 0`")
            }
            (Type::Tag, Want::Target | Want::Type(Type::Place)) => {
                Some("pick one with `nearest_place` or `random_place`")
            }
            (Type::Tag, Want::Type(Type::Object)) => Some("pick one with `nearest_object`"),
            (Type::Vec, Want::Number | Want::Type(Type::Float)) => Some("take its `length(…)`, `.x` or `.y`"),
            (
                Type::String,
                Want::Target | Want::Type(Type::Event | Type::Place | Type::Object | Type::Tag),
            ) => Some("write its name without quotes"),
            _ => None,
        };
        let found = self.unit.a_type(found);
        let error = Diagnostic::error("type-mismatch", span, format!("expected {expected}, found {found}"));
        Diagnostic { help: help.map(String::from), ..error.label(format!("this gives {found}")) }
    }
}
