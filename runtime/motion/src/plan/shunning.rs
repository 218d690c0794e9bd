//! The places that each body shuns. All who shun the same set share its terrains, and so its ways.

use rustc_hash::FxHashMap;

use super::site::Site;
use super::variants::Variants;
use crate::{PlaceId, Slot};

/// How many sets that nobody shuns any more are kept, so that one can come and go for free.
const KEPT_SETS: usize = 4;
const NONE: u32 = u32::MAX;

/// One set of places.
pub struct Shunned {
    /// In rising order.
    pub places: Vec<u32>,
    /// For each floor that has any of them.
    floors: Vec<(u16, Variants)>,
    bodies: u32,
}

impl Shunned {
    #[inline]
    pub fn on(&self, floor: u16) -> Option<&Variants> {
        self.floors.iter().find(|(own, _)| *own == floor).map(|(_, variants)| variants)
    }
}

/// The sets' numbers depend on history, so no result may depend on them.
#[derive(Default)]
pub struct Shunning {
    /// By slot, the number of its set. It ends after the last slot that ever had one.
    by_slot: Vec<u32>,
    sets: Vec<Option<Shunned>>,
    numbers: FxHashMap<Vec<u32>, u32>,
    vacant: Vec<u32>,
    /// The sets that nobody shuns, oldest first.
    idle: Vec<u32>,
    scratch: Vec<u32>,
}

impl Shunning {
    #[inline]
    pub fn of(&self, slot: Slot) -> Option<&Shunned> {
        self.sets.get(*self.by_slot.get(slot.0 as usize)? as usize)?.as_ref()
    }

    #[inline]
    pub fn places(&self, slot: Slot) -> &[u32] {
        self.of(slot).map_or(&[], |set| &set.places)
    }

    pub fn is_in_use(&self) -> bool {
        self.numbers.len() > self.idle.len()
    }

    /// Returns whether the body's set changed.
    #[inline]
    pub(super) fn set(&mut self, slot: Slot, places: &[PlaceId], sites: &[Site]) -> bool {
        !self.places(slot).iter().eq(places.iter().map(|place| &place.0)) && self.change(slot, places, sites)
    }

    pub(super) fn variants(&mut self) -> impl Iterator<Item = &mut (u16, Variants)> {
        self.sets.iter_mut().flatten().flat_map(|set| &mut set.floors)
    }

    fn change(&mut self, slot: Slot, places: &[PlaceId], sites: &[Site]) -> bool {
        self.scratch.clear();
        self.scratch.extend(places.iter().map(|place| place.0));
        self.scratch.sort_unstable();
        self.scratch.dedup();
        if self.places(slot) == self.scratch {
            return false;
        }
        let number = if places.is_empty() { NONE } else { self.join(sites) };
        self.by_slot.resize(self.by_slot.len().max(slot.0 as usize + 1), NONE);
        let before = std::mem::replace(&mut self.by_slot[slot.0 as usize], number);
        self.leave(before);
        true
    }

    /// Counts one more body for the set in `scratch`.
    fn join(&mut self, sites: &[Site]) -> u32 {
        if let Some(&number) = self.numbers.get(&self.scratch)
            && let Some(set) = &mut self.sets[number as usize]
        {
            set.bodies += 1;
            self.idle.retain(|&idle| idle != number);
            return number;
        }
        let mut floors: Vec<u16> = self.scratch.iter().map(|&place| sites[place as usize].floor).collect();
        floors.sort_unstable();
        floors.dedup();
        let floors = floors.into_iter().map(|floor| (floor, Variants::default())).collect();
        let number = self.vacant.pop().unwrap_or_else(|| {
            self.sets.push(None);
            self.sets.len() as u32 - 1
        });
        self.sets[number as usize] = Some(Shunned { places: self.scratch.clone(), floors, bodies: 1 });
        self.numbers.insert(self.scratch.clone(), number);
        number
    }

    fn leave(&mut self, number: u32) {
        let Some(Some(set)) = self.sets.get_mut(number as usize) else { return };
        set.bodies -= 1;
        if set.bodies == 0 {
            self.idle.push(number);
        }
        if self.idle.len() > KEPT_SETS {
            let oldest = self.idle.remove(0);
            if let Some(set) = self.sets[oldest as usize].take() {
                self.numbers.remove(&set.places);
            }
            self.vacant.push(oldest);
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::DVec2;

    use super::*;
    use crate::Place;

    #[test]
    fn sets_are_shared_in_any_order_and_few_outlive_their_bodies() {
        let place = Place { position: Some(DVec2::ZERO), ..Place::default() };
        let sites: Vec<Site> = (0..100).map(|_| Site::new(&place, 1).unwrap()).collect();
        let mut shunning = Shunning::default();
        for place in 1..100 {
            assert!(shunning.set(Slot(0), &[0, place].map(PlaceId), &sites));
            assert!(shunning.set(Slot(1), &[place, 0, place].map(PlaceId), &sites));
            assert!(!shunning.set(Slot(0), &[place, 0].map(PlaceId), &sites));
            assert_eq!(shunning.by_slot[0], shunning.by_slot[1]);
        }
        assert!(shunning.sets.len() <= KEPT_SETS + 2 && shunning.is_in_use());
        assert!(shunning.set(Slot(0), &[], &sites) && shunning.set(Slot(1), &[], &sites));
        assert!(shunning.numbers.len() == KEPT_SETS && !shunning.is_in_use());
    }
}
