//! Reads many channels from path maps side by side.
//!
//! One reading follows some twenty links, each from the one before. When the maps do not fit into the processor's
//! cache, it waits for memory at each. Here all readings take each link together, so their waits overlap.

use crowdc_jobs::{prefetch, prefetch_slice};
use glam::DVec2;

use super::channel::Channel;
use super::path_map::{LOOKAHEAD, PathMap};

pub const BATCH: usize = 32;

#[derive(Copy, Clone)]
pub struct Reading<'a> {
    pub map: &'a PathMap,
    pub triangle: u32,
    pub from: DVec2,
}

/// Gives what [`PathMap::channel`] gives for each.
pub fn read_channels(readings: [Option<Reading>; BATCH]) -> [Option<Channel>; BATCH] {
    let readings = readings.map(|reading| reading.map(|it| Reading { map: it.map.layer(it.triangle), ..it }));
    let each = || readings.iter().flatten();
    for Reading { map, triangle, .. } in each() {
        prefetch(map.starts.as_ptr().wrapping_add(triangle.wrapping_sub(map.first) as usize));
    }
    for &Reading { map, triangle, .. } in each() {
        prefetch_slice(&map.cones[map.windows_in(triangle)]);
        prefetch_slice(&map.parents[map.windows_in(triangle)]);
    }
    for &Reading { map, triangle, .. } in each() {
        for window in map.windows_in(triangle) {
            prefetch(map.root(window));
        }
    }
    let windows = readings.map(|reading| reading.and_then(|it| Some(it.map.best(it.triangle, it.from)?.0)));
    let mut ends = windows;
    for portal in 1..=LOOKAHEAD {
        for (reading, end) in readings.iter().zip(&mut ends) {
            let (Some(Reading { map, .. }), Some(window)) = (reading, *end) else { continue };
            let parent = map.parents[window];
            let is_last = portal == LOOKAHEAD || parent.exit().is_none() || parent.is_in_base();
            if is_last {
                prefetch(&map.cones[window]);
            } else {
                prefetch(&map.parents[parent.next()]);
            }
            if parent.bends() && !is_last {
                prefetch(&map.cones[parent.next()]);
            }
            *end = (!is_last && !parent.bends()).then(|| parent.next());
        }
    }
    std::array::from_fn(|index| {
        let Reading { map, triangle, from } = readings[index]?;
        map.channel_from::<false>(windows[index]?, triangle, from)
    })
}
