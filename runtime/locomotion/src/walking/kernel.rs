//! Steering and pace, for a batch at once. Each lane is one body, so the width changes no sum.

use super::batch::{Batch, Rank};
use super::parameters::*;
use super::senses::{Senses, squeeze};
use crate::model::LONGEST_STRIDE;
use crate::simd::lanes::{Lanes, Vectors};
use crate::view::{View, Views};

/// What the members would do if there were no walls.
pub struct Proposal<L> {
    pub wish: Vectors<L>,
    pub urge: L,
    pub direction: Vectors<L>,
    pub stride: Vectors<L>,
    pub longest: L,
    pub senses: Senses<L>,
}

impl<L: Lanes> Batch<'_, L> {
    /// Updates the members' courses, paces, company and rivalry, and proposes their strides.
    #[inline(always)]
    pub fn propose(&mut self, views: &[View], rates: Rates) -> Proposal<L> {
        if self.length < L::WIDTH {
            self.counts[self.length..].fill(0);
        }
        let ranks = self.counts.into_iter().fold(0, u32::max) as usize;
        if self.ranks.len() < ranks {
            self.ranks.resize(ranks, Rank::zero());
        }
        let own = Views::<L>::fetch(views, |lane| self.members[lane]);
        let wish = own.wish();
        let has_wish = L::splat(0.0).below(wish.dot(wish));
        let top_speed = self.own.speed.max(self.own.pace);
        let longest = top_speed
            .scaled(HURRY)
            .max(L::splat(SHUFFLE))
            .scaled(rates.seconds)
            .min(L::splat(LONGEST_STRIDE));

        self.measure(views, ranks, own);
        let senses = self.sense(ranks, own, has_wish, longest);
        self.remember(&senses, rates);
        let direction = self.steer(wish, has_wish, &senses, rates);
        let most_change = top_speed.scaled(AGILITY).max(L::splat(ACCELERATION)).scaled(rates.seconds);
        let pace = self.choose_pace(ranks, wish, direction, &senses, most_change, rates);

        let left = wish.left();
        let sidling = senses.sidle.within(1.0).scaled(SIDLING) * own.frustration().clamped(0.0, 1.0);

        let jostle = Vectors::zero()
            .plus(senses.spring, L::splat(SPRING))
            .minus(wish, senses.wedged.scaled(BACKING))
            .plus(left, sidling)
            .no_longer_than(L::splat(JOSTLE));
        let before = self.own.velocity;
        let change = jostle.plus(direction, pace).minus(before, L::splat(1.0));
        let velocity = before.plus(change.no_longer_than(most_change), L::splat(1.0));
        let stride = self.slide(velocity.times(L::splat(rates.seconds)).no_longer_than(longest));
        Proposal { wish, urge: own.urge(), direction, stride, longest, senses }
    }

    /// Company rises at once and fades slowly. Rivalry changes slowly both ways.
    #[inline(always)]
    fn remember(&mut self, senses: &Senses<L>, rates: Rates) {
        let share = rates.seconds / MEMORY;
        let beside = senses.beside.scaled(COMPANY).min(L::splat(1.0));
        let company = self.own.company;
        self.own.company = faded(company + (beside - company).scaled(share)).max(beside);
        let rivalry = self.own.rivalry;
        let rivalry = rivalry + (senses.closing.scaled(RIVALRY) - rivalry).scaled(share);
        self.own.rivalry = faded(rivalry.within(1.0));
    }

    /// Turns each course toward the wish, bent sideways. Returns its direction.
    ///
    /// Nothing steers a body backward, which is why a dense crowd does not walk against its wish.
    #[inline(always)]
    fn steer(&mut self, wish: Vectors<L>, has_wish: L, senses: &Senses<L>, rates: Rates) -> Vectors<L> {
        let one = L::splat(1.0);
        let repulsion = senses.repulsion * self.own.spacing.scaled(REPULSION);
        let swerve = (self.own.swerve - repulsion).within(WIDEST_SWERVE);
        let swerve = swerve * self.own.remaining.min(one);
        let desire = wish.plus(wish.left(), swerve).times(one / (one + swerve * swerve).sqrt());

        let pace = self.own.pace;
        let turning = pace.scaled(TURNING).min(L::splat(LONGEST_TURN) / pace.max(one));
        let share = L::splat(rates.seconds) / (L::splat(rates.seconds) + turning.unless(self.is_urgent()));
        let course = self.own.course;
        let course = course.plus(desire.minus(course, one), share & has_wish);
        self.own.course = course;
        course.times(one / (course.dot(course) + L::splat(1e-9)).sqrt())
    }

    #[inline(always)]
    fn is_urgent(&self) -> L {
        L::splat(0.0).below(self.own.is_urgent)
    }

    #[inline(always)]
    fn choose_pace(
        &mut self,
        ranks: usize,
        wish: Vectors<L>,
        direction: Vectors<L>,
        senses: &Senses<L>,
        most_change: L,
        rates: Rates,
    ) -> L {
        let zero = L::splat(0.0);
        let one = L::splat(1.0);
        let is_urgent = self.is_urgent();
        let belt = self.own.belt;
        let per_metre = is_urgent.select(L::splat(1.0 / URGENT_ARRIVING), L::splat(1.0 / ARRIVING));
        let arriving = (self.own.remaining * per_metre).max(L::splat(LAST_STEPS));
        let free = self.own.speed.min(arriving + belt);

        let rivalry = self.own.rivalry.max(zero);
        let crowding = (self.own.density * (one - rivalry)).scaled(1.0 / CROWDED).unless(is_urgent);
        let crowding = (crowding * crowding) * (crowding * crowding);
        let among_others = L::splat(CREEP) + L::splat(1.0 - CREEP) / (one + crowding);
        let on_course = (one + self.own.course.dot(wish)).scaled(0.5).max(L::splat(BACKWARD_SPEED));
        let wanted = belt + (free - belt) * among_others * on_course;
        let wanted = wanted.min(self.pace_behind_leaders(ranks, direction).max(zero));

        let pace = self.own.pace;
        let toward_wanted = (wanted - pace).scaled(rates.seconds / BRAKING);
        let setting_off = (free - pace).scaled(rates.seconds / SETTING_OFF);
        let walking = pace + is_urgent.select(toward_wanted, toward_wanted.min(setting_off));
        let pace = zero.below(free).select(walking, pace - most_change).max(zero);
        let pace = faded(pace * (one - senses.wedged));
        self.own.pace = pace;
        pace
    }

    /// The highest pace that keeps the headway to all who are in the way.
    #[inline(always)]
    fn pace_behind_leaders(&self, ranks: usize, direction: Vectors<L>) -> L {
        let zero = L::splat(0.0);
        let one = L::splat(1.0);
        let company = self.own.company;
        let headway = L::splat(HEADWAY_ALONE) + company.scaled(HEADWAY_IN_COMPANY - HEADWAY_ALONE);
        let per_metre = self.own.speed.scaled((1.0 - TRUST) / USUAL_SPEED) / (headway * self.own.headway);
        let per_metre = per_metre.max(L::splat(1.0 / URGENT_HEADWAY) & self.is_urgent());
        let belt = self.own.belt;
        let remaining = self.own.remaining;
        // One who forces its way stops when it touches. It would otherwise pack a room until nobody could move.
        let standstill = L::splat(STANDSTILL).unless(self.is_urgent());

        let mut least = L::splat(f32::MAX);
        for rank in &self.ranks[..ranks] {
            let normal = rank.normal;
            let distance = rank.distance;
            let radii = rank.radii;
            let cone = rank.cone;
            let gap = distance - radii;
            let ahead = direction.dot(normal);
            let aside = direction.cross(normal) * distance / radii.scaled(LANE);
            let weight = (one - aside * aside).max(cone * ahead);
            let is_in_the_way = zero.below(ahead) & L::splat(1e-3).below(weight) & gap.below(remaining);

            let room = (gap + squeeze(radii) * standstill).max(zero);
            let leading = direction.dot(rank.velocity);
            // A rider counts on the belt to carry the one ahead along.
            let trusted = leading.scaled(TRUST) + leading.max(zero).min(belt).scaled(1.0 - TRUST);
            let allowed = room * per_metre / weight.max(L::splat(1e-3)) + trusted;
            least = is_in_the_way.unless(cone.below(zero)).select(least.min(allowed), least);
        }
        least
    }

    /// Takes away the part of each stride that goes too far toward a neighbour.
    #[inline(always)]
    fn slide(&self, mut stride: Vectors<L>) -> Vectors<L> {
        for &rank in &self.close[..self.close_length] {
            let rank = &self.ranks[usize::from(rank)];
            let normal = rank.normal;
            stride = stride.minus(normal, (stride.dot(normal) - rank.limit).max(L::splat(0.0)));
        }
        stride
    }

    /// Shortens each stride until it takes no more than half of any gap. Whatever the other does, they cannot
    /// meet.
    #[inline(always)]
    pub fn restrain(&self, stride: Vectors<L>) -> Vectors<L> {
        let mut share = L::splat(1.0);
        for &rank in &self.close[..self.close_length] {
            let rank = &self.ranks[usize::from(rank)];
            // The allowance keeps rounding from stopping one who slides along a neighbour.
            let limit = rank.limit + L::splat(1e-6);
            share = share.min(limit / stride.dot(rank.normal).max(limit));
        }
        // Adding zero turns -0 into 0. Its sign could otherwise tell who shared the batch.
        Vectors::zero().plus(stride, share)
    }
}

/// Zero, once a value has all but faded. Subnormal numbers are slow, and the sign of a zero may depend on the batch.
#[inline(always)]
pub fn faded<L: Lanes>(value: L) -> L {
    value.unless(value.abs().below(L::splat(1e-12)))
}
