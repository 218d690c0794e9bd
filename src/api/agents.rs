//! Reading agents.

use std::fmt;

use crowdc_compiler::scene::Character;
use crowdc_runtime::{AgentSight, BodyState, Pose};

use super::{Error, Place, World};

/// An agent's body.
///
/// ```
/// # let program = crowdc::Scripts::new().text("a.vic", "GROUP g AT (1 2)").compile()?;
/// # let world = crowdc::World::new(&program, &crowdc::Settings::new())?;
/// let mut agents: Vec<crowdc::Agent> = Vec::new();
/// agents.extend(world.agents());
/// assert_eq!((agents[0].id, agents[0].position), (1, [1.0, 2.0, 0.0]));
/// # Ok::<(), crowdc::Error>(())
/// ```
#[derive(Copy, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Agent {
    /// Ids count from 1, and none is used twice.
    pub id: u64,
    /// x, y and height.
    pub position: [f64; 3],
    /// The direction in which it faces, of unit length.
    pub heading: [f32; 2],
    /// Its velocity over the last step.
    pub velocity: [f32; 2],
    /// The velocity that it chose in the last step, clear of walls and of the others. It differs from `velocity`
    /// only for an agent that the host moves.
    pub wish: [f32; 2],
    /// The radius of its body.
    pub radius: f32,
}

impl Agent {
    #[inline]
    fn of(Pose { id, position, height, heading, velocity, wish, radius, .. }: Pose) -> Agent {
        Agent {
            id,
            position: [position.x, position.y, height],
            heading: heading.into(),
            velocity: velocity.into(),
            wish: wish.into(),
            radius,
        }
    }
}

/// What an agent is doing, for choosing its animation.
///
/// ```
/// let fan = r#"SMACHINE Fan; { INITIAL glad; STATES { glad; DO {{ play("cheer", 2); }} } }"#;
/// # let program = crowdc::Scripts::new().text("a.vic", "GROUP g RUNS Fan").text("a.hpts", fan).compile()?;
/// # let mut world = crowdc::World::new(&program, &crowdc::Settings::new())?;
/// world.step()?;
/// let first = world.activities().next().unwrap();
/// assert_eq!((first.machine, first.state, first.action), (Some("Fan"), Some("glad"), Some("cheer")));
/// # Ok::<(), crowdc::Error>(())
/// ```
#[derive(Copy, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Activity<'w> {
    /// The agent's id.
    pub id: u64,
    /// The outermost of its machines that is in a state and not suspended.
    pub machine: Option<&'w str>,
    /// The state of that machine. For an agent type it is the current action, or `None` while the agent is idle.
    pub state: Option<&'w str>,
    /// The latest action that is underway: an `ACTION`, a `play`, a keyframe, a posture or a gesture.
    pub action: Option<&'w str>,
}

/// All that can be read of one agent. Each method works its answer out when it is called.
///
/// ```
/// # let program = crowdc::Scripts::new().text("a.vic", "GROUP fans AT (1 2)").compile()?;
/// # let world = crowdc::World::new(&program, &crowdc::Settings::new())?;
/// let fan = world.agent_view(1)?;
/// assert_eq!(fan.body().position, [1.0, 2.0, 0.0]);
/// assert_eq!(fan.group_name().as_deref(), Some("fans"));
/// # Ok::<(), crowdc::Error>(())
/// ```
#[derive(Copy, Clone)]
pub struct AgentView<'w> {
    world: &'w World,
    pose: Pose,
}

/// An agent's group, by numbers, which are cheaper to compare than names.
#[derive(Copy, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Membership {
    /// The declared group that it comes from, as an index into [`Scene::groups`](crate::Scene::groups). It is `None`
    /// for a group that a lone agent has founded.
    pub declared: Option<usize>,
    /// 0 for the declared group itself, and from 1 for its parties and for groups that have split off.
    pub number: u64,
    /// The group's emotion, as an index into [`Scene::emotions`](crate::Scene::emotions).
    pub emotion: usize,
}

/// Something that serves people, and at which they may have to wait.
#[derive(Copy, Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Venue {
    /// A smart object, as an index into [`World::objects`].
    Object(usize),
    /// A place that serves one at a time, as an index into [`Scene::places`](crate::Scene::places).
    ActionPoint(usize),
}

/// What an agent is using, or is waiting to use.
#[derive(Copy, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Attendance {
    /// Where it is served.
    pub venue: Venue,
    /// Whether it is waiting for its turn. An agent that walks up to the queue, is being served, or rides is not.
    pub is_waiting: bool,
}

/// One of an agent's live machines.
#[derive(Copy, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RunningMachine {
    /// An index into [`Scene::machines`](crate::Scene::machines).
    pub machine: usize,
    /// An index into that machine's [`states`](crate::Machine::states). It is `None` until the machine has entered a
    /// state, and for an idle agent type.
    pub state: Option<usize>,
    /// 0 for a root, 1 for its children, and so on.
    pub depth: usize,
    /// An index into its parent's [`children`](crate::Machine::children). For a root, 0 is the agent's own machine
    /// and 1 is a machine from `direct`.
    pub child: usize,
    /// Whether it is suspended.
    pub is_suspended: bool,
}

impl<'w> AgentView<'w> {
    pub(super) fn new(world: &'w World, pose: Pose) -> AgentView<'w> {
        AgentView { world, pose }
    }

    #[inline]
    fn sight(&self) -> AgentSight<'w> {
        self.world.runtime.sight_of(&self.pose)
    }

    /// Its id, position and motion.
    #[inline]
    pub fn body(&self) -> Agent {
        Agent::of(self.pose)
    }

    /// What it is doing.
    pub fn activity(&self) -> Activity<'w> {
        let mut outermost = None;
        self.visit_states(|machine, state| _ = outermost.get_or_insert((machine, state)));
        let (machine, state) = outermost.unzip();
        let action = self.sight().action();
        Activity { id: self.pose.id, machine, state, action }
    }

    /// What its body is doing.
    pub fn body_state(&self) -> BodyState<'w> {
        self.world.runtime.body_state(&self.pose)
    }

    /// The `CHARACTER` that plays it, as an index into [`Scene::characters`](crate::Scene::characters). It stays the same
    /// when the agent changes groups.
    pub fn character(&self) -> Option<usize> {
        let characters = &self.world.runtime.program().scene.characters;
        if characters.is_empty() {
            return None;
        }
        let family = self.world.runtime.family_of(&self.pose);
        let is_named = |it: &Character| family.is_some_and(|family| it.groups.contains(&family));
        let has_own = characters.iter().any(is_named);
        let plays = |&index: &usize| {
            if has_own { is_named(&characters[index]) } else { characters[index].groups.is_empty() }
        };
        let count = (0..characters.len()).filter(plays).count() as u64;
        (0..characters.len()).filter(plays).nth(self.pose.id.checked_rem(count)? as usize)
    }

    /// Its floor, as an index into [`Scene::floors`](crate::Scene::floors). On stairs, this is the nearer end's floor.
    pub fn floor(&self) -> usize {
        self.world.runtime.storey_of(&self.pose) as usize
    }

    /// Whether it stands on the ground of its [`floor`](AgentView::floor), which includes the first steps of stairs.
    pub fn is_on_floor(&self) -> bool {
        self.world.runtime.is_on_floor(&self.pose, self.floor() as u32)
    }

    /// The stairs that it is on, as an index into [`Scene::stairs`](crate::Scene::stairs).
    pub fn stairs(&self) -> Option<usize> {
        (self.sight().floor() as usize).checked_sub(self.world.runtime.program().scene.floors.len())
    }

    /// Whether it would count as having arrived, had it been sent to the place. The place must be of the same world.
    pub fn is_at(&self, place: Place) -> bool {
        self.world.runtime.is_at(&self.pose, place.index)
    }

    /// Whether it is on the place's floor, or on ground that goes on from that.
    pub(crate) fn is_level_with(&self, place: Place) -> bool {
        self.world.runtime.is_level_with(&self.pose, place.index, self.floor() as u32)
    }

    /// The way that it wants to walk, of unit length. It is `None` while it wants to stand, or rides.
    pub fn direction(&self) -> Option<[f32; 2]> {
        self.world.runtime.direction_of(&self.pose).map(Into::into)
    }

    /// The seconds of the last step that it has lost against walking freely: to the people around it, in a queue, at
    /// a door, or trapped. It is negative if others have pushed it on.
    pub fn delay(&self) -> f64 {
        self.world.runtime.lost_share(&self.pose) * self.world.dt()
    }

    /// Whether an object, such as a lift, or a vehicle carries it.
    pub fn is_riding(&self) -> bool {
        self.world.runtime.is_riding(&self.pose)
    }

    /// The object or the action point that it is using or waiting for.
    pub fn attendance(&self) -> Option<Attendance> {
        let crowdc_runtime::Attendance { venue, is_waiting } = self.world.runtime.attendance(&self.pose)?;
        let venue = match venue {
            crowdc_runtime::Venue::Object(index) => Venue::Object(index as usize),
            crowdc_runtime::Venue::ActionPoint(index) => Venue::ActionPoint(index as usize),
        };
        Some(Attendance { venue, is_waiting })
    }

    /// Its group, if it has one.
    pub fn group(&self) -> Option<Membership> {
        let (name, emotion) = self.sight().group()?;
        let declared = name.family.map(|index| index as usize);
        Some(Membership { declared, number: name.ordinal, emotion: emotion as usize })
    }

    /// The name of its group, as [`World::groups`] and the trace have it.
    pub fn group_name(&self) -> Option<String> {
        let (name, _) = self.sight().group()?;
        Some(name.text(self.world.runtime.program()))
    }

    /// Calls `visit` with each of its live machines, a parent before its children. It allocates nothing.
    pub fn visit_machines(&self, mut visit: impl FnMut(RunningMachine)) {
        self.sight().machines(&mut |running| {
            visit(RunningMachine {
                machine: running.machine.0 as usize,
                state: running.state.map(|state| state as usize),
                depth: running.depth as usize,
                child: running.child as usize,
                is_suspended: running.is_suspended,
            });
        });
    }

    fn visit_states(&self, mut visit: impl FnMut(&'w str, &'w str)) {
        let machines = &self.world.runtime.program().machines;
        self.visit_machines(|running| {
            if let Some(state) = running.state
                && !running.is_suspended
            {
                let machine = &machines[running.machine];
                visit(&machine.name, &machine.states[state]);
            }
        });
    }
}

impl fmt::Debug for AgentView<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("AgentView").field(&self.pose.id).finish()
    }
}

impl World {
    /// A view of every agent but the [`vehicles`](World::vehicles). The order may change with each step and each change to the world.
    #[inline]
    pub fn agent_views(&self) -> impl Iterator<Item = AgentView<'_>> {
        self.runtime.poses().map(|pose| AgentView { world: self, pose })
    }

    /// A view of one agent, which may be a vehicle.
    pub fn agent_view(&self, id: u64) -> Result<AgentView<'_>, Error> {
        let sight = self.runtime.sight_by_id(id).map_err(|denial| self.error(denial))?;
        Ok(AgentView { world: self, pose: sight.pose() })
    }

    /// Every agent's body, in the order of [`agent_views`](World::agent_views).
    #[inline]
    pub fn agents(&self) -> impl Iterator<Item = Agent> {
        self.runtime.poses().map(Agent::of)
    }

    /// One agent's body.
    pub fn agent(&self, id: u64) -> Result<Agent, Error> {
        Ok(self.agent_view(id)?.body())
    }

    /// What every agent is doing, in the order of [`agents`](World::agents). It is several times as quick as asking
    /// each [`AgentView`].
    #[inline]
    pub fn activities(&self) -> impl Iterator<Item = Activity<'_>> {
        self.runtime.activities().map(|(id, it)| {
            let (machine, state) = it.state.unzip();
            Activity { id, machine, state, action: it.action }
        })
    }

    /// What every agent's body is doing, in the order of [`agents`](World::agents).
    pub fn body_states(&self) -> impl Iterator<Item = BodyState<'_>> {
        self.agent_views().map(|view| view.body_state())
    }

    /// Each of an agent's machines that is not suspended, with its state. A parent comes before its children.
    pub fn states(&self, id: u64) -> Result<Vec<(&str, &str)>, Error> {
        let mut states = Vec::new();
        self.agent_view(id)?.visit_states(|machine, state| states.push((machine, state)));
        Ok(states)
    }
}
