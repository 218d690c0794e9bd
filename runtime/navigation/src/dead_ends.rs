//! Dead ends: the rooms that one door joins to the rest, such as the offices along a corridor.
//!
//! A route enters a dead end only if its goal is there, and leaves one only if it began there. So the search for a route
//! leaves out the doors of all others. A suite of rooms behind one door is a dead end that holds further dead ends.

use crowdc_geometry::Bounds;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::plan::links::{Kind, Link};

/// The passages of one object count as one door if they end within a square of this side, in metres. Nobody saves a
/// walk by going in through one of those and out through another.
const DOOR_SIZE: f64 = 3.0;

/// A floor, and the label of a room on it.
pub type Room = (u16, u32);

pub struct DeadEnd {
    /// The room on the other side of its door.
    pub outer: Room,
    /// The links through that door, in both directions.
    pub links: SmallVec<[u32; 2]>,
}

pub struct DeadEnds {
    rooms: FxHashMap<Room, DeadEnd>,
    /// By link, whether it leads through the door of a dead end.
    is_door: Vec<bool>,
}

impl DeadEnds {
    /// `ends` gives the rooms in which a link begins and ends. Rooms are peeled off like the leaves of a tree.
    pub fn new(links: &[Link], ends: impl Fn(u32) -> [Option<Room>; 2]) -> DeadEnds {
        let mut touching = FxHashMap::<Room, Vec<u32>>::default();
        for link in 0..links.len() as u32 {
            for room in ends(link).into_iter().flatten() {
                touching.entry(room).or_default().push(link);
            }
        }
        let mut open: Vec<Room> = touching.keys().copied().collect();
        open.sort_unstable();
        let mut found = DeadEnds { rooms: FxHashMap::default(), is_door: vec![false; links.len()] };
        // Each round looks at a room once, however many of its doors the round before has taken.
        while !open.is_empty() {
            let mut next = Vec::new();
            for room in open {
                let own = touching.entry(room).or_default();
                own.retain(|&link| !found.is_door(link));
                let Some(outer) = room_beyond_door(room, own, links, &ends) else { continue };
                for &link in own.iter() {
                    found.is_door[link as usize] = true;
                }
                found.rooms.insert(room, DeadEnd { outer, links: own.drain(..).collect() });
                next.push(outer);
            }
            next.sort_unstable();
            next.dedup();
            open = next;
        }
        found
    }

    pub fn is_empty(&self) -> bool {
        self.rooms.is_empty()
    }

    pub fn is_door(&self, link: u32) -> bool {
        self.is_door[link as usize]
    }

    /// The dead end that a room is, if any, and then those that it lies within.
    pub fn outward_from(&self, room: Room) -> impl Iterator<Item = &DeadEnd> {
        std::iter::successors(self.rooms.get(&room), |inner| self.rooms.get(&inner.outer))
    }
}

/// The room that all these links join `room` to, if they are the passages of one door.
fn room_beyond_door(
    room: Room,
    own: &[u32],
    links: &[Link],
    ends: impl Fn(u32) -> [Option<Room>; 2],
) -> Option<Room> {
    let mut door = None;
    let mut bounds = Bounds::EMPTY;
    for &index in own {
        let link = &links[index as usize];
        let (Kind::Passage { owner, .. }, [Some(from), Some(to)]) = (link.kind, ends(index)) else {
            return None;
        };
        let (outer, end) = if from == room { (to, link.to) } else { (from, link.from) };
        bounds = bounds.with(end.position);
        if outer == room || *door.get_or_insert((owner, outer)) != (owner, outer) {
            return None;
        }
    }
    door.filter(|_| bounds.size().max_element() <= DOOR_SIZE).map(|(_, outer)| outer)
}
