//! Tells the bodies that a floor's walls have changed.
//!
//! On a small plan, all of them find their routes again at once. On a larger one that would take several steps' time,
//! so only those do who are near the change or have lost their route. The others do when they next need an aim.

use crowdc_geometry::Bounds;
use crowdc_locomotion::{Avoids, Crowd, Flags, Slot, Walker, least_wall_distance};
use crowdc_navigation::Navigation;
use crowdc_navigation::routes::options::leads_on;

use super::navigator::Navigator;
use super::orders::reroute;
use super::state::Routes;

/// The bodies within this many metres of a change see it at once.
pub const IN_SIGHT: f64 = 20.0;

/// Call this when walls have come or gone within a box.
pub fn note_change(crowd: &mut Crowd, routes: &mut Routes, floor: u16, bounds: Bounds) {
    crowd.recheck_walls_in(floor, bounds.grown(IN_SIGHT));
    routes.note_new_walls(floor);
}

/// Call this before a step, with the crowd settled.
pub fn apply_new_walls(navigation: &Navigation, crowd: &mut Crowd, routes: &mut Routes) {
    if routes.rebuilt.is_empty() {
        return;
    }
    let floors = std::mem::take(&mut routes.rebuilt);
    let plan = &navigation.plan;
    // A snapshot may name a floor that an edit has removed.
    let is_repaired =
        |&floor: &u16| usize::from(floor) < plan.floors() && plan.unbarred(floor).navmesh.is_worth_repairs();
    if !floors.iter().all(is_repaired) {
        // A route may lead over any floor.
        if routes.trips.is_in_use {
            for walker in crowd.walkers_mut().filter(|walker| walker.has_goal()) {
                reroute(walker, &mut routes.trips);
            }
        }
        for floor in floors {
            crowd.recheck_walls_on(floor);
        }
        return;
    }

    let navigator = Navigator { navigation, routes };
    let affected =
        crowd.select(|walker| must_react(navigator, crowd, walker, floors.contains(&walker.floor)));
    let affected: Vec<Slot> = affected.into_iter().map(|walker| walker.slot).collect();
    for slot in affected {
        crowd.walker_mut(slot).must_check_walls = true;
    }
    if routes.trips.is_in_use {
        for walker in crowd.walkers_mut().filter(|walker| walker.has_goal()) {
            routes.trips.reopen(walker.slot);
            walker.flags.set(Flags::ON_FOOT, false);
        }
    }
}

/// Whether a body cannot go on as it was, even for a few metres. On a changed floor, it also drops the body's
/// own path.
fn must_react(navigator: Navigator, crowd: &Crowd, walker: &Walker, is_on_changed_floor: bool) -> bool {
    let trips = &navigator.routes.trips;
    let traveller = navigator.traveller(walker);
    let mut state = navigator.routes.state(walker.slot);
    if is_on_changed_floor {
        state.follower.forget_path();
        let is_unusual = walker.must_check_walls
            || walker.is_escaping
            || walker.avoids != Avoids::Nothing
            || state.itinerary.as_ref().is_some_and(|itinerary| !itinerary.bypassed.is_empty());
        if is_unusual {
            return true;
        }
    }
    match (state.goal(crowd), trips.of(walker.slot).link) {
        (None, _) => {
            is_on_changed_floor && !traveller.terrain().fits(walker.position, least_wall_distance(walker))
        }
        (Some(goal), None) => !traveller.can_reach(goal),
        (Some(goal), Some(link)) => !leads_on(traveller, link, goal, &trips.ruled_out(walker.slot)),
    }
}
