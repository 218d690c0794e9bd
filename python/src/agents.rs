//! All agents at once, in the order of their ids. The world's own order changes as people walk, so rows in that order
//! could not be compared between two steps.

use crowdc::{Agent, World};
use pyo3::exceptions::PyKeyError;
use pyo3::prelude::*;
use pyo3::types::PyByteArray;
use rustc_hash::FxHashMap;

/// Puts the items in the order of their ids, which all differ.
pub fn by_id<T: Default>(items: impl Iterator<Item = (u64, T)>) -> Vec<T> {
    let items = Vec::from_iter(items);
    let mut rows = Vec::new();
    rows.resize_with(items.len(), T::default);
    place_by_id(items, |row, item| rows[row] = item);
    rows
}

/// Calls `place` with each item and the rank of its id.
fn place_by_id<T>(mut items: Vec<(u64, T)>, mut place: impl FnMut(usize, T)) {
    let (least, most) =
        items.iter().fold((u64::MAX, 0), |(least, most), &(id, _)| (least.min(id), most.max(id)));
    let words = most.saturating_sub(least) / 64 + 1;
    if words > items.len() as u64 {
        items.sort_unstable_by_key(|&(id, _)| id);
        for (row, (_, item)) in items.into_iter().enumerate() {
            place(row, item);
        }
        return;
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
    for (id, item) in items {
        let (word, bit) = bit_of(id);
        place(rows_before[word] + (bits[word] & (bit - 1)).count_ones() as usize, item);
    }
}

/// One field of every body, as the memory of a NumPy array: 64-bit integers for `id`, and otherwise floats.
pub fn bodies<'py>(
    py: Python<'py>,
    agents: impl Iterator<Item = Agent>,
    field: &str,
) -> PyResult<Bound<'py, PyByteArray>> {
    let widened = |number: f32| f64::from(number).to_ne_bytes();
    match field {
        "id" => array(py, agents, |agent| [agent.id.to_ne_bytes()]),
        "position" => array(py, agents, |agent| agent.position.map(f64::to_ne_bytes)),
        "velocity" => array(py, agents, |agent| agent.velocity.map(widened)),
        "heading" => array(py, agents, |agent| agent.heading.map(widened)),
        "wish" => array(py, agents, |agent| agent.wish.map(widened)),
        "radius" => array(py, agents, |agent| [widened(agent.radius)]),
        _ => Err(PyKeyError::new_err(field.to_owned())),
    }
}

fn array<'py, const N: usize>(
    py: Python<'py>,
    agents: impl Iterator<Item = Agent>,
    read: impl Fn(Agent) -> [[u8; 8]; N],
) -> PyResult<Bound<'py, PyByteArray>> {
    let mut items = Vec::with_capacity(agents.size_hint().1.unwrap_or(0));
    // The agents come from nested iterators, which `for_each` runs as plain loops.
    agents.for_each(|agent| items.push((agent.id, read(agent))));
    PyByteArray::new_with(py, items.len() * N * 8, |bytes| {
        let (rows, _) = bytes.as_chunks_mut::<8>().0.as_chunks_mut::<N>();
        place_by_id(items, |row, item| rows[row] = item);
        Ok(())
    })
}

/// A machine, its state, and an action.
pub type Names = [Option<String>; 3];

/// The different activities, and for each agent the index of its own as a 64-bit integer.
pub fn activities<'py>(py: Python<'py>, world: &World) -> PyResult<(Vec<Names>, Bound<'py, PyByteArray>)> {
    let mut kinds = Vec::new();
    // Most agents share their names, whose addresses are quicker to look up than their text.
    let mut by_address = FxHashMap::default();
    let mut by_text = FxHashMap::default();
    let mut items = Vec::with_capacity(world.population());
    for activity in world.activities() {
        let names = [activity.machine, activity.state, activity.action];
        let addresses = names.map(|name| name.map_or(0, |name| name.as_ptr().addr()));
        let index: i64 = *by_address.entry(addresses).or_insert_with(|| {
            *by_text.entry(names).or_insert_with(|| {
                kinds.push(names.map(|name| name.map(String::from)));
                kinds.len() as i64 - 1
            })
        });
        items.push((activity.id, index.to_ne_bytes()));
    }
    let indices = PyByteArray::new_with(py, items.len() * 8, |bytes| {
        let (rows, _) = bytes.as_chunks_mut::<8>();
        place_by_id(items, |row, item| rows[row] = item);
        Ok(())
    })?;
    Ok((kinds, indices))
}
