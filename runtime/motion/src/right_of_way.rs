//! Right of way: for bodies that come out of something, bodies that keep their places, and moving objects.

use crowdc_geometry::{Area, Bounds, Location, MAX_RADIUS, Segment, Shape, edges, ring_contains};
use crowdc_locomotion::{Flags, Slot, step_aside};
use crowdc_navigation::Foothold;
use crowdc_navigation::routes::links::link_graph;
use glam::DVec2;

use crate::motion::Motion;

const USUAL_RADIUS: f64 = 0.2;
/// Nobody should wait within this many metres of where others come out.
const LANDING: f64 = 1.0;
/// A room is full when this many people to the square metre wait in it for passages.
const FULL: f64 = 1.0;
/// People keep this gap to an object that moves, in metres.
const MOVER_GAP: f64 = 0.15;
/// An object stops rather than come nearer to a body's centre than this share of its radius.
const TOUCHING: f64 = 0.85;

impl Motion {
    /// Call this when a body is coming out of something. Those who wait there make way for it until it is clear of
    /// them.
    pub fn give_precedence(&mut self, slot: Slot) {
        self.crowd.walker_mut(slot).give_precedence();
    }

    /// While a firm body stands, nobody moves it. This does nothing to a body that the caller holds.
    pub fn set_firm(&mut self, slot: Slot, is_firm: bool) {
        let walker = self.crowd.walker_mut(slot);
        if !walker.flags.has(Flags::HELD) {
            walker.flags.set(Flags::FIRM, is_firm);
            if is_firm {
                walker.stop_making_way();
            }
        }
    }

    /// Whether a body that waited here would be in the way of those who come off stairs or out of a passage.
    pub fn is_on_a_landing(&self, point: Location) -> bool {
        let Some(floor) = self.plan().floor(point.floor) else { return false };
        let is_near = |link: u32| {
            let link = &self.plan().links[link as usize];
            link.to.position.distance(point.position) - link.spread < LANDING
        };
        let mut mouths =
            self.plan().mouths_on(floor).map(|(_, it)| it.middle.distance(point.position) - it.half_width);
        self.plan().exit_tree(floor).any_within(point.position, LANDING, is_near)
            || mouths.any(|distance| distance < LANDING)
    }

    /// Whether a passage leads into a room that is full, and fuller than the room that it leads out of. The second
    /// condition lets the fullest room always empty.
    pub fn leads_into_full_room(&self, passage: u32) -> bool {
        let traveller = self.navigation.traveller(0, DVec2::ZERO, USUAL_RADIUS);
        let graph = link_graph(traveller);
        let density = |end: Option<Foothold>| {
            end.map_or(0.0, |Foothold { room, triangle, .. }| {
                let lines =
                    graph.entries_in(room).filter_map(|link| self.routes.trips.lines.get(link as usize));
                let area = self.plan().terrain(room.0).rooms(traveller.clearance()).of(triangle).area;
                lines.map(|line| f64::from(line.waiting)).sum::<f64>() / area
            })
        };
        let beyond = density(graph.exits[passage as usize]);
        beyond >= FULL && beyond > density(graph.entries[passage as usize])
    }

    /// Makes the bodies in the path of a moving outline step aside. Returns whether the outline can move now without
    /// touching anybody.
    ///
    /// `next` is the outline's move in the coming step. `soon` is its move over the time that people need to step
    /// aside.
    pub fn clear_path(&mut self, area: &Area, next: DVec2, soon: DVec2) -> bool {
        let Some(floor) = self.plan().floor(area.floor).filter(|_| area.outline.len() > 2) else {
            return true;
        };
        let ring = &area.outline[..];
        let bounds = Bounds::of(&area.outline);
        let swept = bounds.with(bounds.min + soon).with(bounds.max + soon).grown(MAX_RADIUS + MOVER_GAP);
        let mut in_the_way = Vec::new();
        let mut is_clear = true;
        self.settle();
        self.crowd.visit(floor, swept, |walker| {
            let position = walker.position;
            let radius = walker.radius();
            let is_absent = walker.flags.has(Flags::CARRIED) || walker.flags.has(Flags::GHOST);
            if !is_absent && gap_after(ring, position, soon) < radius + MOVER_GAP {
                let now = gap_after(ring, position, DVec2::ZERO);
                let then = gap_after(ring, position, next);
                is_clear &= then >= TOUCHING * radius || then > 0.0 && then >= now - 1e-9;
                if !walker.flags.has(Flags::FIRM) {
                    in_the_way.push((walker.slot, walker.location(), radius));
                }
            }
        });
        for (slot, location, radius) in in_the_way {
            let direction = self.direction_aside(location, radius, ring, soon);
            step_aside(self.crowd.walker_mut(slot), direction.as_vec2());
        }
        is_clear
    }

    /// Makes the footprint of a moving object a wall for the next step only.
    pub fn add_mover(&mut self, owner: u32, area: &Area) {
        let shape = Shape::new(area, self.plan().real_floors());
        if !shape.ring.is_empty() {
            self.navigation.plan.movers.add(owner, shape);
        }
    }

    /// Where to step: to the nearer side of the outline's path that has room, or else along the path and away from
    /// the outline.
    fn direction_aside(&self, from: Location, radius: f64, ring: &[DVec2], path: DVec2) -> DVec2 {
        let forward = path.normalize_or(DVec2::X);
        let mut sides = [forward.perp(), -forward.perp()].map(|side| {
            let reach = ring.iter().map(|&corner| side.dot(corner - from.position)).fold(f64::MIN, f64::max);
            (reach + radius, side)
        });
        sides.sort_by(|a, b| a.0.total_cmp(&b.0));
        let ground = self.plan().all_open(from.floor as u16);
        let has_room = |&(distance, side): &(f64, DVec2)| {
            let spot = from.position + side * distance.max(0.0);
            ground.fits(spot, TOUCHING * radius) && ground.sees(from.position, spot)
        };
        let onward = forward * forward.dot(from.position - Bounds::of(ring).centre()).signum();
        sides.into_iter().find(has_room).map_or(onward, |(_, side)| side)
    }
}

/// How near an outline comes to a point while it moves by `shift`.
fn gap_after(ring: &[DVec2], point: DVec2, shift: DVec2) -> f64 {
    let path = Segment::new(point, point - shift);
    if ring_contains(ring, point) || edges(ring).any(|edge| edge.crosses(path)) {
        return 0.0;
    }
    edges(ring).map(|edge| edge.gap(path)).fold(f64::INFINITY, f64::min)
}
