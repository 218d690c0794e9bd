//! What a signal plan asks and decides. Each call takes a place within 40 m of the signal, and counts phases from 0.

use crowdc_motion::traffic::Traffic;

use crate::builtins::caller::needed;
use crate::builtins::costs::GEOMETRY;
use crate::builtins::types::{Fallible, Place};
use crate::engine::context::Context;
use crate::engine::effects::Effect;

builtins!(
    /// How many phases the signal at that place has.
    #[effect(Reads)]
    fn phases(context: &Context, signal: Place) -> Fallible<i64> {
        let (traffic, signal) = signal_at(context, signal)?;
        Ok(traffic.network().signals[signal as usize].phases.len() as i64)
    }

    /// The phase that has green, from 0, or that the signal is changing to.
    #[effect(Reads)]
    fn phase(context: &Context, signal: Place) -> Fallible<i64> {
        let (traffic, signal) = signal_at(context, signal)?;
        Ok(traffic.signal(signal).next.unwrap_or(traffic.signal(signal).phase).into())
    }

    /// The seconds for which that phase has had green. It is 0 while the signal changes.
    #[effect(Reads)]
    fn green_time(context: &Context, signal: Place) -> Fallible<f64> {
        let (traffic, signal) = signal_at(context, signal)?;
        let state = traffic.signal(signal);
        // The traffic sums its steps up, and so is out by a little.
        Ok(if state.next.is_some() { 0.0 } else { ((traffic.now() - state.since) * 1e6).round() / 1e6 })
    }

    /// How many vehicles within `range` metres of the line wait for that phase or come up to it, and how many of its crossings are wanted.
    #[effect(Reads)]
    #[defaults(range = 40.0)]
    fn demand(context: &Context, signal: Place, phase: i64, range: f64) -> Fallible<i64> {
        let (traffic, signal) = signal_at(context, signal)?;
        Ok(traffic.demand(signal, phase_of(traffic, signal, phase)?, range) as i64)
    }

    /// Changes to that phase, by way of amber and all-red, and keeps it until the next call.
    #[effect(Acts)]
    fn set_phase(context: &mut Context, signal: Place, phase: i64) -> Fallible {
        let (traffic, signal) = signal_at(context, signal)?;
        context.effect(Effect::SetPhase(signal, Some(phase_of(traffic, signal, phase)?)));
        Ok(())
    }

    /// Gives the signal back to its own plan.
    #[effect(Acts)]
    fn release_signal(context: &mut Context, signal: Place) -> Fallible {
        let (_, signal) = signal_at(context, signal)?;
        context.effect(Effect::SetPhase(signal, None));
        Ok(())
    }
);

fn signal_at<'a>(context: &Context<'a>, place: Place) -> Fallible<(&'a Traffic, u32)> {
    let (place, shared) = (needed(place)?, context.shared);
    context.charge(GEOMETRY);
    let name = || &shared.program.scene.places[place.0 as usize].name;
    shared
        .motion
        .traffic()
        .zip(shared.motion.signal_at(place))
        .ok_or_else(|| format!("there is no signal at `{}`", name()))
}

fn phase_of(traffic: &Traffic, signal: u32, phase: i64) -> Fallible<u8> {
    let count = traffic.network().signals[signal as usize].phases.len();
    let known = u8::try_from(phase).ok().filter(|&it| usize::from(it) < count);
    known.ok_or_else(|| format!("this signal has no phase {phase}: they go from 0 to {}", count - 1))
}
