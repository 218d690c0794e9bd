//! What the checker learns of names besides their references, and an editor cannot read off the text.

use crate::{Span, Type};

/// A kind of word that needs no declaration. Two of one kind are the same if they are spelt alike, in any case.
#[derive(Copy, Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Word {
    Event,
    Status,
    Tag,
    Emotion,
}

/// They are there in spite of errors.
#[derive(Clone, Debug, Default)]
pub struct Notes {
    /// Each place where such a word stands, at least once.
    pub words: Vec<(Span, Word)>,
    /// The names of the declarations whose types follow from their values, with the names of those types.
    pub types: Vec<(Span, String)>,
}

impl Notes {
    pub(crate) fn infer(&mut self, name: Span, ty: Type, program: &crate::Program) {
        if ty != Type::Invalid {
            self.types.push((name, program.type_name(ty).into()));
        }
    }
}
