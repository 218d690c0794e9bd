//! Keeps the grid's keys sorted, using the fact that one substep changes their order very little.
//!
//! Bodies on the very same spot are ordered by id, so the order follows from the state alone and not from its
//! history.

use super::keys::Key;
use crate::chunks::Chunks;
use crate::walker::Walker;

/// Sorts a chunk of new keys. `before` holds the same bodies' keys from before the substep.
pub fn sort_chunk(keys: &mut [Key], before: &[Key], movers: &mut Vec<Key>) {
    let mut stayed = 0;
    let mut moved = 0;
    for at in 0..keys.len() {
        if moved == movers.len() {
            movers.resize(2 * moved + keys.len() / 8 + 1, Key::default());
        }
        let key = keys[at];
        let stays = key.row() == before[at].row();
        keys[stayed] = key;
        movers[moved] = key;
        stayed += usize::from(stays);
        moved += usize::from(!stays);
    }
    sort_nearly_sorted(&mut keys[..stayed]);
    movers[..moved].sort_unstable();
    merge_from_back(keys, stayed, &movers[..moved]);
}

/// An insertion sort, which falls back to a full sort if the keys are far from sorted.
fn sort_nearly_sorted(keys: &mut [Key]) {
    let mut budget = 16 * keys.len();
    for next in 1..keys.len() {
        let key = keys[next];
        let mut at = next;
        while at > 0 && key < keys[at - 1] {
            keys[at] = keys[at - 1];
            at -= 1;
        }
        keys[at] = key;
        let Some(left) = budget.checked_sub(next - at) else { return keys.sort_unstable() };
        budget = left;
    }
}

/// Merges `extra` with the first `length` keys. The rest of `keys` is room for it.
fn merge_from_back(keys: &mut [Key], mut length: usize, extra: &[Key]) {
    for (before, &key) in extra.iter().enumerate().rev() {
        while length > 0 && keys[length - 1] > key {
            keys[length + before] = keys[length - 1];
            length -= 1;
        }
        keys[length + before] = key;
    }
}

/// Merges the sorted chunks of `chunked` into `keys`, which must hold the order from before the substep.
///
/// The chunks overlap only where they meet, by a row or two. So each thread merges some whole rows from a few chunks.
pub fn merge_chunks(chunked: &[Key], chunks: Chunks, keys: &mut [Key], walkers: &[Walker]) {
    // Each part begins with the row in which a chunk began.
    let mut starts: Vec<Key> =
        keys.iter().step_by(chunks.size).map(|key| Key::first_at(key.row(), 0)).collect();
    starts.dedup();
    let mut parts = vec![Vec::new(); starts.len()];
    for mut chunk in chunked.chunks(chunks.size) {
        while let Some(first) = chunk.first() {
            let part = starts.partition_point(|start| start <= first).max(1) - 1;
            let length =
                starts.get(part + 1).map_or(chunk.len(), |end| chunk.partition_point(|key| key < end));
            parts[part].extend(chunk.split_off(..length));
        }
    }
    let mut rest = keys;
    let parts = parts.into_iter().map(|runs: Vec<&[Key]>| {
        let length = runs.iter().map(|run| run.len()).sum();
        (rest.split_off_mut(..length).unwrap_or_default(), runs)
    });
    crowdc_jobs::for_each(parts, |_, (keys, runs)| {
        let mut length = 0;
        for run in runs {
            let (among, after) =
                run.split_at(keys[..length].last().map_or(0, |last| run.partition_point(|key| key < last)));
            merge_from_back(keys, length, among);
            keys[length + among.len()..][..after.len()].copy_from_slice(after);
            length += run.len();
        }
        if has_ties(keys) {
            break_ties(keys, walkers);
        }
    });
}

fn has_ties(keys: &[Key]) -> bool {
    keys.windows(2).fold(false, |found, pair| found | (pair[0].spot() == pair[1].spot()))
}

fn break_ties(keys: &mut [Key], walkers: &[Walker]) {
    for tie in keys.chunk_by_mut(|a, b| a.spot() == b.spot()).filter(|tie| tie.len() > 1) {
        tie.sort_unstable_by_key(|key| walkers[key.index()].id);
    }
}

/// Empties `arrivals` into `keys`.
pub fn insert(keys: &mut Vec<Key>, arrivals: &mut Vec<Key>, walkers: &[Walker]) {
    arrivals.sort_unstable();
    break_ties(arrivals, walkers);
    let mut length = keys.len();
    keys.resize(length + arrivals.len(), Key::default());
    for (before, key) in arrivals.drain(..).enumerate().rev() {
        let at = position(&keys[..length], key, walkers);
        keys.copy_within(at..length, at + before + 1);
        keys[at + before] = key;
        length = at;
    }
    arrivals.shrink_to(1024);
}

/// Takes `departed` out of `keys`, and empties it.
pub fn remove(keys: &mut Vec<Key>, departed: &mut Vec<Key>, walkers: &[Walker]) {
    departed.sort_unstable();
    let mut kept = 0;
    let mut read = 0;
    for key in departed.drain(..) {
        let at = read + keys[read..].partition_point(|other| *other < key.spot());
        keys.copy_within(read..at, kept);
        kept = kept + at - read;
        read = at;
        while keys.get(read).is_some_and(|other| other.spot() == key.spot()) {
            keys[kept] = keys[read];
            kept += usize::from(!walkers[keys[read].index()].is_gone);
            read += 1;
        }
    }
    keys.drain(kept..read);
}

fn position(keys: &[Key], key: Key, walkers: &[Walker]) -> usize {
    let id = |key: Key| walkers[key.index()].id;
    keys.partition_point(|&other| {
        other.spot() < key.spot() || other.spot() == key.spot() && id(other) < id(key)
    })
}

#[cfg(test)]
mod tests {
    use glam::DVec2;

    use super::*;
    use crate::body::{Body, Slot};

    #[test]
    fn merged_chunks_are_in_order_with_ties_by_id() {
        // Each number, in base 6, moves six bodies from a row each to any of two spots in three rows.
        for number in 0..6usize.pow(6) {
            let walker = |index: u32| {
                let spot = number / 6usize.pow(index) % 6;
                let position = DVec2::new((spot % 2) as f64, (spot / 2 * 4) as f64);
                Walker::new(
                    Slot(index),
                    0,
                    Body { id: u64::from(9 - index), position, radius: 0.2, speed: 1.0 },
                )
            };
            let walkers: Vec<Walker> = (0..6).map(walker).collect();
            let mut keys: Vec<Key> =
                (0..6).map(|index| Key::new(0, DVec2::Y * (2 * index) as f64, index)).collect();
            let mut chunked: Vec<Key> =
                (0..6).map(|index| Key::new(0, walkers[index].position, index)).collect();
            for chunk in chunked.chunks_mut(2) {
                chunk.sort_unstable();
            }
            merge_chunks(&chunked, Chunks { bodies: 6, size: 2 }, &mut keys, &walkers);
            chunked.sort_by_key(|key| (key.spot(), walkers[key.index()].id));
            assert!(keys == chunked, "{number}");
        }
    }
}
