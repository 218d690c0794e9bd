//! The look ahead: whom a body would run into in the next seconds, and how dense the crowd before it is.
//!
//! It is one body's work, and each lane is one of those whom it sees.

use std::f32::consts::PI;

use crowdc_geometry::Segment;
use crowdc_geometry::fixed_point::UNITS_PER_METRE;
use glam::DVec2;

use super::parameters::*;
use crate::grid::sweep::List;
use crate::simd::lanes::{Lanes, MOST_LANES, Vectors};
use crate::view::{View, Views};

const LANE_NUMBERS: [u32; MOST_LANES] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];

pub struct Looker<'a> {
    pub view: View,
    pub pace: f32,
    /// It takes no notice of those who are further off than this, since it stops before them.
    pub range: f32,
    /// The walls that may hide others, from the body's centre.
    pub walls: &'a [Segment],
}

pub struct Outlook {
    /// To the left.
    pub swerve: f32,
    /// In people of the usual radius, per square metre.
    pub density: f32,
}

/// The radius of the disc that a body looks at.
#[inline(always)]
pub fn look_radius(speed: f32) -> f32 {
    (LOOK_RADIUS * (speed / BRISK).max(1.0)).min(WIDEST_LOOK)
}

#[inline(always)]
pub fn look_ahead<L: Lanes>(looker: Looker, seen: &List, count: usize, views: &[View]) -> Outlook {
    let zero = L::splat(0.0);
    let one = L::splat(1.0);
    let own = Views::<L>::splat(&looker.view);
    let wish = own.wish();
    let pace = L::splat(looker.pace);
    let mut swerve = zero;
    let mut density = zero;
    for (number, indices) in seen.chunks_exact(L::WIDTH).take(count.div_ceil(L::WIDTH)).enumerate() {
        let other = Views::<L>::fetch(views, |lane| indices[lane]);
        let offset = other.units_from(own).times(L::splat(1.0 / UNITS_PER_METRE));
        let ahead = offset.dot(wish);
        let is_there =
            L::load_words(&LANE_NUMBERS).to_float().below(L::splat((count - number * L::WIDTH) as f32));
        let mut is_seen = is_there & zero.below(ahead) & ahead.below(L::splat(looker.range));
        for wall in looker.walls {
            is_seen = is_seen.unless(is_behind(offset, *wall));
        }

        let aside = wish.cross(offset);
        let beyond = ahead - own.radius() - L::splat(1.0 - USUAL_RADIUS);
        let size = other.radius().scaled(1.0 / USUAL_RADIUS).min(L::splat(2.0));
        density = (((one - beyond * beyond - aside * aside).max(zero) * size * size) & is_seen)
            .added_by_eights(density);

        // The two come closest after so many seconds, and then miss each other by so many metres.
        let closing = own.expected().minus(other.expected(), one);
        let per_speed = one / (closing.dot(closing) + L::splat(0.01)).sqrt();
        let closing = closing.times(per_speed);
        let seconds = offset.dot(closing) * per_speed;
        let miss = closing.cross(offset);

        let is_standing = other.frustration().below(zero);
        let head_on = is_standing.select(one, (zero - wish.dot(other.wish())).max(zero));
        let crossing = wish.cross(other.velocity()).abs() * pace;
        let side = (miss + head_on.scaled(KEEP_RIGHT) + crossing.scaled(KEEP_RIGHT_CROSSING)).scaled(6.0);
        let near_miss =
            own.radius() + other.radius() + L::splat(NEAR_MISS + NEAR_MISS_PER_PACE * looker.pace);
        let miss = miss / near_miss.max(L::splat(0.05));
        let soon = (one - seconds.scaled(1.0 / HORIZON)).max(zero);
        let threat = soon * soon * (one - miss * miss).max(zero) * side.within(1.0) * closing.dot(wish);
        swerve = (threat & is_seen & zero.below(seconds)).added_by_eights(swerve);
    }
    Outlook { swerve: 0.0 - swerve.sum_of_eight(), density: density.sum_of_eight() * (2.0 / PI) }
}

/// Whether the line from the origin to each point crosses the wall.
#[inline(always)]
fn is_behind<L: Lanes>(point: Vectors<L>, wall: Segment) -> L {
    let splat = |end: DVec2| Vectors { x: L::splat(end.x as f32), y: L::splat(end.y as f32) };
    let from = splat(wall.from);
    let to = splat(wall.to);
    let along = to.minus(from, L::splat(1.0));
    let is_between_ends = (point.cross(from) * point.cross(to)).below(L::splat(0.0));
    let is_across = L::splat(0.0).below(along.cross(from) * along.cross(point.minus(from, L::splat(1.0))));
    is_between_ends & is_across
}
