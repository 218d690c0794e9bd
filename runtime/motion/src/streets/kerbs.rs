//! A crossing that is not open is a wall to those who are off it. People ask for it as they come up to it, and wait.

use std::sync::{Arc, Mutex, PoisonError};

use crowdc_geometry::{Bounds, Segment, Span, edges, ring_contains};
use crowdc_locomotion::{Contacts, Crowd, Mode, Slot, Walker};
use crowdc_traffic::Network;
use glam::DVec2;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::routing::queueing::is_behind_a_crowd;

/// People ask from so many metres before the kerb, and stop at so many.
const ASKING: f64 = 4.0;
const HALTING: f64 = 1.0;
/// Nobody walks further than this without a new aim.
const LONGEST_LEG: f64 = 4.0;
/// A path that goes no deeper than this only grazes a crossing.
const GRAZING: f64 = 0.25;
/// The side of a cell of the index, and the least of a cell of the filter.
const CELL: f64 = 8.0;
const FINE_CELL: f64 = 1.0;
/// The filter finds crossings within this many metres, and has at most so many cells.
const FILTERED: f64 = 1.3;
const MOST_CELLS: f64 = (1 << 24) as f64;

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
    network: Arc<Network>,
    /// The crossings that somebody in each cell may come up to on one leg.
    cells: FxHashMap<(i32, i32), SmallVec<[u32; 4]>>,
    filter: Filter,
    /// By crossing.
    pub is_open: Vec<bool>,
    asks: Mutex<Vec<Ask>>,
}

/// A bit for each cell that is near a crossing.
struct Filter {
    corner: DVec2,
    per_metre: f64,
    size: [usize; 2],
    bits: Vec<u64>,
}

impl Filter {
    fn new(network: &Network) -> Filter {
        let boxes = || network.crossings.iter().map(|it| Bounds::of(&it.corners).grown(FILTERED));
        let all = boxes().fold(Bounds::EMPTY, |all, own| all.with(own.min).with(own.max));
        let extent = if all.is_empty() { DVec2::ZERO } else { all.size() };
        let per_metre = 1.0 / (extent.element_product() / MOST_CELLS).sqrt().max(FINE_CELL);
        let size = (extent * per_metre).to_array().map(|cells| cells as usize + 1);
        let mut filter =
            Filter { corner: all.min, per_metre, size, bits: vec![0; (size[0] * size[1]).div_ceil(64)] };
        for bounds in boxes() {
            let [least, most] = [bounds.min, bounds.max].map(|it| ((it - all.min) * per_metre).as_uvec2());
            for (x, y) in (least.y..=most.y).flat_map(|y| (least.x..=most.x).map(move |x| (x, y))) {
                let cell = y as usize * size[0] + x as usize;
                filter.bits[cell / 64] |= 1 << (cell % 64);
            }
        }
        filter
    }

    #[inline]
    fn has(&self, point: DVec2) -> bool {
        let cell = (point - self.corner) * self.per_metre;
        let [x, y] = [cell.x as usize, cell.y as usize];
        let index = y.wrapping_mul(self.size[0]).wrapping_add(x);
        x < self.size[0] && y < self.size[1] && self.bits[index / 64] >> (index % 64) & 1 != 0
    }
}

fn cell_of(point: DVec2) -> (i32, i32) {
    (point / CELL).floor().as_ivec2().into()
}

/// The metres from a point to a crossing. It is 0 on it.
pub fn distance_to(corners: &[DVec2; 4], point: DVec2) -> f64 {
    let to_sides = edges(corners).map(|side| side.distance_squared(point)).fold(f64::INFINITY, f64::min);
    if ring_contains(corners, point) { 0.0 } else { to_sides.sqrt() }
}

impl Kerbs {
    pub fn new(network: &Arc<Network>) -> Kerbs {
        let mut cells = FxHashMap::<_, SmallVec<_>>::default();
        for (index, crossing) in (0..).zip(&network.crossings) {
            let bounds = Bounds::of(&crossing.corners).grown(ASKING + LONGEST_LEG);
            let [least, most] = [bounds.min, bounds.max].map(cell_of);
            for cell in (least.0..=most.0).flat_map(|x| (least.1..=most.1).map(move |y| (x, y))) {
                cells.entry(cell).or_default().push(index);
            }
        }
        let is_open = vec![false; network.crossings.len()];
        Kerbs {
            network: network.clone(),
            cells,
            filter: Filter::new(network),
            is_open,
            asks: Mutex::default(),
        }
    }

    fn near(&self, floor: u16, point: DVec2) -> impl Iterator<Item = (u32, &[DVec2; 4])> {
        let indices = self.cells.get(&cell_of(point)).filter(|_| floor == 0).into_iter().flatten();
        indices.map(|&index| (index, &self.network.crossings[index as usize].corners))
    }

    /// The crossing that is within `range` of a point, if one is.
    pub fn crossing_at(&self, floor: u16, point: DVec2, range: f64) -> Option<u32> {
        self.near(floor, point).find(|(_, corners)| distance_to(corners, point) <= range).map(|it| it.0)
    }

    #[inline]
    pub fn may_be_near(&self, point: DVec2, range: f64) -> bool {
        range > FILTERED || self.filter.has(point)
    }

    #[inline(never)]
    pub fn add_walls(&self, walker: &Walker, range: f64, contacts: &mut Contacts) {
        let position = walker.position;
        for (_, corners) in self.near(walker.floor, position).filter(|it| !self.is_open[it.0 as usize]) {
            if Bounds::of(corners).distance(position) < range && !ring_contains(corners, position) {
                for side in edges(corners).filter(|side| side.distance_squared(position) < range * range) {
                    contacts.add(Segment::new(side.to, side.from), side.closest(position) - position);
                }
            }
        }
    }

    /// The first crossing that a walker comes to on a straight path, and the metres to it.
    fn ahead(&self, walker: &Walker, path: Segment) -> Option<(u32, f64)> {
        let entered = self.near(walker.floor, path.from).filter_map(|(index, corners)| {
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
