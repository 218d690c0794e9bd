//! The lines at action points that serve one at a time, first come first served.

use std::collections::VecDeque;

use crowdc_compiler::ir::Progress;
use crowdc_motion::{Motion, PlaceId, Target};
use glam::DVec2;

use super::Doing;
use super::company::BEAT;
use super::errands::{Outcome, Turn};
use crate::orders::Level;
use crate::stage::{Destination, Handle};
use crate::world::World;

/// Between two people in a line, and between the point and the first, in metres.
const SPACING: f64 = 0.75;
const FIRST_GAP: f64 = 1.4;
/// One is in the line when it has come this near its end.
const JOINING: f64 = 1.5;
/// From this far off its end, one heads for that and not for the point.
const IN_SIGHT: f64 = 10.0;

#[derive(Default)]
pub struct Line {
    pub served: Option<Handle>,
    pub waiting: VecDeque<Handle>,
    /// Where each stands, from the front. More are laid out as they are needed.
    pub spots: Vec<DVec2>,
}

/// Points along a path, `SPACING` apart.
fn spots_along(path: &[[f64; 2]]) -> impl Iterator<Item = DVec2> {
    let legs = path.windows(2).flat_map(|leg| {
        let (from, to) = (DVec2::from(leg[0]), DVec2::from(leg[1]));
        let count = (from.distance(to) / SPACING).round() as usize;
        (1..=count).map(move |index| from.lerp(to, index as f64 / count as f64))
    });
    path.first().copied().map(DVec2::from).into_iter().chain(legs)
}

/// The spot that goes on most nearly straight, clear of walls and of the line itself.
fn next_spot(motion: &Motion, spots: &[DVec2], last: DVec2, direction: DVec2, gap: f64) -> DVec2 {
    // A line that keeps well off the walls has room to turn in a corner.
    const CLEARANCES: [f64; 2] = [0.9, 0.25];
    let turns = (0..16).map(|index| {
        f64::from((index + 1) / 2 * if index % 2 == 0 { 1 } else { -1 }) * std::f64::consts::FRAC_PI_8
    });
    let candidates =
        turns.map(|angle| last + DVec2::new(libm::cos(angle), libm::sin(angle)).rotate(direction) * gap);
    let is_free = |spot: &DVec2, clearance| {
        motion.fits(*spot, clearance)
            && motion.is_clear(last, *spot, 0.0)
            && spots.iter().all(|other| other.distance(*spot) > 0.9 * SPACING)
    };
    // Only a turn of up to a right angle is worth the wider berth.
    let within = |(clearance, turns)| candidates.clone().take(turns).find(|spot| is_free(spot, clearance));
    CLEARANCES.into_iter().zip([9, 16]).find_map(within).unwrap_or(last)
}

impl World {
    /// Without a `LINE` it runs back from the way that the served face, or toward `comer`.
    fn spot_in_line(&mut self, place: u32, rank: usize, comer: DVec2) -> DVec2 {
        let (motion, spots) = (&self.stage.motion, &mut self.crowd.lines[place as usize].spots);
        let (declared, point) =
            (&self.stage.program.scene.places[place as usize], motion.place_position(PlaceId(place)));
        while spots.len() <= rank {
            let drawn =
                declared.service.iter().flat_map(|service| spots_along(&service.line)).nth(spots.len());
            let spot = drawn.unwrap_or_else(|| match spots[..] {
                [] => {
                    let away = declared.orientation.map_or(comer - point, |facing| -DVec2::from(facing));
                    next_spot(motion, spots, point, away.normalize_or(DVec2::X), FIRST_GAP)
                }
                [only] => next_spot(motion, spots, only, (only - point).normalize_or(DVec2::X), SPACING),
                [.., before, last] => {
                    next_spot(motion, spots, last, (last - before).normalize_or(DVec2::X), SPACING)
                }
            });
            spots.push(spot);
        }
        spots[rank]
    }

    /// It is done when the member has been called, and has come to the point.
    pub(super) fn wait_for_turn(&mut self, turn: &mut Turn, place: u32) -> Outcome {
        let (agent, beat) = (turn.agent, self.next_beat(turn.group, BEAT));
        let position = self.stage.motion.position(agent.slot());
        let is_free = self.crowd.lines[place as usize].served.is_none();
        let doing = self.crowd.member(agent).doing;
        match doing {
            // One whom its machine takes elsewhere gives up its turn.
            _ if turn.level == Level::Goals && self.is_driven(agent) => {
                self.end_task(agent);
                Outcome::Until(beat)
            }
            Doing::Called { .. } => self.walk_alone(turn, place),
            Doing::InLine { rank: 0, .. } if is_free => {
                self.leave_line(agent, place);
                self.crowd.lines[place as usize].served = Some(agent);
                self.crowd.member(agent).doing = Doing::Called { place };
                self.walk_alone(turn, place)
            }
            _ if !self.stage.motion.can_reach(agent.slot(), Target::Place(PlaceId(place))) => Outcome::Failed,
            Doing::InLine { rank, .. } => {
                let spot = self.spot_in_line(place, rank as usize, position);
                match self.wish_for_spot(agent, spot) {
                    Some(wish) => _ = self.command(agent, turn.level, Some(wish)),
                    None => {
                        self.stand(turn);
                        let ahead = rank
                            .checked_sub(1)
                            .map(|rank| self.crowd.lines[place as usize].spots[rank as usize]);
                        self.face_toward(
                            agent,
                            ahead.unwrap_or(self.stage.motion.place_position(PlaceId(place))),
                        );
                    }
                }
                Outcome::Until(beat)
            }
            _ => self.come_to_line(turn, place, position, beat),
        }
    }

    fn walk_alone(&mut self, turn: &mut Turn, place: u32) -> Outcome {
        match self.walk(&mut Turn { company: &Default::default(), ..*turn }, place) {
            Outcome::Until(step) => Outcome::Until(step.min(self.next_beat(turn.group, BEAT))),
            ended => ended,
        }
    }

    fn come_to_line(&mut self, turn: &mut Turn, place: u32, position: DVec2, beat: u64) -> Outcome {
        let (agent, line) = (turn.agent, &self.crowd.lines[place as usize]);
        let (rank, is_empty) = (line.waiting.len(), line.waiting.is_empty() && line.served.is_none());
        let distance = self.stage.distance_to_place(position, place);
        let length = line
            .spots
            .get(rank)
            .or(line.spots.last())
            .map_or(0.0, |&end| self.stage.distance_to_place(end, place));
        self.crowd.member(agent).doing = Doing::Lining;
        let end =
            (!is_empty && distance <= length + IN_SIGHT).then(|| self.spot_in_line(place, rank, position));
        let progress =
            self.head_for(turn, end.map_or(Destination::Place(PlaceId(place)), Destination::Point));
        let end = end.unwrap_or(self.stage.motion.place_position(PlaceId(place)));
        if progress == Progress::Walking
            && !(position.distance(end) <= JOINING && self.stage.motion.is_clear(position, end, 0.0))
        {
            return Outcome::Until(beat);
        }
        self.crowd.lines[place as usize].waiting.push_back(agent);
        self.crowd.member(agent).doing = Doing::InLine { place, rank: rank as u32 };
        self.wait_for_turn(turn, place)
    }

    pub(super) fn leave_line(&mut self, agent: Handle, place: u32) {
        let line = &mut self.crowd.lines[place as usize];
        line.served.take_if(|served| *served == agent);
        line.waiting.retain(|&waiter| waiter != agent);
        for (rank, waiter) in (0..).zip(&line.waiting) {
            self.crowd.members[waiter.slot().0 as usize].doing = Doing::InLine { place, rank };
        }
    }
}
