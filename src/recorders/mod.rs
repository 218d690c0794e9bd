//! The outputs of a run. Each is a [`Recorder`], and uses only the public library.

pub(crate) mod crowding;
mod json;
mod measure;
mod people;
mod recording;
mod trajectory;
mod vehicles;

pub use json::{SummaryJson, Trace};
pub use measure::Measure;
pub use people::{People, Person};
pub use recording::Recording;
pub use trajectory::Trajectory;
pub use vehicles::VehicleTrajectory;

use crate::{Ending, Error, Event, Summary, World};

/// An output of a run. Add it to a [`Recording`], which calls these methods as the run goes. Each does nothing by
/// default.
///
/// ```
/// use crowdc::{Error, Recorder, Recording, World};
///
/// /// The most agents that were ever there at once.
/// struct Peak(usize);
///
/// impl Recorder for Peak {
///     fn before_step(&mut self, world: &World) -> Result<(), Error> {
///         self.0 = self.0.max(world.population());
///         Ok(())
///     }
/// }
///
/// # let program = crowdc::Scripts::new().text("a.vic", "GROUP g SIZE 3").compile()?;
/// # let mut world = World::new(&program, &crowdc::Settings::new())?;
/// let mut peak = Peak(0);
/// let mut recording = Recording::new(&world);
/// recording.add(&world, &mut peak)?;
/// recording.complete(&mut world)?;
/// assert_eq!(peak.0, 3);
/// # Ok::<(), Error>(())
/// ```
#[allow(unused_variables)]
pub trait Recorder: Send {
    /// Called once, when the recorder is added. Write a header here.
    fn start(&mut self, world: &World) -> Result<(), Error> {
        Ok(())
    }

    /// Called before each step.
    fn before_step(&mut self, world: &World) -> Result<(), Error> {
        Ok(())
    }

    /// Called after each step, and after anything else that may have changed the world, such as an edit or a rewind.
    fn update(&mut self, world: &World, update: &Update) -> Result<(), Error> {
        Ok(())
    }

    /// Called with the error that ends the run, if one does.
    fn fail(&mut self, error: &Error) {}

    /// Called after the last step, before the `ON FINISH`es run. One more `update` brings what those print and do.
    fn stop(&mut self, world: &World, ending: Ending) -> Result<(), Error> {
        Ok(())
    }

    /// Called last, also after an error. Write whatever is left, and flush it.
    fn finish(&mut self, summary: &Summary) -> Result<(), Error> {
        Ok(())
    }
}

/// What has happened since a [`Recorder`]'s last update.
#[derive(Copy, Clone, Debug)]
#[non_exhaustive]
pub struct Update<'u> {
    /// Whether the world has taken one step.
    pub has_stepped: bool,
    /// Whether the world has come to another step in some other way, such as by a rewind or from a snapshot.
    pub has_jumped: bool,
    /// The events, if [`tracing`](crate::Settings::tracing) is on.
    pub events: &'u [Event],
    /// What the scripts have printed.
    pub printed: &'u str,
}

/// Lets the host keep a recorder, and read it after the run.
impl<R: Recorder + ?Sized> Recorder for &mut R {
    fn start(&mut self, world: &World) -> Result<(), Error> {
        (**self).start(world)
    }

    fn before_step(&mut self, world: &World) -> Result<(), Error> {
        (**self).before_step(world)
    }

    fn update(&mut self, world: &World, update: &Update) -> Result<(), Error> {
        (**self).update(world, update)
    }

    fn fail(&mut self, error: &Error) {
        (**self).fail(error);
    }

    fn stop(&mut self, world: &World, ending: Ending) -> Result<(), Error> {
        (**self).stop(world, ending)
    }

    fn finish(&mut self, summary: &Summary) -> Result<(), Error> {
        (**self).finish(summary)
    }
}
