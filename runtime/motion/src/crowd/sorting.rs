//! Keeps the grid's keys sorted, using the fact that one stride changes their order very little.
//!
//! Bodies on the very same spot go by id, so the order follows from the state alone and not from its history.

use super::grid::Key;
use super::walker::Walker;

/// Sorts a run of new keys. `before` holds the same bodies' keys from before the stride.
pub fn sort_run(keys: &mut [Key], before: &[Key], movers: &mut Vec<Key>) {
    let (mut stayed, mut moved) = (0, 0);
    for at in 0..keys.len() {
        if moved == movers.len() {
            movers.resize(2 * moved + keys.len() / 8 + 1, Key::default());
        }
        let key = keys[at];
        let stays = key.row() == before[at].row();
        (keys[stayed], movers[moved]) = (key, key);
        stayed += usize::from(stays);
        moved += usize::from(!stays);
    }
    sort_nearly_sorted(&mut keys[..stayed]);
    movers[..moved].sort_unstable();
    merge_from_back(keys, stayed, &movers[..moved]);
}

fn sort_nearly_sorted(keys: &mut [Key]) {
    let mut budget = 16 * keys.len();
    for next in 1..keys.len() {
        let (key, mut at) = (keys[next], next);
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

/// Makes one order of sorted runs. They overlap only where they meet, by a row or two.
pub fn join_runs(keys: &mut [Key], run: usize, scratch: &mut Vec<Key>) {
    for start in (run..keys.len()).step_by(run) {
        let (last, end) = (keys[start - 1], keys.len().min(start + run));
        let overlap = keys[start..end].partition_point(|&key| key < last);
        scratch.clear();
        scratch.extend_from_slice(&keys[start..start + overlap]);
        merge_from_back(&mut keys[..start + overlap], start, scratch);
    }
}

pub fn has_ties(keys: &[Key]) -> bool {
    keys.windows(2).fold(false, |found, pair| found | (pair[0].spot() == pair[1].spot()))
}

pub fn break_ties(keys: &mut [Key], walkers: &[Walker]) {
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
    let (mut kept, mut read) = (0, 0);
    for key in departed.drain(..) {
        let at = read + keys[read..].partition_point(|other| *other < key.spot());
        keys.copy_within(read..at, kept);
        (kept, read) = (kept + at - read, at);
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
