//! Keeps the shared ways of one terrain, under a memory cap. No result depends on what it holds.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use super::shared::SharedWay;
use crate::PlaceId;
use crate::plan::clearance::Clearance;

const MEMORY_CAP: usize = 1 << 30;

struct Page {
    /// Nothing, if there was no room to keep it.
    way: Option<SharedWay>,
    is_read: AtomicBool,
}

type ByClearance = Box<[OnceLock<Box<Page>>]>;

#[derive(Copy, Clone)]
pub(super) enum Way {
    To(PlaceId),
    /// On the mesh of the floor as it was drawn.
    OutOfClosed,
    /// On the mesh that has only the closed places as walls.
    OutOfShunned,
}

pub struct Atlas {
    /// By place, and last the two ways out.
    pages: Vec<OnceLock<ByClearance>>,
    bytes: AtomicUsize,
    is_full: AtomicBool,
    cap: usize,
}

impl Atlas {
    pub fn new(places: usize) -> Atlas {
        let pages = (0..places + 2).map(|_| OnceLock::new()).collect();
        Atlas { pages, bytes: AtomicUsize::new(0), is_full: AtomicBool::new(false), cap: MEMORY_CAP }
    }

    pub(super) fn read<T>(
        &self,
        way: Way,
        clearance: Clearance,
        build: impl Fn() -> SharedWay,
        read: impl FnOnce(&SharedWay) -> T,
    ) -> T {
        let index = match way {
            Way::To(place) => place.0 as usize,
            Way::OutOfClosed => self.pages.len() - 2,
            Way::OutOfShunned => self.pages.len() - 1,
        };
        let pages =
            self.pages[index].get_or_init(|| (0..Clearance::COUNT).map(|_| OnceLock::new()).collect());
        let page = pages[clearance.index()].get_or_init(|| {
            let way = (self.bytes.load(Relaxed) < self.cap).then(&build);
            self.bytes.fetch_add(way.as_ref().map_or(0, SharedWay::bytes), Relaxed);
            Box::new(Page { way, is_read: AtomicBool::new(true) })
        });
        let Some(way) = &page.way else {
            self.is_full.store(true, Relaxed);
            return read(&build());
        };
        // Testing first keeps the cache line shared between the threads.
        if !page.is_read.load(Relaxed) {
            page.is_read.store(true, Relaxed);
        }
        read(way)
    }

    /// If a way found no room, drops those that nobody has read since that last happened.
    pub fn trim(&mut self) {
        if !std::mem::take(self.is_full.get_mut()) {
            return;
        }
        for slot in self.pages.iter_mut().filter_map(OnceLock::get_mut).flatten() {
            let Some(page) = slot.get_mut() else { continue };
            if !std::mem::take(page.is_read.get_mut()) || page.way.is_none() {
                *self.bytes.get_mut() -= page.way.as_ref().map_or(0, SharedWay::bytes);
                slot.take();
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::DVec2;

    use super::*;
    use crate::Layout;
    use crate::geometry::Segment;
    use crate::plan::Plan;
    use crate::way::window::Window;

    #[test]
    fn a_full_atlas_gives_the_same_answers_and_makes_room_for_what_is_read() {
        let plan = Plan::new(&Layout::default()).unwrap();
        let (mesh, clearance) = (&plan.terrain(0).mesh, Clearance::of(0.2));
        let here = mesh.locate(DVec2::ZERO).unwrap();
        let mut atlas = Atlas { cap: 1, ..Atlas::new(2) };
        let builds = std::cell::Cell::new(0);
        for place in [0, 1, 1, 1, 1, 1, 1] {
            let goal = DVec2::new(f64::from(place) + 1.0, 0.0);
            let build = || {
                builds.set(builds.get() + 1);
                SharedWay::new(
                    mesh,
                    clearance,
                    vec![Window::seed(mesh.locate(goal).unwrap(), Segment::point(goal))],
                )
            };
            let length =
                atlas.read(Way::To(PlaceId(place)), clearance, build, |way| way.length(here, DVec2::ZERO));
            assert!((length.unwrap() - goal.x).abs() < 1e-5);
            atlas.trim();
        }
        assert_eq!(builds.get(), 4);
    }
}
