//! A value for some of the bodies, stored so that neighbouring slots are neighbours in memory.

use crowdc_jobs::prefetch;
use crowdc_locomotion::Slot;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::collections::BTreeMap;

/// No crowd has a higher slot.
const LAST_SLOT: u32 = 1 << 23;

/// It reaches up to the last slot that has had a value. It is saved as a map from slots.
#[derive(Clone)]
pub struct BySlot<T>(Vec<Option<T>>);

impl<T> Default for BySlot<T> {
    fn default() -> Self {
        BySlot(Vec::new())
    }
}

impl<T> BySlot<T> {
    #[inline]
    pub fn get(&self, slot: Slot) -> Option<&T> {
        self.0.get(slot.0 as usize)?.as_ref()
    }

    pub fn insert(&mut self, slot: Slot, value: T) {
        if self.0.len() <= slot.0 as usize {
            self.0.resize_with(slot.0 as usize + 1, || None);
        }
        self.0[slot.0 as usize] = Some(value);
    }

    #[inline]
    pub fn remove(&mut self, slot: Slot) {
        if let Some(value) = self.0.get_mut(slot.0 as usize) {
            *value = None;
        }
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.0.iter_mut().flatten()
    }

    #[inline]
    pub fn prefetch(&self, slot: Slot) {
        if let Some(value) = self.0.get(slot.0 as usize) {
            prefetch(value);
        }
    }
}

impl<T: Serialize> Serialize for BySlot<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let entries: Vec<(u32, &T)> =
            (0..).zip(&self.0).filter_map(|(slot, value)| Some((slot, value.as_ref()?))).collect();
        serializer.collect_map(entries)
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for BySlot<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut values = BySlot::default();
        for (slot, value) in BTreeMap::<u32, T>::deserialize(deserializer)? {
            if slot > LAST_SLOT {
                return Err(D::Error::custom("it names a body that no crowd has"));
            }
            values.insert(Slot(slot), value);
        }
        Ok(values)
    }
}
