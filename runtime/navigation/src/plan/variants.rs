//! The terrain for today's barriers, and those for the last few sets of them.

use std::sync::OnceLock;

use super::terrain::Terrain;

/// This many earlier sets of barriers keep their terrains, so that a door can open and shut without a rebuild.
const KEPT_TERRAINS: usize = 4;

/// The walls of a floor that come and go.
#[derive(Clone, Default, PartialEq)]
pub struct Barriers {
    /// The closed places, in rising order.
    pub closed: Vec<u32>,
    /// A digest of the footprints, which is zero if there are none.
    pub footprints: u128,
}

impl Barriers {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.closed.is_empty() && self.footprints == 0
    }
}

#[derive(Default)]
pub struct Variants {
    /// Built on first use, so that closing many doors in one step builds it once.
    pub today: OnceLock<Option<Terrain>>,
    earlier: Vec<(Barriers, Option<Terrain>)>,
}

impl Variants {
    /// Call this when the barriers have changed from `before` to `now`.
    pub fn switch(&mut self, before: &Barriers, now: &Barriers) {
        if let Some(terrain @ Some(_)) = self.today.take() {
            self.earlier.push((before.clone(), terrain));
        }
        if let Some(index) = self.earlier.iter().position(|(barriers, _)| barriers == now) {
            self.today = OnceLock::from(self.earlier.remove(index).1);
        }
        if self.earlier.len() > KEPT_TERRAINS {
            self.earlier.remove(0);
        }
    }

    pub fn terrains(&self) -> impl Iterator<Item = &Terrain> {
        self.today.get().into_iter().chain(self.earlier.iter().map(|(_, terrain)| terrain)).flatten()
    }
}
