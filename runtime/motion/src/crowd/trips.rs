//! Which link each body heads for, and who waits at each passage or is on the way to it.

use glam::DVec2;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::{Location, Slot, Target};

/// A target, with the id of the body that it names.
pub type Errand = (Target, u64);

#[derive(Copy, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Choice {
    #[default]
    Unmade,
    /// There is no way.
    Lost,
    /// It holds until the walls change, or the body's floor.
    Settled,
    /// It is made again every so often, since queues or the goal may change.
    Open,
}

#[derive(Copy, Clone, Default, Serialize, Deserialize)]
pub struct Trip {
    pub choice: Choice,
    /// With none, the body walks straight to its goal.
    pub link: Option<u32>,
    /// The walk to that link when it was last chosen.
    pub distance: f32,
    /// Where the body and its goal then were.
    pub origin: DVec2,
    pub goal: Location,
    /// Whether others count the body as on its way there.
    pub is_counted: bool,
}

#[derive(Copy, Clone, Default, Serialize, Deserialize)]
struct Record {
    trip: Trip,
    errand: Option<Errand>,
    /// The passage that it last came up to, and on what errand.
    stop: Option<(u32, Errand)>,
}

/// Passages that one body keeps away from, while it is given no other errand than these.
#[derive(Clone, Serialize, Deserialize)]
struct Grudge {
    errands: [Option<Errand>; 2],
    /// In rising order.
    passages: Vec<u32>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Line {
    pub waiting: u32,
    pub tail: Option<DVec2>,
    /// How many are on their way, by their band of distance.
    coming: Vec<u32>,
}

/// It stays empty on a plan with no links.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Trips {
    pub is_in_use: bool,
    /// By passage.
    pub lines: Vec<Line>,
    by_slot: Vec<Record>,
    grudges: FxHashMap<u32, Grudge>,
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
        let Some(record) = self.by_slot.get_mut(slot.0 as usize) else { return };
        for (trip, change) in [(std::mem::replace(&mut record.trip, trip), -1), (trip, 1)] {
            let link = trip.link.filter(|_| trip.is_counted);
            if let Some(line) = link.and_then(|link| self.lines.get_mut(link as usize)) {
                let band = band(trip.distance.into());
                line.coming.resize(line.coming.len().max(band + 1), 0);
                line.coming[band] = line.coming[band].wrapping_add_signed(change);
            }
        }
    }

    /// Has the body choose again at its next look.
    pub fn reopen(&mut self, slot: Slot) {
        if let Some(record) = self.by_slot.get_mut(slot.0 as usize) {
            record.trip.choice = Choice::Unmade;
        }
    }

    /// How many wait at a passage, or are on their way and no further from it than this.
    pub fn ahead(&self, passage: u32, distance: f64) -> f64 {
        let line = &self.lines[passage as usize];
        f64::from(line.waiting) + f64::from(line.coming.iter().take(band(distance) + 1).sum::<u32>())
    }

    /// The body has been given a new order.
    #[inline]
    pub fn begin(&mut self, slot: Slot, errand: Option<Errand>) {
        if !self.is_in_use {
            return;
        }
        self.by_slot.resize(self.by_slot.len().max(slot.0 as usize + 1), Record::default());
        self.set(slot, Trip::default());
        if errand.is_some() {
            self.by_slot[slot.0 as usize].errand = errand;
            if self.grudges.get(&slot.0).is_some_and(|grudge| !grudge.errands.contains(&errand)) {
                self.grudges.remove(&slot.0);
            }
        }
    }

    pub fn stop_at(&mut self, slot: Slot, passage: u32) {
        let record = &mut self.by_slot[slot.0 as usize];
        record.stop = record.errand.map(|errand| (passage, errand));
    }

    pub fn forget(&mut self, slot: Slot) {
        self.set(slot, Trip::default());
        if let Some(record) = self.by_slot.get_mut(slot.0 as usize) {
            *record = Record::default();
            self.grudges.remove(&slot.0);
        }
    }

    pub fn shun(&mut self, slot: Slot, passage: u32) {
        let Some(&Record { errand, stop, .. }) = self.by_slot.get(slot.0 as usize) else { return };
        let grudge =
            self.grudges.entry(slot.0).or_insert(Grudge { errands: [None; 2], passages: Vec::new() });
        // It may have been sent to a spot in the line since it came up to the passage.
        let brought_by = stop.filter(|&(at, _)| at == passage).map(|(_, errand)| errand);
        grudge.errands = [errand, brought_by.or(grudge.errands[1])];
        if let Err(index) = grudge.passages.binary_search(&passage) {
            grudge.passages.insert(index, passage);
        }
        self.reopen(slot);
    }

    #[inline]
    pub fn forgive(&mut self, slot: Slot) {
        if !self.grudges.is_empty() {
            self.grudges.remove(&slot.0);
        }
    }

    pub fn targets(&mut self) -> impl Iterator<Item = &mut Target> {
        let own = self
            .by_slot
            .iter_mut()
            .flat_map(|it| it.errand.iter_mut().chain(it.stop.iter_mut().map(|(_, errand)| errand)));
        own.chain(self.grudges.values_mut().flat_map(|grudge| grudge.errands.iter_mut().flatten()))
            .map(|(target, _)| target)
    }

    /// For the same plan, with nobody on it.
    pub fn emptied(&self) -> Trips {
        Trips {
            is_in_use: self.is_in_use,
            lines: vec![Line::default(); self.lines.len()],
            ..Trips::default()
        }
    }

    /// The passages that a body shuns on an errand.
    pub fn shunned(&self, slot: Slot, errand: Errand) -> &[u32] {
        let grudge = self.grudges.get(&slot.0).filter(|grudge| grudge.errands.contains(&Some(errand)));
        grudge.map_or(&[], |grudge| &grudge.passages)
    }

    pub fn words(&self, slot: Slot, mut visit: impl FnMut(u64)) {
        if !self.is_in_use {
            return;
        }
        let Record { trip, errand, stop } = self.by_slot.get(slot.0 as usize).copied().unwrap_or_default();
        let index = |index: Option<u32>| index.map_or(0, |index| u64::from(index) + 1);
        visit(
            u64::from(trip.distance.to_bits()) << 32 | (trip.choice as u64) << 1 | u64::from(trip.is_counted),
        );
        visit(index(trip.link) << 32 | index(stop.map(|(passage, _)| passage)));
        let points = [trip.origin, trip.goal.position].into_iter().flat_map(|point| point.to_array());
        points.map(f64::to_bits).chain([trip.goal.floor.into()]).for_each(&mut visit);
        let grudge = self.grudges.get(&slot.0);
        let errands = [errand, stop.map(|(_, errand)| errand)].into_iter();
        for errand in errands.chain(grudge.map_or([None; 2], |grudge| grudge.errands)) {
            errand.map_or([0; 3], |(target, leader)| target.words(leader)).into_iter().for_each(&mut visit);
        }
        let passages = grudge.map_or(&[][..], |grudge| &grudge.passages);
        visit(passages.len() as u64);
        passages.iter().for_each(|&passage| visit(passage.into()));
    }
}

/// Bands are 25 cm wide at 1 m and 1 m wide at 16 m. The last holds all beyond 1 km.
fn band(distance: f64) -> usize {
    ((distance.sqrt() * 8.0) as usize).min(255)
}
