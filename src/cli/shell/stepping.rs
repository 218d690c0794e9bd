//! Steps the shell's world: by hand, or at a pace, up to a breakpoint.

use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use crowdc::Error;

use super::Shell;
use crate::cli::signals;

/// A run that is further behind than this does not hurry to catch up.
const LEEWAY: Duration = Duration::from_millis(50);

const FAILED: &str = "Stopped by an error";

pub struct Running {
    /// A multiple of real time.
    speed: f64,
    pub next_step_at: Instant,
}

impl Running {
    pub fn new(speed: f64) -> Running {
        Running { speed, next_step_at: Instant::now() }
    }
}

impl Shell {
    pub(super) fn take_steps(&mut self, count: u64) -> Result<(), Error> {
        self.running = None;
        for _ in 0..count {
            if self.wants_pause.load(Ordering::Relaxed) || !self.take_step()? {
                break;
            }
            self.flush_now_and_then();
        }
        Ok(())
    }

    /// Takes the step of a `:run` that is due.
    pub(super) fn run_on(&mut self) -> Result<(), Error> {
        let Some(mut running) = self.running.take() else { return Ok(()) };
        if !self.take_step()? {
            return Ok(());
        }
        let step = self.session.world().steps();
        let scene = self.session.world().scene();
        if step == self.last_step.unwrap_or_else(|| scene.steps_in(scene.duration())) {
            self.note(format_args!("paused at step {step}, where `crowdc run` would end"));
            self.status.halt = Some("Paused: the time is up".into());
            return Ok(());
        }
        let gap = Duration::from_secs_f64(self.session.world().dt() / running.speed);
        running.next_step_at = (running.next_step_at + gap).max(Instant::now() - LEEWAY);
        self.running = Some(running);
        Ok(())
    }

    /// Returns whether the shell may go on stepping.
    fn take_step(&mut self) -> Result<bool, Error> {
        let step = self.session.world().steps();
        if signals::take_interrupt() {
            self.note(format_args!("paused at step {step}"));
            self.has_ended |= self.terminal.is_none() || signals::termination().is_some();
            return Ok(false);
        }
        self.forget_halt();
        self.session.prepare_step()?;
        let was_over = self.session.world().is_over();
        self.session.world_mut().set_tracing(self.outputs.trace.is_some() || !self.breakpoints.is_empty());
        let recorded = self.recording.before_step(self.session.world());
        self.note_output_error(recorded);
        if let Err(error) = self.session.step() {
            self.status.halt = Some(FAILED.into());
            self.note(format_args!("paused before step {step}, which has failed; mend it and go on"));
            return Err(error);
        }
        let entries = self.entries();
        self.collect_output();
        let breakpoint = self.breakpoint_hit(&entries);
        let is_over = self.session.world().is_over();
        self.status.halt = match &breakpoint {
            Some(hit) => Some(format!("Paused at a breakpoint: {hit}")),
            None => is_over.then(|| "Paused: the run is over".into()),
        };
        let reason = breakpoint.or((!was_over && is_over).then(|| "the run is over".into()));
        self.publish(true);
        if let Some(reason) = reason {
            self.note(format_args!("paused at step {}: {reason}", step + 1));
            return Ok(false);
        }
        Ok(self.output_error.is_none())
    }

    /// Clears the reason for the last stop, because the world has moved on from there.
    pub(super) fn forget_halt(&mut self) {
        if self.status.halt.take().is_some_and(|halt| halt == FAILED) {
            self.status.error = None;
        }
    }
}
