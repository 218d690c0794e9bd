//! Who makes way for whom.
//!
//! Every body has an urge. One that is pressed by a greater urge steps aside, and presses in turn with that urge
//! less one, so that room is made through a packed crowd or down a passage that is too narrow for two.

use glam::Vec2;

use super::model::{INSISTING, PRESSING_GAP, TOUCH, YIELDING};
use super::view::View;
use super::walker::Walker;

/// The urge of one who walks, and so the most bodies that it can move in a chain. Walkers ignore it.
pub const WALKING: u16 = 31;

/// The body's own urge. Among those who insist, it goes by a rank that each has for life.
#[inline(always)]
pub fn own_urge(walker: &Walker, wants_to_move: bool) -> u16 {
    if !wants_to_move {
        0
    } else if walker.insisting > 0.0 {
        ((walker.quirk() >> 12 & 1023).max(1) as u16) << 5 | WALKING
    } else {
        WALKING
    }
}

/// Whether one who stands is overlapped, or is near somebody who wants to move.
#[inline(always)]
pub fn is_disturbed(own: View, neighbours: &[u32], views: &[View]) -> bool {
    neighbours.iter().any(|&index| {
        let other = views[index as usize];
        let gap = if other.urge() > 1 { PRESSING_GAP } else { -TOUCH };
        let apart = own.radius() + other.radius() + gap;
        other.offset_from(own).length_squared() < apart * apart
    })
}

/// Lets the most urgent of those who press on a body move it aside. `wish` is its own, if it has one.
pub fn respond(walker: &mut Walker, wish: Vec2, own: View, neighbours: &[u32], views: &[View]) {
    let urge = own_urge(walker, wish != Vec2::ZERO);
    let mut greatest = urge.max(1);
    for &index in neighbours {
        let other = views[index as usize];
        let is_yielding_to_it = urge > WALKING && other.urge() + 1 == urge;
        if other.urge() <= greatest && !is_yielding_to_it {
            continue;
        }
        let (offset, radii, push) = (own.offset_from(other), own.radius() + other.radius(), other.wish());
        let distance = offset.length();
        if distance > radii + PRESSING_GAP {
            continue;
        }
        if is_yielding_to_it {
            walker.insisting = INSISTING;
            continue;
        }
        let aside = push.perp_dot(offset);
        if push.dot(offset) > 0.0 && aside.abs() < 0.9 * radii && push.dot(wish) <= 0.0 {
            greatest = other.urge();
            let sideways = if aside < 0.0 { -push.perp() } else { push.perp() };
            walker.nudge = (offset / distance + sideways * 0.7).normalize_or_zero() * YIELDING;
            walker.pressure = greatest - 1;
        }
    }
}
