//! Walking together: flocks, leaders and formations.

use std::f64::consts::TAU;

use crowdc_compiler::crowd::Formation;
use glam::DVec2;

use super::errands::Turn;
use super::{Doing, Layer, NEVER};
use crate::orders::{Level, Wish};
use crate::stage::Handle;
use crate::world::World;

/// How often those who keep together look at each other, in seconds.
pub(super) const BEAT: f64 = 0.4;
/// Between two slots of a formation, beyond the bodies, in metres.
const ELBOW_ROOM: f64 = 0.5;
/// In how many seconds one means to make up the distance to its slot.
const CATCHING_UP: f64 = 1.2;
/// The least and the most of the group's speed at which a member walks.
const PACES: [f64; 2] = [0.5, 1.3];
/// The change of pace for each metre that one is ahead of its flock, or behind.
const COHESION: f64 = 0.12;
/// One who is further than this from its slot, in metres, goes its own way.
const OUT_OF_TOUCH: f64 = 12.0;

/// What a member needs to know of the others in this step.
#[derive(Default)]
pub(super) struct Company {
    flock: Option<Flock>,
    leader: Option<Leader>,
}

#[derive(Copy, Clone)]
struct Flock {
    centre: DVec2,
    speed: f64,
    /// Within this of the centre, nobody is ahead or behind.
    radius: f64,
}

#[derive(Copy, Clone)]
struct Leader {
    agent: Handle,
    position: DVec2,
    velocity: DVec2,
    facing: DVec2,
    speed: f64,
    /// How many tasks it has done, if it is on its way to a goal.
    walks_for: Option<u64>,
    formation: Option<Formation>,
    followers: usize,
    spacing: f64,
    /// How far, on average, the others are from their slots.
    disorder: f64,
}

impl Company {
    pub fn is_close_knit(&self) -> bool {
        self.flock.is_some() || self.leader.is_some()
    }
}

impl Leader {
    /// `index` is the follower's in the list of members, which the leader is in too.
    fn slot(&self, follower: Handle, index: usize) -> DVec2 {
        let rank = index - usize::from(follower > self.agent);
        let (row, side) = ((rank / 2 + 1) as f64, if rank.is_multiple_of(2) { 1.0 } else { -1.0 });
        // Ahead, and to the left.
        let offset = match self.formation {
            Some(Formation::Line) => DVec2::new(0.0, side * row),
            Some(Formation::Column) => DVec2::new(-1.2 * (rank + 1) as f64, 0.0),
            Some(Formation::Wedge) => DVec2::new(-row, side * row) * 0.9,
            Some(Formation::Circle) => {
                let (sine, cosine) = libm::sincos(TAU * (rank as f64 + 0.5) / self.followers as f64);
                DVec2::new(cosine, sine) * (1.2 * self.followers as f64 / TAU).max(1.6)
            }
            None => {
                let abreast = self.followers.isqrt().max(2).min(self.followers);
                DVec2::new(
                    -1.2 * (rank / abreast + 1) as f64,
                    (rank % abreast) as f64 - (abreast - 1) as f64 / 2.0,
                )
            }
        };
        self.position + self.facing.rotate(offset * self.spacing)
    }
}

impl World {
    pub(super) fn company(&mut self, slot: u32, layer: Option<&Layer>) -> Company {
        let manners = &self.crowd.conducts[slot as usize].manners;
        let (flocks, formation, group) = (manners.flocks, manners.formation, &self.stage.groups[slot]);
        let head = if formation.is_some() { group.head() } else { group.leader };
        if group.members.len() < 2 || !flocks && head.is_none() {
            return Company::default();
        }
        let (motion, size) = (&self.stage.motion, group.members.len() as f64);
        let speed = group.members.iter().map(|&member| self.wished_speed(member)).sum::<f64>() / size;
        let centre = group.members.iter().map(|member| motion.position(member.slot())).sum::<DVec2>() / size;
        let flock = flocks.then(|| Flock { centre, speed, radius: 0.4 * size.sqrt() });
        let leader = head.map(|agent| {
            let (body, member) = (agent.slot(), &self.crowd.members[agent.slot().0 as usize]);
            let walks_for = (member.doing == Doing::Walking).then(|| member.cursor(layer).progress);
            // The formation turns with its leader, but not with each of its dodges.
            let facing = &mut self.crowd.conducts[slot as usize].facing;
            *facing = (*facing * 1.5 + motion.heading(body)).normalize_or(motion.heading(body));
            let mut leader = Leader {
                agent,
                position: motion.position(body),
                velocity: motion.velocity(body),
                facing: *facing,
                speed,
                walks_for,
                formation,
                followers: group.members.len() - 1,
                spacing: 2.0 * motion.radius(body) + ELBOW_ROOM,
                disorder: 0.0,
            };
            let followers = group.members.iter().enumerate().filter(|(_, member)| **member != agent);
            let lags = followers.map(|(index, &member)| {
                (leader.slot(member, index) - motion.position(member.slot())).dot(leader.facing)
            });
            leader.disorder =
                lags.map(|lag| lag.clamp(0.0, OUT_OF_TOUCH)).sum::<f64>() / leader.followers as f64;
            leader
        });
        Company { flock, leader }
    }

    fn wished_speed(&self, agent: Handle) -> f64 {
        let resident = &self.stage.residents[agent.slot().0 as usize];
        self.herds[resident.herd as usize].minds[resident.row as usize].speed
    }

    /// `None` is the member's own speed.
    pub(super) fn set_pace(&mut self, agent: Handle, speed: Option<f64>) {
        self.stage.motion.set_speed(agent.slot(), speed.unwrap_or_else(|| self.wished_speed(agent)));
    }

    /// Sets the pace of one who walks to a goal. Gives whether it steers by its leader instead of
    /// finding its own way, as it does wherever its slot is not free: so formations give way at doors.
    pub(super) fn keep_company(&mut self, turn: &Turn) -> bool {
        let (agent, motion) = (turn.agent, &self.stage.motion);
        let (position, heading) = (motion.position(agent.slot()), motion.heading(agent.slot()));
        let paced = |speed: f64, ahead: f64| Some(speed * (1.0 - COHESION * ahead).clamp(PACES[0], PACES[1]));
        let pace = match (turn.company.leader, turn.company.flock) {
            (Some(leader), _) if leader.agent == agent => paced(leader.speed, 2.0 * leader.disorder),
            (Some(leader), _) if leader.walks_for == Some(turn.cursor.progress) => {
                if let Some(wish) = self.wish_in_formation(turn, &leader) {
                    self.command(agent, turn.level, Some(wish));
                    return true;
                }
                paced(leader.speed, (position - leader.position).dot(heading) + leader.spacing)
            }
            (_, Some(flock)) => {
                let ahead = (position - flock.centre).dot(heading);
                paced(flock.speed, ahead - ahead.clamp(-flock.radius, flock.radius))
            }
            _ => None,
        };
        self.set_pace(agent, pace);
        false
    }

    fn wish_in_formation(&self, turn: &Turn, leader: &Leader) -> Option<Wish> {
        let (motion, body) = (&self.stage.motion, turn.agent.slot());
        let (position, slot) = (motion.position(body), leader.slot(turn.agent, turn.index));
        let soon = slot + leader.velocity * CATCHING_UP;
        let is_free = position.distance(slot) <= OUT_OF_TOUCH
            && motion.is_clear(position, soon, motion.radius(body))
            && motion.is_clear(leader.position, slot, 0.0);
        let catching_up = CATCHING_UP.max(2.0 * self.stage.program.scene.dt);
        let velocity = leader.velocity + (slot - position) / catching_up;
        is_free.then(|| Wish::Steer(velocity.clamp_length_max(PACES[1] * leader.speed)))
    }

    /// One who has no walk of its own stands, or keeps its slot. Gives the step in which to look again.
    pub(super) fn stand_by(&mut self, turn: &Turn) -> u64 {
        let Some(leader) = turn.company.leader.filter(|leader| leader.agent != turn.agent) else {
            self.stand(turn);
            return NEVER;
        };
        let (motion, body) = (&self.stage.motion, turn.agent.slot());
        let slot = leader.slot(turn.agent, turn.index);
        // A leader that a machine drives has no errand that the others could share.
        let is_driven = turn.level != Level::Reactive && self.is_driven(leader.agent);
        let wish = if is_driven {
            let behind = Wish::Reach(crate::stage::Destination::Agent(leader.agent));
            self.wish_in_formation(turn, &leader).or(Some(behind))
        } else if leader.formation.is_some()
            && leader.walks_for.is_none()
            && motion.is_clear(leader.position, slot, motion.radius(body))
        {
            self.wish_for_spot(turn.agent, slot)
        } else {
            None
        };
        match (wish, turn.level) {
            (None, _) => self.stand(turn),
            (_, Level::Reactive) => _ = self.command(turn.agent, Level::Reactive, wish),
            _ => {
                self.command(turn.agent, turn.level, None);
                self.command(turn.agent, Level::Innate, wish);
            }
        }
        self.next_beat(turn.group, BEAT)
    }

    fn is_driven(&self, agent: Handle) -> bool {
        let resident = &self.stage.residents[agent.slot().0 as usize];
        let order = self.herds[resident.herd as usize].minds[resident.row as usize].orders.current();
        order.is_some_and(|order| order.level == Level::Scripted && order.wish != Wish::Stand)
    }
}
