//! What objects do to the ground and to bodies: footprints, passages, carrying and zones.

use glam::DVec2;

use crate::{Area, Location, Motion, Slot};

impl Motion {
    pub fn set_footprint(&mut self, _index: u32, _area: Option<&Area>) {}

    pub fn set_passing(&mut self, _slot: Slot, _owner: Option<u32>) {}

    pub fn set_passage_line(&mut self, _index: u32, _waiting: u32, _tail: Option<DVec2>) {}

    pub fn set_carried(&mut self, slot: Slot, carried: bool) {
        self.set_heedless(slot, carried);
    }

    pub fn carry(&mut self, slot: Slot, to: Location, _height: f64) {
        self.crowd.relocate(slot, to.floor as u16, to.confined().position);
    }

    pub fn set_ghost(&mut self, slot: Slot, ghost: bool) {
        self.set_heedless(slot, ghost);
    }

    pub fn set_zone(&mut self, _index: u32, _area: &Area) {}

    pub fn zone_count(&self, _index: u32) -> u32 {
        0
    }

    pub fn changed_zones(&self) -> &[u32] {
        &[]
    }
}
impl Motion {
    pub fn shun_passage(&mut self, _s: Slot, _i: u32) {}
    pub fn count_zones(&mut self) {}
}
