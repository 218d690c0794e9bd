//! A course: a path as a line with bends, and the bottlenecks on it. It covers the next few dozen triangles.

use crowdc_geometry::{Bounds, Segment};
use glam::DVec2;
use smallvec::SmallVec;

use super::legs::PathFollower;
use super::traveller::{Goal, Traveller};
use crate::navmesh::mesh::Navmesh;
use crate::navmesh::triangle::Portal;
use crate::paths::channel::Channel;

/// A wider gap is no bottleneck, in metres.
const WIDEST_BOTTLENECK: f32 = 10.0;
/// Gaps that differ by less are equally wide.
const SAME_WIDTH: f32 = 0.05;
/// A gap that follows a bottleneck within this many metres, and is no narrower, is part of it.
const SAME_BOTTLENECK: f64 = 2.0;

#[derive(Copy, Clone)]
pub struct Bend {
    pub point: DVec2,
    /// The metres along the course.
    pub distance: f64,
    /// How many portals lie before it.
    portals: usize,
}

#[derive(Copy, Clone)]
pub struct Bottleneck {
    pub portal: Portal,
    /// From right to left, as the traveller sees it.
    pub edge: Segment,
    /// The metres along the course.
    pub distance: f64,
}

pub struct Course<'a> {
    navmesh: &'a Navmesh,
    /// The first is the traveller's position, and the last the course's end.
    pub bends: SmallVec<[Bend; 8]>,
    portals: SmallVec<[Portal; Channel::CAPACITY as usize]>,
}

impl PathFollower {
    /// Returns `None` if the goal cannot be reached on this floor.
    pub fn course<'a>(&mut self, traveller: Traveller<'a>, goal: Goal) -> Option<Course<'a>> {
        if !traveller.shares_floor(goal) {
            return None;
        }
        let terrain = traveller.terrain();
        let here = terrain.navmesh.locate(traveller.position)?;
        let channel = match goal {
            Goal::Place(place) if !traveller.is_in_large_room(place, here) => {
                traveller.read_path_map(place, |map| map.long_channel(here, traveller.position))?
            }
            _ if terrain.is_bare() => Channel::starting(here, traveller.centre(goal)),
            _ => self.own_channel(traveller, goal, here)?,
        };
        Some(Course::new(&terrain.navmesh, &channel, traveller.position))
    }
}

impl<'a> Course<'a> {
    fn new(navmesh: &'a Navmesh, channel: &Channel, from: DVec2) -> Course<'a> {
        let mut course =
            Course { navmesh, bends: SmallVec::new(), portals: channel.exits(navmesh).collect() };
        let mut bend = Bend { point: from, distance: 0.0, portals: 0 };
        loop {
            course.bends.push(bend);
            if bend.portals > course.portals.len() {
                return course;
            }
            let (point, portals) = course.next_bend(bend, channel.end);
            bend = Bend { point, distance: bend.distance + bend.point.distance(point), portals };
        }
    }

    /// One round of the funnel algorithm. The end counts as one more portal.
    fn next_bend(&self, apex: Bend, end: DVec2) -> (DVec2, usize) {
        let mut left = (apex.point, apex.portals);
        let mut right = left;
        let turn = |from: DVec2, to: DVec2| (from - apex.point).perp_dot(to - apex.point);
        for index in apex.portals..=self.portals.len() {
            let edge = self.portals.get(index).map_or(Segment::point(end), |&portal| self.edge(portal));
            if turn(right.0, edge.from) >= 0.0 {
                if turn(left.0, edge.from) > 0.0 {
                    return left;
                }
                right = (edge.from, index + 1);
            }
            if turn(left.0, edge.to) <= 0.0 {
                if turn(right.0, edge.to) < 0.0 {
                    return right;
                }
                left = (edge.to, index + 1);
            }
        }
        (end, self.portals.len() + 1)
    }

    fn edge(&self, portal: Portal) -> Segment {
        self.navmesh.triangle(portal.triangle()).side(portal.side())
    }

    pub fn end(&self) -> Bend {
        self.bends[self.bends.len() - 1]
    }

    pub fn bounds(&self) -> Bounds {
        Bounds::of(self.bends.iter().map(|bend| &bend.point))
    }

    pub fn lines(&self) -> impl Iterator<Item = Segment> {
        self.bends.windows(2).map(|pair| Segment::new(pair[0].point, pair[1].point))
    }

    fn bottleneck(&self, index: usize) -> Bottleneck {
        let portal = self.portals[index];
        let edge = self.edge(portal);
        let bend = self.bends.iter().rfind(|bend| bend.portals <= index).unwrap_or(&self.bends[0]);
        Bottleneck { portal, edge, distance: bend.distance + edge.distance_squared(bend.point).sqrt() }
    }

    /// The portals that are narrower than those before and after them, in order.
    pub fn bottlenecks(&self) -> SmallVec<[Bottleneck; 8]> {
        let width = |index: usize| {
            let portal = self.portals.get(index);
            portal.map_or(f32::INFINITY, |portal| {
                self.navmesh.triangle(portal.triangle()).widths[portal.side()]
            })
        };
        let mut found: SmallVec<[Bottleneck; 8]> = SmallVec::new();
        let mut before = f32::INFINITY;
        let mut last_width = 0.0;
        for index in 0..self.portals.len() {
            let own = width(index);
            if own <= WIDEST_BOTTLENECK && own < before && own <= width(index + 1) {
                let gap = self.bottleneck(index);
                let is_near_last =
                    found.last().is_some_and(|last| gap.distance < last.distance + SAME_BOTTLENECK);
                if !is_near_last || own < last_width - SAME_WIDTH {
                    found.push(gap);
                    last_width = own;
                }
            }
            before = own;
        }
        found
    }

    /// The portal whose closing would most surely keep a traveller from a point of the course.
    pub fn portal_near(&self, point: DVec2) -> Option<Portal> {
        let furthest_end = |portal: &Portal| {
            let edge = self.edge(*portal);
            edge.from.distance_squared(point).max(edge.to.distance_squared(point))
        };
        self.portals.iter().copied().min_by(|a, b| furthest_end(a).total_cmp(&furthest_end(b)))
    }
}
