//! What the plan allows at best, with every door open: where there is ground, and who can get where.
//!
//! A survey builds no paths. It follows only the rooms for each clearance, and the links between them.

use std::collections::BinaryHeap;

use crowdc_geometry::{Bounds, Clearance, Location, MIN_RADIUS, Shape};
use glam::DVec2;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::layout::PlaceId;
use crate::plan::links::Kind;
use crate::plan::terrain::Terrain;
use crate::plan::{Plan, arrival};

/// A floor, and a triangle or a room on it.
pub(crate) type Cell = (u16, u32);

pub struct Survey<'a> {
    pub(crate) plan: &'a Plan,
    /// The floors with a footprint that is a wall only at times.
    changing: FxHashSet<u16>,

    by_size: FxHashMap<Clearance, Districts>,
}

/// Where a traveller stands. Two equal starts can reach the same places.
#[derive(Copy, Clone, PartialEq, Eq, Hash)]
pub struct Start {
    clearance: Clearance,
    district: Cell,
}

/// All that can be reached from some starts.
pub struct Reach(FxHashMap<Clearance, FxHashSet<Cell>>);

/// The narrowest point of the widest route.
pub struct Gap {
    pub location: Location,
    pub width: f64,
    /// The index of the stairs, if they are what is too narrow.
    pub stairs: Option<usize>,
}

/// A *district* is a set of rooms that links join in both directions. They are found by union-find, for one
/// clearance.
#[derive(Default)]
struct Districts {
    /// For each room, its parent in the union-find forest.
    merged: FxHashMap<Cell, Cell>,
    /// The one-way links out of each district.
    onward: FxHashMap<Cell, Vec<Cell>>,
}

impl Districts {
    fn of(&mut self, room: Cell) -> Cell {
        let path: Vec<_> = std::iter::successors(Some(room), |room| self.merged.get(room).copied()).collect();
        let district = path[path.len() - 1];
        self.merged.extend(path[..path.len() - 1].iter().map(|&room| (room, district)));
        district
    }
}

impl<'a> Survey<'a> {
    pub fn new(plan: &'a Plan) -> Survey<'a> {
        let footprints =
            plan.footprints.list.iter().filter(|footprint| footprint.may_change && !footprint.is_gate);
        let changing = footprints.map(|footprint| footprint.shape.floor).collect();
        Survey { plan, changing, by_size: FxHashMap::default() }
    }

    /// Whether the plan as drawn has ground in the place, or near enough to arrive at it.
    pub fn has_ground(&self, place: PlaceId) -> bool {
        let site = self.plan.site(place);
        let terrain = self.plan.drawn(site.floor);
        let is_on_ground = !site.has_region() || site.region_contains(site.position);
        terrain.is_bare()
            || is_on_ground && terrain.navmesh.locate(site.position).is_some()
            || !self.triangles_at(terrain, place, Clearance::of(MIN_RADIUS)).is_empty()
    }

    /// The owner of a gate in which a place lies, with no room to stand in it on either side.
    pub fn gate_over(&self, place: PlaceId) -> Option<u32> {
        const ROOM: f64 = 0.25;
        let site = self.plan.site(place);
        let covers = |gate: &Shape| {
            gate.contains(site.position)
                && site.ring().iter().all(|&corner| gate.bounds.distance(corner) <= ROOM)
        };
        self.plan
            .footprints
            .near(site.floor, Bounds::of(&[site.position]).grown(0.01))
            .find(|it| it.is_gate && covers(&it.shape))
            .map(|gate| gate.owner)
    }

    /// How far a point is from the ground of the plan as drawn.
    pub fn depth_in_wall(&self, point: Location) -> f64 {
        let terrain = self.plan.drawn(point.floor as u16);
        let wall = terrain
            .walls
            .nearest(point.position)
            .filter(|_| terrain.navmesh.locate(point.position).is_none());
        wall.map_or(0.0, |wall| wall.distance(point.position))
    }

    /// Returns `None` for a point in a wall or on stairs.
    pub fn start(&mut self, at: Location, radius: f64) -> Option<Start> {
        let clearance = Clearance::of(radius);
        let triangle = self.triangle_under(at)?;
        Some(Start { clearance, district: self.district(triangle, clearance) })
    }

    pub fn reach(&mut self, starts: impl IntoIterator<Item = Start>) -> Reach {
        let mut reach = Reach(FxHashMap::default());
        let mut open = Vec::from_iter(starts);
        while let Some(Start { clearance, district }) = open.pop() {
            if reach.0.entry(clearance).or_default().insert(district) {
                let onward = self.districts(clearance).onward.get(&district).into_iter().flatten();
                open.extend(onward.map(|&district| Start { clearance, district }));
            }
        }
        reach
    }

    pub fn leads_to(&mut self, reach: &Reach, place: PlaceId) -> bool {
        let floor = self.plan.site(place).floor;
        reach.0.iter().any(|(&clearance, districts)| {
            let triangles = self.triangles_at(self.terrain(floor), place, clearance);
            triangles
                .into_iter()
                .any(|triangle| districts.contains(&self.district((floor, triangle), clearance)))
        })
    }

    /// Finds the gap that keeps a traveller from a place, by a widest-path search of the whole navmesh. Returns
    /// `None` if no gap is to blame.
    pub fn gap(&self, from: Location, radius: f64, place: PlaceId) -> Option<Gap> {
        let clearance = Clearance::of(radius);
        let slim = Clearance::of(MIN_RADIUS);
        let floor = self.plan.site(place).floor;
        let goals = [clearance, slim].into_iter().map(|it| self.triangles_at(self.terrain(floor), place, it));
        let goals: FxHashSet<_> =
            goals.into_iter().find(|it| !it.is_empty())?.into_iter().map(|it| (floor, it)).collect();
        let mut links = FxHashMap::<Cell, Vec<_>>::default();
        for (index, link) in self.plan.links.iter().enumerate() {
            if let Some([entry, exit]) = self.ends(index, clearance).or_else(|| self.ends(index, slim)) {
                links.entry(entry).or_default().push((link, exit));
            }
        }
        // The widest route is extended first. Positive floats are ordered as their bits are.
        let mut open = BinaryHeap::from([(f32::INFINITY.to_bits(), None, self.triangle_under(from)?)]);
        let mut gaps = Vec::new();
        let mut seen = FxHashSet::default();
        while let Some((bits, gap, cell @ (floor, index))) = open.pop() {
            if goals.contains(&cell) {
                return Some(gaps.swap_remove(gap?));
            }
            if !seen.insert(cell) {
                continue;
            }
            let mut pass = |width: f32, position, stairs, beyond| {
                if width >= f32::from_bits(bits).min(clearance.width()) {
                    return open.push((bits, gap, beyond));
                }
                gaps.push(Gap {
                    location: Location::new(floor.into(), position),
                    width: width.into(),
                    stairs,
                });
                open.push((width.to_bits(), Some(gaps.len() - 1), beyond));
            };
            let triangle = self.terrain(floor).navmesh.triangle(index);
            for side in (0..3).filter(|&side| triangle.widths[side] > 0.0) {
                pass(
                    triangle.widths[side],
                    triangle.side(side).at(0.5),
                    None,
                    (floor, triangle.across[side].triangle()),
                );
            }
            for &(link, exit) in links.get(&cell).into_iter().flatten() {
                let width = if link.flight().is_some() { 2.0 * link.spread as f32 } else { f32::INFINITY };
                pass(width, link.from.position, link.flight(), exit);
            }
        }
        None
    }

    /// A gate is always a wall to paths. An object that blocks only at times is left out.
    pub(crate) fn terrain(&self, floor: u16) -> &'a Terrain {
        if self.changing.contains(&floor) { self.plan.all_open(floor) } else { self.plan.terrain(floor) }
    }

    pub(crate) fn triangle_under(&self, point: Location) -> Option<Cell> {
        let floor = self.plan.floor(point.floor).filter(|&floor| self.plan.flight(floor).is_none())?;
        Some((floor, self.terrain(floor).navmesh.locate(point.position)?))
    }

    /// The triangles from which a traveller may have arrived at the place.
    pub(crate) fn triangles_at(&self, terrain: &Terrain, place: PlaceId, clearance: Clearance) -> Vec<u32> {
        let site = self.plan.site(place);
        if site.has_region() {
            return terrain.patch(place, site).pieces.iter().map(|piece| piece.triangle).collect();
        }
        list_arrival_spots(terrain, site.position, clearance)
            .into_iter()
            .map(|(_, triangle)| triangle)
            .collect()
    }

    /// The triangles at which a traveller enters a link and leaves it, if it can. A passage that is walked counts
    /// only where the plan as drawn joins its ends.
    pub(crate) fn ends(&self, index: usize, clearance: Clearance) -> Option<[Cell; 2]> {
        let link = &self.plan.links[index];
        let end = |terrain, Location { floor, position }| {
            let spots = list_arrival_spots(terrain, position, clearance).into_iter();
            let nearest = spots.min_by(|a, b| a.0.distance(position).total_cmp(&b.0.distance(position)));
            nearest.map(|(_, triangle)| (floor as u16, triangle))
        };
        if matches!(link.kind, Kind::Passage { is_walked: true, .. }) && link.from.floor == link.to.floor {
            let drawn = self.plan.drawn(link.from.floor as u16);
            let room = |point| Some(drawn.rooms(clearance).label(end(drawn, point)?.1));
            if room(link.from) != room(link.to) {
                return None;
            }
        }
        let admits = link.flight().is_none_or(|flight| self.plan.flights[flight].admits(clearance));
        let [from, to] = [link.from, link.to].map(|point| end(self.terrain(point.floor as u16), point));
        Some([from?, to?]).filter(|_| admits)
    }

    pub(crate) fn room(&self, (floor, triangle): Cell, clearance: Clearance) -> Cell {
        (floor, self.terrain(floor).rooms(clearance).label(triangle))
    }

    fn district(&mut self, triangle: Cell, clearance: Clearance) -> Cell {
        let room = self.room(triangle, clearance);
        self.districts(clearance).of(room)
    }

    fn districts(&mut self, clearance: Clearance) -> &mut Districts {
        if !self.by_size.contains_key(&clearance) {
            let ends = (0..self.plan.links.len()).filter_map(|link| self.ends(link, clearance));
            let joints: FxHashSet<_> = ends.map(|ends| ends.map(|end| self.room(end, clearance))).collect();
            let mut districts = Districts::default();
            for joint in joints.iter().filter(|&&[from, to]| joints.contains(&[to, from])) {
                let [from, to] = joint.map(|room| districts.of(room));
                districts.merged.extend((from != to).then_some((from, to)));
            }
            for joint in joints {
                let [from, to] = joint.map(|room| districts.of(room));
                districts.onward.entry(from).or_default().extend((from != to).then_some(to));
            }
            self.by_size.insert(clearance, districts);
        }
        self.by_size.entry(clearance).or_default()
    }
}

fn list_arrival_spots(terrain: &Terrain, point: DVec2, clearance: Clearance) -> Vec<(DVec2, u32)> {
    let reach = arrival::reach(terrain, point, clearance);
    let mut spots = Vec::new();
    arrival::arrival_spots(terrain, point, clearance, reach, |spot, triangle| spots.push((spot, triangle)));
    spots
}
