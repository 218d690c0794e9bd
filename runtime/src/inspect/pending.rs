//! Says which events are pending for a machine, and since when.

use crate::inspect::Inspector;
use crate::inspect::why::Instance;
use crate::state::agent::{AgentState, Direction};
use crate::state::events::SentEvent;
use crate::state::handle::Handle;

impl Inspector<'_> {
    pub(super) fn pending_events(&self, instance: &Instance, agent_state: &AgentState) -> Vec<String> {
        let program = &self.shared.program;
        let now = self.shared.state.step;
        let frame = &instance.root[instance.offset as usize..];
        let is_pending = |event: &u32| program.is_pending(instance.machine, frame, *event);
        let offset = instance.offset + if instance.is_directed { Direction::BASE } else { 0 };
        let since = |sent: &SentEvent| {
            let age = self.seconds((now - sent.step) as i64);
            format!("{} is pending since step {}, for {age}", source(sent), sent.step)
        };
        let line = |event: u32| {
            let name = &program.events[event as usize - 1];
            let backlog = agent_state.sendings.as_ref().and_then(|it| it.backlog(offset, event));
            if let Some((backlog, ty)) = backlog.zip(program.values_of(event))
                && let Some(first) = backlog.pending.front()
            {
                let more = match backlog.pending.len() - 1 {
                    0 => String::new(),
                    count => format!(", and {count} more after it"),
                };
                return format!("`{name}{}`{}{more}", self.value_text(ty, &first.values), since(&first.sent));
            }
            let sendings =
                agent_state.inbox.events().iter().chain(self.shared.state.broadcasts.to_all.events());
            let arrived = sendings.filter(|sent| sent.event == event && sent.step < now);
            match arrived.max_by_key(|sent| sent.number) {
                Some(sent) => format!("`{name}`{}", since(sent)),
                // Only the last sending is kept, and that is yet to arrive.
                None => format!("`{name}` is pending"),
            }
        };
        (1..=program.events.len() as u32).filter(is_pending).map(line).collect()
    }
}

fn source(sent: &SentEvent) -> String {
    if sent.sender == Handle::NONE { String::new() } else { format!(" from #{}", sent.sender.id()) }
}
