//! Keeps a body's strides out of the walls.

use glam::{DVec2, Vec2};

use super::model::{WALL_FEEL, WALL_GIVE};
use super::walker::Walker;
use crate::plan::Plan;
use crate::plan::clearance::Clearance;

/// A wall lies wholly beyond the line through its closest point, so a stride that keeps short of that cannot cross it.
#[derive(Copy, Clone)]
struct Contact {
    toward: DVec2,
    distance: f64,
}

/// The walls that one body could touch in this stride.
#[derive(Default)]
pub struct Contacts(Vec<Contact>);

impl Contacts {
    #[inline]
    pub fn find(&mut self, plan: &Plan, walker: &Walker, longest: f32) {
        self.0.clear();
        let mut terrain = plan.terrain(walker.floor);
        if walker.is_escaping && terrain.mesh.locate(walker.position).is_none() {
            terrain = plan.all_open(walker.floor);
            if terrain.mesh.locate(walker.position).is_none() {
                return;
            }
        }
        let range = walker.radius() + f64::from(longest).max(WALL_FEEL);
        terrain.walls.near(walker.position, range).for_each(|(index, closest)| {
            let offset = closest - walker.position;
            let distance = offset.length();
            let toward = if distance > 1e-9 {
                offset / distance
            } else {
                -terrain.walls.segments[index].left_normal()
            };
            self.0.push(Contact { toward, distance });
        });
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Toward the nearest wall: of unit length where the body touches it, and nothing where it does not feel it.
    #[inline]
    pub fn nearest(&self, radius: f64) -> Vec2 {
        let nearest = self.0.iter().reduce(|a, b| if b.distance < a.distance { b } else { a });
        nearest.map_or(Vec2::ZERO, |wall| {
            (wall.toward * (1.0 - (wall.distance - radius) / WALL_FEEL).clamp(0.0, 1.0)).as_vec2()
        })
    }

    pub fn keep_out(&self, stride: Vec2, radius: f64, longest: f64) -> Vec2 {
        // A body keeps its whole radius from the walls where it can, and its clearance where the gap is tight.
        let clearance = Clearance::of(radius).radius();
        let mut stride = stride.as_dvec2();
        for keep in [radius, clearance, clearance - WALL_GIVE / 2.0] {
            for contact in &self.0 {
                let allowed = (contact.distance - keep).max(-longest / 2.0);
                stride -= contact.toward * (stride.dot(contact.toward) - allowed).max(0.0);
            }
        }
        let mut share =
            if stride.length_squared() > longest * longest { longest / stride.length() } else { 1.0 };
        for contact in &self.0 {
            let (approach, allowed) =
                (stride.dot(contact.toward), (contact.distance - clearance + WALL_GIVE).max(0.0));
            if approach > allowed + 1e-12 {
                share = share.min(allowed / approach);
            }
        }
        (stride * share).as_vec2()
    }
}
