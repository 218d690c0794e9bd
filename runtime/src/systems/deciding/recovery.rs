//! Takes a failed turn again, so that no machine of it moves twice in the step, or only halfway.

use crowdc_compiler::frame::{Status, header};
use crowdc_compiler::program::Machine;

use crate::engine::context::Context;
use crate::engine::{Stacks, interpreter};
use crate::error::Faulted;
use crate::state::table::is_alive;
use crate::systems::deciding::round::Round;

impl Round<'_> {
    #[cold]
    pub(super) fn step_again(
        &self,
        machine: &Machine,
        frame: &mut [u64],
        stacks: &mut Stacks,
        context: &mut Context,
    ) -> Result<(), Faulted> {
        let recovered = self.recover(machine, frame, 0, stacks, context);
        let ran = recovered.and_then(|()| self.step_once(machine, frame, stacks, context));
        self.let_move(machine, frame);
        ran
    }

    /// A parent comes first, since its move may end or start its children.
    fn recover(
        &self,
        machine: &Machine,
        frame: &mut [u64],
        offset: u32,
        stacks: &mut Stacks,
        context: &mut Context,
    ) -> Result<(), Faulted> {
        let program = &self.shared.program;
        let is_running = |frame: &[u64]| frame[(offset + header::STATUS) as usize] == Status::Running as u64;
        if let Some(function) = machine.live.recover.filter(|_| is_running(frame)) {
            interpreter::run(program, function, None, frame, offset, stacks, context)?;
        }
        if is_running(frame) {
            for child in &machine.children {
                self.recover(program.machine(child.machine), frame, offset + child.offset, stacks, context)?;
            }
        }
        Ok(())
    }

    fn let_move(&self, machine: &Machine, frame: &mut [u64]) {
        let due_at = &mut frame[header::DUE_AT as usize];
        if machine.live.recover.is_some() && *due_at == header::HAS_MOVED as u64 {
            *due_at = 0;
        }
        for child in &machine.children {
            let own = &mut frame[child.offset as usize..];
            if is_alive(own) {
                self.let_move(self.shared.program.machine(child.machine), own);
            }
        }
    }
}
