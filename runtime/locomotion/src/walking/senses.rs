//! The near look: what the bodies of a batch feel of their neighbours in each substep.

use crowdc_geometry::fixed_point::UNITS_PER_METRE;

use super::batch::{Batch, FAR};
use super::parameters::*;
use super::yielding::WALKING;
use crate::grid::sweep::MOST_NEIGHBOURS;
use crate::simd::lanes::{Lanes, Vectors};
use crate::view::{View, Views};

/// What the members feel of all their neighbours together. Sideways is positive to the left.
pub struct Senses<L> {
    /// The side on which the near neighbours are.
    pub repulsion: L,
    /// How much of them walks beside the body, and how much their courses close in on its own.
    pub beside: L,
    pub closing: L,
    /// A mask: somebody is within `COMPANY_GAP`.
    pub is_among_others: L,
    /// Away from those whom the body overlaps, in metres.
    pub spring: Vectors<L>,
    /// From 0 to 1.
    pub wedged: L,
    /// A mask: somebody who is opposed is right in front. `sidle` is the side on which to get past.
    pub is_faced: L,
    pub sidle: L,
    /// The greatest urge among the neighbours that are near enough to press.
    pub pressure: L,
    /// A mask: somebody near enough to press stands in the way or comes against it.
    pub is_opposed: L,
}

#[inline(always)]
pub fn squeeze<L: Lanes>(radii: L) -> L {
    radii.scaled(SQUEEZE).min(L::splat(MOST_SQUEEZE))
}

impl<L: Lanes> Batch<'_, L> {
    /// Finds where each neighbour lies. As a short loop of its own, its roots and divisions overlap in the
    /// processor.
    #[inline(always)]
    pub fn measure(&mut self, views: &[View], ranks: usize, own: Views<L>) {
        let one = L::splat(1.0);
        let radius = own.radius();
        let mut remaining = L::load_words(&self.counts).to_float();
        for rank in 0..ranks.min(MOST_NEIGHBOURS) {
            let lists = &*self.lists;
            let other = Views::<L>::fetch(views, |lane| lists[lane][rank]);
            let is_absent = remaining.below(one);
            remaining = remaining - one;
            let mut offset = other.units_from(own);
            let mut squared = offset.dot(offset);
            let coincides = squared.below(one).unless(is_absent);
            if coincides.bits() != 0 {
                let indices = lists.each_ref().map(|list| list[rank]);
                let ranks_apart = L::load_words(&indices).words_minus(L::load_words(&self.members));
                offset = part(offset, coincides, ranks_apart);
                squared = offset.dot(offset);
            }
            let units = squared.max(L::splat(FAR * FAR) & is_absent).sqrt();
            let rank = &mut self.ranks[rank];
            rank.normal = offset.times((one / units).unless(is_absent));
            rank.distance = units.scaled(1.0 / UNITS_PER_METRE);
            rank.radii = radius + other.radius();
            rank.wish = other.wish();
            rank.urge = other.urge();
            rank.velocity = other.velocity();
            rank.course = other.course();
            rank.frustration = other.frustration();
        }
    }

    #[inline(always)]
    pub fn sense(&mut self, ranks: usize, own: Views<L>, has_wish: L, longest: L) -> Senses<L> {
        let zero = L::splat(0.0);
        let one = L::splat(1.0);
        let wish = own.wish();
        let course = own.course();
        let close_gap = longest.scaled(2.02).max(L::splat(FACING_GAP));
        let mut senses = Senses {
            repulsion: zero,
            beside: zero,
            closing: zero,
            is_among_others: zero,
            spring: Vectors::zero(),
            wedged: zero,
            is_faced: zero,
            sidle: zero,
            pressure: zero,
            is_opposed: zero,
        };
        let mut close_length = 0;
        for (number, rank) in self.ranks[..ranks].iter_mut().enumerate() {
            let normal = rank.normal;
            let other_wish = rank.wish;
            let distance = rank.distance;
            let radii = rank.radii;
            let frustration = rank.frustration;
            let gap = distance - radii;
            let agreement = wish.dot(other_wish);
            let ahead = normal.dot(wish);
            let aside = wish.cross(normal);
            let is_opposed = frustration.below(zero) | agreement.below(L::splat(OPPOSED));
            let is_follower = (ahead + normal.dot(other_wish)).below(zero).unless(is_opposed);
            rank.cone = is_follower.select(L::splat(-1.0), L::splat(CONE).unless(is_opposed));

            let fade = (L::splat(REPULSION_GAP) - gap).max(zero).scaled(1.0 / (REPULSION_GAP + 0.08));
            senses.repulsion = senses.repulsion + fade * fade * aside;
            let nearness = (L::splat(COMPANY_GAP) - gap).max(zero);
            senses.is_among_others = senses.is_among_others | zero.below(nearness);
            senses.beside = senses.beside + (nearness * aside * aside).unless(is_opposed);
            let converging = course.minus(rank.course, one);
            let weight = one + converging.dot(converging).scaled(ONCOMING);
            senses.closing = senses.closing + nearness * weight * normal.dot(converging);

            if gap.below(close_gap).bits() != 0 {
                let squeeze = squeeze(radii);
                // Only bodies that were put on each other overlap this much. Limits from all sides would
                // freeze a heap.
                let is_heaped = (gap + squeeze.scaled(1.25)).below(zero);
                rank.limit = (gap + squeeze).scaled(0.5).max(L::splat(FAR) & is_heaped);

                let urge = rank.urge;
                // Of any two, at most one takes the other lightly. Otherwise both could stay wedged in a gate.
                let is_calmer = frustration.below(own.frustration()).unless(own.urge().below(urge));
                let gives_way = is_opposed & (is_calmer | urge.below(own.urge()));
                let is_soft = ((is_follower | gives_way) & has_wish).unless(is_heaped);
                let depth = (gap + (squeeze.scaled(TOUCHING) & has_wish)).min(zero);
                senses.spring =
                    senses.spring.plus(normal, is_soft.select(depth.scaled(FOLLOWER_SPRING), depth));
                // A heap that is pressed into one line along a wall must leave the wall to spread.
                senses.spring = senses.spring.plus(self.own.wall, (gap + squeeze).min(zero));
                let wedged = (zero - gap - squeeze.scaled(WEDGED)) / squeeze.scaled(TOUCHING);
                senses.wedged = senses.wedged.max(wedged.min(one).unless(is_soft));

                let is_faced = is_opposed & gap.below(L::splat(FACING_GAP)) & zero.below(ahead);
                senses.is_faced = senses.is_faced | is_faced;
                let side = (aside * distance + L::splat(0.05)).scaled(10.0).within(1.0);
                senses.sidle = senses.sidle - ((ahead * side) & is_faced);

                let is_pressing = gap.below(L::splat(PRESSING_GAP));
                senses.pressure = senses.pressure.max(urge & is_pressing);
                let is_in_the_way = L::splat(0.1).below((zero - agreement).max(zero) * ahead)
                    | (urge.below(L::splat(WALKING.into())) & L::splat(0.3).below(ahead));
                senses.is_opposed = senses.is_opposed | (is_pressing & is_in_the_way);
                self.close[close_length & MOST_NEIGHBOURS] = number as u16;
                close_length += 1;
            }
        }
        self.close_length = close_length;
        senses
    }
}

/// Gives two bodies on one spot opposite offsets, which vary from pair to pair so that a heap spreads out.
#[inline(always)]
fn part<L: Lanes>(offset: Vectors<L>, coincides: L, ranks_apart: L) -> Vectors<L> {
    let sign = ranks_apart & L::splat(-0.0);
    let slant = (L::splat(3.0) - ranks_apart.abs()).max(L::splat(-3.0)) * (L::splat(1.0) | sign);
    Vectors { x: coincides.select(L::splat(2.0) | sign, offset.x), y: coincides.select(slant, offset.y) }
}
