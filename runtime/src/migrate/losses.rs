//! Notes the goals and the variables that name a place or an object which is gone.

use crate::migrate::id_map::IdMap;
use crate::state::handle::Destination;
use crate::state::log::{Loss, Lost};
use crate::state::orders::Wish;

/// Whose frame is being migrated.
#[derive(Copy, Clone, Default)]
pub enum Holder {
    /// The frame is no part of the state that a host can read.
    #[default]
    Nobody,
    Globals,
    /// With an id of 0, a scenario.
    Agent(u64),
    /// By its old number.
    Object(u32),
}

#[derive(Default)]
pub struct Losses {
    pub holder: Holder,
    /// The names that the values of one field have lost so far.
    pub names: Vec<String>,
    pub all: Vec<Loss>,
}

impl IdMap {
    /// Notes what the values of a field have lost. `machine` is the name of its machine, unless it is an attribute.
    #[cold]
    pub fn note_lost_values(&mut self, machine: Option<&str>, key: &str) {
        let names = std::mem::take(&mut self.losses.names);
        let (agent, prefix) = match self.losses.holder {
            Holder::Nobody => return,
            Holder::Globals => (0, None),
            Holder::Agent(id) => (id, machine),
            Holder::Object(old) => (0, Some(self.old.objects[old as usize].name.as_str())),
        };
        let variable = match prefix {
            // A local of a `DO` has no name in the frame.
            Some(prefix) if key.contains('#') => prefix.into(),
            Some(prefix) => format!("{prefix}.{key}"),
            None => key.to_owned(),
        };
        for name in names {
            let loss = Loss { step: 0, agent, lost: Lost::Variable { variable: variable.clone(), name } };
            if self.losses.all.last() != Some(&loss) {
                self.losses.all.push(loss);
            }
        }
    }

    /// Notes an order that has been underway, and cannot go on.
    #[cold]
    pub fn note_lost_goal(&mut self, agent: u64, wish: Wish) {
        let name = match wish {
            Wish::Reach(Destination::Place(place)) => self.old.places.get(place.0 as usize).map(|it| &it.0),
            Wish::Reach(Destination::AnyOf(tag)) => self.old.tags.get(tag.0 as usize),
            Wish::Use(wish) => self.old.objects.get(wish.object as usize).map(|it| &it.name),
            _ => None,
        };
        self.losses.all.push(Loss { step: 0, agent, lost: Lost::Goal { name: name.cloned() } });
    }
}
