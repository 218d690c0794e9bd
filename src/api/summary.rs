//! A run's figures: the groups, the records, who is trapped, and the summary of them all.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Fleet, World};

/// A run's figures. It serialises as `crowdc run --summary` writes it.
///
/// ```
/// let hall = "WALKABLE (0 0) (10 5)  exit REGION (9 0) (10 5)  GROUP g SIZE 4 GOES TO exit LEAVES";
/// # let program = crowdc::Scripts::new().text("a.vic", hall).compile()?;
/// # let mut world = crowdc::World::new(&program, &crowdc::Settings::new())?;
/// let summary = crowdc::Recording::new(&world).complete(&mut world)?;
/// assert_eq!((summary.left, summary.ended), (4, crowdc::Ending::Empty));
/// # Ok::<(), crowdc::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Summary {
    /// How many steps have been taken.
    pub steps: u64,
    /// The simulated seconds.
    pub time: f64,
    /// How many agents have come.
    pub spawned: u64,
    /// How many agents have left.
    pub left: u64,
    /// How many agents are still there.
    pub alive: u64,
    /// Why the run has stopped.
    pub ended: Ending,
    /// As [`World::trapped`] lists them.
    pub trapped: Vec<u64>,
    /// As [`World::stuck`] lists them.
    pub stuck: Vec<u64>,
    /// How often a member of a group skipped a goal, because it had no path there or an object refused it.
    pub skipped_goals: u64,
    /// As [`World::troubles`] lists them. They are not serialised.
    #[serde(skip)]
    pub troubles: Vec<Trouble>,
    /// The world's [`hash`](World::hash). It serialises as 16 hexadecimal digits.
    #[serde(with = "hexadecimal")]
    pub hash: u64,
    /// The number of agents, summed over the steps.
    pub agent_steps: u64,
    /// The most simulated seconds for which a budget has kept an agent from deciding.
    pub longest_wait: f64,
    /// Where the real time went.
    pub seconds: Timings,
    /// As [`World::groups`] lists them.
    pub groups: Vec<Group>,
    /// As [`World::records`] lists them.
    pub records: BTreeMap<String, Statistics>,
    /// The run's seed.
    pub seed: u64,
    /// As [`World::fleets`] lists them. `spawned`, `left` and `alive` above count no vehicles.
    #[serde(default)]
    pub traffic: BTreeMap<String, Fleet>,
}

/// Why a run has stopped.
#[derive(Copy, Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Ending {
    /// No agent, source or scenario is left.
    Empty,
    /// A script has called `finish()`.
    Finish,
    /// The time is up, though the world could go on.
    Time,
    /// The host or the user has stopped it.
    Interrupted,
    /// A script or an output has failed.
    Error,
}

/// The real seconds that a run has spent on each kind of work.
#[derive(Copy, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Timings {
    /// Compiling the scripts and setting the scene up.
    pub compile: f64,
    /// Running the scripts and committing their effects.
    pub decide: f64,
    /// Finding paths and moving the bodies. It serialises as `move`.
    #[serde(rename = "move")]
    pub moving: f64,
}

/// A group as it is now.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Group {
    /// The declared name. A party, or a group that has split off, has a number after it: `fans_2`.
    pub name: String,
    /// How many members it has.
    pub size: usize,
    /// The id of its leader.
    pub leader: Option<u64>,
    /// The name of its emotion.
    pub emotion: String,
    /// The name of its status, or an empty string if it has none.
    pub status: String,
}

/// The values that scripts have passed to `record` under one name.
#[derive(Copy, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Statistics {
    /// How many values there are.
    pub count: u64,
    /// Their mean.
    pub mean: f64,
    /// The least value.
    pub min: f64,
    /// The median.
    pub p50: f64,
    /// The 95th percentile.
    pub p95: f64,
    /// The greatest value.
    pub max: f64,
}

/// Agents on one floor who are trapped or stuck for the same reason.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Trouble {
    /// How many agents they are.
    pub count: usize,
    /// True if they are [trapped](World::trapped), and false if they are [stuck](World::stuck).
    pub is_trapped: bool,
    /// Where the middle one stands, written as a point of a scene.
    pub place: String,
    /// The reason, in words for people, such as "with no way to `exit`".
    pub cause: String,
}

mod hexadecimal {
    use serde::{Deserialize, Deserializer, Serializer, de::Error};

    pub fn serialize<S: Serializer>(hash: &u64, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&format_args!("{hash:016x}"))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u64, D::Error> {
        u64::from_str_radix(&String::deserialize(deserializer)?, 16).map_err(D::Error::custom)
    }
}

impl World {
    /// The declared groups, and then the parties and split-off groups that have members. A group that is declared to
    /// come as parties is listed only as those.
    pub fn groups(&self) -> impl Iterator<Item = Group> {
        self.runtime.groups().map(|group| Group {
            name: group.name,
            size: group.size,
            leader: group.leader,
            emotion: group.emotion.into(),
            status: group.status.unwrap_or_default().into(),
        })
    }

    /// What the scripts have passed to `record` so far, by name.
    pub fn records(&self) -> BTreeMap<String, Statistics> {
        let mut records = BTreeMap::new();
        for (name, crowdc_runtime::Figures { count, mean, min, p50, p95, max }) in self.runtime.records() {
            records.insert(name.into(), Statistics { count, mean, min, p50, p95, max });
        }
        records
    }

    /// The sorted ids of the agents who want to get somewhere and have no path there.
    pub fn trapped(&self) -> Vec<u64> {
        self.runtime.trapped()
    }

    /// The sorted ids of the agents who are not trapped, but have been unable to move for 30 s, or wait for something
    /// that has served nobody for 120 s.
    pub fn stuck(&self) -> Vec<u64> {
        self.runtime.stuck()
    }

    /// Where and why agents are trapped or stuck, with the largest group of them first.
    pub fn troubles(&self) -> Vec<Trouble> {
        let convert = |crowdc_runtime::Trouble { count, is_trapped, place, cause }| Trouble {
            count,
            is_trapped,
            place,
            cause,
        };
        self.runtime.troubles().into_iter().map(convert).collect()
    }

    /// The run's figures if it stopped now. This reads the whole state, so it is too slow for every step.
    pub fn summary(&self) -> Summary {
        let tally = self.runtime.tally();
        Summary {
            steps: self.steps(),
            time: self.time(),
            spawned: tally.spawned,
            left: tally.left,
            alive: self.population() as u64,
            ended: self.ending(),
            trapped: self.trapped(),
            stuck: self.stuck(),
            skipped_goals: tally.skipped_goals,
            troubles: self.troubles(),
            hash: self.hash(),
            agent_steps: tally.agent_steps,
            longest_wait: self.scene().seconds_in(self.runtime.longest_wait()),
            seconds: Timings {
                compile: self.loading_time.as_secs_f64(),
                decide: tally.deciding.as_secs_f64(),
                moving: tally.moving.as_secs_f64(),
            },
            groups: self.groups().collect(),
            traffic: self.fleets(),
            records: self.records(),
            seed: self.seed(),
        }
    }

    fn ending(&self) -> Ending {
        if self.runtime.require_whole().is_err() {
            Ending::Error
        } else if self.runtime.is_finished() {
            Ending::Finish
        } else if self.is_over() {
            Ending::Empty
        } else {
            Ending::Time
        }
    }
}
