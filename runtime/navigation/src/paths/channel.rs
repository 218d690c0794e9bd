//! A channel: the chain of triangles that a path runs through.

use crowdc_geometry::{Clearance, Segment};
use glam::DVec2;
use serde::{Deserialize, Serialize};

use super::window::Window;
use crate::costs::squeeze_penalty;
use crate::navmesh::mesh::Navmesh;
use crate::navmesh::triangle::{Portal, Triangle, next};

/// A channel that was cut short is searched for again when it has fewer portals left than this.
const FEWEST_AHEAD: u8 = 8;
/// A traveller that has been pushed this many triangles off its channel looks for a new one.
const MOST_STRAYS: u8 = 3;

/// It stores only the side by which each triangle is left, so it needs no heap. The serialised names are part of the
/// snapshot format.
#[derive(Copy, Clone, Debug, Serialize, Deserialize)]
pub struct Channel {
    /// Two bits for each portal, the nearest lowest.
    exits: [u64; 2],
    /// The goal. If the channel is cut short, it is a point on the path to the goal.
    pub end: DVec2,
    first: u32,
    length: u8,
    strays: u8,
    pub is_whole: bool,
}

impl Channel {
    pub const CAPACITY: u8 = 48;

    pub fn starting(first: u32, end: DVec2) -> Channel {
        Channel { exits: [0; 2], end, first, length: 0, strays: 0, is_whole: true }
    }

    /// The triangle that it starts in.
    #[inline]
    pub fn first(&self) -> u32 {
        self.first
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

    /// The triangles under a straight line. Returns `None` if the line meets a wall, or a gap that has a penalty.
    pub fn straight(
        navmesh: &Navmesh,
        clearance: Clearance,
        line: Segment,
        first: u32,
        last: u32,
    ) -> Option<Channel> {
        let mut channel = Channel::starting(first, line.to);
        let mut index = first;
        for _ in 0..navmesh.triangles.len() {
            if index == last {
                return Some(channel);
            }
            let triangle = navmesh.triangle(index);
            let is_left = triangle.corners.map(|corner| line.side(corner) > 0.0);
            let exit = (0..3).find(|&side| !is_left[side] && is_left[next(side)])?;
            if squeeze_penalty(clearance, triangle.widths[exit]) > 0.0 {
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

    /// Moves the channel's start to `here`. Returns `None` unless that triangle is on the channel or next to its
    /// start.
    pub fn resumed(mut self, navmesh: &Navmesh, clearance: Clearance, here: u32) -> Option<Channel> {
        let start = self;
        while self.first != here && self.length > 0 {
            self.pass_portal(navmesh);
            self.strays = self.strays.saturating_sub(1);
        }
        if self.first == here {
            return (self.is_whole || self.length >= FEWEST_AHEAD).then_some(self);
        }
        let triangle = navmesh.triangle(here);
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

    #[inline]
    fn pass_portal(&mut self, navmesh: &Navmesh) {
        self.first = navmesh.triangle(self.first).across[self.exits[0] as usize & 3].triangle();
        self.set_bits(self.bits() >> 2);
        self.length -= 1;
    }

    /// Has the processor fetch the first triangles of some channels, side by side. It uses them up.
    pub fn prefetch(channels: &mut [Channel], navmesh: &Navmesh) {
        for _ in 0..FEWEST_AHEAD {
            // One that was found on another navmesh may lead anywhere.
            let goes_on = |it: &&mut Channel| it.length > 0 && (it.first as usize) < navmesh.triangles.len();
            for channel in channels.iter_mut().filter(goes_on) {
                channel.pass_portal(navmesh);
                crowdc_jobs::prefetch(navmesh.triangles.as_ptr().wrapping_add(channel.first as usize));
            }
        }
    }

    /// Each triangle but the last, with the side by which it is left.
    #[inline]
    pub fn portals<'a>(&self, navmesh: &'a Navmesh) -> impl Iterator<Item = (&'a Triangle, usize)> + 'a {
        let mut exits = self.bits();
        let mut index = self.first;
        (0..self.length).map(move |_| {
            let (triangle, exit) = (navmesh.triangle(index), exits as usize & 3);
            exits >>= 2;
            index = triangle.across[exit].triangle();
            (triangle, exit)
        })
    }

    /// The same, by their numbers.
    pub fn exits(&self, navmesh: &Navmesh) -> impl Iterator<Item = Portal> {
        let mut index = self.first;
        self.portals(navmesh).map(move |(triangle, exit)| {
            Portal::new(std::mem::replace(&mut index, triangle.across[exit].triangle()), exit)
        })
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
