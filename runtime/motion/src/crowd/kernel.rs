//! Avoidance between bodies, for eight of them at once. Each lane is one body, so the width changes no sum.

use super::grid::UNITS_PER_METRE;
use super::lanes::{Lanes, Vectors, WIDTH};
use super::model::*;
use super::neighbours::{List, MOST_NEIGHBOURS};
use super::view::{RADIUS_UNITS, View, WISH_UNITS};

/// In any unit, further than any neighbour: where those lie that are not there.
const FAR: f32 = 1e18;

type Column = [f32; WIDTH];

/// Up to eight bodies, with their neighbours.
pub struct Batch {
    pub length: usize,
    pub members: [u32; WIDTH],
    pub counts: [u32; WIDTH],
    pub lists: [List; WIDTH],
    pub speed: Column,
    pub impatience: Column,
    pub course: [Column; 2],
    /// Toward the nearest wall, as long as the body feels it.
    pub wall: [Column; 2],
    /// Each member's first neighbour, then each one's second, and so on.
    ranks: [Rank; MOST_NEIGHBOURS + 1],
    /// The ranks in which somebody is near enough to limit a stride.
    close: [u16; MOST_NEIGHBOURS + 1],
    close_length: usize,
}

#[derive(Copy, Clone, Default)]
#[repr(align(32))]
struct Rank {
    normal: [Column; 2],
    distance: Column,
    /// Of the two together.
    radii: Column,
    wish: [Column; 2],
    urge: Column,
    /// How far to the side the neighbour may be and still be in the way: nothing, for a follower.
    lane: Column,
    /// How far the body may move toward this neighbour. Only close ranks have it.
    limit: Column,
}

/// What the members would do if there were no walls.
pub struct Proposal<L> {
    pub wish: Vectors<L>,
    pub direction: Vectors<L>,
    pub stride: Vectors<L>,
    pub longest: L,
    /// The greatest urge among the neighbours that are near enough to press.
    pub pressure: L,
    /// A mask: somebody near stands in the way or comes against it.
    pub is_opposed: L,
}

/// What the members feel of all their neighbours together.
struct Senses<L> {
    repulsion: Vectors<L>,
    /// Toward the right.
    sidestep: L,
    overlap: Vectors<L>,
    is_touched: L,
    pressure: L,
    is_opposed: L,
}

impl Batch {
    pub fn new() -> Box<Batch> {
        Box::new(Batch {
            length: 0,
            members: [0; WIDTH],
            counts: [0; WIDTH],
            lists: [[0; _]; WIDTH],
            speed: [0.0; WIDTH],
            impatience: [0.0; WIDTH],
            course: [[0.0; WIDTH]; 2],
            wall: [[0.0; WIDTH]; 2],
            ranks: [Rank::default(); _],
            close: [0; _],
            close_length: 0,
        })
    }

    /// Updates the courses, and proposes strides.
    #[inline(always)]
    pub fn propose<L: Lanes>(&mut self, views: &[View], tick: Tick) -> Proposal<L> {
        let (zero, one) = (L::splat(0.0), L::splat(1.0));
        if self.length < WIDTH {
            self.counts[self.length..].fill(0);
        }
        let ranks = self.counts.into_iter().fold(0, u32::max) as usize;
        let own = fetch::<L>(views, self.members);
        let wish = unpack_wish(own[2]);
        let (speed, impatience) = (L::load(&self.speed), L::load(&self.impatience));
        let longest =
            speed.scaled(HURRY).max(L::splat(SHUFFLE)).scaled(tick.seconds).min(L::splat(LONGEST_STRIDE));
        self.measure(views, ranks, own);
        let senses = self.sense(ranks, wish, own[3].high_half(), longest);

        // The impatient back away from those they touch, which breaks the arches that form at doors.
        let forward = one - (impatience.scaled(2.0) & senses.is_touched);
        let right = Vectors { x: wish.y, y: zero - wish.x };
        let desire =
            wish.times(forward).minus(senses.repulsion, L::splat(REPULSION)).plus(right, senses.sidestep);
        let wall = Vectors::load(&self.wall);
        let desire = desire.minus(wall, desire.dot(wall).max(zero));
        let course = Vectors::<L>::load(&self.course).times(L::splat(1.0 - tick.turning));
        let course = course.plus(desire.no_longer_than(one), L::splat(tick.turning));
        self.course = course.to_arrays();
        let resolve = course.dot(course).sqrt();
        let direction = course.times(one / resolve.max(L::splat(1e-9)));

        let on_course =
            L::splat(DEFLECTED_SPEED) + direction.dot(wish).max(zero).scaled(1.0 - DEFLECTED_SPEED);
        let pace =
            self.gap_ahead(ranks, direction).max(zero).scaled(1.0 / HEADWAY).min(speed * resolve * on_course);
        let stride = direction.times(pace.scaled(tick.seconds)).plus(senses.overlap, L::splat(tick.spring));
        let stride = self.slide(stride.no_longer_than(longest));
        Proposal {
            wish,
            direction,
            stride,
            longest,
            pressure: senses.pressure,
            is_opposed: senses.is_opposed,
        }
    }

    /// Finds where each neighbour lies. As a short loop of its own, its roots and divisions overlap in the processor.
    #[inline(always)]
    fn measure<L: Lanes>(&mut self, views: &[View], ranks: usize, own: [L; 4]) {
        let (one, radius) = (L::splat(1.0), own[3].low_half());
        let mut remaining = L::load_words(&self.counts).to_float();
        for rank in 0..ranks.min(MOST_NEIGHBOURS) {
            let mut indices = [0; WIDTH];
            for (index, list) in indices.iter_mut().zip(&self.lists) {
                *index = list[rank];
            }
            let other = fetch::<L>(views, indices);
            let is_absent = remaining.below(one);
            remaining = remaining - one;
            let mut offset = Vectors { x: other[0].words_minus(own[0]), y: other[1].words_minus(own[1]) };
            let mut squared = offset.dot(offset);
            let coincides = squared.below(one).unless(is_absent);
            if coincides.bits() != 0 {
                offset = part(
                    offset,
                    coincides,
                    L::load_words(&indices).words_minus(L::load_words(&self.members)),
                );
                squared = offset.dot(offset);
            }
            let units = squared.max(L::splat(FAR * FAR) & is_absent).sqrt();
            let rank = &mut self.ranks[rank];
            rank.normal = offset.times(one / units).to_arrays();
            rank.distance = units.scaled(1.0 / UNITS_PER_METRE).to_array();
            rank.radii = (radius + other[3].low_half()).scaled(1.0 / RADIUS_UNITS).to_array();
            rank.wish = unpack_wish(other[2]).to_arrays();
            rank.urge = other[3].high_half().to_array();
        }
    }

    #[inline(always)]
    fn sense<L: Lanes>(&mut self, ranks: usize, wish: Vectors<L>, own_urge: L, longest: L) -> Senses<L> {
        let (zero, one) = (L::splat(0.0), L::splat(1.0));
        let patience = one - L::load(&self.impatience);
        let follower_share = patience.scaled(FOLLOWER_SHARE);
        let close_gap = longest.scaled(2.02).max(L::splat(PRESSING_GAP));
        let mut senses = Senses {
            repulsion: Vectors::zero(),
            sidestep: zero,
            overlap: Vectors::zero(),
            is_touched: zero,
            pressure: zero,
            is_opposed: zero,
        };
        let mut close_length = 0;
        for (number, rank) in self.ranks[..ranks].iter_mut().enumerate() {
            let (normal, other_wish) = (Vectors::<L>::load(&rank.normal), Vectors::load(&rank.wish));
            let (distance, radii, urge) =
                (L::load(&rank.distance), L::load(&rank.radii), L::load(&rank.urge));
            let gap = distance - radii;
            let (agreement, ahead) = (wish.dot(other_wish), normal.dot(wish));
            let is_follower = L::splat(-0.5).below(agreement) & (ahead + normal.dot(other_wish)).below(zero);
            let must_yield = urge.below(own_urge);
            rank.lane = radii.scaled(LANE).unless(is_follower).to_array();

            // Powers of a falling line stand in for exponentials: they are exact everywhere, and end at zero.
            let fade = (one - gap.scaled(1.0 / FADE)).max(zero).min(L::splat(1.1));
            let slow_fade = fade * fade;
            let fast_fade = (slow_fade * slow_fade) * (slow_fade * slow_fade);
            let share = is_follower.select(follower_share, must_yield.select(patience, one));
            senses.repulsion = senses.repulsion.plus(normal, fast_fade * share);

            let oncoming = (zero - agreement).max(L::splat(STANDING_ONCOMING) & urge.below(one));
            let meeting = oncoming * ahead.max(zero);
            let is_on_the_right = (wish.cross(normal) * distance).below(L::splat(-KEEP_RIGHT));
            senses.sidestep = senses.sidestep + ((meeting * slow_fade) | (L::splat(-0.0) & is_on_the_right));

            if gap.below(close_gap).bits() != 0 {
                let squeeze = radii.scaled(SQUEEZE).min(L::splat(MOST_SQUEEZE));
                // Only bodies that were put on each other overlap this much. Limits from all sides would freeze a heap.
                let is_heaped = (gap + squeeze.scaled(1.25)).below(zero);
                rank.limit = (gap + squeeze).scaled(0.5).max(L::splat(FAR) & is_heaped).to_array();
                let is_pressing = gap.below(L::splat(PRESSING_GAP));
                senses.overlap = senses.overlap.plus(normal, gap.min(zero));
                senses.is_touched = senses.is_touched | gap.below(zero).unless(is_follower | must_yield);
                senses.pressure = senses.pressure.max(urge & is_pressing);
                senses.is_opposed = senses.is_opposed | (is_pressing & L::splat(0.1).below(meeting));
                self.close[close_length & MOST_NEIGHBOURS] = number as u16;
                close_length += 1;
            }
        }
        self.close_length = close_length;
        senses.sidestep = senses.sidestep.scaled(SIDESTEP);
        senses
    }

    /// The gap to the nearest one who is in the way.
    #[inline(always)]
    fn gap_ahead<L: Lanes>(&self, ranks: usize, direction: Vectors<L>) -> L {
        let mut least = L::splat(FAR);
        for rank in &self.ranks[..ranks] {
            let normal = Vectors::<L>::load(&rank.normal);
            let distance = L::load(&rank.distance);
            let aside = direction.cross(normal).abs() * distance;
            let is_in_the_way = L::splat(0.0).below(direction.dot(normal)) & aside.below(L::load(&rank.lane));
            least = least.min(is_in_the_way.select(distance - L::load(&rank.radii), L::splat(FAR)));
        }
        least
    }

    /// Takes away the part of each stride that goes too far toward a neighbour.
    #[inline(always)]
    fn slide<L: Lanes>(&self, mut stride: Vectors<L>) -> Vectors<L> {
        for &rank in &self.close[..self.close_length] {
            let rank = &self.ranks[usize::from(rank) & MOST_NEIGHBOURS];
            let normal = Vectors::load(&rank.normal);
            stride = stride.minus(normal, (stride.dot(normal) - L::load(&rank.limit)).max(L::splat(0.0)));
        }
        stride
    }

    /// Shortens each stride until it takes no more than half of any gap. Whatever the other does, they cannot meet.
    #[inline(always)]
    pub fn restrain<L: Lanes>(&self, stride: Vectors<L>) -> Vectors<L> {
        let mut share = L::splat(1.0);
        for &rank in &self.close[..self.close_length] {
            let rank = &self.ranks[usize::from(rank) & MOST_NEIGHBOURS];
            // The allowance keeps rounding from stopping one who slides along a neighbour.
            let limit = L::load(&rank.limit) + L::splat(1e-6);
            share = share.min(limit / stride.dot(Vectors::load(&rank.normal)).max(limit));
        }
        // Adding zero turns -0 into 0. Its sign could otherwise tell who shared the batch.
        Vectors::zero().plus(stride, share)
    }
}

/// Lanes that are not in use may hold any index.
#[inline(always)]
fn fetch<L: Lanes>(views: &[View], indices: [u32; WIDTH]) -> [L; 4] {
    let mut fetched = [&views[0]; WIDTH];
    for lane in 0..WIDTH {
        fetched[lane] = &views[(indices[lane] as usize).min(views.len() - 1)];
    }
    L::transpose(fetched)
}

#[inline(always)]
fn unpack_wish<L: Lanes>(word: L) -> Vectors<L> {
    Vectors { x: word.low_half(), y: word.high_half() }.times(L::splat(1.0 / WISH_UNITS))
}

/// Gives two bodies on one spot opposite offsets, which vary from pair to pair so that a heap spreads out.
#[inline(always)]
fn part<L: Lanes>(offset: Vectors<L>, coincides: L, places_apart: L) -> Vectors<L> {
    let sign = places_apart & L::splat(-0.0);
    let slant = (L::splat(3.0) - places_apart.abs()).max(L::splat(-3.0)) * (L::splat(1.0) | sign);
    Vectors { x: coincides.select(L::splat(2.0) | sign, offset.x), y: coincides.select(slant, offset.y) }
}
