//! Bodies that have a slot and a pose, but that take no part in the crowd's steps. Vehicles are such.

use super::{Crowd, OUTSIDE, VACANT};
use crate::body::{Body, Slot};
use crate::walker::{Flags, Walker};

impl Crowd {
    /// `number` must be small, and no other outsider's.
    pub fn add_outsider(&mut self, number: u32, body: Body) -> &mut Walker {
        let mut walker = Walker::new(self.take_slot(), 0, body);
        walker.flags.set(Flags::CARRIED, true);
        self.restore_outsider(number, walker);
        &mut self.outsiders[number as usize]
    }

    pub fn restore_outsider(&mut self, number: u32, walker: Walker) {
        let count = self.outsiders.len().max(number as usize + 1);
        self.outsiders.resize(count, Walker { is_gone: true, ..walker });
        self.outsiders[number as usize] = walker;
        self.indices[walker.slot.0 as usize] = OUTSIDE + number;
    }

    /// Returns whether the slot held an outsider.
    pub(super) fn take_outsider_out(&mut self, slot: Slot) -> bool {
        let Some(number) = self.outsider(slot) else { return false };
        self.outsiders[number as usize].is_gone = true;
        self.indices[slot.0 as usize] = VACANT;
        true
    }

    /// The number of the outsider in a slot, if it holds one.
    #[inline]
    pub fn outsider(&self, slot: Slot) -> Option<u32> {
        let index = if self.outsiders.is_empty() { VACANT } else { self.indices[slot.0 as usize] };
        index.checked_sub(OUTSIDE).filter(|_| index != VACANT)
    }

    #[cold]
    pub(super) fn outsider_in(&self, slot: Slot) -> &Walker {
        &self.outsiders[self.index_of(slot) - OUTSIDE as usize]
    }

    pub fn outsiders(&self) -> impl Iterator<Item = &Walker> {
        self.outsiders.iter().filter(|walker| !walker.is_gone)
    }

    /// By number, with those that are gone.
    pub fn outsiders_mut(&mut self) -> &mut [Walker] {
        &mut self.outsiders
    }
}
