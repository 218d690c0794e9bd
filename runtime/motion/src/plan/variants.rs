//! The terrain for today's closed places, and those for the last few sets of them.

use std::sync::OnceLock;

use super::terrain::Terrain;

/// How many earlier sets of closed places keep their mesh and ways, so that a door can open and shut for
/// free.
const KEPT_TERRAINS: usize = 4;

#[derive(Default)]
pub struct Variants {
    /// Built on first use, so that closing many doors in one step builds it once.
    pub today: OnceLock<Option<Terrain>>,
    earlier: Vec<(Vec<u32>, Option<Terrain>)>,
}

impl Variants {
    /// The closed places were `before`, and are `now`.
    pub fn switch(&mut self, before: &[u32], now: &[u32]) {
        if let Some(terrain) = self.today.take() {
            self.earlier.push((before.to_vec(), terrain));
        }
        if let Some(index) = self.earlier.iter().position(|(closed, _)| closed == now) {
            self.today = OnceLock::from(self.earlier.remove(index).1);
        }
        if self.earlier.len() > KEPT_TERRAINS {
            self.earlier.remove(0);
        }
    }

    pub fn trim_ways(&mut self) {
        if let Some(Some(terrain)) = self.today.get_mut() {
            terrain.atlas.trim();
        }
    }
}
