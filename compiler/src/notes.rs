//! What the checker learns about names, which an editor cannot read off the text.

use crate::{Span, Type};

/// A use of a name, and the declaration that it means. Words that need none are among the [`Notes`].
#[derive(Copy, Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Reference {
    pub used: Span,
    pub declared: Span,
}

/// A kind of word that needs no declaration. Two of one kind are the same if they are spelt alike, in any case.
#[derive(Copy, Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Word {
    Event,
    Status,
    Tag,
    Emotion,
}

/// What an editor needs to know besides the references. It is filled in spite of errors.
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
