//! Says in words what an agent is doing for its group, or at an object.

use crate::inspect::Inspector;
use crate::state::crowd::Doing;
use crate::state::handle::Handle;
use crate::state::objects::process::{Awaiting, Cause, Process};
use crate::text::Decimal;

impl Inspector<'_> {
    pub fn describe_task(&self, agent: Handle) -> Option<String> {
        let program = &self.shared.program;
        let name_of = |place: u32| &program.scene.places[place as usize].name;
        Some(match self.crowd.members.get(agent.slot().0 as usize)?.doing {
            Doing::InLine { place, ticket, .. } => {
                match self.crowd.lines[place as usize].queue.count_ahead_of(ticket) {
                    0 => format!("is next in line at {}", name_of(place)),
                    ahead => format!("is in line at {}, behind {ahead}", name_of(place)),
                }
            }
            Doing::Called { place } => format!("has its turn at {}", name_of(place)),
            Doing::Timed { until, name, .. } => {
                let deed =
                    name.map_or("waits".into(), |name| format!("plays `{}`", program.strings[name as usize]));
                format!(
                    "{deed} for {} s more",
                    Decimal(until.saturating_sub(self.shared.state.step) as f64 * program.scene.dt)
                )
            }
            _ => return None,
        })
    }

    /// What a process is waiting for, as the rest of a sentence about its agent.
    pub fn describe_wait(&self, process: &Process) -> String {
        let program = &self.shared.program;
        match process.awaiting {
            Awaiting::Gesture(name) => format!("makes the gesture `{}`", program.strings[name as usize]),
            Awaiting::Change => "waits for a variable to change".into(),
            Awaiting::Walk(..) | Awaiting::Exit { .. } => "walks".into(),
            Awaiting::Lining(_) => "walks to the end of the line".into(),
            Awaiting::Things(claim, Some(line)) => {
                format!("stands in line behind {}", self.objects.queues[&line].count_ahead_of(claim))
            }
            Awaiting::Things(..) => "waits for something that another holds".into(),
            Awaiting::Nothing | Awaiting::Cancelling => "waits".into(),
        }
    }

    pub fn describe_use(&self, agent: Handle) -> Vec<String> {
        let shared = &self.shared;
        let program = &self.shared.program;
        let processes = self.objects.processes_of(agent).map(|serial| {
            let process = &self.objects.processes[&serial];
            let doing = self.describe_wait(process);
            let verb = if let Cause::Passage(..) = process.cause { "passes" } else { "uses" };
            let behavior = process
                .routines
                .first()
                .map_or("", |&it| &program.strings[program.objects.routine(it).name as usize]);
            format!("{verb} {} by `{behavior}`, and {doing}", shared.object(process.object).name)
        });
        processes
            .chain(
                self.objects
                    .moving
                    .ride_of(agent)
                    .map(|ride| format!("rides on {}", shared.object(ride).name)),
            )
            .collect()
    }
}
