//! Puts a `CHARACTER` together from its clauses.

use super::builder::ModuleBuilder;
use super::tree::{Character, Item};
use crate::Name;
use crate::expression::ExprId;
use crate::parsing::builder::Once;

pub enum CharacterClause {
    Tall(ExprId),
    Plays(Vec<Name>),
    Stands(Name),
    Walks(Vec<(Name, Option<ExprId>)>),
    Clips(Vec<(Name, Name)>),
    Bones(Vec<(Name, Name)>),
    Hides(Vec<Name>),
    Skipped,
}

impl ModuleBuilder<'_> {
    pub fn character(&mut self, name: Name, path: usize, clauses: Vec<(usize, CharacterClause)>) {
        let (mut tall, mut stands) = (Once::default(), Once::default());
        let (mut plays, mut walks, mut hides) = (Vec::new(), Vec::new(), Vec::new());
        let (mut clips, mut bones) = (Vec::new(), Vec::new());
        let mut broken = false;
        for (at, clause) in clauses {
            match clause {
                CharacterClause::Tall(value) => self.set(&mut tall, value, at, broken),
                CharacterClause::Plays(more) => plays.extend(more),
                CharacterClause::Stands(clip) => self.set(&mut stands, clip, at, broken),
                CharacterClause::Walks(more) => walks.extend(more),
                CharacterClause::Clips(more) => clips.extend(more),
                CharacterClause::Bones(more) => bones.extend(more),
                CharacterClause::Hides(more) => hides.extend(more),
                CharacterClause::Skipped => broken = true,
            }
        }
        let (file, tall, stands) = (self.base.path(path), tall.take(), stands.take());
        let character = Character { name, file, tall, plays, stands, walks, clips, bones, hides, broken };
        self.add(Some(Item::Character(character)));
    }
}
