//! Builds a plan from a layout, or says what is wrong with the layout.

use std::sync::OnceLock;
use std::sync::atomic::AtomicU64;

use crowdc_geometry::{Bounds, BoxTree, Clearance, MIN_RADIUS, ring_contains};

use super::Plan;
use super::arrival::{ARRIVAL, arrival_spots};
use super::avoid_sets::AvoidSets;
use super::footprints::Footprints;
use super::links::links;
use super::map_limits::MapLimits;
use super::seams::Border;
use super::site::sites_of;
use super::stairs::Flight;
use super::storey::Storey;
use crate::error::{PlanError, Subject};
use crate::layout::{Floor, Layout};

const MOST_FLOORS: usize = (1 << crowdc_geometry::fixed_point::FLOOR_BITS) - 1;

impl Plan {
    pub(crate) fn new(layout: &Layout) -> Result<Plan, PlanError> {
        let open_plane = [Floor::default()];
        let floors = if layout.floors.is_empty() { &open_plane } else { &layout.floors[..] };
        if floors.len() + layout.stairs.len() > MOST_FLOORS {
            return Err(PlanError::new(format!("a scene may have at most {MOST_FLOORS} floors and stairs")));
        }
        let mut flights = Vec::new();
        let mut mouths = vec![Vec::new(); floors.len()];
        for (index, stairs) in layout.stairs.iter().enumerate() {
            let flight = Flight::new(stairs, (floors.len() + index) as u16, floors)
                .map_err(|error| error.about(Subject::Stairs(index as u32)))?;
            for (end, mouth) in flight.mouths.iter().enumerate() {
                mouths[usize::from(mouth.floor)].push((index, end));
            }
            flights.push(flight);
        }
        let footprints = Footprints::new(layout, floors.len())?;
        let (mut sites, place_sets) = sites_of(layout, floors.len())?;
        let links = links(layout, &flights, floors, &mut sites)?;

        let mut storeys = Vec::new();
        for ((index, floor), mouths) in (0..).zip(floors).zip(mouths) {
            let own: Vec<_> = mouths.iter().map(|&(i, end)| (&flights[i], &flights[i].mouths[end])).collect();
            let storey = Storey::new(floor, &own, footprints.on(index), sites.len())
                .map_err(|error| error.about(Subject::Floor(index.into())))?;
            storeys.push(Storey { mouths, ..storey });
        }
        for (index, flight) in (0..).zip(&flights) {
            let storey = Storey::new(&flight.ground(), &[], std::iter::empty(), 0);
            storeys.push(storey.map_err(|error| error.about(Subject::Stairs(index)))?);
        }
        for seam in layout.seams.iter().flat_map(|&seam| [seam, seam.reversed()]) {
            storeys[seam.floors[0] as usize].seams.push(seam);
        }
        let mut exits = vec![Vec::new(); floors.len()];
        for (index, link) in (0..).zip(&links) {
            storeys[link.from.floor as usize].entries.push(index);
            exits[link.to.floor as usize].push((index, Bounds::of(&[link.to.position]).grown(link.spread)));
        }
        for (storey, exits) in storeys.iter_mut().zip(exits) {
            let boxed = |&index: &u32| {
                let link = &links[index as usize];
                (index, Bounds::of(&[link.from.position]).grown(link.spread))
            };
            storey.entry_tree = BoxTree::new(storey.entries.iter().map(boxed));
            storey.exit_tree = BoxTree::new(exits);
        }
        for (index, footprint) in (0..).zip(&footprints.list) {
            let storey = &mut storeys[usize::from(footprint.shape.floor)];
            storey.barriers.footprints ^= footprints.digest(index);
            if footprint.is_gate {
                storey.gates.footprints ^= footprints.digest(index);
            }
        }
        let navmeshes = storeys.iter().map(|storey| 1 + u64::from(storey.drawn.is_some())).sum();
        let on_rides = links.iter().filter(|link| link.is_ride()).map(|link| link.effort / link.length);
        let plan = Plan {
            map_limits: MapLimits::new(&sites, &links, storeys.len(), 0),
            least_slowness: flights.iter().map(Flight::least_slowness).chain(on_rides).fold(1.0, f64::min),
            storeys,
            sites,
            place_sets: place_sets.into_iter().map(|set| (set, OnceLock::new())).collect(),
            avoid_sets: AvoidSets::default(),
            flights,
            borders: Border::all(&layout.seams),
            has_relief: floors.iter().any(|floor| floor.relief.is_some()),
            solids: layout.solids.clone(),
            links,
            footprints,
            movers: Default::default(),
            navmeshes_built: AtomicU64::new(navmeshes),
        };
        plan.check_ends(layout)?;
        // Build today's navmeshes now rather than in the first step.
        for floor in 0..floors.len() {
            plan.terrain(floor as u16);
        }
        Ok(plan)
    }

    /// Stairs and passages must begin and end on ground.
    fn check_ends(&self, layout: &Layout) -> Result<(), PlanError> {
        let is_covered = |point| layout.host_obstacles.iter().any(|outline| ring_contains(outline, point));
        for (index, flight) in (0..).zip(&self.flights) {
            for mouth in &flight.mouths {
                if self.drawn(mouth.floor).navmesh.locate(mouth.doorstep()).is_none()
                    && !is_covered(mouth.doorstep())
                {
                    let error =
                        PlanError::at(mouth.middle, "there is no ground before the mouth of the stairs");
                    return Err(error.about(Subject::Stairs(index)));
                }
            }
        }
        for (index, passage) in (0..).zip(&layout.passages) {
            for end in [passage.from, passage.to] {
                let ground = self.drawn(end.floor as u16);
                let mut has_ground = is_covered(end.position);
                arrival_spots(ground, end.position, Clearance::of(MIN_RADIUS), ARRIVAL, |_, _| {
                    has_ground = true
                });
                if !has_ground {
                    let error = PlanError::at(end.position, "there is no ground at the end of the passage");
                    return Err(error.about(Subject::Passage(index)));
                }
            }
        }
        Ok(())
    }
}
