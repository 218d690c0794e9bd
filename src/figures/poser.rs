//! Poses everyone at any moment within the last step.

use std::fmt;

use crowdc_figures::{Action, Animator, Appearance, Figure, HandInput, Input, Pose, Reach, Side, Target};
use glam::{Quat, Vec2, Vec3};
use rustc_hash::FxHashMap;

use super::cast::{Cast, grip_of};
use super::stage::{self, Stage};
use super::terrain::{Flight, Terrain};
use crate::{AgentView, BodyState, HandTarget, Revision, World};

/// A body has been carried in a step if it has moved by more than this beyond what its legs made, in metres.
const CARRIED: f32 = 2e-3;

/// Works out a pose for each person. Call [`record`](Poser::record) after each step, and then [`pose`](Poser::pose) for
/// each frame within that step, in order.
///
/// ```
/// use crowdc::figures::Poser;
///
/// let scene = "far POSITION (50 0)  GROUP g AT (0 0) GOES TO far";
/// # let program = crowdc::Scripts::new().text("a.vic", scene).compile()?;
/// # let mut world = crowdc::World::new(&program, &crowdc::Settings::new())?;
/// let mut poser = Poser::new(&world);
/// for _ in 0..20 {
///     world.step()?;
///     poser.record(&world);
///     for share in [0.5, 1.0] {
///         poser.pose(&world, share, |person| {
///             let head = person.joints().find(|joint| joint.name == "head").unwrap();
///             assert!((1.3..1.8).contains(&head.position[2]));
///         });
///     }
/// }
/// # Ok::<(), crowdc::Error>(())
/// ```
pub struct Poser {
    pub(super) cast: Cast,
    pub(super) stage: Stage,
    revision: Revision,
    flights: Vec<Flight>,
    has_relief: bool,
    /// The world's step at the last `record`.
    step: u64,
    /// By id, an index into `people`.
    indices: FxHashMap<u64, usize>,
    people: Vec<Person>,
    pose: Pose,
}

struct Person {
    id: u64,
    figure: usize,
    appearance: Appearance,
    animator: Animator,
    /// The step at which it was last seen.
    seen: u64,
    before: Sample,
    after: Sample,
    velocity: Vec3,
    phase: f32,
    mood: f32,
    /// Its floor, unless it rides.
    floor: Option<usize>,
    /// Whether it has more to show than its walk, so that each frame must ask the world.
    is_busy: bool,
}

/// What moves evenly between two steps.
#[derive(Copy, Clone)]
struct Sample {
    position: Vec3,
    yaw: f32,
    carried: Vec3,
    gaze: Option<Vec3>,
    /// Each hand's target, with the start of its reach.
    targets: [Option<(f64, Vec3)>; 2],
}

/// One person's pose.
#[derive(Copy, Clone)]
pub struct Posed<'a> {
    id: u64,
    stage: Stage,
    pub(super) cast_index: usize,
    pub(super) figure: &'a Figure,
    pub(super) appearance: Appearance,
    pub(super) animator: &'a Animator,
    pub(super) pose: &'a Pose,
    pub(super) state: Option<&'a BodyState<'a>>,
}

/// One joint of a pose, in the world.
#[derive(Copy, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Joint<'a> {
    /// Such as `left_foot`, or the name in a character's file.
    pub name: &'a str,
    /// The index of its parent, which comes before it.
    pub parent: Option<usize>,
    /// x, y and height.
    pub position: [f64; 3],
    /// How it is turned from its rest, in which the figure faces south: x, y, height, and then the real part.
    pub rotation: [f32; 4],
}

impl Poser {
    /// Starts with the world as it stands. Make a new one for a world that has been restored or rewound.
    pub fn new(world: &World) -> Poser {
        let mut poser = Poser {
            cast: Cast::of(world),
            stage: Stage::of(world),
            revision: world.scene().revision(),
            flights: Vec::new(),
            has_relief: false,
            step: world.steps(),
            indices: FxHashMap::default(),
            people: Vec::new(),
            pose: Pose::default(),
        };
        poser.survey(world);
        poser.record(world);
        poser
    }

    fn survey(&mut self, world: &World) {
        let scene = world.scene();
        self.revision = scene.revision();
        self.flights = scene.stairs().map(|stairs| Flight::of(scene, stairs)).collect();
        self.has_relief = scene.program().scene.level.is_some();
    }

    /// Takes note of the step that the world has just taken.
    pub fn record(&mut self, world: &World) {
        if self.revision != world.scene().revision() {
            self.survey(world);
        }
        let dt = if std::mem::replace(&mut self.step, world.steps()) == self.step {
            0.0
        } else {
            world.dt() as f32
        };
        let is_level = self.flights.is_empty() && !self.has_relief;
        for view in world.agent_views() {
            let state = view.body_state();
            let mut after = Sample::of(&view, &state, self.stage);
            let velocity = stage::direction(Vec2::from(state.gait_velocity).as_dvec2().extend(0.0));
            let index = *self.indices.entry(state.id).or_insert_with(|| {
                let first = Sample { position: after.position - velocity * dt, ..after };
                self.people.push(Person::new(&self.cast, world, &view, first));
                self.people.len() - 1
            });
            let person = &mut self.people[index];
            let is_riding = !is_level && view.is_riding();
            let unexplained = after.position - person.after.position - velocity * dt;
            let beyond_ground = if is_level { unexplained } else { unexplained.with_y(0.0) };
            let is_carried = is_riding || beyond_ground.length() > CARRIED;
            after.carried = person.after.carried + if is_carried { unexplained } else { Vec3::ZERO };
            person.before = std::mem::replace(&mut person.after, after);
            (person.seen, person.velocity, person.phase, person.mood) =
                (self.step, velocity, state.gait_phase, state.mood);
            person.floor = (!is_level && !is_riding).then(|| view.floor());
            person.is_busy =
                state.clip.is_some() || state.posture.is_some() || state.hands != <[_; 2]>::default();
        }
        self.forget_leavers();
    }

    fn forget_leavers(&mut self) {
        for index in (0..self.people.len()).rev() {
            if self.people[index].seen != self.step {
                self.indices.remove(&self.people.swap_remove(index).id);
                self.indices.extend(self.people.get(index).map(|moved| (moved.id, index)));
            }
        }
    }

    /// Calls `visit` with each person's pose at a moment of the last step: 0 is its start, and 1 its end. The world
    /// must stand as it was recorded.
    pub fn pose(&mut self, world: &World, share: f64, mut visit: impl FnMut(Posed)) {
        let share = if share >= 0.0 { share.min(1.0) } else { 0.0 };
        let time = (self.step as f64 - 1.0 + share) * world.dt();
        let states: FxHashMap<u64, BodyState> = match self.people.iter().any(|person| person.is_busy) {
            true => {
                let is_busy = |view: &AgentView| {
                    self.indices.get(&view.body().id).is_some_and(|&it| self.people[it].is_busy)
                };
                world.agent_views().filter(is_busy).map(|view| (view.body().id, view.body_state())).collect()
            }
            false => FxHashMap::default(),
        };
        for person in &mut self.people {
            let state = person.is_busy.then(|| states.get(&person.id)).flatten();
            let terrain = person.floor.map(|floor| Terrain {
                scene: world.scene(),
                stage: self.stage,
                flights: &self.flights,
                floor,
            });
            let mut input = person.input(time, share as f32, state);
            input.ground = terrain.as_ref().map(|terrain| terrain as _);
            let figure = &self.cast.figures[person.figure];
            person.animator.pose(figure, &input, &mut self.pose);
            visit(Posed {
                id: person.id,
                stage: self.stage,
                cast_index: person.figure,
                figure,
                appearance: person.appearance,
                animator: &person.animator,
                pose: &self.pose,
                state,
            });
        }
    }
}

impl Sample {
    fn of(view: &AgentView, state: &BodyState, stage: Stage) -> Sample {
        let body = view.body();
        let target = |reach: crate::Reach| match reach.target {
            HandTarget::Point(point) => Some((reach.start, stage.point(point))),
            HandTarget::Mouth | HandTarget::Ahead => None,
        };
        Sample {
            position: stage.point(body.position),
            yaw: libm::atan2f(body.heading[0], -body.heading[1]),
            carried: Vec3::ZERO,
            gaze: state.gaze.map(|point| stage.point(point)),
            targets: state.hands.map(|hand| hand.reach.and_then(target)),
        }
    }
}

impl Person {
    fn new(cast: &Cast, world: &World, view: &AgentView, first: Sample) -> Person {
        let (body, figure) = (view.body(), cast.figure_of(world, view));
        let appearance = cast.figures[figure].appearance(body.id, body.radius);
        Person {
            id: body.id,
            figure,
            appearance,
            animator: Animator::new(&cast.figures[figure], appearance),
            seen: 0,
            before: first,
            after: first,
            velocity: Vec3::ZERO,
            phase: 0.0,
            mood: 0.0,
            floor: None,
            is_busy: false,
        }
    }

    #[inline]
    fn input<'a>(&self, time: f64, share: f32, state: Option<&BodyState<'a>>) -> Input<'a> {
        let (before, after) = (&self.before, &self.after);
        let mut input = Input {
            time,
            position: before.position.lerp(after.position, share),
            // The animator turns the body smoothly.
            yaw: after.yaw,
            velocity: self.velocity,
            carried: before.carried.lerp(after.carried, share),
            phase: self.phase,
            mood: self.mood,
            gaze: after.gaze.map(|gaze| before.gaze.unwrap_or(gaze).lerp(gaze, share)),
            ..Input::default()
        };
        let Some(state) = state else { return input };
        input.posture = state.posture;
        input.action = state.clip.map(|it| Action {
            name: it.name,
            start: it.start,
            length: it.length.map(|it| it as f32),
        });
        input.hands = [0, 1].map(|side| {
            let reach = state.hands[side].reach.map(|reach| {
                let target = match (reach.target, before.targets[side], after.targets[side]) {
                    (_, Some((start, from)), Some((_, to))) if start == reach.start => {
                        Target::Point(from.lerp(to, share))
                    }
                    (_, _, Some((_, point))) => Target::Point(point),
                    (HandTarget::Mouth, ..) => Target::Mouth,
                    _ => Target::Ahead,
                };
                Reach { target, grip: grip_of(reach.shape), start: reach.start, length: reach.length as f32 }
            });
            HandInput { reach, is_holding: state.hands[side].holds.is_some() }
        });
        input
    }
}

impl<'a> Posed<'a> {
    /// The agent's id.
    pub fn id(&self) -> u64 {
        self.id
    }

    /// Its joints, each parent before its children.
    pub fn joints(&self) -> impl ExactSizeIterator<Item = Joint<'a>> + use<'a> {
        let Posed { stage, figure, pose, .. } = *self;
        figure.joints.iter().enumerate().map(move |(index, joint)| {
            let own = pose.joint(&figure.joints, index);
            let turn: Quat = pose.placement.rotation * own.rotation;
            Joint {
                name: &joint.name,
                parent: joint.parent,
                position: stage.in_world(pose.to_world(own.translation)).into(),
                rotation: [turn.x, -turn.z, turn.y, turn.w],
            }
        })
    }

    /// Where the left hand and the right touch or hold things. A character may lack an arm.
    pub fn grips(&self) -> [Option<[f64; 3]>; 2] {
        Side::BOTH
            .map(|side| Some(self.stage.in_world(self.animator.grip(self.figure, self.pose, side)?).into()))
    }

    /// Whether the left foot and the right are on the ground, as for footsteps. A character's never count as that.
    pub fn planted_feet(&self) -> [bool; 2] {
        self.animator.planted_feet()
    }
}

impl fmt::Debug for Poser {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Poser").field("step", &self.step).field("people", &self.people.len()).finish()
    }
}

impl fmt::Debug for Posed<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("Posed").field(&self.id).finish()
    }
}
