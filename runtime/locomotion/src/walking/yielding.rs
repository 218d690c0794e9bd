//! Who makes way for whom.
//!
//! Every body has an urge. One that is pressed by a greater urge steps aside, and presses in turn with that
//! urge less one, so that room is made through a packed crowd or down a passage that is too narrow for two.

use glam::Vec2;

use super::parameters::*;
use super::progress::Tracks;
use super::senses::Senses;
use super::wish::own_wish;
use crate::gait::Passing;
use crate::simd::lanes::Lanes;
use crate::view::{View, Want};
use crate::walker::{Flags, Mode, Retreat, Walker};

/// The urge of one who walks, and so the most bodies that it can move in a chain. Other walkers ignore it.
pub const WALKING: u16 = 127;
/// The urge of one who goes back to its spot. It presses on nobody.
pub const RETURNING: u16 = 1;
/// One who makes way leans back toward its spot, by this much for each metre that it has been moved.
const HOMESICKNESS: f32 = 1.5;
/// The frustration that it takes to begin to insist.
const BLOCKED_FOR_GOOD: f32 = 3.0;
/// Seniority is in seconds, and makes the upper eight bits of an urge.
const RANKS_PER_SECOND: f32 = 2.0;
const RANKS_PER_ATTEMPT: u16 = 8;
const TOP_RANK: f32 = 126.0;
/// Is added to the rank of one who has precedence.
const RANKS_OF_PRECEDENCE: u16 = 127;
const LEAST_PRECEDENCE: u16 = (RANKS_OF_PRECEDENCE + 1) * (WALKING + 1);
/// Those who leave a crowded point go before all who want to get to it, as at the door of a lift.
const LEAVING: u16 = 255 * (WALKING + 1) + 32;

/// What a body has felt of its neighbours in this stride.
pub struct Encounter<'a> {
    pub own: View,
    pub neighbours: &'a [u32],
    pub views: &'a [View],
    pub wants: &'a [Want],
    /// The greatest urge that is near enough to press.
    pub pressure: u16,
    pub is_opposed: bool,
}

/// The body's own urge. Of those who insist, the one that has done so longest goes first.
#[inline(always)]
pub fn own_urge(walker: &Walker, wants_to_move: bool) -> u16 {
    if !wants_to_move {
        0
    } else if walker.insisting > 0.0 {
        let lowest = 1 + RANKS_OF_PRECEDENCE * u16::from(walker.flags.has(Flags::PRECEDENCE));
        ((walker.seniority * RANKS_PER_SECOND) as u16 + lowest) * (WALKING + 1) + WALKING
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

/// A mask of the bodies for which `contend` could change anything, apart from those that have precedence.
#[inline(always)]
pub fn may_contend<L: Lanes>(making_way: L, tracks: &Tracks<L>, senses: &Senses<L>) -> L {
    let zero = L::splat(0.0);
    let threshold = zero.below(tracks.speed).select(L::splat(WALKING.into()), L::splat(1.0));
    zero.below(making_way)
        | zero.below(tracks.insisting)
        | senses.is_opposed.unless(tracks.stalled.below(L::splat(PATIENCE_WITH_STANDERS)))
        | threshold.below(senses.pressure)
}

/// Decides whether a body makes way or insists, from the next stride on.
#[inline(never)]
pub fn contend(walker: &mut Walker, encounter: &Encounter, seconds: f32) {
    let remaining = walker.nudge.length();
    if remaining > seconds {
        walker.nudge *= 1.0 - seconds / remaining;
    } else {
        walker.nudge = Vec2::ZERO;
        walker.pressure = 0;
    }
    let wish = own_wish(walker, 1.0 / seconds).0;
    let holds_a_passage = walker.flags.has(Flags::PRECEDENCE) && walker.flags.has(Flags::PASSING);
    if holds_a_passage && encounter.pressure > WALKING && walker.insisting <= 0.0 && walker.pressure == 0 {
        // All wait for it, so it must not let itself be swept away.
        walker.give_right_of_way();
    }
    if encounter.pressure > if wish == Vec2::ZERO { 1 } else { WALKING } {
        respond(walker, wish, encounter);
    }

    let was_insisting = walker.insisting > 0.0;
    let has_precedence = walker.flags.has(Flags::PRECEDENCE);
    let has_asked = was_insisting || walker.stalled >= PATIENCE_WITH_STANDERS;
    let blocker = if has_asked && encounter.is_opposed { standing_blocker(wish, encounter) } else { None };
    if let Some((offset, Want { is_firm: true, .. })) = blocker
        && walker.stalled >= PATIENCE_WITH_STANDERS
        && walker.pressure == 0
    {
        get_past(walker, wish, offset);
    }
    let has_waited = match has_precedence {
        _ if blocker.is_some() => true,
        // Those who wait beside an exit head across it, and do not count as opposed.
        true => (encounter.is_opposed || encounter.pressure > 0) && walker.stalled >= BRIEF_PATIENCE,
        // One who has queued long has not yet been blocked by the first who comes across its way.
        false => {
            let is_blocked = was_insisting
                || walker.gait.frustration >= BLOCKED_FOR_GOOD
                || walker.stalled >= PATIENCE + BOUT;
            encounter.is_opposed && walker.stalled >= PATIENCE && is_blocked
        }
    };
    let must_insist = has_waited && walker.pressure == 0;
    walker.insisting = if must_insist { INSISTING } else { (walker.insisting - seconds).max(0.0) };
    // The other may have no room to yield in, so one who gets nowhere by insisting lets it have a turn.
    if walker.stalled >= PATIENCE + BOUT && lot(walker, BOUT).is_multiple_of(2) {
        walker.insisting = 0.0;
    }
    let is_hindered =
        walker.insisting <= 0.0 && walker.gait.pace < 0.8 * walker.speed && walker.stalled < BRIEF_PATIENCE;
    walker.seniority += if is_hindered { seconds * walker.gait.pace / walker.speed } else { seconds };
    if walker.insisting <= 0.0 {
        // While it has precedence, its seniority is how far it has walked freely, in seconds at its own speed.
        let is_free = has_precedence && !was_insisting && walker.pressure == 0;
        if is_free && walker.seniority >= PRECEDENCE {
            walker.flags.set(Flags::PRECEDENCE, false);
        }
        if !is_free || walker.seniority >= PRECEDENCE {
            walker.seniority = 0.0;
        }
    } else if !was_insisting || walker.seniority * RANKS_PER_SECOND >= TOP_RANK {
        // Two who begin together must not stay level.
        walker.seniority = f32::from(lot(walker, 1.0)) / 128.0;
        if holds_a_passage {
            walker.seniority += HEAD_START;
        }
    }
}

/// The next attempt to pass a firm body at that offset.
fn get_past(walker: &mut Walker, wish: Vec2, offset: Vec2) {
    if walker.gait.passing == Passing::Nobody {
        let across = offset.perp().normalize_or_zero();
        walker.nudge = if wish.perp_dot(offset) < 0.0 { -across } else { across } * CHANGING_SIDES;
        walker.pressure = WALKING - 1;
        walker.gait.passing = Passing::OnTheOtherSide;
    } else {
        walker.gait.passing = Passing::Edging;
    }
}

/// The offset to the nearest who stands in the body's way, if nobody walks before the body or beside it.
fn standing_blocker(wish: Vec2, encounter: &Encounter) -> Option<(Vec2, Want)> {
    let own = encounter.own;
    let mut nearest = (PRESSING_GAP, None);
    for &index in encounter.neighbours {
        let other = encounter.views[index as usize];
        let want = encounter.wants[index as usize];
        let offset = other.offset_from(own);
        let gap = offset.length() - own.radius() - other.radius();
        let ahead = wish.dot(offset.normalize_or_zero());
        if !want.is_idle && gap < COMPANY_GAP && ahead > -0.5 {
            return None;
        }
        if gap < nearest.0 && ahead > 0.3 {
            nearest = (gap, Some((offset, want)));
        }
    }
    nearest.1
}

/// For a body that is passing firm ones: takes those off the list of its neighbours if it is edging, and returns how
/// many are left.
#[cold]
#[inline(never)]
pub fn go_on_passing(
    walker: &mut Walker,
    own: View,
    list: &mut [u32],
    views: &[View],
    wants: &[Want],
) -> usize {
    let is_edging = walker.gait.passing == Passing::Edging;
    let range = own.radius() + if is_edging { FACING_GAP } else { COMPANY_GAP };
    let mut is_past = true;
    let mut kept = 0;
    for at in 0..list.len() {
        let index = list[at];
        let other = views[index as usize];
        let is_firm = wants[index as usize].is_firm;
        is_past &= !is_firm || other.offset_from(own).length() > range + other.radius();
        list[kept] = index;
        kept += usize::from(!(is_firm && is_edging));
    }
    if is_past || !own.has_wish() {
        walker.gait.passing = Passing::Nobody;
    }
    kept
}

impl Walker {
    /// Has the body insist at once, and before those who only have waited long.
    pub fn give_right_of_way(&mut self) {
        if self.insisting <= 0.0 || self.seniority < HEAD_START {
            self.seniority = HEAD_START + f32::from(lot(self, 1.0)) / 128.0;
        }
        self.insisting = INSISTING;
        self.stop_making_way();
    }

    /// Has the body go that way for a moment, out of a passage that is too narrow for two.
    pub fn back_out(&mut self, direction: Vec2) {
        self.nudge = direction * BACKING_OUT;
        self.pressure = LEAVING;
        self.insisting = 0.0;
    }

    pub fn is_backing_out(&self) -> bool {
        self.pressure == LEAVING
    }
}

/// Makes a body leave the path of something that nobody can resist.
pub fn step_aside(walker: &mut Walker, direction: Vec2) {
    walker.gait.displacement = Vec2::ZERO;
    walker.nudge = direction * YIELDING;
    walker.pressure = LEAVING;
}

/// One who has long insisted in vain tries to the left and the right of its way as well.
#[cold]
pub fn cast_about(walker: &Walker, wish: Vec2) -> Vec2 {
    if walker.stalled < PATIENCE + BOUT / 2.0 {
        return wish;
    }
    let side = [0.0, 0.0, 1.0, -1.0][usize::from(lot(walker, INSISTING) % 4)];
    (wish + wish.perp() * (1.5 * side)).normalize_or_zero()
}

/// A number of the body's own, drawn anew each time that it has been stalled for another period.
fn lot(walker: &Walker, period: f32) -> u8 {
    let mixed = (walker.id_hash() ^ (walker.stalled / period) as u32).wrapping_mul(0x85eb_ca6b);
    ((mixed ^ mixed >> 15).wrapping_mul(0xc2b2_ae35) >> 24) as u8
}

/// Lets the most urgent of those who press on a body move it aside.
fn respond(walker: &mut Walker, wish: Vec2, encounter: &Encounter) {
    let (own, urge) = (encounter.own, own_urge(walker, wish != Vec2::ZERO));
    let mut greatest = urge.max(1).max(walker.pressure.saturating_sub(1));
    for &index in encounter.neighbours {
        let other = encounter.views[index as usize];
        if other.urge() <= WALKING && wish != Vec2::ZERO || other.urge() <= 1 {
            continue;
        }
        let offset = own.offset_from(other);
        let radii = own.radius() + other.radius();
        let push = other.wish();
        let distance = offset.length();
        if distance > radii + PRESSING_GAP {
            continue;
        }
        if is_yielding(other) && other.urge() < urge && wish.dot(offset) < 0.0 {
            walker.insisting = INSISTING;
        }
        let is_in_its_way = push.dot(offset) > 0.0 && push.perp_dot(offset).abs() < radii;
        // Only one who goes the same way need not yield to precedence.
        let is_against_it = push.dot(wish) < if other.urge() > LEAST_PRECEDENCE { 0.8 } else { 0.1 };
        if other.urge() > greatest && is_in_its_way && is_against_it {
            greatest = other.urge();
            let want = encounter.wants[index as usize];
            let shares_goal = want.goal_digest == walker.goal_digest && !walker.is_escaping;
            // One who has precedence, or whom a belt or a closed place puts here, needs the spot for good.
            let needs_spot = other.urge() >= LEAST_PRECEDENCE || want.is_idle && !is_yielding(other);
            make_way(walker, other, offset / distance, shares_goal, needs_spot);
        }
    }
    if walker.pressure > 0 {
        walker.insisting = 0.0;
    }
}

/// Whether the urge is one that was passed on.
fn is_yielding(view: View) -> bool {
    view.urge() & WALKING != WALKING
}

/// `away` points from the one who presses.
fn make_way(walker: &mut Walker, presser: View, away: Vec2, shares_goal: bool, needs_spot: bool) {
    let urge = presser.urge();
    let push = presser.wish();
    let near_side = if push.perp_dot(away) < 0.0 { -push.perp() } else { push.perp() };
    // If the near side has not helped one who insists, going ahead of it on its left or its right may.
    let rank = (urge / (WALKING + 1)).saturating_sub(1) % RANKS_OF_PRECEDENCE;
    let attempt = if urge > LEAVING - WALKING { 0 } else { rank / RANKS_PER_ATTEMPT % 3 };
    let aside =
        [away + near_side * 0.7, push + push.perp() * 0.7, push - push.perp() * 0.7][usize::from(attempt)];
    // An urge that has run down must not pass for the rank below.
    let passed_on = if urge & WALKING == 0 { 1 } else { urge - 1 };
    let (direction, seconds, pressure) = match walker.retreat {
        Retreat::Onward if shares_goal => (aside + walker.aim.as_vec2() * 1.5, RETREATING, passed_on),
        Retreat::Outward if shares_goal && !is_yielding(presser) => {
            let outward = (walker.position - walker.aim).as_vec2().normalize_or_zero();
            (aside + outward * 2.5, RETREATING, LEAVING)
        }
        _ => (aside, YIELDING, passed_on),
    };
    let may_return = walker.mode == Mode::Stand && !walker.is_escaping && !walker.flags.has(Flags::HELD);
    let gait = &mut walker.gait;
    if may_return && !needs_spot && seconds == YIELDING {
        gait.timer = YIELDING + RETURN_DELAY;
        if gait.displacement == Vec2::ZERO {
            // Any displacement but zero says that there is a spot to go back to.
            gait.displacement = away * 1e-4;
        }
    } else {
        gait.displacement = Vec2::ZERO;
    }
    let pull = if urge <= WALKING { gait.displacement * HOMESICKNESS } else { Vec2::ZERO };
    walker.nudge = (direction - pull).normalize_or_zero() * seconds;
    walker.pressure = pressure;
}
