//! All the bodies, stored roughly in the order in which they lie on the ground.

pub(crate) mod lending;
mod outsiders;
mod queries;

use std::ops::Range;

use crowdc_geometry::Bounds;
use glam::DVec2;

use crate::body::{Body, Slot, Style};
use crate::chunks::Chunks;
use crate::grid::keys::{INDICES, Key};
use crate::grid::newcomers::Newcomers;
use crate::grid::rows::Rows;
use crate::grid::sorting;
use crate::walker::{Flags, Walker};
use crowdc_jobs::prefetch;

const VACANT: u32 = u32::MAX;
const OUTSIDE: u32 = 1 << 31;
/// The walkers are packed into grid order again after so many substeps.
const PACKING_PERIOD: usize = 48;
/// They also are once a quarter of them have been added or removed.
const STRAY: usize = 4 * PACKING_PERIOD;

/// Bodies can be added and removed at any time. They enter and leave the grid when the crowd is *settled*.
#[derive(Default)]
pub struct Crowd {
    /// In grid order as of the last packing, followed by those that were added since. A removed walker stays until the
    /// next packing, marked as gone.
    pub(crate) walkers: Vec<Walker>,
    /// Sorted. Each has the index of a walker, and no two have the same.
    pub(crate) keys: Vec<Key>,
    pub(crate) rows: Rows,
    /// The bodies that something else moves. They have no key, so nobody here meets or finds them.
    outsiders: Vec<Walker>,
    /// By slot, the index of its walker. That of an outsider counts from `OUTSIDE`.
    indices: Vec<u32>,
    /// By slot, up to the last slot that has had an unusual style.
    pub(crate) styles: Vec<Style>,
    vacant: Vec<Slot>,
    /// The walkers that have no key yet.
    newcomers: Newcomers,
    /// The keys of removed walkers that are still in `keys`.
    departed: Vec<Key>,
    /// It grows with each substep by the number of walkers, and with each walker that is added or removed.
    disorder: usize,
    /// It grows whenever a body may have come, gone, moved or become a ghost.
    version: u64,
    /// No less than any body's radius.
    pub(crate) largest_radius: f64,
    /// It spares a crowd that never had a ghost the search for one.
    pub(crate) may_have_ghosts: bool,
}

impl Crowd {
    /// An empty crowd with this many slots, for restoring a saved one. Each slot that is not `vacant` must then be
    /// filled by `restore`.
    pub fn with_slots(slots: usize, vacant: Vec<Slot>) -> Crowd {
        Crowd { indices: vec![VACANT; slots], vacant, ..Crowd::default() }
    }

    pub fn restore(&mut self, walker: Walker, style: Style) {
        self.largest_radius = self.largest_radius.max(walker.radius());
        self.may_have_ghosts |= walker.flags.has(Flags::GHOST);
        self.set_style(walker.slot, style);
        self.push(walker);
    }

    /// Adds a standing body, which must be [clamped](Body::clamped).
    pub fn add(&mut self, floor: u16, body: Body) -> Slot {
        let slot = self.take_slot();
        self.push(Walker::new(slot, floor, body));
        self.largest_radius = self.largest_radius.max(body.radius);
        slot
    }

    /// The slot that the next body will get.
    pub fn next_slot(&self) -> Slot {
        self.vacant.last().copied().unwrap_or(Slot(self.indices.len() as u32))
    }

    fn take_slot(&mut self) -> Slot {
        let slot = self.next_slot();
        if self.vacant.pop().is_none() {
            self.indices.push(VACANT);
        }
        slot
    }

    pub fn remove(&mut self, slot: Slot) {
        self.set_style(slot, Style::USUAL);
        if self.take_outsider_out(slot) || self.take_out(slot) {
            self.vacant.push(slot);
        }
    }

    /// Puts a body anywhere. It checks the walls there before it moves.
    pub fn relocate(&mut self, slot: Slot, floor: u16, position: DVec2) {
        let mut walker = Walker { floor, position, must_check_walls: true, ..*self.walker(slot) };
        walker.gait.displacement = glam::Vec2::ZERO;
        self.replace(walker);
    }

    /// Replaces the walker that has the same slot. Unlike a change through `walker_mut`, this may move it.
    pub fn replace(&mut self, walker: Walker) {
        self.take_out(walker.slot);
        self.push(walker);
    }

    fn push(&mut self, walker: Walker) {
        self.indices[walker.slot.0 as usize] = self.walkers.len() as u32;
        self.newcomers.push(walker.position, walker.radius());
        self.walkers.push(walker);
        self.disorder += STRAY;
        self.version += 1;
    }

    /// Returns whether the slot held a body.
    fn take_out(&mut self, slot: Slot) -> bool {
        let index = std::mem::replace(&mut self.indices[slot.0 as usize], VACANT) as usize;
        let settled = self.settled();
        let Some(walker) = self.walkers.get_mut(index) else { return false };
        walker.is_gone = true;
        self.disorder += STRAY;
        self.version += 1;
        if index < settled {
            self.departed.push(Key::new(walker.floor, walker.position, index));
        }
        true
    }

    /// Brings the grid up to date with the bodies that were added, moved and removed.
    pub fn settle(&mut self) {
        if self.departed.is_empty() && self.newcomers.len() == 0 {
            return;
        }
        if !self.departed.is_empty() {
            sorting::remove(&mut self.keys, &mut self.departed, &self.walkers);
        }
        if self.newcomers.len() > 0 {
            assert!(self.walkers.len() <= INDICES, "too many bodies were added or moved within one step");
            let arrivals =
                self.walkers.iter().enumerate().skip(self.settled()).filter(|(_, walker)| !walker.is_gone);
            let scratch = &mut self.departed;
            scratch.extend(arrivals.map(|(index, walker)| Key::new(walker.floor, walker.position, index)));
            sorting::insert(&mut self.keys, scratch, &self.walkers);
            self.newcomers.clear();
            scratch.shrink_to(1024);
        }
        if self.keys.is_empty() {
            // No substep will run to drop the walkers that are gone.
            self.walkers.clear();
        }
        self.rows.index(&self.keys);
    }

    /// Now and then this stores the walkers in grid order again, and drops those that are
    /// gone. No result depends on when. The crowd must be settled.
    pub fn begin_substep(&mut self) {
        self.version += 1;
        self.disorder += self.keys.len();
        if self.disorder < PACKING_PERIOD * self.keys.len() {
            return;
        }
        self.disorder = 0;
        // For each stored walker, its rank. It follows the walkers as they are swapped.
        let mut ranks = vec![VACANT; self.walkers.len()];
        for (key, rank) in self.keys.iter().zip(0..) {
            ranks[key.index()] = rank;
        }
        for rank in 0..self.keys.len() {
            if let Some(later) = self.keys.get(rank + 8) {
                prefetch(&raw const self.walkers[later.index()]);
            }
            let index = self.keys[rank].index();
            self.walkers.swap(rank, index);
            ranks.swap(rank, index);
            if let Some(displaced) = self.keys.get_mut(ranks[index] as usize) {
                displaced.set_index(index);
            }
            self.keys[rank].set_index(rank);
            self.indices[self.walkers[rank].slot.0 as usize] = rank as u32;
        }
        self.walkers.truncate(self.keys.len());
    }

    #[inline]
    pub(crate) fn version(&self) -> u64 {
        self.version
    }

    /// How many bodies the grid holds.
    #[inline]
    pub fn settled_count(&self) -> usize {
        self.keys.len()
    }

    #[inline]
    pub fn walker(&self, slot: Slot) -> &Walker {
        self.walkers.get(self.index_of(slot)).unwrap_or_else(|| self.outsider_in(slot))
    }

    #[inline]
    pub(crate) fn index_of(&self, slot: Slot) -> usize {
        self.indices[slot.0 as usize] as usize
    }

    #[inline]
    pub fn walker_mut(&mut self, slot: Slot) -> &mut Walker {
        let index = self.index_of(slot);
        self.walkers.get_mut(index).unwrap_or_else(|| &mut self.outsiders[index - OUTSIDE as usize])
    }

    /// Fetches the walker in a slot, if there is one.
    #[inline]
    pub fn prefetch(&self, slot: Slot) {
        prefetch(self.walkers.as_ptr().wrapping_add(self.index_of(slot)));
    }

    /// The walker in a slot, if the slot holds a body.
    #[inline]
    pub fn living(&self, slot: Slot) -> Option<&Walker> {
        let index = *self.indices.get(slot.0 as usize)?;
        self.walkers.get(index as usize).or_else(|| self.outsiders.get(index.checked_sub(OUTSIDE)? as usize))
    }

    #[inline]
    pub(crate) fn ranked(&self, rank: usize) -> &Walker {
        &self.walkers[self.keys[rank].index()]
    }

    /// The walkers that have these ranks. The crowd must be settled.
    #[inline]
    pub fn in_grid_order(&self, ranks: Range<usize>) -> impl DoubleEndedIterator<Item = &Walker> {
        self.keys[ranks].iter().map(|key| &self.walkers[key.index()])
    }

    /// The walkers that pass a test, in storage order. All threads search.
    pub fn select(&self, test: impl Fn(&Walker) -> bool + Sync) -> Vec<&Walker> {
        let chunks = Chunks::new(self.walkers.len());
        let mut found = vec![Vec::new(); chunks.count()];
        crowdc_jobs::for_each(&mut found, |chunk, found| {
            found.extend(
                self.walkers[chunks.range(chunk)].iter().filter(|walker| !walker.is_gone && test(walker)),
            );
        });
        found.concat()
    }

    /// All walkers in storage order, including removed ones that are marked as gone.
    #[inline]
    pub fn stored(&self) -> &[Walker] {
        &self.walkers
    }

    /// All bodies in storage order.
    #[inline]
    pub fn walkers(&self) -> impl Iterator<Item = &Walker> {
        self.walkers.iter().filter(|walker| !walker.is_gone)
    }

    /// The caller must not change a walker's floor or position through this.
    pub fn walkers_mut(&mut self) -> impl Iterator<Item = &mut Walker> {
        self.walkers.iter_mut().filter(|walker| !walker.is_gone)
    }

    /// No body that others can meet is wider.
    pub fn largest_radius(&self) -> f64 {
        self.largest_radius
    }

    /// The last one is reused first.
    pub fn vacant_slots(&self) -> &[Slot] {
        &self.vacant
    }

    pub fn set_style(&mut self, slot: Slot, style: Style) {
        let index = slot.0 as usize;
        if style != Style::USUAL || index < self.styles.len() {
            self.styles.resize(self.styles.len().max(index + 1), Style::USUAL);
            self.styles[index] = style;
        }
    }

    /// Returns `None` if the body has the usual style.
    #[inline]
    pub fn own_style(&self, slot: Slot) -> Option<Style> {
        self.styles.get(slot.0 as usize).copied().filter(|&style| style != Style::USUAL)
    }

    pub fn set_non_colliding(&mut self, slot: Slot, is_non_colliding: bool) {
        self.walker_mut(slot).set_collision_flag(Flags::NON_COLLIDING, is_non_colliding);
    }

    pub fn set_ghost(&mut self, slot: Slot, is_ghost: bool) {
        self.may_have_ghosts |= is_ghost;
        self.version += 1;
        self.largest_radius = self.largest_radius.max(self.walker(slot).radius());
        self.walker_mut(slot).set_collision_flag(Flags::GHOST, is_ghost);
    }

    pub fn set_carried(&mut self, slot: Slot, is_carried: bool) {
        let walker = self.walker_mut(slot);
        walker.set_collision_flag(Flags::CARRIED, is_carried);
        walker.must_check_walls = true;
        walker.is_escaping = false;
    }

    /// Has the bodies in a box check the walls again. Newcomers do so anyway.
    pub fn recheck_walls_in(&mut self, floor: u16, bounds: Bounds) {
        self.rows.visit_keys(&self.keys, floor, bounds, |_, key| {
            self.walkers[key.index()].must_check_walls = true
        });
    }

    /// Has all the bodies on a floor check the walls again.
    pub fn recheck_walls_on(&mut self, floor: u16) {
        for walker in self.walkers_mut() {
            walker.must_check_walls |= walker.floor == floor;
        }
    }

    /// The index of the first newcomer.
    fn settled(&self) -> usize {
        self.walkers.len() - self.newcomers.len()
    }
}
