//! Which groups have come near each other. All threads look, before any group acts.

use crowdc_compiler::crowd::Crowd as CrowdProgram;
use crowdc_motion::Chunks;
use smallvec::SmallVec;

use crate::state::crowd::Crowd;
use crate::state::handle::Handle;
use crate::state::shared::Shared;

/// Another group, as it was when it was seen.
#[derive(Copy, Clone)]
pub struct Meeting {
    pub group: u32,
    pub value: u64,
    pub family: Option<u32>,
    /// Its nearest member, and the square of the distance.
    pub member: Handle,
    squared: f64,
}

/// In the order of the groups' slots.
pub type Met = SmallVec<[Meeting; 8]>;

/// What the heads of the groups that think in this step see, in the order of those groups.
pub struct Meetings(std::iter::Peekable<std::iter::Flatten<std::vec::IntoIter<Vec<Look>>>>);

struct Look {
    group: u32,
    head: Handle,
    met: Met,
}

impl Meetings {
    pub fn find(shared: &Shared, crowd: &Crowd) -> Meetings {
        let program = &shared.program.crowd;
        let chunks = Chunks::new(if program.sociology || program.has_memory { crowd.wakes.len() } else { 0 });
        let mut looks: Vec<Vec<Look>> = (0..chunks.count()).map(|_| Vec::new()).collect();
        crowdc_jobs::for_each(&mut looks, |chunk, looks| {
            for group in chunks.range(chunk).filter(|&group| crowd.wakes[group] <= shared.state.step) {
                let conduct = &crowd.conducts[group];
                let group = group as u32;
                if conduct.next_thought <= shared.state.step
                    && (program.has_memory || conduct.manners.changes_goals)
                    && let Some(head) = shared.state.groups[group].head()
                    && !shared.is_vehicle(head)
                {
                    looks.push(Look { group, head, met: met_by(shared, head, group) });
                }
            }
        });
        Meetings(looks.into_iter().flatten().peekable())
    }

    /// Groups must ask in order. One that has a new head looks again.
    pub fn take(&mut self, shared: &Shared, head: Handle, group: u32) -> Met {
        if shared.is_vehicle(head) {
            return Met::new();
        }
        while self.0.next_if(|look| look.group < group).is_some() {}
        let look = self.0.next_if(|look| (look.group, look.head) == (group, head));
        look.map_or_else(|| met_by(shared, head, group), |look| look.met)
    }
}

/// The groups but its own that have a member near an agent.
pub fn met_by(shared: &Shared, agent: Handle, own: u32) -> Met {
    let mut near: SmallVec<[_; 64]> = SmallVec::new();
    shared.motion.within(shared.motion.location(agent.slot()), CrowdProgram::NEAR, |slot, squared| {
        crowdc_jobs::prefetch(&shared.state.residents[slot.0 as usize]);
        near.push((slot, squared));
    });
    let mut met = Met::new();
    for (slot, squared) in near {
        let resident = shared.resident_in(slot);
        let Some(group) = resident.group.filter(|&group| group != own) else { continue };
        let member = resident.agent;
        match met.iter_mut().find(|known| known.group == group) {
            Some(known) if (squared, member) < (known.squared, known.member) => {
                *known = Meeting { member, squared, ..*known }
            }
            Some(_) => {}
            None => met.push(Meeting { group, value: 0, family: None, member, squared }),
        }
    }
    for meeting in &mut met {
        let group = &shared.state.groups[meeting.group];
        meeting.value = group.value;
        meeting.family = group.name.family;
    }
    met.sort_unstable_by_key(|meeting| meeting.group);
    met
}
