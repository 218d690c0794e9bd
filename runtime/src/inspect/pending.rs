//! Says which events are pending for a machine, and since when.

use crowdc_compiler::frame::Content;

use crate::inspect::Inspector;
use crate::inspect::why::Instance;
use crate::state::agent::AgentState;
use crate::state::events::SentEvent;
use crate::state::handle::Handle;

impl Inspector<'_> {
    pub(super) fn pending_events(&self, instance: &Instance, agent_state: &AgentState) -> Vec<String> {
        let program = &self.shared.program;
        let now = self.shared.state.step;
        let fields = &program.layouts[instance.machine.layout.0 as usize].fields;
        let Some(set) = fields.iter().find(|field| matches!(field.content, Content::Events { .. })) else {
            return Vec::new();
        };
        let is_pending = |event: &u32| instance.word(set.offset + event / 64) >> (event % 64) & 1 == 1;
        let line = |event: u32| {
            let name = &program.events[event as usize - 1];
            let sendings =
                agent_state.inbox.events().iter().chain(self.shared.state.broadcasts.to_all.events());
            let arrived = sendings.filter(|sent| sent.event == event && sent.step < now);
            match arrived.max_by_key(|sent| sent.number) {
                Some(sent) => {
                    let age = self.seconds((now - sent.step) as i64);
                    format!("`{name}`{} is pending since step {}, for {age}", source(sent), sent.step)
                }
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
