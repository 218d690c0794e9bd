//! The graph of links for one size of traveller, and the costs to go from each link to a goal.
//!
//! These are the results that the cache keeps. `routes` computes them.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock, PoisonError, RwLock};

use glam::DVec2;
use rustc_hash::FxHashMap;

use crate::dead_ends::{DeadEnds, Room};
use crate::plan::links::Link;

/// The walks within a room are cached only if no more than this many links end in it.
const MOST_KEPT: usize = 256;

const UNKNOWN: u64 = u64::MAX;

/// A spot where a traveller can stand, such as at the end of a link.
#[derive(Copy, Clone)]
pub struct Foothold {
    pub position: DVec2,
    pub triangle: u32,
    pub room: Room,
}

pub struct LinkGraph {
    /// By link, where a traveller stands to enter it and to leave it. An end that is closed or too tight has no
    /// foothold. A passage that cannot be crossed has none at either end.
    pub entries: Vec<Option<Foothold>>,
    pub exits: Vec<Option<Foothold>>,
    pub(crate) dead_ends: DeadEnds,
    /// The links that are not the door of a dead end, in rising order. By link, its position in that list.
    pub(crate) through_links: Vec<u32>,
    ranks: Vec<Option<u32>>,
    /// All links by the room that they begin in. This list and the next two are sorted.
    entries_by_room: Vec<(Room, u32)>,
    /// The through links by the room that they begin in, and by the room that they end in.
    through_entries: Vec<(Room, u32)>,
    through_exits: Vec<(Room, u32)>,
    /// By link, the length of the walk to it from each through link that ends in its room, as the bits of an `f64`.
    walks: Vec<OnceLock<Box<[AtomicU64]>>>,
}

impl LinkGraph {
    pub(crate) fn new(
        links: &[Link],
        entries: Vec<Option<Foothold>>,
        exits: Vec<Option<Foothold>>,
    ) -> LinkGraph {
        let rooms = |link: u32| [&entries, &exits].map(|ends| Some(ends[link as usize]?.room));
        let dead_ends = DeadEnds::new(links, rooms);
        let all: Vec<u32> = (0..links.len() as u32).collect();
        let through_links: Vec<u32> = all.iter().copied().filter(|&link| !dead_ends.is_door(link)).collect();
        LinkGraph {
            ranks: all.iter().map(|link| Some(through_links.binary_search(link).ok()? as u32)).collect(),
            entries_by_room: sort_by_room(&all, &entries),
            through_entries: sort_by_room(&through_links, &entries),
            through_exits: sort_by_room(&through_links, &exits),
            walks: entries.iter().map(|_| OnceLock::new()).collect(),
            dead_ends,
            through_links,
            entries,
            exits,
        }
    }

    pub fn is_open(&self, link: u32) -> bool {
        self.entries[link as usize].is_some() && self.exits[link as usize].is_some()
    }

    pub fn entries_in(&self, room: Room) -> impl Iterator<Item = u32> + '_ {
        in_room(&self.entries_by_room, room).iter().map(|&(_, link)| link)
    }

    pub(crate) fn count_exits_in(&self, room: Room) -> usize {
        in_room(&self.through_exits, room).len()
    }

    /// Visits each through link and each of `doors` that ends in the room where `next` begins. `visit` gets that
    /// link, its exit, and the length of the walk from there to `next`.
    pub(crate) fn visit_before(
        &self,
        next: u32,
        doors: &[u32],
        mut visit: impl FnMut(u32, Foothold, CachedWalk),
    ) {
        let Some(entry) = self.entries[next as usize] else { return };
        let earlier = in_room(&self.through_exits, entry.room);
        let kept = if earlier.len() <= MOST_KEPT { earlier } else { &[] };
        let walks =
            self.walks[next as usize].get_or_init(|| kept.iter().map(|_| AtomicU64::new(UNKNOWN)).collect());
        for (rank, &(_, link)) in earlier.iter().enumerate() {
            if let Some(exit) = self.exits[link as usize] {
                visit(link, exit, CachedWalk(walks.get(rank)));
            }
        }
        for &link in doors {
            if let Some(exit) = self.exits[link as usize].filter(|exit| exit.room == entry.room) {
                visit(link, exit, CachedWalk(None));
            }
        }
    }
}

/// The length of the walk between two links, which is measured on first use.
pub struct CachedWalk<'a>(Option<&'a AtomicU64>);

impl CachedWalk<'_> {
    pub fn get_or_measure(self, measure: impl FnOnce() -> f64) -> f64 {
        let Some(bits) = self.0 else { return measure() };
        if bits.load(Relaxed) == UNKNOWN {
            bits.store(measure().to_bits(), Relaxed);
        }
        f64::from_bits(bits.load(Relaxed))
    }
}

fn sort_by_room(links: &[u32], ends: &[Option<Foothold>]) -> Vec<(Room, u32)> {
    let mut rooms: Vec<_> =
        links.iter().filter_map(|&link| Some((ends[link as usize]?.room, link))).collect();
    rooms.sort_unstable();
    rooms
}

fn in_room(sorted: &[(Room, u32)], room: Room) -> &[(Room, u32)] {
    let rest = &sorted[sorted.partition_point(|&(other, _)| other < room)..];
    &rest[..rest.partition_point(|&(other, _)| other == room)]
}

/// What is left of a route, from some point on it.
#[derive(Copy, Clone)]
pub struct Remainder {
    /// The metres of level walking that take as long. It is infinite if there is no route.
    pub effort: f64,
    /// The metres on the plan.
    pub length: f64,
    /// The next link to walk to.
    pub next: Option<u32>,
}

impl Remainder {
    pub const NONE: Remainder = Remainder { effort: f64::INFINITY, length: 0.0, next: None };

    /// The remainder from an earlier point, which is this effort and length further from the goal.
    pub fn after(self, effort: f64, length: f64) -> Remainder {
        Remainder { effort: self.effort + effort, length: self.length + length, ..self }
    }
}

/// What is left of a route from both ends of a link.
#[derive(Copy, Clone)]
pub struct Remainders {
    pub from_entry: Remainder,
    pub from_exit: Remainder,
}

impl Remainders {
    const NONE: Remainders = Remainders { from_entry: Remainder::NONE, from_exit: Remainder::NONE };
}

/// The best route on to one goal from each link that a route to it may take.
pub struct CostsToGo {
    pub graph: Arc<LinkGraph>,
    /// The links through the doors of the dead ends that hold the goal, in rising order.
    doors: Vec<u32>,
    /// For the through links, and then for `doors`.
    searched: Vec<Remainders>,
    /// For the links that lead out of other dead ends. They are added when somebody there asks.
    ways_out: RwLock<FxHashMap<u32, Remainders>>,
}

impl CostsToGo {
    pub fn new(graph: Arc<LinkGraph>, doors: Vec<u32>) -> CostsToGo {
        let searched = vec![Remainders::NONE; graph.through_links.len() + doors.len()];
        CostsToGo { graph, doors, searched, ways_out: RwLock::default() }
    }

    #[inline]
    fn rank(&self, link: u32) -> Option<usize> {
        let among_doors = || Some(self.graph.through_links.len() + self.doors.binary_search(&link).ok()?);
        self.graph.ranks[link as usize].map(|rank| rank as usize).or_else(among_doors)
    }

    #[inline]
    fn get(&self, link: u32) -> Option<Remainders> {
        let way_out = || self.ways_out.read().unwrap_or_else(PoisonError::into_inner).get(&link).copied();
        self.rank(link).map(|rank| self.searched[rank]).or_else(way_out)
    }

    pub fn knows(&self, link: u32) -> bool {
        self.get(link).is_some()
    }

    #[inline]
    pub fn of(&self, link: u32) -> Remainders {
        self.get(link).unwrap_or(Remainders::NONE)
    }

    /// The link must be a through link, or one of the doors.
    pub fn set(&mut self, link: u32, remainders: Remainders) {
        if let Some(rank) = self.rank(link) {
            self.searched[rank] = remainders;
        }
    }

    pub fn add_way_out(&self, link: u32, remainders: Remainders) {
        self.ways_out.write().unwrap_or_else(PoisonError::into_inner).insert(link, remainders);
    }

    /// The links that begin in a room and lead to the goal, each with the remainder from its entry. If the room is a
    /// dead end, its ways out must have been added.
    pub fn entries_in(&self, room: Room) -> impl Iterator<Item = (u32, Remainder)> + '_ {
        let graph = &self.graph;
        let own = graph.dead_ends.outward_from(room).take(1).flat_map(|dead_end| &dead_end.links);
        let doors = own.filter(|&&link| self.rank(link).is_none()).chain(&self.doors).copied();
        let doors = doors.filter(move |&link| graph.entries[link as usize].is_some_and(|it| it.room == room));
        (in_room(&graph.through_entries, room).iter().map(|&(_, link)| link).chain(doors))
            .map(|link| (link, self.of(link).from_entry))
            .filter(|(_, rest)| rest.effort.is_finite())
    }

    /// The most that the costs can take on a plan with so many links.
    pub fn bytes(links: usize) -> usize {
        256 + links * size_of::<Remainders>()
    }
}
