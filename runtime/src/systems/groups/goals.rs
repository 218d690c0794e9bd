//! Takes each member through its group's errand, and through what interrupts it.

use crowdc_compiler::crowd::{Amount, Task};
use crowdc_compiler::frame::header;
use crowdc_compiler::ir::Progress;
use crowdc_compiler::objects::Interaction;
use crowdc_motion::{PlaceId, PlaceSetId, Target};

use crate::error::Fault;
use crate::state::crowd::{Conduct, Cursor, Doing, Layer, LayerKind, NEVER};
use crate::state::handle::Handle;
use crate::state::log::{Control, Happening};
use crate::state::orders::{Level, Wish};
use crate::systems::groups::Goals;
use crate::systems::groups::flocking::Company;
use crate::systems::groups::meetings::Meetings;
use crate::systems::groups::prefetching::prefetch_groups;

/// An idle member whose group is not in the default emotion shows it so often, and for so long, in seconds.
const IDLE_GAP: f64 = 15.0;
const IDLE_ACTION: f64 = 2.0;

/// A member at its task.
pub struct Turn<'a> {
    pub agent: Handle,
    /// The member's index in its group's list.
    pub index: usize,
    pub group: u32,
    pub level: Level,
    pub cursor: Cursor,
    pub company: &'a Company,
}

pub enum TaskOutcome {
    /// To be looked at again in that step, or when its walk ends.
    Until(u64),
    Done,
    /// There is no route, or the object has refused.
    Failed,
}

impl Goals<'_> {
    /// Returns the step in which the group must be looked at again.
    fn run_errands(&mut self, group: u32) -> Result<u64, Fault> {
        loop {
            let layer = self.crowd.conducts[group as usize].top().cloned();
            self.trace_control(group, layer.as_ref());
            let (wake, slowest) = self.attend_members(group, layer.as_ref())?;
            let layers = &mut self.crowd.conducts[group as usize].layers;
            let Some(index) =
                layer.and_then(|top| layers.iter().position(|layer| layer.serial == top.serial))
            else {
                self.dissolve_if_empty(group);
                return Ok(wake);
            };
            let layer = &mut layers[index];
            // With nobody left, a reaction goes on to its end, and goals wait for the next to come.
            let slowest = slowest.unwrap_or(
                if matches!(layer.kind, LayerKind::Reaction { .. } | LayerKind::Guided { .. }) {
                    layer.errand.tasks.len() as u64
                } else {
                    layer.slowest
                },
            );
            let has_moved = std::mem::replace(&mut layer.slowest, slowest) != slowest;
            match layer.kind {
                LayerKind::Reaction { reaction, next_line } if layer.is_finished() => {
                    layers.remove(index);
                    self.members().react_from(group, reaction, next_line);
                }
                LayerKind::Guided { next_line } if layer.is_finished() => {
                    layers.remove(index);
                    self.members().guide_from(group, next_line);
                }
                _ if has_moved => {
                    self.members().wake_members(group);
                    return Ok(self.shared.state.step + 1);
                }
                _ => {
                    self.dissolve_if_empty(group);
                    return Ok(wake);
                }
            }
        }
    }

    fn trace_control(&mut self, group: u32, layer: Option<&Layer>) {
        let mode = match layer.map(|layer| layer.kind) {
            Some(LayerKind::Guided { .. }) => Control::Guided,
            Some(LayerKind::Reaction { .. }) => Control::Reactive,
            _ => Control::Scripted,
        };
        if std::mem::replace(&mut self.crowd.conduct(group).control, mode) != mode {
            self.log.record(
                self.shared,
                0,
                Happening::Control { group: self.shared.state.groups[group].name, mode },
            );
        }
    }

    /// Returns the first step that a member waits for, and how far the slowest has come.
    fn attend_members(&mut self, group: u32, layer: Option<&Layer>) -> Result<(u64, Option<u64>), Fault> {
        let mut wake = NEVER;
        let mut slowest = None::<u64>;
        let mut company = None;
        let serial = layer.map_or(0, |layer| layer.serial);
        let mut foremost = 0;
        for index in 0..self.shared.state.groups[group].members.len() {
            let agent = self.shared.state.groups[group].members[index];
            let member = self.crowd.member(agent);
            if (member.wake <= self.shared.state.step || member.layer != serial)
                && !self.is_kept_from(agent, group, layer)
            {
                let company = company.get_or_insert_with(|| self.company(group, layer));
                if self.crowd.member(agent).layer != serial {
                    self.members().interrupt(agent, group, serial);
                }
                let cursor = self.crowd.member(agent).cursor(layer);
                let mut turn = Turn {
                    agent,
                    index,
                    group,
                    level: layer.map_or(Level::Goals, Layer::level),
                    cursor,
                    company,
                };
                let wake = self.attend(&mut turn, layer);
                let member = self.crowd.member(agent);
                // Also after a fault, so that the tasks before it stay done.
                member.keep(turn.cursor);
                member.wake = 0;
                member.wake = wake?;
            }
            let member = self.crowd.member(agent);
            wake = wake.min(member.wake);
            if layer.is_none_or(|layer| agent.id() <= layer.last_awaited) {
                let progress = member.cursor(layer).progress;
                slowest = slowest.into_iter().chain([progress]).min();
                foremost = foremost.max(progress);
            }
        }
        if let Some((layer, slowest)) = layer.zip(slowest).filter(|&(_, slowest)| foremost > slowest) {
            wake = wake.min(self.allow_for_stragglers(group, layer, slowest));
        }
        Ok((wake, slowest))
    }

    /// Whether a member cannot turn to that layer yet. If so, it is looked at again in the next step.
    fn is_kept_from(&mut self, agent: Handle, group: u32, layer: Option<&Layer>) -> bool {
        let is_directed =
            self.shared.state.directed.contains(&agent) && layer.is_none_or(|it| it.level() == Level::Goals);
        let serial = layer.filter(|_| !is_directed).map_or(0, |layer| layer.serial);
        let doing = self.crowd.member(agent).doing;
        let own = self.crowd.member(agent).layer;
        let must_finish = own != serial && doing == Doing::Using && self.objects.is_uninterrupted(agent);
        if is_directed && !must_finish && (own != 0 || doing != Doing::Nothing) {
            self.members().interrupt(agent, group, 0);
        }
        if is_directed || must_finish {
            self.crowd.member(agent).wake = self.shared.state.step + 1;
        }
        is_directed || must_finish
    }

    fn attend(&mut self, turn: &mut Turn, layer: Option<&Layer>) -> Result<u64, Fault> {
        let Some(layer) = layer else { return Ok(self.rest(turn)) };
        for _ in 0..=layer.errand.tasks.len() {
            let Some(task) = layer.task(turn.cursor.progress) else { return Ok(self.rest(turn)) };
            if self.crowd.member(turn.agent).doing == Doing::Barred {
                match self.go_on_waiting(turn, task) {
                    Some(step) => return Ok(step),
                    None => self.members().end_task(turn.agent),
                }
            }
            // At each goal, a flock waits for its last member.
            let is_between = self.crowd.member(turn.agent).doing == Doing::Nothing;
            if is_between
                && turn.cursor.progress > layer.slowest.max(layer.released)
                && self.crowd.conduct(turn.group).manners.flocks
                && !self.is_stream(turn.group)
            {
                return Ok(self.stand_by(turn));
            }
            match self.perform(turn, task)? {
                TaskOutcome::Until(step) => return Ok(step),
                TaskOutcome::Failed => {
                    if let Some(step) = self.begin_waiting(turn, layer, task) {
                        return Ok(step);
                    }
                    self.tally.skipped_goals += 1;
                    // One who goes round its goals for ever still wants to get to this one.
                    let goal = self.goal_of(turn, task).filter(|_| layer.errand.repeats);
                    self.tables.agent_mut(self.shared, turn.agent).set_trapped(goal);
                }
                TaskOutcome::Done => {}
            }
            self.members().end_task(turn.agent);
            turn.cursor = Cursor::new(turn.cursor.layer, turn.cursor.progress + 1);
        }
        // A whole round took no time, as when none of its goals can be reached.
        self.stand_by(turn);
        Ok(self.shared.state.step + self.shared.period(1.0))
    }

    fn perform(&mut self, turn: &mut Turn, task: Task) -> Result<TaskOutcome, Fault> {
        let doing = self.crowd.member(turn.agent).doing;
        Ok(match (task, doing) {
            (_, Doing::Timed { until, .. }) if until <= self.shared.state.step => TaskOutcome::Done,
            (Task::Wait(_), Doing::Timed { until, .. }) => TaskOutcome::Until(until.min(self.stand_by(turn))),
            (_, Doing::Timed { until, .. }) => TaskOutcome::Until(until),
            // A formation that went through a bare point one by one would be a formation no more.
            (Task::GoTo(place), _)
                if self.shared.program.scene.places[place as usize].region.is_none()
                    && self.is_left_behind(turn) =>
            {
                TaskOutcome::Done
            }
            (Task::GoTo(place), _) => self.walk(turn, place),
            (Task::GoToAny(tag), _) => self.walk_to_any(turn, PlaceSetId(tag)),
            (Task::Wait(seconds), _) => self.begin_timed(turn, seconds, None, None)?,
            (Task::Play(keyframe), _) => {
                self.begin_timed(turn, keyframe.seconds, Some(keyframe.name), None)?
            }
            (Task::Apply(place), _) => {
                let Some(service) = &self.shared.program.scene.places[place as usize].service else {
                    return Ok(TaskOutcome::Failed);
                };
                let keyframe = service.keyframe;
                let serves = service.is_individual.then_some(place);
                match if serves.is_some() { self.wait_for_turn(turn, place) } else { self.walk(turn, place) }
                {
                    TaskOutcome::Done => {
                        self.begin_timed(turn, keyframe.seconds, Some(keyframe.name), serves)?
                    }
                    unfinished => unfinished,
                }
            }
            (Task::Interact(interaction), _) => self.use_object(turn, interaction)?,
            (Task::Attach(object), _) => match self.mechanics().change_ride(turn.agent, object) {
                true => TaskOutcome::Done,
                false => TaskOutcome::Until(self.shared.state.step + 1),
            },
            (Task::Leave, _) => {
                self.crowd.leavers.push(turn.agent);
                TaskOutcome::Until(NEVER)
            }
            (Task::Gather { place, .. }, Doing::Nothing | Doing::Walking)
                if !self.shared.motion.can_reach(turn.agent.slot(), Target::Place(PlaceId(place))) =>
            {
                TaskOutcome::Failed
            }
            (Task::Gather { place, look_at }, _) => TaskOutcome::Until(self.gather(turn, place, look_at)),
            (Task::Trail(group), _) => TaskOutcome::Until(self.trail(turn, group)),
        })
    }

    fn use_object(&mut self, turn: &Turn, index: u32) -> Result<TaskOutcome, Fault> {
        let agent = turn.agent;
        if self.crowd.member(agent).doing != Doing::Using {
            let Interaction { object, request, arguments, span, .. } =
                self.shared.program.objects.interactions[index as usize];
            let mut frame = vec![0; (header::SIZE + arguments.map_or(0, |(_, words)| words)) as usize];
            if let Some((function, _)) = arguments {
                let mut random = self.crowd.member(agent).random;
                self.scripts.evaluate_on(self.shared, self.log, function, &mut frame, &mut random, span)?;
                self.crowd.member(agent).random = random;
            }
            self.crowd.member(agent).doing = Doing::Using;
            let wish = self.tables.agent_mut(self.shared, agent).wish_to_use(
                object,
                request,
                &frame[header::SIZE as usize..],
            );
            self.members().command(agent, turn.level, Some(wish));
        }
        Ok(match self.tables.agent(self.shared, agent).orders.at(turn.level).map(|order| order.progress) {
            Some(Progress::Walking) => TaskOutcome::Until(NEVER),
            Some(Progress::Arrived) => TaskOutcome::Done,
            _ => TaskOutcome::Failed,
        })
    }

    fn begin_timed(
        &mut self,
        turn: &mut Turn,
        seconds: Amount,
        name: Option<u32>,
        serves: Option<u32>,
    ) -> Result<TaskOutcome, Fault> {
        let mut random = self.crowd.member(turn.agent).random;
        let steps = match turn.cursor.left.take() {
            Some(left) => left,
            None => self
                .scripts
                .draw(self.shared, self.log, seconds, &mut random)
                .map(|seconds| self.shared.period(seconds))?,
        };
        self.crowd.member(turn.agent).random = random;
        let until = self.start_timer(turn.agent, steps, name, serves);
        if name.is_some() {
            self.stand(turn);
            return Ok(TaskOutcome::Until(until));
        }
        Ok(TaskOutcome::Until(until.min(self.stand_by(turn))))
    }

    fn start_timer(&mut self, agent: Handle, steps: u64, name: Option<u32>, serves: Option<u32>) -> u64 {
        let until = self.shared.state.step + steps;
        self.crowd.member(agent).doing = Doing::Timed { until, name, serves };
        if let Some(name) = name {
            self.tables.note_action(self.shared, self.log, agent, name, Some(steps));
        }
        until
    }

    /// A reaction holds a member still. Mere goals leave it to its machine.
    pub fn stand(&mut self, turn: &Turn) {
        self.members().command(turn.agent, Level::Innate, None);
        self.members().command(
            turn.agent,
            turn.level,
            (turn.level == Level::Reactive).then_some(Wish::Stand),
        );
    }

    /// Has a member with nothing to do show its group's emotion now and then.
    fn rest(&mut self, turn: &mut Turn) -> u64 {
        let next_look = self.stand_by(turn);
        let agent = turn.agent;
        let step = self.shared.state.step;
        let mood = self.shared.mood(self.shared.state.groups[turn.group].emotion);
        let has_machine = self.has_machine(agent);
        let until = match self.crowd.member(agent).doing {
            Doing::Timed { until, .. } if until > step => until,
            _ if mood == 0.0 || has_machine || turn.level == Level::Reactive => {
                self.members().end_task(agent);
                NEVER
            }
            Doing::Idle { until } if until > step => until,
            Doing::Idle { .. } => {
                let mood = [-0.75, 0.0, 0.75].iter().filter(|&&bound| mood > bound).count();
                self.start_timer(
                    agent,
                    self.shared.period(IDLE_ACTION),
                    Some(self.shared.program.crowd.idle_actions[mood]),
                    None,
                )
            }
            _ => {
                self.members().end_task(agent);
                let gap = IDLE_GAP * self.crowd.member(agent).random.exponential();
                let until = step + self.shared.period(gap);
                self.crowd.member(agent).doing = Doing::Idle { until };
                until
            }
        };
        until.min(next_look)
    }

    /// Frees the slot of a group that was made during the run, once its last member has gone.
    fn dissolve_if_empty(&mut self, slot: u32) {
        let group = &mut self.shared.state.groups[slot];
        let conduct = &mut self.crowd.conducts[slot as usize];
        let is_coming =
            || self.sources.iter().any(|source| source.parties.front().is_some_and(|party| party.0 == slot));
        if group.name.ordinal > 0
            && group.value != 0
            && group.members.is_empty()
            && conduct.has_had_members
            && !is_coming()
        {
            group.value = 0;
            *conduct = Conduct::default();
            if let Some(family) = group.party_of {
                let parties = &mut self.shared.state.groups[family].parties;
                parties.iter().position(|&party| party == slot).map(|index| parties.remove(index));
            }
            self.crowd.free_slots.push(slot);
        }
    }

    pub fn direct_groups(&mut self) -> Result<(), Fault> {
        let step = self.shared.state.step;
        // A group that splits off is looked at in this step too.
        let mut group = 0;
        let mut fetched_up_to = 0;
        let mut meetings = Meetings::find(self.shared, self.crowd);
        while let Some(&wake) = self.crowd.wakes.get(group as usize) {
            if wake <= step {
                if group >= fetched_up_to {
                    fetched_up_to = prefetch_groups(self.shared, self.tables, self.crowd, group);
                }
                let next_thought = self.think(group, &mut meetings)?;
                let next_task = self.run_errands(group)?;
                self.crowd.wakes[group as usize] = next_thought.min(next_task);
            }
            group += 1;
        }
        self.members().update_groups();
        Ok(())
    }
}
