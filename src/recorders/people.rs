//! Each person's journey: when it began and ended, by which exit, and how long it was held up.

use std::collections::BTreeMap;
use std::io::Write;

use glam::Vec2;
use rustc_hash::FxHashMap;

use super::{Recorder, Update};
use crate::spreadsheet::Sheet;
use crate::{AgentView, Error, ErrorKind, Happening, Place, World};

/// An object counts as the exit of one who leaves within this many seconds of using it.
const JUST_NOW: f64 = 1.0;

/// One agent's journey. Times are in simulated seconds.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Person {
    /// The agent's id.
    pub id: u64,
    /// The declared group that it came in, if any.
    pub group: Option<String>,
    /// When it appeared, or when the recording began if that is later.
    pub entered: f64,
    /// When it left, if it has.
    pub left: Option<f64>,
    /// The last place that it reached before it left. If it reached none, an object that it had just used, such as a
    /// train, or else the smallest region that it left from.
    pub exit: Option<String>,
    /// The metres that it has walked, on the plan. Rides do not count.
    pub distance: f64,
    /// The seconds that it has lost against walking freely: see [`AgentView::delay`].
    pub delay: f64,
}

/// Follows everybody's journey, as `crowdc run --people` does. The world needs [`tracing`](crate::Settings::tracing),
/// and must not be rewound.
///
/// ```
/// let hall = "WALKABLE (0 0) (20 4)  door REGION (19 0) (20 4)  GROUP g AT (1 2) GOES TO door LEAVES";
/// # let program = crowdc::Scripts::new().text("a.vic", hall).compile()?;
/// let mut world = crowdc::World::new(&program, &crowdc::Settings::new().tracing(true))?;
/// let mut people = crowdc::People::new();
/// let mut recording = crowdc::Recording::new(&world);
/// recording.add(&world, &mut people)?;
/// recording.complete(&mut world)?;
/// let person = people.iter().next().unwrap();
/// assert_eq!((person.exit.as_deref(), person.distance.round(), person.delay), (Some("door"), 18.0, 0.0));
/// # Ok::<(), crowdc::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct People {
    present: FxHashMap<u64, Journey>,
    gone: BTreeMap<u64, Person>,
}

#[derive(Clone, Debug)]
struct Journey {
    /// Its `exit` is the last place reached so far.
    person: Person,
    floor: usize,
    position: [f64; 2],
    /// The object that it has last used, and when that ended.
    last_use: Option<(String, f64)>,
}

impl People {
    /// Starts with nobody.
    pub fn new() -> People {
        People::default()
    }

    /// Everybody who has been there so far, by id.
    pub fn iter(&self) -> impl Iterator<Item = Person> {
        let present = self.present.values().map(|journey| Person { exit: None, ..journey.person.clone() });
        let mut all: Vec<_> = self.gone.values().cloned().chain(present).collect();
        all.sort_by_key(|person| person.id);
        all.into_iter().map(|person| Person { delay: person.delay.max(0.0), ..person })
    }

    /// Writes a CSV row for each person.
    pub fn write_csv(&self, writer: impl Write) -> Result<(), Error> {
        let mut sheet = Sheet::new(writer);
        sheet.add_row(["id", "group", "entered", "left", "exit", "distance", "delay"])?;
        for Person { id, group, entered, left, exit, distance, delay } in self.iter() {
            sheet.add_row([
                id.to_string(),
                group.unwrap_or_default(),
                entered.to_string(),
                left.map(|left| left.to_string()).unwrap_or_default(),
                exit.unwrap_or_default(),
                format!("{distance:.2}"),
                format!("{delay:.2}"),
            ])?;
        }
        sheet.finish()
    }

    fn admit(&mut self, world: &World, id: u64, group: Option<String>, entered: f64) {
        let is_a_fleet = |(index, name)| Some(name) == group.as_deref() && world.scene().is_traffic(index);
        if world.scene().streets().is_some() && world.scene().groups().enumerate().any(is_a_fleet) {
            return;
        }
        let view = world.agent_view(id).ok();
        let declared = view.and_then(|view| world.scene().groups().nth(view.group()?.declared?));
        let group = declared.map(String::from).or(group);
        let person = Person { id, group, entered, left: None, exit: None, distance: 0.0, delay: 0.0 };
        let journey = self.present.entry(id).or_insert(Journey {
            person,
            floor: usize::MAX,
            position: [0.0; 2],
            last_use: None,
        });
        if let Some(view) = view {
            journey.locate(&view);
        }
    }

    fn dismiss(&mut self, world: &World, id: u64, left: f64) {
        let Some(Journey { person, floor, position, last_use }) = self.present.remove(&id) else { return };
        let just_used = last_use.filter(|(_, ended)| left - ended <= JUST_NOW).map(|(object, _)| object);
        let exit = person.exit.or(just_used).or_else(|| {
            let around =
                world.scene().places().filter(|it| it.floor() == floor && it.distance_to(position) == 0.0);
            Some(around.min_by(|a, b| a.area().total_cmp(&b.area())).map(Place::name)?.into())
        });
        self.gone.insert(id, Person { left: Some(left), exit, ..person });
    }
}

impl Journey {
    fn locate(&mut self, agent: &AgentView) {
        let [x, y, _] = agent.body().position;
        self.floor = agent.floor();
        self.position = [x, y];
    }
}

impl Recorder for People {
    fn start(&mut self, world: &World) -> Result<(), Error> {
        if !world.is_tracing() {
            return Err(Error::new(
                ErrorKind::Refused,
                "following people needs a world with `Settings::tracing` on",
            ));
        }
        for agent in world.agent_views() {
            self.admit(world, agent.body().id, agent.group_name(), world.time());
        }
        Ok(())
    }

    fn update(&mut self, world: &World, update: &Update) -> Result<(), Error> {
        if update.has_jumped {
            return Err(Error::new(
                ErrorKind::Refused,
                "people cannot be followed through a rewind or a restore",
            ));
        }
        for event in update.events {
            let time = world.scene().seconds_in(event.step);
            match &event.happening {
                Happening::Spawn { agent, group } => self.admit(world, *agent, group.clone(), time),
                Happening::Leave { agent, .. } => self.dismiss(world, *agent, time),
                Happening::Arrive { agent, place } => {
                    if let Some(journey) = self.present.get_mut(agent) {
                        journey.person.exit = Some(place.clone());
                    }
                }
                Happening::Interaction { agent, object, phase: "end", .. } => {
                    if let Some(journey) = self.present.get_mut(agent) {
                        journey.last_use = Some((object.clone(), time));
                    }
                }
                _ => {}
            }
        }
        for agent in world.agent_views().filter(|_| update.has_stepped) {
            let body = agent.body();
            let Some(journey) = self.present.get_mut(&body.id) else { continue };
            journey.locate(&agent);
            journey.person.delay += agent.delay();
            if !agent.is_riding() {
                journey.person.distance += f64::from(Vec2::from(body.velocity).length()) * world.dt();
            }
        }
        Ok(())
    }
}
