//! The walks of errands: to a place, to a spot in one, and after another group.

use crowdc_compiler::ir::Progress;
use crowdc_motion::{Location, PlaceId, PlaceSetId, Target};
use glam::DVec2;

use crate::state::crowd::{Doing, NEVER};
use crate::state::handle::{Destination, Handle};
use crate::state::log::Happening;
use crate::state::orders::Wish;
use crate::systems::groups::Goals;
use crate::systems::groups::flocking::BEAT;
use crate::systems::groups::goals::{TaskOutcome, Turn};

/// Within this many metres of a spot, one steers at it, which is more exact than finding a route.
const STEERING_RANGE: f64 = 2.5;
const SPOT_TOLERANCE: f64 = 0.15;
/// Not even the widest body has arrived further than this from a place.
const FURTHEST_ARRIVAL: f64 = 4.0;
/// A member who has been pushed this many metres from where it has gathered goes back.
const STRAYED: f64 = 2.5;
/// How near one comes to the head of a group that it trails.
const TRAILING_GAP: f64 = 3.0;

impl Goals<'_> {
    pub fn head_for(&mut self, turn: &Turn, destination: Destination) -> Progress {
        self.members().command(turn.agent, turn.level, Some(Wish::Reach(destination)))
    }

    pub fn walk(&mut self, turn: &mut Turn, place: u32) -> TaskOutcome {
        let agent = turn.agent;
        let id = PlaceId(place);
        let is_vehicle = self.shared.is_vehicle(agent);
        let is_close = is_vehicle
            || self.shared.is_by_place(self.shared.motion.position(agent.slot()), place, FURTHEST_ARRIVAL);
        if is_close && self.shared.motion.is_at(agent.slot(), Target::Place(id)) {
            return self.arrive(agent, place);
        }
        let member = self.crowd.member(agent);
        member.visited = None;
        if member.doing == Doing::Nothing {
            member.doing = Doing::Walking;
            self.shared.motion.part_ways(agent.slot());
            turn.cursor.aim = if is_vehicle { None } else { self.aim_in(turn, place) };
        }
        let beat = turn.company.beat();
        let mut wake = beat.map_or(NEVER, |beat| self.shared.next_beat(turn.group, beat));
        if beat.is_some() && self.keep_company(turn) {
            return TaskOutcome::Until(wake);
        }
        if let Some(aim) = turn.cursor.aim {
            if self.head_for(turn, Destination::Point(self.shared.beside(place, aim))) == Progress::Walking {
                // It has arrived as soon as it is inside, which only asking can tell.
                let distance =
                    self.shared.distance_to_place(self.shared.motion.position(agent.slot()), place);
                wake = wake.min(self.shared.soonest(agent, distance));
                return TaskOutcome::Until(wake);
            }
            turn.cursor.aim = None;
        }
        match self.head_for(turn, Destination::Place(id)) {
            Progress::Walking => TaskOutcome::Until(wake),
            Progress::Arrived => self.arrive(agent, place),
            Progress::Failed => TaskOutcome::Failed,
        }
    }

    pub fn walk_to_any(&mut self, turn: &mut Turn, tag: PlaceSetId) -> TaskOutcome {
        let agent = turn.agent;
        let beat = turn.company.beat();
        if !self.shared.motion.is_at(agent.slot(), Target::AnyOf(tag)) {
            let member = self.crowd.member(agent);
            member.visited = None;
            if member.doing == Doing::Nothing {
                member.doing = Doing::Walking;
                self.shared.motion.part_ways(agent.slot());
            }
            let follows = beat.is_some() && self.keep_company(turn);
            if !follows && self.head_for(turn, Destination::AnyOf(tag)) == Progress::Failed {
                return TaskOutcome::Failed;
            }
            return TaskOutcome::Until(beat.map_or(NEVER, |beat| self.shared.next_beat(turn.group, beat)));
        }
        match self.shared.motion.place_among(agent.slot(), tag) {
            Some(place) => self.arrive(agent, place.0),
            None => TaskOutcome::Failed,
        }
    }

    /// The point in a place that a member heads for. With none, it takes the shared route to the nearest part.
    fn aim_in(&mut self, turn: &Turn, place: u32) -> Option<DVec2> {
        let declared = &self.shared.program.scene.places[place as usize];
        let position = declared.position.map(DVec2::from);
        declared.region.as_ref()?;
        if self.crowd.conduct(turn.group).manners.adapts {
            return Some(self.random_point(turn.agent, place));
        }
        position.filter(|&position| {
            self.shared.motion.contains(PlaceId(place), self.shared.beside(place, position))
        })
    }

    pub fn random_point(&mut self, agent: Handle, place: u32) -> DVec2 {
        let motion = &self.shared.motion;
        let random = &mut self.crowd.member(agent).random;
        motion.random_point(PlaceId(place), motion.radius(agent.slot()), &mut || random.unit())
    }

    /// A spot about a bare position, in a disc that has room for the whole group.
    fn point_around(&mut self, agent: Handle, group: u32, place: u32) -> DVec2 {
        let motion = &self.shared.motion;
        let random = &mut self.crowd.member(agent).random;
        let centre = motion.place_location(PlaceId(place));
        let reach = 0.6 * (self.shared.state.groups[group].members.len() as f64 - 1.0).sqrt();
        let drawn = (0..8).map(|_| DVec2::from([(); 2].map(|()| random.between([-1.0, 1.0]))));
        let mut spots =
            drawn.filter(|offset| offset.length() <= 1.0).map(|offset| centre.position + offset * reach);
        spots.find(|&spot| motion.is_clear(centre, spot, 0.0)).unwrap_or(centre.position)
    }

    fn arrive(&mut self, agent: Handle, place: u32) -> TaskOutcome {
        if self.crowd.member(agent).visited.replace(place) != Some(place) {
            self.log.record(self.shared, agent.id(), Happening::Arrive { place });
        }
        if let Some(direction) = self.shared.program.scene.places[place as usize].orientation {
            self.shared.motion.face(agent.slot(), direction.into());
        }
        self.members().set_pace(agent, None);
        self.tables.agent_mut(self.shared, agent).set_trapped(None);
        TaskOutcome::Done
    }

    /// What to do to come to a spot and stay on it. It must be asked again on each beat.
    pub fn wish_for_spot(&self, agent: Handle, spot: Location) -> Option<Wish> {
        let motion = &self.shared.motion;
        let body = agent.slot();
        let from = motion.location(body);
        let offset = spot.position - from.position;
        let is_level = spot.floor == from.floor;
        if is_level && offset.length() <= SPOT_TOLERANCE {
            return None;
        }
        if !is_level
            || offset.length() > STEERING_RANGE
            || !motion.is_clear(from, spot.position, motion.radius(body))
        {
            return Some(Wish::Reach(Destination::Point(spot)));
        }
        let beat = self.shared.period(BEAT) as f64 * self.shared.program.scene.dt;
        Some(Wish::Steer((offset / (2.0 * beat)).clamp_length_max(motion.speed(body))))
    }

    /// Returns the step in which to look again.
    pub fn gather(&mut self, turn: &mut Turn, place: u32, look_at: Option<u32>) -> u64 {
        let agent = turn.agent;
        let has_region = self.shared.program.scene.places[place as usize].region.is_some();
        let draw = |system: &mut Self| {
            if has_region {
                system.random_point(agent, place)
            } else {
                system.point_around(agent, turn.group, place)
            }
        };
        let aim = turn.cursor.aim.unwrap_or_else(|| draw(self));
        turn.cursor.aim = Some(aim);
        let location = self.shared.motion.location(agent.slot());
        let spot = self.shared.beside(place, aim);
        let position = location.position;
        let has_strayed =
            position.distance(aim) > STRAYED && !self.shared.is_near_place(location, place, STRAYED);
        if self.crowd.member(agent).doing != Doing::Gathered || has_strayed {
            let is_inside =
                !has_region || self.shared.motion.is_at(agent.slot(), Target::Place(PlaceId(place)));
            let member = self.crowd.member(agent);
            member.doing = Doing::Walking;
            member.visited = member.visited.filter(|_| is_inside);
            match self.head_for(turn, Destination::Point(spot)) {
                Progress::Walking => return NEVER,
                // The spot is near the region's edge, and one arrives a little short of a point.
                Progress::Arrived if !is_inside && position.distance(aim) > SPOT_TOLERANCE => {
                    let wish = self.wish_for_spot(agent, spot);
                    self.members().command(agent, turn.level, wish);
                    return self.shared.next_beat(turn.group, BEAT);
                }
                Progress::Arrived => _ = self.arrive(agent, place),
                Progress::Failed => {
                    turn.cursor.aim = None;
                    self.stand(turn);
                    return self.shared.next_beat(turn.group, 1.0);
                }
            }
            self.crowd.member(agent).doing = Doing::Gathered;
        }
        self.stand(turn);
        if let Some(point) = look_at {
            self.shared.face_toward(agent, self.shared.motion.place_position(PlaceId(point)))
        }
        self.shared.next_beat(turn.group, 1.0)
    }

    /// Returns the step in which to look again.
    pub fn trail(&mut self, turn: &Turn, followed: u32) -> u64 {
        let groups = &self.shared.state.groups;
        let motion = &self.shared.motion;
        let gap = TRAILING_GAP.max(0.5 * (groups[turn.group].members.len() as f64).sqrt());
        let own = motion.location(turn.agent.slot());
        let is_far = |head: &Handle| {
            motion.floor(head.slot()) != own.floor
                || motion.position(head.slot()).distance(own.position) > gap
        };
        match groups[groups.speaker(followed)].head().filter(is_far) {
            Some(head) => _ = self.head_for(turn, Destination::Agent(head)),
            None => self.stand(turn),
        }
        self.shared.next_beat(turn.group, BEAT)
    }
}
