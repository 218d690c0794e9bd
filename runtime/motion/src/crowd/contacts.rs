//! Keeps a stride out of the walls.

use glam::{DVec2, Vec2};

use super::model::WALL_GIVE;
use super::walker::Walker;
use crate::plan::Plan;
use crate::plan::clearance::Clearance;

/// A wall lies wholly beyond the line through its closest point, so a stride that keeps short of that cannot cross it.
pub struct Contact {
    toward: DVec2,
    distance: f64,
}

/// Returns nothing if no wall is near enough to matter.
#[inline]
pub fn keep_out(
    plan: &Plan,
    walker: &Walker,
    stride: Vec2,
    longest: f32,
    contacts: &mut Vec<Contact>,
) -> Option<Vec2> {
    let mut terrain = plan.terrain(walker.floor);
    if walker.is_escaping && terrain.mesh.locate(walker.position).is_none() {
        terrain = plan.all_open(walker.floor);
        terrain.mesh.locate(walker.position)?;
    }
    let (radius, longest) = (walker.radius(), f64::from(longest));
    contacts.clear();
    terrain.walls.near(walker.position, radius + longest).for_each(|(index, closest)| {
        let offset = closest - walker.position;
        let distance = offset.length();
        let toward =
            if distance > 1e-9 { offset / distance } else { -terrain.walls.segments[index].left_normal() };
        contacts.push(Contact { toward, distance });
    });
    if contacts.is_empty() {
        return None;
    }

    // A body keeps its whole radius from the walls where it can, and its clearance where the gap is tight.
    let clearance = Clearance::of(radius).radius();
    let mut stride = stride.as_dvec2();
    for keep in [radius, clearance, clearance - WALL_GIVE / 2.0] {
        for contact in contacts.iter() {
            let allowed = (contact.distance - keep).max(-longest / 2.0);
            stride -= contact.toward * (stride.dot(contact.toward) - allowed).max(0.0);
        }
    }
    let mut share = longest / stride.length().max(longest);
    for contact in contacts.iter() {
        let (approach, allowed) =
            (stride.dot(contact.toward), (contact.distance - clearance + WALL_GIVE).max(0.0));
        if approach > allowed + 1e-12 {
            share = share.min(allowed / approach);
        }
    }
    Some((stride * share).as_vec2())
}
