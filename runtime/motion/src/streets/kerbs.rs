//! A crossing that is not open is a wall to those who are off it. People ask for it as they come up to it, and wait.

use std::sync::{Mutex, PoisonError};

use crowdc_geometry::{Bounds, Segment, Span, edges, ring_contains};
use crowdc_locomotion::{Contacts, Crowd, Mode, Slot, Walker};
use crowdc_navigation::Buckets;
use crowdc_traffic::Network;
use glam::DVec2;

use crate::routing::queueing::is_behind_a_crowd;

/// People ask from so many metres before the kerb, and stop at so many.
const ASKING: f64 = 4.0;
const HALTING: f64 = 1.0;
/// Nobody walks further than this without a new aim.
const LONGEST_LEG: f64 = 4.0;
/// A path that goes no deeper than this only grazes a crossing.
const GRAZING: f64 = 0.25;
/// The side of a cell of the index.
const CELL: f64 = 16.0;
/// On one leg, somebody may come up to a crossing that is so many metres off. Most feel none beyond so many.
const APPROACH: f64 = ASKING + LONGEST_LEG;
const FELT: f64 = 1.5;

/// Somebody wants to cross.
#[derive(Copy, Clone)]
pub struct Ask {
    pub crossing: u32,
    pub slot: Slot,
    pub id: u64,
    /// Whether it has stopped, to wait.
    pub waits: bool,
}

pub struct Kerbs {
    /// The crossings within `APPROACH` of each cell, and those within `FELT`.
    approaches: Buckets,
    edges: Buckets,
    /// These two are by crossing.
    corners: Vec<[DVec2; 4]>,
    pub is_open: Vec<bool>,
    asks: Mutex<Vec<Ask>>,
}

/// The metres from a point to a crossing. It is 0 on it.
pub fn distance_to(corners: &[DVec2; 4], point: DVec2) -> f64 {
    let to_sides = edges(corners).map(|side| side.distance_squared(point)).fold(f64::INFINITY, f64::min);
    if ring_contains(corners, point) { 0.0 } else { to_sides.sqrt() }
}

impl Kerbs {
    pub fn new(network: &Network) -> Kerbs {
        let corners: Vec<_> = network.crossings.iter().map(|it| it.corners).collect();
        let all = Bounds::of(corners.iter().flatten()).grown(2.0 * CELL);
        let count = (all.size() / CELL).element_product() as usize;
        let [approaches, edges] = [APPROACH, FELT]
            .map(|margin| Buckets::with_margin(all, count, (0..).zip(corners.iter().copied()), margin));
        Kerbs { approaches, edges, is_open: vec![false; corners.len()], corners, asks: Mutex::default() }
    }

    #[inline(always)]
    fn corners(&self, index: u32) -> &[DVec2; 4] {
        &self.corners[index as usize]
    }

    /// Those whose boxes touch that round a point. The range must be at most `APPROACH`.
    #[inline(always)]
    fn near(&self, point: DVec2, range: f64) -> impl Iterator<Item = u32> {
        let is_near = move |&index: &u32| Bounds::of(self.corners(index)).grown(range).contains(point);
        let cells = if range <= FELT { &self.edges } else { &self.approaches };
        cells.at(point).iter().copied().filter(is_near)
    }

    /// The crossing that is within `range` of a point, if one is.
    pub fn crossing_at(&self, floor: u16, point: DVec2, range: f64) -> Option<u32> {
        self.near(point, range).find(|&index| floor == 0 && distance_to(self.corners(index), point) <= range)
    }

    /// For some calls of `add_walls`.
    #[inline]
    pub fn prefetch(&self, points: impl Iterator<Item = DVec2>) {
        self.edges.prefetch(&self.corners, points);
    }

    /// The crossings that may be walls within `range` of a point.
    #[inline(always)]
    pub fn shut_near(&self, point: DVec2, range: f64) -> impl Iterator<Item = u32> {
        self.near(point, range).filter(|&index| !self.is_open[index as usize])
    }

    #[inline(never)]
    pub fn add_walls(&self, walker: &Walker, range: f64, contacts: &mut Contacts) {
        let position = walker.position;
        for corners in self.shut_near(position, range).map(|index| self.corners(index)) {
            if walker.floor == 0 && !ring_contains(corners, position) {
                for side in edges(corners).filter(|side| side.distance_squared(position) < range * range) {
                    contacts.add(Segment::new(side.to, side.from), side.closest(position) - position);
                }
            }
        }
    }

    /// The first crossing that a walker comes to on a straight path, and the metres to it.
    fn ahead(&self, walker: &Walker, path: Segment) -> Option<(u32, f64)> {
        let reach = Bounds::of(&[path.from, path.to]).grown(HALTING);
        let near = self.near(path.from, APPROACH);
        let entered = near
            .filter(|&it| walker.floor == 0 && Bounds::of(self.corners(it)).touches(reach))
            .filter_map(|index| {
                let corners = self.corners(index);
                let inside = |depth: f64| {
                    edges(corners).fold(Span::WHOLE, |span, side| {
                        let inward = side.left_normal();
                        span.keep(
                            inward.dot(path.from - side.from) - depth,
                            inward.dot(path.to - side.from) - depth,
                        )
                    })
                };
                let span = inside(0.0);
                let enters =
                    !span.is_empty() && span.start > 0.0 && (span.end == 1.0 || !inside(GRAZING).is_empty());
                if enters {
                    return Some((index, span.start * path.along().length()));
                }
                // The wall may keep it from an aim that lies just short of the crossing.
                let is_barred = || {
                    (1e-9..HALTING).contains(&distance_to(corners, path.from))
                        && distance_to(corners, path.to) < walker.radius() + 0.2
                };
                (walker.is_held_up() && !walker.stops_at_aim && is_barred()).then_some((index, 0.0))
            });
        entered.min_by(|a, b| a.1.total_cmp(&b.1))
    }

    /// For a walker that has just got an aim. It stops if it must wait.
    #[inline(never)]
    pub fn approach(&self, crowd: &Crowd, walker: &mut Walker) {
        walker.slack = walker.slack.min(LONGEST_LEG as f32);
        let Some((crossing, metres)) = self.ahead(walker, Segment::new(walker.position, walker.aim)) else {
            return;
        };
        if metres > ASKING {
            walker.slack = walker.slack.min((metres - ASKING + 0.5) as f32);
            return;
        }
        let is_blocked = || walker.is_held_up() || is_behind_a_crowd(crowd, walker, walker.aim);
        let waits = !self.is_open[crossing as usize] && (metres < HALTING || is_blocked());
        self.ask(Ask { crossing, slot: walker.slot, id: walker.id, waits });
        if waits {
            walker.stand();
        } else {
            walker.slack = walker.slack.min((metres - 0.8 * HALTING).clamp(0.3, 1.2) as f32);
        }
    }

    /// Those who steer, or who are moved by the caller, have no aim. They ask for what lies just ahead of them.
    pub fn watch_steerers(&self, crowd: &Crowd) {
        for walker in crowd.select(|walker| walker.mode == Mode::Steer && walker.speed > 0.0) {
            let path = Segment::new(walker.position, walker.position + walker.aim * 2.0 * HALTING);
            if let Some((crossing, _)) = self.ahead(walker, path) {
                self.ask(Ask { crossing, slot: walker.slot, id: walker.id, waits: false });
            }
        }
    }

    fn ask(&self, ask: Ask) {
        self.asks.lock().unwrap_or_else(PoisonError::into_inner).push(ask);
    }

    /// In the order of the ids.
    pub fn take_asks(&mut self) -> Vec<Ask> {
        let mut asks = std::mem::take(self.asks.get_mut().unwrap_or_else(PoisonError::into_inner));
        asks.sort_unstable_by_key(|ask| (ask.id, ask.crossing, ask.waits));
        asks
    }
}
