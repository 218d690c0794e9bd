//! All agents at once, in the order of their ids. The world's own order changes as people walk, so rows in that order
//! could not be compared between two steps.

use crowdc::{Agent, World};

/// Puts the items in the order of their ids, which all differ.
pub fn by_id<T: Default>(items: impl Iterator<Item = (u64, T)>) -> Vec<T> {
    let mut items = Vec::from_iter(items);
    let (least, most) =
        items.iter().fold((u64::MAX, 0), |(least, most), &(id, _)| (least.min(id), most.max(id)));
    let words = most.saturating_sub(least) / 64 + 1;
    if words > items.len() as u64 {
        items.sort_unstable_by_key(|&(id, _)| id);
        return items.into_iter().map(|(_, item)| item).collect();
    }
    // Ids lie close together, so an id's rank in a bit set gives its row sooner than a sort.
    let bit_of = |id: u64| (((id - least) / 64) as usize, 1_u64 << ((id - least) % 64));
    let mut bits = vec![0_u64; words as usize];
    for &(id, _) in &items {
        let (word, bit) = bit_of(id);
        bits[word] |= bit;
    }
    let mut rows_before = vec![0];
    for (word, set) in bits.iter().enumerate() {
        rows_before.push(rows_before[word] + set.count_ones() as usize);
    }
    let mut rows = Vec::new();
    rows.resize_with(items.len(), T::default);
    for (id, item) in items {
        let (word, bit) = bit_of(id);
        rows[rows_before[word] + (bits[word] & (bit - 1)).count_ones() as usize] = item;
    }
    rows
}

/// One field of every body: 64-bit integers for `id`, and otherwise floats.
pub fn bodies(world: &World, field: &str) -> Option<Vec<[u8; 8]>> {
    Some(match field {
        "id" => by_id(world.agents().map(|agent| (agent.id, agent.id.to_ne_bytes()))),
        "position" => floats(world, |agent| agent.position),
        "velocity" => floats(world, |agent| agent.velocity.map(f64::from)),
        "heading" => floats(world, |agent| agent.heading.map(f64::from)),
        "wish" => floats(world, |agent| agent.wish.map(f64::from)),
        "radius" => floats(world, |agent| [agent.radius.into()]),
        _ => return None,
    })
}

fn floats<const N: usize>(world: &World, read: impl Fn(Agent) -> [f64; N]) -> Vec<[u8; 8]>
where
    [[u8; 8]; N]: Default,
{
    let mut rows = Vec::with_capacity(world.population());
    rows.extend(world.agents().map(|agent| (agent.id, read(agent).map(f64::to_ne_bytes))));
    by_id(rows.into_iter()).into_flattened()
}
