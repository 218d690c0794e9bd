//! Which link each body heads for, and how many bodies wait at each passage or are on their way to it.
//!
//! The serialised names are part of the snapshot format.

use std::borrow::Cow;
use std::sync::Arc;

use crowdc_geometry::Location;
use crowdc_locomotion::Slot;
use crowdc_navigation::PlaceId;
use glam::DVec2;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::by_slot::BySlot;
use super::comers::Comers;
use super::itinerary::Way;

/// A body within this many metres of stairs is about to take them.
const ABOUT_TO: f64 = 6.0;

/// The state of a body's choice of link.
#[derive(Copy, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Choice {
    #[default]
    Unmade,
    /// There is no route.
    Lost,
    /// The choice holds until the walls change, or the body changes floors.
    Settled,
    /// The choice is made again every so often, since the queues or the goal may change.
    Open,
}

#[derive(Copy, Clone, Default, Serialize, Deserialize)]
pub struct Trip {
    pub choice: Choice,
    /// It is `None` if the body walks straight to its goal.
    pub link: Option<u32>,
    /// The length of the walk to that link when it was last chosen.
    pub distance: f32,
    /// Where the body and its goal were at that time.
    pub origin: DVec2,
    pub goal: Location,
    /// Whether the body counts among those who are on their way to the link.
    pub is_counted: bool,
    /// Whether it is on the link already, which is then stairs.
    #[serde(default)]
    pub is_on_it: bool,
}

#[derive(Copy, Clone, Default, Serialize, Deserialize)]
struct Record {
    trip: Trip,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Line {
    pub waiting: u32,
    pub tail: Option<DVec2>,

    coming: Comers,
    /// How many bodies are on the stairs.
    #[serde(default)]
    on_it: u32,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Preferences {
    /// The links that the body's companions have chosen, the latest last.
    wanted: Vec<u32>,
    /// Those that it has come to on this walk. Companions who come later must not draw it back to them.
    taken: Vec<u32>,
}

/// On a plan with no links, this is not used until a body is sent to any of several places.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Trips {
    pub is_in_use: bool,
    /// By passage.
    pub lines: Vec<Line>,
    /// By link, counting from the first that is no passage. It is only as long as is needed.
    #[serde(default)]
    pub at_stairs: Vec<Line>,
    by_slot: Vec<Record>,
    /// By slot.
    #[serde(default)]
    preferences: FxHashMap<u32, Preferences>,
    /// By slot, the passages that the body may not take, in rising order.
    #[serde(default)]
    refusals: FxHashMap<u32, Vec<u32>>,
    /// The way that each body's companions take.
    #[serde(default)]
    companions: BySlot<Way>,
    /// By slot, the links that the body never takes.
    #[serde(default)]
    avoided: FxHashMap<u32, Arc<[u32]>>,
}

impl Trips {
    pub fn new(links: usize, passages: usize) -> Trips {
        Trips { is_in_use: links > 0, lines: vec![Line::default(); passages], ..Trips::default() }
    }

    #[inline]
    pub fn of(&self, slot: Slot) -> Trip {
        self.by_slot.get(slot.0 as usize).map_or(Trip::default(), |record| record.trip)
    }

    pub fn set(&mut self, slot: Slot, trip: Trip) {
        if !self.is_in_use {
            return;
        }
        self.by_slot.resize(self.by_slot.len().max(slot.0 as usize + 1), Record::default());
        let record = &mut self.by_slot[slot.0 as usize];
        for (trip, change) in [(std::mem::replace(&mut record.trip, trip), -1), (trip, 1)] {
            if let Some(link) = trip.link.filter(|_| trip.is_counted) {
                let line = self.line_mut(link as usize);
                if trip.is_on_it {
                    line.on_it = line.on_it.saturating_add_signed(change);
                } else {
                    line.coming.count(trip.distance.into(), change);
                }
            }
        }
    }

    /// The link that each body heads for.
    pub fn links(&self) -> impl Iterator<Item = u32> {
        self.by_slot.iter().filter_map(|record| record.trip.link)
    }

    fn line_mut(&mut self, link: usize) -> &mut Line {
        let Some(stairs) = link.checked_sub(self.lines.len()) else { return &mut self.lines[link] };
        if self.at_stairs.len() <= stairs {
            self.at_stairs.resize_with(stairs + 1, Line::default);
        }
        &mut self.at_stairs[stairs]
    }

    /// Has the body choose again when it next needs an aim.
    pub fn reopen(&mut self, slot: Slot) {
        if let Some(record) = self.by_slot.get_mut(slot.0 as usize) {
            record.trip.choice = Choice::Unmade;
        }
    }

    /// How many bodies wait at a link, or are on their way to it and no further off than `distance`.
    pub fn ahead(&self, link: u32, distance: f64) -> f64 {
        let line =
            self.lines.get(link as usize).or_else(|| self.at_stairs.get(link as usize - self.lines.len()));
        let Some(line) = line else { return 0.0 };
        f64::from(line.waiting) + line.coming.within(distance)
    }

    /// Whether anybody is on those stairs, or about to be.
    pub fn is_busy(&self, link: u32) -> bool {
        let line = self.at_stairs.get(link as usize - self.lines.len());
        line.is_some_and(|line| line.on_it > 0) || self.ahead(link, ABOUT_TO) > 0.0
    }

    /// Call this when the body gets a new order.
    #[inline]
    pub fn begin(&mut self, slot: Slot) {
        if self.is_in_use {
            self.set(slot, Trip::default());
        }
    }

    pub fn forget(&mut self, slot: Slot) {
        if self.is_in_use {
            self.set(slot, Trip::default());
            self.refusals.remove(&slot.0);
            self.avoided.remove(&slot.0);
        }
        self.forget_preferences(slot);
    }

    /// Returns whether that is new.
    pub fn prefer(&mut self, slot: Slot, link: u32) -> bool {
        let Preferences { wanted, taken } = self.preferences.entry(slot.0).or_default();
        let is_new = !wanted.contains(&link) && !taken.contains(&link);
        wanted.extend(is_new.then_some(link));
        is_new
    }

    /// The body has come to that link.
    pub fn note_taken(&mut self, slot: Slot, link: u32) {
        if let Some(Preferences { wanted, taken }) = self.preferences.get_mut(&slot.0) {
            wanted.retain(|&preferred| preferred != link);
            taken.extend((!taken.contains(&link)).then_some(link));
        }
    }

    pub fn forget_preferences(&mut self, slot: Slot) {
        self.preferences.remove(&slot.0);
        self.companions.remove(slot);
    }

    /// Returns whether that is new.
    pub fn set_companions(&mut self, slot: Slot, way: &Way) -> bool {
        let is_new = self.companions.get(slot) != Some(way);
        if is_new {
            self.companions.insert(slot, way.clone());
        }
        is_new
    }

    #[inline]
    pub fn prefetch(&self, slot: Slot) {
        self.companions.prefetch(slot);
    }

    pub fn renumber_companions(&mut self, place: impl Fn(PlaceId) -> Option<PlaceId>) {
        for way in self.companions.values_mut() {
            way.place = way.place.and_then(&place);
        }
    }

    #[inline]
    pub fn companions(&self, slot: Slot) -> Option<&Way> {
        self.companions.get(slot)
    }

    /// Returns whether they changed.
    pub fn set_avoided(&mut self, slot: Slot, links: Option<&Arc<[u32]>>) -> bool {
        let before = match links {
            Some(links) => self.avoided.insert(slot.0, links.clone()),
            None => self.avoided.remove(&slot.0),
        };
        before.as_ref() != links
    }

    #[inline]
    pub fn avoided(&self, slot: Slot) -> &[u32] {
        self.avoided.get(&slot.0).map_or(&[], |links| links)
    }

    /// The links that the body avoids, and the passages that have refused it.
    #[inline]
    pub fn ruled_out(&self, slot: Slot) -> Cow<'_, [u32]> {
        match (self.avoided(slot), self.refusals(slot)) {
            (links, []) | ([], links) => Cow::Borrowed(links),
            (avoided, refused) => Cow::Owned([avoided, refused].concat()),
        }
    }

    #[inline]
    pub fn preferred(&self, slot: Slot) -> &[u32] {
        self.preferences.get(&slot.0).map_or(&[], |preferences| &preferences.wanted)
    }

    pub fn preferences(&self, slot: Slot) -> Option<&Preferences> {
        self.preferences.get(&slot.0)
    }

    pub fn set_refusals(&mut self, slot: Slot, passages: Vec<u32>) {
        if passages.is_empty() {
            self.refusals.remove(&slot.0);
        } else {
            self.refusals.insert(slot.0, passages);
        }
    }

    /// The trips for the same plan with nobody on it.
    pub fn emptied(&self) -> Trips {
        Trips {
            is_in_use: self.is_in_use,
            lines: vec![Line::default(); self.lines.len()],
            ..Trips::default()
        }
    }

    #[inline]
    pub fn refusals(&self, slot: Slot) -> &[u32] {
        self.refusals.get(&slot.0).map_or(&[], Vec::as_slice)
    }
}
