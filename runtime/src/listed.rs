//! Stores a small vector as a plain list.

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use smallvec::{Array, SmallVec};

pub fn serialize<A: Array<Item: Serialize>, S: Serializer>(
    items: &SmallVec<A>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    items.as_slice().serialize(serializer)
}

pub fn deserialize<'de, A: Array<Item: Deserialize<'de>>, D: Deserializer<'de>>(
    from: D,
) -> Result<SmallVec<A>, D::Error> {
    Vec::deserialize(from).map(|items| items.into_iter().collect())
}
