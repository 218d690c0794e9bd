//! Watches a run for its report.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::density::{Densities, DensityWatch};
use super::jams::{Jam, JamWatch};
use super::journeys::Journeys;
use super::plan::{Plan, Point};
use super::queues::{Queue, QueueWatch};
use crate::{Ending, Error, ErrorKind, People, Recorder, Revision, Update, World};

/// The report's maps show this many of those who are trapped or stuck.
const MOST_STRANDED: usize = 2_000;

/// Gathers all that the report says of one run. The world needs [`tracing`](crate::Settings::tracing), and must be
/// neither rewound nor edited.
pub struct Survey {
    revision: Revision,
    people: People,
    densities: DensityWatch,
    queues: QueueWatch,
    jams: JamWatch,
    findings: Findings,
}

/// What a [`Survey`] has found. Give it to [`Outcome::with_findings`](crate::Outcome::with_findings).
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Findings {
    pub(super) plan: Plan,
    pub(super) journeys: Journeys,
    pub(super) densities: Densities,
    pub(super) queues: Vec<Queue>,
    pub(super) jams: Vec<Jam>,
    /// The floor and the position of those who were trapped or stuck at the end.
    pub(super) stranded: Vec<(usize, Point)>,
    /// The warnings about the plan.
    pub(super) doubts: Vec<String>,
}

impl Survey {
    /// Takes the plan as it is now.
    pub fn new(world: &World) -> Survey {
        let plan = Plan::of(world);
        Survey {
            revision: world.scene().revision(),
            people: People::new(),
            densities: DensityWatch::new(world, &plan),
            queues: QueueWatch::default(),
            jams: JamWatch::default(),
            findings: Findings {
                plan,
                journeys: Journeys::default(),
                densities: Densities::default(),
                queues: Vec::new(),
                jams: Vec::new(),
                stranded: Vec::new(),
                doubts: world.doubts_of_plan(),
            },
        }
    }

    /// Everybody's journey, so that no second recorder need follow them.
    pub fn people(&self) -> &People {
        &self.people
    }

    /// What it has found, once its recording has finished.
    pub fn findings(&self) -> Findings {
        self.findings.clone()
    }
}

impl Recorder for Survey {
    fn start(&mut self, world: &World) -> Result<(), Error> {
        self.people.start(world)
    }

    fn update(&mut self, world: &World, update: &Update) -> Result<(), Error> {
        self.people.update(world, update)?;
        if world.scene().revision() != self.revision {
            return Err(Error::new(ErrorKind::Refused, "a survey cannot go on after an edit"));
        }
        if update.has_stepped {
            self.densities.count_step(world);
            self.queues.count_step(world);
            let each_second = world.scene().steps_in(1.0).max(1);
            if world.steps().is_multiple_of(each_second) {
                self.jams.look(world, world.scene().seconds_in(each_second));
            }
        }
        Ok(())
    }

    fn stop(&mut self, world: &World, _: Ending) -> Result<(), Error> {
        self.densities.end_period();
        let findings = &mut self.findings;
        findings.journeys = Journeys::of(&Vec::from_iter(self.people.iter()), world.time());
        findings.journeys.note_unused_exits(world.scene());
        findings.densities = self.densities.found.clone();
        findings.queues = self.queues.queues(world);
        findings.jams = self.jams.jams(&findings.plan);
        let stranded = world.trapped().into_iter().chain(world.stuck()).take(MOST_STRANDED);
        for agent in stranded.filter_map(|id| world.agent_view(id).ok()) {
            let [x, y, _] = agent.body().position;
            findings.stranded.push((agent.floor(), [x, y]));
        }
        Ok(())
    }
}

impl fmt::Debug for Survey {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Survey").finish_non_exhaustive()
    }
}

impl fmt::Debug for Findings {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Findings").finish_non_exhaustive()
    }
}
