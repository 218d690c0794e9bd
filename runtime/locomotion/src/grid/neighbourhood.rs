//! What all the bodies show to each other during a substep, and how far each of them sees.

use super::keys::SIGHT;
use crate::simd::lanes::{Lanes, MOST_LANES};
use crate::view::{View, Want};

/// A body sees at least those within these gaps ahead of it and behind it, in metres.
const LEAST_SIGHT_GAP: f32 = 0.65;
const LEAST_REAR_GAP: f32 = 0.4;

/// The arrays are in grid order.
#[derive(Default)]
pub struct Neighbourhood {
    pub views: Vec<View>,
    pub wants: Vec<Want>,
    /// The views' coordinates again, side by side for the sweep.
    pub(crate) xs: Vec<u32>,
    pub(crate) ys: Vec<u32>,
    pub(crate) largest_radius: f32,
    /// The sweep finds every neighbour up to this radius. The few wider ones are in `further`.
    pub(crate) swept_radius: f32,
    pub(crate) longest_stride: f32,
    /// The neighbours that the sweep may miss: wide ones, and those on another floor, as at the mouth of stairs. Each
    /// pair is the rank of a body and the rank of one that it sees. The pairs are sorted.
    pub(crate) further: Vec<(u32, u32)>,
}

/// How far ahead a body sees others, between centres. `radii` is the sum of the two radii.
#[inline(always)]
pub fn sight<L: Lanes>(radii: L) -> L {
    (radii + L::splat(LEAST_SIGHT_GAP)).max(L::splat(SIGHT))
}

pub fn sight_of_one(radii: f32) -> f32 {
    (radii + LEAST_SIGHT_GAP).max(SIGHT)
}

impl Neighbourhood {
    /// The furthest that any body sees, in metres.
    #[inline]
    pub fn reach(&self) -> f32 {
        sight_of_one(2.0 * self.largest_radius)
    }

    pub(crate) fn resize(&mut self, bodies: usize) {
        // The kernel fetches a view for each idle lane too, by any rank that its list has ever held.
        self.views.resize(self.views.len().max(bodies + MOST_LANES), View::default());
        self.wants.resize(bodies, Want::default());
        self.xs.resize(bodies + MOST_LANES, 0);
        self.ys.resize(bodies + MOST_LANES, 0);
    }

    /// The gap within which a body sees those behind it. Two bodies that are further apart cannot meet within one
    /// substep, even if neither sees the other.
    pub(crate) fn rear_gap(&self) -> f32 {
        (2.0 * self.longest_stride).max(LEAST_REAR_GAP)
    }

    /// Lets these pairs of bodies be neighbours if they are near enough, whether or not the sweep finds them.
    pub(crate) fn set_further(&mut self, pairs: impl Iterator<Item = [usize; 2]>) {
        self.further.clear();
        for [body, other] in pairs {
            if self.sees(body, other) {
                self.further.push((body as u32, other as u32));
            }
        }
        self.further.sort_unstable();
        self.further.dedup();
    }

    /// The sweep's test, for one pair.
    fn sees(&self, body: usize, other: usize) -> bool {
        let view = self.views[body];
        let radii = view.radius() + self.swept_radius.max(self.views[other].radius());
        let ahead = sight_of_one(radii);
        let behind = radii + self.rear_gap();
        let centre = view.wish() * ((ahead - behind) / 2.0);
        self.views[other].offset_from(view).distance(centre) < (ahead + behind) / 2.0
    }
}
