//! Migrates structs, arrays and lists. A field is found again by its name, and so is an item that an enum indexes.

use crowdc_compiler::Type;
use crowdc_compiler::compounds::Shape;

use crate::migrate::id_map::IdMap;
use crate::state::sendings::Sending;

impl IdMap {
    fn shapes(&self, [old, new]: [Type; 2]) -> Option<[&Shape; 2]> {
        Some([self.old.compounds.shape(old)?, self.new.compounds.shape(new)?])
    }

    fn have_one_name(&self, types: [Type; 2]) -> bool {
        matches!(types, [Type::Compound(old), Type::Compound(new)]
            if self.old.compounds.0[old.index as usize].name == self.new.compounds.0[new.index as usize].name)
    }

    /// Whether a value of the old type can go on as one of the new.
    pub fn keeps_type(&self, types @ [old, new]: [Type; 2]) -> bool {
        match self.shapes(types) {
            None => !old.is_compound() && self.ty(old) == Some(new),
            Some([Shape::Struct(_), Shape::Struct(_)]) => self.have_one_name(types),
            Some([&Shape::List { item: old, .. }, &Shape::List { item: new, .. }]) => {
                self.keeps_type([old, new])
            }
            Some(
                [
                    &Shape::Array { item, length, keys },
                    &Shape::Array { item: new, length: room, keys: new_keys },
                ],
            ) => {
                let keeps_indices = match (keys, new_keys) {
                    (Some(old), Some(new)) => self.keeps_type([Type::Enum(old), Type::Enum(new)]),
                    (old, new) => old == new && length == room,
                };
                keeps_indices && self.keeps_type([item, new])
            }
            Some(_) => false,
        }
    }

    /// Whether a type that is kept has each part where it was.
    pub fn keeps_shape(&self, types @ [old, new]: [Type; 2]) -> bool {
        old.words() == new.words()
            && match self.shapes(types) {
                None => self.keeps_type(types),
                Some([Shape::Struct(old), Shape::Struct(new)]) => {
                    old.len() == new.len()
                        && old
                            .iter()
                            .zip(new)
                            .all(|(old, new)| old.name == new.name && self.keeps_shape([old.ty, new.ty]))
                }
                Some([old, new]) => {
                    old.item().zip(new.item()).is_some_and(|(old, new)| self.keeps_shape([old, new]))
                }
            }
    }

    /// Migrates a value whose type is kept. What is new in it gets its default.
    pub fn migrate_value(&mut self, types @ [old, new]: [Type; 2], from: &[u64], to: &mut [u64]) {
        let Some([was, is]) = self.shapes(types).map(|shapes| shapes.map(Shape::clone)) else {
            for (to, &from) in to.iter_mut().zip(&from[..old.words() as usize]) {
                *to = self.value(old, from);
            }
            return;
        };
        let to = &mut to[..new.words() as usize];
        to.copy_from_slice(&self.new.compounds.default_words(new));
        match (was, is) {
            (Shape::Struct(old_members), Shape::Struct(new_members)) => {
                for is in &new_members {
                    match old_members.iter().find(|was| was.name == is.name) {
                        Some(was) if self.keeps_type([was.ty, is.ty]) => self.migrate_value(
                            [was.ty, is.ty],
                            &from[was.offset as usize..],
                            &mut to[is.offset as usize..],
                        ),
                        Some(_) => {
                            let owner = self.program.type_name(new);
                            self.note(format!(
                                "`{}` of `{owner}` has another type, and starts afresh",
                                is.name
                            ));
                        }
                        None => {}
                    }
                }
            }
            (Shape::List { item: was, capacity: had }, Shape::List { item: is, capacity }) => {
                self.has_unknown_id |= from[0] > had.into();
                to[0] = from[0].min(had.min(capacity).into());
                if from[0] > capacity.into() {
                    self.note(format!(
                        "a `{}` has lost the items that it has no room for",
                        self.program.type_name(new)
                    ));
                }
                // The words past its size count in the hash too.
                for index in 0..had.min(capacity) {
                    let lost = self.losses.names.len();
                    self.migrate_item([was, is], [index; 2], &from[1..], &mut to[1..]);
                    if u64::from(index) >= to[0] {
                        self.losses.names.truncate(lost);
                    }
                }
            }
            (Shape::Array { item: was, length, keys }, Shape::Array { item: is, keys: new_keys, .. }) => {
                for index in 0..length {
                    let moved = keys.zip(new_keys).map_or(Some(index), |(old, new)| {
                        let key = self.old.enums[old.0 as usize].1.get(index as usize)?;
                        self.new.enums[new.0 as usize].1.iter().position(|it| it == key).map(|it| it as u32)
                    });
                    if let Some(moved) = moved {
                        self.migrate_item([was, is], [index, moved], from, to);
                    }
                }
            }
            _ => {}
        }
    }

    /// The words begin with the first item.
    pub fn migrate_item(&mut self, types: [Type; 2], indices: [u32; 2], from: &[u64], to: &mut [u64]) {
        let [old, new] = [0, 1].map(|side| (indices[side] * types[side].words()) as usize);
        self.migrate_value(types, &from[old..], &mut to[new..]);
    }

    /// Gives false if its event is gone, or carries values no longer.
    pub fn migrate_sending(&mut self, sending: &mut Sending) -> bool {
        let old =
            self.old.event_values.iter().find(|(event, _)| *event == sending.sent.event).map(|&(_, ty)| ty);
        let Some(old) = old.filter(|ty| ty.words() as usize == sending.values.len()) else {
            self.has_unknown_id = true;
            return false;
        };
        let event = self.event(sending.sent.event);
        let Some((event, new)) = event.and_then(|event| Some((event, self.program.values_of(event)?))) else {
            return false;
        };
        let mut values = vec![0; new.words() as usize];
        self.migrate_value([old, new], &sending.values, &mut values);
        sending.sent.event = event;
        sending.values = values.into();
        true
    }
}
