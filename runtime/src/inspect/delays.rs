//! Who waits for what, and how much time an agent has just lost.

use crate::inspect::Inspector;
use crate::state::crowd::Doing;
use crate::state::handle::Handle;
use crate::state::objects::process::{Awaiting, Cause};

/// Something that serves people, by its index in the scene.
#[derive(Copy, Clone, Debug, PartialEq, Eq)]
pub enum Venue {
    Object(u32),
    ActionPoint(u32),
}

#[derive(Copy, Clone, Debug, PartialEq, Eq)]
pub struct Attendance {
    pub venue: Venue,
    /// Whether the agent waits for its turn.
    pub is_waiting: bool,
}

impl Inspector<'_> {
    /// What an agent is using or waiting for. A passage on its way to an object comes first.
    pub fn attendance(&self, agent: Handle) -> Option<Attendance> {
        if let Some(serial) = self.objects.processes_of(agent).next() {
            let process = &self.objects.processes[&serial];
            // A gate that lets people through at a rate has them `Wait`.
            let is_held_back = matches!(process.cause, Cause::Passage(..))
                && process.awaiting == Awaiting::Nothing
                && !process.is_uninterrupted;
            let is_waiting =
                (process.waiting_since.is_some() || is_held_back) && !self.objects.carries(agent);
            return Some(Attendance { venue: Venue::Object(process.object), is_waiting });
        }
        let (place, is_waiting) = match self.crowd.members.get(agent.slot().0 as usize)?.doing {
            Doing::InLine { place, .. } => (place, true),
            Doing::Called { place } | Doing::Timed { serves: Some(place), .. } => (place, false),
            _ => return None,
        };
        Some(Attendance { venue: Venue::ActionPoint(place), is_waiting })
    }

    /// The share of the last step that an agent has lost against walking freely.
    pub fn lost_share(&self, agent: Handle) -> f64 {
        // Moving up in a line is no progress, as the line may wind anywhere.
        if self.attendance(agent).is_some_and(|attendance| attendance.is_waiting)
            || self.shared.motion.is_waiting(agent.slot())
        {
            return 1.0;
        }
        if let Some(progress) = self.shared.motion.progress(agent.slot()) {
            return progress.lost_share.into();
        }
        let is_in_passage = self.objects.users.get(&agent).is_some_and(|user| user.passage.is_some());
        let is_kept = is_in_passage || self.tables.agent(self.shared, agent).trapped.is_some();
        f64::from(is_kept && !self.objects.carries(agent))
    }
}
