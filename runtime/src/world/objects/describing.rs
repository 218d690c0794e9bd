//! What an agent is doing at an object, in words.

use super::process::{Awaiting, Cause};
use crate::stage::Handle;
use crate::world::World;

impl World {
    pub(in crate::world) fn describe_use(&self, agent: Handle) -> Vec<String> {
        let (stage, program) = (&self.stage, &self.stage.program);
        let processes = self.objects.processes_of(agent).map(|serial| {
            let process = &self.objects.processes[&serial];
            let doing = match process.awaiting {
                Awaiting::Gesture(name) => format!("makes the gesture `{}`", program.strings[name as usize]),
                Awaiting::Change => "waits for a variable to change".into(),
                Awaiting::Walk(..) | Awaiting::Exit { .. } => "walks".into(),
                Awaiting::Lining(_) => "walks to the end of the line".into(),
                Awaiting::Things(claim, Some(line)) => {
                    format!(
                        "stands in line behind {}",
                        self.objects.queues[&line].members.range(..claim).count()
                    )
                }
                Awaiting::Things(..) => "waits for something that another holds".into(),
                Awaiting::Nothing | Awaiting::Cancelling => "waits".into(),
            };
            let verb = if let Cause::Passage(..) = process.cause { "passes" } else { "uses" };
            let behavior = process
                .routines
                .first()
                .map_or("", |&it| &program.strings[program.objects.routine(it).name as usize]);
            format!("{verb} {} by `{behavior}`, and {doing}", stage.object(process.object).name)
        });
        processes
            .chain(
                self.objects
                    .moving
                    .ride_of(agent)
                    .map(|ride| format!("rides on {}", stage.object(ride).name)),
            )
            .collect()
    }
}
