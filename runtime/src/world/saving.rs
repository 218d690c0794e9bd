//! Takes the state out of a world.

use crowdc_motion::Bodies;

use crate::migrate::schema::Schema;
use crate::migrate::snapshot::Snapshot;
use crate::migrate::validation::is_consistent;
use crate::state::{Saved, State};
use crate::world::World;

impl World {
    pub fn snapshot(&self) -> Snapshot {
        let program = &self.shared.program;
        self.snapshot_with(|| Schema::of(program))
    }

    pub(super) fn snapshot_with(&self, schema: impl FnOnce() -> Schema + Send) -> Snapshot {
        let World { shared, state, .. } = self;
        let (state, (schema, bodies)) =
            self.threads.install(|| crowdc_jobs::join(|| state.clone(), || (schema(), shared.motion.save())));
        let state = self.saved(state, bodies);
        debug_assert!(is_consistent(&schema, &state), "it could not be read again");
        Snapshot { schema, state, pieces: Vec::new() }
    }

    /// The world is of no use until it has loaded a state. Unless `with_bodies`, the bodies stay in it.
    pub(super) fn give_up_state(&mut self, with_bodies: bool) -> Saved {
        let state = std::mem::take(&mut self.state);
        // These two tell of this world's motion and clock, and so belong to the next state too.
        self.state.objects.ground = state.objects.ground.clone();
        self.state.tally = state.tally;
        self.saved(state, if with_bodies { self.shared.motion.save() } else { Bodies::default() })
    }

    fn saved(&self, systems: State, bodies: Bodies) -> Saved {
        Saved {
            shared: self.shared.state.clone(),
            systems,
            bodies,
            closed: self.shared.closed_places().collect(),
            turn: self.scheduler.is_capped().then_some((self.scheduler.last, self.scheduler.next)),
            is_torn: self.fault.is_some(),
            interruption: self.shared.errors.interruption.clone(),
        }
    }
}
