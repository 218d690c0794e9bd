//! The integers that some locals and frame words are known to hold at one point of a function.

use crate::ir::{Area, Register, Slot};

/// The oldest fact gives way, so that a function takes time in proportion to its length.
const MOST_FACTS: usize = 12;

#[derive(Copy, Clone, PartialEq)]
enum Word {
    Local(u32),
    Frame(u32),
}

#[derive(Clone, Default)]
pub struct Facts {
    words: Vec<(Word, i64)>,
    /// No code writes this register, so what is known of it is never forgotten.
    tracing: Option<i64>,
}

fn word_of(slot: &Slot) -> Option<Word> {
    match *slot {
        Slot::Local(local) => Some(Word::Local(local.0)),
        Slot::Memory { area: Area::Frame, offset, index: None } => Some(Word::Frame(offset)),
        _ => None,
    }
}

impl Facts {
    pub fn value(&self, slot: &Slot) -> Option<i64> {
        if *slot == Slot::Register(Register::Tracing) {
            return self.tracing;
        }
        let word = word_of(slot)?;
        self.words.iter().find(|(known, _)| *known == word).map(|&(_, value)| value)
    }

    pub fn learn(&mut self, slot: &Slot, value: i64) {
        if *slot == Slot::Register(Register::Tracing) {
            self.tracing = Some(value);
        }
        let Some(word) = word_of(slot) else { return };
        self.words.retain(|(known, _)| *known != word);
        if self.words.len() == MOST_FACTS {
            self.words.remove(0);
        }
        self.words.push((word, value));
    }

    /// Forgets all that a store to the slot may change.
    pub fn overwrite(&mut self, slot: &Slot) {
        match (word_of(slot), slot) {
            (Some(word), _) => self.words.retain(|(known, _)| *known != word),
            (None, Slot::Memory { area: Area::Frame | Area::Root, .. }) => self.forget_frame(),
            (None, _) => {}
        }
    }

    pub fn forget_frame(&mut self) {
        self.words.retain(|(word, _)| matches!(word, Word::Local(_)));
    }

    pub fn forget_words(&mut self) {
        self.words.clear();
    }

    /// What holds where two paths meet. `None` stands for a path that does not get there.
    pub fn meet(first: Option<Facts>, second: Option<Facts>) -> Option<Facts> {
        match (first, second) {
            (Some(mut first), Some(second)) => {
                first.words.retain(|fact| second.words.contains(fact));
                Some(first)
            }
            (first, second) => first.or(second),
        }
    }
}
