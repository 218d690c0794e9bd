//! Counts everybody's neighbours at once, for a range that many ask about.
//!
//! One body's count waits for memory several times, whereas counting for all reads the crowd in order. It gives the same
//! numbers, so no result depends on whether it is done.

use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use crowdc_geometry::fixed_point::{UNITS_PER_METRE, fixed};

use crate::body::Slot;
use crate::chunks::Chunks;
use crate::crowd::Crowd;
use crate::grid::keys::{ROW_HEIGHT, block_end};
use crate::simd::Instructions;
use crate::simd::lanes::{Kernel, Lanes, MOST_LANES};
use crate::walker::Flags;
use crowdc_jobs::{CacheLine, prefetch};

/// A smaller crowd stays in the processor's cache.
const FEWEST_BODIES: usize = 1024;
/// A range is popular in a step in which one body in so many asks about it.
const POPULAR: usize = 12;
/// The questions of one body in so many are noted.
const SAMPLE: u32 = 61;
const MOST_RANGES: usize = 4;
/// A range is forgotten when it has not been popular for so many steps.
const MEMORY: u32 = 200;
/// In metres.
const LONGEST_RANGE: f64 = 100.0;

/// It holds no state.
#[derive(Default)]
pub struct NeighbourCounts {
    /// The ranges that the sample has asked about since the last `take`, and how often.
    asked: Mutex<Vec<(f64, usize)>>,
    tallies: Vec<Tally>,
    /// In grid order: the wrapped coordinates.
    xs: Vec<u32>,
    ys: Vec<u32>,
}

struct Tally {
    range: f64,
    /// The steps since the range was last popular, and between the last two times. Machines ask at a steady beat.
    since: u32,
    period: u32,
    /// The version of the crowd that `counts` are for.
    version: Option<u64>,
    /// By the index of the walker.
    counts: Vec<AtomicU32>,
}

impl NeighbourCounts {
    /// See [`Crowd::count_around`].
    #[inline]
    pub fn count_around(&self, crowd: &Crowd, slot: Slot, range: f64) -> u32 {
        if slot.0.is_multiple_of(SAMPLE) && crowd.settled_count() >= FEWEST_BODIES {
            self.note(range);
        }
        let tally = self.tallies.iter().find(|it| it.range == range && it.version == Some(crowd.version()));
        tally.map_or_else(
            || crowd.count_around(slot, range),
            |tally| tally.counts[crowd.index_of(slot)].load(Relaxed),
        )
    }

    #[cold]
    fn note(&self, range: f64) {
        let mut asked = self.asked.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, times)) = asked.iter_mut().find(|(known, _)| *known == range) {
            *times += 1;
        } else if asked.len() < 4 * MOST_RANGES && (0.0..=LONGEST_RANGE).contains(&range) {
            asked.push((range, 1));
        }
    }

    /// Call this once a step, before the questions. The crowd must be settled.
    pub fn take(&mut self, crowd: &Crowd, instructions: Instructions) {
        self.forecast(crowd.settled_count());
        let is_due = |tally: &Tally| tally.since == tally.period;
        if crowd.settled_count() < FEWEST_BODIES || !self.tallies.iter().any(is_due) {
            return;
        }
        let chunks = Chunks::new(crowd.settled_count());
        self.locate(crowd, chunks);
        let NeighbourCounts { tallies, xs, ys, .. } = self;
        for tally in tallies.iter_mut().filter(|tally| is_due(tally)) {
            tally.counts.resize_with(crowd.walkers.len(), AtomicU32::default);
            let Tally { range, ref counts, .. } = *tally;
            crowdc_jobs::for_each(0..chunks.count(), |_, chunk| {
                instructions.run(Counting { crowd, xs, ys, range, ranks: chunks.range(chunk), counts });
            });
            tally.version = Some(crowd.version());
        }
    }

    fn forecast(&mut self, bodies: usize) {
        let asked = self.asked.get_mut().unwrap_or_else(PoisonError::into_inner);
        for (range, _) in asked.drain(..).filter(|(_, times)| times * SAMPLE as usize * POPULAR >= bodies) {
            if let Some(tally) = self.tallies.iter_mut().find(|tally| tally.range == range) {
                tally.period = std::mem::take(&mut tally.since);
            } else if self.tallies.len() < MOST_RANGES {
                self.tallies.push(Tally { range, since: 0, period: 1, version: None, counts: Vec::new() });
            }
        }
        self.tallies.retain_mut(|tally| {
            tally.since += 1;
            tally.since <= MEMORY
        });
    }

    /// A ghost is put half the wrapped range to the north, where nobody counts it.
    fn locate(&mut self, crowd: &Crowd, chunks: Chunks) {
        self.xs.resize(chunks.bodies + MOST_LANES, 0);
        self.ys.resize(chunks.bodies + MOST_LANES, 0);
        let parts = self.xs.chunks_mut(chunks.size).zip(self.ys.chunks_mut(chunks.size));
        crowdc_jobs::for_each(parts.zip(crowd.keys.chunks(chunks.size)), |_, ((xs, ys), keys)| {
            for (at, key) in keys.iter().enumerate() {
                if let Some(later) = keys.get(at + 32) {
                    prefetch(crowd.walkers.as_ptr().wrapping_add(later.index()).cast::<CacheLine>());
                }
                let walker = &crowd.walkers[key.index()];
                let is_ghost = crowd.may_have_ghosts && walker.flags.has(Flags::GHOST);
                xs[at] = key.x() as u32;
                ys[at] = fixed(walker.position.y) as u32 ^ u32::from(is_ghost) << 31;
            }
        });
    }
}

/// The counts of one chunk. Each lane is one body, and all of them look at one other at a time.
struct Counting<'a> {
    crowd: &'a Crowd,
    xs: &'a [u32],
    ys: &'a [u32],
    range: f64,
    ranks: Range<usize>,
    counts: &'a [AtomicU32],
}

impl Kernel for Counting<'_> {
    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Counting { crowd, xs, ys, range, ranks, counts } = self;
        let Crowd { keys, rows, .. } = crowd;
        // Between these two radii, the rounding of the coordinates leaves a doubt.
        let units = range as f32 * UNITS_PER_METRE;
        let [inner, outer] = [units * 0.999_999 - 2.0, units * 1.000_001 + 2.0];
        let [inner_squared, outer_squared] = [L::splat(inner * inner.abs()), L::splat(outer * outer)];
        let reach = outer as u64 + 1;
        let mut near = 0;
        let mut first = ranks.start;
        while first < ranks.end {
            let (row, west) = (keys[first].row(), keys[first].x());
            let end = block_end(&keys[..ranks.end], first, L::WIDTH);
            let (x, y) = (L::load_words(&xs[first..]), L::load_words(&ys[first..]));
            let [mut surely, mut maybe] = [L::splat(0.0); 2];
            near = rows.position(row - reach.div_ceil(ROW_HEIGHT), near);
            for other_row in rows.starting(near, row + reach.div_ceil(ROW_HEIGHT)) {
                let others = rows.ranks(keys, other_row, west - reach, keys[end - 1].x() + reach);
                for (&other_x, &other_y) in xs[others.clone()].iter().zip(&ys[others]) {
                    let dx = L::splat_word(other_x).words_minus(x);
                    let dy = L::splat_word(other_y).words_minus(y);
                    let squared = dx * dx + dy * dy;
                    // A mask is −1 as an integer.
                    surely = surely.wrapping_minus(squared.below(inner_squared));
                    maybe = maybe.wrapping_minus(squared.below(outer_squared));
                }
            }
            for (rank, (surely, maybe)) in (first..end).zip(surely.lanes().iter().zip(maybe.lanes())) {
                let walker = &crowd.walkers[keys[rank].index()];
                let is_ghost = crowd.may_have_ghosts && walker.flags.has(Flags::GHOST);
                let is_sure = surely.to_bits() == maybe.to_bits() && !is_ghost;
                let count =
                    if is_sure { surely.to_bits() - 1 } else { crowd.count_around(walker.slot, range) };
                counts[keys[rank].index()].store(count, Relaxed);
            }
            first = end;
        }
    }
}
