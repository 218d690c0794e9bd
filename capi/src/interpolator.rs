//! Frames of any length over steps of one length.

use crate::queries::Agent;
use crate::status::{Status, call, free, non_null};
use crate::world::{World, with};

/// Tells a game how many steps each frame needs, and where to draw the agents between two steps.
pub struct Interpolator {
    own: crowdc::Interpolator,
    agents: Vec<Agent>,
}

/// What to draw. The arrays last until the next call on the interpolator.
#[repr(C)]
pub struct Frame {
    /// Every agent, with its position and heading at this frame's moment.
    pub agents: *const Agent,
    pub agent_count: usize,
    /// The ids that this frame has and the one before lacked. In the first frame, those are all.
    pub appeared: *const u64,
    pub appeared_count: usize,
    /// The ids that the frame before had and this one lacks.
    pub departed: *const u64,
    pub departed_count: usize,
    /// How far the moment lies into the last step, from 0 to 1.
    pub share: f64,
}

/// Starts with the world as it stands.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crowdc_interpolator_new(
    world: *mut World,
    interpolator: *mut *mut Interpolator,
) -> Status {
    with(world, |world, _| {
        let out = non_null(interpolator, "interpolator")?;
        let own = crowdc::Interpolator::new(world);
        out.write(Box::into_raw(Box::new(Interpolator { own, agents: Vec::new() })));
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn crowdc_interpolator_free(interpolator: *mut Interpolator) {
    free(interpolator);
}

/// Begins a frame of that many seconds, and gives how many steps to take and record. A frame counts as 0.25 s at most.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crowdc_interpolator_advance(
    interpolator: *mut Interpolator,
    seconds: f64,
    steps: *mut u32,
) -> Status {
    call(|| {
        let out = non_null(steps, "steps")?;
        out.write(non_null(interpolator, "interpolator")?.as_mut().own.advance(seconds)?);
        Ok(())
    })
}

/// Takes note of the step that the world has just taken.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crowdc_interpolator_record(
    interpolator: *mut Interpolator,
    world: *mut World,
) -> Status {
    with(world, |world, _| {
        non_null(interpolator, "interpolator")?.as_mut().own.record(world);
        Ok(())
    })
}

/// What to draw, once the frame's steps have been recorded.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crowdc_interpolator_frame(
    interpolator: *mut Interpolator,
    frame: *mut Frame,
) -> Status {
    call(|| {
        let out = non_null(frame, "frame")?;
        let Interpolator { own, agents } = non_null(interpolator, "interpolator")?.as_mut();
        agents.clear();
        agents.extend(own.agents().map(Agent::of));
        out.write(Frame {
            agents: agents.as_ptr(),
            agent_count: agents.len(),
            appeared: own.appeared().as_ptr(),
            appeared_count: own.appeared().len(),
            departed: own.departed().as_ptr(),
            departed_count: own.departed().len(),
            share: own.share(),
        });
        Ok(())
    })
}
