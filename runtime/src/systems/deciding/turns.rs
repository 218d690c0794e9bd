//! A turn that is more than a machine's step: the first one, or one with events or a machine from `direct`.

use std::ops::Range;

use crowdc_compiler::frame::header;
use crowdc_compiler::ir::Register;
use crowdc_compiler::program::{Machine, MachineId};

use crate::engine::Stacks;
use crate::engine::context::Context;
use crate::engine::effects::Effect;
use crate::error::Faulted;
use crate::state::agent::Direction;
use crate::state::orders::{Level, Order, Wish};
use crate::state::table::{is_alive, is_fresh};
use crate::systems::deciding::round::Round;

impl Round<'_> {
    #[inline(never)]
    pub(super) fn step_unusual(
        &self,
        machine: Option<&Machine>,
        frame: &mut [u64],
        stacks: &mut Stacks,
        context: &mut Context,
    ) -> Result<(), Faulted> {
        // Not every entry sets these first, and they must not show who came before.
        for register in [Register::Machine, Register::Owner] {
            context.set(register, 0);
        }
        match machine {
            Some(machine) if context.agent_state.direction.is_none() => {
                self.step(machine, frame, stacks, context)
            }
            _ => self.step_directed(machine, frame, stacks, context),
        }
    }

    #[inline]
    pub fn step(
        &self,
        machine: &Machine,
        frame: &mut [u64],
        stacks: &mut Stacks,
        context: &mut Context,
    ) -> Result<(), Faulted> {
        match self.is_retaking {
            true => self.step_again(machine, frame, stacks, context),
            false => self.step_once(machine, frame, stacks, context),
        }
    }

    #[inline]
    pub(super) fn step_once(
        &self,
        machine: &Machine,
        frame: &mut [u64],
        stacks: &mut Stacks,
        context: &mut Context,
    ) -> Result<(), Faulted> {
        if is_fresh(frame) {
            return self.first_step(machine, frame, stacks, context);
        }
        self.deliver(
            machine,
            context.agent_state.unread_from..self.shared.state.step + 1,
            frame,
            stacks,
            context,
        )?;
        self.engine.run(machine.step, None, frame, stacks, context)
    }

    /// Events that came while it waited for its first turn are given after that, so that the children that it
    /// starts have them too. An archetype has no guards but its children's.
    #[cold]
    fn first_step(
        &self,
        machine: &Machine,
        frame: &mut [u64],
        stacks: &mut Stacks,
        context: &mut Context,
    ) -> Result<(), Faulted> {
        let is_own = context.base == 0;
        if let Some(arguments) = context.agent_state.arguments.filter(|_| is_own) {
            self.engine.run(arguments, None, frame, stacks, context)?;
            context.agent_state.arguments = None;
        }
        let due = if is_own { context.agent_state.unread_from } else { frame[header::ENTERED_AT as usize] };
        let late = (due + u64::from(machine.archetype.is_none())).min(self.shared.state.step + 1);
        self.deliver(machine, due..late, frame, stacks, context)?;
        self.engine.run(machine.step, None, frame, stacks, context)?;
        if is_alive(frame) {
            self.deliver(machine, late..self.shared.state.step + 1, frame, stacks, context)
        } else {
            Ok(())
        }
    }

    /// Gives a machine the events that have arrived in those steps.
    #[inline]
    fn deliver(
        &self,
        machine: &Machine,
        steps: Range<u64>,
        frame: &mut [u64],
        stacks: &mut Stacks,
        context: &mut Context,
    ) -> Result<(), Faulted> {
        if steps.start >= self.shared.state.broadcasts.quiet_from.max(context.agent_state.quiet_from) {
            return Ok(());
        }
        let to_all = self.shared.state.broadcasts.to_all.events();
        for index in 0..to_all.len() + context.agent_state.inbox.events().len() {
            let sent = *to_all
                .get(index)
                .unwrap_or_else(|| &context.agent_state.inbox.events()[index - to_all.len()]);
            if steps.contains(&sent.step) {
                self.engine.run(machine.deliver, Some(sent.event.into()), frame, stacks, context)?;
            }
        }
        Ok(())
    }

    #[cold]
    fn step_directed(
        &self,
        own: Option<&Machine>,
        frame: &mut [u64],
        stacks: &mut Stacks,
        context: &mut Context,
    ) -> Result<(), Faulted> {
        let Some(mut direction) = context.agent_state.direction.take() else { return Ok(()) };
        let own = own.filter(|_| is_alive(frame));
        context.agent_state.orders_changed = true;
        if direction.running.is_none() && direction.next.is_none() {
            context.agent_state.orders.withdraw(Level::Held);
            let Some(own) = own else { return Ok(()) };
            self.engine.run(own.resume, Some(1), frame, stacks, context)?;
            return self.step(own, frame, stacks, context);
        }
        let ran = self.hold_own(own, frame, stacks, context).and_then(|()| {
            std::mem::swap(&mut context.agent_state.resources, &mut direction.resources);
            context.base = Direction::BASE;
            let ran = self.follow(&mut direction, stacks, context);
            std::mem::swap(&mut context.agent_state.resources, &mut direction.resources);
            ran
        });
        context.agent_state.direction = Some(direction);
        ran
    }

    /// Keeps an agent's own machines suspended, with their events pending.
    fn hold_own(
        &self,
        own: Option<&Machine>,
        frame: &mut [u64],
        stacks: &mut Stacks,
        context: &mut Context,
    ) -> Result<(), Faulted> {
        context.agent_state.orders.give(Order::unowned(Wish::Stand, Level::Held));
        let Some(own) = own else { return Ok(()) };
        if is_fresh(frame) {
            self.first_step(own, frame, stacks, context)?;
        } else {
            self.deliver(
                own,
                context.agent_state.unread_from..self.shared.state.step + 1,
                frame,
                stacks,
                context,
            )?;
        }
        if is_alive(frame) && frame[header::FROZEN as usize] == 0 {
            self.engine.run(own.suspend, Some(1), frame, stacks, context)?;
        }
        Ok(())
    }

    pub fn follow(
        &self,
        direction: &mut Direction,
        stacks: &mut Stacks,
        context: &mut Context,
    ) -> Result<(), Faulted> {
        let machine = |id: &MachineId| self.shared.program.machine(*id);
        if direction.next.is_some() {
            if let Some((old, frame)) = &mut direction.running {
                self.engine.run(machine(old).stop, None, frame, stacks, context)?;
                context.agent_state.orders.withdraw(Level::Directed);
            }
            direction.running = direction.next.take();
        }
        let Some((id, frame)) = &mut direction.running else { return Ok(()) };
        self.step(machine(id), frame, stacks, context)?;
        if !is_alive(frame) {
            direction.running = None;
            context.agent_state.orders.withdraw(Level::Directed);
            context.effect(Effect::Released);
            context.set(Register::Wake, 0);
        }
        Ok(())
    }
}
