//! All floors with their places, stairs, passages and footprints, and the terrain that each has today.

pub mod arrival;
pub mod avoid_sets;
mod build;
pub mod footprints;
mod levels;
pub mod links;
pub mod local_walls;
pub(crate) mod map_limits;
mod mouth_cuts;
mod movers;
pub mod patch;
pub mod seams;
pub mod site;
pub mod stairs;
pub(crate) mod storey;
pub mod terrain;
mod variants;

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use crowdc_geometry::{Bounds, BoxTree, Shape, Solids};

use self::avoid_sets::{AvoidSet, AvoidSetId, AvoidSets};
use self::footprints::Footprints;
use self::links::{Kind, Link};
use self::map_limits::MapLimits;
use self::movers::Movers;
use self::seams::Border;
use self::site::Site;
use self::stairs::Flight;
use self::storey::Storey;
use self::terrain::Terrain;
use self::variants::Barriers;
use crate::layout::{PlaceId, PlaceSetId};

pub struct Plan {
    /// The real floors, and then the flights of stairs.
    storeys: Vec<Storey>,
    /// The places, their further parts, and then the ends of the links.
    sites: Vec<Site>,
    /// Each with a tree of its places' boxes, which is built on first use.
    place_sets: Vec<(Vec<PlaceId>, OnceLock<BoxTree>)>,
    pub(crate) map_limits: MapLimits,
    least_slowness: f64,
    pub avoid_sets: AvoidSets,
    pub flights: Vec<Flight>,
    /// One for each two floors that seams join.
    pub borders: Vec<Border>,
    pub has_relief: bool,
    pub(crate) solids: Option<Arc<Solids>>,
    pub links: Vec<Link>,
    pub footprints: Footprints,
    pub movers: Movers,
    navmeshes_built: AtomicU64,
}

/// Which walls a path must go round.
#[derive(Copy, Clone, PartialEq, Eq, Hash)]
pub enum WallSet {
    Today,
    /// The walls of the floor as it was drawn, with no footprints.
    Drawn,
    /// The walls that would be left if nothing were closed.
    Unbarred,
}

/// What the change of a footprint means to those on the plan.
pub struct Change {
    /// Where a floor's navmesh has changed: where the footprint was, and where it is.
    pub rebuilt: [Option<(u16, Bounds)>; 2],
    /// Where something has become solid.
    pub shut: Option<(u16, Bounds)>,
}

impl Plan {
    /// Whether there are no stairs, open gates or moving objects, so that the navmeshes have all the walls.
    #[inline]
    pub fn is_plain(&self) -> bool {
        self.flights.is_empty() & !self.footprints.has_open_gates() & self.movers.is_empty()
    }

    pub(crate) fn navmeshes_built(&self) -> u64 {
        self.navmeshes_built.load(Relaxed)
    }

    /// Every terrain that has been built and is still kept.
    pub(crate) fn terrains(&self) -> impl Iterator<Item = &Terrain> {
        self.storeys.iter().flat_map(Storey::terrains).chain(self.avoid_sets.terrains())
    }

    /// Makes `set` stand for these places, and returns whether it changed. An empty list gives `None`.
    #[inline]
    pub fn replace_avoid_set(&mut self, set: &mut Option<AvoidSetId>, places: &[PlaceId]) -> bool {
        if places.iter().any(|&place| self.site(place).parts.is_some()) {
            let parts = Vec::from_iter(places.iter().flat_map(|&place| self.parts_of(place)));
            return self.avoid_sets.replace(set, &parts, &self.sites);
        }
        self.avoid_sets.replace(set, places, &self.sites)
    }

    pub fn links_from(&self, floor: u16) -> impl Iterator<Item = &Link> {
        self.storeys[usize::from(floor)].entries.iter().map(|&link| &self.links[link as usize])
    }

    /// The links that begin on a floor, by where they can be entered.
    pub fn entry_tree(&self, floor: u16) -> &BoxTree {
        &self.storeys[usize::from(floor)].entry_tree
    }

    /// The links that end on a floor, by where they can be left.
    pub fn exit_tree(&self, floor: u16) -> &BoxTree {
        &self.storeys[usize::from(floor)].exit_tree
    }

    /// The link that enters a flight at one end. There is none against a belt.
    pub fn link_into(&self, flight: &Flight, end: usize) -> Option<u32> {
        let kind = Kind::Stairs { flight: usize::from(flight.floor) - self.real_floors(), end };
        let entries = &self.storeys[usize::from(flight.mouths[end].floor)].entries;
        entries.iter().rev().copied().find(|&link| self.links[link as usize].kind == kind)
    }

    /// The link that leads the other way over the same stairs. A belt or a passage has none.
    pub fn link_back(&self, link: u32) -> Option<u32> {
        let Kind::Stairs { flight, end } = self.links[link as usize].kind else { return None };
        // The two links of a flight follow each other.
        self.flights[flight].belt.is_none().then(|| if end == 0 { link + 1 } else { link - 1 })
    }

    #[inline]
    pub fn site(&self, place: PlaceId) -> &Site {
        &self.sites[place.0 as usize]
    }

    /// The place itself, and then the further parts of its region.
    #[inline]
    pub fn parts_of(&self, place: PlaceId) -> impl Iterator<Item = PlaceId> + Clone {
        let further = self.site(place).parts.map_or(&[][..], |set| &self.places_of(set)[1..]);
        std::iter::once(place).chain(further.iter().copied())
    }

    /// The place that a part belongs to.
    pub fn whole_of(&self, part: PlaceId) -> PlaceId {
        self.site(part).whole.unwrap_or(part)
    }

    /// The effort of a metre on the quickest stairs or belt, or on level ground if that is less.
    pub fn least_slowness(&self) -> f64 {
        self.least_slowness
    }

    /// In rising order.
    pub fn places_of(&self, set: PlaceSetId) -> &[PlaceId] {
        self.place_sets.get(set.0 as usize).map_or(&[], |(places, _)| places)
    }

    /// The places of a set, on all floors, by the boxes round their regions or positions.
    pub fn tree_of(&self, set: PlaceSetId) -> Option<&BoxTree> {
        let (places, tree) = self.place_sets.get(set.0 as usize)?;
        let boxed = |&place: &PlaceId| (place.0, self.site(place).bounds.with(self.site(place).position));
        Some(tree.get_or_init(|| BoxTree::new(places.iter().map(boxed))))
    }

    /// Returns whether that changes which rooms are large.
    pub(crate) fn expect_people(&mut self, people: usize) -> bool {
        let limits = MapLimits::new(&self.sites, &self.links, self.floors(), people);
        std::mem::replace(&mut self.map_limits, limits) != self.map_limits
    }

    /// The floor with today's closed places and footprints as walls.
    #[inline]
    pub fn terrain(&self, floor: u16) -> &Terrain {
        let storey = &self.storeys[usize::from(floor)];
        if storey.barriers.is_empty() {
            return &storey.all_open;
        }
        let build = || if storey.barriers == storey.gates { None } else { self.build(floor, None) };
        storey.variants.today.get_or_init(build).as_ref().unwrap_or_else(|| self.unbarred(floor))
    }

    /// Like `terrain`, with a set of avoided places as walls too.
    #[inline]
    pub fn terrain_for<'a>(&'a self, floor: u16, avoided: Option<&'a AvoidSet>) -> &'a Terrain {
        avoided
            .and_then(|avoided| self.avoiding_terrain(floor, avoided))
            .unwrap_or_else(|| self.terrain(floor))
    }

    #[inline(never)]
    fn avoiding_terrain<'a>(&self, floor: u16, avoided: &'a AvoidSet) -> Option<&'a Terrain> {
        avoided.on(floor)?.today.get_or_init(|| self.build(floor, Some(avoided))).as_ref()
    }

    fn build(&self, floor: u16, avoided: Option<&AvoidSet>) -> Option<Terrain> {
        self.navmeshes_built.fetch_add(1, Relaxed);
        let footprints = self.footprints.on(floor).filter(|footprint| footprint.is_wall_today());
        let footprints = footprints.map(|footprint| &footprint.shape.ring[..]);
        let regions: Vec<_> = self.barred_sites(floor, avoided).map(Site::ring).chain(footprints).collect();
        let outline = self.storeys[usize::from(floor)].outline.without(&regions);
        Terrain::new(&outline, self.sites.len(), Some(self.unbarred(floor))).ok()
    }

    /// The floor with no footprints.
    #[inline]
    pub fn drawn(&self, floor: u16) -> &Terrain {
        let storey = &self.storeys[usize::from(floor)];
        storey.drawn.as_ref().unwrap_or(&storey.all_open)
    }

    /// The floor with only the walls that never go.
    #[inline]
    pub fn all_open(&self, floor: u16) -> &Terrain {
        &self.storeys[usize::from(floor)].all_open
    }

    /// The floor with its gates as walls, but with no closed place and no other footprint that comes and goes.
    #[inline]
    pub fn unbarred(&self, floor: u16) -> &Terrain {
        let storey = &self.storeys[usize::from(floor)];
        storey.unbarred.today.get_or_init(|| self.build_unbarred(floor)).as_ref().unwrap_or(&storey.all_open)
    }

    fn build_unbarred(&self, floor: u16) -> Option<Terrain> {
        let gates =
            self.footprints.on(floor).filter(|footprint| footprint.is_gate && footprint.is_wall_today());
        let gates: Vec<_> = gates.map(|footprint| &footprint.shape.ring[..]).collect();
        if gates.is_empty() {
            return None;
        }
        self.navmeshes_built.fetch_add(1, Relaxed);
        Terrain::new(&self.storeys[usize::from(floor)].outline.without(&gates), self.sites.len(), None).ok()
    }

    /// The places, and the ends of the links.
    pub fn sites_on(&self, floor: u16) -> impl Iterator<Item = &Site> {
        self.sites.iter().filter(move |site| site.floor == floor)
    }

    /// The *barred* places of a floor: the closed ones, and then the avoided ones.
    pub fn barred_sites(&self, floor: u16, avoided: Option<&AvoidSet>) -> impl Iterator<Item = &Site> {
        let site = |&place: &u32| self.site(PlaceId(place));
        let avoided = avoided.into_iter().flat_map(|avoided| &avoided.places).map(site);
        let avoided = avoided.filter(move |site| site.floor == floor).filter_map(Site::avoided_area);
        self.storeys[usize::from(floor)].barriers.closed.iter().map(site).chain(avoided)
    }

    #[inline]
    pub fn is_closed(&self, place: PlaceId) -> bool {
        self.storeys[usize::from(self.site(place).floor)].barriers.closed.binary_search(&place.0).is_ok()
    }

    /// Returns whether the walls changed.
    pub(crate) fn set_closed(&mut self, place: PlaceId, closed: bool) -> bool {
        let site = &self.sites[place.0 as usize];
        let storey = &mut self.storeys[usize::from(site.floor)];
        let found = storey.barriers.closed.binary_search(&place.0);
        if found.is_ok() == closed || !site.has_region() {
            return false;
        }
        self.change_barriers(site.floor, |barriers| match found {
            Err(index) => barriers.closed.insert(index, place.0),
            Ok(index) => _ = barriers.closed.remove(index),
        });
        true
    }

    /// Returns `None` if the footprint cannot change, or is already so.
    pub(crate) fn set_footprint(&mut self, index: u32, shape: Option<Shape>) -> Option<Change> {
        let footprint = self.footprints.list.get(index as usize).filter(|footprint| footprint.may_change)?;
        if footprint.is_solid == shape.is_some()
            && shape.as_ref().is_none_or(|shape| shape.is_same(&footprint.shape))
        {
            return None;
        }
        let is_gate = footprint.is_gate;
        let shut = shape.as_ref().map(|shape| (shape.floor, shape.bounds));
        let part = |footprints: &Footprints| {
            let shape = &footprints.list[index as usize].shape;
            ((shape.floor, footprints.digest(index)), shape.bounds)
        };
        let before = part(&self.footprints);
        self.footprints.set(index, shape);
        let now = part(&self.footprints);
        let rebuilt = [before, now].map(|((floor, digest), bounds)| {
            (before.0 != now.0 && digest != 0).then(|| {
                self.change_barriers(floor, |barriers| barriers.footprints ^= digest);
                if is_gate {
                    let storey = &mut self.storeys[usize::from(floor)];
                    let before = storey.gates.clone();
                    storey.gates.footprints ^= digest;
                    storey.unbarred.switch(&before, &storey.gates);
                }
                (floor, bounds)
            })
        });
        Some(Change { rebuilt, shut })
    }

    fn change_barriers(&mut self, floor: u16, change: impl FnOnce(&mut Barriers)) {
        let storey = &mut self.storeys[usize::from(floor)];
        let before = storey.barriers.clone();
        change(&mut storey.barriers);
        storey.variants.switch(&before, &storey.barriers);
        for (_, variants) in self.avoid_sets.variants().filter(|(own, _)| *own == floor) {
            variants.switch(&before, &storey.barriers);
        }
    }
}
