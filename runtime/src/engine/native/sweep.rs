//! A sweep: a loop in native code that takes the usual turns of a table's rows, with the machine's step inlined.
//!
//! It reads only the row's wake and frame. The agent's state is not touched until the code calls the runtime.

use super::Code;
use crate::engine::context::Context;
use crate::error::Faulted;
use crate::state::agent::AgentState;
use crate::state::shared::Shared;

/// `(context, first frame, rows, scratch)`, giving a [`Stop`].
type Function = unsafe extern "C" fn(*mut Context, *mut u64, *mut Rows, *mut u64) -> u32;

/// What a sweep is given and gives back, apart from the frames.
#[repr(C)]
pub struct Rows {
    /// The wake of the first row, and afterwards that of the row at which the sweep stopped.
    pub wake: *mut u64,
    pub end: *mut u64,
    pub agent_state: *mut AgentState,
    /// Code that is built ahead of time cannot know this, as another Rust compiler may lay the struct out.
    pub agent_state_bytes: usize,
    pub table: u64,
    /// How many rows were asleep.
    pub skipped: u64,
}

/// Why a sweep has stopped at a row.
#[derive(Copy, Clone)]
pub enum Stop {
    /// The rows have run out, or this one's wake is `Table::DISTURBED`. It has not had its turn.
    Before,
    Faulted,
    /// Its machine has ended.
    Ended,
}

#[derive(Copy, Clone)]
pub struct Sweep<'a> {
    pub(super) code: Code,
    pub(super) frame_words: usize,
    pub(super) scratch_words: usize,
    pub(super) shared: &'a Shared,
}

pub struct Swept {
    /// How many rows are done with.
    pub rows: usize,
    /// How many of those have had a turn.
    pub turns: u64,
    /// Set if the code of the next row has run, and its turn has yet to be concluded. The context is that row's.
    pub unconcluded: Option<Result<(), Faulted>>,
}

impl Sweep<'_> {
    /// Goes through the rows from the first on. Each whose wake is due and not `Table::DISTURBED` must be an agent
    /// whose machine is running.
    pub fn run<'c>(
        &self,
        table: u32,
        wakes: &mut [u64],
        frames: &mut [u64],
        agent_states: &'c mut [AgentState],
        scratch: &mut [u64],
        context: &mut Context<'c>,
    ) -> Swept {
        assert!(!wakes.is_empty() && agent_states.len() == wakes.len());
        assert!(frames.len() == wakes.len() * self.frame_words);
        assert!(scratch.len() >= self.scratch_words && std::ptr::eq(context.shared, self.shared));
        let wakes = wakes.as_mut_ptr_range();
        let mut rows = Rows {
            wake: wakes.start,
            end: wakes.end,
            agent_state: agent_states.as_mut_ptr(),
            agent_state_bytes: size_of::<AgentState>(),
            table: table.into(),
            skipped: 0,
        };
        // SAFETY: as in `Ready::run`, for each of the rows, of which all three slices have equally many. The code
        // points the context at one of `agent_states` at a time, and those are lent for as long as the context is.
        let stop = unsafe {
            let function = std::mem::transmute::<*const u8, Function>(self.code.0);
            function(context, frames.as_mut_ptr(), &mut rows, scratch.as_mut_ptr())
        };
        let done = (rows.wake.addr() - wakes.start.addr()) / size_of::<u64>();
        let unconcluded = match stop {
            _ if stop == Stop::Before as u32 => None,
            _ if stop == Stop::Faulted as u32 => Some(Err(Faulted)),
            _ => (stop == Stop::Ended as u32).then_some(Ok(())),
        };
        Swept { rows: done, turns: done as u64 - rows.skipped, unconcluded }
    }
}
