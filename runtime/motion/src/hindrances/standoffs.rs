//! Settles who goes first where two meet in a passage that is too narrow for them to pass.
//!
//! One who has room just behind it backs out. Otherwise their goals decide, so that all meetings of two crowds go the
//! same way and the passage clears.

use std::collections::BTreeMap;

use crowdc_geometry::{Bounds, Segment};
use crowdc_locomotion::{Crowd, Flags, Slot, Walker};
use crowdc_navigation::plan::Plan;
use crowdc_navigation::plan::terrain::Terrain;
use glam::DVec2;

/// Two have met within this gap, in metres.
const MEETING: f64 = 0.25;
/// One who backs out goes on doing so while the other is within this gap.
const KEEPING_CLEAR: f64 = 1.2;
/// Those who follow within this gap back out too, and so many ranks of those who wait outside.
const FOLLOWING: f64 = 0.7;
const RANKS_OUTSIDE: u32 = 3;
/// Two who turn their shoulders need this much less than their widths.
const SHOULDERS: f64 = 0.07;
/// For each metre by which the lesser radius is above the usual, they need this much more. Wide bodies cannot slip
/// past each other among the people round them.
const BULK: f64 = 1.4;
const USUAL_RADIUS: f64 = 0.2;
/// One who is within this many metres of wider ground behind it is at the passage's mouth.
const MOUTH: f64 = 1.5;

/// `era` changes every few minutes, and with it the goal that goes first.
pub fn settle(plan: &Plan, crowd: &mut Crowd, era: u32) {
    let mut winners = Vec::new();
    let mut retreating = BTreeMap::new();
    let mut losers = crowd.select(|walker| {
        let mut loses = false;
        if walker.has_goal() && walker.is_opposed() {
            visit_lost_meetings(plan, crowd, walker, era, |_, _| loses = true);
        }
        loses
    });
    losers.sort_unstable_by_key(|walker| walker.id);
    for walker in losers {
        visit_lost_meetings(plan, crowd, walker, era, |other, width| {
            winners.push(other.slot);
            list_those_behind(plan.terrain(walker.floor), crowd, walker, width, &mut retreating);
        });
    }
    for slot in winners {
        crowd.walker_mut(slot).give_right_of_way();
    }
    for slot in retreating.into_keys() {
        let walker = crowd.walker_mut(Slot(slot));
        walker.back_out(-wish(walker).as_vec2());
    }
}

/// Visits those to whom a walker must give way, each with the width of ground that the two would need.
fn visit_lost_meetings(
    plan: &Plan,
    crowd: &Crowd,
    walker: &Walker,
    era: u32,
    mut visit: impl FnMut(&Walker, f64),
) {
    let terrain = plan.terrain(walker.floor);
    let gap = if walker.is_backing_out() { KEEPING_CLEAR } else { MEETING };
    if !terrain.is_bare() {
        visit_within(crowd, walker, gap, |other| {
            if let Some(width) = must_give_way(terrain, walker, other, era) {
                visit(other, width);
            }
        });
    }
}

/// Visits the other walkers whose rims are within `gap` of a walker's.
fn visit_within(crowd: &Crowd, walker: &Walker, gap: f64, mut visit: impl FnMut(&Walker)) {
    let reach = walker.radius() + gap;
    crowd.visit(
        walker.floor,
        Bounds::of(&[walker.position]).grown(reach + crowd.largest_radius()),
        |other| {
            let is_near = other.position.distance(walker.position) < reach + other.radius();
            if is_near && other.id != walker.id && other.has_goal() && other.flags.collides() {
                visit(other);
            }
        },
    );
}

/// If a walker cannot pass another and must go back, the width of ground that the two would need.
fn must_give_way(terrain: &Terrain, walker: &Walker, other: &Walker, era: u32) -> Option<f64> {
    let offset = other.position - walker.position;
    let have_met = wish(walker).dot(offset) > 0.0 && wish(walker).dot(wish(other)) < -0.5;
    let width = needed_width(walker.radius(), other.radius());
    if !have_met
        || has_room(terrain, walker.position + offset / 2.0, width)
        || !terrain.sees(walker.position, other.position)
    {
        return None;
    }
    let rank = |body: &Walker| {
        let behind = body.position - wish(body) * MOUTH;
        let is_at_mouth = terrain.sees(body.position, behind) && has_room(terrain, behind, width);
        // One whom an object leads has nowhere to go back to.
        (body.flags.has(Flags::PASSING), !is_at_mouth, body.goal_digest ^ (era % 2).wrapping_neg(), body.id)
    };
    (rank(walker) < rank(other)).then_some(width)
}

/// Adds the first who must go back, and all who are behind it in the passage or just outside. `found` has, by slot, how
/// many more on wide ground may go back for each.
fn list_those_behind(
    terrain: &Terrain,
    crowd: &Crowd,
    first: &Walker,
    width: f64,
    found: &mut BTreeMap<u32, u32>,
) {
    let mut open = vec![(first.slot, RANKS_OUTSIDE)];
    while let Some((slot, ranks)) = open.pop() {
        if found.get(&slot.0).is_some_and(|&known| known >= ranks) {
            continue;
        }
        found.insert(slot.0, ranks);
        let walker = crowd.walker(slot);
        visit_within(crowd, walker, FOLLOWING, |other| {
            let is_behind = wish(walker).dot(other.position - walker.position) < 0.0
                && wish(walker).dot(wish(other)) > 0.3;
            if is_behind
                && ranks > 0
                && !other.flags.has(Flags::HELD)
                && terrain.sees(walker.position, other.position)
            {
                let is_outside = has_room(terrain, other.position, width);
                open.push((other.slot, ranks - u32::from(is_outside)));
            }
        });
    }
}

fn wish(walker: &Walker) -> DVec2 {
    (walker.aim - walker.position).normalize_or_zero()
}

fn needed_width(radius: f64, other: f64) -> f64 {
    2.0 * (radius + other) - SHOULDERS + BULK * (radius.min(other) - USUAL_RADIUS).max(0.0)
}

/// Whether the ground at a point is that wide, straight out from the nearest wall.
fn has_room(terrain: &Terrain, point: DVec2, width: f64) -> bool {
    let Some((_, wall)) = terrain.walls.nearest_within(point, width / 2.0) else { return true };
    let out = (point - wall).normalize_or_zero();
    terrain.walls.let_pass(Segment::new(point, wall + out * width), 0.0)
}
