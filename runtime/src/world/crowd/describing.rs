//! Says in words what keeps a member of a group where it is.

use super::Doing;
use crate::host::Decimal;
use crate::stage::Handle;
use crate::world::World;

impl World {
    pub(in crate::world) fn describe_task(&self, agent: Handle) -> Option<String> {
        let program = &self.stage.program;
        let name_of = |place: u32| &program.scene.places[place as usize].name;
        Some(match self.crowd.members.get(agent.slot().0 as usize)?.doing {
            Doing::InLine { place, rank: 0 } => format!("is next in line at {}", name_of(place)),
            Doing::InLine { place, rank } => format!("is in line at {}, behind {rank}", name_of(place)),
            Doing::Called { place } => format!("has its turn at {}", name_of(place)),
            Doing::Timed { until, name, .. } => {
                let deed =
                    name.map_or("waits".into(), |name| format!("plays `{}`", program.strings[name as usize]));
                format!(
                    "{deed} for {} s more",
                    Decimal(until.saturating_sub(self.stage.step) as f64 * program.scene.dt)
                )
            }
            _ => return None,
        })
    }
}
