//! What objects do to the ground and to bodies: footprints, passages, carrying and zones.
//!
//! An index that the layout does not have is ignored.

use crowdc_geometry::{Area, Location, MAX_RADIUS, Shape, confine};
use crowdc_locomotion::{Flags, Slot};
use crowdc_navigation::Goal;
use crowdc_navigation::routes::links::link_graph;
use glam::DVec2;

use crate::motion::Motion;
use crate::routing::new_walls;
use crate::routing::orders;
use crate::routing::trips::Trip;

impl Motion {
    /// Makes a footprint solid in this area, or with `None` not solid. It must be one that may change. The bodies
    /// that stand in it walk out.
    pub fn set_footprint(&mut self, index: u32, area: Option<&Area>) {
        let shape = area.map(|area| Shape::new(area, self.plan().real_floors()));
        let Some(change) = self.navigation.set_footprint(index, shape.filter(|shape| !shape.ring.is_empty()))
        else {
            return;
        };
        self.note_change();
        for (floor, bounds) in change.rebuilt.into_iter().flatten() {
            new_walls::note_change(&mut self.crowd, &mut self.routes, floor, bounds);
            // A gate is part of the navmesh that all others of its floor are aligned with.
            if self.plan().footprints.list[index as usize].is_gate {
                self.crowd.recheck_walls_on(floor);
            }
        }
        if let Some((floor, bounds)) = change.shut {
            self.crowd.recheck_walls_in(floor, bounds.grown(MAX_RADIUS));
        }
    }

    /// Moves a footprint that is not solid to the area where it last was solid. If it is a gate, it is still a wall
    /// to paths there.
    pub fn leave_footprint(&mut self, index: u32, area: &Area) {
        let shape = Shape::new(area, self.plan().real_floors());
        let footprint = self.plan().footprints.list.get(index as usize);
        if footprint.is_some_and(|footprint| !footprint.is_solid && !footprint.shape.is_same(&shape)) {
            self.set_footprint(index, Some(area));
            self.set_footprint(index, None);
        }
    }

    /// Lets a body walk straight through the footprints of one owner, or of none.
    pub fn set_passing(&mut self, slot: Slot, owner: Option<u32>) {
        if !self.plan().footprints.list.is_empty() && self.routes.set_passing(slot, owner) {
            let walker = self.crowd.walker_mut(slot);
            walker.flags.set(Flags::PASSING, owner.is_some());
            walker.must_check_walls = true;
        }
    }

    /// Says how many bodies wait at a passage, and where the next to come should stop.
    pub fn set_passage_line(&mut self, index: u32, waiting: u32, tail: Option<DVec2>) {
        if let Some(line) = self.routes.trips.lines.get_mut(index as usize) {
            line.waiting = waiting;
            line.tail = tail.map(confine);
        }
    }

    /// Replaces the list of passages that the body may not take.
    pub fn set_refusals(&mut self, slot: Slot, mut passages: Vec<u32>) {
        passages.retain(|&index| (index as usize) < self.routes.trips.lines.len());
        passages.sort_unstable();
        if passages != self.routes.trips.refusals(slot) {
            self.routes.trips.set_refusals(slot, passages);
            orders::reroute(self.crowd.walker_mut(slot), &mut self.routes.trips);
        }
    }

    /// Whether the ground at both ends of a passage, and between them, is open to the body.
    pub fn is_passage_open(&self, slot: Slot, index: u32) -> bool {
        let traveller = self.navigator().traveller(self.crowd.walker(slot));
        (index as usize) < self.routes.trips.lines.len() && link_graph(traveller).is_open(index)
    }

    /// Whether the body could walk to the start of a passage with no other link, and take it.
    pub fn is_before_passage(&self, slot: Slot, index: u32) -> bool {
        let traveller = self.navigator().traveller(self.crowd.walker(slot));
        self.is_passage_open(slot, index)
            && traveller.can_reach(Goal::Place(self.plan().links[index as usize].entry))
    }

    /// A carried body stays where it is put, and neither pushes nor is pushed. Its order waits.
    pub fn set_carried(&mut self, slot: Slot, carried: bool) {
        if carried != self.crowd.walker(slot).flags.has(Flags::CARRIED) && !self.is_vehicle(slot) {
            if carried {
                self.heights.insert(slot.0, self.height(slot));
            } else {
                self.heights.remove(&slot.0);
                self.note_appearance(slot);
            }
            self.crowd.set_carried(slot, carried);
            self.routes.trips.set(slot, Trip::default());
            self.routes.set_itinerary(slot, None);
            let state = self.routes.state_mut(slot);
            let walker = self.crowd.walker_mut(slot);
            walker.flags.set(Flags::ON_FOOT, false);
            orders::obey(walker, state.order, state.speed);
        }
    }

    /// Puts a body anywhere. The height counts only while the body is carried. If there is no such floor, the body
    /// stays on its own.
    pub fn carry(&mut self, slot: Slot, to: Location, height: f64) {
        let walker = self.crowd.walker(slot);
        let floor = self.plan().floor(to.floor).unwrap_or(walker.floor);
        let position = confine(to.position);
        if (floor, position) != (walker.floor, walker.position) && !self.is_vehicle(slot) {
            orders::relocate(&mut self.crowd, &mut self.routes, slot, floor, position);
            self.note_change();
        }
        if let Some(kept) = self.heights.get_mut(&slot.0).filter(|_| height.is_finite()) {
            *kept = height;
        }
    }

    /// A ghost walks and avoids walls, but nobody avoids, touches, senses or counts it.
    pub fn set_ghost(&mut self, slot: Slot, ghost: bool) {
        self.note_change();
        self.crowd.set_ghost(slot, ghost);
        let trip = self.routes.trips.of(slot);
        self.routes.trips.set(slot, Trip { is_counted: trip.link.is_some() && !ghost, ..trip });
    }

    /// Moves a zone. Its count follows in the next step.
    pub fn set_zone(&mut self, index: u32, area: &Area) {
        self.zones.set(index, Shape::new(area, self.plan().floors()));
    }

    /// Counts the zones without a step, as for the bodies that are there at first.
    pub fn count_zones(&mut self) {
        self.settle();
        self.zones.recount(&self.crowd);
    }

    /// How many bodies had their centres in the zone after the last step.
    pub fn zone_count(&self, index: u32) -> u32 {
        self.zones.count(index)
    }

    /// The zones whose counts the last step changed, in rising order.
    pub fn changed_zones(&self) -> &[u32] {
        self.zones.changed()
    }
}
