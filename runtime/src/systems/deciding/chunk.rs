//! Some rows of one table, which one thread can work on.

use crate::state::agent::AgentState;
use crate::state::table::Table;

pub struct Chunk<'a> {
    pub table: u32,
    pub first_row: usize,
    pub frame_size: usize,
    pub frames: &'a mut [u64],
    pub agent_states: &'a mut [AgentState],
    pub wakes: &'a mut [u64],
    pub unserved_from: &'a mut [u64],
}

impl<'a> Chunk<'a> {
    /// All the rows of the table with that index.
    pub fn of(index: usize, table: &'a mut Table) -> Chunk<'a> {
        let Table { frame_size, frames, agent_states, wakes, unserved_from, .. } = table;
        Chunk {
            table: index as u32,
            first_row: 0,
            frame_size: *frame_size,
            frames,
            agent_states,
            wakes,
            unserved_from,
        }
    }

    /// Splits off its first rows, or all that it has.
    pub fn take(&mut self, rows: usize) -> Chunk<'a> {
        let rows = rows.min(self.agent_states.len());
        let first_row = self.first_row;
        self.first_row += rows;
        Chunk {
            table: self.table,
            first_row,
            frame_size: self.frame_size,
            frames: self.frames.split_off_mut(..rows * self.frame_size).unwrap_or_default(),
            agent_states: self.agent_states.split_off_mut(..rows).unwrap_or_default(),
            wakes: self.wakes.split_off_mut(..rows).unwrap_or_default(),
            unserved_from: self.unserved_from.split_off_mut(..rows).unwrap_or_default(),
        }
    }

    pub fn pieces(mut self, rows: usize) -> impl Iterator<Item = Chunk<'a>> {
        std::iter::from_fn(move || (!self.agent_states.is_empty()).then(|| self.take(rows)))
    }
}
