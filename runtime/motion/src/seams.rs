//! Where floors that were cut from one surface meet: which bodies are neighbours across a seam, and which cross it.

use crowdc_geometry::{Bounds, Location, Seam, Segment};
use crowdc_locomotion::{Crowd, Flags, Mode, Walker};
use crowdc_navigation::plan::Plan;
use crowdc_navigation::plan::links::{AT_A_SEAM, Kind, Link};

use crate::routing::orders;
use crate::routing::state::Routes;

/// Two whose feet are further apart in height, in metres, may be one above the other.
pub const ONE_LEVEL: f64 = 1.5;

/// Adds, by rank, the pairs of bodies on two joined floors that may be within `reach` of each other.
pub fn add_pairs_at_seams(plan: &Plan, crowd: &Crowd, reach: f64, pairs: &mut Vec<[usize; 2]>) {
    let height = |walker: &Walker| plan.height(walker.floor, walker.position);
    let mut near = Vec::new();
    for border in &plan.borders {
        let [first, second] = border.floors;
        crowd.visit_ranks(first, border.bounds.grown(2.0 * Seam::MARGIN + reach), |rank, walker| {
            let mut own = None;
            crowd.visit_ranks(second, Bounds::of(&[walker.position]).grown(reach), |other_rank, other| {
                let mut is_level =
                    || (*own.get_or_insert_with(|| height(walker)) - height(other)).abs() < ONE_LEVEL;
                if walker.flags.collides() && other.flags.collides() && is_level() {
                    near.push([rank, other_rank]);
                }
            });
        });
    }
    near.sort_unstable();
    near.dedup();
    pairs.append(&mut near);
}

/// Moves the bodies that have crossed a seam to the floor beyond it. One that is only pushed across, or that cuts a
/// corner on its way elsewhere, stays in the margin of its own floor.
pub fn cross_seams(plan: &Plan, crowd: &mut Crowd, routes: &mut Routes) {
    let mut crossed = Vec::new();
    for border in &plan.borders {
        for floor in border.floors {
            crowd.visit(floor, border.bounds.grown(2.0 * Seam::MARGIN), |walker| {
                let link = routes.trips.of(walker.slot).link.map(|link| &plan.links[link as usize]);
                let beyond = match walker.mode {
                    _ if walker.flags.has(Flags::CARRIED) => None,
                    Mode::Stand => None,
                    Mode::Steer => Some(plan.owner(floor, walker.position)).filter(|&owner| owner != floor),
                    Mode::Walk | Mode::Chase => {
                        link.filter(|it| has_come_to(plan, walker, it)).map(|it| it.to.floor as u16)
                    }
                };
                crossed.extend(beyond.map(|beyond| (walker.id, walker.slot, beyond, walker.position)));
            });
        }
    }
    crossed.sort_by_key(|&(id, ..)| id);
    crossed.dedup_by_key(|&mut (id, ..)| id);
    for (_, slot, floor, position) in crossed {
        orders::relocate(crowd, routes, slot, floor, position);
        orders::reroute(crowd.walker_mut(slot), &mut routes.trips);
    }
    crowd.settle();
}

/// Whether the link is a seam, and the walker is at it or has crossed one beside it.
fn has_come_to(plan: &Plan, walker: &Walker, link: &Link) -> bool {
    let Kind::Seam { edge } = link.kind else { return false };
    let (beyond, closest) = (link.to.floor as u16, edge.closest(walker.position));
    let is_at = |floor: u16| plan.drawn(floor).sees(closest, walker.position);
    link.from.floor == u32::from(walker.floor)
        && (plan.owner(walker.floor, walker.position) == beyond
            || closest.distance(walker.position) <= AT_A_SEAM
                && plan.drawn(beyond).navmesh.locate(walker.position).is_some()
                && (plan.height(beyond, walker.position) - plan.height(walker.floor, walker.position)).abs()
                    < 0.1
                && (is_at(walker.floor) || is_at(beyond)))
}

/// Visits the bodies on other floors whose ground goes on from that of a point, and whose centres are within `range`.
#[inline(never)]
pub fn visit_beyond_seams(
    plan: &Plan,
    crowd: &Crowd,
    centre: Location,
    range: f64,
    visit: &mut dyn FnMut(&Walker, f64),
) {
    let own = centre.floor as u16;
    for &floor in &plan.floors_joined(centre, range)[1..] {
        let height = plan.height(own, centre.position);
        crowd.visit_disc(floor, centre.position, range, |other, squared| {
            let path = Segment::new(centre.position, other.position);
            if (plan.height(floor, other.position) - height).abs() < ONE_LEVEL
                || plan.floor_after(own, path) == plan.owner(floor, other.position)
            {
                visit(other, squared);
            }
        });
    }
}
