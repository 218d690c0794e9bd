//! Follows the line at every object and action point.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::{Attendance, Venue, World};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Queue {
    pub name: String,
    pub served: u64,
    /// The most people who waited at once.
    pub longest: u64,
    /// The seconds that those who were served had waited, together.
    pub waited: f64,
    /// The longest that anybody waited, served or not.
    pub longest_wait: f64,
}

#[derive(Default)]
pub struct QueueWatch {
    queues: BTreeMap<Venue, Queue>,
    /// By agent: what it attended in the last step, and the steps for which it has waited there.
    waits: FxHashMap<u64, (Attendance, u64)>,
}

impl QueueWatch {
    pub fn count_step(&mut self, world: &World) {
        let before = std::mem::take(&mut self.waits);
        let waited =
            |id, venue| before.get(&id).filter(|(it, _)| it.venue == venue).map_or(0, |&(_, steps)| steps);
        let mut served: Vec<_> = world.served().map(|(id, object)| (id, Venue::Object(object))).collect();
        let mut lengths = BTreeMap::<Venue, u64>::new();
        for agent in world.agent_views() {
            let Some(attendance @ Attendance { venue, is_waiting, .. }) = agent.attendance() else {
                continue;
            };
            let id = agent.body().id;
            let steps = waited(id, venue) + u64::from(is_waiting);
            self.waits.insert(id, (attendance, steps));
            if is_waiting {
                let length = lengths.entry(venue).or_default();
                *length += 1;
                let queue = self.queues.entry(venue).or_default();
                queue.longest = queue.longest.max(*length);
                queue.longest_wait = queue.longest_wait.max(world.scene().seconds_in(steps));
            } else if matches!(venue, Venue::ActionPoint(_))
                && before.get(&id).is_none_or(|it| it.0 != attendance)
            {
                served.push((id, venue));
            }
        }
        served.sort_unstable();
        for (id, venue) in served {
            let queue = self.queues.entry(venue).or_default();
            queue.served += 1;
            queue.waited += world.scene().seconds_in(waited(id, venue));
        }
    }

    /// In the order of the scene.
    pub fn queues(&self, world: &World) -> Vec<Queue> {
        let named = |(&venue, queue): (&Venue, &Queue)| {
            let name = match venue {
                Venue::Object(index) => world.scene().objects().nth(index)?,
                Venue::ActionPoint(index) => world.scene().places().nth(index)?.name(),
            };
            Some(Queue { name: name.into(), ..queue.clone() })
        };
        self.queues.iter().filter_map(named).collect()
    }
}
