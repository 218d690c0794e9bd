//! The triangles that a body means to walk through, and where it should aim to do so.

use glam::DVec2;

use super::window::Window;
use crate::geometry::Segment;
use crate::plan::clearance::Clearance;
use crate::plan::mesh::{Mesh, next};

/// A chain that was cut short is renewed when it has fewer portals left.
const FEWEST_AHEAD: u8 = 8;
const MOST_CORNERS: usize = Channel::CAPACITY as usize + 1;
/// A body that has been pushed this many triangles back from its path looks for a new one.
const MOST_STRAYS: u8 = 3;

/// A chain of triangles, kept as the side by which each is left, so that it needs no heap.
#[derive(Copy, Clone, Debug)]
pub struct Channel {
    /// Two bits for each portal, the nearest lowest.
    exits: [u64; 2],
    /// The goal, or a point on the way to it if the chain is cut short.
    pub end: DVec2,
    first: u32,
    length: u8,
    strays: u8,
    pub is_whole: bool,
}

/// How wide a berth a body gives to corners.
#[derive(Copy, Clone)]
pub struct Berth {
    pub radius: f64,
    /// From 0 to 1. It differs between bodies, so that a crowd spreads over the width of a bend.
    pub shyness: f64,
}

pub struct Aim {
    pub point: DVec2,
    /// The point is the channel's end, not one beside a corner.
    pub is_end: bool,
}

#[derive(Copy, Clone, Default)]
struct Corner {
    offset: DVec2,
    /// 1 if it must stay on the body's left, -1 on its right.
    hand: f64,
    berth: f64,
}

impl Channel {
    pub const CAPACITY: u8 = 48;

    pub fn starting(first: u32, end: DVec2) -> Channel {
        Channel { exits: [0; 2], end, first, length: 0, strays: 0, is_whole: true }
    }

    pub fn cut_short(self, toward: DVec2) -> Channel {
        Channel { end: toward, is_whole: false, ..self }
    }

    /// Follows a window's parents to the goal.
    pub fn along(windows: &[Window], first: u32, from: DVec2) -> Channel {
        let mut window = &windows[first as usize];
        let mut channel = Channel::starting(window.entry.triangle(), from);
        let mut last_turn = from;
        while !window.is_seed() {
            if channel.length == Channel::CAPACITY {
                return channel.cut_short(window.root);
            }
            channel.push(window.entry.side());
            let parent = &windows[window.parent as usize];
            if parent.root != window.root {
                last_turn = window.root;
            }
            window = parent;
        }
        Channel { end: window.opening().closest(last_turn), ..channel }
    }

    /// The triangles under a straight line, if a body can pass them all with ease.
    pub fn straight(
        mesh: &Mesh,
        clearance: Clearance,
        line: Segment,
        first: u32,
        last: u32,
    ) -> Option<Channel> {
        let mut channel = Channel::starting(first, line.to);
        let mut index = first;
        for _ in 0..mesh.triangles.len() {
            if index == last {
                return Some(channel);
            }
            let triangle = mesh.triangle(index);
            let is_left = triangle.corners.map(|corner| line.side(corner) > 0.0);
            let exit = (0..3).find(|&side| !is_left[side] && is_left[next(side)])?;
            if clearance.toll(triangle.widths[exit]) > 0.0 {
                return None;
            }
            if channel.length < Channel::CAPACITY {
                channel.push(exit);
            } else {
                channel.is_whole = false;
            }
            index = triangle.across[exit].triangle();
        }
        None
    }

    /// Moves the chain's start to the triangle that the body is now in, if that is on it or next to its start.
    pub fn resumed(mut self, mesh: &Mesh, clearance: Clearance, here: u32) -> Option<Channel> {
        let start = self;
        while self.first != here && self.length > 0 {
            self.first = mesh.triangle(self.first).across[self.exits[0] as usize & 3].triangle();
            self.set_bits(self.bits() >> 2);
            self.length -= 1;
            self.strays = self.strays.saturating_sub(1);
        }
        if self.first == here {
            return (self.is_whole || self.length >= FEWEST_AHEAD).then_some(self);
        }
        let triangle = mesh.triangle(here);
        let leads_back = |&side: &usize| {
            triangle.widths[side] >= clearance.width() && triangle.across[side].triangle() == start.first
        };
        let back = (0..3)
            .find(leads_back)
            .filter(|_| start.strays < MOST_STRAYS && start.length < Channel::CAPACITY)?;
        self = Channel { first: here, length: start.length + 1, strays: start.strays + 1, ..start };
        self.set_bits(start.bits() << 2 | back as u128);
        Some(self)
    }

    /// Pulls a string through the portals, then swings it clear of the corners on the way to its first bend.
    pub fn aim(&self, mesh: &Mesh, from: DVec2, berth: Berth) -> Aim {
        let mut corners = [Corner::default(); MOST_CORNERS];
        let (count, bend) = self.funnel(mesh, from, berth, &mut corners);
        let goal = self.end - from;
        let mut aim = Aim { point: goal, is_end: bend.is_none() && self.is_whole };
        let corners = &mut corners[..count];
        for corner in corners.iter_mut() {
            // The goal itself may lie nearer to a corner than the body would choose to walk.
            if self.is_whole && corner.offset.distance_squared(goal) < corner.berth * corner.berth {
                corner.berth = corner.offset.distance(goal).max(berth.radius) * 0.999;
            }
        }
        let mut reach = goal.length();
        let mut direction = goal / reach;
        if let Some(bend) = bend {
            (direction, reach) = corners[bend].tangent();
            corners[bend].berth = 0.0;
        }
        // Each swing shortens the string, and may bring it up against a corner that it cleared before.
        for _ in 0..2 {
            let mut has_swung = false;
            for corner in corners.iter_mut().rev() {
                let along = direction.dot(corner.offset);
                if along > 0.0
                    && along < reach
                    && corner.hand * direction.perp_dot(corner.offset) < corner.berth - 1e-6
                    && corner.berth > 0.0
                {
                    (direction, reach) = corner.tangent();
                    (corner.berth, has_swung, aim.is_end) = (0.0, true, false);
                }
            }
            if !has_swung {
                break;
            }
        }
        aim.point = if aim.is_end { self.end } else { from + direction * reach.max(0.5) };
        aim
    }

    /// Collects the portals' corners up to the first that the path must bend round, and says which that is.
    fn funnel(
        &self,
        mesh: &Mesh,
        from: DVec2,
        berth: Berth,
        corners: &mut [Corner; MOST_CORNERS],
    ) -> (usize, Option<usize>) {
        if self.length == 0 {
            return (0, None);
        }
        let (mut exits, mut index) = (self.bits(), self.first);
        let (mut count, mut entry) = (0, 0);
        // The corners that bound the view on the left and on the right.
        let mut bounds = [0, 1];
        for portal in 0..self.length {
            let (triangle, exit) = (mesh.triangle(index), exits as usize & 3);
            let corner = |k: usize, hand: f64| Corner {
                offset: triangle.corners[k] - from,
                hand,
                berth: berth.beside(f64::from(triangle.elbow_room[k])),
            };
            if portal == 0 {
                corners[..2].copy_from_slice(&[corner(next(exit), 1.0), corner(exit, -1.0)]);
                count = 2;
            } else {
                let is_left = exit == next(entry);
                let new = if is_left { corner(next(exit), 1.0) } else { corner(exit, -1.0) };
                let (own, other) = if is_left { (0, 1) } else { (1, 0) };
                if !corners[bounds[own]].hides(new.offset) {
                    if corners[bounds[other]].hides(new.offset) {
                        return (count, Some(bounds[other]));
                    }
                    bounds[own] = count;
                }
                corners[count] = new;
                count += 1;
            }
            (index, entry) = (triangle.across[exit].triangle(), triangle.across[exit].side());
            exits >>= 2;
        }
        let goal = self.end - from;
        let lead = |bound: usize| corners[bound].offset.normalize_or_zero().dot(goal);
        // A goal behind the body is hidden by both bounds.
        let hiding = bounds.into_iter().filter(|&bound| corners[bound].hides(goal));
        (count, hiding.max_by(|&a, &b| lead(a).total_cmp(&lead(b))))
    }

    pub fn words(&self) -> [u64; 5] {
        let counts =
            u64::from(self.length) << 32 | u64::from(self.strays) << 40 | u64::from(self.is_whole) << 48;
        [
            self.exits[0],
            self.exits[1],
            self.end.x.to_bits(),
            self.end.y.to_bits(),
            u64::from(self.first) | counts,
        ]
    }

    pub fn push(&mut self, exit: usize) {
        self.exits[usize::from(self.length / 32)] |= (exit as u64) << (self.length % 32 * 2);
        self.length += 1;
    }

    fn bits(&self) -> u128 {
        u128::from(self.exits[1]) << 64 | u128::from(self.exits[0])
    }

    fn set_bits(&mut self, bits: u128) {
        self.exits = [bits as u64, (bits >> 64) as u64];
    }
}

impl Berth {
    /// How far from a corner to pass, in a passage of this width.
    fn beside(self, width: f64) -> f64 {
        let spare = (width / 2.0 - self.radius).max(0.0);
        let least = self.radius.min(width / 2.0).max(self.radius - 0.025);
        least + spare.min(0.1) + (spare - 0.1).clamp(0.0, 1.2) * self.shyness
    }
}

impl Corner {
    /// Whether a point lies on the wall's side of the ray through this corner.
    fn hides(&self, offset: DVec2) -> bool {
        self.hand * self.offset.perp_dot(offset) > 0.0
    }

    /// The direction that passes the corner at its berth, and how far off it does so.
    fn tangent(&self) -> (DVec2, f64) {
        let distance = self.offset.length().max(1e-9);
        let toward = self.offset / distance;
        // One who is already nearer than its berth walks round the corner, neither toward it nor away.
        let sine = (self.berth / distance).min(1.0);
        let cosine = (1.0 - sine * sine).sqrt();
        (toward * cosine - toward.perp() * (self.hand * sine), distance * cosine)
    }
}
